//! The command line.

use std::process::ExitCode;

use crate::plan::Plan;

pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().collect();
    let root = arguments.iter().skip_while(|it| *it != "--path").nth(1).map_or(".", |it| it);
    let json: serde_json::Value = serde_json::from_reader(std::io::stdin()).expect("a plan");
    let mut plan = Plan { instructions: Vec::new(), summary: None };
    for mut step in json["instructions"].as_array().cloned().unwrap_or_default() {
        for key in ["id", "depends_on", "include_sites", "exclude_sites"] {
            step.as_object_mut().map(|it| it.remove(key));
        }
        plan.instructions.extend(Plan::single(serde_json::from_value(step).expect("an action")).instructions);
    }
    let workspace = crate::Workspace::open(root.as_ref()).expect("a root");
    let outcome = crate::engine::Engine::default().run(
        &workspace.snapshot(Default::default()),
        &plan,
        Default::default(),
    );
    for update in &outcome.updates {
        update
            .before
            .iter()
            .for_each(|it| std::fs::remove_file(workspace.root().join(&*it.path)).expect("removal"));
        if let Some(after) = &update.after {
            let path = workspace.root().join(&*after.path);
            path.parent().map(std::fs::create_dir_all);
            std::fs::write(path, after.text()).expect("a write");
        }
    }
    let status = if outcome.refusal.is_some() { "refused" } else { "applied" };
    println!("{}", serde_json::json!({"status": status, "refusal": outcome.refusal}));
    ExitCode::from(u8::from(outcome.refusal.is_some()))
}
