//! A default is evaluated at each call and sees the parameters before it, so it needs less of the callers than an argument.

use oxc_ast::AstKind;

use crate::atoms::change_signature::SUPPLIED;
use crate::atoms::change_signature::typescript::Supplier;
use crate::atoms::typescript::{Context, Cursor};
use crate::atoms::{Offer, change_signature};
use crate::plan;
use crate::plan::IntroduceParameter;
use crate::report::{Code, Refusal};
use crate::rewrite::Piece;
use crate::rewrite::typescript::lists::Edits;
use crate::rewrite::typescript::{Mover, Names, Patch, Use, refusal, room, selection};
use crate::text::TextRange;
use crate::typescript::effects::{Effects, LeadUp};
use crate::typescript::flow::jumps;
use crate::typescript::imports::Importer;
use crate::typescript::references::Subject;
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Callable, Node, Spanned};
use crate::typescript::{Module, Symbol, callers, effects};

struct Introduced<'p> {
    function: Callable<'p>,
    value: Node<'p>,
    /// Where it reads a parameter, with the position of that, or `this`.
    own: Vec<(Node<'p>, Option<usize>)>,
    as_default: bool,
    /// Whether no argument of a call could change its value.
    is_steady: bool,
}

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &IntroduceParameter) -> Result<(), Refusal> {
    let ((module, range), name) = (super::selected(cx, step)?, step.parameter_name.as_str());
    let (function, value) = selected(module, range).ok_or_else(|| super::no_value(module.place(range)))?;
    let subject = callers::name_of(function.node)
        .and_then(|name| Subject::at(cx.program, module, name.start()))
        .ok_or_else(|| super::no_value(module.place(range)))?
        .0;
    room::require_unsuppressed(value)?;
    let mut introduced =
        Introduced { function, value, own: Vec::new(), as_default: step.as_default, is_steady: false };
    introduced.require_movable(&Mover::new(&cx.types))?;
    let (found, principal) = change_signature::typescript::find(cx, subject)?;
    let has_body = |other: &&Node<'_>| other.header().is_some_and(|header| header.body.is_some());
    let is_shared = found.definitions.iter().filter(has_body).count() > 1;
    if principal != function.node
        || is_shared && (!introduced.own.is_empty() || !Effects::new(&cx.types).of(value).may_be_skipped())
    {
        return Err(refusal(
            Code::RepeatedEffect,
            value,
            "would also be evaluated for calls that reach another definition",
        ));
    }
    found.calls.iter().filter(|_| !step.as_default).try_for_each(|call| {
        crate::rewrite::typescript::directives::require_same_bundle(principal, call.node)
    })?;
    let old = change_signature::typescript::kept(principal);
    let is_required = |own: &Node<'_>| {
        own.binder().is_some_and(|binder| {
            !binder.is_rest && (step.as_default || !binder.is_optional && binder.value.is_none())
        })
    };
    let position = old.iter().rposition(|(own, _)| is_required(own)).map_or(0, |last| last + 1);
    let supplied = Some(SUPPLIED.to_owned());
    let is_plain = step.as_default
        && value.is_literal()
        && !value.is_nullish()
        && found.definitions.len() == 1
        && !Mover::new(&cx.types).needs_literals(value);
    let r#type = supplied.clone().filter(|_| !is_plain && !module.is_javascript());
    let (passed, default) = if step.as_default { (None, supplied) } else { (supplied, None) };
    let mut parameters: Vec<_> = old.into_iter().map(|(_, kept)| kept).collect();
    parameters.insert(
        position,
        plan::Parameter {
            name: name.to_owned(),
            value: passed,
            default,
            r#type,
            ..plan::Parameter::default()
        },
    );
    let (mut edits, mut importer) = (Edits::default(), Importer::new(cx.program));
    change_signature::typescript::change(
        cx,
        (&mut edits, &mut importer),
        (subject, found, principal),
        &parameters,
        &introduced,
    )?;
    let code = Phrase::name(name).fitted(value).to_string();
    let slot =
        if value.grouped().parent().kind().as_if_statement().is_some() { value } else { value.grouped() };
    edits.replace(module, slot.range(), vec![Piece::Text(code)]);
    importer.drop_unused(module, &[value.range()]);
    edits.write(&mut cx.draft.change, &mut importer);
    importer.finish(&mut cx.draft.change);
    Ok(())
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let is_outer = |inner: Node<'_>| {
        inner.callee().is_none()
            && !inner.is_this()
            && !inner.is_function()
            && inner.symbol().is_none_or(Symbol::is_top_level)
    };
    let found = selected(cursor.module, cursor.range).filter(|(_, value)| value.descendants().all(is_outer));
    Vec::from_iter(found.map(|(_, value)| {
        super::offer(
            cursor,
            Names::beside(value.frame().statements().pop().unwrap_or(value.frame())).for_value(value),
        )
    }))
}

