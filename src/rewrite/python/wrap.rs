//! Breaks the lines that a change has made too long, as the common formatters would.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{AnyNodeRef, Expr};

use super::lists;
use crate::python::syntax::{layout, nodes, precedence};
use crate::python::{Module, Program};
use crate::text::{AppliedChange, AppliedFile, Change, Ranged, Source, TextRange, TextSize};

/// Text that takes the place of the blanks at each range.
type Breaks = Vec<(TextRange, String)>;

/// A line that stays too long is only broken if that saves so many columns.
const LEAST_GAIN: usize = 20;

/// Edits to the files after `applied`. They add only line ends, parentheses and trailing commas.
pub(crate) fn long_lines(program: &Program, applied: &AppliedChange) -> Change {
    let (limit, mut change) = (program.environment().line_length, Change::default());
    for file in &applied.files {
        for (source, line) in grown_lines(file, limit) {
            if was_there(applied, &source[line]) {
                continue;
            }
            let Ok(module) = program.module(&source.path) else { continue };
            let wrapper = Wrapper {
                module,
                line: source.trimmed(line),
                margin: source.indentation(line.start()),
                limit,
            };
            for (range, text) in wrapper.breaks().unwrap_or_default() {
                change.replace(&module.source, range, text);
            }
        }
    }
    change
}

/// A line that only moves stays as its author wrote it.
fn was_there(applied: &AppliedChange, line: &str) -> bool {
    let mut sources = applied.files.iter().filter_map(|file| file.before.as_ref());
    sources.any(|source| source.text().lines().any(|it| it == line))
}

/// The edited lines that are too long, unless the text that they replace was too.
fn grown_lines(file: &AppliedFile, limit: usize) -> Vec<(&Source, TextRange)> {
    let (Some(before), Some(after)) = (&file.before, &file.after) else { return Vec::new() };
    let long = |source: &Source, range: TextRange| {
        let lines = (source.line_of(range.start())..=source.line_of(range.end()))
            .filter_map(|it| source.line_range(it));
        lines.filter(|line| source[*line].chars().count() > limit).collect::<Vec<_>>()
    };
    let grown = file.replaced.iter().filter(|(old, new)| !new.is_empty() && long(before, *old).is_empty());
    let mut lines: Vec<_> = grown.flat_map(|(_, new)| long(after, *new)).collect();
    lines.dedup();
    lines.into_iter().map(|line| (&**after, line)).collect()
}

struct Wrapper<'m> {
    module: &'m Module,
    /// Without its margin.
    line: TextRange,
    margin: &'m str,
    limit: usize,
}

impl<'m> Wrapper<'m> {
    /// The first way of breaking the line after which all of it fits, or else the one that gains most.
    fn breaks(&self) -> Option<Breaks> {
        if self.module.tree().comments().any(|comment| self.line.contains_range(comment)) {
            return None;
        }
        let mut ways = Vec::new();
        let holder = self
            .module
            .tree()
            .path_to(self.line)
            .into_iter()
            .rfind(|node| node.is_statement() || node.is_elif_else_clause())?;
        nodes::walk(holder, &mut |node| {
            let touches = node.range().intersect(self.line).is_some()
                && !matches!(node, AnyNodeRef::FString(_) | AnyNodeRef::TString(_));
            if touches {
                ways.extend(self.at_brackets(node));
                ways.extend(self.around_value(node));
                ways.extend(self.inside_group(node));
            }
            touches
        });
        let most = self.width(&Vec::new())?.saturating_sub(LEAST_GAIN).max(self.limit);
        let widths =
            ways.into_iter().filter_map(|breaks| Some((self.width(&breaks)?.max(self.limit), breaks)));
        widths.filter(|it| it.0 <= most).min_by_key(|it| it.0).map(|it| it.1)
    }

    fn at_brackets(&self, node: AnyNodeRef<'m>) -> Vec<Breaks> {
        let (range, one) = (node.range(), TextSize::new(1));
        let items: Vec<TextRange> = match node {
            AnyNodeRef::Arguments(it) => it.iter_source_order().map(|it| it.range()).collect(),
            AnyNodeRef::Parameters(it) if self.module.text(it).starts_with('(') => {
                lists::parameter_items(self.module, it)
            }
            AnyNodeRef::ExprList(it) => it.iter().map(Ranged::range).collect(),
            AnyNodeRef::ExprSet(it) => it.iter().map(Ranged::range).collect(),
            AnyNodeRef::ExprTuple(it) if it.parenthesized => it.iter().map(Ranged::range).collect(),
            AnyNodeRef::ExprDict(it) => it.iter().map(Ranged::range).collect(),
            AnyNodeRef::ExprListComp(_) | AnyNodeRef::ExprSetComp(_) | AnyNodeRef::ExprDictComp(_) => {
                vec![range]
            }
            _ => Vec::new(),
        };
        let Some(last) = items.last() else { return Vec::new() };
        let inside = TextRange::new(range.start() + one, range.end() - one);
        let comma = |item: &TextRange| {
            self.tokens(TextRange::new(item.end(), inside.end().max(item.end())))
                .find(|token| token.kind() == TokenKind::Comma)
        };
        let joints = items
            .iter()
            .take(items.len() - 1)
            .filter_map(|item| Some(comma(item)?.end()))
            .chain(self.clause_joints(node));
        let trailing = (items.len() > 1 && comma(last).is_none())
            .then(|| (TextRange::empty(self.module.source.trimmed(inside).end()), ",".to_owned()));
        if self.module.source.trimmed(inside) == self.line {
            return vec![joints.map(|at| self.line_end(at, self.margin)).chain(trailing).collect()];
        }
        if !self.line.contains_range(range) {
            return Vec::new();
        }
        let opened = |middle: Breaks| {
            [self.line_end(inside.start(), &self.inner())]
                .into_iter()
                .chain(middle)
                .chain([self.line_end(inside.end(), self.margin)])
                .collect()
        };
        vec![
            opened(Vec::new()),
            opened(joints.map(|at| self.line_end(at, &self.inner())).chain(trailing).collect()),
        ]
    }

