//! tree-sitter's tree of a file, for questions about the text around a cursor, which may be half-typed.

use tree_sitter::{Node, Parser, Tree};

use crate::text::{Source, TextRange, offset};

/// `None` for a file in neither language.
pub(crate) fn parse(source: &Source) -> Option<Tree> {
    let language = match () {
        _ if source.path.embeds_code() => return None,
        _ if source.is_python() => tree_sitter_python::LANGUAGE.into(),
        _ if source.path.is_typescript() => crate::typescript::grammar(&source.path),
        _ => return None,
    };
    let mut parser = Parser::new();
    parser.set_language(&language).ok()?;
    parser.parse(source.text(), None)
}

pub(crate) fn range(node: Node<'_>) -> TextRange {
    TextRange::new(offset(node.start_byte()), offset(node.end_byte()))
}
