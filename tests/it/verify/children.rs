//! The limits on each program that a gate starts.

use std::process::Stdio;
use std::time::{Duration, Instant};

use super::*;

/// A command that never ends, with a child that can be found by the name of the project.
pub(crate) fn endless(project: &Project) -> String {
    format!("sh -c 'while sleep 1; do :; done' {}-child & wait", project.root().display())
}

/// Waits until the child of [`endless`] is there, or is gone.
#[track_caller]
pub(crate) fn await_child(project: &Project, is_wanted: bool) {
    let (started, name) = (Instant::now(), format!("\0{}-child\0", project.root().display()));
    let commands = || {
        fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .filter_map(|it| fs::read_to_string(it.path().join("cmdline")).ok())
    };
    while commands().any(|it| it.ends_with(&name)) != is_wanted {
        assert!(started.elapsed() < Duration::from_secs(60), "waited in vain");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn a_time_out_ends_the_whole_group() {
    let project = shop(&[]);
    let verification =
        edited(&project, &[HARMLESS], &["--timeout", "1", "--test-cmd", &endless(&project)], "UNPROVEN");
    assert!(text(&gate(&verification, "tests")["detail"]).contains("did not end in 1 s"), "{verification:#}");
    await_child(&project, false);
}

#[test]
fn ctrl_c_ends_the_whole_group_and_removes_the_shadow() {
    for flags in [&["--write"][..], &["--write", "--no-confine"]] {
        let project = shop(&[]);
        let mut command = project.resect(&[
            "rename",
            "shop/cart.py",
            "total",
            "due",
            "--json",
            "--test-cmd",
            &endless(&project),
        ]);
        let (before, resect) = (
            project.files(),
            command.args(flags).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap(),
        );
        await_child(&project, true);
        run(project.command("sh").args(["-c", &format!("kill -INT {}", resect.id())]), "");
        let report: Value = serde_json::from_slice(&resect.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(report["refusal"]["code"], "cancelled");
        await_child(&project, false);
        assert!(project.files() == before && fs::read_dir(project.scratch()).unwrap().count() == 0);
    }
}

#[test]
fn a_child_sees_no_secrets_and_its_output_is_bounded() {
    let project = shop(&[]);
    let command =
        "head -c 30000000 /dev/zero | tr '\\0' x; env | grep -e =given; grep -q 'amount -=' shop/cart.py";
    let variables =
        ["OPENAI_API_KEY", "GITHUB_TOKEN", "GIT_DIR", "RESECT_API_KEY", "HARMLESS"].map(|it| (it, "given"));
    for flags in [&[][..], &["--no-confine"]] {
        let arguments = [&["verify-diff", "-", "--test-cmd", command], flags].concat();
        let verification = once(&project, &arguments, &diff(&project, &[HARMFUL]), &variables);
        let detail = text(&gate(&verification, "tests")["detail"]);
        assert!(detail.ends_with("xHARMLESS=given") && detail.len() < 3000, "{detail}");
    }
}
