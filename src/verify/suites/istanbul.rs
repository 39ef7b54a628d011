//! Whether a statement ran, by a file's coverage in Istanbul's format.
//!
//! Istanbul, and V8 through vitest 4, count each statement. V8 through an older vitest counts lines, and lists the
//! stretches that did not run as branches.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::text::{Columns, Source, TextRange, TextSize};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::verify) struct FileCounts {
    statement_map: BTreeMap<String, Span>,
    s: BTreeMap<String, i64>,
    fn_map: BTreeMap<String, Function>,
    f: BTreeMap<String, i64>,
    branch_map: BTreeMap<String, Branch>,
    b: BTreeMap<String, Vec<i64>>,
    /// Only counts by line have it.
    all: Option<bool>,
}

#[derive(Deserialize)]
struct Function {
    loc: Span,
}

#[derive(Deserialize)]
struct Branch {
    r#type: String,
    locations: Vec<Span>,
}

#[derive(Deserialize)]
struct Span {
    start: Point,
    end: Point,
}

/// Lines count from 1. A column is missing where a source map lost it.
#[derive(Deserialize)]
struct Point {
    line: Option<i64>,
    column: Option<i64>,
}

type Position = (i64, i64);

impl FileCounts {
    pub(in crate::verify) fn was_loaded(&self) -> bool {
        self.all != Some(true) && self.s.values().any(|&it| it > 0)
    }

    /// `None` if nothing was counted for it. `inner` is where the first statement inside it starts.
    pub(in crate::verify) fn ran(
        &self,
        source: &Source,
        statement: TextRange,
        inner: TextSize,
    ) -> Option<bool> {
        let start = position(source, statement.start());
        if self.is_in_idle_code(start) {
            return Some(false);
        } else if self.all.is_some() {
            // A comment can make lines count as run.
            let is_honest =
                !["v8 ignore", "c8 ignore", "node:coverage"].iter().any(|it| source.text().contains(it));
            let line = self.statements().find(|it| it.0.0 == start.0).filter(|_| is_honest)?;
            return Some(line.1 > 0 && self.was_loaded());
        }
        let own = self.statements().filter(|it| (start..position(source, inner)).contains(&it.0));
        own.min_by_key(|it| it.0).map(|it| it.1 > 0)
    }

    /// Whether it lies in a function or a stretch that is known not to have run.
    pub(in crate::verify) fn is_idle_at(&self, source: &Source, at: TextSize) -> bool {
        self.is_in_idle_code(position(source, at))
    }

    fn statements(&self) -> impl Iterator<Item = (Position, i64)> {
        self.statement_map.iter().filter_map(|(id, span)| Some((span.start()?, *self.s.get(id)?)))
    }

    fn is_in_idle_code(&self, at: Position) -> bool {
        let functions = self.fn_map.iter().filter(|(id, _)| self.f.get(*id) == Some(&0)).map(|it| &it.1.loc);
        let branches =
            self.branch_map.iter().filter(|it| it.1.r#type == "branch").flat_map(|(id, branch)| {
                branch
                    .locations
                    .iter()
                    .zip(self.b.get(id).into_iter().flatten())
                    .filter(|it| *it.1 <= 0)
                    .map(|it| it.0)
            });
        // A function that is never called is still defined, by the statement that starts with it.
        let holds = |it: &Span, may_start: bool| {
            it.start().is_some_and(|start| start < at || may_start && start == at) && at < it.end()
        };
        functions.into_iter().any(|it| holds(it, false)) || branches.into_iter().any(|it| holds(it, true))
    }
}

impl Span {
    fn start(&self) -> Option<Position> {
        Some((self.start.line?, self.start.column.unwrap_or(0)))
    }

    fn end(&self) -> Position {
        (self.end.line.unwrap_or(0), self.end.column.unwrap_or(i64::MAX))
    }
}

fn position(source: &Source, at: TextSize) -> Position {
    let position = source.position(at, Columns::Utf16);
    (i64::from(position.line) + 1, position.column.into())
}
