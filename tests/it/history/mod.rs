//! The commands that work on a repository's history, with real git.

mod audit;
mod hook;
mod samples;
mod time_travel;

use serde_json::{Value, json};

use crate::support::{Files, Project, run};
use crate::verify::shop;
use crate::verify::typescript::with_vitest;

/// All of the repository and the working tree but git's objects, and logs of references that are as they were.
fn state(project: &Project) -> Files {
    let mut files = project.files();
    files.retain(|path, _| !path.starts_with(".git/objects/") && !path.starts_with(".git/logs/refs/"));
    files
}

/// Saves a plan beside the root, as `../plan.json`.
fn save_plan(project: &Project, steps: &[Value]) {
    let mut steps = steps.to_vec();
    steps.iter_mut().enumerate().for_each(|(number, step)| step["id"] = json!(number.to_string()));
    project.write("../plan.json", json!({"instructions": steps}).to_string());
}

fn rename(file: &str, old: &str, new: &str) -> Value {
    json!({"action": "rename_symbol", "target_file": file, "old_name": old, "new_name": new})
}
