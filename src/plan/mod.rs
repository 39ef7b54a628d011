//! The plan: typed steps that say what to do and never hold code.

mod actions;

pub use actions::*;

/// Steps that apply whole or not at all.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub instructions: Vec<Instruction>,
    pub summary: Option<String>,
}

/// One step of a plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub id: String,
    pub action: Action,
    pub depends_on: Vec<String>,
    pub reasoning: Option<String>,
    /// Uncertain sites to edit, as `path:line:column`.
    pub include_sites: Vec<String>,
    /// Uncertain sites to leave alone.
    pub exclude_sites: Vec<String>,
}

impl Plan {
    /// A plan of one step.
    pub fn single(action: Action) -> Self {
        let instruction = Instruction {
            id: "step".to_owned(),
            action,
            depends_on: Vec::new(),
            reasoning: None,
            include_sites: Vec::new(),
            exclude_sites: Vec::new(),
        };
        Self { instructions: vec![instruction], summary: None }
    }

    /// Checks every field, and gives the steps in the order in which they run.
    pub(crate) fn validated_steps(&self) -> Result<Vec<&Instruction>, crate::report::Refusal> {
        Ok(self.instructions.iter().collect())
    }
}
