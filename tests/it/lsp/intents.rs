//! "Refactor with AI", for any client.

use serde_json::{Value, json};

use super::client::{Client, texts};
use crate::scripted::{Reply, Server};
use crate::support::Project;

fn ai_action(client: &mut Client, path: &str, part: &str) -> Value {
    let context = json!({"diagnostics": [], "only": ["refactor.rewrite.ai"]});
    let params = json!({"textDocument": {"uri": client.uri(path)}, "range": client.range(path, part), "context": context});
    client.request("textDocument/codeAction", params)[0].take()
}

/// The parameters of the `workspace/applyEdit` that the command leads to.
fn execute(client: &mut Client, command: Value) -> Value {
    let id = client.send("workspace/executeCommand", command);
    let mut first = client
        .receive(|it| it["method"] == "workspace/applyEdit" || it["id"] == id && it["method"].is_null());
    assert!(first["method"].is_string(), "{first:#}");
    client.response(id);
    first["params"].take()
}

#[test]
fn a_comment_is_the_intent_and_goes_with_the_edit() {
    let project = Project::new([("a.py", ""), ("b.ts", "")]);
    let mut client = Client::new(&project);
    for (path, before, part, after) in [
        (
            "a.py",
            "def f(x):\r\n    # resect: extract as shout\r\n    y = x + '!'\r\n    print(y)\r\n\r\n    return 1\r\n",
            "resect",
            "    shout(x)\r\n\r\n    return 1\r\n",
        ),
        (
            "b.ts",
            "export function f(n: number) {\n  const m = n; // resect: inline m\n  return m + 1;\n}\n",
            "const",
            "{\n  return n + 1;\n}",
        ),
        ("a.py", "# resect: rename to g\ndef f(): ...\n", "def", "def g(): ..."),
    ] {
        client.open(path, before);
        let action = ai_action(&mut client, path, part);
        let asked = execute(&mut client, action["command"].clone());
        let text = &client.changed_by(&asked["edit"])[path];
        assert!(text.contains(after) && !text.contains("resect"), "{text}");
    }
}

#[test]
fn it_is_always_offered_and_says_how_to_give_an_intent() {
    let project = Project::new([("a.py", "def f(:\nx = '# resect: remove f'\n")]);
    let mut client = Client::new(&project);
    let action = ai_action(&mut client, "a.py", "resect");
    assert_eq!(action["title"], "Refactor with AI");
    client.request("workspace/executeCommand", action["command"].clone());
    client.assert_told("`# resect: extract as total`");
}

#[test]
fn a_models_plan_ends_in_a_previewed_edit_with_its_summary_and_can_be_cancelled() {
    let step =
        json!({"action": "rename_symbol", "target_file": "a.py", "old_name": "f", "new_name": "greet"});
    let (project, model) = (
        Project::new([("a.py", "")]),
        Server::new([Reply::planning("Name the greeting", step), Reply(None)]),
    );
    let mut client = Client::with(&project, |params| {
        params["initializationOptions"] = json!({"baseUrl": model.url, "model": "own"});
        params["capabilities"]["window"] = json!({"workDoneProgress": true});
    });
    client.open("a.py", "def f():\n    print('unsaved')\n");
    let mut command = ai_action(&mut client, "a.py", "print")["command"].take();
    command["arguments"].as_array_mut().unwrap().push(json!("say what it does"));
    let asked = execute(&mut client, command.clone());
    assert_eq!(client.changed_by(&asked["edit"]), texts([("a.py", "def greet():\n    print('unsaved')\n")]));
    let mark = &asked["edit"]["changeAnnotations"]["preview"];
    assert!(mark["label"] == "Name the greeting" && mark["needsConfirmation"] == true, "{asked:#}");
    let edits = asked["edit"]["documentChanges"][0]["edits"].as_array().unwrap();
    assert!(edits.iter().all(|edit| edit["annotationId"] == "preview" && edit["newText"] != ""), "{asked:#}");
    let request = &model.requests()[0];
    assert!(request.body["model"] == "own" && request.said().contains("2|    print('unsaved')"));

    client.messages();
    let id = client.send("workspace/executeCommand", command);
    let asking = client.receive(|it| {
        it["params"]["value"]["message"] == "asking own (attempt 1 of 3)"
            && it["params"]["token"] != "resect/0"
    });
    client.notify("window/workDoneProgress/cancel", json!({"token": asking["params"]["token"]}));
    assert_eq!(client.response(id)["result"]["refusal"]["code"], "cancelled");
}

#[test]
fn a_plain_command_that_cannot_be_carried_out_says_why_and_sends_nothing() {
    let (project, model) = (Project::new([("a.py", "\nprint(1)\n")]), Server::new([]));
    let mut client =
        Client::with(&project, |params| params["initializationOptions"] = json!({"baseUrl": model.url}));
    let start = json!({"line": 0, "character": 0});
    let order = json!({"uri": client.uri("a.py"), "range": {"start": start, "end": start}});
    for (sentence, reason) in [
        ("rename to x", "put the cursor on a name"),
        ("inline this", "put the cursor on a name"),
        ("change signature to (a)", "put the cursor on a name"),
        ("inline net_price", "no file of the project has `net_price`"),
        ("rename print to say", "no definition of `print`"),
        ("split Cart into Sums with total", "no file of the project has `Cart`"),
    ] {
        client.command("resect.run", json!([order, sentence]));
        client.assert_told(reason);
    }
    assert!(model.requests().is_empty());
}

#[test]
fn an_untrusted_workspace_runs_no_gates() {
    let project = Project::new([("a.py", "x = 1\n"), ("resect.toml", "test-cmd = 'false'\n")]);
    let mut client = Client::with(&project, |params| {
        params["initializationOptions"] = json!({"verify": true, "trusted": false})
    });
    assert_eq!(client.renamed("a.py", "x", "y"), texts([("a.py", "y = 1\n")]));
    client.request(
        "workspace/executeCommand",
        json!({"command": "resect.verify", "arguments": ["rename x to y"]}),
    );
    client.assert_told("trust the workspace");
}
