//! The outside names of a file, so that a verdict can tell which of them a diff changes.

use oxc_ast::AstKind;

use super::files::{self, URL};
use super::{decorators, names, namings, nodes, text_of};
use crate::analysis::Limit;
use crate::libraries::OutsideName;
use crate::text::{FilePath, TextRange, word_ranges};
use crate::typescript::references::members::{Family, Role, spellings};
use crate::typescript::syntax::Node;
use crate::typescript::types::Types;
use crate::typescript::{Module, Program};

/// So many members of a file are followed. Each further one is taken to be a key that the outside knows.
const MOST_KEYS: Limit = Limit::new(60);

/// Those that frameworks make of the file's place, and of its decorators and routes.
pub(crate) fn outside_names(program: &Program, path: &FilePath) -> Vec<OutsideName> {
    let Ok(module) = program.module(path) else { return Vec::new() };
    let named = |kind: &str, name: String, place| OutsideName { kind: kind.to_owned(), name, place };
    let by_place =
        files::conventions(program, path).into_iter().filter_map(|convention| convention.outside());
    let mut found: Vec<_> =
        by_place.map(|(kind, name)| named(kind, name, module.place(TextRange::default()))).collect();
    let (types, has_models) = (Types::new(program), !program.modelled_dependencies(path).is_empty());
    for node in nodes(module) {
        for naming in namings::of(program, node) {
            let name = naming.spelled(program, &namings::own_name).or_else(|| namings::own_name(node));
            found.extend(name.map(|name| named(&naming.naming.outside, name, namings::place_of(node))));
        }
        for decoration in decorators::on(program, node) {
            let (Some(model), key) = (decoration.model(), first_text(program, decoration.applied)) else {
                continue;
            };
            if let Some(kind) = model.fills.as_ref().filter(|_| !key.is_empty()) {
                found.push(named(kind, key.to_owned(), node.place()));
            } else if let Some(class) = node.owner().filter(|_| model.route && model.invokes) {
                let routes = decorators::on(program, class).into_iter();
                let prefixes = routes.filter(|outer| outer.model().is_some_and(|model| model.route));
                let parts = prefixes.map(|outer| first_text(program, outer.applied)).chain([key]);
                let parts: Vec<_> =
                    parts.flat_map(|part| part.split('/')).filter(|part| !part.is_empty()).collect();
                found.push(named(URL, format!("/{}", parts.join("/")), node.place()));
            }
        }
        let is_call = matches!(node.kind(), AstKind::CallExpression(_))
            && node.parent().kind().as_decorator().is_none();
        let url = if has_models && is_call { first_text(program, node) } else { "" };
        if url.starts_with('/') && names::model_of_call(&types, node).is_some_and(|model| model.route) {
            found.push(named(URL, url.to_owned(), node.place()));
        }
    }
    found
}

/// The members of the file that are keys on the wire, of those that `other`, its other version, spells more or less often.
pub(crate) fn outside_keys(program: &Program, path: &FilePath, other: &str) -> Vec<OutsideName> {
    let Ok(module) = program.module(path) else { return Vec::new() };
    let keys = nodes(module).filter(|node| {
        matches!(
            node.kind(),
            AstKind::ObjectProperty(_) | AstKind::PropertyDefinition(_) | AstKind::TSPropertySignature(_)
        )
    });
    let mut words: Vec<_> = keys.filter_map(|key| Some(module.text(key.member_name()?.1))).collect();
    words.sort_unstable();
    words.dedup();
    words.retain(|word| word_ranges(module.source.text(), word).count() != word_ranges(other, word).count());
    let each = words.into_iter().enumerate().flat_map(|(index, word)| match index < MOST_KEYS.get() {
        true => keys_called(program, module, word),
        false => vec![OutsideName {
            kind: "key".to_owned(),
            name: word.to_owned(),
            place: module.place(TextRange::default()),
        }],
    });
    each.collect()
}

/// One for each family of members.
fn keys_called(program: &Program, module: &Module, word: &str) -> Vec<OutsideName> {
    let (mut found, mut seen) = (Vec::new(), Vec::new());
    for key in spellings(module, word).into_iter().filter(|key| key.role == Role::Declaration) {
        let family = (!seen.contains(&key.node))
            .then(|| Family::of(&Types::tracing(program, word), module, key.range));
        let Some(Ok(family)) = family else { continue };
        let kind = family.outside.first().map(|(_, kind)| (*kind).to_owned());
        found.extend(kind.map(|kind| OutsideName {
            kind,
            name: word.to_owned(),
            place: module.place(key.range),
        }));
        seen.extend(family.declarations);
    }
    found
}

/// The text of a call's first argument, or else its code.
fn first_text<'p>(program: &'p Program, call: Node<'p>) -> &'p str {
    let first = call.arguments().first().map(|&first| names::constant(program, first));
    first.map_or("", |first| text_of(first).unwrap_or(first.text()))
}
