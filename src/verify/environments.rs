//! Finds the Python environment that a project's own tools would use, also where they keep it outside the project.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::child::{Job, find_program};
use super::settings::Settings;
use super::tools::folders_above;
use crate::atoms::Programs;
use crate::report::Refusal;
use crate::text::FilePath;
use crate::workspace::ENVIRONMENT_MARKERS;

pub(super) const UV_VARIABLE: &str = "UV_PROJECT_ENVIRONMENT";

/// A file and a text in it that show a manager to be in use, and the command that prints its environment.
const MANAGERS: [(&str, &str, &str); 7] = [
    ("poetry.lock", "", "poetry env info --path"),
    ("pyproject.toml", "[tool.poetry", "poetry env info --path"),
    ("Pipfile", "", "pipenv --venv"),
    ("pyproject.toml", "[tool.hatch.envs.test", "hatch env find test"),
    ("hatch.toml", "[envs.test", "hatch env find test"),
    ("pyproject.toml", "[tool.hatch", "hatch env find"),
    ("hatch.toml", "", "hatch env find"),
];

/// One that is the project's own outranks one that is only active, which may be another project's.
pub(super) fn find(
    programs: &Programs,
    settings: &Settings,
    project: &FilePath,
) -> Result<Option<PathBuf>, Refusal> {
    let (snapshot, known) = (programs.snapshot(), programs.python.environment().prefix.clone());
    for folder in folders_above(&project.join("any")) {
        let real = snapshot.root().join(folder.as_str());
        let text = |name| fs::read_to_string(real.join(name)).ok();
        let of_uv =
            env::var_os(UV_VARIABLE).filter(|_| real.join("pyproject.toml").exists()).map(|it| real.join(it));
        // pdm notes the path of the interpreter.
        let of_pdm =
            text(".pdm-python").and_then(|it| Some(real.join(it.trim()).parent()?.parent()?.to_owned()));
        let in_root = known.clone().filter(|it| folder.is_empty() && it.starts_with(&real));
        let mut candidates = of_uv.into_iter().chain(of_pdm).chain(in_root).chain(local(&real));
        if let Some(prefix) = candidates.find(|it| is_environment(it)) {
            return Ok(Some(prefix));
        }
        let mut commands: Vec<_> = MANAGERS
            .iter()
            .filter(|(file, sign, _)| text(file).is_some_and(|it| it.contains(sign)))
            .map(|it| it.2)
            .collect();
        commands.dedup();
        for mut words in commands.into_iter().map(str::split_whitespace) {
            let Some(program) = words.next().and_then(|it| find_program(it, &[])) else { continue };
            let job = Job { folder: folder.clone(), ..Job::new(program).with(words) };
            let printed = job.run_in_project(snapshot, settings)?.output;
            if let Some(prefix) =
                printed.lines().map(|it| real.join(it.trim())).rfind(|it| is_environment(it))
            {
                return Ok(Some(prefix));
            }
        }
    }
    Ok(known)
}

/// One that lies in `folder`.
pub(super) fn local(folder: &Path) -> Option<PathBuf> {
    [".venv", "venv", "env", ".env"].iter().map(|it| folder.join(it)).find(|it| is_environment(it))
}

fn is_environment(folder: &Path) -> bool {
    ENVIRONMENT_MARKERS.iter().any(|it| folder.join(it).exists())
}
