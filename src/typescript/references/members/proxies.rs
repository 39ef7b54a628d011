//! A proxy's handler is given the names of members. One that only passes them on stands in for its target.

use oxc_ast::AstKind;

use super::graph::Graph;
use super::host::host_callee;
use super::listings::parameter_of;
use super::lookups::{KeyedAccess, spelled_key};
use crate::typescript::syntax::Node;
use crate::typescript::types::{Type, Types};

pub(super) const PROXY_MAKERS: [&str; 2] = ["Proxy", "Proxy.revocable"];
const TRAPS_WITH_A_KEY: [&str; 7] =
    ["get", "set", "has", "deleteProperty", "defineProperty", "getOwnPropertyDescriptor", "ownKeys"];

impl<'p> Graph<'_, 'p> {
    /// `proxy` makes one, which is used as a `ty`.
    pub(super) fn visit_proxy(&mut self, proxy: Node<'p>, ty: Type) {
        let declared = self.declarations_in(ty);
        if !declared.is_empty() && !self.only_forwards(proxy) {
            self.used_unseen(&declared, proxy, "this proxy is given its name, and may go by it");
        }
    }

    fn only_forwards(&self, proxy: Node<'p>) -> bool {
        let types = self.types;
        let is_harmless = |key: Node<'p>| {
            let (whole, holder) = (key.wrapped(), key.wrapped().parent());
            match holder.kind() {
                AstKind::UnaryExpression(it) => it.operator.is_typeof(),
                AstKind::BinaryExpression(it) if it.operator.is_equality() => {
                    let other = holder.of(if whole.is(&it.left) { &it.right } else { &it.left });
                    spelled_key(other).is_some_and(|it| it != self.name)
                }
                _ => KeyedAccess::with_key(types, key).is_some_and(|it| is_forwarded(types, it)),
            }
        };
        let forwards = |trap: Node<'p>| match trap.member_name() {
            Some((name, _)) if TRAPS_WITH_A_KEY.contains(&&*name) => {
                let function = trap.initializer().map(Node::unwrapped);
                let key =
                    function.filter(|it| !it.descendants().any(|it| it.is_name() && it.depends_on_call()));
                key.and_then(|it| parameter_of(it, 1)).is_some_and(|it| it.uses().all(is_harmless))
            }
            name => name.is_some(),
        };
        let handler = proxy.arguments().get(1).map(|it| it.unwrapped());
        handler.is_some_and(|it| it.kind().as_object_expression().is_some() && it.children().all(forwards))
    }
}

pub(super) fn makes_proxy<'p>(types: &Types<'p>, call: Node<'p>) -> bool {
    PROXY_MAKERS.contains(&host_callee(types, call).as_str())
}

/// Whether a trap looks the key that it was given up in its own target.
pub(super) fn is_forwarded<'p>(types: &Types<'p>, lookup: KeyedAccess<'p>) -> bool {
    let [object, key] =
        [lookup.object, lookup.key].map(|it| it.unwrapped().symbol().filter(|it| !it.is_reassigned()));
    let Some(trap) = key.map(|it| it.frame()) else { return false };
    let proxy = trap.wrapped().parent().parent().wrapped().passed();
    proxy.is_some_and(|(call, index)| index == 1 && makes_proxy(types, call))
        && object.is_some()
        && [object, key] == [0, 1].map(|index| parameter_of(trap, index))
}
