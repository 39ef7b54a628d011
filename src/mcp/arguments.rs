//! What each tool takes. The comments are the descriptions that an agent reads.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::atoms::Uncertain;

/// `None` is the server's first root.
type Root = Option<PathBuf>;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Project {
    pub(super) repo_root: Root,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct FindReferences {
    pub(super) repo_root: Root,
    /// The file that defines or uses the symbol, relative to the root.
    pub(super) file: String,
    /// Bare or qualified: `total`, `Cart.total`.
    pub(super) symbol: String,
    /// The line of an occurrence, from 1, to pick among several symbols.
    pub(super) line: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct PreviewPlan {
    pub(super) repo_root: Root,
    pub(super) plan: Value,
    #[serde(default)]
    pub(super) uncertain: Uncertain,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct TracePlan {
    pub(super) repo_root: Root,
    pub(super) plan: Value,
    /// The command that runs the tests, if it is not detected.
    pub(super) test_cmd: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ExecutePlan {
    pub(super) repo_root: Root,
    pub(super) plan: Value,
    #[serde(default)]
    pub(super) uncertain: Uncertain,
    /// Also commit the changed files, and no others.
    #[serde(default)]
    pub(super) commit: bool,
    /// Write only on SAFE, not on UNPROVEN.
    #[serde(default)]
    pub(super) require_safe: bool,
    /// The command that runs the tests, if it is not detected.
    pub(super) test_cmd: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct VerifyChange {
    pub(super) repo_root: Root,
    /// The change, not yet applied. Give this or `unifiedDiff`.
    pub(super) edits: Option<Vec<Edit>>,
    /// The change as a unified diff, not yet applied.
    pub(super) unified_diff: Option<String>,
    /// The command that runs the tests, if it is not detected.
    pub(super) test_cmd: Option<String>,
    /// Also call each changed function before and after, for a change that should keep behaviour.
    #[serde(default)]
    pub(super) differential: bool,
}

/// Give `newContent`, or `oldText` with `newText`, or `delete`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Edit {
    /// Relative to the root.
    pub(super) path: String,
    /// The whole new text of the file, which may be new.
    pub(super) new_content: Option<String>,
    /// Text that stands in the file exactly once.
    pub(super) old_text: Option<String>,
    pub(super) new_text: Option<String>,
    #[serde(default)]
    pub(super) delete: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct RefactorSmart {
    pub(super) repo_root: Root,
    /// What to do, in a sentence.
    pub(super) intent: String,
    /// More for the planner to know.
    pub(super) context: Option<String>,
    /// Files to show the planner in full. `FILE:LINE-LINE` selects code.
    #[serde(default)]
    pub(super) files: Vec<String>,
    /// Only give the plan and its diff.
    #[serde(default)]
    pub(super) dry_run: bool,
    /// Also commit the changed files, and no others.
    #[serde(default)]
    pub(super) commit: bool,
    /// Write even a change that no test runs.
    #[serde(default)]
    pub(super) allow_untested: bool,
}
