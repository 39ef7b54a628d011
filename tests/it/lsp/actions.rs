//! Code actions: what is listed for a selection, and what picking one gives.

use serde_json::{Value, json};

use super::client::Client;
use crate::support::Project;

const PRICES: &str = "\
def price(items, rate):
    net = sum(items)
    tax = net * rate
    print(net + tax)
";

fn list(client: &mut Client, range: Value, only: &[&str]) -> Vec<Value> {
    let context = json!({"diagnostics": [], "only": only});
    let params = json!({"textDocument": {"uri": client.uri("a.py")}, "range": range, "context": context});
    serde_json::from_value(client.request("textDocument/codeAction", params)).unwrap()
}

#[track_caller]
fn action(client: &mut Client, selected: &str, kind: &str) -> Value {
    list(client, client.range("a.py", selected), &[kind]).into_iter().next().expect("an action of this kind")
}

fn kinds(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|it| it["kind"].as_str().unwrap()).collect()
}

#[test]
fn an_action_is_listed_without_its_edit_and_resolved_when_picked() {
    let project = Project::new([("a.py", "")]);
    let mut client = Client::new(&project);
    client.open("a.py", PRICES);
    let listed = action(&mut client, "tax", "refactor.inline.variable");
    assert!(listed["edit"].is_null());
    let resolved = client.request("codeAction/resolve", listed);
    let expected = "def price(items, rate):\n    net = sum(items)\n    print(net + net * rate)\n";
    assert_eq!(client.changed_by(&resolved["edit"])["a.py"], expected);
}

#[test]
fn an_editor_that_cannot_resolve_gets_a_command_for_the_same_edit() {
    let project = Project::new([("a.py", PRICES)]);
    let mut lazy = Client::new(&project);
    let mut eager = Client::with(&project, |it| it["capabilities"]["textDocument"]["codeAction"] = json!({}));
    let listed = action(&mut lazy, "net * rate", "refactor.extract.variable");
    let edit = &lazy.request("codeAction/resolve", listed)["edit"];
    assert!(edit.is_object());
    let listed = action(&mut eager, "net * rate", "refactor.extract.variable");
    assert!(listed["edit"].is_null());
    let sent = eager.command("resect.run", listed["command"]["arguments"].clone());
    assert_eq!(sent["workspace/applyEdit"]["edit"], *edit);
}

#[test]
fn what_would_be_refused_is_disabled_or_left_out_and_says_why_if_there_was_no_time_to_tell() {
    let text = "from math import sqrt\n\n\ndef f(rows):\n    row = next(rows)\n    return row, sqrt(row)\n";
    let project = Project::new([("a.py", text)]);
    let mut client = Client::with_plugin(&project, &[]);
    for (part, kind, reason) in
        [("row =", "variable", "`next(rows)`"), ("f(rows)", "function", "remove it instead")]
    {
        let range = client.range("a.py", part);
        let cursor = json!({"start": range["start"], "end": range["start"]});
        let listed = list(&mut client, cursor, &[&format!("refactor.inline.{kind}")]).remove(0);
        assert!(listed["disabled"]["reason"].as_str().is_some_and(|said| said.contains(reason)), "{listed}");
        assert!(listed["data"].is_null() && listed["command"].is_null());
    }

    let mut plain = Client::with(&project, |params| {
        params["capabilities"]["textDocument"]["codeAction"] = json!({});
        params["initializationOptions"] = json!({"checkWithinMs": 120_000});
    });
    let range = plain.range("a.py", "row =");
    let cursor = json!({"start": range["start"], "end": range["start"]});
    let listed = list(&mut plain, cursor.clone(), &["refactor.inline"]);
    let is_risky = |entry: &Value| entry["title"].as_str().unwrap().starts_with("Refactor anyway: ");
    assert!(matches!(&listed[..], [only] if is_risky(only)), "{listed:?}");

    let mut hasty =
        Client::with(&project, |params| params["initializationOptions"] = json!({"checkWithinMs": 0}));
    let listed = list(&mut hasty, cursor, &["refactor.inline"]).remove(0);
    assert!(hasty.request("codeAction/resolve", listed)["edit"].is_null());
    hasty.assert_told("a.py:");
}

