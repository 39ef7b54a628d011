//! What else has a member of the same name, and so may be the receiver when the receiver is unknown.

use std::cell::OnceCell;

use ruff_python_ast::{AnyNodeRef, Arguments};

use super::family::{Family, definers_in};
use super::mention::{Mention, mentions, surroundings};
use super::strings::{Owner, Quoted};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Role, ScopeId, Setting};
use crate::python::stdlib::{self, Item};
use crate::python::syntax::nodes::{self, MethodKind};
use crate::python::types::{Class, Function, Types, Value, overload_accepts};
use crate::python::{Module, Program};
use crate::text::{FilePath, TextRange, is_word_char};

/// Objects of these modules reach a program that never imports them.
const EVERYWHERE: [&str; 11] = [
    "builtins",
    "typing",
    "collections_abc",
    "collections",
    "types",
    "io",
    "os",
    "pathlib",
    "re",
    "datetime",
    "typeshed",
];

pub(super) struct Rivals<'t, 'p> {
    types: &'t Types<'p>,
    family: &'t Family<'p>,
    near: OnceCell<Vec<Rival<'p>>>,
    installed: OnceCell<Vec<Rival<'p>>>,
}

pub(super) enum Rival<'p> {
    Class(Class<'p>),
    /// Something that is not a class in sight, described for the user.
    Other(String),
}

impl<'t, 'p> Rivals<'t, 'p> {
    pub(super) fn new(types: &'t Types<'p>, family: &'t Family<'p>) -> Self {
        Self { types, family, near: OnceCell::new(), installed: OnceCell::new() }
    }

    /// The first that `is_possible` lets stand. Installed packages are searched only if it comes to that.
    pub(super) fn find(&self, is_possible: impl Fn(&Rival<'p>) -> bool) -> Option<&Rival<'p>> {
        let near = self.near.get_or_init(|| self.in_project().chain(self.in_standard_library()).collect());
        near.iter()
            .find(|it| is_possible(it))
            .or_else(|| self.installed.get_or_init(|| self.in_packages()).iter().find(|it| is_possible(it)))
    }

    fn in_project(&self) -> impl Iterator<Item = Rival<'p>> {
        let name = &self.family.name;
        let classes = self.family.outsiders.iter().map(|&class| Rival::Class(class.into()));
        let others = self.family.modules.iter().filter_map(move |&module| {
            let is_global = module.scopes.bound_in(ScopeId::MODULE, name).is_some();
            if is_global && is_used_as_value(self.types.program, &ModuleRef::File(module.path().clone())) {
                return Some(Rival::Other(format!("the module {}", module.path())));
            }
            let (word, _) = mentions(module, name)
                .find(|(word, mention)| self.makes_attribute(module, *word, mention))?;
            Some(Rival::Other(format!("the object made at {}", module.place(word))))
        });
        classes.chain(others)
    }

    /// Whether an object that no class statement describes gets the attribute here.
    fn makes_attribute(&self, module: &'p Module, word: TextRange, mention: &Mention<'p>) -> bool {
        let is_open = |value: &Value<'p>| {
            value
                .class()
                .is_some_and(|it| self.types.is_dynamic(it) && !self.family.may_be_had_by(self.types, it))
        };
        match mention {
            Mention::Keyword(call) => self.types.of(module, &call.func).values().iter().any(is_open),
            Mention::Attribute(target, _) if target.ctx.is_store() => {
                self.types.of(module, &target.value).values().iter().any(|value| {
                    matches!(value, Value::Function(..))
                        || value.class().is_some_and(|it| {
                            !self.family.may_be_had_by(self.types, it)
                                && self.types.definers(it, &self.family.name).is_empty()
                        })
                })
            }
            Mention::Quoted(quoted) => {
                let makers = [
                    "namedtuple",
                    "NamedTuple",
                    "make_dataclass",
                    "Enum",
                    "IntEnum",
                    "type",
                    "add_argument",
                    "add_option",
                ];
                let call = surroundings(module, word)
                    .0
                    .into_iter()
                    .rev()
                    .take(6)
                    .find_map(|it| it.as_expr_call().copied());
                !matches!(quoted, Quoted::Example { .. })
                    && call.and_then(|it| nodes::last_name(&it.func)).is_some_and(|it| makers.contains(&it))
            }
            _ => false,
        }
    }

    fn in_standard_library(&self) -> impl Iterator<Item = Rival<'p>> {
        let (program, name) = (self.types.program, &self.family.name);
        let classes: Vec<_> =
            stdlib::classes_with_member(name).map(|it| (public_package(it.module()), it)).collect();
        let modules: Vec<_> =
            stdlib::modules_with(name).filter(|it| !it.starts_with('_') && *it != "builtins").collect();
        let packages =
            classes.iter().map(|(package, _)| *package).chain(modules.iter().map(|it| public_package(it)));
        let used = imported_among(program, packages.filter(|it| !EVERYWHERE.contains(it)).collect());
        let is_used = |package: &str| EVERYWHERE.contains(&package) || used.iter().any(|it| it == package);
        let classes = classes
            .into_iter()
            .filter(|(package, _)| is_used(package))
            .map(|(_, it)| Rival::Class(Class::Standard(it)));
        let modules = modules.into_iter().filter(|it| {
            is_used(public_package(it)) && is_used_as_value(program, &ModuleRef::Standard((*it).to_owned()))
        });
        classes
            .chain(modules.map(|it| Rival::Other(format!("the module `{it}`"))))
            .collect::<Vec<_>>()
            .into_iter()
    }

    fn in_packages(&self) -> Vec<Rival<'p>> {
        let (program, name) = (self.types.program, &self.family.name);
        let folders = program
            .environment()
            .site_packages
            .iter()
            .filter_map(|folder| std::fs::read_dir(folder.as_str()).ok());
        let installed: Vec<_> =
            folders.flatten().filter_map(|entry| FilePath::from_native(&entry.ok()?.path())).collect();
        let used = imported_among(
            program,
            installed.iter().map(FilePath::stem).filter(|it| it.chars().all(is_word_char)).collect(),
        );
        let files = installed.iter().filter(|it| used.iter().any(|name| name == it.stem()));
        let files = files.flat_map(|package| program.snapshot.library_files_mentioning(package, &[name]));
        let mut modules = files.filter_map(|path| program.module(&path).ok());
        let first = modules.find_map(|module| definers_in(self.types, &[module], name).pop());
        // Only the first is found, so it must stand for the rest, whatever it looks like.
        first
            .map(|class| Rival::Other(format!("the installed class `{}`", class.name())))
            .into_iter()
            .collect()
    }
}

