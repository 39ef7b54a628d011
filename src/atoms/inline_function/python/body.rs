//! Writes a body out for one call. What follows an early `return` moves into the branches that go on, and a
//! `return` in a loop becomes a `break` with an `else`.

use std::cell::RefCell;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, Expr, OperatorPrecedence, Stmt};

use super::expansion::Expansion;
use super::folding;
use crate::python::effects::Effects;
use crate::python::flow::exits::{self, has_return, leaves};
use crate::python::syntax::{layout, nodes, precedence};
use crate::report::{Code, Refusal};
use crate::rewrite::python::hoist;
use crate::text::{Ranged, Snippet, TextRange, TextSize};

/// Code of more lines than this is not written twice to get around an early `return`.
const LONGEST_REPEATED: usize = 4;

/// What a `return` becomes.
pub(super) enum Outlet {
    Return,
    Drop,
    Assign(Snippet),
}

pub(super) struct Writer<'w, 't, 'p> {
    expansion: &'w Expansion<'w, 'p>,
    effects: &'w Effects<'t, 'p>,
    outlet: Outlet,
    /// The statements written so far.
    written: RefCell<Vec<TextRange>>,
}

/// What comes after the last statement of a block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    /// The function ends, so the result is `None`.
    Function,
    /// More code, which a `return` skips by itself.
    Open,
    /// More of a loop, which a `return` has to break.
    Loop,
}

/// Lines at the left margin; a statement is one entry.
type Lines = Vec<Snippet>;

/// Where an `if` or an `elif` starts, its test and its block.
type Branch<'p> = (TextSize, &'p Expr, &'p [Stmt]);

impl<'w, 't, 'p> Writer<'w, 't, 'p> {
    pub(super) fn new(
        expansion: &'w Expansion<'w, 'p>,
        effects: &'w Effects<'t, 'p>,
        outlet: Outlet,
    ) -> Self {
        Self { expansion, effects, outlet, written: RefCell::default() }
    }

