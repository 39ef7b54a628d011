//! The report: all that came of a plan, as every front end presents it.

use serde::Serialize;

use super::{Code, Refusal, Site, Verdict, Verification};

/// What `--json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Rises only when a field changes its meaning or goes.
    pub report_version: u32,
    pub status: Status,
    /// Whether the files on disk were changed.
    pub written: bool,
    pub changes: Vec<FileChange>,
    /// Unified, for `git apply` in the project's root.
    pub diff: String,
    pub refusal: Option<Refusal>,
    pub inferred: Vec<Site>,
    pub uncertain: Vec<Site>,
    pub warnings: Vec<String>,
    /// `None` unless the gates were run.
    pub verification: Option<Verification>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    Applied,
    Refused,
    /// The plan or the call is not well formed.
    Invalid,
    /// The project's own checks reject the change.
    Unsafe,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FileChange {
    pub path: String,
    #[serde(flatten)]
    pub kind: ChangeKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ChangeKind {
    Modified,
    Created,
    Deleted,
    /// Perhaps modified too.
    Renamed {
        from: String,
    },
}

impl Status {
    pub(crate) fn of(refusal: Option<&Refusal>, verification: Option<&Verification>) -> Self {
        match refusal.map(|it| it.code) {
            None if verification.is_some_and(|it| it.verdict == Verdict::Unsafe) => Self::Unsafe,
            None => Self::Applied,
            Some(Code::InvalidPlan | Code::InvalidCall) => Self::Invalid,
            Some(_) => Self::Refused,
        }
    }
}

impl Report {
    /// A report with nothing in it but what decides its status.
    pub(crate) fn new(refusal: Option<Refusal>, verification: Option<Verification>) -> Self {
        Self {
            report_version: 1,
            status: Status::of(refusal.as_ref(), verification.as_ref()),
            written: false,
            changes: Vec::new(),
            diff: String::new(),
            refusal,
            inferred: Vec::new(),
            uncertain: Vec::new(),
            warnings: Vec::new(),
            verification,
        }
    }
}

impl From<Refusal> for Report {
    fn from(refusal: Refusal) -> Self {
        Self::new(Some(refusal), None)
    }
}
