//! Gathers what a step does to the imports of each file, and writes it as disjoint edits.

use std::collections::BTreeMap;

use super::rows::Kind;
use super::{Address, Spec, address, arrange, header, list, load_effects, paths, unused};
use crate::python::scopes::{Import, ScopeId};
use crate::python::syntax::{labels, layout};
use crate::python::{Module, Program};
use crate::report::Refusal;
use crate::text::{AppliedChange, Change, FilePath, Snippet, TextRange, TextSize};

pub(crate) struct Importer<'p> {
    pub(super) program: &'p Program,
    files: BTreeMap<FilePath, FileEdits<'p>>,
}

/// Where a new import goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placement {
    /// Merged and sorted into the file's import block, above the first use of the name.
    Top,
    /// Under `if TYPE_CHECKING:`, which is added if the file has none.
    TypesOnly,
    /// Right after this import statement, in its block.
    Beside(TextRange),
    /// Right before this statement, in its block.
    Before(TextRange),
    /// At the end of the file.
    End,
}

pub(super) struct FileEdits<'p> {
    pub(super) module: &'p Module,
    /// The file whose habits new imports follow.
    pub(super) model: &'p Module,
    pub(super) has_one_name_per_line: bool,
    pub(super) additions: Vec<Addition>,
    pub(super) removals: Vec<&'p Import>,
    /// Imports that stay even if they end up unused.
    pub(super) kept: Vec<&'p Import>,
    /// Where whole top-level statements are taken out.
    pub(super) holes: Vec<TextSize>,
    /// Where whole statements are inserted, with the blank lines that they want above and below.
    pub(super) set_apart: Vec<(TextSize, (usize, usize))>,
    /// Whole statements, each of which is sorted into the import block.
    pub(super) sorted_in: Vec<(Kind, Snippet)>,
}

#[derive(Clone, Debug)]
pub(super) struct Addition {
    pub(super) spec: Spec,
    pub(super) placement: Placement,
    /// With the blanks before it.
    pub(super) comment: String,
    /// It is left out if nothing reads the name in the end.
    pub(super) on_demand: bool,
}

