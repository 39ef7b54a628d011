//! Whether two evaluations of an expression can be told apart from one.

use oxc_ast::AstKind;

use super::library::{self, Model};
use super::members::Role;
use super::trace::Tracer;
use super::{Effects, callees, typed};
use crate::analysis::Limit;
use crate::typescript::Symbol;
use crate::typescript::syntax::Node;

/// A value that is followed through more calls and variables than this may be new, and may be kept.
const MOST_HOPS: Limit = Limit::new(8);

impl<'p> Effects<'_, 'p> {
    /// Whether each evaluation may make another object.
    pub(crate) fn is_fresh(&self, value: Node<'p>) -> bool {
        self.may_be_new(value, MOST_HOPS.get())
    }

    /// Whether the code at `place` could not tell its value from an equal object, and leaves it as it is.
    pub(crate) fn only_inspects(&self, place: Node<'p>) -> bool {
        let place = place.wrapped();
        let is_passive = |visit: fn(&mut Tracer<'_, '_, 'p>, Node<'p>), node| {
            let mut tracer = Tracer::new(self, None);
            visit(&mut tracer, node);
            self.with_callees(tracer.finish()).writes().is_empty()
        };
        match (place.accessed(), place.parent().kind()) {
            (Some(access), _) => match place.parent().called() {
                Some(call) => {
                    matches!(
                        self.model(place.parent(), call.arguments().len()),
                        Some(Model::Reads | Model::Checks)
                    ) && access.name.is_some_and(|it| self.overrides(place, it, Role::Method).is_empty())
                        && (!access.name.is_some_and(library::converts_receiver)
                            || is_passive(|it, node| it.convert(node), place))
                }
                None => {
                    let is_scalar =
                        access.name == Some("length") || typed::is_primitive(self.types, place.parent());
                    !place.parent().is_target()
                        && is_passive(|it, node| it.code(node), place.parent())
                        && (is_scalar || self.only_inspects(place.parent()))
                }
            },
            (_, AstKind::TemplateLiteral(_)) => {
                place.parent().parent().callee().is_none() && is_passive(|it, node| it.convert(node), place)
            }
            (_, AstKind::UnaryExpression(it)) if it.operator.is_arithmetic() || it.operator.is_bitwise() => {
                is_passive(|it, node| it.convert(node), place)
            }
            (_, AstKind::UnaryExpression(_) | AstKind::IfStatement(_)) => true,
            (_, AstKind::ConditionalExpression(it)) => place.is(&it.test),
            _ => false,
        }
    }

    /// Whether the function at `place` is called or tested, wherever it gets to, and never compared or changed.
    pub(crate) fn only_calls(&self, place: Node<'p>) -> bool {
        self.is_only_called(place, MOST_HOPS.get())
    }

    fn may_be_new(&self, value: Node<'p>, hops: usize) -> bool {
        let value = value.unwrapped();
        let parts = |skipped| value.children().skip(skipped).any(|it| self.may_be_new(it, hops));
        match value.kind() {
            _ if value.is_literal() || value.is_name() || value.is_this() => false,
            AstKind::BinaryExpression(_)
            | AstKind::UnaryExpression(_)
            | AstKind::UpdateExpression(_)
            | AstKind::TemplateLiteral(_)
            | AstKind::PrivateInExpression(_)
            | AstKind::NewTarget(_)
            | AstKind::ImportMeta(_) => false,
            AstKind::LogicalExpression(_) => parts(0),
            AstKind::ConditionalExpression(_) => parts(1),
            _ if typed::is_primitive(self.types, value) => {
                value.callee().and_then(callees::global_path).is_some_and(|it| it == "Symbol")
            }
            _ if let Some(access) = value.access() => {
                let origin = typed::origin(self.types, value);
                let getters = access.name.map(|it| self.accessors(access.object, it, &origin, Role::Getter));
                self.may_be_new(access.object, hops)
                    || getters.into_iter().flatten().any(|it| self.may_return_new(it, hops))
            }
            AstKind::CallExpression(it) => match self.targets(value.of(&it.callee)) {
                Some(targets) => targets.into_iter().any(|it| self.may_return_new(it, hops)),
                None => {
                    let access = value
                        .of(&it.callee)
                        .unwrapped()
                        .access()
                        .filter(|it| matches!(it.name, Some("get" | "at" | "find")));
                    self.model(value.of(&it.callee), 1).is_none()
                        || access.is_none_or(|it| self.may_be_new(it.object, hops))
                }
            },
            _ => true,
        }
    }

    fn may_return_new(&self, function: Node<'p>, hops: usize) -> bool {
        let is_local = |it: Node<'p>| it.symbol().is_some_and(|it| it.frame() == function);
        let is_new = |it: Node<'p>| it.own_code().any(is_local) || self.may_be_new(it, hops - 1);
        hops == 0
            || function
                .callable()
                .is_none_or(|it| it.is_async || it.is_generator || it.results().into_iter().any(is_new))
    }

    fn is_only_called(&self, place: Node<'p>, hops: usize) -> bool {
        let (place, parent) = (place.wrapped(), place.wrapped().parent());
        let holder_calls = |it: Symbol<'p>| {
            hops > 0 && it.uses().all(|it| it.is_target() || self.is_only_called(it, hops - 1))
        };
        if let Some((call, index)) = place.passed() {
            let Some(callee) = call.callee() else { return false };
            let Some(targets) = self.targets(callee) else {
                let is_built_in = callees::global_path(callee).is_some()
                    || !matches!(typed::origin(self.types, callee.unwrapped()), typed::Origin::Project(_));
                return is_built_in && callee.last_name().is_some_and(library::only_calls);
            };
            return targets.into_iter().all(|target| {
                let has_body =
                    |it: &Node<'p>| it.is_constructor() && it.callable().is_some_and(|it| it.body.is_some());
                let function = target.callable().or_else(|| target.descendants().find(has_body)?.callable());
                let parameter = function.and_then(|it| it.binders().get(index).copied());
                let is_plain = |it: &crate::typescript::syntax::Binder<'p>| {
                    !it.is_rest && it.node.kind().as_formal_parameter().is_some_and(|it| !it.has_modifier())
                };
                parameter.filter(is_plain).and_then(|it| it.variable()).is_some_and(holder_calls)
            });
        }
        match parent.kind() {
            AstKind::CallExpression(_) | AstKind::UnaryExpression(_) | AstKind::IfStatement(_) => true,
            AstKind::ConditionalExpression(it) => place.is(&it.test) || self.is_only_called(parent, hops),
            AstKind::LogicalExpression(it) => {
                it.operator.is_and() && place.is(&it.left) || self.is_only_called(parent, hops)
            }
            _ => place.accessed().is_some_and(|it| matches!(it.name, Some("call" | "apply" | "bind"))),
        }
    }
}
