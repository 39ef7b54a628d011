//! Reads back code that a step has only just written, so that its tree decides and not its text.

use std::sync::Arc;

use oxc_ast::AstKind;

use crate::analysis::Analysed;
use crate::text::{FilePath, Source};
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Space};

/// A type that is about to be written.
pub(crate) struct DraftType(Module);

impl DraftType {
    pub(crate) fn new(text: &str) -> Self {
        Self(parsed("ts", format!("let draft: (\n{text}\n);")))
    }

    /// Those that it does not declare itself.
    pub(crate) fn names(&self) -> impl Iterator<Item = (&str, Space)> {
        let free = self.0.scopes.occurrences.iter().filter(|occurrence| occurrence.symbol.is_none());
        free.map(|it| (self.0.text(it.range), it.space))
    }

    pub(crate) fn uses_this(&self) -> bool {
        nodes(&self.0).any(|it| matches!(it.kind(), AstKind::TSThisType(_) | AstKind::ThisExpression(_)))
    }

    /// Whether a `|` after it would become a part of it.
    pub(crate) fn is_open_ended(&self) -> bool {
        let group = nodes(&self.0).find(|it| matches!(it.kind(), AstKind::TSParenthesizedType(_)));
        group.and_then(Node::operand).is_none_or(|it| {
            matches!(
                it.kind(),
                AstKind::TSFunctionType(_) | AstKind::TSConstructorType(_) | AstKind::TSConditionalType(_)
            )
        })
    }
}

/// Whether the code, which is for `module`, can be the body of an `if` or a loop without braces.
pub(crate) fn is_one_simple_statement(code: &str, module: &Module) -> bool {
    let has_angle_casts = matches!(module.path().extension(), "ts" | "mts" | "cts");
    let draft =
        parsed(if has_angle_casts { "ts" } else { "tsx" }, format!("async function* draft() {{\n{code}\n}}"));
    let body = nodes(&draft).find(|it| matches!(it.kind(), AstKind::FunctionBody(_)));
    let is_simple = |it: &Node<'_>| {
        matches!(it.kind(), AstKind::ExpressionStatement(_) | AstKind::ThrowStatement(_))
            || crate::typescript::flow::jumps::kind_of(*it).is_some()
    };
    draft.scopes.damage.is_empty()
        && !draft.comments().iter().any(|comment| comment.is_line())
        && body.is_some_and(|statement| matches!(&statement.statements()[..], [only] if is_simple(only)))
}

fn parsed(extension: &str, text: String) -> Module {
    Module::parse(Arc::new(Source::new(FilePath::new(&format!("draft.{extension}")), text)))
}

fn nodes(module: &Module) -> impl Iterator<Item = Node<'_>> {
    module.nodes().iter().map(move |it| Node::new(module, it.id()))
}
