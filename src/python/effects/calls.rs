//! Which code a call, a property or an operator may run: by the receiver's type, or else by the name.

use ruff_python_ast::{self as ast, Expr};

use super::footprint::Tracer;
use super::library::{self, Behavior};
use super::members::is_constructor;
use super::summaries::{Callee, CalleeKind};
use super::values::Sort;
use super::{Earlier, Effects, State};
use crate::analysis::evaluation::Failure;
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role};
use crate::python::syntax::names;
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, SourceClass, Value};
use crate::python::{Module, flow, stdlib};
use crate::text::{Ranged, word_ranges};

impl<'p> Tracer<'_, '_, 'p> {
    pub(super) fn call(&mut self, call: &'p ast::ExprCall) {
        match &*call.func {
            Expr::Attribute(_) => self.earlier(Earlier::Callee(&call.func)),
            callee => self.operations(callee.into()),
        }
        self.operations((&call.arguments).into());
        for (id, _) in flow::queried_variables(self.module, call.arguments.range()) {
            self.own.read(State::Variable(Variable { module: self.module, id }));
        }
        if let Some(name) = self.effects.program().library_name(self.module, &call.func) {
            return self.library_call(call, &name);
        }
        let method = call.func.as_attribute_expr();
        if method.is_some_and(|it| {
            matches!(it.attr.as_str(), "__init__" | "__setattr__" | "__delattr__" | "setattr" | "delattr")
        }) {
            // A constructor's bases are traced with it.
            if self.newborn.is_none() {
                self.opaque();
                self.own.write(State::AnyMember);
            }
            return;
        }
        let callee = self.effects.types.of(self.module, &call.func);
        match method {
            _ if callee.is_known() => callee.values().iter().for_each(|value| self.call_value(call, value)),
            Some(method) => self.call_by_name(call, method),
            None => self.opaque(),
        }
    }

    pub(super) fn runs(&mut self, functions: impl IntoIterator<Item = Function<'p>>, kind: CalleeKind) {
        self.callees.extend(functions.into_iter().map(|function| Callee { function, kind }));
    }

    fn call_value(&mut self, call: &'p ast::ExprCall, callee: &Value<'p>) {
        match (callee, &*call.func) {
            (Value::None, _) => {}
            (Value::Function(function, _), _) if function.module.path().is_in_project() => {
                self.runs([*function], CalleeKind::Called);
                let is_virtual = call.func.as_attribute_expr().is_some_and(|it| {
                    !it.value.is_call_expr() || !self.effects.is_own_receiver(self.module, &it.value)
                });
                if let Some(owner) = function.owner().filter(|_| is_virtual && !self.is_guessed) {
                    let overrides = self.effects.overriding(owner, function.name());
                    // What stands behind a protocol, or fills in a placeholder, need not be in sight.
                    if self.effects.types.hierarchy(owner).is_protocol()
                        || is_placeholder(*function) && overrides.iter().all(|it| it == function)
                    {
                        self.opaque();
                    }
                    self.runs(overrides, CalleeKind::Called);
                }
            }
            (Value::Class(class), callee) => {
                self.construct(*class);
                if let Some(class) = class
                    .in_project()
                    .filter(|it| !self.is_guessed && nodes::last_name(callee) != Some(it.name()))
                {
                    self.effects.types.subclasses(class).iter().for_each(|&it| self.construct(it.into()));
                }
            }
            (Value::Standard(_, Some((receiver, _))), Expr::Attribute(method))
                if receiver.class().is_some_and(|it| self.is_plain(it)) =>
            {
                let is_scalar = receiver.class().is_some_and(
                    |it| matches!(it, Class::Standard(it) if library::is_scalar_class(it.path())),
                );
                match self.builtin_method(call, method) {
                    true => {}
                    false if is_scalar => {
                        self.behave(call, library::scalar_method(&method.attr), &method.attr)
                    }
                    false => self.opaque(),
                }
            }
            _ => self.opaque(),
        }
    }

