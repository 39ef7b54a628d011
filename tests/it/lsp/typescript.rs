//! The server on TypeScript: unsaved and half-typed buffers, references, the menu and moved files.

use serde_json::json;

use super::client::{Client, texts};
use crate::support::Project;

const USER: &str = "import { total as sum } from './a';\n\nconsole.log(sum);\n";

fn shop() -> Project {
    Project::new([("a.ts", "export const total = 1;\n"), ("b.tsx", USER)])
}

#[test]
fn a_rename_starts_from_an_import_and_sees_unsaved_text() {
    let project = shop();
    let mut client = Client::new(&project);
    client.open("c.js", "export { total } from './a.js';\n");
    let prepared = client.request("textDocument/prepareRename", client.at("b.tsx", "tal"));
    assert_eq!(prepared, json!({"range": client.range("b.tsx", "total"), "placeholder": "total"}));
    let expected = [
        ("a.ts", "export const amount = 1;\n"),
        ("b.tsx", &USER.replace("total", "amount")),
        ("c.js", "export { amount } from './a.js';\n"),
    ];
    assert_eq!(client.renamed("b.tsx", "total", "amount"), texts(expected));
}

#[test]
fn references_follow_aliases() {
    let project = shop();
    let mut client = Client::new(&project);
    let mut params = client.at("a.ts", "total");
    params["context"] = json!({"includeDeclaration": false});
    let found = client.request("textDocument/references", params);
    let starts: Vec<_> = found.as_array().unwrap().iter().map(|it| &it["range"]["start"]).collect();
    let expected = ["total", "sum }", "sum)"].map(|it| client.range("b.tsx", it)["start"].clone());
    assert_eq!(starts, expected.iter().collect::<Vec<_>>());
}

#[test]
fn the_rest_of_a_half_typed_buffer_can_be_renamed() {
    let (project, text) =
        (shop(), "export const total = 1;\nexport function f() {\n  console.log(1,\n  return total;\n}\n");
    let mut client = Client::new(&project);
    client.open("a.ts", text);
    let expected = [("a.ts", &*text.replace("total", "amount")), ("b.tsx", &USER.replace("total", "amount"))];
    assert_eq!(client.renamed("a.ts", "total =", "amount"), texts(expected));
}

#[test]
fn the_menu_moves_a_definition_to_a_new_file() {
    let project = shop();
    let mut client = Client::new(&project);
    let context = json!({"diagnostics": [], "only": ["refactor.move"]});
    let params = json!({"textDocument": {"uri": client.uri("a.ts")}, "range": client.range("a.ts", "total"), "context": context});
    let listed = client.request("textDocument/codeAction", params);
    assert_eq!(listed[0]["title"], "Move `total` to total.ts");
    let resolved = client.request("codeAction/resolve", listed[0].clone());
    assert_eq!(client.changed_by(&resolved["edit"])["b.tsx"], USER.replace("./a", "./total"));
}

#[test]
fn imports_follow_the_editors_move() {
    let project = shop();
    let mut client = Client::new(&project);
    let files = json!([{"oldUri": client.uri("b.tsx"), "newUri": client.uri("views/b.tsx")}]);
    let edit = client.request("workspace/willRenameFiles", json!({"files": files}));
    assert_eq!(client.changed_by(&edit), texts([("b.tsx", &USER.replace("./a", "../a"))]));
}
