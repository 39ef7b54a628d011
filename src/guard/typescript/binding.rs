//! The binding guard: each name means what it meant, or what became of that, and each new name resolves.
//!
//! A name in the result is traced to where it stood, and so is the declaration that it now finds. A rename or a
//! move therefore needs no declaration: its declarations can be traced too.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Revision, impact};
use crate::analysis::Rebinding;
use crate::guard::allowed::{AllowedChanges, Imports};
use crate::guard::pending::PendingName;
use crate::guard::{PendingNames, Step};
use crate::report::{Code, Refusal};
use crate::text::{FilePath, Provenance, TextRange, TextSize};
use crate::typescript::modules::Meaning;
use crate::typescript::scopes::{Exported, Imported, Occurrence, Role};
use crate::typescript::{Module, Program, Space, Symbol};

struct Guard<'g, 'p> {
    step: &'g Step<'p, Program>,
    rebindings: &'g [Rebinding],
    pending: &'g PendingNames,
    shifted: FxHashSet<&'p str>,
    allowed: AllowedChanges<'p>,
}

/// A name in a file: an occurrence, and how many members after it.
#[derive(Clone, Copy)]
struct Name<'p> {
    module: &'p Module,
    start: &'p Occurrence,
    depth: usize,
}

#[derive(Clone, Copy)]
enum Verdict {
    Same,
    Unbound,
    Captured,
}

pub(super) fn check<'p>(
    step: &Step<'p, Program>,
    changed: &[Revision<'p>],
    rebindings: &[Rebinding],
    pending: &PendingNames,
) -> Result<PendingNames, Refusal> {
    let shifted = impact::shifted_names(step, changed);
    let mut revisions = impact::bystanders(step, changed, &shifted)?;
    revisions.splice(..0, changed.iter().copied());
    let guard = Guard { step, rebindings, pending, shifted, allowed: step.allowed() };
    pending.after(step.change, &revisions, |revision| guard.check_file(revision))
}

/// The uses of a pending name that still find nothing, with what to say of them.
pub(crate) fn due(program: &Program, module: &Module, name: &str) -> Option<(String, Vec<TextRange>)> {
    let mut ranges = Vec::new();
    for start in &module.scopes.occurrences {
        let names = std::iter::once(&start.range).chain(module.scopes.members_after(start));
        for (depth, &range) in names.enumerate().filter(|it| module.text(*it.1) == name) {
            let meaning = Name { module, start, depth }.meaning(program, Space::ALL);
            ranges.extend(matches!(meaning, Some(Meaning::Global | Meaning::Missing)).then_some(range));
        }
    }
    let message = format!(
        "{} would use `{name}`, and nothing would declare or export it; import it or replace its uses in the same plan",
        module.path()
    );
    (!ranges.is_empty()).then_some((message, ranges))
}

impl<'p> Name<'p> {
    fn range(self) -> TextRange {
        self.depth
            .checked_sub(1)
            .map_or(self.start.range, |it| self.module.scopes.members_after(self.start)[it])
    }

    fn space(self) -> Space {
        self.depth.checked_sub(1).map_or(self.start.space, |it| self.module.space_of_member(self.start, it))
    }

    /// `None` for a property.
    fn meaning(self, program: &'p Program, space: Space) -> Option<Meaning<'p>> {
        match self.depth {
            0 => Some(program.meaning_at(self.module, self.start, space & self.start.space)),
            depth => {
                let along = program.meanings_along(self.module, self.start);
                (depth < along.len()).then(|| {
                    program.member(along[depth - 1], self.module.text(self.range()), space & self.space())
                })
            }
        }
    }
}

impl<'p> Guard<'_, 'p> {
    fn check_file(&self, revision: &Revision<'p>) -> Result<Vec<PendingName>, Refusal> {
        self.check_requests(revision)?;
        self.check_reexports(revision)?;
        self.check_jsx_factories(revision)?;
        let (module, mut pending, mut verdicts) = (revision.module, Vec::new(), FxHashMap::default());
        for start in impact::exposed(revision, &self.shifted) {
            let members = module.scopes.members_after(start);
            for (depth, &range) in std::iter::once(&start.range).chain(members).enumerate() {
                let (now, name) = (Name { module, start, depth }, module.text(range));
                let is_shifted =
                    self.shifted.contains(name) || depth == 0 && self.imports_shifted(module, start);
                if revision.edits.is_none() && !is_shifted {
                    continue;
                }
                let was = self.former(revision, range);
                // A member that stays behind what it stood behind has no other meaning unless an export changed.
                if depth > 0
                    && !is_shifted
                    && was
                        .is_some_and(|it| it.depth == depth && it.module == revision.former.unwrap_or(module))
                {
                    continue;
                }
                let verdict = match was {
                    // All uses of one variable in one space fare alike, so the first decides for the rest.
                    Some(was) if depth == 0 && was.depth == 0 && start.symbol.is_some() => {
                        let key = (start.symbol, start.space, was.module, was.start.symbol, was.start.space);
                        *verdicts.entry(key).or_insert_with(|| self.compare(was, now))
                    }
                    Some(was) => self.compare(was, now),
                    None => self.judge_new(revision, now),
                };
                if depth == 0 {
                    require_legal_use(revision, start, was)?;
                }
                match verdict {
                    Verdict::Same => {}
                    _ if was.is_some_and(|it| self.is_deliberate(it.module.path(), it.range())) => {}
                    Verdict::Unbound => pending.push(self.unbound(revision, range)?),
                    Verdict::Captured if was.is_some_and(|it| self.binds_pending(it)) => {}
                    Verdict::Captured => return Err(self.captured(revision, now, was)),
                }
            }
        }
        Ok(pending)
    }

