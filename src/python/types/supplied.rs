//! The types of what Django passes to a function that does not declare them.

use ruff_python_ast::{self as ast, Expr};

use super::{Class, Function, Type, Types, Value};
use crate::libraries::python::{Gives, Grammar};
use crate::python::Module;
use crate::python::frameworks::{Lineage, Sighting, django};
use crate::python::syntax::nodes;

impl<'p> Types<'p> {
    /// The row that a signal is about, and the rows that the admin hands to an action or a column.
    pub(super) fn supplied(&self, function: Function<'p>, parameter: &ast::Parameter) -> Option<Type<'p>> {
        let position = nodes::positional(&function.node.parameters)
            .position(|own| own.parameter.range == parameter.range);
        let sightings = Sighting::decorators(self, function);
        let each = sightings.iter().map(|seen| {
            let (row, gives) = match seen.call.and_then(|call| call.arguments.find_keyword("sender")) {
                Some(sender) if parameter.name.as_str() == "instance" => {
                    // A relation's own table may send it for a row of either side.
                    let [Value::Class(Class::Source(row))] = *self
                        .of(function.module, sender.value.is_name_expr().then_some(&sender.value)?)
                        .values()
                    else {
                        return None;
                    };
                    Some((row, Gives::Row)).filter(|_| {
                        !nodes::names_any(
                            seen.call.map_or(seen.callee.into(), ast::AnyNodeRef::from),
                            &["m2m_changed"],
                        )
                    })?
                }
                _ => {
                    let gives = *seen.model.passes.get(&position?.to_string())?;
                    (django::served_model(self, function.owner()?)?, gives)
                }
            };
            Lineage::of(self, row).with(Grammar::DjangoModel)?;
            match gives {
                Gives::Rows => self.query_of("django.db.models.QuerySet", &[row]),
                _ => Some(Value::instance(row.into()).into()),
            }
        });
        each.collect::<Option<Type<'p>>>().filter(Type::is_known)
    }

    /// `request.user`, which Django's middleware sets. An anonymous user has no member of the project's.
    pub(super) fn user_of_request(
        &self,
        module: &'p Module,
        read: &'p ast::ExprAttribute,
    ) -> Option<Type<'p>> {
        let is_django =
            |name: &str| matches!(crate::python::libraries::top_package(name), "django" | "rest_framework");
        let is_read = read.attr.as_str() == "user" && nodes::last_name(&read.value) == Some("request");
        let is_theirs = |request: &'p Expr| {
            self.of(module, request)
                .values()
                .iter()
                .all(|value| value.class().and_then(Class::in_project).is_none())
        };
        let is_user = is_read
            && module.scopes.imports.iter().any(|import| is_django(&import.module))
            && is_theirs(&read.value);
        Some(Value::instance(is_user.then(|| self.user_model(module))??.into()).into())
    }
}
