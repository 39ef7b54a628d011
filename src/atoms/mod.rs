//! The refactorings, a folder each. An atom checks, then writes its edits into the [`Context`]'s draft.

mod add_import;
mod add_type_hints;
mod change_signature;
mod context;
mod convert_to_match_case;
mod extract_function;
mod extract_variable;
mod inline_function;
mod inline_variable;
mod motion;
mod move_file;
mod move_symbol;
mod new_member;
mod offer;
mod programs;
mod remove_dead_code;
mod remove_import;
mod rename_symbol;
mod replace_call;
mod split_class;
pub(crate) mod typescript;

pub use context::Uncertain;
pub(crate) use context::{
    Context, Draft, Past, Selection, Turn, require_intact, require_python, require_usable_name,
};
pub(crate) use offer::{Cursor, Offer};
pub(crate) use programs::Programs;

use crate::plan::Action;
use crate::report::Refusal;
use crate::workspace::FileKind;

/// Runs the step's atom in the language of its file.
pub(crate) fn apply(programs: &Programs, turn: Turn<'_>) -> Result<Draft, Refusal> {
    let action = &turn.step.action;
    programs.languages(action).into_iter().try_fold(Draft::default(), |draft, language| {
        if language == FileKind::TypeScript {
            let types = crate::typescript::types::Types::new(&programs.typescript);
            let mut cx = Context::new(&programs.typescript, types, turn, draft);
            typescript::apply(&mut cx, action).map(|()| cx.draft)
        } else {
            let mut cx = Context::new(
                &programs.python,
                crate::python::types::Types::new(&programs.python),
                turn,
                draft,
            );
            apply_to_python(&mut cx, action).map(|()| cx.draft)
        }
    })
}

fn apply_to_python(cx: &mut Context<'_>, action: &Action) -> Result<(), Refusal> {
    match action {
        Action::RenameSymbol(step) => rename_symbol::apply(cx, step),
        Action::ExtractFunction(step) => extract_function::apply(cx, step),
        Action::ExtractVariable(step) => extract_variable::apply(cx, step),
        Action::InlineVariable(step) => inline_variable::apply(cx, step),
        Action::InlineFunction(step) => inline_function::apply(cx, step),
        Action::MoveSymbol(step) => move_symbol::apply(cx, step),
        Action::MoveFile(step) => move_file::apply(cx, step),
        Action::SplitClass(step) => split_class::apply(cx, step),
        Action::ChangeSignature(step) => change_signature::apply(cx, step),
        Action::RemoveDeadCode(step) => remove_dead_code::apply(cx, step),
        Action::ReplaceCall(step) => replace_call::apply(cx, step),
        Action::AddImport(step) => add_import::apply(cx, step),
        Action::RemoveImport(step) => remove_import::apply(cx, step),
        Action::AddTypeHints(step) => add_type_hints::apply(cx, step),
        Action::ConvertToMatchCase(step) => convert_to_match_case::apply(cx, step),
        Action::Noop(step) => {
            cx.draft.warnings.extend(step.message.clone());
            Ok(())
        }
    }
}

/// The menu at `cursor`, likeliest first.
pub(crate) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let atoms: &[fn(&Cursor<'_>) -> Vec<Offer>] = &[
        extract_variable::offers,
        extract_function::offers,
        inline_variable::offers,
        inline_function::offers,
        move_symbol::offers,
        split_class::offers,
        change_signature::offers,
        convert_to_match_case::offers,
        add_type_hints::offers,
        remove_dead_code::offers,
    ];
    atoms.iter().flat_map(|offers| offers(cursor)).collect()
}
