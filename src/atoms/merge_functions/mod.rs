//! Gives the users of one function another that is the same but for its local names.

pub(super) mod python;
pub(super) mod typescript;

use crate::plan::MergeFunctions;
use crate::report::{Code, Place, Refusal};

const TOLD_APART: &str = "it is used as a value here, and its name or its identity may matter";

fn unlike(step: &MergeFunctions, [first, second]: [Place; 2]) -> Refusal {
    let message = format!(
        "`{}` and `{}` are not provably the same: their code, or what a name in it means, differs; make them equal first",
        step.function_name, step.into_name
    );
    Refusal::new(Code::NotApplicable, message).at(first).related(second, "the other one")
}
