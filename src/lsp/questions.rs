//! What a plug-in asks the user before an action runs, so that no plug-in knows an action's fields.

use serde::Serialize;

use crate::analysis::outline::Definition;
use crate::atoms::Offer;
use crate::plan::{Action, ChangeSignature, Parameter};
use crate::planner::definitions;
use crate::report::Code;
use crate::text::{Columns, Source, TextRange};

#[derive(Serialize)]
pub(super) struct Question {
    /// The key of its answer in the order's `answers`.
    field: &'static str,
    prompt: String,
    #[serde(flatten)]
    input: Input,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Input {
    Text {
        value: String,
    },
    /// From the project's root.
    File {
        value: String,
    },
    /// The answer is a list.
    Choices {
        choices: Vec<String>,
        picked: Vec<String>,
    },
}

pub(super) fn intent() -> Question {
    text("intent", "What should be done?", "")
}

/// With the title that the offer has if they are asked. `None` if it takes no input.
pub(super) fn of(Offer { title, action }: &Offer, source: &Source) -> Option<(String, Vec<Question>)> {
    let named = |field, kind: &str, name: &str| {
        (format!("{title}…"), vec![text(field, &format!("Name of the new {kind}"), name)])
    };
    Some(match action {
        Action::ExtractFunction(step) => named("function_name", "function", &step.function_name),
        Action::ExtractVariable(step) => named("variable_name", "variable", &step.variable_name),
        Action::ExtractComponent(step) => named("component_name", "component", &step.component_name),
        Action::ExtractType(step) => named("type_name", "type", &step.type_name),
        Action::IntroduceParameter(step) => named("parameter_name", "parameter", &step.parameter_name),
        Action::MethodToFunction(step) => named("new_name", "function", step.name()),
        Action::IntroduceParameterObject(step) => {
            let (title, mut questions) = named("class_name", "type", &step.class_name);
            questions.push(text("parameter_name", "Name of the new parameter", &step.parameter_name));
            (title, questions)
        }
        Action::MoveSymbol(it) => {
            let (prompt, input) =
                (format!("Move {} to", it.symbol_name), Input::File { value: it.target_file.clone() });
            (
                format!("Move `{}` to another file…", it.symbol_name),
                vec![Question { field: "target_file", prompt, input }],
            )
        }
        Action::SplitClass(it) => {
            let is_own = |method: &Definition| {
                method.is_function() && method.name.rsplit('.').nth(1) == Some(&it.class_name)
            };
            let methods =
                definitions::of(source).into_iter().filter(is_own).map(|it| it.own_name().to_owned());
            let mut choices: Vec<_> = methods.filter(|it| it != "__init__" && it != "constructor").collect();
            choices.dedup();
            let input = Input::Choices { choices, picked: it.methods_to_move.clone() };
            let methods = Question { field: "methods_to_move", prompt: "Methods to move".to_owned(), input };
            (
                format!("Split class `{}`…", it.class_name),
                vec![methods, text("new_class_name", "Name of the new class", &it.new_class_name)],
            )
        }
        _ => return None,
    })
}

/// Whether another answer than the proposed one may get an action past a refusal.
pub(super) fn may_mend(action: &Action, code: Code) -> bool {
    let is_about_a_name = matches!(code, Code::InvalidName | Code::NameCollision | Code::NameCapture);
    match action {
        Action::MoveSymbol(_) => !matches!(code, Code::NotApplicable | Code::SyntaxError | Code::StillUsed),
        Action::SplitClass(_) => true,
        _ => is_about_a_name,
    }
}

/// For a cursor in a function's header. It is no atom's offer, since without an answer it changes nothing.
pub(super) fn signature(source: &Source, selection: TextRange) -> Option<(Offer, Vec<Question>)> {
    let function = definitions::of(source)
        .into_iter()
        .rfind(|it| it.is_function() && it.header.contains_range(source.trimmed(selection)))?;
    let (names, at) = (
        definitions::parameters(source, function.name_range)?,
        source.position(function.name_range.start(), Columns::CodePoints),
    );
    let step = ChangeSignature {
        target_file: source.path.to_string(),
        function_name: function.own_name().to_owned(),
        parameters: names.iter().map(|it| Parameter::from_spelling(it)).collect(),
        line: Some(at.line + 1),
        column: Some(at.column),
    };
    let prompt = "Parameters: reorder or delete names; add `name = default`, or `name <- value` to pass that at each call";
    let offer = Offer {
        title: format!("Change the signature of `{}`…", function.own_name()),
        action: Action::ChangeSignature(step),
    };
    Some((offer, vec![text("parameters", prompt, &names.join(", "))]))
}

fn text(field: &'static str, prompt: &str, value: &str) -> Question {
    Question { field, prompt: prompt.to_owned(), input: Input::Text { value: value.to_owned() } }
}
