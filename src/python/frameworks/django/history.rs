//! What an app's migrations say its models are, as the source code that they say it in.

use std::collections::BTreeMap;

use ruff_python_ast::{self as ast, Expr};

use super::is_migration;
use super::models::{classes_of, label_of_app};
use crate::python::frameworks::ClassVariable;
use crate::python::syntax::nodes;
use crate::python::{Module, Program};
use crate::text::FilePath;

/// An expression of a migration.
pub(crate) type Written<'p> = (&'p Module, &'p Expr);

pub(crate) struct History<'p> {
    pub(crate) folder: FilePath,
    pub(crate) label: String,
    /// Those that no other depends on. More than one have to be merged first.
    pub(crate) leaves: Vec<&'p Module>,
    /// By their names in lower case.
    pub(crate) models: BTreeMap<String, ModelState<'p>>,
    pub(crate) highest_number: u32,
}

#[derive(Clone, Default)]
pub(crate) struct ModelState<'p> {
    pub(crate) fields: BTreeMap<String, Written<'p>>,
    pub(crate) options: BTreeMap<String, Written<'p>>,
    /// Indexes and constraints, by their names.
    pub(crate) indexes: BTreeMap<String, Written<'p>>,
}

struct Migration<'p> {
    module: &'p Module,
    dependencies: Vec<&'p str>,
    replaces: Vec<&'p str>,
    operations: Option<&'p Expr>,
}

impl<'p> History<'p> {
    /// `None` if the app has no migrations.
    pub(crate) fn of(program: &'p Program, app: &FilePath) -> Option<Self> {
        let (folder, label) = (app.join("migrations"), label_of_app(program, app)?);
        let mut files = program.snapshot.files_below(&folder);
        files.retain(|path| path.extension() == "py" && path.parent().as_ref() == Some(&folder));
        let all: Vec<_> = program
            .modules(&files)
            .ok()?
            .into_iter()
            .filter_map(|module| Migration::of(module, &label))
            .collect();
        // A squashed migration stands for those that it replaces.
        let current = |name: &'p str| {
            all.iter().find(|other| other.replaces.contains(&name)).map_or(name, Migration::name)
        };
        let mut waiting: Vec<_> =
            all.iter().filter(|migration| current(migration.name()) == migration.name()).collect();
        let needs = |later: &Migration<'p>, earlier: &Migration<'p>| {
            later.name() != earlier.name()
                && later.dependencies.iter().any(|&name| current(name) == earlier.name())
        };
        let leaves = waiting
            .iter()
            .filter(|leaf| !waiting.iter().any(|other| needs(other, leaf)))
            .map(|leaf| leaf.module)
            .collect();
        let numbers = all.iter().filter_map(|migration| migration.name().split('_').next()?.parse().ok());
        let mut history = Self {
            folder,
            label,
            leaves,
            models: BTreeMap::new(),
            highest_number: numbers.max().unwrap_or(0),
        };
        while let Some(next) =
            waiting.iter().position(|ready| !waiting.iter().any(|other| needs(ready, other)))
        {
            let migration = waiting.remove(next);
            migration.operations.into_iter().for_each(|list| history.replay(migration.module, list));
        }
        (!history.leaves.is_empty()).then_some(history)
    }

    /// Those of the other apps whose migrations hold one of `words`, and so have to run before that name goes.
    pub(crate) fn others_naming(&self, program: &'p Program, words: &[&str]) -> Vec<Self> {
        let files = program
            .files_where(words, |text, _| crate::text::mentions(text, &self.label))
            .into_iter()
            .filter(is_migration);
        let mut apps: Vec<_> = files
            .filter_map(|path| path.parent().filter(|folder| *folder != self.folder)?.parent())
            .collect();
        apps.dedup();
        apps.iter().filter_map(|app| Self::of(program, app)).collect()
    }

    fn replay(&mut self, module: &'p Module, operations: &'p Expr) {
        for call in items(operations).iter().filter_map(Expr::as_call_expr) {
            self.apply(module, call);
        }
    }

    fn apply(&mut self, module: &'p Module, call: &'p ast::ExprCall) -> Option<()> {
        let value = |keyword, position| call.arguments.find_argument_value(keyword, position);
        let text = |keyword, position| Some(nodes::string_value(value(keyword, position)?)?.to_owned());
        let operation = nodes::last_name(&call.func)?;
        match operation {
            "SeparateDatabaseAndState" => self.replay(module, value("state_operations", 1)?),
            "RunSQL" => self.replay(module, value("state_operations", 2)?),
            "CreateModel" => {
                let pairs = items(value("fields", 1)?).iter().filter_map(|pair| match items(pair) {
                    [name, field] => Some((nodes::string_value(name)?.to_owned(), (module, field))),
                    _ => None,
                });
                let options = entries(module, value("options", 2));
                let listed = ["indexes", "constraints"]
                    .iter()
                    .filter_map(|key| options.get(*key))
                    .flat_map(|(_, list)| items(list));
                let indexes =
                    listed.filter_map(|index| Some((index_name(index)?, (module, index)))).collect();
                self.models.insert(
                    text("name", 0)?.to_lowercase(),
                    ModelState { fields: pairs.collect(), options, indexes },
                );
            }
            "DeleteModel" => drop(self.models.remove(&text("name", 0)?.to_lowercase())),
            "RenameModel" => {
                let state = self.models.remove(&text("old_name", 0)?.to_lowercase())?;
                self.models.insert(text("new_name", 1)?.to_lowercase(), state);
            }
            "AlterModelOptions" => {
                self.models.get_mut(&text("name", 0)?.to_lowercase())?.options =
                    entries(module, value("options", 1));
            }
            _ => {
                let model = self.models.get_mut(&text("model_name", 0)?.to_lowercase())?;
                match operation {
                    "AddField" | "AlterField" => {
                        model.fields.insert(text("name", 1)?, (module, value("field", 2)?))
                    }
                    "RemoveField" => model.fields.remove(&text("name", 1)?),
                    "RenameField" => {
                        let field = model.fields.remove(&text("old_name", 1)?)?;
                        model.fields.insert(text("new_name", 2)?, field)
                    }
                    "AddIndex" | "AddIndexConcurrently" | "AddConstraint" => {
                        let index = value("index", 1).or_else(|| value("constraint", 1))?;
                        model.indexes.insert(index_name(index)?, (module, index))
                    }
                    "RemoveIndex" | "RemoveIndexConcurrently" | "RemoveConstraint" => {
                        model.indexes.remove(&text("name", 1)?)
                    }
                    // Its source has the old name, so it cannot be written again.
                    "RenameIndex" => model.indexes.remove(&text("old_name", 2)?),
                    _ => None,
                };
            }
        }
        Some(())
    }
}

