//! Which libraries resect knows, and where code is shown to one that it does not.
//!
//! Such a library may read the name, the signature or the place of whatever it sees.

use std::fmt;

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use super::modules::{Meaning, Variable};
use super::scopes::{Binder, Role};
use super::syntax::nodes;
use super::types::{Function, SourceClass, Type, Types, Value};
use super::{Module, Program, stdlib};
use crate::report::Place;
use crate::text::{Ranged, TextRange};

/// Besides the standard library.
const KNOWN: [&str; 9] = [
    "_pytest",
    "attr",
    "attrs",
    "mock",
    "mypy_extensions",
    "pytest",
    "pytest_asyncio",
    "pytest_mock",
    "typing_extensions",
];

/// One that resect does not know, with its top-level package if that can be told.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Library(Option<String>);

/// The decorator, or the bases, by which a library sees a definition.
pub(crate) struct Observer<'p> {
    pub(crate) module: &'p Module,
    pub(crate) range: TextRange,
    library: Library,
}

/// Whose code a value is, the least certain last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Known,
    Project,
    Untraced,
    Library(Library),
}

/// Whether resect knows what the library's dotted `name` does with the code that it is given.
pub(crate) fn is_known(name: &str) -> bool {
    let package = top_package(name);
    stdlib::has_module(package) || stdlib::is_builtin(package) || KNOWN.contains(&package)
}

pub(crate) fn top_package(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// The library that a call of `callee` runs.
pub(crate) fn behind<'p>(types: &Types<'p>, module: &'p Module, callee: &'p Expr) -> Option<Library> {
    match origin(types, module, callee, &mut Vec::new()) {
        Origin::Library(library) => Some(library),
        _ => None,
    }
}

/// The library that `module` is a part of.
pub(crate) fn holding(program: &Program, module: &Module) -> Option<Library> {
    let path = Some(module.path()).filter(|path| !path.is_in_project())?;
    let inside = program.environment().site_packages.iter().find_map(|folder| path.below(folder));
    let package = inside.and_then(|inside| inside.split(['/', '.', '-']).next());
    (!package.is_some_and(is_known)).then(|| Library(package.map(str::to_owned)))
}

impl<'p> Observer<'p> {
    /// For the first `def` or `class` of `variable` that has one.
    pub(crate) fn of_variable(types: &Types<'p>, variable: Variable<'p>) -> Option<Self> {
        let defines = |role| matches!(role, Role::Bind(Binder::Function | Binder::Class));
        let mut names = variable.bindings().filter(|binding| defines(binding.role));
        names.find_map(|name| {
            Self::of_definition(types, variable.module, variable.module.tree().path_to(name.range).pop()?)
        })
    }

    /// For the first top-level definition that has one.
    pub(crate) fn first_in(types: &Types<'p>, module: &'p Module) -> Option<Self> {
        Self::among(types, module, module.tree().body().iter())
    }

    pub(crate) fn among(
        types: &Types<'p>,
        module: &'p Module,
        mut statements: impl Iterator<Item = &'p Stmt>,
    ) -> Option<Self> {
        statements.find_map(|statement| {
            let mut found = None;
            nodes::walk_own_code(std::slice::from_ref(statement), &mut |node| {
                found = found.take().or_else(|| Self::of_definition(types, module, node));
            });
            found
        })
    }

    pub(crate) fn of_function(types: &Types<'p>, function: Function<'p>) -> Option<Self> {
        Self::of_decorators(types, function.module, &function.node.decorator_list)
    }

    pub(crate) fn of_class(types: &Types<'p>, class: SourceClass<'p>) -> Option<Self> {
        Self::of_decorators(types, class.module, &class.node.decorator_list)
            .or_else(|| Self::of_bases(types, class))
    }

