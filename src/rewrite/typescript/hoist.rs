//! Moves an evaluation up, into a constant before its statement.

use oxc_ast::AstKind;

use super::{Breadth, Lines, Mover, Names, Patch, Room, concerned, dialect, refusal};
use crate::report::{Code, Refusal};
use crate::text::{Snippet, TextLen, TextRange, TextSize};
use crate::typescript::effects::{self, Earlier, Footprint, GuardKind, Hazard, LeadUp, callees};
use crate::typescript::flow::jumps;
use crate::typescript::flow::narrowing::{self, Fact, FactKind, Path};

use crate::typescript::syntax::precedence::Phrase;
use crate::typescript::syntax::{Node, Spanned};

impl<'p> Mover<'_, 'p> {
    /// Makes it safe to run `moved`, which `code` does now, before the room's anchor. The operands that it must not
    /// overtake get constants, whose declarations are the answer.
    pub(crate) fn make_way(
        &self,
        patch: &mut Patch<'p>,
        room: Room<'p>,
        code: Node<'p>,
        mut moved: Footprint<'p>,
        names: &mut Names<'p>,
    ) -> Result<Lines<'p>, Refusal> {
        let lead = LeadUp::within(self.types, room.anchor, code);
        if let Some(guard) = lead.guards.first() {
            let (kind, problem) = match guard.kind {
                GuardKind::Conditional => (Code::EvaluationOrder, "runs only under a condition"),
                _ => (Code::RepeatedEffect, "may run more than once"),
            };
            let problem = format!(
                "{problem}, so it cannot move before its statement; give it a statement of its own first"
            );
            return Err(refusal(kind, code, problem).related(guard.node.place(), "this decides"));
        }
        self.require_visible(code, room.anchor)?;
        let (mut spilled, mut pending) = (Vec::new(), lead.earlier);
        while let Some(earlier) = pending.pop() {
            let (node, footprint) = (earlier.node(), self.effects.of_earlier(earlier));
            let Some(hazard) = self.effects.hazard(&moved, &footprint, jumps::is_protected(code)) else {
                continue;
            };
            let is_method = node.unwrapped().access().is_some() && node.called().is_some();
            // A method in a constant would lose its `this`, and a link of a `?.` chain would no longer be skipped.
            let is_spillable = node.is_expression()
                && matches!(earlier, Earlier::Ran(_))
                && !is_method
                && !effects::may_short_circuit(node);
            let parts: Vec<_> = node.unwrapped().children().filter(|child| child.is_expression()).collect();
            // What cannot have a constant itself may still be made safe by constants for its operands.
            let is_holder = is_method
                || matches!(node.kind(), AstKind::ObjectProperty(_))
                || node.access().is_some() && !node.is_updated();
            if is_spillable {
                moved.add(&footprint);
                spilled.push(node);
            } else if is_holder && !self.is_reassigned_method(node, &moved) {
                pending.extend(parts.into_iter().map(Earlier::Ran));
            } else {
                return Err(overtaking(code, node, &hazard));
            }
        }
        let mut declarations = self.lines(code.module);
        for operand in spilled.into_iter().rev() {
            let name = names.for_value(operand);
            declarations.statement(self.bind(patch, room, operand.bare(), &name)?);
        }
        Ok(declarations)
    }

    /// Puts `name` in the place of `value`, and answers its declaration.
    pub(crate) fn bind(
        &self,
        patch: &mut Patch<'p>,
        room: Room<'p>,
        value: Node<'p>,
        name: &str,
    ) -> Result<Snippet, Refusal> {
        let annotation = match self.keep_context(patch, value, false, room.anchor)? {
            None if self.feeds_itself(value) => Some(self.spell_type_of(value, room.anchor).ok_or_else(|| {
                refusal(Code::NotApplicable, value, "depends on a variable that it is assigned to in a loop, so it needs a type that is not known")
            })?),
            // Without a type it would wait for elements to get one.
            None if value.is_empty_list() && self.is_checked(value.module) => Some("never[]".into()),
            annotation => annotation,
        };
        self.keep_narrowing(patch, room, value, name, |reference, fact| {
            let is_discriminant =
                fact.kind == FactKind::Discriminated && fact.subject.range() == value.range();
            // `a?.b()` tells that `a` is there only where it stands.
            let is_optional_call = fact.kind == FactKind::Present && fact.test.callee().is_some();
            annotation.is_none()
                && !is_optional_call
                && narrowing::is_constant(reference)
                && (value.holds(fact.test) || is_discriminant)
        })?;
        let declaration = dialect::declaration("const", name, annotation, value.module)
            .then(" = ")
            .then(patch.take(value, Phrase::name(name)).item());
        close_gap(patch, value.grouped());
        Ok(declaration)
    }

    /// Mends the references whose narrowing depends on `value`, which `name` is to stand for.
    pub(crate) fn keep_narrowing(
        &self,
        patch: &mut Patch<'p>,
        room: Room<'p>,
        value: Node<'p>,
        name: &str,
        survives: impl Fn(Node<'p>, &Fact<'p>) -> bool,
    ) -> Result<(), Refusal> {
        let is_moved = |fact: &Fact<'p>| {
            (value.holds(fact.alias.unwrap_or(fact.subject)) || fact.subject.holds(value))
                && !(fact.kind == FactKind::Assigned && value.holds(fact.test))
        };
        for reference in concerned(value.frame(), &[value])
            .into_iter()
            .filter(|it| it.end() >= value.end() && !value.holds(*it))
        {
            let mut lost = self.facts(reference);
            if !reference.holds(value) {
                lost.retain(|fact| is_moved(fact) && !survives(reference, fact));
            }
            let assertion = self.attempt(patch, |_| self.restoration(reference, lost.clone(), reference));
            // Where the narrowed reference starts with the same path, the new name can stand there and spare an
            // assertion.
            let twin = reference.descendants().find(|it| {
                it.start() == reference.start() && Path::of(*it).is_some_and(|it| Some(it) == Path::of(value))
            });
            let can_share = |it: &Node<'p>| {
                !reference.holds(value) && !name.is_empty() && self.is_unchanged_at(room, value, *it)
            };
            match twin
                .filter(|_| !matches!(assertion, Ok(None | Some(super::Assertion::Cast(_)))))
                .filter(can_share)
            {
                Some(twin) => patch.replace(twin, Phrase::name(name)),
                None => assertion?.map_or(Ok(()), |it| self.assert(patch, reference, it, reference))?,
            }
        }
        Ok(())
    }

    /// Whether `value`, which a condition guards, could as well run before its statement.
    pub(crate) fn may_run_anyway(&self, room: Room<'p>, value: Node<'p>) -> bool {
        let (lead, footprint) = (LeadUp::within(self.types, room.anchor, value), self.effects.of(value));
        let is_guarded = |reference: Node<'p>| {
            let mut facts = self.facts(reference);
            facts
                .retain(|fact| room.anchor.holds(fact.alias.unwrap_or(fact.test)) && !value.holds(fact.test));
            let is_needed =
                reference.is_name() && reference.symbol().is_none() || reference.accessed().is_some();
            is_needed && facts.iter().any(|fact| fact.kind != FactKind::Discriminated)
                || !self.effective(reference, facts).is_empty()
        };
        let exists = |object: Node<'p>| {
            let object = object.bare();
            let is_parameter =
                object.symbol().and_then(|symbol| symbol.own_binder()).is_some_and(|it| it.is_parameter());
            let is_declared = callees::meant(self.program, object).is_some_and(|it| {
                !it.flags().is_variable()
                    || it.is_top_level()
                        && it.flags().is_const_variable()
                        && self.breadth(object) == Breadth::Single
            });
            object.is_this() || is_declared || is_parameter && self.breadth(object) == Breadth::Single
        };
        let may_fail = |it: Node<'p>| {
            it.callee().is_some()
                || it.access().is_some_and(|access| !access.is_optional && !exists(access.object))
                || matches!(it.kind(), AstKind::SpreadElement(_))
                || it.kind().as_binary_expression().is_some_and(|binary| binary.operator.is_relational())
                || it.symbol().is_some_and(|symbol| symbol.place().range.start() > value.start())
        };
        !lead.repeats()
            && footprint.may_be_skipped()
            && !value.own_code().any(may_fail)
            && !narrowing::references(value).any(is_guarded)
            && self.require_visible(value, room.anchor).is_ok()
            && lead
                .earlier
                .iter()
                .all(|step| self.effects.hazard(&footprint, &self.effects.of_earlier(*step), false).is_none())
    }

    /// Refuses if `code` uses a variable that `anchor` declares.
    fn require_visible(&self, code: Node<'p>, anchor: Node<'p>) -> Result<(), Refusal> {
        let is_inner = |it: &Node<'p>| {
            let declaration = it.symbol().map(|symbol| symbol.place().range);
            let is_ready = it.frame() != code.frame() && anchor.kind().as_variable_declaration().is_some();
            declaration
                .is_some_and(|it| anchor.range().contains_range(it) && !code.range().contains_range(it))
                && !is_ready
        };
        code.descendants().find(is_inner).map_or(Ok(()), |name| {
            Err(refusal(
                Code::UnboundName,
                name,
                "is declared by this statement, so it cannot be used before it; split the statement first",
            ))
        })
    }

    fn is_reassigned_method(&self, callee: Node<'p>, moved: &Footprint<'p>) -> bool {
        let mut lookup = Footprint::default();
        let name = callee.unwrapped().access().and_then(|access| access.name).filter(|_| !callee.is_target());
        name.into_iter().for_each(|it| lookup.read(effects::State::Member(it.to_owned(), None)));
        self.effects.hazard(moved, &lookup, false).is_some()
    }

    /// Whether `later`, which spells the same as `value`, is sure to have the same value.
    fn is_unchanged_at(&self, room: Room<'p>, value: Node<'p>, later: Node<'p>) -> bool {
        let is_in_scope =
            room.anchor.holds(later) || room.anchor.is_listed() && room.anchor.parent().holds(later);
        let Some(lead) =
            LeadUp::after(self.types, value, later).filter(|_| is_in_scope && !later.is_target())
        else {
            return false;
        };
        let footprint = self.effects.of(value);
        let is_method = later.access().is_some() && later.called().is_some();
        !is_method && self.check_way(value, &footprint, &super::Use { node: later, lead }).is_ok()
    }

    /// Whether `value` reads a variable that a loop narrows by one of its own, whose type may depend on `value`.
    pub(crate) fn is_fed_by_loop(&self, value: Node<'p>) -> bool {
        let around = value.ancestors().take_while(|outer| !outer.is_frame());
        let Some(repeated) = around.filter(|it| it.is_loop()).last().filter(|it| self.is_checked(it.module))
        else {
            return false;
        };
        let is_inferred = |it: Node<'p>| {
            let binder = it.symbol().and_then(|symbol| symbol.binder());
            binder.is_some_and(|binder| {
                binder.written_type().is_none()
                    && repeated.holds(binder.node)
                    && binder.node.end() >= value.end()
            })
        };
        let feeds = |assignment: Node<'p>, reference: Node<'p>| {
            assignment.kind().as_assignment_expression().is_some_and(|it| {
                Path::of(assignment.to(it.left.node_id())) == Path::of(reference)
                    && assignment.of(&it.right).own_code().any(is_inferred)
            })
        };
        narrowing::references(value).any(|reference| {
            repeated.own_code().any(|inner| feeds(inner, reference))
                && !matches!(self.breadth(reference), Breadth::Single | Breadth::Any)
        })
    }

    /// In a loop, the compiler cannot infer a constant from a variable that is then narrowed by that constant.
    fn feeds_itself(&self, value: Node<'p>) -> bool {
        let mut around = value.ancestors().take_while(|outer| !outer.is_frame());
        let assigned = around
            .clone()
            .find_map(|it| Path::of(it.to(it.kind().as_assignment_expression()?.left.node_id())));
        let is_fed = |it: Node<'p>| {
            Path::of(it) == assigned && !matches!(self.breadth(it), Breadth::Single | Breadth::Any)
        };
        self.is_checked(value.module)
            && assigned.is_some()
            && around.any(Node::is_loop)
            && narrowing::references(value).any(is_fed)
    }
}

