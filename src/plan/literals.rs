//! The literals and types of TypeScript that a plan may hold.

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, ObjectPropertyKind, UnaryOperator};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType};

pub(crate) fn is_typescript_literal(text: &str) -> bool {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, SourceType::ts()).parse_expression();
    parsed.is_ok_and(|it| it.span().size() as usize == text.len() && is_constant(&it))
}

pub(super) fn is_typescript_type(text: &str) -> bool {
    const LEAD: &str = "type T = ";
    let (allocator, code) = (Allocator::default(), format!("{LEAD}{text}"));
    let parsed = Parser::new(&allocator, &code, SourceType::ts()).parse();
    let whole = oxc_span::Span::new(LEAD.len() as u32, code.len() as u32);
    parsed.diagnostics.is_empty()
        && matches!(&parsed.program.body[..], [oxc_ast::ast::Statement::TSTypeAliasDeclaration(alias)] if alias.type_annotation.span() == whole)
}

fn is_constant(expression: &Expression<'_>) -> bool {
    match expression {
        Expression::Identifier(it) => matches!(it.name.as_str(), "undefined" | "NaN" | "Infinity"),
        Expression::TemplateLiteral(it) => it.expressions.is_empty(),
        Expression::UnaryExpression(it) => {
            matches!(it.operator, UnaryOperator::UnaryNegation | UnaryOperator::UnaryPlus) && is_constant(&it.argument)
        }
        Expression::ArrayExpression(it) => it.elements.iter().all(|it| it.as_expression().is_some_and(is_constant)),
        Expression::ObjectExpression(it) => it.properties.iter().all(
            |it| matches!(it, ObjectPropertyKind::ObjectProperty(it) if !it.computed && is_constant(&it.value)),
        ),
        _ => expression.is_literal(),
    }
}
