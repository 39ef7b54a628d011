//! The lists that a step rewrites. One may stand inside another, as in `f(f(a, b), c)`.

use ruff_python_ast::AnyNodeRef;

use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::syntax::precedence;
use crate::report::Refusal;
use crate::rewrite::python::lists::{Entry, List};
use crate::text::{Ranged, Snippet, TextRange};

#[derive(Default)]
pub(super) struct Edits<'p> {
    lists: Vec<Relisting<'p>>,
    replacements: Vec<(&'p Module, TextRange, Snippet)>,
}

pub(super) struct Relisting<'p> {
    pub(super) module: &'p Module,
    /// With the parentheses.
    pub(super) range: TextRange,
    pub(super) items: Vec<TextRange>,
    pub(super) pieces: Vec<Piece>,
}

/// An item of the new list: old code with some text around it.
#[derive(Default)]
pub(super) struct Piece {
    pub(super) item: Option<usize>,
    pub(super) before: String,
    pub(super) copied: TextRange,
    pub(super) after: &'static str,
}

impl Piece {
    pub(super) fn fresh(text: impl Into<String>) -> Self {
        Self { before: text.into(), ..Self::default() }
    }

    pub(super) fn kept(items: &[TextRange], index: usize) -> Self {
        Self { item: Some(index), copied: items[index], ..Self::default() }
    }
}

impl<'p> Edits<'p> {
    pub(super) fn relist(&mut self, list: Relisting<'p>) {
        let is_same = |(piece, item): (&Piece, &TextRange)| piece.copied == *item && piece.before.is_empty();
        if list.pieces.len() != list.items.len() || !list.pieces.iter().zip(&list.items).all(is_same) {
            self.lists.push(list);
        }
    }

    pub(super) fn replace(&mut self, module: &'p Module, range: TextRange, code: impl Into<Snippet>) {
        self.replacements.push((module, range, code.into()));
    }

    pub(super) fn write(mut self, cx: &mut Context<'p>) -> Result<(), Refusal> {
        self.lists.sort_by_key(|it| it.range.len());
        for Relisting { module, range, items, pieces } in self.lists {
            let mut take = |outer: TextRange| {
                let within =
                    self.replacements.extract_if(.., |it| it.0 == module && outer.contains_range(it.1));
                within.map(|(_, range, code)| (range, code)).collect::<Vec<_>>()
            };
            let entries = pieces.into_iter().map(|piece| {
                let copy = module.copy_with(piece.copied, take(piece.copied));
                Entry { item: piece.item, code: Snippet::from(piece.before).then(copy).then(piece.after) }
            });
            let list = List::new(module, range, items);
            let mut edit = (list.inside(), list.rewritten(entries.collect()));
            // What is left inside belonged to the arguments that go.
            take(range);
            if let Some(call) = call_in_f_string(module, range) {
                let code = module.copy_with(call, take(call).into_iter().chain([edit]).collect());
                edit = precedence::fit(module, call, code, cx.program.environment().version)?;
            }
            self.replacements.push((module, edit.0, edit.1));
        }
        for (module, range, code) in self.replacements {
            cx.draft.change.replace(&module.source, range, code);
        }
        Ok(())
    }
}

/// The call whose arguments stand at `range`, if an f-string holds it and so limits its quotes.
fn call_in_f_string(module: &Module, range: TextRange) -> Option<TextRange> {
    match module.tree().path_to(range)[..] {
        [ref outer @ .., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_)] => {
            outer.iter().any(|it| matches!(it, AnyNodeRef::InterpolatedElement(_))).then(|| call.range())
        }
        _ => None,
    }
}
