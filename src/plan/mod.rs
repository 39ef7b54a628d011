//! The plan: typed steps that say what to do and never hold code.
//!
//! A plan is checked twice, and no file is read for either: its shape when it is parsed, and its fields and
//! dependencies when it runs, since a program can also build one by hand.

mod actions;
mod describe;
mod fields;
mod forms;
mod lessons;
mod list;
mod literals;
mod order;
pub(crate) mod pattern;
mod restructuring;
mod schema;
mod shape;
mod sites;
mod spelling;

pub use actions::*;
pub(crate) use lessons::Lesson;
pub use list::Action;
pub(crate) use list::for_all_actions;
pub(crate) use literals::is_typescript_literal;
pub use pattern::{Language, RewritePattern};
pub use restructuring::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use sites::Risk;
pub(crate) use sites::{Globs, Observation, Selector, add_glob};

use crate::report::{Code, Refusal};

const MOST_STEPS: usize = 5000;

/// Steps that apply whole or not at all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Plan {
    /// They run in the order of their dependencies, and otherwise as written.
    #[serde(deserialize_with = "numbered")]
    pub instructions: Vec<Instruction>,
    /// What the plan does, in a sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
}

/// One step of a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Instruction {
    /// Unique in the plan. Without it, the step's number.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(pattern(r"^[A-Za-z0-9][A-Za-z0-9_.:-]*$"))]
    pub id: String,
    #[serde(flatten)]
    #[schemars(skip)]
    pub action: Action,
    /// In place of lines and columns: the code, quoted. It has to match in one place, whatever its white space.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection_text: Option<String>,
    /// The qualified name of the definition that holds `selection_text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// The ids of the steps that must run first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
    /// Why the step is there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<String>,
    /// Uncertain sites to edit: `path:line:column`, `group:ID` or a glob of files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub include_sites: Vec<String>,
    /// Uncertain sites to leave alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclude_sites: Vec<String>,
    /// Refusals to go ahead in spite of. Only on the user's word.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub accept: Vec<Risk>,
    /// By site. No plan's text can claim one.
    #[serde(skip)]
    pub(crate) observations: std::collections::BTreeMap<String, Observation>,
}

impl Instruction {
    /// A step that depends on no other, and decides no site.
    pub fn new(id: String, action: Action) -> Self {
        let (depends_on, include_sites, exclude_sites, accept, observations) = Default::default();
        let (selection_text, within, reasoning) = Default::default();
        Self {
            id,
            action,
            selection_text,
            within,
            depends_on,
            reasoning,
            include_sites,
            exclude_sites,
            accept,
            observations,
        }
    }
}

impl Plan {
    /// A plan of one step.
    pub fn single(action: Action) -> Self {
        Self { instructions: vec![Instruction::new("step".to_owned(), action)], summary: None }
    }

    /// Parses a plan. A refusal names the step and the field at fault.
    pub fn from_json(json: &str) -> Result<Self, Refusal> {
        let json = json.trim_start_matches('\u{feff}');
        let value = serde_json::from_str(json)
            .map_err(|error| invalid(format!("the plan is not valid JSON: {error}")))?;
        shape::check(&value)?;
        // From the text again: a `Value` keeps only the last of two fields with one name.
        serde_json::from_str(json).map_err(|error| invalid(error.to_string()))
    }

    /// Like [`Plan::from_json`], for JSON that is parsed already.
    pub fn from_value(value: Value) -> Result<Self, Refusal> {
        shape::check(&value)?;
        serde_json::from_value(value).map_err(|error| invalid(error.to_string()))
    }

    /// For a field that holds a plan, or its JSON as text.
    pub(crate) fn from_field(value: Value) -> Result<Self, Refusal> {
        match value {
            Value::String(json) => Self::from_json(&json),
            value => Self::from_value(value),
        }
    }

    /// The JSON Schema of a plan.
    pub fn schema() -> &'static Value {
        &schema::PLAN
    }

    /// The schema of a step, for each action.
    pub(crate) fn step_schemas() -> impl Iterator<Item = &'static Value> {
        schema::items(&schema::PLAN["properties"]["instructions"]["items"]["anyOf"])
    }

    /// The same plan, going ahead in spite of `refusal`. `None` if it cannot.
    pub(crate) fn accepting(&self, refusal: &Refusal) -> Option<Self> {
        let (risk, mut plan) = (Risk::of(refusal.code).filter(|_| refusal.acceptable)?, self.clone());
        plan.step_mut(refusal.step.as_deref()?)?.accept.push(risk);
        Some(plan)
    }

    pub(crate) fn step_mut(&mut self, id: &str) -> Option<&mut Instruction> {
        self.instructions.iter_mut().find(|step| step.id == id)
    }

    /// Its summary, or else its actions.
    pub(crate) fn goal(&self) -> String {
        let actions =
            || self.instructions.iter().map(|it| it.action.describe()).collect::<Vec<_>>().join("; ");
        self.summary.clone().filter(|it| !it.trim().is_empty()).unwrap_or_else(actions)
    }

    /// Checks every field, and gives the steps in the order in which they run.
    pub(crate) fn validated_steps(&self) -> Result<Vec<&Instruction>, Refusal> {
        if self.instructions.len() > MOST_STEPS {
            return Err(invalid(format!("the plan has more steps than the limit of {MOST_STEPS}; split it")));
        }
        for step in &self.instructions {
            fields::check(step).map_err(|message| invalid_step(&step.id, message))?;
        }
        order::sorted(&self.instructions)
    }
}

/// Gives each step without an id its number, or the next that no step has.
fn numbered<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<Instruction>, D::Error> {
    let mut steps = Vec::<Instruction>::deserialize(input)?;
    let mut taken: rustc_hash::FxHashSet<_> = steps.iter().map(|step| step.id.clone()).collect();
    for (step, number) in steps.iter_mut().zip(1_usize..).filter(|(step, _)| step.id.is_empty()) {
        step.id = (number..)
            .map(|number| number.to_string())
            .find(|id| taken.insert(id.clone()))
            .unwrap_or_default();
    }
    Ok(steps)
}

fn invalid(message: String) -> Refusal {
    Refusal::new(Code::InvalidPlan, message)
}

fn invalid_step(id: &str, message: String) -> Refusal {
    Refusal { step: Some(id.to_owned()), ..invalid(message) }
}

/// What to say after an unknown name: the known one that it misspells or abbreviates, or else all of them.
fn alternatives(unknown: &str, known: &[&str]) -> String {
    let likeness = |name: &&&str| strsim::jaro_winkler(&unknown.to_lowercase(), &name.to_lowercase());
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest.filter(|name| likeness(name) > 0.82) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("expected one of `{}`", known.join("`, `")),
    }
}
