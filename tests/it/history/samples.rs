//! `resect export-sft`.

use super::*;
use crate::scripted::{Reply, Server};

const CART: &str = "import json\n\n\nclass Cart:\n    def total(self, rate):\n        return round(rate)\n\n\ndef label():\n    return 'cart'\n";
const MAIN: &str = "from cart import Cart, label\n\nprint(Cart().total(1), label())\n";

/// A file, a text in it, and what takes its place. With no text, the file is created.
type Edit<'a> = (&'a str, &'a str, &'a str);

fn exported(project: &Project, flags: &str) -> (Value, Vec<Value>) {
    let before = project.files();
    let counts =
        project.call(&format!("export-sft --output ../samples.jsonl --json {flags}")).ended(0, "").json();
    assert!(project.files() == before);
    (counts, project.read("../samples.jsonl").lines().map(|it| serde_json::from_str(it).unwrap()).collect())
}

/// Commits each list of edits, and asserts the actions of the samples, which are none for a mixed commit.
fn assert_samples(project: &Project, commits: &[(&str, &[Edit<'_>])]) {
    for (actions, edits) in commits {
        for &(path, old, new) in *edits {
            match old {
                "" => project.write(path, new),
                "<moves>" => drop(project.git(&["mv", path, new])),
                _ => project.edit(path, old, new),
            }
        }
        project.commit(if actions.is_empty() { "Mixed" } else { actions });
    }
    let (_, samples) = exported(project, &format!("--steps {} --format alpaca", commits.len()));
    let found = samples.iter().rev().map(|sample| {
        let plan: Value = serde_json::from_str(sample["output"].as_str().unwrap()).unwrap();
        let actions: Vec<_> = plan["instructions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["action"].as_str().unwrap())
            .collect();
        assert_eq!(sample["instruction"], actions.join(" "));
        actions.join(" ")
    });
    assert_eq!(
        found.collect::<Vec<_>>(),
        commits.iter().map(|it| it.0).filter(|it| !it.is_empty()).collect::<Vec<_>>()
    );
}

#[test]
fn each_kind_of_python_commit_gives_its_plan() {
    assert_samples(
        &Project::new([("cart.py", CART), ("main.py", MAIN)]).committed(),
        &[
            (
                "rename_symbol rename_symbol",
                &[
                    ("cart.py", "total", "due"),
                    ("main.py", "total", "due"),
                    ("cart.py", "Cart", "Bag"),
                    ("main.py", "Cart", "Bag"),
                ],
            ),
            ("rename_symbol", &[("cart.py", "rate", "share")]),
            (
                "add_import replace_call",
                &[
                    ("cart.py", "round(", "math.floor("),
                    ("cart.py", "import json\n", "import math\nimport json\n"),
                ],
            ),
            ("remove_import", &[("cart.py", "import json\n", "")]),
            ("add_type_hints", &[("cart.py", "label():", "label() -> str:")]),
            ("", &[("cart.py", "due", "owed"), ("main.py", "due(1)", "owed(2)")]),
            ("", &[("cart.py", "owed", "due")]),
            ("", &[("main.py", "owed", "due")]),
            ("", &[("cart.py", "share", "part"), ("README", "", "Parts\n")]),
            (
                "move_symbol",
                &[
                    ("cart.py", "\n\ndef label() -> str:\n    return 'cart'\n", ""),
                    ("names.py", "", "def label() -> str:\n    return \"cart\"\n"),
                    ("main.py", "Bag, label\n", "Bag\nfrom names import label\n"),
                ],
            ),
            ("move_file", &[("cart.py", "<moves>", "bag.py"), ("main.py", "from cart", "from bag")]),
        ],
    );
}

#[test]
fn each_kind_of_typescript_commit_gives_its_plan() {
    let cart = "export function total(n: number) {\n  return Math.round(n);\n}\n\nexport function label() {\n  return 'cart';\n}\n";
    let main = "import { label, total } from './cart';\n\nconsole.log(total(1), label());\n";
    assert_samples(
        &Project::new([("cart.ts", cart), ("main.ts", main)]).committed(),
        &[
            ("rename_symbol", &[("cart.ts", "total", "due"), ("main.ts", "total", "due")]),
            ("replace_call", &[("cart.ts", "round", "floor")]),
            ("add_import", &[("main.ts", "import {", "import * as cart from './cart';\nimport {")]),
            ("remove_import", &[("main.ts", "import * as cart from './cart';\n", "")]),
            ("add_type_hints", &[("cart.ts", "label() {", "label(): string {")]),
            ("", &[("cart.ts", "'cart'", "'bag'")]),
            ("move_file", &[("cart.ts", "<moves>", "bag.ts"), ("main.ts", "./cart", "./bag")]),
        ],
    );
}

#[test]
fn a_sample_holds_the_real_prompt_and_the_rest_is_counted() {
    let project = Project::new([("cart.py", CART), ("main.py", MAIN)]).committed();
    let model = Server::new([Reply::ollama(json!({"instructions": [], "question": "Which?"}))]);
    run(
        project
            .resect(&["refactor", "Name it well", "--files=cart.py", "--dry-run"])
            .env("RESECT_BASE_URL", &model.url),
        "",
    )
    .ended(1, "Which?");
    project.edit("cart.py", "rate", "share");
    project.commit("Name it well");
    project.git(&["switch", "--quiet", "--create", "side"]);
    project.write("README", "");
    project.commit("Explain");
    project.git(&["switch", "--quiet", "--detach", "main"]);
    project.git(&["merge", "--quiet", "--no-ff", "side", "--message", "Join"]);
    project.write("cart.py", "half typed (");

    let (counts, samples) = exported(&project, "--steps 50");
    assert_eq!(counts, json!({"samples": 1, "skipped": {"merge": 1, "root": 1, "unrelated": 1}}));
    let messages = samples[0]["messages"].as_array().unwrap();
    assert_eq!(json!(messages[..2]), model.requests()[0].body["messages"]);
    let asked = |samples: &[Value]| samples[0]["messages"][1]["content"].as_str().unwrap().to_owned();
    assert!(["Code map", "main.py", "def total(self, rate)"].iter().all(|it| asked(&samples).contains(it)));
    let short = asked(&exported(&project, "--steps 50 --no-repo-map").1);
    assert!(!short.contains("Code map") && short.contains("return round(rate)"), "{short}");

    project.git(&[
        "clone",
        "--quiet",
        "--depth=1",
        "--branch=main",
        &format!("file://{}", project.root().display()),
        "../shallow",
    ]);
    project
        .call("export-sft --steps 5 --output ../few.jsonl --path ../shallow")
        .ended(0, "the clone is shallow")
        .ended(0, "Skipped 1 commit: 1 root.");
    project.call("export-sft --steps 5 --output ../samples.jsonl --path ../scratch").ended(2, "not in a git");
    assert!(!project.read("../samples.jsonl").is_empty());
}

#[test]
fn a_terminal_gets_a_progress_bar() {
    let project = Project::new([("cart.py", CART)]).committed();
    let on_terminal = ["-c", "import pty, sys; pty.spawn(sys.argv[1:])", env!("CARGO_BIN_EXE_resect")];
    let mut python = project.command("python3");
    run(python.args(on_terminal).args(["export-sft", "--steps=1", "--output=../s"]).env("TERM", "xterm"), "")
        .ended(0, " 0/1");
}
