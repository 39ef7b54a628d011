//! The actions that a step can take, with their fields. The comments are the JSON Schema's descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Renames a symbol and every reference to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RenameSymbol {
    /// The file, relative to the project root.
    pub target_file: String,
    /// The symbol, bare or qualified: `total`, `Cart.total`.
    pub old_name: String,
    /// An identifier.
    pub new_name: String,
    /// With `column`, an occurrence of the name, to pick among several symbols. From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// In code points, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// Whether the names that a framework makes of it, such as a column or a query key, stay or change too.
    #[serde(default, skip_serializing_if = "Outside::is_default")]
    pub outside: Outside,
    /// Comments, docstrings and text files follow too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mentions: bool,
    /// The old name goes on being published from its old place.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_old_name: bool,
    /// A file that is named after the symbol is renamed too, with its tests, stories and styles.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub with_file: bool,
}

/// Turns statements, or an expression, into a function or method.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExtractFunction {
    /// The file, relative to the project root.
    pub target_file: String,
    /// The name of the new function.
    pub function_name: String,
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
    /// Equal code elsewhere is replaced too, where it is provably the same.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub duplicates: bool,
}

/// Binds an expression to a variable just before its statement.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExtractVariable {
    /// The file, relative to the project root.
    pub target_file: String,
    /// The name of the new variable.
    pub variable_name: String,
    /// The first line, from 1.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub start_line: u32,
    /// In code points, from 0.
    #[serde(default)]
    pub start_column: u32,
    /// The last line, inclusive.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub end_line: u32,
    /// Exclusive.
    #[serde(default)]
    pub end_column: u32,
    /// Equal code elsewhere is replaced too, where it is provably the same.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub duplicates: bool,
    /// With `class` or `module`, a field or a constant in place of a local.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
}

/// Replaces every read of a variable by its value, and removes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InlineVariable {
    /// The file, relative to the project root.
    pub target_file: String,
    /// The variable, bare or qualified: `total.tax`.
    pub variable_name: String,
    /// With `column`, an occurrence of the name, to pick among several symbols. From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// In code points, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// Inline just the read at `line` and `column`, and keep the variable.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_this_use: bool,
}

/// Replaces every call of a function by its body, and removes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InlineFunction {
    /// The file, relative to the project root.
    pub target_file: String,
    /// The function, bare or qualified: `total`, `Cart.total`.
    pub function_name: String,
    /// With `column`, an occurrence of the name, to pick among several symbols. From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// In code points, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// Inline just the call at `line` and `column`, and keep the function.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_this_call: bool,
    /// The function stays, although nothing calls it any more.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_definition: bool,
}

/// Moves a top-level definition to another file; every user follows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MoveSymbol {
    /// The file that holds the definition.
    pub source_file: String,
    /// Where it goes; created if missing.
    pub target_file: String,
    /// A function, class or constant. Give this or `symbol_names`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub symbol_name: String,
    /// Several, which move together.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub symbol_names: Vec<String>,
    /// With `column`, an occurrence of the name, to pick among several symbols. From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// In code points, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
    /// Whether the names that a framework makes of it, such as a column or a query key, stay or change too.
    #[serde(default, skip_serializing_if = "Outside::is_default")]
    pub outside: Outside,
    /// Whether the definitions that only the moved code uses go along. By default they do if they are private, or if that spares an import back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub helpers: Option<Helpers>,
    /// Lists the names in the target's `__all__`, or exports them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub export: bool,
    /// Comments, docstrings and text files follow too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mentions: bool,
    /// The old name goes on being published from its old place.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keep_old_name: bool,
}

/// Moves or renames a file or a folder; every importer follows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MoveFile {
    /// A module, or the folder of a package.
    pub source_file: String,
    /// Its new path.
    pub target_file: String,
    /// Whether the names that a framework makes of it, such as a column or a query key, stay or change too.
    #[serde(default, skip_serializing_if = "Outside::is_default")]
    pub outside: Outside,
    /// Comments, docstrings and text files follow too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mentions: bool,
    /// It belongs to a file that has just been renamed. No plan can say so.
    #[serde(skip)]
    #[doc(hidden)]
    pub is_companion: bool,
}

/// Puts all of one module into another, and deletes the first; every user follows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MergeModules {
    /// The module that goes.
    pub source_file: String,
    /// The module that gets its code.
    pub target_file: String,
    /// Whether the names that a framework makes of it, such as a column or a query key, stay or change too.
    #[serde(default, skip_serializing_if = "Outside::is_default")]
    pub outside: Outside,
    /// Comments, docstrings and text files follow too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mentions: bool,
}

