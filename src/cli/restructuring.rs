//! The commands of the actions that give code another shape. The comments are the text of `--help`.

use clap::Args;

use super::short_forms::Symbol;
use crate::atoms::Selection;
use crate::plan::{self, Action};

pub(super) fn listed(names: &str) -> Vec<String> {
    names.split(',').map(|name| name.trim().to_owned()).collect()
}

#[derive(Args)]
pub(super) struct MergeFunctions {
    /// The function that goes
    name: String,
    /// The file of the one that stays
    into_file: String,
    /// The one that stays
    into_name: String,
    /// Keep the first, as a call of the second
    #[arg(long)]
    keep_wrapper: bool,
}

pub(super) fn merge_functions(target_file: String, fields: MergeFunctions) -> Action {
    let MergeFunctions { name: function_name, into_file, into_name, keep_wrapper } = fields;
    Action::MergeFunctions(plan::MergeFunctions {
        target_file,
        function_name,
        into_file,
        into_name,
        keep_wrapper,
    })
}

#[derive(Args)]
pub(super) struct MethodToFunction {
    #[command(flatten)]
    symbol: Symbol,
    /// Its new name
    new_name: Option<String>,
    /// The file it goes to, created if missing
    #[arg(long, value_name = "FILE")]
    to_file: Option<String>,
}

pub(super) fn method_to_function(target_file: String, fields: MethodToFunction) -> Action {
    let MethodToFunction { symbol, new_name, to_file } = fields;
    let (function_name, line, column) = symbol.parts();
    Action::MethodToFunction(plan::MethodToFunction {
        target_file,
        function_name,
        new_name,
        to_file,
        line,
        column,
        field: None,
    })
}

#[derive(Args)]
pub(super) struct FunctionToMethod {
    /// The functions: area,perimeter
    name: String,
    /// The class, made if it is missing
    class_name: String,
    /// The file of the class
    #[arg(long, value_name = "FILE")]
    class_file: Option<String>,
    /// The parameter that becomes self or this; without one the methods are static
    #[arg(long, value_name = "PARAMETER")]
    receiver: Option<String>,
}

pub(super) fn function_to_method(target_file: String, fields: FunctionToMethod) -> Action {
    let FunctionToMethod { name, class_name, class_file, receiver } = fields;
    let function_names = listed(&name);
    Action::FunctionToMethod(plan::FunctionToMethod {
        target_file,
        function_names,
        class_name,
        class_file,
        receiver,
        method_name: None,
    })
}

#[derive(Args)]
pub(super) struct MoveMember {
    /// The members, qualified: Cart.total,Cart.tax
    name: String,
    /// The class that gets them
    to_class: String,
    /// The file of that class
    #[arg(long, value_name = "FILE")]
    to_file: Option<String>,
}

pub(super) fn move_member(target_file: String, MoveMember { name, to_class, to_file }: MoveMember) -> Action {
    Action::MoveMember(plan::MoveMember { target_file, member_names: listed(&name), to_class, to_file })
}

#[derive(Args)]
struct Selected {
    /// With columns from 0: 12:8-12:20, the end excluded
    range: Selection,
    /// The name to give it
    name: String,
}

#[derive(Args)]
pub(super) struct IntroduceParameter {
    #[command(flatten)]
    selected: Selected,
    /// Make it the default, and leave the calls as they are
    #[arg(long)]
    as_default: bool,
}

pub(super) fn introduce_parameter(target_file: String, fields: IntroduceParameter) -> Action {
    let IntroduceParameter { selected: Selected { range, name: parameter_name }, as_default } = fields;
    let Selection { start: (start_line, start_column), end: (end_line, end_column) } = range;
    Action::IntroduceParameter(plan::IntroduceParameter {
        target_file,
        parameter_name,
        start_line,
        end_line,
        start_column,
        end_column,
        as_default,
    })
}

#[derive(Args)]
pub(super) struct IntroduceParameterObject {
    /// The functions: quote,book
    name: String,
    /// The parameters to bundle: start,end
    parameters: String,
    /// The name of the new class or interface
    class_name: String,
    /// The name of the new parameter
    parameter_name: String,
    /// The file for the class, created if missing
    #[arg(long, value_name = "FILE")]
    class_file: Option<String>,
    /// In Python: a dataclass, or a plain class
    #[arg(long, value_enum)]
    kind: Option<plan::ObjectKind>,
}

pub(super) fn introduce_parameter_object(target_file: String, fields: IntroduceParameterObject) -> Action {
    let IntroduceParameterObject { name, parameters, class_name, parameter_name, class_file, kind } = fields;
    let (function_names, parameters) = (listed(&name), listed(&parameters));
    Action::IntroduceParameterObject(plan::IntroduceParameterObject {
        target_file,
        function_names,
        parameters,
        class_name,
        parameter_name,
        class_file,
        kind,
    })
}

#[derive(Args)]
pub(super) struct ExtractType {
    #[command(flatten)]
    selected: Selected,
}

pub(super) fn extract_type(target_file: String, ExtractType { selected }: ExtractType) -> Action {
    let Selection { start: (start_line, start_column), end: (end_line, end_column) } = selected.range;
    Action::ExtractType(plan::ExtractType {
        target_file,
        type_name: selected.name,
        start_line,
        end_line,
        start_column,
        end_column,
    })
}

#[derive(Args)]
pub(super) struct ExtractComponent {
    #[command(flatten)]
    selected: Selected,
    /// The file it goes to, created if missing
    #[arg(long, value_name = "FILE")]
    to_file: Option<String>,
}

pub(super) fn extract_component(
    target_file: String,
    ExtractComponent { selected, to_file }: ExtractComponent,
) -> Action {
    let Selection { start: (start_line, start_column), end: (end_line, end_column) } = selected.range;
    Action::ExtractComponent(plan::ExtractComponent {
        target_file,
        component_name: selected.name,
        start_line,
        end_line,
        start_column,
        end_column,
        to_file,
    })
}

#[derive(Args)]
pub(super) struct ConvertExport {
    /// The exported definition
    name: String,
    /// What it becomes
    #[arg(value_enum)]
    to: plan::ExportKind,
}

pub(super) fn convert_export(target_file: String, ConvertExport { name, to }: ConvertExport) -> Action {
    Action::ConvertExport(plan::ConvertExport { target_file, symbol_name: name, to })
}
