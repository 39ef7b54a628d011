//! What frameworks ask of a definition that moves: that they still find it, and that its old file exports nothing new.

use super::directives;
use super::moved_code::MovedCode;
use crate::atoms::typescript::Context;
use crate::plan::{Action, MoveSymbol};
use crate::report::Refusal;
use crate::typescript::frameworks::{files, scanning};
use crate::typescript::scopes::{RequestKind, Role};
use crate::typescript::{Module, Program, Space, Symbol, libraries};

/// Why the file may not export what the moved code needs of it.
pub(super) fn seal(program: &Program, source: &Module) -> Option<&'static str> {
    match directives::publishes_exports(source) {
        true => Some("an export could be called from the network"),
        false => {
            files::closing(program, source.path()).map(|_| "the file of a route may export nothing else")
        }
    }
}

/// A value that a route's file shares with the moved code goes ahead of it, and is imported back. Answers whether one does.
pub(super) fn moves_shared_need_first<'p>(
    cx: &mut Context<'p>,
    moved: &MovedCode<'p>,
    step: &MoveSymbol,
) -> bool {
    let (program, source) = (cx.program, moved.symbols[0].module);
    let is_private = |need: &Symbol<'p>| {
        need.import().is_none() && source.scopes.links.exports_of(need.id).next().is_none()
    };
    let needs = |code: &MovedCode<'p>| -> Vec<_> {
        code.names()
            .filter(|name| name.role != Role::Erased)
            .filter_map(|name| code.need(name))
            .filter(is_private)
            .collect()
    };
    let mut reached = files::closing(program, source.path()).map(|_| needs(moved)).unwrap_or_default();
    let mut done = 0;
    // Only one that needs no other goes now, so that no step waits for itself.
    while let Some(&need) = reached.get(done) {
        let Ok(code) = MovedCode::of(program, need) else { return false };
        let further = needs(&code);
        if further.is_empty() {
            cx.warn(format!(
                "`{}` moved along, since the file of a route may export nothing else",
                need.name()
            ));
            let (source_file, target_file) = (step.source_file.clone(), step.target_file.clone());
            let symbol_name = need.name().to_owned();
            cx.delegate(Action::MoveSymbol(MoveSymbol {
                source_file,
                target_file,
                symbol_name,
                ..MoveSymbol::default()
            }));
            cx.draft.change = crate::text::Change::default();
            cx.run_again();
            return true;
        }
        reached.extend(further.into_iter().filter(|next| !reached.contains(next)).collect::<Vec<_>>());
        done += 1;
    }
    false
}

/// Whether a framework looks for the export in its old file, and would not find it in `target`.
pub(super) fn is_found_in_place<'p>(
    program: &'p Program,
    symbol: Symbol<'p>,
    export: &str,
    target: &Module,
) -> bool {
    let class = symbol.definition().and_then(libraries::class_of);
    files::looking_for(program, symbol.module, export).is_some()
        || class.is_some_and(|class| scanning::losing(program, class, target.path()).is_some())
}

/// The target may mean something to a framework or a test that the source does not.
pub(super) fn ask_about_target<'p>(
    cx: &mut Context<'p>,
    symbol: Symbol<'p>,
    target: &'p Module,
) -> Result<(), Refusal> {
    let program = cx.program;
    if !symbol.declared().space().meets(Space::VALUE) {
        return Ok(());
    }
    let kept = files::conventions(program, target.path());
    let mut lost = files::conventions(program, symbol.module.path())
        .into_iter()
        .filter(|old| old.rule.names.is_empty() && kept.iter().all(|new| !std::ptr::eq(old.rule, new.rule)));
    if let Some(framework) = files::looking_for(program, target, symbol.name()) {
        cx.ask(
            symbol.place(),
            format!("{framework} looks up an export called `{}` in {}", symbol.name(), target.path()),
        );
    } else if let Some(convention) = lost.next() {
        cx.ask(
            symbol.place(),
            format!("{} treats this file otherwise than {}", convention.title(), target.path()),
        );
    }
    for mock in program.requesters(std::slice::from_ref(target.path()))? {
        if mock.request.kind == RequestKind::Mock {
            cx.ask(
                mock.module.place(mock.request.holder),
                format!("this would replace `{}` too", symbol.name()),
            );
        }
    }
    Ok(())
}
