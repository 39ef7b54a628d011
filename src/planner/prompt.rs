//! All that a model is told: its job, the request with the code, and why a plan was turned down.

use super::code_map::Page;
pub(crate) use super::code_map::of as code;
use super::dialect::Message;
use super::syllabus::Syllabus;
use super::{Intent, Look, is_for_models};
use crate::engine::Outcome;
use crate::report::{Code, GateStatus, Group, Location, Place, Refusal, Site};
use crate::text::{Diff, FileUpdate, counted, shortened};
use crate::workspace::Snapshot;

/// Of a diff, of a gate's output, and of a list of places.
const MOST_CHARACTERS: usize = 3000;

pub(crate) fn opening(snapshot: &Snapshot, intent: &Intent) -> Vec<Message> {
    let context =
        intent.context.as_ref().map(|it| format!("Context from the user:\n{it}\n\n")).unwrap_or_default();
    let request = format!("{}{context}Request: {}", code(snapshot, intent), intent.text);
    let system = Syllabus::new(intent).rules();
    vec![Message { role: "system", content: system }, Message { role: "user", content: request }]
}

pub(super) fn nothing_planned(syllabus: &Syllabus) -> String {
    let others: String =
        syllabus.others().map(|lesson| format!("- {}: {}\n", lesson.name, lesson.effect)).collect();
    format!(
        "That plan changes nothing. Look at the actions again, and at these:\n{others}If any can do what is asked, or a \
         part of it, use it; for one of these, first look at the action. If none can, reply with the same noop."
    )
}

pub(super) fn heading(Look { show, of }: &Look, is_empty: bool) -> String {
    format!("{show:?} of {}:{}", shortened(of, 200), if is_empty { " nothing" } else { "" })
}

/// A small model has lost sight of the request by now.
pub(super) fn after_looking(intent: &Intent, may_look: bool) -> String {
    let ways = if may_look {
        "a plan, another look or a question"
    } else {
        "a plan or a question; there are no more looks"
    };
    format!("Reply with {ways}. The request was: {}", shortened(&intent.text, 500))
}

pub(super) fn invalid(refusal: &Refusal) -> String {
    format!(
        "That reply cannot be used: {}. Reply again with the whole plan as one JSON object.",
        at_step(refusal)
    )
}

/// For an outcome that is refused or unsafe.
pub(super) fn rejected(snapshot: &Snapshot, outcome: &Outcome) -> String {
    let cut = |text: String| shortened(&text, MOST_CHARACTERS);
    let cause = match &outcome.refusal {
        Some(refusal) if refusal.code == Code::UncertainSites => format!(
            "These sites may or may not mean the symbol of step {}. Put each, as \"path:line:column\", or a whole group \
             as \"group:ID\", into that step's include_sites if it does, or exclude_sites if not. If you cannot tell, \
             look or ask.\n{}",
            refusal.step.as_deref().unwrap_or_default(),
            questions(snapshot, &outcome.uncertain)
        ),
        Some(refusal) => {
            let place =
                |Location { place, label, .. }: &Location| format!("{}  {label}\n", line(snapshot, place));
            let places = cut(refusal.locations.iter().map(place).collect());
            let hint = match refusal.code {
                Code::AmbiguousSymbol => "The step may have a line, to pick one.",
                Code::InvalidSelection => {
                    "If no quote can tell the place, give start_line and end_line beside it."
                }
                _ => "",
            };
            format!("The engine refused it ({}): {}\n{places}{hint}", refusal.code, at_step(refusal))
        }
        None => {
            let gates = outcome
                .verification
                .iter()
                .flat_map(|it| &it.gates)
                .filter(|it| it.status == GateStatus::Failed);
            let output = cut(gates.map(|it| format!("{}: {}\n", it.name, it.detail)).collect());
            let is_shown =
                |update: &&FileUpdate| update.path().is_some_and(|path| !snapshot.is_ignored(path));
            let updates: Vec<_> = outcome.updates.iter().filter(is_shown).cloned().collect();
            format!(
                "It made this change:\n{}\nThe project's checks then failed:\n{output}",
                cut(Diff::of(&updates).to_string())
            )
        }
    };
    format!(
        "That plan was not applied, and the files are as they were.\n{cause}\nReply with a whole new plan, or a question."
    )
}

/// Each group has an equal part of the room.
fn questions(snapshot: &Snapshot, sites: &[Site]) -> String {
    let groups = Group::all(sites);
    let listed = |(group, sites): &(Group, Vec<&Site>)| {
        let mut page = Page::new(MOST_CHARACTERS / groups.len());
        page.fill(sites.iter().map(|site| line(snapshot, &site.place)));
        format!("group:{} ({}): {}\n{}", group.id, counted(group.count, "site"), group.reason, page.text)
    };
    groups.iter().map(listed).collect()
}

/// Without the text, in a file that may hold secrets.
pub(crate) fn line(snapshot: &Snapshot, place: &Place) -> String {
    let path = &place.source.path;
    let is_shown = is_for_models(snapshot, path) || path.embeds_code() && !snapshot.is_ignored(path);
    if is_shown { format!("{place}  {}", place.line_text()) } else { place.to_string() }
}

fn at_step(refusal: &Refusal) -> String {
    refusal.step.iter().fold(refusal.message.clone(), |message, id| format!("step {id}: {message}"))
}
