//! Which text the server works on: buffers, the disk, encodings, folders.

use serde_json::{Value, json};

use super::client::{Client, Texts, frame, texts, uri};
use crate::support::Project;

const SHOP: [(&str, &str); 2] = [("a.py", "def total(): ...\n"), ("b.py", "from a import total\n")];

fn shop_renamed(folder: &str) -> Texts {
    SHOP.map(|(path, text)| (format!("{folder}{path}"), text.replace("total", "amount"))).into()
}

#[test]
fn unsaved_buffers_count_and_nothing_is_written() {
    let project = Project::new(SHOP);
    let on_disk = project.files();
    let mut client = Client::new(&project);
    client.open("b.py", "from a import total\n");
    client.replace("b.py", "total\n", "total\n\ntotal()\n");
    client.open("never saved é.py", "import a\na.total()\n");
    let expected = [
        ("a.py", "def amount(): ...\n"),
        ("b.py", "from a import amount\n\namount()\n"),
        ("never saved é.py", "import a\na.amount()\n"),
    ];
    assert_eq!(client.renamed("a.py", "total", "amount"), texts(expected));

    client.close("b.py");
    client.close("never saved é.py");
    assert_eq!(client.renamed("a.py", "total", "amount"), shop_renamed(""));
    assert_eq!(project.files(), on_disk);
}

#[test]
fn files_changed_behind_the_editors_back_are_seen() {
    let project = Project::new(SHOP);
    let mut client = Client::new(&project);
    assert_eq!(client.renamed("a.py", "total", "amount"), shop_renamed(""));
    std::fs::remove_file(project.root().join("b.py")).unwrap();
    project.write("new/c.py", "from a import total\n");
    project.write("a.py", "\ndef total(): ...\n");
    let expected = [("a.py", "\ndef amount(): ...\n"), ("new/c.py", "from a import amount\n")];
    assert_eq!(client.renamed("a.py", "total", "amount"), texts(expected));
}

#[test]
fn a_buffer_whose_file_is_deleted_takes_part_only_if_it_holds_unsaved_work() {
    let project = Project::new(SHOP);
    let (mut client, user) = (Client::new(&project), SHOP[1].1);
    for name in ["clean.py", "saved.py", "reloaded.py", "unsaved.py"] {
        project.write(name, user);
        client.open(name, user);
    }
    client.messages();
    project.write("reloaded.py", format!("{user}total()\n"));
    for name in ["saved.py", "reloaded.py", "unsaved.py"] {
        client.replace(name, "total\n", "total\ntotal()\n");
    }
    client.notify("textDocument/didSave", json!({"textDocument": {"uri": client.uri("saved.py")}}));
    client.messages();
    for name in ["clean.py", "saved.py", "reloaded.py", "unsaved.py"] {
        std::fs::remove_file(project.root().join(name)).unwrap();
    }
    assert!(client.renamed("a.py", "total", "amount").keys().eq(["a.py", "b.py", "unsaved.py"]));

    let step = json!({"id": "a", "action": "move_symbol", "source_file": "a.py", "target_file": "saved.py", "symbol_name": "total"});
    let edit = &client.request("resect/preview", json!({"plan": {"instructions": [step]}}))["edit"];
    let filling = edit["documentChanges"].as_array().unwrap().last().unwrap();
    assert_eq!(filling["edits"][0]["range"]["end"]["line"], 3, "all of the old buffer is replaced: {edit}");

    project.write("clean.py", user);
    assert!(client.renamed("a.py", "total", "amount").contains_key("clean.py"));
}

#[test]
fn columns_follow_the_negotiated_encoding_and_the_byte_order_mark() {
    let project = Project::new([("b.py", "\u{feff}from a import total; '🙂', total\r\n")]);
    for encoding in ["utf-8", "utf-16", "utf-32"] {
        for mark in ["", "\u{feff}"] {
            let offer = json!({"positionEncodings": [encoding]});
            let mut client = Client::with(&project, |params| params["capabilities"]["general"] = offer);
            assert_eq!(client.capabilities["positionEncoding"], encoding);
            client.open("a.py", &format!("{mark}'é🙂'; x = 1\r\n'🙂', y\r\n"));
            client.replace("a.py", "x", "total");
            client.replace("a.py", "y", "total");
            let expected = [
                ("a.py", &*format!("{mark}'é🙂'; größe = 1\r\n'🙂', größe\r\n")),
                ("b.py", "from a import größe; '🙂', größe\r\n"),
            ];
            assert_eq!(client.renamed("a.py", "total", "größe"), texts(expected));
        }
    }
}

#[test]
fn half_a_character_does_not_put_the_buffer_out_of_step() {
    let project = Project::new([("a.py", "")]);
    let mut client = Client::new(&project);
    client.open("a.py", "'?'; total = 1\n");
    let change = json!({"range": client.range("a.py", "?"), "text": "HALF?"});
    let params =
        json!({"textDocument": {"uri": client.uri("a.py"), "version": 2}, "contentChanges": [change]});
    let message = json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params});
    client.send_raw(frame(message.to_string().replace("HALF", r"\ud83d")));
    let edit = client.rename("a.py", "otal", "amount");
    assert_eq!(edit["documentChanges"][0]["edits"][0]["range"]["start"]["character"], 6);
}

