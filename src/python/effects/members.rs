//! What the project's classes do with a member's name, whatever the receiver.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use rustc_hash::FxHashMap;

use super::acting;
use crate::analysis::Limit;
use crate::python::glance::Glance;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Binder, Occurrence, Role, ScopeKind};
use crate::python::syntax::{names, nodes, skim};

use crate::python::types::Function;
use crate::python::{Module, Program};
use crate::text::{FilePath, Source, TextRange, word_ranges};
use crate::workspace::Test;

type Assigners = Rc<[(FilePath, String)]>;

/// A name that more files than this define says nothing about one receiver.
const MOST_FILES: Limit = Limit::new(12);
/// With more files than this whose property or special method of one name may act, using it may do anything.
const MOST_FILES_THAT_ACT: Limit = Limit::new(40);

pub(super) struct Members<'p> {
    program: &'p Program,
    methods: RefCell<FxHashMap<String, Option<Vec<Function<'p>>>>>,
    decorated: RefCell<FxHashMap<String, Option<Vec<Function<'p>>>>>,
    acting: RefCell<FxHashMap<String, Option<Vec<Function<'p>>>>>,
    assigners: RefCell<FxHashMap<String, Assigners>>,
}

impl<'p> Members<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        Self {
            program,
            methods: RefCell::default(),
            decorated: RefCell::default(),
            acting: RefCell::default(),
            assigners: RefCell::default(),
        }
    }

    /// The project's methods called `name`; `None` if there are too many to tell.
    pub(super) fn everywhere(&self, name: &str) -> Option<Vec<Function<'p>>> {
        remembered(&self.methods, name, || {
            self.methods_in_files(name, MOST_FILES, |text, at| skim::may_follow(text, at, "def"))
        })
    }

    /// Those of them that have a decorator.
    pub(super) fn decorated(&self, name: &str) -> Option<Vec<Function<'p>>> {
        let may_be_decorated = |text: &str, at: TextRange| {
            skim::may_follow(text, at, "def") && {
                let above = text[..at.start().to_usize()].lines().rev().skip(1).map(str::trim_start);
                above.take_while(|line| !line.starts_with("def ")).any(|line| line.contains('@'))
            }
        };
        remembered(&self.decorated, name, || {
            self.methods_in_files(name, MOST_FILES_THAT_ACT, may_be_decorated)
        })
    }

    /// Those of them that may do more than compute their result.
    pub(super) fn acting(&self, name: &str) -> Option<Vec<Function<'p>>> {
        remembered(&self.acting, name, || {
            let mut methods = self.methods_in_files(name, MOST_FILES_THAT_ACT, acting::may_act)?;
            methods.retain(|method| acting::statements(method.node).next().is_some());
            Some(methods)
        })
    }

    /// Whether it is known to be a method, a constant or what a class body of the project defines.
    pub(super) fn is_defined(&self, name: &str) -> bool {
        let in_class_body = || {
            let files = self.files(name, opens_statement);
            let mut modules =
                files.iter().take(MOST_FILES.get()).filter_map(|path| self.program.module(path).ok());
            modules.any(|module| self.is_in_class_of(module, name))
        };
        name.starts_with("__")
            || name.starts_with(char::is_uppercase)
            || super::library::method(name, 1).is_some()
            || self.everywhere(name).is_none_or(|it| !it.is_empty())
            || in_class_body()
    }

    /// Whether a class body of `module` binds it.
    pub(super) fn is_in_class_of(&self, module: &Module, name: &str) -> bool {
        class_bindings(module, name).next().is_some()
    }

    /// Whether some class makes it by a call such as `property(get, set)`.
    pub(super) fn is_made_property(&self, name: &str) -> bool {
        !self.made_by(name, |callee| callee.ends_with("property")).is_empty()
    }

    /// The callees of the calls that a class body assigns to `name`, if `suits` accepts their last name.
    pub(super) fn made_by(&self, name: &str, suits: impl Fn(&str) -> bool) -> Vec<(&'p Module, &'p Expr)> {
        let assigners = self.assigners(name);
        let mut files: Vec<_> =
            assigners.iter().filter(|(_, callee)| suits(callee)).map(|(path, _)| path).collect();
        files.dedup();
        let mut found = Vec::new();
        for module in files.into_iter().filter_map(|path| self.program.module(path).ok()) {
            let values = class_bindings(module, name)
                .filter_map(|it| nodes::assigned_value(&module.tree().path_to(it.range)));
            let callees = values.filter_map(|value| Some(&*value.as_call_expr()?.func));
            found
                .extend(callees.filter(|it| nodes::last_name(it).is_some_and(&suits)).map(|it| (module, it)));
        }
        found
    }

    /// The files with a mention of `name` that passes `test`. Nothing is parsed to find them.
    pub(super) fn files(&self, name: &str, test: Test) -> Vec<FilePath> {
        self.program.files_passing(&[name], test)
    }

    /// The files where a statement may assign a call to `name`, each with the text of the callee.
    fn assigners(&self, name: &str) -> Rc<[(FilePath, String)]> {
        remembered(&self.assigners, name, || {
            let sources = self
                .files(name, opens_statement)
                .into_iter()
                .filter_map(|it| self.program.snapshot.read(&it).ok());
            let callees = |source: Arc<Source>| {
                let callees = word_ranges(source.text(), name)
                    .filter_map(|at| skim::assigned_callee(source.text(), at));
                callees.map(|callee| (source.path.clone(), callee.to_owned())).collect::<Vec<_>>()
            };
            sources.flat_map(callees).collect()
        })
    }

    /// Whether some statement may assign it what a call gives.
    pub(super) fn may_be_made_by_call(&self, name: &str) -> bool {
        !self.assigners(name).is_empty()
    }

    fn methods_in_files(&self, name: &str, limit: Limit, test: Test) -> Option<Vec<Function<'p>>> {
        // `__str__ = describe` defines a special method too.
        let may_be_alias = |text: &str, word| {
            opens_statement(text, word)
                && Glance::at(text, word).may_precede("=")
                && Glance::at(text, word).following().nth(1) != Some("None")
        };
        let mut files = self.files(name, test);
        if names::is_dunder(name) {
            files.extend(self.files(name, may_be_alias));
            files.sort();
            files.dedup();
        }
        let modules = self.program.modules(Some(&files).filter(|files| files.len() <= limit.get())?).ok()?;
        let mut found = Vec::new();
        for module in modules {
            found.extend(methods_in(module, name));
            for binding in class_bindings(module, name).filter(|_| names::is_dunder(name)) {
                found.extend(self.aliased(Variable { module, id: binding.symbol })?);
            }
        }
        Some(found)
    }

    /// The functions that a class body assigns to `member`. `None` if it may be given other code.
    pub(super) fn aliased(&self, member: Variable<'p>) -> Option<Vec<Function<'p>>> {
        let (module, mut found) = (member.module, Vec::new());
        for binding in member.bindings().filter(|binding| binding.role == Role::Bind(Binder::Assignment)) {
            let value =
                module.tree().path_to(binding.range).into_iter().rev().find_map(|node| match node {
                    AnyNodeRef::StmtAssign(assignment) => Some(&*assignment.value),
                    other => other.stmt_ann_assign()?.value.as_deref(),
                })?;
            // `Base.__hash__` is found under its own name.
            let is_inherited = value.is_attribute_expr() && nodes::last_name(value) == Some(member.name());
            match self.program.meaning_of(module, value) {
                Some(Meaning::Variable(original)) if Function::all_of(original).next().is_some() => {
                    found.extend(Function::all_of(original))
                }
                _ if is_inherited
                    || value.is_literal_expr()
                    || self.program.library_name(module, value).is_some() => {}
                _ if value.is_lambda_expr() && !acting::may_act_in(value) => {}
                _ => return None,
            }
        }
        Some(found)
    }
}