/// Tidies what is left around an expression that has become a name.
fn close_gap<'p>(patch: &mut Patch<'p>, slot: Node<'p>) {
    let parent = slot.parent();
    if parent.arguments() == [slot] && slot.text().contains('\n') {
        let text = &slot.module.source.text()[..slot.start().to_usize()];
        let before = TextRange::new(text.trim_end().text_len(), slot.start());
        let after = TextRange::new(slot.end(), parent.end() - TextSize::new(1));
        if text.trim_end().ends_with('(') && slot.module.text(after).trim_start_matches(',').trim().is_empty()
        {
            [before, after].into_iter().filter(|it| !it.is_empty()).for_each(|it| patch.write_text(it, ""));
        }
    } else if let (AstKind::SequenceExpression(_), Some(next)) =
        (parent.kind(), parent.children().find(|child| child.start() >= slot.end()))
    {
        // The compiler rejects an operand of a comma that does nothing.
        patch.write_text(TextRange::new(slot.start(), next.start()), "");
    }
}

fn overtaking(code: Node<'_>, earlier: Node<'_>, hazard: &Hazard<'_>) -> Refusal {
    let reason = match hazard {
        Hazard::Shared(state) => format!("may also touch {}", effects::described(state)),
        Hazard::Failure => "may throw".to_owned(),
    };
    let problem = format!("would run before code that {reason}; split the statement first");
    refusal(Code::EvaluationOrder, code, problem).related(earlier.place(), "this runs first now")
}
