//! Which runner a Python project has: pytest, Django's, or unittest.

use super::{Lack, Runner, Suite, name_in};
use crate::report::Refusal;
use crate::text::{FilePath, mentions};
use crate::verify::child::Job;
use crate::verify::settings::Settings;
use crate::verify::tools::{Bench, folders_above};

/// `files` hold the tests of the project in `folder`. `projects` are the folders of all that have tests.
pub(super) fn detect(
    bench: &Bench<'_>,
    settings: &Settings,
    folder: FilePath,
    files: Vec<FilePath>,
    projects: &[FilePath],
) -> Result<Result<Suite, Lack>, Refusal> {
    let lack = |reason: String| Ok(Err(Lack { reason, has_tests: !files.is_empty() }));
    let Some(python) = bench.python(&folder)? else {
        return lack("no Python interpreter was found to run tests with".to_owned());
    };
    let is_used = |word| files.iter().any(|it| bench.text(it).is_some_and(|text| mentions(&text, word)));
    let has_pytest_files =
        |it: FilePath| bench.has_pytest_settings(&it) || bench.text(&it.join("conftest.py")).is_some();
    let wants_pytest = || folders_above(&folder.join("any")).any(has_pytest_files) || is_used("pytest");
    let has_only_cases = || {
        let has_function =
            |text: String| text.lines().any(|it| it.trim_start_matches("async ").starts_with("def test"));
        !is_used("pytest")
            && !files.iter().filter_map(|it| bench.text(it)).any(has_function)
            && is_used("unittest")
    };
    let job = Job { folder: folder.clone(), ..Job::new(&python.program) };
    let (runner, name, job) = match () {
        () if bench.has_django(&folder) && !(python.has_pytest && wants_pytest()) && !is_used("pytest") => {
            (Runner::Django, "manage.py test", job.with(["manage.py", "test", "--noinput"]))
        }
        () if python.has_pytest => {
            let inner = projects.iter().filter_map(|it| it.below(&folder)).filter(|it| !it.is_empty());
            let job = job
                .with(["-m", "pytest", "-p", "resect_pytest"])
                .with(inner.map(|it| format!("--ignore={it}")));
            (Runner::Pytest, "pytest", job.with(&settings.pytest_arguments))
        }
        () if files.is_empty() => return lack("the project has no Python tests".to_owned()),
        () if has_only_cases() => (Runner::Unittest, "unittest", job.with(["-m", "unittest"])),
        () => {
            return lack(format!(
                "pytest is not installed; run `{} -m pip install pytest`",
                python.program.display()
            ));
        }
    };
    Ok(Ok(Suite { name: name_in(name, &folder), job, runner, files }))
}

/// The suite's job, with the test files among its arguments where it needs them.
pub(super) fn with_files(suite: &Suite, only: &[FilePath]) -> Job {
    let files = match suite.runner {
        Runner::Unittest if only.is_empty() => &suite.files,
        Runner::Unittest | Runner::Pytest => only,
        _ => &[],
    };
    suite.job.clone().with(files.iter().filter_map(|it| it.below(&suite.job.folder)))
}
