//! The place where the project's code runs: the shadow, and the interpreters and tools that the project uses.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Deserialize;

use super::change::serves_tests;
use super::child::{Finished, Job, Runner, find_program, scripts_of};
use super::environments;
use super::packages::Package;
use super::settings::Settings;
use crate::atoms::Programs;
use crate::report::Refusal;
use crate::text::FilePath;

const SURVEY: &str = include_str!("probes/survey.py");

/// Each file that can hold pytest's settings, with what shows that it does.
const PYTEST_SETTINGS: [(&str, &str); 5] = [
    ("pytest.ini", ""),
    ("pytest.toml", ""),
    ("pyproject.toml", "[tool.pytest"),
    ("tox.ini", "[pytest]"),
    ("setup.cfg", "[tool:pytest]"),
];

pub(super) struct Bench<'a> {
    pub(super) runner: Runner<'a>,
    pub(super) programs: &'a Programs,
    pub(super) settings: &'a Settings,
    /// By the folder of a project.
    prefixes: RefCell<BTreeMap<FilePath, Option<PathBuf>>>,
    pythons: RefCell<BTreeMap<FilePath, Option<Rc<Python>>>>,
    /// For a folder, that of the Python project that it is in.
    projects: RefCell<BTreeMap<FilePath, FilePath>>,
}

#[derive(Deserialize)]
pub(super) struct Python {
    #[serde(skip)]
    pub(super) program: PathBuf,
    pub(super) version: String,
    pub(super) has_pytest: bool,
}

/// From the inside out, up to the root.
pub(super) fn folders_above(path: &FilePath) -> impl Iterator<Item = FilePath> + use<> {
    std::iter::successors(path.parent(), FilePath::parent)
}

impl<'a> Bench<'a> {
    pub(super) fn new(programs: &'a Programs, settings: &'a Settings) -> Result<Self, Refusal> {
        let (prefixes, pythons, projects) = Default::default();
        Ok(Self {
            runner: Runner::new(programs.snapshot(), settings)?,
            programs,
            settings,
            prefixes,
            pythons,
            projects,
        })
    }

    /// The folder from which the tests of a Python file are run.
    pub(super) fn python_project_of(&self, path: &FilePath) -> FilePath {
        let (snapshot, root) = (self.programs.snapshot(), FilePath::default());
        let has_runner = |it: &FilePath| self.has_pytest_settings(it) || self.has_django(it);
        let is_project = |folder: &FilePath| {
            let is_packaged = ["pyproject.toml", "setup.py", "requirements.txt"]
                .iter()
                .any(|it| snapshot.is_file(&folder.join(it)));
            let has_environment = environments::local(&snapshot.root().join(folder.as_str())).is_some();
            // A project among the tests is their data.
            !serves_tests(&folder.join("any"))
                && (has_runner(folder) || has_environment || is_packaged && !has_runner(&root))
        };
        let find = || folders_above(path).find(is_project).unwrap_or_default();
        self.projects.borrow_mut().entry(path.parent().unwrap_or_default()).or_insert_with(find).clone()
    }

    pub(super) fn has_pytest_settings(&self, folder: &FilePath) -> bool {
        PYTEST_SETTINGS
            .iter()
            .any(|(file, sign)| self.text(&folder.join(file)).is_some_and(|it| it.contains(sign)))
    }

    pub(super) fn has_django(&self, folder: &FilePath) -> bool {
        self.text(&folder.join("manage.py")).is_some_and(|it| it.contains("django"))
    }

    /// That of the project in `folder`. `None` if there is none that starts.
    pub(super) fn python(&self, folder: &FilePath) -> Result<Option<Rc<Python>>, Refusal> {
        if let Some(known) = self.pythons.borrow().get(folder) {
            return Ok(known.clone());
        }
        let python = self.survey(folder)?.map(Rc::new);
        self.pythons.borrow_mut().insert(folder.clone(), python.clone());
        Ok(python)
    }

