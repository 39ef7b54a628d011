//! A test runner moves the mock of a module above the imports, where little of the file is set up yet.

use super::{Revision, new_breach};
use crate::report::{Code, Refusal};
use crate::text::{AppliedFile, mentions};
use crate::typescript::frameworks::names;
use crate::typescript::scopes::{RequestKind, Role};
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Module, Program, Symbol};

pub(super) fn may_matter(file: &AppliedFile) -> bool {
    file.after.as_ref().is_some_and(|new| mentions(new.text(), "mock"))
}

pub(super) fn check<'p>(
    before: &'p Program,
    after: &'p Program,
    revisions: &[Revision<'p>],
) -> Result<(), Refusal> {
    let breach = new_breach([before, after], revisions, breaches);
    breach
        .map_or(Ok(()), |(node, message)| Err(Refusal::new(Code::EvaluationOrder, message).at(node.place())))
}

/// Whether the code is a part of a call that is hoisted.
pub(crate) fn is_in_factory<'p>(program: &'p Program, code: Node<'p>) -> bool {
    let mut requests = code.module.scopes.links.requests.iter();
    requests.any(|request| request.kind == RequestKind::Mock)
        && code.ancestors().any(|outer| is_hoisted(program, outer))
}

fn is_hoisted<'p>(program: &'p Program, call: Node<'p>) -> bool {
    names::plain_model_of_call(program, call).is_some_and(|model| model.hoisted.is_some())
}

fn breaches<'p>(program: &'p Program, module: &'p Module) -> Vec<(Node<'p>, String)> {
    let mut found = Vec::new();
    for request in module.scopes.links.requests.iter().filter(|request| request.kind == RequestKind::Mock) {
        let call = Node::new(module, request.node);
        let Some(rule) = names::plain_model_of_call(program, call).and_then(|model| model.hoisted.as_ref())
        else {
            continue;
        };
        if call.enclosing_function().is_some() {
            found.push((
                call,
                "this mock has to stand at the top level, to run before the imports".to_owned(),
            ));
        }
        let is_ready = |symbol: Symbol<'p>| {
            let has_prefix = |prefix: &String| symbol.name().to_lowercase().starts_with(prefix);
            rule.prefix.as_ref().is_some_and(has_prefix)
                || rule.functions && symbol.flags().is_function()
                || symbol
                    .binder()
                    .and_then(|binder| binder.value)
                    .is_some_and(|value| is_hoisted(program, value.unwrapped()))
                || call.callee().and_then(Node::receiver).and_then(Node::symbol) == Some(symbol)
        };
        for name in module.scopes.occurrences_in(call.range()).iter().filter(|name| name.role != Role::Erased)
        {
            let symbol = name.symbol.map(|id| module.symbol(id));
            if let Some(symbol) = symbol.filter(|symbol| symbol.is_top_level() && !is_ready(*symbol)) {
                let advice = rule.prefix.as_ref().map(|prefix| format!("; start its name with `{prefix}`"));
                let message =
                    format!("this mock runs before `{}` is set{}", symbol.name(), advice.unwrap_or_default());
                found.push((Node::new(module, name.node), message));
            }
        }
    }
    found
}
