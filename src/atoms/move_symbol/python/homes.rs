//! What makes code depend on the file that holds it, beyond the names that it spells.

use ruff_python_ast::{AnyNodeRef, Stmt};

use super::survey::Survey;
use crate::python::imports::strings;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::ScopeId;
use crate::python::syntax::nodes;
use crate::python::types::{SourceClass, Types};
use crate::python::{Module, flow, pytest};
use crate::report::Place;
use crate::text::{Ranged, mentions};

/// What tells of a frame which file its code is in.
const FILE_OF_FRAME: [&str; 4] = ["co_filename", "f_globals", "filename", "getmodule"];

/// The places that may work otherwise once the code is in the target, each with the reason.
pub(super) fn ties(survey: &Survey<'_>) -> Vec<(Place, String)> {
    let checks = [frames, class_makers, computed_code, fixtures, optional_definition];
    checks.iter().filter_map(|check| check(survey)).collect()
}

/// Code that the moved code is, runs or is run by in the source, and that asks a frame for its file.
fn frames(survey: &Survey<'_>) -> Option<(Place, String)> {
    let (program, source) = (survey.program, survey.source());
    let statements = survey.moved.statements.iter().map(|&statement| (source, statement));
    let (mut reached, mut next): (Vec<(&Module, &Stmt)>, _) = (statements.collect(), 0);
    while let Some(&(module, statement)) = reached.get(next) {
        next += 1;
        let inspects = |node: AnyNodeRef<'_>| {
            node.expr_call().is_some_and(|call| flow::inspects_stack(program, module, call))
        };
        if nodes::names_any(statement, &FILE_OF_FRAME)
            && let Some(call) = nodes::find(statement, inspects)
        {
            let reason =
                format!("this tells frames by their file, and `{}` would be in another", survey.moved.name());
            return Some((module.place(call), reason));
        }
        // What another file calls sees that file's frames first.
        let reads = source.scopes.occurrences_in(statement.range()).iter().filter(|_| module == source);
        for read in reads {
            let Meaning::Variable(used) = program.meaning(Variable { module, id: read.symbol }) else {
                continue;
            };
            let may_inspect = FILE_OF_FRAME.iter().any(|word| mentions(used.module.source.text(), word));
            if used.scope() != ScopeId::MODULE
                || !used.module.path().is_in_project()
                || !may_inspect && used.module != source
            {
                continue;
            }
            for definition in used.module.tree().body() {
                if used.bindings().any(|binding| definition.range().contains_range(binding.range))
                    && !reached.iter().any(|(_, known)| std::ptr::eq(*known, definition))
                {
                    reached.push((used.module, definition));
                }
            }
        }
    }
    None
}

/// A metaclass or a decorator of the project that may read the name of a moved definition's module.
fn class_makers(survey: &Survey<'_>) -> Option<(Place, String)> {
    let (types, source) = (Types::new(survey.program), survey.source());
    let mut classes =
        survey.moved.statements.iter().filter_map(|it| SourceClass::of_node(source, it.as_class_def_stmt()?));
    let class = classes.find(|class| {
        types.hooks(*class).iter().any(|hook| !hook.is_described && hook.uses(&["__module__"]))
    })?;
    let reason =
        format!("the code that makes `{}` reads the name of its module, which changes", class.name());
    Some((source.place(&class.node.name), reason))
}

fn computed_code(survey: &Survey<'_>) -> Option<(Place, String)> {
    let call = strings::computed_code(survey.program, survey.source())
        .into_iter()
        .find(|it| survey.moved.holds(it))?;
    Some((
        survey.source().place(call),
        format!("this code would see the globals of {}", survey.target.path()),
    ))
}

/// A parameter by which a moved test asks for a fixture that the target does not have in sight.
fn fixtures(survey: &Survey<'_>) -> Option<(Place, String)> {
    let (program, source, target) = (survey.program, survey.source(), survey.target);
    let is_in_sight = |fixture: Variable<'_>| {
        let home = fixture.module.path();
        let own =
            target.scopes.bound_in(ScopeId::MODULE, fixture.name()).map(|id| Variable { module: target, id });
        fixture.module == source
            && survey.moved.holds(fixture.bindings().next().map(Ranged::range).unwrap_or_default())
            || own.map_or_else(
                || {
                    home.stem() == "conftest"
                        && home.parent().is_none_or(|it| it.is_empty() || target.path().below(&it).is_some())
                },
                |own| program.meaning(own) == Meaning::Variable(fixture),
            )
    };
    let parameter = survey.moved.statements.iter().find_map(|&statement| {
        nodes::find(statement, |node| {
            let AnyNodeRef::Parameter(parameter) = node else { return false };
            let test = source
                .tree()
                .path_to(parameter.range)
                .into_iter()
                .rev()
                .find_map(|node| node.stmt_function_def());
            test.and_then(|test| pytest::fixture_for(program, source, test, &parameter.name))
                .is_some_and(|it| !is_in_sight(it))
        })
    })?;
    Some((source.place(parameter), format!("in {}, pytest would not find this fixture", target.path())))
}

/// A symbol that is defined only on some runs, and that the source would have to import on all.
fn optional_definition(survey: &Survey<'_>) -> Option<(Place, String)> {
    let variable = survey.moved.variables[0];
    let read = survey.moved.left_behind(variable).next()?;
    let reason =
        format!("`{}` is not always defined, and where it is not, importing it would fail", variable.name());
    flow::may_stay_unbound(survey.program, variable).then(|| (variable.module.place(read), reason))
}
