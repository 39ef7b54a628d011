//! Makes top-level functions methods of a class. Functions in another file than their class go there first.

pub(super) mod python;
pub(super) mod typescript;

use crate::analysis::Analysed;
use crate::analysis::language::Language;
use crate::atoms::{Cursor, Offer};
use crate::plan::{Action, FunctionToMethod, MoveSymbol};
use crate::report::{Code, Refusal};
use crate::rewrite::Context;
use crate::text::FilePath;

/// The class that the step names. `None` if it is to be made.
fn class_of<'p, L: Language, Class>(
    cx: &Context<'p, L>,
    step: &FunctionToMethod,
    class_named: impl FnOnce(&'p L, &'p L::Module, &str, bool) -> Result<Option<Class>, Refusal>,
) -> Result<Option<Class>, Refusal> {
    let searches = step.class_file.is_none() && step.receiver.is_some();
    match cx.module(step.class_file.as_ref().unwrap_or(&step.target_file)) {
        Err(refusal) if refusal.code == Code::FileNotFound => Ok(None),
        module => class_named(cx.program, module?, &step.class_name, searches),
    }
}

fn join_class<L: Language>(cx: &mut Context<'_, L>, step: &FunctionToMethod, file: &FilePath) {
    let (source_file, target_file) = (step.target_file.clone(), file.to_string());
    cx.delegate(Action::MoveSymbol(MoveSymbol {
        source_file,
        target_file: target_file.clone(),
        symbol_names: step.function_names.clone(),
        ..MoveSymbol::default()
    }));
    cx.delegate(Action::FunctionToMethod(FunctionToMethod { target_file, class_file: None, ..step.clone() }));
}

fn offer(cursor: &Cursor<'_, impl Analysed>, function: &str, class: &str, receiver: &str) -> Offer {
    let step = FunctionToMethod {
        target_file: cursor.file(),
        function_names: vec![function.to_owned()],
        class_name: class.to_owned(),
        receiver: Some(receiver.to_owned()),
        ..FunctionToMethod::default()
    };
    Offer {
        title: format!("Make `{function}` a method of `{class}`"),
        action: Action::FunctionToMethod(step),
    }
}

fn unproved(class: &str) -> String {
    format!(
        "this is not proved to be an instance of `{class}`; if it is left, the call goes through the class"
    )
}
