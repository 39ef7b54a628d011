//! What may depend on where a file is, without a specifier that could follow it.

use rayon::prelude::*;

use super::Layout;
use crate::atoms::typescript::Context;
use crate::report::{Grade, Refusal};
use crate::text::{FilePath, TextRange, is_word_char};
use crate::typescript::modules::paths::{self, folder_of};
use crate::typescript::modules::{computed, quoted_specifiers};
use crate::workspace::FileKind;

pub(super) fn check(cx: &mut Context<'_>, layout: &Layout<'_>) -> Result<(), Refusal> {
    check_own_location(cx, layout)?;
    check_computed_specifiers(cx, layout)?;
    check_lost_specifiers(cx, layout)?;
    warn_of_other_mentions(cx, layout);
    Ok(())
}

fn check_own_location(cx: &mut Context<'_>, layout: &Layout<'_>) -> Result<(), Refusal> {
    for path in
        layout.files.iter().filter(|it| it.is_typescript() && folder_of(it) != folder_of(&layout.moved(it)))
    {
        let module = layout.before.module(path)?;
        // What lies beside a file of a folder moves with it.
        let looks_outside = !layout.relocations[0].is_folder
            || ["\"..", "'..", "`..", "/.."].iter().any(|it| module.source.text().contains(it));
        for range in module.own_location_reads().into_iter().filter(|_| looks_outside) {
            cx.decide(
                module.place(range),
                &Grade::Uncertain(
                    "this is where the file lies, and what is found from here may be missed".to_owned(),
                ),
            );
        }
    }
    Ok(())
}

fn check_computed_specifiers(cx: &mut Context<'_>, layout: &Layout<'_>) -> Result<(), Refusal> {
    let program = layout.before;
    let files: Vec<_> = program
        .files_mentioning(&["import", "require"])
        .into_par_iter()
        .filter(|it| program.snapshot.read(it).is_ok_and(|it| computed::may_occur(it.text())))
        .collect();
    for module in program.modules(&files)? {
        let (folder, new_folder) = (folder_of(module.path()), folder_of(&layout.moved(module.path())));
        for (start, range) in computed::specifiers(module) {
            let (old, new) = (computed::prefix(&folder, start), computed::prefix(&new_folder, start));
            let is_lost = |file: &FilePath| {
                file.strip_prefix(&old)
                    .is_some_and(|rest| Some(rest) != layout.moved(file).strip_prefix(&new))
            };
            let stays_behind =
                old != new && layout.moved(&FilePath::new(&format!("{old}*"))).trim_end_matches('*') != new;
            if stays_behind || layout.files.iter().any(|it| it != module.path() && is_lost(it)) {
                cx.decide(
                    module.place(range),
                    &Grade::Uncertain(
                        "this specifier is built when the program runs, and cannot follow".to_owned(),
                    ),
                );
            }
        }
    }
    Ok(())
}

/// Specifiers that only a bundler's own settings resolve, and that end like the path of a file that moves.
fn check_lost_specifiers(cx: &mut Context<'_>, layout: &Layout<'_>) -> Result<(), Refusal> {
    let program = layout.before;
    let words = program.specifier_words(&layout.files).0;
    let ends_like_one = |specifier: &str| {
        let tail = paths::split_ending(specifier.split_once('/').map_or("", |it| it.1)).0;
        let stems = layout.files.iter().map(|it| paths::split_ending(it).0);
        !tail.is_empty()
            && stems
                .flat_map(|it| [it, it.trim_end_matches("/index")])
                .any(|it| it == tail || it.ends_with(&format!("/{tail}")))
    };
    for path in program.files_mentioning(&words.iter().map(String::as_str).collect::<Vec<_>>()) {
        let source = program.snapshot.read(&path)?;
        let is_lost = |it: &TextRange| ends_like_one(&source[*it]) && program.is_mystery(&path, &source[*it]);
        for range in quoted_specifiers(source.text()).filter(is_lost) {
            let module = program.module(&path)?;
            if module.scopes.links.requests.iter().any(|it| it.range == range) {
                cx.decide(
                    module.place(range),
                    &Grade::Uncertain("this module was not found, and may be the one that moves".to_owned()),
                );
            }
        }
    }
    Ok(())
}

fn warn_of_other_mentions(cx: &mut Context<'_>, layout: &Layout<'_>) {
    let (program, snapshot, from) = (layout.before, &layout.before.snapshot, &layout.relocations[0].from);
    let package = program.package_of(from).map(|it| it.0).unwrap_or_default();
    if let Some(entry) = program.entry_points(&package).into_iter().find(|it| layout.files.contains(it)) {
        cx.warn(format!(
            "{entry} is an entry point of its package; check the build, and what package.json names"
        ));
    }
    let spelled = from.below(&package).unwrap_or(from);
    let word = from.file_name().split(|it| !is_word_char(it)).next().unwrap_or_default();
    let kinds = [FileKind::Configuration, FileKind::Template, FileKind::TypeScript].into_iter();
    let mut files: Vec<_> = kinds.flat_map(|it| snapshot.files_mentioning(it, &[word])).collect();
    files.retain(|it| !it.is_typescript() || it.contains(".config."));
    files.retain(|it| snapshot.read(it).is_ok_and(|it| it.text().contains(spelled)));
    let scripts =
        program.json(&package.join("package.json")).filter(|it| it["scripts"].to_string().contains(spelled));
    files.extend(scripts.map(|_| package.join("package.json")));
    let beside =
        [format!("__snapshots__/{}.snap", from.file_name()), format!("__mocks__/{}", from.file_name())];
    files.extend(beside.map(|it| folder_of(from).join(&it)).into_iter().filter(|it| snapshot.is_file(it)));
    for file in files {
        cx.warn(format!("{file} may depend on the path {spelled}; check it"));
    }
}