    /// Inside the parentheses that group an `and`, an `or` or a conditional expression.
    fn inside_group(&self, node: AnyNodeRef<'m>) -> Option<Breaks> {
        let is_chain = node.is_expr_bool_op() || node.is_expr_if();
        let group = is_chain.then(|| precedence::with_parentheses(self.module, node.range()))?;
        (group != node.range() && self.line.contains_range(group))
            .then(|| vec![self.line_end(node.start(), &self.inner()), self.line_end(node.end(), self.margin)])
    }

    /// The ends of the tokens before each `for` and `if` of a comprehension.
    fn clause_joints(&self, node: AnyNodeRef<'m>) -> Vec<TextSize> {
        let clauses = match node {
            AnyNodeRef::ExprListComp(it) => &it.generators[..],
            AnyNodeRef::ExprSetComp(it) => &it.generators,
            AnyNodeRef::ExprDictComp(it) => &it.generators,
            AnyNodeRef::Arguments(it) if let ([Expr::Generator(only)], []) = (&*it.args, &*it.keywords) => {
                &only.generators
            }
            _ => &[],
        };
        let end_of = |part: &Expr| precedence::with_parentheses(self.module, part.range()).end();
        let joints = clauses.iter().flat_map(|clause| {
            let before = self.module.tree().tokens().before(clause.start()).last().map(Ranged::end);
            before
                .into_iter()
                .chain([&clause.iter].into_iter().chain(&clause.ifs).take(clause.ifs.len()).map(end_of))
        });
        joints.collect()
    }

    /// Parentheses around the value or the test of a statement, or the value of a keyword that opens the line.
    fn around_value(&self, node: AnyNodeRef<'m>) -> Vec<Breaks> {
        let value = match node {
            AnyNodeRef::StmtAssign(it) => Some(&*it.value),
            AnyNodeRef::StmtAugAssign(it) => Some(&*it.value),
            AnyNodeRef::StmtAnnAssign(it) => it.value.as_deref(),
            AnyNodeRef::StmtReturn(it) => it.value.as_deref(),
            AnyNodeRef::StmtIf(it) => Some(&*it.test),
            AnyNodeRef::ElifElseClause(it) => it.test.as_ref(),
            AnyNodeRef::StmtWhile(it) => Some(&*it.test),
            AnyNodeRef::Keyword(it) if it.start() == self.line.start() => Some(&it.value),
            _ => None,
        };
        let Some(value) = value.filter(|it| self.line.contains_range(it.range())) else { return Vec::new() };
        let operands: Vec<&Expr> = match value {
            Expr::BoolOp(it) => it.values.iter().collect(),
            Expr::If(it) => vec![&it.body, &it.test, &it.orelse],
            Expr::Compare(it) => [&*it.left].into_iter().chain(&it.comparators).collect(),
            Expr::BinOp(it) => vec![&it.left, &it.right],
            _ => return Vec::new(),
        };
        if precedence::with_parentheses(self.module, value.range()) != value.range() {
            return Vec::new();
        }
        let ends = operands
            .iter()
            .take(operands.len() - 1)
            .map(|operand| precedence::with_parentheses(self.module, operand.range()).end());
        let enclosed = |middle: Breaks| {
            let opening = (TextRange::empty(value.start()), format!("(\n{}", self.inner()));
            [opening]
                .into_iter()
                .chain(middle)
                .chain([(TextRange::empty(value.end()), format!("\n{})", self.margin))])
                .collect()
        };
        vec![enclosed(Vec::new()), enclosed(ends.map(|at| self.line_end(at, &self.inner())).collect())]
    }

    /// Of the longest line afterwards. `None` if a break lies outside the line.
    fn width(&self, breaks: &Breaks) -> Option<usize> {
        let (mut text, mut done) = (self.margin.to_owned(), self.line.start());
        for (range, replacement) in breaks {
            if range.start() < done || range.end() > self.line.end() {
                return None;
            }
            text.extend([&self.module.source[TextRange::new(done, range.start())], replacement]);
            done = range.end();
        }
        text.push_str(&self.module.source[TextRange::new(done, self.line.end())]);
        text.lines().map(|line| line.chars().count()).max()
    }

    fn line_end(&self, at: TextSize, margin: &str) -> (TextRange, String) {
        let rest = &self.module.source.text()[at.to_usize()..];
        let blanks = crate::text::offset(rest.len() - rest.trim_start_matches(' ').len());
        (TextRange::at(at, blanks), format!("\n{margin}"))
    }

    fn inner(&self) -> String {
        format!("{}{}", self.margin, layout::indent_unit(self.module))
    }

    fn tokens(&self, range: TextRange) -> impl Iterator<Item = &'m ruff_python_ast::token::Token> + use<'m> {
        self.module.tree().tokens().in_range(range).iter()
    }
}
