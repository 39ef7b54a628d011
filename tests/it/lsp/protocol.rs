//! The life of the server: exit statuses, bad input, cancellation, progress and settings.

use serde_json::{Value, json};

use super::client::{Client, frame, texts};
use crate::support::Project;

fn small() -> Project {
    Project::new([("a.py", "total = 1\n")])
}

/// Renaming `total` in it takes many times as long as passing a message.
fn large() -> Project {
    Project::new([("a.py", format!("total = 1\n{}", "def f(a, b):\n    return a + b\n".repeat(20_000)))])
}

#[test]
fn the_exit_status_tells_whether_the_editor_shut_the_server_down() {
    let project = small();
    for (shuts_down, status) in [(true, 0), (false, 1)] {
        for says_exit in [true, false] {
            let mut client = Client::new(&project);
            if shuts_down {
                assert_eq!(client.request("shutdown", Value::Null), Value::Null);
            }
            if says_exit {
                client.notify("exit", Value::Null)
            } else {
                client.close_input()
            }
            assert_eq!(client.exit_status(), Some(status));
        }
    }
}

#[test]
fn a_request_before_initialize_is_an_error() {
    let project = small();
    let mut client = Client::uninitialized(&project);
    let id = client.send_rename("a.py", "total", "amount");
    assert_eq!(client.response(id)["error"]["code"], -32002);
}

#[test]
fn bad_frames_are_answered_and_the_server_goes_on() {
    let project = small();
    let mut client = Client::new(&project);
    for body in ["{", "", "\u{0}é"] {
        client.send_raw(frame(body));
        assert_eq!(client.receive(|_| true)["error"]["code"], -32700);
    }
    client.send_raw(frame(json!({"id": 77, "method": "shutdown"})));
    assert_eq!(client.response(77)["error"]["code"], -32600);
    let id = client.send("textDocument/rename", json!({"position": 3}));
    assert_eq!(client.response(id)["error"]["code"], -32602);
    client.send_raw(b"Content-Length: many\r\n\r\n\xff\xfe{}");
    assert_eq!(client.renamed("a.py", "total", "amount"), texts([("a.py", "amount = 1\n")]));
}

#[test]
fn a_cancelled_request_ends_at_once() {
    let project = large();
    let mut client = Client::new(&project);
    let id = client.send_rename("a.py", "total", "amount");
    client.notify("$/cancelRequest", json!({"id": id}));
    assert_eq!(client.response(id)["error"]["code"], -32800);
    assert_eq!(client.messages(), [""; 0]);
}

#[test]
fn an_edit_is_withheld_if_the_user_typed_while_it_was_worked_out() {
    let project = large();
    let mut client = Client::new(&project);
    client.open("b.py", "pass\n");
    let id = client.send_rename("a.py", "total", "amount");
    let (document, change) =
        (json!({"uri": client.uri("b.py"), "version": 2}), json!({"text": "from a import total\n"}));
    client.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
    assert_eq!(client.response(id)["result"], json!({"documentChanges": []}));
    client.assert_told("b.py has changed");
}

#[test]
fn a_slow_request_shows_progress() {
    let project = large();
    let mut client = Client::with(&project, |params| {
        params["capabilities"]["window"] = json!({"workDoneProgress": true});
        params["initializationOptions"] = json!({"progressAfterMs": 0});
    });
    client.send_rename("a.py", "total", "amount");
    let created = client.receive(|it| it["method"] == "window/workDoneProgress/create");
    for kind in ["begin", "end"] {
        let progress = &client.receive(|it| it["method"] == "$/progress")["params"];
        assert_eq!(
            (&progress["token"], &progress["value"]["kind"]),
            (&created["params"]["token"], &json!(kind))
        );
    }
}

#[test]
fn deeply_nested_code_does_not_overflow_the_stack() {
    let sum = vec!["1"; 20_000].join(" + ");
    let project = Project::new([("a.py", format!("total = {sum}\n"))]);
    let renamed = Client::new(&project).renamed("a.py", "total", "amount");
    assert!(renamed["a.py"].starts_with("amount = 1 + 1"));
}

#[test]
fn rename_can_be_left_to_another_server() {
    let project = small();
    let client = Client::with(&project, |params| params["initializationOptions"] = json!({"rename": false}));
    assert!(client.capabilities["renameProvider"].is_null());

    let mut client = Client::new(&project);
    client.notify("workspace/didChangeConfiguration", json!({"settings": {"resect": {"rename": false}}}));
    assert_eq!(client.rename("a.py", "total", "amount"), Value::Null);
}

#[test]
fn settings_are_fetched_and_a_bad_one_is_named_and_spoils_no_other() {
    let project = small();
    let mut client =
        Client::with(&project, |params| params["capabilities"]["workspace"]["configuration"] = true.into());
    client.settings = json!({"preview": "sometimes", "rename": false});
    let message = client.receive(|it| it["method"] == "window/showMessage");
    assert!(message["params"]["message"].as_str().unwrap().contains("`preview` is ignored"), "{message}");
    assert_eq!(client.rename("a.py", "total", "amount"), Value::Null);
}

#[test]
fn a_setting_stays_until_a_message_names_it() {
    let project = small();
    let mut client =
        Client::with(&project, |params| params["initializationOptions"] = json!({"rename": false}));
    for (settings, renames) in [
        (json!({"python": {"pythonPath": "python3"}}), false),
        (json!({"resect": {"preview": "never"}}), false),
        (json!({"resect": {"rename": null}}), true),
    ] {
        client.notify("workspace/didChangeConfiguration", json!({"settings": settings}));
        assert_eq!(client.rename("a.py", "total", "amount").is_object(), renames, "{settings}");
    }
}
