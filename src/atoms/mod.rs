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
    Context, Draft, Past, Selection, Turn, require_intact, require_python, require_usable_name, undrafted,
};
pub(crate) use offer::{Cursor, Offer};
pub(crate) use programs::Programs;

use crate::plan::{Action, for_all_actions};
use crate::report::Refusal;
use crate::workspace::FileKind;

/// Runs the step's atom in the language of its file.
pub(crate) fn apply(programs: &Programs, turn: Turn<'_>) -> Result<Draft, Refusal> {
    let action = &turn.step.action;
    programs.languages(action).into_iter().try_fold(Draft::default(), |draft, language| {
        if language == FileKind::TypeScript {
            let types = crate::typescript::types::Types::new(&programs.typescript);
            let mut cx = Context::new(&programs.typescript, types, turn, draft);
            apply_to_typescript(&mut cx, action)
                .map(|()| cx.finish(&programs.typescript.gaps, programs.snapshot(), language))
        } else {
            let mut cx = Context::new(
                &programs.python,
                crate::python::types::Types::new(&programs.python),
                turn,
                draft,
            );
            apply_to_python(&mut cx, action)
                .map(|()| cx.finish(&programs.python.gaps, programs.snapshot(), language))
        }
    })
}

/// Each atom's folder has `apply` and `typescript::apply`, and beside each `offers` if it is in the menu.
macro_rules! dispatch {
    ($($fields:ident $atom:ident $($kind:literal)?,)*) => {
        fn apply_to_python(cx: &mut Context<'_>, action: &Action) -> Result<(), Refusal> {
            match action {
                $(Action::$fields(step) => $atom::apply(cx, step)?,)*
                Action::Noop(step) => cx.draft.warnings.extend(step.message.clone()),
            }
            Ok(())
        }

        fn apply_to_typescript(cx: &mut typescript::Context<'_>, action: &Action) -> Result<(), Refusal> {
            match action {
                $(Action::$fields(step) => $atom::typescript::apply(cx, step),)*
                Action::Noop(_) => Ok(()),
            }
        }

        /// The menu at `cursor`, likeliest first.
        pub(crate) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
            [$($(($kind, $atom::offers(cursor)),)?)*].into_iter().flat_map(|it| it.1).collect()
        }

        pub(crate) fn typescript_offers(cursor: &typescript::Cursor<'_>) -> Vec<Offer> {
            [$($(($kind, $atom::typescript::offers(cursor)),)?)*].into_iter().flat_map(|it| it.1).collect()
        }
    };
}
for_all_actions!(dispatch);
