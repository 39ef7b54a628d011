//! A variable without a value raises `UnboundLocalError` in its own function, and a plain `NameError` in an
//! inner one that shares it.

use super::Extraction;
use crate::analysis::Gap;
use crate::python::flow::Flow;
use crate::python::references::{self, Mention};
use crate::python::scopes::{Occurrence, Role, ScopeKind};
use crate::report::{Code, Refusal};

const ERROR: &str = "UnboundLocalError";

/// Refuses if the host waits for the error that would change, and asks if other code does.
pub(super) fn check(extraction: &Extraction<'_>, flow: &Flow) -> Result<(), Refusal> {
    let Extraction { program, module, selected, variables, .. } = extraction;
    let shared = variables.all.iter().filter(|it| it.is_shared() && it.owner == selected.frame);
    let may_fail = |read: &&Occurrence| {
        (read.role.reads() || read.role == Role::Delete)
            && flow.region(read.range).reaching(read.symbol).may_be_unbound
    };
    let read = shared.flat_map(|it| selected.uses_of(it.symbol)).find(may_fail);
    let Some(read) = read.filter(|_| selected.frame_kind() == ScopeKind::Function) else { return Ok(()) };
    let problem = format!(
        "where `{}` has no value, the new function would raise a plain `NameError`",
        module.text(read)
    );
    for other in program.modules_passing(&[ERROR], |_, _| true) {
        for (at, _) in references::mentions(other, ERROR).filter(|it| matches!(it.1, Mention::Name(_))) {
            if other == *module && module.scopes.scope(selected.frame).range.contains_range(at) {
                let message = format!("{problem}, which this does not catch; catch `NameError` first");
                let refusal = Refusal::new(Code::ControlFlow, message).at(module.place(at));
                return Err(refusal.related(module.place(read), "it may have none here"));
            }
            program.gaps.note(Gap::new(other.place(at), format!("{problem}, which is no `{ERROR}`")));
        }
    }
    Ok(())
}
