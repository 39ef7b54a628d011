//! Specifiers that stand for several files: those built when the program runs, and a bundler's patterns.

use oxc_ast::AstKind;
use oxc_ast::ast::Expression;

use super::paths::{self, folder_of};
use crate::text::{FilePath, TextRange, mentions, word_ranges};
use crate::typescript::Module;
use crate::typescript::syntax::{Spanned, nodes};

/// Spares most files the parse. It errs towards yes.
pub(crate) fn may_occur(text: &str) -> bool {
    let is_built = |word: TextRange| {
        let rest = text[word.end().to_usize()..].trim_start();
        let Some(argument) = rest.strip_prefix('(').map(str::trim_start) else {
            return rest.starts_with('/')
                || rest.starts_with('.') && (mentions(text, "glob") || mentions(text, "context"));
        };
        let after_string = argument.strip_prefix(['"', '\'']).and_then(|it| it.split_once(['"', '\'']));
        !after_string.is_some_and(|(_, after)| after.trim_start().starts_with([')', ',']))
    };
    word_ranges(text, "import").chain(word_ranges(text, "require")).any(is_built)
}

/// Whether such a specifier in `module` may lead to one of `files`.
pub(crate) fn may_load(module: &Module, files: &[&FilePath]) -> bool {
    let leads_there = |start: &str| {
        let prefix = prefix(&folder_of(module.path()), start);
        files.iter().any(|it| *it != module.path() && it.starts_with(&prefix))
    };
    may_occur(module.source.text()) && specifiers(module).iter().any(|it| leads_there(&it.0))
}

/// What the paths start with to which a specifier with this `start` leads from `folder`.
pub(crate) fn prefix(folder: &FilePath, start: &str) -> String {
    paths::joined(folder, &format!("{start}*")).trim_end_matches('*').to_owned()
}

/// The fixed start of each that is relative.
pub(crate) fn specifiers(module: &Module) -> Vec<(String, TextRange)> {
    let computed = module.nodes().iter().filter_map(|node| {
        let (argument, is_pattern) = match node.kind() {
            AstKind::ImportExpression(it) => (&it.source, false),
            AstKind::CallExpression(it) => {
                let callee = nodes::dotted_name(it.callee.get_inner_expression())
                    .filter(|it| matches!(&**it, "require" | "require.context" | "import.meta.glob"))?;
                (it.arguments.first()?.as_expression()?, callee != "require")
            }
            _ => return None,
        };
        Some((
            Some(fixed_start(argument).0)
                .filter(|_| is_pattern || nodes::string_value(argument).is_none())?,
            argument.range(),
        ))
    });
    computed.filter(|it| paths::is_relative(&it.0)).collect()
}

/// What the string is known to start with, and whether that is all. The file's own folder counts as `.`.
fn fixed_start(expression: &Expression<'_>) -> (String, bool) {
    let joined = |parts: Vec<(String, bool)>, joint: &str| {
        let known = parts.iter().position(|(_, is_whole)| !is_whole).map_or(parts.len(), |it| it + 1);
        let texts: Vec<_> = parts[..known].iter().map(|(text, _)| text.as_str()).collect();
        (texts.join(joint), parts.iter().all(|(_, is_whole)| *is_whole))
    };
    let literal = |text: &str| (text.split('*').next().unwrap_or_default().to_owned(), !text.contains('*'));
    let of_part = |part: Option<&Expression<'_>>| part.map(fixed_start).unwrap_or_default();
    match expression.get_inner_expression() {
        Expression::StringLiteral(it) => literal(&it.value),
        Expression::TemplateLiteral(it) => {
            let holes = it.expressions.iter().map(fixed_start).map(Some).chain([None]);
            let parts =
                it.quasis.iter().zip(holes).flat_map(|(text, hole)| [Some(literal(&text.value.raw)), hole]);
            joined(parts.flatten().collect(), "")
        }
        Expression::BinaryExpression(it) => joined(vec![fixed_start(&it.left), fixed_start(&it.right)], ""),
        Expression::ArrayExpression(it) => of_part(it.elements.first().and_then(|it| it.as_expression())),
        Expression::CallExpression(it) if matches!(it.callee_name(), Some("join" | "resolve")) => {
            joined(it.arguments.iter().map(|it| of_part(it.as_expression())).collect(), "/")
        }
        other
            if matches!(nodes::dotted_name(other).as_deref(), Some("__dirname" | "import.meta.dirname")) =>
        {
            (".".to_owned(), true)
        }
        _ => (String::new(), false),
    }
}
