//! What an agent gets back: the report, cut to a size that it can afford, and what to do next.

use rmcp::model::CallToolResult;
use serde_json::{Value, json};

use super::kept::Kept;
use crate::report::{
    Code, Decision, GateStatus, Group, Refusal, Remedy, Report, Site, Verdict, Verification,
};
use crate::text::shortened;

pub(super) type Answer = Result<Value, Refusal>;

const MOST_DIFF_BYTES: usize = 4000;
const MOST_CHARACTERS: usize = 1500;
const MOST_ITEMS: usize = 6;
/// So many questions are all listed. Of more, each group shows a few.
const MOST_QUESTIONS: usize = 16;
const MOST_OF_A_GROUP: usize = 3;
/// An agent has no flags.
const DECIDE_SITES: &str =
    "decide with `include_sites` and `exclude_sites`, or set `uncertain` to `include` or `skip`";

/// A refusal is a failed call, so that no agent takes it for done.
pub(super) fn of(answer: Answer) -> CallToolResult {
    let mut value = answer.unwrap_or_else(|refusal| report(&refusal.into()));
    if value["truncated"].is_null() {
        value["truncated"] = json!([]);
    }
    let is_answer = value["status"] == "applied" || value["verdict"].is_string();
    if is_answer { CallToolResult::structured(value) } else { CallToolResult::structured_error(value) }
}

/// Every changed file with its counts, and the diffs of the first as far as they fit, unless the agent has seen them.
pub(super) fn of_plan(kept: &Kept, is_diff_known: bool) -> Value {
    let mut value = report(&kept.report);
    let changes = value["changes"].as_array_mut().into_iter().flatten();
    for (change, diff) in changes.zip(&kept.diffs) {
        (change["added"], change["removed"]) = (json!(diff.added), json!(diff.removed));
    }
    let mut room = if is_diff_known { 0 } else { MOST_DIFF_BYTES };
    let fitting = kept
        .diffs
        .iter()
        .take_while(|diff| room.checked_sub(diff.text.len()).map(|rest| room = rest).is_some());
    let shown: Vec<_> = fitting.map(|diff| diff.text.as_str()).collect();
    if let Some(cut) = value["truncated"].as_array_mut().filter(|_| shown.len() < kept.diffs.len()) {
        cut.push(json!("diff"));
    }
    (value["diff"], value["plan_id"]) = (json!(shown.concat()), json!(kept.id));
    value
}

/// Without its diff.
pub(super) fn report(report: &Report) -> Value {
    let (mut value, mut cut) = (json!(report), Vec::new());
    value["diff"] = json!("");
    if let Some(refusal) = &report.refusal {
        value["refusal"]["message"] =
            json!(refusal.message.replace(&Remedy::DECIDE_SITES.to_string(), DECIDE_SITES));
    }
    if let Some(verification) = &report.verification {
        value["verification"] = brief(verification);
    }
    let uncertain = questions(report);
    cut.extend((uncertain.len() < report.uncertain.len()).then(|| "uncertain".to_owned()));
    for (name, sites) in [("inferred", &report.inferred), ("observed", &report.observed)] {
        value[name] = sites.iter().map(site).collect();
        if sites.len() > MOST_ITEMS {
            value[format!("{name}_count")] = json!(sites.len());
        }
    }
    value["uncertain"] = uncertain.into_iter().map(site).collect();
    for name in ["refusal", "inferred", "observed", "verification"] {
        cap(&mut value[name], name, MOST_ITEMS, &mut cut);
    }
    cap(&mut value["warnings"], "warnings", 3 * MOST_ITEMS, &mut cut);
    (value["next_step"], value["truncated"]) = (json!(next_step(report)), json!(cut));
    value
}

/// Without what its group says.
pub(super) fn site(site: &Site) -> Value {
    let mut value = json!(site);
    if let Some((fields, group)) = value.as_object_mut().zip(site.group.as_ref()) {
        fields.retain(|name, _| name != "step" && (name != "reason" || site.reason != group.reason));
    }
    value
}