pub(super) fn is_constructor(method: &ast::StmtFunctionDef) -> bool {
    matches!(method.name.as_str(), "__init__" | "__new__" | "__post_init__")
}

fn remembered<T: Clone>(known: &RefCell<FxHashMap<String, T>>, name: &str, find: impl FnOnce() -> T) -> T {
    let earlier = known.borrow().get(name).cloned();
    earlier.unwrap_or_else(|| {
        let found = find();
        known.borrow_mut().insert(name.to_owned(), found.clone());
        found
    })
}

fn opens_statement(text: &str, word: TextRange) -> bool {
    let before = text[..word.start().to_usize()].trim_end_matches([' ', '\t', '(']);
    before.is_empty() || before.ends_with(['\r', '\n', ';', ':'])
}

fn class_bindings<'m>(module: &'m Module, name: &'m str) -> impl Iterator<Item = &'m Occurrence> + 'm {
    let scopes = &module.scopes;
    let occurrences =
        word_ranges(module.source.text(), name).filter_map(|at| scopes.occurrence_at(at.start()));
    occurrences.filter(|it| it.role.binds() && scopes.scope(it.scope).kind == ScopeKind::Class)
}

fn methods_in<'p>(module: &'p Module, name: &str) -> Vec<Function<'p>> {
    class_bindings(module, name)
        .filter(|binding| binding.role == Role::Bind(Binder::Function))
        .filter_map(|it| match module.tree().path_to(it.range).pop()? {
            AnyNodeRef::StmtFunctionDef(node) => Some(Function { module, node }),
            _ => None,
        })
        .collect()
}
