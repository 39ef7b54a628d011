//! Turns the body into one expression, or into statements in which a `return` has become what the caller does.

use oxc_ast::AstKind;

use super::expansion::Expansion;
use crate::analysis::flow::Jump;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Lines, Patch, Room, dialect, extent, refusal, unfold};
use crate::text::{Snippet, TextLen, TextRange};
use crate::typescript::flow::jumps;
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, Spanned, layout, names};

impl<'p> Expansion<'_, '_, 'p> {
    /// `None` if the body has to stay statements.
    pub(super) fn as_expression(&self) -> Result<Option<Phrase>, Refusal> {
        let body = self.callee.body;
        if body.is_arrow_body() {
            return self.result(body, true).map(Some);
        }
        let (statements, is_passed_on) = (body.statements(), self.is_discarded() || self.is_returned());
        let kept = statements.iter().flat_map(|it| it.own_code()).filter(|it| it.is_expression());
        let kept: Vec<_> = kept.map(Spanned::range).collect();
        let loses_comments = !layout::keeps_comments(body, &kept);
        if !is_foldable(&statements)
            || is_passed_on && self.is_tidy && (loses_comments || self.callee.function.results().len() > 1)
        {
            return Ok(None);
        }
        self.folded(&statements, true)
    }

    pub(super) fn as_statements(&mut self, patch: &mut Patch<'p>, room: Room<'p>) -> Result<(), Refusal> {
        let (mover, body, slot) = (self.mover, self.callee.body, self.slot);
        let (statements, returns): (_, Vec<_>) =
            (body.statements(), self.callee.function.return_statements().collect());
        let is_whole = room.anchor == slot.grouped() || room.anchor == slot.grouped().parent();
        let mut lines = mover.make_way(patch, room, slot, mover.effects.of(slot), &mut self.names)?;
        lines.extend(self.prelude.clone());
        if self.is_returned() && is_whole {
            for value in returns.iter().filter_map(|it| it.operand()) {
                let result = self.result(value, false)?;
                self.copy.write_text(value, result.returned());
            }
            lines.push(self.indented(self.copy.code(inside(body))));
            let is_last = room.anchor.is_arrow_body()
                || jumps::implied_after(room.anchor).is_some_and(|it| it.0 == Jump::Return);
            if !jumps::never_ends(body) && !is_last {
                lines.statement("return");
            }
            room.replace(patch, lines);
            return Ok(());
        }
        let is_discarded = self.is_discarded() && is_whole;
        if let ([only], Some(value), false) =
            (&returns[..], returns.first().and_then(|it| it.operand()), is_discarded)
            && statements.last() == Some(only)
        {
            lines.push(
                self.indented(
                    self.copy
                        .code(body.module.source.trimmed(TextRange::new(inside(body).start(), only.start()))),
                ),
            );
            self.put(patch, self.result(value, true)?);
            room.insert(patch, lines);
            return Ok(());
        }
        let variable = (!is_discarded && !returns.iter().all(|it| it.operand().is_none()))
            .then(|| self.fresh_beside_locals("result"));
        if let Some(name) = &variable {
            let ty = self.is_typed().then(|| self.spell(mover.types.of_node(slot), slot)).transpose()?;
            lines.statement(dialect::declaration("let", name.as_str(), ty, slot.module));
        } else if !is_discarded && self.is_typed() && !mover.is_indifferent(slot) {
            return Err(refusal(Code::NotApplicable, slot, "has no value to put in its place"));
        }
        let label = (!is_structured(&statements))
            .then(|| names::unused_name("inlined", &[slot.frame().text(), body.text()].concat()));
        for &statement in &returns {
            self.replace_return(statement, variable.as_deref(), label.as_deref())?;
        }
        let code = if label.is_some() {
            self.verbatim(inside(body))
        } else {
            self.branches(&statements, inside(body))
        };
        match label {
            Some(label) => lines.push(Snippet::from(format!("{label}: ")).then(code.block())),
            None => lines.extend(code),
        }
        if is_discarded {
            room.replace(patch, lines);
        } else {
            self.put(patch, Phrase::name(variable.as_deref().unwrap_or("undefined")));
            room.insert(patch, lines);
        }
        Ok(())
    }

    /// Whether the host returns what the call does.
    fn is_returned(&self) -> bool {
        let whole = self.slot.grouped();
        let is_plain = whole.frame().callable().is_some_and(|function| !function.is_async)
            || self.callee.function.is_async
            || !self.callee.function.results().into_iter().any(jumps::is_protected);
        is_plain && (whole.is_arrow_body() || matches!(whole.parent().kind(), AstKind::ReturnStatement(_)))
    }

