//! The official MCP client for Python drives every tool.

use serde_json::json;

use crate::scripted::{Reply, Server};
use crate::support::{action_schemas, repository, run, tool};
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
fn a_slip_gets_a_way_forward_and_a_call_can_be_kept_short() {
    drive("slips", Vec::new());
}

#[test]
fn the_skill_gives_each_action_with_the_fields_that_it_needs() {
    let skill = std::fs::read_to_string(repository("packaging/skill/SKILL.md")).unwrap();
    for schema in action_schemas() {
        let name = schema["properties"]["action"]["const"].as_str().unwrap();
        let row = skill.lines().find(|line| line.starts_with(&format!("| `{name}` |")));
        let Some(row) = row.or((name == "noop").then_some("")) else { panic!("{name} has no row") };
        let listed: Vec<_> =
            row.split('|').nth(2).unwrap_or_default().split('`').skip(1).step_by(2).collect();
        for field in schema["required"].as_array().unwrap().iter().filter_map(|field| field.as_str()) {
            assert!(
                matches!(field, "action" | "target_file") || listed.contains(&field),
                "{name} lacks {field}"
            );
        }
        for field in listed {
            assert!(schema["properties"].get(field.trim_end_matches('?')).is_some(), "{name} has no {field}");
        }
    }
}

#[test]
fn it_acts_only_inside_the_roots_of_the_user_or_the_client() {
    drive("roots", Vec::new());
}