    fn construct(&mut self, class: Class<'p>) {
        let hierarchy = self.effects.types.hierarchy(class);
        let program = self.effects.program();
        let is_customized = hierarchy.sources().any(|it| {
            let is_from = |code, names: &[&str]| {
                program.library_name(it.module, code).is_some_and(|name| names.contains(&name.as_str()))
            };
            let is_dataclass =
                |decorator| is_from(nodes::decorator_callee(decorator), &["dataclasses.dataclass"]);
            let metaclass =
                it.node.keywords().iter().any(|keyword| !is_from(&keyword.value, &["abc.ABCMeta"]));
            let has_factory = nodes::contains(it.node, |node| {
                node.keyword().is_some_and(|it| {
                    it.arg.as_deref() == Some("default_factory")
                        && !is_from(&it.value, &["dict", "list", "set"])
                })
            });
            metaclass
                || has_factory
                || !it.module.path().is_in_project()
                || !it.node.decorator_list.iter().all(is_dataclass)
        });
        if is_customized || hierarchy.hidden_base.is_some() || !self.is_plain(class) {
            self.opaque();
        }
        for SourceClass { module, node, .. } in
            hierarchy.sources().filter(|it| it.module.path().is_in_project())
        {
            let methods =
                node.body.iter().filter_map(ast::Stmt::as_function_def_stmt).filter(|it| is_constructor(it));
            self.runs(methods.map(|node| Function { module, node }), CalleeKind::Constructor);
        }
    }

    /// Whether all that it takes from the standard library only holds data.
    fn is_plain(&self, class: Class<'p>) -> bool {
        self.effects.types.hierarchy(class).order.iter().all(|it| match it {
            Class::Standard(it) => library::holds_data(it.module()),
            Class::Source(_) => true,
        })
    }

    fn call_by_name(&mut self, call: &'p ast::ExprCall, method: &'p ast::ExprAttribute) {
        let (name, members) = (method.attr.as_str(), &self.effects.members);
        let is_listed = self.builtin_method(call, method);
        if self.is_guessed {
            if !is_listed {
                self.opaque();
            }
            return;
        } else if is_listed
            && matches!(self.effects.sort(self.module, &method.value), Sort::Immutable | Sort::Collection)
        {
            return;
        }
        let own = members.everywhere(name);

        let is_known = own
            .as_ref()
            .is_some_and(|it| is_listed || !it.is_empty() && !it.iter().any(|it| it.is_property()));
        if !is_known
            || !is_listed
                && (self.effects.is_reassigned(name) || stdlib::classes_with_member(name).next().is_some())
        {
            self.opaque();
        }
        let methods = own.into_iter().flatten().filter(|it| {
            !it.node.decorator_list.is_empty()
                || [true, false].iter().any(|&bound| it.accepts(&call.arguments, bound))
        });
        self.runs(methods, CalleeKind::Called);
    }

    /// Traces it as a method of a builtin type, if one has that name.
    fn builtin_method(&mut self, call: &'p ast::ExprCall, method: &'p ast::ExprAttribute) -> bool {
        let Some(behavior) = library::method(&method.attr, call.arguments.len()) else { return false };
        self.method_of_subclass(&method.value, &method.attr);
        if !self.effects.is_builtin(self.module, &method.value) {
            library::built_on(&method.attr).iter().for_each(|name| self.special_method(&method.value, name));
        }
        if matches!(method.attr.as_str(), "sort" | "index" | "count" | "remove" | "__repr__" | "__str__") {
            self.special_methods_within(&method.value, library::special_methods(&method.attr));
        }
        if behavior == Behavior::Mutates {
            self.mutate(&method.value);
        } else if !library::is_text_method(&method.attr)
            || self.effects.sort(self.module, &method.value) == Sort::Collection
        {
            self.inspect(&method.value, &[]);
        }
        self.behave(call, behavior, &method.attr);
        true
    }

