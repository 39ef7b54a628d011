//! Lets the scripts, pages, style sheets and strings that spell the path follow it, or asks about them.

use oxc_ast::AstKind;

use super::{Layout, settings};
use crate::atoms::move_file::computed_paths;
use crate::atoms::move_file::mentions::{Mention, PathFinder};
use crate::atoms::typescript::Context;
use crate::report::{Place, Refusal};
use crate::text::TextRange;
use crate::typescript::Module;
use crate::typescript::modules::computed;
use crate::workspace::FileKind;

/// The fields of `package.json` that no tool takes a path of the project from.
const PROSE_FIELDS: [&str; 8] =
    ["name", "version", "description", "keywords", "repository", "homepage", "bugs", "author"];

/// Answers whether anything names what moves. `followed` are the places in `package.json` and `tsconfig.json` that have been rewritten.
pub(super) fn follow(
    cx: &mut Context<'_>,
    layout: &Layout<'_>,
    followed: &[Place],
    with_tool_files: bool,
) -> Result<bool, Refusal> {
    let (program, snapshot) = (layout.before, &layout.before.snapshot);
    let search = PathFinder::new(snapshot, &layout.relocations[0], &layout.files);
    let mut mentions = if with_tool_files { search.in_tool_files(&program.gaps) } else { Vec::new() };
    mentions.retain(|mention| !program.settings_files().contains(&mention.place.source.path));
    for source in program.settings_files().iter().filter_map(|it| snapshot.read(it).ok()) {
        // A wildcard of these is filled from a specifier, which follows by itself.
        let is_pattern = |keys: &[&str], range: TextRange| {
            matches!(keys, ["exports" | "imports" | "typesVersions", ..] | ["compilerOptions", "paths", ..])
                && source[range].contains('*')
        };
        let mut values = settings::values(source.text());
        values.retain(|(keys, range)| {
            !is_pattern(keys, *range) && keys.first().is_some_and(|it| !PROSE_FIELDS.contains(it))
        });
        mentions.extend(
            search.in_file(&source, |range| values.iter().any(|(_, value)| value.contains_range(range))),
        );
    }
    mentions.retain(|mention| !followed.iter().any(|it| mention.overlaps(it)));
    for path in search.candidates(FileKind::TypeScript) {
        let Ok(source) = snapshot.read(&path) else { continue };
        let module = || program.module_for(&path, |_| false);
        let in_strings = search.in_file(&source, |range| module().is_ok_and(|it| is_in_value(it, range)));
        mentions.extend(in_strings.into_iter().map(Mention::unedited));
    }
    let readers = computed_paths::readers(
        snapshot,
        &layout.relocations[0],
        FileKind::TypeScript,
        &super::computed_paths::SIGNS,
    );
    let paths =
        program.modules(&readers)?.into_iter().flat_map(|module| super::computed_paths::of(program, module));
    computed_paths::add_lost(paths, &layout.relocations[0], &layout.files, &mut mentions);

    let is_named = !mentions.is_empty() || !followed.is_empty();
    mentions.into_iter().for_each(|mention| mention.follow(cx));
    Ok(is_named)
}

/// Whether the text is in a string that is no specifier. Those follow, or are asked about, on their own.
fn is_in_value(module: &Module, range: TextRange) -> bool {
    !module.scopes.links.requests.iter().any(|it| it.range.contains_range(range))
        && matches!(module.node_at(range), AstKind::StringLiteral(_) | AstKind::TemplateElement(_))
        && !computed::specifiers(module).iter().any(|(_, specifier)| specifier.contains_range(range))
}
