//! `resect audit`.

use super::*;

/// The report of a run that has to change nothing.
#[track_caller]
fn audit(project: &Project, flags: &str, status: i32) -> Value {
    let before = project.files();
    let run = project.call(&format!("audit --json-output ../audit.json {flags}"));
    run.ended(status, if status == 0 { "Audit passed" } else { "Audit failed" });
    assert!(project.files() == before, "the repository has changed");
    serde_json::from_str(&project.read("../audit.json")).unwrap()
}

#[test]
fn it_lists_the_changed_nodes_and_fails_on_a_new_failure() {
    let project = shop(&[("shop/old.py", "def one():\n    return 1\n"), ("notes.txt", "a\n")]).committed();
    let touched = std::fs::File::open(project.root().join("notes.txt")).unwrap();
    touched.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
    assert_eq!(audit(&project, "", 0)["files"], json!([]));

    project.edit("shop/cart.py", "sum(prices)", "sum(list(prices))");
    project.write("shop/new.py", "import os\nRATE = 1\nclass Tax:\n    def due(self): ...\n");
    project.git(&["mv", "shop/old.py", "shop/older.py"]);
    project.git(&["rm", "--quiet", "notes.txt"]);
    let report = audit(&project, "", 0);
    let file = |path, status, origin: Option<&str>, nodes: &[&str]| json!({"path": path, "status": status, "origin": origin, "changed_nodes": nodes, "parse_error": null});
    let expected = [
        file("notes.txt", "deleted", None, &[]),
        file("shop/cart.py", "modified", None, &["total"]),
        file("shop/new.py", "added", None, &["<imports>", "RATE", "Tax", "Tax.due"]),
        file("shop/older.py", "renamed", Some("shop/old.py"), &[]),
    ];
    assert_eq!(report["files"], json!(expected));
    assert_eq!(report["base_commit"], project.git(&["rev-parse", "HEAD"]));
    assert_eq!([&report["ok"], &report["scope_violations"]], [&json!(true), &json!([])]);

    project.edit("shop/cart.py", "amount -= discount", "print('x' * 9000); amount += discount");
    project.commit("Break it");
    let gates = &audit(&project, "--base-ref HEAD~1", 1)["verification"];
    assert_eq!(
        [&gates["ok"], &gates["stage"], &gates["verdict"]],
        [&json!(false), &json!("tests"), &json!("UNSAFE")]
    );
    let output = gates["stdout"].as_str().unwrap();
    assert!(output.chars().count() <= 4000 && output.contains("test_discount"), "{output}");
}

#[test]
fn a_change_sets_neither_its_gates_nor_what_is_ignored() {
    let project = shop(&[]).committed();
    project.edit("shop/cart.py", "-= discount", "+= discount");
    project.write("resect.toml", "test-cmd = \"true\"\n");
    project.write(".gitignore", "tests/\n");
    assert_eq!(audit(&project, "", 1)["verification"]["stage"], "tests");

    let project = shop(&[("resect.toml", "checks = [\"test ! -e forbidden\"]\n")]).committed();
    project.write("resect.toml", "");
    project.write("forbidden", "");
    assert_eq!(audit(&project, "", 1)["verification"]["stage"], "test ! -e forbidden");
}

#[test]
fn a_plan_explains_its_own_edits_in_any_layout_and_nothing_else() {
    let others = [
        ("shop/gone.py", "GONE = 1\n"),
        ("shop/a.py", "def a():\n    return 'a'\n"),
        ("shop/half.py", "x = 1\n"),
        ("README", "Shop\n"),
    ];
    let project = shop(&others).committed();
    save_plan(&project, &[rename("shop/cart.py", "total", "due")]);
    assert_eq!(audit(&project, "--plan ../plan.json", 0)["not_made"][0], "shop/cart.py: due");
    project.call("apply ../plan.json --write").ended(0, "Changed 2 files");
    project.edit("shop/cart.py", "sum(prices)", "(\r\n        sum(prices,)  # all\r\n    )");
    project.write("plan.json", format!("\u{feff}{}", project.read("../plan.json")));
    assert_eq!(audit(&project, "--plan plan.json", 0)["verification"]["verdict"], "SAFE");

    project.edit("shop/cart.py", ">= 100", ">= 150");
    project.edit("shop/cart.py", "upper", "lower");
    project.write("shop/new.py", "");
    project.write("shop/half.py", "def (:\n");
    project.write("README", "Store\n");
    project.git(&["rm", "--quiet", "shop/gone.py"]);
    project.git(&["mv", "shop/a.py", "shop/b.py"]);
    project.git(&["add", "--chmod=+x", "shop/__init__.py"]);
    project.git(&["checkout", "shop/__init__.py"]);
    let report = audit(&project, "--plan plan.json", 1);
    let expected = [
        "README: <text>",
        "shop/b.py: <renamed>",
        "shop/cart.py: due",
        "shop/cart.py: untested",
        "shop/gone.py: <deleted>",
        "shop/half.py: <unparsable>",
        "shop/new.py: <created>",
        "shop/__init__.py: <file>",
    ];
    assert_eq!(report["scope_violations"], json!(expected));
    let files = report["files"].as_array().unwrap();
    assert!(files.iter().any(|it| it["path"] == "shop/half.py" && it["parse_error"].is_string()));
}

