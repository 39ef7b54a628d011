//! What the standard library defines, from a table that `scripts/tables/stdlib_table.py` makes out of typeshed.
//!
//! `@module` opens a module's section and `@module:Class base;base` a class's; `builtins:` is written `:`.
//! Each line below is `name kind detail`. The kinds are `v` (a value, with its type), `f` (a function, with
//! `least-most=type` for each overload: all the arguments that it needs, and the most that it takes by position),
//! `c` (a class) and `=` (another name for `module:name`). The member `()` is the constructor of a generic class.
//!
//! A type is `module:Class[arguments]`, `a|b`, `None`, `Self`, `?` for any, `$0` for an argument of the
//! class, `#0` for an argument of the call, or `#0*` for the elements of that argument.

use std::sync::LazyLock;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

const TABLE: &str = include_str!("table.txt");

/// What every module has without binding it, and what a class body has.
const IMPLICIT: [&str; 15] = [
    "__name__",
    "__file__",
    "__doc__",
    "__package__",
    "__spec__",
    "__loader__",
    "__path__",
    "__dict__",
    "__builtins__",
    "__annotations__",
    "__cached__",
    "__debug__",
    "__class__",
    "__module__",
    "__qualname__",
];

/// By the name in its header: the rest of the header, and the lines below.
static SECTIONS: LazyLock<FxHashMap<&'static str, (&'static str, &'static str)>> = LazyLock::new(|| {
    let starts: Vec<_> = memmem::find_iter(TABLE.as_bytes(), "\n@").chain([TABLE.len()]).collect();
    let sections = starts.windows(2).map(|pair| {
        let section = &TABLE[pair[0] + 2..pair[1]];
        let (header, lines) = section.split_at(section.find('\n').unwrap_or(section.len()));
        let (name, bases) = header.split_once(' ').unwrap_or((header, ""));
        (name, (bases, lines))
    });
    sections.collect()
});

/// A class of the standard library, as `module:Class`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct StandardClass(&'static str);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Item {
    Value(&'static str),
    Function(&'static str),
    Class(StandardClass),
    Module(&'static str),
}

pub(crate) fn has_module(dotted: &str) -> bool {
    SECTIONS.contains_key(dotted)
}

pub(crate) fn is_builtin(name: &str) -> bool {
    static BUILTINS: LazyLock<FxHashSet<&'static str>> = LazyLock::new(|| {
        let lines = SECTIONS.get("builtins").into_iter().flat_map(|(_, lines)| lines.lines());
        let names = lines.filter_map(|line| Some(line.split_once(' ')?.0));
        // The first two exist only for type checkers.
        names.filter(|name| !matches!(*name, "function" | "ellipsis")).chain(IMPLICIT).collect()
    });
    BUILTINS.contains(name)
}

pub(crate) fn is_module_attribute(name: &str) -> bool {
    IMPLICIT.contains(&name)
}

pub(crate) fn item(module: &str, name: &str) -> Option<Item> {
    entry(if module.is_empty() { "builtins" } else { module }, name)
}

/// The classes that have a member `name`.
pub(crate) fn classes_with_member(name: &str) -> impl Iterator<Item = StandardClass> {
    sections_with(name).into_iter().filter(|section| section.contains(':')).map(StandardClass)
}

/// The modules that define `name`.
pub(crate) fn modules_with(name: &str) -> impl Iterator<Item = &'static str> {
    sections_with(name).into_iter().filter(|section| !section.contains(':'))
}

impl StandardClass {
    pub(crate) const OBJECT: Self = Self(":object");

    /// `path` is `module:Class`.
    pub(crate) fn find(path: &str) -> Option<Self> {
        SECTIONS.get_key_value(path).filter(|_| path.contains(':')).map(|(path, _)| Self(path))
    }

    pub(crate) fn path(self) -> &'static str {
        self.0
    }

    pub(crate) fn module(self) -> &'static str {
        self.0.split(':').next().filter(|module| !module.is_empty()).unwrap_or("builtins")
    }

    pub(crate) fn name(self) -> &'static str {
        self.0.rsplit(':').next().unwrap_or(self.0)
    }

    /// As types.
    pub(crate) fn bases(self) -> impl Iterator<Item = &'static str> {
        SECTIONS
            .get(self.0)
            .into_iter()
            .flat_map(|(bases, _)| bases.split(';'))
            .filter(|base| !base.is_empty())
    }

    /// Not an inherited one.
    pub(crate) fn member(self, name: &str) -> Option<Item> {
        entry(self.0, name)
    }
}

fn entry(section: &str, name: &str) -> Option<Item> {
    let (_, lines) = SECTIONS.get(section)?;
    let is_whole = |&at: &usize| lines[..at].ends_with('\n') && lines[at + name.len()..].starts_with(' ');
    let start = memmem::find_iter(lines.as_bytes(), name).find(is_whole)? + name.len() + 1;
    let line = lines[start..].lines().next().unwrap_or_default();
    let (kind, detail) = line.split_once(' ').unwrap_or((line, ""));
    match (kind, detail.split_once(':')) {
        ("f", _) => Some(Item::Function(detail)),
        ("c", _) => StandardClass::find(detail).map(Item::Class),
        ("=", Some((module, ""))) => Some(Item::Module(module)),
        ("=", Some(target)) if target != (section, name) => {
            item(target.0, target.1).or(Some(Item::Value("?")))
        }
        ("=", _) => Some(Item::Value("?")),
        _ => Some(Item::Value(detail)),
    }
}

fn sections_with(name: &str) -> Vec<&'static str> {
    let needle = format!("\n{name} ");
    let hits = memmem::find_iter(TABLE.as_bytes(), &needle);
    let headers = hits.filter_map(|at| memmem::rfind(&TABLE.as_bytes()[..at], b"\n@"));
    headers.filter_map(|at| TABLE[at + 2..].split([' ', '\n']).next()).collect()
}
