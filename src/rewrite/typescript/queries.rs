//! Spells a type that has no name by the function that returns it: `ReturnType<typeof connect>`.

use oxc_ast::AstKind;

use super::Mover;
use crate::text::Snippet;
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::types::{Invocation, Shape, Type};
use crate::typescript::{Space, Symbol};

impl<'p> Mover<'_, 'p> {
    /// Whether it could only be written out member by member.
    pub(super) fn is_anonymous(&self, ty: Type) -> bool {
        matches!(self.types.shape(ty), Shape::Object(node, _) if node.kind().as_object_expression().is_some())
    }

    /// For a variable that is declared with the result of a call, or with a member of that.
    pub(super) fn spell_by_origin(&self, variable: Symbol<'p>, at: Node<'p>) -> Option<Snippet> {
        let (module, binder) = (at.module, variable.binder()?);
        (!module.is_javascript() && binder.written_type().is_none() && !binder.is_parameter())
            .then_some(())?;
        let own = Node::around(variable.module, variable.place().range);
        let member = match own.parent().kind() {
            _ if own == binder.pattern => String::new(),
            AstKind::BindingProperty(property) if own.parent().parent() == binder.pattern => {
                format!("[{}]", self.lines(module).habits.quoted(&property.key.static_name()?))
            }
            _ => return None,
        };
        let value = binder.value?.bare();
        let is_awaited = matches!(value.kind(), AstKind::AwaitExpression(_));
        let call = if is_awaited { value.operand()?.bare() } else { value };
        let callee = call.callee().filter(|callee| {
            callee.is_name() && call.kind().as_call_expression().is_some_and(|call| !call.optional)
        })?;
        let in_sight =
            |name: &str, space| module.scopes.lookup_at(at.start(), name, space).map(|id| module.symbol(id));
        callee.symbol().filter(|function| {
            function.is_top_level() && in_sight(callee.text(), Space::VALUE) == Some(*function)
        })?;
        // Of overloads it would give the last, and of a generic function the constraints.
        let signatures = self.types.signatures(self.types.of_node(callee), Invocation::Call);
        let is_plain = matches!(&signatures[..], [only] if only.type_parameters.is_empty());
        let is_recursive = callee.symbol()?.definition().is_some_and(|definition| definition.holds(at));
        let is_hidden = ["ReturnType", "Awaited"].iter().any(|name| in_sight(name, Space::TYPE).is_some());
        let result = format!("ReturnType<typeof {}>", callee.text());
        let result = if is_awaited { format!("Awaited<{result}>") } else { result };
        (is_plain && !is_recursive && !is_hidden).then(|| (result + &member).into())
    }
}
