//! The code that runs without a call in sight: special methods, properties, descriptors and lazy iterators.
//!
//! Where the class of a value is not known, each such method of the project that may act is taken to run.

use ruff_python_ast::Expr;

use super::arguments::Holder;
use super::footprint::Tracer;
use super::summaries::CalleeKind;
use super::suspicions::Suspicion;
use super::values::Sort;
use super::{Effects, Footprint, State, library};
use crate::python::Module;
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, SourceClass, Type, Value};
use crate::text::Ranged;

impl<'p> Tracer<'_, '_, 'p> {
    pub(super) fn special_method(&mut self, receiver: &'p Expr, name: &str) {
        if self.is_guessed {
            return;
        }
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
        if self.is_guessed || self.effects.is_builtin(self.module, receiver) {
            return;
        }
        let is_container = self.effects.sort(self.module, receiver) == Sort::Collection;
        for class in self.effects.types.of(self.module, receiver).values().iter().filter_map(Value::class) {
            let Class::Standard(standard) = class else { continue };
            let is_structural = !is_container && standard.module() == "typing";
            self.suspect(Suspicion::Method(name.to_owned(), (!is_structural).then_some(class)));
        }
    }

    /// Runs the special methods `names` of `value`, and of all that it holds.
    pub(super) fn special_methods_within(&mut self, value: &'p Expr, names: &[&str]) {
        if self.is_guessed || names.is_empty() || self.effects.sort(self.module, value) == Sort::Immutable {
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
        if self.is_guessed {
            let class = SourceClass::around(self.module, owner.range())
                .filter(|_| is_load && self.effects.is_own_receiver(self.module, owner));
            let mut own =
                class.and_then(|it| it.member_variable(name)).into_iter().flat_map(Function::all_of);
            return self.runs(own.find(|it| it.is_property()), CalleeKind::Called);
        } else if !matches!(self.effects.sort(self.module, owner), Sort::Unknown | Sort::Object) {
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
            self.suspect(Suspicion::Descriptor(name.to_owned(), hook));
        }
        self.special_method(owner, if is_load { "__getattribute__" } else { "__setattr__" });
        if is_load {
            self.missing_attribute(owner, name);
        }
    }

    /// The `__getattr__` of the project that may be what answers for `owner.name`.
    fn missing_attribute(&mut self, owner: &'p Expr, name: &str) {
        let (effects, module) = (self.effects, self.module);
        if effects.members.everywhere("__getattr__").is_some_and(|it| it.is_empty()) {
            return;
        }
        let found = effects.types.of(module, owner);
        let lacks_it = found
            .values()
            .iter()
            .filter_map(Value::class)
            .any(|it| effects.types.definers(it, name).is_empty());
        let is_declared =
            || effects.members.is_in_class_of(module, name) || effects.stored(name, None).is_some();
        match effects.methods_of(module, owner, "__getattr__") {
            Some(hooks) if lacks_it => self.runs(hooks, CalleeKind::Called),
            None if effects.is_proxy_for(module, owner, name) || !is_declared() => self.guess("__getattr__"),
            _ if effects.is_own_receiver(module, owner) => {}
            // A proxy has the names of what it stands for, and passes for that.
            _ => self.suspect(Suspicion::Proxy(module, owner, name.to_owned())),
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
        self.suspect(Suspicion::Method(name.to_owned(), None));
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
            function.node.decorator_list.iter().any(|decorator| {
                let maker = self.types.of(function.module, nodes::decorator_callee(decorator));
                let mut classes = maker.values().iter().filter_map(|it| it.class()?.in_project());
                classes.any(|class| !self.types.definers(class, "__get__").is_empty())
            })
        };
        methods.retain(|it| it.is_property() || is_descriptor(it));
        Some(methods)
    }

    /// Adds what the iterators that are handed to `code` do when it draws on them.
    pub(super) fn resume_arguments(&self, code: &mut Footprint<'p>) {
        if !code.writes().contains(&State::Progress) || code.writes().contains(&State::Anything) {
            return;
        }
        for state in code.reads().to_vec() {
            let holder = match state {
                State::Variable(variable) => Holder::Variable(variable),
                State::Member(name, _) => Holder::Member(name),
                _ => continue,
            };
            let Some(given) = self.given(holder) else { return code.add(&Footprint::opaque()) };
            for &(module, value) in given.iter().filter(|(module, value)| {
                !value.is_name_expr() && !value.is_attribute_expr() && self.is_lazy(module, value)
            }) {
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
                let mut resumed = self.with_callees(module, trace);
                resumed.failure = code.failure;
                code.add(&resumed);
            }
        }
    }

    pub(super) fn is_lazy(&self, module: &'p Module, value: &'p Expr) -> bool {
        self.sort(module, value) == Sort::Iterator
    }

    /// Whether `value` may be of a class of the project that lacks `name`, and has a `__getattr__`.
    pub(super) fn is_proxy_for(&self, module: &'p Module, value: &'p Expr, name: &str) -> bool {
        self.types.of(module, value).values().iter().filter_map(Value::class).any(|class| {
            self.types.definers(class, "__getattr__").iter().any(|it| it.in_project().is_some())
                && self.types.definers(class, name).is_empty()
        })
    }
}
