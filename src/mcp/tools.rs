//! The list of tools, as an agent sees it.

use std::sync::Arc;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::arguments::{
    ExecutePlan, FindReferences, Nothing, PreviewPlan, Project, RefactorSmart, TracePlan, VerifyChange,
};
use super::calls::Call;
use super::results;
use crate::plan::Plan;
use crate::report::{Code, Refusal};

pub(super) struct Entry {
    pub(super) name: &'static str,
    description: &'static str,
    effect: Effect,
    schema: fn() -> Value,
    pub(super) run: fn(&Call, Value) -> Result<Value, Refusal>,
}

#[derive(PartialEq)]
enum Effect {
    Reads,
    /// In a copy of the project.
    RunsCode,
    Writes,
    AsksAModelAndWrites,
}

pub(super) static ALL: [Entry; 8] = [
    Entry {
        name: "list_available_actions",
        description: "The refactorings that a plan can hold, each with the JSON Schema of its step.",
        effect: Effect::Reads,
        schema: schema::<Nothing>,
        run: |_, _| Ok(results::actions()),
    },
    Entry {
        name: "find_references",
        description: "Every use of a symbol in the project, graded: resolved (proved), inferred (nothing else has the \
            name) or uncertain (it may be another symbol).",
        effect: Effect::Reads,
        schema: schema::<FindReferences>,
        run: |call, it| call.find_references(parsed(it)?),
    },
    Entry {
        name: "preview_plan",
        description: "The diff that a plan would make, or why it is refused. Writes nothing and runs no code.",
        effect: Effect::Reads,
        schema: schema::<PreviewPlan>,
        run: |call, it| call.preview_plan(parsed(it)?),
    },
    Entry {
        name: "trace_plan",
        description: "Like preview_plan, but first runs the project's tests in a copy and watches the uncertain sites. Those \
            that the run decides are `observed`. To keep that, pass `uncertain: trace` to execute_plan.",
        effect: Effect::RunsCode,
        schema: schema::<TracePlan>,
        run: |call, it| call.trace_plan(parsed(it)?),
    },
    Entry {
        name: "execute_plan",
        description: "Runs the project's tests and checkers on a plan in a copy, then writes all its files unless the \
            verdict is UNSAFE. `written` says whether it did.",
        effect: Effect::Writes,
        schema: schema::<ExecutePlan>,
        run: |call, it| call.execute_plan(parsed(it)?),
    },
    Entry {
        name: "verify_change",
        description: "Runs the project's tests and checkers on your own edits in a copy: SAFE, UNSAFE, or UNPROVEN with \
            the tests that are missing. Call it before you write the edits. It writes nothing.",
        effect: Effect::RunsCode,
        schema: schema::<VerifyChange>,
        run: |call, it| call.verify_change(parsed(it)?),
    },
    Entry {
        name: "refactor_smart",
        description: "Has the server's own model turn a sentence into a plan, then verifies and writes that. `rename X to \
            Y`, `move X to FILE`, `inline X` and `remove X` need no model. If you know the steps, use execute_plan.",
        effect: Effect::AsksAModelAndWrites,
        schema: schema::<RefactorSmart>,
        run: |call, it| call.refactor_smart(parsed(it)?),
    },
    Entry {
        name: "undo",
        description: "Takes back resect's last write to the project's files, unless one has changed since. A commit stays.",
        effect: Effect::Writes,
        schema: schema::<Project>,
        run: |call, it| call.undo(parsed(it)?),
    },
];

impl Entry {
    pub(super) fn described(&self) -> Tool {
        let hints = ToolAnnotations::new()
            .read_only(self.effect == Effect::Reads)
            .destructive(matches!(self.effect, Effect::Writes | Effect::AsksAModelAndWrites))
            .open_world(self.effect == Effect::AsksAModelAndWrites);
        Tool::new(self.name, self.description, object((self.schema)()))
            .with_raw_output_schema(object(results::schema()))
            .with_annotations(hints)
    }
}

fn schema<T: JsonSchema>() -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    let properties = &mut schema["properties"];
    // An agent holds this list in every turn, so the plan's schema stands in it once.
    if let Some(plan) = properties.get_mut("plan").filter(|_| T::schema_name() != PreviewPlan::schema_name())
    {
        *plan = json!({"type": "object", "description": "A plan, as for preview_plan."});
    } else if let Some(plan) = properties.get_mut("plan") {
        *plan = Plan::schema().clone();
        plan.as_object_mut().map(|it| it.shift_remove("$schema"));
    }
    if let Some(root) = properties.get_mut("repoRoot") {
        root["description"] = json!("The project's folder. The default is the server's first root.");
    }
    if properties.is_null() {
        *properties = json!({});
    }
    schema
}

fn object(schema: Value) -> Arc<JsonObject> {
    Arc::new(schema.as_object().cloned().unwrap_or_default())
}

fn parsed<T: DeserializeOwned>(arguments: Value) -> Result<T, Refusal> {
    serde_json::from_value(arguments)
        .map_err(|it| Refusal::new(Code::InvalidCall, format!("the arguments are not valid: {it}")))
}
