//! What a call gives.

use ruff_python_ast::{self as ast, AnyNodeRef, Arguments, Expr};

use super::annotations::instances;
use super::{Class, Function, SourceClass, Type, Types, Value};
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{ScopeId, ScopeKind};
use crate::python::stdlib::Item;
use crate::python::syntax::nodes;
use crate::python::{Module, pytest};
use crate::text::Ranged;

/// Besides the decorators of the modules that only have such.
const TRANSPARENT: [&str; 7] = [
    "dataclasses.dataclass",
    "enum.unique",
    "functools.cache",
    "functools.cached_property",
    "functools.lru_cache",
    "functools.total_ordering",
    "functools.wraps",
];

/// The arguments of a call, and the module that they are written in.
type Site<'p> = Option<(&'p Module, &'p Arguments)>;

impl<'p> Types<'p> {
    /// Whether calling the decorated function is like calling the function as it is written.
    pub(crate) fn is_transparent(&self, module: &'p Module, decorator: &'p ast::Decorator) -> bool {
        let callee = nodes::decorator_callee(decorator);
        if let Some(name) = self.program.library_name(module, callee) {
            let library = name.split_once('.').map_or("builtins", |(library, _)| library);
            return matches!(
                library,
                "builtins" | "abc" | "typing" | "typing_extensions" | "warnings" | "reprlib"
            ) || TRANSPARENT.contains(&name.as_str());
        }
        let Expr::Attribute(accessor) = callee else { return false };
        let is_property = |variable: Variable<'p>| {
            variable.scope_kind() == ScopeKind::Class || accessor.value.is_attribute_expr()
        };
        matches!(accessor.attr.as_str(), "getter" | "setter" | "deleter")
            && Variable::at(module, &*accessor.value).is_some_and(is_property)
    }
    pub(super) fn call(&self, module: &'p Module, call: &'p ast::ExprCall) -> Type<'p> {
        let known = self
            .program
            .library_name(module, &call.func)
            .and_then(|name| self.well_known(module, &name, call));
        known
            .or_else(|| self.promised_by(module, &call.func))
            .unwrap_or_else(|| self.result(&self.of(module, &call.func), Some((module, &call.arguments))))
    }

    /// The result in the `Callable[..., Result]` that a variable is annotated with.
    fn promised_by(&self, module: &'p Module, callee: &Expr) -> Option<Type<'p>> {
        let binding = Variable::at(module, callee.as_name_expr()?)?.bindings().next()?;
        let annotation = match module.tree().path_to(binding.range)[..] {
            [.., AnyNodeRef::ParameterWithDefault(_), AnyNodeRef::Parameter(parameter)] => {
                parameter.annotation()?
            }
            [.., AnyNodeRef::StmtAnnAssign(declaration), _] => &declaration.annotation,
            _ => return None,
        };
        let generic = annotation.as_subscript_expr()?;
        let name = self.program.library_name(module, &generic.value)?;
        let result = generic.slice.as_tuple_expr()?.elts.last()?;
        matches!(&*name, "typing.Callable" | "collections.abc.Callable")
            .then(|| self.annotation(module, result).concrete())
    }

    pub(super) fn result(&self, callee: &Type<'p>, site: Site<'p>) -> Type<'p> {
        callee.flat_map(|value| match value {
            Value::Class(class) => self.constructed(*class, site).or(self.made_in_place_of(*class, site)),
            Value::Function(function, receiver) => self.returned(*function, receiver.as_deref(), site),
            Value::Standard(overloads, owner) => self.standard_result(overloads, owner.as_ref(), site),
            Value::Instance(..) => {
                let call = self.attribute(&value.clone().into(), "__call__").filter(|it| it != value);
                self.follow_value(|| self.result(&call, site)).or_unknown()
            }
            other => other.opaque(),
        })
    }

    pub(super) fn returned(
        &self,
        function: Function<'p>,
        receiver: Option<&Value<'p>>,
        site: Site<'p>,
    ) -> Type<'p> {
        let (module, node) = (function.module, function.node);
        let mut result = self.infer(&self.results, function, || self.declared_or_inferred_result(function));
        if let (Some(Value::Instance(class, arguments)), Some(owner)) = (receiver, function.owner()) {
            result = self.specialize(&result, owner, &self.arguments_for(owner.into(), *class, arguments));
        }
        let instance = receiver
            .map(|it| if let Value::Class(class) = it { Value::instance(*class) } else { it.clone() });
        result = result.substitute(&|key, _| match key {
            None => instance.clone().map(Type::from),
            Some(variable) => self.solve(variable, function, instance.as_ref(), site),
        });
        node.decorator_list.iter().rev().fold(result.concrete(), |result, decorator| {
            match self.program.library_name(module, nodes::decorator_callee(decorator)).as_deref() {
                Some("contextlib.contextmanager") => {
                    Type::standard("contextlib:AbstractContextManager", [self.element(&result)])
                }
                Some("contextlib.asynccontextmanager") => {
                    Type::standard("contextlib:AbstractAsyncContextManager", [self.async_element(&result)])
                }
                _ if pytest::fixture_mark(module, node)
                    .is_some_and(|mark| mark.range() == decorator.expression.range()) =>
                {
                    result
                }
                _ if function.is_property() && node.returns.is_some() => result,
                _ if self.is_transparent(module, decorator) => result,
                Some(name)
                    if self
                        .program
                        .environment()
                        .libraries
                        .find(name)
                        .is_some_and(|model| model.transparent) =>
                {
                    result
                }
                _ => result.or(Value::Unknown),
            }
        })
    }

    /// What pytest passes for a parameter of a test or a fixture.
    pub(super) fn injected(&self, function: Function<'p>, parameter: &ast::Parameter) -> Option<Type<'p>> {
        let (module, marks) = (function.module, &function.node.decorator_list);
        if let Some(values) = pytest::parameter_values(marks, &parameter.name) {
            return Some(values.into_iter().map(|it| self.of(module, it)).collect());
        } else if let Some((rows, None)) = pytest::parameter_rows(marks, &parameter.name) {
            return Some(self.element(&self.of(module, rows)));
        }
        let fixture = pytest::fixture_for(self.program, module, function.node, &parameter.name)?;
        let fixture = Function::all_of(fixture).next()?;
        let result = self.returned(fixture, None, None);
        Some(if nodes::is_generator(fixture.node) { self.element(&result) } else { result })
    }

    fn declared_or_inferred_result(&self, function: Function<'p>) -> Type<'p> {
        let (module, node) = (function.module, function.node);
        let is_generator = nodes::is_generator(node);
        let result = match &node.returns {
            Some(annotation) => self.annotation(module, annotation),
            // Reading a library's code is slow and seldom ends in an answer.
            None if !module.path().is_in_project() => Value::Foreign.into(),
            None => {
                let mut results = Vec::new();
                nodes::walk_own_code(&node.body, &mut |inner| match inner {
                    AnyNodeRef::StmtReturn(it) if !is_generator => {
                        results.extend(it.value.iter().map(|it| self.of_result(function, it)))
                    }
                    AnyNodeRef::ExprYield(it) => {
                        results.extend(it.value.iter().map(|it| self.of(module, it)))
                    }
                    AnyNodeRef::ExprYieldFrom(it) => results.push(self.element(&self.of(module, &it.value))),
                    _ => {}
                });
                // A body that returns nothing may be a hook for overrides that do.
                let results = results.into_iter().collect::<Type<'p>>().or_unknown();
                match (is_generator, node.is_async) {
                    (true, true) => Type::standard("typing:AsyncGenerator", [results]),
                    (true, false) => Type::standard("typing:Generator", [results]),
                    (false, _) => results,
                }
            }
        };
        if node.is_async && !is_generator { Type::standard("typing:Coroutine", [result]) } else { result }
    }

    /// `return self` gives the receiver of the call, which may be of a subclass.
    fn of_result(&self, function: Function<'p>, value: &'p Expr) -> Type<'p> {
        let result = self.of(function.module, value);
        let is_self = function.receiver().is_some_and(|it| it.name.as_str() == "self")
            && function.module.text(value) == "self";
        if is_self { Value::Placeholder(None, result).into() } else { result }
    }

    /// What a type variable of a function's result is at one call.
    fn solve(
        &self,
        variable: Variable<'p>,
        function: Function<'p>,
        instance: Option<&Value<'p>>,
        site: Site<'p>,
    ) -> Option<Type<'p>> {
        let is_it = |declared: &Type<'p>| {
            declared
                .values()
                .iter()
                .any(|it| matches!(it, Value::Placeholder(key, _) if *key == Some(variable)))
        };
        let candidates = function.node.parameters.iter_non_variadic_params().filter_map(|parameter| {
            let annotation = parameter.annotation()?;
            let is_receiver = instance.is_some()
                && function.receiver().is_some_and(|it| it.range == parameter.parameter.range);
            let given = || match site? {
                _ if is_receiver => instance.cloned().map(Type::from),
                (module, arguments) => Some(
                    self.of(module, function.argument_for(parameter.name(), arguments, instance.is_some())?),
                ),
            };
            if let Some(class) = annotation
                .as_subscript_expr()
                .filter(|it| matches!(nodes::last_name(&it.value), Some("type" | "Type")))
            {
                let classes = is_it(&self.annotation(function.module, &class.slice)).then(given)??;
                return Some(if is_receiver { classes } else { instances(&classes) });
            }
            let declared = self.annotation(function.module, annotation);
            match declared.values() {
                _ if is_it(&declared) => given(),
                [Value::Instance(Class::Standard(_), arguments)]
                    if arguments.len() == 1 && is_it(&arguments[0]) =>
                {
                    Some(self.element(&given()?))
                }
                _ => None,
            }
        });
        Some(candidates.collect::<Type<'p>>()).filter(|it| !it.values().is_empty())
    }

    fn constructed(&self, class: Class<'p>, site: Site<'p>) -> Type<'p> {
        match class {
            Class::Standard(standard) if let Some(Item::Function(overloads)) = standard.member("()") => {
                self.standard_result(overloads, None, site).filter(|it| *it != Value::Foreign).or_unknown()
            }
            Class::Source(source) if let variables @ [_, ..] = &self.type_variables(source)[..] => {
                let instance = Value::instance(class);
                let initializer =
                    source.member_variable("__init__").and_then(|it| Function::all_of(it).last());
                let solved = variables.iter().map(|&it| self.solve(it, initializer?, Some(&instance), site));
                Value::Instance(class, solved.map(|it| it.unwrap_or_else(Type::unknown)).collect()).into()
            }
            _ => Value::instance(class).into(),
        }
    }

    /// The objects of unrelated classes that a `__new__` of the project is seen to return.
    fn made_in_place_of(&self, class: Class<'p>, site: Site<'p>) -> Type<'p> {
        let maker = class
            .in_project()
            .and_then(|it| self.hierarchy(it).sources().find_map(|it| it.member_variable("__new__")));
        let functions = maker.into_iter().flat_map(Function::all_of);
        let is_unrelated = |made: &Value<'p>| matches!(made, Value::Instance(other @ Class::Source(_), _) if !self.hierarchy(class).includes(*other));
        functions.map(|maker| self.seen(|| self.returned(maker, None, site).filter(is_unrelated))).collect()
    }

    /// For a search that keeps only what it sees. One that gave up would look like one that found nothing.
    fn seen(&self, search: impl FnOnce() -> Type<'p>) -> Type<'p> {
        self.effort.within(|| match search() {
            found if self.effort.is_spent() => found.or(Type::unseen()),
            found => found,
        })
    }

    /// The classes of a module that a decorator of the project is seen to return in place of this one.
    pub(super) fn put_in_place_of(&self, class: SourceClass<'p>) -> Type<'p> {
        let module = class.module;
        let decorators = class
            .node
            .decorator_list
            .iter()
            .filter(|it| module.path().is_in_project() && it.expression.is_name_expr());
        let functions = decorators.map(|it| self.of(module, &it.expression)).collect::<Type<'p>>();
        let is_own = |it: &Value<'p>| matches!(it, Value::Function(it, _) if it.module.path().is_in_project() && it.node.returns.is_none());
        let is_other_class = |it: &Value<'p>| matches!(it, Value::Class(Class::Source(other)) if *other != class && other.module.scopes.scope_at(other.node.name.range) == ScopeId::MODULE);
        let functions = functions.filter(is_own);
        if functions.values().is_empty() {
            return Type::default();
        }
        self.effort.at_depth(0, || self.seen(|| self.result(&functions, None).filter(is_other_class)))
    }

    /// Functions whose result no signature can describe.
    fn well_known(&self, module: &'p Module, name: &str, call: &'p ast::ExprCall) -> Option<Type<'p>> {
        let of = |argument: &'p Expr| self.of(module, argument);
        Some(match (name, &*call.arguments.args) {
            ("super", []) => Value::Super(SourceClass::around(module, call.arguments.range)?).into(),
            ("super", [class, _]) => of(class).flat_map(|it| {
                it.class().and_then(Class::source).map_or(Value::Unknown, Value::Super).into()
            }),
            ("type", [value]) => of(value).flat_map(|it| match it {
                Value::Instance(class, _) => Value::Class(*class).into(),
                other => other.opaque(),
            }),
            ("typing.cast" | "typing_extensions.cast", [annotation, _]) => {
                self.annotation(module, annotation).concrete()
            }
            ("getattr", [owner, name, default @ ..]) => {
                let found = nodes::string_value(name)
                    .map_or_else(Type::unknown, |name| self.attribute(&of(owner), name));
                default.iter().map(of).fold(found, Type::or)
            }
            ("iter" | "reversed", [items]) | ("filter", [_, items]) => {
                Type::standard("typing:Iterator", [self.element(&of(items))])
            }
            ("min" | "max", [items]) if call.arguments.find_keyword("default").is_none() => {
                self.element(&of(items))
            }
            ("min" | "max", several @ [_, _, ..]) => several.iter().map(of).collect(),
            ("dataclasses.replace" | "copy.replace" | "copy.copy" | "copy.deepcopy", [original, ..]) => {
                of(original)
            }
            ("importlib.import_module", [name]) if let Some(name) = nodes::string_value(name) => {
                self.of_meaning(Meaning::Module(self.program.find_module(module.path(), 0, name)))
            }
            ("staticmethod", [function]) => of(function),
            ("functools.partial", _) => Type::unknown(),
            ("pytest.raises", [class]) => {
                let caught = Value::Caught(self.instances_of(module, class));
                Type::standard("contextlib:AbstractContextManager", [caught.into()])
            }
            _ => return None,
        })
    }
}
