//! The commands as a user meets them: streams, exit statuses, colour, and what happens to files.

use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::support::{Project, Run, output, run};

const RENAME: &[&str] = &["rename", "a.py", "total", "amount"];
const DIFF: &str =
    "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n-total = 1\n-print(total)\n+amount = 1\n+print(amount)\n";

/// `thing.total` may be either class's.
const TWO_TOTALS: &str =
    "class A:\n    total = 1\n\nclass B:\n    total = 2\n\ndef f(thing):\n    return thing.total\n";
const RENAME_MEMBER: &[&str] = &["rename", "a.py", "A.total", "amount"];

fn project() -> Project {
    Project::new([("a.py", "total = 1\nprint(total)\n")])
}

fn resect(project: &Project, arguments: &[&str], flags: &[&str]) -> Run {
    run(project.resect(arguments).args(flags), "")
}

/// The call fails in the same way for a person and for a program, and changes nothing.
#[track_caller]
fn assert_fails(project: &Project, arguments: &[&str], status: i32, code: &str, text: &str) {
    let before = project.files();
    let plain = resect(project, arguments, &["--write"]);
    assert_eq!((plain.status, plain.stdout.as_str()), (Some(status), ""), "{plain:#?}");
    assert!(
        plain.stderr.lines().any(|line| line.starts_with("error")) && plain.stderr.contains(text),
        "{}",
        plain.stderr
    );

    let json = resect(project, arguments, &["--write", "--json"]);
    let report = json.json();
    assert_eq!((json.status, &report["refusal"]["code"]), (Some(status), &json!(code)), "{report:#}");
    assert_eq!(report["status"], if status == 1 { "refused" } else { "invalid" });
    assert_eq!((&report["written"], &report["changes"]), (&json!(false), &json!([])));
    assert_eq!(project.files(), before);
}

#[test]
fn a_preview_prints_the_diff_and_only_write_changes_files() {
    let project = project();
    let preview = resect(&project, RENAME, &[]);
    assert_eq!((preview.status, preview.stdout.as_str()), (Some(0), DIFF));
    assert_eq!(preview.stderr, "Would change 1 file. Add --write to do so.\n");
    assert_eq!(project.files()["a.py"], b"total = 1\nprint(total)\n");

    assert_eq!(resect(&project, RENAME, &["--write"]).stdout, DIFF);
    assert_eq!(project.files(), [("a.py".to_owned(), b"amount = 1\nprint(amount)\n".to_vec())].into());
}

#[test]
fn the_report_has_every_field() {
    let mut expected = json!({
        "report_version": 1, "status": "applied", "written": false,
        "changes": [{"path": "a.py", "kind": "modified"}], "diff": DIFF,
        "refusal": null, "inferred": [], "uncertain": [], "groups": [], "observed": [], "warnings": [],
        "outside": [], "verification": null,
    });
    assert_eq!(resect(&project(), RENAME, &["--json"]).json(), expected);
    expected["written"] = json!(true);
    assert_eq!(resect(&project(), RENAME, &["--json", "--write"]).json(), expected);
}

#[test]
fn a_plan_file_is_found_from_the_working_folder_and_its_paths_from_the_root() {
    let step = json!({"id": "a", "action": "rename_symbol", "target_file": "a.py", "old_name": "total", "new_name": "amount"});
    let plan = json!({ "instructions": [step] }).to_string();
    let project = Project::new([("plan.json", plan.as_str()), ("sub/a.py", "total = 1\nprint(total)\n")]);
    assert_eq!(resect(&project, &["apply", "plan.json"], &["--path", "sub"]).stdout, DIFF);
}

#[test]
fn a_step_that_is_refused_takes_the_earlier_ones_with_it() {
    let step = |id, old| json!({"id": id, "action": "rename_symbol", "target_file": "a.py", "old_name": old, "new_name": id});
    let plan = json!({"instructions": [step("first", "total"), step("second", "missing")]}).to_string();
    let project = project();
    project.write("plan.json", plan);
    assert_fails(&project, &["apply", "plan.json"], 1, "symbol_not_found", "step `second`: ");
}

