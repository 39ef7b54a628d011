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
fn a_message_over_the_limit_is_skipped() {
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    let start = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client});
    let input = format!("{}\n{start}\n", "x".repeat(65 << 20));
    run(&mut shop(&[]).resect(&["mcp"]), input).ended(0, "limit of 64 MiB").ended(0, "serverInfo");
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
