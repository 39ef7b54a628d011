//! What the source keeps of the symbol: for its own code, for its `__all__`, and for lookups by name.

use super::draft::Writer;
use super::exports;
use crate::python::imports::{Placement, Spec, stars};
use crate::python::scopes::{Occurrence, Role};
use crate::python::syntax::nodes;
use crate::report::{Place, Refusal};
use crate::text::{Ranged, word_ranges};

/// What deferring the import costs, beside a [`super::deferral::Deferral`], for each entry of `__all__`.
const ENTRY_COST: usize = 6;

/// Likewise for a lookup by name, which the user then has to decide.
const LOOKUP_COST: usize = 100;

impl Writer<'_, '_> {
    /// Imports the symbol back into the source if that still needs it. Answers whether it stays a global there.
    pub(super) fn serve_source(&mut self) -> Result<bool, Refusal> {
        let (survey, moved) = (self.survey, &self.choices.moved);
        let (source, target) = (moved.module, survey.target);
        let (entries, uses): (Vec<_>, Vec<_>) =
            moved.left_behind(self.survey.moved.variables[0]).partition(|it| it.role == Role::Export);
        let is_named = !entries.is_empty() || !uses.is_empty();
        if !entries.is_empty() {
            exports::add(&mut self.draft.change, target, self.survey.moved.name());
        }
        if is_named || survey.hidden_use.is_some() || self.is_published() {
            let spec =
                Spec::member(self.importer.address(source, target.path(), false)?, self.survey.moved.name());
            let mut deferral = self.deferral(source, &uses).filter(|_| {
                !self.whole.keeps_old_name
                    && entries
                        .iter()
                        .all(|entry| self.whole.others.is_empty() && exports::can_remove(source, entry))
            });
            if let Some(deferral) = &mut deferral {
                deferral.penalty =
                    ENTRY_COST * entries.len() + LOOKUP_COST * usize::from(survey.hidden_use.is_some());
            }
            let Some(deferral) = self.edge(source, target.path(), deferral) else {
                self.import_back(spec, is_named);
                return Ok(true);
            };
            self.defer(source, &spec, &deferral);
            self.withdraw(&entries);
        }
        if self.choices.loading.at_definition {
            self.load_only(source, target, self.at_definition())?;
        }
        Ok(false)
    }

    /// `is_named` says that the source's code or `__all__` has the name.
    fn import_back(&mut self, spec: Spec, is_named: bool) {
        let (source, name) = (self.survey.source(), self.survey.moved.name());
        // A star import that binds the name too has to come first.
        let is_late = self.choices.loading.at_definition
            || self.program.star_imported(source, name, &mut Vec::new()).is_some();
        let placement = if is_late { self.at_definition() } else { Placement::Top };
        self.doubt_filter_by_module();
        match &self.survey.hidden_use {
            // Type checkers and linters take a plain import for the package's private affair.
            _ if is_named
                && self.is_published()
                && !source.scopes.occurrences().iter().any(|occurrence| occurrence.role == Role::Export) =>
            {
                self.importer.add(source, spec.re_exported(), placement);
            }
            _ if is_named => self.importer.add(source, spec, placement),
            Some(place) => {
                self.draft.warnings.push(format!(
                    "{} still imports `{name}`, since {place} may look it up there",
                    source.path()
                ));
                self.importer.add_unread(source, spec, placement);
            }
            None => self.importer.add(source, spec.re_exported(), placement),
        }
    }

    /// The source stops offering the symbol, for which it has `entries` in its `__all__`.
    fn withdraw(&mut self, entries: &[&Occurrence]) {
        let (source, name) = (self.survey.source(), self.survey.moved.name());
        let why = format!("{}, which cannot import it without a cycle", source.path());
        entries.iter().for_each(|entry| exports::remove(&mut self.draft.change, source, entry));
        self.draft.unpublishes = self.is_published() || !entries.is_empty();
        if self.draft.unpublishes {
            self.draft.warnings.push(format!("`{name}` is no longer published by {why}"));
        }
        let is_served = self.survey.is_only_registered && self.draft.runs_in_place;
        let lookup = self.survey.hidden_use.clone().filter(|_| !is_served);
        self.draft.doubts.extend(lookup.map(|place| (place, format!("this may look up `{name}` in {why}"))));
    }

    /// Code that walks over a module's names often leaves out those that the module only imports.
    fn doubt_filter_by_module(&mut self) {
        let Some(place) = &self.survey.hidden_use else { return };
        let Ok(module) = self.program.module(&place.source.path) else { return };
        let filter = word_ranges(place.source.text(), "__module__").find(|word| {
            let test = module.tree().path_to(*word).into_iter().rev().find_map(|node| node.expr_compare());
            test.is_some_and(|test| nodes::names_any(test, &["__name__"]))
        });
        let reason = format!("this may pass over `{}` once it is only imported", self.survey.moved.name());
        self.draft.doubts.extend(filter.map(|it| (Place::new(&place.source, it), reason)));
    }

    /// Whether the source is a package that offers the symbol to importers outside the project.
    fn is_published(&self) -> bool {
        let source = self.survey.source();
        self.whole.keeps_old_name
            || source.path().stem() == "__init__" && stars::is_starred(source, self.survey.moved.name())
    }

    fn at_definition(&self) -> Placement {
        let moved = &self.choices.moved;
        let mut statements = moved.module.scopes.statements.iter();
        let next = moved.statements.last().and_then(|last| statements.find(|it| it.start() > last.start()));
        next.map_or(Placement::End, |&it| Placement::Before(it))
    }
}
