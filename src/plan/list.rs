//! The one list of the actions, and what follows from it for a plan. The atoms and the editor's menu follow from it too.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::actions::*;

/// Hands the list to a macro. Each has its fields, its name, which is that of its folder in `atoms/`, and the kind of
/// its code action if the menu offers it. The menu has them in this order.
macro_rules! for_all_actions {
    ($define:ident) => {
        $define! {
            RenameSymbol rename_symbol,
            ExtractVariable extract_variable "refactor.extract.variable",
            ExtractFunction extract_function "refactor.extract.function",
            InlineVariable inline_variable "refactor.inline.variable",
            InlineFunction inline_function "refactor.inline.function",
            MoveSymbol move_symbol "refactor.move",
            MoveFile move_file,
            SplitClass split_class "refactor.extract.class",
            ChangeSignature change_signature "refactor.rewrite.signature",
            ConvertToMatchCase convert_to_match_case "refactor.rewrite.match",
            AddTypeHints add_type_hints "refactor.rewrite.hints",
            RemoveDeadCode remove_dead_code "refactor.rewrite.remove",
            ReplaceCall replace_call,
            AddImport add_import,
            RemoveImport remove_import,
        }
    };
}
pub(crate) use for_all_actions;

macro_rules! define_action {
    ($($fields:ident $name:ident $($kind:literal)?,)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(tag = "action", rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Action {
            $($fields($fields),)*
            Noop(Noop),
        }

        impl Action {
            /// As a plan spells it.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$fields(_) => stringify!($name),)*
                    Self::Noop(_) => "noop",
                }
            }

            /// `None` for `noop`.
            pub(crate) fn target_file(&self) -> Option<&str> {
                match self {
                    $(Self::$fields(it) => Some(&it.target_file),)*
                    Self::Noop(_) => None,
                }
            }

            pub(crate) fn code_action_kind(&self) -> &'static str {
                match self {
                    $($(Self::$fields(_) => $kind,)?)*
                    _ => "refactor.rewrite",
                }
            }
        }
    };
}
for_all_actions!(define_action);

impl Action {
    /// The file that it starts from, and that its positions are in.
    pub(crate) fn subject_file(&self) -> Option<&str> {
        match self {
            Self::MoveSymbol(MoveSymbol { source_file, .. })
            | Self::MoveFile(MoveFile { source_file, .. }) => Some(source_file),
            _ => self.target_file(),
        }
    }
}
