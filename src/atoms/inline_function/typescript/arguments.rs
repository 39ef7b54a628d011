//! Puts each argument in the place of its parameter, or into a variable where behaviour or types need that.

use oxc_ast::AstKind;

use super::expansion::{Expansion, adopt, is_compared, is_in_equality, unspellable};
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Breadth, Dependence, Patch, Use, dialect, refusal};
use crate::text::Snippet;
use crate::typescript::effects::{Earlier, GuardKind, LeadUp, typed};
use crate::typescript::flow::narrowing::{self, Path};
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Binder, Node};
use crate::typescript::types::{Type, Verdict};

/// What a parameter, or `this`, is given.
struct Argument<'p> {
    /// At the call, or else the default. `None` for `undefined`.
    value: Option<Node<'p>>,
    phrase: Phrase,
    parameter: Option<Binder<'p>>,
    uses: Vec<Node<'p>>,
    /// The parameter's, at this call.
    ty: Type,
    /// The arguments that are evaluated after it.
    later: Vec<Node<'p>>,
}

impl<'p> Expansion<'_, '_, 'p> {
    pub(super) fn pass_arguments(&mut self, patch: &Patch<'p>) -> Result<(), Refusal> {
        let (types, call) = (self.mover.types, self.site.call);
        let parameters = self.callee.function.binders();
        let values: Vec<_> =
            call.arguments().into_iter().map(|it| if it.has_comments() { it } else { it.bare() }).collect();
        let defaults = |from: usize| parameters.iter().skip(from.max(values.len())).filter_map(|it| it.value);
        let later = |from: usize| values.iter().skip(from).copied().chain(defaults(from)).collect::<Vec<_>>();
        if let Some(receiver) = self.site.receiver.filter(|_| !self.site.is_on_this()) {
            let (uses, ty) = (self.callee.uses_of_call().collect(), self.mover.type_of_receiver(receiver));
            self.pass(Argument {
                value: Some(receiver),
                phrase: patch.phrase(receiver),
                parameter: None,
                uses,
                ty,
                later: later(0),
            })?;
        } else if let Some(member) =
            self.callee.uses_of_call().find(|it| it.is_this() && self.narrows_for_the_host(*it, *it))
        {
            return Err(refusal(
                Code::NotApplicable,
                member.parent(),
                "is tested by the caller too, and the compiler would mix the two up",
            ));
        }
        let declared = types.resolved_call(call).map(|it| types.parameters(&it)).unwrap_or_default();
        for (index, &parameter) in parameters.iter().enumerate() {
            let given =
                values.get(index).copied().filter(|value| parameter.value.is_none() || !is_undefined(*value));
            // Every parameter of JavaScript is optional, and only its type tells whether the body expects that.
            let mut ty = if parameter.is_rest || parameter.node.module.is_javascript() {
                declared.get(index).map(|it| it.ty)
            } else {
                types.parameter_at(&declared, index)
            }
            .unwrap_or(Type::UNRESOLVED);
            if let Some(default) = parameter.value {
                let is_defined = |it: Node<'p>| {
                    it.bare().is_literal()
                        || matches!(self.mover.breadth_of(types.of_node(it)), Breadth::Single)
                        || it.bare().is_function()
                };
                if given.is_some_and(|it| !is_defined(it) && !typed::is_boolean(types, it)) {
                    return Err(refusal(
                        Code::EvaluationOrder,
                        default,
                        "is a default that may or may not be needed",
                    ));
                }
                ty = types.filter(ty, &|it| it != Type::UNDEFINED);
            } else if parameter.is_optional {
                ty = types.or_undefined(ty);
            }
            let (value, phrase) = match (given, parameter.value) {
                _ if parameter.is_rest => {
                    let elements = values.iter().skip(index).map(|value| patch.phrase(*value).item());
                    values.iter().skip(index).for_each(|it| self.hoisted.add(&self.mover.effects.of(*it)));
                    (
                        None,
                        Phrase::new(
                            Snippet::from("[").then(Snippet::join(elements, ", ")).then("]"),
                            Level::Primary,
                        ),
                    )
                }
                (Some(value), _) => (Some(value), patch.phrase(value)),
                (None, Some(default)) => {
                    if values.iter().skip(index + 1).any(|value| !value.is_literal())
                        && !self.mover.effects.of(default).may_be_skipped()
                    {
                        refusal(Code::EvaluationOrder, default, "would run before the later arguments")
                            .unless_accepted()?;
                    }
                    adopt(self.mover, &mut self.copy, self.callee, self.site, default, true)?;
                    (Some(default), self.copy.phrase(default))
                }
                (None, None) => (None, Phrase::name("undefined")),
            };
            let uses = parameter
                .variable()
                .into_iter()
                .flat_map(|variable| variable.uses())
                .filter(|it| !it.is_in_type() || self.callee.body.holds(*it))
                .collect();
            self.pass(Argument {
                value,
                phrase,
                parameter: Some(parameter),
                uses,
                ty,
                later: later(index + 1),
            })?;
        }
        for &extra in values.iter().skip(parameters.len()).filter(|_| parameters.iter().all(|it| !it.is_rest))
        {
            self.run_for_effect(extra, patch.phrase(extra));
        }
        Ok(())
    }

    fn pass(&mut self, argument: Argument<'p>) -> Result<(), Refusal> {
        let is_pattern = argument.parameter.is_some_and(|it| it.variable().is_none());
        if argument.uses.is_empty() && !is_pattern && !argument.parameter.is_some_and(|it| it.is_rest) {
            argument.value.into_iter().for_each(|it| self.run_for_effect(it, argument.phrase.clone()));
            return Ok(());
        }
        let substitutes = if is_pattern { None } else { self.substitutes(&argument) };
        match substitutes {
            Some(substitutes) => {
                substitutes.into_iter().for_each(|(place, phrase)| self.copy.replace(place, phrase))
            }
            None => self.bind(argument)?,
        }
        Ok(())
    }

    fn run_for_effect(&mut self, value: Node<'p>, phrase: Phrase) {
        let footprint = self.mover.effects.of(value);
        if !footprint.may_be_skipped() {
            self.hoisted.add(&footprint);
            self.prelude.statement(phrase.statement());
        }
    }

    /// What to write at each use, unless the argument needs a variable.
    fn substitutes(&self, argument: &Argument<'p>) -> Option<Vec<(Node<'p>, Phrase)>> {
        let (mover, body) = (self.mover, self.callee.body);
        let is_plain_use = |it: &Node<'p>| {
            let is_tag = matches!(
                it.parent().kind(),
                AstKind::JSXOpeningElement(_)
                    | AstKind::JSXClosingElement(_)
                    | AstKind::JSXMemberExpression(_)
            );
            body.holds(*it) && !it.is_target() && !it.is_in_type() && !is_tag
        };
        if argument.parameter.is_some_and(|it| it.is_rest) || !argument.uses.iter().all(is_plain_use) {
            return None;
        }
        if let Some(value) = argument.value {
            let is_simple = value.is_literal() || Path::of(value.unwrapped()).is_some();
            let is_method = value.unwrapped().access().is_some()
                && typed::qualified(mover.program, value.unwrapped()).is_none();
            let is_bound =
                value.descendants().any(|inner| inner.depends_on_call() && !value.holds(inner.this_frame()));
            // A method that is called would gain a `this`, and `this` itself means another in an inner function.
            let is_displaced = |it: &Node<'p>| {
                is_method && it.called().is_some()
                    || is_bound && it.this_frame() != body.this_frame()
                    || self.is_tidy && value.bare().is_function() && it.called().is_some()
            };
            let lead = |node: Node<'p>| {
                let mut lead = LeadUp::within(mover.types, body, node);
                lead.earlier.splice(0..0, argument.later.iter().copied().map(Earlier::Ran));
                Use { node, lead }
            };
            let uses: Vec<_> = argument.uses.iter().copied().map(lead).collect();
            let is_default =
                self.callee.function.node.holds(value) && !value.is_literal() && !value.is_name();
            let is_wordy =
                self.is_tidy && !is_simple && (uses.len() > 1 || uses.iter().any(|it| it.lead.repeats()));
            if is_default
                || is_wordy
                || mover.is_fed_by_loop(value)
                || argument.uses.iter().any(is_displaced)
                || mover.sink(value, &uses).is_err()
            {
                return None;
            }
            // Inside a closure, the compiler forgets how a variable that may change was narrowed.
            let is_deferred = uses.iter().any(|usage| {
                usage.lead.repeats() && usage.node.frame() != self.callee.function.node
                    || usage.lead.guard(&[GuardKind::Deferred]).is_some()
            });
            let is_narrowed = |it: Node<'p>| {
                !narrowing::survives_closure(it, self.site.call)
                    && !mover.effective(it, mover.facts(it)).is_empty()
            };
            if is_deferred && narrowing::references(value).any(is_narrowed) {
                return None;
            }
        }
        argument.uses.iter().map(|&read| Some((read, self.typed_for(argument, read)?))).collect()
    }

    /// The argument as it can stand at `place`, with the type that the body relies on.
    fn typed_for(&self, argument: &Argument<'p>, place: Node<'p>) -> Option<Phrase> {
        let (mover, plain) = (self.mover, Some(argument.phrase.clone()));
        if !self.is_typed() {
            return plain;
        }
        let Some(value) = argument.value else {
            return plain.filter(|_| {
                place.grouped().passed().is_some() && mover.has_fixed_context(place)
                    || mover.takes_anything(place)
            });
        };
        let loss = mover.loss(value, false);
        let is_exact = loss == Dependence::None && mover.is_same(mover.types.of_node(value), argument.ty);
        let is_compared = is_compared(place);
        let longer = std::iter::once(place).chain(narrowing::longer_paths(place));
        let facts: Vec<_> = longer
            .filter(|it| !mover.is_indifferent(*it))
            .flat_map(|it| mover.effective(it, mover.facts(it)))
            .collect();
        // The body's tests of the parameter narrow the argument only if that is a path that the compiler tracks.
        let stays_narrowed = Path::of(value).is_some()
            && (place.frame() == self.callee.function.node
                || narrowing::survives_closure(value, self.site.call));
        if mover.trips_the_compiler(value, place)
            || self.narrows_for_the_host(place, value)
            || !(facts.is_empty() || is_exact && stays_narrowed)
        {
            return None;
        } else if is_exact {
            return plain;
        }
        let is_loose = [argument.ty, mover.types.of_node(value)]
            .iter()
            .any(|it| mover.types.is_opaque(mover.types.resolve(*it)))
            || mover.has_any(argument.ty);
        // A variable without an annotation, or a cast, would take on the argument's narrower type.
        let is_kept = place.grouped().parent().binder().is_some_and(|binder| binder.written_type().is_none())
            || place.grouped().parent().kind().as_ts_as_expression().is_some()
                && !mover.is_indifferent(place);
        let fits = match loss {
            _ if is_compared => {
                // The compiler rejects a comparison of types that have no value in common.
                let overlaps = |other: Node<'p>| {
                    let [own, other] = [value, other].map(|it| mover.types.of_node(it));
                    mover.types.assignable(own, other) == Verdict::Yes && !mover.types.is_opaque(other)
                        || mover.types.assignable(other, own) == Verdict::Yes
                };
                let mut others =
                    place.grouped().parent().children().filter(|child| !child.holds(place)).map(Node::bare);
                loss == Dependence::None
                    && others.all(|it| {
                        it.is_nullish()
                            || it.is_expression()
                                && (it.is_literal() || it.is_this() || it.access().is_some())
                                && overlaps(it)
                    })
            }
            Dependence::None if mover.is_indifferent(place) => true,
            Dependence::None if is_loose || is_kept => false,
            Dependence::None => {
                let is_widened = mover.has_type(value, argument.ty);
                is_widened
                    || mover.has_fixed_context(place) && !mover.may_have_excess_members(value, place)
                    || place.grouped().accessed().is_some()
                        && Path::of(value).is_some()
                        && mover.breadth_of(argument.ty) == Breadth::Single
                        && self.has_member(value, place.grouped())
            }
            _ => {
                mover.expects(place, mover.types.of_node(place))
                    && mover.is_same(mover.types.of_node(place), argument.ty)
            }
        };
        if fits {
            return plain;
        }
        // One cast reads better than a variable, and several do not.
        (argument.uses.len() == 1 || !self.is_tidy)
            .then(|| Some(self.cast(argument.phrase.clone(), mover.spell(argument.ty, self.site.call)?)))
            .flatten()
    }

    fn has_member(&self, value: Node<'p>, place: Node<'p>) -> bool {
        let types = self.mover.types;
        let name = place.accessed().and_then(|access| access.name);
        name.is_some_and(|name| {
            !place.parent().is_target()
                && self
                    .mover
                    .is_same(types.member(types.of_node(value), name), types.unnarrowed(place.parent()))
        })
    }

    /// Whether the body and the caller both test or assign one member of this object, so that each would narrow
    /// it for the other.
    fn narrows_for_the_host(&self, place: Node<'p>, object: Node<'p>) -> bool {
        let place = place.grouped();
        let is_told = |member: Node<'p>| member.is_target() || is_in_equality(member);
        let Some(name) =
            place.accessed().and_then(|it| it.name).filter(|_| self.is_typed() && is_told(place.parent()))
        else {
            return false;
        };
        let is_same = |it: Node<'p>| {
            it.access().is_some_and(|access| access.name == Some(name) && access.object.is_same_code(object))
        };
        let is_other_call = |it: Node<'p>| it.bare() != self.site.read && it.is_same_code(self.site.read);
        self.mover.breadth(place.parent()) == Breadth::Union
            && self
                .site
                .call
                .frame()
                .children()
                .flat_map(Node::own_code)
                .any(|it| is_same(it) && is_told(it) || is_other_call(it))
    }

    fn bind(&mut self, argument: Argument<'p>) -> Result<(), Refusal> {
        let (mover, mut phrase) = (self.mover, argument.phrase);
        let is_assigned = argument
            .parameter
            .is_some_and(|it| it.pattern.descendants().filter_map(Node::symbol).any(|it| it.is_reassigned()));
        let declared = match argument.parameter {
            Some(parameter) => {
                adopt(mover, &mut self.copy, self.callee, self.site, parameter.pattern, true)?;
                for symbol in parameter.pattern.own_code().filter(|it| !it.is_name()).filter_map(Node::symbol)
                {
                    self.rename_local(symbol);
                }
                self.copy.code(parameter.pattern)
            }
            None => {
                let name = self.fresh("self");
                argument.uses.iter().for_each(|read| self.copy.replace(*read, Phrase::name(&name)));
                name.into()
            }
        };
        let is_exact = argument.value.is_some_and(|it| {
            let is_widened = mover.has_type(it, argument.ty) && (is_assigned || !it.is_literal());
            mover.loss(it, false) == Dependence::None
                && !mover.is_fed_by_loop(it)
                && (is_widened || mover.is_same(mover.types.of_node(it), argument.ty))
        });
        let mut annotation = None;
        if self.is_typed() && !is_exact && argument.parameter.is_some() {
            let ty = mover
                .spell(argument.ty, self.site.call)
                .ok_or_else(|| unspellable(argument.parameter.map_or(self.site.call, |it| it.pattern)))?;
            // An annotation would let the compiler narrow a union to the argument, or to a member of it.
            let names = argument
                .parameter
                .into_iter()
                .flat_map(|it| it.pattern.own_code())
                .filter(|it| !it.is_name());
            let mut parts = names.filter_map(Node::symbol).map(|it| mover.types.of_symbol(it));
            let is_union = |ty: Type| mover.types.alternatives(ty).len() > 1;
            if is_union(argument.ty)
                || argument.parameter.is_some_and(|it| it.variable().is_none()) && parts.any(is_union)
            {
                phrase = self.cast(phrase, ty)
            } else {
                annotation = Some(ty)
            }
        }
        argument.value.into_iter().for_each(|it| self.hoisted.add(&mover.effects.of(it)));
        argument
            .parameter
            .filter(|it| it.variable().is_none())
            .into_iter()
            .for_each(|it| self.hoisted.add(&mover.effects.of(it.pattern)));
        let keyword = if is_assigned { "let" } else { "const" };
        self.prelude.statement(
            dialect::declaration(keyword, declared, annotation, self.site.call.module)
                .then(" = ")
                .then(phrase.item()),
        );
        Ok(())
    }
}

fn is_undefined(value: Node<'_>) -> bool {
    value.bare().is_nullish() && !matches!(value.bare().kind(), AstKind::NullLiteral(_))
}
