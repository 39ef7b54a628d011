//! The name of a Django model, of which Django makes a table, ways back, permissions and the names of templates.

use super::migrations::Migration;
use super::{Upkeep, pins};
use crate::libraries::python::Grammar;
use crate::python::Program;
use crate::python::frameworks::django::lookups::{self, Sought};
use crate::python::frameworks::django::{self, Field};
use crate::python::frameworks::{ClassVariable, Lineage, call_around, templates, uses};
use crate::python::references::{self, Form, Mention, References};
use crate::python::syntax::nodes;
use crate::python::types::SourceClass;
use crate::report::{Grade, Place};
use crate::text::{Ranged, word_ranges};
use crate::workspace::FileKind;

pub(super) fn has_option(model: SourceClass<'_>, name: &str) -> bool {
    django::meta(model).is_some_and(|options| options.member_variable(name).is_some())
}

pub(super) fn table_of(program: &Program, model: SourceClass<'_>) -> Option<String> {
    match django::meta(model).and_then(|options| ClassVariable::own(options, "db_table")) {
        Some(given) => Some(nodes::string_value(given.value?)?.to_owned()),
        None => Some(format!("{}_{}", django::app_label(program, model)?, model.name().to_lowercase())),
    }
}

impl<'p> Upkeep<'_, 'p> {
    pub(super) fn django_model(&mut self, model: SourceClass<'p>) {
        django::leave_history(self.found);
        if has_option(model, "abstract") {
            return;
        }
        let (program, module, at) = (
            self.cx.program,
            model.module,
            model
                .module
                .place(model.node.arguments.as_ref().map_or(model.node.name.range, |header| header.range())),
        );
        let [old, new] = [self.old, self.new].map(str::to_lowercase);
        let Some(label) = django::app_label(program, model) else {
            return self.cx.cannot_pin(at, "table that ends in", &old, &new);
        };
        self.labels(model, &label);
        if old != new && crate::python::frameworks::uses(program, &["admin"]) {
            self.cx.warn(format!("the admin, if it has the model, will serve it at `{label}/{new}/` in place of `{label}/{old}/`"));
        }
        self.ask_about_what_migrations_miss(model, &at);
        let mut migrations = Vec::new();
        let mut migration = Migration::for_app(&mut migrations, program, model)
            .filter(|migration| migration.state(model).is_some());
        let mut operations = Vec::new();
        let table = format!("{label}_{old}");
        if !has_option(model, "db_table")
            && !has_option(model, "proxy")
            && self.must_pin("table", &table, &format!("{label}_{new}"))
        {
            self.set_option(model, &format!("db_table = {}", pins::quoted(module, &table)));
            operations.extend(migration.as_ref().map(|own| {
                Migration::operation(
                    "AlterModelTable",
                    &[("name", own.quoted(&old)), ("table", own.quoted(&table))],
                )
            }));
        }
        for relation in self.relations_of(model).into_iter().filter(|_| old != new) {
            let name = relation.variable.name.id.as_str();
            if !relation.is(Grammar::OneToOne) {
                self.way_back(model, relation);
            } else if relation.variable.owner != model {
                self.cx.ask(
                    relation.variable.owner.module.place(relation.call),
                    format!("the way back, `{old}`, would become `{new}`"),
                );
            } else {
                // `user.profile` is too everyday a word to follow where types are unknown.
                self.add_keyword(module, relation.call, "related_name", &old);
                if let Some(own) = migration.as_mut()
                    && let Some(&field) = own.state(model).unwrap_or_default().fields.get(name)
                {
                    let field = own.with_keyword(field, "related_name", &old);
                    operations.push(Migration::operation(
                        "AlterField",
                        &[("model_name", own.quoted(&old)), ("name", own.quoted(name)), ("field", field)],
                    ));
                }
            }
        }
        if let Some(own) = migration {
            operations.push(Migration::operation(
                "RenameModel",
                &[("old_name", own.quoted(self.old)), ("new_name", own.quoted(self.new))],
            ));
            if old != new && !self.strings_holding("django.contrib.auth").is_empty() {
                operations.push(own.rename_permissions(&old, &new));
            }
            own.add(operations, true);
        }
        for migration in migrations {
            self.write_migration(migration, &format!("rename_{old}_{new}"), &[self.old, &old], at.clone());
        }
        if old != new {
            self.generic_views(model, &label);
            self.derived_words(&label, &old, &new);
            self.ask_about_fixtures(&old, &new, &format!("{label}.{old}"));
        }
    }

    /// `"shop.Crate"`, and `"Crate"` in a relation of its app.
    fn labels(&mut self, model: SourceClass<'p>, label: &str) {
        let lower = self.old.to_lowercase();
        for (module, word, whole) in
            self.strings_holding(self.old).into_iter().chain(self.strings_holding(&lower))
        {
            let call = call_around(module, word);
            let is_full = module
                .text(whole)
                .split_once('.')
                .is_some_and(|(app, name)| app == label && name == module.text(word));
            let is_target = call.is_some_and(|call| {
                let targets = [
                    call.arguments.find_argument_value("to", 0),
                    call.arguments.find_keyword("through").map(|given| &given.value),
                ];
                ClassVariable::around(module, word)
                    .and_then(|variable| Field::at(&self.types, variable))
                    .is_some_and(Field::is_relation)
                    && targets.into_iter().flatten().any(|target| target.range().contains_range(word))
            });
            let is_asked_for = call.is_some_and(|call| {
                matches!(nodes::last_name(&call.func), Some("get_model" | "get_by_natural_key"))
            });
            let is_content_type = call.is_some_and(|call| {
                call.arguments.keywords.iter().any(|keyword| {
                    keyword.range.contains_range(word)
                        && keyword.arg.as_deref().is_some_and(|key| key.rsplit("__").next() == Some("model"))
                })
            });
            let grade = match () {
                () if is_target
                    && django::labelled(&self.types, module.text(whole), module) == Some(model) =>
                {
                    Grade::Resolved
                }
                () if is_asked_for
                    && (is_full
                        || word == whole
                            && call.and_then(|call| nodes::string_value(call.arguments.args.first()?))
                                == Some(label)) =>
                {
                    Grade::Resolved
                }
                () if is_full || word == whole && (is_asked_for || is_content_type) => {
                    Grade::Uncertain("this string may name the model".to_owned())
                }
                () => continue,
            };
            let new =
                if module.text(word) == self.old { self.new.to_owned() } else { self.new.to_lowercase() };
            self.respell(module.place(word), &new, &grade);
        }
    }

    /// What `RenameModel` cannot do, or does in a way that cannot be pinned.
    fn ask_about_what_migrations_miss(&mut self, model: SourceClass<'p>, at: &Place) {
        let types = self.types.clone();
        let [old, new] = [self.old, self.new].map(|name| format!("{}_id", name.to_lowercase()));
        let variables = types
            .relation_modules()
            .iter()
            .flat_map(|&module| django::classes_of(module))
            .flat_map(ClassVariable::all);
        let links = variables.filter_map(|variable| Field::at(&types, variable)).filter(|field| {
            field.is(Grammar::ManyToMany) && field.call.arguments.find_keyword("through").is_none()
        });
        for link in links.filter(|link| {
            types.hierarchy(model).includes(link.variable.owner) || link.target(&types) == Some(model)
        }) {
            self.cx.cannot_pin(
                link.variable.owner.module.place(link.call),
                "column of this relation's table",
                &old,
                &new,
            );
        }
        if let Some(child) = types.subclasses(model).first() {
            self.cx.ask(
                child.module.place(&child.node.name),
                "Django's migrations cannot rename the base of another model",
            );
        } else if uses(self.cx.program, &["AUTH_USER_MODEL"]) && types.user_model(model.module) == Some(model)
        {
            self.cx.ask(at.clone(), "applied migrations of other apps depend on the name of the user model");
        }
        let ancestors = types.hierarchy(model);
        for base in ancestors.sources().filter(|base| {
            base.module.path().is_in_project() && base.module.text(base.node).contains("%(class)s")
        }) {
            self.cx.ask(
                base.module.place(
                    base.node.arguments.as_ref().map_or(base.node.name.range, |header| header.range()),
                ),
                "`%(class)s` makes other names of the model's, which would change",
            );
        }
    }

    /// Those whose way back is named after the model.
    fn relations_of(&self, model: SourceClass<'p>) -> Vec<Field<'p>> {
        let hierarchy = self.types.hierarchy(model);
        let owners = hierarchy.sources().filter(|&base| base == model || has_option(base, "abstract"));
        let fields =
            owners.flat_map(ClassVariable::all).filter_map(|variable| Field::at(&self.types, variable));
        fields.filter(|field| field.is_relation() && field.given_reverse_name(false).is_none()).collect()
    }

    /// `crate.bottle_set`, and `bottle__size` in a query.
    fn way_back(&mut self, model: SourceClass<'p>, relation: Field<'p>) {
        let (types, program) = (self.types.clone(), self.cx.program);
        let [old, new] = [self.old, self.new].map(str::to_lowercase);
        let target = relation.target(&types);
        let is_owner =
            |class: SourceClass<'p>| target.is_some_and(|target| types.hierarchy(class).includes(target));
        let has_namesake = Field::relations_named(&types, &format!("{old}_set"), false)
            .iter()
            .any(|other| !types.hierarchy(model).includes(other.variable.owner));
        let by_name = if has_namesake || target.is_none() {
            Grade::Uncertain("another model may have a way back of this name".to_owned())
        } else {
            Grade::Resolved
        };
        let in_queries = relation.given_reverse_name(true).is_none().then_some("");
        for end in in_queries.into_iter().chain(["_set"]) {
            let (name, mut found) = (format!("{old}{end}"), References::default());
            lookups::add(&types, &Sought { name: &name, has_id: false, is_owner: &is_owner }, &mut found);
            for module in program.modules_where(&[&name], |_, _| !end.is_empty()) {
                for (word, mention) in references::mentions(module, &name) {
                    match mention {
                        Mention::Attribute(..) => found.add(module, word, Form::Attribute, by_name.clone()),
                        Mention::Quoted(_)
                            if !found.has(module, word) && !module.scopes.is_in_docstring(word) =>
                        {
                            found.doubt(module, word, Form::String, "this may be the way back")
                        }
                        _ => {}
                    }
                }
            }
            django::leave_history(&mut found);
            found.sites.retain(|site| !django::is_migration(site.module.path()));
            found
                .sites
                .iter()
                .for_each(|site| self.respell(site.place(), &format!("{new}{end}"), &site.grade));
        }
        for (place, _) in templates::words_in_tags(program, &format!("{old}_set")) {
            self.respell(place, &format!("{new}_set"), &by_name);
        }
    }

    /// A generic view takes its template and its variable from the model's name, unless it is given them.
    fn generic_views(&mut self, model: SourceClass<'p>, label: &str) {
        let (types, old) = (self.types.clone(), self.old.to_lowercase());
        let modules = self.cx.program.modules_where(&["generic"], |_, _| true).into_iter();
        for view in modules.flat_map(django::classes_of) {
            let Some(kind) = Lineage::of(&types, view).find(|model| model.template.is_some()) else {
                continue;
            };
            let is_given = |name| types.definers(view, name).iter().any(|class| class.in_project().is_some());
            let served = django::served_model(&types, view);
            let template = kind
                .template
                .as_ref()
                .filter(|_| !["template_name", "get_template_names"].into_iter().any(is_given));
            let variable = kind.variable.as_ref().map(|pattern| pattern.replace('*', &old));
            let is_read = |name: &String| {
                !is_given("context_object_name")
                    && (!templates::words_in_tags(self.cx.program, name).is_empty()
                        || !self.strings_holding(name).is_empty())
            };
            let variable = variable.filter(is_read);
            if template.is_none() && variable.is_none() || served.is_some_and(|served| served != model) {
                continue;
            } else if served.is_none() || is_given("template_name_suffix") {
                if word_ranges(view.module.text(view.node), self.old).next().is_some() {
                    self.cx.ask(
                        view.module.place(&view.node.name),
                        "this view may take its template and its variable from the model's name",
                    );
                }
                continue;
            }
            let template =
                template.map(|pattern| ("template_name", format!("{label}/{}", pattern.replace('*', &old))));
            let lines = template
                .into_iter()
                .chain(variable.map(|name| ("context_object_name", name)))
                .map(|(key, value)| format!("{key} = {}", pins::quoted(view.module, &value)));
            self.add_to_class(view, &lines.collect::<Vec<_>>().join("\n"));
        }
    }

    /// Permissions, and the routes of the admin and of a router.
    fn derived_words(&mut self, label: &str, old: &str, new: &str) {
        let permissions =
            ["add", "change", "delete", "view"].map(|action| (format!("{label}.{action}_*"), true));
        let codenames = ["add", "change", "delete", "view"].map(|action| (format!("{action}_*"), false));
        let pages = ["changelist", "add", "change", "delete", "history"]
            .map(|page| (format!("admin:{label}_*_{page}"), true));
        let others = [format!("/{label}/*/"), "*-list".to_owned(), "*-detail".to_owned()]
            .map(|pattern| (pattern, false));
        for (pattern, is_sure) in permissions.into_iter().chain(pages).chain(codenames).chain(others) {
            let (was, now) = (pattern.replace('*', old), pattern.replace('*', new));
            let grade = if is_sure {
                Grade::Resolved
            } else {
                Grade::Uncertain(format!("Django may make this of the model's name, and then `{now}`"))
            };
            let strings = self
                .strings_holding(&was)
                .into_iter()
                .filter(|&(module, hit, whole)| is_sure || hit == whole || module.text(hit).starts_with('/'));
            let mut places: Vec<_> = strings.map(|(module, hit, _)| module.place(hit)).collect();
            let word = was.rsplit(['.', ':']).next().filter(|_| is_sure).unwrap_or(old);
            for template in templates::mentioning(self.cx.program, word)
                .into_iter()
                .filter(|_| is_sure || was.contains('-'))
            {
                places.extend(word_ranges(template.text(), &was).map(|hit| Place::new(&template, hit)));
            }
            places.into_iter().for_each(|place| self.respell(place, &now, &grade));
        }
    }

    /// Data that `loaddata` reads spells models and fields. `sign` is what such a file holds.
    pub(super) fn ask_about_fixtures(&mut self, old: &str, new: &str, sign: &str) {
        let kinds = [FileKind::Document, FileKind::Configuration].into_iter();
        for source in kinds
            .flat_map(|kind| self.cx.program.sources_mentioning(kind, old))
            .filter(|source| source.path.contains("fixtures/") && source.text().contains("model"))
        {
            let (text, bare) = (source.text(), sign.trim_matches('"'));
            for hit in word_ranges(text, old).filter(|hit| {
                text[..hit.end().to_usize()].ends_with(bare)
                    && (bare != old || text[hit.end().to_usize()..].trim_start_matches('"').starts_with(':'))
            }) {
                self.respell(
                    Place::new(&source, hit),
                    new,
                    &Grade::Uncertain("this fixture may spell it for `loaddata`".to_owned()),
                );
            }
        }
    }

    /// Adds a line to `Meta`. A new one derives from the `Meta` that the model inherits now.
    fn set_option(&mut self, model: SourceClass<'p>, line: &str) {
        if let Some(options) = django::meta(model) {
            return self.add_to_class(options, line);
        }
        let lends = |base: &&'p ruff_python_ast::Expr| {
            let named = self.types.of(model.module, base);
            let mut classes = named.values().iter().filter_map(crate::python::types::Value::class);
            classes.any(|class| {
                self.types.hierarchy(class).sources().any(|ancestor| has_option(ancestor, "abstract"))
            })
        };
        let base =
            model.node.bases().iter().find(lends).map(|base| format!("({}.Meta)", model.module.text(base)));
        self.add_to_class(model, &format!("class Meta{}:\n\t{line}", base.unwrap_or_default()));
    }
}
