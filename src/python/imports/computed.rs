//! Imports whose module is named as the program runs: `import_module(f"package.{name}")`, or all that a package holds.

use ruff_python_ast::{AnyNodeRef, ExprCall};

use super::strings::LOADERS;
use crate::python::syntax::nodes;
use crate::python::{Module, Program};
use crate::text::FilePath;

pub(crate) const LISTERS: [&str; 2] = ["iter_modules", "walk_packages"];

pub(crate) fn imports(module: &Module) -> Vec<&ExprCall> {
    let mut calls = Vec::new();
    if !LOADERS.iter().chain(&LISTERS).any(|it| module.source.text().contains(it)) {
        return calls;
    }
    nodes::walk(module.tree().root(), &mut |node| {
        if let AnyNodeRef::ExprCall(call) = node
            && nodes::last_name(&call.func).is_some_and(|it| LOADERS.contains(&it) || LISTERS.contains(&it))
            && call.arguments.args.first().is_some_and(|it| !it.is_string_literal_expr())
        {
            calls.push(call);
        }
        true
    });
    calls
}

/// Those that may load the module with the dotted `name`, which lies in `folder`.
pub(crate) fn imports_of<'p>(module: &'p Module, name: &str, folder: Option<FilePath>) -> Vec<&'p ExprCall> {
    let Some((package, last)) = name.rsplit_once('.') else { return Vec::new() };
    let is_inside = module.path().parent() == folder;
    let may_match = |call: &&ExprCall| {
        let text = module.text(&call.arguments);
        let literal = text.split(['"', '\'']).nth(1).unwrap_or_default();
        let (prefix, is_relative) =
            (literal.split(['{', '%']).next().unwrap_or_default(), text.contains("__"));
        let is_named = text.contains(package.rsplit('.').next().unwrap_or(package));
        match prefix.strip_prefix('.') {
            None if !prefix.is_empty() => name.starts_with(prefix) && prefix.len() > package.len(),
            rest => (is_inside && is_relative || is_named) && last.starts_with(rest.unwrap_or_default()),
        }
    };
    imports(module).into_iter().filter(may_match).collect()
}

/// One in `module` that may load `loaded`.
pub(crate) fn import_of<'p>(program: &Program, module: &'p Module, loaded: &Module) -> Option<&'p ExprCall> {
    imports(module).first()?;
    imports_of(module, &program.module_name(loaded.path(), loaded.path())?, loaded.path().parent()).pop()
}
