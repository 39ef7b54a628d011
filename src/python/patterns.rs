//! The strings that a program puts together, as patterns with a hole for each part that is not known.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Operator};

use super::modules::Meaning;
use super::syntax::nodes;
use super::{Module, Program};
use crate::text::HOLE;

/// Constants that rest on more constants than this are holes.
const DEEPEST_CONSTANT: usize = 8;

/// `None` if `node` is no string, and none of the ways to build one.
pub(crate) fn of(node: AnyNodeRef<'_>) -> Option<String> {
    joined(node, &|part| of(part.into()))
}

/// Like [`of`], with the values of variables that are assigned once.
pub(crate) fn resolved(program: &Program, module: &Module, node: AnyNodeRef<'_>) -> Option<String> {
    Resolver { program, module, extension: |_, _| None, depth: 0 }.of(node)
}

/// Reads the variables that are assigned once, and with its `extension` more than strings.
#[derive(Clone, Copy)]
pub(crate) struct Resolver<'p> {
    program: &'p Program,
    pub(crate) module: &'p Module,
    extension: fn(Resolver<'_>, AnyNodeRef<'_>) -> Option<String>,
    depth: usize,
}

impl<'p> Resolver<'p> {
    pub(crate) fn extended(
        program: &'p Program,
        module: &'p Module,
        extension: fn(Resolver<'_>, AnyNodeRef<'_>) -> Option<String>,
    ) -> Self {
        Self { program, module, extension, depth: 0 }
    }

    pub(crate) fn of(self, node: AnyNodeRef<'_>) -> Option<String> {
        crate::analysis::stack::require_room();
        (self.extension)(self, node).or_else(|| joined(node, &|part| self.part(part)))
    }

    /// A hole if nothing is known of it.
    pub(crate) fn or_hole(self, part: &Expr) -> String {
        self.part(part).unwrap_or_else(|| HOLE.to_string())
    }

    fn part(self, part: &Expr) -> Option<String> {
        self.of(part.into()).or_else(|| {
            let Meaning::Variable(constant) = self.program.meaning_of(self.module, part)? else {
                return None;
            };
            let [binding] = constant.bindings().collect::<Vec<_>>()[..] else { return None };
            let module = Some(constant.module).filter(|_| self.depth < DEEPEST_CONSTANT)?;
            let value = nodes::assigned_value(&module.tree().path_to(binding.range))?;
            Self { module, depth: self.depth + 1, ..self }.part(value)
        })
    }
}

/// The outermost node around the end of `path`, within its statement, that `pattern` can read; and what that gives.
pub(crate) fn outermost<'a>(
    path: &[AnyNodeRef<'a>],
    pattern: impl Fn(AnyNodeRef<'a>) -> Option<String>,
) -> Option<(AnyNodeRef<'a>, String)> {
    let start = path.iter().rposition(|node| node.is_statement()).map_or(0, |statement| statement + 1);
    let mut patterns = path[start..].iter().filter_map(|&node| Some((node, pattern(node)?)));
    patterns.find(|(_, pattern)| pattern.contains(|letter| letter != HOLE))
}

fn joined(node: AnyNodeRef<'_>, known: &dyn Fn(&Expr) -> Option<String>) -> Option<String> {
    let of = |part: &Expr| known(part).unwrap_or_else(|| HOLE.to_string());
    match node {
        AnyNodeRef::ExprStringLiteral(string) => Some(string.value.to_str().to_owned()),
        AnyNodeRef::ExprFString(string) => {
            let element = |element: &ast::InterpolatedStringElement| match element {
                ast::InterpolatedStringElement::Literal(literal) => literal.value.to_string(),
                ast::InterpolatedStringElement::Interpolation(field) => of(&field.expression),
            };
            let parts = string.value.iter().map(|part| match part {
                ast::FStringPart::Literal(plain) => plain.value.to_string(),
                ast::FStringPart::FString(formatted) => formatted.elements.iter().map(element).collect(),
            });
            Some(parts.collect())
        }
        AnyNodeRef::ExprBinOp(sum) if sum.op == Operator::Add => Some(of(&sum.left) + &of(&sum.right)),
        AnyNodeRef::ExprBinOp(filling) if filling.op == Operator::Mod => {
            Some(without_conversions(nodes::string_value(&filling.left)?))
        }
        AnyNodeRef::ExprCall(ast::ExprCall { func, arguments, .. }) => {
            let method = func.as_attribute_expr()?;
            match (method.attr.as_str(), nodes::string_value(&method.value)?, &*arguments.args) {
                ("format", template, _) => Some(without_fields(template)),
                (
                    "join",
                    separator,
                    [Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. })],
                ) => Some(elts.iter().map(of).collect::<Vec<_>>().join(separator)),
                _ => None,
            }
        }
        _ => None,
    }
}

/// For a template of `%`.
fn without_conversions(template: &str) -> String {
    let (start, conversions) =
        template.split_once('%').map_or((template, None), |(start, rest)| (start, Some(rest)));
    let rests = conversions.into_iter().flat_map(|it| it.split('%')).map(|conversion| {
        let unnamed =
            conversion.strip_prefix('(').and_then(|it| it.split_once(')')).map_or(conversion, |it| it.1);
        unnamed.split_once(char::is_alphabetic).map_or("", |(_, rest)| rest)
    });
    [start].into_iter().chain(rests).collect::<Vec<_>>().join(&HOLE.to_string())
}

fn without_fields(template: &str) -> String {
    let parts = template.split('{').map(|part| part.split_once('}').map_or(part, |(_, rest)| rest));
    parts.collect::<Vec<_>>().join(&HOLE.to_string())
}
