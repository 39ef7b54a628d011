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

pub(super) use environment::find_program;
pub(super) use process::{Ending, Finished};
pub(super) use sandbox::Sandbox;

use super::shadow::Shadow;
use crate::report::Refusal;
use crate::text::FilePath;
use crate::workspace::Snapshot;

pub(super) struct Runner<'a> {
    pub(super) shadow: Shadow,
    /// The reason, if there is none.
    pub(super) sandbox: Result<Sandbox, String>,
    /// The folders that are searched for programs before those of `PATH`.
    pub(super) program_folders: Vec<PathBuf>,
    pub(super) time_spent: Cell<Duration>,
    snapshot: &'a Snapshot,
    timeout: Duration,
}

/// A program to run.
#[derive(Clone, Default)]
pub(super) struct Job {
    pub(super) words: Vec<OsString>,
    pub(super) variables: Vec<(OsString, OsString)>,
    /// The working folder, below the root.
    pub(super) folder: FilePath,
    /// Where it has to be shorter than the user's.
    pub(super) time_limit: Option<Duration>,
}

impl<'a> Runner<'a> {
    pub(super) fn new(
        snapshot: &'a Snapshot,
        timeout: Duration,
        is_unconfined: bool,
    ) -> Result<Self, Refusal> {
        let sandbox = if is_unconfined { Err("it is turned off".to_owned()) } else { Sandbox::find() };
        let shadow = Shadow::new(snapshot, sandbox.is_ok())?;
        Ok(Self {
            shadow,
            sandbox,
            program_folders: Vec::new(),
            time_spent: Cell::default(),
            snapshot,
            timeout,
        })
    }

    /// The root, as the programs see it.
    pub(super) fn root(&self) -> &Path {
        if self.sandbox.is_ok() { &self.shadow.root } else { &self.shadow.tree }
    }

    pub(super) fn timeout(&self) -> Duration {
        self.timeout
    }

    /// With paths in the project made relative, so that the text is the same from run to run.
    pub(super) fn without_root(&self, text: &str) -> String {
        text.replace(&self.root().join("").display().to_string(), "")
    }

    /// Refused only if it is cancelled.
    pub(super) fn run(&self, job: &Job) -> Result<Finished, Refusal> {
        self.snapshot.check_cancelled()?;
        let (started, folder) = (Instant::now(), self.root().join(job.folder.as_str()));
        let mut words = job.words.clone();
        // An environment is not in the tree, so `.venv/bin/pytest` has to be the real one.
        if let Some(program) = words.first_mut().filter(|it| Path::new(it).components().count() > 1) {
            let relative = Path::new(job.folder.as_str()).join(&program);
            let base =
                if self.shadow.tree.join(&relative).exists() { self.root() } else { &self.shadow.root };
            *program = base.join(relative).into();
        }
        let wrapper =
            self.sandbox.iter().flat_map(|it| it.words(&self.shadow, &folder, &self.program_folders));
        let mut words = wrapper.chain(words);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(if self.sandbox.is_ok() { &self.shadow.scratch } else { &folder });
        command.env_clear().envs(environment::variables(self, &folder)).envs(job.variables.iter().cloned());
        tracing::debug!("running {:?}", job.words);
        let mut finished =
            process::run(command, job.time_limit.map_or(self.timeout, |it| it.min(self.timeout)), &|| {
                self.snapshot.check_cancelled().is_err()
            });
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
        let words =
            shlex::split(line).filter(|_| !line.contains(['&', '|', ';', '<', '>', '$', '`', '*', '\n']));
        let Some(words) = words else {
            return if cfg!(windows) {
                Self::new("cmd").with(["/C", line])
            } else {
                Self::new("sh").with(["-c", line])
            };
        };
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
}
