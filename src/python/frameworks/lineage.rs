//! The models of a class's ancestors.

use ruff_python_ast::Expr;
use ruff_python_ast::helpers::map_subscript;

use super::names::{Aspect, installed_name, resolve};
use crate::libraries::python::{Grammar, Model};
use crate::python::types::{Class, SourceClass, Types, Value};
use crate::python::{Module, libraries};

#[derive(Clone, Default)]
pub(crate) struct Lineage<'p> {
    /// The nearest first.
    models: Vec<&'p Model>,
    /// Whether some base is from a library that has no model for it.
    has_stranger: bool,
}

impl<'p> Lineage<'p> {
    pub(crate) fn of(types: &Types<'p>, class: SourceClass<'p>) -> Self {
        types.remembered_lineage(class, || Self::work_out(types, class))
    }

    fn work_out(types: &Types<'p>, class: SourceClass<'p>) -> Self {
        let (program, hierarchy, mut found) = (types.program, types.hierarchy(class), Self::default());
        if hierarchy.hidden_base.is_none()
            && hierarchy.sources().all(|base| base.module.path().is_in_project())
        {
            return found;
        }
        for ancestor in hierarchy.sources() {
            match installed_name(program, ancestor) {
                Some(name) => found.models.extend(program.environment().libraries.find(&name)),
                None => ancestor
                    .node
                    .bases()
                    .iter()
                    .for_each(|base| found.add(types, ancestor.module, map_subscript(base))),
            }
        }
        found
    }

    /// Whether models say all that libraries do with the class.
    pub(crate) fn is_described(&self) -> bool {
        !self.has_stranger && self.models.iter().any(|model| model.base)
    }

    pub(crate) fn has(&self, grammar: Grammar) -> bool {
        self.with(grammar).is_some()
    }

    pub(crate) fn with(&self, grammar: Grammar) -> Option<&'p Model> {
        self.find(|model| model.grammar == Some(grammar))
    }

    pub(crate) fn find(&self, suits: impl Fn(&Model) -> bool) -> Option<&'p Model> {
        self.models.iter().copied().find(|model| suits(model))
    }

    /// Whether the libraries look for no other members than those that a model lists or their code spells.
    pub(crate) fn is_plain(&self) -> bool {
        self.is_described() && self.find(|model| model.plain).is_some()
    }

    pub(crate) fn uses_member(&self, name: &str) -> bool {
        self.find(|model| model.uses_member(name)).is_some()
    }

    /// Whether a library that derives the class, and may make its instances, cares about `aspect`.
    pub(crate) fn minds(&self, aspect: Aspect<'_>) -> bool {
        let is_open = match aspect {
            Aspect::Member(_) | Aspect::Field => !self.is_plain(),
            Aspect::ParameterNames | Aspect::Signature | Aspect::ParameterOrder => true,
            _ => false,
        };
        is_open || self.find(|model| aspect.matters_to(model)).is_some()
    }

    fn add(&mut self, types: &Types<'p>, module: &'p Module, base: &'p Expr) {
        let (program, libraries) = (types.program, &types.program.environment().libraries);
        let name = resolve(program, module, base, &mut Vec::new());
        let model = name.as_ref().and_then(|name| libraries.find(name));
        self.models.extend(model.filter(|model| !model.standard));
        // A package's own subclass of what it has a model for, such as a generic view, is taken to add nothing unseen.
        let is_covered = |class: SourceClass<'p>| {
            let Some(own) = installed_name(program, class) else { return true };
            let hierarchy = types.hierarchy(class);
            let mut names = hierarchy.sources().filter_map(|ancestor| installed_name(program, ancestor));
            names.any(|name| {
                libraries::top_package(&name) == libraries::top_package(&own)
                    && libraries.find(&name).is_some_and(|model| model.base)
            })
        };
        let is_seen = |value: &Value<'p>| match value {
            Value::Class(Class::Source(class)) => is_covered(*class),
            other => other.class().is_some(),
        };
        self.has_stranger |= !model.is_some_and(|model| model.base)
            && !name.is_some_and(|name| libraries::is_known(program, &name))
            && !types.of(module, base).values().iter().all(is_seen);
    }
}
