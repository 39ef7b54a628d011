//! A file as its definitions and its top-level statements, the same in either language.
//!
//! Invariant: it holds only ranges, so it outlasts the tree and follows a rename without a parse.

use crate::text::{Source, TextRange, TextSize};

#[derive(Clone, Default)]
pub(crate) struct Outline {
    /// Each is followed by all that it holds.
    pub(crate) items: Vec<Item>,
}

#[derive(Clone, Copy)]
pub(crate) struct Item {
    pub(crate) kind: Kind,
    /// With its decorators and its `export`.
    pub(crate) range: TextRange,
    /// Of a statement, the first variable that it declares.
    pub(crate) name: Option<TextRange>,
    /// Its end, if it has no body.
    pub(crate) body_start: TextSize,
    /// The index of the item that holds it.
    pub(crate) holder: Option<usize>,
    /// Whether it lies in a function. Variables there are no items.
    pub(crate) is_local: bool,
    /// Whether versions of the file are compared by it. If not, its code counts as its holder's.
    pub(crate) stands_alone: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Function,
    Class,
    Namespace,
    Type,
    Variable,
    /// An import, a list of exports or a directive.
    Linkage,
    /// Any other statement, or a member of a class that is only code.
    Statement,
}

/// An item that code can refer to.
pub(crate) struct Definition {
    /// With those of the definitions around it.
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) name_range: TextRange,
    pub(crate) range: TextRange,
    /// From the line of its name up to its body.
    pub(crate) header: TextRange,
    /// How many definitions lie around it.
    pub(crate) depth: usize,
    pub(crate) is_local: bool,
}

impl Outline {
    /// The item and those around it, from the inside out.
    pub(crate) fn outward(&self, index: usize) -> impl Iterator<Item = &Item> {
        std::iter::successors(self.items.get(index), |item| self.items.get(item.holder?))
    }

    /// The items that it holds, however deep.
    pub(crate) fn inside(&self, index: usize) -> impl Iterator<Item = &Item> {
        self.items[index + 1..].iter().take_while(move |item| item.holder >= Some(index))
    }

    pub(crate) fn definitions<'a>(&'a self, source: &'a Source) -> impl Iterator<Item = Definition> {
        self.items.iter().enumerate().filter_map(|(index, item)| {
            let name_range = item.defined_name()?;
            let mut path: Vec<_> =
                self.outward(index).filter_map(Item::defined_name).map(|name| &source[name]).collect();
            path.reverse();
            let start = item.range.start().max(source.line_start(name_range.start()));
            Some(Definition {
                name: path.join("."),
                kind: item.kind,
                name_range,
                range: item.range,
                header: TextRange::empty(start).cover_offset(item.body_start),
                depth: path.len() - 1,
                is_local: item.is_local,
            })
        })
    }
}

impl Item {
    /// One without a body, at the top of the file.
    pub(crate) fn new(kind: Kind, range: TextRange, name: Option<TextRange>) -> Self {
        Self { kind, range, name, body_start: range.end(), holder: None, is_local: false, stands_alone: true }
    }

    /// `None` for a statement, which only holds what it declares.
    pub(crate) fn defined_name(&self) -> Option<TextRange> {
        self.name.filter(|_| !matches!(self.kind, Kind::Statement | Kind::Linkage))
    }

    /// What runs in the scope around it: decorators, defaults and bases, or all of a statement.
    pub(crate) fn head(&self) -> TextRange {
        TextRange::new(self.range.start(), self.body_start)
    }
}

impl Definition {
    pub(crate) fn is_function(&self) -> bool {
        self.kind == Kind::Function
    }

    pub(crate) fn own_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }
}

/// The parts of `whole` that none of `cuts` covers. The cuts lie in it, and may overlap.
pub(crate) fn outside(whole: TextRange, cuts: impl IntoIterator<Item = TextRange>) -> Vec<TextRange> {
    let mut cuts: Vec<_> = cuts.into_iter().collect();
    cuts.sort_by_key(|cut| cut.start());
    let (mut parts, mut done) = (Vec::new(), whole.start());
    for cut in cuts.into_iter().chain([TextRange::empty(whole.end())]) {
        parts.extend((done < cut.start()).then(|| TextRange::new(done, cut.start())));
        done = done.max(cut.end());
    }
    parts
}
