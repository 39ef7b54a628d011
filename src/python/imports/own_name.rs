//! Where a program makes data of a module's name, which a move changes.

use ruff_python_ast::AnyNodeRef;

use crate::python::modules::ModuleRef;
use crate::python::references::{self, Mention};
use crate::python::syntax::{nodes, skim};
use crate::python::types::{Types, Value};
use crate::python::{Module, Program};
use crate::report::{Place, Refusal};
use crate::text::{FilePath, Ranged, TextRange, word_ranges};

/// Why such a place is uncertain.
pub(crate) const REASON: &str = "this makes data of the module's name, which changes";

/// The reads of `definition.__module__`, for the definitions that `moves` accepts by file and range.
pub(crate) fn of_definitions(
    types: &Types<'_>,
    moves: impl Fn(&FilePath, TextRange) -> bool,
) -> Result<Vec<Place>, Refusal> {
    let modules = types.program.modules_mentioning(&["__module__"])?;
    Ok(reads(types, &modules, "__module__", |value| match value {
        Value::Function(function, _) => moves(function.module.path(), function.node.range),
        _ => {
            value.class().and_then(|it| it.source()).is_some_and(|it| moves(it.module.path(), it.node.range))
        }
    }))
}

/// The reads of `module.__name__` in `readers`, for the files that `moves` accepts.
pub(crate) fn of_modules<'p>(
    types: &Types<'p>,
    readers: &[&'p Module],
    moves: impl Fn(&FilePath) -> bool,
) -> Vec<Place> {
    reads(
        types,
        readers,
        "__name__",
        |value| matches!(value, Value::Module(ModuleRef::File(it)) if moves(it)),
    )
}

/// Whether the module name that is read at `read` serves for more than a message or finding the module again.
pub(crate) fn is_data(program: &Program, module: &Module, read: TextRange) -> bool {
    let path = module.tree().path_to(read);
    let is_handed_to_library = match path[..] {
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), _]
        | [.., AnyNodeRef::ExprCall(call), _, AnyNodeRef::Keyword(_), _] => {
            program.library_name(module, &call.func).is_some_and(|it| it.contains('.'))
        }
        _ => false,
    };
    let serves_imports = |node: &AnyNodeRef<'_>| match *node {
        _ if super::computed::module_table_key(program, module, *node).is_some() => true,
        AnyNodeRef::ExprCompare(test) => {
            nodes::names_any(test, &["__module__"]) && nodes::names_any(test, &["__name__"])
                || nodes::contains(test, |it| it.string_literal().is_some_and(|it| &*it.value == "__main__"))
        }
        AnyNodeRef::ExprCall(call) => {
            matches!(nodes::last_name(&call.func), Some("import_module" | "__import__" | "patch"))
        }
        AnyNodeRef::StmtAssign(assignment) => {
            assignment.targets.iter().any(|it| nodes::last_name(it) == Some("__module__"))
                && nodes::last_name(&assignment.value) == Some("__name__")
        }
        _ => false,
    };
    !(is_handed_to_library || path.iter().any(serves_imports) || references::is_in_message(module, read))
}

fn reads<'p>(
    types: &Types<'p>,
    modules: &[&'p Module],
    attribute: &str,
    moves: impl Fn(&Value<'p>) -> bool,
) -> Vec<Place> {
    let is_read_in = |text| word_ranges(text, attribute).any(|hit| skim::may_follow(text, hit, "."));
    let mut found = Vec::new();
    for &module in modules.iter().filter(|it| is_read_in(it.source.text())) {
        for (_, mention) in references::mentions(module, attribute) {
            if let Mention::Attribute(read, _) = mention
                && read.ctx.is_load()
                && types.of(module, &read.value).values().iter().any(&moves)
                && is_data(types.program, module, read.range())
            {
                found.push(module.place(&read.attr));
            }
        }
    }
    found
}
