//! `export`: lists names in the `__all__` of a module, which gets one if it has none.

use super::exports;
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::imports::users::{self, Way};
use crate::python::imports::{Importer, stars};
use crate::python::modules::Variable;
use crate::python::scopes::{Exports, ScopeId};
use crate::python::syntax::{layout, nodes};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, TextLen};

pub(in crate::atoms) fn list<'p>(
    cx: &mut Context<'p>,
    module: &'p Module,
    names: &[&str],
) -> Result<(), Refusal> {
    let (program, scopes, source) = (cx.program, &module.scopes, &module.source);
    let mut names = names.to_vec();
    names.sort_unstable();
    let refuse = |problem: &str| {
        Err(Refusal::new(
            Code::NotApplicable,
            format!("{} {problem}; write its `__all__` by hand first", module.path()),
        ))
    };
    let (quote, globals) = (layout::usual_quote(module), scopes.symbols().map(|id| Variable { module, id }));
    let globals: Vec<_> =
        globals.filter(|own| own.scope() == ScopeId::MODULE && own.bindings().next().is_some()).collect();
    let written = |names: &[&str]| {
        names.iter().map(|name| format!("{quote}{name}{quote}")).collect::<Vec<_>>().join(", ")
    };
    if exports::has_entries(module) {
        names.iter().for_each(|name| exports::add(&mut cx.draft.change, module, name));
        return Ok(());
    } else if scopes.exports != Exports::Unlisted {
        let own = globals.iter().find(|own| own.name() == "__all__").and_then(|own| own.bindings().next());
        let value = own.and_then(|own| nodes::assigned_value(&module.tree().path_to(own.range)));
        let Some(empty) = value.filter(|_| scopes.exports == Exports::Listed) else {
            return refuse("computes what it exports");
        };
        cx.draft.change.replace(source, empty.range(), format!("[{}]", written(&names)));
        return Ok(());
    }
    // A star import took every public name so far.
    let takers = stars::importers(program, module, "any")?;
    if !takers.is_empty() && scopes.imports.iter().any(|import| import.is_star()) {
        return refuse("passes on the names of a star import");
    }
    for own in globals.into_iter().filter(|own| !own.name().starts_with('_')) {
        let is_defined = own.bindings().any(|binding| scopes.import_of(binding).is_none());
        let is_offered = is_defined && !crate::python::flow::may_stay_unbound(program, own)
            || module.path().stem() == "__init__"
                && own.imports().any(|import| {
                    import.member.is_some() && !import.for_types_only && import.module != "__future__"
                });
        if is_offered
            || !takers.is_empty()
                && users::find(program, module, own.name())?.iter().any(|user| matches!(user.way, Way::Star))
        {
            names.push(own.name());
        }
    }
    names.sort_unstable();
    names.dedup();
    let body = module.tree().body();
    let opens = |statement: &ruff_python_ast::Stmt| {
        !nodes::contains(statement, |node| node.is_stmt_function_def() || node.is_stmt_class_def())
            && scopes.imports.iter().any(|import| statement.range().contains_range(import.statement))
    };
    let first = body
        .iter()
        .skip(usize::from(nodes::docstring(body).is_some()))
        .find(|statement| !opens(statement) && source.opens_line(statement.start()));
    let at = first.map_or(source.text().text_len(), |first| {
        source.line_start(layout::with_comments(module, first.range()).start())
    });
    let mut importer = Importer::new(program);
    cx.draft.change.insert(source, at, format!("__all__ = [{}]\n", written(&names)));
    importer.set_apart(
        module,
        at,
        (
            1,
            1 + usize::from(
                first.is_some_and(|first| first.is_function_def_stmt() || first.is_class_def_stmt()),
            ),
        ),
    );
    importer.write_exactly(&mut cx.draft.change)
}
