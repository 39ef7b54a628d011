//! Who finds a file by its name or its place: a framework, a tool or a test runner.

use rustc_hash::FxHashSet;

use super::Layout;
use crate::atoms::move_file::{LOST_TEST, UNCLAIMED};
use crate::atoms::typescript::Context;
use crate::report::{Place, Refusal};
use crate::text::{FilePath, TextRange};
use crate::typescript::libraries::Observer;
use crate::typescript::modules::is_test_file;
use crate::typescript::{Module, Program};
use crate::workspace::start_of;

/// Asks once. A model has told the part of the `settled` files. `is_named` says that a string or a setting names what moves.
pub(super) fn check<'p>(
    cx: &mut Context<'p>,
    layout: &Layout<'p>,
    settled: &[FilePath],
    is_named: bool,
) -> Result<(), Refusal> {
    if cx.has_undecided_sites() {
        return Ok(());
    }
    let (program, relocation) = (layout.before, &layout.relocations[0]);
    let requesters = program.requesters(&layout.files)?;
    let loaded = requesters
        .iter()
        .filter_map(|requester| program.locate_request(requester.module.path(), requester.request));
    let loaded: FxHashSet<_> = loaded.map(|located| located.path).collect();
    let is_claimed = |file: &FilePath| {
        is_named && !relocation.is_folder
            || loaded.contains(file)
            || program.twins_of(file).iter().any(|twin| loaded.contains(twin))
            || program.is_entry_point(file)
    };
    let code: Vec<_> =
        layout.files.iter().filter(|file| file.is_typescript() && !settled.contains(file)).cloned().collect();
    let doubt = |&module: &&'p Module| -> Option<(Place, String)> {
        let (path, start) = (module.path(), module.place(TextRange::default()));
        if is_test_file(path) {
            return (!is_test_file(&layout.moved(path))).then(|| (start, LOST_TEST.to_owned()));
        } else if let Some(observer) = Observer::first_decorator_in(program, module) {
            return Some((observer.place(), observer.reason("the file that it is in")));
        }
        let is_found = !is_claimed(path) && !stands_alone(program, module)
            || !is_named && !path.embeds_code() && program.exports_for_a_tool(module);
        is_found.then(|| (start, UNCLAIMED.to_owned()))
    };
    let of_assets = || {
        let is_idle = code.is_empty()
            && settled.is_empty()
            && !is_named
            && loaded.is_empty()
            && !layout.files.iter().any(FilePath::is_code);
        Some((start_of(layout.files.first().filter(|_| is_idle)?), UNCLAIMED.to_owned()))
    };
    if let Some((place, reason)) =
        program.modules_for(&code, |_| false)?.iter().find_map(doubt).or_else(of_assets)
    {
        cx.ask(place, reason);
    }
    Ok(())
}

/// Whether it says that people run it, or only declares what the compiler finds wherever it lies.
///
/// That a file acts as it loads does not show who runs it: `nest start` and `npm start` go by its path.
fn stands_alone(program: &Program, module: &Module) -> bool {
    !module.path().embeds_code()
        && (module.source.text().starts_with("#!")
            || module.is_declaration_file()
            || program.is_script(module) && program.first_effect(module).is_none())
}
