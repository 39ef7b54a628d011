//! The report: all that came of a plan, as every front end presents it.

use serde::Serialize;

use super::{Code, Group, Refusal, Site, Verdict, Verification};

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
    /// Of the uncertain sites, the largest first.
    pub groups: Vec<Group>,
    /// Uncertain sites that a run of the tests has decided. That proves nothing.
    pub observed: Vec<Site>,
    pub warnings: Vec<String>,
    /// The names that the outside knows, and that the plan changes.
    pub outside: Vec<OutsideChange>,
    /// `None` unless the gates were run.
    pub verification: Option<Verification>,
    /// The id of the commit that was made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The branch that was made for that commit, and the address of its pull request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull_request: Option<String>,
    /// `None` unless the plan was made from an intent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub planning: Option<Planning>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct OutsideChange {
    /// In the framework's words: `column`, `query key`, `command`.
    pub kind: String,
    pub old: String,
    pub new: String,
}

/// How an intent became a plan.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Planning {
    /// `None` if no model was used.
    pub model: Option<String>,
    /// How many plans were tried.
    pub attempts: u32,
    /// The last of them.
    pub plan: Option<serde_json::Value>,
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
            Some(Code::InvalidPlan | Code::InvalidCall | Code::NoRepository | Code::ModelUnavailable) => {
                Self::Invalid
            }
            Some(_) => Self::Refused,
        }
    }
}

impl Report {
    pub(crate) fn http_status(&self) -> u16 {
        match (self.refusal.as_ref().map(|it| it.code), self.status) {
            (Some(Code::Internal), _) => 500,
            (Some(Code::ModelUnavailable | Code::ModelFailed), _) => 502,
            (Some(Code::Busy), _) => 409,
            (_, Status::Applied) => 200,
            (_, Status::Invalid) => 400,
            _ => 422,
        }
    }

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
            groups: Vec::new(),
            observed: Vec::new(),
            warnings: Vec::new(),
            outside: Vec::new(),
            verification,
            commit: None,
            branch: None,
            pull_request: None,
            planning: None,
        }
    }
}

impl From<Refusal> for Report {
    fn from(refusal: Refusal) -> Self {
        Self::new(Some(refusal), None)
    }
}
