//! Makes top-level functions methods of a class. Functions in another file than their class go there first.

pub(super) mod python;
pub(super) mod typescript;

use crate::analysis::Analysed;
use crate::analysis::language::Language;
use crate::atoms::{Cursor, Offer};
use crate::plan::{Action, FunctionToMethod, MoveSymbol};
use crate::rewrite::Context;
use crate::text::FilePath;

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