    fn library_call(&mut self, call: &'p ast::ExprCall, name: &str) {
        let arguments = &call.arguments.args;
        let literal = arguments.get(1).and_then(nodes::string_value);
        let member = || literal.map_or(State::AnyMember, |it| State::Member(it.to_owned(), None));
        match (name, arguments.first()) {
            ("getattr" | "hasattr", Some(owner)) => {
                self.own.read(member());
                self.lookup(owner, literal, true);
                if name == "getattr" && arguments.len() < 3 {
                    self.may_miss(&["AttributeError"]);
                }
            }
            ("setattr" | "delattr", Some(owner)) => {
                self.lookup(owner, literal, false);
                if !self.is_unseen(owner) {
                    self.own.write(member());
                }
            }
            // Anything else may be a generator, which may do anything.
            ("next", Some(source))
                if source.is_generator_expr() || self.effects.sort(self.module, source) == Sort::Object =>
            {
                self.iterate(source);
                if arguments.len() < 2 {
                    self.own.may_fail(Failure::OnData);
                }
            }
            ("re.sub" | "re.subn", _)
                if !arguments.get(1).is_some_and(|it| self.is_readable_replacement(it)) =>
            {
                self.opaque()
            }
            ("iter", Some(source)) if arguments.len() == 1 => self.inspect(source, &["__iter__"]),
            ("dataclasses.replace", Some(original))
                if self.effects.sort(self.module, original) == Sort::Object =>
            {
                self.own.read(State::AnyMember);
                let found = self.effects.types.of(self.module, original);
                found.values().iter().filter_map(Value::class).for_each(|class| self.construct(class));
            }
            (_, Some(receiver))
                if let Some((class @ ("dict" | "float" | "int" | "list" | "set" | "str"), method)) =
                    name.split_once('.') =>
            {
                self.unbound_method(call, class, method, receiver);
            }
            _ => match library::function(self.standard_twin(name).unwrap_or(name)) {
                Some(behavior @ (Behavior::Computes | Behavior::Prints)) if name != "print" => {
                    call.arguments.iter_source_order().for_each(|it| self.hand_over(it.value()));
                    self.behave(call, behavior, name);
                }
                Some(behavior) => self.behave(call, behavior, name),
                None => self.opaque(),
            },
        }
    }

    fn standard_twin(&self, name: &str) -> Option<&'p str> {
        self.effects.program().environment().libraries.find(name)?.like.as_deref()
    }

    /// A name that is computed may be that of any property.
    fn lookup(&mut self, owner: &'p Expr, name: Option<&str>, is_load: bool) {
        let has_only_fields = |value: &Value<'p>| {
            value.class().is_some_and(|class| {
                self.effects.types.hierarchy(class).sources().all(|it| {
                    !nodes::contains(it.node, |node| {
                        node.stmt_function_def().is_some_and(|node| {
                            Function { module: it.module, node }.is_property()
                                || node.name.ends_with("attr__")
                                || node.name.as_str() == "__getattribute__"
                        })
                    })
                })
            })
        };
        let found = self.effects.types.of(self.module, owner);
        match name {
            Some(name) => self.accessors(owner, name, is_load),
            None if found.is_known() && found.values().iter().all(has_only_fields) => {}
            None => self.opaque(),
        }
    }

    fn is_readable_replacement(&self, argument: &'p Expr) -> bool {
        argument.is_lambda_expr() || self.effects.types.of(self.module, argument).is_known()
    }

    /// A parameter of unknown type may hold one of the file's generators.
    pub(super) fn resume_generators(&mut self, iterable: &Expr) {
        let is_parameter = self
            .variable(iterable)
            .is_some_and(|it| it.bindings().any(|it| it.role == Role::Bind(Binder::Parameter)));
        let keywords = word_ranges(self.module.source.text(), "yield").filter(|_| is_parameter);
        let generators: Vec<_> = keywords.filter_map(|at| Function::around(self.module, at)).collect();
        self.runs(generators.into_iter().filter(|it| it.node.decorator_list.is_empty()), CalleeKind::Resumed);
    }

    /// Runs an argument that is plainly a function or an iterator, as a library may.
    pub(super) fn hand_over(&mut self, argument: &'p Expr) {
        match argument {
            Expr::Lambda(it) => self.code((&*it.body).into()),
            _ if self.effects.sort(self.module, argument) == Sort::Iterator => self.iterate(argument),
            _ => {
                for value in self.effects.types.of(self.module, argument).values() {
                    if let Value::Function(function, _) = value {
                        self.runs([*function], CalleeKind::Called);
                    }
                }
            }
        }
    }

    /// `dict.get(self, key)` or the like.
    fn unbound_method(&mut self, call: &'p ast::ExprCall, class: &str, name: &str, receiver: &'p Expr) {
        match library::method(name, 1) {
            _ if library::is_scalar_class(&format!(":{class}")) => self.own.may_fail(Failure::OnData),
            Some(Behavior::Mutates) => {
                self.mutate(receiver);
                self.own.may_fail(library::failure(name, Behavior::Mutates));
            }
            Some(Behavior::Reads) if call.arguments.len() <= 2 => {
                self.own.read(State::Contents);
                self.own.may_fail(library::failure(name, Behavior::Reads));
            }
            _ => self.opaque(),
        }
    }

    fn behave(&mut self, call: &'p ast::ExprCall, behavior: Behavior, name: &str) {
        let has_fallback = call.arguments.find_keyword("default").is_some()
            || name == "pop" && call.arguments.len() == 2
            || matches!(name, "min" | "max") && call.arguments.args.len() > 1;
        self.own.may_fail(if has_fallback { Failure::OnBug } else { library::failure(name, behavior) });
        let (name, arguments) = (name.rsplit('.').next().unwrap_or(name), &call.arguments);
        let iterates = library::iterates(name, arguments.args.len());
        let special = library::special_methods(name);
        for argument in arguments.iter_source_order().map(ast::ArgOrKeyword::value) {
            let is_positional = arguments.args.iter().any(|it| it.range() == argument.range());
            self.special_methods_within(argument, special);
            match behavior {
                _ if iterates && is_positional => self.iterate(argument),
                Behavior::Formats | Behavior::Prints => self.format(argument),
                Behavior::Computes => self.format(argument),
                Behavior::Reads if !library::is_text_method(name) => {
                    self.inspect(argument, &[&format!("__{name}__")])
                }
                _ => {}
            }
        }
        if behavior == Behavior::Prints {
            self.own.write(State::Outside);
        }
        match arguments.find_keyword("key").or(arguments.find_keyword("file")).map(|it| &it.value) {
            Some(Expr::Lambda(key)) => self.code((&*key.body).into()),
            Some(other) => match self.effects.program().library_name(self.module, other) {
                Some(key) => {
                    let (own, special) = (format!("__{key}__"), library::special_methods(&key));
                    for elements in
                        arguments.args.iter().chain(call.func.as_attribute_expr().map(|it| &*it.value))
                    {
                        self.special_methods_within(elements, &[special, &[&own]].concat());
                    }
                }
                None => self.opaque(),
            },
            None => {}
        }
    }
}

