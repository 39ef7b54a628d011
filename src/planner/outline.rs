//! The definitions of a file. They come from tree-sitter, so that a half-typed file has them too.

use tree_sitter::{Node, Parser, Tree};

use crate::text::{Source, TextRange, offset};

pub(crate) struct Definition {
    /// With those of the definitions around it.
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) name_range: TextRange,
    pub(crate) range: TextRange,
    /// Up to its body.
    pub(crate) header: TextRange,
    /// Without the receiver. `None` unless it is a function whose parameters all have names.
    pub(crate) parameters: Option<Vec<String>>,
    /// How many definitions lie around it.
    pub(super) depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Function,
    Class,
    /// Not a function's own.
    Variable,
    Type,
}

/// In the order of the text.
pub(crate) fn definitions(source: &Source) -> Vec<Definition> {
    let Some(tree) = parse(source) else { return Vec::new() };
    let mut found: Vec<Definition> = Vec::new();
    // Each node with the index of the definition around it, and whether it lies in any function.
    let mut pending = vec![(tree.root_node(), None::<usize>, false)];
    while let Some((node, mut owner, is_local)) = pending.pop() {
        if let Some((kind, name, body)) = defined_by(node).filter(|it| !is_local || it.0 != Kind::Variable) {
            let (own, around) = (&source[range(name)], owner.map(|it| &found[it]));
            found.push(Definition {
                name: around.map_or_else(|| own.to_owned(), |it| format!("{}.{own}", it.name)),
                kind,
                name_range: range(name),
                range: range(node),
                header: TextRange::new(
                    range(node).start(),
                    body.map_or(range(node).end(), |it| range(it).start()),
                ),
                parameters: parameters(node, source),
                depth: around.map_or(0, |it| it.depth + 1),
            });
            owner = Some(found.len() - 1);
        }
        let is_local =
            is_local || node.child_by_field_name("parameters").is_some() || is_function_value(node);
        let children: Vec<_> = node.named_children(&mut node.walk()).collect();
        pending.extend(children.into_iter().rev().map(|it| (it, owner, is_local)));
    }
    found
}

impl Definition {
    pub(crate) fn own_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }
}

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

/// Its kind, its name and its body.
fn defined_by(node: Node<'_>) -> Option<(Kind, Node<'_>, Option<Node<'_>>)> {
    let field = |name| node.child_by_field_name(name);
    let function = field("value").filter(|it| is_function_value(*it));
    let kind = match node.kind() {
        "function_definition"
        | "function_declaration"
        | "generator_function_declaration"
        | "method_definition"
        | "method_signature"
        | "abstract_method_signature" => Kind::Function,
        "class_definition" | "class_declaration" | "abstract_class_declaration" => Kind::Class,
        "interface_declaration" | "type_alias_declaration" | "enum_declaration" | "internal_module" => {
            Kind::Type
        }
        "variable_declarator" | "public_field_definition" if function.is_some() => Kind::Function,
        "assignment" | "variable_declarator" | "public_field_definition" | "property_signature" => {
            Kind::Variable
        }
        _ => return None,
    };
    let name = field("name").or(field("left")).filter(|it| it.kind().ends_with("identifier"))?;
    Some((kind, name, function.unwrap_or(node).child_by_field_name("body")))
}

fn is_function_value(node: Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

fn parameters(node: Node<'_>, source: &Source) -> Option<Vec<String>> {
    let function = node.child_by_field_name("value").filter(|it| is_function_value(*it)).unwrap_or(node);
    let list = function.child_by_field_name("parameters")?;
    let mut names = Vec::new();
    for parameter in
        list.named_children(&mut list.walk()).filter(|it| !it.is_extra() && !it.kind().ends_with("separator"))
    {
        let inward = std::iter::successors(Some(parameter), |it| {
            it.child_by_field_name("pattern").or(it.named_child(0))
        });
        let name = inward.take_while(|it| !matches!(it.kind(), "object_pattern" | "array_pattern")).last()?;
        names.push(matches!(name.kind(), "identifier" | "this").then(|| source[range(name)].to_owned())?);
    }
    let has_receiver = names.first().is_some_and(|it| {
        if source.path.is_typescript() { it == "this" } else { it == "self" || it == "cls" }
    });
    Some(names.split_off(usize::from(has_receiver)))
}