/// Once all are decided, only those that are left to do by hand.
fn questions(report: &Report) -> Vec<&Site> {
    if report.refusal.is_none() {
        return report.uncertain.iter().filter(|site| site.decision == Some(Decision::ByHand)).collect();
    }
    if report.uncertain.len() <= MOST_QUESTIONS {
        return report.uncertain.iter().collect();
    }
    Group::all(&report.uncertain)
        .into_iter()
        .flat_map(|(_, sites)| sites.into_iter().take(MOST_OF_A_GROUP))
        .collect()
}

/// What an agent acts on: the verdict, what failed, and what is unproved.
fn brief(verification: &Verification) -> Value {
    let mut value = json!(verification);
    let gates = verification.gates.iter().map(|gate| match gate.status {
        GateStatus::Failed => json!({"name": gate.name, "status": gate.status, "detail": gate.detail}),
        _ => json!({"name": gate.name, "status": gate.status}),
    });
    value["gates"] = gates.collect();
    value["review"] =
        json!({"warnings": verification.review.warnings, "not_searched": verification.review.not_searched});
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|name, _| {
            !matches!(name.as_str(), "layers" | "not_compared" | "seconds" | "tool_seconds")
        });
    }
    value
}

/// The agent has its own diff, so only the verdict goes back.
pub(super) fn verdict(whole: &Report) -> Value {
    let Some(verification) = &whole.verification else { return report(whole) };
    let (mut value, mut cut) = (brief(verification), Vec::new());
    cap(&mut value, "", 3 * MOST_ITEMS, &mut cut);
    (value["status"], value["written"], value["truncated"]) = (json!(whole.status), json!(false), json!(cut));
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
            _ => "Nothing was written. If the change is right, pass `plan_id` to execute_plan.",
        };
    };
    match refusal.code {
        Code::UncertainSites => {
            "Put `group:ID`, a glob or single sites into the step's `include_sites` or `exclude_sites`, and call again. \
             show_result lists a whole group, and trace_plan lets the tests decide most sites."
        }
        _ if refusal.acceptable => {
            "The message says what would change. Change the plan; only if the user knows that to be harmless, put the \
             refusal's code into the step's `accept`."
        }
        Code::InvalidPlan => {
            "Mend the plan as the message says. Name an action to list_available_actions for its fields and an example."
        }
        Code::AmbiguousSymbol => {
            "Qualify the name, as `Class.method`, or add its file, or the `line` of one of the locations."
        }
        Code::SymbolNotFound | Code::FileNotFound => {
            "Check the name and the path, with find_symbol or outline."
        }
        Code::NameCollision | Code::NameCapture | Code::InvalidName => {
            "Choose another name, or first rename what is in the way."
        }
        Code::AmbiguousIntent => "Call again with the answer, or put the question to the user.",
        Code::ModelUnavailable | Code::ModelFailed => "Write the plan yourself, and pass it to preview_plan.",
        Code::InvalidCall
        | Code::OutsideProject
        | Code::NoRepository
        | Code::NotProved
        | Code::Cancelled
        | Code::FileChanged => "Do as the message says, and call again.",
        Code::NothingToUndo | Code::WriteFailed | Code::Internal => "Tell the user.",
        _ => {
            "The message says what would break. Change the plan; the same edit by hand would run the same risk."
        }
    }
}

/// Cuts lists at `most` items, and notes in `cut` the names of the fields that were too long.
fn cap(value: &mut Value, name: &str, most: usize, cut: &mut Vec<String>) {
    let is_cut = match value {
        Value::String(text) => {
            let short = shortened(text, MOST_CHARACTERS);
            std::mem::replace(text, short) != *text
        }
        Value::Array(items) => {
            // A gate that failed may be the last.
            let is_cut = name != "gates" && !items.split_off(most.min(items.len())).is_empty();
            items.iter_mut().for_each(|item| cap(item, name, most, cut));
            is_cut
        }
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(name, field)| cap(field, name, most, cut));
            false
        }
        _ => false,
    };
    if is_cut && !cut.iter().any(|known| known == name) {
        cut.push(name.to_owned());
    }
}
