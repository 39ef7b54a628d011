//! Cuts a file into the parts by which its versions are compared.

use oxc_ast::AstKind;
use oxc_ast::ast::{Statement, TSNamespaceDeclarationBody};
use oxc_semantic::Semantic;

use super::{Links, Role, Scopes};
use crate::text::TextRange;
use crate::typescript::syntax::Spanned;

/// A statement of the file or of a namespace, or a member of a class that is one. Imports and export lists are none.
#[derive(Clone)]
pub(crate) struct Unit {
    pub(crate) range: TextRange,
    /// What it declares first.
    pub(crate) name: Option<TextRange>,
    /// The name of the class or namespace that it is a member of.
    pub(crate) holder: Option<TextRange>,
    /// Whether it is a class or a namespace, whose members are units too.
    pub(crate) has_members: bool,
}

pub(super) fn collect(
    semantic: &Semantic<'_>,
    scopes: &Scopes,
    statements: &[Statement<'_>],
    holder: Option<TextRange>,
    units: &mut Vec<Unit>,
) {
    for statement in statements.iter().filter(|it| !only_links(it, &scopes.links)) {
        let node = match statement {
            Statement::ExportDeclaration(it) => it.declaration.node_id(),
            Statement::ExportDefaultDeclaration(it) => it.declaration.node_id(),
            _ => statement.node_id(),
        };
        let (range, node) = (statement.range(), semantic.nodes().kind(node));
        let name =
            scopes.occurrences_in(range).iter().find(|it| it.role == Role::Declaration).map(|it| it.range);
        let has_members = matches!(node, AstKind::Class(_) | AstKind::TSNamespaceDeclaration(_));
        units.push(Unit { range, name, holder, has_members });
        match node {
            AstKind::Class(class) => units.extend(class.body.body.iter().map(|it| Unit {
                range: it.range(),
                name: it.property_key().map(Spanned::range),
                holder: name,
                has_members: false,
            })),
            AstKind::TSNamespaceDeclaration(it)
                if let TSNamespaceDeclarationBody::TSModuleBlock(block) = &it.body =>
            {
                collect(semantic, scopes, &block.body, name, units);
            }
            _ => {}
        }
    }
}

fn only_links(statement: &Statement<'_>, links: &Links) -> bool {
    let is_request = |range: TextRange| links.requests.iter().any(|it| it.holder == range);
    match statement {
        Statement::VariableDeclaration(it) => {
            it.declarations.iter().all(|it| it.init.as_ref().is_some_and(|it| is_request(it.range())))
        }
        Statement::ExpressionStatement(it) => it.expression.is_require_call(),
        Statement::ImportDeclaration(_)
        | Statement::ExportFromDeclaration(_)
        | Statement::ExportAllDeclaration(_)
        | Statement::ExportNamedDeclaration(_)
        | Statement::TSImportEqualsDeclaration(_)
        | Statement::EmptyStatement(_) => true,
        _ => false,
    }
}
