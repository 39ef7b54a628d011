//! Lists the outside names of one file, for the verdict on a diff.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::declarations::Declaration;
use super::requests::Key;
use super::{ClassVariable, Lineage, Sighting, django, files, mapped, model_of, schemas};
use crate::libraries::python::Grammar;
use crate::libraries::{Naming, OutsideName};
use crate::python::syntax::nodes;
use crate::python::types::{Function, SourceClass, Types};
use crate::python::{Module, Program};
use crate::text::{FilePath, Ranged};

struct Listing<'t, 'p> {
    types: &'t Types<'p>,
    module: &'p Module,
    found: Vec<OutsideName>,
}

pub(crate) fn outside_names(program: &Program, path: &FilePath) -> Vec<OutsideName> {
    let Ok(module) = program.module(path) else { return Vec::new() };
    let mut listing = Listing { types: &Types::new(program), module, found: Vec::new() };
    if let Some(kind) = files::finding(program, path).and_then(|rule| rule.outside.as_ref()) {
        listing.add(kind, path.stem(), crate::text::TextRange::default());
    }
    nodes::walk(module.tree().root(), &mut |node| {
        match node {
            AnyNodeRef::StmtFunctionDef(node) => listing.function(Function { module, node }),
            AnyNodeRef::StmtClassDef(node) => {
                SourceClass::of_node(module, node).into_iter().for_each(|class| listing.class(class))
            }
            AnyNodeRef::ExprCall(call) => listing.call(call),
            _ => {}
        }
        true
    });
    listing.found
}

