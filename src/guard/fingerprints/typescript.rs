//! The nodes of a TypeScript or JavaScript file.

use std::hash::{Hash, Hasher};

use oxc_ast::AstKind;
use oxc_ast::ast::{ImportDeclaration, ImportDeclarationSpecifier};
use oxc_semantic::NodeId;
use xxhash_rust::xxh3::Xxh3;

use super::{Fingerprints, Import, MODULE, syntax_fault};
use crate::text::TextRange;
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Spanned};

pub(super) fn read(module: &Module) -> Fingerprints {
    let (scopes, mut found) = (&module.scopes, Fingerprints::default());
    for statement in Node::new(module, NodeId::ROOT).children() {
        match statement.kind() {
            AstKind::ImportDeclaration(it) if it.with_clause.is_none() => found.imports.extend(imports(it)),
            _ => add(statement, "", &mut found.nodes),
        }
    }
    let faults = scopes.damage.iter().map(|it| (it.error, it.message.as_str()));
    let fault = faults.chain(scopes.faults.iter().map(|it| (it.range, it.message.as_str()))).next();
    Fingerprints { fault: fault.map(|(at, message)| syntax_fault(&module.source, at, message)), ..found }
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

/// `holder` is empty, or ends with a dot.
fn add(node: Node<'_>, holder: &str, nodes: &mut Vec<(String, u64)>) {
    let units = &node.module.scopes.units;
    let unit = units.get(units.partition_point(|it| it.range.start() < node.start()));
    let unit = unit.filter(|it| it.range == node.range());
    let name =
        match unit.and_then(|it| it.name).filter(|_| !node.kind().is_statement() || is_declaration(node)) {
            Some(name) => format!("{holder}{}", node.module.text(name)),
            None => holder.strip_suffix('.').unwrap_or(MODULE).to_owned(),
        };
    let is_body = |it: &Node<'_>| matches!(it.kind(), AstKind::ClassBody(_) | AstKind::TSModuleBlock(_));
    let bodies = node.descendants().filter(|it| is_body(it) && it.end() == node.end());
    let body = unit.filter(|it| it.has_members).and_then(|_| bodies.take(1).next());
    let holder = format!("{name}.");
    nodes.push((name, hashed(node, body)));
    body.iter().flat_map(|it| it.children()).for_each(|it| add(it, &holder, nodes));
}

fn is_declaration(statement: Node<'_>) -> bool {
    statement.kind().is_declaration() || statement.kind().is_module_declaration()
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
    cuts.sort_by_key(|it| it.start());
    let (mut rest, mut done) = (String::new(), root.start());
    for cut in cuts.into_iter().chain([TextRange::empty(root.end())]) {
        let text = module.text(TextRange::new(done, cut.start().max(done)));
        rest.extend(text.chars().filter(|it| !it.is_whitespace() && !";,()".contains(*it)));
        done = done.max(cut.end());
    }
    rest.hash(&mut hasher);
    hasher.finish()
}

fn is_parentheses(node: Node<'_>) -> bool {
    matches!(node.kind(), AstKind::ParenthesizedExpression(_) | AstKind::TSParenthesizedType(_))
}
