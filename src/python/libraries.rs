//! Where code is shown to a library that may mind a change to it.
//!
//! One without a model may read the name, the signature or the place of whatever it sees.

use std::fmt;

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use super::frameworks::{self, Aspect, Lineage};
use super::modules::{Meaning, Variable};
use super::scopes::{Binder, Role};
use super::syntax::nodes;
use super::types::{Function, SourceClass, Type, Types, Value};
use super::{Module, Program, stdlib};
use crate::libraries::python::Grammar;
use crate::report::Place;
use crate::text::{Ranged, TextRange};

/// One that may do more than the standard library does.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Library {
    /// If that can be told.
    package: Option<String>,
    /// Whether a model says what it does here. Then a question is about what the model says, and may be settled.
    pub(crate) is_described: bool,
}

/// The decorator, or the bases, by which a library sees a definition.
pub(crate) struct Observer<'p> {
    pub(crate) module: &'p Module,
    pub(crate) range: TextRange,
    pub(crate) library: Library,
}

/// Whose code a value is, the least certain last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Known,
    Project,
    Untraced,
    Library(Library),
}

/// Whether the analysis takes the library's dotted `name` as it takes the standard library.
pub(crate) fn is_known(program: &Program, name: &str) -> bool {
    let package = top_package(name);
    stdlib::has_module(package)
        || stdlib::is_builtin(package)
        || program.environment().libraries.find(name).is_some_and(|model| model.standard)
}

pub(crate) fn top_package(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// The library that a call of `callee` runs, unless its model says that `aspect` of the arguments is nothing to it.
pub(crate) fn behind<'p>(
    types: &Types<'p>,
    module: &'p Module,
    callee: &'p Expr,
    aspect: Aspect<'_>,
) -> Option<Library> {
    let Origin::Library(library) = origin(types, module, callee, &mut Vec::new()) else { return None };
    match frameworks::model_of(types, module, callee) {
        // What it gives back is the argument still, and goes out of sight.
        Some(model)
            if (model.transparent || model.wraps)
                && !(aspect == Aspect::Name && makes_decorator(module, callee)) =>
        {
            Some(library)
        }
        // The classes that a route takes and gives are found from their own side.
        Some(model)
            if aspect == Aspect::Contents
                && matches!(model.grammar, Some(Grammar::Request | Grammar::Route)) =>
        {
            None
        }
        Some(model) => aspect.matters_to(model).then(|| library.described()),
        None => Some(library),
    }
}

/// Whether it is called as in `@callee(options)`, where no argument is the decorated function.
fn makes_decorator(module: &Module, callee: &Expr) -> bool {
    matches!(
        module.tree().path_to(callee.range())[..],
        [.., AnyNodeRef::Decorator(_), AnyNodeRef::ExprCall(_), _]
    )
}

/// Whether neither the project's code nor a model tells what a call of `callee` does.
pub(crate) fn is_out_of_sight<'p>(types: &Types<'p>, module: &'p Module, callee: &'p Expr) -> bool {
    origin(types, module, callee, &mut Vec::new()) >= Origin::Untraced
        && frameworks::model_of(types, module, callee).is_none()
}

/// The library that `module` is a part of.
pub(crate) fn holding(program: &Program, module: &Module) -> Option<Library> {
    let path = Some(module.path()).filter(|path| !path.is_in_project())?;
    let inside = program.environment().site_packages.iter().find_map(|folder| path.below(folder));
    let package = inside.and_then(|inside| inside.split(['/', '.', '-']).next());
    (!package.is_some_and(|package| is_known(program, package))).then(|| Library::of(package))
}

/// Each is asked about one `aspect`. A library without a model goes before one that has a model.
impl<'p> Observer<'p> {
    /// Of the `def`s and `class`es of `variable`.
    pub(crate) fn of_variable(types: &Types<'p>, variable: Variable<'p>, aspect: Aspect<'_>) -> Option<Self> {
        let defines = |role| matches!(role, Role::Bind(Binder::Function | Binder::Class));
        let names = variable.bindings().filter(|binding| defines(binding.role));
        Self::least_known(names.filter_map(|name| {
            Self::of_definition(
                types,
                variable.module,
                variable.module.tree().path_to(name.range).pop()?,
                aspect,
            )
        }))
    }

    /// Of the top-level definitions.
    pub(crate) fn first_in(types: &Types<'p>, module: &'p Module, aspect: Aspect<'_>) -> Option<Self> {
        Self::among(types, module, module.tree().body().iter(), aspect)
    }

    pub(crate) fn among(
        types: &Types<'p>,
        module: &'p Module,
        statements: impl Iterator<Item = &'p Stmt>,
        aspect: Aspect<'_>,
    ) -> Option<Self> {
        Self::least_known(statements.flat_map(|statement| {
            let mut found = Vec::new();
            nodes::walk_own_code(std::slice::from_ref(statement), &mut |node| {
                found.extend(Self::of_definition(types, module, node, aspect));
            });
            found
        }))
    }

    pub(crate) fn of_function(types: &Types<'p>, function: Function<'p>, aspect: Aspect<'_>) -> Option<Self> {
        Self::of_decorators(types, function.module, &function.node.decorator_list, aspect)
    }

    pub(crate) fn of_class(types: &Types<'p>, class: SourceClass<'p>, aspect: Aspect<'_>) -> Option<Self> {
        let decorator = Self::of_decorators(types, class.module, &class.node.decorator_list, aspect);
        Self::least_known(decorator.into_iter().chain(Self::of_bases(types, class, aspect)))
    }

