//! Holds JSON against the plan's schema, to say which field of which step is wrong.

use serde_json::{Map, Value};

use super::schema::{self, items};
use super::{alternatives, invalid};
use crate::report::Refusal;

pub(super) fn check(plan: &Value) -> Result<(), Refusal> {
    if !plan.is_object() {
        return Err(invalid(r#"a plan is a JSON object: {"instructions": [...]}"#.to_owned()));
    }
    conform(plan, &schema::PLAN, "the plan").map_err(invalid)?;
    items(&plan["instructions"]).zip(1..).try_for_each(|(step, number)| {
        check_step(step).map_err(|fault| match step["id"].as_str() {
            Some(id) => super::invalid_step(id, fault),
            None => invalid(format!("instruction {number}: {fault}")),
        })
    })
}

fn check_step(step: &Value) -> Result<(), String> {
    fn tag(schema: &Value) -> &str {
        schema["properties"]["action"]["const"].as_str().unwrap_or_default()
    }
    let schemas = super::Plan::step_schemas;
    let action =
        step["action"].as_str().ok_or("a step is an object whose `action` is the name of an action")?;
    let schema = schemas().find(|schema| tag(schema) == action).ok_or_else(|| {
        format!(
            "unknown action `{action}`; {}",
            alternatives(action, &schemas().map(tag).collect::<Vec<_>>())
        )
    })?;
    conform(step, schema, &format!("`{action}`"))?;
    // Those that cannot be null are needed, unless a quote stands for them.
    let is_missing = |name: &&str| schema["properties"][*name]["type"] == "integer" && step[*name].is_null();
    let missing = ["start_line", "end_line", "start_column", "end_column"].into_iter().find(is_missing);
    missing
        .filter(|_| step["selection_text"].is_null())
        .map_or(Ok(()), |name| Err(format!("`{action}` needs the field `{name}`, or `selection_text`")))
}

/// `what` names the value for the user. A schema without a type allows anything.
fn conform(value: &Value, schema: &Value, what: &str) -> Result<(), String> {
    // An optional field has two types, of which the second is null.
    if value.is_null() && schema["type"][1] == "null" {
        return Ok(());
    }
    let expected = match (schema["type"].as_str().or(schema["type"][0].as_str()), value) {
        (Some("object"), Value::Object(fields)) => return conform_fields(fields, schema, what),
        (Some("array"), Value::Array(list)) => {
            return list.iter().zip(1..).try_for_each(|(item, number)| {
                conform(item, &schema["items"], &format!("item {number} of {what}"))
            });
        }
        (Some("object"), _) => "an object",
        (Some("array"), _) => "a list",
        (Some("string"), Value::String(word))
            if schema["enum"].as_array().is_some_and(|words| !words.contains(value)) =>
        {
            let known: Vec<_> = items(&schema["enum"]).filter_map(Value::as_str).collect();
            return Err(format!("{what} cannot be `{word}`; {}", alternatives(word, &known)));
        }
        (Some("string"), _) if !value.is_string() => "a string",
        (Some("boolean"), _) if !value.is_boolean() => "true or false",
        (Some("integer"), _) if value.as_u64().is_none_or(|it| it > u32::MAX.into()) => {
            "a line or column number"
        }
        _ => return Ok(()),
    };
    let found = match value {
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        _ => value.to_string(),
    };
    Err(format!("{what} must be {expected}, not {found}"))
}

fn conform_fields(fields: &Map<String, Value>, schema: &Value, what: &str) -> Result<(), String> {
    let properties = &schema["properties"];
    for (name, value) in fields {
        let property = properties
            .get(name)
            .or(Some(&schema["additionalProperties"]).filter(|any| any.is_object()))
            .ok_or_else(|| {
                let known: Vec<_> =
                    properties.as_object().iter().flat_map(|it| it.keys()).map(String::as_str).collect();
                format!("{what} has no field `{name}`; {}", alternatives(name, &known))
            })?;
        conform(value, property, &format!("`{name}`"))?;
    }
    let missing = items(&schema["required"]).filter_map(Value::as_str).find(|it| !fields.contains_key(*it));
    missing.map_or(Ok(()), |name| Err(format!("{what} needs the field `{name}`")))
}
