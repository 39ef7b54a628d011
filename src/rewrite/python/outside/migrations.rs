//! Writes a new Django migration. Fields and options are copied from the migrations before it, which spell them in full.

use std::collections::BTreeSet;

use super::{Upkeep, pins};
use crate::python::Program;
use crate::python::frameworks::django;
use crate::python::frameworks::django::history::{History, ModelState, Written};
use crate::python::imports::Spec;
use crate::python::modules::Variable;
use crate::python::types::SourceClass;
use crate::report::Place;
use crate::text::{Ranged, Snippet, TextRange};

/// Groups and users keep what they may do, which Django would leave with the old codenames.
const PERMISSIONS: &str = r#"def rename_permissions(old, new):
    def rename(apps, schema_editor):
        rows = apps.get_model("auth", "Permission").objects
        rows = rows.using(schema_editor.connection.alias)
        rows = rows.filter(content_type__app_label=LABEL)
        for action in ["add", "change", "delete", "view"]:
            rows.filter(codename=f"{action}_{old}").update(codename=f"{action}_{new}")

    return rename
"#;

pub(super) struct Migration<'p> {
    history: History<'p>,
    operations: Vec<String>,
    imports: BTreeSet<String>,
    renames_permissions: bool,
    /// Whether some copied code needs more than an import.
    is_incomplete: bool,
}

impl<'p> Migration<'p> {
    /// The one among `all` for the model's app, which is added if need be. `None` if the app has no migrations.
    pub(super) fn for_app<'a>(
        all: &'a mut Vec<Self>,
        program: &'p Program,
        model: SourceClass<'p>,
    ) -> Option<&'a mut Self> {
        let app = django::app_folder(program, model.module.path())?;
        let is_its = |migration: &Self| migration.history.folder.parent().as_ref() == Some(&app);
        if !all.iter().any(is_its) {
            let history = History::of(program, &app)?;
            all.push(Self {
                history,
                operations: Vec::new(),
                imports: BTreeSet::new(),
                renames_permissions: false,
                is_incomplete: false,
            });
        }
        all.iter_mut().find(|migration| is_its(migration))
    }

    pub(super) fn state(&self, model: SourceClass<'p>) -> Option<ModelState<'p>> {
        self.history.models.get(&model.name().to_lowercase()).cloned()
    }

    pub(super) fn quoted(&self, text: &str) -> String {
        pins::quoted(self.history.leaves[0], text)
    }

    pub(super) fn add(&mut self, operations: Vec<String>, alters_database: bool) {
        if alters_database {
            self.operations.extend(operations);
        } else {
            let state = ("state_operations", Self::block("[", &operations, "]"));
            self.operations.push(Self::operation("SeparateDatabaseAndState", &[state]));
        }
    }

    pub(super) fn operation(name: &str, arguments: &[(&str, String)]) -> String {
        let arguments: Vec<_> =
            arguments.iter().map(|(keyword, value)| format!("{keyword}={value}")).collect();
        Self::block(&format!("migrations.{name}("), &arguments, ")")
    }

    /// With a line for each item.
    pub(super) fn block(opener: &str, items: &[String], closer: &str) -> String {
        let lines: String =
            items.iter().map(|item| format!("    {},\n", item.replace('\n', "\n    "))).collect();
        format!("{opener}\n{lines}{closer}")
    }

    pub(super) fn rename_permissions(&mut self, old: &str, new: &str) -> String {
        self.renames_permissions = true;
        let [old, new] = [old, new].map(|name| self.quoted(name));
        Self::block(
            "migrations.RunPython(",
            &[format!("rename_permissions({old}, {new})"), format!("rename_permissions({new}, {old})")],
            ")",
        )
    }

    pub(super) fn with_keyword(&mut self, field: Written<'p>, keyword: &str, value: &str) -> String {
        let argument = format!("{keyword}={}", pins::quoted(field.0, value));
        let insertion = field.1.as_call_expr().map(|call| pins::insertion(field.0, call, None, &argument));
        self.is_incomplete |= insertion.is_none();
        self.copy(field, insertion.into_iter().map(|(at, text)| (TextRange::empty(at), text)).collect())
    }

    /// From the left margin, with `edits` made.
    pub(super) fn copy(
        &mut self,
        (module, code): Written<'p>,
        mut edits: Vec<(TextRange, String)>,
    ) -> String {
        self.is_incomplete |=
            module.tree().string_parts(code.range()).iter().any(|&string| module.text(string).contains('\n'));
        for name in module.scopes.occurrences_in(code.range()) {
            let variable = Variable { module, id: name.symbol };
            let specs: Vec<_> = variable.imports().map(|import| Spec::of(module, import)).collect();
            self.is_incomplete |= specs.len() < variable.bindings().count();
            let is_used = |spec: &&Spec| specs.len() == 1 || module.text(code).contains(spec.spelling());
            self.imports.extend(specs.iter().filter(is_used).map(ToString::to_string));
        }
        edits.sort_by_key(|(range, _)| range.start());
        let edits = edits.into_iter().map(|(range, text)| (range, Snippet::from(text))).collect();
        module
            .copy_with(code, edits)
            .reindented(module.source.indentation(code.start()), "")
            .to_string()
            .replace("\r\n", "\n")
    }

    fn text(mut self, others: &[History<'p>]) -> String {
        let dependency = |label: &str, name: &str| format!("({}, {})", self.quoted(label), self.quoted(name));
        let leaves = others
            .iter()
            .chain([&self.history])
            .flat_map(|app| app.leaves.iter().map(|leaf| (&*app.label, leaf.path().stem())));
        let auth = self.renames_permissions.then_some(("auth", "0006_require_contenttypes_0002"));
        let dependencies: Vec<_> =
            auth.into_iter().chain(leaves).map(|(label, name)| dependency(label, name)).collect();
        let helper = self
            .renames_permissions
            .then(|| PERMISSIONS.replace("LABEL", &self.quoted(&self.history.label)) + "\n\n");
        self.imports.remove("from django.db import migrations");
        let models = if self.imports.remove("from django.db import models") { ", models" } else { "" };
        self.imports.insert(format!("from django.db import migrations{models}"));
        let (plain, members): (Vec<_>, Vec<_>) =
            self.imports.into_iter().partition(|import| import.starts_with("import"));
        let [dependencies, operations] = [dependencies, self.operations]
            .map(|items| Self::block("[", &items, "]").replace('\n', "\n    "));
        format!(
            "{}\n\n\n{}class Migration(migrations.Migration):\n    dependencies = {dependencies}\n\n    operations = {operations}\n",
            [plain, members].concat().join("\n"),
            helper.unwrap_or_default(),
        )
    }
}

impl<'p> Upkeep<'_, 'p> {
    /// It runs after the migrations of other apps that hold one of `words`. `at` is where a question is asked.
    pub(super) fn write_migration(
        &mut self,
        migration: Migration<'p>,
        name: &str,
        words: &[&str],
        at: Place,
    ) {
        let history = &migration.history;
        if migration.operations.is_empty() {
            return;
        } else if migration.is_incomplete || history.leaves.len() > 1 {
            self.cx.ask(at, format!("resect cannot write the migration that this needs in {}: run `makemigrations` afterwards", history.folder));
            return;
        }
        let path =
            history.folder.join(&format!("{:04}_{}.py", history.highest_number + 1, name.to_lowercase()));
        let others = history.others_naming(self.cx.program, words);
        let file = self.cx.draft.change.create_file(path);
        self.cx.draft.change.insert(&file, 0.into(), migration.text(&others));
    }
}
