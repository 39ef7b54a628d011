//! A command for each action, which stands for a plan of one step. The comments are the text of `--help`.

use clap::{Args, Subcommand};

use super::arguments::ApplyOptions;
use super::{bad_call, restructuring};
use crate::atoms::Selection;
use crate::plan::{self, Action, Parameter, Plan};
use crate::report::Refusal;

#[derive(Subcommand)]
pub(super) enum ShortForm {
    /// Rename a symbol and every reference to it
    #[command(alias = "rename-symbol")]
    Rename(Step<Rename>),
    /// Turn statements or an expression into a function or method
    ExtractFunction(Step<Extract>),
    /// Bind an expression to a variable just before its statement
    ExtractVariable(Step<ExtractVariable>),
    /// Replace every read of a variable by its value
    InlineVariable(Step<InlineVariable>),
    /// Replace every call of a function by its body
    InlineFunction(Step<InlineFunction>),
    /// Move a top-level definition, or several with commas between them, to another file
    MoveSymbol(Step<MoveSymbol>),
    /// Move or rename a file or a folder
    MoveFile(Step<MoveFile>),
    /// Put all of one module into another, and delete the first
    MergeModules(Step<MergeModules>),
    /// Give the users of one function another that is provably the same
    MergeFunctions(Step<restructuring::MergeFunctions>),
    /// Turn a method or a nested function into a top-level function
    MethodToFunction(Step<restructuring::MethodToFunction>),
    /// Turn functions, with commas between them, into methods of a class
    FunctionToMethod(Step<restructuring::FunctionToMethod>),
    /// Move members, with commas between them, to a base, a subclass, or the class of a field or a parameter
    MoveMember(Step<restructuring::MoveMember>),
    /// Make an expression a parameter of its function
    IntroduceParameter(Step<restructuring::IntroduceParameter>),
    /// Bundle parameters into one object
    IntroduceParameterObject(Step<restructuring::IntroduceParameterObject>),
    /// Give a type a name
    ExtractType(Step<restructuring::ExtractType>),
    /// Turn JSX into a React component
    ExtractComponent(Step<restructuring::ExtractComponent>),
    /// Turn a default export into a named one, or back
    ConvertExport(Step<restructuring::ConvertExport>),
    /// Move methods to a new sibling class
    SplitClass(Step<SplitClass>),
    /// Add, remove and reorder parameters
    ChangeSignature(Step<ChangeSignature>),
    /// Delete a definition or a file that nothing can reach
    RemoveDeadCode(Step<RemoveDeadCode>),
    /// Swap one callee for another in a file
    ReplaceCall(Step<ReplaceCall>),
    /// Add an import to a file's import block
    AddImport(Step<AddImport>),
    /// Drop one imported name, or every import of a module
    RemoveImport(Step<Import>),
    /// Add the return types that are certain
    AddTypeHints(Step<AddTypeHints>),
    /// Turn an if/elif chain into a match statement
    ConvertToMatchCase(Step<ConvertToMatchCase>),
    /// Replace each match of a pattern in the project
    RewritePattern(super::patterns::Rewrite),
}

impl ShortForm {
    pub(super) fn into_plan(self) -> Result<(Plan, ApplyOptions), Refusal> {
        match self {
            Self::Rename(step) => step.plan(rename),
            Self::ExtractFunction(step) => step.plan(extract_function),
            Self::ExtractVariable(step) => step.try_plan(extract_variable),
            Self::InlineVariable(step) => step.plan(inline_variable),
            Self::InlineFunction(step) => step.plan(inline_function),
            Self::MoveSymbol(step) => step.plan(move_symbol),
            Self::MoveFile(step) => step.plan(move_file),
            Self::MergeModules(step) => step.plan(merge_modules),
            Self::MergeFunctions(step) => step.plan(restructuring::merge_functions),
            Self::MethodToFunction(step) => step.plan(restructuring::method_to_function),
            Self::FunctionToMethod(step) => step.plan(restructuring::function_to_method),
            Self::MoveMember(step) => step.plan(restructuring::move_member),
            Self::IntroduceParameter(step) => step.plan(restructuring::introduce_parameter),
            Self::IntroduceParameterObject(step) => step.plan(restructuring::introduce_parameter_object),
            Self::ExtractType(step) => step.plan(restructuring::extract_type),
            Self::ExtractComponent(step) => step.plan(restructuring::extract_component),
            Self::ConvertExport(step) => step.plan(restructuring::convert_export),
            Self::SplitClass(step) => step.plan(split_class),
            Self::ChangeSignature(step) => step.try_plan(change_signature),
            Self::RemoveDeadCode(step) => step.plan(remove_dead_code),
            Self::ReplaceCall(step) => step.plan(replace_call),
            Self::AddImport(step) => step.plan(add_import),
            Self::RemoveImport(step) => step.plan(remove_import),
            Self::AddTypeHints(step) => step.plan(add_type_hints),
            Self::ConvertToMatchCase(step) => step.plan(convert_to_match_case),
            Self::RewritePattern(step) => Ok(step.plan()),
        }
    }
}

