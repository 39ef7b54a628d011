//! The code that runs without a call in sight: special methods, properties, descriptors and lazy iterators.
//!
//! Where the class of a value is not known, each such method of the project that may act is taken to run.

use ruff_python_ast::Expr;

use super::footprint::Tracer;
use super::summaries::CalleeKind;
use super::values::Sort;
use super::{Effects, Footprint, State, library};
use crate::python::Module;
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, Type, Value};

impl<'p> Tracer<'_, '_, 'p> {
    pub(super) fn special_method(&mut self, receiver: &'p Expr, name: &str) {
        match self.effects.methods_of(self.module, receiver, name) {
            Some(methods) => {
                self.runs(methods, CalleeKind::Called);
                self.method_of_subclass(receiver, name);
            }
            None => self.guess(name),
        }
    }

    /// What is declared to be a `dict` or an `Iterable` may be of one of the project's classes.
    pub(super) fn method_of_subclass(&mut self, receiver: &'p Expr, name: &str) {
        if self.effects.is_builtin(self.module, receiver) {
            return;
        }
        let (types, sort) = (self.effects.types, self.effects.sort(self.module, receiver));
        for class in types.of(self.module, receiver).values().iter().filter_map(Value::class) {
            let Class::Standard(standard) = class else { continue };
            let is_structural = sort != Sort::Collection && standard.module() == "typing";
            let inherits = |method: &Function<'p>| {
                is_structural
                    || method.owner().is_some_and(|owner| {
                        types
                            .subclasses(owner)
                            .iter()
                            .chain([&owner])
                            .any(|&it| types.hierarchy(it).includes(class))
                    })
            };
            self.runs(
                self.effects.members.acting(name).iter().copied().filter(inherits),
                CalleeKind::Guessed,
            );
        }
    }

    /// Runs the special methods `names` of `value`, and of all that it holds.
    pub(super) fn special_methods_within(&mut self, value: &'p Expr, names: &[&str]) {
        if names.is_empty() || self.effects.sort(self.module, value) == Sort::Immutable {
            return;
        }
        let found = self.effects.types.of(self.module, value);
        names.iter().for_each(|name| self.special_method_within(&found, name));
    }

    /// Runs `__hash__` and `__eq__` of the key of a set or a dictionary.
    pub(super) fn hash(&mut self, key: &'p Expr) {
        self.special_methods_within(key, library::HASHING);
    }

    /// The properties, descriptors and hooks that stand behind `owner.name`.
    pub(super) fn accessors(&mut self, owner: &'p Expr, name: &str, is_load: bool) {
        if !matches!(self.effects.sort(self.module, owner), Sort::Unknown | Sort::Object) {
            return;
        }
        let members = &self.effects.members;
        match self.effects.properties(self.module, owner, name) {
            Some(mut properties) => {
                properties.retain(|it| {
                    is_load != nodes::has_decorator(&it.node.decorator_list, &["setter", "deleter"])
                });
                self.runs(properties, CalleeKind::Called);
            }
            None => self.opaque(),
        }
        if members.is_made_property(name) {
            self.opaque();
            self.own.read(State::AnyMember);
        }
        for hook in if is_load { &["__get__"][..] } else { &["__set__", "__delete__"] } {
            self.runs(self.effects.descriptor_methods(name, hook), CalleeKind::Guessed);
        }
        self.special_method(owner, if is_load { "__getattribute__" } else { "__setattr__" });
        if is_load && self.effects.may_ask_hook(self.module, owner, name) {
            match self.effects.methods_of(self.module, owner, "__getattr__").filter(|it| !it.is_empty()) {
                Some(hooks) => self.runs(hooks, CalleeKind::Called),
                None => self.guess("__getattr__"),
            }
        }
    }

    fn special_method_within(&mut self, found: &Type<'p>, name: &str) {
        if !found.is_known() {
            self.guess(name);
        }
        for value in found.values() {
            match value {
                Value::Instance(Class::Standard(class), _) if library::is_scalar_class(class.path()) => {}
                Value::Instance(Class::Standard(_), parts) if !parts.is_empty() => {
                    let parts = parts.iter().filter(|part| !part.values().is_empty());
                    parts.for_each(|part| self.special_method_within(part, name));
                }
                Value::Instance(Class::Source(class), _) => {
                    self.runs(self.effects.overriding(*class, name), CalleeKind::Called);
                    // A dataclass, a container and a protocol pass the question on to what they hold.
                    let hierarchy = self.effects.types.hierarchy(*class);
                    if self.effects.types.is_record(*class)
                        || hierarchy.order.iter().any(|it| it.in_project().is_none() && !it.is(":object"))
                    {
                        self.guess(name);
                    }
                }
                Value::Instance(..) | Value::Placeholder(..) => self.guess(name),
                _ => {}
            }
        }
    }

    pub(super) fn guess(&mut self, name: &str) {
        self.runs(self.effects.members.acting(name).iter().copied(), CalleeKind::Guessed);
    }
}