impl<'p> Effects<'_, 'p> {
    /// The project's methods called `name` that `receiver` may have; `None` if its type is unknown.
    pub(super) fn methods_of(
        &self,
        module: &'p Module,
        receiver: &'p Expr,
        name: &str,
    ) -> Option<Vec<Function<'p>>> {
        if self.members.everywhere(name).is_some_and(|it| it.is_empty()) {
            return Some(Vec::new());
        }
        let is_open = |value: &Value<'p>| match value {
            Value::Instance(Class::Source(class), _) => self.types.hierarchy(*class).is_protocol(),
            other => matches!(other, Value::Placeholder(..)),
        };
        let found = Some(self.types.of(module, receiver))
            .filter(|it| it.is_known() && !it.values().iter().any(is_open))?;
        let classes = found.values().iter().filter_map(|value| match value {
            Value::Instance(class, _) => class.in_project(),
            Value::Super(class) => Some(*class),
            _ => None,
        });
        let is_opaque = |class| {
            let members = self
                .types
                .definers(class, name)
                .into_iter()
                .filter_map(|definer| definer.in_project()?.member_variable(name));
            members.take(1).any(|member| self.members.aliased(member).is_none())
        };
        if names::is_dunder(name) && classes.clone().any(is_opaque) {
            return None;
        }
        Some(classes.flat_map(|class| self.overriding(class, name)).collect())
    }

    /// The method that `class` has for `name`, and those that its subclasses have. Not all that stand behind a
    /// protocol are among them.
    pub(super) fn overriding(&self, class: SourceClass<'p>, name: &str) -> Vec<Function<'p>> {
        let types = self.types;
        if types.hierarchy(class).is_protocol() {
            return self.members.everywhere(name).unwrap_or_default();
        }
        let is_alone = self.members.everywhere(name).is_some_and(|it| it.len() <= 1);
        let subclasses = if is_alone && !types.definers(class, name).is_empty() {
            [].into()
        } else {
            types.subclasses(class)
        };
        let definers = subclasses
            .iter()
            .chain([&class])
            .filter_map(|&it| types.definers(it, name).first()?.in_project());
        let aliased = |member| {
            names::is_dunder(name).then(|| self.members.aliased(member)).flatten().unwrap_or_default()
        };
        definers
            .filter_map(|class| class.member_variable(name))
            .flat_map(|member| Function::all_of(member).chain(aliased(member)))
            .collect()
    }
}

fn is_placeholder(function: Function<'_>) -> bool {
    nodes::has_decorator(&function.node.decorator_list, &["abstractmethod"])
        || function
            .node
            .body
            .last()
            .and_then(|it| it.as_expr_stmt())
            .is_some_and(|it| it.value.is_ellipsis_literal_expr())
}