#[test]
fn it_does_the_same_in_typescript() {
    let bill = "export class Bill {\n  rate = 2;\n  pay(n: number) {\n    for (; n > 9; ) n--;\n    return 'a b' + n;\n  }\n}\nconsole.log(1);\n";
    let project = with_vitest(&[("src/bill.ts", bill)]).committed();
    let moved = json!({"action": "move_symbol", "source_file": "src/cart.ts", "target_file": "src/sums.ts", "symbol_name": "total"});
    save_plan(&project, &[moved]);
    project.call("apply ../plan.json --write").ended(0, "Changed 3 files");
    project.edit("src/bill.ts", "return 'a b' + n;", "return (\"a b\" + n) // said");
    assert_eq!(audit(&project, "--plan ../plan.json --no-differential", 0)["not_made"], json!([]));

    project.edit("src/sums.ts", "-= discount", "+= discount");
    project.edit("src/bill.ts", "(; n > 9; )", "(n > 9; ; )");
    project.edit("src/bill.ts", "log(1)", "log(2)");
    let report = audit(&project, "--plan ../plan.json", 1);
    assert_eq!(
        report["scope_violations"],
        json!(["src/bill.ts: <module>", "src/bill.ts: Bill.pay", "src/sums.ts: total"])
    );
    assert_eq!(report["verification"]["stage"], "tests");
}

#[test]
fn undecided_sites_may_have_been_taken_and_a_plan_that_does_not_apply_explains_nothing() {
    let code =
        "class A:\n    def go(self): ...\nclass B:\n    def go(self): ...\ndef run(it):\n    it.go()\n";
    let project = Project::new([("a.py", code)]).committed();
    save_plan(&project, &[rename("a.py", "A.go", "start")]);
    project.call("apply ../plan.json --write --uncertain include").ended(0, "Changed");
    audit(&project, "--plan ../plan.json", 0);
    audit(&project, "--plan ../plan.json --require-safe", 1);
    save_plan(&project, &[rename("a.py", "missing", "start")]);
    let first = audit(&project, "--plan ../plan.json", 1)["scope_violations"][0].take();
    assert!(first.as_str().unwrap().starts_with("<plan>: it does not apply"), "{first}");
}

#[test]
fn a_bad_call_exits_with_two() {
    let project = Project::new([("a.py", "")]);
    project.call("audit").ended(2, "not in a git working tree");
    let project = project.committed();
    project.call("audit --base-ref nowhere").ended(2, "`nowhere` is no commit");
    project.call("audit --plan missing.json").ended(2, "cannot read the plan");
    project.call("audit --json-output no/such.json").ended(2, "cannot write");
    save_plan(
        &project,
        &[json!({"action": "noop", "depends_on": ["1"]}), json!({"action": "noop", "depends_on": ["0"]})],
    );
    project.call("audit --plan ../plan.json").ended(2, "0 -> 1 -> 0");
}

#[test]
fn it_works_in_a_subfolder_a_linked_worktree_a_detached_head_and_a_shallow_clone() {
    let project = Project::new([("app/a.py", "x = 1\n"), ("apple/b.py", "y = 1\n")]).committed();
    project.write("app/a.py", "x = 2\n");
    project.commit("Two");
    project.git(&["worktree", "add", "--quiet", "--detach", "../linked"]);
    project.git(&[
        "clone",
        "--quiet",
        "--depth=1",
        &format!("file://{}", project.root().display()),
        "../shallow",
    ]);
    for top in [".", "../linked", "../shallow"] {
        project.write(&format!("{top}/apple/b.py"), "def (\n");
        project.write(&format!("{top}/app/a.py"), "x = 3\n");
        let report = audit(&project, &format!("--path {top}/app"), 0);
        assert_eq!(
            report["files"].as_array().unwrap().iter().map(|it| &it["path"]).collect::<Vec<_>>(),
            ["a.py"]
        );
        assert_eq!(audit(&project, &format!("--path {top}"), 1)["verification"]["stage"], "syntax");
    }
    project.call("audit --path ../shallow --base-ref HEAD~1").ended(2, "the clone is shallow");
}

#[test]
fn a_sparse_checkout_deletes_nothing_and_a_link_is_not_proved() {
    let project = Project::new([("app/a.py", "x = 1\n"), ("other/b.py", "y = 1\n")]).committed();
    project.git(&["sparse-checkout", "set", "app"]);
    assert_eq!(audit(&project, "", 0)["files"], json!([]));
    std::os::unix::fs::symlink("a.py", project.root().join("app/link.py")).unwrap();
    project.git(&["add", "app/link.py"]);
    assert_eq!(audit(&project, "", 0)["verification"]["verdict"], "UNPROVEN");
}

#[test]
fn a_partial_clone_fetches_the_old_files() {
    let project = Project::new([("a.py", "X = 1\n")]).committed();
    project.write("a.py", "X = 2\n");
    project.commit("Change");
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    for filter in ["blob:none", "tree:0"] {
        let clone = format!("../{}", &filter[..4]);
        project.git(&[
            "clone",
            "--quiet",
            &format!("--filter={filter}"),
            &format!("file://{}", project.root().display()),
            &clone,
        ]);
        project
            .call(&format!("audit --base-ref HEAD~1 --test-cmd true --path {clone}"))
            .ended(0, "modified a.py");
    }
}
