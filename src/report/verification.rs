//! What the project's own checks said of a change, and what they did not show.

use std::fmt;

use serde::Serialize;

/// What `verify-diff --json` prints, and the `verification` of a [`super::Report`].
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verification {
    pub verdict: Verdict,
    /// In one sentence.
    pub reason: String,
    /// In the order in which they run.
    pub gates: Vec<Gate>,
    /// `None` if the tests did not get that far.
    pub coverage: Option<Coverage>,
    pub missing_tests: Vec<MissingTest>,
    /// Everything that stands between the change and SAFE, short of a failure.
    pub unproved: Vec<String>,
    pub tests: Option<TestCounts>,
    /// Why the project's tests could not be run at all, if it has some.
    pub tests_not_run: Option<String>,
    pub differences: Vec<Difference>,
    /// The changed functions that the differential run could not try.
    pub not_compared: Vec<NotCompared>,
    pub layers: Vec<Layer>,
    pub culprit: Option<Culprit>,
    pub warnings: Vec<String>,
    /// Whether the project's code ran in a sandbox.
    pub confined: bool,
    pub review: Review,
    pub recommendation: Recommendation,
    /// All that it took, of which [`Self::tool_seconds`] went to other programs.
    pub seconds: f64,
    pub tool_seconds: f64,
    /// What the program printed that a gate has failed by.
    #[serde(skip)]
    pub(crate) tool_output: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Verdict {
    Safe,
    Unsafe,
    #[default]
    Unproven,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Recommendation {
    Commit,
    #[default]
    Review,
    Abort,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Gate {
    pub name: String,
    pub status: GateStatus,
    pub detail: String,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GateStatus {
    Passed,
    Failed,
    Skipped,
}

/// Counts of executable statements.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    pub changed: usize,
    pub changed_run: usize,
    pub deleted: usize,
    /// Those that ran before the change.
    pub deleted_run: usize,
    /// Whether any ran besides the headers of functions, which run on import.
    #[serde(skip)]
    pub(crate) may_be_reached: bool,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MissingTest {
    pub path: String,
    /// From 1. For a deleted statement, in the file as it was.
    pub line: u32,
    pub hint: String,
}

#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct TestCounts {
    /// Those that ran to a result, not those that were skipped.
    pub run: usize,
    pub run_before: usize,
    pub new_failures: Vec<String>,
    pub old_failures: Vec<String>,
    pub flaky: Vec<String>,
}

/// An input on which a function no longer does the same.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Difference {
    pub path: String,
    pub function: String,
    pub input: String,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NotCompared {
    pub path: String,
    pub function: String,
    pub reason: String,
}

/// Steps that depend only on those of earlier layers.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Layer {
    pub steps: Vec<String>,
    pub status: GateStatus,
    pub detail: String,
}

/// The first step after which a gate fails.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Culprit {
    pub step: String,
    pub diff: String,
    /// The first failing assertion, or diagnostic.
    pub failure: String,
}

/// What a change consists of. It takes no run of the project's code.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Review {
    pub goal: Option<String>,
    pub files: Vec<String>,
    pub sites: SiteCounts,
    pub symbols: SymbolChanges,
    pub not_searched: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SiteCounts {
    pub definition: usize,
    pub import: usize,
    pub r#use: usize,
    pub r#type: usize,
    pub test: usize,
}

/// Functions and classes, each as `path: name`; the last two lists as `old -> new`.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SymbolChanges {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub renamed: Vec<String>,
    pub moved: Vec<String>,
}

impl Verification {
    pub(crate) fn failure(&self) -> Option<&Gate> {
        self.gates.iter().find(|it| it.status == GateStatus::Failed)
    }

    /// Whether it is known that no test runs any of the change.
    pub(crate) fn is_untested(&self) -> bool {
        let is_missed = |it: Coverage| !it.may_be_reached && !self.missing_tests.is_empty();
        self.verdict == Verdict::Unproven
            && (self.tests.as_ref().is_none_or(|it| it.run == 0) || self.coverage.is_some_and(is_missed))
    }
}

impl SiteCounts {
    pub(crate) fn total(self) -> usize {
        self.definition + self.import + self.r#use + self.r#type + self.test
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_uppercase())
    }
}
