//! Specifiers that stand for several files: those built when the program runs, and a bundler's patterns.

use memchr::memmem;
use oxc_ast::AstKind;
use oxc_ast::ast::Expression;

use super::paths::{self, folder_of};
use crate::text::{FilePath, TextRange};
use crate::typescript::Module;
use crate::typescript::syntax::{Spanned, nodes};

/// Spares most files the parse.
pub(crate) fn may_occur(text: &str) -> bool {
    let after =
        |word: &'static str| memmem::find_iter(text.as_bytes(), word).map(move |at| &text[at + word.len()..]);
    let is_built = |rest: &str| rest.split(')').next().is_some_and(|it| it.contains(['`', '+']));
    after("import(").chain(after("require(")).any(is_built)
        || after("import.meta.glob").chain(after("require.context")).next().is_some()
}

/// Whether such a specifier in `module` may lead to one of `files`.
pub(crate) fn may_load(module: &Module, files: &[&FilePath]) -> bool {
    let leads_there = |start: &str| {
        let prefix = prefix(&folder_of(module.path()), start);
        files.iter().any(|it| *it != module.path() && it.starts_with(&prefix))
    };
    may_occur(module.source.text()) && specifiers(module).iter().any(|it| leads_there(it.0))
}

/// What the paths start with to which a specifier with this `start` leads from `folder`.
pub(crate) fn prefix(folder: &FilePath, start: &str) -> String {
    paths::joined(folder, &format!("{start}*")).trim_end_matches('*').to_owned()
}

/// The fixed start of each that is relative.
pub(crate) fn specifiers(module: &Module) -> Vec<(&str, TextRange)> {
    fn start<'a>(expression: &Expression<'a>) -> Option<&'a str> {
        match expression.get_inner_expression() {
            Expression::TemplateLiteral(it) => Some(it.quasis.first()?.value.raw.as_str()),
            Expression::BinaryExpression(it) => start(&it.left),
            Expression::ArrayExpression(it) => start(it.elements.first()?.as_expression()?),
            other => nodes::string_value(other)?.0.split('*').next(),
        }
    }
    let computed = module.nodes().iter().filter_map(|node| {
        let (argument, is_pattern) = match node.kind() {
            AstKind::ImportExpression(it) => (&it.source, false),
            AstKind::CallExpression(it) => {
                let callee = nodes::dotted_name(&it.callee)
                    .filter(|it| matches!(&**it, "require" | "require.context" | "import.meta.glob"))?;
                (it.arguments.first()?.as_expression()?, callee != "require")
            }
            _ => return None,
        };
        Some((
            start(argument).filter(|_| is_pattern || nodes::string_value(argument).is_none())?,
            argument.range(),
        ))
    });
    computed.filter(|it| paths::is_relative(it.0)).collect()
}
