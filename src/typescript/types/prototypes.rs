//! Classes as JavaScript wrote them before it had the word: a function, and assignments to its prototype.

use oxc_ast::AstKind;

use super::shape::Shape;
use super::{Node, Type, Types};
use crate::typescript::Symbol;
use crate::typescript::effects::callees;

impl<'p> Types<'p> {
    /// The type of what `new function()` makes. Only the search for a member's references goes by it.
    pub(super) fn constructed_by(&self, function: Node<'p>) -> Option<Type> {
        (self.traced.is_some() && is_constructor(function)).then(|| self.own_type(function))
    }

    /// The type of `this` in a constructor function, or in a method of a prototype.
    pub(crate) fn prototype_this(&self, function: Node<'p>) -> Option<Type> {
        self.traced.as_ref()?;
        Some(self.own_type(constructor_of(this_owner(function)?)?))
    }

    /// The members that assignments give to the instances of a function or a class.
    pub(super) fn assigned_members(&self, constructor: Node<'p>) -> Vec<Node<'p>> {
        let symbol =
            name_of(constructor).filter(|_| self.traced.is_some() && constructor.module.is_javascript());
        let Some(symbol) = symbol else { return Vec::new() };
        let code = if has_prototype(symbol) { constructor.upward().last() } else { Some(constructor) };
        code.into_iter().flat_map(Node::descendants).filter(|&it| declared_for(it) == Some(symbol)).collect()
    }

    /// What a constructor function calls on its `this`, and what its prototype is made from.
    pub(super) fn prototype_bases(&self, constructor: Node<'p>) -> Vec<Type> {
        let Some(symbol) = name_of(constructor) else { return Vec::new() };
        let instance = |class: Node<'p>| self.member(self.of_node(class), "prototype");
        let mut bases = Vec::new();
        for name in symbol.uses().map(Node::wrapped) {
            let prototype =
                name.accessed().filter(|it| it.name == Some("prototype")).map(|_| name.parent().wrapped());
            let (whole, holder) = (prototype.unwrap_or(name), prototype.unwrap_or(name).parent());
            let given =
                match (holder.kind(), holder.callee().and_then(Node::last_name), &holder.arguments()[..]) {
                    (AstKind::AssignmentExpression(it), ..) if prototype.is_some() && whole.is_target() => {
                        vec![holder.of(&it.right)]
                    }
                    (_, Some("inherits"), &[heir, base]) if heir == name => {
                        bases.push(instance(base));
                        continue;
                    }
                    (_, Some("assign" | "setPrototypeOf"), [first, rest @ ..])
                        if Some(*first) == prototype =>
                    {
                        rest.to_vec()
                    }
                    _ => continue,
                };
            for value in
                given.into_iter().map(Node::unwrapped).filter(|it| it.kind().as_object_expression().is_none())
            {
                let model =
                    is_call_of(value, "Object.create").then(|| value.arguments().first().copied()).flatten();
                bases.push(self.of_node(model.unwrap_or(value)));
            }
        }
        for this in constructor.descendants().filter(|it| it.is_this() && it.this_frame() == constructor) {
            let callee = this
                .wrapped()
                .passed()
                .filter(|it| it.1 == 0)
                .and_then(|it| it.0.callee()?.unwrapped().access());
            let base = callee
                .filter(|it| matches!(it.name, Some("call" | "apply")))
                .map(|it| self.of_node(it.object));
            bases.extend(base.and_then(|it| match self.shape(it) {
                Shape::Function(function, _) => self.constructed_by(*function),
                _ => None,
            }));
        }
        bases.retain(|it| !it.is_nullish());
        bases
    }
}

/// `X`, for a member that is put on `X.prototype`: by an assignment, or as a key of a literal that is assigned.
pub(crate) fn extended_by(member: Node<'_>) -> Option<Symbol<'_>> {
    if member.kind().as_object_property().is_none() {
        return owner_of_prototype(assigned_object(member)?);
    }
    let literal = member.parent().wrapped();
    let holder = literal.parent();
    match holder.kind() {
        AstKind::AssignmentExpression(it) => owner_of_prototype(holder.to(it.left.node_id())),
        _ if is_call_of(holder, "Object.assign") => owner_of_prototype(holder.arguments()[0]),
        _ => None,
    }
}

/// The same, and also for `this.name = value` in `X` or in a method of its prototype.
pub(crate) fn declared_for(member: Node<'_>) -> Option<Symbol<'_>> {
    extended_by(member)
        .or_else(|| this_owner(assigned_object(member).filter(|it| it.is_this())?.this_frame()))
}

/// The function or the class of this name, if it is JavaScript.
pub(crate) fn constructor_of(name: Symbol<'_>) -> Option<Node<'_>> {
    let value = name.only_value().map(Node::unwrapped).or_else(|| name.definition())?;
    (name.module.is_javascript() && name_of(value) == Some(name)).then_some(value)
}

/// A function of JavaScript whose prototype is used, that is called with `new`, or that is named like a class.
pub(crate) fn is_constructor(function: Node<'_>) -> bool {
    let is_constructed =
        |name: Node<'_>| name.called().is_some_and(|it| it.kind().as_new_expression().is_some());
    let fills_this = || {
        function
            .descendants()
            .any(|it| assigned_object(it).is_some_and(|it| it.is_this() && it.this_frame() == function))
    };
    function.module.is_javascript()
        && function.kind().as_function().is_some()
        && name_of(function).is_some_and(|name| {
            has_prototype(name)
                || (name.name().starts_with(char::is_uppercase) || name.uses().any(is_constructed))
                    && fills_this()
        })
}

/// The constructor whose instance is `this` in a function.
fn this_owner(function: Node<'_>) -> Option<Symbol<'_>> {
    let holder = function.kind().as_function().map(|_| function.wrapped().parent())?;
    let member = holder.kind().as_assignment_expression().map_or(holder, |it| holder.to(it.left.node_id()));
    extended_by(member).or_else(|| name_of(function).filter(|_| is_constructor(function)))
}

fn name_of(constructor: Node<'_>) -> Option<Symbol<'_>> {
    let is_one = matches!(constructor.kind(), AstKind::Function(_) | AstKind::Class(_));
    let variable = constructor.wrapped().parent().binder().and_then(|it| it.variable());
    variable.or_else(|| super::names::declared_symbol(constructor)).filter(|_| is_one)
}

fn has_prototype(name: Symbol<'_>) -> bool {
    name.uses().any(|it| it.wrapped().accessed().is_some_and(|it| it.name == Some("prototype")))
}

/// `X`, for `X.prototype` and for a variable that holds it.
fn owner_of_prototype(value: Node<'_>) -> Option<Symbol<'_>> {
    let value = value.unwrapped();
    let access = value.symbol().and_then(Symbol::only_value).map_or(value, Node::unwrapped).access()?;
    access.object.unwrapped().symbol().filter(|_| access.name == Some("prototype"))
}

/// `object`, for the left side of `object.name = value`.
fn assigned_object(target: Node<'_>) -> Option<Node<'_>> {
    let object = target.of(&target.kind().as_static_member_expression()?.object);
    let assignment = target.parent().kind().as_assignment_expression()?;
    (assignment.left.node_id() == target.id && assignment.operator.is_assign()).then(|| object.unwrapped())
}

fn is_call_of(call: Node<'_>, path: &str) -> bool {
    !call.arguments().is_empty() && call.callee().and_then(callees::global_path).is_some_and(|it| it == path)
}