impl<'p> Migration<'p> {
    fn of(module: &'p Module, label: &str) -> Option<Self> {
        let class = classes_of(module).find(|class| class.name() == "Migration")?;
        let value = |name| ClassVariable::own(class, name)?.value;
        let own = |list: Option<&'p Expr>| {
            let pairs = list.map(items).unwrap_or_default().iter().filter_map(|pair| match items(pair) {
                [app, name] if nodes::string_value(app) == Some(label) => nodes::string_value(name),
                _ => None,
            });
            pairs.collect()
        };
        Some(Self {
            module,
            dependencies: own(value("dependencies")),
            replaces: own(value("replaces")),
            operations: value("operations"),
        })
    }

    fn name(&self) -> &'p str {
        self.module.path().stem()
    }
}

fn items(sequence: &Expr) -> &[Expr] {
    match sequence {
        Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => elts,
        _ => &[],
    }
}

fn entries<'p>(module: &'p Module, table: Option<&'p Expr>) -> BTreeMap<String, Written<'p>> {
    let all = table.and_then(Expr::as_dict_expr).into_iter().flatten();
    all.filter_map(|entry| {
        Some((nodes::string_value(entry.key.as_ref()?)?.to_owned(), (module, &entry.value)))
    })
    .collect()
}

fn index_name(index: &Expr) -> Option<String> {
    Some(crate::python::frameworks::keyword_text(index.as_call_expr()?, "name")?.to_owned())
}