#[derive(Args)]
pub(super) struct Step<T: Args> {
    /// The file, from the working folder or else from --path. FILE:LINE[:COLUMN], a dotted path or a unique name stands
    /// for this and NAME, and FILE:RANGE for this and RANGE
    file: String,
    #[command(flatten)]
    fields: T,
    #[command(flatten)]
    options: ApplyOptions,
    /// The code to select, quoted, in place of RANGE or --line
    #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
    text: Option<String>,
    /// The definition that holds that code
    #[arg(long, value_name = "NAME", requires = "text")]
    within: Option<String>,
    #[command(flatten)]
    decisions: Decisions,
}

#[derive(Args)]
pub(super) struct Decisions {
    /// Edit these uncertain sites: PATH:LINE:COLUMN, group:ID or a glob of files (repeatable)
    #[arg(long, value_name = "SITES")]
    include_site: Vec<String>,
    /// Leave these alone (repeatable)
    #[arg(long, value_name = "SITES")]
    exclude_site: Vec<String>,
    /// Go ahead in spite of a refusal with this code, with a warning (repeatable)
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    accept: Vec<plan::Risk>,
}

impl<T: Args> Step<T> {
    fn plan(self, action: fn(String, T) -> Action) -> Result<(Plan, ApplyOptions), Refusal> {
        self.try_plan(|file, fields| Ok(action(file, fields)))
    }

    fn try_plan(
        self,
        action: impl FnOnce(String, T) -> Result<Action, Refusal>,
    ) -> Result<(Plan, ApplyOptions), Refusal> {
        let mut plan = self.decisions.plan(action(self.file, self.fields)?);
        for step in &mut plan.instructions {
            step.selection_text.clone_from(&self.text);
            step.within.clone_from(&self.within);
        }
        Ok((plan, self.options))
    }
}

impl Decisions {
    pub(super) fn plan(&self, action: Action) -> Plan {
        let mut plan = Plan::single(action);
        for step in &mut plan.instructions {
            step.include_sites.clone_from(&self.include_site);
            step.exclude_sites.clone_from(&self.exclude_site);
            step.accept.clone_from(&self.accept);
        }
        plan
    }
}

#[derive(Args)]
pub(super) struct Symbol {
    /// The symbol, bare or qualified: total, Cart.total
    name: String,
    #[command(flatten)]
    at: Occurrence,
}

#[derive(Args)]
struct Occurrence {
    /// A line where the name occurs, to pick among several symbols
    #[arg(long)]
    line: Option<u32>,
    /// The column there, from 0
    #[arg(long, requires = "line")]
    column: Option<u32>,
}

#[derive(Args)]
struct OutsideNames {
    /// Whether columns, query keys, commands and other names that a framework makes of it stay or change too
    #[arg(long = "outside", value_enum, default_value_t)]
    fate: plan::Outside,
    /// Let comments, docstrings and text files follow too
    #[arg(long)]
    mentions: bool,
}

impl Symbol {
    pub(super) fn parts(self) -> (String, Option<u32>, Option<u32>) {
        (self.name, self.at.line, self.at.column)
    }
}

#[derive(Args)]
pub(super) struct Rename {
    #[command(flatten)]
    symbol: Symbol,
    /// Its new name
    new_name: String,
    #[command(flatten)]
    outside: OutsideNames,
    /// Go on publishing the old name from its old place
    #[arg(long)]
    keep_old_name: bool,
    /// Rename the file that is named after it too, with its tests, stories and styles
    #[arg(long)]
    with_file: bool,
}

fn rename(
    target_file: String,
    Rename { symbol, new_name, outside, keep_old_name, with_file }: Rename,
) -> Action {
    let (old_name, line, column) = symbol.parts();
    Action::RenameSymbol(plan::RenameSymbol {
        target_file,
        old_name,
        new_name,
        line,
        column,
        outside: outside.fate,
        mentions: outside.mentions,
        keep_old_name,
        with_file,
    })
}

#[derive(Args)]
pub(super) struct Extract {
    /// Lines (12-15), or with columns from 0 an expression (12:8-12:20, the end excluded)
    range: Selection,
    /// The name to give it
    name: String,
    /// Replace equal code too, where it is provably the same
    #[arg(long)]
    duplicates: bool,
}

fn extract_function(target_file: String, Extract { range, name, duplicates }: Extract) -> Action {
    let Selection { start: (start_line, start_column), end: (end_line, end_column) } = range;
    Action::ExtractFunction(plan::ExtractFunction {
        duplicates,
        target_file,
        function_name: name,
        start_line,
        end_line,
        start_column,
        end_column,
    })
}

