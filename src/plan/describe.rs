//! Each action in a few words, for a commit's subject or the title of a preview.

use super::Action;

impl Action {
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::RenameSymbol(it) => format!("Rename {} to {}", it.old_name, it.new_name),
            Self::ExtractFunction(it) => format!("Extract the function {}", it.function_name),
            Self::ExtractVariable(it) => format!("Extract the variable {}", it.variable_name),
            Self::InlineVariable(it) => format!("Inline {}", it.variable_name),
            Self::InlineFunction(it) => format!("Inline {}", it.function_name),
            Self::MoveSymbol(it) => format!("Move {} to {}", it.names().join(", "), it.target_file),
            Self::MergeModules(it) => format!("Merge {} into {}", it.source_file, it.target_file),
            Self::MoveFile(it) => format!("Move {} to {}", it.source_file, it.target_file),
            Self::MergeFunctions(step) => format!("Merge {} into {}", step.function_name, step.into_name),
            Self::MethodToFunction(step) => format!("Make {} a top-level function", step.function_name),
            Self::FunctionToMethod(step) => {
                format!("Move {} into the class {}", step.function_names.join(", "), step.class_name)
            }
            Self::MoveMember(step) => format!("Move {} to {}", step.member_names.join(", "), step.to_class),
            Self::IntroduceParameter(step) => format!("Introduce the parameter {}", step.parameter_name),
            Self::IntroduceParameterObject(step) => {
                format!("Bundle {} into {}", step.parameters.join(", "), step.class_name)
            }
            Self::ExtractType(step) => format!("Extract the type {}", step.type_name),
            Self::ExtractComponent(step) => format!("Extract the component {}", step.component_name),
            Self::ConvertExport(step) => format!("Change how {} is exported", step.symbol_name),
            Self::SplitClass(it) => format!("Split {} off {}", it.new_class_name, it.class_name),
            Self::ChangeSignature(it) => format!("Change the signature of {}", it.function_name),
            Self::RemoveDeadCode(it) => {
                format!("Remove {}", it.name().unwrap_or(&it.target_file))
            }
            Self::ReplaceCall(it) => format!("Call {} in place of {}", it.new_call, it.old_call),
            Self::AddImport(it) => {
                format!("Import {} in {}", it.name.as_ref().unwrap_or(&it.module), it.target_file)
            }
            Self::RemoveImport(it) => {
                format!("Stop importing {} in {}", it.name.as_ref().unwrap_or(&it.module), it.target_file)
            }
            Self::AddTypeHints(it) => {
                format!("Add return types to {}", it.function_name.as_ref().unwrap_or(&it.target_file))
            }
            Self::ConvertToMatchCase(it) => format!("Convert a chain of conditions in {}", it.target_file),
            Self::RewritePattern(step) => format!("Rewrite {} to {}", step.pattern, step.replacement),
            Self::Noop(_) => "Change nothing".to_owned(),
        }
    }
}