    fn folded(&self, statements: &[Node<'p>], is_whole: bool) -> Result<Option<Phrase>, Refusal> {
        let Some((first, rest)) = statements.split_first() else { return Ok(None) };
        let Some(branching) = first.kind().as_if_statement() else {
            return match first.kind() {
                AstKind::BlockStatement(_) => self.folded(&first.statements(), false),
                _ => first.operand().map(|it| self.result(it, is_whole)).transpose(),
            };
        };
        let alternate: Vec<_> = branching.alternate.iter().map(|it| first.to(it.node_id())).collect();
        let yes = self.folded(&[first.to(branching.consequent.node_id())], false)?;
        let no = self.folded(if alternate.is_empty() { rest } else { &alternate }, false)?;
        let test = self.copy.phrase(first.of(&branching.test)).at_least(Level::Coalesce);
        Ok(yes.zip(no).map(|(yes, no)| {
            Phrase::new(
                test.then(" ? ").then(yes.at_least(Level::Cast)).then(" : ").then(no.item()),
                Level::Conditional,
            )
        }))
    }

    fn replace_return(
        &mut self,
        statement: Node<'p>,
        variable: Option<&str>,
        label: Option<&str>,
    ) -> Result<(), Refusal> {
        let mut lines = self.mover.lines(self.site.call.module);
        match (statement.operand(), variable) {
            (Some(value), Some(name)) => {
                let phrase = if self.callee.function.is_async {
                    self.result(value, false)?
                } else {
                    self.copy.phrase(value)
                };
                lines.statement(Snippet::from(format!("{name} = ")).then(phrase.item()));
            }
            (Some(value), None)
                if !self.mover.effects.of(value).may_be_skipped() || self.callee.function.is_async =>
            {
                lines.statement(self.result(value, false)?.statement());
            }
            _ => {}
        }
        if let Some(label) =
            label.filter(|_| jumps::implied_after(statement).is_none_or(|it| it.0 != Jump::Return))
        {
            lines.statement(format!("break {label}"));
        }
        let (source, range) = (&statement.module.source, extent(statement));
        if !statement.is_listed() {
            Room { anchor: statement }.replace(&mut self.copy, lines);
        } else if lines.is_empty() && statement.parent() != self.callee.body {
            self.copy.write_text(
                range.cover_offset(
                    source.trimmed(TextRange::new(statement.parent().start(), range.start())).end(),
                ),
                "",
            );
        } else {
            self.copy.write_text(range, lines.instead_of(statement));
        }
        Ok(())
    }

    /// The code of `range`, with what follows each `if` that returns as its `else`.
    fn branches(&self, statements: &[Node<'p>], range: TextRange) -> Lines<'p> {
        let source = &self.callee.body.module.source;
        let guard = statements.iter().position(|it| has_return(*it)).filter(|it| it + 1 < statements.len());
        let Some((index, branching)) =
            guard.and_then(|it| Some((it, statements[it].kind().as_if_statement()?)))
        else {
            return self.verbatim(range);
        };
        let (guard, consequent) = (statements[index], statements[index].to(branching.consequent.node_id()));
        let rest = self.branches(
            &statements[index + 1..],
            source.trimmed(TextRange::new(extent(guard).end(), range.end())),
        );
        let mut lines = self.verbatim(source.trimmed(TextRange::new(range.start(), guard.start())));
        let (test, taken) = (guard.of(&branching.test), self.indented(self.copy.code(guard)));
        let is_bare = consequent.statements().first().copied().unwrap_or(consequent);
        if is_bare.kind().as_return_statement().is_some_and(|it| it.argument.is_none())
            && !guard.has_comments()
        {
            lines.push(
                Snippet::from("if (")
                    .then(unfold::negated(&self.copy, test).code)
                    .then(") ")
                    .then(rest.block()),
            );
        } else {
            let gap = if consequent.kind().as_block_statement().is_some() { " " } else { "\n" };
            lines.push(taken.then(gap).then("else ").then(rest.block()));
        }
        lines
    }

    fn verbatim(&self, range: TextRange) -> Lines<'p> {
        let (mut lines, code) = (self.mover.lines(self.site.call.module), self.copy.code(range));
        lines.push(self.indented(code.slice(TextRange::up_to(code.to_string().trim_end().text_len()))));
        lines
    }
}

/// What stands between the braces.
fn inside(body: Node<'_>) -> TextRange {
    body.module.source.trimmed(body.range().add_start(1.into()).sub_end(1.into()))
}

fn has_return(statement: Node<'_>) -> bool {
    statement.own_code().any(|inner| matches!(inner.kind(), AstKind::ReturnStatement(_)))
}

/// Whether it is nothing but tests and returned values.
fn is_foldable(statements: &[Node<'_>]) -> bool {
    let Some((first, rest)) = statements.split_first() else { return false };
    match first.kind() {
        AstKind::ReturnStatement(it) => it.argument.is_some() && rest.is_empty(),
        AstKind::BlockStatement(_) => rest.is_empty() && is_foldable(&first.statements()),
        AstKind::IfStatement(it) => {
            first.children().skip(1).all(|child| is_foldable(&[child]))
                && if it.alternate.is_some() { rest.is_empty() } else { is_foldable(rest) }
        }
        _ => false,
    }
}

/// Whether each `return` ends the body, or ends an `if` at its top after which the rest can be the `else`.
fn is_structured(statements: &[Node<'_>]) -> bool {
    let ends = |outer: Node<'_>, it: Node<'_>| {
        it.upward().take_while(|it| *it != outer).all(|it| match it.parent().kind() {
            AstKind::BlockStatement(_) => it.parent().statements().last() == Some(&it),
            AstKind::TryStatement(own) => own.finalizer.as_ref().is_none_or(|last| last.node_id() != it.id),
            kind => matches!(kind, AstKind::IfStatement(_) | AstKind::CatchClause(_)),
        })
    };
    let is_hoisted = |it: &Node<'_>| it.is_function();
    let has_early = statements.iter().rev().skip(1).any(|statement| has_return(*statement));
    !(has_early && statements.iter().any(is_hoisted))
        && statements.iter().enumerate().all(|(index, &statement)| {
            let is_guard = statement.kind().as_if_statement().is_some_and(|branching| {
                branching.alternate.is_none()
                    && jumps::never_ends(statement.to(branching.consequent.node_id()))
                    && statement.to(branching.consequent.node_id()).kind().as_if_statement().is_none()
            });
            let mut returns =
                statement.own_code().filter(|inner| matches!(inner.kind(), AstKind::ReturnStatement(_)));
            returns.all(|it| ends(statement, it) && (is_guard || index + 1 == statements.len()))
        })
}
