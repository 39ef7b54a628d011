//! Where a program makes data of a module's name, which a move changes.

use ruff_python_ast::AnyNodeRef;

use crate::python::modules::ModuleRef;
use crate::python::references::{self, Mention};
use crate::python::types::{Types, Value};
use crate::python::{Module, Program};
use crate::report::{Place, Refusal};
use crate::text::{FilePath, Ranged, TextRange};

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
    let line = module.source.line_text(read.start());
    let path = module.tree().path_to(read);
    let is_handed_to_library = match path[..] {
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), _]
        | [.., AnyNodeRef::ExprCall(call), _, AnyNodeRef::Keyword(_), _] => {
            program.library_name(module, &call.func).is_some_and(|it| it.contains('.'))
        }
        _ => false,
    };
    let is_compared_to_itself = line.contains("__module__") && line.contains("= __name__");
    !(is_handed_to_library
        || is_compared_to_itself
        || ["__main__", "sys.modules", "import_module(", "__import__(", "patch("]
            .iter()
            .any(|it| line.contains(it))
        || references::is_in_message(module, read))
}

fn reads<'p>(
    types: &Types<'p>,
    modules: &[&'p Module],
    attribute: &str,
    moves: impl Fn(&Value<'p>) -> bool,
) -> Vec<Place> {
    let dotted = format!(".{attribute}");
    let mut found = Vec::new();
    for &module in modules.iter().filter(|it| it.source.text().contains(&dotted)) {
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