#[test]
fn a_selection_that_nearly_fits_is_widened_and_another_is_explained() {
    let project =
        Project::new([("a.py", format!("{PRICES}\n\ndef other():\n    return 1 + 2 + 3 + 4 + 5 + 6\n"))]);
    let mut client = Client::with_plugin(&project, &[]);
    for (selected, kind, title, made) in [
        ("sum(items", "variable", "from `sum(items)`", " = sum(items)\n    net = "),
        ("net + tax)", "variable", "from `net + tax`", " = net + tax\n    print("),
        ("sum(items)\n    tax = net *", "function", "from lines 2 to 3", "net, tax = new_function("),
    ] {
        let listed = action(&mut client, selected, &format!("refactor.extract.{kind}"));
        assert!(listed["title"].as_str().unwrap().ends_with(title), "{listed}");
        let resolved = client.request("codeAction/resolve", listed);
        let changed = &client.changed_by(&resolved["edit"])["a.py"];
        assert!(changed.contains(made), "{changed}");
    }
    let listed = action(&mut client, "tax)\n\n\ndef", "refactor.extract.function");
    assert!(listed["disabled"]["reason"].as_str().unwrap().contains("cuts through a statement"), "{listed}");
}

#[test]
fn an_answer_is_checked_in_the_editors_terms() {
    let project = Project::new([("a.py", PRICES)]);
    let mut client = Client::with_plugin(&project, &["prompts"]);
    let mut order = action(&mut client, "net * rate", "refactor.extract.variable")["command"]["arguments"][0]
        ["order"]
        .take();
    for (name, fault) in [
        ("1x", Some("the variable name must be an identifier")),
        ("class", Some("reserved word")),
        ("rate", Some("`rate`")),
        ("share", None),
    ] {
        order["answers"] = json!({"variable_name": name});
        let said = client.request("resect/check", order.clone());
        assert!(
            fault.map_or(said.is_null(), |fault| said.as_str().is_some_and(|said| said.contains(fault))),
            "{said}"
        );
    }
}

#[test]
fn another_servers_odd_diagnostic_does_not_spoil_the_menu() {
    let project = Project::new([("a.py", PRICES)]);
    let mut client = Client::new(&project);
    let (uri, range) = (client.uri("a.py"), client.range("a.py", "net * rate"));
    let context =
        json!({"diagnostics": [{"range": range, "message": {"kind": "markdown", "value": "unused"}}]});
    let params = json!({"textDocument": {"uri": uri}, "range": range, "context": context});
    assert_eq!(client.request("textDocument/codeAction", params), json!(list(&mut client, range, &[])));
}

#[test]
fn an_action_for_an_older_text_is_rejected() {
    let project = Project::new([("a.py", PRICES)]);
    let mut client = Client::new(&project);
    client.open("a.py", PRICES);
    let listed = action(&mut client, "tax = net * rate", "refactor.extract.function");
    client.replace("a.py", "def", "\ndef");
    assert!(client.request("codeAction/resolve", listed)["edit"].is_null());
    client.assert_told("a.py has changed");
}

#[test]
fn only_the_kinds_asked_for_are_listed() {
    let project = Project::new([("a.py", PRICES)]);
    let mut client = Client::new(&project);
    let range = client.range("a.py", "net * rate");
    let extractions = list(&mut client, range.clone(), &["refactor.extract"]);
    let mut found = kinds(&extractions);
    found.sort_unstable();
    assert_eq!(found, ["refactor.extract.function", "refactor.extract.variable"]);
    assert_eq!(list(&mut client, range.clone(), &["refactor"]), list(&mut client, range.clone(), &[]));
    for other in ["quickfix", "refactor.ext", "refactor.move"] {
        assert!(list(&mut client, range.clone(), &[other]).is_empty(), "{other}");
    }
}

#[test]
fn every_editors_way_to_select_lines_gives_the_same_action() {
    let project = Project::new([("a.py", PRICES)]);
    let mut client = Client::new(&project);
    let expected = action(&mut client, "net = sum(items)\n    tax = net * rate", "refactor.extract.function");
    for [(line, character), end] in
        [[(1, 0), (3, 0)], [(1, 0), (2, 21)], [(1, 4), (2, u32::MAX)], [(3, 0), (1, 0)]]
    {
        let range = json!({"start": {"line": line, "character": character}, "end": {"line": end.0, "character": end.1}});
        assert_eq!(list(&mut client, range, &["refactor.extract.function"])[0], expected);
    }
}

#[test]
fn in_helix_one_character_is_a_cursor() {
    let project = Project::new([("a.py", PRICES)]);
    let mut client = Client::with(&project, |params| params["clientInfo"] = json!({"name": "helix"}));
    let block = client.range("a.py", "x");
    let cursor = list(&mut client, json!({"start": block["start"], "end": block["start"]}), &[]);
    assert!(kinds(&cursor).contains(&"refactor.inline.variable"));
    assert_eq!(kinds(&list(&mut client, block, &[])), kinds(&cursor));
}

