//! Plans that are not well formed: each gets a report that names the fault, before any file is read.

use resect::plan::{Action, Plan};
use serde_json::{Value, json};

use crate::support::{Project, action_schemas, run};

#[track_caller]
fn assert_invalid(plan: &str, step: Option<&str>, message: &str) {
    let run = Project::new([("a.py", "x = 1\n")]).apply(plan, &["--json", "--write"]);
    let report = run.json();
    let refusal = &report["refusal"];
    assert_eq!((run.status, &report["status"]), (Some(2), &json!("invalid")), "{plan}: {report:#}");
    assert_eq!((&refusal["code"], refusal["step"].as_str()), (&json!("invalid_plan"), step), "{plan}");
    assert!(refusal["message"].as_str().unwrap().contains(message), "{plan}: {refusal:#}");
}

/// The step gets an id and a file that does not exist.
#[track_caller]
fn assert_invalid_step(mut step: Value, message: &str) {
    (step["id"], step["target_file"]) = (json!("a"), json!("missing.py"));
    assert_invalid(&json!({ "instructions": [step] }).to_string(), Some("a"), message);
}

#[test]
fn text_that_is_no_plan() {
    assert_invalid("", None, "not valid JSON");
    assert_invalid("{\n  \"instructions\": [,]\n}", None, "line 2 column 20");
    assert_invalid(&"[".repeat(100_000), None, "not valid JSON");
    assert_invalid("[]", None, "a plan is a JSON object");
    assert_invalid("{}", None, "needs the field `instructions`");
    assert_invalid(r#"{"instruction": []}"#, None, "no field `instruction`; did you mean `instructions`?");
    assert_invalid(r#"{"instructions": {}}"#, None, "`instructions` must be a list, not an object");
    assert_invalid(r#"{"instructions": [7]}"#, None, "instruction 1: a step is an object");
    assert_invalid(
        r#"{"instructions": [{"action": "add_type_hints"}]}"#,
        None,
        "instruction 1: `add_type_hints` needs the field `target_file`",
    );
    assert_invalid(
        r#"{"instructions": [], "summary": "a", "summary": "b"}"#,
        None,
        "duplicate field `summary`",
    );
}

#[test]
fn steps_of_the_wrong_shape() {
    assert_invalid_step(json!({"action": "rename"}), "did you mean `rename_symbol`?");
    assert_invalid_step(json!({"action": "write"}), "expected one of `rename_symbol`, `extract_variable`");
    assert_invalid_step(json!({"action": "rename_symbol", "oldName": "x"}), "did you mean `old_name`?");
    assert_invalid_step(json!({"action": "rename_symbol", "old_name": "x"}), "needs the field `new_name`");
    assert_invalid_step(
        json!({"action": "add_type_hints", "line": "3"}),
        "`line` must be a line or column number",
    );
    assert_invalid_step(json!({"action": "add_type_hints", "line": -1}), "not -1");
    assert_invalid_step(
        json!({"action": "add_type_hints", "depends_on": [1]}),
        "item 1 of `depends_on` must be a string",
    );
    assert_invalid_step(
        json!({"action": "change_signature", "function_name": "f", "parameters": [{"name": "a", "defualt": "1"}]}),
        "item 1 of `parameters` has no field `defualt`; did you mean `default`?",
    );
}

#[test]
fn no_field_of_any_action_takes_code() {
    for schema in action_schemas() {
        let mut step = json!({});
        let fields = schema["properties"].as_object().unwrap();
        for (name, field) in fields {
            step[name] = match name.as_str() {
                "action" => field["const"].clone(),
                "line" | "column" | "start_line" | "end_line" | "start_column" | "end_column" => json!(1),
                "outside" => json!("change"),
                "helpers" => json!("take"),
                "language" => json!("python"),
                "scope" => json!("module"),
                "kind" => json!("class"),
                "to" => json!("named"),
                "methods_to_move" | "function_names" | "member_names" => json!(["a"]),
                "parameters" if field["items"]["type"] == "string" => json!(["a"]),
                "only_this_call" => json!(true),
                _ if field["type"] == "array" => json!([]),
                _ if field["type"] == "object" => json!({}),
                _ if field["type"] == "boolean" => json!(false),
                _ => json!("a"),
            };
        }
        let plan = json!({ "instructions": [step] });
        let parsed = Plan::from_value(plan.clone()).unwrap();
        assert_eq!(parsed.instructions[0].action.name(), step["action"]);
        assert_eq!(Plan::from_json(&serde_json::to_string(&parsed).unwrap()).unwrap(), parsed);

        let is_prose = |name: &str| ["id", "reasoning", "message", "selection_text"].contains(&name);
        for name in fields.keys().filter(|name| step[name] == "a" && !is_prose(name)) {
            let mut step = step.clone();
            if step["action"] == "remove_dead_code" {
                let names = ["symbol_name", "function_name", "class_name"];
                let kept = names.into_iter().find(|own| own == name).unwrap_or(names[0]);
                names.into_iter().filter(|&own| own != kept).for_each(|other| step[other] = Value::Null);
            }
            step[name] = json!("a\nimport os");
            assert_invalid(
                &json!({ "instructions": [step] }).to_string(),
                Some("a"),
                &format!("`{name}` must be"),
            );
        }
    }
}

#[test]
fn fields_that_do_not_fit_together() {
    let signature =
        |parameters| json!({"action": "change_signature", "function_name": "f", "parameters": parameters});
    assert_invalid_step(signature(json!([{"name": "a", "value": "f()"}])), "`value` must be a literal");
    assert_invalid_step(signature(json!([{"name": "a", "default": "b + 1"}])), "`default` must be a literal");
    assert_invalid_step(signature(json!([{"name": "a", "type": "f()"}])), "`type` must be a type");
    assert_invalid_step(signature(json!([{"name": "a"}, {"name": "a"}])), "names `a` twice");
    assert_invalid_step(json!({"action": "remove_dead_code"}), "exactly one of");
    assert_invalid_step(json!({"action": "add_type_hints", "column": 1}), "`column` needs a `line`");
    let lines = |start, end| json!({"action": "convert_to_match_case", "start_line": start, "end_line": end});
    assert_invalid_step(lines(0, 1), "counts from 1");
    assert_invalid_step(lines(2, 1), "`end_line` is before `start_line`");
    assert_invalid_step(
        json!({"action": "add_type_hints", "include_sites": ["a.py:1:0"], "exclude_sites": ["a.py:1:0"]}),
        "a.py:1:0 is both included and excluded",
    );
}

#[test]
fn ids_and_dependencies() {
    let plan = |steps: [(&str, &[&str]); 2]| {
        let steps = steps.map(|(id, needs)| json!({"id": id, "action": "noop", "depends_on": needs}));
        json!({ "instructions": steps }).to_string()
    };
    assert_invalid(&plan([("a", &[]), ("-b", &[])]), Some("-b"), "`id` must be");
    assert_invalid(&plan([("a", &[]), ("a", &[])]), Some("a"), "two steps have the id `a`");
    assert_invalid(&plan([("first", &[]), ("b", &["frist"])]), Some("b"), "`frist`; did you mean `first`?");
    assert_invalid(&plan([("a", &["b"]), ("b", &["a"])]), Some("a"), "a -> b -> a");
}

#[test]
fn a_plan_as_windows_saves_it_is_the_same_plan() {
    let plan =
        Plan::from_json("\u{feff}{\"instructions\": [\r\n{\"id\": \"step\", \"action\": \"noop\"}]}\r\n");
    assert_eq!(plan.unwrap(), Plan::single(Action::Noop(Default::default())));
}

#[test]
fn the_schema_is_closed_and_puts_the_tag_first() {
    let schema = run(&mut Project::new([("a.py", "")]).resect(&["schema"]), "").json();
    assert_eq!(schema["additionalProperties"], false);
    let steps = schema["properties"]["instructions"]["items"]["anyOf"].as_array().unwrap();
    assert_eq!(steps[0]["required"], json!(["action", "target_file", "old_name", "new_name"]));
    for step in steps {
        assert_eq!(step["properties"].as_object().unwrap().keys().next().unwrap(), "action");
        assert_eq!(step["additionalProperties"], false);
    }
}
