//! Rename, references and previews, and what each kind of editor is told about uncertain sites.

use serde_json::{Value, json};

use super::client::{Client, texts};
use crate::support::Project;

const USER: &str = "from a import total\n\nprint(total)\n";
const CLASSES: &str = "\
class Cart:
    def total(self): ...

class Bill:
    def total(self): ...

def show(x, y):
    x.total(), Cart().total(), y.total()
";

fn shop() -> Project {
    Project::new([("a.py", "total = 1\n"), ("b.py", USER)])
}

fn rename_plan(old_name: &str, new_name: &str) -> Value {
    let step = json!({"id": "r", "action": "rename_symbol", "target_file": "a.py", "old_name": old_name, "new_name": new_name});
    json!({"plan": {"instructions": [step]}})
}

#[test]
fn a_rename_starts_from_any_occurrence() {
    let project = shop();
    let mut client = Client::new(&project);
    let expected = texts([("a.py", "amount = 1\n"), ("b.py", &USER.replace("total", "amount"))]);
    for (path, part) in [("a.py", "total"), ("a.py", " = 1"), ("b.py", "total\n"), ("b.py", "tal)")] {
        assert_eq!(client.renamed(path, part, "amount"), expected);
    }
}

#[test]
fn prepare_rename_gives_the_name_or_nothing() {
    let project = shop();
    let mut client = Client::new(&project);
    let prepared = client.request("textDocument/prepareRename", client.at("b.py", "tal"));
    assert_eq!(prepared, json!({"range": client.range("b.py", "total"), "placeholder": "total"}));
    assert_eq!(client.request("textDocument/prepareRename", client.at("b.py", "mport")), Value::Null);
    assert_eq!(client.messages(), [""; 0]);
}

#[test]
fn a_name_that_is_not_the_projects_gets_its_reason() {
    let project = Project::new([("a.py", "import os\nos.sep.upper()\n"), ("b.ts", "console.log(1);\n")]);
    let mut client = Client::new(&project);
    for (path, part, reason) in
        [("a.py", "upper", "`upper` belongs to a library"), ("b.ts", "console", "a library's name")]
    {
        assert_eq!(client.request("textDocument/prepareRename", client.at(path, part)), Value::Null);
        client.assert_told(reason);
    }
}

#[test]
fn a_message_counts_columns_as_the_editor_does() {
    let project =
        Project::new([("a.py", "total = 1\n"), ("my b.py", "from a import total\n'é🙂', print(total)\n")]);
    for (name, encoding, column) in [("Neovim", "utf-8", 11), ("other", "utf-16", 8), ("helix", "utf-8", 7)] {
        let mut client = Client::with(&project, |params| {
            params["clientInfo"] = json!({"name": name});
            params["capabilities"]["general"] = json!({"positionEncodings": [encoding]});
        });
        client.send_rename("a.py", "total", "print");
        let told = client.receive(|message| message["method"] == "window/showMessage")["params"].take();
        let label = format!("my b.py:2:{column}");
        assert!(told["message"].as_str().unwrap().contains(&label), "{told}");
        let place = told["places"].as_array().unwrap().iter().find(|place| place["label"] == label).unwrap();
        assert_eq!(
            (&place["uri"], &place["range"]),
            (&json!(client.uri("my b.py")), &client.range("my b.py", "print"))
        );
    }
}

#[test]
fn references_span_files_with_or_without_the_definition() {
    let project = shop();
    let mut client = Client::new(&project);
    for (with_definition, files) in [(true, &["a.py", "b.py", "b.py"][..]), (false, &["b.py", "b.py"])] {
        let mut params = client.at("b.py", "total)");
        params["context"] = json!({"includeDeclaration": with_definition});
        let found = client.request("textDocument/references", params);
        let uris: Vec<_> = found.as_array().unwrap().iter().map(|it| it["uri"].as_str().unwrap()).collect();
        assert_eq!(uris, files.iter().map(|path| client.uri(path)).collect::<Vec<_>>());
        assert_eq!(found[files.len() - 2]["range"], client.range("b.py", "total"));
    }
}

#[test]
fn uncertain_references_are_named_apart() {
    let project = Project::new([("a.py", CLASSES)]);
    let mut client = Client::new(&project);
    let mut params = client.at("a.py", "total");
    params["context"] = json!({"includeDeclaration": true});
    assert_eq!(client.request("textDocument/references", params).as_array().unwrap().len(), 2);
    client.assert_told("a.py:8:7; a.py:8:34");
}

