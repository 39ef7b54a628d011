//! Which code a call, a property or an operator may run, and what all of that does.

use std::cell::RefCell;

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use rustc_hash::FxHashMap;

use super::footprint::{Trace, Tracer};
use super::library::{self, Behavior};
use super::members::Function;
use super::values::Sort;
use super::{Earlier, Effects, Footprint, State};
use crate::analysis::evaluation::Failure;
use crate::python::modules::{Meaning, Variable};
use crate::python::stdlib;
use crate::python::syntax::nodes;
use crate::text::{Ranged, TextRange};

/// A call that may reach more functions than this counts as doing anything.
const MOST_CALLEES: usize = 60;

/// Decorators that leave what a call does as it is.
const TRANSPARENT: [&str; 8] =
    ["abstractmethod", "classmethod", "final", "overload", "override", "property", "setter", "staticmethod"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Callee<'p> {
    function: Function<'p>,
    kind: CalleeKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CalleeKind {
    Called,
    /// It sets up an object that nobody has seen yet.
    Constructor,
    /// A special method that a value of unknown type may have. Nearly all such values have another, so
    /// only what its own code plainly writes counts.
    Guessed,
}

#[derive(Default)]
pub(super) struct Summaries<'p>(RefCell<FxHashMap<Callee<'p>, Trace<'p>>>);

impl<'p> Effects<'_, 'p> {
    pub(super) fn with_callees(&self, trace: Trace<'p>) -> Footprint<'p> {
        let Trace { own: mut footprint, callees: mut waiting } = trace;
        let mut seen = Vec::new();
        while let Some(callee) = waiting.pop() {
            if seen.contains(&callee) {
                continue;
            }
            if seen.len() == MOST_CALLEES {
                footprint.add(&Footprint::opaque());
                break;
            }
            seen.push(callee);
            let summary = self.summary(callee);
            footprint.add(&summary.own);
            // Nearest first: what they plainly write is known even if the rest is cut off.
            waiting.splice(..0, summary.callees);
        }
        footprint
    }

    fn summary(&self, callee: Callee<'p>) -> Trace<'p> {
        if let Some(known) = self.summaries.0.borrow().get(&callee) {
            return known.clone();
        }
        let Function { module, definition } = callee.function;
        let mut tracer = Tracer::new(self, module);
        if callee.kind == CalleeKind::Constructor {
            let receiver = nodes::positional(&definition.parameters).next();
            tracer.newborn = receiver.and_then(|it| Variable::at(module, it.name()));
        }
        definition.body.iter().for_each(|statement| tracer.code(statement.into()));
        let mut decorators = definition.decorator_list.iter().map(|it| nodes::last_name(&it.expression));
        if !decorators.all(|name| name.is_some_and(|it| TRANSPARENT.contains(&it))) {
            tracer.opaque();
        }
        let mut trace = tracer.finish();
        trace.own.jumps = false;
        trace.own.retain(|state| match state {
            State::Variable(it) | State::ContentsOf(it) => {
                let scope = it.module.scopes.scope(it.scope());
                it.module != module || scope.parent.is_none() || !definition.range.contains_range(scope.range)
            }
            _ => true,
        });
        if callee.kind == CalleeKind::Guessed {
            trace.callees.clear();
            trace.own.retain(|state| *state != State::Anything);
            (trace.own.failure, trace.own.calls) = (Failure::Never, false);
        }
        self.summaries.0.borrow_mut().insert(callee, trace.clone());
        trace
    }
}

impl<'p> Tracer<'_, '_, 'p> {
    pub(super) fn call(&mut self, call: &'p ast::ExprCall) {
        match &*call.func {
            Expr::Attribute(_) => self.earlier(Earlier::Callee(&call.func)),
            callee => self.operations(callee.into()),
        }
        self.operations((&call.arguments).into());
        let program = self.effects.program();
        if let Some(name) = program.library_name(self.module, &call.func) {
            return self.library_call(call, &name);
        }
        match (program.meaning_of(self.module, &call.func), &*call.func) {
            (Some(Meaning::Variable(variable)), _) => self.call_variable(variable),
            (_, Expr::Attribute(method)) => self.method_call(call, method),
            _ => self.opaque(),
        }
    }

    pub(super) fn special_method(&mut self, _receiver: &'p Expr, name: &str) {
        let functions = self.effects.members.nearby(self.module, name);
        self.runs(functions, CalleeKind::Guessed);
    }

    /// The properties, descriptors and hooks that stand behind `attribute`.
    pub(super) fn accessors(&mut self, attribute: &'p ast::ExprAttribute) {
        if self.effects.sort(self.module, &attribute.value) != Sort::Unknown {
            return;
        }
        let members = &self.effects.members;
        let is_load = attribute.ctx.is_load();
        let mut properties = members.nearby(self.module, &attribute.attr);
        properties.retain(|it| {
            let decorators = &it.definition.decorator_list;
            let is_store = nodes::has_decorator(decorators, &["setter", "deleter"]);
            if is_load { it.is_property() } else { is_store }
        });
        self.runs(properties, CalleeKind::Called);
        let hooks: &[&str] = match (is_load, members.is_declared(self.module, &attribute.attr)) {
            (true, true) => &["__getattribute__"],
            (true, false) => &["__getattribute__", "__getattr__"],
            (false, _) => &["__setattr__"],
        };
        hooks.iter().for_each(|hook| self.special_method(&attribute.value, hook));
        if members.is_class_attribute(self.module, &attribute.attr) {
            self.special_method(&attribute.value, if is_load { "__get__" } else { "__set__" });
        }
    }

    fn runs(&mut self, functions: Vec<Function<'p>>, kind: CalleeKind) {
        self.callees.extend(functions.into_iter().map(|function| Callee { function, kind }));
    }

    fn call_variable(&mut self, variable: Variable<'p>) {
        self.own.calls = true;
        for binding in variable.bindings() {
            match owner_of(variable, binding.range) {
                Some(AnyNodeRef::StmtFunctionDef(definition)) => {
                    self.runs(vec![Function { module: variable.module, definition }], CalleeKind::Called);
                }
                Some(AnyNodeRef::StmtClassDef(class)) => self.construct(variable, class, &mut Vec::new()),
                _ => self.opaque(),
            }
        }
    }

    fn construct(
        &mut self,
        variable: Variable<'p>,
        class: &'p ast::StmtClassDef,
        seen: &mut Vec<Variable<'p>>,
    ) {
        if seen.contains(&variable) {
            return;
        }
        seen.push(variable);
        let (module, program) = (variable.module, self.effects.program());
        let methods = class.body.iter().filter_map(ast::Stmt::as_function_def_stmt);
        let constructors =
            methods.map(|definition| Function { module, definition }).filter(|it| it.is_constructor());
        self.runs(constructors.collect(), CalleeKind::Constructor);
        let is_dataclass = |it| nodes::last_name(nodes::decorator_callee(it)) == Some("dataclass");
        if !class.keywords().is_empty() || !class.decorator_list.iter().all(is_dataclass) {
            self.opaque();
        }
        for base in class.bases().iter().map(ast::helpers::map_subscript) {
            match (program.library_name(module, base), program.meaning_of(module, base)) {
                (Some(name), _) if library::is_plain_base(&name) => {}
                (None, Some(Meaning::Variable(base))) => {
                    match base.bindings().next().and_then(|it| owner_of(base, it.range)) {
                        Some(AnyNodeRef::StmtClassDef(class)) => self.construct(base, class, seen),
                        _ => self.opaque(),
                    }
                }
                _ => self.opaque(),
            }
        }
    }

    fn method_call(&mut self, call: &'p ast::ExprCall, method: &'p ast::ExprAttribute) {
        let (name, receiver) = (method.attr.as_str(), &*method.value);
        if matches!(name, "__init__" | "__setattr__" | "__delattr__" | "setattr" | "delattr") {
            // A constructor's bases are traced with it.
            if self.newborn.is_none() {
                self.opaque();
                self.own.write(State::AnyMember);
            }
            return;
        }
        let is_builtin =
            matches!(self.effects.sort(self.module, receiver), Sort::Immutable | Sort::Collection);
        let behavior = library::method(name, call.arguments.len());
        if let Some(behavior) = behavior {
            match behavior {
                Behavior::Mutates => self.mutate(receiver),
                _ => self.inspect(receiver, &[]),
            }
            self.behave(call, behavior);
            self.own.may_fail(library::failure(name));
        }
        if is_builtin && behavior.is_some() {
            return;
        }
        let own = self.effects.members.everywhere(name);
        self.own.calls |= own.as_ref().is_none_or(|it| !it.is_empty());
        let is_project_receiver = self.effects.is_own_receiver(self.module, receiver);
        let may_be_library =
            behavior.is_none() && !is_project_receiver && stdlib::classes_with_member(name).next().is_some();
        let is_known = own.as_ref().is_some_and(|it| {
            (behavior.is_some() || !it.is_empty()) && !it.iter().any(|it| it.is_property())
        });
        if may_be_library || !is_known || behavior.is_none() && self.effects.members.is_reassigned(name) {
            self.opaque();
        }
        self.runs(own.unwrap_or_default(), CalleeKind::Called);
    }

    fn library_call(&mut self, call: &'p ast::ExprCall, name: &str) {
        let (arguments, literal) =
            (&call.arguments.args, call.arguments.args.get(1).and_then(nodes::string_value));
        let member = || literal.map_or(State::AnyMember, |it| State::Member(it.to_owned()));
        match name {
            "getattr" | "hasattr" => {
                self.own.read(member());
                let mut properties =
                    literal.map_or_else(Vec::new, |it| self.effects.members.nearby(self.module, it));
                properties.retain(|it| it.is_property());
                self.runs(properties, CalleeKind::Called);
                arguments.iter().take(1).for_each(|it| self.special_method(it, "__getattr__"));
                if name == "getattr" && arguments.len() < 3 {
                    self.own.may_fail(Failure::OnData);
                }
            }
            "setattr" | "delattr" => self.own.write(member()),
            _ => match library::function(name) {
                Some(behavior) => {
                    self.behave(call, behavior);
                    self.own.may_fail(library::failure(name));
                }
                None => self.opaque(),
            },
        }
    }

    fn behave(&mut self, call: &'p ast::ExprCall, behavior: Behavior) {
        let name = nodes::last_name(&call.func).unwrap_or_default();
        let arguments = &call.arguments;
        let iterates = library::iterates(name, arguments.args.len());
        for argument in arguments.iter_source_order().map(ast::ArgOrKeyword::value) {
            let is_positional = arguments.args.iter().any(|it| it.range() == argument.range());
            match behavior {
                _ if iterates && is_positional => self.iterate(argument),
                Behavior::Formats | Behavior::Prints => self.format(argument),
                Behavior::Reads => self.inspect(argument, &[&format!("__{name}__")]),
                Behavior::Holds | Behavior::Mutates => {}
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

/// The `def` or `class` whose name stands at `name`.
fn owner_of(variable: Variable<'_>, name: TextRange) -> Option<AnyNodeRef<'_>> {
    let owner = variable.module.tree().path_to(name).pop()?;
    (owner.is_stmt_function_def() || owner.is_stmt_class_def()).then_some(owner)
}
