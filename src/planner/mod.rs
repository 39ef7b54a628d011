//! Turns a sentence into a plan: directly if it is a plain command, and else by asking a model.
//!
//! Invariant: a model's words reach the project only as a validated plan, which holds no code.

pub(crate) mod answer;
mod code_map;
pub(crate) mod commands;
mod comment;
pub(crate) mod definitions;
mod dialect;
pub(crate) mod prompt;
pub(crate) mod reconstruction;
mod settings;
mod symbols;
mod targets;
pub(crate) mod tolerant;

use std::sync::Arc;

pub(crate) use answer::Answer;
pub(crate) use dialect::Dialect;
use dialect::{Chat, Completion, Message};
pub(crate) use settings::{Model, ModelOptions};
pub(crate) use symbols::Symbol;
pub(crate) use targets::{symbol_at, symbol_named};

use crate::engine::Outcome;
use crate::plan::{Action, Plan};
use crate::report::{Code, Place, Refusal};
use crate::text::{Source, shortened};
use crate::workspace::{Cancel, Snapshot};

/// What the user wants, and what they point at.
#[derive(Clone, Default)]
pub(crate) struct Intent {
    pub(crate) text: String,
    /// The selection or the cursor.
    pub(crate) focus: Option<Place>,
    /// To be shown whole, as far as they fit.
    pub(crate) files: Vec<Arc<Source>>,
    /// Leaves out the map of the rest.
    pub(crate) shows_only_files: bool,
    pub(crate) context: Option<String>,
    /// The comment that the text is from, which goes with the change.
    pub(crate) comment: Option<Place>,
    /// Uncertain sites are for the user to decide, and not for a model.
    pub(crate) leaves_sites_to_user: bool,
}

/// Asks one model about one intent, as often as it takes.
pub(crate) struct Planner<'a> {
    chat: Chat<'a>,
    cancel: &'a Cancel,
    has_doubted_a_noop: bool,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(model: &'a Model, snapshot: &'a Snapshot, intent: &Intent) -> Self {
        Self {
            chat: Chat::new(model, prompt::opening(snapshot, intent)),
            cancel: snapshot.cancel(),
            has_doubted_a_noop: false,
        }
    }

    pub(crate) fn ask(&mut self) -> Result<Answer, Refusal> {
        match self.valid_answer()? {
            Answer::Plan(plan)
                if does_nothing(&plan) && !std::mem::replace(&mut self.has_doubted_a_noop, true) =>
            {
                self.say("user", prompt::NOTHING_PLANNED.to_owned());
                self.valid_answer()
            }
            answer => Ok(answer),
        }
    }

    /// Tells the model why its last plan was turned down.
    pub(crate) fn reject(&mut self, outcome: &Outcome) {
        self.say("user", prompt::rejected(outcome));
    }

    /// An invalid reply gets one round of repair.
    fn valid_answer(&mut self) -> Result<Answer, Refusal> {
        let fault = match self.answer()? {
            Ok(answer) => return Ok(answer),
            Err(fault) => fault,
        };
        self.say("user", prompt::invalid(&fault));
        self.answer()?.map_err(|fault| {
            let reply = self.chat.messages.last().map_or("", |it| &it.content);
            Refusal {
                message: format!("the model gave no valid plan: {fault}. It said: {}", shortened(reply, 500)),
                ..fault
            }
        })
    }

    /// The inner error is one that the model can mend.
    fn answer(&mut self) -> Result<Result<Answer, Refusal>, Refusal> {
        let Completion { text, is_cut_off } = self.chat.complete(self.cancel)?;
        let answer = match is_cut_off {
            true => Err(Refusal::new(
                Code::ModelFailed,
                "the reply was cut off at its length limit, so the plan must be shorter",
            )),
            false => answer::read(&text),
        };
        // Some APIs reject an empty message, and a reply that ran away would crowd out the code.
        let most = if is_cut_off { 500 } else { usize::MAX };
        self.say("assistant", if text.trim().is_empty() { "{}".to_owned() } else { shortened(&text, most) });
        Ok(answer)
    }

    fn say(&mut self, role: &'static str, content: String) {
        self.chat.messages.push(Message { role, content });
    }
}

pub(crate) fn does_nothing(plan: &Plan) -> bool {
    plan.instructions.iter().all(|it| matches!(it.action, Action::Noop(_)))
}
