//! Runs a program in the shadow: for a limited time, with bounded output, without the user's secrets, and in a
//! sandbox where there is one.

mod environment;
mod process;
mod sandbox;

use std::cell::Cell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub(super) use environment::{find_program, scripts_of, withheld};
pub(super) use process::{Ending, Finished};
pub(super) use sandbox::Sandbox;

use super::settings::Settings;
use super::shadow::Shadow;
use crate::report::Refusal;
use crate::text::FilePath;
use crate::workspace::Snapshot;

pub(super) struct Runner<'a> {
    pub(super) shadow: Shadow,
    /// The reason, if there is none.
    pub(super) sandbox: Result<Sandbox, String>,
    pub(super) time_spent: Cell<Duration>,
    snapshot: &'a Snapshot,
    settings: &'a Settings,
}

/// A program to run.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Job {
    pub(super) words: Vec<OsString>,
    pub(super) variables: Vec<(OsString, OsString)>,
    /// The working folder, below the root.
    pub(super) folder: FilePath,
    /// The folders that are searched for programs before those of `PATH`.
    pub(super) program_folders: Vec<PathBuf>,
    /// Where it has to be shorter than the user's.
    pub(super) time_limit: Option<Duration>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, settings: &'a Settings) -> Result<Self, Refusal> {
        let sandbox = if settings.unconfined { Err("it is turned off".to_owned()) } else { Sandbox::find() };
        let shadow = Shadow::new(snapshot, sandbox.is_ok())?;
        Ok(Self { shadow, sandbox, time_spent: Cell::default(), snapshot, settings })
    }

    /// The root, as the programs see it.
    pub(super) fn root(&self) -> &Path {
        if self.sandbox.is_ok() { &self.shadow.root } else { &self.shadow.tree }
    }

    /// With paths in the project made relative, so that the text is the same from run to run.
    pub(super) fn without_root(&self, text: &str) -> String {
        text.replace(&self.root().join("").display().to_string(), "")
    }

    /// Refused only if it is cancelled.
    pub(super) fn run(&self, job: &Job) -> Result<Finished, Refusal> {
        self.snapshot.check_cancelled()?;
        let (started, folder) = (Instant::now(), self.root().join(job.folder.as_str()));
        let own_packages = folder.ancestors().take_while(|it| it.starts_with(self.root()));
        let programs: Vec<_> = job
            .program_folders
            .iter()
            .cloned()
            .chain(own_packages.map(|it| it.join("node_modules/.bin")))
            .collect();
        let mut words = job.words.clone();
        match words.first_mut() {
            // What is only mounted into the tree has to be the real one.
            Some(program) if Path::new(program).components().count() > 1 => {
                let relative = Path::new(job.folder.as_str()).join(&program);
                let base =
                    if self.shadow.tree.join(&relative).exists() { self.root() } else { &self.shadow.root };
                *program = base.join(relative).into();
            }
            // Windows starts no `.cmd` shim by its bare name.
            Some(program) if cfg!(windows) => {
                find_program(&program.to_string_lossy(), &programs)
                    .into_iter()
                    .for_each(|it| *program = it.into());
            }
            _ => {}
        }
        let wrapper =
            self.sandbox.iter().flat_map(|it| it.words(&self.shadow, &folder, &job.program_folders));
        let mut words = wrapper.chain(words);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(if self.sandbox.is_ok() { &self.shadow.scratch } else { &folder });
        command
            .env_clear()
            .envs(environment::in_shadow(self, &folder, programs))
            .envs(job.variables.iter().cloned());
        tracing::debug!("running {:?}", job.words);
        let timeout = job.time_limit.map_or(self.settings.timeout, |it| it.min(self.settings.timeout));
        let mut finished = process::run(command, timeout, &|| self.snapshot.check_cancelled().is_err());
        if self.sandbox.is_err() {
            process::end_strays(self.shadow.folder());
        }
        self.time_spent.set(self.time_spent.get() + started.elapsed());
        self.snapshot.check_cancelled()?;
        finished.output = self.without_root(&finished.output);
        Ok(finished)
    }
}

impl Job {
    pub(super) fn new(program: impl Into<OsString>) -> Self {
        Self { words: vec![program.into()], ..Self::default() }
    }

    /// A user's command. It goes through the shell only if it uses the shell's syntax.
    pub(super) fn of_line(line: &str) -> Self {
        Self::of_line_on(line, cfg!(windows))
    }

    pub(super) fn in_shell(line: &str) -> Self {
        if cfg!(windows) { Self::new("cmd").with(["/C", line]) } else { Self::new("sh").with(["-c", line]) }
    }

    fn of_line_on(line: &str, is_windows: bool) -> Self {
        let words = split(line, is_windows)
            .filter(|_| !line.contains(['&', '|', ';', '<', '>', '$', '`', '*', '\n']));
        let Some(words) = words else { return Self::in_shell(line) };
        let settings: Vec<_> = words.iter().map_while(|it| it.split_once('=')).collect();
        let job = Self::default().with(&words[settings.len()..]);
        settings.into_iter().fold(job, |job, (name, value)| job.setting(name, value))
    }

    pub(super) fn with(mut self, words: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.words.extend(words.into_iter().map(Into::into));
        self
    }

    pub(super) fn setting(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// What the job sets a variable to, or else what the user has.
    pub(super) fn variable(&self, name: &str) -> OsString {
        let own = self.variables.iter().rfind(|it| it.0 == name).map(|it| it.1.clone());
        own.or_else(|| std::env::var_os(name)).unwrap_or_default()
    }

    /// In the real project and with no sandbox, so only for a package manager that is asked about it, or works for it.
    pub(super) fn run_in_project(
        &self,
        snapshot: &Snapshot,
        settings: &Settings,
    ) -> Result<Finished, Refusal> {
        let mut command = Command::new(self.words.first().cloned().unwrap_or_default());
        command.args(self.words.iter().skip(1)).current_dir(snapshot.root().join(self.folder.as_str()));
        command
            .env_clear()
            .envs(environment::inherited(&settings.passed_variables))
            .envs(self.variables.iter().cloned());
        let finished = process::run(command, settings.timeout, &|| snapshot.check_cancelled().is_err());
        snapshot.check_cancelled().map(|()| finished)
    }
}

/// `None` if a quote is not closed. On Windows a backslash parts folders, and escapes nothing.
pub(super) fn split(line: &str, is_windows: bool) -> Option<Vec<String>> {
    const STAND_IN: &str = "\u{e000}";
    let words = shlex::split(&if is_windows { line.replace('\\', STAND_IN) } else { line.to_owned() })?;
    Some(words.iter().map(|it| it.replace(STAND_IN, "\\")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backslash_in_a_command_stays_on_windows_alone() {
        let line = r#".venv\Scripts\python.exe -m pytest "my tests\unit""#;
        let expected = Job::new(r".venv\Scripts\python.exe").with(["-m", "pytest", r"my tests\unit"]);
        assert_eq!(Job::of_line_on(line, true), expected);
        assert_eq!(Job::of_line_on(r"run a\ b", false), Job::new("run").with(["a b"]));
    }
}
