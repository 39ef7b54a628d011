//! Verification in the editor.

use serde_json::{Value, json};

use super::client::Client;
use crate::support::Project;
use crate::verify::children::{await_child, endless};
use crate::verify::shop;

fn open(project: &Project, settings: Value) -> Client {
    let mut client = Client::with(project, |params| {
        params["initializationOptions"] = settings;
        params["capabilities"]["window"] = json!({"workDoneProgress": true});
    });
    client.open("shop/cart.py", &std::fs::read_to_string(project.root().join("shop/cart.py")).unwrap());
    client
}

fn extraction(client: &mut Client) -> Value {
    let (uri, range) = (client.uri("shop/cart.py"), client.range("shop/cart.py", "sum(prices)"));
    let context = json!({"diagnostics": [], "only": ["refactor.extract.variable"]});
    client.request(
        "textDocument/codeAction",
        json!({"textDocument": {"uri": uri}, "range": range, "context": context}),
    )[0]
    .take()
}

fn verify(client: &mut Client, step: Value) -> i64 {
    client.send(
        "workspace/executeCommand",
        json!({"command": "resect.verify", "arguments": [{"plan": {"instructions": [step]}}]}),
    )
}

#[test]
fn one_action_is_verified_on_request_in_a_command_with_progress() {
    let project = shop(&[]);
    let mut client = open(&project, json!({}));
    assert!(extraction(&mut client)["command"].is_null());
    client.request("workspace/executeCommand", json!({"command": "resect.verifyNext"}));
    client.assert_told("will be verified");
    client.command("resect.run", json!(["rename total to untested"]));
    client.assert_told("`untested`");
    let action = extraction(&mut client);
    assert!(client.request("codeAction/resolve", action.clone())["edit"].is_null());

    let id = client.send("workspace/executeCommand", action["command"].clone());
    client.receive(|it| it["params"]["value"]["message"] == "running pytest");
    let asked = client.receive(|it| it["method"] == "workspace/applyEdit")["params"].take();
    assert!(asked["label"].as_str().unwrap().contains(": SAFE: "), "{asked}");
    assert!(client.changed_by(&asked["edit"])["shop/cart.py"].contains(" = sum(prices)\n    amount = "));
    assert_eq!(client.response(id)["result"]["verification"]["verdict"], "SAFE");
    client.assert_told(": SAFE: ");
    assert!(extraction(&mut client)["command"].is_null());
}

#[test]
fn with_the_setting_a_rename_is_verified_with_the_unsaved_text() {
    let project = shop(&[]);
    let mut client = open(&project, json!({"verify": true}));
    client.open(
        "tests/test_unsaved.py",
        "from shop import cart\n\ndef test_loud():\n    assert cart.untested('a') == 'A'\n",
    );
    assert_eq!(client.rename("shop/cart.py", "text", "word")["documentChanges"], json!([]));
    let asked = client.receive(|it| it["method"] == "workspace/applyEdit")["params"].take();
    assert!(asked["label"].as_str().unwrap().contains(": SAFE: "), "{asked}");
    assert!(client.changed_by(&asked["edit"])["shop/cart.py"].contains("word.upper()"));
}

#[test]
fn an_action_that_was_listed_before_the_wish_for_the_gates_passes_them_too() {
    let project = shop(&[("resect.toml", "test-cmd = 'true'\n")]);
    let mut client = open(&project, json!({}));
    let listed = extraction(&mut client);
    client.command("resect.verifyNext", json!([]));
    assert!(client.request("codeAction/resolve", listed)["edit"].is_null());
    let asked = client.receive(|it| it["method"] == "workspace/applyEdit")["params"].take();
    assert!(asked["label"].as_str().unwrap().contains(": UNPROVEN: "), "{asked}");
}

#[test]
fn an_unsafe_edit_is_withheld_and_the_reason_shown() {
    let project = shop(&[]);
    let mut client = open(&project, json!({}));
    let id = verify(
        &mut client,
        json!({"id": "a", "action": "replace_call", "target_file": "shop/cart.py", "old_call": "sum", "new_call": "max"}),
    );
    let first = client
        .receive(|it| it["method"] == "workspace/applyEdit" || it["id"] == id && it["method"].is_null());
    assert_eq!(first["result"]["status"], "unsafe");
    client.assert_told("assert 2 == 3");
}

#[test]
fn a_cancelled_progress_or_an_exit_ends_the_tests_and_removes_the_shadow() {
    let project = shop(&[]);
    project.write("resect.toml", format!("test-cmd = {:?}\n", endless(&project)));
    let step = json!({"id": "a", "action": "rename_symbol", "target_file": "shop/cart.py", "old_name": "total", "new_name": "due"});
    let mut client = open(&project, json!({}));
    let id = verify(&mut client, step.clone());
    let begun = client.receive(|it| it["params"]["value"]["cancellable"] == true);
    await_child(&project, true);
    client.notify("window/workDoneProgress/cancel", json!({"token": begun["params"]["token"]}));
    assert_eq!(client.response(id)["result"]["refusal"]["code"], "cancelled");
    await_child(&project, false);

    verify(&mut client, step);
    await_child(&project, true);
    client.close_input();
    client.exit_status();
    await_child(&project, false);
    assert_eq!(std::fs::read_dir(project.scratch()).unwrap().count(), 0);
}
