//! Who waits for an exception: the `try` and `with` statements around some code, and those of its callers.

use std::collections::VecDeque;

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use rustc_hash::FxHashSet;

use super::Footprint;
use crate::analysis::evaluation::Failure;
use crate::analysis::{Gap, Limit};
use crate::python::modules::Meaning;
use crate::python::scopes::{Binder, Role};
use crate::python::syntax::{names, nodes};
use crate::python::types::{Function, Types};
use crate::python::{Module, flow};
use crate::text::{Ranged, TextRange, word_ranges};
use crate::workspace::FileKind;

const OF_BUGS: [&str; 6] =
    ["AttributeError", "BaseException", "Exception", "NameError", "TypeError", "UnboundLocalError"];
/// What a failed lookup or division raises, each with the classes that catch it.
const MISSES: [&[&str]; 4] = [
    &["AttributeError", "Exception", "BaseException"],
    &["IndexError", "LookupError", "Exception", "BaseException"],
    &["KeyError", "LookupError", "Exception", "BaseException"],
    &["ZeroDivisionError", "ArithmeticError", "Exception", "BaseException"],
];

/// How many files are searched for the callers of some code.
const MOST_FILES: Limit = Limit::new(64);
/// Callers are found by name, so that a handler which is more calls away than this may as well be another's.
const NEAR: usize = 3;

/// What the `try` and `with` statements around some code, within its function, wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Handlers {
    None,
    Some,
    /// They catch `AttributeError` or `TypeError` too.
    OfBugs,
}

impl Handlers {
    pub(crate) fn around(module: &Module, range: TextRange) -> Self {
        guarding(&module.tree().path_to(range), range).map(Self::of).max().unwrap_or(Self::None)
    }

    /// Those of one `try` or `with`.
    pub(crate) fn of(node: AnyNodeRef<'_>) -> Self {
        match node {
            _ if catches(node, &OF_BUGS) => Self::OfBugs,
            AnyNodeRef::StmtTry(_) | AnyNodeRef::StmtWith(_) => Self::Some,
            _ => Self::None,
        }
    }

    /// `code` as it counts under these handlers.
    pub(crate) fn watching<'p>(self, code: &Footprint<'p>) -> Footprint<'p> {
        let mut watched = code.clone();
        if self == Self::OfBugs && code.failure == Failure::OnBug {
            watched.may_fail(Failure::OnData);
        }
        watched
    }
}

/// The errors of failed lookups and divisions that the project waits for at some places.
#[derive(Default)]
pub(crate) struct Waiting {
    pub(crate) near: Vec<&'static str>,
    /// Those that a caller further away may wait for, or one that was not searched.
    pub(crate) far: Vec<(&'static str, Gap)>,
}

impl Waiting {
    pub(crate) fn all(&self) -> Vec<&'static str> {
        self.near.iter().copied().chain(self.far.iter().map(|(error, _)| *error)).collect()
    }

    /// Adds those that the function around `range` catches there.
    pub(crate) fn add_own<'p>(&mut self, types: &Types<'p>, module: &'p Module, range: TextRange) {
        let path = module.tree().path_to(range);
        let is_caught = |classes: &&[&str]| {
            guarding(&path, range).any(|it| catches(it, classes) || may_catch_any(types, module, it))
        };
        self.near.extend(MISSES.into_iter().filter(is_caught).map(|classes| classes[0]));
    }

    /// Adds those that the code at `range`, or any of its callers in the project, may catch.
    pub(crate) fn add_callers<'p>(&mut self, types: &Types<'p>, module: &'p Module, range: TextRange) {
        let program = types.program;
        let mut places = VecDeque::from([(module, range, 0)]);
        let (mut seen, mut searched) = (Vec::new(), FxHashSet::default());
        while let Some((module, range, hops)) = places.pop_front() {
            if hops > NEAR && MISSES.iter().all(|classes| self.all().contains(&classes[0])) {
                return;
            }
            let path = module.tree().path_to(range);
            let is_called = matches!(path[..], [.., AnyNodeRef::ExprCall(_), _]);
            let is_handed_on = hops > 0 && !is_called || path.iter().any(|it| it.is_expr_lambda());
            let function = Function::around(module, range);
            let is_implicit =
                function.is_some_and(|it| names::is_dunder(it.name()) || !it.node.decorator_list.is_empty());
            for handler in guarding(&path, range) {
                self.add(types, module, handler, hops <= NEAR);
            }
            // Anything in the file may be what calls it.
            for handler in (is_handed_on || is_implicit).then(|| attempts(module)).into_iter().flatten() {
                self.add(types, module, handler, if is_handed_on { hops <= NEAR } else { hops < 2 });
            }
            let Some(function) = function else { continue };
            // A special method runs where its class is in use.
            let name = function
                .owner()
                .filter(|_| names::is_dunder(function.name()))
                .map_or(function.name(), |it| it.name());
            if seen.contains(&name) {
                continue;
            }
            seen.push(name);
            let files = program.snapshot.files_mentioning(FileKind::Python, &[name]);
            let (mut callers, unsearched) =
                (vec![module], files.iter().filter(|it| !searched.contains(*it)).count());
            if searched.len() + unsearched > MOST_FILES.get() {
                let reason = format!(
                    "a caller of `{name}` may wait for a failed lookup or division, and there are too many to search"
                );
                let gap = Gap::new(module.place(&function.node.name), reason);
                self.far.extend(MISSES.map(|classes| (classes[0], gap.clone())));
            } else {
                callers = files.iter().filter_map(|path| program.module(path).ok()).collect();
                searched.extend(files);
            }
            for caller in callers {
                let is_use = |at: &TextRange| {
                    caller
                        .tree()
                        .path_to(*at)
                        .last()
                        .is_some_and(|it| it.is_expr_name() || it.is_expr_attribute())
                };
                places.extend(
                    word_ranges(caller.source.text(), name).filter(is_use).map(|at| (caller, at, hops + 1)),
                );
            }
        }
    }

    fn add<'p>(&mut self, types: &Types<'p>, module: &'p Module, handler: AnyNodeRef<'p>, is_near: bool) {
        let is_variable = may_catch_any(types, module, handler);
        for classes in MISSES {
            let (error, is_expected) = (classes[0], expects(handler, classes));
            if is_near && is_expected && !self.near.contains(&error) {
                self.near.push(error);
            } else if (is_expected || is_variable) && !self.all().contains(&error) {
                let reason = format!(
                    "this may wait for the `{error}` of a lookup or a division that would run later, or not at all"
                );
                self.far.push((error, Gap::new(module.place(TextRange::empty(handler.start())), reason)));
            }
        }
    }
}

