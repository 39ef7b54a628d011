//! What holds for a move however it is written: who uses the symbol, who patches what, and what forbids it.

use super::mentions;
use super::moved_code::MovedCode;
use crate::libraries::python::ANNOTATION_READERS;
use crate::python::imports::users::{self, User, Way};
use crate::python::imports::{paths, scripts, stars};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Import, ScopeId};
use crate::python::types::Types;
use crate::python::{Module, Program, pytest};
use crate::report::{Code, Place, Refusal};
use crate::rewrite::python::outside::moves;
use crate::text::mentions;
use crate::workspace::FileKind;

const HINT_READERS: [&str; 3] = ["get_type_hints", "get_annotations", "singledispatch"];

pub(super) struct Survey<'p> {
    pub(super) program: &'p Program,
    pub(super) target: &'p Module,
    pub(super) moved: MovedCode<'p>,
    /// For the other symbols that were asked for. Each has the same code, with its own symbol first.
    pub(super) others: Vec<Self>,
    pub(super) helpers: Option<crate::plan::Helpers>,
    pub(super) keeps_old_name: bool,
    pub(super) users: Vec<User<'p>>,
    /// The files that name the source module.
    pub(super) neighbors: Vec<&'p Module>,
    /// Where the source's names are looked up by a name that cannot be followed.
    pub(super) hidden_use: Option<Place>,
    /// Whether that is only a library's registration, for which it is enough that the code is loaded.
    pub(super) is_only_registered: bool,
    /// Whether annotations may be evaluated as the program runs, so that `TYPE_CHECKING` will not do for them.
    pub(super) resolves_hints: bool,
}

impl<'p> Survey<'p> {
    pub(super) fn of(
        program: &'p Program,
        source: &'p Module,
        target: &'p Module,
        names: &[&str],
        is_whole: bool,
    ) -> Result<Self, Refusal> {
        let variables = names.iter().map(|name| {
            let missing =
                || Refusal::new(Code::SymbolNotFound, format!("{} does not define `{name}`", source.path()));
            Ok(Variable {
                module: source,
                id: source.scopes.bound_in(ScopeId::MODULE, name).ok_or_else(missing)?,
            })
        });
        let mut moved = MovedCode::of_all(&variables.collect::<Result<Vec<_>, Refusal>>()?)?;
        if is_whole {
            moved.statements = crate::atoms::merge_modules::python::code_of(source).collect();
        }
        let moved = moved.with_rebound_globals(program)?;
        let others = (1..names.len()).map(|index| {
            let mut own = moved.clone();
            own.variables.swap(0, index);
            Self::of_first(program, target, own)
        });
        let survey =
            Self { others: others.collect::<Result<_, _>>()?, ..Self::of_first(program, target, moved)? };
        survey.require_room(&survey.moved)?;
        Ok(survey)
    }

