//! The patches of a step that edits several files, and moves some of their code.

use super::{Mover, Patch};
use crate::text::{Change, TextRange};
use crate::typescript::Module;
use crate::typescript::syntax::Node;

#[derive(Default)]
pub(crate) struct Patches<'p> {
    files: Vec<Patch<'p>>,
    /// The code that goes elsewhere.
    moved: Vec<(Node<'p>, Patch<'p>)>,
    /// The code that goes, and may have held the last use of an import.
    gone: Vec<(&'p Module, TextRange)>,
}

impl<'p> Patches<'p> {
    /// The patch that edits `node`.
    pub(crate) fn at(&mut self, node: Node<'p>) -> &mut Patch<'p> {
        match self.moved.iter().position(|(code, ..)| code.holds(node)) {
            Some(index) => &mut self.moved[index].1,
            None => self.file(node.module),
        }
    }

    pub(crate) fn file(&mut self, module: &'p Module) -> &mut Patch<'p> {
        let index = self.files.iter().rposition(|patch| patch.module == module).unwrap_or_else(|| {
            self.files.push(Patch::new(module));
            self.files.len() - 1
        });
        &mut self.files[index]
    }

    /// Says that `code` goes to `destination`, so that the edits in it count only in its copy.
    pub(crate) fn moving(&mut self, code: Node<'p>, destination: &'p Module) {
        self.moved.push((code, Patch::bound_for(code.module, destination)));
    }

    pub(crate) fn forget(&mut self, module: &'p Module, range: TextRange) {
        self.gone.push((module, range));
    }

    pub(crate) fn finish(self, mover: Mover<'_, 'p>, change: &mut Change) {
        let mut importer = mover.importer.into_inner();
        let mut modules = rustc_hash::FxHashSet::default();
        for &(module, _) in self.gone.iter().filter(|(module, _)| modules.insert(*module)) {
            let gone = self.gone.iter().filter(|(owner, _)| *owner == module);
            importer.drop_unused(module, &gone.map(|&(_, range)| range).collect::<Vec<_>>());
        }
        self.files.iter().for_each(|patch| patch.write(change));
        importer.finish(change);
    }
}
