//! A file as a list of rows, for adding and removing whole lines while the blank lines stay right.
//!
//! The rows already show the atom's own edits, so that the two sets of edits never overlap.

use super::Spec;
use super::spec::Section;
use crate::python::Module;
use crate::text::{AppliedFile, Change, Snippet, TextLen, TextRange, TextSize};

pub(super) struct FileRows<'p> {
    module: &'p Module,
    pub(super) rows: Vec<Row>,
    removed: Vec<TextRange>,
}

pub(super) struct Row {
    pub(super) kind: Kind,
    /// Where it starts in the file, or where it is inserted.
    pub(super) at: TextSize,
    origin: Origin,
    margin: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Blank,
    Comment,
    /// A statement, by its first name.
    Import(Spec, Section),
    /// Opens a function or a class.
    Definition,
    Code,
}

enum Origin {
    /// Lines of the file, up to here.
    Old(TextSize),
    /// Written or touched by the atom.
    Drafted,
    New(Snippet),
}

impl<'p> FileRows<'p> {
    /// `imports` are the import statements that have lines of their own, in order.
    pub(super) fn new(
        module: &'p Module,
        imports: &[(TextRange, Kind)],
        draft: Option<&AppliedFile>,
    ) -> Self {
        let source = &module.source;
        let edits: Vec<_> = draft.into_iter().flat_map(AppliedFile::edits).collect();
        let mut imports = imports.iter().peekable();
        let (mut rows, mut at) = (Vec::new(), TextSize::new(0));
        loop {
            let inserted =
                edits.iter().filter(|it| it.range == TextRange::empty(at) && it.text.ends_with(['\n', '\r']));
            rows.extend(inserted.map(|it| Row::new(&it.text, at, Origin::Drafted)));
            if at == source.text().text_len() {
                return Self { module, rows, removed: Vec::new() };
            }
            let import = imports.next_if(|(statement, _)| source.line_start(statement.start()) == at);
            let end = source.next_line_start(import.map_or(at, |(statement, _)| statement.end()));
            let lines = TextRange::new(at, end);
            match edits.iter().find(|it| it.range.start() < end && at < it.range.end()) {
                Some(edit) if edit.range.contains_range(lines) && edit.text.is_empty() => {}
                Some(edit) if edit.range.start() < at => {}
                touched => {
                    let origin = if touched.is_some() { Origin::Drafted } else { Origin::Old(end) };
                    let row = Row::new(&source[lines], at, origin);
                    let is_comment =
                        row.kind == Kind::Code && module.scopes.is_comment(source.trimmed(lines));
                    let kind = import.map(|it| it.1.clone()).or(is_comment.then_some(Kind::Comment));
                    rows.push(Row { kind: kind.unwrap_or(row.kind), ..row });
                }
            }
            at = end;
        }
    }

    /// The index of the first row that starts at or after `at`.
    pub(super) fn index_of(&self, at: TextSize) -> usize {
        self.rows.iter().position(|row| row.at >= at).unwrap_or(self.rows.len())
    }

    /// The index of the row that holds the start of `statement`.
    pub(super) fn row_of(&self, statement: TextRange) -> Option<usize> {
        let at = self.module.source.line_start(statement.start());
        self.rows.iter().rposition(|row| row.at == at && !row.is_new())
    }

    /// `line` has its indentation, and no line end.
    pub(super) fn insert(&mut self, index: usize, kind: Kind, line: Snippet) {
        let at = self.rows.get(index).map_or(self.module.source.text().text_len(), |row| row.at);
        let row = Row::new(&line.to_string(), at, Origin::New(line));
        self.rows.insert(index, Row { kind, ..row });
    }

    /// Has at least `count` blank lines above the row at `index`, and answers with its index then.
    pub(super) fn part(&mut self, index: usize, count: usize) -> usize {
        let (above, below) = self.blanks_around(index);
        let is_edge = above == index || index + below == self.rows.len();
        let missing = if is_edge { 0 } else { count.saturating_sub(above + below) };
        (0..missing).for_each(|_| self.insert(index, Kind::Blank, Snippet::new()));
        index + missing
    }

    /// Has blank lines above and below what the atom inserts at `at`, and two before any definition.
    pub(super) fn set_apart(&mut self, at: TextSize, (above, below): (usize, usize)) {
        if let Some(index) = self.drafted_at(at) {
            self.part(index + 1, below.max(self.gap_before_code(index + 1)));
            self.part(index, above.max(self.gap_before_code(index)));
        }
    }

    /// Removes rows, and of the gaps above and below them the one that is no longer needed.
    pub(super) fn remove(&mut self, rows: std::ops::Range<usize>) {
        let (index, margin) = (rows.start, self.rows.get(rows.start).map_or(0, |row| row.margin));
        self.cut(rows);
        self.close_gap(index, margin);
    }

