//! All that a model is told: its job, the request with the code, and why a plan was turned down.

use super::Intent;
pub(crate) use super::code_map::of as code;
use super::dialect::Message;
use crate::engine::Outcome;
use crate::plan::Plan;
use crate::report::{Code, GateStatus, Location, Refusal};
use crate::text::{Diff, shortened};
use crate::workspace::Snapshot;

/// Of a diff, of a gate's output, and of a list of places.
const MOST_CHARACTERS: usize = 3000;

pub(super) const NOTHING_PLANNED: &str = "That plan changes nothing. Look at the actions again: if any can do what is \
    asked, or a part of it, use them. If none can, reply with the same noop.";

pub(crate) fn opening(snapshot: &Snapshot, intent: &Intent) -> Vec<Message> {
    let context =
        intent.context.as_ref().map(|it| format!("Context from the user:\n{it}\n\n")).unwrap_or_default();
    let request = format!("{}{context}Request: {}", code(snapshot, intent), intent.text);
    vec![Message { role: "system", content: system() }, Message { role: "user", content: request }]
}

fn system() -> String {
    const UNLISTED: [&str; 8] =
        ["action", "id", "accept", "depends_on", "reasoning", "include_sites", "exclude_sites", "column"];
    let actions = Plan::step_schemas().map(|schema| {
        let is_required =
            |name: &str| schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name));
        let names = schema["properties"].as_object().into_iter().flat_map(|it| it.keys());
        let own = names.filter(|it| !UNLISTED.contains(&it.as_str()));
        let fields: Vec<_> =
            own.map(|it| format!("{it}{}", if is_required(it) { "" } else { "?" })).collect();
        let [name, effect] = [&schema["properties"]["action"]["const"], &schema["description"]]
            .map(|it| it.as_str().unwrap_or_default());
        format!("- {name}({}): {effect}", fields.join(", "))
    });
    include_str!("instructions.txt").replace("{actions}", &actions.collect::<Vec<_>>().join("\n"))
}

pub(super) fn invalid(refusal: &Refusal) -> String {
    format!(
        "That reply cannot be used: {}. Reply again with the whole plan as one JSON object.",
        at_step(refusal)
    )
}

/// For an outcome that is refused or unsafe.
pub(super) fn rejected(outcome: &Outcome) -> String {
    let cut = |text: String| shortened(&text, MOST_CHARACTERS);
    let cause = match &outcome.refusal {
        Some(refusal) if refusal.code == Code::UncertainSites => {
            let sites =
                outcome.uncertain.iter().map(|it| format!("{}  {}  ({})\n", it.site, it.text, it.reason));
            format!(
                "These sites may or may not mean the symbol of step {}. Put each, as \"path:line:column\", into that \
                 step's include_sites if it does, or exclude_sites if not. If you cannot tell, ask.\n{}",
                refusal.step.as_deref().unwrap_or_default(),
                cut(sites.collect())
            )
        }
        Some(refusal) => {
            let place = |Location { place, label, .. }: &Location| {
                format!("{place}  {}  {label}\n", place.source.line_text(place.range.start()).trim())
            };
            let places = cut(refusal.locations.iter().map(place).collect());
            format!("The engine refused it ({}): {}\n{places}", refusal.code, at_step(refusal))
        }
        None => {
            let gates = outcome
                .verification
                .iter()
                .flat_map(|it| &it.gates)
                .filter(|it| it.status == GateStatus::Failed);
            let output = cut(gates.map(|it| format!("{}: {}\n", it.name, it.detail)).collect());
            format!(
                "It made this change:\n{}\nThe project's checks then failed:\n{output}",
                cut(Diff::of(&outcome.updates).to_string())
            )
        }
    };
    format!(
        "That plan was not applied, and the files are as they were.\n{cause}\nReply with a whole new plan, or a question."
    )
}

fn at_step(refusal: &Refusal) -> String {
    refusal.step.iter().fold(refusal.message.clone(), |message, id| format!("step {id}: {message}"))
}
