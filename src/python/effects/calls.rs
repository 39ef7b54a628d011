//! Which code a call, a property or an operator may run: by the receiver's type, or else by the name.

use ruff_python_ast::{self as ast, Expr};

use super::footprint::Tracer;
use super::library::{self, Behavior};
use super::members::is_constructor;
use super::summaries::{Callee, CalleeKind};
use super::values::Sort;
use super::{Earlier, Effects, State};
use crate::analysis::evaluation::Failure;
use crate::python::scopes::{Binder, Role};
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, SourceClass, Value};
use crate::python::{Module, stdlib};
use crate::text::{Ranged, word_ranges};

impl<'p> Tracer<'_, '_, 'p> {
    pub(super) fn call(&mut self, call: &'p ast::ExprCall) {
        match &*call.func {
            Expr::Attribute(_) => self.earlier(Earlier::Callee(&call.func)),
            callee => self.operations(callee.into()),
        }
        self.operations((&call.arguments).into());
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

    pub(super) fn special_method(&mut self, receiver: &'p Expr, name: &str) {
        match self.effects.methods_of(self.module, receiver, name) {
            Some(methods) => self.runs(methods, CalleeKind::Called),
            None => self.runs(self.effects.members.nearby(self.module, name), CalleeKind::Guessed),
        }
    }

    /// The properties, descriptors and hooks that stand behind `owner.name`.
    pub(super) fn accessors(&mut self, owner: &'p Expr, name: &str, is_load: bool) {
        if !matches!(self.effects.sort(self.module, owner), Sort::Unknown | Sort::Object) {
            return;
        }
        let members = &self.effects.members;
        let mut properties = self.effects.possible_methods(self.module, owner, name);
        properties.retain(|it| {
            let is_store = nodes::has_decorator(&it.node.decorator_list, &["setter", "deleter"]);
            if is_load { it.is_property() && !is_store } else { is_store }
        });
        self.runs(properties, CalleeKind::Called);
        if members.is_made_property(name) {
            self.opaque();
            self.own.read(State::AnyMember);
        }
        let is_declared =
            !members.may_be_computed(self.module, name) || self.effects.stored(name, None).is_some();
        let hooks: &[&str] = match (is_load, is_declared) {
            (true, true) => &["__getattribute__"],
            (true, false) => &["__getattribute__", "__getattr__"],
            (false, _) => &["__setattr__"],
        };
        hooks.iter().for_each(|hook| self.special_method(owner, hook));
        if members.is_class_attribute(self.module, name) {
            self.runs(
                members.nearby(self.module, if is_load { "__get__" } else { "__set__" }),
                CalleeKind::Guessed,
            );
        }
    }

    fn runs(&mut self, functions: impl IntoIterator<Item = Function<'p>>, kind: CalleeKind) {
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
                if let Some(owner) = function.owner().filter(|_| is_virtual) {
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
                if let Some(class) =
                    class.in_project().filter(|it| nodes::last_name(callee) != Some(it.name()))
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
        let is_dataclass = |it| nodes::last_name(nodes::decorator_callee(it)) == Some("dataclass");
        let is_customized = hierarchy.sources().any(|it| {
            let metaclass =
                it.node.keywords().iter().any(|it| nodes::last_name(&it.value) != Some("ABCMeta"));
            let mut factories = it.module.text(it.node).split("default_factory=").skip(1);
            let has_factory =
                factories.any(|rest| !["dict)", "list)", "set)"].iter().any(|it| rest.starts_with(it)));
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
        if is_listed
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
                literal.iter().for_each(|name| self.accessors(owner, name, true));
                if name == "getattr" && arguments.len() < 3 {
                    self.may_miss(&["AttributeError"]);
                }
            }
            ("setattr" | "delattr", Some(owner)) => {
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
            _ => match library::function(name) {
                Some(behavior @ (Behavior::Computes | Behavior::Prints)) if name != "print" => {
                    call.arguments.iter_source_order().for_each(|it| self.hand_over(it.value()));
                    self.behave(call, behavior, name);
                }
                Some(behavior) => self.behave(call, behavior, name),
                None => self.opaque(),
            },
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
    fn hand_over(&mut self, argument: &'p Expr) {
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
        for argument in arguments.iter_source_order().map(ast::ArgOrKeyword::value) {
            let is_positional = arguments.args.iter().any(|it| it.range() == argument.range());
            match behavior {
                _ if iterates && is_positional => self.iterate(argument),
                Behavior::Formats | Behavior::Prints => self.format(argument),
                Behavior::Computes => self.inspect_deeply(argument, &[]),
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
            Some(other) if self.effects.program().library_name(self.module, other).is_none() => self.opaque(),
            _ => {}
        }
    }
}

impl<'p> Effects<'_, 'p> {
    /// The project's methods called `name` that `receiver` may have, by its type or else by the name.
    pub(super) fn possible_methods(
        &self,
        module: &'p Module,
        receiver: &'p Expr,
        name: &str,
    ) -> Vec<Function<'p>> {
        self.methods_of(module, receiver, name).unwrap_or_else(|| self.members.nearby(module, name))
    }

    /// The project's methods called `name` that `receiver` may have; `None` if its type is unknown.
    fn methods_of(&self, module: &'p Module, receiver: &'p Expr, name: &str) -> Option<Vec<Function<'p>>> {
        if self.members.everywhere(name).is_some_and(|it| it.is_empty()) {
            return Some(Vec::new());
        }
        let found = Some(self.types.of(module, receiver)).filter(|it| it.is_known())?;
        let classes = found.values().iter().filter_map(|value| match value {
            Value::Instance(class, _) => class.in_project(),
            Value::Super(class) => Some(*class),
            _ => None,
        });
        Some(classes.flat_map(|class| self.overriding(class, name)).collect())
    }

    /// The method that `class` has for `name`, and those that its subclasses have.
    fn overriding(&self, class: SourceClass<'p>, name: &str) -> Vec<Function<'p>> {
        let types = self.types;
        if types.hierarchy(class).is_protocol() {
            return self.members.nearby(class.module, name);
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
        definers.filter_map(|it| it.member_variable(name)).flat_map(Function::all_of).collect()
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
