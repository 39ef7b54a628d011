//! Imports whose module is named as the program runs: `import_module(f"package.{name}")`, or all that a package holds.

use ruff_python_ast::{AnyNodeRef, ExprCall};

use super::strings::LOADERS;
use crate::python::syntax::nodes;
use crate::python::{Module, Program};
use crate::text::{FilePath, Ranged, word_ranges};
use ruff_python_ast::Expr;

pub(crate) const LISTERS: [&str; 2] = ["iter_modules", "walk_packages"];

pub(crate) fn imports(module: &Module) -> Vec<&ExprCall> {
    let mut calls = Vec::new();
    let words: Vec<_> =
        LOADERS.iter().chain(&LISTERS).flat_map(|it| word_ranges(module.source.text(), it)).collect();
    if words.is_empty() {
        return calls;
    }
    nodes::walk(module.tree().root(), &mut |node| {
        if let AnyNodeRef::ExprCall(call) = node
            && nodes::last_name(&call.func).is_some_and(|it| LOADERS.contains(&it) || LISTERS.contains(&it))
            && call.arguments.args.first().is_some_and(|it| !it.is_string_literal_expr())
        {
            calls.push(call);
        }
        words.iter().any(|it| node.range().contains_range(*it))
    });
    calls
}

/// Those that may load the module with the dotted `name`, which lies in `folder`.
pub(crate) fn imports_of<'p>(module: &'p Module, name: &str, folder: Option<FilePath>) -> Vec<&'p ExprCall> {
    let Some((package, last)) = name.rsplit_once('.') else { return Vec::new() };
    let is_inside = module.path().parent() == folder;
    let may_match = |call: &&ExprCall| {
        let first = nodes::find(&call.arguments, |node| node.is_string_literal() || node.is_f_string());
        let literal = first.and_then(|it| module.text(it).split(['"', '\'']).nth(1));
        let parent = package.rsplit('.').next().unwrap_or(package);
        let is_relative = nodes::names_any(
            &call.arguments,
            &["__name__", "__package__", "__path__", "__file__", "__module__", "__spec__"],
        );
        let is_named = nodes::contains(&call.arguments, |node| {
            (node.is_expr_name()
                || node.is_identifier()
                || node.is_string_literal()
                || node.is_interpolated_string_literal_element())
                && module.text(node).contains(parent)
        });
        let prefix = literal.unwrap_or_default().split(['{', '%']).next().unwrap_or_default();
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

pub(crate) fn is_module_table(program: &Program, module: &Module, table: &Expr) -> bool {
    program.library_name(module, table).as_deref() == Some("sys.modules")
}

/// The key by which `node` looks into `sys.modules`: in a subscript, a method or `in`.
pub(crate) fn module_table_key<'a>(
    program: &Program,
    module: &Module,
    node: AnyNodeRef<'a>,
) -> Option<&'a Expr> {
    let (table, key) = match node {
        AnyNodeRef::ExprSubscript(entry) => (&*entry.value, &*entry.slice),
        AnyNodeRef::ExprCall(call) => (&*call.func.as_attribute_expr()?.value, call.arguments.args.first()?),
        AnyNodeRef::ExprCompare(test) => (test.comparators.first()?, &*test.left),
        _ => return None,
    };
    is_module_table(program, module, table).then_some(key)
}
