//! Which expressions take their type from the place where they stand.

use oxc_ast::AstKind;

use super::{Assertion, Mover, Patch, refusal};
use crate::report::{Code, Refusal};
use crate::text::Snippet;
use crate::typescript::effects::{callees, typed};
use crate::typescript::syntax::{Callable, Node};
use crate::typescript::types::{Invocation, Shape, Type};

/// What an expression would lose without its context.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Dependence<'p> {
    None,
    /// These literals would widen.
    Literals(Vec<Node<'p>>),
    /// An array might not be a tuple, or a call of unknown signature might infer something else.
    Possible,
    /// The types of parameters, or type arguments.
    Certain,
}

impl<'p> Dependence<'p> {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Certain, _) | (_, Self::Certain) => Self::Certain,
            (Self::Possible, _) | (_, Self::Possible) => Self::Possible,
            (Self::Literals(a), Self::Literals(b)) => Self::Literals([a, b].concat()),
            (Self::None, it) | (it, Self::None) => it,
        }
    }
}

impl<'p> Mover<'_, 'p> {
    /// `widens` where a literal by itself loses its type, as in a member or a function's result.
    pub(crate) fn dependence(&self, value: Node<'p>, widens: bool) -> Dependence<'p> {
        let all = |parts: Vec<Node<'p>>, widens| {
            parts.into_iter().fold(Dependence::None, |all, it| all.and(self.dependence(it, widens)))
        };
        let parts = |skipped| value.children().skip(skipped).collect::<Vec<_>>();
        match value.kind() {
            _ if !self.is_checked(value.module) || value.is_nullish() => Dependence::None,
            _ if value.is_literal() => {
                if widens {
                    Dependence::Literals(vec![value])
                } else {
                    Dependence::None
                }
            }
            AstKind::TemplateLiteral(_) if self.expects_literal(value) => Dependence::Literals(vec![value]),
            AstKind::ParenthesizedExpression(_)
            | AstKind::TSNonNullExpression(_)
            | AstKind::ChainExpression(_)
            | AstKind::AwaitExpression(_)
            | AstKind::SpreadElement(_)
            | AstKind::LogicalExpression(_) => all(parts(0), widens),
            AstKind::ConditionalExpression(_) => all(parts(1), widens),
            AstKind::SequenceExpression(_) | AstKind::ObjectProperty(_) => {
                all(value.children().last().into_iter().collect(), widens)
            }
            AstKind::ObjectExpression(_) => all(parts(0), true),
            AstKind::ArrayExpression(it) if it.elements.is_empty() => Dependence::Certain,
            AstKind::ArrayExpression(_) if self.expects_list(value) => all(parts(0), true),
            AstKind::ArrayExpression(_) => all(parts(0), true).and(Dependence::Possible),
            _ if let Some(function) = value.callable() => match function.written_result() {
                _ if is_untyped(&function) => Dependence::Certain,
                Some(_) => Dependence::None,
                None => all(function.results(), true),
            },
            _ if value.callee().is_some() => self.dependence_of_call(value),
            _ => match callees::meant(self.program, value) {
                Some(it) if widens && it.flags().is_enum_member() => Dependence::Literals(vec![value]),
                Some(it)
                    if widens
                        && it.flags().is_const_variable()
                        && it.own_binder().is_some_and(|binder| binder.written_type().is_none()) =>
                {
                    let is_text = |it: Node<'p>| {
                        it.own_code().any(|inner| matches!(inner.kind(), AstKind::StringLiteral(_)))
                    };
                    let may_widen = it.only_value().is_some_and(|it| {
                        is_text(it) && self.dependence(it, true) != self.dependence(it, false)
                    });
                    let ty = self.types.of_node(value);
                    if may_widen && self.may_expect_literal(value)
                        || self.types.widen(ty) != ty && self.expects_literal(value)
                    {
                        Dependence::Possible
                    } else {
                        Dependence::None
                    }
                }
                _ => Dependence::None,
            },
        }
    }

    /// The part of [`Self::dependence`] that matters where `value` stands.
    pub(crate) fn loss(&self, value: Node<'p>, widens: bool) -> Dependence<'p> {
        match if has_context(value) { self.dependence(value, widens) } else { Dependence::None } {
            Dependence::Literals(mut literals) => {
                literals.retain(|it| self.may_expect_literal(*it));
                if literals.is_empty() { Dependence::None } else { Dependence::Literals(literals) }
            }
            other => other,
        }
    }

    /// Lets `value` keep its type away from its place: answers an annotation for `at`, or marks its literals.
    pub(crate) fn keep_context(
        &self,
        patch: &mut Patch<'p>,
        value: Node<'p>,
        widens: bool,
        at: Node<'p>,
    ) -> Result<Option<Snippet>, Refusal> {
        // Only under its own name does a symbol select a member.
        let whole = value.grouped();
        let is_key = whole.parent().access().is_some_and(|access| access.key == whole)
            || whole.parent().key().is_some_and(|it| it.node_id() == whole.id);
        let is_symbol = || {
            callees::global_path(value).is_some_and(|it| it.starts_with("Symbol."))
                || self.types.of_node(value) == Type::SYMBOL
        };
        if let Some(path) =
            value.dotted_path().filter(|_| is_key && self.is_checked(value.module) && is_symbol())
        {
            return Ok(Some(format!("typeof {path}").into()));
        }
        let dependence = self.loss(value, widens);
        let is_constant = value.ancestors().take_while(|outer| {
            is_transparent(*outer) || outer.is_expression() && outer.callee().is_none() && !outer.is_frame()
        });
        if is_constant.into_iter().any(Node::is_const_cast) {
            if matches!(
                value.kind(),
                AstKind::ObjectExpression(_) | AstKind::ArrayExpression(_) | AstKind::TemplateLiteral(_)
            ) {
                patch.assert(value, Assertion::Cast("const".into()));
            }
            return Ok(None);
        }
        if dependence == Dependence::None {
            return Ok(None);
        }
        match (self.spell_context(value, at), dependence) {
            (Ok(annotation), _) => Ok(annotation),
            (_, Dependence::Literals(literals)) => {
                literals.into_iter().for_each(|it| patch.assert(it, Assertion::Cast("const".into())));
                Ok(None)
            }
            _ => {
                let problem = "gets its type from the place where it stands, and that type cannot be spelled; \
                    give it type arguments or annotations first";
                Err(refusal(Code::NotApplicable, value, problem))
            }
        }
    }

    /// Type arguments that no argument settles come from the expected result.
    fn dependence_of_call(&self, call: Node<'p>) -> Dependence<'p> {
        let arguments = call.arguments();
        if call.children().any(|child| matches!(child.kind(), AstKind::TSTypeParameterInstantiation(_))) {
            return Dependence::None;
        }
        let types = self.types;
        let Some(signature) = types.called_signature(call) else {
            let is_open = matches!(call.kind(), AstKind::NewExpression(_)) && arguments.is_empty()
                || arguments.iter().any(|argument| argument.bare().is_function());
            let is_any = call.callee().is_some_and(|callee| typed::is_any(self.types, callee));
            return if is_open && !is_any { Dependence::Possible } else { Dependence::None };
        };
        let (parameters, result, mut dependence) =
            (types.parameters(&signature), types.result(&signature), Dependence::None);
        let is_callable =
            |ty: Type| ty == Type::UNRESOLVED || !types.signatures(ty, Invocation::Call).is_empty();
        let is_generic_function = |ty: Type| {
            types
                .signatures(ty, Invocation::Call)
                .iter()
                .any(|signature| !signature.type_parameters.is_empty())
        };
        for variable in
            signature.type_parameters.iter().map(|variable| types.make(Shape::Parameter(*variable)))
        {
            let mentions = |ty: Type| ty == Type::UNRESOLVED || types.variables(ty).contains(&variable);
            let is_result_of = |ty: Type| {
                types.alternatives(ty).into_iter().any(|option| {
                    types
                        .signatures(option, Invocation::Call)
                        .first()
                        .is_some_and(|signature| mentions(types.result(signature)))
                })
            };
            let settling = arguments.iter().enumerate().filter_map(|(index, argument)| {
                let ty = types
                    .parameter_at(&parameters, index)
                    .filter(|it| mentions(*it) && !argument.bare().is_nullish())?;
                match argument.bare().callable() {
                    Some(function) if is_result_of(ty) => Some(
                        function
                            .results()
                            .into_iter()
                            .fold(Dependence::None, |all, it| all.and(self.dependence(it, true))),
                    ),
                    Some(function)
                        if is_untyped(&function) || function.binders().is_empty() && ty != variable =>
                    {
                        None
                    }
                    // An interface such as `{ call(...) }` is met by what every function has.
                    Some(_)
                        if !types
                            .alternatives(ty)
                            .into_iter()
                            .any(|option| option == variable || is_callable(option)) =>
                    {
                        None
                    }
                    None if is_generic_function(types.of_node(*argument)) && ty != variable => None,
                    _ => Some(self.dependence(*argument, true)),
                }
            });
            if mentions(result) {
                dependence = dependence.and(settling.reduce(Dependence::and).unwrap_or(Dependence::Certain));
            }
        }
        dependence
    }
}

/// Whether the place of `value` may give it a type.
pub(crate) fn has_context(value: Node<'_>) -> bool {
    let parent = value.parent();
    let of_function = |it: Node<'_>| {
        it.callable().is_some_and(|function| function.written_result().is_some())
            || it.is_expression() && has_context(it)
    };
    match parent.kind() {
        _ if value.passed().is_some() => true,
        _ if value.is_arrow_body() => of_function(parent),
        AstKind::ReturnStatement(_) | AstKind::YieldExpression(_) => of_function(parent.frame()),
        AstKind::ConditionalExpression(it) if value.is(&it.test) => false,
        AstKind::LogicalExpression(it) if value.is(&it.left) && it.operator.is_and() => false,
        AstKind::LogicalExpression(it)
            if value.is(&it.right)
                && !it.operator.is_and()
                && (value.bare().is_function() || value.is_empty_list()) =>
        {
            true
        }
        AstKind::SequenceExpression(_) if parent.children().last() != Some(value) => false,
        AstKind::ObjectProperty(it) if !value.is(&it.value) => false,
        AstKind::TSAsExpression(_) => !parent.is_cast_to_top(),
        AstKind::AssignmentExpression(it) => value.is(&it.right) && !it.operator.is_arithmetic(),
        AstKind::PropertyDefinition(it) => it.type_annotation.is_some(),
        AstKind::TSSatisfiesExpression(_) | AstKind::TSTypeAssertion(_) | AstKind::AssignmentPattern(_) => {
            true
        }
        AstKind::JSXExpressionContainer(_) | AstKind::JSXSpreadAttribute(_) => true,
        _ if let Some(binder) = parent.binder() => {
            binder.written_type().is_some() || matches!(binder.pattern.kind(), AstKind::ArrayPattern(_))
        }
        _ => is_transparent(parent) && has_context(parent),
    }
}

/// Whether the node hands its own context to its parts.
fn is_transparent(node: Node<'_>) -> bool {
    use AstKind::*;
    matches!(
        node.kind(),
        ParenthesizedExpression(_) | TSNonNullExpression(_) | ChainExpression(_) | AwaitExpression(_)
    ) || matches!(
        node.kind(),
        ConditionalExpression(_) | LogicalExpression(_) | SequenceExpression(_) | SpreadElement(_)
    ) || matches!(node.kind(), ArrayExpression(_) | ObjectExpression(_) | ObjectProperty(_))
}

fn is_untyped(function: &Callable<'_>) -> bool {
    let declares_this =
        function.node.kind().as_function().is_none_or(|function| function.this_param.is_some());
    let uses_this =
        || function.node.descendants().any(|inner| inner.is_this() && inner.this_frame() == function.node);
    function.binders().iter().any(|parameter| parameter.written_type().is_none())
        || !declares_this && uses_this()
}
