//! The refactorings, a folder each. An atom checks, then writes its edits into the [`Context`]'s draft.

mod add_import;
mod add_type_hints;
mod change_signature;
mod convert_export;
mod convert_to_match_case;
mod extract_component;
mod extract_function;
mod extract_type;
mod extract_variable;
mod function_to_method;
mod inline_function;
mod inline_variable;
mod introduce_parameter;
mod introduce_parameter_object;
mod mentions;
mod merge_functions;
mod merge_modules;
mod method_to_function;
mod move_file;
mod move_member;
mod move_symbol;
mod offer;
mod packages;
mod programs;
mod python;
mod remove_dead_code;
mod remove_import;
mod rename_symbol;
mod replace_call;
mod rewrite_pattern;
mod split_class;
mod typescript;

pub use crate::rewrite::Uncertain;
pub(crate) use crate::rewrite::{Past, Selection};
pub(crate) use move_symbol::file_name_for;
pub(crate) use offer::{Cursor, Offer};
pub(crate) use programs::Programs;
pub(crate) use rewrite_pattern::search;

use crate::analysis::language::Language;
use crate::plan::{Action, for_all_actions};
use crate::report::Refusal;
use crate::rewrite::{Context, Draft, Turn};
use crate::workspace::FileKind;

/// Runs the step's atom in the language of its file.
pub(crate) fn apply(programs: &Programs, turn: Turn<'_>) -> Result<Draft, Refusal> {
    let action = &turn.step.action;
    programs.languages(action).into_iter().try_fold(Draft::default(), |draft, language| {
        if language == FileKind::TypeScript {
            let mut cx = Context::new(&programs.typescript, turn, draft);
            if let Action::MoveSymbol(_) | Action::MergeModules(_) | Action::MoveFile(_) = action {
                move_between_packages(&mut cx, action)?;
            } else {
                apply_to_typescript(&mut cx, action)?;
            }
            follow_options(&mut cx, programs, action)?;
            crate::typescript::imports::styles::ask_about_order(cx.program, &cx.draft.change);
            if !cx.has_undecided_sites() {
                cx.draft
                    .warnings
                    .extend(crate::typescript::frameworks::rules::check(cx.program, &cx.draft.change)?);
            }
            Ok(cx.finish())
        } else {
            let mut cx = Context::new(&programs.python, turn, draft);
            apply_to_python(&mut cx, action)?;
            follow_options(&mut cx, programs, action).map(|()| cx.finish())
        }
    })
}

/// The options that are the same in either language.
fn follow_options<L: Language>(
    cx: &mut Context<'_, L>,
    programs: &Programs,
    action: &Action,
) -> Result<(), Refusal> {
    if let Action::RenameSymbol(step) = action {
        rename_symbol::with_file::follow(cx, programs, step)?;
    }
    mentions::follow(cx, action)
}

/// If the move cannot be made until the target's package exports it, a round of its own sees to that.
fn move_between_packages(cx: &mut typescript::Context<'_>, action: &Action) -> Result<(), Refusal> {
    let path = |spelled: Option<&str>| cx.program.snapshot.project_path(spelled.unwrap_or_default());
    let (source, target) = (path(action.subject_file())?, path(action.target_file())?);
    if cx.round() == 0 && target.is_typescript() && packages::offer(cx, &source, &target)? {
        cx.run_again();
        return Ok(());
    }
    apply_to_typescript(cx, action)?;
    packages::name_missing_dependencies(cx)
}

/// Each atom's folder has `python::apply` and `typescript::apply`, and beside each `offers` if it is in the menu.
macro_rules! dispatch {
    ($($fields:ident $atom:ident $($kind:literal)?,)*) => {
        fn apply_to_python(cx: &mut python::Context<'_>, action: &Action) -> Result<(), Refusal> {
            match action {
                $(Action::$fields(step) => $atom::python::apply(cx, step)?,)*
                Action::RewritePattern(step) => rewrite_pattern::python::apply(cx, step)?,
                Action::Noop(step) => cx.draft.warnings.extend(step.message.clone()),
            }
            Ok(())
        }

        fn apply_to_typescript(cx: &mut typescript::Context<'_>, action: &Action) -> Result<(), Refusal> {
            match action {
                $(Action::$fields(step) => $atom::typescript::apply(cx, step),)*
                Action::RewritePattern(step) => rewrite_pattern::typescript::apply(cx, step),
                Action::Noop(_) => Ok(()),
            }
        }

        /// The menu at `cursor`, likeliest first.
        pub(crate) fn python_offers(cursor: &python::Cursor<'_>) -> Vec<Offer> {
            [$($(($kind, $atom::python::offers(cursor)),)?)*].into_iter().flat_map(|(_, offers)| offers).collect()
        }

        pub(crate) fn typescript_offers(cursor: &typescript::Cursor<'_>) -> Vec<Offer> {
            [$($(($kind, $atom::typescript::offers(cursor)),)?)*].into_iter().flat_map(|(_, offers)| offers).collect()
        }
    };
}
for_all_actions!(dispatch);
