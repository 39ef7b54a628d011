//! What the command line takes, prints and writes.

use super::*;

fn resect(project: &Project, words: &str) -> crate::support::Run {
    run(&mut project.resect(&words.split(' ').collect::<Vec<_>>()), "")
}

#[test]
fn unsafe_writes_nothing_and_unproven_does_unless_safe_is_required() {
    let project = shop(&[]);
    let before = project.files();
    let run = resect(&project, "replace-call shop/cart.py sum max --verify --write --json");
    assert_eq!(
        (run.status, text(&run.json()["status"]), &run.json()["written"]),
        (Some(1), "unsafe", &json!(false))
    );
    let run = resect(&project, "rename shop/cart.py untested.text word --require-safe --write --json");
    assert_eq!((run.status, text(&run.json()["refusal"]["code"])), (Some(1), "not_proved"));
    assert!(project.files() == before);
    let run = resect(&project, "rename shop/cart.py untested.text word --verify --write");
    assert!(
        run.status == Some(0)
            && run.stderr.contains("running pytest…")
            && run.stderr.contains("\nUNPROVEN: "),
        "{run:#?}"
    );
    assert!(project.files() != before);
}

#[test]
fn a_diff_from_git_may_create_delete_and_rename_files() {
    let project = shop(&[("shop/old.py", "\"\"\"Empty.\"\"\"\n"), (".gitignore", ".venv\n")]);
    let script = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a
        git mv shop/cart.py shop/sums.py && git rm -q shop/old.py && git diff HEAD > ../broken
        echo 'from shop.sums import total' > shop/new.py && git add . && git diff HEAD > ../more && git reset -q --hard";
    assert_eq!(run(project.command("sh").args(["-ec", script]), "").status, Some(0));
    let verification =
        expect(&project, &["verify-diff", "../more"], "", "UNSAFE: tests/test_cart.py:1:22: cannot import");
    assert_eq!(verification["review"]["files"], json!(["shop/new.py", "shop/old.py", "shop/sums.py"]));
    let saved_on_windows = format!(
        "\u{feff}{}",
        fs::read_to_string(project.root().join("../broken")).unwrap().replace('\n', "\r\n")
    );
    expect(&project, &["verify-diff", "-"], &saved_on_windows, "UNSAFE: cannot import");
}

#[test]
fn a_file_with_other_line_ends_and_a_byte_order_mark_gets_the_same_verdict() {
    let project = shop(&[]);
    let diff = diff(&project, &[HARMLESS]);
    project.write("shop/cart.py", format!("\u{feff}{}", CART.replace('\n', "\r\n")));
    expect(&project, &["verify-diff", "-"], &diff, "SAFE");
}

#[test]
fn a_diff_that_cannot_be_verified_is_refused_with_its_cause() {
    let project = shop(&[]);
    symlink(project.scratch(), project.root().join("out")).unwrap();
    let creating = |path: &str| format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n");
    let cases = [
        (creating("../x.py"), "outside_project"),
        (creating("out/x.py"), "outside_project"),
        (creating(".git/hooks/pre-commit"), "outside_project"),
        (creating("shop/cart.py"), "file_exists"),
        (diff(&project, &[HARMLESS]).replace("-    amount = sum", "-    amount = max"), "file_changed"),
        ("no diff at all\n".to_owned(), "invalid_call"),
    ];
    for (diff, code) in cases {
        assert_eq!(
            run(&mut project.resect(&["verify-diff", "-", "--json"]), &diff).json()["refusal"]["code"],
            code,
            "{diff}"
        );
    }
}

#[test]
fn a_plan_is_held_to_its_scope() {
    let project = shop(&[]);
    let refusal =
        resect(&project, "rename shop/cart.py total due --scope shop/** --json").json()["refusal"].take();
    assert!(
        refusal["code"] == "scope_violation" && text(&refusal["message"]).ends_with(": tests/test_cart.py"),
        "{refusal}"
    );
    assert_eq!(
        resect(&project, "rename shop/cart.py total due --scope ./shop --scope test_*.py").status,
        Some(0)
    );
}

