//! Moves members up to a base, down to a subclass, or over to the class of a field or a parameter.
//!
//! A move over is two other steps: the method becomes a function, and that a method of the other class.

pub(super) mod python;
pub(super) mod typescript;

use crate::analysis::Analysed;
use crate::analysis::language::Language;
use crate::atoms::{Cursor, Offer};
use crate::plan::{Action, FunctionToMethod, MethodToFunction, MoveMember};
use crate::report::{Code, Place, Refusal};
use crate::rewrite::Context;
use crate::text::{FilePath, unused_name};

/// How a method gets at an object of the other class.
enum Link {
    /// It is static, and needs none.
    None,
    Parameter(String),
    /// The name of the field, and that of the parameter which takes its place.
    Field(String, String),
}

/// `taken` holds the names that the function may not have on its way.
fn move_over<L: Language>(
    cx: &mut Context<'_, L>,
    step: &MoveMember,
    (member, link): (&str, Link),
    file: &FilePath,
    taken: &str,
) {
    let name = member.rsplit('.').next().unwrap_or(member);
    let (passing, target_file) =
        (unused_name(&format!("{}Moved", name.trim_start_matches('#')), taken), step.target_file.clone());
    let (field, receiver) = match link {
        Link::None => (None, None),
        Link::Parameter(name) => (None, Some(name)),
        Link::Field(field, parameter) => (Some(field), Some(parameter)),
    };
    let function = MethodToFunction {
        target_file: target_file.clone(),
        function_name: member.to_owned(),
        new_name: Some(passing.clone()),
        field,
        ..MethodToFunction::default()
    };
    cx.delegate(Action::MethodToFunction(function));
    cx.delegate(Action::FunctionToMethod(FunctionToMethod {
        target_file,
        function_names: vec![passing],
        class_name: step.to_class.clone(),
        class_file: Some(file.to_string()),
        receiver,
        method_name: Some(name.trim_start_matches('#').to_owned()),
    }));
}

fn offer(cursor: &Cursor<'_, impl Analysed>, class: &str, member: &str, base: &str) -> Offer {
    let step = MoveMember {
        target_file: cursor.file(),
        member_names: vec![format!("{class}.{member}")],
        to_class: base.to_owned(),
        to_file: None,
    };
    Offer { title: format!("Pull `{member}` up to `{base}`"), action: Action::MoveMember(step) }
}

fn no_class(step: &MoveMember) -> Refusal {
    Refusal::new(Code::SymbolNotFound, format!("the project has no class `{}` there", step.to_class))
}

fn unrelated(step: &MoveMember, member: Place) -> Refusal {
    let message = format!(
        "`{}` is no base and no subclass, and not the class of one parameter or steady field that this method reads; name such a class",
        step.to_class
    );
    Refusal::new(Code::NotApplicable, message).at(member)
}
