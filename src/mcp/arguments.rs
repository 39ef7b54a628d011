//! What each tool takes, besides `repoRoot` and `timeout`. The comments are descriptions that an agent holds in every turn.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::pages::Page;
use crate::atoms::Uncertain;
use crate::plan::Language;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ListActions {
    #[serde(default)]
    pub(super) actions: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Outline {
    #[serde(alias = "file")]
    pub(super) path: String,
    pub(super) page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FindSymbol {
    /// total, Cart.total; or several, with spaces
    #[serde(alias = "symbol")]
    pub(super) name: String,
    #[serde(alias = "file")]
    pub(super) path: Option<String>,
    #[serde(default)]
    pub(super) partial: bool,
    /// With their code
    #[serde(default)]
    pub(super) code: bool,
    pub(super) page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FindReferences {
    #[serde(alias = "name")]
    pub(super) symbol: String,
    /// Unless the symbol is unique
    #[serde(alias = "path")]
    pub(super) file: Option<String>,
    pub(super) line: Option<u32>,
    pub(super) page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SearchPattern {
    pub(super) pattern: String,
    pub(super) language: Option<Language>,
    #[serde(default)]
    pub(super) files: Vec<String>,
    #[serde(default)]
    pub(super) imports: BTreeMap<String, String>,
    pub(super) page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FindUnused {
    pub(super) path: Option<String>,
    pub(super) page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PreviewPlan {
    pub(super) plan: Value,
    #[serde(default)]
    pub(super) uncertain: Uncertain,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct TracePlan {
    pub(super) plan: Value,
    pub(super) test_cmd: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ExecutePlan {
    pub(super) plan: Option<Value>,
    /// Of a preview, in place of plan
    #[serde(alias = "plan_id")]
    pub(super) plan_id: Option<String>,
    #[serde(default)]
    pub(super) uncertain: Uncertain,
    #[serde(default)]
    pub(super) commit: bool,
    /// Do not write on UNPROVEN
    #[serde(default)]
    pub(super) require_safe: bool,
    /// Check syntax and imports only: UNPROVEN at best
    #[serde(default)]
    pub(super) quick: bool,
    /// If it is not detected
    pub(super) test_cmd: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct ShowResult {
    #[serde(alias = "plan_id")]
    pub(super) plan_id: String,
    pub(super) part: Option<Part>,
    pub(super) file: Option<String>,
    pub(super) group: Option<String>,
    pub(super) page: Page,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Part {
    Diff,
    Uncertain,
    Inferred,
    Observed,
    Rest,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct VerifyChange {
    /// Each has newContent, or oldText (found once) and newText, or delete
    pub(super) edits: Option<Vec<Edit>>,
    /// In place of edits
    pub(super) unified_diff: Option<String>,
    pub(super) test_cmd: Option<String>,
    #[serde(default)]
    pub(super) quick: bool,
    /// Also compare changed functions before and after
    #[serde(default)]
    pub(super) differential: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Edit {
    pub(super) path: String,
    pub(super) new_content: Option<String>,
    pub(super) old_text: Option<String>,
    pub(super) new_text: Option<String>,
    #[serde(default)]
    pub(super) delete: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct RefactorSmart {
    pub(super) intent: String,
    pub(super) context: Option<String>,
    /// To show in full. FILE:LINE-LINE selects code
    #[serde(default)]
    pub(super) files: Vec<String>,
    #[serde(default)]
    pub(super) dry_run: bool,
    #[serde(default)]
    pub(super) commit: bool,
    /// Write even what no test runs
    #[serde(default)]
    pub(super) allow_untested: bool,
}