    /// An ancestor may be a library's, or have its metaclass or its decorator from one.
    pub(crate) fn of_bases(types: &Types<'p>, class: SourceClass<'p>, aspect: Aspect<'_>) -> Option<Self> {
        let (header, hierarchy) = (class.node.arguments.as_ref()?, types.hierarchy(class));
        let lineage = Lineage::of(types, class);
        let as_base = |library: Library| match lineage.is_described() {
            true => lineage.minds(aspect).then(|| library.described()),
            false => Some(library),
        };
        let of_ancestor = |ancestor: SourceClass<'p>| {
            let module = ancestor.module;
            if !module.path().is_in_project() {
                return holding(types.program, module).and_then(as_base);
            }
            let decorators = if ancestor == class { &[][..] } else { &ancestor.node.decorator_list };
            let metaclass =
                ancestor.node.arguments.as_ref().and_then(|header| header.find_keyword("metaclass"));
            let metaclass = metaclass.map(|keyword| &keyword.value);
            let metaclasses = metaclass.map(|metaclass| types.of(module, metaclass)).unwrap_or_default();
            let mut above =
                metaclasses.values().iter().filter_map(Value::class).map(|class| types.hierarchy(class));
            metaclass
                .and_then(|metaclass| library_of(types, module, metaclass))
                .or_else(|| {
                    above.find_map(|all| all.sources().find_map(|base| holding(types.program, base.module)))
                })
                .or_else(|| Some(Self::of_decorators(types, module, decorators, aspect)?.library))
        };
        let hidden = hierarchy.hidden_base.filter(|(module, _)| module.path().is_in_project());
        let hidden = hidden.into_iter().filter_map(|(module, base)| {
            library_of(types, module, ast::helpers::map_subscript(base)).and_then(as_base)
        });
        let libraries = hierarchy.sources().filter_map(of_ancestor).chain(hidden);
        Self::least_known(libraries.map(|library| Self {
            module: class.module,
            range: header.range(),
            library,
        }))
    }

    pub(crate) fn of_decorators(
        types: &Types<'p>,
        module: &'p Module,
        decorators: &'p [ast::Decorator],
        aspect: Aspect<'_>,
    ) -> Option<Self> {
        let observer = |decorator: &'p ast::Decorator| {
            let callee = nodes::decorator_callee(decorator);
            let library = match (
                origin(types, module, callee, &mut Vec::new()),
                frameworks::decorator_model(types, module, decorator),
            ) {
                (Origin::Known, _) => return None,
                (Origin::Project, _) => {
                    let found = types.of(module, callee);
                    found.values().iter().find_map(|value| match value {
                        Value::Function(own, _) => wrapped_library(types, *own),
                        _ => None,
                    })?
                }
                (_, Some(model)) if !aspect.matters_to(model) => return None,
                (Origin::Untraced, model) => Library { package: None, is_described: model.is_some() },
                (Origin::Library(library), model) => Library { is_described: model.is_some(), ..library },
            };
            Some(Self { module, range: decorator.expression.range(), library })
        };
        Self::least_known(
            decorators
                .iter()
                .filter(|decorator| !types.is_transparent(module, decorator))
                .filter_map(observer),
        )
    }

    pub(crate) fn least_known(observers: impl Iterator<Item = Self>) -> Option<Self> {
        let mut described = None;
        for observer in observers {
            if !observer.library.is_described {
                return Some(observer);
            }
            described.get_or_insert(observer);
        }
        described
    }

    pub(crate) fn place(&self) -> Place {
        self.module.place(self.range)
    }

    /// `aspect` is what the step changes, such as "its name".
    pub(crate) fn reason(&self, aspect: &str) -> String {
        format!("{} sees this definition, and may go by {aspect}", self.library)
    }

    fn of_definition(
        types: &Types<'p>,
        module: &'p Module,
        node: AnyNodeRef<'p>,
        aspect: Aspect<'_>,
    ) -> Option<Self> {
        match node {
            AnyNodeRef::StmtFunctionDef(node) => Self::of_function(types, Function { module, node }, aspect),
            AnyNodeRef::StmtClassDef(node) => {
                Self::of_class(types, SourceClass::of_node(module, node)?, aspect)
            }
            _ => None,
        }
    }
}

impl Library {
    fn of(package: Option<&str>) -> Self {
        Self { package: package.map(str::to_owned), is_described: false }
    }

    fn described(self) -> Self {
        Self { is_described: true, ..self }
    }
}

impl fmt::Display for Library {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.package {
            Some(package) => write!(formatter, "the library `{package}`"),
            None => formatter.write_str("code that is out of sight"),
        }
    }
}

fn library_of<'p>(types: &Types<'p>, module: &'p Module, value: &'p Expr) -> Option<Library> {
    match origin(types, module, value, &mut Vec::new()) {
        Origin::Library(library) => Some(library),
        _ => None,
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
        found = found.take().or_else(|| library_of(types, module, callee?));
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
        let library = Library::of(Some(top_package(&name)));
        return if is_known(types.program, &name) { Origin::Known } else { Origin::Library(library) };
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
        Value::Foreign if !found.values().contains(&Value::Unknown) => Origin::Library(Library::default()),
        Value::Foreign | Value::Unknown | Value::Placeholder(..) => Origin::Untraced,
        Value::Module(_) | Value::Super(_) => Origin::Project,
        other => other
            .class()
            .and_then(|class| class.source())
            .map_or(Origin::Known, |class| of_module(class.module)),
    });
    origins.max().unwrap_or(Origin::Untraced)
}
