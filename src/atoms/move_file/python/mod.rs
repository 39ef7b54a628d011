//! Moves Python files: works out the new layout, then lets imports, dotted paths and strings follow it.

mod code;
mod hazards;
mod layout;
mod strings;

use layout::Layout;

use super::Relocation;
use crate::atoms::Context;
use crate::python::Module;
use crate::python::imports::{Importer, load_order};
use crate::report::{Grade, Refusal};
use crate::workspace::FileKind;

pub(super) fn relocate(cx: &mut Context<'_>, relocation: &Relocation) -> Result<(), Refusal> {
    let layout = Layout::new(cx.program, relocation, &mut cx.draft.change)?;
    hazards::require_free_name(&layout)?;
    hazards::check_own_location(cx, &layout);

    let mut importer = Importer::new(cx.program);
    for module in concerned(&layout)? {
        code::follow(cx, &layout, &mut importer, module)?;
        strings::follow(cx, &layout, module)?;
    }
    hazards::check_computed_imports(cx, &layout)?;
    hazards::warn_of_other_mentions(cx, &layout);
    importer.write_exactly(&mut cx.draft.change)?;

    let change = Importer::preview(&cx.draft.change)?;
    if !layout.keeps_package()
        && let Some(effect) = load_order::disturbed_effect(cx.program, &cx.program.after(&change), &change)
    {
        cx.decide(effect.place, &Grade::Uncertain(effect.reason));
    }
    Ok(())
}

/// The modules that move, and those that may name what moves or its new place.
fn concerned<'p>(layout: &Layout<'p>) -> Result<Vec<&'p Module>, Refusal> {
    let snapshot = &layout.before.snapshot;
    let mut files =
        snapshot.files_mentioning(FileKind::Python, &[layout.old.file_name(), layout.new.file_name()]);
    // Bare dots name a package without a word.
    files.extend(snapshot.files_below(&layout.old).into_iter().chain(layout.files.iter().cloned()));
    files.retain(|path| FileKind::of(path) == Some(FileKind::Python));
    files.sort();
    files.dedup();
    layout.before.modules(&files)
}