/// With the innermost function that has a name.
fn selected(module: &Module, range: TextRange) -> Option<(Callable<'_>, Node<'_>)> {
    let value =
        selection::expression_at(module, range).filter(|value| selection::require_value(*value).is_ok())?;
    let function = value
        .ancestors()
        .filter(|outer| outer.is_function() && callers::name_of(*outer).is_some())
        .find_map(Node::callable)?;
    function.body.is_some_and(|body| body.holds(value)).then_some((function, value))
}

impl<'p> Introduced<'p> {
    fn require_movable(&mut self, mover: &Mover<'_, 'p>) -> Result<(), Refusal> {
        let (function, value) = (self.function.node, self.value);
        let binders = self.function.binders();
        for inner in value.descendants() {
            let symbol = inner.symbol().filter(|symbol| {
                function.range().contains_range(symbol.place().range)
                    && !value.range().contains_range(symbol.place().range)
            });
            let position = symbol.filter(|symbol| !symbol.is_reassigned()).and_then(|symbol| {
                binders.iter().position(|own| own.variable() == Some(symbol) && !own.is_rest)
            });
            let is_bound = inner.depends_on_call() && !value.holds(inner.this_frame());
            let suspends = matches!(inner.kind(), AstKind::AwaitExpression(_) | AstKind::YieldExpression(_))
                && !value.holds(inner.frame());
            if position.is_some()
                || is_bound && inner.is_this() && inner.this_frame() == function && !function.is_constructor()
            {
                self.own.push((inner, position));
            } else if is_bound || suspends || symbol.is_some() && !inner.is_in_type() {
                return Err(refusal(
                    Code::UnboundName,
                    inner,
                    "has its meaning only inside the function; select less",
                ));
            }
        }
        if value.called().is_some() && value.unwrapped().access().is_some()
            || effects::may_short_circuit(value) && value.accessed().is_some()
        {
            return Err(refusal(
                Code::NotApplicable,
                value,
                "is a part of a chain; select its receiver or all of it",
            ));
        }
        mover.require_unspelled(value)?;
        mover.require_useful_result(value)?;
        let body = self.function.body.unwrap_or(value);
        let (lead, footprint) = (LeadUp::within(mover.types, body, value), mover.effects.of(value));
        self.is_steady = footprint.may_be_skipped() && mover.effects.changeable(&footprint).is_none();
        let exits = body.own_code().any(|inner| {
            inner.end() <= value.start()
                && matches!(inner.kind(), AstKind::ReturnStatement(_) | AstKind::ThrowStatement(_))
        });
        // A test before it may be just what keeps it from failing.
        let may_fail = footprint.failure != crate::analysis::evaluation::Failure::Never
            || !self.own.is_empty() && !value.is_name();
        let runs_later = self.function.is_generator
            || self.function.is_async && !self.as_default && may_fail
            || function.parent().has_decorator();
        if (exits || !lead.guards.is_empty()) && may_fail
            || runs_later && (!footprint.may_be_skipped() || mover.effects.changeable(&footprint).is_some())
        {
            refusal(
                Code::EvaluationOrder,
                value,
                "is not evaluated at once in every call, and may fail or differ there",
            )
            .unless_accepted()?;
        }
        mover.require_no_narrowing(value)?;
        let holder = value.grouped().parent();
        let compared = match holder.kind() {
            AstKind::BinaryExpression(test) if test.operator.is_equality() => {
                holder.children().find(|other| !other.holds(value))
            }
            AstKind::SwitchCase(_) => holder.parent().children().next(),
            _ => None,
        };
        let is_tag = |other: &Node<'p>| {
            mover.types.alternatives(mover.types.of_node(*other)).into_iter().any(|option| {
                mover.types.literal_of(option).is_some()
                    || mover.types.is_opaque(option) && !mover.types.is_top(option)
            })
        };
        if compared
            .is_some_and(|other| (is_tag(&other) || value.is_nullish()) && !value.module.is_javascript())
        {
            return Err(refusal(
                Code::NotApplicable,
                value,
                "tells the compiler which case this is, which a parameter would not",
            ));
        }
        mover.sink(value, &[Use { node: value, lead }])
    }

    /// The expression for the code at `at`, with `given` in the place of the function's own names.
    fn spelled(
        &self,
        cx: &Context<'p>,
        importer: &mut Importer<'p>,
        at: Node<'p>,
        given: Vec<(Node<'p>, Phrase)>,
    ) -> Result<String, Refusal> {
        Mover::borrowing(&cx.types, importer, |mover| {
            let (mut copy, own) = (
                Patch::bound_for(self.value.module, at.module),
                self.own.iter().map(|own| own.0).collect::<Vec<_>>(),
            );
            mover.transplant_except(&mut copy, self.value, self.value, at, &own)?;
            given.into_iter().for_each(|(name, phrase)| copy.replace(name, phrase));
            Ok(copy
                .phrase(self.value)
                .item()
                .reindented("", at.module.source.indentation(at.start()))
                .to_string())
        })
    }
}