#[test]
fn a_refusal_points_at_the_file_as_it_is_and_not_as_it_would_be() {
    let code = "export class Base {}\nexport class Part extends Base {\n  size = 1;\n}\nexport const part = new Part();\n";
    let project = Project::new([("a.ts", code)]);
    let refusal = project
        .call("move-symbol a.ts Part b.ts --helpers leave --json")
        .ended(1, "import_cycle")
        .json()["refusal"]
        .take();
    let places = refusal["locations"].as_array().unwrap().iter().filter(|it| it["path"] == "a.ts");
    let lines: Vec<_> =
        places.map(|it| (it["line"].as_u64().unwrap(), it["column"].as_u64().unwrap())).collect();
    assert!(lines == [(1, 13)] || lines == [(5, 24)], "{refusal:#}");
}

#[test]
fn references_are_listed_with_their_grade() {
    let code =
        "class A:\n    def go(self): ...\nclass B:\n    def go(self): ...\ndef run(it):\n    it.go()\n";
    let project = Project::new([("a.py", code)]);
    let listed = "uncertain a.py:6:7  it.go()\nresolved  a.py:2:8  def go(self): ...\n";
    assert_eq!(project.call("references a.py A.go").stdout, listed);
    assert_eq!(project.call("references a.py go --line 4 --json").json()["sites"][1]["site"], "a.py:4:8");
}

#[test]
fn bad_calls() {
    let project = project();
    project.write("plan.json", b"\xff\xfe{\0}\0");
    let fails = |arguments: &[&str], text| assert_fails(&project, arguments, 2, "invalid_call", text);
    fails(&["apply", "-", "--wirte"], "--wirte");
    fails(&["apply", "-", "--uncertain", "maybe"], "include, skip");
    fails(&["rename", "a.py", "total"], "<NEW_NAME>");
    fails(&["apply", "missing.json"], "cannot read the plan missing.json");
    fails(&["apply", "plan.json"], "UTF-8");
    fails(&["rename", "a.py", "x", "y", "--path", "missing"], "missing is not a folder");
    fails(&["extract-function", "a.py", "1..2", "f"], "expected 12, 12-15");
    fails(&["extract-variable", "a.py", "1", "x"], "needs columns");
    fails(&["change-signature", "a.py", "f", "a", "--value", "b=1"], "for a parameter in the list");
    assert_fails(&project, &["rename", "a.py", "total", "a; b"], 2, "invalid_plan", "must be an identifier");
}

#[test]
fn targets_that_cannot_be_worked_on() {
    let project = project();
    project.write("broken.py", "total = 1\ndef f(:\n");
    project.write("../outside.py", "total = 1\n");
    let fails =
        |file, old, new, code, text| assert_fails(&project, &["rename", file, old, new], 1, code, text);
    fails("missing.py", "total", "amount", "file_not_found", "missing.py");
    fails("a.py", "totl", "amount", "symbol_not_found", "`total`");
    fails("a.py", "total", "class", "invalid_name", "reserved word");
    fails("broken.py", "total", "amount", "syntax_error", "2 | def f(:");
    fails("../outside.py", "total", "amount", "outside_project", "../outside.py");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../outside.py", project.root().join("link.py")).unwrap();
        fails("link.py", "total", "amount", "outside_project", "link.py");
    }
}

#[test]
fn uncertain_sites_are_shown_and_can_be_decided() {
    let project = Project::new([("a.py", TWO_TOTALS)]);
    assert_fails(&project, RENAME_MEMBER, 1, "uncertain_sites", "\n  a.py:8:17: return thing.total\n");
    for (flags, is_edited) in [
        (["--uncertain", "include"], true),
        (["--uncertain", "skip"], false),
        (["--include-site", "a.py:8:17"], true),
        (["--exclude-site", "a.py:8:17"], false),
    ] {
        let run = resect(&project, RENAME_MEMBER, &flags);
        assert_eq!((run.status, run.stdout.contains("thing.amount")), (Some(0), is_edited), "{run:#?}");
        assert!(run.stderr.contains("a.py:8:17: return thing.total"), "{}", run.stderr);
    }
}

