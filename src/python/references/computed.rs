//! Names that a program builds or looks up as it runs, which a search for the name cannot see.

use rayon::prelude::*;

use super::mention::Mention;
use super::reflection::{LOOKUPS, Lookup, lookups, lookups_within};
use super::strings::{Quoted, chain_before};
use super::{Form, References};
use crate::analysis::if_readable;
use crate::python::syntax::nodes;
use crate::python::types::{Function, Type, Types};
use crate::python::{Module, Program, patterns};
use crate::report::Refusal;
use crate::text::{HOLE, Ranged, TextRange, fits, word_ranges};
use crate::workspace::FileKind;

/// The modules that mention one of `spellings`, and those with a string from which the first
/// may be built. `is_member` widens that to a start or an end without an underscore, which is slower.
pub(super) fn modules_spelling<'p>(
    program: &'p Program,
    spellings: &[&str],
    is_member: bool,
) -> Result<(Vec<&'p Module>, Vec<&'p Module>), Refusal> {
    let parts = fragments(spellings.first().unwrap_or(&""), is_member);
    let may_build = |text: &str, hit| touches_hole(text, hit) && LOOKUPS.ranges(text).next().is_some();
    let building = program.files_passing(&parts.iter().map(String::as_str).collect::<Vec<_>>(), may_build);
    let building = program.modules(&building)?;
    let needs_tree = |module: &Module| is_member || spellings.iter().any(|it| hides(module, it));
    let files = program.snapshot.files_mentioning(FileKind::Python, spellings).into_par_iter();
    let spelling = files.filter_map(|path| {
        if_readable(program.snapshot.check_cancelled().and_then(|()| program.module_for(&path, needs_tree)))
    });
    Ok((spelling.collect::<Result<_, _>>()?, building))
}

/// Whether it takes the tree to tell what some mention of `name` is, as far as can be told at once.
fn hides(module: &Module, name: &str) -> bool {
    word_ranges(module.source.text(), name).any(|word| {
        let is_imported = chain_before(module, word).is_some_and(|(head, _)| head.imports().next().is_some());
        !is_imported && Mention::without_tree(module, word).is_none()
    })
}

/// Adds each pattern in `modules` that `name` fits, if it may be looked up on something that `may_own` it.
pub(super) fn add_matches<'p>(
    types: &Types<'p>,
    modules: &[&'p Module],
    name: &str,
    may_own: &dyn Fn(&Type<'p>) -> bool,
    found: &mut References<'p>,
) {
    for (module, built) in matches(types, modules, name, may_own) {
        found.doubt(module, built, Form::Indirect, format!("the name that is built here may be `{name}`"));
    }
}

pub(super) fn matches<'p>(
    types: &Types<'p>,
    modules: &[&'p Module],
    name: &str,
    may_own: &dyn Fn(&Type<'p>) -> bool,
) -> Vec<(&'p Module, TextRange)> {
    let mut found = Vec::new();
    for (&module, part) in
        modules.iter().flat_map(|module| fragments(name, true).into_iter().map(move |part| (module, part)))
    {
        let text = module.source.text();
        for hit in word_ranges(text, &part).filter(|&hit| touches_hole(text, hit)) {
            let Some((built, _)) = pattern_around(module, hit).filter(|(_, pattern)| fits(pattern, name))
            else {
                continue;
            };
            // `getattr(base, "_fields")` looks up just that name.
            if matches!(Mention::at(module, hit), Mention::Quoted(Quoted::AttributeOf(_))) {
                continue;
            }
            let extent =
                Function::around(module, built).map_or(module.tree().root().range(), |it| it.node.range);
            let nearby = lookups_within(module, extent);
            let direct = nearby.iter().find(|it| it.range.contains_range(built));
            let may_find = |it: &Lookup<'p>| may_own(&it.owner_type(types)) && it.may_find(types, name);
            // Handed to a helper, the name is looked up elsewhere in the file.
            let is_handed_on =
                || nearby.is_empty() && part.contains('_') && lookups(module).iter().any(may_find);
            if direct.map_or_else(
                || nearby.iter().any(may_find) || is_handed_on(),
                |it| may_own(&it.owner_type(types)),
            ) {
                found.push((module, built));
            }
        }
    }
    found
}

/// The string that is built around `part`, and its pattern.
pub(super) fn pattern_around(module: &Module, part: TextRange) -> Option<(TextRange, String)> {
    let path = module.tree().path_to(part);
    let (built, pattern) = patterns::outermost(&path, patterns::of)?;
    let range = built.range();
    Some(match pattern {
        _ if pattern.contains(HOLE) => (range, pattern),
        // A bare prefix or suffix, as `startswith` takes it or a constant holds it.
        _ if pattern.ends_with('_') => (range, format!("{pattern}{HOLE}")),
        _ if pattern.starts_with('_') => (range, format!("{HOLE}{pattern}")),
        _ if path.iter().rev().find_map(|it| it.expr_call()).and_then(|it| nodes::last_name(&it.func))
            == Some("startswith") =>
        {
            (range, format!("{pattern}{HOLE}"))
        }
        _ => return None,
    })
}

/// The starts and ends of `name` that a pattern for it would hold as whole words.
fn fragments(name: &str, without_underscore: bool) -> Vec<String> {
    let mut parts = Vec::new();
    for (index, letter) in name.char_indices().skip(1) {
        let (start, end) = name.split_at(index);
        if letter == '_' && start.contains(char::is_alphanumeric) && end.contains(char::is_alphanumeric) {
            // After `%s`, the `s` is part of the word.
            parts.extend([format!("{start}_"), end.to_owned(), format!("s{end}")]);
            parts.extend([start, &end[1..]].iter().filter(|_| without_underscore).map(|it| (*it).to_owned()));
        } else if letter.is_uppercase()
            && start.ends_with(char::is_lowercase)
            && (without_underscore || !name.starts_with(char::is_uppercase))
        {
            parts.extend([start.to_owned(), end.to_owned(), format!("s{end}")]);
        }
    }
    parts.retain(|part| part.len() > 1);
    parts
}

/// Whether the word reaches from one end of a string to the other, or to a computed part.
fn touches_hole(text: &str, word: TextRange) -> bool {
    let (before, after) = (&text[..word.start().to_usize()], &text[word.end().to_usize()..]);
    before.ends_with(['"', '\'', '}', '%']) && after.starts_with(['"', '\'', '{', '%'])
}
