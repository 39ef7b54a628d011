//! Checks the names that reach into modules: imports, and dotted paths such as `a.b.c`.

use super::Review;
use super::lineage::Origin;
use crate::guard::python::meanings;
use crate::python::imports::paths;
use crate::python::modules::Variable;
use crate::python::scopes::{Import, Occurrence};
use crate::report::Refusal;
use crate::text::{Ranged, TextRange, word_ranges};

impl<'p> Review<'_, 'p> {
    pub(super) fn imports(&mut self) -> Result<(), Refusal> {
        let (module, before, after) = (self.file.module, self.step.before, self.step.after);
        for import in &module.scopes.imports {
            let origin = self.lineage.origin(&self.file, import.imported);
            let old = origin.and_then(|Origin { module, at }| {
                Some((module, module.scopes.imports.iter().find(|it| it.imported.start() == at)?))
            });
            match old {
                Some((home, old)) if Some(home) == self.file.former && self.leads_same_way(old, import) => {}
                Some((home, old)) => {
                    let (was, is) =
                        (meanings::of_import(before, home, old), meanings::of_import(after, module, import));
                    self.require_same(home.place(old.imported), &was, import.imported, &is)?;
                }
                None => {
                    self.require_resolved(import.imported, &meanings::of_import(after, module, import))?
                }
            }
        }
        Ok(())
    }

    pub(super) fn dotted_paths(&mut self) -> Result<(), Refusal> {
        let module = self.file.module;
        let named = self.impact.names().flat_map(|name| word_ranges(module.source.text(), name));
        let edited = self.file.edits.iter().flat_map(|it| &it.replaced).flat_map(|&(_, new)| {
            let preceding = module.scopes.occurrences_in(TextRange::up_to(new.start())).last();
            let reaches_in =
                |it: &&Occurrence| paths::names_from(module, it.range).any(|it| it.end() >= new.start());
            preceding.filter(reaches_in).into_iter().chain(module.scopes.occurrences_in(new))
        });
        let mut roots: Vec<_> =
            named.filter_map(|it| paths::root_of(module, it.start())).chain(edited).collect();
        roots.retain(|root| {
            root.role.reads()
                && paths::names_from(module, root.range).nth(1).is_some()
                && !meanings::is_definition(Variable { module, id: root.symbol })
        });
        roots.sort_by_key(|it| it.start());
        roots.dedup_by_key(|it| it.start());
        roots.into_iter().try_for_each(|root| self.dotted_path(root))
    }

    /// The modules on the way may be others now. What counts is where the path ends.
    fn dotted_path(&mut self, root: &Occurrence) -> Result<(), Refusal> {
        let (module, after) = (self.file.module, self.step.after);
        let [_, .., last] = &paths::in_code(after, module, root)[..] else { return Ok(()) };
        let is = meanings::followed(after, last.meaning.clone());
        let Some(Origin { module: home, at }) = self.lineage.origin(&self.file, last.range) else {
            return self.require_resolved(last.range, &is);
        };
        let Some(was) = meanings::of_word(self.step.before, home, at) else { return Ok(()) };
        let old = paths::root_of(home, at)
            .and_then(|it| paths::names_from(home, it.range).find(|it| it.start() == at));
        self.require_same(home.place(old.unwrap_or(TextRange::empty(at))), &was, last.range, &is)
    }

    fn leads_same_way(&self, old: &Import, new: &Import) -> bool {
        self.is_in_place()
            && (old.level, &old.module, &old.member) == (new.level, &new.module, &new.member)
            && !self.impact.is_on_import(new)
    }
}
