//! Finds the strings that hold types, such as `"list[Folder]"`, so that the names in them are bound too.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr};
use ruff_python_parser::parse_string_annotation;

use super::collect::Collector;
use super::{Setting, TYPING_MODULES};
use crate::python::syntax::nodes;
use crate::text::Ranged;

impl Collector<'_> {
    /// Visits an expression that is known to be a type.
    pub(super) fn type_expression(&mut self, expression: &Expr) {
        match expression {
            Expr::StringLiteral(string) => {
                for part in string.value.iter().filter(|part| !self.source[part.range()].contains('\\')) {
                    if let Ok(parsed) = parse_string_annotation(self.source.text(), part) {
                        let outer = std::mem::replace(&mut self.setting, Setting::Quoted);
                        self.type_expression(parsed.expr());
                        self.setting = outer;
                    }
                }
            }
            Expr::Subscript(subscript) => {
                self.visit_expr(&subscript.value);
                match (self.original_name(&subscript.value).as_deref(), &*subscript.slice) {
                    (Some("Literal"), values) => self.visit_expr(values),
                    (Some("Annotated"), Expr::Tuple(parts)) => {
                        parts.iter().take(1).for_each(|kind| self.type_expression(kind));
                        parts.iter().skip(1).for_each(|metadata| self.visit_expr(metadata));
                    }
                    (_, arguments) => self.type_expression(arguments),
                }
            }
            Expr::BinOp(union) => {
                [&union.left, &union.right].into_iter().for_each(|it| self.type_expression(it))
            }
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                elts.iter().for_each(|element| self.type_expression(element));
            }
            _ => self.visit_expr(expression),
        }
    }

    /// Visits a call, whose arguments are types if it is one of `typing`'s.
    pub(super) fn call(&mut self, call: &ast::ExprCall) {
        self.visit_expr(&call.func);
        let has_string = call.arguments.iter_source_order().any(|it| it.value().is_string_literal_expr());
        let callee =
            (has_string && self.is_from_typing(&call.func)).then(|| self.original_name(&call.func)).flatten();
        for (index, argument) in call.arguments.args.iter().enumerate() {
            match (callee.as_deref(), index) {
                (Some("cast" | "ForwardRef"), 0)
                | (Some("TypeVar" | "NewType" | "assert_type" | "TypeAliasType"), 1..) => {
                    self.type_expression(argument);
                }
                _ => self.visit_expr(argument),
            }
        }
        for keyword in &call.arguments.keywords {
            match callee.as_deref() {
                Some("TypeVar" | "ParamSpec") => self.type_expression(&keyword.value),
                _ => self.visit_expr(&keyword.value),
            }
        }
    }

    /// Whether a subscript of `base` is a type even outside an annotation.
    pub(super) fn is_generic_type(&self, base: &Expr) -> bool {
        match base {
            Expr::Name(name)
                if matches!(&*name.id, "list" | "dict" | "set" | "frozenset" | "tuple" | "type") =>
            {
                !self.found.occurrences.iter().any(|it| it.role.binds() && self.source[it.range] == *name.id)
            }
            _ => {
                nodes::last_name(base).is_some_and(|it| it.starts_with(char::is_uppercase))
                    && self.is_from_typing(base)
            }
        }
    }

    fn is_from_typing(&self, expression: &Expr) -> bool {
        let head = expression.as_attribute_expr().map_or(expression, |attribute| &attribute.value);
        let Expr::Name(head) = head else { return false };
        self.found.imports.iter().any(|import| {
            TYPING_MODULES.contains(&&*import.module)
                && self.source[import.alias.unwrap_or(import.imported)] == *head.id
        })
    }

    /// The last name of `expression`, before any `as`.
    fn original_name(&self, expression: &Expr) -> Option<String> {
        let name = nodes::last_name(expression)?;
        let aliased =
            self.found.imports.iter().find(|it| it.alias.is_some_and(|alias| self.source[alias] == *name));
        Some(aliased.and_then(|import| import.member.as_deref()).unwrap_or(name).to_owned())
    }
}
