//! Bundles parameters into one object. The first round declares its type; the second is a change of each signature,
//! in which the arguments that go make the new one.

pub(super) mod python;
pub(super) mod typescript;

use crate::analysis::Analysed;
use crate::atoms::{Cursor, Offer};
use crate::plan::{Action, IntroduceParameterObject};
use crate::report::{Code, Place, Refusal};
use crate::text::unused_name;

fn offer(cursor: &Cursor<'_, impl Analysed>, function: String, parameters: Vec<String>) -> Offer {
    let text = cursor.module.source().text();
    let step = IntroduceParameterObject {
        target_file: cursor.file(),
        function_names: vec![function],
        parameters,
        class_name: unused_name("Options", text),
        parameter_name: unused_name("options", text),
        ..IntroduceParameterObject::default()
    };
    Offer { title: "Introduce parameter object".to_owned(), action: Action::IntroduceParameterObject(step) }
}

fn missing(name: &str, function: Place) -> Refusal {
    Refusal::new(Code::SymbolNotFound, format!("this function has no plain parameter `{name}`")).at(function)
}

fn differs(name: &str, parameter: Place) -> Refusal {
    Refusal::new(
        Code::NotApplicable,
        format!("`{name}` has another type or default here; make them alike first"),
    )
    .at(parameter)
}
