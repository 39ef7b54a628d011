//! What a TypeScript site hands to the probe: the object that it reads, writes or takes apart.

use oxc_ast::AstKind;

use super::Watch;
use crate::text::TextRange;
use crate::typescript::Module;
use crate::typescript::effects::may_short_circuit;
use crate::typescript::syntax::{Node, Spanned};

pub(super) fn watch(module: &Module, site: TextRange, name: &str, number: usize) -> Watch {
    let (node, is_spelled) = (Node::around(module, site), module.text(site) == name);
    let wrap = |object: Node<'_>, is_called: bool, closer: &str| {
        // It starts with a name, so it cannot continue the line before, and it has the type `any`.
        let opener = format!("Object(globalThis).process.resectWatch({number}, {is_called}, {is_spelled}, (");
        (object.range(), opener, format!(")){closer}"))
    };
    let own = is_spelled.then(String::new);
    let is_key = |holder: &Node<'_>| {
        holder.access().is_some_and(|access| *holder == node && !is_spelled || access.key == node)
    };
    if node.is_in_type() {
        return Watch { names: own, ties: is_spelled, wrapping: None };
    }
    if let Some((member, access)) =
        [node, node.parent()].into_iter().find(is_key).and_then(|member| Some((member, member.access()?)))
    {
        let leading =
            member.upward().take_while(|outer| outer.start() == member.start()).last().unwrap_or(member);
        let is_constructed =
            matches!(leading.parent().kind(), AstKind::NewExpression(call) if leading.is(&call.callee));
        let has_value = !is_constructed && !matches!(access.object.kind(), AstKind::Super(_));
        // The call cuts the chain, so the link after it has to be optional in its turn.
        let closer = match member.kind() {
            _ if access.is_optional || !may_short_circuit(access.object) => "",
            AstKind::ComputedMemberExpression(_) => "?.",
            _ => "?",
        };
        let wrapping = has_value.then(|| wrap(access.object, member.called().is_some(), closer));
        return Watch { wrapping, names: own.filter(|_| member.is_target()), ties: false };
    }
    let Some(pattern) = node.upward().take(4).find(|outer| matches!(outer.kind(), AstKind::ObjectPattern(_)))
    else {
        let is_string =
            matches!(node.kind(), AstKind::StringLiteral(_)) || module.is_in_comment(site.start());
        return Watch { ties: is_spelled && !is_string, names: own.filter(|_| !is_string), wrapping: None };
    };
    let has_rest = pattern.kind().as_object_pattern().is_some_and(|pattern| pattern.rest.is_some());
    let value = pattern
        .parent()
        .initializer()
        .filter(|_| matches!(pattern.parent().kind(), AstKind::VariableDeclarator(_)));
    Watch {
        wrapping: value.filter(|_| is_spelled && !has_rest).map(|value| wrap(value, false, "")),
        ..Watch::default()
    }
}
