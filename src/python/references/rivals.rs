//! What else has a member of the same name, and so may be the receiver when the receiver is unknown.

use std::cell::OnceCell;

use ruff_python_ast::{AnyNodeRef, Arguments, Expr};

use super::family::{Family, definers_in};
use super::mention::{Mention, mentions, surroundings};
use super::module_values;
use super::reflection;
use super::strings::{Owner, Quoted};
use super::trail::{Hold, Trail};
use crate::python::glance::Glance;
use crate::python::modules::ModuleRef;
use crate::python::scopes::ScopeId;
use crate::python::stdlib::{self, Item};
use crate::python::syntax::nodes::{self, MethodKind};
use crate::python::types::{Class, Function, SourceClass, Types, Value, overload_accepts};
use crate::python::{Module, Program};
use crate::text::{FilePath, TextRange, is_word_char, word_ranges};
use crate::workspace::FileKind;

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
    /// Where the objects get to that make up their attributes.
    inventors: OnceCell<Trail<'t, 'p>>,
}

pub(super) enum Rival<'p> {
    Class(Class<'p>),
    /// Something that is not a class in sight, described for the user.
    Other(String),
}

impl<'t, 'p> Rivals<'t, 'p> {
    pub(super) fn new(types: &'t Types<'p>, family: &'t Family<'p>) -> Self {
        Self { types, family, near: OnceCell::new(), installed: OnceCell::new(), inventors: OnceCell::new() }
    }

    /// The first that `is_possible` lets stand. Installed packages are searched only if it comes to that.
    pub(super) fn find(&self, is_possible: impl Fn(&Rival<'p>) -> bool) -> Option<&Rival<'p>> {
        let near = self.near.get_or_init(|| self.in_project().chain(self.in_standard_library()).collect());
        near.iter()
            .find(|it| is_possible(it))
            .or_else(|| self.installed.get_or_init(|| self.in_packages()).iter().find(|it| is_possible(it)))
    }

    /// Whether `receiver` may be an object whose `__getattr__` answers to names by itself.
    pub(super) fn may_be_inventor(&self, module: &'p Module, receiver: &Expr) -> bool {
        let trail = self.inventors.get_or_init(|| {
            let mut trail = Trail::new(self.types);
            trail.start_at_classes(&self.inventing_classes(), &|_| false);
            trail
        });
        trail.is_lost || trail.reaches(module, receiver, &[Hold::OBJECT])
    }

    fn inventing_classes(&self) -> Vec<SourceClass<'p>> {
        let (types, hook) = (self.types, "__getattr__");
        let modules =
            types.program.modules_passing(&[hook], |text, hit| Glance::at(text, hit).may_follow(&["def"]));
        let invents = |class: &SourceClass<'p>| {
            let forwards = |it: Function<'p>| {
                let lookups = reflection::lookups_within(it.module, it.node.range);
                lookups.iter().any(|lookup| lookup.forwarding_hook().is_some() && !lookup.is_own_only)
            };
            class.member_variable(hook).into_iter().flat_map(Function::all_of).any(|it| !forwards(it))
        };
        let inventors = definers_in(types, &modules, hook).into_iter().filter(invents);
        let all = inventors.flat_map(|it| [&[it][..], &types.subclasses(it)].concat());
        all.filter(|it| !self.family.is_had_by(*it)).collect()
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
            value.class().is_some_and(|it| self.types.is_dynamic(it) && !self.family.may_be_had_by(it))
        };
        match mention {
            Mention::Keyword(call) => self.types.of(module, &call.func).values().iter().any(is_open),
            Mention::Attribute(target, _) if target.ctx.is_store() => {
                self.types.of(module, &target.value).values().iter().any(|value| {
                    matches!(value, Value::Function(..))
                        || value.class().is_some_and(|it| {
                            !self.family.may_be_had_by(it)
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
                let call =
                    surroundings(module, word).0.into_iter().rev().find_map(|it| it.as_expr_call().copied());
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
        let mut files = files.flat_map(|package| program.snapshot.library_files_mentioning(package, &[name]));
        let describe = |path: FilePath| match program.module(&path) {
            Ok(module) => Some(format!(
                "the installed class `{}`",
                definers_in(self.types, &[module], name).pop()?.name()
            )),
            Err(_) => Some(format!("{path}, which cannot be read,")),
        };
        // Only the first is found, so it must stand for the rest, whatever it looks like.
        files.find_map(describe).map(Rival::Other).into_iter().collect()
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
    module_values::find(program, module).into_iter().any(|(user, value)| !is_only_inspected(user, value))
}

/// Whether it is just the owner in `patch.object(module, "name")` and its like, or has a name read on it.
fn is_only_inspected(module: &Module, value: TextRange) -> bool {
    match surroundings(module, value).0[..] {
        [.., AnyNodeRef::ExprAttribute(_)] => true,
        [.., node @ AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_)] => {
            nodes::last_name(&call.func) == Some("dir") || Owner::of_lookup(node).is_some()
        }
        _ => false,
    }
}

/// `io` for `_io`, `xml` for `xml.dom`.
fn public_package(module: &str) -> &str {
    module.trim_start_matches('_').split('.').next().unwrap_or(module)
}

/// Those of the top-level `packages` that some file of the project imports.
fn imported_among(program: &Program, mut packages: Vec<&str>) -> Vec<String> {
    packages.sort_unstable();
    packages.dedup();
    let is_imported = |&package: &&str| {
        let files = program.snapshot.files_mentioning(FileKind::Python, &[package]);
        files.iter().filter_map(|path| program.snapshot.read(path).ok()).any(|source| {
            word_ranges(source.text(), package).any(|hit| Glance::at(source.text(), hit).is_imported())
        })
    };
    packages.into_iter().filter(is_imported).map(str::to_owned).collect()
}
