//! Who waits for an exception: the `try` and `with` statements around some code, and those of its callers.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::Footprint;
use crate::analysis::evaluation::Failure;
use crate::python::syntax::{names, nodes};
use crate::python::{Module, Program};
use crate::text::{Ranged, TextRange, word_ranges};

const OF_BUGS: [&str; 5] = ["AttributeError", "BaseException", "Exception", "NameError", "TypeError"];
/// What a failed lookup or division raises, each with the classes that catch it.
const MISSES: [&[&str]; 4] = [
    &["AttributeError", "Exception", "BaseException"],
    &["IndexError", "LookupError", "Exception", "BaseException"],
    &["KeyError", "LookupError", "Exception", "BaseException"],
    &["ZeroDivisionError", "ArithmeticError", "Exception", "BaseException"],
];

/// How many functions, nearest first, are searched for a handler.
const MOST_CALLERS: usize = 12;
/// How many calls away a handler may be.
const MOST_HOPS: usize = 3;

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

/// The errors of failed lookups and divisions that the function around `range` catches there.
pub(crate) fn caught_misses(module: &Module, range: TextRange) -> impl Iterator<Item = &'static str> {
    let path = module.tree().path_to(range);
    MISSES
        .into_iter()
        .filter(move |classes| guarding(&path, range).any(|it| catches(it, classes)))
        .map(|it| it[0])
}

/// The errors of failed lookups and divisions that the code at `range`, or one of its nearer callers in the
/// project, may catch. Callers are found by name.
pub(crate) fn expected_misses(program: &Program, module: &Module, range: TextRange) -> Vec<&'static str> {
    let (mut places, mut seen) = (std::collections::VecDeque::from([(module, range, 0)]), Vec::new());
    let mut expected = Vec::new();
    while let Some((module, range, hops)) = places.pop_front().filter(|_| expected.len() < MISSES.len()) {
        let path = module.tree().path_to(range);
        let is_called = path
            .iter()
            .rev()
            .nth(1)
            .and_then(|it| it.as_expr_call())
            .is_some_and(|it| it.func.end() == range.end());
        let is_handed_on = !seen.is_empty() && !is_called || path.iter().any(|it| it.is_expr_lambda());
        let function = path.iter().rev().find_map(|it| it.as_stmt_function_def());
        let is_implicit =
            function.is_some_and(|it| names::is_dunder(&it.name) || !it.decorator_list.is_empty());
        // Anything in the file may be what calls it.
        let nearby = if is_handed_on || is_implicit && hops < 2 { attempts(module) } else { Vec::new() };
        for classes in MISSES {
            if !expected.contains(&classes[0])
                && guarding(&path, range).chain(nearby.iter().copied()).any(|it| expects(it, classes))
            {
                expected.push(classes[0]);
            }
        }
        let Some(name) = function
            .map(|it| it.name.as_str())
            .filter(|it| !seen.contains(it) && seen.len() < MOST_CALLERS && hops < MOST_HOPS)
        else {
            continue;
        };
        seen.push(name);
        let files = program.snapshot.files_mentioning(crate::workspace::FileKind::Python, &[name]);
        let nearest = [module.path()]
            .into_iter()
            .chain(files.iter().filter(|it| *it != module.path()))
            .take(MOST_CALLERS);
        for caller in nearest.filter_map(|path| program.module(path).ok()) {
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
    expected
}

fn attempts(module: &Module) -> Vec<AnyNodeRef<'_>> {
    let keywords = word_ranges(module.source.text(), "try");
    keywords.filter_map(|at| module.tree().path_to(at).pop()).filter(|it| it.is_stmt_try()).collect()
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
