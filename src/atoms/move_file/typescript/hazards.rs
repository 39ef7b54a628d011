//! What may depend on where a file is, without a specifier that could follow it.

use oxc_ast::AstKind;
use oxc_ast::ast::CallExpression;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Layout;
use crate::analysis::scripts;
use crate::atoms::typescript::Context;
use crate::report::Refusal;
use crate::text::{FilePath, TextRange, all_words};
use crate::typescript::modules::paths::{self, folder_of};
use crate::typescript::modules::{Exporter, Meaning, computed, quoted_specifiers};
use crate::typescript::scopes::{Export, Exported, Imported};
use crate::typescript::syntax::Spanned;
use crate::typescript::{Module, Program, Space, Symbol};

pub(super) fn check(cx: &mut Context<'_>, layout: &Layout<'_>, after: &Program) -> Result<(), Refusal> {
    check_own_location(cx, layout)?;
    check_computed_specifiers(cx, layout)?;
    check_lost_specifiers(cx, layout);
    check_variants(cx, layout, after)?;
    warn_of_entry_points(cx, layout);
    Ok(())
}

fn check_own_location(cx: &mut Context<'_>, layout: &Layout<'_>) -> Result<(), Refusal> {
    let changes_folder = |it: &&FilePath| it.is_typescript() && folder_of(it) != folder_of(&layout.moved(it));
    for module in
        layout.before.modules(&layout.files.iter().filter(changes_folder).cloned().collect::<Vec<_>>())?
    {
        // What lies beside a file of a folder moves with it.
        let looks_outside = || !layout.relocations[0].is_folder || climbs(module);
        for range in module.own_location_reads().into_iter().filter(|_| looks_outside()) {
            cx.ask(
                module.place(range),
                "this is where the file lies, and what is found from here may be missed",
            );
        }
    }
    Ok(())
}

/// Whether the code makes a path that goes up, other than in a specifier.
fn climbs(module: &Module) -> bool {
    let goes_up = |path: &str| path.split('/').any(|it| it == "..");
    let is_specifier =
        |string: TextRange| module.scopes.links.requests.iter().any(|it| string.contains_range(it.range));
    let mut dirnames = module
        .nodes()
        .iter()
        .filter_map(|it| it.kind().as_call_expression())
        .filter(|it| it.callee_name() == Some("dirname"));
    // One call of `dirname` may only turn the path of the file into that of its folder.
    let is_own_folder = |call: &&CallExpression<'_>| {
        let mut inside = module.descendants(call.node_id()).skip(1);
        module
            .own_location_reads()
            .iter()
            .any(|it| call.range().contains_range(*it) && !module.text(*it).ends_with("dirname"))
            && !inside.any(|it| it.as_call_expression().is_some_and(|it| it.callee_name() == Some("dirname")))
    };
    dirnames.any(|it| !is_own_folder(&it))
        || module.nodes().iter().any(|node| match node.kind() {
            AstKind::StringLiteral(it) => goes_up(&it.value) && !is_specifier(it.range()),
            AstKind::TemplateElement(it) => goes_up(&it.value.raw),
            _ => false,
        })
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
            let (old, new) = (computed::prefix(&folder, &start), computed::prefix(&new_folder, &start));
            let is_lost = |file: &FilePath| {
                file.strip_prefix(&old)
                    .is_some_and(|rest| Some(rest) != layout.moved(file).strip_prefix(&new))
            };
            let stays_behind =
                old != new && layout.moved(&FilePath::new(&format!("{old}*"))).trim_end_matches('*') != new;
            if stays_behind || layout.files.iter().any(|it| it != module.path() && is_lost(it)) {
                cx.ask(
                    module.place(range),
                    "this specifier is built when the program runs, and cannot follow",
                );
            }
        }
    }
    Ok(())
}

/// Specifiers that do not lead into the project, and end like the path of a file that moves. One that leads to a
/// library has to take a name which that file exports.
fn check_lost_specifiers(cx: &mut Context<'_>, layout: &Layout<'_>) {
    let program = layout.before;
    let words = program.specifier_words(&layout.files).0;
    let names: FxHashSet<_> = words.iter().map(String::as_str).collect();
    let files = program.files_mentioning(&names.iter().copied().collect::<Vec<_>>());
    for source in scripts::read_all(&program.snapshot, &files, &program.gaps) {
        let path = &source.path;
        for range in quoted_specifiers(source.text()) {
            let specifier = &source[range];
            let is_near = all_words(specifier).any(|it| names.contains(&specifier[it]))
                && program.locate(path, specifier).is_none_or(|it| !it.path.is_in_project());
            let mut files = layout
                .files
                .iter()
                .filter(|it| is_near && program.is_lookalike(path, specifier, it))
                .peekable();
            if files.peek().is_none() {
                continue;
            }
            let Ok(module) = program.module(path) else { continue };
            let Some(index) = module.scopes.links.requests.iter().position(|it| it.range == range) else {
                continue;
            };
            let is_lost = program.is_mystery(path, specifier)
                || paths::is_relative(specifier) && !layout.relocations[0].is_folder;
            if let Some(file) = files.find(|it| {
                is_lost || !paths::is_relative(specifier) && takes_export_of(program, module, index, it)
            }) {
                let reason = format!("this does not lead into the project, and may yet be {file}");
                cx.ask(module.place(range), reason);
            }
        }
    }
}

/// Whether `module` takes a name by its request at `index` that `file` declares and exports.
fn takes_export_of(program: &Program, module: &Module, index: usize, file: &FilePath) -> bool {
    let Some(home) = file.is_typescript().then(|| program.module(file).ok()).flatten() else { return false };
    let is_exported = |name: &str| match program.export(Exporter::file(home), name, Space::ALL) {
        _ if name == "default" => false,
        Meaning::Symbol(Symbol { module, .. }) | Meaning::Value(module, _) => module.path().is_in_project(),
        _ => false,
    };
    let links = &module.scopes.links;
    let is_passed_on = |it: &Export| matches!(&it.target, Exported::From(request, name, _) if *request == index && is_exported(name));
    links.exports.iter().any(is_passed_on)
        || links.imports.iter().filter(|it| it.request == index).any(|import| match &import.imported {
            Imported::Name(name, _) => is_exported(name),
            Imported::Namespace => module.symbol(import.symbol).occurrences().any(|object| {
                module.scopes.members_after(object).first().is_some_and(|it| is_exported(module.text(*it)))
            }),
        })
}

/// A file that is loaded in place of one that moves has to be found by the same specifier afterwards.
fn check_variants(cx: &mut Context<'_>, layout: &Layout<'_>, after: &Program) -> Result<(), Refusal> {
    for file in &layout.files {
        let variants = layout.before.variants_of(file);
        let is_parted =
            |variant: &&FilePath| !after.variants_of(&layout.moved(file)).contains(&layout.moved(variant));
        for variant in variants.iter().filter(is_parted) {
            let reason =
                format!("this file and {file} are loaded in each other's place, and no longer would be");
            cx.ask(layout.before.module(variant)?.place(TextRange::default()), reason);
        }
    }
    Ok(())
}

fn warn_of_entry_points(cx: &mut Context<'_>, layout: &Layout<'_>) {
    let program = layout.before;
    let package = program.package_of(&layout.relocations[0].from).map(|it| it.0).unwrap_or_default();
    if let Some(entry) = program.entry_points(&package).into_iter().find(|it| layout.files.contains(it)) {
        cx.warn(format!(
            "{entry} is an entry point of its package; check the build, and what package.json names"
        ));
    }
}