    /// An ancestor may be a library's, or have its metaclass or its decorator from one.
    pub(crate) fn of_bases(types: &Types<'p>, class: SourceClass<'p>) -> Option<Self> {
        let (header, hierarchy) = (class.node.arguments.as_ref()?, types.hierarchy(class));
        let of_ancestor = |ancestor: SourceClass<'p>| {
            let module = ancestor.module;
            if !module.path().is_in_project() {
                return holding(types.program, module);
            }
            let decorators = if ancestor == class { &[][..] } else { &ancestor.node.decorator_list };
            let metaclass =
                ancestor.node.arguments.as_ref().and_then(|header| header.find_keyword("metaclass"));
            let metaclass = metaclass.map(|keyword| &keyword.value);
            let metaclasses = metaclass.map(|metaclass| types.of(module, metaclass)).unwrap_or_default();
            let mut above =
                metaclasses.values().iter().filter_map(Value::class).map(|class| types.hierarchy(class));
            metaclass
                .and_then(|metaclass| behind(types, module, metaclass))
                .or_else(|| {
                    above.find_map(|all| all.sources().find_map(|base| holding(types.program, base.module)))
                })
                .or_else(|| Some(Self::of_decorators(types, module, decorators)?.library))
        };
        let hidden = hierarchy.hidden_base.filter(|(module, _)| module.path().is_in_project());
        let library = hierarchy.sources().find_map(of_ancestor).or_else(|| {
            hidden.and_then(|(module, base)| behind(types, module, ast::helpers::map_subscript(base)))
        })?;
        Some(Self { module: class.module, range: header.range(), library })
    }

    pub(crate) fn of_decorators(
        types: &Types<'p>,
        module: &'p Module,
        decorators: &'p [ast::Decorator],
    ) -> Option<Self> {
        decorators.iter().filter(|decorator| !types.is_transparent(module, decorator)).find_map(|decorator| {
            let callee = nodes::decorator_callee(decorator);
            let library = match origin(types, module, callee, &mut Vec::new()) {
                Origin::Known => return None,
                Origin::Project => {
                    let found = types.of(module, callee);
                    found.values().iter().find_map(|value| match value {
                        Value::Function(own, _) => wrapped_library(types, *own),
                        _ => None,
                    })?
                }
                Origin::Untraced => Library(None),
                Origin::Library(library) => library,
            };
            Some(Self { module, range: decorator.expression.range(), library })
        })
    }

    pub(crate) fn place(&self) -> Place {
        self.module.place(self.range)
    }

    /// `aspect` is what the step changes, such as "its name".
    pub(crate) fn reason(&self, aspect: &str) -> String {
        format!("{} sees this definition, and may go by {aspect}", self.library)
    }

    fn of_definition(types: &Types<'p>, module: &'p Module, node: AnyNodeRef<'p>) -> Option<Self> {
        match node {
            AnyNodeRef::StmtFunctionDef(node) => Self::of_function(types, Function { module, node }),
            AnyNodeRef::StmtClassDef(node) => Self::of_class(types, SourceClass::of_node(module, node)?),
            _ => None,
        }
    }
}

impl fmt::Display for Library {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(package) => write!(formatter, "the library `{package}`"),
            None => formatter.write_str("code that is out of sight"),
        }
    }
}

/// The library to which a decorator of the project hands what it gets, or whose decorator it returns.
fn wrapped_library<'p>(types: &Types<'p>, decorator: Function<'p>) -> Option<Library> {
    let module = decorator.module;
    // The decorated function, or a wrapper that may have taken its name.
    let is_definition = |argument: &Expr| {
        let variable = argument.as_name_expr().and_then(|name| Variable::at(module, name));
        variable.into_iter().flat_map(Variable::bindings).any(|binding| {
            decorator.node.range.contains_range(binding.range)
                && matches!(binding.role, Role::Bind(Binder::Parameter | Binder::Function))
        })
    };
    let mut found = None;
    nodes::walk(decorator.node, &mut |node| {
        let callee = match node {
            AnyNodeRef::ExprCall(call)
                if call.arguments.iter_source_order().any(|argument| is_definition(argument.value())) =>
            {
                Some(&*call.func)
            }
            AnyNodeRef::Decorator(inner) => Some(nodes::decorator_callee(inner)),
            AnyNodeRef::StmtReturn(exit) => exit.value.as_deref().map(ast::helpers::map_callable),
            _ => None,
        };
        found = found.take().or_else(|| behind(types, module, callee?));
        found.is_none()
    });
    found
}

