//! What the project's classes do with a member's name, whatever the receiver.

use std::cell::RefCell;
use std::rc::Rc;

use ruff_python_ast::{self as ast, AnyNodeRef};
use rustc_hash::FxHashMap;

use crate::python::scopes::{Binder, Role, ScopeKind};

use crate::python::types::Function;
use crate::python::{Module, Program};
use crate::text::{FilePath, Source, TextRange, word_ranges};
use crate::workspace::FileKind;

/// A name that more files than this define says nothing about one receiver.
const MOST_FILES: usize = 12;

pub(super) struct Members<'p> {
    program: &'p Program,
    mentions: RefCell<FxHashMap<String, Rc<[FilePath]>>>,
    methods: RefCell<FxHashMap<String, Option<Vec<Function<'p>>>>>,
    made_properties: RefCell<FxHashMap<String, bool>>,
}

impl<'p> Members<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        Self {
            program,
            mentions: RefCell::default(),
            methods: RefCell::default(),
            made_properties: RefCell::default(),
        }
    }

    /// The project's methods called `name`; `None` if there are too many to tell.
    pub(super) fn everywhere(&self, name: &str) -> Option<Vec<Function<'p>>> {
        if let Some(known) = self.methods.borrow().get(name) {
            return known.clone();
        }
        let files =
            self.files(name, |source, at| source.text()[..at.start().to_usize()].trim_end().ends_with("def"));
        let modules = files.iter().filter_map(|path| self.program.module(path).ok());
        let found =
            (files.len() <= MOST_FILES).then(|| modules.flat_map(|it| methods_in(it, name)).collect());
        self.methods.borrow_mut().entry(name.to_owned()).or_insert(found).clone()
    }

    /// As [`Self::everywhere`], or if they are too many, those of `module`.
    pub(super) fn nearby(&self, module: &'p Module, name: &str) -> Vec<Function<'p>> {
        self.everywhere(name).unwrap_or_else(|| methods_in(module, name))
    }

    /// Whether it is a method, a constant or what a class body of the project defines.
    pub(super) fn is_defined(&self, name: &str) -> bool {
        let in_class_body = || {
            let files = self.files(name, |source, at| source.opens_line(at.start()));
            let mut modules = files.iter().take(MOST_FILES).filter_map(|path| self.program.module(path).ok());
            modules.any(|module| class_bindings(module, name).next().is_some())
        };
        name.starts_with("__")
            || name.starts_with(char::is_uppercase)
            || super::library::method(name, 1).is_some()
            || self.everywhere(name).is_none_or(|it| !it.is_empty())
            || in_class_body()
    }

    /// Whether a `__getattr__` of the project may be what answers for it, unless it is assigned somewhere.
    pub(super) fn may_be_computed(&self, module: &Module, name: &str) -> bool {
        self.everywhere("__getattr__").is_none_or(|it| !it.is_empty())
            && class_bindings(module, name).next().is_none()
    }

    /// Whether some class makes it by a call such as `property(get, set)`.
    pub(super) fn is_made_property(&self, name: &str) -> bool {
        let makes_one = |source: &Source, at: TextRange| {
            let value = source.text()[at.end().to_usize()..]
                .trim_start()
                .strip_prefix('=')
                .and_then(|it| it.split_once('('));
            source.opens_line(at.start())
                && value.is_some_and(|it| it.0.ends_with("property") && !it.0.contains('\n'))
        };
        let mut known = self.made_properties.borrow_mut();
        *known.entry(name.to_owned()).or_insert_with(|| !self.files(name, makes_one).is_empty())
    }

    /// Whether a class body of `module` assigns it, as it would a descriptor.
    pub(super) fn is_class_attribute(&self, module: &Module, name: &str) -> bool {
        class_bindings(module, name).any(|role| role == Role::Bind(Binder::Assignment))
    }

    /// The files with a mention of `name` that passes `test`. Nothing is parsed to find them.
    pub(super) fn files(&self, name: &str, test: impl Fn(&Source, TextRange) -> bool) -> Vec<FilePath> {
        let snapshot = &self.program.snapshot;
        let mut mentions = self.mentions.borrow_mut();
        let files = mentions
            .entry(name.to_owned())
            .or_insert_with(|| snapshot.files_mentioning(FileKind::Python, &[name]).into());
        let passes = |source: &Source| word_ranges(source.text(), name).any(|at| test(source, at));
        files.iter().filter(|path| snapshot.read(path).is_ok_and(|it| passes(&it))).cloned().collect()
    }
}

pub(super) fn is_constructor(method: &ast::StmtFunctionDef) -> bool {
    matches!(method.name.as_str(), "__init__" | "__new__" | "__post_init__")
}

fn class_bindings<'m>(module: &'m Module, name: &'m str) -> impl Iterator<Item = Role> + 'm {
    let scopes = &module.scopes;
    let occurrences =
        word_ranges(module.source.text(), name).filter_map(|at| scopes.occurrence_at(at.start()));
    occurrences
        .filter(|it| it.role.binds() && scopes.scope(it.scope).kind == ScopeKind::Class)
        .map(|it| it.role)
}

fn methods_in<'p>(module: &'p Module, name: &str) -> Vec<Function<'p>> {
    let scopes = &module.scopes;
    let names = word_ranges(module.source.text(), name).filter_map(|at| scopes.occurrence_at(at.start()));
    names
        .filter(|it| {
            it.role == Role::Bind(Binder::Function) && scopes.scope(it.scope).kind == ScopeKind::Class
        })
        .filter_map(|it| match module.tree().path_to(it.range).pop()? {
            AnyNodeRef::StmtFunctionDef(node) => Some(Function { module, node }),
            _ => None,
        })
        .collect()
}
