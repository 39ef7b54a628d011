//! Starts the `git` program, which knows the user's identity, hooks, keys and filters.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use super::Checkout;
use crate::report::{Code, Refusal};
use crate::secrets::Secrets;
use crate::text::last_characters;

/// For the repository around `folder`, also where a hook has started us with the variables of another.
pub(super) fn git_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        command.env_remove(name);
    }
    command.current_dir(folder);
    command
}

/// What it prints, without the last line end. `secrets` are kept out of a failure's message.
pub(super) fn output(command: &mut Command, input: &[u8], secrets: &[&String]) -> Result<String, Refusal> {
    // A file, since a pipe would have to be fed while the output is read.
    let started = tempfile::tempfile().and_then(|mut file| {
        file.write_all(input).and_then(|()| file.rewind())?;
        command.stdin(file).output()
    });
    let output = started.map_err(|it| Refusal::new(Code::InvalidCall, format!("cannot start git: {it}")))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned());
    }
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let said = Secrets::of_environment()
        .masked(&secrets.iter().fold(said, |said, it| said.replace(*it, "[secret]")));
    Err(Refusal::new(Code::GitFailed, format!("git has failed: {}", last_characters(said.trim(), 2000))))
}

impl Checkout {
    pub(crate) fn git(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        input: &[u8],
    ) -> Result<String, Refusal> {
        output(git_in(&self.top).args(arguments), input, &[])
    }

    /// Adds to a failure that one of these hooks may be its cause, which git does not say.
    pub(crate) fn blaming_hooks(&self, refusal: Refusal, hooks: &[&str]) -> Refusal {
        let folder = self.hooks_folder().unwrap_or_default();
        match hooks.iter().find(|it| folder.join(it).is_file()) {
            Some(hook) => Refusal {
                message: format!("{} (the {hook} hook may have refused)", refusal.message),
                ..refusal
            },
            None => refusal,
        }
    }

    pub(super) fn hooks_folder(&self) -> Result<std::path::PathBuf, Refusal> {
        Ok(self.top.join(self.git(["rev-parse", "--git-path", "hooks"], b"")?))
    }
}