/// `passed` holds the variables whose values are being traced.
fn origin<'p>(
    types: &Types<'p>,
    module: &'p Module,
    value: &'p Expr,
    passed: &mut Vec<Variable<'p>>,
) -> Origin {
    crate::analysis::stack::require_room();
    if let Some(name) = types.program.library_name(module, value) {
        let library = Library(Some(top_package(&name).to_owned()));
        return if is_known(&name) { Origin::Known } else { Origin::Library(library) };
    }
    let found = types.of(module, value);
    let by_type = origin_of_type(types.program, &found);
    if found.is_known() {
        return by_type;
    }
    // The type of what a library makes is seldom known, so the way that the value came has to tell.
    let by_way = match value {
        Expr::Attribute(member) => origin_of_decorated(types, &types.of(module, &member.value), passed)
            .or_else(|| Some(origin(types, module, &member.value, passed))),
        Expr::Call(call) => match origin(types, module, &call.func, passed) {
            // A container may give anything back, and `partial` gives what it is given.
            Origin::Known if types.program.library_name(module, &call.func).is_none() => None,
            Origin::Known => {
                let given = call.arguments.args.first().map(|first| origin(types, module, first, passed));
                given.filter(|given| matches!(given, Origin::Library(_))).or(Some(Origin::Known))
            }
            other => Some(other),
        },
        Expr::Name(_) => origin_of_variable(types, module, value, passed),
        _ => None,
    };
    by_way.filter(|origin| matches!(origin, Origin::Known | Origin::Library(_))).unwrap_or(by_type)
}

/// The members of a function, as in `@group.command()` and `@function.register`, are made by its decorators.
fn origin_of_decorated<'p>(
    types: &Types<'p>,
    owners: &Type<'p>,
    passed: &mut Vec<Variable<'p>>,
) -> Option<Origin> {
    let variable = owners.values().iter().find_map(|owner| match owner {
        Value::Function(function, _) => function.variable().filter(|variable| !passed.contains(variable)),
        _ => None,
    })?;
    passed.push(variable);
    let first = Function::all_of(variable).next()?;
    let makers = first.node.decorator_list.iter().map(nodes::decorator_callee);
    makers.map(|maker| origin(types, first.module, maker, passed)).max()
}

fn origin_of_variable<'p>(
    types: &Types<'p>,
    module: &'p Module,
    name: &Expr,
    passed: &mut Vec<Variable<'p>>,
) -> Option<Origin> {
    let Meaning::Variable(variable) = types.program.meaning_of(module, name)? else { return None };
    if passed.contains(&variable) {
        return None;
    }
    passed.push(variable);
    let home = variable.module;
    let origins = variable.bindings().map(|binding| {
        let path = home.tree().path_to(binding.range);
        let source = nodes::assigned_value(&path).or_else(|| path.last()?.parameter()?.annotation());
        source.map_or(Origin::Untraced, |source| origin(types, home, source, passed))
    });
    origins.max()
}

fn origin_of_type(program: &Program, found: &Type<'_>) -> Origin {
    let of_module = |module: &Module| match holding(program, module) {
        Some(library) => Origin::Library(library),
        None if module.path().is_in_project() => Origin::Project,
        None => Origin::Known,
    };
    let origins = found.values().iter().map(|value| match value {
        Value::Function(function, _) => of_module(function.module),
        // Both together stand for a search that gave up.
        Value::Foreign if !found.values().contains(&Value::Unknown) => Origin::Library(Library(None)),
        Value::Foreign | Value::Unknown | Value::Placeholder(..) => Origin::Untraced,
        Value::Module(_) | Value::Super(_) => Origin::Project,
        other => other
            .class()
            .and_then(|class| class.source())
            .map_or(Origin::Known, |class| of_module(class.module)),
    });
    origins.max().unwrap_or(Origin::Untraced)
}
