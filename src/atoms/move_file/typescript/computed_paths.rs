//! The paths that TypeScript code puts together outside a specifier, and the folders that it lists.

use oxc_ast::AstKind;

use crate::atoms::move_file::computed_paths::{ComputedPath, ROOT, Usage};
use crate::text::HOLE;
use crate::typescript::effects::callees;
use crate::typescript::modules::computed;
use crate::typescript::modules::paths::folder_of;
use crate::typescript::syntax::{Node, Spanned, nodes};
use crate::typescript::{Module, Program};

/// A file that makes a path of pieces, or lists a folder, has one of these.
pub(super) const SIGNS: [&str; 6] = ["join", "opendir", "opendirSync", "readdir", "readdirSync", "resolve"];
/// Constants that rest on more constants than this are holes.
const DEEPEST_CONSTANT: usize = 8;

pub(super) fn of<'p>(program: &'p Program, module: &'p Module) -> Vec<ComputedPath> {
    // Those are asked about as specifiers.
    let mut taken: Vec<_> = computed::specifiers(module).into_iter().map(|(_, range)| range).collect();
    let mut found = Vec::new();
    for node in module.nodes().iter().map(|node| Node::new(module, node.id())) {
        let usage = match (node.kind(), node.callee().and_then(Node::last_name)) {
            (_, Some("readdir" | "readdirSync" | "opendir" | "opendirSync")) if is_recursive(node) => {
                Usage::DeepListing
            }
            (_, Some("readdir" | "readdirSync" | "opendir" | "opendirSync")) => Usage::Listing,
            _ if joins_path(node) => Usage::Path,
            (AstKind::TemplateLiteral(_) | AstKind::BinaryExpression(_), _) if !node.is_literal() => {
                Usage::Text
            }
            _ => continue,
        };
        let path = match usage {
            Usage::Listing | Usage::DeepListing => node.arguments().first().copied(),
            Usage::Path | Usage::Text => Some(node),
        };
        if let Some(path) = path.filter(|_| !taken.iter().any(|range| range.contains_range(node.range()))) {
            taken.extend((usage != Usage::Text).then(|| node.range()));
            found.push(ComputedPath { place: node.place(), pattern: pattern(program, path, 0), usage });
        }
    }
    found
}

fn joins_path(call: Node<'_>) -> bool {
    let (name, receiver) = (call.callee().and_then(Node::last_name), call.callee().and_then(Node::receiver));
    match name {
        Some("join") => call.arguments().len() > 1,
        Some("resolve") => receiver
            .is_none_or(|owner| !matches!(owner.last_name(), Some("Promise" | "require")) && owner.is_name()),
        _ => false,
    }
}

fn is_recursive(listing: Node<'_>) -> bool {
    let mut options = listing.arguments().into_iter().skip(1).flat_map(Node::children);
    options.any(|option| option.member_name().is_some_and(|(name, _)| name == "recursive"))
}

fn pattern<'p>(program: &'p Program, path: Node<'p>, depth: usize) -> String {
    crate::analysis::stack::require_room();
    let (written, value) = (path.unwrapped(), callees::value(program, path));
    let depth = depth + usize::from(value != written);
    let of = |part: Node<'p>| pattern(program, part, depth);
    let own_name = |node: Node<'p>| match node.kind() {
        AstKind::StaticMemberExpression(member) => {
            nodes::dotted_name(&member.object).map(|owner| format!("{owner}.{}", member.property.name))
        }
        _ => (node.is_name() && node.symbol().is_none()).then(|| node.text().to_owned()),
    };
    match (
        value.kind(),
        own_name(value).as_deref(),
        value.callee().and_then(Node::last_name),
        &value.arguments()[..],
    ) {
        _ if depth > DEEPEST_CONSTANT => HOLE.to_string(),
        (AstKind::StringLiteral(string), ..) => string.value.to_string(),
        (AstKind::TemplateLiteral(template), ..) => {
            let holes = template.expressions.iter().map(|hole| of(value.of(hole))).chain([String::new()]);
            template
                .quasis
                .iter()
                .zip(holes)
                .map(|(text, hole)| format!("{}{hole}", text.value.raw))
                .collect()
        }
        (AstKind::BinaryExpression(sum), ..) if sum.operator.as_str() == "+" => {
            of(value.of(&sum.left)) + &of(value.of(&sum.right))
        }
        (_, Some("__dirname" | "import.meta.dirname"), ..) => {
            format!("{ROOT}/{}", folder_of(value.module.path()))
        }
        (_, Some("__filename" | "import.meta.filename" | "import.meta.url"), ..) => {
            format!("{ROOT}/{}", value.module.path())
        }
        (_, _, Some("fileURLToPath"), &[address]) => of(address),
        (_, _, Some("dirname"), &[file]) => format!("{}/..", of(file)),
        (_, _, Some("URL"), &[way, base]) => format!("{}/../{}", of(base), of(way)),
        (_, _, _, parts) if joins_path(value) => parts.iter().copied().map(of).collect::<Vec<_>>().join("/"),
        _ => HOLE.to_string(),
    }
}
