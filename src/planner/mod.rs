//! Turns a sentence into a plan: directly if it is a plain command, and else by asking a model.
//!
//! Invariant: a model's words reach the project only as a validated plan, which holds no code.

pub(crate) mod answer;
pub(crate) mod code_map;
pub(crate) mod commands;
mod comment;
pub(crate) mod definitions;
mod dialect;
pub(crate) mod listing;
pub(crate) mod paths;
pub(crate) mod prompt;
mod ranking;
pub(crate) mod reconstruction;
mod settings;
mod syllabus;
mod symbols;
mod targets;
mod terms;
pub(crate) mod tolerant;

use std::sync::Arc;

use answer::Answer;
pub(crate) use answer::{Look, Subject};
use code_map::Page;
pub(crate) use dialect::Dialect;
use dialect::{BYTES_PER_TOKEN, Chat, Completion, Message};
pub(crate) use settings::{Model, ModelOptions};
use syllabus::Syllabus;
pub(crate) use symbols::{Symbol, is_for_models};
pub(crate) use targets::{symbol_at, symbol_named};

use crate::engine::Outcome;
use crate::plan::{Action, Lesson, Plan};
use crate::report::{Code, Place, Refusal};
use crate::text::{Source, mentions, shortened};
use crate::workspace::Snapshot;

/// For one intent: how often a model may look, at how many things at once, and how much it then gets to see.
const MOST_LOOKING_ROUNDS: usize = 3;
const MOST_LOOKS: usize = 4;
const TOKENS_PER_ROUND: usize = 2000;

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

/// Gives the lines that answer a look at the project.
pub(crate) type Viewer<'a> = &'a dyn Fn(&Look) -> Result<Vec<String>, Refusal>;

/// Asks one model about one intent, as often as it takes.
pub(crate) struct Planner<'a> {
    chat: Chat<'a>,
    snapshot: &'a Snapshot,
    intent: &'a Intent,
    syllabus: Syllabus,
    looking_rounds: usize,
    has_doubted_a_noop: bool,
}

impl<'a> Planner<'a> {
    pub(crate) fn new(model: &'a Model, snapshot: &'a Snapshot, intent: &'a Intent) -> Self {
        Self {
            chat: Chat::new(model, prompt::opening(snapshot, intent)),
            snapshot,
            intent,
            syllabus: Syllabus::new(intent),
            looking_rounds: 0,
            has_doubted_a_noop: false,
        }
    }

    /// The model's next plan. Its question is a refusal.
    pub(crate) fn ask(&mut self, viewer: Viewer<'_>) -> Result<Plan, Refusal> {
        loop {
            match self.valid_answer()? {
                Answer::Question(question) => return Err(Refusal::new(Code::AmbiguousIntent, question)),
                Answer::Looks(looks) => self.show(&looks, viewer),
                Answer::Plan(plan)
                    if does_nothing(&plan) && !std::mem::replace(&mut self.has_doubted_a_noop, true) =>
                {
                    self.say("user", prompt::nothing_planned(&self.syllabus));
                }
                Answer::Plan(plan) => return Ok(plan),
            }
        }
    }

    /// Tells the model why its last plan was turned down.
    pub(crate) fn reject(&mut self, outcome: &Outcome) {
        match outcome.refusal.as_ref().map(|refusal| refusal.code) {
            Some(Code::UncertainSites) => self.syllabus.offer(&syllabus::SITES),
            Some(Code::AmbiguousSymbol | Code::InvalidSelection) => self.syllabus.offer(&syllabus::LINES),
            _ => {}
        }
        self.say("user", prompt::rejected(self.snapshot, outcome));
    }

    fn show(&mut self, looks: &[Look], viewer: Viewer<'_>) {
        let (looks, mut shown) = (&looks[..looks.len().min(MOST_LOOKS)], String::new());
        for (index, look) in looks.iter().enumerate() {
            let lines = match look.show {
                Subject::Action => Lesson::named(&look.of).map(|lesson| vec![self.syllabus.teach(lesson)]),
                _ => viewer(look).map_err(|refusal| refusal.message),
            };
            let lines = lines.unwrap_or_else(|fault| vec![fault]);
            let room = (TOKENS_PER_ROUND * BYTES_PER_TOKEN).saturating_sub(shown.len());
            let mut page = Page::new(room / (looks.len() - index));
            page.fill([prompt::heading(look, lines.is_empty())].into_iter().chain(lines));
            shown += &(page.text + "\n");
        }
        self.looking_rounds += 1;
        self.syllabus.may_look = self.looking_rounds < MOST_LOOKING_ROUNDS;
        self.say("user", shown + &prompt::after_looking(self.intent, self.syllabus.may_look));
    }

    /// An invalid reply gets one round of repair.
    fn valid_answer(&mut self) -> Result<Answer, Refusal> {
        let (fault, rules) = match self.answer()? {
            Ok(answer) => return Ok(answer),
            Err(fault) => fault,
        };
        self.say("user", prompt::invalid(&fault) + &rules);
        self.answer()?.map_err(|(fault, _)| {
            let reply = self.chat.messages.last().map_or("", |it| &it.content);
            Refusal {
                message: format!("the model gave no valid plan: {fault}. It said: {}", shortened(reply, 500)),
                ..fault
            }
        })
    }

    /// The inner error is one that the model can mend, with the rules that may help it.
    fn answer(&mut self) -> Result<Result<Answer, (Refusal, String)>, Refusal> {
        let Completion { text, is_cut_off } =
            self.chat.complete(&self.syllabus.schema(), self.snapshot.cancel())?;
        let answer = match is_cut_off {
            true => Err(Refusal::new(
                Code::ModelFailed,
                "the reply was cut off at its length limit, so the plan must be shorter",
            )),
            false => answer::read(&text, self.intent.focus.as_ref()).and_then(|answer| match answer {
                Answer::Looks(_) if !self.syllabus.may_look => {
                    Err(Refusal::new(Code::ModelFailed, "there are no more looks at the project"))
                }
                answer => Ok(answer),
            }),
        };
        // A model that has guessed at an action gets its fields.
        let guessed = self.syllabus.others().filter(|lesson| answer.is_err() && mentions(&text, lesson.name));
        let guessed: Vec<_> = guessed.take(MOST_LOOKS).collect();
        let rules: String =
            guessed.into_iter().map(|lesson| format!("\n{}", self.syllabus.teach(lesson))).collect();
        let answer = answer.map_err(|fault| (fault, rules));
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