    /// A specifier that was there leads to the same file, and a new one to some file.
    fn check_requests(&self, revision: &Revision<'p>) -> Result<(), Refusal> {
        let (Step { before, after, change, .. }, module) = (self.step, revision.module);
        let Some(former) =
            revision.former.filter(|it| it.scopes.links.requests.len() == module.scopes.links.requests.len())
        else {
            return Ok(());
        };
        let has_new_file = change.files.iter().any(|it| it.before.is_none());
        let pairs = former.scopes.links.requests.iter().zip(&module.scopes.links.requests);
        for (old, new) in pairs.filter(|(old, new)| {
            impact::moves_files(self.step) || has_new_file && old.specifier == new.specifier
        }) {
            let Some(was) = before.locate_request(former.path(), old).map(|it| it.path) else { continue };
            let expected = change.from(&was).map_or(Some(&was), |it| Some(&it.after.as_ref()?.path));
            let found = after.locate_request(module.path(), new).map(|it| it.path);
            if found.as_ref() != expected && !self.is_deliberate(former.path(), old.range) {
                let (code, found) = found.map_or((Code::UnboundName, "no file".to_owned()), |it| {
                    (Code::NameCapture, it.to_string())
                });
                let message = format!(
                    "`{}` in {} would lead to {found} instead of {was}; choose another path",
                    new.specifier,
                    module.path()
                );
                return Err(Refusal::new(code, message).at(former.place(old.range)));
            }
        }
        Ok(())
    }

    fn check_reexports(&self, revision: &Revision<'p>) -> Result<(), Refusal> {
        let is_missing = |program: &Program, module: &Module, request: usize, name: &str| {
            let exporter = program.requested(module, &module.scopes.links.requests[request]);
            exporter.is_some_and(|it| program.export(it, name, Space::ALL) == Meaning::Missing)
        };
        for export in &revision.module.scopes.links.exports {
            let Exported::From(request, name, range) = &export.target else { continue };
            if !self.shifted.contains(&**name) && !self.shifted.contains(&*export.name)
                || !is_missing(self.step.after, revision.module, *request, name)
            {
                continue;
            }
            let excused = revision.former.is_some_and(|former| {
                former.scopes.links.exports_named(&export.name).iter().any(|it| match &it.target {
                    Exported::From(request, name, range) => {
                        is_missing(self.step.before, former, *request, name)
                            || self.is_deliberate(former.path(), *range)
                    }
                    _ => false,
                })
            });
            if !excused {
                let message = format!(
                    "{} would export `{name}` from a module that lacks it; remove that export first",
                    revision.module.path()
                );
                return Err(Refusal::new(Code::UnboundName, message).at(revision.place(*range)));
            }
        }
        Ok(())
    }

