//! Rewrites a statement so that a part of it that runs only sometimes gets a statement of its own.
//!
//! Each rewrite keeps behaviour and removes one guard. The atom then runs again on the result.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, AnyNodeRef, BoolOp, Expr, Stmt, UnaryOp};

use super::hoist::{assignment, copy_value};
use crate::python::Module;
use crate::python::effects::{Guard, Handlers};
use crate::python::modules::Variable;
use crate::python::scopes::ScopeKind;
use crate::python::syntax::{layout, nodes, precedence};
use crate::text::{Change, Ranged, Snippet, TextLen, TextRange, TextSize};

pub(crate) struct Unfolding<'p> {
    module: &'p Module,
    /// The expression that is to be freed.
    goal: TextRange,
    /// The text that the rewrite touches.
    pub(crate) range: TextRange,
    form: Form<'p>,
}

enum Form<'p> {
    /// The statement follows a block's header or a semicolon, and moves to a line of its own.
    Line,
    /// `elif` becomes `else` with an `if` inside.
    Elif(&'p ast::ElifElseClause),
    /// `while test` becomes `while True` with a `break`.
    While(&'p ast::StmtWhile),
    /// `if a and b` becomes two `if`s.
    Nested(&'p ast::ExprBoolOp, &'p [Stmt]),
    /// `x = a if test else b` becomes an `if` statement; so do a `return` and a bare expression.
    Choice(&'p ast::ExprIf, Option<&'p Expr>, &'static str),
    /// `return a > 0 and b` returns early.
    Verdict(&'p ast::ExprBoolOp),
    /// `x = a or b` becomes `x = a`, then `if not x: x = b`.
    Steps(&'p ast::ExprBoolOp, &'p Expr),
}

impl<'p> Unfolding<'p> {
    /// The rewrite that gives the statement at the end of `path` a line of its own, if it has none.
    pub(crate) fn of_line(module: &'p Module, path: &[AnyNodeRef<'p>]) -> Option<Self> {
        let range = super::hoist::statement_of(path)?.range();
        let previous = module.tree().tokens().before(range.start()).last()?;
        let is_joined = matches!(previous.kind(), TokenKind::Colon | TokenKind::Semi);
        (is_joined || !layout::has_own_lines(&module.source, range) && is_followed(module, range))
            .then(|| Self { module, goal: range, range: module.source.full_lines(range), form: Form::Line })
    }

    /// The rewrite that removes `guard` from the expression at the end of `path`, once the guards around it
    /// are gone.
    pub(crate) fn of_guard(module: &'p Module, path: &[AnyNodeRef<'p>], guard: &Guard<'p>) -> Option<Self> {
        let (goal, statement) = (path.last()?.range(), super::hoist::statement_of(path)?);
        let depth = path.iter().position(|node| node.ptr_eq(guard.node))?;
        // What holds the guard once the conditional expressions that it is a branch of are unfolded.
        let holder = path[..depth]
            .iter()
            .rfind(|node| node.as_expr_if().is_none_or(|it| it.test.range().contains_range(goal)))?;
        let form = match (guard.node, *holder) {
            (AnyNodeRef::StmtIf(it), _) => {
                Form::Elif(it.elif_else_clauses.iter().find(|clause| clause.range.contains_range(goal))?)
            }
            (AnyNodeRef::StmtWhile(it), _) if it.orelse.is_empty() && has_indented(module, &it.body) => {
                Form::While(it)
            }
            (node, _) if has_comment(module, precedence::with_parentheses(module, node.range())) => {
                return None;
            }
            (AnyNodeRef::ExprBoolOp(test), AnyNodeRef::StmtIf(_) | AnyNodeRef::ElifElseClause(_)) => {
                let choice = statement.as_stmt_if().copied()?;
                let last = choice.elif_else_clauses.last();
                let (own_test, body) =
                    last.map_or((Some(&*choice.test), &choice.body), |it| (it.test.as_ref(), &it.body));
                let is_last = own_test.is_some_and(|it| it.range() == test.range);
                (is_last && test.op == BoolOp::And && has_indented(module, body))
                    .then_some(Form::Nested(test, body))?
            }
            (AnyNodeRef::ExprIf(it), AnyNodeRef::StmtReturn(_)) => Form::Choice(it, None, "return "),
            (AnyNodeRef::ExprIf(it), AnyNodeRef::StmtExpr(_)) => Form::Choice(it, None, ""),
            (AnyNodeRef::ExprIf(it), AnyNodeRef::StmtAssign(assign)) => {
                Form::Choice(it, Some(sole_target(assign)?), "")
            }
            (AnyNodeRef::ExprBoolOp(it), AnyNodeRef::StmtReturn(_)) => {
                let mut earlier = it.values.iter().take_while(|value| value.end() <= goal.start());
                earlier.all(is_boolean).then_some(Form::Verdict(it))?
            }
            (AnyNodeRef::ExprBoolOp(it), AnyNodeRef::StmtAssign(assign)) => {
                Form::Steps(it, sole_target(assign).filter(|target| is_private(module, target, it.range))?)
            }
            _ => return None,
        };
        Some(Self { module, goal, range: statement.range(), form })
    }

    pub(crate) fn indented_lines(&self) -> u32 {
        let source = &self.module.source;
        match self.form {
            Form::Elif(_) | Form::Nested(..) => {
                source.line_of(self.range.end()) - source.line_of(self.goal.end())
            }
            _ => 0,
        }
    }

    pub(crate) fn write(&self, change: &mut Change) {
        let (module, source) = (self.module, &self.module.source);
        let (margin, unit) = (source.indentation(self.range.start()), layout::indent_unit(module));
        let lines = match self.form {
            Form::Line => return self.split_line(change),
            Form::Elif(clause) => {
                let keyword = TextRange::at(clause.start(), "elif".text_len());
                change.replace(source, keyword, format!("else:\n{margin}{unit}if"));
                return indent(
                    change,
                    module,
                    TextRange::new(source.next_line_start(keyword.end()), self.range.end()),
                );
            }
            Form::While(each) => return self.open_loop(change, each),
            Form::Nested(test, body) => {
                let (first, rest) = self.halves(test);
                let inner = Snippet::from("if ").then(rest).reindented("", unit);
                let header = first.then(format!(":\n{unit}")).then(inner).reindented("", margin);
                let whole = precedence::with_parentheses(module, test.range);
                change.replace(source, whole, header);
                let end = body.last().map_or(whole.end(), Ranged::end);
                return indent(change, module, TextRange::new(source.next_line_start(whole.end()), end));
            }
            Form::Choice(choice, target, keyword) => {
                let branch = |value: &Expr| match target {
                    Some(target) => {
                        assignment(module, module.copy(target), copy_value(module, value.range()))
                    }
                    None => Snippet::from(keyword).then(self.operand(value)),
                };
                let test = Snippet::from("if ").then(self.operand(&choice.test));
                let first = clause(module, test, branch(&choice.body));
                match keyword {
                    "" if target.is_none() && choice.orelse.is_none_literal_expr() => first,
                    "" => first.then("\n").then(clause(module, "else".into(), branch(&choice.orelse))),
                    _ => first.then("\n").then(branch(&choice.orelse)),
                }
            }
            Form::Verdict(test) => {
                let (first, rest) = self.halves(test);
                let (first, verdict) = if test.op == BoolOp::And {
                    (precedence::negated(first), "False")
                } else {
                    (first, "True")
                };
                let early =
                    clause(module, Snippet::from("if ").then(first), format!("return {verdict}").into());
                early.then("\nreturn ").then(rest)
            }
            Form::Steps(value, target) => {
                let (first, rest) = self.halves(value);
                let test =
                    format!("if {}{}", if value.op == BoolOp::Or { "not " } else { "" }, module.text(target));
                let second = clause(module, test.into(), assignment(module, module.copy(target), rest));
                assignment(module, module.copy(target), first).then("\n").then(second)
            }
        };
        change.replace(source, self.range, lines.reindented("", margin));
    }

    /// Puts each statement of the goal's line on a line of its own.
    fn split_line(&self, change: &mut Change) {
        let (module, source) = (self.module, &self.module.source);
        let Some((block, _)) = module.tree().block_of(self.goal) else { return };
        let tokens = module.tree().tokens();
        let line_of = |at| tokens.before(at).iter().rposition(|it| it.kind() == TokenKind::Newline);
        let line = line_of(self.goal.start());
        let opening = tokens[line.map_or(0, |index| index + 1)..]
            .iter()
            .find(|it| !it.kind().is_trivia() && !matches!(it.kind(), TokenKind::Indent | TokenKind::Dedent));
        let mut margin = source.indentation(opening.map_or(self.goal.start(), Ranged::start)).to_owned();
        for statement in block.iter().filter(|it| line_of(it.start()) == line) {
            let (joint, before) = match tokens.before(statement.start()) {
                [.., colon] if colon.kind() == TokenKind::Colon => (colon.end(), layout::indent_unit(module)),
                [.., last, semicolon] if semicolon.kind() == TokenKind::Semi => (last.end(), ""),
                _ => continue,
            };
            margin.push_str(before);
            change.replace(source, TextRange::new(joint, statement.start()), format!("\n{margin}"));
        }
    }

    fn open_loop(&self, change: &mut Change, each: &ast::StmtWhile) {
        let (module, source) = (self.module, &self.module.source);
        let test = self.operand(&each.test);
        let stop = if each.test.range() == self.goal {
            Snippet::from("not ").then(test.parenthesized())
        } else {
            precedence::negated(test)
        };
        let whole = precedence::with_parentheses(module, each.test.range());
        change.replace(source, whole, "True");
        let margin = source.indentation(each.body.first().map_or(each.end(), Ranged::start));
        let exit = clause(module, Snippet::from("if ").then(stop), "break".into()).reindented("", margin);
        change.insert(source, source.line_end(whole.end()), Snippet::from(format!("\n{margin}")).then(exit));
    }

    /// The operands before the one that holds the goal, and the others.
    fn halves(&self, chain: &ast::ExprBoolOp) -> (Snippet, Snippet) {
        let split = chain.values.iter().take_while(|value| value.end() <= self.goal.start()).count();
        let (first, rest) = chain.values.split_at(split);
        let half = |values: &[Expr]| match values {
            [only] => self.operand(only),
            _ => {
                let ranges =
                    values.iter().map(|value| precedence::with_parentheses(self.module, value.range()));
                copy_value(self.module, ranges.reduce(TextRange::cover).unwrap_or_default())
            }
        };
        (half(first), half(rest))
    }

    fn operand(&self, value: &Expr) -> Snippet {
        precedence::as_value(copy_value(self.module, value.range()))
    }
}

/// `header:` with `body` under it.
pub(crate) fn clause(module: &Module, header: Snippet, body: Snippet) -> Snippet {
    let unit = layout::indent_unit(module);
    header.then(format!(":\n{unit}")).then(body.reindented("", unit))
}

/// Whether another statement follows on the line of this one.
fn is_followed(module: &Module, statement: TextRange) -> bool {
    let after = module.tree().tokens().after(statement.end());
    matches!(after, [semicolon, next, ..] if semicolon.kind() == TokenKind::Semi
        && !matches!(next.kind(), TokenKind::Newline | TokenKind::Comment))
}

/// Indents the lines that start in `range`, except inside strings.
fn indent(change: &mut Change, module: &Module, range: TextRange) {
    let (source, strings) = (&module.source, module.tree().string_parts(range));
    let mut line: TextSize = range.start();
    while line < range.end() {
        let is_text = strings.iter().any(|string| string.start() < line && line <= string.end());
        if !is_text && !source.line_text(line).trim().is_empty() {
            change.insert(source, line, layout::indent_unit(module));
        }
        line = source.next_line_start(line);
    }
}

fn has_indented(module: &Module, body: &[Stmt]) -> bool {
    body.first().is_some_and(|first| module.source.opens_line(first.start()))
}

fn has_comment(module: &Module, range: TextRange) -> bool {
    module.tree().tokens().in_range(range).iter().any(|token| token.kind() == TokenKind::Comment)
}

/// The target of an assignment whose value, not its target, is being unfolded.
fn sole_target(assign: &ast::StmtAssign) -> Option<&Expr> {
    if let [target] = &assign.targets[..] { Some(target) } else { None }
}

pub(super) fn is_boolean(value: &Expr) -> bool {
    match value {
        Expr::Compare(_) => true,
        Expr::UnaryOp(it) => it.op == UnaryOp::Not,
        Expr::BoolOp(it) => it.values.iter().all(is_boolean),
        Expr::Call(it) => matches!(
            nodes::dotted_name(&it.func).as_deref(),
            Some("isinstance" | "issubclass" | "hasattr" | "callable")
        ),
        _ => false,
    }
}

/// Whether `target` is a variable that nothing can see while `value` is evaluated.
pub(crate) fn is_private(module: &Module, target: &Expr, value: TextRange) -> bool {
    let Some(variable) = target.as_name_expr().and_then(|name| Variable::at(module, name)) else {
        return false;
    };
    let is_new = variable.bindings().count() == 1;
    variable.scope_kind() != ScopeKind::Class
        && (is_new || Handlers::around(module, value) == Handlers::None)
        && variable
            .occurrences()
            .all(|occurrence| !value.contains_range(occurrence.range) && occurrence.scope == variable.scope())
}
