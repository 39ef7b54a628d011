//! A long day of typing, branch switches, and a system that runs out of watches.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::client::{Client, full_editor};
use crate::landing::faults::SHIM;
use crate::scripted::{Reply, Server};
use crate::support::{Project, run};

const PIECES: [&str; 12] =
    ["total", " = ", "1", "\n", "\r\n", "\r", "é", "🙂", "def f(a):\n    ", "(", "\t", "\u{2028}"];

fn position(client: &Client, text: &str, at: usize) -> Value {
    let before = text[..at].replace("\r\n", "\n");
    let line = before.rsplit(['\n', '\r']).next().unwrap();
    json!({"line": before.matches(['\n', '\r']).count(), "character": line.chars().map(|it| client.width(it)).sum::<usize>()})
}

fn resident_kibibytes(client: &Client) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", client.pid())).unwrap();
    status.split("RssAnon:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn ten_thousand_edits_keep_the_buffer_in_step_and_memory_level() {
    for (encoding, seed) in [("utf-8", 1), ("utf-16", 2), ("utf-32", 3)] {
        let project = Project::new([("a.py", "")]);
        let mut client = Client::with(&project, |it| {
            it["capabilities"]["general"] = json!({"positionEncodings": [encoding]})
        });
        let (mut chance, mut text, mut memory) =
            (TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]), String::new(), Vec::new());
        let mut below = |bound: usize| chance.next_u32() as usize % bound;
        client.open("a.py", "");
        for version in 2..=10_001 {
            // No position lies inside a character, or between CR and LF.
            let snapped = |at| {
                let at = text.floor_char_boundary(at);
                at - usize::from(text[..at].ends_with('\r') && text[at..].starts_with('\n'))
            };
            let start = snapped(below(text.len() + 1));
            let (end, piece) =
                (snapped(start + below(2 + text.len() / 60)).max(start), PIECES[below(PIECES.len())]);
            let range =
                json!({"start": position(&client, &text, start), "end": position(&client, &text, end)});
            let document = json!({"uri": client.uri("a.py"), "version": version});
            client.notify(
                "textDocument/didChange",
                json!({"textDocument": document, "contentChanges": [{"range": range, "text": piece}]}),
            );
            text.replace_range(start..end, piece);

            if version % 20 == 0 {
                let id = client.send(
                    "textDocument/rename",
                    json!({"textDocument": document, "position": range["start"], "newName": "b"}),
                );
                (0..below(2)).for_each(|_| client.notify("$/cancelRequest", json!({"id": id})));
            }
            if version % 100 == 1 {
                let params = json!({"textDocument": document, "range": range, "context": {"diagnostics": [], "only": ["refactor.rewrite.ai"]}});
                let seen = &client.request("textDocument/codeAction", params)[0]["command"]["arguments"][0]["fingerprint"];
                assert_eq!(
                    *seen,
                    format!("{:x}", xxh3_64(text.as_bytes())),
                    "{encoding}, version {version}: {text:?}"
                );
                memory.push(resident_kibibytes(&client));
            }
        }
        assert!(memory[99] < memory[20] + 8192, "{memory:?}");
        let bugs: Vec<_> = client.messages().into_iter().filter(|it| it.contains("please report")).collect();
        assert!(bugs.is_empty(), "{bugs:#?}");
    }
}

/// On `main`, 2,000 files use `total` on their first line. On `other`, one more does, and all on their second.
fn two_branches() -> Project {
    let project = Project::new([("a.py", "total = 1\n")]).committed();
    project.git(&["branch", "other"]);
    for (branch, files, lead) in [("other", 2001, "\n"), ("main", 2000, "")] {
        project.git(&["checkout", "--quiet", branch]);
        (0..files).for_each(|it| {
            project.write(&format!("p{}/m{it}.py", it % 20), format!("{lead}from a import total\n"))
        });
        project.commit(branch);
    }
    project
}

/// How many files the edit changes on each of their first two lines.
fn lines_edited(edit: &Value) -> [usize; 2] {
    let changes = edit["documentChanges"].as_array().unwrap();
    [0, 1].map(|line| changes.iter().filter(|it| it["edits"][0]["range"]["start"]["line"] == line).count())
}

#[test]
fn a_branch_switch_never_leads_to_a_stale_edit_with_or_without_watches() {
    let project = two_branches();
    for watches in ["1000", "5"] {
        // The model takes as long to answer as the switch does.
        let mut switch = project.command("git");
        switch.args(["checkout", "--quiet", "other"]);
        let step = json!({"action": "rename_symbol", "target_file": "a.py", "old_name": "total", "new_name": "amount"});
        let model = Server::new(std::iter::once_with(move || {
            run(&mut switch, "");
            Reply::planning("", step)
        }));
        let mut command = project.resect(&["lsp", "--base-url", &model.url]);
        let mut client = Client::started(
            &project,
            command.env("LD_PRELOAD", &*SHIM).env("FAULT", "watches").env("FAULT_AT", watches),
        );
        client.request("initialize", full_editor(&project.root()));
        let rename = |client: &mut Client| {
            let params = json!({"textDocument": {"uri": client.uri("a.py")}, "position": {"line": 0, "character": 0}, "newName": "amount"});
            lines_edited(&client.request("textDocument/rename", params))
        };
        assert_eq!(rename(&mut client), [2001, 0]);

        let report = client.request(
            "workspace/executeCommand",
            json!({"command": "resect.ai", "arguments": ["name the total better"]}),
        );
        assert!(
            report["refusal"]["message"].as_str().is_some_and(|it| it.contains("changed in the meantime")),
            "{:#}",
            report["refusal"]
        );
        assert_eq!(rename(&mut client), [1, 2001]);
        project.git(&["checkout", "--quiet", "main"]);
        assert_eq!(rename(&mut client), [2001, 0]);
    }
}

#[test]
fn after_a_message_that_is_too_large_no_open_buffer_is_trusted_until_it_is_opened_again() {
    let project = Project::new([("a.py", "total = 1\n")]);
    let mut client = Client::new(&project);
    client.open("a.py", "total = 1\n");
    client.send_raw(format!("Content-Length: {}\r\n\r\n{}", 65 << 20, " ".repeat(65 << 20)));
    client.assert_told("the limit of 64 MiB");
    assert_eq!(client.rename("a.py", "total", "amount")["documentChanges"], json!([]));
    client.assert_told("open it again");
    client.open("a.py", "total = 2\n");
    assert_eq!(client.renamed("a.py", "total", "amount")["a.py"], "amount = 2\n");
}