#[test]
fn the_rest_of_a_half_typed_buffer_can_be_refactored() {
    let project = Project::new(SHOP);
    let mut client = Client::new(&project);
    let text = "def other(x):\n    print(x.\n\ndef total(): ...\n";
    client.open("a.py", text);
    assert_eq!(client.renamed("a.py", "total", "amount")["a.py"], text.replace("total", "amount"));

    assert_eq!(client.rename("a.py", "x.", "y"), json!({"documentChanges": []}));
    client.assert_told("does not parse");
}

#[test]
fn a_name_in_half_typed_code_is_not_passed_over() {
    let project = Project::new(SHOP);
    let mut client = Client::new(&project);
    client.open("b.py", "from a import total\nprint(total(\n");
    let edit = client.rename("a.py", "total", "amount");
    assert_eq!(edit["changeAnnotations"]["b.py:2:6"]["needsConfirmation"], true, "{edit}");
}

#[test]
fn what_is_not_a_file_or_not_open_does_no_harm() {
    let project = Project::new(SHOP);
    let mut client = Client::new(&project);
    let old_version = client.uri("b.py").replace("file:", "git:");
    let item = json!({"uri": old_version, "languageId": "python", "version": 1, "text": "pass\n"});
    client.notify("textDocument/didOpen", json!({"textDocument": item}));
    let document = json!({"uri": client.uri("b.py"), "version": 2});
    client.notify(
        "textDocument/didChange",
        json!({"textDocument": document, "contentChanges": [{"text": ""}]}),
    );
    assert_eq!(client.renamed("a.py", "total", "amount"), shop_renamed(""));

    for (uri, message) in [("untitled:1".to_owned(), "save it first"), (client.uri("gone.py"), "gone.py")] {
        let params = json!({"textDocument": {"uri": uri}, "position": {"line": 0, "character": 0}});
        assert_eq!(client.request("textDocument/prepareRename", params), Value::Null);
        client.assert_told(message);
    }
}

#[test]
fn an_installed_library_is_not_edited() {
    let library = ".venv/lib/site-packages/a.py";
    let project = Project::new([(library, "total = 1\n")]);
    for folders in [json!([{"uri": uri(&project.root()), "name": "project"}]), Value::Null] {
        let mut client = Client::with(&project, |params| params["workspaceFolders"] = folders);
        assert_eq!(client.rename(library, "total", "amount"), json!({"documentChanges": []}));
        client.assert_told(library);
    }
}

#[test]
fn each_folder_is_a_project_and_folders_come_and_go() {
    let in_folders = |folder| SHOP.map(|(path, text)| (format!("{folder}/{path}"), text));
    let project = Project::new(["one", "two"].into_iter().flat_map(in_folders));
    project.write("c.py", "from one.a import total\n");
    let folder = |name: &str| json!({"uri": uri(&project.root().join(name)), "name": name});
    let mut client =
        Client::with(&project, |params| params["workspaceFolders"] = json!([folder("one"), folder("two")]));
    for name in ["one/", "two/"] {
        assert_eq!(client.renamed(&format!("{name}a.py"), "total", "amount"), shop_renamed(name));
    }

    client.open("c.py", "from one.a import total\ntotal()\n");
    let change = |added: Value, removed: Value| json!({"event": {"added": added, "removed": removed}});
    client.notify("workspace/didChangeWorkspaceFolders", change(json!([folder("")]), json!([])));
    assert_eq!(client.renamed("one/a.py", "total", "amount")["c.py"], "from one.a import amount\namount()\n");
    client.notify("workspace/didChangeWorkspaceFolders", change(json!([]), json!([folder("")])));
    assert_eq!(client.renamed("one/a.py", "total", "amount"), shop_renamed("one/"));
}

#[test]
fn without_a_folder_the_root_is_found_from_the_file() {
    for mark in ["pyproject.toml", ".git/HEAD", "shop/__init__.py"] {
        let project =
            Project::new([(mark, ""), ("shop/a.py", "total = 1\n"), ("b.py", "from shop.a import total\n")]);
        let mut client = Client::with(&project, |params| params["workspaceFolders"] = Value::Null);
        let expected = [("shop/a.py", "amount = 1\n"), ("b.py", "from shop.a import amount\n")];
        assert_eq!(client.renamed("shop/a.py", "total", "amount"), texts(expected));
    }
}

#[cfg(unix)]
#[test]
fn a_root_behind_a_link_keeps_the_editors_spelling() {
    let project = Project::new(SHOP);
    let link = project.root().with_file_name("link");
    std::os::unix::fs::symlink(project.root(), &link).unwrap();
    for folders in [json!([{"uri": uri(&link), "name": "link"}]), Value::Null] {
        let mut client = Client::with(&project, |params| params["workspaceFolders"] = folders);
        client.root = link.clone();
        client.open("a.py", "\ndef total(): ...\n");
        let expected = [("a.py", "\ndef amount(): ...\n"), ("b.py", "from a import amount\n")];
        assert_eq!(client.renamed("a.py", "total", "amount"), texts(expected));
    }
}