#[test]
fn the_menu_works_beside_half_typed_code() {
    let project = Project::new([("a.py", "")]);
    let mut client = Client::new(&project);
    client.open("a.py", &format!("def other(x\n\n\n{PRICES}"));
    let listed = action(&mut client, "tax", "refactor.inline.variable");
    let resolved = client.request("codeAction/resolve", listed);
    let changed = &client.changed_by(&resolved["edit"])["a.py"];
    assert!(
        changed.starts_with("def other(x\n") && changed.ends_with("print(net + net * rate)\n"),
        "{changed}"
    );
}

#[test]
fn rewrites_that_need_no_input_are_offered() {
    let text = "def name(kind, old):\n    if kind == 1:\n        return 'a'\n    elif kind == 2:\n        return 'b'\n    \
                return 'c'\n";
    let project = Project::new([("a.py", text)]);
    let mut client = Client::new(&project);
    let mut picked = |at: &str, kind: &str| {
        let listed = action(&mut client, at, &format!("refactor.rewrite.{kind}"));
        let resolved = client.request("codeAction/resolve", listed);
        client.changed_by(&resolved["edit"])["a.py"].clone()
    };
    assert!(picked("old", "signature").starts_with("def name(kind):"));
    assert!(picked("kind", "signature").starts_with("def name(old, kind):"));
    assert!(picked("name", "hints").starts_with("def name(kind, old) -> str:"));
    assert!(picked("elif", "match").contains("    match kind:\n        case 1:\n"));
    assert_eq!(picked("name", "remove"), "");
}

#[test]
fn what_reshapes_code_is_offered_where_it_fits() {
    let python = "class Base:\n    pass\n\n\nclass Box(Base):\n    def label(self, sizes: list[int], mark):\n        return mark * 42\n\n\ndef weigh(box: Box):\n    return box\n";
    let typescript = "class Base {}\nclass Box extends Base {\n  label(sizes: Map<string, number>, mark: string) {\n    return mark.repeat(42);\n  }\n}\nfunction weigh(box: Box) {\n  return box;\n}\nexport function View() {\n  return <p><b /></p>;\n}\n";
    let project = Project::new([
        ("a.py", python),
        ("a.tsx", typescript),
        (
            "b.ts",
            "import { View } from './a';\ntype Id = string;\nlet id: Id;\nfunction useKey() {\n  return [useId()];\n}\n",
        ),
    ]);
    let mut client = Client::new(&project);
    for (file, at, kind, written) in [
        ("a.py", "label", "rewrite.function", "\ndef label(sizes"),
        ("a.py", "label", "move.member", "class Base:\n    def label("),
        ("a.py", "weigh", "rewrite.method", "def weigh(self)"),
        ("a.py", "list[int]", "extract.type", "NewAlias = list[int]"),
        ("a.py", "42", "extract.parameter", "mark, value: int)"),
        ("a.py", "sizes: list[int], mark", "extract.object", "options: Options"),
        ("a.tsx", "label", "rewrite.function", "\nfunction label(sizes"),
        ("a.tsx", "label", "move.member", "class Base {\n  label("),
        ("a.tsx", "weigh", "rewrite.method", "weigh() {"),
        ("a.tsx", "Map<string, number>", "extract.type", "type NewAlias = Map<"),
        ("a.tsx", "42", "extract.parameter", "mark: string, value: number)"),
        ("a.tsx", "sizes: Map<string, number>, mark: string", "extract.object", "options: Options"),
        ("a.tsx", "<b />", "extract.component", "<NewComponent />"),
        ("b.ts", "useId()", "extract.function", "function useNewHook()"),
        ("b.ts", "Id", "inline.variable", "let id: string;"),
        ("a.tsx", "View", "rewrite.export", "export default function View"),
    ] {
        let context = json!({"diagnostics": [], "only": [format!("refactor.{kind}")]});
        let params = json!({"textDocument": {"uri": client.uri(file)}, "range": client.range(file, at), "context": context});
        let listed = client.request("textDocument/codeAction", params)[0].clone();
        assert!(!listed.is_null(), "{kind} is not offered at `{at}` of {file}");
        let resolved = client.request("codeAction/resolve", listed);
        let changed = &client.changed_by(&resolved["edit"])[file];
        assert!(changed.contains(written), "{kind}: {changed}");
    }
}