#[test]
fn an_included_site_that_has_no_edit_is_to_be_changed_by_hand() {
    let project = Project::new([("a.py", TWO_TOTALS), ("b.py", crate::editors::DRAWING)]);
    let report = project.call("rename b.py Pen.draw_line stroke --uncertain include --json").json();
    assert_eq!(report["uncertain"][0]["decision"], "by_hand", "{report:#}");
    project.call("rename b.py Pen.draw_line stroke --uncertain include").ended(0, "change it by hand");
    let report = resect(&project, RENAME_MEMBER, &["--uncertain", "include", "--json"]).json();
    assert_eq!((&report["uncertain"][0]["decision"], report["warnings"].get(0)), (&"included".into(), None));
}

#[test]
fn a_long_list_is_cut_for_a_person_and_whole_in_the_report() {
    let project = Project::new([("a.py", format!("{TWO_TOTALS}{}", "    thing.total\n".repeat(29)))]);
    let shown = resect(&project, RENAME_MEMBER, &[]).stderr;
    assert!(shown.contains("and 25 more") && shown.matches("  a.py:").count() == 5, "{shown}");
    assert_eq!(
        resect(&project, RENAME_MEMBER, &["--json"]).json()["uncertain"].as_array().unwrap().len(),
        30
    );
}

#[test]
fn inferred_sites_and_warnings_go_to_stderr() {
    let project = Project::new([(
        "a.py",
        "class A:\n    frob_count = 1\n\ndef f(thing):\n    return thing.frob_count\n",
    )]);
    let run = resect(&project, &["rename", "a.py", "A.frob_count", "frobs"], &[]);
    assert!(
        run.stderr.starts_with("note: 1 site edited by inference, without proof\n  a.py:5:17: "),
        "{run:#?}"
    );

    let run = project.apply(r#"{"instructions": [{"id": "a", "action": "noop", "message": "fine"}]}"#, &[]);
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("", "warning: fine\nNothing to change.\n"));
}

