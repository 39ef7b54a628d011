//! `resect install-hook`, and the hook for the pre-commit framework.

use std::fs;

use super::*;
use crate::support::{Run, repository, tool};

/// As a git client does it, with a bare `PATH`.
fn commit(project: &Project, arguments: &[&str]) -> Run {
    let git = run(project.command("sh").args(["-c", "command -v git"]), "").stdout;
    run(
        project
            .command(git.trim())
            .args(["commit", "--message", "Go"])
            .args(arguments)
            .env("PATH", "/nonexistent"),
        "",
    )
}

#[test]
fn it_judges_what_the_commit_would_hold() {
    let project = shop(&[]).committed();
    project.call("install-hook").ended(0, "Installed");
    project.write("shop/half.py", "def (:\n");
    project.edit("shop/cart.py", "sum(prices)", "sum(list(prices))");
    project.git(&["add", "shop/cart.py"]);
    project.edit("shop/cart.py", "-= discount", "+= discount");
    commit(&project, &[]).ended(0, "SAFE");

    let head = project.git(&["rev-parse", "HEAD"]);
    commit(&project, &["--all"]).ended(1, "test_discount");
    commit(&project, &["shop/cart.py"]).ended(1, "test_discount");
    project.git(&["add", "shop/cart.py"]);
    project.edit("shop/cart.py", "+= discount", "-= discount");
    commit(&project, &[]).ended(1, "test_discount");
    assert_eq!(project.git(&["rev-parse", "HEAD"]), head);
}

#[test]
fn it_handles_the_first_commit_a_hooks_path_a_subfolder_and_a_worktree() {
    let project = Project::new([("it's here/a.py", "def (:\n")]);
    project.git(&["init", "--quiet"]);
    for (key, value) in
        [("user.name", "Ada"), ("user.email", "ada@example.com"), ("core.hooksPath", "../hooks")]
    {
        project.git(&["config", key, value]);
    }
    project.call("install-hook --path \"it's here\"").ended(0, "hooks/pre-commit");
    project.git(&["add", "."]);
    commit(&project, &[]).ended(1, "UNSAFE: syntax");
    project.write("it's here/a.py", "x = 1\n");
    commit(&project, &["--all"]).ended(0, "Audit passed");

    project.git(&["config", "--unset", "core.hooksPath"]);
    project.git(&["worktree", "add", "--quiet", "../linked"]);
    project.call("install-hook --path ../linked").ended(0, "project/.git/hooks/pre-commit");
    project.write("../linked/it's here/a.py", "def (:\n");
    run(project.command("git").args(["-C", "../linked", "commit", "-am", "Go"]), "")
        .ended(1, "UNSAFE: syntax");
}

#[test]
fn another_hook_is_set_aside_only_by_force() {
    let project = Project::new([("a.py", "")]);
    project.call("install-hook").ended(2, "not in a git working tree");
    let project = project.committed();
    project.write(".git/hooks/pre-commit", "#!/bin/sh\nmine\n");
    let before = project.files();
    project.call("install-hook").ended(1, "--force");
    assert!(project.files() == before);
    project.call("install-hook --force").ended(0, "pre-commit.replaced-1");
    assert!(project.call("install-hook --json").ended(0, "").json()["replaced"].is_null());
    assert_eq!(project.read(".git/hooks/pre-commit.replaced-1"), "#!/bin/sh\nmine\n");
}

#[test]
fn the_pre_commit_framework_runs_our_definition() {
    let definition = fs::read(repository(".pre-commit-hooks.yaml")).unwrap();
    let hooks = Project::new([(".pre-commit-hooks.yaml", definition)]).committed();
    let (source, revision) = (hooks.root(), hooks.git(&["rev-parse", "HEAD"]));
    let settings = json!({"repos": [{"repo": source, "rev": revision, "hooks": [{"id": "resect-audit"}]}]});
    let project = Project::new([(".pre-commit-config.yaml", settings.to_string())]).committed();
    for (code, status, text) in [("def (:\n", 1, "UNSAFE: syntax"), ("x = 1\n", 0, "Passed")] {
        project.write("a.py", code);
        project.git(&["add", "a.py"]);
        let mut framework = project.command(tool("packaging/bin/pre-commit").to_str().unwrap());
        framework
            .arg("run")
            .env("PRE_COMMIT_HOME", project.scratch())
            .env("PATH", crate::support::path_with_resect());
        run(&mut framework, "").ended(status, text);
    }
}
