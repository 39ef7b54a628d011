//! Binds the expression before its statement. Behind a condition or in a loop's header, the statement is unfolded
//! first; where that is not possible, the variable is assigned in place.

mod constant;
mod repeats;

use oxc_ast::AstKind;

use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor, require_intact};
use crate::plan::ExtractVariable;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{
    Dependence, Mover, Names, Patch, Room, dialect, refusal, room, selection, unfold,
    without_leading_comments,
};
use crate::text::{Snippet, TextRange};
use crate::typescript::Space;
use crate::typescript::effects::{self, LeadUp, callees, typed};
use crate::typescript::flow::narrowing::{FactKind, Path};
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, Spanned};

struct Extraction<'a, 't, 'p> {
    mover: &'a Mover<'t, 'p>,
    value: Node<'p>,
    room: Room<'p>,
    name: &'a str,
}

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &ExtractVariable) -> Result<(), Refusal> {
    let ((module, range), name) = (super::selected(cx, step)?, step.variable_name.as_str());
    require_intact(module, range)?;
    let selected = selection::expression_at(module, range).ok_or_else(|| {
        Refusal::new(Code::InvalidSelection, "the selection is not one whole expression")
            .at(module.place(range))
    })?;
    selection::require_value(selected)?;
    room::require_unsuppressed(selected)?;
    require_intact(module, selected.frame().range())?;

    let types = cx.types.clone();
    let (mover, mut patch) = (Mover::new(&types), Patch::new(module));
    let value = with_its_cast(&mover, selected);
    let binder = value.wrapped().parent().binder().filter(|binder| {
        binder.pattern.text() == name && cx.round() > 0 && cx.is_new(&binder.pattern.place())
    });
    if step.scope.is_some_and(|home| home != crate::plan::Scope::Local) {
        return constant::extract(cx, step, mover, value);
    } else if let Some(binder) = binder {
        for repeat in repeats::after(&mover, binder.node, value, name) {
            patch.replace(repeat, Phrase::name(name));
        }
        patch.write(&mut cx.draft.change);
        return Ok(());
    } else if !step.duplicates
        && cx.round() == 0
        && let Some(room) = Room::around(value)
    {
        crate::atoms::extract_function::warn_of_repeats(
            cx,
            repeats::after(&mover, room.anchor, value, name).len(),
        );
    }
    mover.require_unspelled(value)?;
    mover.require_useful_result(value)?;
    let room = Room::around(value).map_or_else(|| room_outside(&mover, value), Ok)?;
    require_free(room, value, name)?;
    mover.require_no_global(room.anchor, name)?;
    mover.require_tested_function_used(value, value.range(), |branch| {
        branch != room.anchor && branch.holds(room.anchor)
    })?;
    mover.ask_about_eval(room.anchor.parent(), Some(name));
    let extraction = Extraction { mover: &mover, value, room, name };
    let refusal = mover.attempt(&mut patch, |patch| extraction.hoist(patch)).err();
    match refusal {
        // Equal code is looked for once the variable stands.
        None => cx.draft.runs_again = step.duplicates,
        Some(_) if unfold::once(&mover, &mut patch, room, value) => cx.draft.runs_again = true,
        Some(refusal)
            if !matches!(refusal.code, Code::EvaluationOrder | Code::RepeatedEffect | Code::UnboundName) =>
        {
            return Err(refusal);
        }
        Some(refusal) if cx.program.config(module).is_on("noUnusedLocals") => return Err(refusal),
        Some(refusal) => {
            extraction.assign_in_place(&mut patch).map_err(|_| refusal)?;
            cx.draft.warnings.push(format!(
                "{} cannot run before its statement, so `{name}` is assigned in place",
                value.excerpt()
            ));
        }
    }
    patch.write(&mut cx.draft.change);
    mover.importer.into_inner().finish(&mut cx.draft.change);
    Ok(())
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let selected =
        selection::expression_at(cursor.module, cursor.range).filter(|it| !it.is_name() && !it.is_this());
    let value = selected.filter(|it| selection::require_value(*it).is_ok());
    let offer = value.map(|it| {
        super::offer(
            cursor,
            it.range(),
            Names::beside(it.frame().statements().pop().unwrap_or(it.frame())).for_value(it),
        )
    });
    offer.into_iter().collect()
}