#[derive(Args)]
pub(super) struct ExtractVariable {
    #[command(flatten)]
    extract: Extract,
    /// Make a field or a constant in place of a local
    #[arg(long = "as", value_enum, value_name = "SCOPE")]
    home: Option<plan::Scope>,
}

fn extract_variable(target_file: String, fields: ExtractVariable) -> Result<Action, Refusal> {
    let ExtractVariable { extract: Extract { range, name, duplicates }, home: scope } = fields;
    let Selection { start: (start_line, Some(start_column)), end: (end_line, Some(end_column)) } = range
    else {
        return Err(bad_call("the range of an expression needs columns, as in 12:8-12:20"));
    };
    Ok(Action::ExtractVariable(plan::ExtractVariable {
        duplicates,
        scope,
        target_file,
        variable_name: name,
        start_line,
        start_column,
        end_line,
        end_column,
    }))
}

#[derive(Args)]
pub(super) struct InlineVariable {
    #[command(flatten)]
    symbol: Symbol,
    /// Inline just the read at --line or --text, and keep the variable
    #[arg(long)]
    only_this_use: bool,
}

fn inline_variable(target_file: String, InlineVariable { symbol, only_this_use }: InlineVariable) -> Action {
    let (variable_name, line, column) = symbol.parts();
    Action::InlineVariable(plan::InlineVariable { target_file, variable_name, line, column, only_this_use })
}

#[derive(Args)]
pub(super) struct InlineFunction {
    #[command(flatten)]
    symbol: Symbol,
    /// Inline just the call at --line or --text, and keep the function
    #[arg(long)]
    only_this_call: bool,
    /// Keep the function, although nothing calls it any more
    #[arg(long)]
    keep_definition: bool,
}

fn inline_function(
    target_file: String,
    InlineFunction { symbol, only_this_call, keep_definition }: InlineFunction,
) -> Action {
    let (function_name, line, column) = symbol.parts();
    Action::InlineFunction(plan::InlineFunction {
        target_file,
        function_name,
        line,
        column,
        only_this_call,
        keep_definition,
    })
}

#[derive(Args)]
pub(super) struct MoveSymbol {
    #[command(flatten)]
    symbol: Symbol,
    /// The file it goes to, created if missing; or a folder for a file of its own
    target: String,
    #[command(flatten)]
    outside: OutsideNames,
    /// Whether what only the moved code uses goes along
    #[arg(long, value_enum)]
    helpers: Option<plan::Helpers>,
    /// List the names in the target's __all__, or export them
    #[arg(long)]
    export: bool,
    /// Go on publishing the old name from its old place
    #[arg(long)]
    keep_old_name: bool,
}

fn move_symbol(source_file: String, fields: MoveSymbol) -> Action {
    let MoveSymbol { symbol, target, outside, helpers, export, keep_old_name } = fields;
    let (name, line, column) = symbol.parts();
    let (symbol_name, symbol_names) = match name.contains(',') {
        true => (String::new(), restructuring::listed(&name)),
        false => (name, Vec::new()),
    };
    Action::MoveSymbol(plan::MoveSymbol {
        source_file,
        target_file: target,
        symbol_name,
        symbol_names,
        line,
        column,
        outside: outside.fate,
        helpers,
        export,
        mentions: outside.mentions,
        keep_old_name,
    })
}

#[derive(Args)]
pub(super) struct MergeModules {
    /// The module that gets its code
    target: String,
    #[command(flatten)]
    outside: OutsideNames,
}

fn merge_modules(source_file: String, MergeModules { target, outside }: MergeModules) -> Action {
    Action::MergeModules(plan::MergeModules {
        source_file,
        target_file: target,
        outside: outside.fate,
        mentions: outside.mentions,
    })
}

#[derive(Args)]
pub(super) struct MoveFile {
    /// Its new path, or a folder to move it into
    target: String,
    #[command(flatten)]
    outside: OutsideNames,
}

fn move_file(source_file: String, MoveFile { target, outside }: MoveFile) -> Action {
    Action::MoveFile(plan::MoveFile {
        source_file,
        target_file: target,
        outside: outside.fate,
        mentions: outside.mentions,
        is_companion: false,
    })
}

#[derive(Args)]
pub(super) struct SplitClass {
    #[command(flatten)]
    symbol: Symbol,
    /// The name of the new class
    new_class: String,
    /// The methods to move
    #[arg(required = true)]
    methods: Vec<String>,
}

fn split_class(target_file: String, SplitClass { symbol, new_class, methods }: SplitClass) -> Action {
    let (class_name, line, column) = symbol.parts();
    Action::SplitClass(plan::SplitClass {
        target_file,
        class_name,
        methods_to_move: methods,
        new_class_name: new_class,
        line,
        column,
    })
}

