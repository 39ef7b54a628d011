//! The names in documentation comments that refer to code: `{@link a.b}`, `@param a`, and types in braces.

use oxc_ast::AstKind;
use oxc_syntax::identifier::is_identifier_part;

use super::names::Target;
use super::{Form, References};
use crate::text::{TextRange, TextSize};
use crate::typescript::modules::Meaning;
use crate::typescript::syntax::names::name_ranges;
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Module, Program, Space, Symbol};

pub(super) const LINKS: [&str; 4] = ["{@link", "{@linkcode", "{@linkplain", "@see"];
const PARAMETER_TAGS: [&str; 5] = ["@param", "@arg", "@argument", "@template", "@typeParam"];

pub(super) fn add<'p>(
    program: &'p Program,
    module: &'p Module,
    target: &Target<'p>,
    found: &mut References<'p>,
) {
    let text = module.source.text();
    for hit in name_ranges(text, target.name) {
        let Some(comment) = module.scopes.documentation_at(hit.start()) else { continue };
        let before = &text[TextRange::new(comment.start(), hit.start())];
        let lead = before.trim_end_matches(|it| is_identifier_part(it) || it == '.');
        let owners: Vec<_> = before[lead.len()..].split_terminator('.').collect();
        let parsed = Some(module).filter(|it| it.scopes.has_jsdoc).map(|it| Node::around(it, hit));
        let means_it = if let Some(word) = parsed.filter(|it| it.is_jsdoc() && it.range() == hit) {
            is_value_as_type(program, word, target)
        } else if owners.is_empty() && names_a_parameter(lead) {
            target
                .origins
                .iter()
                .filter_map(|it| it.symbol())
                .any(|it| it.module == module && is_documented_by(it, comment))
        } else if LINKS.iter().any(|it| lead.trim_end().ends_with(it)) {
            links_to(program, module, comment.end(), &owners, target, Space::ALL)
        } else if is_in_type(lead, &text[hit.end().to_usize()..]) {
            let symbol = module.scopes.lookup_at(comment.end(), target.name, Space::TYPE);
            let is_type = symbol
                .is_some_and(|it| program.meaning(module.symbol(it), Space::TYPE) != Meaning::Missing)
                && !lead.trim_end().ends_with("typeof");
            links_to(
                program,
                module,
                comment.end(),
                &owners,
                target,
                if is_type { Space::TYPE } else { Space::ALL },
            )
        } else {
            false
        };
        if means_it {
            found.add(module, hit, Form::Documentation);
        }
    }
}

/// Where a module has no type of a name, a JSDoc type means its value, such as a constructor function.
fn is_value_as_type<'p>(program: &'p Program, word: Node<'p>, target: &Target<'p>) -> bool {
    let (module, holder) = (word.module, word.parent());
    let owner = match holder.kind() {
        AstKind::TSTypeReference(_) if let Some(symbol) = word.symbol() => {
            return program.meaning(symbol, Space::TYPE) == Meaning::Missing
                && target.is(Space::VALUE, |it| program.origins().of_symbol(symbol, it));
        }
        AstKind::TSImportType(it) => program.resolve(module, &it.source.value).map(Meaning::Module),
        AstKind::TSQualifiedName(it) if !word.is_name() => {
            word.to(it.left.node_id()).symbol().map(|it| program.meaning(it, Space::NAMESPACE))
        }
        _ => None,
    };
    owner.is_some_and(|it| {
        program.member(it, target.name, Space::TYPE).symbol().is_none()
            && target.is_member_of(program, it, Space::VALUE)
    })
}

fn links_to<'p>(
    program: &'p Program,
    module: &'p Module,
    at: TextSize,
    owners: &[&str],
    target: &Target<'p>,
    space: Space,
) -> bool {
    let lookup = |name, space| module.scopes.lookup_at(at, name, space).map(|it| module.symbol(it));
    let Some((first, rest)) = owners.split_first() else {
        return target.is(space, |space| {
            lookup(target.name, space).map_or(Meaning::Missing, |it| program.origins().of_symbol(it, space))
        });
    };
    lookup(first, Space::NAMESPACE).is_some_and(|start| {
        let start = program.meaning(start, Space::NAMESPACE);
        let owner = rest.iter().fold(start, |owner, name| program.member(owner, name, Space::NAMESPACE));
        target.is_member_of(program, owner, Space::ALL)
    })
}

/// Whether the text ends with `@param` and perhaps a type.
fn names_a_parameter(before: &str) -> bool {
    let before = before.trim_end_matches(['[', '.']).trim_end();
    let tagged =
        if before.ends_with('}') { before.rfind('@').map_or("", |at| &before[at..]) } else { before };
    let tag =
        if before.ends_with('}') { tagged.split('{').next().unwrap_or_default().trim_end() } else { tagged };
    PARAMETER_TAGS.iter().any(|it| tag.ends_with(it))
}

/// Whether a name between these texts is in the braces after a tag, and neither a key nor in a string.
fn is_in_type(before: &str, after: &str) -> bool {
    let Some((outside, tagged)) = before.rsplit_once('@') else { return false };
    let braced = tagged.trim_start_matches(char::is_alphabetic).trim_start();
    !outside.ends_with('{')
        && !tagged.starts_with("example")
        && braced.starts_with('{')
        && braced.matches('{').count() > braced.matches('}').count()
        && !braced.ends_with(['"', '\''])
        && !after.trim_start_matches('?').starts_with(':')
}

/// Whether `comment` stands directly before the declaration whose parameter the symbol is.
fn is_documented_by(symbol: Symbol<'_>, comment: TextRange) -> bool {
    let module = symbol.module;
    let is_parameter = |it| {
        matches!(
            it,
            AstKind::FormalParameter(_)
                | AstKind::FormalParameterRest(_)
                | AstKind::BindingRestElement(_)
                | AstKind::TSTypeParameter(_)
        )
    };
    if !symbol.nodes(Space::ALL).any(is_parameter) {
        return false;
    }
    let owner = module.scopes.scope(symbol.scope()).node;
    let mut holders =
        std::iter::once(module.node(owner)).chain(module.ancestors(owner).take_while(|it| only_names(*it)));
    holders.any(|holder| {
        let comments = module.comments().iter().map(|it| it.span.range());
        let between = comments.filter(|it| it.start() >= comment.end() && it.end() <= holder.start());
        let mut start = comment.end();
        for next in between.chain([holder.range()]) {
            if next.start() < start || !module.text(TextRange::new(start, next.start())).trim().is_empty() {
                return false;
            }
            start = next.end();
        }
        true
    })
}

/// Whether the node only gives a name to the function or type in it.
fn only_names(node: AstKind<'_>) -> bool {
    matches!(
        node,
        AstKind::VariableDeclarator(_)
            | AstKind::VariableDeclaration(_)
            | AstKind::ExportDeclaration(_)
            | AstKind::ExportDefaultDeclaration(_)
            | AstKind::MethodDefinition(_)
            | AstKind::PropertyDefinition(_)
            | AstKind::ObjectProperty(_)
            | AstKind::AssignmentExpression(_)
            | AstKind::TSPropertySignature(_)
            | AstKind::TSTypeAnnotation(_)
            | AstKind::TSTypeAliasDeclaration(_)
    )
}
