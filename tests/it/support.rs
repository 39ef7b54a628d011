//! Temporary projects, and the programs that run in them.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// The content of each file, by its path from the root.
pub(crate) type Files = BTreeMap<String, Vec<u8>>;

/// A project in a temporary folder, with a cache of its own beside it.
pub(crate) struct Project {
    folder: TempDir,
}

/// A program that has ended.
#[derive(Debug)]
pub(crate) struct Run {
    /// `None` if a signal ended it.
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Project {
    pub(crate) fn new(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[u8]>)>) -> Self {
        let project = Self { folder: TempDir::new().unwrap() };
        fs::create_dir(project.root()).unwrap();
        fs::create_dir(project.scratch()).unwrap();
        files.into_iter().for_each(|(path, content)| project.write(path.as_ref(), content));
        project
    }

    pub(crate) fn root(&self) -> PathBuf {
        self.folder.path().join("project")
    }

    /// Beside the root. It is resect's temporary folder.
    pub(crate) fn scratch(&self) -> PathBuf {
        self.folder.path().join("scratch")
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn files(&self) -> Files {
        files_below(&self.root())
    }

    /// `program`, to be run in the root without the settings of whoever runs the tests.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for name in [
            "RESECT_LOG",
            "RESECT_MAX_WORKERS",
            "RESECT_SEARCH_LIMIT",
            "RESECT_TIMEOUT",
            "RESECT_API_TYPE",
            "RESECT_API_KEY",
            "RESECT_MODEL",
            "RESECT_PASS_ENV",
            "OPENAI_BASE_URL",
            "ANTHROPIC_BASE_URL",
            "GITHUB_TOKEN",
            "GITHUB_REPOSITORY",
            "GIT_DIR",
            "GIT_INDEX_FILE",
            "PYTEST_ADDOPTS",
            "PYTHONPATH",
            "VIRTUAL_ENV",
            "CONDA_PREFIX",
            "NO_COLOR",
            "CLICOLOR_FORCE",
        ] {
            command.env_remove(name);
        }
        command.current_dir(self.root()).env("RESECT_CACHE_DIR", self.folder.path().join("cache"));
        // No URL, so that a test which names no model of its own cannot reach the user's.
        command.env("RESECT_BASE_URL", "unset").env("GIT_CONFIG_GLOBAL", "/dev/null");
        command.env("GITHUB_API_URL", "unset").env("GITHUB_SERVER_URL", "unset");
        command
    }

    /// Makes it a repository whose one commit holds all its files.
    pub(crate) fn committed(self) -> Self {
        self.git(&["init", "--quiet", "--initial-branch=main"]);
        self.git(&["config", "user.name", "Ada"]);
        self.git(&["config", "user.email", "ada@example.com"]);
        self.commit("Start");
        self
    }

    pub(crate) fn commit(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--message", message]);
    }

    #[track_caller]
    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        let run = run(self.command("git").args(arguments), "");
        assert_eq!(run.status, Some(0), "{run:#?}");
        run.stdout.trim_end().to_owned()
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Replaces a text that has to be there.
    #[track_caller]
    pub(crate) fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old}");
        self.write(path, text.replace(old, new));
    }

    /// A new bare repository at `remotes/acme/shop.git` beside the root, with the branch `main`.
    pub(crate) fn with_remote(self) -> Self {
        self.git(&["clone", "--quiet", "--bare", ".", "../remotes/acme/shop.git"]);
        self.git(&["remote", "add", "origin", "../remotes/acme/shop.git"]);
        self
    }

    #[track_caller]
    pub(crate) fn remote_git(&self, arguments: &[&str]) -> String {
        self.git(&[&["-C", "../remotes/acme/shop.git"], arguments].concat())
    }

    /// `resect` with the words of `line`.
    pub(crate) fn call(&self, line: &str) -> Run {
        run(self.resect(&[]).args(shlex::split(line).unwrap()), "")
    }

    pub(crate) fn resect(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_resect"));
        command.args(arguments).env("TMPDIR", self.scratch());
        command
    }

    /// `resect apply -` with `flags`.
    pub(crate) fn apply(&self, plan: &str, flags: &[&str]) -> Run {
        run(self.resect(&["apply", "-"]).args(flags), plan)
    }
}

impl Run {
    /// Asserts its exit status, and that one of its streams holds `text`.
    #[track_caller]
    pub(crate) fn ended(&self, status: i32, text: &str) -> &Self {
        assert!(
            self.status == Some(status) && (self.stdout.contains(text) || self.stderr.contains(text)),
            "{self:#?}"
        );
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}

pub(crate) fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
    let Output { status, stdout, stderr } = output(command, input);
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Run { status: status.code(), stdout, stderr }
}

pub(crate) fn output(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = child.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    // A program that rejects its arguments may end before it reads.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    child.wait_with_output().unwrap()
}

/// The `PATH` of someone who has installed this build.
pub(crate) fn path_with_resect() -> String {
    let folder = Path::new(env!("CARGO_BIN_EXE_resect")).parent().unwrap();
    format!("{}:{}", folder.display(), std::env::var("PATH").unwrap())
}

/// The JSON Schema of a step, for each action.
pub(crate) fn action_schemas() -> &'static [Value] {
    resect::plan::Plan::schema()["properties"]["instructions"]["items"]["anyOf"].as_array().unwrap()
}

/// A path in this repository.
pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What `scripts/test` has installed.
pub(crate) fn tool(path: &str) -> PathBuf {
    let path = repository(".tools").join(path);
    assert!(path.exists(), "{} is missing; run scripts/test", path.display());
    path
}

pub(crate) fn files_below(root: &Path) -> Files {
    let entries = ignore::WalkBuilder::new(root).standard_filters(false).build().map(Result::unwrap);
    let name = |path: &Path| path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
    entries
        .filter(|it| it.path().is_file())
        .map(|it| (name(it.path()), fs::read(it.path()).unwrap()))
        .collect()
}
