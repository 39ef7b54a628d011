//! The strings by which a file names other files.

use oxc_ast::AstKind;
use oxc_ast::ast::{Argument, Expression, StringLiteral};
use oxc_semantic::{NodeId, Semantic};

use crate::text::{Source, TextLen, TextRange, offset};
use crate::typescript::syntax::{Spanned, nodes};

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) specifier: Box<str>,
    /// Without the quotes.
    pub(crate) range: TextRange,
    pub(crate) kind: RequestKind,
    /// The statement, call or type that holds it; the program, for one in a comment.
    pub(crate) node: NodeId,
    /// The range of that.
    pub(crate) holder: TextRange,
    /// `import type` or `export type`.
    pub(crate) is_type_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RequestKind {
    Import,
    Reexport,
    /// Also `import a = require("m")`.
    Require,
    /// `import("m")`, and what a test runner has in its place.
    Dynamic,
    /// `import("m")` in a type.
    Type,
    /// `declare module "m"`.
    Augmentation,
    /// `vi.mock("m")` and its kin.
    Mock,
    /// `require.resolve("m")`, and a specifier in a comment.
    Mention,
    /// A path from the file's folder: `new URL("m", import.meta.url)`, `/// <reference path="m" />`.
    Path,
}

impl Request {
    pub(super) fn of(node: AstKind<'_>) -> Option<Self> {
        let quoted = |it: &StringLiteral<'_>| Some((it.value.as_str().into(), nodes::unquoted(it.range())));
        let value = |it: &Expression<'_>| nodes::string_value(it).map(|(text, range)| (text.into(), range));
        let first = |arguments: &[Argument<'_>]| value(arguments.first()?.as_expression()?);
        let (kind, is_type_only, string) = match node {
            AstKind::ImportDeclaration(it) => {
                (RequestKind::Import, it.import_kind.is_type(), quoted(&it.source))
            }
            AstKind::ExportFromDeclaration(it) => {
                (RequestKind::Reexport, it.export_kind.is_type(), quoted(&it.source))
            }
            AstKind::ExportAllDeclaration(it) => {
                (RequestKind::Reexport, it.export_kind.is_type(), quoted(&it.source))
            }
            AstKind::TSExternalModuleReference(it) => (RequestKind::Require, false, quoted(&it.expression)),
            AstKind::TSImportType(it) => (RequestKind::Type, true, quoted(&it.source)),
            AstKind::TSExternalModuleDeclaration(it) => (RequestKind::Augmentation, true, quoted(&it.id)),
            AstKind::ImportExpression(it) => (RequestKind::Dynamic, false, value(&it.source)),
            AstKind::CallExpression(it) => (RequestKind::of_call(&it.callee)?, false, first(&it.arguments)),
            AstKind::NewExpression(it) if it.callee.is_specific_id("URL") => {
                let base = nodes::dotted_name(it.arguments.get(1)?.as_expression()?)?;
                (RequestKind::Path, false, first(&it.arguments).filter(|_| base == "import.meta.url"))
            }
            _ => return None,
        };
        let (specifier, range) = string?;
        Some(Self { specifier, range, kind, node: node.node_id(), holder: node.range(), is_type_only })
    }

    /// Those in triple-slash directives and in the types of documentation comments.
    pub(super) fn in_comments(source: &Source, semantic: &Semantic<'_>) -> Vec<Self> {
        let mut found = Vec::new();
        for comment in semantic.comments().iter().map(|it| it.span.range()) {
            let text = &source[comment];
            let mut add = |range: TextRange, kind| {
                let (specifier, range, node) = (text[range].into(), range + comment.start(), NodeId::ROOT);
                found.push(Self { specifier, range, kind, node, holder: comment, is_type_only: true });
            };
            let openers: &[&str] = match text {
                _ if let Some(("path", range)) = reference_directive(text) => {
                    add(range, RequestKind::Path);
                    continue;
                }
                _ if text.starts_with("/**") && text.contains("@import") => &["import(", " from "],
                _ if text.starts_with("/**") => &["{import(", "<import(", " import("],
                _ => continue,
            };
            for (index, opener) in openers.iter().flat_map(|it| text.match_indices(it)) {
                if let Some(range) = quoted_start(text, &text[index + opener.len()..]) {
                    add(range, RequestKind::Mention);
                }
            }
        }
        found.sort_by_key(|it| it.range.start());
        found.dedup_by_key(|it| it.range);
        found
    }
}

/// The attribute of `/// <reference path="a" />`, and the range of its value in the comment.
pub(crate) fn reference_directive(comment: &str) -> Option<(&str, TextRange)> {
    let (attribute, value) =
        comment.strip_prefix("///")?.trim_start().strip_prefix("<reference")?.split_once('=')?;
    Some((attribute.trim(), quoted_start(comment, value)?))
}

/// The content of the string that `rest`, an end of `text`, starts with.
fn quoted_start(text: &str, rest: &str) -> Option<TextRange> {
    let rest = rest.trim_start();
    let quote = rest.chars().next().filter(|it| matches!(it, '"' | '\''))?;
    Some(TextRange::at(offset(text.len() - rest.len() + 1), rest[1..].split_once(quote)?.0.text_len()))
}

impl RequestKind {
    /// The kind of request that a call of `callee` makes with its first argument.
    pub(crate) fn of_call(callee: &Expression<'_>) -> Option<Self> {
        let member = match callee.get_inner_expression() {
            Expression::Identifier(it) if it.name == "require" => return Some(Self::Require),
            Expression::StaticMemberExpression(it) => it,
            _ => return None,
        };
        let owner = match member.object.get_inner_expression() {
            Expression::Identifier(it) => it.name.as_str(),
            Expression::ImportMeta(_) => "import.meta",
            _ => return None,
        };
        match (owner, member.property.name.as_str()) {
            ("require" | "import.meta", "resolve") => Some(Self::Mention),
            ("jest", "requireActual" | "requireMock" | "createMockFromModule") => Some(Self::Require),
            ("vi" | "vitest", "importActual" | "importMock") => Some(Self::Dynamic),
            ("jest" | "vi" | "vitest", "mock" | "doMock" | "setMock" | "unstable_mockModule")
            | ("mock", "module") => Some(Self::Mock),
            ("jest" | "vi" | "vitest", "unmock" | "doUnmock" | "dontMock") => Some(Self::Mention),
            _ => None,
        }
    }
}
