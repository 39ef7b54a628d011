//! What each use of the function, or of its class, does with it.

use oxc_ast::AstKind;

use super::{Call, Collector, is_taken_apart};
use crate::report::{Grade, Refusal};
use crate::typescript::frameworks::decorators;
use crate::typescript::references::Subject;
use crate::typescript::scopes::{Export, Exported};
use crate::typescript::syntax::Node;
use crate::typescript::types::this_holder;
use crate::typescript::{Space, Spanned};

impl<'p> Collector<'_, 'p> {
    /// An expression or a property of a pattern that gives the function.
    pub(super) fn add_use(&mut self, value: Node<'p>, grade: &Grade) -> Result<(), Refusal> {
        let whole = value.wrapped();
        let holder = whole.parent();
        let through = whole.accessed().and_then(|access| Some((access.name?, holder.called())));
        let call = match through {
            _ if let Some(node) =
                value.called().filter(|call| call.kind().as_tagged_template_expression().is_none()) =>
            {
                Some(Call { node, skipped: 0 })
            }
            Some(("call", Some(node))) => Some(Call { node, skipped: 1 }),
            Some(("apply", Some(call))) => call
                .arguments()
                .get(1)
                .map(|argument| argument.bare())
                .filter(|it| it.kind().as_array_expression().is_some())
                .map(|node| Call { node, skipped: 0 }),
            _ => None,
        };
        match (call, grade) {
            (Some(call), Grade::Resolved) => {
                self.found.calls.extend((!self.found.calls.contains(&call)).then_some(call))
            }
            (Some(call), _) => self.found.graded.push((
                call,
                value.member_name().map_or_else(|| value.place(), |it| value.module.place(it.1)),
                grade.clone(),
            )),
            _ if is_only_inspected(whole) => {}
            (_, Grade::Uncertain(reason)) => self.found.doubts.push((value.place(), reason.clone())),
            _ if value.is_in_type() => self
                .found
                .doubts
                .extend(is_taken_apart(value).then(|| {
                    (value.place(), "this type goes by the positions of its parameters".to_owned())
                })),
            _ if let Some(pattern) = value.kind().as_binding_property() => {
                match value.to(pattern.value.node_id()).symbol() {
                    Some(variable) => self.add_variable(variable)?,
                    None => self
                        .found
                        .doubts
                        .push((value.place(), "it is taken out of its object here".to_owned())),
                }
            }
            _ if value.is_target() => match holder.kind() {
                AstKind::AssignmentExpression(it) => self.add_value(holder.of(&it.right))?,
                _ => self
                    .found
                    .doubts
                    .push((value.place(), "something else is stored in its place here".to_owned())),
            },
            _ if let Some(("bind", Some(bound))) = through
                && bound.arguments().len() == 1 =>
            {
                self.add_use(bound, grade)?
            }
            _ => return self.add_alias(whole),
        }
        Ok(())
    }

    /// Follows the function into a constant or a member that has no type of its own.
    pub(super) fn add_alias(&mut self, value: Node<'p>) -> Result<(), Refusal> {
        let holder = value.parent();
        let is_plain = holder.initializer() == Some(value)
            && holder.annotation().is_none()
            && value.bare() == value.unwrapped();
        let is_untyped_literal = || self.types.expected(holder.parent()).is_none();
        let is_this_export = |export: &Export| matches!(export.target, Exported::Local(_, range) if range == value.bare().range());
        // Only a literal that no type is expected of has members of its own.
        let is_own_member = || holder.kind().as_object_property().is_none() || is_untyped_literal();
        match holder.kind() {
            // Those who import it are among its references.
            AstKind::ExportSpecifier(_)
            | AstKind::ExportDefaultDeclaration(_)
            | AstKind::TSExportAssignment(_) => Ok(()),
            _ if holder.module.scopes.links.exports.iter().any(is_this_export) => Ok(()),
            AstKind::VariableDeclarator(_)
                if is_plain && let Some(alias) = holder.binder().and_then(|binder| binder.variable()) =>
            {
                self.add_variable(alias)
            }
            AstKind::PropertyDefinition(_) | AstKind::ObjectProperty(_)
                if is_plain
                    && is_own_member()
                    && let Some((_, name)) = holder.member_name() =>
            {
                self.stored.push(value);
                self.add_member(holder, name)
            }
            _ => {
                self.found.escapes.extend((!self.found.escapes.contains(&value)).then_some(value));
                Ok(())
            }
        }
    }

    /// The constructor that `new` of this class runs, and all that reaches it through this class.
    pub(super) fn add_class(&mut self, class: Node<'p>) -> Result<(), Refusal> {
        let Some(own) = class.kind().as_class().filter(|_| self.members.insert(class)) else { return Ok(()) };
        constructors(class).for_each(|it| self.define(it));
        for node in class.descendants().filter(|inner| inner.kind().as_new_expression().is_some()) {
            let is_static = this_holder(node).is_some_and(|it| it.is_static() && it.owner() == Some(class));
            match node.callee().map(Node::unwrapped) {
                Some(callee) if callee.is_this() && is_static => {
                    self.found.calls.push(Call { node, skipped: 0 })
                }
                Some(callee) if callee.last_name() == Some("constructor") => {
                    self.found.graded.push((
                        Call { node, skipped: 0 },
                        callee.place(),
                        Grade::Uncertain("this may run the constructor of any subclass".to_owned()),
                    ));
                }
                _ => {}
            }
        }
        let holder = class.wrapped().parent().binder().and_then(|binder| binder.variable());
        let names = own.id.as_ref().and_then(|it| class.module.declared_by(it)).into_iter().chain(holder);
        for symbol in names.collect::<Vec<_>>() {
            self.symbols.insert(symbol);
            self.add_references(Subject::Variable(symbol, Space::VALUE), true)?;
        }
        Ok(())
    }

    pub(super) fn add_class_use(&mut self, value: Node<'p>) -> Result<(), Refusal> {
        let (whole, holder) = (value.wrapped(), value.wrapped().parent());
        match holder.kind() {
            AstKind::Class(_) if constructors(holder).next().is_none() => return self.add_class(holder),
            AstKind::Class(_) => {
                let supers = constructors(holder).flat_map(Node::descendants).filter(|it| {
                    matches!(it.kind(), AstKind::Super(_)) && it.this_frame().owner() == Some(holder)
                });
                self.found
                    .calls
                    .extend(supers.filter_map(Node::called).map(|node| Call { node, skipped: 0 }));
            }
            AstKind::JSXOpeningElement(_) => {
                self.found.doubts.push((value.place(), "JSX passes it the old parameters".to_owned()))
            }
            _ if value.is_in_type() && holder.kind().as_ts_type_query().is_none() => {}
            // A static member, or an assertion about instances, does not run the constructor.
            _ if whole
                .accessed()
                .is_some_and(|access| !matches!(access.name, Some("bind" | "call" | "apply"))) => {}
            _ if whole
                .passed()
                .and_then(|it| it.0.callee()?.last_name())
                .is_some_and(|it| it.starts_with("toBe") || it.starts_with("toThrow") || it == "throws") => {}
            _ if value.called().is_some() || is_only_inspected(whole) || value.is_in_type() => {
                return self.add_use(value, &Grade::Resolved);
            }
            AstKind::ExportSpecifier(_)
            | AstKind::ExportDefaultDeclaration(_)
            | AstKind::TSExportAssignment(_) => {}
            AstKind::VariableDeclarator(it)
                if it.type_annotation.is_none()
                    && let Some(alias) = holder.binder().and_then(|binder| binder.variable()) =>
            {
                return self.add_references(Subject::Variable(alias, Space::VALUE), true);
            }
            _ if decorators::is_token(self.types, value) => {}
            _ => self.found.doubts.push((
                value.place(),
                "the class is used as a value, and may be constructed with the old parameters".to_owned(),
            )),
        }
        Ok(())
    }
}

fn constructors(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let elements = class.kind().as_class().into_iter().flat_map(|class| &class.body.body);
    elements.filter_map(move |it| class.to(it.node_id()).initializer()).filter(|it| it.is_constructor())
}

/// Whether the code around a value only tests it, or reads what any function has.
fn is_only_inspected(value: Node<'_>) -> bool {
    let holder = value.parent();
    match holder.kind() {
        AstKind::UnaryExpression(_)
        | AstKind::BinaryExpression(_)
        | AstKind::IfStatement(_)
        | AstKind::ExpressionStatement(_)
        | AstKind::JSXClosingElement(_) => true,
        AstKind::ConditionalExpression(it) => value.is(&it.test),
        AstKind::LogicalExpression(it) => {
            it.operator.is_and() && value.is(&it.left) || is_only_inspected(holder.wrapped())
        }
        _ => value
            .accessed()
            .is_some_and(|it| it.name.is_some_and(|it| !matches!(it, "call" | "apply" | "bind" | "length"))),
    }
}
