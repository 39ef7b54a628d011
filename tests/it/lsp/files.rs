//! Edits that create and move files, and the editor's own moves.

use serde_json::{Value, json};

use super::client::{Client, texts};
use crate::support::Project;

fn shop() -> Project {
    Project::new([
        ("main.py", "from shop.cart import total\nfrom shop.tax import RATE\n"),
        ("shop/__init__.py", ""),
        ("shop/cart.py", "from .tax import RATE\n\n\ndef total():\n    return RATE\n"),
        ("shop/tax.py", "RATE = 1\n"),
    ])
}

fn preview(client: &mut Client, steps: Value) -> Value {
    client.request("resect/preview", json!({"plan": {"instructions": steps}}))
}

fn move_file(from: &str, to: &str) -> Value {
    json!({"id": from.replace('/', "."), "action": "move_file", "source_file": from, "target_file": to})
}

fn will_rename(client: &mut Client, moves: &[(&str, &str)]) -> Value {
    let files: Vec<_> = moves
        .iter()
        .map(|(from, to)| json!({"oldUri": client.uri(from), "newUri": client.uri(to)}))
        .collect();
    client.request("workspace/willRenameFiles", json!({"files": files}))
}

fn operations(edit: &Value) -> Vec<&str> {
    edit["documentChanges"].as_array().unwrap().iter().filter_map(|it| it["kind"].as_str()).collect()
}

#[test]
fn imports_follow_the_editors_moves_at_the_old_paths() {
    let project = shop();
    let (mut client, on_disk) = (Client::new(&project), project.files());
    let edit =
        will_rename(&mut client, &[("shop/cart.py", "shop/basket.py"), ("shop/tax.py", "shop/vat.py")]);
    let expected = [
        ("main.py", "from shop.basket import total\nfrom shop.vat import RATE\n"),
        ("shop/cart.py", "from .vat import RATE\n\n\ndef total():\n    return RATE\n"),
    ];
    assert_eq!((client.changed_by(&edit), operations(&edit)), (texts(expected), vec![]));

    let edit = will_rename(&mut client, &[("shop", "store")]);
    let expected = [("main.py", "from store.cart import total\nfrom store.tax import RATE\n")];
    assert_eq!((client.changed_by(&edit), operations(&edit)), (texts(expected), vec![]));
    assert_eq!(project.files(), on_disk);
}

#[test]
fn a_package_that_goes_down_a_level_has_its_own_imports_edited_in_place() {
    let project = shop();
    project.write("shop/pay/__init__.py", "from ..tax import RATE\n");
    let mut client = Client::new(&project);
    client.open("main.py", "import shop.pay  # not saved\n");
    let edit = will_rename(&mut client, &[("shop/pay", "shop/checkout/pay")]);
    let expected = [
        ("main.py", "import shop.checkout.pay  # not saved\n"),
        ("shop/pay/__init__.py", "from ...tax import RATE\n"),
    ];
    assert_eq!((client.changed_by(&edit), operations(&edit)), (texts(expected), vec![]));
    client.assert_told("also create shop/checkout/__init__.py");
}

#[test]
fn a_folder_that_is_announced_with_its_files_moves_once() {
    let project = shop();
    let mut client = Client::new(&project);
    let edit = will_rename(&mut client, &[("shop/tax.py", "store/tax.py"), ("shop", "store")]);
    let expected = [("main.py", "from store.cart import total\nfrom store.tax import RATE\n")];
    assert_eq!(client.changed_by(&edit), texts(expected));
}

#[test]
fn an_entry_point_that_names_the_module_follows() {
    let project = shop();
    project.write("pyproject.toml", "[project.scripts]\ntotal = \"shop.cart:total\"\n");
    let mut client = Client::new(&project);
    let edit = will_rename(&mut client, &[("shop/cart.py", "shop/basket.py")]);
    assert_eq!(
        client.changed_by(&edit)["pyproject.toml"],
        "[project.scripts]\ntotal = \"shop.basket:total\"\n"
    );
}

#[test]
fn the_servers_own_move_of_a_package_is_not_applied_twice() {
    let project = shop();
    let mut client = Client::new(&project);
    preview(&mut client, json!([move_file("shop", "store")]));
    for name in ["__init__.py", "cart.py", "tax.py"] {
        let (from, to) = (format!("shop/{name}"), format!("store/{name}"));
        assert_eq!(will_rename(&mut client, &[(&from, &to)]), Value::Null);
    }
    assert_eq!(client.messages(), [""; 0]);
}

#[test]
fn moving_what_is_not_code_is_none_of_the_servers_business() {
    let project = shop();
    project.write("docs/index.md", "");
    let mut client = Client::new(&project);
    assert_eq!(will_rename(&mut client, &[("docs", "manual"), ("docs/index.md", "index.md")]), Value::Null);
    assert_eq!(client.messages(), [""; 0]);
}