#[test]
fn markdown_sums_the_change_up_and_keeps_foreign_text_as_code() {
    let project =
        shop(&[("shop/user.py", &format!("from shop.cart import total\n{}", "total([])\n".repeat(50)))]);
    let step = json!({"id": "a", "action": "rename_symbol", "target_file": "shop/cart.py", "old_name": "total", "new_name": "due"});
    let plan = json!({"summary": "`x` <b>@all</b>\n# Big", "instructions": [step]});
    let markdown = project.apply(&plan.to_string(), &["--verify", "--markdown"]).stdout;
    let parts = [
        "## UNPROVEN\n",
        "### Goal\n\n- `` `x` <b>@all</b> ``\n  ```\n  # Big\n  ```\n",
        "- 1 definition site, 1 import site, 50 use sites, 3 test sites\n",
        "55 sites change, more than 50",
        "- passed `tests: 2 tests passed`\n",
        "### Recommendation\n\n- review\n",
    ];
    assert!(parts.iter().all(|it| markdown.contains(it)), "{markdown}");
}

#[test]
fn doctor_says_what_was_found() {
    let project = shop(&[("ruff.toml", ""), ("ty.toml", "")]);
    let said = resect(&project, "doctor").stdout;
    let lines: Vec<_> =
        said.lines().map(|it| it.split_whitespace().take(3).collect::<Vec<_>>().join(" ")).collect();
    assert!(lines[0].starts_with("found python ") && lines[0].ends_with(".venv/bin/python3"), "{said}");
    assert_eq!(lines[1..3], ["found tests pytest", "found checker ruff"]);
    assert!(lines[3].ends_with(" checker ty") && lines[4] == "found confinement bubblewrap", "{said}");
}

#[test]
fn tests_that_cannot_be_run_stop_a_write_and_an_audit_and_no_tests_do_not() {
    let project =
        shop(&[("conftest.py", "import os\nos.environ['SHOP_SECRET']\n"), (".gitignore", ".venv\n")])
            .committed();
    let call = |words: &str| {
        run(project.resect(&words.split(' ').collect::<Vec<_>>()).env("SHOP_SECRET", "made-up"), "")
    };
    call("rename shop/cart.py total due --verify --write")
        .ended(1, "could not be run")
        .ended(1, "did not get SHOP_SECRET");
    assert_eq!(project.git(&["status", "--short"]), "");
    call("rename shop/cart.py total due --write --pass-env SHOP_SECRET").ended(0, "SAFE");
    call("audit").ended(1, "tests could not be run");
    project.git(&["rm", "-qrf", "tests", "conftest.py"]);
    project.commit("Drop the tests");
    call("rename shop/cart.py due owed --verify --write").ended(0, "UNPROVEN");
    call("audit").ended(0, "Audit passed");
}

#[test]
fn a_second_verification_runs_the_suite_once_and_so_does_the_next_change() {
    let project = shop(&[]);
    let runs =
        |words: &str| resect(&project, words).ended(0, "SAFE").stderr.matches("running pytest").count();
    assert_eq!(runs("rename shop/cart.py total due --verify"), 2);
    assert_eq!(runs("rename shop/cart.py total owed --verify --write"), 1);
    assert_eq!(runs("rename shop/cart.py owed due --verify"), 1);
    project.write("tests/data.txt", "new");
    assert_eq!(runs("rename shop/cart.py owed due --verify"), 2);
}

#[test]
fn a_kept_baseline_blames_nothing_on_a_change() {
    let project = shop(&[(
        "tests/test_mood.py",
        "import os\n\ndef test_mood():\n    assert 'MOOD' not in os.environ\n",
    )]);
    judged(&project, &[HARMLESS], &[], "SAFE");
    let verification =
        once(&project, &["verify-diff", "-"], &diff(&project, &[HARMLESS]), &[("MOOD", "bad")]);
    assert_verdict(&verification, "UNPROVEN: fail without the change too");
}