#[test]
fn colour_can_be_forced_and_no_color_wins() {
    let project = project();
    let coloured = run(project.resect(RENAME).env("CLICOLOR_FORCE", "1"), "").stdout;
    assert!(coloured.contains("\x1b[31m-total = 1\x1b[0m\n"), "{coloured:?}");
    assert_eq!(run(project.resect(RENAME).env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"), "").stdout, DIFF);
}

#[test]
fn files_keep_the_form_in_which_they_were_saved() {
    let forms: [(&[u8], &[u8]); 3] = [
        (b"\xef\xbb\xbftotal = 1\r\nprint(total)", b"\xef\xbb\xbfcaf\xc3\xa9 = 1\r\nprint(caf\xc3\xa9)"),
        (b"# coding: latin-1\ntotal = '\xfc\x81'\n", b"# coding: latin-1\ncaf\xe9 = '\xfc\x81'\n"),
        (b"total = 1\rif total:\r\tpass\r", b"caf\xc3\xa9 = 1\rif caf\xc3\xa9:\r\tpass\r"),
    ];
    for (before, after) in forms {
        let [written, patched] = [(); 2].map(|()| Project::new([("a.py", before)]));
        let diff = output(&mut written.resect(&["rename", "a.py", "total", "café", "--write"]), "").stdout;
        assert_eq!(written.files()["a.py"], after);
        assert_eq!(run(patched.command("git").arg("apply"), diff).status, Some(0));
        assert_eq!(patched.files()["a.py"], after);
    }
}

#[test]
fn a_name_that_the_declared_encoding_lacks_is_refused() {
    // Windows-1252, which is often taken for Latin-1, has the second.
    for (codec, name) in [("latin-1", "π"), ("latin-1", "œ"), ("ascii", "é")] {
        let project = Project::new([("a.py", format!("# coding: {codec}\ntotal = 1\n"))]);
        assert_fails(&project, &["rename", "a.py", "total", name], 1, "unencodable_text", name);
    }
}

#[test]
fn a_package_moves_with_its_data_and_leaves_nothing_to_import() {
    let data: Vec<u8> = [0xef, 0xbb, 0xbf].into_iter().chain(0..=255).collect();
    let files: [(_, &[u8]); 4] = [
        ("old/__init__.py", b""),
        ("old/logo.bin", &data),
        ("old/__pycache__/x.pyc", b"\0"),
        ("a.py", b"import old\n"),
    ];
    let project = Project::new(files);
    let report = resect(&project, &["move-file", "old", "new"], &["--write", "--json"]).json();
    assert_eq!(
        report["changes"][2],
        json!({"path": "new/logo.bin", "kind": "renamed", "from": "old/logo.bin"}),
        "{report:#}"
    );
    assert_eq!(project.files()["new/logo.bin"], data);
    assert!(!project.root().join("old").exists());
}

#[cfg(unix)]
#[test]
fn a_package_is_not_parted_from_a_link_in_it() {
    let project = Project::new([("old/__init__.py", ""), ("shared.py", "")]);
    std::os::unix::fs::symlink("../shared.py", project.root().join("old/shared.py")).unwrap();
    assert_fails(
        &project,
        &["move-file", "old", "new"],
        1,
        "not_applicable",
        "old/shared.py is a symbolic link",
    );
}

#[test]
fn deeply_nested_code_does_not_overflow_a_stack() {
    let deep = format!("x = total{}\n", " + 1".repeat(20_000));
    let project = Project::new([
        ("a.py", format!("total = 1\n{deep}")),
        ("b.py", format!("from a import total\n{deep}")),
    ]);
    let report = resect(&project, RENAME, &["--json"]).json();
    assert_eq!(report["changes"].as_array().unwrap().len(), 2, "{:#}", report["refusal"]);
}

#[test]
fn a_closed_stdout_is_no_failure() {
    for arguments in [RENAME, &["schema"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = project().resect(arguments).stdout(writer).stderr(Stdio::null()).status().unwrap();
        assert_eq!(status.code(), Some(0));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_diff_that_is_lost_to_a_full_disk_is_a_failure() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let output = project().resect(RENAME).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(output.stderr.starts_with(b"error: cannot write the output"));
}

#[test]
fn settings_come_from_the_environment_and_logs_go_to_stderr() {
    let project = project();
    let logged = run(project.resect(RENAME).env("RESECT_LOG", "debug").env("RESECT_MAX_WORKERS", "3"), "");
    assert!(logged.stdout == DIFF && logged.stderr.contains("workers=3"), "{logged:#?}");
    for (name, value) in [("RESECT_MAX_WORKERS", "0"), ("RESECT_LOG", "loud")] {
        let run = run(project.resect(RENAME).arg("--json").env(name, value), "");
        assert_eq!(run.status, Some(2));
        assert!(run.json()["refusal"]["message"].as_str().unwrap().starts_with(name));
    }
}

#[test]
fn the_index_can_be_described_and_deleted() {
    let project = project();
    (0..300).for_each(|number| project.write(&format!("m{number}.py"), "from a import total\n"));
    let diff = resect(&project, RENAME, &[]).stdout;
    assert!(diff.starts_with(DIFF));

    // A file that was written a moment ago is not indexed yet.
    let mut attempts = (0..100).map(|_| {
        assert_eq!(resect(&project, RENAME, &[]).stdout, diff);
        resect(&project, &["cache", "--stats"], &["--json"]).json()
    });
    let stats = attempts.find(|stats| stats["files"] == 301).expect("the index to fill");
    let path = stats["path"].as_str().unwrap();
    assert_eq!(
        resect(&project, &["cache", "--clear-cache"], &[]).stdout,
        format!("{path}: 0 files, 0 KiB\n")
    );
    assert!(!fs::exists(path).unwrap());
    assert_eq!(resect(&project, RENAME, &[]).stdout, diff);
}

#[test]
fn a_root_that_is_part_of_a_larger_project_gets_a_warning() {
    let warnings = |marker, root| {
        let project = Project::new([("part/a.py", ""), (marker, "")]);
        project.apply(r#"{"instructions": []}"#, &["--json", "--path", root]).json()["warnings"].to_string()
    };
    for marker in ["pyproject.toml", "part/__init__.py"] {
        assert!(warnings(marker, "part").ends_with("project`\"]"), "{}", warnings(marker, "part"));
        assert_eq!(warnings(marker, "."), "[]");
    }
    assert_eq!(warnings("README.md", "part"), "[]");
}

#[test]
fn faulty_settings_stop_the_work() {
    let project = project();
    project.write("resect.toml", "roots = ['gone']\n");
    assert_fails(&project, RENAME, 2, "invalid_call", "`roots` names `gone`");
}
