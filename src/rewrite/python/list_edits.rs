//! The lists that a step rewrites. One may stand inside another, as in `f(f(a, b), c)`.

use ruff_python_ast::AnyNodeRef;
use rustc_hash::FxHashMap;

use super::Context;
use super::lists::{Entry, List};
use crate::python::Module;
use crate::python::syntax::precedence;
use crate::report::Refusal;
use crate::rewrite::{Item, NestedEdits, Piece};
use crate::text::{Ranged, Snippet, TextLen, TextRange};

#[derive(Default)]
pub(crate) struct Edits<'p> {
    lists: Vec<Relisting<'p>>,
    files: FxHashMap<&'p Module, NestedEdits>,
}

pub(crate) struct Relisting<'p> {
    pub(crate) module: &'p Module,
    /// With the parentheses.
    pub(crate) range: TextRange,
    pub(crate) old: Vec<TextRange>,
    pub(crate) new: Vec<Item>,
}

impl<'p> Edits<'p> {
    pub(crate) fn relist(&mut self, list: Relisting<'p>) {
        let is_same = |(item, &old): (&Item, &TextRange)| item.pieces == [Piece::Copy(old)];
        if list.new.len() != list.old.len() || !list.new.iter().zip(&list.old).all(is_same) {
            self.lists.push(list);
        }
    }

    pub(crate) fn replace(&mut self, module: &'p Module, range: TextRange, code: impl Into<Snippet>) {
        self.files.entry(module).or_default().replace(range, code.into());
    }

    pub(crate) fn write(mut self, cx: &mut Context<'p>) -> Result<(), Refusal> {
        // Inner lists come first, and one that was reached twice is rewritten once.
        self.lists.sort_by_key(|list| (list.range.len(), list.module.path(), list.range.start()));
        self.lists.dedup_by_key(|list| (list.module, list.range));
        for Relisting { module, range, old, new } in self.lists {
            let edits = self.files.entry(module).or_default();
            let code = |item: &Item| edits.joined(&item.pieces, |old, inner| module.copy_with(old, inner));
            let entries = new.iter().map(|item| Entry { item: item.was, code: code(item) }).collect();
            let list = List::new(module, range, old);
            edits.replace(list.inside(), list.rewritten(entries));
            if let Some(call) = call_in_f_string(module, range) {
                let code = module.copy_with(call, edits.within(call));
                edits.extend([precedence::fit(module, call, code, cx.program.environment().version)?]);
            }
        }
        for (module, edits) in self.files {
            for (range, code) in edits.within(TextRange::up_to(module.source.text().text_len())) {
                cx.draft.change.replace(&module.source, range, code);
            }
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
