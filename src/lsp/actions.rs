//! Code actions: listed from one file, and worked out when one is picked.

use lsp_types::{CodeAction, CodeActionDisabled, CodeActionKind, Command, Range, Url};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::edit::{self, Proposal};
use super::editor::Brand;
use super::gates;
use super::messages::{self, Answer};
use super::view::View;
use crate::atoms::Offer;
use crate::plan::{Action, Plan};
use crate::report::Refusal;
use crate::text::{Source, TextRange};

/// Every action's kind lies below one of these.
pub(super) const FAMILIES: [&str; 4] =
    ["refactor.extract", "refactor.inline", "refactor.move", "refactor.rewrite"];

/// What a listed action carries until it is picked.
#[derive(Serialize, Deserialize)]
pub(super) struct Ticket {
    pub(super) uri: Url,
    /// Of the text that the action's positions refer to. Unlike a version, a closed file has one too.
    fingerprint: String,
    action: Action,
}

/// Whether a request for the kinds `only` can be worth any work.
pub(super) fn may_match(only: Option<&[CodeActionKind]>) -> bool {
    let is_related = |kind: &str| FAMILIES.iter().any(|it| is_within(it, kind) || is_within(kind, it));
    only.is_none_or(|only| only.iter().any(|kind| is_related(kind.as_str())))
}

pub(super) fn list(
    view: &View,
    range: Range,
    only: Option<&[CodeActionKind]>,
) -> Result<Vec<CodeAction>, Refusal> {
    let source = view.source()?;
    let (uri, fingerprint) = (view.uri(&view.path)?, fingerprint(&source));
    let (mut actions, wants_gates) = (Vec::new(), view.session.lock().wants_gates());
    for Offer { title, action } in offers(view, &source, range)? {
        let kind = kind_of(&action);
        if only.is_some_and(|only| !only.iter().any(|it| is_within(kind, it.as_str()))) {
            continue;
        }
        let listed = CodeAction { title, kind: Some(kind.into()), ..CodeAction::default() };
        let ticket = |action| {
            serde_json::to_value(Ticket { uri: uri.clone(), fingerprint: fingerprint.clone(), action }).ok()
        };
        if wants_gates {
            let command = Command::new(
                listed.title.clone(),
                gates::VERIFY.to_owned(),
                ticket(action).map(|it| vec![it]),
            );
            actions.push(CodeAction { command: Some(command), ..listed });
        } else if view.editor.resolves_actions {
            actions.push(CodeAction { data: ticket(action), ..listed });
        } else {
            actions.extend(worked_out(view, listed, action));
        }
    }
    Ok(actions)
}

impl Ticket {
    pub(super) fn plan(self, view: &View) -> Result<Plan, Refusal> {
        if fingerprint(&*view.source()?) != self.fingerprint {
            return Err(edit::outdated(&view.path));
        }
        Ok(Plan::single(self.action))
    }
}

fn offers(view: &View, source: &Source, range: Range) -> Result<Vec<Offer>, Refusal> {
    let (start, end) = (view.offset(source, range.start), view.offset(source, range.end));
    let selection = TextRange::new(start.min(end), start.max(end));
    let offers = |range| view.project.engine.offers(&view.snapshot, &view.path, range);
    // A block cursor is sent as a selection of one character, and in Helix every cursor is one.
    let may_be_cursor = source[selection].chars().count() == 1 || &source[selection] == "\r\n";
    let found =
        if may_be_cursor && view.editor.brand == Brand::Helix { Vec::new() } else { offers(selection)? };
    if may_be_cursor && found.is_empty() { offers(TextRange::empty(selection.start())) } else { Ok(found) }
}

/// The server will not hear of it when this action is picked, so its warnings go into its title.
fn worked_out(view: &View, listed: CodeAction, action: Action) -> Option<CodeAction> {
    match Proposal::new(view, &Plan::single(action)).edit() {
        Ok(Answer { value, warnings }) => {
            let title = warnings.iter().fold(listed.title, |title, warning| format!("{title} ({warning})"));
            Some(CodeAction { title, edit: Some(value), ..listed })
        }
        Err(refusal) => {
            let disabled = Some(CodeActionDisabled { reason: messages::explain(&refusal) });
            view.editor.shows_disabled_actions.then_some(CodeAction { disabled, ..listed })
        }
    }
}

fn kind_of(action: &Action) -> &'static str {
    match action {
        Action::ExtractFunction(_) => "refactor.extract.function",
        Action::ExtractVariable(_) => "refactor.extract.variable",
        Action::SplitClass(_) => "refactor.extract.class",
        Action::InlineVariable(_) => "refactor.inline.variable",
        Action::InlineFunction(_) => "refactor.inline.function",
        Action::MoveSymbol(_) | Action::MoveFile(_) => "refactor.move",
        Action::ChangeSignature(_) => "refactor.rewrite.signature",
        Action::ConvertToMatchCase(_) => "refactor.rewrite.match",
        Action::AddTypeHints(_) => "refactor.rewrite.hints",
        Action::RemoveDeadCode(_) => "refactor.rewrite.remove",
        Action::RenameSymbol(_)
        | Action::ReplaceCall(_)
        | Action::AddImport(_)
        | Action::RemoveImport(_)
        | Action::Noop(_) => "refactor.rewrite",
    }
}

fn is_within(kind: &str, family: &str) -> bool {
    family.is_empty()
        || kind.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A string, since editors round large numbers.
fn fingerprint(source: &Source) -> String {
    format!("{:x}", xxh3_64(source.text().as_bytes()))
}
