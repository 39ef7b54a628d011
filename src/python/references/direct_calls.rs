//! The calls of a function that is only ever called by its name.

use ruff_python_ast::{Arguments, Decorator, Expr};

use super::constructions::{is_used_as_class, makes_instances};
use super::mention::{Mention, call_at, mentions};
use super::module_values;
use super::reflection::{self, Access, LOOKUP_WORDS, Lookup};
use super::rivals::is_used_as_value;
use super::strings::Quoted;
use crate::analysis::Limit;
use crate::python::modules::ModuleRef;
use crate::python::program::Question;
use crate::python::scopes::{Occurrence, ScopeId, ScopeKind, Setting};
use crate::python::syntax::names;
use crate::python::syntax::nodes::{MethodKind, decorator_callee};
use crate::python::types::{Function, SourceClass, Type, Types, Value};
use crate::python::{Module, Program, frameworks, pytest};
use crate::workspace::FileKind;

/// With more files than this to look at, a function's calls count as out of sight.
const MOST_FILES: Limit = Limit::new(12);

/// The arguments of a call, and whether the receiver is passed without one.
pub(crate) type Passing<'p> = (&'p Module, &'p Arguments, bool);

/// It looks for no computed lookup, as those ask it. The calls of namesakes are among them.
/// `None` if the function is a value somewhere, or only unseen code calls it.
pub(super) fn of<'p>(types: &Types<'p>, function: Function<'p>) -> Option<Vec<Passing<'p>>> {
    let name = function.name();
    let is_of_library = |class: SourceClass<'p>| {
        types.hierarchy(class).hidden_base.is_some()
            || types
                .definers(class, name)
                .iter()
                .any(|it| it.in_project().is_none() && (name != "__init__" || it.source().is_some()))
    };
    let adds_no_caller = |decorator: &'p Decorator| {
        types.is_transparent(function.module, decorator)
            || frameworks::named_model(types.program, function.module, decorator_callee(decorator))
                .is_some_and(|model| {
                    model.transparent && !model.registers && !model.invokes && model.passes.is_empty()
                })
    };
    if !function.node.decorator_list.iter().all(adds_no_caller) || function.owner().is_some_and(is_of_library)
    {
        return None;
    }
    let found = match function.owner() {
        Some(class) if name == "__init__" => constructions(types, class)?,
        _ if names::is_dunder(name) => return None,
        _ => by_name(types, function)?,
    };
    Some(found).filter(|it| !it.is_empty())
}

/// The calls, if there can be no others and each spells its arguments out. Code outside the project may call what a
/// library publishes, and whoever is handed an object may call its public methods.
pub(crate) fn closed_calls<'p>(types: &Types<'p>, function: Function<'p>) -> Option<Vec<Passing<'p>>> {
    let (program, home, variable) = (types.program, function.module, function.variable()?);
    if !home.path().is_in_project() || variable.bindings().count() > 1 {
        return None;
    }
    let calls = match variable.scope_kind() {
        ScopeKind::Function if function.node.decorator_list.is_empty() => {
            let reads = variable.occurrences().filter(|name| name.role.reads());
            reads
                .map(|read| Some((home, &call_at(home, read.range)?.arguments, false)))
                .collect::<Option<_>>()?
        }
        ScopeKind::Module | ScopeKind::Class => {
            let constructed = function.owner().filter(|_| function.name() == "__init__");
            let name = constructed.map_or(function.name(), SourceClass::name);
            let is_test = pytest::is_test_file(home.path());
            let is_method = function.owner().is_some() && constructed.is_none();
            if !name.starts_with('_') && (is_method || !is_test && program.is_distributed(home.path())) {
                return None;
            }
            let users = program.files_passing(&[name], |_, _| true);
            let is_named_outside = |kind| !program.snapshot.files_mentioning(kind, &[name]).is_empty();
            if users.len() > MOST_FILES.get()
                || [FileKind::Configuration, FileKind::Template].into_iter().any(is_named_outside)
            {
                return None;
            }
            let is_looked_up = || match function.owner().filter(|_| is_method) {
                Some(class) => may_be_looked_up(types, class, name),
                None => program.readable(&users).into_iter().any(|user| shows_its_globals(program, user)),
            };
            // What only tests call has its real callers elsewhere.
            let is_real = |(module, ..): &Passing<'p>| is_test || !pytest::is_test_file(module.path());
            of(types, function).filter(|calls| calls.iter().any(is_real) && !is_looked_up())?
        }
        _ => return None,
    };
    let is_spelled_out = |(_, arguments, _): &Passing<'p>| {
        !arguments.args.iter().any(Expr::is_starred_expr)
            && arguments.keywords.iter().all(|keyword| keyword.arg.is_some())
    };
    Some(calls).filter(|calls| !calls.is_empty() && calls.iter().all(is_spelled_out))
}

