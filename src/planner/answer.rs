//! What a model may answer: a plan, or one question.

use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use crate::plan::Plan;
use crate::report::{Code, Refusal};

/// A model's steps run as they are written, and are numbered for it. Only a user accepts a risk.
const UNASKED: [&str; 4] = ["id", "accept", "depends_on", "reasoning"];

pub(crate) enum Answer {
    Plan(Plan),
    Question(String),
}

/// The plan's schema with a question, in the keywords that every runner can turn into a grammar.
pub(super) fn schema() -> &'static Value {
    static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
        // Ollama cuts its grammar at 32 KiB, and then crashes. The rules are named after these short keys.
        let mut steps: Map<_, _> =
            Plan::step_schemas().zip(1..).map(|(it, number)| (format!("s{number}"), it.clone())).collect();
        steps.values_mut().for_each(simplify);
        let choices: Vec<_> = steps.keys().map(|it| json!({"$ref": format!("#/$defs/{it}")})).collect();
        let instructions = json!({"type": "array", "items": {"anyOf": choices}});
        let text = json!({"type": "string"});
        // The summary is first, so that a model says what it means to do before it has to choose an action.
        let properties = json!({"summary": text, "instructions": instructions, "question": text});
        json!({"type": "object", "properties": properties, "required": ["summary", "instructions"], "additionalProperties": false, "$defs": steps})
    });
    &SCHEMA
}

/// Reads the JSON in a reply, which may have thoughts before it and a code fence around it.
pub(crate) fn read(reply: &str) -> Result<Answer, Refusal> {
    let invalid = |message| Refusal::new(Code::InvalidPlan, message);
    let reply = reply.rsplit("</think>").next().unwrap_or(reply);
    let reply = reply.split_once("```json").map_or(reply, |it| it.1);
    let start = reply.find('{').ok_or_else(|| invalid("the reply holds no JSON object".to_owned()))?;
    let first = serde_json::Deserializer::from_str(&reply[start..]).into_iter::<Value>().next();
    let mut value = first
        .transpose()
        .map_err(|it| invalid(format!("the reply is not valid JSON: {it}")))?
        .unwrap_or_default();
    let question = value.as_object_mut().and_then(|it| it.shift_remove("question"));
    let has_steps =
        value["instructions"].as_array().is_some_and(|it| it.iter().any(|it| it["action"] != "noop"));
    if let Some(question) =
        question.as_ref().and_then(Value::as_str).filter(|it| !it.trim().is_empty() && !has_steps)
    {
        return Ok(Answer::Question(question.trim().to_owned()));
    }
    let steps = value.get_mut("instructions").and_then(Value::as_array_mut).into_iter().flatten();
    for (step, number) in steps.filter_map(Value::as_object_mut).zip(1..) {
        step.shift_remove("accept");
        step.entry("id").or_insert_with(|| json!(format!("{number}")));
    }
    let plan = Plan::from_value(value)?;
    plan.validated_steps()?;
    Ok(Answer::Plan(plan))
}

fn simplify(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    // A pattern can crash Ollama's runner. All that is dropped here is checked when the plan is read.
    keywords.retain(|name, _| {
        !matches!(name.as_str(), "pattern" | "format" | "minimum" | "description" | "default")
    });
    for (name, value) in keywords {
        match (name.as_str(), value) {
            ("properties", Value::Object(fields)) => {
                fields.retain(|name, _| !UNASKED.contains(&name.as_str()));
                fields.values_mut().for_each(simplify);
            }
            ("required", Value::Array(names)) => names.retain(|it| it != "id"),
            ("items", items) => simplify(items),
            // An optional field is left out, not null.
            ("type", types) if types.is_array() => *types = types[0].take(),
            _ => {}
        }
    }
}
