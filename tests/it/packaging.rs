//! What is shipped beside the binary: workflows, the container's files and the skill archive.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, files_below, path_with_resect, repository, run, tool};

#[test]
fn the_workflows_pass_actionlint() {
    let files = ["packaging/github", ".github/workflows"].map(|it| fs::read_dir(repository(it)).unwrap());
    let files: Vec<_> = files.into_iter().flatten().map(|it| it.unwrap().path()).collect();
    assert_eq!(files.len(), 3);
    run(std::process::Command::new(tool("bin/actionlint")).args(files), "").ended(0, "");
}

#[test]
fn the_console_is_published_on_loopback_and_ollama_is_optional() {
    let services = |flags: &[&str]| {
        let mut compose = std::process::Command::new(tool("bin/docker-compose"));
        compose
            .arg("--file")
            .arg(repository("packaging/compose.yaml"))
            .args(flags)
            .args(["config", "--format=json"]);
        run(compose.env("RESECT_WORKSPACE", "/projects"), "").ended(0, "").json()["services"].take()
    };
    let (plain, whole) = (services(&[]), services(&["--profile=ollama"]));
    assert_eq!(
        [&plain["console"]["ports"][0]["host_ip"], &plain["console"]["volumes"][0]["source"]],
        ["127.0.0.1", "/projects"]
    );
    assert!(
        plain["ollama"].is_null()
            && whole["ollama"]["image"].is_string()
            && whole["ollama"]["ports"].is_null()
    );
}

#[test]
fn the_unpacked_skill_handles_an_event_and_its_lesson_works() {
    let (project, hash) = (Project::new(files_below(&repository("fixtures/shop"))), "ab".repeat(32));
    let url = "https://files.invalid/resect-0.1.0-py3-none-any.whl";
    let build = |flags: &[&str]| {
        let mut python = project.command("python3");
        run(
            python
                .arg(repository("scripts/packaging/package_skill.py"))
                .args(["--output=../skill.zip", "--sha256", &hash])
                .args(flags),
            "",
        )
    };
    build(&["--wheel-url", "resect"]).ended(2, "address of a wheel");
    run(project.command("sh").args(["-c", "head -c 3000000 /dev/urandom > ../noise"]), "").ended(0, "");
    build(&["--wheel-url", url, "--include=../noise"]).ended(1, "take only 3,000,000");
    build(&["--wheel-url", url]).ended(0, "skill.zip");
    let shell =
        |line: &str| run(project.command("sh").args(["-c", line]).env("PATH", path_with_resect()), "");
    shell("python3 -m zipfile -e ../skill.zip ../skill").ended(0, "");
    assert_eq!(project.read("../skill/requirements.txt"), format!("resect @ {url} --hash=sha256:{hash}\n"));

    let call = "import handler; print(handler.handler({'repo_path': '../project', 'intent': 'rename Cart.total to due', 'dry_run': True})['body'])";
    let body: Value = shell(&format!("cd ../skill && python3 -c \"{call}\"")).json();
    assert_eq!([&body["ok"], &body["written"]], [&json!(true), &json!(false)]);

    for block in project.read("../skill/SKILL.md").split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("json", plan) => project.write("plan.json", plan),
            (_, command) => drop(shell(command).ended(0, "shop/checkout.py")),
        }
    }
    assert!(project.read("shop/invoice.py").contains("class Invoice"));
}

#[test]
fn each_shell_gets_completions_and_bash_can_use_its_own() {
    let project = Project::new([("a.py", "")]);
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        project.call(&format!("completions {shell}")).ended(0, "time-travel");
    }
    let script = "source <(resect completions bash); COMP_WORDS=(resect audit --base); COMP_CWORD=2; _resect resect --base audit; echo $COMPREPLY";
    run(project.command("bash").args(["-c", script]).env("PATH", path_with_resect()), "")
        .ended(0, "--base-ref");
}
