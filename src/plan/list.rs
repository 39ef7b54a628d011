//! The one list of the actions, and what follows from it for a plan. The atoms and the editor's menu follow from it too.

use super::*;
use crate::text::{FilePath, is_word_char, mentions};

/// Hands the list to a macro. Each has its fields, its name, which is that of its folder in `atoms/`, and the kind of
/// its code action if the menu offers it. The menu has them in this order.
macro_rules! for_all_actions {
    ($define:ident) => {
        $define! {
            RenameSymbol rename_symbol,
            ExtractVariable extract_variable "refactor.extract.variable",
            ExtractFunction extract_function "refactor.extract.function",
            ExtractComponent extract_component "refactor.extract.component",
            ExtractType extract_type "refactor.extract.type",
            IntroduceParameter introduce_parameter "refactor.extract.parameter",
            IntroduceParameterObject introduce_parameter_object "refactor.extract.object",
            InlineVariable inline_variable "refactor.inline.variable",
            InlineFunction inline_function "refactor.inline.function",
            MoveSymbol move_symbol "refactor.move",
            MoveFile move_file,
            MergeModules merge_modules,
            MergeFunctions merge_functions,
            MethodToFunction method_to_function "refactor.rewrite.function",
            FunctionToMethod function_to_method "refactor.rewrite.method",
            MoveMember move_member "refactor.move.member",
            ConvertExport convert_export "refactor.rewrite.export",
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
            RewritePattern(RewritePattern),
            Noop(Noop),
        }

        impl Action {
            /// As a plan spells it.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$fields(_) => stringify!($name),)*
                    Self::RewritePattern(_) => "rewrite_pattern",
                    Self::Noop(_) => "noop",
                }
            }

            /// `None` for the two that have no file of their own, and so are not in the list.
            pub(crate) fn target_file(&self) -> Option<&str> {
                match self {
                    $(Self::$fields(it) => Some(&it.target_file),)*
                    Self::RewritePattern(_) | Self::Noop(_) => None,
                }
            }

            fn target_file_mut(&mut self) -> Option<&mut String> {
                match self {
                    $(Self::$fields(it) => Some(&mut it.target_file),)*
                    Self::RewritePattern(_) | Self::Noop(_) => None,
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
            | Self::MoveFile(MoveFile { source_file, .. })
            | Self::MergeModules(MergeModules { source_file, .. }) => Some(source_file),
            _ => self.target_file(),
        }
    }

    /// The words by which other files may know what it changes. The last is that thing's own name.
    pub(crate) fn subject_names(&self) -> Vec<&str> {
        let qualified = match self {
            Self::MoveSymbol(step) if !step.symbol_names.is_empty() => return step.names(),
            Self::FunctionToMethod(FunctionToMethod { function_names: names, .. })
            | Self::IntroduceParameterObject(IntroduceParameterObject { function_names: names, .. })
            | Self::MoveMember(MoveMember { member_names: names, .. }) => {
                return names.iter().filter_map(|name| words(name).pop()).collect();
            }
            Self::RenameSymbol(RenameSymbol { old_name: name, .. })
            | Self::MethodToFunction(MethodToFunction { function_name: name, .. })
            | Self::MergeFunctions(MergeFunctions { function_name: name, .. })
            | Self::ConvertExport(ConvertExport { symbol_name: name, .. })
            | Self::InlineVariable(InlineVariable { variable_name: name, .. })
            | Self::InlineFunction(InlineFunction { function_name: name, .. })
            | Self::MoveSymbol(MoveSymbol { symbol_name: name, .. })
            | Self::SplitClass(SplitClass { class_name: name, .. })
            | Self::ChangeSignature(ChangeSignature { function_name: name, .. })
            | Self::RemoveDeadCode(RemoveDeadCode { function_name: Some(name), .. })
            | Self::RemoveDeadCode(RemoveDeadCode { symbol_name: Some(name), .. })
            | Self::RemoveDeadCode(RemoveDeadCode { class_name: Some(name), .. })
            | Self::RemoveImport(RemoveImport { name: Some(name), .. }) => name,
            Self::MoveFile(MoveFile { source_file: file, .. })
            | Self::MergeModules(MergeModules { source_file: file, .. })
            | Self::RemoveDeadCode(RemoveDeadCode { target_file: file, .. }) => {
                let words = file.split(|it| !is_word_char(it)).filter(|it| !it.is_empty());
                let path = FilePath::new(file.trim_end_matches('/'));
                return words.filter(|it| mentions(path.module_word(), it)).collect();
            }
            Self::RewritePattern(step) => {
                let head = step.pattern.split(['(', '[', ' ']).next().unwrap_or_default();
                return head
                    .rsplit('.')
                    .take(1)
                    .filter(|word| !word.is_empty() && word.chars().all(is_word_char))
                    .collect();
            }
            _ => "",
        };
        words(qualified)
    }

    /// The first and the last line that it gives, if any. Every action has the same names for them.
    pub(crate) fn lines(&self) -> Option<(u32, u32)> {
        let fields = serde_json::to_value(self).ok()?;
        let line = |name: &str| u32::try_from(fields[name].as_u64()?).ok().filter(|&line| line > 0);
        let start = line("start_line").or(line("line"))?;
        Some((start, line("end_line").unwrap_or(start)))
    }

    /// Whether comments and documents follow.
    pub(crate) fn mentions(&self) -> bool {
        matches!(
            self,
            Self::RenameSymbol(RenameSymbol { mentions: true, .. })
                | Self::MoveSymbol(MoveSymbol { mentions: true, .. })
                | Self::MoveFile(MoveFile { mentions: true, .. })
                | Self::MergeModules(MergeModules { mentions: true, .. })
        )
    }

    pub(crate) fn outside(&self) -> Outside {
        match self {
            Self::RenameSymbol(RenameSymbol { outside, .. })
            | Self::MoveSymbol(MoveSymbol { outside, .. })
            | Self::MoveFile(MoveFile { outside, .. })
            | Self::MergeModules(MergeModules { outside, .. }) => *outside,
            _ => Outside::Keep,
        }
    }

    /// A rename of the symbol that it works on, which still lacks the new name.
    pub(crate) fn as_rename(&self) -> Option<RenameSymbol> {
        let (name, line, column) = match self {
            Self::RenameSymbol(step) => return Some(step.clone()),
            Self::InlineVariable(InlineVariable { variable_name: name, line, column, .. })
            | Self::InlineFunction(InlineFunction { function_name: name, line, column, .. })
            | Self::MoveSymbol(MoveSymbol { symbol_name: name, line, column, .. })
            | Self::ChangeSignature(ChangeSignature { function_name: name, line, column, .. })
            | Self::RemoveDeadCode(RemoveDeadCode { function_name: Some(name), line, column, .. })
            | Self::RemoveDeadCode(RemoveDeadCode { symbol_name: Some(name), line, column, .. })
            | Self::RemoveDeadCode(RemoveDeadCode { class_name: Some(name), line, column, .. }) => {
                (name, *line, *column)
            }
            _ => return None,
        };
        let target_file = self.subject_file()?.to_owned();
        Some(RenameSymbol { target_file, old_name: name.clone(), line, column, ..RenameSymbol::default() })
    }

    pub(crate) fn change_paths(&mut self, change: impl Fn(&mut String)) {
        if let Self::MoveSymbol(MoveSymbol { source_file, .. })
        | Self::MoveFile(MoveFile { source_file, .. })
        | Self::MergeModules(MergeModules { source_file, .. }) = self
        {
            change(source_file);
        }
        match self {
            Self::MethodToFunction(MethodToFunction { to_file: Some(file), .. })
            | Self::MoveMember(MoveMember { to_file: Some(file), .. })
            | Self::ExtractComponent(ExtractComponent { to_file: Some(file), .. })
            | Self::FunctionToMethod(FunctionToMethod { class_file: Some(file), .. })
            | Self::IntroduceParameterObject(IntroduceParameterObject { class_file: Some(file), .. })
            | Self::MergeFunctions(MergeFunctions { into_file: file, .. }) => change(file),
            _ => {}
        }
        self.target_file_mut().into_iter().for_each(change);
    }
}

/// The parts of a qualified name that other files may spell.
fn words(qualified: &str) -> Vec<&str> {
    qualified.split('.').filter(|part| !matches!(*part, "" | "__init__" | "constructor")).collect()
}
