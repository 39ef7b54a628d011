//! The list of tools, as an agent sees it. It holds the list in every turn, so each word counts.

use std::sync::Arc;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::arguments::{
    ExecutePlan, FindReferences, FindSymbol, FindUnused, ListActions, Nothing, Outline, PreviewPlan,
    RefactorSmart, SearchPattern, ShowResult, TracePlan, VerifyChange,
};
use super::calls::Call;
use super::finding;
use super::results::Answer;
use crate::plan::Lesson;
use crate::report::{Code, Refusal};

/// What a plan is, for the tool that is called first with one.
const PLAN: &str = "{\"instructions\": [{\"action\": NAME, ...fields}]}, run in order, whole or not at all. Name members as \
    Cart.total, locals as checkout.tax. A unique symbol's file may be left out. selection_text quotes code, and within names its \
    function. Actions:";
/// These only pick among symbols or stand for a quote, and nearly every action has them.
const POSITIONS: [&str; 6] = ["line", "column", "start_line", "start_column", "end_line", "end_column"];

pub(super) struct Entry {
    pub(super) name: &'static str,
    description: &'static str,
    effect: Effect,
    schema: fn() -> Value,
    pub(super) run: fn(&Call, Value) -> Answer,
}

#[derive(PartialEq)]
enum Effect {
    /// At once, and from no project.
    Recalls,
    Reads,
    /// In a copy of the project.
    RunsCode,
    Writes,
    AsksAModelAndWrites,
}

pub(super) static ALL: &[Entry] = &[
    Entry {
        name: "outline",
        description: "The definitions of a file or folder, with lines and signatures. FILE:LINE-LINE gives that code. The end of \
            a path is enough.",
        effect: Effect::Reads,
        schema: schema::<Outline>,
        run: |call, arguments| call.outline(parsed(arguments)?),
    },
    Entry {
        name: "find_symbol",
        description: "The definitions of a name; if it has none, or with partial, of names that hold it.",
        effect: Effect::Reads,
        schema: schema::<FindSymbol>,
        run: |call, arguments| call.find_symbol(parsed(arguments)?),
    },
    Entry {
        name: "find_references",
        description: "Every use of a symbol: resolved (proved), inferred (nothing else has the name) or uncertain.",
        effect: Effect::Reads,
        schema: schema::<FindReferences>,
        run: |call, arguments| call.find_references(parsed(arguments)?),
    },
    Entry {
        name: "search_pattern",
        description: "Matches of an expression such as os.path.join($a, $$rest), under any alias.",
        effect: Effect::Reads,
        schema: schema::<SearchPattern>,
        run: |call, arguments| call.search_pattern(parsed(arguments)?),
    },
    Entry {
        name: "find_unused",
        description: "What remove_dead_code can remove, with a plan_id that removes it all.",
        effect: Effect::Reads,
        schema: schema::<FindUnused>,
        run: |call, arguments| call.find_unused(parsed(arguments)?),
    },
    Entry {
        name: "list_available_actions",
        description: "What each action does. For the named actions, all their fields and an example.",
        effect: Effect::Recalls,
        schema: schema::<ListActions>,
        run: |_, arguments| finding::actions(parsed(arguments)?),
    },
    Entry {
        name: "preview_plan",
        description: "What a plan would change, or why it is refused. Writes nothing and runs no code.",
        effect: Effect::Reads,
        schema: || {
            let signatures =
                Lesson::all().iter().map(|lesson| lesson.signature(|field| !POSITIONS.contains(&field)));
            let mut schema = schema::<PreviewPlan>();
            let signatures = signatures.collect::<Vec<_>>().join(" ").replace(", ", ",");
            schema["properties"]["plan"]["description"] = json!(format!("{PLAN} {signatures}"));
            schema
        },
        run: |call, arguments| call.preview_plan(parsed(arguments)?),
    },
    Entry {
        name: "trace_plan",
        description: "Like preview_plan, but first runs the tests in a copy to decide uncertain sites.",
        effect: Effect::RunsCode,
        schema: schema::<TracePlan>,
        run: |call, arguments| call.trace_plan(parsed(arguments)?),
    },
    Entry {
        name: "execute_plan",
        description: "Runs the project's tests and checkers on a plan (see preview_plan) in a copy, then writes it unless UNSAFE.",
        effect: Effect::Writes,
        schema: schema::<ExecutePlan>,
        run: |call, arguments| call.execute_plan(parsed(arguments)?),
    },
    Entry {
        name: "show_result",
        description: "What a plan's result left out: its diff by file or page, a group's sites, or the rest of its report.",
        effect: Effect::Recalls,
        schema: schema::<ShowResult>,
        run: |call, arguments| call.show_result(parsed(arguments)?),
    },
    Entry {
        name: "verify_change",
        description: "Runs the tests and checkers on your own edits, before you write them: SAFE, UNSAFE or UNPROVEN. Writes \
            nothing.",
        effect: Effect::RunsCode,
        schema: schema::<VerifyChange>,
        run: |call, arguments| call.verify_change(parsed(arguments)?),
    },
    Entry {
        name: "refactor_smart",
        description: "The server's own model plans a sentence, which is verified and written. If you know the steps, use \
            execute_plan.",
        effect: Effect::AsksAModelAndWrites,
        schema: schema::<RefactorSmart>,
        run: |call, arguments| call.refactor_smart(parsed(arguments)?),
    },
    Entry {
        name: "undo",
        description: "Takes back resect's last write, unless a file has changed since. A commit stays.",
        effect: Effect::Writes,
        schema: schema::<Nothing>,
        run: |call, arguments| parsed::<Nothing>(arguments).and_then(|_| call.undo()),
    },
];

