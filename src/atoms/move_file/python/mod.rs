//! Moves Python files: works out the new layout, then lets imports, dotted paths and strings follow it.

mod code;
mod computed_paths;
mod discovery;
mod hazards;
mod layout;
mod own_place;
mod strings;
mod tools;

use code::Order;
use layout::Layout;

use super::{Relocation, links};
use crate::atoms::python::Context;
use crate::plan::MoveFile;
use crate::python::Module;
use crate::python::imports::{Importer, load_order};
use crate::report::Refusal;
use crate::workspace::FileKind;

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &MoveFile) -> Result<(), Refusal> {
    let relocation = &Relocation::of(&cx.program.snapshot, step)?;
    let layout = Layout::new(cx.program, relocation, &mut cx.draft.change)?;
    hazards::require_free_name(&layout)?;
    let modules = concerned(&layout)?;
    links::check(cx, &layout.before.snapshot, relocation, &layout.files)?;
    own_place::check(cx, &layout)?;
    hazards::check_lookalikes(cx, &layout, &modules)?;
    hazards::check_own_name(cx, &layout, &modules)?;
    hazards::check_computed_imports(cx, &layout)?;
    computed_paths::check_dotted(cx, &layout)?;
    let mut is_named = tools::follow(cx, &layout)?;
    for module in &modules {
        is_named |= strings::follow(cx, &layout, module)?;
    }
    discovery::check(cx, &layout, &modules, is_named)?;

    let start = cx.draft.change.clone();
    if follow_code(cx, &layout, &modules, Order::Sorted)? {
        let change = Importer::preview(&cx.draft.change)?;
        let after = cx.program.after(&change);
        if load_order::new_fault(cx.program, &after, &change).is_none()
            && load_order::disturbed_effect(cx.program, &after, &change).is_none()
        {
            return Ok(());
        }
        cx.draft.change = start;
        cx.draft.rebindings.clear();
        follow_code(cx, &layout, &modules, Order::Kept)?;
    }
    let change = Importer::preview(&cx.draft.change)?;
    if !layout.keeps_package()
        && let Some(effect) = load_order::disturbed_effect(cx.program, &cx.program.after(&change), &change)
    {
        cx.ask(effect.place, effect.reason);
    }
    Ok(())
}

/// Answers whether some imports now stand in another order.
fn follow_code<'p>(
    cx: &mut Context<'p>,
    layout: &Layout<'_>,
    modules: &[&'p Module],
    order: Order,
) -> Result<bool, Refusal> {
    let (mut importer, mut is_reordered) = (Importer::new(cx.program), false);
    for module in modules {
        is_reordered |= code::follow(cx, layout, &mut importer, module, order)?;
    }
    importer.keep_labels(&mut cx.draft.change)?;
    importer.write_exactly(&mut cx.draft.change)?;
    Ok(is_reordered)
}

/// The modules that move, and those that may name what moves or its new place.
fn concerned<'p>(layout: &Layout<'p>) -> Result<Vec<&'p Module>, Refusal> {
    let snapshot = &layout.before.snapshot;
    let mut files =
        snapshot.files_mentioning(FileKind::Python, &[layout.old.file_name(), layout.new.file_name()]);
    // Bare dots name a package without a word.
    files.extend(snapshot.files_below(&layout.old).into_iter().chain(layout.files.iter().cloned()));
    files.retain(|path| snapshot.kind_of(path) == Some(FileKind::Python));
    files.sort();
    files.dedup();
    layout.before.modules(&files)
}
