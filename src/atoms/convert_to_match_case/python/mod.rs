//! Each test becomes a pattern where that means just the same, and a guard where it does not.

mod chain;
mod patterns;
mod subject;

use ruff_python_ast::{BoolOp, Expr, PythonVersion};

use crate::atoms::Offer;
use crate::atoms::python::{Context, Cursor, require_intact};
use crate::plan::ConvertToMatchCase;
use crate::python::Module;
use crate::python::syntax::layout::{self, Room};
use crate::python::syntax::precedence;
use crate::report::{Code, Refusal};
use crate::text::{Ranged, Snippet, TextRange};
use chain::{Branch, Chain};
use patterns::Patterns;
use subject::Subject;

/// What one test becomes.
struct Case<'p> {
    /// Empty for the wildcard.
    alternatives: Vec<Snippet>,
    /// The operands of `and` that are left for the guard.
    conditions: Vec<&'p Expr>,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &ConvertToMatchCase) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let selection = cx.selected(module, super::selection(step))?;
    let chain = Chain::selected(module, selection)?;
    require_intact(module, chain.range)?;
    let version = cx.program.environment().version;
    if version < PythonVersion::PY310 {
        let message = format!(
            "`match` needs Python 3.10, and the project supports {version}; raise `requires-python` first"
        );
        return Err(Refusal::new(Code::LanguageVersion, message).at(module.place(chain.branches[0].header)));
    }
    let patterns = Patterns::new(&cx.types, module, chain.range);
    let readings = Subject::candidates(module, &chain).into_iter().map(|subject| {
        let cases: Vec<_> = chain.branches.iter().map(|it| Case::of(&patterns, subject, it.test)).collect();
        (cases.iter().filter(|it| !it.alternatives.is_empty()).count(), subject, cases)
    });
    let Some((_, subject, cases)) = readings.rev().max_by_key(|it| it.0).filter(|it| it.0 > 0) else {
        let message = "no test here can be a pattern, so `match` would gain nothing; patterns are literals, dotted \
                       constants, `None` and classes";
        return Err(Refusal::new(Code::NotApplicable, message).at(module.place(chain.branches[0].header)));
    };
    subject.require_steady(&cx.types, module, &chain, &cases)?;
    let (range, code) = written(module, &chain, subject, cases, cx.program.environment().line_length);
    cx.draft.change.replace(&module.source, range, code);
    Ok(())
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    chain_at(cursor.module, cursor.range)
        .map(|chain| super::offer(cursor, chain, "match"))
        .into_iter()
        .collect()
}

/// The chain whose header `range` is on, or that it selects, if several of its tests look at one value.
fn chain_at(module: &Module, range: TextRange) -> Option<TextRange> {
    let lines = module.source.trimmed(module.source.full_lines(range));
    let chain = Chain::selected(module, lines).ok()?;
    let is_shared = |subject: Subject<'_>| chain.tests().filter(|it| subject.is_compared_in(it)).count() > 1;
    Subject::candidates(module, &chain).into_iter().any(is_shared).then_some(chain.range)
}

impl<'p> Case<'p> {
    fn of(patterns: &Patterns<'_, 'p>, subject: Subject<'p>, test: Option<&'p Expr>) -> Self {
        let mut conditions: Vec<_> = match test {
            Some(Expr::BoolOp(it)) if it.op == BoolOp::And => it.values.iter().collect(),
            other => other.into_iter().collect(),
        };
        for index in 0..conditions.len() {
            if let Some(alternatives) = patterns.of(subject, conditions[index]) {
                conditions.remove(index);
                return Self { alternatives, conditions };
            } else if !patterns.may_be_overtaken(conditions[index], conditions.get(index + 1).copied()) {
                break;
            }
        }
        Self { alternatives: Vec::new(), conditions: test.into_iter().collect() }
    }