#[test]
fn a_refusal_is_a_message_and_an_empty_edit() {
    let project = shop();
    let mut client = Client::new(&project);
    for (new_name, message) in
        [("class", "reserved word"), ("1 +", "the new name must be an identifier"), ("print", "b.py:3:1")]
    {
        assert_eq!(client.rename("a.py", "total", new_name), json!({"documentChanges": []}));
        client.assert_told(message);
    }
}

#[test]
fn edits_carry_versions_for_the_editors_that_take_them() {
    let project = shop();
    let mut client = Client::new(&project);
    client.open("b.py", USER);
    let edit = client.rename("a.py", "total", "amount");
    let versions = [0, 1].map(|index| &edit["documentChanges"][index]["textDocument"]["version"]);
    assert_eq!(versions, [&Value::Null, &json!(1)]);

    let mut plain = Client::with(&project, |params| params["capabilities"] = json!({}));
    let unversioned = plain.rename("a.py", "total", "amount");
    assert!(unversioned["documentChanges"].is_null());
    assert_eq!(plain.changed_by(&unversioned), client.changed_by(&edit));
}

#[test]
fn only_the_edits_at_uncertain_sites_need_confirmation() {
    let project = Project::new([("a.py", CLASSES)]);
    let edit = Client::new(&project).rename("a.py", "total", "amount");
    let edits = edit["documentChanges"][0]["edits"].as_array().unwrap();
    let flags: Vec<_> = edits.iter().map(|it| it["annotationId"].as_str()).collect();
    assert_eq!(flags, [None, Some("a.py:8:6"), None, Some("a.py:8:33")]);
    let annotation = &edit["changeAnnotations"]["a.py:8:6"];
    assert_eq!(annotation["needsConfirmation"], true);
    assert_eq!(annotation["label"], "a.py:8:7: x.total(), Cart().total(), y.total()");
}

#[test]
fn an_editor_that_would_not_ask_gets_a_refusal_with_the_sites() {
    let project = Project::new([("a.py", CLASSES)]);
    for missing in ["/workspace/workspaceEdit/changeAnnotationSupport", "/textDocument/rename"] {
        let mut client =
            Client::with(&project, |it| drop(it["capabilities"].pointer_mut(missing).unwrap().take()));
        assert_eq!(client.rename("a.py", "total", "amount"), json!({"documentChanges": []}));
        client.assert_told("a.py:8:34");
    }
}

#[test]
fn an_uncertain_site_with_nothing_to_edit_is_refused() {
    let text = "class A:\n    def visit_name(self): ...\n    def visit(self, kind):\n        getattr(self, f'visit_{kind}')()\n";
    let project = Project::new([("a.py", text)]);
    let mut client = Client::new(&project);
    assert_eq!(client.rename("a.py", "visit_name", "on_name"), json!({"documentChanges": []}));
    client.assert_told("a.py:4:");
}

#[test]
fn a_preview_answers_with_an_edit_and_a_report() {
    let project = shop();
    let mut client = Client::new(&project);
    client.open("b.py", "import a\na.total\n");
    let preview = client.request("resect/preview", rename_plan("total", "amount"));
    assert_eq!(
        client.changed_by(&preview["edit"]),
        texts([("a.py", "amount = 1\n"), ("b.py", "import a\na.amount\n")])
    );
    assert_eq!(
        (&preview["report"]["status"], &preview["report"]["written"]),
        (&json!("applied"), &json!(false))
    );

    for (params, status) in
        [(rename_plan("missing", "amount"), "refused"), (json!({"plan": {"steps": 1}}), "invalid")]
    {
        let preview = client.request("resect/preview", params);
        assert_eq!((preview.get("edit"), &preview["report"]["status"]), (Some(&Value::Null), &json!(status)));
    }
}

#[test]
fn a_site_that_the_plan_decides_is_not_asked_about() {
    let project = Project::new([("a.py", CLASSES)]);
    let (mut client, mut params) = (Client::new(&project), rename_plan("Cart.total", "amount"));
    params["plan"]["instructions"][0]["include_sites"] = json!(["a.py:8:6"]);
    params["plan"]["instructions"][0]["exclude_sites"] = json!(["a.py:8:33"]);
    let edit = &client.request("resect/preview", params)["edit"];
    assert!(client.changed_by(edit)["a.py"].ends_with("x.amount(), Cart().amount(), y.total()\n"));
    assert!(edit["changeAnnotations"].is_null());
}
