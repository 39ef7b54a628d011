//! Finds a class's subclasses in the project: by the text first, and then by the hierarchy of each candidate.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use memchr::memmem;
use rayon::prelude::*;
use ruff_python_ast::AnyNodeRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{SourceClass, Types};
use crate::python::{Module, Program};
use crate::text::{FilePath, TextRange, Words, all_words, is_word_char, offset};
use crate::workspace::Excerpter;

/// After searches for so many names, it is quicker to list the bases of all classes once.
const MOST_SEARCHED: usize = 48;
const LONGEST_HEADER: usize = 2000;
/// A file can have a class's name only by defining or importing it.
const PASSED_ON: Excerpter = Excerpter { words: &["class", "import"], excerpts: names_passed_on };

/// Knows which files may derive a class from a name, or give it another name.
#[derive(Default)]
pub(super) struct Derivations {
    searched: Cell<usize>,
    listed: OnceCell<FxHashMap<String, Vec<FilePath>>>,
}

impl<'p> Types<'p> {
    /// The project's classes that derive from `class`, at any depth.
    pub(crate) fn subclasses(&self, class: SourceClass<'p>) -> Rc<[SourceClass<'p>]> {
        let search = || match self.hierarchy(class).sources().find_map(|it| self.subclasses.known(&it)) {
            Some(of_base) => of_base
                .iter()
                .copied()
                .filter(|&it| it != class && self.hierarchy(it).includes(class))
                .collect(),
            None => self.find_subclasses(class).into(),
        };
        self.subclasses.get(class, search).unwrap_or_default()
    }

    /// Searches for the names of the subclasses found so far, round by round.
    fn find_subclasses(&self, class: SourceClass<'p>) -> Vec<SourceClass<'p>> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::from_iter([class]));
        let (mut names, mut searched) = (vec![class.name()], FxHashSet::from_iter([class.name()]));
        while !names.is_empty() {
            let (program, sought) = (self.program, Words::new(&names));
            let files = self.derivations.files(program, &names);
            let modules: Vec<_> = files.par_iter().filter_map(|path| program.module(path).ok()).collect();
            let mut next = Vec::new();
            for module in modules {
                let text = module.source.text();
                let lists = base_lists(text);
                for hit in sought.ranges(text) {
                    next.extend(alias_at(text, hit));
                    if let Some(derived) = lies_in(&lists, hit).then(|| class_deriving(module, hit)).flatten()
                        && self.hierarchy(derived).includes(class)
                        && seen.insert(derived)
                    {
                        found.push(derived);
                        next.push(derived.name());
                    }
                }
            }
            next.sort_unstable();
            next.retain(|name| searched.insert(name));
            names = next;
        }
        found
    }
}

impl Derivations {
    fn files(&self, program: &Program, names: &[&str]) -> Vec<FilePath> {
        self.searched.set(self.searched.get() + names.len());
        if self.searched.get() <= MOST_SEARCHED {
            return program.files_where(names, |text, hit| {
                let near = text.ceil_char_boundary(hit.start().to_usize().saturating_sub(LONGEST_HEADER));
                let lists = base_lists(&text[near..hit.end().to_usize()]);
                lies_in(&lists, hit - offset(near)) || alias_at(text, hit).is_some()
            });
        }
        let listed = self.listed.get_or_init(|| {
            let mut listed = FxHashMap::<_, Vec<_>>::default();
            for (path, names) in program.snapshot.excerpts(&PASSED_ON) {
                names.into_iter().for_each(|name| listed.entry(name).or_default().push(path.clone()));
            }
            listed
        });
        let mut files: Vec<_> = names.iter().filter_map(|it| listed.get(*it)).flatten().cloned().collect();
        files.sort();
        files.dedup();
        files
    }
}

fn names_passed_on(text: &str) -> Vec<String> {
    let lists = base_lists(text);
    let passed_on = all_words(text).filter(|&it| lies_in(&lists, it) || alias_at(text, it).is_some());
    passed_on.map(|it| &text[it]).collect::<FxHashSet<_>>().into_iter().map(str::to_owned).collect()
}

/// From each `class Name` to the end of the first brackets after it, in order.
fn base_lists(text: &str) -> Vec<TextRange> {
    let starts: Vec<_> = memmem::find_iter(text.as_bytes(), b"class ").collect();
    let limits = starts.iter().skip(1).copied().chain([text.len()]);
    let lists = starts.iter().zip(limits).filter_map(|(&start, limit)| {
        let header = &text.as_bytes()[start..limit.min(start + LONGEST_HEADER)];
        let (open, mut depth) = (memchr::memchr(b'(', header)?, 0);
        let length = header[open..].iter().take_while(|&&byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth > 0
        });
        Some(TextRange::at(offset(start + open), offset(length.count())))
    });
    lists.collect()
}

fn lies_in(lists: &[TextRange], word: TextRange) -> bool {
    lists
        .get(lists.partition_point(|it| it.end() <= word.start()))
        .is_some_and(|it| it.contains(word.start()))
}

/// The other name in `hit as Name` and in `Name = module.hit`.
fn alias_at(text: &str, hit: TextRange) -> Option<&str> {
    let (before, after) = (&text[..hit.start().to_usize()], &text[hit.end().to_usize()..]);
    if let Some(alias) = after.strip_prefix(" as ") {
        return alias
            .split(|it| !is_word_char(it))
            .next()
            .filter(|it| it.starts_with(|it: char| !it.is_lowercase()));
    }
    let target = before.trim_end_matches(|it| is_word_char(it) || it == '.').strip_suffix(" = ")?;
    let target = target.strip_suffix(": TypeAlias").unwrap_or(target);
    let is_whole_value = after.starts_with(['\n', '\r', '[']) || after.starts_with("  #");
    target.rsplit(|it| !is_word_char(it)).next().filter(|name| is_whole_value && !name.is_empty())
}

fn class_deriving(module: &Module, base: TextRange) -> Option<SourceClass<'_>> {
    module.tree().path_to(base).into_iter().rev().find_map(|node| match node {
        AnyNodeRef::StmtClassDef(node) if node.arguments.as_ref()?.range.contains_range(base) => {
            SourceClass::of_node(module, node)
        }
        _ => None,
    })
}
