//! Follows a value into the targets of a pattern or a loop, and into a setter.

use oxc_ast::AstKind;
use oxc_ast::ast::{MethodDefinitionKind, PropertyKind, TSMethodSignatureKind};

use super::graph::Graph;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Type, Types};

impl<'p> Graph<'_, 'p> {
    /// `target` is the left side of an assignment or of a loop, or a part of that.
    pub(super) fn visit_assignment(&mut self, target: Node<'p>) {
        let types = self.types;
        match target.kind() {
            AstKind::ObjectAssignmentTarget(_)
            | AstKind::ArrayAssignmentTarget(_)
            | AstKind::AssignmentTargetRest(_) => target.children().for_each(|it| self.visit_assignment(it)),
            AstKind::AssignmentTargetPropertyProperty(it) => {
                self.visit_assignment(target.to(it.binding.node_id()))
            }
            AstKind::AssignmentTargetPropertyIdentifier(it) => self.visit_with_default(
                target.to(it.binding.node_id()),
                it.init.as_ref().map(|it| target.of(it)),
            ),
            AstKind::AssignmentTargetWithDefault(it) => {
                self.visit_with_default(target.to(it.binding.node_id()), Some(target.of(&it.init)))
            }
            _ if target.is_expression() => {
                // A plain assignment is a flow like any other.
                let is_plain = target.parent().kind().as_assignment_expression().is_some();
                let declared = (!is_plain).then(|| types.unnarrowed(target));
                for wanted in declared.into_iter().chain(taken_by_setters(types, target)) {
                    self.relate_at(target, assigned_to(types, target), wanted);
                }
            }
            _ => {}
        }
    }

    fn visit_with_default(&mut self, target: Node<'p>, default: Option<Node<'p>>) {
        let types = self.types;
        if let Some(default) = default {
            let wanted =
                if target.is_expression() { types.unnarrowed(target) } else { assigned_to(types, target) };
            self.relate_at(default, types.of_node(default), wanted);
        }
        self.visit_assignment(target);
    }
}

/// The value that a target gets, or that a pattern in an assignment takes apart.
pub(super) fn assigned_to<'p>(types: &Types<'p>, target: Node<'p>) -> Type {
    let holder = target.parent();
    match holder.kind() {
        AstKind::AssignmentExpression(it) => types.of_node(target.of(&it.right)),
        AstKind::ForOfStatement(it) if it.r#await => {
            types.awaited(types.iterated_either_way(types.of_node(target.of(&it.right))))
        }
        AstKind::ForOfStatement(it) => types.iterated(types.of_node(target.of(&it.right))),
        AstKind::ArrayAssignmentTarget(it) => {
            let (list, index) = (
                types.resolve(assigned_to(types, holder)),
                it.elements.iter().position(|it| it.as_ref().is_some_and(|it| it.node_id() == target.id)),
            );
            types.list_element(list, index).unwrap_or_else(|| types.iterated(list))
        }
        AstKind::AssignmentTargetWithDefault(_) => assigned_to(types, holder),
        AstKind::AssignmentTargetRest(_) => assigned_to(types, holder.parent()),
        AstKind::AssignmentTargetPropertyIdentifier(it) => {
            types.member(assigned_to(types, holder.parent()), &it.binding.name)
        }
        AstKind::AssignmentTargetPropertyProperty(_) if let Some((name, _)) = holder.member_name() => {
            types.member(assigned_to(types, holder.parent()), &name)
        }
        _ => Type::UNRESOLVED,
    }
}

/// A setter may take more than its getter gives.
fn taken_by_setters<'p>(types: &Types<'p>, target: Node<'p>) -> Vec<Type> {
    let property = target
        .receiver()
        .zip(target.member_name())
        .and_then(|(object, (name, _))| types.property(types.of_node(object), &name).found());
    property
        .iter()
        .flat_map(|it| &it.declarations)
        .filter(|it| is_setter(**it))
        .map(|&it| types.declared(it))
        .collect()
}

pub(super) fn is_setter(member: Node<'_>) -> bool {
    match member.kind() {
        AstKind::MethodDefinition(it) => it.kind == MethodDefinitionKind::Set,
        AstKind::ObjectProperty(it) => it.kind == PropertyKind::Set,
        AstKind::TSMethodSignature(it) => it.kind == TSMethodSignatureKind::Set,
        _ => false,
    }
}
