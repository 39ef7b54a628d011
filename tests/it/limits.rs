//! Input that is too large, too deep or out of reach is named, and does no harm.

use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::support::{Project, run};

/// With two gigabytes of memory, most of which the stacks reserve, and a minute of processor time.
fn capped(project: &Project, arguments: &[&str], input: &str) -> Value {
    let mut shell = project.command("sh");
    shell.args([
        "-c",
        "ulimit -d 2000000; ulimit -t 60; exec \"$@\" --json",
        "sh",
        env!("CARGO_BIN_EXE_resect"),
    ]);
    run(shell.args(arguments).env("RESECT_MAX_WORKERS", "2"), input).json()
}

#[track_caller]
fn assert_over_a_limit(report: &Value) {
    assert!(report["refusal"].to_string().contains("the limit of"), "{:.500}", report.to_string());
}

/// Each is a start, a piece to repeat, a middle, and a piece to repeat after that.
const PYTHON_NESTS: [[&str; 4]; 5] = [
    ["x = ", "(", "total", ")"],
    ["x = ", "-", "total", ""],
    ["x = ", "lambda: ", "total", ""],
    ["x = (", "", "total", "\n.a"],
    ["x = ", "", "total", "()"],
];
const TYPESCRIPT_NESTS: [[&str; 4]; 7] = [
    ["x = ", "[", "total", "]"],
    ["x = ", "", "total", " +\n1"],
    ["x = ", "void\n", "total", ""],
    ["x = ", "`${", "total", "}`"],
    ["", "if (a) {} else ", "total", ""],
    ["", "if (a)\n", "total", ""],
    ["let x: ", "A<", "typeof total", ">"],
];

#[test]
fn nesting_past_the_limit_is_asked_about_if_the_file_has_the_name() {
    for (ending, definition, nests) in
        [("py", "total = 1\n", &PYTHON_NESTS[..]), ("ts", "export const total = 1;\n", &TYPESCRIPT_NESTS)]
    {
        for [start, before, middle, after] in nests {
            let deep = format!("{start}{}{middle}{}\n", before.repeat(300_000), after.repeat(300_000));
            let own = format!("a.{ending}");
            let project = Project::new([(own.clone(), definition), (format!("deep.{ending}"), &deep)]);
            assert_over_a_limit(&capped(&project, &["rename", &own, "total", "amount"], ""));
            let skipping = capped(&project, &["rename", &own, "total", "amount", "--uncertain", "skip"], "");
            assert_eq!(skipping["status"], "applied", "{:.500}", skipping.to_string());
            project.write(
                &format!("deep.{ending}"),
                deep.replace("total", "other").replace("(a)", "(b)").replace(".a", ".b"),
            );
            assert_eq!(capped(&project, &["rename", &own, "total", "amount"], "")["status"], "applied");
        }
    }
}

#[test]
fn nesting_just_inside_the_limit_is_refactored() {
    for (file, text) in [
        ("a.py", format!("total = 1\nx = {}total\n", "-".repeat(49_000))),
        ("a.ts", format!("export const total = 1;\nconst x = {}total;\n", "!".repeat(49_000))),
        (
            "a.ts",
            format!("export const total = 1;\nconst x = {}total{};\n", "[".repeat(990), "]".repeat(990)),
        ),
    ] {
        let report = capped(&Project::new([(file, text)]), &["rename", file, "total", "amount"], "");
        assert_eq!(report["status"], "applied", "{:.500}", report.to_string());
    }
}

#[test]
fn a_plan_a_diff_or_a_file_that_is_too_large_is_refused() {
    let project = Project::new([
        ("a.py", "total = 1\n".to_owned()),
        ("big.py", format!("total\n{}", " ".repeat(33 << 20))),
    ]);
    let steps: Vec<_> = (0..5001).map(|it| json!({"id": it.to_string(), "action": "noop"})).collect();
    assert_over_a_limit(&capped(&project, &["apply", "-"], &json!({"instructions": steps}).to_string()));
    assert_over_a_limit(&capped(&project, &["apply", "/dev/zero"], ""));
    assert_over_a_limit(&capped(&project, &["verify-diff", "/dev/zero"], ""));
    assert_over_a_limit(&capped(
        &project,
        &["verify-diff", "-"],
        &format!("--- /dev/null\n+++ b/b.ts\n@@ -0,0 +1 @@\n+{}\n", "(".repeat(500_000)),
    ));
    assert_over_a_limit(&capped(&project, &["rename", "a.py", "total", "amount"], ""));
}

#[test]
fn odd_entries_do_no_harm_and_what_may_not_be_read_is_named() {
    let project = Project::new([
        ("größe 1/a.py", &b"total = 1\n"[..]),
        ("binary.py", b"\0\xff\xfe"),
        ("closed/b.py", b""),
        ("c.py", b""),
    ]);
    symlink(".", project.root().join("loop")).unwrap();
    symlink("knot.py", project.root().join("knot.py")).unwrap();
    let set_mode = |path, mode| {
        std::fs::set_permissions(project.root().join(path), PermissionsExt::from_mode(mode)).unwrap()
    };
    // Without its capabilities, even root heeds a mode.
    let rename = || {
        let mut bwrap = project.command("bwrap");
        bwrap.args(["--dev-bind", "/", "/", "--cap-drop", "ALL", env!("CARGO_BIN_EXE_resect")]);
        run(bwrap.args(["rename", "größe 1/a.py", "total", "amount", "--json"]), "").json()
    };
    set_mode("closed", 0);
    let report = rename();
    set_mode("closed", 0o755);
    assert!(report["uncertain"][0]["reason"].to_string().contains("closed/ may not be read"), "{report:#}");
    set_mode("c.py", 0);
    assert_eq!(rename()["uncertain"][0]["site"], "c.py:1:0");
}