#[cfg(unix)]
#[test]
fn moving_a_link_does_not_move_its_module() {
    let project = shop();
    std::os::unix::fs::symlink("shop/tax.py", project.root().join("link.py")).unwrap();
    assert_eq!(will_rename(&mut Client::new(&project), &[("link.py", "other.py")]), Value::Null);
}

#[test]
fn a_move_that_imports_cannot_follow_is_reported() {
    let project = shop();
    let mut client = Client::new(&project);
    assert_eq!(will_rename(&mut client, &[("shop/tax.py", "shop/sales-tax.py")]), Value::Null);
    client.assert_told("imports were not updated");
}

#[test]
fn certain_imports_follow_a_move_and_an_uncertain_site_is_named_where_it_will_be() {
    let project = shop();
    let loader = "from importlib import import_module\nfrom shop.tax import RATE; load = lambda name: import_module(f'shop.{name}')\n";
    project.write("loader.py", loader);
    let mut client = Client::new(&project);
    let edit = will_rename(&mut client, &[("shop/tax.py", "shop/duties.py")]);
    assert_eq!(client.changed_by(&edit)["loader.py"], loader.replace("shop.tax", "shop.duties"));
    client.assert_told(
        "1 uncertain site, to be checked by hand: loader.py:2:51 (the name of the module is computed",
    );
}

#[test]
fn updating_imports_can_be_switched_off() {
    let project = shop();
    let off = json!({"updateImportsOnMove": false});
    let mut client = Client::with(&project, |params| params["initializationOptions"] = off);
    assert!(client.capabilities["workspace"]["fileOperations"].is_null());
    assert_eq!(will_rename(&mut client, &[("shop/tax.py", "shop/vat.py")]), Value::Null);
}

#[test]
fn the_servers_own_move_is_not_applied_twice() {
    let project = shop();
    let mut client = Client::new(&project);
    let edit = &preview(&mut client, json!([move_file("shop/tax.py", "shop/vat.py")]))["edit"];
    assert_eq!(client.changed_by(edit)["shop/vat.py"], "RATE = 1\n");
    assert_eq!(will_rename(&mut client, &[("shop/tax.py", "shop/vat.py")]), Value::Null);
    assert!(will_rename(&mut client, &[("shop/tax.py", "shop/vat.py")]).is_object());
}

#[test]
fn a_file_moves_only_once_its_target_is_free() {
    let project = shop();
    let mut client = Client::new(&project);
    let steps = json!([move_file("shop/tax.py", "shop/vat.py"), move_file("shop/cart.py", "shop/tax.py")]);
    let edit = &preview(&mut client, steps)["edit"];
    let changed = client.changed_by(edit);
    assert_eq!(changed["shop/vat.py"], "RATE = 1\n");
    assert!(changed["shop/tax.py"].starts_with("from .vat import RATE\n"));
}

#[test]
fn helix_gets_a_new_folder_made_before_a_file_moves_there() {
    let project = shop();
    project.write("main.py", "from shop.tax import RATE\n\nprint(RATE)\n");
    for (name, expected) in [("helix", &["create", "rename"][..]), ("other", &["rename"])] {
        let mut client = Client::with(&project, |params| params["clientInfo"] = json!({"name": name}));
        let edit = &preview(&mut client, json!([move_file("main.py", "scripts/main.py")]))["edit"];
        assert_eq!(operations(edit), expected);
        assert!(client.changed_by(edit)["scripts/main.py"].starts_with("from shop"));
    }
}

#[test]
fn a_new_file_is_created_and_filled_unless_the_editor_cannot() {
    let project = shop();
    let step = json!({"id": "m", "action": "move_symbol", "source_file": "shop/tax.py", "target_file": "shop/rates.py", "symbol_name": "RATE"});
    let mut client = Client::new(&project);
    let edit = &preview(&mut client, json!([step]))["edit"];
    assert_eq!(client.changed_by(edit)["shop/rates.py"], "RATE = 1\n");

    let mut plain = Client::with(&project, |params| params["capabilities"] = json!({}));
    let refused = preview(&mut plain, json!([step]));
    assert_eq!(
        (&refused["edit"], &refused["report"]["refusal"]["code"]),
        (&Value::Null, &json!("not_applicable"))
    );
}

#[test]
fn a_buffer_that_was_never_saved_cannot_be_moved() {
    let project = shop();
    let mut client = Client::new(&project);
    client.open("draft.py", "print(1)\n");
    let refused = preview(&mut client, json!([move_file("draft.py", "final.py")]));
    assert!(refused["report"]["refusal"]["message"].as_str().unwrap().contains("save it first"), "{refused}");
}
