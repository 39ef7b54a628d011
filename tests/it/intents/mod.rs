//! `resect refactor`, with plain commands and with a scripted model.

mod benchmark;
mod commands;
mod dialects;
mod looks;
mod ollama;
mod rounds;

use serde_json::{Value, json};

use crate::scripted::{Reply, Server};
use crate::support::{Project, Run, files_below, repository, run};

fn sample() -> Project {
    Project::new(files_below(&repository("fixtures/shop")))
}

fn renaming() -> Value {
    json!({"id": "1", "action": "rename_symbol", "target_file": "shop/cart.py", "old_name": "Cart.total", "new_name": "subtotal"})
}

fn good_plan() -> String {
    json!({"summary": "Name the subtotal", "instructions": [renaming()]}).to_string()
}

/// A dry run of a sentence that needs a model.
fn ask(project: &Project, url: &str, flags: &[&str]) -> Run {
    run(
        project
            .resect(&[
                "refactor",
                "give the cart's total a better name",
                "--dry-run",
                "--json",
                "--base-url",
                url,
            ])
            .args(flags),
        "",
    )
}

#[track_caller]
fn assert_refused(run: &Run, status: i32, code: &str, part: &str) {
    let refusal = &run.json()["refusal"];
    assert!(
        run.status == Some(status)
            && refusal["code"] == code
            && refusal["message"].as_str().unwrap().contains(part),
        "{run:#?}"
    );
}
