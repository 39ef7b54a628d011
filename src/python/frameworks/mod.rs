//! What the frameworks that have a model make of a project's code.

use ruff_python_ast::Stmt;

use super::Program;
use super::syntax::nodes;
use crate::libraries::OutsideName;
use crate::text::FilePath;

/// The names that decorators make of the file's top-level functions.
pub(crate) fn outside_names(program: &Program, path: &FilePath) -> Vec<OutsideName> {
    let Ok(module) = program.module(path) else { return Vec::new() };
    let mut found = Vec::new();
    for function in module.tree().body().iter().filter_map(Stmt::as_function_def_stmt) {
        let names = function
            .decorator_list
            .iter()
            .filter_map(|decorator| program.library_name(module, nodes::decorator_callee(decorator)));
        let namings = names.filter_map(|name| program.environment().libraries.model(&name)?.name.as_ref());
        found.extend(namings.map(|naming| OutsideName {
            kind: naming.outside.clone(),
            name: naming.spelling.of(&function.name),
            place: module.place(&function.name),
        }));
    }
    found
}
