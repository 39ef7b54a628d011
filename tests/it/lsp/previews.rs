//! Previews that the server holds: sites are decided first, and what is applied is what was shown and verified.

use serde_json::{Value, json};

use super::client::{Client, texts};
use crate::editors::{BILLS, DESK, DRAWING, TEST_DESK};
use crate::scripted::{Reply, Server};
use crate::support::Project;
use crate::verify::shop;

const PREVIEW: &str = "resect/showPreview";
const EDIT: &str = "workspace/applyEdit";
const RENAME: &str = "rename Bill.pay to settle";
const SITE: &str = "shop/desk.py:5:31";

fn desk() -> Project {
    shop(&[("shop/bills.py", BILLS), ("shop/desk.py", DESK), ("tests/test_desk.py", TEST_DESK)])
}

fn preview(client: &mut Client, command: &str, arguments: Value) -> Value {
    let mut sent = client.command(command, arguments);
    assert!(!sent.contains_key(EDIT), "{sent:#?}");
    sent.remove(PREVIEW).unwrap_or_else(|| panic!("{sent:#?}"))
}

#[test]
fn an_editor_that_asks_first_gets_no_diff_no_verdict_and_no_edit_until_the_sites_are_decided() {
    let project = desk();
    let mut client = Client::with_plugin(&project, &["previews", "asksFirst", "texts"]);
    let question = preview(&mut client, "resect.verify", json!([RENAME]));
    assert_eq!((&question["diff"], &question["sites"][0]["decided"]), (&json!(""), &json!(false)));
    assert_eq!(client.messages(), [""; 0]);
    let question = preview(&mut client, "resect.apply", json!([question["id"]]));
    client.assert_told("decide the uncertain sites first");

    let shown = preview(&mut client, "resect.decide", json!([question["id"], [SITE]]));
    client.assert_told(": SAFE: ");
    let sent = client.command("resect.apply", json!([shown["id"]]));
    assert!(sent[EDIT]["edit"]["changeAnnotations"].is_null());
    assert_eq!(client.changed_by(&sent[EDIT]["edit"])["shop/desk.py"], shown["files"][1][1]["text"]);
}

#[test]
fn where_sites_are_toggled_the_gates_run_on_what_is_accepted() {
    let project = desk();
    let mut client = Client::with_plugin(&project, &["previews"]);
    let shown = preview(&mut client, "resect.verify", json!([RENAME]));
    assert!(shown["notes"][0].as_str().unwrap().starts_with("Not verified yet"), "{shown}");
    assert!(!client.command("resect.apply", json!([shown["id"]])).contains_key(EDIT));
    client.assert_told("UNSAFE");
}

#[test]
fn an_editor_that_could_only_ask_after_the_verdict_gets_none() {
    let project = desk();
    let mut client = Client::new(&project);
    assert!(!client.command("resect.verify", json!([RENAME])).contains_key(EDIT));
    client.assert_told("this editor cannot ask about that first");
}

#[test]
fn a_model_decides_no_site() {
    let step = json!({"action": "rename_symbol", "target_file": "shop/bills.py", "old_name": "Bill.pay", "new_name": "settle", "include_sites": [SITE]});
    let (project, model) = (desk(), Server::new([Reply::planning("Settle", step)]));
    let mut client = Client::with_plugin(&project, &["previews"]);
    client.notify("workspace/didChangeConfiguration", json!({"settings": {"baseUrl": model.url}}));
    assert_eq!(preview(&mut client, "resect.ai", json!(["name it better"]))["sites"][0]["included"], false);
}

#[test]
fn an_included_site_with_no_edit_is_opened_where_it_is_afterwards() {
    let project = Project::new([("a.py", DRAWING)]);
    let mut client = Client::with_plugin(&project, &["refactorPreview"]);
    let question = preview(&mut client, "resect.run", json!(["rename draw_line to stroke"]));
    assert_eq!(question["sites"][0]["byHand"], true, "{question}");
    let sent = client.command("resect.decide", json!([question["id"], [question["sites"][0]["site"]]]));
    let changed = &client.changed_by(&sent[EDIT]["edit"])["a.py"];
    let start = &sent["window/showDocument"]["selection"]["start"];
    let [line, column] = ["line", "character"].map(|key| start[key].as_u64().unwrap() as usize);
    assert!(changed.lines().nth(line).unwrap()[column..].starts_with("f\"draw_"), "{start}: {changed}");
    assert!(sent["window/showMessage"]["message"].as_str().unwrap().ends_with("by hand"), "{sent:#?}");
}

#[test]
fn typing_withholds_an_edit_only_if_the_plan_would_now_come_to_another() {
    let project = Project::new([("a.py", "total = 1\n"), ("b.py", "from a import total\n")]);
    let mut client = Client::with_plugin(&project, &["previews"]);
    client.open("b.py", "from a import total\n");
    client.open("c.py", "pass\n");
    for (path, old, new, holds) in [
        ("c.py", "pass", "size = 1", true),
        ("c.py", "size", "total", true),
        ("b.py", "total", "total", true),
        ("c.py", "total = 1", "import a; a.total", false),
    ] {
        let step = json!({"id": "a", "action": "rename_symbol", "target_file": "a.py", "old_name": "total", "new_name": "amount"});
        let shown = preview(&mut client, "resect.run", json!([{"plan": {"instructions": [step]}}]));
        client.replace(path, old, new);
        let sent = client.command("resect.apply", json!([shown["id"]]));
        let expected = texts([("a.py", "amount = 1\n"), ("b.py", "from a import amount\n")]);
        assert_eq!(
            sent.get(EDIT).map(|asked| client.changed_by(&asked["edit"])),
            holds.then_some(expected),
            "{new}"
        );
    }
    client.assert_told("c.py has changed");
}
