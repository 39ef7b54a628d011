//! Whether the tests ran one statement, from what the runs of one side have recorded.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::text::{FilePath, Source};
use crate::verify::change::{Change, Side, holds_tests, serves_tests};
use crate::verify::outline::{Nature, Outline, Statement};
use crate::verify::suites::{Outcome, Run};
use crate::verify::testing::Trial;

pub(super) struct Evidence<'a> {
    pub(super) side: Side,
    change: &'a Change<'a>,
    runs: Vec<&'a Run>,
    /// The TypeScript files that the test files load.
    loaded: OnceCell<FxHashSet<FilePath>>,
}

/// Why it cannot be told.
#[derive(PartialEq)]
pub(super) enum Lack {
    /// Nothing was measured.
    Tool(String),
    /// The measurement does not reach this statement.
    Here(&'static str),
}

impl<'a> Evidence<'a> {
    pub(super) fn new(change: &'a Change<'a>, trials: &'a [Trial], side: Side) -> Self {
        let runs =
            trials.iter().map(|it| if side == Side::Before { &*it.before } else { &it.after }).collect();
        Self { side, change, runs, loaded: OnceCell::new() }
    }

    pub(super) fn ran(
        &self,
        source: &Source,
        outline: &Outline,
        statement: &Statement,
    ) -> Result<bool, Lack> {
        if let Nature::Parameters(end) = statement.nature {
            let is_inside = |it: &&Statement| {
                it.nature == Nature::Executable && (statement.range.end()..end).contains(&it.range.start())
            };
            let body: Vec<_> =
                outline.statements.iter().filter(is_inside).map(|it| self.ran(source, outline, it)).collect();
            if body.contains(&Ok(true)) { Ok(true) } else { body.into_iter().next().unwrap_or(Ok(true)) }
        } else if source.path.is_python() {
            self.in_python(source, outline, statement)
        } else {
            self.in_typescript(source, outline, statement)
        }
    }

    fn in_python(&self, source: &Source, outline: &Outline, statement: &Statement) -> Result<bool, Lack> {
        let measured: Vec<_> = self.runs.iter().filter_map(|it| it.lines.as_ref()).collect();
        let [first, last] = [statement.range.start(), statement.range.end()].map(|it| source.line_of(it) + 1);
        let is_counted =
            |it: &&Statement| it.nature == Nature::Executable && it.range.start() < statement.range.start();
        let previous = outline.statements.iter().rfind(is_counted);
        let is_seen = measured
            .iter()
            .filter_map(|it| it.get(source.path.as_str()))
            .any(|it| it.range(first..=last).next().is_some());
        match statement.nature {
            _ if measured.is_empty() => Err(self.tool_lack("Python")),
            Nature::Declaration => {
                let mut later = outline
                    .statements
                    .iter()
                    .filter(|it| it.range.start() > statement.range.start() && it.parent == statement.parent);
                later
                    .find(|it| it.nature == Nature::Executable)
                    .map_or(Ok(true), |it| self.in_python(source, outline, it))
            }
            _ if is_seen && previous.is_some_and(|it| source.line_of(it.range.end()) + 1 == first) => {
                Err(Lack::Here(
                    "shares its line with other code, and coverage.py counts lines; give it one of its own",
                ))
            }
            _ => Ok(is_seen),
        }
    }

    fn in_typescript(&self, source: &Source, outline: &Outline, statement: &Statement) -> Result<bool, Lack> {
        let counts: Vec<_> =
            self.runs.iter().filter_map(|it| it.counts.as_ref()?.get(source.path.as_str())).collect();
        let inner = outline.statements.iter().find(|it| it.range.start() > statement.range.start());
        let inner = inner.map_or(statement.range.end(), |it| it.range.start().min(statement.range.end()));
        match (statement.nature, statement.parent.map(|it| &outline.statements[it])) {
            // The runners leave test files out of coverage.
            _ if holds_tests(&source.path) => Ok(self.passed_whole(&source.path)),
            (Nature::Executable, _) => {
                let verdicts: Vec<_> =
                    counts.iter().filter_map(|it| it.ran(source, statement.range, inner)).collect();
                match () {
                    () if !verdicts.is_empty() => Ok(verdicts.contains(&true)),
                    () if self.runs.iter().all(|it| it.counts.is_none()) => Err(self.tool_lack("TypeScript")),
                    () if serves_tests(&source.path) => {
                        Err(Lack::Here("helps the tests, whose code the runner does not measure"))
                    }
                    () => Err(Lack::Here("is left out of coverage, by a setting or a comment")),
                }
            }
            (_, None) => Ok(counts.iter().any(|it| it.was_loaded()) || self.loaded().contains(&source.path)),
            (_, Some(parent)) => {
                let is_in_function = counts.iter().all(|it| it.is_idle_at(source, statement.range.start()));
                Ok(self.in_typescript(source, outline, parent)? && (!is_in_function || counts.is_empty()))
            }
        }
    }

    fn passed_whole(&self, path: &FilePath) -> bool {
        let start = format!("{path}::");
        let mut own =
            self.runs.iter().flat_map(|it| &it.tests).filter(|it| it.0.starts_with(&start)).peekable();
        own.peek().is_some() && own.all(|it| it.1.outcome == Outcome::Passed)
    }

    /// A file of nothing but imports and exports has no statement that could be counted.
    fn loaded(&self) -> &FxHashSet<FilePath> {
        self.loaded.get_or_init(|| {
            let program = &self.change.programs(self.side).typescript;
            let ids = self.runs.iter().flat_map(|it| &it.tests).filter(|it| it.1.outcome == Outcome::Passed);
            let files: FxHashSet<_> =
                ids.filter_map(|it| Some(FilePath::new(it.0.split_once("::")?.0))).collect();
            let mut pending: Vec<_> = files
                .iter()
                .filter(|it| it.is_typescript())
                .filter_map(|it| program.module(it).ok())
                .collect();
            // What a test replaces by a mock is not loaded.
            pending.retain(|it| !it.source.text().contains(".mock("));
            let mut seen = FxHashSet::default();
            while let Some(module) = pending.pop() {
                if seen.insert(module.path().clone()) {
                    pending.extend(program.loaded_by(module).into_iter().map(|it| it.0));
                }
            }
            seen
        })
    }

    fn tool_lack(&self, language: &str) -> Lack {
        let cause = self.runs.iter().find_map(|it| it.unmeasured.clone());
        Lack::Tool(cause.unwrap_or_else(|| format!("no tests measured the {language} code")))
    }
}