impl<'p> Supplier<'p> for Introduced<'p> {
    fn is_alike_everywhere(&self) -> bool {
        self.as_default || self.own.is_empty() && self.is_steady
    }

    fn value(&self, cx: &Context<'p>, importer: &mut Importer<'p>, at: Node<'p>) -> Result<String, Refusal> {
        self.spelled(cx, importer, at, Vec::new())
    }

    fn annotation(
        &self,
        cx: &Context<'p>,
        importer: &mut Importer<'p>,
        function: Node<'p>,
    ) -> Result<String, Refusal> {
        let at = function.header().map_or(function, |header| function.to(header.parameters.node_id()));
        Mover::borrowing(&cx.types, importer, |mover| {
            let (types, value) = (mover.types, self.value);
            let needs_context = mover.dependence(value, true) != crate::rewrite::typescript::Dependence::None
                || mover.needs_literals(value)
                || value.is_empty_list();
            let own =
                if needs_context { types.expected(value) } else { Some(types.widen(types.of_node(value))) };
            let own = own
                .filter(|&ty| !needs_context || mover.has_fixed_context(value) && !mover.has_any(ty))
                .or_else(|| value.is_literal().then(|| types.regular(types.of_node(value))));
            let spelled = own.filter(|&ty| !mover.has_any(ty)).and_then(|ty| mover.spell(ty, at));
            spelled.map(|code| code.to_string()).ok_or_else(|| {
                refusal(
                    Code::NotApplicable,
                    value,
                    "has a type that cannot be written for the parameter; give it a typed constant first",
                )
            })
        })
    }

    fn argument(
        &self,
        cx: &Context<'p>,
        importer: &mut Importer<'p>,
        call: Node<'p>,
        arguments: &[Node<'p>],
    ) -> Result<Vec<Piece>, Refusal> {
        let (effects, mut given) = (Effects::new(&cx.types), Vec::new());
        let mut footprint = effects.of(self.value);
        let is_plain = arguments.len() == call.arguments().len()
            && arguments.iter().all(|argument| argument.kind().as_spread_element().is_none());
        for &(name, position) in &self.own {
            let binder = position.map(|index| self.function.binders()[index]);
            let argument = match position {
                Some(index) => arguments.get(index).copied(),
                None => call
                    .callee()
                    .and_then(|callee| callee.bare().access())
                    .filter(|access| !access.is_optional && access.object.kind().as_super().is_none())
                    .map(|access| access.object),
            };
            let takes_default = |value: &Node<'p>| {
                binder.is_some_and(|own| own.value.is_some())
                    && cx.types.may_be_nullish(cx.types.of_node(*value))
            };
            // With a narrower type than the parameter's, the expression might not compile.
            let has_same_type = |value: &Node<'p>| {
                position.is_none()
                    || call.module.is_javascript()
                    || cx.types.widen(cx.types.of_node(*value)) == cx.types.of_node(name)
                        && !(value.is_literal()
                            && name
                                .parent()
                                .kind()
                                .as_binary_expression()
                                .is_some_and(|test| test.operator.is_equality()))
            };
            let is_steady = |value: &Node<'p>| {
                (value.dotted_path().is_some() || value.is_this() || value.is_literal())
                    && effects.of(*value).may_be_skipped()
                    && !takes_default(value)
                    && has_same_type(value)
            };
            let argument = argument
                .map(Node::bare)
                .filter(|value| is_plain && name.frame() == self.value.frame() && is_steady(value))
                .ok_or_else(|| super::unrepeatable(name.text(), call.place()))?;
            footprint.add(&effects.of(argument));
            given.push((name, Phrase::new(argument.text(), Level::of(argument))));
        }
        if let Some(other) = arguments.iter().find(|&&argument| {
            effects.hazard(&effects.of(argument), &footprint, jumps::is_protected(argument)).is_some()
        }) {
            refusal(
                Code::EvaluationOrder,
                *other,
                "and the new argument may affect each other; give this one a variable first",
            )
            .unless_accepted()?;
        }
        Ok(vec![Piece::Text(self.spelled(cx, importer, call, given)?)])
    }
}
