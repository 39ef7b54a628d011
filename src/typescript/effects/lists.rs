//! Arrays that only one variable holds, so that no other code can change them.

use oxc_ast::AstKind;

use super::library::{self, Model};
use super::members::Role;
use super::{Effects, callees, reach};
use crate::analysis::Limit;
use crate::typescript::Symbol;
use crate::typescript::syntax::Node;

/// An array that is passed on through more calls than this counts as shared.
const MOST_HOPS: Limit = Limit::new(3);

impl<'p> Effects<'_, 'p> {
    /// The variable that `name` reads, if it is the only holder of an array.
    pub(super) fn only_holder(&self, name: Node<'p>) -> Option<Symbol<'p>> {
        let symbol = name.unwrapped().symbol().filter(|it| !it.is_top_level() && !it.is_reassigned())?;
        let is_own = symbol.own_binder().is_some_and(|it| it.is_rest)
            || symbol.only_value().is_some_and(|it| self.makes_array(it));
        (is_own
            && !reach::is_evaluated(symbol)
            && symbol.uses().all(|it| self.keeps_to_itself(it, MOST_HOPS.get())))
        .then_some(symbol)
    }

    /// Whether `value` is a plain array that nothing else holds.
    pub(super) fn makes_array(&self, value: Node<'p>) -> bool {
        let makes_one = |callee: Node<'p>| {
            callee.unwrapped().access().is_some_and(|access| {
                let lists_object = callees::global_path(callee).is_some_and(|it| it.starts_with("Object."));
                access.name.is_some_and(|name| {
                    (library::makes_array(name)
                        || lists_object && matches!(name, "keys" | "values" | "entries"))
                        && self.model(callee, 1) == Some(Model::Reads)
                        && self.overrides(access.object, name, Role::Method).is_empty()
                })
            })
        };
        let value = value.unwrapped();
        matches!(value.kind(), AstKind::ArrayExpression(_)) || value.callee().is_some_and(makes_one)
    }

    /// The uses of a variable that is the only holder of an array that may change it.
    pub(crate) fn list_changes(&self, list: Symbol<'p>) -> impl Iterator<Item = Node<'p>> {
        list.uses().filter(|it| self.may_change_list(*it))
    }

    pub(super) fn may_change_list(&self, name: Node<'p>) -> bool {
        let (whole, parent) = (name.wrapped(), name.wrapped().parent());
        whole.passed().is_some()
            || whole.accessed().is_some()
                && (parent.is_target()
                    || parent.called().is_some() && self.model(parent, 1) != Some(Model::Reads))
    }

    fn keeps_to_itself(&self, name: Node<'p>, hops: usize) -> bool {
        let (whole, parent) = (name.wrapped(), name.wrapped().parent());
        if let Some((call, index)) = whole.passed() {
            let function =
                call.callee().and_then(|it| callees::definition(self.program, it)).and_then(Node::callable);
            let function = function.filter(|it| !it.is_async && !it.is_generator && hops > 0);
            let parameter =
                function.and_then(|it| it.binders().get(index).filter(|it| !it.is_rest)?.variable());
            return parameter.is_some_and(|own| {
                own.uses().all(|it| it.frame() == own.frame() && self.keeps_to_itself(it, hops - 1))
            });
        }
        match (whole.accessed(), parent.called()) {
            // These answer with the array itself, or hand it to a callback's third parameter.
            (Some(access), Some(call)) => {
                let takes_list = |it: &Node<'p>| it.callable().is_none_or(|it| it.binders().len() > 2);
                access.name.is_some_and(|name| {
                    library::of_method(name).is_some()
                        && !matches!(
                            name,
                            "sort" | "reverse" | "fill" | "valueOf" | "values" | "keys" | "entries"
                        )
                        && !(library::calls_back(name) && call.arguments().first().is_some_and(takes_list))
                })
            }
            (Some(_), None) => true,
            _ => matches!(parent.kind(), AstKind::SpreadElement(_) | AstKind::ForOfStatement(_)),
        }
    }
}
