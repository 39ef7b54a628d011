//! A kill or a full disk at each step of a write, and of an undo, ends in the old tree or the new one.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::support::{Files, Project, repository, run};

const MOVE: [&str; 4] = ["move-file", "pkg", "lib/pkg", "--write"];

pub(crate) static SHIM: LazyLock<PathBuf> = LazyLock::new(|| compiled("faults"));

/// A library for `LD_PRELOAD`, from the C file of this name.
pub(super) fn compiled(name: &str) -> PathBuf {
    let shim = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{}.so", std::process::id()));
    let (mut cc, source) =
        (std::process::Command::new("cc"), repository(&format!("tests/it/landing/{name}.c")));
    let built = run(cc.args(["-shared", "-fPIC", "-o"]).arg(&shim).arg(source).arg("-ldl"), "");
    assert_eq!(built.status, Some(0), "{}", built.stderr);
    shim
}

/// Its move creates, deletes, replaces, and overwrites a file that has another name.
fn project() -> Project {
    let project = Project::new([
        ("pkg/__init__.py", ""),
        ("pkg/a.py", "X = 1\n"),
        ("b.py", "import pkg.a\n"),
        ("c.py", "from pkg.a import X\n"),
    ]);
    fs::hard_link(project.root().join("c.py"), project.scratch().join("twin.py")).unwrap();
    project
}

/// With the folders.
fn tree(project: &Project) -> (Files, [bool; 2]) {
    (project.files(), ["pkg", "lib"].map(|it| project.root().join(it).exists()))
}

/// Runs `command` with the fault at each step in turn, until it gets through.
fn at_each_step(fault: &str, prepare: &[&[&str]], command: &[&str]) {
    let done = project();
    let old = tree(&done);
    run(&mut done.resect(&MOVE), "");
    let (new, mut torn) = (tree(&done), 0);
    for step in 1.. {
        let project = project();
        prepare.iter().for_each(|it| _ = run(&mut project.resect(it), ""));
        let start = tree(&project);
        let ended = run(
            project
                .resect(command)
                .env("LD_PRELOAD", &*SHIM)
                .env("FAULT", fault)
                .env("FAULT_AT", step.to_string()),
            "",
        );
        let left = tree(&project);
        torn += usize::from(left != old && left != new);
        assert!(
            ended.status != Some(1) || left == start,
            "a refusal at step {step} has changed files: {ended:#?}"
        );
        // Any later run recovers, even one that changes nothing.
        assert_eq!(project.apply(r#"{"instructions": []}"#, &[]).status, Some(0));
        let recovered = tree(&project);
        assert!(recovered == old || recovered == new, "after {fault} at step {step}: {recovered:#?}");
        if ended.status == Some(0) {
            assert!(recovered != start && step > 8, "{step}");
            break;
        }
    }
    assert_eq!(torn > 0, fault == "kill");
}

#[test]
fn a_killed_write() {
    at_each_step("kill", &[], &MOVE);
}

#[test]
fn a_killed_undo() {
    at_each_step("kill", &[&MOVE], &["undo"]);
}

#[test]
fn a_disk_that_fills_up() {
    at_each_step("full", &[], &MOVE);
    at_each_step("full", &[&MOVE], &["undo"]);
}

#[test]
fn a_real_file_system_without_room() {
    let project = Project::new([
        ("a.py", format!("X = 1\n{}", "#\n".repeat(20_000))),
        ("b.py", "from a import X\n".to_owned()),
    ]);
    let small = project.scratch();
    let script = r#"cp -r . "$1" && ! "$0" rename a.py X Y --write --path "$1" && diff -r . "$1""#;
    let mut bwrap = project.command("bwrap");
    bwrap.args(["--dev-bind", "/", "/", "--size", "65536", "--tmpfs"]).arg(&small);
    let run = run(bwrap.args(["sh", "-c", script, env!("CARGO_BIN_EXE_resect")]).arg(&small), "");
    assert!(run.status == Some(0) && run.stderr.contains("No space left"), "{run:#?}");
}