impl<'p> Rival<'p> {
    pub(super) fn describe(&self) -> String {
        match self {
            Self::Class(class) => format!("`{}`", class.name()),
            Self::Other(description) => description.clone(),
        }
    }
}

/// Whether the member `name` that `class` defines can be called so. A method may also be called on its class.
pub(super) fn accepts(class: Class<'_>, name: &str, arguments: &Arguments) -> bool {
    match class {
        Class::Standard(class) => match class.member(name) {
            Some(Item::Function(overloads)) => overloads.split(';').any(|it| overload_accepts(it, arguments)),
            _ => true,
        },
        Class::Source(class) => class.member_variable(name).is_none_or(|variable| {
            let functions: Vec<_> = Function::all_of(variable).collect();
            let is_plain = |it: &Function<'_>| {
                it.node.decorator_list.is_empty()
                    || MethodKind::of(it.node) != MethodKind::Instance && it.node.decorator_list.len() == 1
            };
            functions.len() < variable.bindings().count()
                || functions.iter().any(|it| {
                    !is_plain(it)
                        || it.accepts(arguments, it.receiver().is_some())
                        || it.accepts(arguments, false)
                })
        }),
    }
}

/// Whether the project passes the module around, so that any receiver may be it.
pub(super) fn is_used_as_value(program: &Program, module: &ModuleRef) -> bool {
    let name = match module {
        ModuleRef::File(path) if path.stem() == "__init__" => path.rsplit('/').nth(1).unwrap_or_default(),
        ModuleRef::File(path) => path.stem(),
        ModuleRef::Standard(dotted) => dotted.rsplit('.').next().unwrap_or(dotted),
        _ => return false,
    };
    let importers = program.modules_where(&[name], |text, hit| {
        let line = text[..hit.start().to_usize()].rsplit('\n').next().unwrap_or_default();
        line.contains("import ") || line.trim().is_empty()
    });
    importers.into_iter().any(|importer| {
        let scopes = &importer.scopes;
        let imports =
            scopes.imports.iter().filter(|it| importer.text(it.imported).rsplit('.').next() == Some(name));
        let mut reads = imports
            .filter_map(|it| Variable::at(importer, it.alias.unwrap_or(it.imported)))
            .flat_map(|variable| {
                let reads =
                    variable.occurrences().filter(|it| it.role == Role::Read && it.setting == Setting::Code);
                reads.map(move |read| (variable, read.range))
            });
        reads.any(|(variable, read)| {
            let rest = &importer.source.text()[read.start().to_usize()..];
            let dotted =
                &rest[..rest.len() - rest.trim_start_matches(|it| is_word_char(it) || it == '.').len()];
            let is_it = if dotted.contains('.') {
                dotted.rsplit('.').next() == Some(name) && variable.name() != name
            } else {
                program.meaning(variable) == Meaning::Module(module.clone())
            };
            is_it && !is_only_inspected(importer, read)
        })
    })
}

/// Whether it is just the owner in `patch.object(module, "name")` and its like.
fn is_only_inspected(module: &Module, read: TextRange) -> bool {
    let mut around = surroundings(module, read)
        .0
        .into_iter()
        .rev()
        .filter(|it| !matches!(it, AnyNodeRef::ExprAttribute(_)));
    around.nth(1).is_some_and(|node| {
        let is_listed = node.as_expr_call().is_some_and(|it| nodes::last_name(&it.func) == Some("dir"));
        is_listed || Owner::of_lookup(node).is_some()
    })
}

/// `io` for `_io`, `xml` for `xml.dom`.
fn public_package(module: &str) -> &str {
    module.trim_start_matches('_').split('.').next().unwrap_or(module)
}

/// Those of the top-level `packages` that some file of the project imports.
fn imported_among(program: &Program, mut packages: Vec<&str>) -> Vec<String> {
    packages.sort_unstable();
    packages.dedup();
    let used = std::sync::Mutex::new(Vec::new());
    for some in packages.chunks(32) {
        program.files_where(some, |text, hit| {
            let line = text[..hit.start().to_usize()].rsplit('\n').next().unwrap_or_default().trim_start();
            if let (true, Ok(mut used)) = (line == "from " || line.starts_with("import "), used.lock()) {
                used.push(text[hit].to_owned());
            }
            false
        });
    }
    used.into_inner().unwrap_or_default()
}
