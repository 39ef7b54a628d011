//! Names that are not the project's to change: Python, a library or a test runner knows them.

use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::references::{Family, Subject};
use crate::python::scopes::{Binder, Role, ScopeId};
use crate::python::syntax::{names, nodes};
use crate::python::types::{Function, Types, spellings};
use crate::python::{conventions, pytest};
use crate::report::{Code, Refusal, Remedy};

/// The symbol to rename when the user names `subject`: itself, or the fixture that a parameter asks for.
pub(super) fn renamable<'p>(
    types: &Types<'p>,
    subject: Subject<'p>,
    new_name: &str,
) -> Result<Subject<'p>, Refusal> {
    let (module, name) = (subject.module(), subject.name());
    let refusal = |code, message: String| Refusal::new(code, message).at(subject.place(types));
    if !module.path().is_in_project() {
        let message = format!(
            "`{name}` belongs to an installed package; give it an alias with `import ... as` instead"
        );
        return Err(refusal(Code::LibrarySymbol, message));
    } else if names::is_dunder(name) {
        refusal(Code::NameIsBehavior, format!("Python and its tools look for `{name}` by this name"))
            .unless_accepted()?;
    }
    if spellings(name).contains(&&*names::normalized(new_name)) {
        return Err(refusal(Code::InvalidName, format!("the symbol is already named `{new_name}`")));
    }
    let is_collected = match &subject {
        Subject::Variable(variable) => variable.scope() == ScopeId::MODULE && defines_code(*variable, name),
        Subject::Member { class, .. } => class.name().starts_with("Test") && subject.variable().is_some(),
    };
    if is_collected && pytest::role_of(module, name) != pytest::role_of(module, new_name) {
        let message = format!(
            "a test runner goes by the name, and would not treat `{new_name}` as it treats `{name}`; choose \
             a name of the same form"
        );
        refusal(Code::NameIsBehavior, message).unless_accepted()?;
    }
    match subject {
        Subject::Variable(variable) => {
            require_defined_here(types, variable)?;
            Ok(Subject::Variable(requested_fixture(types, variable)?.unwrap_or(variable)))
        }
        member => Ok(member),
    }
}

/// Refuses a member that a library defines too, or calls because of the form of its name.
pub(super) fn require_own<'p>(types: &Types<'p>, family: &Family<'p>, new_name: &str) -> Result<(), Refusal> {
    let name = &family.name;
    let Some(&class) = family.definers.first() else { return Ok(()) };
    let place = Subject::Member { class, name: name.clone() }.place(types);
    if let Some(library) = family.library_definers.first() {
        let message = format!(
            "`{name}` overrides a member of `{}`, which is not the project's and would go on using the old \
             name",
            library.name()
        );
        return Err(Refusal::new(Code::LibrarySymbol, message).at(place));
    }
    let dispatcher = family.heirs.iter().find_map(|&heir| {
        let base = conventions::dispatcher(types, heir, name)?;
        // One test's name is as good as another's.
        let stays_a_test = base.name() == "TestCase" && new_name.starts_with("test");
        (!stays_a_test).then_some(base)
    });
    dispatcher.map_or(Ok(()), |base| {
        let message = format!("`{}` calls `{name}` because of its name, and would not find it", base.name());
        Refusal::new(Code::NameIsBehavior, message).at(place).unless_accepted()
    })
}

/// Whether a test runner would look at the variable: it takes settings by name, but tests must be code.
fn defines_code(variable: Variable<'_>, name: &str) -> bool {
    !name.to_lowercase().starts_with("test")
        || variable.bindings().any(|it| matches!(it.role, Role::Bind(Binder::Function | Binder::Class)))
}

/// Refuses a variable whose name is dictated by what it imports, or that nothing binds.
fn require_defined_here<'p>(types: &Types<'p>, variable: Variable<'p>) -> Result<(), Refusal> {
    let (module, name) = (variable.module, variable.name());
    let is_dictated = |binding| module.scopes.import_of(binding).is_some_and(|it| it.alias.is_none());
    let is_dotted = variable.imports().any(|it| it.alias.is_none() && module.text(it.imported).contains('.'));
    if !variable.bindings().all(is_dictated) && !is_dotted {
        return Ok(());
    }
    let (code, message) = match types.program.meaning(variable) {
        Meaning::Module(ModuleRef::File(path)) if path.is_in_project() => (
            Code::NotApplicable,
            format!("`{name}` is the module {path}; rename it {}", Remedy::BY_MOVING_THE_FILE),
        ),
        Meaning::Module(ModuleRef::Namespace(_)) => (
            Code::NotApplicable,
            format!("`{name}` is a package; rename its folder {}", Remedy::BY_MOVING_THE_FILE),
        ),
        // Several imports of different things, as in `try` and `except ImportError`, can each get an alias.
        Meaning::Variable(own) if own == variable && !is_dotted => return Ok(()),
        Meaning::Unbound => (Code::SymbolNotFound, format!("nothing in the project defines `{name}`")),
        _ => (
            Code::LibrarySymbol,
            format!("`{name}` is not defined in this project; give it an alias with `import ... as` instead"),
        ),
    };
    Err(Refusal::new(code, message).at(Subject::Variable(variable).place(types)))
}

/// pytest fills a test's parameters by name, so such a parameter is only a reference to its fixture.
fn requested_fixture<'p>(types: &Types<'p>, variable: Variable<'p>) -> Result<Option<Variable<'p>>, Refusal> {
    let (module, name) = (variable.module, variable.name());
    let binding = variable.bindings().find(|it| it.role == Role::Bind(Binder::Parameter));
    let test = binding.and_then(|it| Function::around(module, it.range)).filter(|function| {
        function.scope() == Some(variable.scope())
            && pytest::is_called_by_pytest(module, function.node)
            && is_filled_by_name(*function, name)
    });
    let (Some(binding), Some(test)) = (binding, test) else { return Ok(None) };
    let fixture = pytest::fixture_for(types.program, module, test.node, name);
    fixture.filter(|it| it.scope() == ScopeId::MODULE).map(Some).ok_or_else(|| {
        let message = format!("pytest passes `{name}` by this name, and no fixture of a module defines it");
        Refusal::new(Code::NameIsBehavior, message).at(module.place(binding))
    })
}

fn is_filled_by_name(test: Function<'_>, name: &str) -> bool {
    let (module, node) = (test.module, test.node);
    let patches = node.decorator_list.iter().filter(|it| {
        let callee = nodes::dotted_name(nodes::decorator_callee(it)).unwrap_or_default();
        callee.ends_with("patch") || callee.ends_with("patch.object")
    });
    let by_position = usize::from(test.receiver().is_some()) + patches.count();
    let mut requests = node.parameters.iter_non_variadic_params().skip(by_position);
    requests.any(|it| it.name().as_str() == name && it.default.is_none())
        && pytest::parametrized(module, node, name).is_empty()
}