impl Entry {
    pub(super) fn described(&self) -> Tool {
        let (mut schema, only_reads) =
            ((self.schema)(), matches!(self.effect, Effect::Recalls | Effect::Reads));
        if self.effect != Effect::Recalls {
            schema["properties"]["repoRoot"] = json!({"type": "string"});
            schema["properties"]["timeout"] = json!({"type": "number"});
        }
        let hints = ToolAnnotations::new()
            .read_only(only_reads)
            .open_world(self.effect == Effect::AsksAModelAndWrites);
        let hints = if only_reads { hints } else { hints.destructive(self.effect != Effect::RunsCode) };
        let schema: Arc<JsonObject> = Arc::new(schema.as_object().cloned().unwrap_or_default());
        Tool::new(self.name, self.description, schema).with_annotations(hints)
    }
}

fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    shorten(&mut schema);
    if let Some(plan) = schema.pointer_mut("/properties/plan") {
        *plan = json!({"type": "object"});
    }
    schema
}

/// Keeps what an agent needs to write a call. All else is checked when the call is read.
fn shorten(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    // The words of a choice speak for themselves.
    let is_choice = keywords.contains_key("enum");
    keywords.retain(|name, _| {
        matches!(name.as_str(), "type" | "properties" | "required" | "items" | "enum")
            || name == "description" && !is_choice
    });
    for (name, value) in keywords {
        match (name.as_str(), value) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(shorten),
            ("items", items) => shorten(items),
            ("enum", Value::Array(words)) => words.retain(|word| !word.is_null()),
            ("type", types) if types.is_array() => *types = types[0].take(),
            _ => {}
        }
    }
}

pub(super) fn parsed<T: DeserializeOwned>(arguments: Value) -> Result<T, Refusal> {
    serde_json::from_value(arguments)
        .map_err(|fault| Refusal::new(Code::InvalidCall, format!("the arguments are not valid: {fault}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// JSON takes more than 3.5 bytes for a token, so this is under 3,000.
    #[test]
    fn the_list_stays_short() {
        let list = json!(ALL.iter().map(Entry::described).collect::<Vec<_>>()).to_string();
        assert!(list.len() < 10_400, "{} bytes: {list}", list.len());
    }
}