/// Moves methods to a new sibling class; callers keep working.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SplitClass {
    /// The file, relative to the project root.
    pub target_file: String,
    /// The class to split.
    pub class_name: String,
    /// Names of its methods.
    pub methods_to_move: Vec<String>,
    /// An identifier.
    pub new_class_name: String,
    /// With `column`, an occurrence of the name, to pick among several symbols. From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// In code points, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
}

/// Adds, removes and reorders parameters; calls and overrides follow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangeSignature {
    /// The file, relative to the project root.
    pub target_file: String,
    /// The function, bare or qualified: `total`, `Cart.total`.
    pub function_name: String,
    /// The whole new list, without the receiver.
    pub parameters: Vec<Parameter>,
    /// With `column`, an occurrence of the name, to pick among several symbols. From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// In code points, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
}

/// Deletes a definition that nothing in the project can reach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoveDeadCode {
    /// The file, relative to the project root.
    pub target_file: String,
    /// A definition of any kind: a constant, a type, a field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol_name: Option<String>,
    /// With no name: the file, if nothing needs it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub whole_file: bool,
    /// In place of `symbol_name`: a function.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function_name: Option<String>,
    /// In place of `symbol_name`: a class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class_name: Option<String>,
    /// With `column`, an occurrence of the name, to pick among several symbols. From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// In code points, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
}

/// Swaps one callee for another in a file. It is meant to change behaviour.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReplaceCall {
    /// The file, relative to the project root.
    pub target_file: String,
    /// A dotted name.
    pub old_call: String,
    /// A dotted name.
    pub new_call: String,
}

/// Adds an import to the file's import block.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddImport {
    /// The file, relative to the project root.
    pub target_file: String,
    /// A module, absolute or relative.
    pub module: String,
    /// What to import from it; without it, the module itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The name to bind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
}

/// Drops one imported name, or every import of a module.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RemoveImport {
    /// The file, relative to the project root.
    pub target_file: String,
    /// The module as the import spells it.
    pub module: String,
    /// The one name to drop.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

/// Adds the return types that are certain.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddTypeHints {
    /// The file, relative to the project root.
    pub target_file: String,
    /// One function; without it, all in the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function_name: Option<String>,
    /// With `column`, an occurrence of the name, to pick among several symbols. From 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// In code points, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u32>,
}

/// Turns an if/elif chain into a match statement.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ConvertToMatchCase {
    /// The file, relative to the project root.
    pub target_file: String,
    /// The first line, from 1.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub start_line: u32,
    /// The last line, inclusive.
    #[serde(default, skip_serializing_if = "is_absent")]
    pub end_line: u32,
}

/// Declares that no edit is needed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Noop {
    /// Why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// A parameter of the new signature: one to keep, or with `value` or `default` one to add.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    /// An identifier.
    pub name: String,
    /// A literal or a dotted name, which each call passes for a new parameter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// A literal or a dotted name. Calls that relied on another default are given that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    /// Its annotation, any type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#type: Option<String>,
    /// In Python: it stands after a `*`, as do those that follow it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keyword_only: bool,
    /// What some calls pass in place of `value`. The first entry that holds a call counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<ValueIn>,
}

/// What the calls in one place pass.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ValueIn {
    /// A glob of files, or one call as `path:line:column`.
    #[serde(rename = "in")]
    pub place: String,
    /// A literal or a dotted name; with `null` they pass nothing.
    pub value: Option<String>,
}

impl Parameter {
    /// What some call may pass.
    pub(crate) fn any_value(&self) -> Option<&str> {
        self.value.as_deref().or_else(|| self.values.iter().find_map(|entry| entry.value.as_deref()))
    }
}

/// What becomes of the definitions that only the moved code uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Helpers {
    Take,
    Leave,
}

/// Where a new variable stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Local,
    Class,
    Module,
}

impl MoveSymbol {
    pub(crate) fn names(&self) -> Vec<&str> {
        self.symbol_names
            .iter()
            .chain([&self.symbol_name])
            .map(String::as_str)
            .filter(|name| !name.is_empty())
            .collect()
    }
}

impl RemoveDeadCode {
    pub(crate) fn name(&self) -> Option<&str> {
        self.symbol_name.as_deref().or(self.function_name.as_deref()).or(self.class_name.as_deref())
    }
}

/// What becomes of the names that the outside knows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Outside {
    #[default]
    Keep,
    Change,
}

impl Outside {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// A step that quotes its code has no lines.
pub(super) fn is_absent(line: &u32) -> bool {
    *line == 0
}
