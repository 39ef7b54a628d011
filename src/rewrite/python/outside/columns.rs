//! The field of a Django model: its column is pinned or renamed, and a migration tells Django so.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::migrations::Migration;
use super::{Upkeep, pins};
use crate::libraries::python::Grammar;
use crate::python::frameworks::django::history::{ModelState, Written};
use crate::python::frameworks::django::{self, Field};
use crate::python::frameworks::{ClassVariable, Lineage, uses};
use crate::python::references::{Family, Form};
use crate::python::syntax::nodes;
use crate::python::types::SourceClass;
use crate::text::{Ranged, TextRange};

/// What `AlterModelOptions` sets. It drops those of them that it is not given.
const OPTIONS: [&str; 12] = [
    "base_manager_name",
    "default_manager_name",
    "default_related_name",
    "get_latest_by",
    "managed",
    "ordering",
    "permissions",
    "default_permissions",
    "select_on_save",
    "verbose_name",
    "verbose_name_plural",
    "required_db_vendor",
];

/// The options that `RenameField` or the operations written here see to.
const FOLLOWED: [&str; 7] = [
    "ordering",
    "get_latest_by",
    "unique_together",
    "index_together",
    "order_with_respect_to",
    "indexes",
    "constraints",
];

/// A longer name is cut short by some databases, each in its own way.
const LONGEST_NAME: usize = 63;

