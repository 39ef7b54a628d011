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
    check_action(&step.action)
}

fn check_action(action: &Action) -> Checked {
    let file = FilePath::new(action.target_file().unwrap_or_default());
    let [identifier, dotted_name, module, literal] = match file.is_typescript() {
        true => [Form::ScriptIdentifier, Form::ScriptDottedName, Form::Specifier, Form::ScriptLiteral],
        false => [Form::Identifier, Form::DottedName, Form::Module, Form::Literal],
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
        Action::InlineVariable(it) => {
            dotted_name.check("variable_name", &it.variable_name).and(pointer(it.line, it.column))
        }
        Action::InlineFunction(it) => {
            dotted_name.check("function_name", &it.function_name).and(pointer(it.line, it.column)).and(
                require(it.line.is_some() || !it.only_this_call, "`only_this_call` needs the call's `line`"),
            )
        }
        Action::MoveSymbol(it) => Path
            .check("source_file", &it.source_file)
            .and(dotted_name.check("symbol_name", &it.symbol_name))
            .and(pointer(it.line, it.column)),
        Action::MoveFile(it) => Path.check("source_file", &it.source_file),
        Action::SplitClass(it) => dotted_name
            .check("class_name", &it.class_name)
            .and(require(!it.methods_to_move.is_empty(), "`methods_to_move` must name at least one method"))
            .and(each(identifier, "methods_to_move", &it.methods_to_move))
            .and(distinct("methods_to_move", it.methods_to_move.iter()))
            .and(identifier.check("new_class_name", &it.new_class_name))
            .and(pointer(it.line, it.column)),
        Action::ChangeSignature(it) => dotted_name
            .check("function_name", &it.function_name)
            .and(it.parameters.iter().try_for_each(|it| parameter(it, [identifier, dotted_name, literal])))
            .and(distinct("parameters", it.parameters.iter().map(|it| &it.name)))
            .and(pointer(it.line, it.column)),
        Action::RemoveDeadCode(it) => require(
            it.function_name.is_some() != it.class_name.is_some(),
            "give exactly one of `function_name` and `class_name`",
        )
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

fn parameter(it: &Parameter, [identifier, dotted_name, literal]: [Form; 3]) -> Checked {
    identifier
        .check("name", &it.name)
        .and(each(literal, "value", &it.value))
        .and(each(literal, "default", &it.default))
        .and(each(dotted_name, "type", &it.r#type))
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

fn distinct<'a>(field: &str, mut names: impl Iterator<Item = &'a String>) -> Checked {
    let mut seen = rustc_hash::FxHashSet::default();
    names
        .find(|name| !seen.insert(*name))
        .map_or(Ok(()), |name| Err(format!("`{field}` names `{name}` twice")))
}

fn require(holds: bool, fault: &str) -> Checked {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}
