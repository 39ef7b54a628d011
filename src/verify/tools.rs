//! The place where the project's code runs: the shadow, and the interpreter and tools that the project uses.

use std::cell::OnceCell;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::child::{Job, Runner, find_program};
use super::settings::Settings;
use crate::atoms::Programs;
use crate::report::Refusal;
use crate::text::FilePath;

const SURVEY: &str = include_str!("probes/survey.py");

pub(super) struct Bench<'a> {
    pub(super) runner: Runner<'a>,
    programs: &'a Programs,
    /// Folders below the root from which Python imports the project's modules.
    import_roots: Vec<FilePath>,
    python: OnceCell<Option<Python>>,
}

#[derive(Deserialize)]
pub(super) struct Python {
    #[serde(skip)]
    pub(super) program: PathBuf,
    pub(super) version: String,
    /// Those of the tools that it can import.
    pub(super) modules: Vec<String>,
}

impl<'a> Bench<'a> {
    pub(super) fn new(programs: &'a Programs, settings: &Settings) -> Result<Self, Refusal> {
        let environment = programs.python.environment();
        let mut runner = Runner::new(programs.snapshot(), settings.timeout, settings.unconfined)?;
        let scripts = if cfg!(windows) { "Scripts" } else { "bin" };
        runner.program_folders.extend(environment.prefix.iter().map(|it| it.join(scripts)));
        let source = Some(FilePath::new("src")).filter(|it| {
            programs.snapshot().is_folder(it) && !programs.snapshot().is_file(&it.join("__init__.py"))
        });
        let import_roots =
            environment.roots.iter().cloned().chain(source).chain([FilePath::default()]).collect();
        Ok(Self { runner, programs, import_roots, python: OnceCell::new() })
    }

    /// `None` if there is none that starts.
    pub(super) fn python(&self) -> Result<Option<&Python>, Refusal> {
        if self.python.get().is_none() {
            self.python.set(self.survey()?).ok();
        }
        Ok(self.python.get().and_then(Option::as_ref))
    }

    /// Puts the copy's folders first on Python's path, ahead of any editable install of the original.
    pub(super) fn with_python_path(&self, job: Job, first: Option<&Path>) -> Job {
        let (runner, given) = (&self.runner, env::var_os("PYTHONPATH").unwrap_or_default());
        let in_copy = |it: PathBuf| {
            it.strip_prefix(&runner.shadow.root).map_or(it.clone(), |it| runner.root().join(it))
        };
        let given = env::split_paths(&given).filter(|it| !it.as_os_str().is_empty()).map(in_copy);
        let own = self.import_roots.iter().map(|it| runner.root().join(it.as_str()));
        let folders = first.map(Path::to_owned).into_iter().chain(given).chain(own);
        job.setting("PYTHONPATH", env::join_paths(folders).unwrap_or_default())
    }

    /// Runs one of our own scripts. A module of the project cannot hide one that it needs: its folder comes first.
    pub(super) fn script(
        &self,
        program: impl Into<OsString>,
        name: &str,
        text: &str,
    ) -> Result<Job, Refusal> {
        Ok(Job::new(program).with([self.runner.shadow.provide(&format!("scripts/{name}"), text)?]))
    }

    /// A tool of the project's environment, or else of the machine.
    pub(super) fn program(&self, name: &str) -> Option<PathBuf> {
        self.package_program(&FilePath::default(), name)
            .or_else(|| find_program(name, &self.runner.program_folders))
    }

    /// A program of an npm package that is installed for `folder`, as the children see it.
    pub(super) fn package_program(&self, folder: &FilePath, name: &str) -> Option<PathBuf> {
        let name = if cfg!(windows) { format!("{name}.cmd") } else { name.to_owned() };
        let real = self.installed(folder, &format!(".bin/{name}"))?;
        Some(
            real.strip_prefix(&self.runner.shadow.root)
                .map_or(real.clone(), |it| self.runner.root().join(it)),
        )
    }

    /// What Node would find under this name in a `node_modules`.
    pub(super) fn installed(&self, folder: &FilePath, name: &str) -> Option<PathBuf> {
        let start = self.runner.shadow.root.join(folder.as_str());
        start.ancestors().map(|it| it.join("node_modules").join(name)).find(|it| it.exists())
    }

    /// The text of a file as it is before the change.
    pub(super) fn text(&self, path: &str) -> Option<String> {
        Some(self.programs.snapshot().read(&FilePath::new(path)).ok()?.text().to_owned())
    }

    fn survey(&self) -> Result<Option<Python>, Refusal> {
        let folders = &self.runner.program_folders;
        let Some(program) = find_program("python3", folders).or_else(|| find_program("python", folders))
        else {
            return Ok(None);
        };
        let finished = self.runner.run(&self.script(&program, "survey.py", SURVEY)?)?;
        let python = finished.output.lines().last().and_then(|it| serde_json::from_str::<Python>(it).ok());
        Ok(python.map(|it| Python { program, ..it }))
    }
}

impl Python {
    pub(super) fn has(&self, module: &str) -> bool {
        self.modules.iter().any(|it| it == module)
    }

    pub(super) fn install(&self, package: &str) -> String {
        format!("`{} -m pip install {package}`", self.program.display())
    }
}