    /// With the Python environment of its folder, as `activate` would set it.
    pub(super) fn activated(&self, mut job: Job) -> Result<Job, Refusal> {
        let (prefix, is_confined) = (self.prefix(&job.folder)?, self.runner.sandbox.is_ok());
        if prefix.is_some() || is_confined {
            job = job.setting("UV_NO_SYNC", "1");
        }
        let Some(real) = prefix else { return Ok(job) };
        let prefix = if is_confined { real } else { self.runner.shadow.stand_in_for(&real)? };
        job.program_folders.extend(scripts_of(&prefix));
        if env::var_os(environments::UV_VARIABLE).is_some() {
            job = job.setting(environments::UV_VARIABLE, &prefix);
        }
        Ok(if prefix.join("pyvenv.cfg").exists() { job.setting("VIRTUAL_ENV", prefix) } else { job })
    }

    /// Activated, and with the copy's folders first on Python's path, ahead of any editable install of the original.
    pub(super) fn for_python(&self, job: Job, first: Option<&Path>) -> Result<Job, Refusal> {
        let (runner, snapshot, given) = (&self.runner, self.programs.snapshot(), job.variable("PYTHONPATH"));
        let in_copy = |it: PathBuf| {
            it.strip_prefix(&runner.shadow.root).map_or(it.clone(), |it| runner.root().join(it))
        };
        let given = env::split_paths(&given).filter(|it| !it.as_os_str().is_empty()).map(in_copy);
        let source = Some(job.folder.join("src"))
            .filter(|it| snapshot.is_folder(it) && !snapshot.is_file(&it.join("__init__.py")));
        let roots = self
            .programs
            .python
            .environment()
            .roots
            .iter()
            .cloned()
            .chain(source)
            .chain([job.folder.clone()]);
        let folders = first
            .map(Path::to_owned)
            .into_iter()
            .chain(given)
            .chain(roots.map(|it| runner.root().join(it.as_str())));
        let path = env::join_paths(folders).unwrap_or_default();
        self.activated(job.setting("PYTHONPATH", path))
    }

    /// Runs a job that loads the project's Python code.
    pub(super) fn run(&self, job: Job) -> Result<Finished, Refusal> {
        self.runner.run(&self.for_python(job, None)?)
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

    /// A tool as `job` would find it.
    pub(super) fn program(&self, job: &Job, name: &str) -> Option<PathBuf> {
        self.package_program(&job.folder, name).or_else(|| find_program(name, &job.program_folders))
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

    /// As it is before the change.
    pub(super) fn package(&self, folder: &FilePath) -> Package {
        Package::in_folder(self.programs, folder)
    }

    /// The text of a file as it is before the change.
    pub(super) fn text(&self, path: &str) -> Option<String> {
        Some(self.programs.snapshot().read(&FilePath::new(path)).ok()?.text().to_owned())
    }

    fn prefix(&self, folder: &FilePath) -> Result<Option<PathBuf>, Refusal> {
        if let Some(known) = self.prefixes.borrow().get(folder) {
            return Ok(known.clone());
        }
        let prefix = environments::find(self.programs, self.settings, folder)?;
        self.prefixes.borrow_mut().insert(folder.clone(), prefix.clone());
        Ok(prefix)
    }

    fn survey(&self, folder: &FilePath) -> Result<Option<Python>, Refusal> {
        let own = self.prefix(folder)?.map(|it| scripts_of(&it)).unwrap_or_default();
        // An environment's `python` outranks the machine's `python3`.
        let found = ["python3", "python"].into_iter().filter_map(|it| find_program(it, &own));
        let Some(program) = found.min_by_key(|it| !own.iter().any(|folder| it.starts_with(folder))) else {
            return Ok(None);
        };
        let job = Job { folder: folder.clone(), ..self.script(&program, "survey.py", SURVEY)? };
        let finished = self.runner.run(&self.activated(job)?)?;
        let python = finished.output.lines().last().and_then(|it| serde_json::from_str::<Python>(it).ok());
        Ok(python.map(|it| Python { program, ..it }))
    }
}
