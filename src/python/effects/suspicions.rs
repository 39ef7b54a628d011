//! What some code may do, that only a search of the project can tell. The search is put off, and is not needed
//! where the code may do anything anyway.

use ruff_python_ast::Expr;

use super::Effects;
use super::footprint::{Trace, Tracer};
use super::summaries::CalleeKind;
use crate::python::Module;
use crate::python::types::{Class, Function, Value};

#[derive(Clone, PartialEq)]
pub(super) enum Suspicion<'p> {
    /// The method of that name runs, of any class, or of one that derives from this one.
    Method(String, Option<Class<'p>>),
    /// The attribute is a descriptor, and this method of it runs.
    Descriptor(String, &'static str),
    /// The variable is given a proxy, whose `__getattr__` answers for the attribute.
    Proxy(&'p Module, &'p Expr, String),
    /// The variable is given a mapping that a lookup changes.
    SelfFilling(&'p Module, &'p Expr),
    /// The variable is given an iterator, which `in` uses up.
    Lazy(&'p Module, &'p Expr),
}

impl<'p> Effects<'_, 'p> {
    /// What is found of it. `module` holds the code that is asked about.
    pub(super) fn examine(&self, module: &'p Module, suspicion: &Suspicion<'p>) -> Trace<'p> {
        let mut tracer = Tracer::new(self, module);
        match *suspicion {
            Suspicion::Method(ref name, base) => tracer.runs_guessed(self.methods_below(name, base)),
            Suspicion::Descriptor(ref name, hook) => tracer.runs_guessed(self.descriptor_methods(name, hook)),
            Suspicion::Proxy(module, owner, ref name) => {
                let is_proxy = |module, given| self.is_proxy_for(module, given, name);
                if self.may_be_given(module, owner, is_proxy) {
                    tracer.guess("__getattr__");
                }
            }
            Suspicion::SelfFilling(module, mapping) if self.may_be_given_defaultdict(module, mapping) => {
                tracer.module = module;
                tracer.mutate(mapping);
            }
            Suspicion::Lazy(module, items)
                if self.may_be_given(module, items, |module, given| self.is_lazy(module, given)) =>
            {
                tracer.module = module;
                tracer.iterate(items);
            }
            Suspicion::SelfFilling(..) | Suspicion::Lazy(..) => {}
        }
        tracer.finish()
    }

    /// The methods `name` that may act, of the classes that derive from `base`, or of all.
    fn methods_below(&self, name: &str, base: Option<Class<'p>>) -> Option<Vec<Function<'p>>> {
        let mut methods = self.members.acting(name)?;
        if let Some(base) = base {
            let derives = |owner| self.types.hierarchy(owner).includes(base);
            // A mixin lends its methods to the classes that name it beside the base.
            let is_mixed_in = |owner| {
                self.types.hierarchy(owner).order.len() <= 2
                    && self.types.subclasses(owner).iter().copied().any(derives)
            };
            // A function outside any class has become a method by an alias.
            methods.retain(|method| method.owner().is_none_or(|owner| derives(owner) || is_mixed_in(owner)));
        }
        Some(methods)
    }

    /// The methods `hook` that may act, of the project's descriptors that some class has under `name`.
    fn descriptor_methods(&self, name: &str, hook: &str) -> Option<Vec<Function<'p>>> {
        if !self.members.may_be_made_by_call(name) {
            return Some(Vec::new());
        }
        let mut methods = self.members.acting(hook)?;
        let owners = methods.iter().filter_map(|method| method.owner());
        let classes: Vec<_> =
            owners.flat_map(|it| [it].into_iter().chain(self.types.subclasses(it).to_vec())).collect();
        let makers =
            self.members.made_by(name, |callee| classes.iter().any(|class| callee.ends_with(class.name())));
        let classes: Vec<_> = makers
            .into_iter()
            .flat_map(|(module, maker)| {
                self.types.of(module, maker).values().iter().filter_map(Value::class).collect::<Vec<_>>()
            })
            .collect();
        methods.retain(|method| {
            method
                .owner()
                .is_some_and(|owner| classes.iter().any(|&it| self.types.hierarchy(it).includes(owner)))
        });
        Some(methods)
    }
}

impl<'p> Tracer<'_, '_, 'p> {
    pub(super) fn suspect(&mut self, suspicion: Suspicion<'p>) {
        if !self.suspicions.contains(&suspicion) {
            self.suspicions.push(suspicion);
        }
    }

    /// `None` stands for too many to tell.
    fn runs_guessed(&mut self, methods: Option<Vec<Function<'p>>>) {
        match methods {
            Some(methods) => self.runs(methods, CalleeKind::Guessed),
            None => self.opaque(),
        }
    }
}