    /// Of the gaps above and below `index`, where code of that `margin` stood, leaves the one that is needed.
    pub(super) fn close_gap(&mut self, index: usize, margin: usize) {
        let (above, below) = self.blanks_around(index);
        let previous = (index - above).checked_sub(1).and_then(|it| self.rows.get(it));
        let next = self.rows.get(index + below);
        let surplus = match (previous, next) {
            (_, None) => index - above..index + below,
            (None, _) => 0..index + below,
            (Some(previous), Some(next)) if previous.margin < margin && next.margin >= margin => {
                index..index + below
            }
            (Some(previous), Some(_))
                if matches!(previous.kind, Kind::Import(..))
                    && below > 0
                    && above > below
                    && self.gap_before_code(index) == below =>
            {
                index - above..index
            }
            _ if above <= below => index - above..index,
            _ => index..index + below,
        };
        self.cut(surplus);
    }

    /// The index of the first of the comment lines right above the row at `index`.
    pub(super) fn above_comments(&self, index: usize) -> usize {
        let start =
            index - self.rows[..index].iter().rev().take_while(|row| row.kind == Kind::Comment).count();
        // Comments that open the file are its header.
        if start == 0 { index } else { start }
    }

    /// How many of the `comments` rows that open the file are its header rather than the first statement's.
    pub(super) fn header_length(&self, comments: usize) -> usize {
        let is_header = |row: &Row| {
            let line = self.module.source.line_text(row.at).to_lowercase();
            ["#!", "coding", "copyright", "license", "noqa", "mypy:", "pyright:", "pylint:", "type:"]
                .iter()
                .any(|it| line.contains(it))
        };
        let opens_definition = self.rows.get(comments).is_some_and(|row| row.kind == Kind::Definition);
        if opens_definition && !self.rows[..comments].iter().any(is_header) { 0 } else { comments }
    }

    /// The blank lines that should part imports from the code at `index`.
    pub(super) fn gap_before_code(&self, index: usize) -> usize {
        let next = self.rows[index..].iter().find(|row| !matches!(row.kind, Kind::Blank | Kind::Comment));
        1 + usize::from(
            next.is_some_and(|row| row.kind == Kind::Definition && row.margin == 0) && !self.module.is_stub(),
        )
    }

    /// The index of what the atom inserts at `at`.
    pub(super) fn drafted_at(&self, at: TextSize) -> Option<usize> {
        self.rows.iter().position(|row| row.at == at && matches!(row.origin, Origin::Drafted))
    }

    pub(super) fn write(self, change: &mut Change) {
        let source = &self.module.source;
        let end = source.text().text_len();
        let ends_open = |at| at == end && !source.text().is_empty() && !source.text().ends_with(['\n', '\r']);
        let is_last_line_gone = self.removed.iter().any(|it| it.end() == end);
        for group in self.rows.chunk_by(|a, b| a.at == b.at) {
            let at = group[0].at;
            let drafted = group.iter().position(|row| matches!(row.origin, Origin::Drafted));
            let (early, late) = group.split_at(drafted.unwrap_or(group.len()));
            let opening = if ends_open(at) && !is_last_line_gone { "\n" } else { "" };
            let (early, late) = (Snippet::from(opening).then(new_lines(early)), new_lines(late));
            if !early.is_empty() {
                change.insert_first(source, at, early);
            }
            if !late.is_empty() {
                change.insert(source, at, late);
            }
        }
        self.removed.into_iter().for_each(|range| change.delete(source, range));
    }

    fn blanks_around(&self, index: usize) -> (usize, usize) {
        let is_blank = |row: &&Row| row.kind == Kind::Blank;
        let (above, below) = self.rows.split_at(index);
        (above.iter().rev().take_while(is_blank).count(), below.iter().take_while(is_blank).count())
    }

    fn cut(&mut self, rows: std::ops::Range<usize>) {
        let cut = self.rows.extract_if(rows, |row| !matches!(row.origin, Origin::Drafted));
        self.removed.extend(cut.filter_map(|row| match row.origin {
            Origin::Old(end) => Some(TextRange::new(row.at, end)),
            _ => None,
        }));
    }
}

impl Row {
    fn new(text: &str, at: TextSize, origin: Origin) -> Self {
        let mut lines = text.lines().map(str::trim_start).filter(|line| !line.is_empty());
        let code = lines.find(|line| !line.starts_with('#')).unwrap_or_default();
        let kind = if text.trim().is_empty() {
            Kind::Blank
        } else if ["def ", "async def ", "class ", "@"].iter().any(|it| code.starts_with(it)) {
            Kind::Definition
        } else {
            Kind::Code
        };
        Self { kind, at, origin, margin: text.len() - text.trim_start_matches([' ', '\t']).len() }
    }

    pub(super) fn is_new(&self) -> bool {
        matches!(self.origin, Origin::New(_))
    }

    pub(super) fn is_indented(&self) -> bool {
        self.margin > 0
    }
}

fn new_lines(rows: &[Row]) -> Snippet {
    rows.iter().fold(Snippet::new(), |text, row| match &row.origin {
        Origin::New(line) => text.then(line.clone()).then("\n"),
        _ => text,
    })
}
