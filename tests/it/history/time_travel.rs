//! `resect time-travel`.

use super::*;
use crate::landing::commits::{hook, sign_commits};
use crate::scripted::{Reply, Server};
use crate::support::Run;

const BRANCH: &str = "resect-time-travel/main";
const RENAME: &str = "--intent 'rename total to due'";
const USER: &str = "from shop.cart import total\n\n\ndef bill():\n    return total([1])\n";

fn travel(project: &Project, flags: &str) -> Run {
    project.call(&format!("time-travel --branch main {flags}"))
}

#[track_caller]
fn assert_refused(project: &Project, flags: &str, status: i32, text: &str) {
    let before = state(project);
    travel(project, flags).ended(status, text);
    assert!(state(project) == before, "the repository has changed");
}

fn shown(project: &Project, revision: &str, path: &str) -> String {
    project.git(&["show", &format!("{BRANCH}{revision}:{path}")])
}

#[test]
fn a_rename_is_carried_through_later_commits_and_nothing_else_changes() {
    let project = shop(&[]).committed();
    project.write("shop/bill.py", USER);
    project.git(&["add", "."]);
    project.git(&[
        "commit",
        "-m",
        "Bill it\n\nWith a body. Grüße",
        "--author",
        "Bo <bo@example.com>",
        "--date",
        "2020-02-02T10:00+0530",
    ]);
    project.edit("tests/test_cart.py", "total([1, 2]) == 3", "total([1, 3]) == 4");
    project.commit("Count higher");
    project.write("shop/cart.py", "def half_typed(:\n");
    project.write("shop/staged.py", USER);
    project.git(&["add", "shop/staged.py"]);
    ["pre-commit", "post-commit", "post-checkout"]
        .iter()
        .for_each(|it| hook(&project, it, "touch hooked; exit 1"));
    let (project, reference) = (project.with_remote(), format!("refs/heads/{BRANCH}"));
    let before = state(&project);

    let report = travel(&project, &format!("--steps 2 {RENAME} --push --json")).ended(0, "").json();
    assert_eq!([&report["branch"], &report["verification"]["tests"]["run"]], [&json!(BRANCH), &json!(2)]);
    assert_eq!(report["commit"], project.remote_git(&["rev-parse", &reference]));
    let mut after = state(&project);
    after.retain(|path, _| !path.contains("resect-time-travel"));
    assert!(after == before);
    let log = |it: &str| project.git(&["log", "-2", "--format=%an %ae %aI %B", it]);
    assert_eq!(log(BRANCH), log("main"));
    assert_eq!(
        project.git(&["log", "-1", "--format=%s %P", &format!("{BRANCH}~2")]),
        format!("Rename total to due {}", project.git(&["rev-parse", "main~2"]))
    );
    assert_eq!(shown(&project, "~1", "shop/bill.py"), USER.replace("total", "due").trim_end());
    assert!(shown(&project, "", "tests/test_cart.py").contains("due([1, 3]) == 4"));
    project.git(&["fsck", "--strict"]);
}

#[test]
fn typescript_is_carried_too_with_its_positions_and_its_line_ends() {
    let project = with_vitest(&[(".gitattributes", "*.ts text eol=crlf\n")]).committed();
    project
        .write("src/cart.ts", format!("// A cart.\n\n{}", project.read("src/cart.ts")).replace('\n', "\r\n"));
    project
        .write("src/bill.ts", "import { total } from \"./cart.js\";\r\nexport const bill = total([]);\r\n");
    project.commit("Bill it");
    let mut step = rename("src/cart.ts", "total", "due");
    step["line"] = json!(5);
    save_plan(&project, &[step]);
    travel(&project, "--steps 1 --plan ../plan.json --no-differential").ended(0, "Made the branch");
    assert_eq!(
        shown(&project, "", "src/bill.ts"),
        "import { due } from \"./cart.js\";\nexport const bill = due([]);"
    );
}

#[test]
fn other_plans_are_merged_and_a_commit_in_their_way_is_named() {
    let project = shop(&[]).committed();
    let extraction = json!({"action": "extract_function", "target_file": "shop/cart.py", "function_name": "reduced", "start_line": 3, "end_line": 4});
    let removal =
        json!({"action": "remove_dead_code", "target_file": "shop/cart.py", "function_name": "untested"});
    project.write("shop/bill.py", USER);
    project.commit("Bill it");
    save_plan(&project, std::slice::from_ref(&extraction));
    travel(&project, "--steps 1 --plan ../plan.json --skip-verify").ended(0, "Made the branch");
    assert!(
        shown(&project, "", "shop/cart.py").contains("def reduced(")
            && shown(&project, "", "shop/bill.py") == USER.trim_end()
    );
    assert_refused(&project, "--steps 1 --plan ../plan.json --skip-verify", 1, "`--force` replaces it");

    project.edit("shop/cart.py", ">= 100", ">= 150");
    project.commit("Raise the bar");
    assert_refused(
        &project,
        "--steps 2 --plan ../plan.json --skip-verify --force",
        1,
        "(Raise the bar) conflicts with the refactoring in shop/cart.py",
    );
    project.write("shop/loud.py", "from shop.cart import untested\n");
    project.commit("Shout");
    save_plan(&project, &[removal]);
    assert_refused(
        &project,
        "--steps 1 --plan ../plan.json --skip-verify --force",
        1,
        "(Shout) uses `untested` in shop/loud.py",
    );
}

