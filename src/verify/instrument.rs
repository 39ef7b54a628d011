//! Puts counters into copies of files, so that a test run shows which statements it runs.
//!
//! Invariant: a counter changes no value, and does nothing in a process that has no probe.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::coverage_map::{Counter, CoverageMap, Insertion};
use crate::engine::file_content;
use crate::text::{FilePath, Source, TextRange, TextSize};
use crate::workspace::template_of;

/// `__build_class__` is the one built-in name that no program hides or replaces.
const PYTHON_PROBE: &str = "__build_class__.__self__.__dict__.get('__resect__',lambda *given:given[-1])";

/// The indices of statements, by their file.
pub(super) type Statements = BTreeMap<String, BTreeSet<usize>>;

#[derive(Default)]
pub(super) struct Instrumented {
    pub(super) files: Vec<(FilePath, Vec<u8>)>,
    /// The file and the statement that each counter stands for, by its number.
    counters: Vec<(FilePath, usize)>,
}

/// A piece of a counter, and its place among all that go into a file.
struct Piece {
    at: TextSize,
    /// What closes comes before what opens, and the pieces of one range go around those of a shorter one.
    order: (bool, Reverse<i64>, i64),
    text: String,
}

impl Instrumented {
    pub(super) fn of_files(files: Vec<(FilePath, Vec<u8>)>) -> Self {
        Self { files, counters: Vec::new() }
    }

    /// `wanted` are statements that have a counter of their own. Unless `accepts_loading`, one in a function does not count
    /// while a module loads.
    pub(super) fn add(
        &mut self,
        map: &CoverageMap,
        wanted: impl IntoIterator<Item = usize>,
        accepts_loading: bool,
    ) {
        let (source, mut pieces) = (&map.source, Vec::new());
        // A statement must not start with the parenthesis of an operand's counter, or it could continue the last line.
        let with_holder = |index: usize| {
            let statement = &map.statements[index];
            [Some(index), statement.parent.filter(|_| statement.is_part())]
        };
        for index in wanted.into_iter().flat_map(with_holder).flatten().collect::<BTreeSet<_>>() {
            let (statement, number) = (&map.statements[index], self.counters.len());
            let mut insert = |insertion, call: &str| pieces.extend(pieces_of(source, index, insertion, call));
            match statement.counter {
                Counter::Inserted(insertion) => insert(
                    insertion,
                    &call(source, insertion.range, number, statement.is_in_function && !accepts_loading),
                ),
                Counter::Default { parameter, entry } => {
                    let keeping = Insertion { range: statement.range, before: "§(", after: "))" };
                    insert(keeping, &format!("{PYTHON_PROBE}({number},'default',"));
                    insert(entry, &format!("{PYTHON_PROBE}({number},'argument',{})", &source[parameter]));
                }
                _ => continue,
            }
            self.counters.push((source.path.clone(), index));
        }
        pieces.sort_by_key(|it| (it.at, it.order));
        let (file, mut text, mut done) = (source.file(), String::new(), TextSize::new(0));
        for piece in pieces {
            text.extend([&file[TextRange::new(done, piece.at)], &piece.text]);
            done = piece.at;
        }
        text.push_str(&file.text()[done.to_usize()..]);
        let content = file_content(&Source::stored_as(file.path.clone(), text, file.storage));
        self.files.extend(content.ok().map(|it| (file.path.clone(), it)));
    }

    /// The statements whose counters have these numbers. Each file that has counters is there.
    pub(super) fn statements(&self, numbers: impl Iterator<Item = usize>) -> Statements {
        let mut ran: Statements = self.files.iter().map(|it| (it.0.to_string(), BTreeSet::new())).collect();
        for (path, index) in numbers.filter_map(|it| self.counters.get(it)) {
            ran.entry(path.to_string()).or_default().insert(*index);
        }
        ran
    }
}

fn call(source: &Source, range: TextRange, number: usize, needs_test: bool) -> String {
    let realm = match source.ending() {
        _ if source.is_python() => {
            return format!("{PYTHON_PROBE}({number},'{}')", if needs_test { "call" } else { "any" });
        }
        // Vue lets a template see few globals.
        _ if template_of(source).is_some_and(|it| it.contains(range.start())) => {
            "Object.constructor(`return this`)()"
        }
        "ts" | "tsx" | "mts" | "cts" => "(globalThis as any)",
        _ => "globalThis",
    };
    // `process` is what jest hands on into the realm of a test.
    format!("void {realm}.process?.resectHit?.({number}, {realm}, {needs_test})")
}

fn pieces_of(source: &Source, index: usize, insertion: Insertion, call: &str) -> [Piece; 2] {
    let Insertion { range, before, after } = insertion;
    let new_line = match source.path.embeds_code() {
        true => format!("\\n{}", source.indentation(range.start()).replace('\t', "\\t")),
        false => format!("{}{}", source.newline(), source.indentation(range.start())),
    };
    let text = |form: &str| form.replace('¶', &new_line).replace('§', call);
    // An empty range stands for what goes ahead of a statement, and so of all that is in it.
    let length = if range.is_empty() { i64::MAX } else { u32::from(range.len()).into() };
    let (place, index) = (source.range_in_file(range), index as i64);
    [
        Piece { at: place.start(), order: (true, Reverse(length), index), text: text(before) },
        Piece { at: place.end(), order: (false, Reverse(-length), -index), text: text(after) },
    ]
}
