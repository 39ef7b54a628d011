//! Code actions: listed from one file, tried for a moment, and worked out when one is picked.

use std::sync::Arc;

use lsp_types::{
    CodeAction, CodeActionContext, CodeActionDisabled, CodeActionKind, CodeActionTriggerKind, Command, Range,
    Url,
};
use serde_json::json;

use super::order::{Order, fingerprint};
use super::questions::{self, Question};
use super::view::{View, may_be_cursor};
use super::{anyway, commands, messages, trials, widening};
use crate::atoms::Offer;
use crate::plan::Risk;
use crate::planner::Intent;
use crate::report::{Place, Refusal};
use crate::text::{Source, TextRange, is_word_char, shortened};

/// Every action's kind lies below one of these.
pub(super) const FAMILIES: [&str; 4] =
    ["refactor.extract", "refactor.inline", "refactor.move", "refactor.rewrite"];
const AI: &str = "refactor.rewrite.ai";

/// The actions for one selection.
struct Menu<'v> {
    view: &'v View,
    uri: Url,
    fingerprint: String,
    runs_tools: bool,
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
    let (source, runs_tools) = (view.source()?, view.session.lock().runs_tools());
    let menu = Menu { view, uri: view.uri(&view.path)?, fingerprint: fingerprint(&source), runs_tools };
    let selection = view.selection(&source, range);
    // The user has said what they want, and some editors would sort other actions above it.
    if let Some(intent) = Intent::from_comment(&source, selection).filter(|_| is_wanted(AI)) {
        return Ok(vec![menu.ai(format!("Refactor with AI: {}", shortened(&intent.text, 60)), range, false)]);
    }

    let is_unprompted = context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC);
    let (mut offers, stand_in) = offers(view, &source, selection)
        .inspect_err(|refusal| tracing::debug!("no actions: {refusal}"))
        .unwrap_or_default();
    let is_listed = |offer: &Offer| is_wanted(offer.action.code_action_kind());
    offers.retain(is_listed);
    let stand_in = stand_in.filter(|offer| view.editor.shows_disabled_actions && is_listed(offer));
    let tried = offers.iter().chain(&stand_in).map(|offer| offer.action.clone()).collect();
    let objections = trials::objections(view, tried, is_unprompted);
    offers.extend(stand_in.filter(|_| objections.last().is_some_and(Option::is_some)));
    let entries = offers.into_iter().zip(objections);
    let (mut actions, mut risky) = (Vec::new(), Vec::new());
    for (offer, objection) in entries {
        risky.extend(objection.as_ref().and_then(|refusal| menu.anyway(&offer, refusal)));
        actions.extend(menu.tried(offer, objection, &source));
    }

    // What an editor asks unprompted only lights its bulb, which should not be on at every position.
    let is_asked_for =
        !is_unprompted || !selection.is_empty() || actions.iter().any(|action| action.disabled.is_none());
    let signature =
        (view.editor.plugin.prompts && is_asked_for).then(|| questions::signature(&source, selection));
    let signature = signature.flatten().filter(|(offer, _)| is_wanted(offer.action.code_action_kind()));
    actions.extend(signature.map(|(offer, questions)| menu.entry(offer, questions)));
    if !is_unprompted {
        let last = view
            .session
            .lock()
            .refused
            .as_ref()
            .and_then(|refused| refused.action(&menu.uri, &menu.fingerprint));
        actions.extend(risky.into_iter().chain(last.filter(|_| is_wanted("refactor"))));
    }
    if is_asked_for && is_wanted(AI) {
        actions.push(menu.ai("Refactor with AI".to_owned(), range, view.editor.plugin.prompts));
    }
    Ok(actions)
}

impl Menu<'_> {
    /// One that would be refused is disabled, or left out where the editor cannot show that.
    fn tried(&self, offer: Offer, objection: Option<Refusal>, source: &Source) -> Option<CodeAction> {
        let (offer, questions) = match self.view.editor.plugin.prompts.then(|| questions::of(&offer, source))
        {
            Some(Some((title, questions))) => (Offer { title, ..offer }, questions),
            _ => (offer, Vec::new()),
        };
        let stands =
            |refusal: &Refusal| questions.is_empty() || !questions::may_mend(&offer.action, refusal.code);
        let Some(refusal) = objection.filter(stands) else { return Some(self.entry(offer, questions)) };
        let disabled = Some(CodeActionDisabled { reason: messages::reason(self.view, &refusal) });
        self.view.editor.shows_disabled_actions.then(|| CodeAction { disabled, ..bare(&offer) })
    }

    /// The title says what is risked, since not every editor shows the entry that is disabled for it.
    fn anyway(&self, offer: &Offer, refusal: &Refusal) -> Option<CodeAction> {
        let risk = Risk::of(refusal.code).filter(|_| refusal.acceptable)?;
        let mut step = json!(offer.action).as_object().cloned()?;
        step.insert("accept".to_owned(), json!([risk]));
        let reason = messages::reason(self.view, refusal);
        let problem = shortened(reason.rsplit_once("; ").map_or(&reason, |(problem, _advice)| problem), 120);
        let listed =
            CodeAction { title: format!("{}: {} ({problem})", anyway::TITLE, offer.title), ..bare(offer) };
        Some(with_command(listed, commands::RUN, json!(Order { action: Some(step), ..self.order() })))
    }

    fn entry(&self, offer: Offer, questions: Vec<Question>) -> CodeAction {
        let listed = bare(&offer);
        let order = Order { action: json!(offer.action).as_object().cloned(), ..self.order() };
        match () {
            () if !questions.is_empty() => self.prompting(listed, &order, questions),
            () if self.view.editor.resolves_actions && !self.runs_tools => {
                CodeAction { data: Some(json!(order)), ..listed }
            }
            () => with_command(listed, commands::RUN, json!(order)),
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

fn bare(Offer { title, action }: &Offer) -> CodeAction {
    CodeAction { title: title.clone(), kind: Some(action.code_action_kind().into()), ..CodeAction::default() }
}

/// Where nothing near the selection can be extracted, also an extraction that is only there to say why.
fn offers(
    view: &View,
    source: &Arc<Source>,
    selection: TextRange,
) -> Result<(Vec<Offer>, Option<Offer>), Refusal> {
    let offers = |range| view.project.engine.offers(&view.snapshot, &view.path, range);
    let (found, selected) = (offers(selection)?, Place::new(source, source.trimmed(selection)));
    if found.is_empty() && may_be_cursor(&source[selection]) {
        return Ok((offers(TextRange::empty(selection.start()))?, None));
    }
    // A word is selected to point at it.
    if source[selected.range].chars().all(is_word_char) || found.iter().any(widening::is_extraction) {
        return Ok((found, None));
    }
    let widened = widening::extractions(view, &selected);
    let stand_in = widened.is_empty().then(|| widening::exact_extraction(&selected));
    Ok((widened.into_iter().chain(found).collect(), stand_in))
}

fn is_within(kind: &str, family: &str) -> bool {
    family.is_empty()
        || kind.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
