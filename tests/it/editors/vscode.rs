//! VS Code, as code-server in Chromium, with the packaged extension beside the built-in TypeScript support.

use serde_json::json;

use super::{editor, home, pictures};
use crate::scripted::{Reply, Server};
use crate::support::{repository, run, tool};
use crate::verify::typescript::with_vitest;

const BILLS: &str = "export class Bill {
  pay(): number {
    return 1;
  }

  note(): string {
    return \"due\";
  }
}

export class Loan {
  pay(): number {
    return 2;
  }
}
";

const DESK: &str = "import { Bill } from \"./bills.js\";

export function close(item: any): number {
  return new Bill().pay() + item.pay();
}
";

/// What `python.mjs` works on, beside the TypeScript.
const PYTHON: [(&str, &str); 15] = [
    (".gitignore", "node_modules\n.venv\n"),
    ("plain/__init__.py", ""),
    ("plain/tax.py", "RATE = 1\n"),
    ("plain/till.py", "from plain.tax import RATE\n\nprint(RATE)\n"),
    ("plain/notes.py", "size = 1\n"),
    ("plain/sums.py", "def add_up(items):\n    return sum(items) + 1\n"),
    ("plain/report.py", "from plain.sums import add_up\n\n\"🙂\".upper(), print(add_up([]))\n"),
    ("plain/pen.py", super::DRAWING),
    ("shop/__init__.py", ""),
    ("shop/fees.py", "FEE = 2\n"),
    (
        "shop/plugins.py",
        "from importlib import import_module\n\nfrom shop.fees import FEE\n\n\ndef load(name):\n    return import_module(f\"shop.{name}\"), FEE\n",
    ),
    ("shop/bills.py", super::BILLS),
    ("shop/desk.py", super::DESK),
    ("tests/test_desk.py", super::TEST_DESK),
    ("pyproject.toml", ""),
];

#[test]
fn the_extension_prompts_previews_and_verifies() {
    let step = json!({"action": "rename_symbol", "target_file": "src/cart.ts", "old_name": "untested", "new_name": "shout"});
    let replies =
        [Reply::planning("Name the shouting", step)].into_iter().chain(std::iter::repeat(Reply(None)));
    let (model, intruder) = (Server::new(replies), Server::new([]));
    let own =
        json!({"resect.baseUrl": intruder.url, "resect.serverPath": "/bin/false", "resect.verify": true})
            .to_string();
    let typescript = [("src/bills.ts", BILLS), ("src/desk.ts", DESK), (".vscode/settings.json", &own)];
    let project = with_vitest(&[&typescript[..], &PYTHON].concat());
    std::os::unix::fs::symlink(tool("python"), project.root().join(".venv")).unwrap();
    let project = project.committed();

    // As in a fresh clone.
    std::fs::remove_dir_all(repository("editors/vscode/out")).ok();
    let mut vsce = project.command("npx");
    vsce.args(["--no", "--", "vsce", "package", "--out", "resect.vsix"])
        .current_dir(repository("editors/vscode"));
    run(&mut vsce, "").ended(0, "extension.js");

    let mut node = editor(&project, "node");
    let ended = run(
        node.arg(repository("editors/vscode/test/run.mjs"))
            .arg(home(&project))
            .arg(pictures())
            .arg(&model.url),
        "",
    );
    assert_eq!(ended.status, Some(0), "{}\n{}", ended.stdout, ended.stderr);
    assert_eq!(model.requests()[0].headers["authorization"], "Bearer sk-kept-secret");
    assert!(intruder.requests().is_empty());
}
