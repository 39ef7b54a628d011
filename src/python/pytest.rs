//! The names that pytest acts on: tests, fixtures and the parameters that ask for them.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use super::modules::{Meaning, ModuleRef, Variable};
use super::scopes::ScopeId;
use super::syntax::nodes;
use super::{Module, Program};
use crate::text::{FilePath, Ranged, TextRange, mentions, word_ranges};

pub(crate) fn is_test_file(path: &FilePath) -> bool {
    path.stem().starts_with("test") || path.stem().ends_with("_test") || path.stem() == "conftest"
}

/// A file such as `tests.py` may as well be about something else.
pub(crate) fn holds_tests(module: &Module) -> bool {
    let stem = module.path().stem();
    let is_for_a_runner = || module.scopes.imports.iter().any(|it| it.module.contains("test"));
    is_test_file(module.path()) && (stem.contains('_') || stem == "conftest" || is_for_a_runner())
}

/// Whether pytest finds a function, method or class of `module` by this name.
pub(crate) fn is_discovered(module: &Module, name: &str) -> bool {
    role_of(module, name).is_some()
}

/// The part of `name` that pytest acts on: the prefix of a test, or all of a hook's name.
pub(crate) fn role_of<'n>(module: &Module, name: &'n str) -> Option<&'n str> {
    let is_setup = ["setup", "teardown"].iter().any(|verb| {
        name.strip_prefix(verb)
            .is_some_and(|rest| ["_module", "_function", "_class", "_method"].contains(&rest))
    });
    let is_hook = name.starts_with("pytest_")
        || matches!(name, "pytestmark" | "collect_ignore" | "setUpModule" | "tearDownModule" | "load_tests");
    let prefix = ["test", "Test"].into_iter().find(|prefix| name.starts_with(prefix));
    prefix.or((is_setup || is_hook).then_some(name)).filter(|_| holds_tests(module))
}

/// Whether it is a fixture that tests ask for by the function's own name.
pub(crate) fn is_fixture(module: &Module, function: &ast::StmtFunctionDef) -> bool {
    fixture_mark(module, function).is_some_and(|mark| {
        mark.as_call_expr().is_none_or(|call| call.arguments.find_keyword("name").is_none())
    })
}

/// The decorator that makes it a fixture.
pub(crate) fn fixture_mark<'a>(module: &Module, function: &'a ast::StmtFunctionDef) -> Option<&'a Expr> {
    let mut decorators = function.decorator_list.iter();
    decorators
        .find(|decorator| module.original_name(nodes::decorator_callee(decorator)) == Some("fixture"))
        .map(|decorator| &decorator.expression)
}

/// Whether pytest calls it, and passes its parameters by name.
pub(crate) fn is_called_by_pytest(module: &Module, function: &ast::StmtFunctionDef) -> bool {
    fixture_mark(module, function).is_some()
        || holds_tests(module) && (function.name.starts_with("test") || function.name.starts_with("pytest_"))
}

/// Where the `parametrize` marks of a test, of its classes and of its module name its parameter. Each comes with the
/// range of the code whose tests get it.
pub(crate) fn parametrized(
    module: &Module,
    function: &ast::StmtFunctionDef,
    parameter: &str,
) -> Vec<(TextRange, TextRange)> {
    let mut found = Vec::new();
    if !mentions(module.source.text(), "parametrize") {
        return found;
    }
    let is_test = is_called_by_pytest(module, function);
    for holder in module.tree().path_to(function.name.range) {
        let (decorators, body) = match holder {
            AnyNodeRef::StmtFunctionDef(own) if own.range == function.range => {
                (&own.decorator_list[..], &[][..])
            }
            AnyNodeRef::StmtClassDef(class) if is_test => (&class.decorator_list[..], &class.body[..]),
            AnyNodeRef::ModModule(root) if is_test => (&[][..], &root.body[..]),
            _ => continue,
        };
        let listed = body.iter().filter_map(Stmt::as_assign_stmt).filter(|assignment| {
            assignment.targets.iter().any(|target| nodes::last_name(target) == Some("pytestmark"))
        });
        let listed = listed.flat_map(|assignment| {
            items(&assignment.value).unwrap_or(std::slice::from_ref(&assignment.value))
        });
        let all = marks(decorators).chain(listed.filter_map(as_mark));
        for names in all.filter_map(|mark| mark.arguments.find_argument_value("argnames", 0)) {
            found.extend(
                word_ranges(module.text(names), parameter).map(|word| (word + names.start(), holder.range())),
            );
        }
    }
    found
}

