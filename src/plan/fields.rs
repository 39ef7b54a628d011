//! Which form each field of each action has, and the rules between fields.

use super::forms::Form::{self, Id, Path, Site};
use super::{Action, Instruction, Parameter};
use crate::text::FilePath;

type Checked = Result<(), String>;

pub(super) fn check(step: &Instruction) -> Checked {
    Id.check("id", &step.id)?;
    each(Site, "include_sites", &step.include_sites)?;
    each(Site, "exclude_sites", &step.exclude_sites)?;
    let excluded: rustc_hash::FxHashSet<_> = step.exclude_sites.iter().collect();
    if let Some(site) = step.include_sites.iter().find(|site| excluded.contains(site)) {
        return Err(format!("{site} is both included and excluded"));
    }
    let quote = step.selection_text.as_ref();
    require(quote.is_none_or(|quote| !quote.trim().is_empty()), "`selection_text` must be some code")?;
    require(step.within.is_none() || quote.is_some(), "`within` needs a `selection_text`")?;
    each(Form::ScriptDottedName, "within", &step.within)?;
    check_action(&step.action, quote.is_some())
}

fn check_action(action: &Action, is_quoted: bool) -> Checked {
    let selection = |start, end, columns| if is_quoted { Ok(()) } else { selection(start, end, columns) };
    let file = FilePath::new(action.target_file().unwrap_or_default());
    let [identifier, dotted_name, module, value, r#type] = match file.is_typescript() {
        true => [
            Form::ScriptIdentifier,
            Form::ScriptDottedName,
            Form::Specifier,
            Form::ScriptValue,
            Form::ScriptType,
        ],
        false => [Form::Identifier, Form::DottedName, Form::Module, Form::Value, Form::Type],
    };
    action.target_file().map_or(Ok(()), |path| Path.check("target_file", path))?;
    match action {
        Action::RenameSymbol(it) => dotted_name
            .check("old_name", &it.old_name)
            .and(identifier.check("new_name", &it.new_name))
            .and(pointer(it.line, it.column)),
        Action::ExtractFunction(it) => identifier.check("function_name", &it.function_name).and(selection(
            it.start_line,
            it.end_line,
            it.start_column.zip(it.end_column),
        )),
        Action::ExtractVariable(it) => identifier.check("variable_name", &it.variable_name).and(selection(
            it.start_line,
            it.end_line,
            Some((it.start_column, it.end_column)),
        )),
        Action::InlineVariable(it) => dotted_name
            .check("variable_name", &it.variable_name)
            .and(pointer(it.line, it.column))
            .and(require(
                it.line.is_some() || is_quoted || !it.only_this_use,
                "`only_this_use` needs the read's `line`",
            )),
        Action::InlineFunction(it) => dotted_name
            .check("function_name", &it.function_name)
            .and(pointer(it.line, it.column))
            .and(require(
                it.line.is_some() || is_quoted || !it.only_this_call,
                "`only_this_call` needs the call's `line`",
            )),
        Action::MoveSymbol(it) => Path
            .check("source_file", &it.source_file)
            .and(require(
                it.symbol_name.is_empty() != it.symbol_names.is_empty(),
                "give exactly one of `symbol_name` and `symbol_names`",
            ))
            .and(it.names().into_iter().try_for_each(|name| dotted_name.check("symbol_name", name)))
            .and(distinct("symbol_names", it.symbol_names.iter()))
            .and(pointer(it.line, it.column)),
        Action::MergeModules(it) => Path.check("source_file", &it.source_file),
        Action::MoveFile(it) => Path.check("source_file", &it.source_file),
        Action::MergeFunctions(step) => identifier
            .check("function_name", &step.function_name)
            .and(Path.check("into_file", &step.into_file))
            .and(identifier.check("into_name", &step.into_name)),
        Action::MethodToFunction(step) => dotted_name
            .check("function_name", &step.function_name)
            .and(each(identifier, "new_name", &step.new_name))
            .and(each(Path, "to_file", &step.to_file))
            .and(pointer(step.line, step.column)),
        Action::FunctionToMethod(step) => names(identifier, "function_names", &step.function_names)
            .and(identifier.check("class_name", &step.class_name))
            .and(each(Path, "class_file", &step.class_file))
            .and(each(identifier, "receiver", &step.receiver)),
        Action::MoveMember(step) => names(dotted_name, "member_names", &step.member_names)
            .and(identifier.check("to_class", &step.to_class))
            .and(each(Path, "to_file", &step.to_file)),
        Action::IntroduceParameter(step) => identifier
            .check("parameter_name", &step.parameter_name)
            .and(selection(step.start_line, step.end_line, step.start_column.zip(step.end_column))),
        Action::IntroduceParameterObject(step) => names(dotted_name, "function_names", &step.function_names)
            .and(names(identifier, "parameters", &step.parameters))
            .and(identifier.check("class_name", &step.class_name))
            .and(identifier.check("parameter_name", &step.parameter_name))
            .and(each(Path, "class_file", &step.class_file))
            .and(require(!file.is_typescript() || step.kind.is_none(), "`kind` is for Python")),
        Action::ExtractType(step) => identifier.check("type_name", &step.type_name).and(selection(
            step.start_line,
            step.end_line,
            step.start_column.zip(step.end_column),
        )),
        Action::ExtractComponent(step) => identifier
            .check("component_name", &step.component_name)
            .and(each(Path, "to_file", &step.to_file))
            .and(selection(step.start_line, step.end_line, step.start_column.zip(step.end_column))),
        Action::ConvertExport(step) => identifier.check("symbol_name", &step.symbol_name),
        Action::SplitClass(it) => dotted_name
            .check("class_name", &it.class_name)
            .and(names(identifier, "methods_to_move", &it.methods_to_move))
            .and(identifier.check("new_class_name", &it.new_class_name))
            .and(pointer(it.line, it.column)),
        Action::ChangeSignature(it) => dotted_name
            .check("function_name", &it.function_name)
            .and(it.parameters.iter().try_for_each(|it| parameter(it, [identifier, r#type, value])))
            .and(require(
                !file.is_typescript() || it.parameters.iter().all(|parameter| !parameter.keyword_only),
                "`keyword_only` is for Python",
            ))
            .and(distinct("parameters", it.parameters.iter().map(|it| &it.name)))
            .and(pointer(it.line, it.column)),
        Action::RemoveDeadCode(it) => require(
            [&it.symbol_name, &it.function_name, &it.class_name].into_iter().flatten().count()
                + usize::from(it.whole_file)
                == 1,
            "give exactly one of `symbol_name`, `function_name`, `class_name` and `whole_file`",
        )
        .and(each(dotted_name, "symbol_name", &it.symbol_name))
        .and(each(dotted_name, "function_name", &it.function_name))
        .and(each(dotted_name, "class_name", &it.class_name))
        .and(pointer(it.line, it.column)),
        Action::ReplaceCall(it) => {
            dotted_name.check("old_call", &it.old_call).and(dotted_name.check("new_call", &it.new_call))
        }
        Action::AddImport(it) => module
            .check("module", &it.module)
            .and(each(
                identifier,
                "name",
                it.name.iter().filter(|name| *name != "*" || !file.is_typescript()),
            ))
            .and(each(identifier, "alias", &it.alias)),
        Action::RemoveImport(it) => module.check("module", &it.module).and(each(
            identifier,
            "name",
            it.name.iter().filter(|name| *name != "*"),
        )),
        Action::AddTypeHints(it) => {
            each(dotted_name, "function_name", &it.function_name).and(pointer(it.line, it.column))
        }
        Action::ConvertToMatchCase(it) => selection(it.start_line, it.end_line, None),
        Action::RewritePattern(step) => step.parsed().map(drop),
        Action::Noop(_) => Ok(()),
    }
}

fn parameter(it: &Parameter, [identifier, r#type, value]: [Form; 3]) -> Checked {
    identifier
        .check("name", &it.name)
        .and(each(
            value,
            "value",
            it.value.iter().chain(it.values.iter().filter_map(|entry| entry.value.as_ref())),
        ))
        .and(each(Site, "in", it.values.iter().map(|entry| &entry.place)))
        .and(each(value, "default", &it.default))
        .and(each(r#type, "type", &it.r#type))
        .map_err(|fault| format!("parameter `{}`: {fault}", it.name))
}

fn pointer(line: Option<u32>, column: Option<u32>) -> Checked {
    require(line != Some(0), "`line` counts from 1")
        .and(require(line.is_some() || column.is_none(), "`column` needs a `line`"))
}

fn selection(start_line: u32, end_line: u32, columns: Option<(u32, u32)>) -> Checked {
    let is_backwards = start_line == end_line && columns.is_some_and(|(start, end)| end < start);
    require(start_line > 0, "`start_line` counts from 1")
        .and(require(start_line <= end_line, "`end_line` is before `start_line`"))
        .and(require(!is_backwards, "`end_column` is before `start_column`"))
}

fn each<'a>(form: Form, field: &str, texts: impl IntoIterator<Item = &'a String>) -> Checked {
    texts.into_iter().try_for_each(|text| form.check(field, text))
}

fn names(form: Form, field: &str, names: &[String]) -> Checked {
    require(!names.is_empty(), &format!("`{field}` must name at least one"))
        .and(each(form, field, names))
        .and(distinct(field, names.iter()))
}

fn distinct<'a>(field: &str, mut names: impl Iterator<Item = &'a String>) -> Checked {
    let mut seen = rustc_hash::FxHashSet::default();
    names
        .find(|name| !seen.insert(*name))
        .map_or(Ok(()), |name| Err(format!("`{field}` names `{name}` twice")))
}

fn require(holds: bool, fault: &str) -> Checked {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}
