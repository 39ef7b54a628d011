//! Code actions: listed from one file, and worked out when one is picked.

use lsp_types::{
    CodeAction, CodeActionContext, CodeActionDisabled, CodeActionKind, CodeActionTriggerKind, Command, Range,
    Url,
};
use serde_json::json;

use super::commands;
use super::edit::{Asking, Proposal};
use super::messages::{self, Answer};
use super::order::{Order, fingerprint};
use super::questions::{self, Question};
use super::view::{View, may_be_cursor};
use crate::atoms::Offer;
use crate::plan::{Action, Plan};
use crate::planner::Intent;
use crate::report::Refusal;
use crate::text::{Source, TextRange, shortened};

/// Every action's kind lies below one of these.
pub(super) const FAMILIES: [&str; 4] =
    ["refactor.extract", "refactor.inline", "refactor.move", "refactor.rewrite"];
const AI: &str = "refactor.rewrite.ai";

/// The actions for one selection.
struct Menu<'v> {
    view: &'v View,
    uri: Url,
    fingerprint: String,
    wants_gates: bool,
}

/// Whether a request for the kinds `only` can be worth any work.
pub(super) fn may_match(only: Option<&[CodeActionKind]>) -> bool {
    let is_related = |kind: &str| FAMILIES.iter().any(|it| is_within(it, kind) || is_within(kind, it));
    only.is_none_or(|only| only.iter().any(|kind| is_related(kind.as_str())))
}

pub(super) fn list(
    view: &View,
    range: Range,
    context: &CodeActionContext,
) -> Result<Vec<CodeAction>, Refusal> {
    let only = context.only.as_deref().filter(|it| !it.is_empty());
    let is_wanted = |kind: &str| only.is_none_or(|only| only.iter().any(|it| is_within(kind, it.as_str())));
    let (source, wants_gates) = (view.source()?, view.session.lock().wants_gates());
    let menu = Menu { view, uri: view.uri(&view.path)?, fingerprint: fingerprint(&source), wants_gates };
    let selection = view.selection(&source, range);
    // The user has said what they want, and some editors would sort other actions above it.
    if let Some(intent) = Intent::from_comment(&source, selection).filter(|_| is_wanted(AI)) {
        return Ok(vec![menu.ai(format!("Refactor with AI: {}", shortened(&intent.text, 60)), range, false)]);
    }

    let offers = offers(view, &source, selection)
        .inspect_err(|it| tracing::debug!("no actions: {it}"))
        .unwrap_or_default();
    let mut entries: Vec<_> = offers
        .into_iter()
        .map(|offer| match view.editor.plugin.prompts.then(|| questions::of(&offer, &source)).flatten() {
            Some((title, questions)) => (Offer { title, ..offer }, questions),
            None => (offer, Vec::new()),
        })
        .collect();
    // What an editor asks unprompted only lights its bulb, which should not be on at every position.
    let is_asked_for = context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC)
        || !selection.is_empty()
        || !entries.is_empty();
    entries.extend(
        (view.editor.plugin.prompts && is_asked_for)
            .then(|| questions::signature(&source, selection))
            .flatten(),
    );
    let entries = entries.into_iter().filter(|it| is_wanted(it.0.action.code_action_kind()));
    let mut actions: Vec<_> = entries.filter_map(|(offer, questions)| menu.entry(offer, questions)).collect();

    if is_asked_for && is_wanted(AI) {
        actions.push(menu.ai("Refactor with AI".to_owned(), range, view.editor.plugin.prompts));
    }
    Ok(actions)
}

impl Menu<'_> {
    fn entry(&self, Offer { title, action }: Offer, questions: Vec<Question>) -> Option<CodeAction> {
        let listed =
            CodeAction { title, kind: Some(action.code_action_kind().into()), ..CodeAction::default() };
        let order = Order { action: json!(action).as_object().cloned(), ..self.order() };
        match () {
            () if !questions.is_empty() => Some(self.prompting(listed, &order, questions)),
            () if self.wants_gates => Some(with_command(listed, commands::VERIFY, json!(order))),
            () if self.view.editor.resolves_actions => {
                Some(CodeAction { data: Some(json!(order)), ..listed })
            }
            () => worked_out(self.view, listed, action),
        }
    }

    fn ai(&self, title: String, range: Range, prompts: bool) -> CodeAction {
        let listed = CodeAction { title, kind: Some(AI.into()), ..CodeAction::default() };
        let order = Order { range: Some(range), ..self.order() };
        if prompts {
            self.prompting(listed, &order, vec![questions::intent()])
        } else {
            with_command(listed, commands::AI, json!(order))
        }
    }

    fn prompting(&self, listed: CodeAction, order: &Order, questions: Vec<Question>) -> CodeAction {
        let root = self.view.project.uri_of(&Default::default()).ok();
        with_command(listed, commands::PROMPT, json!({"order": order, "questions": questions, "root": root}))
    }

    fn order(&self) -> Order {
        Order { uri: Some(self.uri.clone()), fingerprint: Some(self.fingerprint.clone()), ..Order::default() }
    }
}

fn with_command(listed: CodeAction, name: &str, argument: serde_json::Value) -> CodeAction {
    CodeAction {
        command: Some(Command::new(listed.title.clone(), name.to_owned(), Some(vec![argument]))),
        ..listed
    }
}

fn offers(view: &View, source: &Source, selection: TextRange) -> Result<Vec<Offer>, Refusal> {
    let offers = |range| view.project.engine.offers(&view.snapshot, &view.path, range);
    let found = offers(selection)?;
    if found.is_empty() && may_be_cursor(&source[selection]) {
        offers(TextRange::empty(selection.start()))
    } else {
        Ok(found)
    }
}

/// The server will not hear of it when this action is picked, so its warnings go into its title.
fn worked_out(view: &View, listed: CodeAction, action: Action) -> Option<CodeAction> {
    match Proposal::new(view, Plan::single(action), None, Asking::InTheEdit).edit(view) {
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

fn is_within(kind: &str, family: &str) -> bool {
    family.is_empty()
        || kind.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
