//! What an agent gets back: the report, cut to a size that it can afford, and what to do next.

use rmcp::model::CallToolResult;
use serde_json::{Value, json};

use crate::plan::Plan;
use crate::report::{Code, Group, Refusal, Report, Status, Verdict};
use crate::text::shortened;
use crate::workflows::Reference;

const MOST_DIFF_CHARACTERS: usize = 16_000;
const MOST_CHARACTERS: usize = 4000;
const MOST_ITEMS: usize = 200;

/// What every result has.
pub(super) fn schema() -> Value {
    let texts = json!({"type": "array", "items": {"type": "string"}});
    json!({"type": "object", "required": ["status", "written"], "properties": {
        "status": {"enum": ["applied", "refused", "invalid", "unsafe"], "description": "`applied` means that it worked."},
        "written": {"type": "boolean", "description": "Whether files on disk were changed."},
        "next_step": {"type": "string"},
        "warnings": texts,
        "truncated": {"type": "array", "items": {"type": "string"}, "description": "The fields that were cut short."},
    }})
}

/// A refusal is a failed call, so that no agent takes it for done.
pub(super) fn of(answer: Result<Value, Refusal>) -> CallToolResult {
    let (mut value, mut cut) = (answer.unwrap_or_else(|it| report(&it.into())), Vec::new());
    cap(&mut value, "", &mut cut);
    cut.dedup();
    value["truncated"] = json!(cut);
    let is_answer = value["status"] == "applied" || value["verdict"].is_string();
    if is_answer { CallToolResult::structured(value) } else { CallToolResult::structured_error(value) }
}

pub(super) fn actions() -> Value {
    let action = |it: &Value| json!({"name": it["properties"]["action"]["const"], "description": it["description"], "schema": it});
    let step = json!({"id": "1", "action": "rename_symbol", "target_file": "shop/cart.py", "old_name": "Cart.total", "new_name": "subtotal"});
    json!({
        "status": Status::Applied,
        "written": false,
        "actions": Plan::step_schemas().map(action).collect::<Vec<_>>(),
        "example_plan": {"instructions": [step]},
    })
}

pub(super) fn references(sites: &[Reference]) -> Value {
    json!({"status": Status::Applied, "written": false, "count": sites.len(), "sites": sites, "warnings": []})
}

pub(super) fn report(report: &Report) -> Value {
    let mut value = json!(report);
    // The list may be cut, and every group should still have some of its sites in it.
    if report.uncertain.len() > MOST_ITEMS {
        let groups = Group::all(&report.uncertain);
        let mut sites: Vec<_> = groups.iter().flat_map(|(_, sites)| sites.iter().enumerate()).collect();
        sites.sort_by_key(|&(rank, _)| rank);
        value["uncertain"] = sites.into_iter().map(|(_, site)| json!(site)).collect();
    }
    value["next_step"] = json!(next_step(report));
    value
}

/// The agent has its own diff, so only the verdict goes back.
pub(super) fn verdict(whole: &Report) -> Value {
    let Some(verification) = &whole.verification else { return report(whole) };
    let mut value = json!(verification);
    (value["status"], value["written"]) = (json!(whole.status), json!(false));
    value["next_step"] = json!(match verification.verdict {
        Verdict::Safe => "Write the edits.",
        Verdict::Unsafe => "Do not write these edits. Mend what the failed gate reports, and verify again.",
        Verdict::Unproven =>
            "Nothing failed. Add the tests in `missing_tests` to the edits, or tell the user what is unproved.",
    });
    value
}

fn next_step(report: &Report) -> &'static str {
    let Some(refusal) = &report.refusal else {
        return match report.verification.as_ref().map(|it| it.verdict) {
            Some(Verdict::Unsafe) => {
                "Nothing was written. Read the failed gate in `verification`, and change the plan."
            }
            Some(Verdict::Unproven) if report.written => {
                "The files have changed: read them again. Tell the user what is in `verification.unproved`."
            }
            _ if report.written => "The files have changed: read them again before you edit them.",
            _ if report.changes.is_empty() => "There is nothing to change.",
            _ => "Nothing was written. If the diff is right, pass the plan to execute_plan.",
        };
    };
    match refusal.code {
        Code::UncertainSites => {
            "Read the `groups` and their sites in `uncertain`. Put `group:ID`, a glob or single sites into the step's \
             `include_sites` or `exclude_sites`, and call again. trace_plan lets the tests decide most of them."
        }
        _ if refusal.acceptable => {
            "The message says what would change. Change the plan; only if the user knows that to be harmless, put the \
             refusal's code into the step's `accept`."
        }
        Code::InvalidPlan => {
            "Mend the plan as the message says. list_available_actions has each step's fields."
        }
        Code::AmbiguousSymbol => {
            "Qualify the name, as `Class.method`, or add the `line` of one of the locations."
        }
        Code::SymbolNotFound | Code::FileNotFound => {
            "Check the name and the path, which counts from the project's root."
        }
        Code::NameCollision | Code::NameCapture | Code::InvalidName => {
            "Choose another name, or first rename what is in the way."
        }
        Code::AmbiguousIntent => "Answer the question in a new intent, or put it to the user.",
        Code::ModelUnavailable | Code::ModelFailed => "Write the plan yourself, and pass it to preview_plan.",
        Code::InvalidCall
        | Code::OutsideProject
        | Code::NoRepository
        | Code::NotProved
        | Code::FileChanged => "Do as the message says, and call again.",
        Code::NothingToUndo | Code::WriteFailed | Code::Internal => "Tell the user.",
        _ => {
            "The message says what would break. Change the plan; the same edit by hand would run the same risk."
        }
    }
}

/// Notes in `cut` the names of the fields that were too long.
fn cap(value: &mut Value, name: &str, cut: &mut Vec<String>) {
    match value {
        Value::String(text) => {
            let short = shortened(text, if name == "diff" { MOST_DIFF_CHARACTERS } else { MOST_CHARACTERS });
            cut.extend((short != *text).then(|| name.to_owned()));
            *text = short;
        }
        Value::Array(items) => {
            cut.extend((items.len() > MOST_ITEMS).then(|| name.to_owned()));
            items.truncate(MOST_ITEMS);
            items.iter_mut().for_each(|it| cap(it, name, cut));
        }
        Value::Object(fields) => fields.iter_mut().for_each(|(name, it)| cap(it, name, cut)),
        _ => {}
    }
}