    /// The header up to its colon, at the left margin, below the comments that the old one held.
    fn header(&self, module: &Module, branch: &Branch<'p>, room: Room<'_>) -> Snippet {
        let parts = self.guard_parts(module);
        let is_left_out = |it: &TextRange| {
            branch.header.contains_range(*it) && !parts.iter().any(|part| part.contains_range(*it))
        };
        let mut header = Snippet::new();
        module.tree().comments().filter(is_left_out).for_each(|it| header.push(module.copy(it).then("\n")));
        header.push(Snippet::from("case ").then(self.pattern(room)));
        let Some(last) = parts.last() else { return header };
        let guard =
            |margin| Snippet::join(parts.iter().map(|it| module.copy(it).reindented(margin, "")), " and ");
        let source = &module.source;
        let follows_backslash = |at| module.text(TextRange::up_to(at)).trim_end().ends_with('\\');
        let own_line =
            parts.iter().map(|it| it.start()).find(|&it| source.opens_line(it) && !follows_backslash(it));
        let plain = guard(source.indentation(own_line.unwrap_or(branch.header.start())));
        if !precedence::breaks_line(&plain) {
            return header.then(" if ").then(plain);
        }
        let continued =
            parts.iter().find(|it| source.line_of(it.start()) < source.line_of(it.end())).unwrap_or(last);
        let second_line = source.next_line_start(continued.start());
        header.then(" if ").then(room.hanging(guard(source.indentation(own_line.unwrap_or(second_line)))))
    }

    fn pattern(&self, room: Room<'_>) -> Snippet {
        let joined = |separator| Snippet::join(self.alternatives.iter().cloned(), separator);
        match self.alternatives.len() {
            0 => "_".into(),
            1 => joined(""),
            _ if room.after("case :").fits(&joined(" | ")) => joined(" | "),
            _ if room.after(room.indent_unit).fits(&joined(" | ")) => room.hanging(joined(" | ")),
            _ => room.hanging(joined("\n| ")),
        }
    }

    /// The text of the conditions. Neighbours stay one piece, with the line breaks and comments between them.
    fn guard_parts(&self, module: &Module) -> Vec<TextRange> {
        if let [only] = self.conditions[..]
            && !matches!(only, Expr::Yield(_) | Expr::YieldFrom(_) | Expr::Named(_))
        {
            return vec![only.range()];
        }
        let mut parts: Vec<_> =
            self.conditions.iter().map(|it| precedence::with_parentheses(module, it.range())).collect();
        parts.dedup_by(|next, kept| {
            let between = module.tree().tokens().in_range(TextRange::new(kept.end(), next.start()));
            let joins = between.iter().filter(|it| !it.kind().is_trivia()).count() == 1;
            *kept = if joins { kept.cover(*next) } else { *kept };
            joins
        });
        parts
    }
}

/// The chain one level deeper, with new headers, below the line that opens the `match`.
fn written<'p>(
    module: &Module,
    chain: &Chain<'p>,
    subject: Subject<'p>,
    cases: Vec<Case<'p>>,
    line_length: usize,
) -> (TextRange, Snippet) {
    let source = &module.source;
    let margin = source.indentation(chain.range.start());
    let first = chain.branches[0].body.first().map(Ranged::start).filter(|&it| source.opens_line(it));
    let own_unit = first.and_then(|it| source.indentation(it).strip_prefix(margin));
    let indent_unit = own_unit.unwrap_or_else(|| layout::indent_unit(module));
    let inner = format!("{margin}{indent_unit}");
    let room = Room { columns: line_length, indent_unit }.after(&inner);
    let headers = chain
        .branches
        .iter()
        .zip(cases)
        .map(|(branch, case)| (branch.header, case.header(module, branch, room).reindented("", margin)));
    let range = TextRange::new(chain.range.start(), layout::with_comments(module, chain.range).end());
    let body = module.copy_with(range, headers.collect()).reindented(margin, &inner);
    (range, Snippet::from("match ").then(subject.code(module)).then(format!(":\n{inner}")).then(body))
}
