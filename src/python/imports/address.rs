//! How one file names another module in an import: absolutely or relatively.

use std::fmt;

use crate::python::modules::ModuleRef;
use crate::python::scopes::Import;
use crate::python::{Module, Program};
use crate::report::{Code, Refusal};
use crate::text::FilePath;

/// `a.b` or `..a.b`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    /// The number of leading dots.
    pub(crate) level: u32,
    pub(crate) dotted: String,
}

impl Address {
    pub(crate) fn parse(text: &str) -> Self {
        let dotted = text.trim_start_matches('.');
        Self { level: (text.len() - dotted.len()) as u32, dotted: dotted.to_owned() }
    }

    pub(crate) fn of(import: &Import) -> Self {
        Self { level: import.level, dotted: import.module.to_string() }
    }

    /// How `importer` names the project's file `path`, which need not exist yet. It is relative if that is
    /// wanted and the two share a package.
    pub(crate) fn of_file(
        program: &Program,
        path: &FilePath,
        importer: &FilePath,
        relative: bool,
    ) -> Result<Self, Refusal> {
        let absolute = program.module_name(path, importer).map(|name| Self::parse(&name));
        let nearby =
            (relative || absolute.is_none()).then(|| Self::relative(program, path, importer)).flatten();
        nearby.or(absolute).ok_or_else(|| {
            let message = format!(
                "{importer} cannot import {path}: its path is not a module name, or another module has that \
                 name; choose another file"
            );
            Refusal::new(Code::InvalidName, message)
        })
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &str> {
        self.dotted.split('.').filter(|part| !part.is_empty())
    }

    /// The package and the last name. `None` for a top-level module and for bare dots.
    pub(crate) fn split_last(&self) -> Option<(Self, &str)> {
        let (package, name) = self.dotted.rsplit_once('.').unwrap_or(("", &self.dotted));
        let is_split = !name.is_empty() && (self.level > 0 || !package.is_empty());
        is_split.then(|| (Self { level: self.level, dotted: package.to_owned() }, name))
    }

    pub(crate) fn child(&self, name: &str) -> Self {
        Self { level: self.level, dotted: self.parts().chain([name]).collect::<Vec<_>>().join(".") }
    }

    /// The first `count` names.
    pub(crate) fn prefix(&self, count: usize) -> Self {
        Self { level: self.level, dotted: self.parts().take(count).collect::<Vec<_>>().join(".") }
    }

    /// Whether `level` leading dots stay inside the top package of `importer`.
    pub(crate) fn reaches_package(program: &Program, importer: &FilePath, level: u32) -> bool {
        let folder = std::iter::successors(importer.parent(), FilePath::parent).nth(level as usize - 1);
        let is_regular = |folder: FilePath| {
            ["__init__.py", "__init__.pyi"].iter().any(|it| program.snapshot.is_file(&folder.join(it)))
        };
        let is_deep = |name: String| {
            name.split('.').count() + usize::from(importer.stem() == "__init__") > level as usize
        };
        folder.is_some_and(is_regular)
            || program.module_name(importer, &FilePath::new("_.py")).is_some_and(is_deep)
    }

    pub(crate) fn resolve(&self, program: &Program, importer: &FilePath) -> ModuleRef {
        program.find_module(importer, self.level, &self.dotted)
    }

    fn relative(program: &Program, path: &FilePath, importer: &FilePath) -> Option<Self> {
        let mut folders = std::iter::successors(importer.parent(), FilePath::parent).zip(1..);
        let (shared, level) = folders.find(|(folder, _)| path.below(folder).is_some())?;
        if !Self::reaches_package(program, importer, level) {
            return None;
        }
        let stem = path.below(&shared)?.rsplit_once('.')?.0;
        let dotted = stem.split('/').filter(|&part| part != "__init__").collect::<Vec<_>>().join(".");
        let address = Self { level, dotted };
        let is_spellable = address.parts().all(super::is_module_name);
        is_spellable.then_some(address)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", ".".repeat(self.level as usize), self.dotted)
    }
}

/// Whether the file mostly imports from its own package relatively. `None` if it imports nothing from it.
pub(super) fn prefers_relative(program: &Program, module: &Module) -> Option<bool> {
    let name = program.module_name(module.path(), module.path()).unwrap_or_default();
    let own =
        |import: &&Import| import.level > 0 || import.module.split('.').next() == name.split('.').next();
    let votes = module.scopes.imports.iter().filter(own).map(|import| if import.level > 0 { 1 } else { -1 });
    votes.reduce(|sum: i32, vote| sum + vote).map(|balance| balance > 0)
}
