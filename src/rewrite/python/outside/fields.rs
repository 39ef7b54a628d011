//! A member of a class that a library reads: what its name is to the outside decides how it is kept.

use ruff_python_ast::Expr;

use super::{Upkeep, pins};
use crate::libraries::Naming;
use crate::libraries::python::{Grammar, Model};
use crate::python::frameworks::{ClassVariable, Lineage, Sighting, django, mapped, named_model, uses, wire};
use crate::python::references::{self, Family, Form, Mention};
use crate::python::syntax::nodes;
use crate::python::types::SourceClass;
use crate::report::Grade;
use crate::text::Ranged;

impl<'p> Upkeep<'_, 'p> {
    pub(super) fn member(&mut self, family: &Family<'p>) {
        let types = self.types.clone();
        let mut is_schema = false;
        for &class in &family.definers {
            // A plain mixin lends its fields to the classes that a library reads.
            let readers = [class]
                .into_iter()
                .chain(family.heirs.iter().copied().filter(|&heir| types.hierarchy(heir).includes(class)));
            let model = readers
                .filter_map(|reader| {
                    Lineage::of(&types, reader).find(|model| model.base && model.fields.is_some())
                })
                .next();
            is_schema |= Lineage::of(&types, class).has(Grammar::Schema)
                || model.is_some_and(|model| {
                    matches!(model.grammar, Some(Grammar::Schema | Grammar::EnvironmentSchema))
                });
            match (ClassVariable::own(class, self.old), model) {
                (Some(variable), Some(model @ Model { fields: Some(naming), .. })) => {
                    self.field(family, variable, model, naming)
                }
                (Some(variable), _) => self.plain_field(variable),
                (None, _) => {}
            }
        }
        for seen in family.functions().flat_map(|method| Sighting::decorators(&types, method)) {
            seen.model.fields.iter().for_each(|naming| self.computed_field(family, &seen, naming));
        }
        if family.heirs.iter().any(|&heir| Lineage::of(&types, heir).has(Grammar::DjangoModel)) {
            self.exposed_by_options(family);
            self.nested_in_serializers(family);
        }
        if !is_schema {
            self.written_out(family);
        }
        self.read_by_schemas(family);
        self.read_by_serializers(family);
    }

    fn field(
        &mut self,
        family: &Family<'p>,
        variable: ClassVariable<'p>,
        model: &'p Model,
        naming: &'p Naming,
    ) {
        let (module, kind) = (variable.owner.module, &naming.outside);
        let [old, new] = [self.old, self.new].map(|name| naming.spelling.of(name));
        match model.grammar {
            Some(Grammar::DjangoModel) => self.django_field(family, variable),
            Some(Grammar::Schema | Grammar::EnvironmentSchema) => self.schema_field(family, variable),
            Some(Grammar::Choices) => self.choice(variable),
            Some(Grammar::Mapped) if let Some(wrapper) = &naming.wrapper => {
                self.mapped_column(variable, kind, wrapper)
            }
            Some(Grammar::Mapped) if variable.grammar(&self.types) == Some(Grammar::Relationship) => {}
            Some(Grammar::Form | Grammar::Serializer)
                if variable.value.is_some_and(Expr::is_literal_expr) => {}
            Some(Grammar::Form)
                if let (Some(pin), Some(call)) =
                    (&naming.pin, variable.call().filter(|call| !pins::is_open(call))) =>
            {
                if call.arguments.find_keyword(pin).is_none() && self.must_pin(kind, &old, &new) {
                    self.add_keyword(module, call, pin, &old);
                    // Of the strings, only the form's own still mean the attribute.
                    let is_own = |site: &references::Reference<'p>| {
                        site.module == module && variable.owner.node.range.contains_range(site.range)
                    };
                    let is_posted = |site: &references::Reference<'p>| {
                        matches!(
                            Mention::at(site.module, site.range),
                            Mention::Quoted(references::Quoted::KeyOf(_))
                        )
                    };
                    self.found.sites.retain(|site| {
                        site.form != Form::String
                            || site.grade == Grade::Resolved
                            || is_own(site)
                            || !is_posted(site)
                    });
                }
                if uses(self.cx.program, &["populate_obj"]) || self.is_filled_from_object(family) {
                    self.cx.ask(
                        module.place(variable.statement.range().cover(call.range())),
                        format!(
                            "the form reads or sets the attribute `{old}` of another object by this name"
                        ),
                    );
                }
            }
            grammar => {
                self.cx.cannot_pin(
                    module.place(variable.value.map_or(variable.name.range, Ranged::range)),
                    kind,
                    &old,
                    &new,
                );
                let call = variable.call().filter(|call| {
                    grammar == Some(Grammar::Serializer) && call.arguments.find_keyword("source").is_none()
                });
                if let Some(call) =
                    call.filter(|call| nodes::last_name(&call.func) != Some("SerializerMethodField"))
                {
                    self.add_keyword(module, call, "source", &old);
                }
            }
        }
    }

    fn is_filled_from_object(&self, family: &Family<'p>) -> bool {
        let names: Vec<_> = family.heirs.iter().map(|heir| heir.name()).collect();
        self.cx.program.modules_where(&names, |_, _| true).into_iter().any(|module| {
            let mut keywords = references::mentions(module, "obj");
            keywords.any(|(_, mention)| matches!(mention, Mention::Keyword(call) if nodes::last_name(&call.func).is_some_and(|callee| names.contains(&callee))))
        })
    }

    fn mapped_column(&mut self, variable: ClassVariable<'p>, kind: &str, wrapper: &str) {
        let module = variable.owner.module;
        match (mapped::column(&self.types, variable), variable.call()) {
            (Some((_, true)), _) => {}
            (Some(_), _) if !self.must_pin(kind, self.old, self.new) => {
                self.cx.warn(format!("the database needs a migration that renames the column `{}`; resect writes none for SQLAlchemy", self.old));
                for (user, word, whole) in self
                    .strings_holding(self.old)
                    .into_iter()
                    .filter(|(_, word, whole)| word.end() == whole.end())
                {
                    let is_column = word == whole && SourceClass::around(user, word).is_some()
                        || user.text(whole).contains('.');
                    if is_column {
                        self.found.doubt(user, word, Form::String, "this string may name the column");
                    }
                }
            }
            (Some(_), Some(call)) if !pins::is_open(call) => {
                self.add_argument(module, call, Some(0), &pins::quoted(module, self.old));
                self.leave_column_names();
            }
            (Some(_), None) if variable.value.is_none() => {
                let maker = self.spell(module, wrapper, variable.statement.range());
                self.insert(
                    module,
                    variable.statement.end(),
                    format!(" = {maker}({})", pins::quoted(module, self.old)),
                );
                self.leave_column_names();
            }
            (None, _)
                if variable.value.is_none_or(Expr::is_literal_expr)
                    || variable.grammar(&self.types) == Some(Grammar::Relationship) => {}
            _ => self.cx.cannot_pin(
                module.place(variable.value.map_or(variable.name.range, Ranged::range)),
                "column, if this is one,",
                self.old,
                self.new,
            ),
        }
    }

    /// Constraints, foreign keys and `table.c.name` go by the column, which stays.
    fn leave_column_names(&mut self) {
        self.found.sites.retain(|site| {
            let is_option = ClassVariable::around(site.module, site.range).is_some_and(|option| option.name.id == "__table_args__");
            let is_column = matches!(Mention::at(site.module, site.range), Mention::Attribute(read, _) if matches!(nodes::last_name(&read.value), Some("c" | "columns" | "excluded")) && read.value.is_attribute_expr());
            !(is_option && site.form == Form::String || is_column)
        });
    }

    /// A choice without a label takes it from its name.
    fn choice(&mut self, variable: ClassVariable<'p>) {
        let title = |name: &str| {
            let words = name.split('_').map(|word| {
                word.chars()
                    .take(1)
                    .flat_map(char::to_uppercase)
                    .chain(word.chars().skip(1).flat_map(char::to_lowercase))
                    .collect::<String>()
            });
            words.collect::<Vec<_>>().join(" ")
        };
        let (module, old, new) = (variable.owner.module, title(self.old), title(self.new));
        match variable.value {
            Some(Expr::Tuple(_)) | None => {}
            // Migrations hold the labels too, so it is pinned whatever the step allows.
            Some(value) if value.is_literal_expr() => {
                self.insert(module, variable.statement.end(), format!(", {}", pins::quoted(module, &old)))
            }
            Some(value) => self.cx.cannot_pin(module.place(value), "label", &old, &new),
        }
    }

    /// Of a record or an enum.
    fn plain_field(&mut self, variable: ClassVariable<'p>) {
        let (class, module) = (variable.owner, variable.owner.module);
        if self.types.hierarchy(class).is_enum()
            && let Some(column) = mapped::column_of_enum(&self.types, class, &["values_callable"])
        {
            self.cx.cannot_pin(column, "stored value", self.old, self.new);
        }
        let models =
            class.node.decorator_list.iter().filter_map(|decorator| {
                named_model(self.cx.program, module, nodes::decorator_callee(decorator))
            });
        for naming in models.filter_map(|model| model.fields.as_ref()) {
            let [old, new] = [self.old, self.new].map(|name| name.trim_start_matches('_'));
            let is_given =
                |pin: &String| variable.call().is_some_and(|call| call.arguments.find_keyword(pin).is_some());
            match &naming.pin {
                None => {
                    self.cx.cannot_pin(module.place(variable.statement), &naming.outside, self.old, self.new)
                }
                Some(pin) if is_given(pin) || old == new => {
                    self.found.sites.retain(|site| site.form != Form::Keyword)
                }
                // The constructor drops a field's leading underscores.
                Some(pin) if old != self.old || new != self.new => match variable.call().filter(|call| {
                    named_model(self.cx.program, module, &call.func).is_some_and(|model| model.pure)
                }) {
                    Some(call) => {
                        self.add_keyword(module, call, pin, old);
                        self.found.sites.retain(|site| site.form != Form::Keyword);
                    }
                    None => drop(self.cx.ask(
                        module.place(variable.statement.range()),
                        format!("the constructor's keyword `{old}` would become `{new}`"),
                    )),
                },
                Some(_) => {}
            }
        }
    }

    /// A route writes out the fields of a record, and the attributes of another object that it returns.
    fn written_out(&mut self, family: &Family<'p>) {
        let is_data = family.functions().next().is_none() && !self.old.starts_with('_');
        let mut classes =
            family.heirs.iter().filter(|&&heir| is_data && !self.types.hierarchy(heir).is_enum());
        if let Some((place, kind)) = classes.find_map(|&heir| wire::exposure(&self.types, heir)) {
            self.cx.cannot_pin(place, kind, self.old, self.new);
        }
    }

    /// The forms, serializers and filters that make outside names of a model's fields.
    fn exposed_by_options(&mut self, family: &Family<'p>) {
        let (types, names) =
            (self.types.clone(), family.heirs.iter().map(|heir| heir.name()).collect::<Vec<_>>());
        let is_field = family.heirs.iter().any(|&heir| django::Field::of(&types, heir, self.old).is_some());
        let modules = self
            .cx
            .program
            .modules_where(&names, |_, _| true)
            .into_iter()
            .filter(|module| !django::is_migration(module.path()));
        for class in modules.flat_map(django::classes_of).filter(|class| !family.heirs.contains(class)) {
            let lineage = Lineage::of(&types, class);
            if !django::served_model(&types, class).is_some_and(|model| family.heirs.contains(&model))
                || lineage.has(Grammar::Admin)
            {
                continue;
            }
            let model = lineage.find(|model| model.exposes.is_some());
            let options: Vec<_> = ClassVariable::all(class)
                .chain(django::meta(class).into_iter().flat_map(ClassVariable::all))
                .collect();
            let old = self.old;
            let names_it = |option: &ClassVariable<'p>| {
                option.value.is_some_and(|value| {
                    nodes::contains(value, |node| {
                        node.expr_string_literal().is_some_and(|text| text.value.to_str() == old)
                    })
                })
            };
            let takes_all = |option: &&ClassVariable<'p>| {
                is_field
                    && (option.name.id == "exclude" && !names_it(option)
                        || option.value.and_then(nodes::string_value) == Some("__all__"))
            };
            let is_exposing = |option: &&ClassVariable<'p>| {
                model.is_none_or(|model| model.exposed_by.iter().any(|name| *name == option.name.id))
                    && names_it(option)
            };
            let (listed, declared) = (options.iter().find(is_exposing), ClassVariable::own(class, self.old));
            let kind = model
                .and_then(|model| model.exposes.as_deref())
                .unwrap_or("name that this class gives to the field");
            match (declared, listed) {
                (Some(own), _)
                    if lineage.has(Grammar::Serializer)
                        && let Some(call) = own.call() =>
                {
                    if call.arguments.find_keyword("source").is_none()
                        && nodes::last_name(&call.func) != Some("SerializerMethodField")
                    {
                        self.add_keyword(class.module, call, "source", self.new);
                        self.ask_about_validated(class);
                    }
                }
                (Some(own), _) => drop(self.cx.ask(
                    class.module.place(own.name),
                    format!("`{}` ties this to the model's field by its name", class.name()),
                )),
                (None, Some(option))
                    if lineage.has(Grammar::Serializer)
                        && self.cx.keeps_outside()
                        && self.pin_source(class) =>
                {
                    self.leave_option(*option)
                }
                (None, option) if let Some(option) = option.or(options.iter().find(takes_all)) => {
                    self.cx.cannot_pin(class.module.place(option.name), kind, self.old, self.new);
                    self.follow_in(class, &lineage);
                    self.ask_about_uses(kind, self.old, self.new);
                }
                (None, _) => {}
            }
        }
    }

    /// `extra_kwargs = {"old": {"source": "new"}}`. False if the serializer has one that cannot be added to.
    fn pin_source(&mut self, serializer: SourceClass<'p>) -> bool {
        let (module, Some(options)) = (serializer.module, django::meta(serializer)) else { return false };
        let [old, source, new] = [self.old, "source", self.new].map(|text| pins::quoted(module, text));
        match ClassVariable::own(options, "extra_kwargs").map(|own| own.value.and_then(Expr::as_dict_expr)) {
            None if options.node.bases().is_empty() => {
                self.add_to_class(options, &format!("extra_kwargs = {{{old}: {{{source}: {new}}}}}"))
            }
            Some(Some(table)) => match table
                .iter()
                .find(|entry| entry.key.as_ref().and_then(nodes::string_value) == Some(self.old))
                .map(|entry| entry.value.as_dict_expr())
            {
                None => self.insert(
                    module,
                    table.start() + crate::text::offset(1),
                    format!("{old}: {{{source}: {new}}}, "),
                ),
                Some(Some(own)) => {
                    self.insert(module, own.start() + crate::text::offset(1), format!("{source}: {new}, "))
                }
                Some(None) => return false,
            },
            _ => return false,
        }
        self.ask_about_validated(serializer);
        true
    }

    /// The options of a serializer go by its own key, which stays.
    fn leave_option(&mut self, option: ClassVariable<'p>) {
        let owner = option.owner;
        self.found
            .sites
            .retain(|site| site.module != owner.module || !owner.node.range.contains_range(site.range));
    }

    /// What a serializer has validated has the attributes for its keys.
    fn ask_about_validated(&mut self, serializer: SourceClass<'p>) {
        for (module, word, _) in
            self.strings_holding(self.old).into_iter().filter(|(_, word, whole)| word == whole)
        {
            let is_inside = module == serializer.module
                && serializer.node.range.contains_range(word)
                && ClassVariable::around(module, word).is_none();
            if is_inside || module.source.line_text(word.start()).contains("validated_data") {
                self.found.doubt(
                    module,
                    word,
                    Form::String,
                    "validated data has the attribute's name for its key",
                );
            }
        }
    }

    /// The form or the serializer has a field of the new name afterwards.
    fn follow_in(&mut self, class: SourceClass<'p>, lineage: &Lineage<'p>) {
        let module = class.module;
        for (_, word, _) in self.strings_holding(self.old).into_iter().filter(|&(user, word, whole)| {
            word == whole && user == module && class.node.range.contains_range(word)
        }) {
            self.found.add(
                module,
                word,
                Form::String,
                Grade::Inferred("it is a string of the form that has the field".to_owned()),
            );
        }
        for pattern in
            lineage.find(|model| !model.companions.is_empty()).iter().flat_map(|model| &model.companions)
        {
            let own = class
                .member_variable(&pattern.replace('*', self.old))
                .into_iter()
                .flat_map(|method| method.occurrences());
            own.for_each(|name| {
                self.respell(module.place(name), &pattern.replace('*', self.new), &Grade::Resolved)
            });
        }
    }
}
