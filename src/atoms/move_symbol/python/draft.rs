//! Writes one version of the move.

use ruff_python_ast::Stmt;

use super::deferral::{self, Deferral};
use super::moved_code::MovedCode;
use super::survey::Survey;
use crate::analysis::Rebinding;
use crate::python::imports::{Importer, Placement, Spec, load_effects, load_order, paths};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Occurrence, ScopeId};
use crate::python::syntax::layout;
use crate::python::{Module, Program};
use crate::report::{Place, Refusal};
use crate::text::{Change, FilePath, Ranged, Snippet, TextLen, TextRange, TextSize};

/// What is decided before a draft is written.
#[derive(Clone)]
pub(super) struct Choices<'p> {
    pub(super) moved: MovedCode<'p>,
    /// The files that must not import a module as they load, each with that module.
    pub(super) deferred: Vec<(&'p Module, FilePath)>,
    /// Likewise, for imports that were there before.
    pub(super) deferred_old: Vec<(&'p Module, FilePath)>,
    pub(super) loading: Loading,
}

/// How much of the present order of loading is kept, at the price of a less tidy result.
#[derive(Clone, Copy, Default)]
pub(super) struct Loading {
    /// A new import stands where the one that it replaces stood.
    pub(super) in_place: bool,
    /// Who loaded the source still does.
    pub(super) keeps_source: bool,
    /// The source loads the target where the definition stood.
    pub(super) at_definition: bool,
    /// The target loads what the code needs right above it, so that all before is bound by then.
    pub(super) needs_late: bool,
}

#[derive(Default)]
pub(super) struct Draft<'p> {
    pub(super) change: Change,
    pub(super) moved: Vec<Variable<'p>>,
    pub(super) rebindings: Vec<Rebinding>,
    pub(super) warnings: Vec<String>,
    pub(super) doubts: Vec<(Place, String)>,
    pub(super) edges: Vec<Edge<'p>>,
    /// Whether the source stops offering the symbol to importers outside the project.
    pub(super) unpublishes: bool,
    /// Whether the moved code is sure to run where it stood: the source loads it there, and nothing else does.
    pub(super) runs_in_place: bool,
    /// How many functions get an import of their own.
    pub(super) inner_imports: usize,
}

/// A top-level import that the move adds.
pub(super) struct Edge<'p> {
    pub(super) importer: &'p Module,
    pub(super) loaded: FilePath,
    /// Of deferring it; `None` if it is needed as the file loads.
    pub(super) cost: Option<usize>,
}

pub(super) struct Writer<'a, 'p> {
    pub(super) program: &'p Program,
    /// That of the first symbol, which has the others'.
    pub(super) whole: &'a Survey<'p>,
    /// That of the symbol whose users are being served.
    pub(super) survey: &'a Survey<'p>,
    pub(super) choices: &'a Choices<'p>,
    pub(super) importer: Importer<'p>,
    pub(super) draft: Draft<'p>,
}

/// `start` holds the new, empty files.
pub(super) fn write<'p>(
    survey: &Survey<'p>,
    choices: &Choices<'p>,
    start: &Change,
) -> Result<Draft<'p>, Refusal> {
    let program = survey.program;
    // A script is loaded a second time by whatever imports it back.
    let runs_in_place = choices.loading.at_definition
        && survey.target.tree().body().is_empty()
        && survey.target.path().stem() != "__init__"
        && survey.others.is_empty()
        && survey.users.is_empty()
        && !load_effects::is_run_directly(program, survey.source());
    let draft = Draft { change: start.clone(), runs_in_place, ..Draft::default() };
    let mut writer =
        Writer { program, whole: survey, survey, choices, importer: Importer::new(program), draft };
    // First, so that no new code comes to rely on them.
    writer.defer_old_imports();
    writer.transfer(&choices.moved, Some(survey.target))?;
    for own in survey.each() {
        writer.survey = own;
        let is_kept = writer.serve_source()?;
        writer.follow_users(is_kept)?;
    }
    writer.follow_stub()?;

    writer.importer.keep_labels(&mut writer.draft.change)?;
    writer.importer.write(&mut writer.draft.change)?;
    Ok(writer.draft)
}