impl<'p> Importer<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        Self { program, files: BTreeMap::new() }
    }

    pub(crate) fn program(&self) -> &'p Program {
        self.program
    }

    /// Adds an import as it is given. The caller has made sure that the name is free.
    pub(crate) fn add(&mut self, module: &'p Module, spec: Spec, placement: Placement) {
        self.file(module).add(Addition { spec, placement, comment: String::new(), on_demand: false });
    }

    /// Adds an import that the file does not read, marked so that a linter leaves it.
    pub(crate) fn add_unread(&mut self, module: &'p Module, spec: Spec, placement: Placement) {
        self.file(module).add(Addition {
            spec,
            placement,
            comment: "  # noqa: F401".to_owned(),
            on_demand: false,
        });
    }

    /// Lets an import stay even if it ends up unused.
    pub(crate) fn keep(&mut self, module: &'p Module, import: &'p Import) {
        self.file(module).kept.push(import);
    }

    /// Deletes the lines of top-level statements, and has the gap that they leave closed along with those
    /// of the imports.
    pub(crate) fn remove_lines(&mut self, module: &'p Module, statements: TextRange, change: &mut Change) {
        let lines = module.source.full_lines(statements);
        change.delete(&module.source, lines);
        self.file(module).holes.push(lines.end());
    }

    /// Drops one name of an import statement, and the statement with its last name.
    pub(crate) fn remove(&mut self, module: &'p Module, import: &'p Import) {
        self.file(module).removals.push(import);
    }

    /// Like [`Self::remove`], but a module that does something as it loads is still loaded there.
    pub(crate) fn remove_but_load(&mut self, module: &'p Module, import: &'p Import) -> Result<(), Refusal> {
        self.remove(module, import);
        let program = self.program;
        let loaded = paths::loaded_file(program, module, import)
            .filter(|_| !import.for_types_only && !module.is_stub());
        let Some(loaded) = loaded.filter(|it| *it != module) else { return Ok(()) };
        let edits = self.file(module);
        let loads_it_too = |other: &Import| {
            other.scope == ScopeId::MODULE
                && !other.for_types_only
                && !edits.removes(other)
                && paths::loaded_file(program, module, other) == Some(loaded)
        };
        if !module.scopes.imports.iter().any(loads_it_too)
            && !load_effects::outward(program, loaded).is_empty()
        {
            let spec = self.freed(self.module_spec(module, loaded.path())?, module);
            self.add_unread(module, spec, Placement::Beside(import.statement));
        }
        Ok(())
    }

    /// Swaps an import for `spec`, which takes over its comment. In the import block it is sorted, unless it
    /// must stay `in_place`; anywhere else it runs just when the old one did.
    pub(crate) fn redirect(&mut self, module: &'p Module, import: &'p Import, spec: Spec, in_place: bool) {
        let placement = self.placement_like(module, import, in_place);
        let comment = list::comment_of(module, import).to_owned();
        self.remove(module, import);
        self.file(module).add(Addition { spec, placement, comment, on_demand: false });
    }

    /// Where an import goes that takes over from `import`.
    pub(crate) fn placement_like(&self, module: &Module, import: &Import, in_place: bool) -> Placement {
        let is_rebound = import.binding(module).is_some_and(|it| {
            module.scopes.bindings(it.symbol).count() > 1 && !Spec::of(module, import).binds_top_package()
        });
        // A comment above a statement is about what stands there.
        let is_introduced = layout::with_comments(module, import.statement).start()
            < import.statement.start()
            && module.scopes.statements.first() != Some(&import.statement);
        let is_ordered =
            in_place || is_rebound || is_introduced || module.scopes.imports.iter().any(Import::is_star);
        if is_ordered { Placement::Beside(import.statement) } else { header::placement_of(module, import) }
    }

    /// Lets a file write its imports as `model` does, where its own show no habit.
    pub(crate) fn imitate(&mut self, module: &'p Module, model: &'p Module) {
        let habit = header::has_one_name_per_line(module).or_else(|| header::has_one_name_per_line(model));
        self.file(module).has_one_name_per_line = habit == Some(true);
        if module.scopes.imports.is_empty() {
            self.file(module).model = model;
        }
    }

    /// Keeps blank lines above and below the whole lines that the change inserts at `at`, whatever becomes of
    /// the imports next to them.
    pub(crate) fn set_apart(&mut self, module: &'p Module, at: TextSize, gaps: (usize, usize)) {
        self.file(module).set_apart.push((at, gaps));
    }

    /// How `module` would name the project's file `path`. Without a habit of its own it follows `relative`.
    pub(crate) fn address(
        &self,
        module: &Module,
        path: &FilePath,
        relative: bool,
    ) -> Result<Address, Refusal> {
        let model = self.files.get(module.path()).map_or(module, |file| file.model);
        let relative = address::prefers_relative(self.program, model).unwrap_or(relative);
        Address::of_file(self.program, path, module.path(), relative)
    }

    /// How `module` names the file `path` in the manner of one of its imports.
    pub(crate) fn address_like(
        &self,
        module: &Module,
        path: &FilePath,
        import: &Import,
    ) -> Result<Address, Refusal> {
        Address::of_file(self.program, path, module.path(), import.level > 0)
    }

    /// Writes the edits, and drops the imports whose last use `change` removes. So it is called last.
    pub(crate) fn write(mut self, change: &mut Change) -> Result<(), Refusal> {
        let (program, draft, mut pruned) = (self.program, Self::preview(change)?, Vec::new());
        for file in draft.files.iter().filter(|file| !file.replaced.is_empty()) {
            let Some(after) = file.after.clone().filter(|it| it.is_python()) else {
                continue;
            };
            let edits = match &file.before {
                Some(before) => Some(self.file(program.module(&before.path)?)),
                None => self.files.get_mut(&after.path),
            };
            if let Some(edits) = edits {
                let asked_for = edits.removals.len();
                unused::prune(program, edits, file, &Module::parse(after))?;
                pruned.extend(edits.removals[asked_for..].iter().map(|&import| (edits.module, import)));
            }
        }
        unused::ask_about_libraries(program, &self.files.values().collect::<Vec<_>>(), &pruned);
        self.write_exactly(change)
    }

    /// Writes the edits that were asked for, and no others.
    pub(crate) fn write_exactly(self, change: &mut Change) -> Result<(), Refusal> {
        let draft = Self::preview(change)?;
        for (path, edits) in self.files {
            if !(edits.additions.is_empty()
                && edits.removals.is_empty()
                && edits.set_apart.is_empty()
                && edits.holes.is_empty())
            {
                arrange::write(self.program, edits, draft.from(&path).or_else(|| draft.to(&path)), change);
            }
        }
        Ok(())
    }

    /// Keeps what `f"{name=}"` prints where `change` spells the name anew.
    pub(crate) fn keep_labels(&self, change: &mut Change) -> Result<(), Refusal> {
        for file in Self::preview(change)?.files.iter().filter(|it| !it.replaced.is_empty()) {
            let Some(before) = &file.before else { continue };
            let module = self.program.module(&before.path)?;
            for (range, text) in labels::keep(module, file.replaced.iter().map(|it| it.0))? {
                change.replace(&module.source, range, text);
            }
        }
        Ok(())
    }

    /// The files as `change` leaves them so far.
    pub(crate) fn preview(change: &Change) -> Result<AppliedChange, Refusal> {
        Ok(change.clone().apply()?)
    }

    pub(super) fn edits(&self, module: &Module) -> Option<&FileEdits<'p>> {
        self.files.get(module.path())
    }

    pub(super) fn file(&mut self, module: &'p Module) -> &mut FileEdits<'p> {
        self.files.entry(module.path().clone()).or_insert_with(|| FileEdits {
            module,
            model: module,
            has_one_name_per_line: header::has_one_name_per_line(module) == Some(true),
            additions: Vec::new(),
            removals: Vec::new(),
            kept: Vec::new(),
            holes: Vec::new(),
            set_apart: Vec::new(),
            sorted_in: Vec::new(),
        })
    }
}

impl FileEdits<'_> {
    pub(super) fn removes(&self, import: &Import) -> bool {
        self.removals.iter().any(|it| it.imported == import.imported)
    }

    pub(super) fn add(&mut self, addition: Addition) {
        let is_global = |it: Placement| matches!(it, Placement::Top | Placement::TypesOnly);
        let repeats = |it: &&mut Addition| {
            it.spec == addition.spec
                && (it.placement == addition.placement
                    || is_global(it.placement) && is_global(addition.placement))
        };
        match self.additions.iter_mut().find(repeats) {
            Some(earlier) => {
                earlier.on_demand &= addition.on_demand;
                if addition.placement == Placement::Top {
                    earlier.placement = Placement::Top;
                }
            }
            None => self.additions.push(addition),
        }
    }
}

impl Placement {
    /// The scope that the import binds its name in.
    pub(super) fn scope(self, module: &Module) -> ScopeId {
        match self {
            Self::Top | Self::TypesOnly | Self::End => ScopeId::MODULE,
            Self::Beside(statement) | Self::Before(statement) => module.scopes.scope_at(statement),
        }
    }
}
