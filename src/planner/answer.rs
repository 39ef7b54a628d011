//! What a model may answer: a plan, a look at the project, or one question.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::plan::{Lesson, Plan};
use crate::report::{Code, Place, Refusal};
use crate::text::Columns;

/// How many of a reply's opening braces are tried as the start of its JSON.
const MOST_STARTS: usize = 50;

pub(crate) enum Answer {
    Plan(Plan),
    Looks(Vec<Look>),
    Question(String),
}

#[derive(Deserialize)]
pub(crate) struct Look {
    pub(crate) show: Subject,
    #[serde(default)]
    pub(crate) of: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Subject {
    Code,
    Outline,
    Search,
    References,
    Unused,
    Action,
}

impl Subject {
    pub(super) const ALL: [Self; 6] =
        [Self::Code, Self::Outline, Self::Search, Self::References, Self::Unused, Self::Action];
}

/// Reads the JSON in a reply, which may have thoughts, prose and a code fence around it. A step that needs a
/// selection and has none gets `focus`.
pub(crate) fn read(reply: &str, focus: Option<&Place>) -> Result<Answer, Refusal> {
    let mut value = object_in(reply)?;
    let [question, looks] = ["question", "look"].map(|name| value.shift_remove(name).unwrap_or_default());
    let mut steps = value.get("instructions").and_then(Value::as_array).into_iter().flatten();
    if steps.all(|step| step["action"] == "noop") {
        if !is_empty(&looks) {
            let looks = if looks.is_object() { json!([looks]) } else { looks };
            let fault = |error| invalid(format!("`look` must be a list of {{\"show\", \"of\"}}: {error}"));
            return serde_json::from_value(looks).map(Answer::Looks).map_err(fault);
        }
        if let Some(question) = question.as_str().map(str::trim).filter(|text| !text.is_empty()) {
            return Ok(Answer::Question(question.to_owned()));
        }
    }
    let steps = value.get_mut("instructions").and_then(Value::as_array_mut).into_iter().flatten();
    for (step, number) in steps.zip(1..) {
        let lesson = step["action"].as_str().and_then(|name| Lesson::named(name).ok());
        lesson.inspect(|lesson| drop_empty(step, lesson.schema));
        let Some(step) = step.as_object_mut() else { continue };
        step.shift_remove("accept");
        step.entry("id").or_insert_with(|| json!(format!("{number}")));
        if let Some((lesson, focus)) = lesson.zip(focus) {
            select(step, lesson, focus);
        }
    }
    let plan = Plan::from_value(value.into())?;
    plan.validated_steps()?;
    Ok(Answer::Plan(plan))
}

fn object_in(reply: &str) -> Result<Map<String, Value>, Refusal> {
    let reply = reply.rsplit("</think>").next().unwrap_or(reply);
    let reply = reply.split_once("```json").map_or(reply, |(_, fenced)| fenced);
    let objects = reply.match_indices('{').take(MOST_STARTS).filter_map(|(start, _)| {
        serde_json::Deserializer::from_str(&reply[start..]).into_iter::<Map<String, Value>>().next()
    });
    let mut first = None;
    for object in objects {
        match object {
            Ok(fields)
                if ["instructions", "look", "question"].iter().any(|key| fields.contains_key(*key)) =>
            {
                return Ok(fields);
            }
            other => first = first.or(Some(other)),
        }
    }
    first
        .ok_or_else(|| invalid("the reply holds no JSON object".to_owned()))?
        .map_err(|error| invalid(format!("the reply is not valid JSON: {error}")))
}

/// Where a schema has no optional fields, an empty value stands for none.
fn drop_empty(value: &mut Value, schema: &Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| drop_empty(item, &schema["items"])),
        Value::Object(fields) => fields.retain(|name, field| {
            drop_empty(field, &schema["properties"][name]);
            let is_no_line = name.ends_with("line") && field == 0;
            !(is_empty(field) || is_no_line)
                || schema["required"].as_array().is_some_and(|names| names.contains(&json!(name)))
        }),
        _ => {}
    }
}

fn is_empty(value: &Value) -> bool {
    [json!(null), json!(""), json!(false), json!([]), json!({})].contains(value)
}

fn select(step: &mut Map<String, Value>, lesson: &Lesson, Place { source, range }: &Place) {
    let is_elsewhere = step.get("target_file").is_none_or(|file| file != source.path.as_str());
    if range.is_empty()
        || is_elsewhere
        || step.contains_key("selection_text")
        || step.contains_key("start_line")
    {
        return;
    }
    let range = source.trimmed(*range);
    let [start, end] = [range.start(), range.end()].map(|at| source.position(at, Columns::CodePoints));
    let fields = [
        ("start_line", start.line + 1),
        ("start_column", start.column),
        ("end_line", end.line + 1),
        ("end_column", end.column),
    ];
    for (name, number) in fields.into_iter().filter(|(name, _)| lesson.has_field(name)) {
        step.shift_remove("within");
        step.insert(name.to_owned(), number.into());
    }
}

fn invalid(message: String) -> Refusal {
    Refusal::new(Code::InvalidPlan, message)
}
