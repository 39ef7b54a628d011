//! Groups, traces and accepted refusals in an editor.

use serde_json::json;

use super::client::Client;
use crate::editors::{BILLS, DESK, TEST_DESK};
use crate::support::Project;
use crate::verify::shop;

const PREVIEW: &str = "resect/showPreview";
const EDIT: &str = "workspace/applyEdit";

#[test]
fn a_trace_answers_a_preview_s_questions_and_calls_nothing_proved() {
    let project =
        shop(&[("shop/bills.py", BILLS), ("shop/desk.py", DESK), ("tests/test_desk.py", TEST_DESK)]);
    let mut client = Client::with_plugin(&project, &["previews"]);
    let asked = &client.command("resect.run", json!(["rename Bill.pay to settle"]))[PREVIEW];
    assert_eq!((&asked["canTrace"], &asked["sites"][0]["group"]), (&json!(true), &asked["groups"][0]["id"]));

    let shown = &client.command("resect.trace", json!([asked["id"]]))[PREVIEW];
    assert!(shown["groups"][0]["heading"].as_str().unwrap().ends_with("not proved"), "{shown:#}");
    let sent = client.command("resect.apply", json!([shown["id"]]));
    assert_eq!(client.changed_by(&sent[EDIT]["edit"])["shop/desk.py"], DESK.replace("pay", "settle"));
}

#[test]
fn an_untrusted_workspace_is_not_traced() {
    let project = shop(&[]);
    let mut client =
        Client::with(&project, |params| params["initializationOptions"] = json!({"trusted": false}));
    client.command("resect.trace", json!([1]));
    client.assert_told("trust the workspace first");
}

#[test]
fn a_refusal_can_be_accepted_once() {
    let project = Project::new([("a.py", "def main():\n    line = input()\n    print(line, line)\n")]);
    let mut client = Client::with_plugin(&project, &["offersAnyway"]);
    let step =
        json!({"id": "a", "action": "inline_variable", "target_file": "a.py", "variable_name": "main.line"});
    let refused =
        client.command("resect.run", json!([{"uri": client.uri("a.py"), "plan": {"instructions": [step]}}]));
    assert!(!refused.contains_key(EDIT));

    let id = json!([refused["window/showMessage"]["anyway"]]);
    let sent = client.command("resect.anyway", id.clone());
    assert_eq!(client.changed_by(&sent[EDIT]["edit"])["a.py"], "def main():\n    print(input(), input())\n");
    assert!(!client.command("resect.anyway", id).contains_key(EDIT));
}

#[test]
fn a_refusal_that_only_a_guess_would_cause_is_not_shown_for_the_question() {
    let project = Project::new([
        ("shop/__init__.py", ""),
        ("shop/bills.py", BILLS),
        ("shop/desk.py", "def close(item):\n    return item.pay()\n"),
    ]);
    let mut client = Client::new(&project);
    let step = json!({"id": "a", "action": "remove_dead_code", "target_file": "shop/bills.py", "function_name": "Loan.pay"});
    let answer = client.request("resect/preview", json!({"plan": {"instructions": [step]}}));
    assert_eq!(answer["report"]["refusal"]["code"], "uncertain_sites", "{answer:#}");
}
