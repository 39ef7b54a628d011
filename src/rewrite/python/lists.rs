//! Rewrites a list in parentheses, keeping its line breaks, its trailing comma and its comments.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, AnyParameterRef};

use crate::python::Module;
use crate::python::syntax::layout;
use crate::text::{Ranged, Snippet, TextRange, TextSize};

/// A list as it is written.
pub(crate) struct List<'m> {
    module: &'m Module,
    items: Vec<TextRange>,
    /// Before each item, and after the last. They hold only commas, blanks and comments.
    gaps: Vec<TextRange>,
}

/// An item of the new list.
pub(crate) struct Entry {
    /// The old item that it stands for, whose comments it keeps.
    pub(crate) item: Option<usize>,
    pub(crate) code: Snippet,
}

/// The parameters, and the markers `/` and `*` between them.
pub(crate) fn parameter_items(module: &Module, parameters: &ast::Parameters) -> Vec<TextRange> {
    let named: Vec<_> = parameters.iter().map(|it: AnyParameterRef<'_>| it.range()).collect();
    let tokens = module.tree().tokens().in_range(parameters.range).iter();
    let markers =
        tokens.filter(|token| matches!(token.kind(), TokenKind::Star | TokenKind::Slash)).map(Ranged::range);
    let mut items: Vec<_> = markers.filter(|&it| !named.iter().any(|name| name.contains_range(it))).collect();
    items.extend(named);
    items.sort_by_key(Ranged::start);
    items
}

impl<'m> List<'m> {
    /// `range` includes the parentheses.
    pub(crate) fn new(module: &'m Module, range: TextRange, items: Vec<TextRange>) -> Self {
        let one = TextSize::new(1);
        let starts = [range.start() + one].into_iter().chain(items.iter().map(Ranged::end));
        let ends = items.iter().map(Ranged::start).chain([range.end() - one]);
        let gaps = starts.zip(ends).map(|(start, end)| TextRange::new(start, end)).collect();
        Self { module, items, gaps }
    }

    /// What stands between the parentheses.
    pub(crate) fn inside(&self) -> TextRange {
        self.gaps[0].cover(self.last_gap())
    }

    /// The new text for [`Self::inside`].
    pub(crate) fn rewritten(&self, entries: Vec<Entry>) -> Snippet {
        let has_comment = |gaps: &[TextRange]| gaps.iter().any(|&gap| self.module.text(gap).contains('#'));
        let joints = self.joints(&entries);
        let needs_rows = if self.items.is_empty() || entries.is_empty() || self.has_line_per_item() {
            has_comment(&self.gaps)
        } else {
            self.inner_gaps().iter().any(|&gap| !joints.contains(&gap) && has_comment(&[gap]))
        };
        if needs_rows {
            self.in_rows(entries)
        } else if self.items.is_empty() || entries.is_empty() {
            Snippet::join(entries.into_iter().map(|entry| entry.code), ", ")
        } else {
            self.in_place(entries, &joints)
        }
    }

    /// One gap between each two items that stay: of several, one that breaks the line.
    fn joints(&self, entries: &[Entry]) -> Vec<TextRange> {
        let mut kept: Vec<_> = entries.iter().filter_map(|entry| entry.item).collect();
        kept.sort_unstable();
        let joint = |pair: &[usize]| {
            let gaps = &self.gaps[pair[0] + 1..=pair[1]];
            *gaps.iter().find(|&&gap| self.breaks_line(gap)).unwrap_or(&gaps[0])
        };
        kept.windows(2).map(joint).collect()
    }

    /// The items change places, and what stands between them stays.
    fn in_place(&self, entries: Vec<Entry>, joints: &[TextRange]) -> Snippet {
        let mut joints: Vec<_> = joints.iter().map(|it| self.module.copy(it)).collect();
        let is_column = self.has_line_per_item() && (self.items.len() > 1 || self.has_trailing_comma());
        let fresh = if is_column { format!(",\n{}", self.margin()) } else { ", ".to_owned() };
        for (index, _) in entries.iter().enumerate().filter(|(_, it)| it.item.is_none()) {
            joints.insert(index.saturating_sub(1).min(joints.len()), fresh.as_str().into());
        }
        let mut text = Snippet::new();
        for (before, entry) in [self.module.copy(self.gaps[0])].into_iter().chain(joints).zip(entries) {
            text.push(before.then(entry.code));
        }
        text.then(self.module.copy(self.last_gap()))
    }

    /// A line for each item, with the comments above it and behind it.
    fn in_rows(&self, entries: Vec<Entry>) -> Snippet {
        let (margin, count) = (self.margin(), entries.len());
        let row = |text: &str| format!("\n{margin}{text}");
        let mut closing = self.comments_within(self.last_gap());
        if !self.has_line_per_item() {
            // A comment on a shared line may be about any of its items.
            for gone in
                (0..self.items.len()).filter(|&item| !entries.iter().any(|entry| entry.item == Some(item)))
            {
                closing.extend(self.comments_within(self.gaps[gone]));
                closing.extend(self.comment_opening(self.gaps[gone + 1]).map(str::trim_start));
            }
        }
        let mut text = Snippet::from(self.comment_opening(self.gaps[0]).unwrap_or_default());
        let mut ends_in_comment = false;
        for (index, entry) in entries.into_iter().enumerate() {
            let above = entry.item.map(|item| self.comments_within(self.gaps[item])).unwrap_or_default();
            let behind = entry.item.and_then(|item| self.comment_opening(self.gaps[item + 1]));
            if index > 0 || self.breaks_line(self.gaps[0]) || !above.is_empty() {
                above.into_iter().chain([""]).for_each(|it| text.push(row(it)));
            }
            let comma = if index + 1 < count || self.has_trailing_comma() { "," } else { "" };
            text.push(entry.code.then(comma).then(behind.unwrap_or_default()));
            ends_in_comment = behind.is_some();
        }
        ends_in_comment |= !closing.is_empty() || count == 0;
        closing.into_iter().for_each(|it| text.push(row(it)));
        if self.breaks_line(self.last_gap()) {
            text.then("\n").then(self.line_up_to(self.last_gap().end()))
        } else if ends_in_comment {
            text.then("\n").then(self.module.source.indentation(self.gaps[0].start()))
        } else {
            text
        }
    }

    /// What stands before an item that opens a line: blanks, and in a doctest a prompt.
    fn margin(&self) -> String {
        let opening = self.gaps[..self.items.len()].iter().find(|&&gap| self.breaks_line(gap));
        opening.map(|gap| self.line_up_to(gap.end()).replace(',', " ")).unwrap_or_else(|| {
            let outer = self.module.source.indentation(self.gaps[0].start());
            format!("{outer}{}", layout::indent_unit(self.module))
        })
    }

    fn has_line_per_item(&self) -> bool {
        self.inner_gaps().iter().all(|&gap| self.breaks_line(gap))
            && (self.items.len() > 1 || self.breaks_line(self.gaps[0]))
    }

    fn has_trailing_comma(&self) -> bool {
        self.lines(self.last_gap()).any(|line| line.trim_start().starts_with(','))
    }

    /// The comment on the first line of `gap`, with the blanks before it.
    fn comment_opening(&self, gap: TextRange) -> Option<&'m str> {
        let line = self.lines(gap).next()?;
        Some(&line[line[..line.find('#')?].trim_end().len()..])
    }

    /// The comments on the other lines of `gap`.
    fn comments_within(&self, gap: TextRange) -> Vec<&'m str> {
        self.lines(gap).skip(1).filter_map(|line| Some(&line[line.find('#')?..])).collect()
    }

    fn lines(&self, gap: TextRange) -> impl Iterator<Item = &'m str> + use<'m> {
        self.module.text(gap).split(['\n', '\r'])
    }

    fn line_up_to(&self, at: TextSize) -> &'m str {
        self.module.text(TextRange::new(self.module.source.line_start(at), at))
    }

    fn breaks_line(&self, gap: TextRange) -> bool {
        self.lines(gap).nth(1).is_some()
    }

    fn inner_gaps(&self) -> &[TextRange] {
        self.gaps.get(1..self.items.len()).unwrap_or_default()
    }

    fn last_gap(&self) -> TextRange {
        self.gaps[self.items.len()]
    }
}