#[derive(Args)]
pub(super) struct ChangeSignature {
    #[command(flatten)]
    symbol: Symbol,
    /// The whole new list without the receiver, each as NAME[:TYPE][=DEFAULT]. After a '*' they are keyword-only
    parameters: Vec<String>,
    /// The literal or dotted name that each call passes for a new parameter (repeatable)
    #[arg(long, value_name = "NAME=VALUE")]
    value: Vec<String>,
    /// What the calls in a glob, or the one at a site, pass instead; with NAME alone, nothing (repeatable)
    #[arg(long, num_args = 2, value_names = ["SITES", "NAME[=VALUE]"])]
    value_in: Vec<String>,
}

fn change_signature(target_file: String, fields: ChangeSignature) -> Result<Action, Refusal> {
    let mut parameters =
        Parameter::with_marker(fields.parameters.iter().map(|text| Parameter::from_spelling(text)).collect());
    let placed = fields.value_in.chunks_exact(2).map(|pair| (Some(&pair[0]), &pair[1]));
    for (place, text) in fields.value.iter().map(|text| (None, text)).chain(placed) {
        let (name, value) = split(text, '=');
        let parameter =
            parameters.iter_mut().find(|own| own.name == name && (value.is_some() || place.is_some()));
        let fault = || bad_call(format!("`--value {text}` must be NAME=VALUE, for a parameter in the list"));
        let parameter = parameter.ok_or_else(fault)?;
        match place {
            Some(place) => parameter.values.push(plan::ValueIn { place: place.clone(), value }),
            None => parameter.value = value,
        }
    }
    let (function_name, line, column) = fields.symbol.parts();
    Ok(Action::ChangeSignature(plan::ChangeSignature {
        target_file,
        function_name,
        parameters,
        line,
        column,
    }))
}

fn split(text: &str, at: char) -> (&str, Option<String>) {
    text.split_once(at)
        .map_or((text.trim(), None), |(head, rest)| (head.trim(), Some(rest.trim().to_owned())))
}

#[derive(Args)]
pub(super) struct RemoveDeadCode {
    /// The symbol, bare or qualified: total, Cart.total
    #[arg(required_unless_present = "whole_file")]
    name: Option<String>,
    #[command(flatten)]
    at: Occurrence,
    /// The symbol has to be a class
    #[arg(long)]
    class: bool,
    /// Delete the file, if nothing needs it
    #[arg(long, conflicts_with = "name")]
    whole_file: bool,
}

fn remove_dead_code(
    target_file: String,
    RemoveDeadCode { name, at, class, whole_file }: RemoveDeadCode,
) -> Action {
    let (symbol_name, class_name) = if class { (None, name) } else { (name, None) };
    let Occurrence { line, column } = at;
    Action::RemoveDeadCode(plan::RemoveDeadCode {
        target_file,
        symbol_name,
        whole_file,
        function_name: None,
        class_name,
        line,
        column,
    })
}

#[derive(Args)]
pub(super) struct ReplaceCall {
    /// The callee, a dotted name
    old_call: String,
    /// What to call instead
    new_call: String,
}

fn replace_call(target_file: String, ReplaceCall { old_call, new_call }: ReplaceCall) -> Action {
    Action::ReplaceCall(plan::ReplaceCall { target_file, old_call, new_call })
}

#[derive(Args)]
pub(super) struct Import {
    /// A module, absolute or relative
    module: String,
    /// One name in it
    name: Option<String>,
}

#[derive(Args)]
pub(super) struct AddImport {
    #[command(flatten)]
    import: Import,
    /// The name to bind
    #[arg(long)]
    alias: Option<String>,
}

fn add_import(
    target_file: String,
    AddImport { import: Import { module, name }, alias }: AddImport,
) -> Action {
    Action::AddImport(plan::AddImport { target_file, module, name, alias })
}

fn remove_import(target_file: String, Import { module, name }: Import) -> Action {
    Action::RemoveImport(plan::RemoveImport { target_file, module, name })
}

#[derive(Args)]
pub(super) struct AddTypeHints {
    /// One function; without it, all in the file
    name: Option<String>,
    #[command(flatten)]
    at: Occurrence,
}

fn add_type_hints(target_file: String, AddTypeHints { name, at }: AddTypeHints) -> Action {
    Action::AddTypeHints(plan::AddTypeHints {
        target_file,
        function_name: name,
        line: at.line,
        column: at.column,
    })
}

#[derive(Args)]
pub(super) struct ConvertToMatchCase {
    /// The lines of the chain: 12-19
    range: Selection,
}

fn convert_to_match_case(target_file: String, ConvertToMatchCase { range }: ConvertToMatchCase) -> Action {
    Action::ConvertToMatchCase(plan::ConvertToMatchCase {
        target_file,
        start_line: range.start.0,
        end_line: range.end.0,
    })
}