    /// The body as one expression, if it only chooses among results.
    pub(super) fn expression(&self, statements: &[&'p Stmt]) -> Option<Snippet> {
        let Some((first, rest)) = statements.split_first() else { return Some("None".into()) };
        match first {
            Stmt::Return(it) => {
                Some(it.value.as_ref().map_or_else(|| "None".into(), |it| self.expansion.value(it)))
            }
            _ if is_idle(first) => self.expression(rest),
            Stmt::If(choice) => {
                let (branches, otherwise) = self.branches(choice);
                let mut code = self.expression(&followed(otherwise, rest))?;
                for (_, test, body) in branches.into_iter().rev() {
                    let operand = |code| precedence::as_operand(code, OperatorPrecedence::Or);
                    let chosen = operand(self.expression(&followed(body, rest))?);
                    let other = precedence::as_operand(code, OperatorPrecedence::Lambda);
                    code = chosen
                        .then(" if ")
                        .then(operand(self.expansion.value(test)))
                        .then(" else ")
                        .then(other);
                }
                Some(code)
            }
            _ => None,
        }
    }

    pub(super) fn block(&self, statements: &[&'p Stmt], ending: Ending) -> Result<Lines, Refusal> {
        let mut lines = Lines::new();
        for (index, &statement) in statements.iter().enumerate() {
            let (alone, rest) = (std::slice::from_ref(statement), &statements[index + 1..]);
            self.note(statement)?;
            lines.extend(self.expansion.callee.leading(statement.start(), !lines.is_empty()));
            if let Stmt::Return(it) = statement {
                let result = self
                    .result(it.value.as_deref())
                    .map(|line| line.then(self.expansion.callee.trailing(it.end())));
                lines.extend(result.into_iter().chain((ending == Ending::Loop).then(|| "break".into())));
                return Ok(lines);
            }
            if has_return(alone) && ending == Ending::Function && !matches!(self.outlet, Outlet::Return) {
                lines.extend(self.absorbing(statement, rest)?);
                return Ok(lines);
            }
            if let Stmt::If(choice) = statement
                && let (branches, taken) = self.branches(choice)
                && branches.is_empty()
            {
                lines.extend(self.block(&followed(taken, rest), ending)?);
                return Ok(lines);
            }
            lines.extend(
                self.in_place(statement, if ending == Ending::Loop { ending } else { Ending::Open })?,
            );
            if leaves(alone) {
                return Ok(lines);
            }
        }
        lines.extend(self.result(None).filter(|_| ending == Ending::Function));
        Ok(lines)
    }

    fn result(&self, value: Option<&'p Expr>) -> Option<Snippet> {
        let code = || value.map_or_else(|| "None".into(), |it| self.expansion.value(it));
        match &self.outlet {
            Outlet::Return => {
                Some(Snippet::from("return ").then(precedence::as_operand(code(), OperatorPrecedence::None)))
            }
            Outlet::Drop => value.filter(|it| self.must_run(it)).map(|_| precedence::as_value(code())),
            Outlet::Assign(target) => {
                let is_there = target.to_string() == code().to_string();
                (!is_there).then(|| hoist::assignment(self.expansion.site.module, target.clone(), code()))
            }
        }
    }

    fn must_run(&self, value: &'p Expr) -> bool {
        let (home, site) = (self.expansion.callee.module, self.expansion.site);
        let handlers = crate::python::effects::Handlers::around(site.module, site.range);
        let handlers = handlers.max(crate::python::effects::Handlers::around(home, value.range()));
        let mut arguments = self.expansion.substituted.iter().filter(|argument| {
            argument
                .parameter
                .is_some_and(|it| it.occurrences().any(|it| value.range().contains_range(it.range)))
        });
        // A test may have patched the callee, and count its calls.
        let calls_project = value
            .as_call_expr()
            .is_some_and(|call| self.effects.program().library_name(home, &call.func).is_none());
        calls_project
            || !handlers.watching(&self.effects.of(home, value)).may_be_skipped()
            || arguments.any(|argument| !handlers.watching(&argument.value.footprint).may_be_skipped())
    }

    /// A statement that keeps its shape.
    fn in_place(&self, statement: &'p Stmt, ending: Ending) -> Result<Lines, Refusal> {
        let mut folds = false;
        nodes::walk_own_code(std::slice::from_ref(statement), &mut |node| {
            let test = node
                .as_stmt_if()
                .map(|it| &*it.test)
                .or(node.as_elif_else_clause().and_then(|it| it.test.as_ref()));
            folds |= node.is_stmt_global()
                || node.is_stmt_nonlocal()
                || test.is_some_and(|it| folding::truth(self.expansion, it).is_some());
        });
        let returns = ending == Ending::Loop && has_return(std::slice::from_ref(statement));
        let inner = |body: &'p [Stmt]| self.block(&followed(body, &[]), ending);
        match statement {
            _ if is_idle(statement) => Ok(Lines::new()),
            _ if !folds && !returns => Ok(vec![
                self.expansion.copy(statement.range()).then(self.expansion.callee.trailing(statement.end())),
            ]),
            Stmt::For(ast::StmtFor { body, .. }) | Stmt::While(ast::StmtWhile { body, .. })
                if returns && has_return(body) =>
            {
                Err(self.stuck(statement))
            }
            Stmt::If(choice) => self.choice(choice, inner),
            _ => self.compound(statement, inner),
        }
    }

    /// A statement with a `return` inside, and the `rest` of the function within it.
    fn absorbing(&self, statement: &'p Stmt, rest: &[&'p Stmt]) -> Result<Lines, Refusal> {
        let rest = if leaves(std::slice::from_ref(statement)) { &[] } else { rest };
        let tail = |body: &'p [Stmt]| self.block(&followed(body, rest), Ending::Function);
        let open = |body: &'p [Stmt]| self.block(&followed(body, &[]), Ending::Open);
        match statement {
            Stmt::If(choice) => self.choice(choice, tail),
            Stmt::Match(choice) => {
                let mut lines = self.compound(statement, tail)?;
                let otherwise = if exits::is_exhaustive(choice) { Lines::new() } else { tail(&[])? };
                lines.extend(self.optional("case _:", otherwise).map(|it| self.indented(vec![it])));
                Ok(lines)
            }
            Stmt::For(ast::StmtFor { body, orelse, .. })
            | Stmt::While(ast::StmtWhile { body, orelse, .. }) => {
                let is_endless = statement.as_while_stmt().is_some_and(exits::is_endless);
                if exits::has_break(body) && !self.block(rest, Ending::Function)?.is_empty() {
                    return Err(self.stuck(statement));
                }
                let each = self.clause(self.header(body), self.block(&followed(body, &[]), Ending::Loop)?);
                let otherwise = if is_endless { Lines::new() } else { tail(orelse)? };
                Ok([each].into_iter().chain(self.optional("else:", otherwise)).collect())
            }
            Stmt::With(it) if rest.is_empty() => {
                let fallback = self.result(None).filter(|_| exits::may_swallow(it));
                Ok(fallback.into_iter().chain(self.compound(statement, tail)?).collect())
            }
            Stmt::Try(it)
                if !has_return(&it.finalbody)
                    && !it.is_star
                    && (rest.is_empty() || it.finalbody.is_empty()) =>
            {
                let returns = has_return(&it.body) || it.handlers.is_empty();
                // In a handler, a `raise` would chain the exception that was handled.
                let falls_through =
                    it.handlers.iter().any(|ast::ExceptHandler::ExceptHandler(it)| !leaves(&it.body));
                let raises = rest.iter().any(|it| nodes::contains(*it, |it| it.is_stmt_raise()));
                if returns && !leaves(&it.body) && !(rest.is_empty() && it.orelse.is_empty())
                    || falls_through && raises
                {
                    return Err(self.stuck(statement));
                }
                let mut lines =
                    vec![self.clause(
                        self.header(&it.body),
                        if returns { tail(&it.body)? } else { open(&it.body)? },
                    )];
                for ast::ExceptHandler::ExceptHandler(handler) in &it.handlers {
                    lines.push(self.clause(self.header(&handler.body), tail(&handler.body)?));
                }
                lines.extend(self.optional("else:", if returns { Lines::new() } else { tail(&it.orelse)? }));
                if !it.finalbody.is_empty() {
                    lines.push(self.clause(self.header(&it.finalbody), open(&it.finalbody)?));
                }
                Ok(lines)
            }
            _ => Err(self.stuck(statement)),
        }
    }

    fn choice(
        &self,
        choice: &'p ast::StmtIf,
        write: impl Fn(&'p [Stmt]) -> Result<Lines, Refusal>,
    ) -> Result<Lines, Refusal> {
        let (branches, otherwise) = self.branches(choice);
        let bodies = branches.iter().map(|branch| write(branch.2)).collect::<Result<Vec<_>, _>>()?;
        let otherwise = write(otherwise)?;
        let test = |test| precedence::as_value(self.expansion.value(test));
        if let ([(_, only, _)], [body]) = (&branches[..], &bodies[..])
            && is_empty(body)
            && !is_empty(&otherwise)
        {
            let header = Snippet::from("if ").then(precedence::negated(test(only))).then(":");
            return Ok(body.iter().cloned().chain([self.clause(header, otherwise)]).collect());
        }
        if branches.is_empty() {
            return Ok(otherwise);
        }
        let mut lines = Lines::new();
        for (index, ((start, condition, statements), body)) in branches.into_iter().zip(bodies).enumerate() {
            lines.extend(
                self.expansion.callee.leading(start, false).into_iter().filter(|_| start != choice.start()),
            );
            let header = Snippet::from(if index == 0 { "if " } else { "elif " }).then(test(condition));
            lines.push(self.clause(
                header.then(":").then(self.expansion.callee.trailing(self.colon_before(statements))),
                body,
            ));
        }
        // In the place of a `yield`, one entry may hold several statements.
        let is_chain = self.expansion.site.consumer.is_none()
            && matches!(&otherwise[..], [only] if only.to_string().starts_with("if "));
        let last = if is_chain {
            Some(Snippet::from("el").then(Snippet::join(otherwise, "")))
        } else {
            self.optional("else:", otherwise)
        };
        Ok(vec![Snippet::join(lines.into_iter().chain(last), "\n")])
    }

    /// The branches that this call may take, and the one for when none is taken.
    fn branches(&self, choice: &'p ast::StmtIf) -> (Vec<Branch<'p>>, &'p [Stmt]) {
        let later = choice.elif_else_clauses.iter().map(|it| (it.start(), it.test.as_ref(), &it.body[..]));
        let mut branches = Vec::new();
        for (start, test, body) in
            [(choice.start(), Some(&*choice.test), &choice.body[..])].into_iter().chain(later)
        {
            match test.map(|test| (test, folding::truth(self.expansion, test))) {
                Some((test, None)) => branches.push((start, test, body)),
                Some((_, Some(false))) => {}
                _ => return (branches, body),
            }
        }
        (branches, &[])
    }

    /// A loop, `try`, `with` or `match` with each of its blocks written by `write`.
    fn compound(
        &self,
        statement: &'p Stmt,
        write: impl Fn(&'p [Stmt]) -> Result<Lines, Refusal>,
    ) -> Result<Lines, Refusal> {
        let mut blocks = nodes::blocks(statement.into());
        match statement {
            Stmt::Try(it) => {
                blocks.extend(it.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(it)| &it.body[..]))
            }
            Stmt::Match(it) => blocks.extend(it.cases.iter().map(|case| &case.body[..])),
            _ => {}
        }
        blocks.retain(|block| !block.is_empty());
        blocks.sort_by_key(|block| block.first().map(Ranged::start));
        let clauses = blocks.into_iter().map(|block| Ok(self.clause(self.header(block), write(block)?)));
        let clauses = clauses.collect::<Result<Lines, Refusal>>()?;
        Ok(match statement {
            Stmt::Match(it) => {
                let header =
                    Snippet::from("match ").then(precedence::as_value(self.expansion.value(&it.subject)));
                vec![self.clause(header.then(":"), clauses)]
            }
            _ => clauses,
        })
    }

    /// The line that opens `block`.
    fn header(&self, block: &[Stmt]) -> Snippet {
        let end = self.colon_before(block);
        let before = self.expansion.callee.module.tree().tokens().before(end).iter().rev();
        let line = before.take_while(|it| {
            !matches!(it.kind(), TokenKind::Newline | TokenKind::Indent | TokenKind::Dedent)
        });
        let start = line.filter(|it| !it.kind().is_trivia()).last().map_or(end, Ranged::start);
        self.expansion.copy(TextRange::new(start, end)).then(self.expansion.callee.trailing(end))
    }

    /// The end of the colon that opens `block`.
    fn colon_before(&self, block: &[Stmt]) -> TextSize {
        let start = block.first().map(Ranged::start).unwrap_or_default();
        let before = self.expansion.callee.module.tree().tokens().before(start);
        before.iter().rfind(|it| it.kind() == TokenKind::Colon).map_or(start, Ranged::end)
    }

    fn clause(&self, header: Snippet, mut body: Lines) -> Snippet {
        if is_empty(&body) {
            body.push("pass".into());
        }
        header.then("\n").then(self.indented(body))
    }

    fn optional(&self, header: &str, body: Lines) -> Option<Snippet> {
        (!is_empty(&body)).then(|| self.clause(header.into(), body))
    }

    fn indented(&self, lines: Lines) -> Snippet {
        let unit = layout::indent_unit(self.expansion.site.module);
        Snippet::from(unit).then(Snippet::join(lines, "\n").reindented("", unit))
    }

    fn note(&self, statement: &Stmt) -> Result<(), Refusal> {
        let (source, mut written) = (&self.expansion.callee.module.source, self.written.borrow_mut());
        written.push(statement.range());
        let repeats = written.iter().enumerate().filter(|(index, it)| written[..*index].contains(it));
        let lines: usize = repeats.map(|(_, it)| source[*it].lines().count()).sum();
        if lines > LONGEST_REPEATED { Err(self.stuck(statement)) } else { Ok(()) }
    }

    fn stuck(&self, statement: &Stmt) -> Refusal {
        let (callee, site) = (self.expansion.callee, self.expansion.site);
        let message = format!(
            "an early `return` in `{}` has no plain equivalent at this call; give the function one exit first",
            callee.name()
        );
        site.refusal(Code::ControlFlow, message)
            .related(callee.module.place(TextRange::empty(statement.start())), "because of this")
    }
}

fn is_idle(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::Pass(_))
        || statement.as_expr_stmt().is_some_and(|statement| statement.value.is_ellipsis_literal_expr())
}

/// `block` and then, if it can end, `rest`.
pub(super) fn followed<'p>(block: &'p [Stmt], rest: &[&'p Stmt]) -> Vec<&'p Stmt> {
    block.iter().chain(rest.iter().copied().filter(|_| !leaves(block))).collect()
}

/// Whether there are at most comments.
pub(super) fn is_empty(lines: &[Snippet]) -> bool {
    lines.iter().all(|entry| entry.to_string().lines().all(|line| line.is_empty() || line.starts_with('#')))
}