    /// Itself, and those of the other symbols.
    pub(super) fn each(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.others)
    }

    fn of_first(program: &'p Program, target: &'p Module, moved: MovedCode<'p>) -> Result<Self, Refusal> {
        let (source, name) = (moved.module, moved.name());
        for module in program.modules_mentioning(&[name])? {
            for damage in module.scopes.damage.iter().filter(|it| mentions(module.text(it.range), name)) {
                let text = module.text(damage.range);
                if mentions(text, paths::last_name(source.path()).as_str()) || mentions(text, "import") {
                    program.gaps.note(damage.gap(&module.source));
                }
            }
        }
        let mut users = users::find(program, source, name)?;
        let neighbors = program.modules_mentioning(&[&paths::last_name(source.path())])?;
        users.extend(mentions::embedded(program, &moved, &neighbors));
        let lookup = mentions::hidden_use(program, &moved, &neighbors, &users);
        let is_unnamed = lookup.is_none();
        let hidden_use =
            lookup.or_else(|| moves::registration(&Types::new(program), source, &moved.statements));
        let resolves_hints = !program
            .snapshot
            .files_mentioning(FileKind::Python, &[&HINT_READERS[..], &ANNOTATION_READERS].concat())
            .is_empty();
        let survey = Self {
            program,
            target,
            moved,
            others: Vec::new(),
            helpers: None,
            keeps_old_name: false,
            users,
            neighbors,
            is_only_registered: is_unnamed && hidden_use.is_some(),
            hidden_use,
            resolves_hints,
        };
        survey.require_movable_by_name()?;
        Ok(survey)
    }

    pub(super) fn source(&self) -> &'p Module {
        self.moved.module
    }

    /// Refuses if the target has another use for a name that `moved` binds.
    pub(super) fn require_room(&self, moved: &MovedCode<'p>) -> Result<(), Refusal> {
        let (program, target) = (self.program, self.target);
        for &variable in &moved.variables {
            let name = variable.name();
            let package = ModuleRef::File(target.path().clone());
            if program.submodule(&package, name).is_some()
                && target.scopes.bound_in(ScopeId::MODULE, name).is_none()
            {
                return Err(Refusal::new(
                    Code::NameCollision,
                    format!("`{name}` is a submodule of {}; rename one of them first", target.path()),
                ));
            }
            if let Some(captured) = stars::captured(program, target, name, &Meaning::Variable(variable))? {
                let user = captured.module;
                let message = format!(
                    "{} star-imports {}, and its own `{name}` would be hidden; rename one of them first",
                    user.path(),
                    target.path()
                );
                let places = captured.occurrences().take(1).map(|occurrence| user.place(occurrence));
                return Err(places.fold(Refusal::new(Code::NameCapture, message), Refusal::at));
            }
            let Some(id) = target.scopes.symbol_in(ScopeId::MODULE, name) else { continue };
            let there = Variable { module: target, id };
            let is_it = |meaning| program.follow(meaning) == Meaning::Variable(variable);
            let other = there.bindings().find(|it| {
                !target.scopes.import_of(it).is_some_and(|import| is_it(program.imported(target, import)))
            });
            if let Some(binding) = other {
                let message = format!("{} already has a `{name}`; rename one of them first", target.path());
                return Err(Refusal::new(Code::NameCollision, message).at(target.place(binding)));
            }
            let meaning = program.meaning(there);
            if let Some(read) = there
                .occurrences()
                .next()
                .filter(|_| !matches!(meaning, Meaning::Unbound) && !is_it(meaning.clone()))
            {
                let message = format!(
                    "in {}, `{name}` means something else, which the moved definition would hide; rename it first",
                    target.path()
                );
                return Err(Refusal::new(Code::NameCapture, message).at(target.place(read)));
            }
        }
        Ok(())
    }

    /// The places that put another value in the source's variable `name`.
    pub(super) fn patches(&self, name: &str) -> Vec<User<'p>> {
        let candidates = self.neighbors.iter().copied().filter(|it| mentions(it.source.text(), name));
        let mut found = users::find_in(self.program, candidates, self.source(), name);
        found.retain(User::patches);
        found
    }

    /// Whether the program reads annotations as it runs, so that it matters how they are evaluated.
    pub(super) fn reads_annotations(&self) -> bool {
        !self.program.snapshot.files_mentioning(FileKind::Python, &["__annotations__"]).is_empty()
    }

    /// pytest finds fixtures and hooks by the file that holds them.
    fn require_movable_by_name(&self) -> Result<(), Refusal> {
        let (source, variable) = (self.source(), self.moved.variables[0]);
        let is_conftest = |module: &Module| module.path().stem() == "conftest";
        let is_in_reach = is_conftest(self.target)
            && source.path().below(&self.target.path().parent().unwrap_or_default()).is_some();
        let is_fixture = self
            .moved
            .statements
            .iter()
            .filter_map(|statement| statement.as_function_def_stmt())
            .any(|function| pytest::is_fixture(source, function));
        let is_hook = is_conftest(source) && variable.name().starts_with("pytest_");
        match variable.bindings().next().filter(|_| (is_fixture || is_hook) && !is_in_reach) {
            Some(binding) => {
                let message = format!(
                    "pytest finds `{}` by the file that holds it; move it to a conftest.py above its users",
                    variable.name()
                );
                Refusal::new(Code::NameIsBehavior, message).at(source.place(binding)).unless_accepted()
            }
            None => Ok(()),
        }
    }

    pub(super) fn is_patched(&self) -> bool {
        self.users.iter().any(User::patches)
    }

    /// The star imports that lose the symbol if the source no longer has it.
    pub(super) fn star_users(&self) -> Result<Vec<(&'p Module, &'p Import)>, Refusal> {
        let mut found = stars::importers(self.program, self.source(), self.moved.name())?;
        let is_used =
            |module: &Module| self.users.iter().any(|it| it.module == module && matches!(it.way, Way::Star));
        let publishes = |module: &Module| {
            module.path().stem() == "__init__"
                && module.scopes.bound_in(ScopeId::MODULE, self.moved.name()).is_none()
        };
        found.retain(|(module, _)| *module != self.target && (is_used(module) || publishes(module)));
        Ok(found)
    }
}

impl Survey<'_> {
    /// What the move would make run again, or no longer, in a way that the order of loading does not show.
    pub(super) fn doubt_about_running(&self) -> Option<(Place, String)> {
        let (moved, target) = (&self.moved, self.target);
        let is_used_here = self.each().any(|own| {
            moved.left_behind(own.moved.variables[0]).next().is_some() || own.hidden_use.is_some()
        });
        let mut users = self.each().flat_map(|own| &own.users).peekable();
        if !is_used_here && users.peek().is_none() {
            let work = moved
                .statements
                .iter()
                .find(|it| scripts::is_call(it) || it.is_for_stmt() || it.is_with_stmt())?;
            let reason = format!(
                "nothing uses `{}`, so nothing would load {} for this to run",
                moved.name(),
                target.path()
            );
            return Some((moved.module.place(*work), reason));
        }
        let is_needed = is_used_here || users.any(|it| it.module != target || !it.is_code());
        let act = scripts::first_act(self.program, target)
            .filter(|_| is_needed && scripts::is_script(self.program, target))?;
        let reason = format!(
            "{} is a script, and would run this again when `{}` is imported from it",
            target.path(),
            moved.name()
        );
        Some((target.place(act), reason))
    }
}
