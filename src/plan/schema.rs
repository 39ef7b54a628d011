//! The JSON Schema of a plan, derived from its types.

use std::sync::LazyLock;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::{Action, Instruction, Plan};

/// An instruction is one of several closed objects, one for each action.
pub(super) static PLAN: LazyLock<Value> = LazyLock::new(|| {
    let (mut plan, common, actions) = (derived::<Plan>(), derived::<Instruction>(), derived::<Action>());
    let instructions: Vec<_> = items(&actions["oneOf"]).map(|action| instruction(action, &common)).collect();
    plan["properties"]["instructions"]["items"] = json!({ "anyOf": instructions });
    plan
});

/// The items of a list; none if it is something else.
pub(super) fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn derived<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|it| it.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

fn instruction(action: &Value, common: &Value) -> Value {
    // The tag comes first: a writer that follows the schema's order has to choose it before its fields.
    let mut properties = Map::from_iter(["action", "id"].map(|name| (name.to_owned(), Value::Null)));
    for part in [action, common] {
        properties.extend(part["properties"].as_object().cloned().unwrap_or_default());
    }
    if !["start_line", "line"].iter().any(|name| properties.contains_key(*name)) {
        properties.retain(|name, _| !matches!(name.as_str(), "selection_text" | "within"));
    }
    let is_required =
        |name: &&String| [action, common].iter().any(|it| items(&it["required"]).any(|it| it == *name));
    let required: Vec<_> = properties.keys().filter(is_required).collect();
    json!({
        "description": action["description"],
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}
