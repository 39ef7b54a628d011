//! The statements of a TypeScript or JavaScript file.

use oxc_ast::AstKind;
use oxc_semantic::NodeId;

use super::{Counter, CoverageMap, Nature, Statement, hashed, outer_definitions};
use crate::analysis::outline::Definition;
use crate::text::{Spelling, TextRange};
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Spanned};
use crate::workspace::template_of;

const VALUE: (&str, &str) = ("(§, ", ")");
const BLOCK: (&str, &str) = ("{§; ", "}");
const UNLESS_NULLISH: (&str, &str) = ("((it) => (it == null || §, it))(", ")");
const IN_TEMPLATE: Counter = Counter::Missing("stands in a template, at a place where it cannot be counted");

pub(super) fn read(module: &Module) -> CoverageMap {
    let (mut map, root) = (CoverageMap::new(&module.source), Node::new(module, NodeId::ROOT));
    let definitions = outer_definitions(&module.scopes.outline, &module.source);
    map.definitions = definitions.filter_map(|definition| at_run_time(module, definition)).collect();
    let template = template_of(&module.source);
    // The statements that are still open, each with its index.
    let mut open: Vec<(Node<'_>, Option<usize>)> = Vec::new();
    for node in root.descendants_outside(is_erased) {
        if matches!(node.kind(), AstKind::ImportDeclaration(_)) {
            map.imports.push(node.range());
        }
        if is_erased(node) {
            map.types.push(node.range());
            continue;
        }
        if module.is_declaration_file() {
            continue;
        }
        open.retain(|it| it.0.holds(node));
        let statement = |range, code, parent, nature, counter| Statement {
            range,
            code,
            parent,
            nature,
            counter,
            is_in_function: !module.runs_on_load(node.id),
        };
        if let Some(nature) = nature(node) {
            let parent = open.last().and_then(|it| it.1);
            let (nature, counter) = match template.filter(|it| it.contains(node.start())) {
                // It only holds the template's statements.
                Some(_) if parent.is_none() => (Nature::Inert, Counter::Outer),
                Some(_) if is_scaffolding(node) => (nature, template_counter(node)),
                _ => (nature, counter(node, nature)),
            };
            let own = map.add(statement(node.range(), own_code(node), parent, nature, counter));
            map.tests
                .extend(own.filter(|_| matches!(nature, Nature::Parameters(_)) && is_test(node.parent())));
            open.push((node, own));
        }
        for (range, code, nature, counter) in parts(node) {
            map.add(statement(range, code, open.last().and_then(|it| it.1), nature, counter));
        }
    }
    map
}

/// Whether the compiler leaves it out.
pub(in crate::verify) fn is_erased(node: Node<'_>) -> bool {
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

fn counter(node: Node<'_>, nature: Nature) -> Counter {
    let (range, parent) = (node.range(), node.parent().kind());
    match (nature, node.kind()) {
        (_, AstKind::SwitchCase(it)) if it.consequent.is_empty() => Counter::around(range, ("", "§;")),
        (Nature::Parameters(_), _) | (_, AstKind::SwitchCase(_) | AstKind::CatchClause(_)) => Counter::Inner,
        // An import has to stay first, and a function has to follow its overloads.
        (Nature::Declaration, _) if parent.as_program().is_some() => Counter::around(range, ("", ";§;")),
        (Nature::Declaration | Nature::Inert, _) => Counter::Outer,
        // `continue` needs its label right on the loop.
        _ if parent.as_labeled_statement().is_some() => Counter::Outer,
        _ if node.is_listed() => Counter::around(TextRange::empty(range.start()), ("§; ", "")),
        _ => Counter::around(range, if node.is_body() { BLOCK } else { VALUE }),
    }
}

fn is_scaffolding(node: Node<'_>) -> bool {
    let start = TextRange::at(node.start(), 1.into());
    node.module.source.embedding.as_ref().is_some_and(|it| it.piece_around(start).is_none())
}

/// A template has expressions, and no statements. Those in braces or quotes can be wrapped, but no tag or handler.
fn template_counter(statement: Node<'_>) -> Counter {
    let source = &statement.module.source;
    let (value, needs_opening) = match statement.kind() {
        AstKind::IfStatement(it) => (statement.of(&it.test), false),
        AstKind::ForOfStatement(it) if !is_scaffolding(statement.of(&it.right)) => {
            (statement.of(&it.right), false)
        }
        AstKind::ForOfStatement(_) => return Counter::Inner,
        AstKind::ExpressionStatement(it) => {
            let own = statement.of(&it.expression).children().filter(|it| !is_scaffolding(*it));
            let [only] = own.collect::<Vec<_>>()[..] else { return IN_TEMPLATE };
            // That is what `v-model` assigns.
            if statement.of(&it.expression).kind().as_assignment_expression().is_some() {
                return IN_TEMPLATE;
            }
            (only, true)
        }
        _ => return IN_TEMPLATE,
    };
    let piece = source.embedding.as_ref().and_then(|it| it.piece_around(value.range()));
    let before = &source.file().text()[..source.range_in_file(value.range()).start().to_usize()];
    let is_opened = !needs_opening || before.trim_end().ends_with(['{', '"', '\'']);
    match piece.is_some_and(|it| it.spelling == Spelling::Same) && value.is_expression() && is_opened {
        true => Counter::around(value.range(), VALUE),
        false => IN_TEMPLATE,
    }
}

/// The operands and outcomes of `node` itself.
fn parts(node: Node<'_>) -> Vec<(TextRange, String, Nature, Counter)> {
    let whole = |it: Node<'_>| code(it, &|it| nature(it).is_some());
    let operand = |role: &str, value: Node<'_>| {
        let code = format!("{role} {}", whole(value));
        (value.range(), code, Nature::Operand, Counter::around(value.range(), VALUE))
    };
    match node.kind() {
        AstKind::IfStatement(it) if !is_scaffolding(node) => {
            let (test, consequent) = (node.of(&it.test), it.consequent.range());
            let otherwise =
                it.alternate.as_ref().map_or((consequent, ("{", "} else §;")), |it| (it.range(), BLOCK));
            let outcome = |(truth, (range, form))| {
                (
                    test.range(),
                    format!("{truth} {}", whole(test)),
                    Nature::Outcome,
                    Counter::around(range, form),
                )
            };
            // In this order, a new `else` follows the block that counts the other outcome.
            [("false", otherwise), ("true", (consequent, BLOCK))].map(outcome).into()
        }
        _ if node.is_loop() && !is_scaffolding(node) => {
            let body = node.children().filter(|it| it.is_body());
            body.map(|it| {
                (
                    node.range(),
                    format!("entered {}", whole(node)),
                    Nature::Outcome,
                    Counter::around(it.range(), BLOCK),
                )
            })
            .collect()
        }
        AstKind::Directive(_) => {
            vec![(
                node.range(),
                whole(node),
                Nature::Operand,
                Counter::Missing("is a directive, whose effect no run shows"),
            )]
        }
        AstKind::ConditionalExpression(it) => {
            let test = whole(node.of(&it.test));
            let arm = |(role, value)| operand(&format!("{role} {test}"), node.of(value));
            [("then", &it.consequent), ("else", &it.alternate)].map(arm).into()
        }
        AstKind::LogicalExpression(it) => vec![operand(it.operator.as_str(), node.of(&it.right))],
        AstKind::AssignmentExpression(it) if it.operator.is_logical() => {
            vec![operand(it.operator.as_str(), node.of(&it.right))]
        }
        AstKind::AssignmentPattern(it) => vec![operand("default", node.of(&it.right))],
        AstKind::FormalParameter(_) => {
            node.initializer().map(|it| operand("default", it)).into_iter().collect()
        }
        AstKind::CallExpression(it) if it.optional => node
            .arguments()
            .into_iter()
            .filter(|it| it.is_expression())
            .map(|it| operand("argument", it))
            .collect(),
        _ if let Some(access) = node.access().filter(|it| it.is_optional) => {
            let chain = node.ancestors().find(|it| it.kind().as_chain_expression().is_some()).unwrap_or(node);
            let counter = Counter::around(access.object.range(), UNLESS_NULLISH);
            let rest = TextRange::new(access.object.end(), chain.end());
            vec![(rest, format!("present {}", whole(chain)), Nature::Operand, counter)]
        }
        _ => Vec::new(),
    }
}

/// Whether `function` is what `test`, `it` or one of their variants is given.
fn is_test(function: Node<'_>) -> bool {
    let callee = function.passed().and_then(|(call, _)| call.callee());
    let root =
        std::iter::successors(callee, |it| it.access().map(|it| it.object).or_else(|| it.callee())).last();
    root.is_some_and(|it| matches!(it.text(), "test" | "it" | "xtest" | "xit" | "specify"))
}

fn own_code(statement: Node<'_>) -> String {
    // Which branch a statement is, is not in its own text.
    let role = (!statement.is_listed() && statement.parent().kind().is_statement())
        .then(|| statement.parent().children().position(|it| it == statement))
        .flatten();
    role.map(|it| format!("{it}:")).unwrap_or_default() + &code(statement, &|it| nature(it).is_some())
}

/// The text of `node` without types, comments and what `is_left_out`. White space counts only inside literals.
pub(in crate::verify) fn code(node: Node<'_>, is_left_out: &dyn Fn(Node<'_>) -> bool) -> String {
    let module = node.module;
    let is_cut = |it: Node<'_>| it != node && (is_erased(it) || is_left_out(it));
    let is_verbatim = |it: Node<'_>| {
        it.kind().is_literal() || matches!(it.kind(), AstKind::TemplateElement(_) | AstKind::JSXText(_))
    };
    let parts = node.descendants_outside(is_cut).filter(|&it| is_cut(it) || is_verbatim(it));
    let comments =
        module.comments().iter().map(|it| it.span.range()).filter(|it| node.range().contains_range(*it));
    let mut parts: Vec<_> =
        parts.map(|it| (it.range(), !is_cut(it))).chain(comments.map(|it| (it, false))).collect();
    parts.sort_by_key(|it| it.0.start());
    let (mut code, mut done) = (String::new(), node.start());
    for (range, is_kept) in parts.into_iter().chain([(TextRange::empty(node.end()), false)]) {
        if range.start() >= done {
            code.extend(
                module.text(TextRange::new(done, range.start())).split_whitespace().flat_map(|it| [it, " "]),
            );
            code.extend(is_kept.then(|| hashed(module.text(range)) + " "));
            done = range.end();
        }
    }
    code
}

/// Without its `export`, which is no edit of it. `None` for a type's member, and for a method of an object literal.
fn at_run_time(module: &Module, definition: Definition) -> Option<Definition> {
    let node = Node::around(module, definition.name_range).parent();
    let runs = node.kind().as_object_property().is_none() && !node.upward().any(is_erased);
    runs.then(|| Definition { range: node.range(), ..definition })
}