impl<'p> Writer<'_, 'p> {
    /// Notes a new import that `uses` in `importer` call for, and says how to defer it if that was chosen.
    pub(super) fn edge(
        &mut self,
        importer: &'p Module,
        loaded: &FilePath,
        deferral: Option<Deferral>,
    ) -> Option<Deferral> {
        let deferral = deferral.filter(|it| !(it.has_annotations && self.survey.resolves_hints));
        if deferral.is_some() && self.choices.deferred.iter().any(|it| it.0 == importer && it.1 == *loaded) {
            return deferral;
        }
        self.draft.edges.push(Edge { importer, loaded: loaded.clone(), cost: deferral.map(|it| it.cost()) });
        None
    }

    /// The deferral for uses that stay where they are.
    pub(super) fn deferral(&self, module: &Module, uses: &[&Occurrence]) -> Option<Deferral> {
        Deferral::of(self.program, module, uses, load_order::defers_annotations(module))
    }

    pub(super) fn defer(&mut self, module: &'p Module, spec: &Spec, deferral: &Deferral) {
        self.draft.inner_imports += deferral.openings.len();
        deferral
            .openings
            .iter()
            .for_each(|&it| self.importer.add(module, spec.clone(), Placement::Before(it)));
        if deferral.has_annotations {
            self.importer.add(module, spec.clone(), Placement::TypesOnly);
        }
        for &annotation in &deferral.quoted {
            let quote = deferral::quote_for(module, annotation);
            self.draft.change.replace(
                &module.source,
                annotation,
                Snippet::from(quote).then(module.copy(annotation)).then(quote),
            );
        }
    }

    /// Defers the imports that were there before the move, where that was chosen.
    fn defer_old_imports(&mut self) {
        for (module, loaded) in &self.choices.deferred_old {
            for (import, deferral) in
                deferral::of_imports(self.survey, &self.choices.moved, module, loaded).unwrap_or_default()
            {
                self.importer.remove(module, import);
                self.defer(module, &Spec::of(module, import), &deferral);
            }
        }
    }

    /// Takes the statements out of their file and puts them into `target`, if there is one.
    fn transfer(&mut self, moved: &MovedCode<'p>, target: Option<&'p Module>) -> Result<(), Refusal> {
        let source = moved.module;
        self.draft.moved.extend(&moved.variables);
        let extents = moved.extents();

        for &extent in &extents {
            if !layout::has_own_lines(&source.source, extent) {
                let inside =
                    moved.statements.iter().map(|it| it.range()).filter(|it| extent.contains_range(*it));
                layout::remove_statements(&mut self.draft.change, source, &inside.collect::<Vec<_>>());
            } else {
                self.importer.remove_lines(source, extent, &mut self.draft.change);
            }
        }
        let Some(target) = target else { return Ok(()) };
        self.importer.imitate(target, source);
        let at = self.position(moved, target);
        let (opening, edits) = self.supply(moved, target, at)?;
        let gap_at = |it: Option<&Stmt>| 1 + usize::from(it.is_some_and(is_definition) && !target.is_stub());
        let gap = gap_at(moved.statements.iter().copied().find(|statement| is_definition(statement)));
        let pieces = extents.iter().map(|&extent| {
            source.copy_with(extent, edits.iter().filter(|it| extent.contains_range(it.0)).cloned().collect())
        });
        let text = Snippet::join(opening.into_iter().chain(pieces), &"\n".repeat(gap + 1)).then("\n");
        self.draft.change.insert(&target.source, at, text);
        let previous = target.tree().body().iter().rfind(|statement| statement.end() <= at);
        self.importer.set_apart(target, at, (gap_at(previous), gap_at(moved.statements.last().copied())));
        Ok(())
    }

    /// The start of the line of `target` where the code goes: above its first use and below what it needs
    /// as it loads; if nothing uses it, at the end. What registers itself stands above the file's own work.
    fn position(&self, moved: &MovedCode<'p>, target: &'p Module) -> TextSize {
        let (program, body) = (self.program, target.tree().body());
        let is_moved = |root: &Occurrence| {
            let links = paths::in_code(program, target, root);
            links
                .iter()
                .any(|it| matches!(it.meaning, Meaning::Variable(it) if moved.variables.contains(&it)))
        };
        let first_use = target.scopes.occurrences().iter().find(|it| it.role.reads() && is_moved(it));
        let is_constant = !moved.statements.iter().any(|statement| is_definition(statement));
        let closing = body
            .iter()
            .rposition(|statement| !load_effects::is_main_block(target, statement.range()))
            .map_or(0, |it| it + 1);
        let registers = moved.statements.iter().filter(|statement| is_definition(statement)).any(|it| {
            let changed = load_effects::of_statement(program, moved.module, it);
            changed.iter().any(|it| matches!(it, load_effects::Target::State(_)))
        });
        let works = |statement: &'p Stmt| {
            let reads = target.scopes.occurrences_in(statement.range()).iter().filter(|it| it.role.reads());
            let mut links = reads.flat_map(|read| paths::in_code(program, target, read));
            !is_definition(statement)
                && links
                    .any(|it| matches!(it.meaning, Meaning::Variable(it) if it.module.path().is_in_project()))
        };
        let wanted = body.iter().position(|statement| {
            first_use.is_some_and(|name| name.start() < statement.end())
                || is_constant && is_definition(statement)
                || registers && works(statement)
        });
        let mut index = wanted.unwrap_or(closing);
        for (variable, uses) in moved.needs() {
            // A constant may call a function, which then runs as the module loads.
            if !is_constant && !uses.iter().any(|it| load_order::runs_on_load(program, moved.module, it)) {
                continue;
            }
            for link in uses.iter().flat_map(|usage| paths::in_code(program, moved.module, usage)) {
                let names = [variable.name()]
                    .into_iter()
                    .chain(if let Meaning::Variable(it) = link.meaning { Some(it.name()) } else { None });
                let theirs = names
                    .filter_map(|name| target.scopes.bound_in(ScopeId::MODULE, name))
                    .map(|id| Variable { module: target, id });
                let bindings =
                    theirs.filter(|&it| program.meaning(it) == link.meaning).flat_map(Variable::bindings);
                let last = bindings.filter(|it| it.scope == ScopeId::MODULE).map(Ranged::start).max();
                index = index.max(last.map_or(0, |at| body.partition_point(|it| it.start() <= at)));
            }
        }
        // A constant joins the code above, and leaves the wider gap to the definition below.
        if let Some(previous) =
            index.checked_sub(1).map(|it| &body[it]).filter(|it| is_constant && !is_definition(it))
            && layout::has_own_lines(&target.source, previous.range())
        {
            return target.source.next_line_start(layout::with_comments(target, previous.range()).end());
        }
        let mut rest = body[index..].iter().filter(|it| target.source.opens_line(it.start()));
        rest.next().map_or(target.source.text().text_len(), |it| {
            target.source.line_start(layout::with_comments(target, it.range()).start())
        })
    }

    /// The declaration moves between the stubs as the definition does between the modules.
    fn follow_stub(&mut self) -> Result<(), Refusal> {
        let Some(stub) = self.program.twin(self.survey.source()).filter(|it| it.is_stub()) else {
            return Ok(());
        };
        let declared = self
            .choices
            .moved
            .variables
            .iter()
            .filter_map(|own| stub.scopes.bound_in(ScopeId::MODULE, own.name()));
        let mut variables: Vec<_> = declared.map(|id| Variable { module: stub, id }).collect();
        variables.retain(|&variable| MovedCode::of(variable).is_ok());
        if variables.is_empty() {
            return Ok(());
        }
        let moved = MovedCode::of_all(&variables)?;
        let target = self.program.twin(self.survey.target);
        self.transfer(&moved, target)?;
        for variable in variables.into_iter().filter(|&variable| moved.left_behind(variable).next().is_some())
        {
            let address = self.importer.address(stub, self.survey.target.path(), false)?;
            self.importer.add(stub, Spec::member(address, variable.name()), Placement::Top);
        }
        Ok(())
    }

    /// The project's file that `spec` loads in `importer`.
    pub(super) fn loaded_by(&self, importer: &Module, spec: &Spec) -> Option<FilePath> {
        let from = spec.module.resolve(self.program, importer.path());
        match spec.member.as_ref().and_then(|it| paths::submodule(self.program, &from, it)).unwrap_or(from) {
            ModuleRef::File(path) if path.is_in_project() => Some(path),
            _ => None,
        }
    }

    pub(super) fn rebind(&mut self, module: &Module, range: TextRange) {
        self.draft.rebindings.push(Rebinding::Deliberate { file: module.path().clone(), range });
    }
}

fn is_definition(statement: &Stmt) -> bool {
    statement.is_function_def_stmt() || statement.is_class_def_stmt()
}