impl<'p> Extraction<'_, '_, 'p> {
    fn hoist(&self, patch: &mut Patch<'p>) -> Result<(), Refusal> {
        let Self { mover, value, room, name } = *self;
        let mut lines = mover.lines(value.module);
        let is_guarded = !LeadUp::within(mover.types, room.anchor, value).guards.is_empty();
        if Room::around(value).is_some() && !(is_guarded && mover.may_run_anyway(room, value)) {
            let mut names = mover.names_beside(room.anchor);
            names.reserve(name);
            lines = mover.make_way(patch, room, value, mover.effects.of(value), &mut names)?;
        }
        let binding = self.receiver_binding()?;
        self.continue_chain(patch)?;
        lines.statement(mover.bind(patch, room, value, name)?.then(binding));
        match value.grouped().parent().kind() {
            AstKind::ExpressionStatement(_) if value.grouped().parent() == room.anchor => {
                room.replace(patch, lines)
            }
            _ => room.insert(patch, lines),
        }
        Ok(())
    }

    fn assign_in_place(&self, patch: &mut Patch<'p>) -> Result<(), Refusal> {
        let Self { mover, value, room, name } = *self;
        let binding = self.receiver_binding()?;
        self.continue_chain(patch)?;
        let annotation = mover.keep_context(patch, value, false, room.anchor)?;
        // An assignment narrows as its value does.
        let is_tested = |it: Node<'p>| it.range() == value.range() || value.holds(it);
        mover.keep_narrowing(patch, room, value, "", |reference, fact| {
            !reference.holds(value)
                && is_tested(fact.alias.unwrap_or(fact.test))
                && fact.kind != FactKind::Assigned
        })?;
        let assigned = Snippet::from(format!("{name} = "))
            .then(patch.take(value, Phrase::name(name)).item())
            .then(binding);
        patch.replace(value, Phrase::new(assigned.parenthesized(), Level::Primary));
        let mut lines = mover.lines(value.module);
        lines.statement(dialect::declaration("let", name, annotation, value.module));
        room.insert(patch, lines);
        Ok(())
    }

    /// `.bind(receiver)` for a method that is called.
    fn receiver_binding(&self) -> Result<Snippet, Refusal> {
        let method = self.value.unwrapped();
        let (Some(access), Some(call)) = (method.access(), self.value.called()) else {
            return Ok(Snippet::new());
        };
        let is_super = matches!(access.object.kind(), AstKind::Super(_));
        if typed::qualified(self.mover.program, method).is_some()
            || callees::global_path(access.object).is_some_and(|it| it == "Math")
            || matches!(call.kind(), AstKind::NewExpression(_))
        {
            Ok(Snippet::new())
        } else if method == self.value
            && !effects::may_short_circuit(call)
            && !matches!(access.name, Some("call" | "apply" | "bind"))
            && (is_super || Path::of(access.object).is_some())
        {
            Ok(Snippet::from(".bind(")
                .then(if is_super { "this".into() } else { method.module.copy(access.object) })
                .then(")"))
        } else {
            Err(refusal(
                Code::NotApplicable,
                method,
                "is a method, which would lose its `this`; extract its receiver or the whole call",
            ))
        }
    }