impl<'p> Listing<'_, 'p> {
    fn add(&mut self, kind: &str, name: impl Into<String>, at: impl Ranged) {
        self.found.push(OutsideName {
            kind: kind.to_owned(),
            name: name.into(),
            place: self.module.place(at),
        });
    }

    /// `given` is the pin, if there is one.
    fn named(&mut self, naming: &Naming, own: &str, given: Option<&Expr>, at: impl Ranged) {
        let given =
            given.map(|given| nodes::string_value(given).unwrap_or(self.module.text(given)).to_owned());
        if !naming.internal {
            self.add(&naming.outside, given.unwrap_or_else(|| naming.spelling.of(own)), at);
        }
    }

    fn call(&mut self, call: &'p ruff_python_ast::ExprCall) {
        let first = call.arguments.args.first().and_then(nodes::string_value);
        let prefix = super::keyword_text(call, "prefix").or_else(|| super::keyword_text(call, "url_prefix"));
        let is_option = nodes::last_name(&call.func) == Some("add_argument");
        match first
            .or(prefix)
            .and_then(|_| model_of(self.types, self.module, &call.func))
            .and_then(|model| model.grammar)
        {
            Some(Grammar::Route | Grammar::Request) => {
                self.add("URL", without_parameters(first.unwrap_or_default()), call)
            }
            grammar if is_option || grammar == Some(Grammar::Declaration) => {
                Declaration::of(call)
                    .iter()
                    .flat_map(|declared| &declared.flags)
                    .for_each(|flag| self.add("option", *flag, call));
            }
            _ => prefix
                .filter(|prefix| prefix.starts_with('/'))
                .into_iter()
                .for_each(|prefix| self.add("URL", prefix, call)),
        }
    }

    fn function(&mut self, function: Function<'p>) {
        let (types, name) = (self.types, &function.node.name);
        let mut sightings = Sighting::decorators(types, function);
        let definition = match function.owner() {
            Some(class) => class.variable().filter(|_| name.as_str() == "__init__"),
            None => function.variable(),
        };
        if sightings.is_empty() && super::uses(types.program, &["Depends", "Security"]) {
            sightings.extend(definition.and_then(|definition| {
                Sighting::handovers(types, definition).into_iter().find(|seen| seen.is(Grammar::Dependency))
            }));
        }
        for seen in sightings {
            for naming in seen.model.name.iter().chain(&seen.model.fields) {
                let home = types
                    .program
                    .module_name(self.module.path(), self.module.path())
                    .filter(|_| naming.qualified);
                self.named(
                    naming,
                    &home.map_or_else(|| name.to_string(), |home| format!("{home}.{name}")),
                    seen.pin(naming),
                    name,
                );
            }
            if matches!(seen.model.grammar, Some(Grammar::Request | Grammar::Dependency | Grammar::Typer)) {
                for parameter in function
                    .node
                    .parameters
                    .iter_non_variadic_params()
                    .skip(usize::from(function.receiver().is_some()))
                {
                    Key::of(types, &seen, function, parameter)
                        .into_iter()
                        .for_each(|key| self.add(key.kind, key.spelled(parameter.name()), parameter));
                }
            }
        }
    }

    fn class(&mut self, class: SourceClass<'p>) {
        let (types, lineage) = (self.types, Lineage::of(self.types, class));
        let Some(model) = lineage.find(|model| model.fields.is_some() || model.name.is_some()) else {
            let is_written_out =
                types.is_record(class).then(|| super::wire::exposure(types, class)).flatten();
            for (_, kind) in is_written_out.iter() {
                ClassVariable::all(class)
                    .for_each(|field| self.add(kind, field.name.id.as_str(), field.name));
            }
            return;
        };
        if let Some(naming) = &model.name {
            let holder =
                if model.grammar == Some(Grammar::DjangoModel) { django::meta(class) } else { Some(class) };
            let given = holder.and_then(|holder| {
                ClassVariable::own(holder, naming.pin.as_deref().unwrap_or("__tablename__"))?.value
            });
            let label = django::app_label(types.program, class)
                .filter(|_| model.grammar == Some(Grammar::DjangoModel));
            self.named(
                naming,
                &label.map_or_else(|| class.name().to_owned(), |label| format!("{label}_{}", class.name())),
                given,
                &class.node.name,
            );
        }
        let Some(naming) = &model.fields else { return };
        for variable in ClassVariable::all(class).filter(|variable| !variable.name.id.starts_with('_')) {
            let own = variable.name.id.as_str();
            let name = match model.grammar {
                Some(Grammar::DjangoModel) => django::Field::at(types, variable)
                    .and_then(|field| field.column(own))
                    .map(|(column, _)| column),
                Some(Grammar::Mapped) if naming.wrapper.is_some() => {
                    mapped::column(types, variable).map(|(column, _)| column)
                }
                Some(Grammar::Schema | Grammar::EnvironmentSchema | Grammar::Mapped)
                    if schemas::is_field(variable) =>
                {
                    let alias = schemas::ALIASES
                        .iter()
                        .rev()
                        .find_map(|keyword| nodes::string_value(schemas::alias(types, variable, keyword)?));
                    let prefix = schemas::setting(types, class, "env_prefix")
                        .and_then(nodes::string_value)
                        .unwrap_or_default();
                    Some(naming.spelling.of(&alias.map_or_else(|| format!("{prefix}{own}"), str::to_owned)))
                }
                Some(Grammar::Schema | Grammar::EnvironmentSchema | Grammar::Mapped | Grammar::Choices) => {
                    None
                }
                _ => variable.call().map(|call| {
                    naming
                        .pin
                        .as_ref()
                        .and_then(|pin| super::keyword_text(call, pin))
                        .unwrap_or(own)
                        .to_owned()
                }),
            };
            name.into_iter().for_each(|name| self.add(&naming.outside, name, variable.name));
        }
        let listed = django::meta(class)
            .into_iter()
            .flat_map(ClassVariable::all)
            .filter(|option| model.exposed_by.iter().any(|name| *name == option.name.id));
        for value in listed.filter_map(|option| option.value) {
            nodes::walk(value, &mut |node| {
                let own = node
                    .expr_string_literal()
                    .map(|name| name.value.to_str())
                    .filter(|name| class.member_variable(name).is_none());
                own.into_iter().for_each(|name| self.add(&naming.outside, name, node));
                true
            });
        }
    }
}

/// The names of a URL's parameters are the code's own.
fn without_parameters(url: &str) -> String {
    let parts = url.split(['<', '{']).enumerate();
    parts
        .map(
            |(index, part)| {
                if index == 0 { part } else { part.split_once(['>', '}']).map_or(part, |(_, rest)| rest) }
            },
        )
        .collect::<Vec<_>>()
        .join("{}")
}
