//! Constants, aliases and fields: the assignments that go, and who may read them without naming them.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::{Dead, file};
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::imports::paths;
use crate::python::references::{self, Family, References, Subject};
use crate::python::scopes::{Binder, Role};
use crate::python::syntax::nodes;
use crate::python::types::Function;
use crate::report::{Code, Grade, Refusal};
use crate::rewrite::python::users::ask_about_loaders;
use crate::rewrite::python::{hoist, members, transplant};
use crate::text::{Ranged, TextRange};

pub(super) fn dead<'s, 'p>(
    cx: &Context<'p>,
    module: &'p Module,
    subject: &'s Subject<'p>,
) -> Result<Dead<'s, 'p>, Refusal> {
    let bindings =
        subject.variable().filter(|own| own.module == module).into_iter().flat_map(|own| own.bindings());
    let mut names: Vec<_> = bindings.filter(|name| name.role != Role::Update).map(Ranged::range).collect();
    if let Subject::Member { class, name } = subject {
        members::require_plain_attribute(&cx.types, *class, name)?;
        nodes::walk(class.node, &mut |node| {
            let stored = node
                .expr_attribute()
                .filter(|own| own.ctx.is_store() && own.attr.as_str() == &**name && class.module == module);
            let is_own = |stored: &&ruff_python_ast::ExprAttribute| {
                let method =
                    Function::around(module, stored.range).filter(|method| method.owner() == Some(*class));
                method
                    .and_then(Function::receiver)
                    .is_some_and(|receiver| receiver.name.as_str() == module.text(&*stored.value))
            };
            names.extend(stored.filter(is_own).map(|stored| stored.attr.range));
            true
        });
    }
    let assignment = |&name: &TextRange| {
        let statement = hoist::statement_of(&module.tree().path_to(name))?;
        let target: &Expr = match statement {
            AnyNodeRef::StmtAssign(plain) if plain.targets.len() == 1 => &plain.targets[0],
            AnyNodeRef::StmtAnnAssign(annotated) => &annotated.target,
            AnyNodeRef::StmtTypeAlias(alias) => &alias.name,
            _ => return None,
        };
        let binds_more = module
            .scopes
            .occurrences_in(statement.range())
            .iter()
            .any(|other| other.role == Role::Bind(Binder::Walrus));
        (target.end() == name.end() && !target.is_tuple_expr() && !binds_more).then_some(statement)
    };
    match (names.first(), names.iter().map(assignment).collect::<Option<Vec<_>>>()) {
        (Some(&name), Some(definitions)) => {
            Ok(Dead { verdict: super::ALIVE, module, subject, name, definitions })
        }
        _ => {
            let message = format!(
                "`{}` is not defined by plain assignments in {}, so there is nothing to remove",
                subject.name(),
                module.path()
            );
            Err(Refusal::new(Code::NotApplicable, message).at(subject.place(&cx.types)))
        }
    }
}

pub(super) fn ask_about_readers<'p>(cx: &mut Context<'p>, dead: &Dead<'_, 'p>) -> Result<(), Refusal> {
    let (program, module) = (cx.program, dead.module);
    if dead.definitions.iter().all(|own| own.is_stmt_function_def() || own.is_stmt_class_def()) {
        return Ok(());
    }
    let mut doubts = Vec::new();
    match dead.subject {
        Subject::Member { class, name } => {
            let mut found = References::default();
            references::exposures(
                &cx.types,
                dead.subject,
                Some(&Family::of(&cx.types, *class, name)?),
                &mut found,
            )?;
            doubts.extend(
                found
                    .sites
                    .iter()
                    .filter(|site| site.grade != Grade::Resolved)
                    .map(|site| (site.place(), "this may show it")),
            );
        }
        Subject::Variable(variable) => {
            ask_about_loaders(program, *variable);
            let reader = transplant::introspection(program, module, variable.scope());
            doubts.extend(reader.map(|call| (module.place(call), "this may read it by its name")));
            let is_setting = dead.is_global()
                && !dead.spelled().starts_with('_')
                && !paths::is_imported(program, module)
                && file::may_be_found_by_place(program, module);
            doubts.extend(is_setting.then(|| {
                (module.place(dead.name), "nothing imports this file, so a tool may read it as settings")
            }));
        }
    }
    doubts.into_iter().try_for_each(|(place, reason)| dead.ask(cx, place, reason))
}
