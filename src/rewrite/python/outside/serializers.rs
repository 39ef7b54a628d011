//! The serializers that read a member without naming its class: those without a model, and those with a `depth`.

use super::Upkeep;
use crate::libraries::python::Grammar;
use crate::python::frameworks::django::{self, Field};
use crate::python::frameworks::{ClassVariable, Lineage, wire};
use crate::python::references::Family;
use crate::python::syntax::nodes;
use crate::python::types::SourceClass;
use crate::text::{Ranged, mentions};

impl<'p> Upkeep<'_, 'p> {
    /// A field without a `source` reads the attribute of its own name from whatever object it is given.
    pub(super) fn read_by_serializers(&mut self, family: &Family<'p>) {
        let types = self.types.clone();
        let lookers = [Grammar::Serializer, Grammar::Form, Grammar::View, Grammar::Admin];
        let is_data = |&heir: &SourceClass<'p>| !lookers.iter().any(|&it| Lineage::of(&types, heir).has(it));
        for class in self.serializers_with(self.old).into_iter().filter(|_| family.heirs.iter().any(is_data))
        {
            let reads_it = |field: &ClassVariable<'p>| {
                field.call().is_some_and(|call| {
                    call.arguments.find_keyword("source").is_none()
                        && nodes::last_name(&call.func) != Some("SerializerMethodField")
                })
            };
            let only_takes_data = || {
                wire::namings(&types, class).into_iter().all(|(module, word)| {
                    let own = module.tree().path_to(word).into_iter().rev().find_map(|it| it.expr_call());
                    module.scopes.occurrence_at(word.start()).is_some_and(|name| !name.role.reads())
                        || own.is_some_and(|call| {
                            call.func.end() == word.end()
                                && call.arguments.args.is_empty()
                                && call.arguments.keywords.iter().all(|keyword| {
                                    matches!(keyword.arg.as_deref(), Some("data" | "context" | "partial"))
                                })
                        })
                })
            };
            if let Some(field) = ClassVariable::own(class, self.old).filter(reads_it)
                && django::served_model(&types, class).is_none()
                && !only_takes_data()
            {
                let reason = format!("`{}` may read this field from the attribute", class.name());
                self.cx.ask(class.module.place(field.name), reason);
            }
        }
    }

    /// With a `depth`, a serializer writes out each field of the models that its own leads to.
    pub(super) fn nested_in_serializers(&mut self, family: &Family<'p>) {
        let types = self.types.clone();
        let is_owner = |&model: &SourceClass<'p>| {
            family.heirs.contains(&model) && Field::of(&types, model, self.old).is_some()
        };
        for class in self.serializers_with("depth") {
            let Some(depth) = django::meta(class).and_then(|options| ClassVariable::own(options, "depth"))
            else {
                continue;
            };
            let is_nested = match django::served_model(&types, class) {
                Some(model) => self.related(model, class.module.text(class.node)).iter().any(is_owner),
                None => family.heirs.iter().any(is_owner),
            };
            if is_nested {
                self.cx.cannot_pin(class.module.place(depth.name), "JSON key", self.old, self.new);
            }
        }
    }

    /// The models that the relations of `model` lead to, and theirs. A way back counts if `code` names it.
    fn related(&self, model: SourceClass<'p>, code: &str) -> Vec<SourceClass<'p>> {
        let types = &self.types;
        let relations = |class: SourceClass<'p>| {
            let variables: Vec<_> = types.hierarchy(class).sources().flat_map(ClassVariable::all).collect();
            variables.into_iter().filter_map(|variable| Field::at(types, variable))
        };
        let leads_back = |&other: &SourceClass<'p>| {
            relations(other).any(|field| {
                field.target(types).is_some_and(|target| types.hierarchy(model).includes(target))
                    && mentions(code, &field.reverse_name(other, false))
            })
        };
        let others = types.relation_modules().iter().flat_map(|&module| django::classes_of(module));
        let mut all: Vec<_> = others.filter(leads_back).collect();
        let mut open = [&all[..], &[model]].concat();
        while let Some(next) = open.pop() {
            for target in relations(next).filter_map(|field| field.target(types)) {
                if !all.contains(&target) {
                    all.push(target);
                    open.push(target);
                }
            }
        }
        all
    }

    fn serializers_with(&self, word: &str) -> Vec<SourceClass<'p>> {
        let program = self.cx.program;
        if !crate::python::frameworks::uses(program, &["rest_framework"]) {
            return Vec::new();
        }
        let classes = program.modules_where(&[word], |_, _| true).into_iter().flat_map(django::classes_of);
        classes.filter(|&class| Lineage::of(&self.types, class).has(Grammar::Serializer)).collect()
    }
}