    /// JSX calls its factory without spelling it, so a new inner variable of that name would catch the calls.
    fn check_jsx_factories(&self, revision: &Revision<'p>) -> Result<(), Refusal> {
        let catchers = |program: &Program, module: &'p Module| {
            let factories = program.jsx_factories(module);
            let named = factories.iter().flat_map(|it| module.scopes.named(it)).map(|&it| module.symbol(it));
            named.filter(|it| !it.is_top_level() && program.is_used_by_jsx(*it, &[])).collect::<Vec<_>>()
        };
        let Some(former) = revision.former.filter(|_| revision.edits.is_some()) else { return Ok(()) };
        let is_moved = self.allowed.moves_definitions.is_some();
        match catchers(self.step.after, revision.module).first() {
            Some(catcher) if !is_moved && catchers(self.step.before, former).is_empty() => {
                let message = format!(
                    "JSX is compiled to calls of `{}`, which the new variable would hide; choose another name",
                    catcher.name()
                );
                Err(Refusal::new(Code::NameCapture, message).at(revision.place(catcher.place().range)))
            }
            _ => Ok(()),
        }
    }

    fn imports_shifted(&self, module: &Module, name: &Occurrence) -> bool {
        let import = name.symbol.and_then(|it| module.scopes.links.import_of(it));
        import.is_some_and(
            |it| matches!(&it.imported, Imported::Name(name, _) if self.shifted.contains(&**name)),
        )
    }

    /// Where the text at `at` in the file now at `path` stood.
    fn traced(&self, path: &FilePath, at: TextSize) -> Option<(&'p Module, TextSize)> {
        let before = self.step.before;
        let Some(file) = self.step.change.to(path) else { return Some((before.module(path).ok()?, at)) };
        match file.provenance(at) {
            Provenance::Kept(was) => Some((before.module(&file.before.as_ref()?.path).ok()?, was)),
            Provenance::Copied(from, was) => Some((before.module(from).ok()?, was)),
            Provenance::Written => None,
        }
    }

    fn former(&self, revision: &Revision<'p>, range: TextRange) -> Option<Name<'p>> {
        let (module, at) = revision.stood_at(|path| self.step.before.module(path).ok(), range.start())?;
        let found = module.scopes.occurrences_up_to(at).find_map(|start| {
            let depth = std::iter::once(&start.range)
                .chain(module.scopes.members_after(start))
                .position(|it| it.start() == at)?;
            Some(Name { module, start, depth })
        });
        found.filter(|it| {
            self.allowed.renames_to.is_some() || module.text(it.range()) == revision.module.text(range)
        })
    }

    fn compare(&self, was: Name<'p>, now: Name<'p>) -> Verdict {
        // A name that neither file declares is a global, and stays the same one unless a global came or went.
        if self.is_same_import(was, now)
            || was.start.symbol.or(now.start.symbol).is_none()
                && !self.shifted.contains(now.module.text(now.range()))
        {
            return Verdict::Same;
        }
        let (mut was_bound, mut is_bound) = (false, false);
        // A name that was a type and a value may have become one of them.
        let shared = Some(was.space() & now.space()).filter(|it| *it != Space::NONE);
        for space in shared.unwrap_or(now.space()).each() {
            let (old, new) = (was.meaning(self.step.before, space), now.meaning(self.step.after, space));
            let Some(old) = old.filter(|it| *it != Meaning::Missing) else { continue };
            was_bound = true;
            match new {
                None | Some(Meaning::Missing) => {}
                // A lost declaration leaves its uses to the globals, whether or not there is one of that name.
                Some(Meaning::Global) if old != Meaning::Global => {}
                Some(new) if self.is_heir(old, new, space) => is_bound = true,
                Some(Meaning::Unknown) => {}
                Some(_) => return Verdict::Captured,
            }
        }
        if was_bound && !is_bound { Verdict::Unbound } else { Verdict::Same }
    }

    /// Tells without parsing the imported module, where nothing about the import has changed.
    fn is_same_import(&self, was: Name<'p>, now: Name<'p>) -> bool {
        let source = |it: Name<'p>| {
            let symbol = it.module.symbol(it.start.symbol.filter(|_| it.depth == 0)?);
            let import = symbol.import().filter(|_| symbol.declared().declarations.len() == 1)?;
            let name = if let Imported::Name(name, _) = &import.imported { &**name } else { "*" };
            Some((&it.module.scopes.links.requests[import.request].specifier, name))
        };
        let (Some(old), Some(new)) = (source(was), source(now)) else { return false };
        let is_in_place = was.module.path() == now.module.path() && old.0 == new.0;
        let is_same_file = || {
            let old = self.step.before.locate(was.module.path(), old.0).map(|it| it.path);
            old.is_some() && old == self.step.after.locate(now.module.path(), new.0).map(|it| it.path)
        };
        old.1 == new.1
            && (impact::moves_files(self.step)
                || !self.shifted.contains(old.1) && (is_in_place || is_same_file()))
    }

    fn is_heir(&self, old: Meaning<'p>, new: Meaning<'p>, space: Space) -> bool {
        let is_same_file = |old: &Module, new: &Module| {
            self.step.change.from(old.path()).map_or(Some(old.path()), |it| Some(&it.after.as_ref()?.path))
                == Some(new.path())
        };
        match (old, new) {
            (Meaning::Symbol(old), Meaning::Symbol(new)) => {
                self.descends(old, new, space) || self.is_declared_heir(old, new)
            }
            (Meaning::Module(old), Meaning::Module(new)) => is_same_file(old.module, new.module),
            (Meaning::Value(old, _), Meaning::Value(new, _)) => is_same_file(old, new),
            (Meaning::Global, Meaning::Global) | (Meaning::Unknown, Meaning::Unknown) => true,
            _ => false,
        }
    }

    fn descends(&self, old: Symbol<'p>, new: Symbol<'p>, space: Space) -> bool {
        let first = new.declarations(space).find_map(|it| self.traced(new.module.path(), it.name.start()));
        first.is_some_and(|(module, at)| {
            let symbol = module.scopes.occurrence_at(at).and_then(|it| it.symbol).map(|it| module.symbol(it));
            symbol.is_some_and(|it| it == old || self.step.before.merged(it).contains(&old))
        })
    }

    fn is_declared_heir(&self, old: Symbol<'p>, new: Symbol<'p>) -> bool {
        self.rebindings.iter().any(|it| match it {
            Rebinding::TopLevel { file, name, new_file, new_name } => {
                (file, name.as_str(), new_file, new_name.as_str())
                    == (old.module.path(), old.name(), new.module.path(), new.name())
                    && old.is_top_level()
                    && new.is_top_level()
            }
            Rebinding::Carried { file, at } => {
                file == old.module.path()
                    && old.module.scopes.occurrence_at(*at).is_some_and(|it| it.symbol == Some(old.id))
            }
            Rebinding::Deliberate { .. } => false,
        })
    }

    fn judge_new(&self, revision: &Revision<'p>, now: Name<'p>) -> Verdict {
        let name = now.module.text(now.range());
        let was_free = |module: &Module| {
            module.scopes.occurrences.iter().any(|it| it.symbol.is_none() && module.text(it.range) == name)
        };
        let mut formers = self
            .step
            .change
            .files
            .iter()
            .filter_map(|it| self.step.before.module(&it.before.as_ref()?.path).ok());
        match now.meaning(self.step.after, Space::ALL) {
            Some(Meaning::Missing) if self.allowed.renames_to.is_none() || revision.former.is_none() => {
                Verdict::Unbound
            }
            // The project may have a global that we cannot see, if the old code used it too.
            Some(Meaning::Global)
                if !self.step.after.is_known_global(name)
                    && (self.pending.find(now.module.path(), name).is_some() || !formers.any(was_free)) =>
            {
                Verdict::Unbound
            }
            _ => Verdict::Same,
        }
    }

    fn is_deliberate(&self, path: &FilePath, name: TextRange) -> bool {
        self.rebindings.iter().any(|it| matches!(it, Rebinding::Deliberate { file, range } if file == path && range.contains_range(name)))
    }

    /// Whether the name meant nothing, or only a stand-in.
    fn binds_pending(&self, was: Name<'p>) -> bool {
        let name = was.module.text(was.range());
        let is_imported = self.allowed.imports == Imports::Added && !self.step.before.is_known_global(name);
        was.meaning(self.step.before, Space::ALL) == Some(Meaning::Global)
            && (is_imported || self.pending.find(was.module.path(), name).is_some())
    }

    fn unbound(&self, revision: &Revision<'p>, range: TextRange) -> Result<PendingName, Refusal> {
        let (file, name) = (revision.module.path(), revision.module.text(range));
        PendingName::left_by(self.step, file, name, None).ok_or_else(|| {
            let message = format!("{file} would use `{name}`, and nothing would declare or export it");
            Refusal::new(Code::UnboundName, message).at(revision.place(range))
        })
    }

    fn captured(&self, revision: &Revision<'p>, now: Name<'p>, was: Option<Name<'p>>) -> Refusal {
        let name = now.module.text(now.range());
        let (code, message) = match now.start.role {
            Role::Declaration if now.depth == 0 => {
                (Code::NameCollision, format!("`{name}` would be declared twice; choose another name"))
            }
            _ => (
                Code::NameCapture,
                format!(
                    "`{name}` here would mean something else afterwards; choose another name, or rename the other first"
                ),
            ),
        };
        let refusal = Refusal::new(code, message)
            .at(was.map_or_else(|| revision.place(now.range()), |it| it.module.place(it.range())));
        let other = now.meaning(self.step.after, Space::ALL).and_then(Meaning::symbol);
        other.into_iter().fold(refusal, |refusal, it| refusal.related(it.place(), "it would mean this"))
    }
}

/// No import or constant is assigned, and no value comes from `import type`, unless it was so.
fn require_legal_use(
    revision: &Revision<'_>,
    name: &Occurrence,
    was: Option<Name<'_>>,
) -> Result<(), Refusal> {
    let fault = |module: &Module, name: &Occurrence| {
        let flags = module.scopes.declared(name.symbol?).declarations.iter().map(|it| it.flags);
        match name.role {
            Role::Write if flags.clone().any(|it| it.is_import() || it.is_const_variable()) => {
                Some("a constant or an import is assigned")
            }
            Role::Read if name.space == Space::VALUE && flags.clone().all(|it| it.is_type_import()) => {
                Some("a value is imported as a type")
            }
            _ => None,
        }
    };
    match fault(revision.module, name) {
        Some(why) if was.is_none_or(|it| fault(it.module, it.start).is_none()) => {
            Err(revision.broken(name.range, why))
        }
        _ => Ok(()),
    }
}