impl<'p> Upkeep<'_, 'p> {
    pub(super) fn django_field(&mut self, family: &Family<'p>, variable: ClassVariable<'p>) {
        let (types, module) = (self.types.clone(), variable.owner.module);
        let Some(field) = Field::at(&types, variable) else {
            let is_seen = |call: &&'p ruff_python_ast::ExprCall| {
                !crate::python::libraries::is_out_of_sight(&types, module, &call.func)
            };
            let is_manager = variable.owner.variable().is_some_and(|class| {
                !types.row_classes(&types.attribute(&types.of_variable(class), self.old)).is_empty()
            });
            if let Some(call) = variable.call().filter(|call| !is_seen(call) && !is_manager) {
                self.cx.cannot_pin(module.place(call), "column, if this is a field,", self.old, self.new);
            }
            return;
        };
        // Django tells a field its name, which is what the column and the migration are for.
        self.settle(module, variable.statement.range());
        let pin = self.pin_column(field);
        let is_labelled = field.call.arguments.find_keyword("verbose_name").is_some()
            || !field.is_relation() && !field.call.arguments.args.is_empty();
        if !is_labelled && uses(self.cx.program, &["admin", "verbose_name"]) {
            self.cx.warn(format!("Django labels the field after its name, so the admin will show `{}`; a `verbose_name` keeps the label", self.new.replace('_', " ")));
        }
        self.ask_about_other_options(family);
        self.ask_about_fixtures(self.old, self.new, &format!("\"{}\"", self.old));
        let mut migrations: Vec<Migration<'p>> = Vec::new();
        for &model in family
            .heirs
            .iter()
            .filter(|&&heir| Field::of(&types, heir, self.old).is_some_and(|own| own.call == field.call))
        {
            let Some(migration) = Migration::for_app(&mut migrations, self.cx.program, model) else {
                continue;
            };
            let Some(state) = migration.state(model).filter(|state| state.fields.contains_key(self.old))
            else {
                continue;
            };
            let operations = self.field_operations(migration, &state, model, pin.as_ref());
            // A column that stays needs nothing of the database.
            migration.add(operations, !self.cx.keeps_outside());
        }
        for migration in migrations {
            let name = format!("rename_{}_{}_{}", variable.owner.name(), self.old, self.new);
            self.write_migration(migration, &name, &[self.old], module.place(field.call));
        }
    }

    /// Answers with the argument that it has added.
    fn pin_column(&mut self, field: Field<'p>) -> Option<(&'static str, String)> {
        let (owner, arguments) = (field.variable.owner, &field.call.arguments);
        let (keyword, kind, old, new) = if field.is(Grammar::ManyToMany) {
            let table = super::tables::table_of(self.cx.program, owner).unwrap_or_default();
            let is_given =
                ["through", "db_table"].iter().any(|keyword| arguments.find_keyword(keyword).is_some());
            Some(("db_table", "table", format!("{table}_{}", self.old), format!("{table}_{}", self.new)))
                .filter(|_| !is_given)?
        } else {
            let (old, _) = field.column(self.old).filter(|(_, is_given)| !is_given)?;
            ("db_column", "column", old, field.column(self.new)?.0)
        };
        let is_shared = field.is(Grammar::ManyToMany)
            && (super::tables::has_option(owner, "abstract") || old.starts_with('_'));
        let is_foreign =
            crate::python::libraries::is_out_of_sight(&self.types, owner.module, &field.call.func);
        if is_shared || pins::is_open(field.call) || old.len() > LONGEST_NAME {
            self.cx.cannot_pin(owner.module.place(field.call), kind, &old, &new);
            return None;
        } else if is_foreign {
            self.cx.ask(
                owner.module.place(field.call),
                "a library without a model makes this field, and may make other columns of its name",
            );
        }
        self.must_pin(kind, &old, &new).then(|| self.add_keyword(owner.module, field.call, keyword, &old))?;
        Some((keyword, old))
    }

    fn field_operations(
        &self,
        migration: &mut Migration<'p>,
        state: &ModelState<'p>,
        model: SourceClass<'p>,
        pin: Option<&(&str, String)>,
    ) -> Vec<String> {
        let (name, old, new) = (
            migration.quoted(&model.name().to_lowercase()),
            migration.quoted(self.old),
            migration.quoted(self.new),
        );
        let model_name = ("model_name", name.clone());
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (key, &index) in state.indexes.iter().filter(|(_, index)| !self.lookups_in(**index).is_empty()) {
            let is_index = index
                .1
                .as_call_expr()
                .and_then(|call| nodes::last_name(&call.func))
                .is_some_and(|class| class.ends_with("Index"));
            let (operation, keyword) =
                if is_index { ("Index", "index") } else { ("Constraint", "constraint") };
            before.push(Migration::operation(
                &format!("Remove{operation}"),
                &[model_name.clone(), ("name", migration.quoted(key))],
            ));
            let renamed = migration.copy(index, self.lookups_in(index));
            after.push(Migration::operation(
                &format!("Add{operation}"),
                &[model_name.clone(), (keyword, renamed)],
            ));
        }
        before.push(Migration::operation(
            "RenameField",
            &[model_name.clone(), ("old_name", old), ("new_name", new.clone())],
        ));
        if let Some((keyword, value)) = pin {
            let field = migration.with_keyword(state.fields[self.old], keyword, value);
            before.push(Migration::operation("AlterField", &[model_name, ("name", new), ("field", field)]));
        }
        let orders = |key: &str| matches!(key, "ordering" | "get_latest_by");
        if state.options.iter().any(|(key, &value)| orders(key) && !self.lookups_in(value).is_empty()) {
            let kept = state.options.iter().filter(|(key, _)| OPTIONS.contains(&key.as_str()));
            let entries = kept.map(|(key, &value)| {
                let edits = if orders(key) { self.lookups_in(value) } else { Vec::new() };
                format!("{}: {}", migration.quoted(key), migration.copy(value, edits))
            });
            let options = Migration::block("{", &entries.collect::<Vec<_>>(), "}");
            after.push(Migration::operation("AlterModelOptions", &[("name", name), ("options", options)]));
        }
        [before, after].concat()
    }

    /// The edits that rename the field where it starts a lookup of an index, a constraint or an ordering.
    fn lookups_in(&self, (module, code): Written<'p>) -> Vec<(TextRange, String)> {
        let mut spelled = Vec::new();
        nodes::walk(code, &mut |node| {
            match node {
                AnyNodeRef::Keyword(keyword)
                    if matches!(
                        keyword.arg.as_deref(),
                        Some("name" | "violation_error_message" | "_connector")
                    ) =>
                {
                    return false;
                }
                AnyNodeRef::ExprCall(call) if nodes::last_name(&call.func) == Some("Value") => return false,
                // A migration writes `Q(("field", value))`, of which only the first is a lookup.
                AnyNodeRef::ExprCall(call) if nodes::last_name(&call.func) == Some("Q") => {
                    spelled.extend(
                        call.arguments
                            .keywords
                            .iter()
                            .filter_map(|keyword| Some(keyword.arg.as_ref()?.range)),
                    );
                    for pair in call.arguments.args.iter().filter_map(Expr::as_tuple_expr) {
                        spelled.extend(
                            pair.elts
                                .first()
                                .and_then(|first| nodes::plain_content(first.as_string_literal_expr()?)),
                        );
                    }
                }
                AnyNodeRef::ExprStringLiteral(string)
                    if crate::python::frameworks::call_around(module, string.range)
                        .and_then(|call| nodes::last_name(&call.func))
                        != Some("Q") =>
                {
                    spelled.extend(nodes::plain_content(string));
                }
                _ => {}
            }
            true
        });
        let parts = spelled.into_iter().flat_map(|whole| django::segments_naming(module, whole, self.old));
        parts.filter(|(before, _)| before.is_empty()).map(|(_, word)| (word, self.new.to_owned())).collect()
    }

    /// Migrations also hold the options of other models and the arguments of other fields.
    fn ask_about_other_options(&mut self, family: &Family<'p>) {
        let types = self.types.clone();
        let lookups =
            self.found.sites.iter().filter(|site| matches!(site.form, Form::String | Form::Keyword));
        let unfollowed = lookups.filter_map(|site| {
            let (module, variable) = (site.module, ClassVariable::around(site.module, site.range)?);
            let holder = module
                .scopes
                .holder(variable.owner.scope)
                .and_then(|scope| SourceClass::of_scope(module, scope));
            let is_first = !module.text(TextRange::up_to(site.start())).ends_with("__");
            let is_stored = match holder.filter(|&model| django::meta(model) == Some(variable.owner)) {
                Some(model)
                    if family.heirs.contains(&model)
                        && is_first
                        && FOLLOWED.contains(&&*variable.name.id) =>
                {
                    // The name of an index without one is made of its columns.
                    variable.name.id == "indexes"
                        && !self.cx.keeps_outside()
                        && crate::python::frameworks::call_around(module, site.range)
                            .is_some_and(|index| index.arguments.find_keyword("name").is_none())
                }
                Some(model) => Lineage::of(&types, model).has(Grammar::DjangoModel),
                None => Field::at(&types, variable).is_some(),
            };
            is_stored.then(|| module.place(variable.name))
        });
        for place in unfollowed.collect::<Vec<_>>() {
            self.cx.ask(
                place,
                "migrations hold this too, and resect writes none for it: run `makemigrations` afterwards",
            );
        }
    }
}