impl<'p> Effects<'_, 'p> {
    /// The project's properties called `name` that `receiver` may have; `None` if there are too many to tell.
    pub(super) fn properties(
        &self,
        module: &'p Module,
        receiver: &'p Expr,
        name: &str,
    ) -> Option<Vec<Function<'p>>> {
        let mut methods = self.methods_of(module, receiver, name).or_else(|| self.members.decorated(name))?;
        let is_descriptor = |function: &Function<'p>| {
            let mut decorators = function.node.decorator_list.iter().map(nodes::decorator_callee);
            decorators.any(|it| !self.methods_of_instances(function.module, it, "__get__").is_empty())
        };
        methods.retain(|it| it.is_property() || is_descriptor(it));
        Some(methods)
    }

    /// Adds what the iterators that are handed to `code` do when it draws on them.
    pub(super) fn resume_arguments(&self, code: &mut Footprint<'p>) {
        if !code.writes().contains(&State::Progress) {
            return;
        }
        for state in code.reads().to_vec() {
            let State::Variable(variable) = state else { continue };
            let Some(given) = self.given(variable) else { return code.add(&Footprint::opaque()) };
            for &(module, value) in
                given.iter().filter(|(module, value)| !value.is_name_expr() && self.is_lazy(module, value))
            {
                let mut tracer = Tracer::new(self, module);
                tracer.code(value.into());
                let arguments = value.as_call_expr().into_iter().flat_map(|call| &call.arguments.args);
                arguments.for_each(|argument| tracer.hand_over(argument));
                let mut trace = tracer.finish();
                // A generator's `yield` hands over to the code itself.
                if !value.is_generator_expr() {
                    trace.own.retain(|state| *state != State::Anything);
                    trace.callees.iter_mut().for_each(|callee| callee.kind = CalleeKind::Resumed);
                }
                let mut resumed = self.with_callees(trace);
                resumed.failure = code.failure;
                code.add(&resumed);
            }
        }
    }

    pub(super) fn is_lazy(&self, module: &'p Module, value: &'p Expr) -> bool {
        self.sort(module, value) == Sort::Iterator
    }

    /// The methods `hook` of the project's descriptors that some class has under `name`.
    fn descriptor_methods(&self, name: &str, hook: &str) -> Vec<Function<'p>> {
        let owners = self.members.acting(hook).iter().filter_map(|it| it.owner()).collect::<Vec<_>>();
        let classes =
            owners.iter().flat_map(|&it| self.types.subclasses(it).to_vec()).chain(owners.iter().copied());
        let classes: Vec<_> = classes.map(|it| it.name()).collect();
        if classes.is_empty() {
            return Vec::new();
        }
        let calls =
            self.members.made_by(name, |callee| classes.iter().any(|it| callee.ends_with(it))).into_iter();
        calls.flat_map(|(module, callee)| self.methods_of_instances(module, callee, hook)).collect()
    }

    /// The methods `name` that may act, of the instances of the project's class `class`.
    fn methods_of_instances(&self, module: &'p Module, class: &'p Expr, name: &str) -> Vec<Function<'p>> {
        let mut methods = self.members.acting(name).to_vec();
        methods.retain(|method| {
            let found = self.types.of(module, class);
            let mut classes = found.values().iter().filter_map(Value::class);
            classes
                .any(|class| method.owner().is_some_and(|owner| self.types.hierarchy(class).includes(owner)))
        });
        methods
    }

    /// Whether a `__getattr__` of the project may be what answers for `owner.name`.
    fn may_ask_hook(&self, module: &'p Module, owner: &'p Expr, name: &str) -> bool {
        if self.members.everywhere("__getattr__").is_some_and(|it| it.is_empty()) {
            return false;
        }
        let lacks_it = |found: &Type<'p>| {
            let mut classes = found.values().iter().filter_map(Value::class);
            classes.any(|class| self.types.definers(class, name).is_empty())
        };
        let is_proxy = |module, value| {
            let found = self.types.of(module, value);
            let mut classes = found.values().iter().filter_map(Value::class);
            classes.any(|class| {
                self.types.definers(class, "__getattr__").iter().any(|it| it.in_project().is_some())
            }) && lacks_it(&found)
        };
        let found = self.types.of(module, owner);
        let has_hook = || self.methods_of(module, owner, "__getattr__").is_some_and(|it| !it.is_empty());
        if lacks_it(&found) && has_hook() || is_proxy(module, owner) {
            return true;
        }
        // A proxy has the names of what it stands for, and so does a value that is declared to be that.
        !found.is_known() && !self.members.is_in_class_of(module, name) && self.stored(name, None).is_none()
            || !self.members.acting("__getattr__").is_empty() && self.may_be_given(module, owner, is_proxy)
    }
}
