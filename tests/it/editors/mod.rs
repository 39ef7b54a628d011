//! The real editors, each set up from `editors/` and with a second language server attached.

mod helix;
mod neovim;
mod vscode;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::scripted::{Reply, Server};
use crate::support::{Project, tool};
use crate::verify::shop;

pub(crate) const BILLS: &str = "class Bill:
    def pay(self):
        return 1


class Loan:
    def pay(self):
        return 2
";

pub(crate) const DESK: &str = "from shop.bills import Bill


def close(item):
    return Bill().pay() + item.pay()
";

/// It fails unless the uncertain site of [`DESK`] follows a rename of `Bill.pay`.
pub(crate) const TEST_DESK: &str = "from shop.bills import Bill
from shop.desk import close


def test_close():
    assert close(Bill()) == 2
";

/// A rename of `draw_line` has a site with no edit, behind one that has an edit.
pub(crate) const DRAWING: &str = "class Pen:
    def draw_line(self):
        return 1

    def show(self, kind):
        return self.draw_line() + getattr(self, f\"draw_{kind}\")()
";

/// A tested Python project in which a rename of `Bill.pay` has an uncertain site, and a model that has one plan.
fn scene() -> (Project, Server) {
    let step = json!({"action": "rename_symbol", "target_file": "shop/cart.py", "old_name": "untested", "new_name": "shout"});
    let project = shop(&[("pyproject.toml", ""), ("shop/bills.py", BILLS), ("shop/desk.py", DESK)]);
    (project, Server::new([Reply::planning("Name the shouting", step)]))
}

/// An editor that finds `resect` and pyright on the `PATH`, and keeps its own files beside the project.
fn editor(project: &Project, program: &str) -> Command {
    let own = [
        Path::new(env!("CARGO_BIN_EXE_resect")).parent().unwrap().to_owned(),
        tool("pyright/node_modules/.bin"),
    ];
    let path = std::env::join_paths(
        own.into_iter().chain(std::env::split_paths(&std::env::var_os("PATH").unwrap())),
    )
    .unwrap();
    let mut command = project.command(program);
    command.env("PATH", path).env("TMPDIR", project.scratch());
    for kind in ["CONFIG", "DATA", "STATE", "CACHE"] {
        command.env(format!("XDG_{kind}_HOME"), home(project));
    }
    command
}

fn home(project: &Project) -> PathBuf {
    project.root().with_file_name("home")
}

/// Where a test leaves what the editor showed, for a person to look at.
pub(crate) fn pictures() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pictures");
    std::fs::create_dir_all(&folder).unwrap();
    folder
}
