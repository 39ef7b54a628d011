//! Installs the locked packages into a fresh clone, so that its tests can run.

use super::child::{Job, find_program};
use super::settings::{Options, Settings};
use super::{Progress, change};
use crate::report::Refusal;
use crate::secrets::Secrets;
use crate::text::FilePath;
use crate::workspace::Snapshot;

/// Each lock file, with the command that installs what it lists, and nothing newer.
const INSTALLERS: [(&str, &str); 7] = [
    ("pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
    ("yarn.lock", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun install --frozen-lockfile"),
    ("package-lock.json", "npm ci --no-audit --no-fund"),
    ("uv.lock", "uv sync --frozen"),
    ("poetry.lock", "poetry install --no-interaction"),
    ("pdm.lock", "pdm sync"),
];

/// Each keeps an installer from another environment than the clone's own.
const IN_CLONE: [(&str, &str); 4] = [
    ("UV_PROJECT_ENVIRONMENT", ".venv"),
    ("POETRY_VIRTUALENVS_IN_PROJECT", "true"),
    ("PDM_IGNORE_ACTIVE_VENV", "1"),
    ("VIRTUAL_ENV", ""),
];

/// It writes to the project, so that must be ours. Answers what went wrong.
pub(crate) fn install_locked(
    clone: &Snapshot,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Vec<String>, Refusal> {
    let (settings, mut warnings) = (Settings::new(clone, options, None)?, Vec::new());
    let files = clone.files_below(&FilePath::default());
    // Deeper down lie examples, and the data of tests.
    for path in files.iter().filter(|it| it.matches('/').count() <= 2 && !change::serves_tests(it)) {
        let Some((_, line)) = INSTALLERS.iter().find(|it| it.0 == path.file_name()) else { continue };
        let mut words = line.split(' ');
        let Some(program) = words.next().and_then(|it| find_program(it, &[])) else {
            warnings.push(format!(
                "the packages of {path} are not installed, since there is no program for `{line}`"
            ));
            continue;
        };
        progress(&format!("installing the packages of {path}"));
        let job = Job { folder: path.parent().unwrap_or_default(), ..Job::new(program).with(words) };
        let finished = IN_CLONE
            .iter()
            .fold(job, |job, (name, value)| job.setting(name, value))
            .run_in_project(clone, &settings)?;
        warnings.extend((!finished.succeeded()).then(|| {
            format!("`{line}` has failed: {}", Secrets::of_environment().masked(&finished.summary()))
        }));
    }
    Ok(warnings)
}
