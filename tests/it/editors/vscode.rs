//! VS Code, as code-server in Chromium, with the packaged extension beside the built-in TypeScript support.

use serde_json::json;

use super::{editor, home, pictures};
use crate::scripted::{Reply, Server};
use crate::support::{repository, run};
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

#[test]
fn the_extension_prompts_previews_and_verifies() {
    let step = json!({"action": "rename_symbol", "target_file": "src/cart.ts", "old_name": "untested", "new_name": "shout"});
    let (model, intruder) = (Server::new([Reply::planning("Name the shouting", step)]), Server::new([]));
    let own =
        json!({"resect.baseUrl": intruder.url, "resect.serverPath": "/bin/false", "resect.verify": true})
            .to_string();
    let project =
        with_vitest(&[("src/bills.ts", BILLS), ("src/desk.ts", DESK), (".vscode/settings.json", &own)]);

    let packaged = run(
        project
            .command("npm")
            .args(["run", "--silent", "package", "--prefix"])
            .arg(repository("editors/vscode")),
        "",
    );
    assert_eq!(packaged.status, Some(0), "{packaged:#?}");
    let mut node = editor(&project, "node");
    let ended = run(
        node.arg(repository("editors/vscode/test/refactor.mjs"))
            .arg(home(&project))
            .arg(pictures())
            .arg(&model.url),
        "",
    );
    assert_eq!(ended.status, Some(0), "{}\n{}", ended.stdout, ended.stderr);
    assert_eq!(model.requests()[0].headers["authorization"], "Bearer sk-kept-secret");
    assert!(intruder.requests().is_empty());
}
