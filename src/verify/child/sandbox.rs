//! bubblewrap: the shadow takes the project's place, all else is read-only, and there is no network.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::environment::{find_program, search_path};
use super::process;
use crate::verify::shadow::Shadow;
use crate::workspace::RealPath;

const ISOLATION: [&str; 11] = [
    "--ro-bind",
    "/",
    "/",
    "--dev",
    "/dev",
    "--proc",
    "/proc",
    "--unshare-all",
    "--die-with-parent",
    "--cap-drop",
    "ALL",
];

pub(in crate::verify) struct Sandbox {
    pub(in crate::verify) program: PathBuf,
}

impl Sandbox {
    /// Many containers and some distributions forbid what it needs, so it is tried first.
    pub(super) fn find() -> Result<Self, String> {
        let program = find_program("bwrap", &[]).ok_or("bubblewrap is not installed")?;
        let mut trial = Command::new(&program);
        trial.args(ISOLATION).arg("true");
        let finished = process::run(trial, Duration::from_secs(10), &|| false);
        match finished.succeeded() {
            true => Ok(Self { program }),
            false => Err(format!("bubblewrap does not work here ({})", finished.output.trim())),
        }
    }

    /// What goes before a command, which runs in `folder` and takes programs from `program_folders`.
    pub(super) fn words(&self, shadow: &Shadow, folder: &Path, program_folders: &[PathBuf]) -> Vec<OsString> {
        let mut words: Vec<OsString> =
            [self.program.clone().into()].into_iter().chain(ISOLATION.map(Into::into)).collect();
        let mut add = |option: &str, paths: &[&Path]| {
            words.push(option.into());
            words.extend(paths.iter().map(Into::into));
        };
        // Some tests write to `/tmp` by name. It can be replaced only if nothing there is needed.
        let borrowed = shadow.borrowed.iter().filter_map(|it| it.0.real().ok());
        let mut needed =
            borrowed.chain(search_path()).chain(program_folders.iter().cloned()).chain([shadow.root.clone()]);
        if !needed.any(|it| it.starts_with("/tmp")) {
            add("--tmpfs", &[Path::new("/tmp")]);
        }
        add("--bind", &[&shadow.tree, &shadow.root]);
        add("--bind", &[&shadow.scratch, &shadow.scratch]);
        shadow.borrowed.iter().for_each(|(real, place)| add("--ro-bind", &[real, &shadow.root.join(place)]));
        add("--chdir", &[folder]);
        add("--new-session", &[]);
        add("--", &[]);
        words
    }
}
