//! Tidies what putting arguments in place leaves behind: tests of constants, and `*(a, b)` in a call.

use ruff_python_ast::{self as ast, AnyNodeRef, CmpOp, Expr, UnaryOp};

use super::arguments::Argument;
use super::expansion::Expansion;
use crate::python::modules::Variable;
use crate::python::syntax::{nodes, precedence};
use crate::report::Refusal;
use crate::text::{Ranged, Snippet, TextRange};

pub(super) fn simplify(expansion: &mut Expansion<'_, '_>) -> Result<(), Refusal> {
    let (home, mut parts) = (expansion.callee.module, Vec::new());
    for statement in expansion.callee.body {
        nodes::walk(statement, &mut |node| {
            parts.push(node);
            true
        });
    }
    // Inner nodes first, so that an outer one copies their results.
    for node in parts.into_iter().rev() {
        let code = match node {
            AnyNodeRef::Arguments(arguments) => {
                let edits = spliced(expansion, arguments);
                expansion.edits.extend(edits);
                continue;
            }
            AnyNodeRef::ExprIf(it) if let Some(holds) = truth(expansion, &it.test) => {
                let branch = if holds { &it.body } else { &it.orelse };
                expansion.value(branch).reindented("", home.source.indentation(it.start()))
            }
            AnyNodeRef::ExprCompare(it) if let Some(holds) = is_none(expansion, it) => {
                if holds { "True" } else { "False" }.into()
            }
            AnyNodeRef::ExprBoolOp(it) if let Some(code) = shortened(expansion, it) => {
                code.reindented("", home.source.indentation(it.start()))
            }
            AnyNodeRef::ExprUnaryOp(it)
                if it.op == UnaryOp::Not
                    && let Some(holds) = truth(expansion, &it.operand) =>
            {
                if holds { "False" } else { "True" }.into()
            }
            _ => continue,
        };
        expansion.edits.extend([precedence::fit(
            home,
            node.range(),
            code,
            expansion.types.program.environment().version,
        )?]);
    }
    Ok(())
}

/// The outcome of a test that only looks at a literal argument.
pub(super) fn truth(expansion: &Expansion<'_, '_>, test: &Expr) -> Option<bool> {
    match test {
        Expr::UnaryOp(it) if it.op == UnaryOp::Not => truth(expansion, &it.operand).map(|holds| !holds),
        Expr::Compare(it) => is_none(expansion, it),
        // Only its leading constants count: what follows them may have effects.
        Expr::BoolOp(it) => {
            let settles = it.op == ast::BoolOp::Or;
            it.values
                .iter()
                .map(|value| truth(expansion, value))
                .find(|it| *it != Some(!settles))
                .unwrap_or(Some(!settles))
        }
        _ => match argument_at(expansion, test)?.expression? {
            Expr::BooleanLiteral(it) => Some(it.value),
            Expr::NoneLiteral(_) => Some(false),
            Expr::NumberLiteral(it) => Some(it.value.as_int()?.as_u8() != Some(0)),
            Expr::StringLiteral(it) => Some(!it.value.is_empty()),
            _ => None,
        },
    }
}

/// Whether the literal `argument` vanishes at the end of `path`, in a comparison with `None`.
pub(super) fn settles(argument: &Argument<'_>, path: &[AnyNodeRef<'_>]) -> bool {
    argument.expression.is_some_and(ast::helpers::is_constant)
        && matches!(path, [.., AnyNodeRef::ExprCompare(it), _] if matches!(&*it.comparators, [Expr::NoneLiteral(_)]))
}

/// An `and` or an `or` without the leading operands whose outcome is known, if it has any.
fn shortened(expansion: &Expansion<'_, '_>, chain: &ast::ExprBoolOp) -> Option<Snippet> {
    let settles = chain.op == ast::BoolOp::Or;
    let passed = chain.values.iter().take_while(|value| truth(expansion, value) == Some(!settles)).count();
    match &chain.values[passed.min(chain.values.len() - 1)..] {
        [first, ..] if truth(expansion, first).is_some() => Some(expansion.value(first)),
        _ if passed == 0 => None,
        [only] => Some(expansion.value(only)),
        rest => {
            let start = precedence::with_parentheses(expansion.callee.module, rest.first()?.range()).start();
            Some(expansion.copy(TextRange::new(start, chain.end())))
        }
    }
}

fn is_none(expansion: &Expansion<'_, '_>, test: &ast::ExprCompare) -> Option<bool> {
    let ([operator @ (CmpOp::Is | CmpOp::IsNot)], [Expr::NoneLiteral(_)]) = (&*test.ops, &*test.comparators)
    else {
        return None;
    };
    let value = argument_at(expansion, &test.left)?.expression.filter(|it| ast::helpers::is_constant(it))?;
    Some(value.is_none_literal_expr() == (*operator == CmpOp::Is))
}

fn argument_at<'a, 'p>(expansion: &'a Expansion<'_, 'p>, read: &Expr) -> Option<&'a Argument<'p>> {
    let parameter = Variable::at(expansion.callee.module, read.as_name_expr()?)?;
    expansion.substituted.iter().find(|it| it.parameter == Some(parameter))
}

/// The edits that put what `*args` and `**kwargs` collected back into a call that passes them on.
fn spliced(expansion: &Expansion<'_, '_>, arguments: &ast::Arguments) -> Vec<(TextRange, Snippet)> {
    let (home, parameters) = (expansion.callee.module, &expansion.callee.node.parameters);
    let collected = |read: &Expr, by: Option<&ast::Parameter>| {
        let argument =
            argument_at(expansion, read).filter(|_| by.is_some_and(|it| it.name.as_str() == home.text(read)));
        argument?.collected.as_ref()
    };
    let first_keyword = arguments.keywords.first().map_or(arguments.end(), Ranged::start);
    let items = arguments.iter_source_order().map(|item| match item {
        ast::ArgOrKeyword::Arg(Expr::Starred(it)) if it.start() < first_keyword => {
            (it.range, collected(&it.value, parameters.vararg.as_deref()))
        }
        ast::ArgOrKeyword::Keyword(it) if it.arg.is_none() => {
            (it.range, collected(&it.value, parameters.kwarg.as_deref()))
        }
        ast::ArgOrKeyword::Keyword(it) => (it.range, None),
        ast::ArgOrKeyword::Arg(it) => (precedence::with_parentheses(home, it.range()), None),
    });
    let items: Vec<_> = items.collect();
    let Some(last) = items.iter().rposition(|(_, parts)| parts.is_none_or(|part| !part.is_empty())) else {
        return items.first().map(|_| (arguments.range(), "()".into())).into_iter().collect();
    };
    let edits = items.iter().enumerate().filter_map(|(index, &(range, parts))| {
        let cut = match parts?.len() {
            0 if index < last => TextRange::new(range.start(), items[index + 1].0.start()),
            0 => TextRange::new(items[index - 1].0.end(), range.end()),
            _ => range,
        };
        Some((
            cut,
            Snippet::join(parts?.clone(), ", ").reindented("", home.source.indentation(range.start())),
        ))
    });
    edits.collect()
}
