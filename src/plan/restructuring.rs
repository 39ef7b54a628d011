//! The actions that give code another shape, with their fields. The comments are the JSON Schema's descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::actions::is_absent;

/// Turns a method or a nested function into a top-level function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MethodToFunction {
    /// The file, relative to the project root.
    pub target_file: String,
    /// Qualified: `Cart.total`, `report.line`.
    pub function_name: String,
    /// By default it keeps its name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_name: Option<String>,
    /// Where it goes; created if missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_file: Option<String>,
    /// With `column`, an occurrence of the name, to pick among several symbols. From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// In code points, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// It also takes what this field of its object holds. No plan can say so.
    #[serde(skip)]
    #[doc(hidden)]
    pub field: Option<String>,
}

/// Turns top-level functions into methods of a class.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FunctionToMethod {
    /// The file, relative to the project root.
    pub target_file: String,
    /// They move together.
    pub function_names: Vec<String>,
    /// Made if it is missing.
    pub class_name: String,
    /// The file of the class, if the first file does not have or import it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class_file: Option<String>,
    /// The parameter that becomes `self` or `this`. Without one the methods are static.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receiver: Option<String>,
    /// The name of the one method, if it is not that of the function. No plan can say so.
    #[serde(skip)]
    #[doc(hidden)]
    pub method_name: Option<String>,
}

/// Moves members up to a base, down to a subclass, or to the class of a field or a parameter.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MoveMember {
    /// The file, relative to the project root.
    pub target_file: String,
    /// Qualified, and all of one class: `Cart.total`.
    pub member_names: Vec<String>,
    /// The class that gets them.
    pub to_class: String,
    /// The file of that class, if its name is not enough.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_file: Option<String>,
}

/// Makes an expression a parameter of its function; each call passes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IntroduceParameter {
    /// The file, relative to the project root.
    pub target_file: String,
    /// The name of the new parameter.
    pub parameter_name: String,
    /// The first line, from 1.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub start_line: u32,
    /// The last line, inclusive.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub end_line: u32,
    /// In code points, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_column: Option<u32>,
    /// Exclusive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_column: Option<u32>,
    /// It becomes the default, and calls stay as they are.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub as_default: bool,
}

/// Bundles parameters of one or more functions into one object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IntroduceParameterObject {
    /// The file, relative to the project root.
    pub target_file: String,
    /// Bare or qualified. Each has all of the parameters.
    pub function_names: Vec<String>,
    /// Their names.
    pub parameters: Vec<String>,
    /// The name of the new class or interface.
    pub class_name: String,
    /// The name of the new parameter.
    pub parameter_name: String,
    /// Where the class goes; created if missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class_file: Option<String>,
    /// In Python: a dataclass, or a plain class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<ObjectKind>,
}

/// Gives the users of one function another that is provably the same.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MergeFunctions {
    /// The file, relative to the project root.
    pub target_file: String,
    /// The function that goes.
    pub function_name: String,
    /// The file of the one that stays.
    pub into_file: String,
    /// The one that stays.
    pub into_name: String,
    /// The first stays, as a call of the second.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_wrapper: bool,
}

/// Gives a type a name: an alias, or an interface.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExtractType {
    /// The file, relative to the project root.
    pub target_file: String,
    /// The name of the new type.
    pub type_name: String,
    /// The first line, from 1.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub start_line: u32,
    /// The last line, inclusive.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub end_line: u32,
    /// In code points, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_column: Option<u32>,
    /// Exclusive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_column: Option<u32>,
}

/// Turns JSX into a React component with typed props.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExtractComponent {
    /// The file, relative to the project root.
    pub target_file: String,
    /// It starts with a capital.
    pub component_name: String,
    /// The first line, from 1.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub start_line: u32,
    /// The last line, inclusive.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub end_line: u32,
    /// In code points, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_column: Option<u32>,
    /// Exclusive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_column: Option<u32>,
    /// Where it goes; created if missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_file: Option<String>,
}

/// Turns a default export of TypeScript into a named one, or back; importers follow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConvertExport {
    /// The file, relative to the project root.
    pub target_file: String,
    /// The exported definition.
    pub symbol_name: String,
    /// What it becomes.
    pub to: ExportKind,
}

/// What a parameter object is an instance of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum ObjectKind {
    Dataclass,
    Class,
}

/// How a module hands a definition out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum ExportKind {
    #[default]
    Named,
    Default,
}

impl MethodToFunction {
    /// The name of the function afterwards.
    pub(crate) fn name(&self) -> &str {
        let own = self.function_name.rsplit('.').next().unwrap_or_default();
        // A class would mangle a name with two underscores wherever it calls the function.
        let own = own.strip_prefix('_').filter(|rest| rest.starts_with('_')).unwrap_or(own);
        self.new_name.as_deref().unwrap_or(own.trim_start_matches('#'))
    }
}
