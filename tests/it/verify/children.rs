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
    assert!(text(&verification["reason"]).contains("did not end in 1 s, the time limit"), "{verification:#}");
    await_child(&project, false);
}

#[test]
fn a_time_out_is_not_repeated() {
    shop(&[])
        .call("rename shop/cart.py total due --test-cmd 'sleep 30' --timeout 1 --no-differential")
        .ended(0, "time limit");
    let project = shop(&[]);
    let command = "grep -q 'amount -=' shop/cart.py || sleep 30";
    let run = run(
        &mut project.resect(&["verify-diff", "-", "--timeout=3", "--test-cmd", command]),
        diff(&project, &[HARMFUL]),
    );
    assert_eq!(run.ended(1, "the time limit").stderr.matches("running grep").count(), 2, "{run:#?}");
}

#[test]
fn no_child_outlives_the_run_by_leaving_its_group_or_by_our_death() {
    let project = shop(&[]);
    let daemon = format!("setsid {} sleep 0.3", endless(&project).trim_end_matches("wait"));
    once(
        &project,
        &["verify-diff", "-", "--no-confine", "--test-cmd", &daemon],
        &diff(&project, &[HARMLESS]),
        &[],
    );
    await_child(&project, false);
    let mut command = project.resect(&[
        "rename",
        "shop/cart.py",
        "total",
        "due",
        "--no-confine",
        "--test-cmd",
        &endless(&project),
    ]);
    let mut resect = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    await_child(&project, true);
    resect.kill().and_then(|()| resect.wait()).unwrap();
    await_child(&project, false);
}

#[test]
fn a_credential_is_masked_wherever_it_comes_from() {
    let test = "import os\nfrom shop.cart import total\n\ndef test_it():\n    assert total([200], 5) == 195, \
        f\"{os.environ['SHOP_SECRET']} {os.environ['HANDLE']} {os.getenv('DATABASE_URL')} {open('.env').read()}\"\n";
    let project = shop(&[("tests/test_cart.py", test), (".env", "DB_PASS='madeup-three'")]);
    let variables = [
        ("SHOP_SECRET", "madeup-one"),
        ("HANDLE", "madeup7x2k9q4w8e1r5t3y"),
        ("DATABASE_URL", "postgres://a:madeup@b/c"),
    ];
    let verification = once(
        &project,
        &["verify-diff", "-", "--pass-env=SHOP_SECRET"],
        &diff(&project, &[HARMFUL]),
        &variables,
    );
    assert_verdict(&verification, "UNSAFE: [secret] [secret] None DB_PASS='[secret]'");
    assert!(!verification.to_string().contains("madeup"), "{verification:#}");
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
