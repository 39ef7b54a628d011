//! Whether a method may do more than compute its result, judging by its own code alone.

use ruff_python_ast::{self as ast, AnyNodeRef, CmpOp, Expr, Stmt, UnaryOp};

use super::library::{self, Behavior};
use crate::python::stdlib;
use crate::python::syntax::{nodes, skim};
use crate::text::{TextRange, mentions};

/// The statements of `function` that store something or call code that may, short of those that fill a cache.
pub(super) fn statements(function: &ast::StmtFunctionDef) -> impl Iterator<Item = &Stmt> {
    let declares =
        function.body.iter().any(|it| nodes::contains(it, |it| it.is_stmt_global() || it.is_stmt_nonlocal()));
    let counts = move |statement: &&Stmt| {
        (declares || nodes::contains(*statement, acts))
            && !fills_cache(statement)
            && !keeps_answer(function, statement)
    };
    function.body.iter().filter(counts)
}

/// The same question of the `def` whose name is `word`. Only its own lines are parsed.
pub(super) fn may_act(text: &str, word: TextRange) -> bool {
    if !skim::may_follow(text, word, "def") {
        return false;
    }
    let rest = &text[text[..word.start().to_usize()].rfind(['\r', '\n']).map_or(0, |end| end + 1)..];
    let depth = |line: &str| line.len() - line.trim_start().len();
    let mut lines = rest.split_inclusive(['\r', '\n']);
    let header = lines.next().unwrap_or_default();
    let is_inside = |line: &&str| {
        depth(line) > depth(header) || line.trim_start().starts_with(['#', ')']) || line.trim().is_empty()
    };
    let body: String = lines.take_while(is_inside).collect();
    let Ok(parsed) = ruff_python_parser::parse_module(&format!("if 1:\n{header}{body}")) else { return true };
    let function =
        parsed.suite().first().and_then(|it| it.as_if_stmt()?.body.first()?.as_function_def_stmt());
    function.is_none_or(|function| statements(function).next().is_some())
}

/// Whether a `__getattr__` stores the attribute, so that it is not asked for it again.
pub(super) fn answers_once(function: &ast::StmtFunctionDef) -> bool {
    function.body.iter().any(|statement| keeps_answer(function, statement))
}

fn keeps_answer(function: &ast::StmtFunctionDef, statement: &Stmt) -> bool {
    let asked = nodes::positional(&function.parameters).nth(1).map(|it| it.name().as_str());
    let is_asked = |key: &Expr| key.is_name_expr() && nodes::last_name(key) == asked;
    function.name.as_str() == "__getattr__"
        && nodes::contains(statement, |node| match node {
            AnyNodeRef::ExprCall(call) => {
                matches!(nodes::last_name(&call.func), Some("setattr" | "__setattr__"))
                    && call.arguments.args.iter().any(is_asked)
            }
            AnyNodeRef::ExprSubscript(item) => {
                item.ctx.is_store()
                    && nodes::last_name(&item.value) == Some("__dict__")
                    && is_asked(&item.slice)
            }
            _ => false,
        })
}

pub(super) fn may_act_in(code: &Expr) -> bool {
    nodes::contains(code, acts)
}

fn acts(node: AnyNodeRef<'_>) -> bool {
    match node {
        AnyNodeRef::ExprAttribute(ast::ExprAttribute { ctx, .. })
        | AnyNodeRef::ExprSubscript(ast::ExprSubscript { ctx, .. }) => !ctx.is_load(),
        AnyNodeRef::ExprCall(call) => match &*call.func {
            Expr::Name(name) => {
                !stdlib::is_builtin(&name.id)
                    || matches!(name.id.as_str(), "next" | "print" | "setattr" | "delattr")
            }
            Expr::Attribute(method) => {
                library::method(&method.attr, call.arguments.len()).is_none_or(|it| it == Behavior::Mutates)
            }
            _ => true,
        },
        _ => false,
    }
}

/// Whether it sets up what it has found to be missing: `if self._hash is None: self._hash = ...`.
fn fills_cache(statement: &Stmt) -> bool {
    let (probe, filling): (AnyNodeRef<'_>, Vec<_>) = match statement {
        Stmt::If(it) if it.elif_else_clauses.is_empty() && tests_absence(&it.test) => {
            ((&*it.test).into(), it.body.iter().collect())
        }
        Stmt::Try(it)
            if let [read] = &it.body[..]
                && !nodes::contains(read, acts)
                && it.orelse.is_empty()
                && it.finalbody.is_empty() =>
        {
            (read.into(), it.handlers.iter().flat_map(|it| nodes::blocks(it.into())).flatten().collect())
        }
        _ => return false,
    };
    let is_probed = |target: &Expr| {
        let place = target.as_subscript_expr().map_or(target, |item| &item.value);
        target.is_name_expr()
            || nodes::last_name(place).is_some_and(|name| {
                nodes::names_any(probe, &[name])
                    || nodes::contains(probe, |it| {
                        it.string_literal().is_some_and(|it| mentions(&it.value, name))
                    })
            })
    };
    filling.into_iter().all(|step| match step {
        Stmt::Assign(assignment) => assignment.targets.iter().all(is_probed),
        _ => !nodes::contains(step, acts) && !step.is_aug_assign_stmt(),
    })
}

fn tests_absence(test: &Expr) -> bool {
    match test {
        Expr::Compare(it) => matches!(*it.ops, [CmpOp::Is | CmpOp::NotIn]),
        Expr::UnaryOp(it) => it.op == UnaryOp::Not,
        _ => false,
    }
}