/// The values that the `parametrize` marks of a test give to its parameter, if they are written out.
pub(crate) fn parameter_values<'a>(
    decorators: &'a [ast::Decorator],
    parameter: &str,
) -> Option<Vec<&'a Expr>> {
    let (rows, column) = parameter_rows(decorators, parameter)?;
    let cell = |row: &'a Expr| match (row, column) {
        (Expr::Call(call), _) if nodes::last_name(&call.func) == Some("param") => {
            call.arguments.args.get(column.unwrap_or(0))
        }
        (_, Some(column)) => items(row)?.get(column),
        (_, None) => Some(row),
    };
    items(rows)?.iter().map(cell).collect()
}

/// The rows of the `parametrize` mark that names `parameter`, and its column if the mark names several.
pub(crate) fn parameter_rows<'a>(
    decorators: &'a [ast::Decorator],
    parameter: &str,
) -> Option<(&'a Expr, Option<usize>)> {
    marks(decorators).filter(|it| it.arguments.find_keyword("indirect").is_none()).find_map(|mark| {
        let written = mark.arguments.find_argument_value("argnames", 0)?;
        let names: Vec<_> = match nodes::string_value(written) {
            Some(names) => names.split(',').map(str::trim).filter(|it| !it.is_empty()).collect(),
            None => items(written)?.iter().map(nodes::string_value).collect::<Option<_>>()?,
        };
        let column = names.iter().position(|&it| it == parameter)?;
        let has_columns = names.len() > 1 || !written.is_string_literal_expr();
        Some((mark.arguments.find_argument_value("argvalues", 1)?, has_columns.then_some(column)))
    })
}

fn marks(decorators: &[ast::Decorator]) -> impl Iterator<Item = &ast::ExprCall> {
    decorators.iter().filter_map(|decorator| as_mark(&decorator.expression))
}

fn as_mark(mark: &Expr) -> Option<&ast::ExprCall> {
    mark.as_call_expr().filter(|call| nodes::last_name(&call.func) == Some("parametrize"))
}

fn items(sequence: &Expr) -> Option<&[Expr]> {
    let (Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. })) = sequence else {
        return None;
    };
    (!elts.iter().any(Expr::is_starred_expr)).then_some(elts)
}

/// The fixture of the project that feeds a parameter of `function`.
pub(crate) fn fixture_for<'p>(
    program: &'p Program,
    module: &'p Module,
    function: &ast::StmtFunctionDef,
    parameter: &str,
) -> Option<Variable<'p>> {
    if !is_called_by_pytest(module, function) || !parametrized(module, function, parameter).is_empty() {
        return None;
    }
    let class = module.scopes.class_around(module.scopes.occurrence_at(function.name.start())?.scope);
    let folders = std::iter::successors(module.path().parent(), FilePath::parent);
    let shared =
        folders.map(|folder| folder.join("conftest.py")).filter(|path| program.snapshot.is_file(path));
    let shared: Vec<_> = shared.filter_map(|path| program.module(&path).ok()).collect();
    let plugins = shared.iter().chain([&module]).flat_map(|&home| plugins_of(program, home));
    let shared = shared.iter().copied().chain(plugins).map(|home| (home, ScopeId::MODULE));
    let homes = class.into_iter().chain([ScopeId::MODULE]).map(|scope| (module, scope)).chain(shared);
    let named = homes.filter_map(|(module, scope)| {
        Some(Variable { module, id: module.scopes.bound_in(scope, parameter)? })
    });
    let mut defined = named.filter_map(|variable| match program.meaning(variable) {
        Meaning::Variable(variable) => Some(variable),
        _ => None,
    });
    defined.find(|variable| {
        variable.bindings().any(|binding| {
            matches!(variable.module.tree().path_to(binding.range).last(),
                Some(AnyNodeRef::StmtFunctionDef(it)) if is_fixture(variable.module, it) && !std::ptr::eq(*it, function))
        })
    })
}

/// The project's modules that `pytest_plugins` lists. The last of them to define a fixture wins, so it comes first.
fn plugins_of<'p>(program: &'p Program, module: &'p Module) -> Vec<&'p Module> {
    let list = module.scopes.bound_in(ScopeId::MODULE, "pytest_plugins").and_then(|id| {
        nodes::assigned_value(&module.tree().path_to(module.scopes.bindings(id).next_back()?.range))
    });
    let names = list.map(|list| items(list).unwrap_or(std::slice::from_ref(list))).unwrap_or_default();
    let plugin = |name: &Expr| match program.find_module(module.path(), 0, nodes::string_value(name)?) {
        ModuleRef::File(path) if path.is_in_project() => program.module(&path).ok(),
        _ => None,
    };
    names.iter().rev().filter_map(plugin).collect()
}
