//! The official MCP client for Python drives every tool.

use serde_json::json;

use crate::scripted::{Reply, Server};
use crate::support::{repository, run, tool};
use crate::verify::shop;

fn drive(scene: &str, replies: Vec<Reply>) {
    let (project, model) = (shop(&[]).committed(), Server::new(replies));
    let mut python = project.command(tool("mcp/bin/python").to_str().unwrap());
    python.arg(repository("tests/it/mcp/agent.py")).args([scene, env!("CARGO_BIN_EXE_resect")]);
    let run = run(python.env("RESECT_BASE_URL", &model.url), "");
    assert_eq!(run.status, Some(0), "{}", run.stderr);
}

#[test]
fn an_agent_uses_every_tool() {
    let step = json!({"action": "rename_symbol", "target_file": "shop/cart.py", "old_name": "total.amount", "new_name": "due"});
    drive("tools", vec![Reply::planning("Say what is due", step)]);
}

#[test]
fn it_acts_only_inside_the_roots_of_the_user_or_the_client() {
    drive("roots", Vec::new());
}
