//! What the project's classes do with a member's name, whatever the receiver.

use std::cell::RefCell;
use std::rc::Rc;

use ruff_python_ast::{self as ast, AnyNodeRef};
use rustc_hash::FxHashMap;

use crate::python::scopes::{Binder, Role, ScopeKind};
use crate::python::syntax::nodes;
use crate::python::types::Function;
use crate::python::{Module, Program};
use crate::text::{FilePath, Ranged, Source, TextRange, word_ranges};
use crate::workspace::FileKind;

/// A name that more files than this define says nothing about one receiver.
const MOST_FILES: usize = 12;

pub(super) struct Members<'p> {
    program: &'p Program,
    mentions: RefCell<FxHashMap<String, Rc<[FilePath]>>>,
    methods: RefCell<FxHashMap<String, Option<Vec<Function<'p>>>>>,
    stores: RefCell<FxHashMap<String, Stores>>,
}

/// Where the project assigns an attribute.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stores {
    Nowhere,
    InConstructors,
    Anywhere,
}

impl<'p> Members<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        Self {
            program,
            mentions: RefCell::default(),
            methods: RefCell::default(),
            stores: RefCell::default(),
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

    /// Whether the project assigns or deletes the attribute after an object is constructed.
    pub(super) fn is_reassigned(&self, name: &str) -> bool {
        self.stores(name) == Stores::Anywhere
    }

    /// Whether the attribute is the project's, and keeps the value that it starts with.
    pub(super) fn is_fixed(&self, name: &str) -> bool {
        match self.stores(name) {
            Stores::Anywhere => false,
            Stores::InConstructors => true,
            Stores::Nowhere => {
                let opens_line = |source: &Source, at: TextRange| source.opens_line(at.start());
                let files = self.files(name, opens_line);
                let mut modules =
                    files.iter().take(MOST_FILES).filter_map(|path| self.program.module(path).ok());
                name.starts_with("__")
                    || name.starts_with(char::is_uppercase)
                    || self.everywhere(name).is_none_or(|it| !it.is_empty())
                    || modules.any(|module| class_bindings(module, name).next().is_some())
            }
        }
    }

    /// Whether the project has such a member, so that `__getattr__` is not what answers.
    pub(super) fn is_declared(&self, module: &Module, name: &str) -> bool {
        self.everywhere("__getattr__").is_some_and(|it| it.is_empty())
            || class_bindings(module, name).next().is_some()
            || self.stores(name) != Stores::Nowhere
    }

    /// Whether a class body of `module` assigns it, as it would a descriptor.
    pub(super) fn is_class_attribute(&self, module: &Module, name: &str) -> bool {
        class_bindings(module, name).any(|role| role == Role::Bind(Binder::Assignment))
    }

    fn stores(&self, name: &str) -> Stores {
        if let Some(&known) = self.stores.borrow().get(name) {
            return known;
        }
        let mut found = Stores::Nowhere;
        for path in self.files(name, may_be_store) {
            let module = self.program.module(&path);
            found = found.max(module.map_or(Stores::Anywhere, |module| stores_in(module, name)));
            if found == Stores::Anywhere {
                break;
            }
        }
        self.stores.borrow_mut().insert(name.to_owned(), found);
        found
    }

    /// The files with a mention of `name` that passes `test`. Nothing is parsed to find them.
    fn files(&self, name: &str, test: impl Fn(&Source, TextRange) -> bool) -> Vec<FilePath> {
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

/// Whether the text around a name looks like `a.name = `, `del a.name` or `setattr(a, "name", `.
fn may_be_store(source: &Source, name: TextRange) -> bool {
    let before = &source[TextRange::new(source.line_start(name.start()), name.start())];
    let after = source[TextRange::new(name.end(), source.line_end(name.end()))].trim_start();
    let is_target = after.contains('=') && !after.starts_with(['(', '.', '['])
        || ["del ", "for ", " as "].iter().any(|keyword| before.contains(keyword));
    before.ends_with('.') && is_target || before.contains("setattr") && before.ends_with(['"', '\''])
}

fn stores_in(module: &Module, name: &str) -> Stores {
    let mentions = word_ranges(module.source.text(), name).filter(|at| may_be_store(&module.source, *at));
    let stores = mentions.map(|at| {
        let path = module.tree().path_to(at);
        let attribute = match path.last() {
            Some(AnyNodeRef::ExprAttribute(it)) if !it.ctx.is_load() => it,
            Some(AnyNodeRef::StringLiteral(it)) if *it.value == *name => return Stores::Anywhere,
            _ => return Stores::Nowhere,
        };
        let function = path.iter().rev().find_map(|node| node.as_stmt_function_def());
        let constructor = function.filter(|it| is_constructor(it));
        let receiver = constructor.and_then(|it| nodes::positional(&it.parameters).next());
        let owner = module.text(attribute.value.range());
        let is_newborn = receiver.is_some_and(|it| it.name().as_str() == owner);
        if is_newborn { Stores::InConstructors } else { Stores::Anywhere }
    });
    stores.max().unwrap_or(Stores::Nowhere)
}
