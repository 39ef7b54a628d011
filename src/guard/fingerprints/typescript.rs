//! The nodes of a TypeScript or JavaScript file.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use oxc_ast::AstKind;
use oxc_ast::ast::{ImportDeclaration, ImportDeclarationSpecifier};
use oxc_semantic::NodeId;
use xxhash_rust::xxh3::Xxh3;

use super::{Fingerprints, Import, syntax_fault};
use crate::analysis::outline::outside;
use crate::text::TextRange;
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Spanned};

pub(super) fn read(module: &Module) -> Fingerprints {
    let (scopes, mut hashes, mut imported) = (&module.scopes, Vec::new(), BTreeSet::new());
    for statement in Node::new(module, NodeId::ROOT).children() {
        match statement.kind() {
            AstKind::ImportDeclaration(it) if it.with_clause.is_none() => imported.extend(imports(it)),
            _ => add(statement, &mut hashes),
        }
    }
    let faults = scopes.damage.iter().map(|it| (it.error, it.message.as_str()));
    let fault = faults.chain(scopes.faults.iter().map(|it| (it.range, it.message.as_str()))).next();
    let fault = fault.map(|(at, message)| syntax_fault(&module.source, at, message));
    Fingerprints::new(&scopes.outline, &module.source, hashes, imported, fault)
}

fn imports(statement: &ImportDeclaration<'_>) -> Vec<Import> {
    let import = |name: Option<&str>, local: Option<&str>, is_type_only: bool| Import {
        module: statement.source.value.to_string(),
        name: name.map(str::to_owned),
        alias: local.filter(|_| local != name).map(str::to_owned),
        is_type_only: is_type_only || statement.import_kind.is_type(),
    };
    let Some(specifiers) = statement.specifiers.as_ref().filter(|it| !it.is_empty()) else {
        return vec![import(None, None, false)];
    };
    let named = specifiers.iter().map(|specifier| {
        let local = Some(specifier.local().name.as_str());
        match specifier {
            ImportDeclarationSpecifier::ImportSpecifier(it) => {
                import(Some(&it.imported.name()), local, it.import_kind.is_type())
            }
            ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => import(Some("default"), local, false),
            ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => import(Some("*"), local, false),
        }
    });
    named.collect()
}

fn add(node: Node<'_>, hashes: &mut Vec<(TextRange, u64)>) {
    let is_export = |inner: &Node<'_>| inner.kind().is_module_declaration();
    let owner = node.descendants().find(|inner| !is_export(inner)).map(Node::kind);
    let is_body = |inner: &Node<'_>| {
        matches!(inner.kind(), AstKind::ClassBody(_) | AstKind::TSModuleBlock(_)) && inner.end() == node.end()
    };
    let has_members = matches!(owner, Some(AstKind::Class(_) | AstKind::TSNamespaceDeclaration(_)));
    let body = has_members.then(|| node.descendants().find(is_body)).flatten();
    hashes.push((node.range(), hashed(node, body)));
    body.into_iter().flat_map(Node::children).for_each(|member| add(member, hashes));
}

/// Of the shape of its tree, and of those characters that the shape leaves open. `body` is left out.
fn hashed(root: Node<'_>, body: Option<Node<'_>>) -> u64 {
    let (module, mut hasher) = (root.module, Xxh3::new());
    let comments = module.comments();
    let comments = comments[comments.partition_point(|it| it.span.start() < root.start())..].iter();
    let mut cuts: Vec<_> =
        comments.map(|it| it.span.range()).take_while(|it| it.end() <= root.end()).collect();
    let mut open = Vec::new();
    for node in root.descendants_outside(|it| Some(it) == body).filter(|it| !is_parentheses(*it)) {
        let parent = node.ancestors().find(|it| !is_parentheses(*it));
        open.truncate(open.iter().rposition(|it| Some(*it) == parent).map_or(0, |it| it + 1));
        (node.kind().ty() as u8, open.len()).hash(&mut hasher);
        open.push(node);
        match node.kind() {
            AstKind::StringLiteral(it) => it.value.as_str().hash(&mut hasher),
            AstKind::TemplateElement(_) | AstKind::JSXText(_) | AstKind::RegExpLiteral(_) => {
                node.text().replace("\r\n", "\n").hash(&mut hasher);
            }
            AstKind::ForStatement(it) => {
                (it.init.is_some(), it.test.is_some()).hash(&mut hasher);
                continue;
            }
            _ if Some(node) == body => {}
            _ => continue,
        }
        cuts.push(node.range());
    }
    let rest = outside(root.range(), cuts).into_iter().flat_map(|part| module.text(part).chars());
    let rest: String = rest.filter(|mark| !mark.is_whitespace() && !";,()".contains(*mark)).collect();
    rest.hash(&mut hasher);
    hasher.finish()
}

fn is_parentheses(node: Node<'_>) -> bool {
    matches!(node.kind(), AstKind::ParenthesizedExpression(_) | AstKind::TSParenthesizedType(_))
}
