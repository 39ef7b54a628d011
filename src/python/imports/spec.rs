//! One imported name apart from its layout, and where isort would put it.

use std::fmt;

use super::Address;
use crate::python::modules::{Meaning, ModuleRef};
use crate::python::scopes::{Import, Occurrence};
use crate::python::{Module, Program, stdlib};
use crate::text::FilePath;

/// `import module as alias`, or `from module import member as alias`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spec {
    pub(crate) module: Address,
    pub(crate) member: Option<String>,
    pub(crate) alias: Option<String>,
}

/// The groups of an import block, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Section {
    Future,
    Standard,
    ThirdParty,
    Project,
    Relative,
}

impl Spec {
    pub(crate) fn of(module: &Module, import: &Import) -> Self {
        Self {
            module: Address::of(import),
            member: import.member.as_ref().map(ToString::to_string),
            alias: import.alias.map(|alias| module.text(alias).to_owned()),
        }
    }

    pub(crate) fn member(module: Address, member: &str) -> Self {
        Self { module, member: Some(member.to_owned()), alias: None }
    }

    pub(crate) fn plain(module: Address) -> Self {
        Self { module, member: None, alias: None }
    }

    /// Binds the module under its last name: `import a`, or `from a import b`.
    pub(crate) fn module_itself(module: Address) -> Self {
        match module.split_last() {
            Some((package, name)) => Self::member(package, name),
            None => Self::plain(module),
        }
    }

    /// The same import, binding `name`.
    #[must_use]
    pub(crate) fn named(self, name: &str) -> Self {
        let is_natural = self.member.as_deref().unwrap_or(&self.module.dotted) == name;
        Self { alias: (!is_natural).then(|| name.to_owned()), ..self }
    }

    /// `from module import name as name`, which tells tools that the name is there for others.
    #[must_use]
    pub(crate) fn re_exported(self) -> Self {
        Self { alias: self.member.clone(), ..self }
    }

    pub(crate) fn bound_name(&self) -> &str {
        let top = || self.module.parts().next().unwrap_or_default();
        self.alias.as_deref().or(self.member.as_deref()).unwrap_or_else(top)
    }

    /// How code refers to what is imported: all of `a.b` after `import a.b`.
    pub(crate) fn spelling(&self) -> &str {
        self.alias.as_deref().or(self.member.as_deref()).unwrap_or(&self.module.dotted)
    }

    /// `import a.b` and `import a.c` both bind `a`, and mean the same by it.
    pub(crate) fn binds_top_package(&self) -> bool {
        self.member.is_none() && self.alias.is_none()
    }

    /// Whether both bind the same name to the same thing in `importer`, however they name the module.
    pub(crate) fn is_same(&self, other: &Self, program: &Program, importer: &FilePath) -> bool {
        (&self.member, self.spelling()) == (&other.member, other.spelling())
            && self.module.resolve(program, importer) == other.module.resolve(program, importer)
    }

    /// What its name means in `importer`, with imports followed.
    pub(crate) fn meaning<'p>(&self, program: &'p Program, importer: &FilePath) -> Meaning<'p> {
        match &self.member {
            Some(member) => {
                program.follow(program.module_attribute(&self.module.resolve(program, importer), member))
            }
            None if self.alias.is_some() => Meaning::Module(self.module.resolve(program, importer)),
            None => Meaning::Module(program.find_module(importer, 0, self.bound_name())),
        }
    }

    /// The statement up to its names.
    pub(super) fn head(&self) -> String {
        self.member.as_ref().map_or_else(|| "import ".to_owned(), |_| format!("from {} import ", self.module))
    }

    /// What stands after `import`.
    pub(crate) fn entry(&self) -> String {
        let name = self.member.as_deref().unwrap_or(&self.module.dotted);
        self.alias.as_ref().map_or_else(|| name.to_owned(), |alias| format!("{name} as {alias}"))
    }

    pub(super) fn section(&self, program: &Program, importer: &FilePath) -> Section {
        let top = self.module.parts().next().unwrap_or_default();
        if self.module.level > 0 {
            return Section::Relative;
        }
        match program.find_module(importer, 0, top) {
            _ if top == "__future__" => Section::Future,
            ModuleRef::File(path) if path.is_in_project() => Section::Project,
            ModuleRef::Namespace(folders) if folders.iter().any(FilePath::is_in_project) => Section::Project,
            ModuleRef::OneOf(_) => Section::Project,
            _ if stdlib::has_module(top) => Section::Standard,
            _ => Section::ThirdParty,
        }
    }

    /// The order of statements of one kind within a section.
    pub(super) fn rank(&self) -> impl Ord + use<> {
        let member = self.member.as_deref().map(member_rank);
        (std::cmp::Reverse(self.module.level), self.module.dotted.to_lowercase(), member)
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.head(), self.entry())
    }
}

impl Import {
    /// The name that it binds; `None` for a star.
    pub(crate) fn binding<'m>(&self, module: &'m Module) -> Option<&'m Occurrence> {
        module.scopes.occurrence_at(self.alias.unwrap_or(self.imported).start())
    }
}

/// Order by type: constants, then classes, then the rest.
pub(crate) fn member_rank(name: &str) -> (u8, String) {
    let is_constant =
        name.len() > 1 && name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
    let kind = if is_constant { 0 } else { 2 - u8::from(name.starts_with(char::is_uppercase)) };
    (kind, name.to_lowercase())
}
