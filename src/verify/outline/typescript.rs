//! The statements and definitions of a TypeScript or JavaScript file.

use oxc_ast::AstKind;
use oxc_semantic::NodeId;

use super::{Definition, Nature, Outline};
use crate::text::TextRange;
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Spanned};

pub(super) fn outline(module: &Module) -> Outline {
    let (mut outline, root) = (Outline::default(), Node::new(module, NodeId::ROOT));
    // The statements that are still open, each with its index.
    let mut open: Vec<(Node<'_>, Option<usize>)> = Vec::new();
    for node in root.descendants_outside(is_erased) {
        if matches!(node.kind(), AstKind::ImportDeclaration(_)) {
            outline.imports.push(node.range());
        }
        if is_erased(node) {
            outline.types.push(node.range());
            continue;
        }
        outline.definitions.extend(definition(node));
        if let Some(nature) = nature(node).filter(|_| !module.is_declaration_file()) {
            open.retain(|it| it.0.holds(node));
            let parent = open.last().and_then(|it| it.1);
            open.push((node, outline.add(node.range(), code(node), parent, nature)));
        }
    }
    outline
}

/// Whether the compiler leaves it out.
fn is_erased(node: Node<'_>) -> bool {
    match node.kind() {
        AstKind::ImportDeclaration(it) => it.import_kind.is_type(),
        AstKind::Function(it) => it.body.is_none(),
        AstKind::MethodDefinition(it) => it.value.body.is_none(),
        AstKind::ExportDeclaration(it) => is_erased(node.to(it.declaration.node_id())),
        _ => {
            node.is_type()
                || node.is_listed()
                    && ["declare ", "export type "].iter().any(|it| node.text().starts_with(it))
        }
    }
}

/// `None` for what is only a part of a statement.
fn nature(node: Node<'_>) -> Option<Nature> {
    let is_field_value = matches!(node.parent().kind(), AstKind::PropertyDefinition(_))
        && node.parent().initializer() == Some(node);
    let declaration =
        node.kind().as_export_declaration().map_or(node, |it| node.to(it.declaration.node_id()));
    Some(match declaration.kind() {
        _ if node.is_arrow_body() || is_field_value => Nature::Executable,
        AstKind::FormalParameters(_) => Nature::Parameters(node.parent().end()),
        AstKind::SwitchCase(_) | AstKind::CatchClause(_) | AstKind::MethodDefinition(_) => {
            Nature::Declaration
        }
        AstKind::BlockStatement(_) if node.parent().kind().as_catch_clause().is_none() => Nature::Inert,
        _ if !node.is_listed() && !node.is_body() => return None,
        AstKind::EmptyStatement(_) => return None,
        AstKind::VariableDeclaration(it) if it.declarations.iter().any(|it| it.init.is_some()) => {
            Nature::Executable
        }
        AstKind::VariableDeclaration(_)
        | AstKind::Function(_)
        | AstKind::Class(_)
        | AstKind::TSEnumDeclaration(_)
        | AstKind::TSNamespaceDeclaration(_)
        | AstKind::TSImportEqualsDeclaration(_) => Nature::Declaration,
        kind if kind.is_module_declaration() => Nature::Declaration,
        _ => Nature::Executable,
    })
}

/// Its text without types, comments and inner statements. White space counts only inside literals.
fn code(statement: Node<'_>) -> String {
    let module = statement.module;
    let is_cut = |it: Node<'_>| it != statement && (is_erased(it) || nature(it).is_some());
    let is_verbatim = |it: Node<'_>| {
        it.kind().is_literal() || matches!(it.kind(), AstKind::TemplateElement(_) | AstKind::JSXText(_))
    };
    let parts = statement.descendants_outside(is_cut).filter(|&it| is_cut(it) || is_verbatim(it));
    let comments =
        module.comments().iter().map(|it| it.span.range()).filter(|it| statement.range().contains_range(*it));
    let mut parts: Vec<_> =
        parts.map(|it| (it.range(), !is_cut(it))).chain(comments.map(|it| (it, false))).collect();
    parts.sort_by_key(|it| it.0.start());
    // Which branch a statement is, is not in its own text.
    let role = (!statement.is_listed() && statement.parent().kind().is_statement())
        .then(|| statement.parent().children().position(|it| it == statement))
        .flatten();
    let (mut code, mut done) = (role.map(|it| format!("{it}:")).unwrap_or_default(), statement.start());
    for (range, is_kept) in parts.into_iter().chain([(TextRange::empty(statement.end()), false)]) {
        if range.start() >= done {
            code.extend(
                module.text(TextRange::new(done, range.start())).split_whitespace().flat_map(|it| [it, " "]),
            );
            code.push_str(if is_kept { module.text(range) } else { "" });
            done = range.end();
        }
    }
    code
}

fn definition(node: Node<'_>) -> Option<Definition> {
    let holds_function = || node.initializer().is_some_and(|it| it.bare().is_function());
    let (name, is_function) = match node.kind() {
        AstKind::Function(it) if it.is_declaration() => (it.id.as_ref()?.range(), true),
        AstKind::Class(it) if it.is_declaration() => (it.id.as_ref()?.range(), false),
        AstKind::VariableDeclarator(it) if holds_function() => {
            (it.id.get_binding_identifier()?.range(), true)
        }
        AstKind::MethodDefinition(_) | AstKind::PropertyDefinition(_) if holds_function() => {
            (node.member_name()?.1, true)
        }
        _ => return None,
    };
    node.enclosing_function().is_none().then_some(())?;
    let owner = node.ancestors().find_map(|it| it.kind().as_class()?.name());
    let own = node.module.text(name);
    let qualified = owner.map_or_else(|| own.to_owned(), |owner| format!("{owner}.{own}"));
    Some(Definition { name: qualified, name_range: name, range: node.range(), is_function })
}
