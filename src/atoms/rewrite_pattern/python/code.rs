//! A Python expression in the terms of a pattern.

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::{AnyNodeRef, ArgOrKeyword, Expr};

use crate::atoms::rewrite_pattern::matching::{Code, Item};
use crate::plan::pattern::{Form, Literal};
use crate::python::syntax::{nodes, precedence};
use crate::python::{Module, signature};
use crate::report::Place;
use crate::text::Ranged;

#[derive(Clone, Copy)]
pub(super) struct Expression<'p> {
    pub(super) module: &'p Module,
    pub(super) node: &'p Expr,
}

impl<'p> Expression<'p> {
    /// `None` unless `node` is an expression that is read.
    pub(super) fn read_at(module: &'p Module, node: AnyNodeRef<'p>) -> Option<Self> {
        let is_read = match node {
            AnyNodeRef::ExprName(name) => name.ctx.is_load(),
            AnyNodeRef::ExprAttribute(attribute) => attribute.ctx.is_load(),
            AnyNodeRef::ExprSubscript(subscript) => subscript.ctx.is_load(),
            AnyNodeRef::ExprList(list) => list.ctx.is_load(),
            AnyNodeRef::ExprTuple(tuple) => tuple.ctx.is_load(),
            _ => node.is_expression(),
        };
        let found = is_read.then(|| precedence::expression_at(module, node.range()))??;
        (found.range() == node.range()).then_some(Self { module, node: found })
    }
}

impl Code for Expression<'_> {
    fn parts(self) -> Option<(Form, Vec<Item<Self>>)> {
        let plain = |node| Item::plain(Self { node, ..self });
        let element = |node| match Expr::as_starred_expr(node) {
            Some(starred) => Item { stars: "*", ..plain(&starred.value) },
            None => plain(node),
        };
        Some(match self.node {
            Expr::Attribute(attribute) => {
                (Form::Attribute(attribute.attr.to_string()), vec![plain(&attribute.value)])
            }
            Expr::Call(call) => {
                let arguments = signature::in_order(&call.arguments).map(|argument| match argument {
                    ArgOrKeyword::Arg(value) => element(value),
                    ArgOrKeyword::Keyword(keyword) => Item {
                        key: keyword.arg.as_ref().map(ToString::to_string),
                        stars: if keyword.arg.is_none() { "**" } else { "" },
                        ..plain(&keyword.value)
                    },
                });
                (Form::Call, std::iter::once(plain(&call.func)).chain(arguments).collect())
            }
            // A slice is no value that could stand elsewhere.
            Expr::Subscript(subscript)
                if !nodes::contains(&*subscript.slice, |inner| inner.is_expr_slice()) =>
            {
                (Form::Subscript, vec![plain(&subscript.value), plain(&subscript.slice)])
            }
            Expr::UnaryOp(unary) => (Form::Unary(unary.op.as_str()), vec![plain(&unary.operand)]),
            Expr::BinOp(binary) => {
                (Form::Binary(binary.op.as_str()), vec![plain(&binary.left), plain(&binary.right)])
            }
            Expr::BoolOp(logic) => {
                (Form::Binary(logic.op.as_str()), logic.values.iter().map(plain).collect())
            }
            Expr::Compare(comparison)
                if let ([operator], [right]) = (&*comparison.ops, &*comparison.comparators) =>
            {
                (Form::Binary(operator.as_str()), vec![plain(&comparison.left), plain(right)])
            }
            Expr::If(choice) => {
                (Form::Conditional, vec![plain(&choice.test), plain(&choice.body), plain(&choice.orelse)])
            }
            Expr::List(list) => (Form::List, list.elts.iter().map(element).collect()),
            Expr::Tuple(tuple) => (Form::Tuple, tuple.elts.iter().map(element).collect()),
            Expr::Dict(dictionary) => {
                let items = dictionary.items.iter().map(|item| {
                    Some(Item {
                        key: Some(nodes::string_value(item.key.as_ref()?)?.to_owned()),
                        ..plain(&item.value)
                    })
                });
                (Form::Record, items.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    fn literal(self) -> Option<Literal> {
        let text = self.module.text(self.node);
        match self.node {
            Expr::NumberLiteral(_) => Some(Literal::Number(text.replace('_', "").to_lowercase())),
            Expr::NoneLiteral(_) | Expr::BooleanLiteral(_) => Some(Literal::Word(text.to_owned())),
            other => Some(Literal::Text(nodes::string_value(other)?.to_owned())),
        }
    }

    fn is_same(self, other: Self) -> bool {
        ComparableExpr::from(self.node) == ComparableExpr::from(other.node)
    }

    fn place(self) -> Place {
        self.module.place(self.node)
    }
}
