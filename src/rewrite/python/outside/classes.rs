//! The name of a class that a library makes a table or a type of.

use super::{Upkeep, pins};
use crate::libraries::python::Grammar;
use crate::python::frameworks::{ClassVariable, Lineage, Sighting, mapped, wire};
use crate::python::references::Form;
use crate::python::types::SourceClass;
use crate::text::Ranged;

impl<'p> Upkeep<'_, 'p> {
    pub(super) fn class(&mut self, class: SourceClass<'p>) {
        let (types, lineage) = (self.types.clone(), Lineage::of(&self.types, class));
        // A route is named after its function, not after the class that it answers with.
        let is_asked = self.found.sites.iter().any(|site| site.form == Form::Indirect);
        for seen in class
            .variable()
            .filter(|_| is_asked)
            .into_iter()
            .flat_map(|variable| Sighting::handovers(&types, variable))
        {
            if seen.is(Grammar::Request) {
                self.settle(seen.module, seen.callee.range());
            }
        }
        if wire::is_documented(&types, class) {
            self.cx.warn(format!("the OpenAPI document will call the schema `{}` `{}`", self.old, self.new));
        }
        if types.hierarchy(class).is_enum()
            && let Some(column) = mapped::column_of_enum(&types, class, &["name", "native_enum"])
        {
            self.cx.cannot_pin(
                column,
                "database's enum type",
                &self.old.to_lowercase(),
                &self.new.to_lowercase(),
            );
        }
        let Some((model, naming)) =
            lineage.find(|model| model.name.is_some()).and_then(|model| Some((model, model.name.as_ref()?)))
        else {
            return;
        };
        if let Some(header) = class.node.arguments.as_ref().filter(|_| lineage.is_described()) {
            self.settle(class.module, header.range());
        }
        let [old, new] = [self.old, self.new].map(|name| naming.spelling.of(name));
        let at = class
            .module
            .place(class.node.arguments.as_ref().map_or(class.node.name.range, |header| header.range()));
        match model.grammar {
            Some(Grammar::DjangoModel) => self.django_model(class),
            Some(Grammar::Mapped) => {
                mapped::add_class_references(&types, class, self.found);
                let hierarchy = types.hierarchy(class);
                let mut own = hierarchy.sources().filter(|base| base.module.path().is_in_project());
                let is_computed = own.any(|base| {
                    base.member_variable("__tablename__").is_some()
                        && ClassVariable::own(base, "__tablename__").is_none()
                });
                let is_given = ["__tablename__", "__table__", "__abstract__"]
                    .iter()
                    .any(|name| ClassVariable::own(class, name).is_some());
                // Without `table=True` a model of pydantic's kind is only a schema; without a key, a subclass shares its base's table.
                let is_table = match lineage.has(Grammar::Schema)
                    || naming.spelling == crate::libraries::Spelling::Lower
                {
                    true => {
                        class.node.keywords().iter().any(|keyword| keyword.arg.as_deref() == Some("table"))
                    }
                    false => {
                        crate::text::mentions(class.module.text(class.node), "primary_key")
                            || hierarchy.sources().skip(1).all(|base| {
                                !Lineage::of(&types, base).has(Grammar::Mapped)
                                    || base.member_variable("__abstract__").is_some()
                                    || !base.module.path().is_in_project()
                            })
                    }
                };
                match &naming.pin {
                    _ if is_given => {}
                    _ if is_computed => {
                        self.cx.cannot_pin(at, "table that is computed from the name", self.old, self.new)
                    }
                    Some(pin) if is_table && self.must_pin(&naming.outside, &old, &new) => {
                        self.add_to_class(class, &format!("{pin} = {}", pins::quoted(class.module, &old)));
                    }
                    Some(_) if is_table && old != new => {
                        self.cx.warn(format!("the database needs a migration that renames the table `{old}`; resect writes none for SQLAlchemy"));
                        for (module, word, _) in
                            self.strings_holding(&old).into_iter().filter(|&(module, word, whole)| {
                                word.start() == whole.start() && module.text(whole).contains('.')
                            })
                        {
                            self.respell(
                                module.place(word),
                                &new,
                                &crate::report::Grade::Uncertain(format!("this may name the table `{old}`")),
                            );
                        }
                    }
                    _ => {}
                }
            }
            _ => match &naming.pin {
                Some(pin) if class.member_variable(pin).is_some() => {}
                Some(pin) if self.must_pin(&naming.outside, &old, &new) => {
                    self.add_to_class(class, &format!("{pin} = {}", pins::quoted(class.module, &old)))
                }
                _ => self.cx.cannot_pin(at, &naming.outside, &old, &new),
            },
        }
    }
}