/// The errors of failed lookups and divisions that the code at `range`, or one of its callers, may catch.
pub(crate) fn expected_misses<'p>(
    types: &Types<'p>,
    module: &'p Module,
    range: TextRange,
) -> Vec<&'static str> {
    let mut waiting = Waiting::default();
    waiting.add_callers(types, module, range);
    waiting.all()
}

/// Whether it may catch any class: a `try` or a `suppress` that takes its classes from a variable or a call, or a `with`
/// whose manager decides for itself.
fn may_catch_any<'p>(types: &Types<'p>, module: &'p Module, node: AnyNodeRef<'p>) -> bool {
    let program = types.program;
    let may_be_any = |caught: &Expr| match program.meaning_of(module, caught) {
        Some(Meaning::Variable(variable)) => {
            variable.bindings().any(|it| !matches!(it.role, Role::Bind(Binder::Class | Binder::Import(_))))
        }
        Some(_) => false,
        None => program.library_name(module, caught).is_none(),
    };
    let mut caught = node
        .stmt_try()
        .into_iter()
        .flat_map(|it| &it.handlers)
        .filter_map(|it| it.as_except_handler()?.type_.as_deref());
    let mut managers =
        node.stmt_with().into_iter().flat_map(|with| &with.items).map(|item| &item.context_expr);
    caught.any(|it| it.as_tuple_expr().map_or_else(|| may_be_any(it), |all| all.iter().any(may_be_any)))
        || managers.any(|manager| match manager.as_call_expr() {
            Some(call)
                if program.library_name(module, &call.func).as_deref() == Some("contextlib.suppress") =>
            {
                call.arguments.args.iter().any(may_be_any)
            }
            _ => flow::may_be_own_handler(types, module, manager),
        })
}

fn attempts(module: &Module) -> impl Iterator<Item = AnyNodeRef<'_>> {
    let keywords = word_ranges(module.source.text(), "try");
    keywords.filter_map(|at| module.tree().path_to(at).pop()).filter(|it| it.is_stmt_try())
}

/// Like [`catches`], but a catch-all that only cleans up and raises expects nothing in particular.
fn expects(node: AnyNodeRef<'_>, classes: &[&str]) -> bool {
    let raises = |ast::ExceptHandler::ExceptHandler(it): &ast::ExceptHandler| {
        it.body.last().is_some_and(|it| it.is_raise_stmt())
    };
    let named = &classes[..classes.len() - 2];
    match node {
        AnyNodeRef::StmtTry(it) if it.handlers.iter().all(raises) => catches(node, named),
        _ => catches(node, classes),
    }
}

/// The statements of the innermost function on `path` whose first block holds `range`.
fn guarding<'a>(path: &[AnyNodeRef<'a>], range: TextRange) -> impl Iterator<Item = AnyNodeRef<'a>> {
    let own = path.iter().rev().copied().take_while(|node| !node.is_stmt_function_def());
    own.filter(move |node| {
        nodes::blocks(*node)
            .first()
            .is_some_and(|body| body.iter().any(|it| it.range().contains_range(range)))
    })
}

fn catches(node: AnyNodeRef<'_>, classes: &[&str]) -> bool {
    let names_one = |it: &Expr| {
        ast::helpers::any_over_expr(it, |it| nodes::last_name(it).is_some_and(|it| classes.contains(&it)))
    };
    match node {
        AnyNodeRef::StmtTry(it) => it
            .handlers
            .iter()
            .any(|ast::ExceptHandler::ExceptHandler(it)| it.type_.as_deref().is_none_or(names_one)),
        AnyNodeRef::StmtWith(it) => it.items.iter().any(|it| names_one(&it.context_expr)),
        _ => false,
    }
}
