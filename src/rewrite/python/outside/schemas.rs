//! The keys of pydantic's models, which an alias pins, and the attributes that they read from other objects.

use ruff_python_ast::{self as ast, Expr};

use super::{Upkeep, pins};
use crate::libraries::Naming;
use crate::libraries::python::Grammar;
use crate::python::frameworks::{
    ClassVariable, Lineage, Sighting, call_around, calls_in, django, model_of, schemas, uses, wire,
};
use crate::python::references::{Family, Form};
use crate::python::syntax::nodes;
use crate::python::types::{Class, SourceClass, Value};
use crate::python::{Module, Program};
use crate::report::Grade;
use crate::text::{Ranged, mentions};

const FIELD: &str = "pydantic.Field";

impl<'p> Upkeep<'_, 'p> {
    pub(super) fn schema_field(&mut self, family: &Family<'p>, variable: ClassVariable<'p>) {
        let (types, module) = (self.types.clone(), variable.owner.module);
        if !schemas::is_field(variable) {
            return;
        }
        let setting = |key| family.heirs.iter().find_map(|&heir| schemas::setting(&types, heir, key));
        let is_setting =
            family.heirs.iter().any(|&heir| Lineage::of(&types, heir).has(Grammar::EnvironmentSchema));
        let prefix = setting("env_prefix").filter(|_| is_setting).map_or(Some(""), nodes::string_value);
        let outside = |name: &str| {
            if is_setting {
                format!("{}{name}", prefix.unwrap_or_default()).to_uppercase()
            } else {
                name.to_owned()
            }
        };
        let (kind, old, new) = (
            if is_setting { "environment variable" } else { "JSON key" },
            outside(self.old),
            outside(self.new),
        );
        let [both, input, output] = schemas::ALIASES.map(|keyword| schemas::alias(&types, variable, keyword));
        let is_taken_by_name = family.heirs.iter().any(|&heir| {
            ["populate_by_name", "validate_by_name"]
                .iter()
                .any(|key| schemas::setting(&types, heir, key).is_some())
        });
        let at = module.place(variable.annotation.map_or(variable.name.range, Ranged::range));
        let quoted = pins::quoted(module, self.old);
        let is_generated = setting("alias_generator").is_some();
        match both.or(input) {
            Some(given) => {
                if mentions(module.text(given), self.old) {
                    self.leave_keywords(family);
                    self.found
                        .sites
                        .retain(|site| site.module != module || !given.range().contains_range(site.range));
                } else if is_taken_by_name {
                    self.cx.cannot_pin(
                        at,
                        "second JSON key, which the model takes besides its alias,",
                        self.old,
                        self.new,
                    );
                }
                if both.or(output).is_none() && !is_setting && self.must_pin(kind, &old, &new) {
                    self.add_to_field(variable, &format!("serialization_alias={quoted}"));
                }
            }
            None if !self.must_pin(kind, &old, &new) => return self.ask_about_uses(kind, &old, &new),
            None if is_generated
                || output.is_some()
                || prefix.is_none()
                || schemas::declaration(&types, variable).is_some_and(pins::is_open) =>
            {
                return self.cx.cannot_pin(at, kind, &old, &new);
            }
            None if prefix != Some("") => {
                let is_passed =
                    self.found.sites.iter().any(|site| matches!(site.form, Form::Keyword | Form::Indirect));
                let has_other_sources = family.heirs.iter().any(|&heir| {
                    types
                        .definers(heir, "settings_customise_sources")
                        .iter()
                        .any(|class| class.in_project().is_some())
                });
                if is_passed && !is_taken_by_name || has_other_sources || setting("case_sensitive").is_some()
                {
                    return self.cx.cannot_pin(at, kind, &old, &new);
                }
                self.add_to_field(variable, &format!("validation_alias={}", pins::quoted(module, &old)));
            }
            // One of the classes may be validated from the attributes of another, which have the new name.
            None if family.heirs.len() > 1
                && !is_setting
                && uses(self.cx.program, &["fastapi", "from_attributes", "orm_mode"]) =>
            {
                let choices = self.either_name(variable);
                self.add_to_field(variable, &format!("{choices}, serialization_alias={quoted}"));
                self.settle_unpacked(family);
            }
            None => {
                self.add_to_field(variable, &format!("alias={quoted}"));
                self.leave_keywords(family);
            }
        }
        self.dumps(family, both.or(output).is_none() && prefix == Some(""));
    }

    /// A method that is written out as a field.
    pub(super) fn computed_field(&mut self, family: &Family<'p>, seen: &Sighting<'p>, naming: &Naming) {
        self.settle(seen.module, seen.range);
        let is_given = seen.pin(naming).is_some();
        if !is_given && !self.must_pin(&naming.outside, self.old, self.new) {
            return self.ask_about_uses(&naming.outside, self.old, self.new);
        }
        let is_generated =
            family.heirs.iter().any(|&heir| schemas::setting(&self.types, heir, "alias_generator").is_some());
        let keyword = naming
            .pin
            .as_ref()
            .filter(|_| !is_generated)
            .map(|pin| format!("{pin}={}", pins::quoted(seen.module, self.old)));
        if !is_given
            && !keyword.is_some_and(|keyword| pins::pin_sighting(&mut self.cx.draft.change, seen, &keyword))
        {
            return self.cx.cannot_pin(seen.module.place(seen.callee), &naming.outside, self.old, self.new);
        }
        self.has_pins = true;
        self.dumps(family, !is_given);
    }

    /// A model that is validated from an object reads each field from the attribute of that name.
    pub(super) fn read_by_schemas(&mut self, family: &Family<'p>) {
        let types = self.types.clone();
        let program = self.cx.program;
        let modules = program.modules_where(&[self.old], |_, _| true).into_iter();
        let is_told_to = std::cell::LazyCell::new(|| {
            calls_with(program, "from_attributes").iter().any(|(_, call)| call.func.is_attribute_expr())
        });
        for class in
            modules.filter(|module| !django::is_migration(module.path())).flat_map(django::classes_of)
        {
            let Some(field) = ClassVariable::own(class, self.old)
                .filter(|&field| schemas::is_field(field) && !family.heirs.contains(&class))
            else {
                continue;
            };
            let lineage = Lineage::of(&types, class);
            let reads_objects = |reader: SourceClass<'p>| {
                lineage.has(Grammar::Mapped)
                    || ["from_attributes", "orm_mode"]
                        .iter()
                        .any(|key| schemas::setting(&types, reader, key).is_some())
                    || wire::is_response(&types, reader)
                    || *is_told_to
            };
            let fits = |reader: SourceClass<'p>| {
                let is_required = |field: &ClassVariable<'p>| {
                    field.value.is_none() && schemas::alias(&types, *field, "validation_alias").is_none()
                };
                let needed: Vec<_> =
                    schemas::fields(&types, reader).into_iter().filter(is_required).collect();
                let has = |heir: SourceClass<'p>, name: &str| {
                    !types.definers(heir, name).is_empty()
                        || Lineage::of(&types, heir).has(Grammar::DjangoModel)
                            && (name == "id" || name.ends_with("_id"))
                };
                family.heirs.iter().any(|&heir| needed.iter().all(|field| has(heir, &field.name.id)))
            };
            let subclasses = types.subclasses(class);
            if !lineage.has(Grammar::Schema)
                || !subclasses.iter().chain([&class]).any(|&reader| fits(reader) && reads_objects(reader))
            {
                continue;
            }
            let (place, reason) = (
                class.module.place(field.name),
                format!("`{}` may read this field from the attribute", class.name()),
            );
            let has_alias =
                schemas::ALIASES[..2].iter().any(|keyword| schemas::alias(&types, field, keyword).is_some())
                    || schemas::setting(&types, class, "alias_generator").is_some();
            if has_alias || lineage.has(Grammar::Mapped) {
                self.cx.ask(place, reason);
            } else if self.cx.decide(place, &Grade::Inferred(reason)) {
                let choices = self.either_name(field);
                self.add_to_field(field, &choices);
            }
        }
    }

    fn either_name(&mut self, field: ClassVariable<'p>) -> String {
        let module = field.owner.module;
        let choices = self.spell(module, "pydantic.AliasChoices", field.statement.range());
        format!(
            "validation_alias={choices}({}, {})",
            pins::quoted(module, self.old),
            pins::quoted(module, self.new)
        )
    }

    fn add_to_field(&mut self, field: ClassVariable<'p>, keywords: &str) {
        let module = field.owner.module;
        if let Some(call) = schemas::declaration(&self.types, field) {
            return self.add_argument(module, call, None, keywords);
        }
        let maker = self.spell(module, FIELD, field.statement.range());
        match field.value {
            Some(tuple @ Expr::Tuple(parts)) if !parts.parenthesized => {
                self.surround(module, tuple, format!("{maker}(default=("), format!("), {keywords})"))
            }
            Some(default) => {
                self.surround(module, default, format!("{maker}(default="), format!(", {keywords})"))
            }
            None => self.insert(module, field.statement.end(), format!(" = {maker}({keywords})")),
        }
    }

    /// The constructor takes the alias, which is the old name.
    fn leave_keywords(&mut self, family: &Family<'p>) {
        self.found
            .sites
            .retain(|site| site.form != Form::Keyword || call_around(site.module, site.range).is_none());
        self.settle_unpacked(family);
    }

    fn settle_unpacked(&mut self, family: &Family<'p>) {
        let types = &self.types;
        self.found.sites.retain(|site| {
            let is_own = |call: &'p ast::ExprCall| {
                types.of(site.module, &call.func).values().iter().any(|callee| matches!(callee, Value::Class(Class::Source(class)) if family.heirs.contains(class)))
            };
            let is_key = matches!(&site.grade, Grade::Uncertain(reason) if reason.starts_with(crate::python::frameworks::UNPACKED_KEY));
            !is_key && (site.form != Form::Indirect || !call_around(site.module, site.range).is_some_and(is_own))
        });
    }

    /// `model_dump()` writes the fields' own names unless it is told `by_alias`. `may_add` says that this would keep the key.
    fn dumps(&mut self, family: &Family<'p>, may_add: bool) {
        let types = self.types.clone();
        let holders: Vec<_> =
            family.definers.iter().flat_map(|&class| wire::holders(&types, class)).collect();
        // These write aliases unless they are told otherwise.
        for keyword in ["response_model_by_alias", "by_alias"] {
            for (module, call) in calls_with(self.cx.program, keyword) {
                let is_off = |given: &&ast::Keyword| module.text(&given.value) != "True";
                let writes_keys =
                    model_of(&types, module, &call.func).is_some_and(|model| model.serialises.is_some());
                if let Some(given) =
                    call.arguments.find_keyword(keyword).filter(|it| writes_keys && is_off(it))
                {
                    self.cx.cannot_pin(module.place(given), "key that this writes", self.old, self.new);
                }
            }
        }
        for module in
            self.cx.program.modules_where(&["model_dump", "model_dump_json", "dict", "json"], |text, hit| {
                text[hit.end().to_usize()..].trim_start().starts_with('(')
            })
        {
            for call in calls_in(module.tree().root()) {
                let (object, is_own_name) = match (&*call.func, &*call.arguments.args) {
                    (Expr::Attribute(method), [])
                        if matches!(&*method.attr.id, "model_dump" | "model_dump_json" | "dict" | "json") =>
                    {
                        (&*method.value, method.attr.starts_with("model_"))
                    }
                    (Expr::Name(builtin), [object]) if builtin.id == "dict" => (object, false),
                    _ => continue,
                };
                let by_alias = call.arguments.find_keyword("by_alias");
                if by_alias.is_some_and(|given| module.text(&given.value) == "True") {
                    continue;
                }
                let receiver = types.of(module, object);
                let classes: Vec<_> = receiver
                    .values()
                    .iter()
                    .filter_map(Value::class_or_super)
                    .filter_map(Class::in_project)
                    .collect();
                let is_ours = classes
                    .iter()
                    .any(|&class| holders.iter().any(|&holder| types.hierarchy(holder).includes(class)));
                if !is_ours && (receiver.is_known() || !is_own_name) {
                    continue;
                }
                let is_plain = receiver.is_known()
                    && call.func.is_attribute_expr()
                    && by_alias.is_none()
                    && !pins::is_open(call);
                if may_add
                    && is_plain
                    && self.cx.keeps_outside()
                    && !classes.iter().any(|&class| schemas::has_aliases(&types, class, &mut Vec::new()))
                {
                    self.add_argument(module, call, None, "by_alias=True");
                } else {
                    self.cx.cannot_pin(module.place(&*call.func), "key that this writes", self.old, self.new);
                }
            }
        }
    }
}

fn calls_with<'p>(program: &'p Program, keyword: &str) -> Vec<(&'p Module, &'p ast::ExprCall)> {
    let modules = program.modules_where(&[keyword], |_, _| true).into_iter();
    let calls =
        modules.flat_map(|module| calls_in(module.tree().root()).into_iter().map(move |call| (module, call)));
    calls.filter(|(_, call)| call.arguments.find_keyword(keyword).is_some()).collect()
}