#[test]
fn a_use_that_cannot_be_proved_stops_a_rename() {
    let project =
        Project::new([("a.py", "class A:\n    def go(self): ...\n\n\nclass B:\n    def go(self): ...\n")])
            .committed();
    project.write("b.py", "def run(it):\n    it.go()\n");
    project.commit("Run anything");
    save_plan(&project, &[rename("a.py", "A.go", "start")]);
    assert_refused(
        &project,
        "--steps 1 --plan ../plan.json --skip-verify",
        1,
        "(Run anything) uses `go` in b.py",
    );

    let mut decided = rename("a.py", "A.go", "start");
    decided["include_sites"] = json!(["b.py:2:7"]);
    save_plan(&project, &[decided]);
    project.write("b.py", format!("# Runs.\n{}", project.read("b.py")));
    project.commit("Say so");
    travel(&project, "--steps 1 --plan ../plan.json --skip-verify").ended(0, "Made the branch");
    assert!(shown(&project, "", "b.py").ends_with("it.start()"));
}

#[test]
fn the_first_commit_that_the_gates_reject_is_named() {
    let project = shop(&[]).committed();
    let test = "from pathlib import Path\n\n\ndef test_text():\n    assert 'f tot' in Path('shop/cart.py').read_text()\n";
    for (path, text, subject) in
        [("a.txt", "", "Before"), ("tests/test_text.py", test, "Read the text"), ("b.txt", "", "After")]
    {
        project.write(path, text);
        project.commit(subject);
    }
    assert_refused(&project, &format!("--steps 3 {RENAME} --no-differential"), 1, "(Read the text): tests:");
}

#[test]
fn what_cannot_be_replayed_is_refused_before_any_work() {
    let project = Project::new([("app/a.py", "def total(): ...\n")]).committed();
    let flags = |steps: u32| format!("--steps {steps} {RENAME} --skip-verify");
    assert_refused(&project, &flags(1), 2, "goes back only 0 steps");
    assert_refused(&project, &format!("{} --push", flags(0)), 2, "no remote `origin`");
    assert_refused(&project, "--steps 0 --intent 'rename missing to due'", 1, "missing");
    project.call(&format!("time-travel --branch nowhere {}", flags(0))).ended(2, "no local branch");
    project.git(&["switch", "--quiet", "--create", "side"]);
    project.write("app/b.py", "from a import total\n");
    project.commit("Aside");
    project.git(&["switch", "--quiet", "main"]);
    project.git(&["merge", "--quiet", "--no-ff", "side", "--message", "Join"]);
    assert_refused(&project, &flags(1), 1, "(Join) is a merge");

    project.git(&[
        "clone",
        "--quiet",
        "--depth=1",
        &format!("file://{}", project.root().display()),
        "../shallow",
    ]);
    travel(&project, &format!("{} --path ../shallow", flags(1))).ended(2, "the clone is shallow");
    project.git(&["worktree", "add", "--quiet", "--detach", "../linked", "main~1"]);
    travel(&project, &format!("{} --path ../linked/app", flags(0))).ended(0, "Made the branch");
    assert_eq!(shown(&project, "", "app/b.py"), "from a import due");
    project.git(&["-C", "../linked", "switch", "--quiet", BRANCH]);
    assert_refused(&project, &format!("{} --force", flags(0)), 1, "is checked out in");
}

#[test]
fn a_pull_request_gives_the_command_that_adopts_it_and_a_failure_takes_the_push_back() {
    let project = Project::new([("a.py", "def total(): ...\n")]).committed();
    project.write("b.py", "from a import total\n");
    project.commit("Use it");
    let project = project.with_remote();
    let none = || Reply::new(200, "", "[]");
    let github = Server::new([
        none(),
        Reply::new(403, "", json!({"message": "Resource not accessible by integration"})),
        none(),
        Reply::new(201, "", json!({"number": 7, "html_url": "https://github.test/pull/7"})),
    ]);
    let propose = |token| {
        let mut command = project.resect(&[
            "time-travel",
            "--branch=main",
            "--steps=1",
            "--intent=rename total to due",
            "--skip-verify",
            "--pr",
        ]);
        run(command.env("GITHUB_API_URL", &github.url).env("GITHUB_TOKEN", token), "")
    };
    let before = (state(&project), project.remote_git(&["for-each-ref"]));
    propose("").ended(2, "set GITHUB_TOKEN");
    propose("ghs_0123456789").ended(1, "write access");
    assert!((state(&project), project.remote_git(&["for-each-ref"])) == before);

    propose("ghs_0123456789").ended(0, "https://github.test/pull/7");
    let request = &github.requests()[3];
    assert_eq!(
        [&request.line, request.body["head"].as_str().unwrap()],
        ["POST /repos/acme/shop/pulls", BRANCH]
    );
    let command = request.body["body"]
        .as_str()
        .unwrap()
        .split('`')
        .find(|it| it.starts_with("git push --force-with-lease="))
        .unwrap();
    run(project.command("sh").args(["-c", command]), "").ended(0, "forced update");
    assert_eq!(project.remote_git(&["show", "main:b.py"]), "from a import due");
}

#[test]
fn commits_are_signed_without_commit_hooks_and_a_push_obeys_its_hook() {
    let project = shop(&[]).committed();
    project.write("notes.txt", "1\n");
    project.commit("Add notes");
    let project = project.with_remote();
    sign_commits(&project);
    ["pre-commit", "pre-push"].iter().for_each(|it| hook(&project, it, "exit 1"));
    assert_refused(&project, &format!("--steps 1 {RENAME} --skip-verify --push"), 1, "the pre-push hook");
    travel(&project, &format!("--steps 1 {RENAME} --skip-verify")).ended(0, BRANCH);
    assert!(
        ["", "~1"]
            .iter()
            .all(|it| project.git(&["cat-file", "commit", &format!("{BRANCH}{it}")]).contains("gpgsig "))
    );
}
