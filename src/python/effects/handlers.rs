//! Who waits for an exception: the `try` and `with` statements around some code, and those of its callers.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::Footprint;
use crate::analysis::evaluation::Failure;
use crate::python::syntax::{names, nodes};
use crate::python::{Module, Program};
use crate::text::{Ranged, TextRange, mentions, word_ranges};

const OF_BUGS: [&str; 5] = ["AttributeError", "BaseException", "Exception", "NameError", "TypeError"];
const OF_LOOKUPS: [&str; 8] = [
    "ArithmeticError",
    "AttributeError",
    "BaseException",
    "Exception",
    "IndexError",
    "KeyError",
    "LookupError",
    "ZeroDivisionError",
];

/// How many functions, nearest first, are searched for a handler.
const MOST_CALLERS: usize = 12;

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

/// Whether the code at `range`, or one of its nearer callers in the project, may catch a failed lookup or
/// division. Callers are found by name.
pub(crate) fn is_miss_expected(program: &Program, module: &Module, range: TextRange) -> bool {
    let (mut places, mut seen) = (std::collections::VecDeque::from([(module, range)]), Vec::new());
    while let Some((module, range)) = places.pop_front() {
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
        let is_caught_nearby = || {
            OF_LOOKUPS.iter().any(|class| {
                word_ranges(module.source.text(), class)
                    .any(|at| mentions(module.source.line_text(at.start()), "except"))
            })
        };
        if guarding(&path, range).any(|it| catches(it, &OF_LOOKUPS))
            || (is_handed_on || is_implicit) && is_caught_nearby()
        {
            return true;
        }
        let Some(name) =
            function.map(|it| it.name.as_str()).filter(|it| !seen.contains(it) && seen.len() < MOST_CALLERS)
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
            places.extend(word_ranges(caller.source.text(), name).filter(is_use).map(|at| (caller, at)));
        }
    }
    false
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