    /// Where the value ends in the middle of an optional chain, the rest must still be skipped.
    fn continue_chain(&self, patch: &mut Patch<'p>) -> Result<(), Refusal> {
        let (value, next) = (self.value, self.value.parent());
        let is_cut = effects::may_short_circuit(value)
            && next.start() == value.start()
            && effects::may_short_circuit(next);
        let gap = TextRange::new(value.end(), next.end());
        let rest = without_leading_comments(value.module.text(gap));
        let at = gap.end() - crate::text::offset(rest.len());
        match rest.chars().next() {
            _ if !is_cut => {}
            Some('?') => {}
            Some('.') => patch.write_text(TextRange::at(at, 1.into()), "?."),
            Some('[' | '(') => patch.write_text(TextRange::at(at, 1.into()), format!("?.{}", &rest[..1])),
            _ => {
                return Err(refusal(
                    Code::NotApplicable,
                    value,
                    "ends in the middle of an optional chain; select the whole chain",
                ));
            }
        }
        Ok(())
    }
}

/// A cast goes along where it gives the expression its type.
fn with_its_cast<'p>(mover: &Mover<'_, 'p>, value: Node<'p>) -> Node<'p> {
    let parent = value.grouped().parent();
    let is_cast = matches!(
        parent.kind(),
        AstKind::TSAsExpression(_) | AstKind::TSTypeAssertion(_) | AstKind::TSSatisfiesExpression(_)
    );
    let needs_it = || {
        parent.is_const_cast()
            || !parent.is_cast_to_top() && mover.dependence(value, false) != Dependence::None
    };
    if is_cast && needs_it() { parent } else { value }
}

/// A default or a field has no statements around it, so only a constant can leave it.
fn room_outside<'p>(mover: &Mover<'_, 'p>, value: Node<'p>) -> Result<Room<'p>, Refusal> {
    let room = value.ancestors().find_map(Room::around);
    let is_outer = |room: &Room<'p>, it: Node<'p>| {
        !it.depends_on_call()
            && it
                .symbol()
                .is_none_or(|it| !it.is_reassigned() && it.place().range.end() <= room.anchor.start())
    };
    let footprint = mover.effects.of(value);
    let is_constant = footprint.may_be_skipped()
        && mover.effects.changeable(&footprint).is_none()
        && !mover.effects.is_fresh(value);
    room.filter(|room| is_constant && value.descendants().all(|it| is_outer(room, it))).ok_or_else(|| {
        refusal(Code::RepeatedEffect, value, "is evaluated anew for each call or instance, where no statement can stand; extract a function instead")
    })
}

fn require_free(room: Room<'_>, value: Node<'_>, name: &str) -> Result<(), Refusal> {
    let (module, anchor) = (value.module, room.anchor);
    let block = if anchor.is_listed() {
        anchor.ancestors().find(|it| it.kind().as_switch_case().is_none())
    } else {
        None
    };
    let block = block.unwrap_or(anchor);
    let scope = module.scopes.scope_at(anchor.start());
    let own = module.scopes.binding(scope, name).filter(|_| anchor.is_listed() || anchor.is_arrow_body());
    let parameter = block
        .parent()
        .kind()
        .as_catch_clause()
        .and_then(|_| module.scopes.lookup_at(block.start(), name, Space::VALUE));
    let between = module
        .scopes
        .lookup_at(value.start(), name, Space::VALUE)
        .filter(|it| anchor.range().contains_range(module.symbol(*it).place().range));
    if let Some(other) = own
        .or(between)
        .or(parameter.filter(|it| block.parent().range().contains_range(module.symbol(*it).place().range)))
    {
        let message = format!("`{name}` is already declared here; choose another name");
        return Err(Refusal::new(Code::NameCollision, message).at(module.symbol(other).place()));
    }
    let is_inner = |id| block.range().contains_range(module.scopes.scope(module.symbol(id).scope()).range);
    let mut namesakes =
        module.scopes.occurrences_in(block.range()).iter().filter(|it| module.text(it.range) == name);
    namesakes.find(|it| it.space.meets(Space::VALUE) && !it.symbol.is_some_and(is_inner)).map_or(
        Ok(()),
        |hidden| {
            let message = format!("a new `{name}` would hide the one that is used here; choose another name");
            Err(Refusal::new(Code::NameCapture, message).at(module.place(hidden.range)))
        },
    )
}