fn shows_its_globals(program: &Program, module: &Module) -> bool {
    program.once(module, Question::ShowsGlobals, || {
        let global = |name| module.scopes.symbol_in(ScopeId::MODULE, name);
        // `vars(value)` shows the names of that value.
        let is_bare = |name: &Occurrence| {
            call_at(module, name.range)
                .is_none_or(|call| call.arguments.args.first().is_none_or(Expr::is_starred_expr))
        };
        ["globals", "eval", "exec", "locals"].into_iter().any(|name| global(name).is_some())
            || global("vars").is_some_and(|id| module.scopes.occurrences_of(id).any(is_bare))
            || is_used_as_value(program, &ModuleRef::File(module.path().clone()))
            || !module_values::loaded_by_computed_name(program, module).is_empty()
    })
}

/// Whether some lookup by a computed name may give the method.
fn may_be_looked_up<'p>(types: &Types<'p>, class: SourceClass<'p>, method: &str) -> bool {
    let files = types.program.files_passing(&LOOKUP_WORDS, reflection::may_be_computed);
    let may_give_it = |lookup: Lookup<'p>| {
        let is_kin = |other| types.hierarchy(other).includes(class) || types.hierarchy(class).includes(other);
        let may_own = |owner: Type<'p>| {
            !owner.is_known() || owner.values().iter().filter_map(Value::class_or_super).any(is_kin)
        };
        !matches!(lookup.access, Access::Write | Access::Test)
            && may_own(lookup.owner_type(types))
            && lookup.may_find(types, method)
    };
    files.len() > MOST_FILES.get()
        || types.program.readable(&files).into_iter().flat_map(reflection::lookups).any(may_give_it)
}

fn by_name<'p>(types: &Types<'p>, function: Function<'p>) -> Option<Vec<Passing<'p>>> {
    let mut found = Vec::new();
    for module in types.program.each_passing(&[function.name()], |_, _| true) {
        for (word, mention) in mentions(module, function.name()) {
            let bound = match mention {
                Mention::Name(it) if it.role.reads() => false,
                Mention::Attribute(it, _) => {
                    let is_class =
                        types.of(module, &it.value).values().iter().any(|it| matches!(it, Value::Class(_)));
                    function.receiver().is_some()
                        && (!is_class || MethodKind::of(function.node) == MethodKind::Class)
                }
                other if is_inert(&other) => continue,
                _ => return None,
            };
            found.push((module, &call_at(module, word)?.arguments, bound));
        }
    }
    Some(found)
}

/// For a class without subclasses, whose ancestors make no instances of it.
fn constructions<'p>(types: &Types<'p>, class: SourceClass<'p>) -> Option<Vec<Passing<'p>>> {
    if !types.subclasses(class).is_empty()
        || !class.node.decorator_list.is_empty()
        || types.hierarchy(class).sources().any(makes_instances)
    {
        return None;
    }
    let mut found = Vec::new();
    for module in types.program.each_passing(&[class.name()], |_, _| true) {
        for (word, mention) in mentions(module, class.name()) {
            match mention {
                Mention::Name(it) if !it.role.reads() || it.setting != Setting::Code => {}
                Mention::Name(_) | Mention::Attribute(..) => match call_at(module, word) {
                    Some(call) => found.push((module, &call.arguments, true)),
                    None => is_used_as_class(types, module, word).then_some(())?,
                },
                other => is_inert(&other).then_some(())?,
            }
        }
    }
    Some(found)
}

fn is_inert(mention: &Mention<'_>) -> bool {
    matches!(
        mention,
        Mention::Name(_) | Mention::Comment | Mention::Quoted(Quoted::Prose | Quoted::Example { .. })
    )
}
