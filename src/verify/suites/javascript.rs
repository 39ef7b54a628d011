//! vitest and jest. Both report in jest's JSON, and give coverage in Istanbul's.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Outcome, Run, Runner, Suite, Test, selection};
use crate::report::Refusal;
use crate::text::FilePath;
use crate::verify::child::Job;
use crate::verify::tools::Bench;

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Results {
    test_results: Vec<FileResults>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileResults {
    name: String,
    status: String,
    #[serde(default)]
    message: String,
    assertion_results: Vec<Assertion>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Assertion {
    full_name: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

/// The root's suite, or else that of each package that has one.
pub(super) fn detect(
    bench: &Bench<'_>,
    project: &[FilePath],
    files: &[FilePath],
) -> Vec<Result<Suite, String>> {
    let of_package = |folder: FilePath| {
        let manifest = manifest(bench, &folder);
        let script = manifest["scripts"]["test"].as_str().map(Job::of_line);
        let depends_on =
            |name: &str| ["devDependencies", "dependencies"].iter().any(|it| manifest[it][name].is_string());
        let has_settings = |name: &str| {
            project
                .iter()
                .filter_map(|it| it.below(&folder))
                .any(|it| it.starts_with(&format!("{name}.config.")))
        };
        let named = ["vitest", "jest"].into_iter().find(|it| depends_on(it) || has_settings(it));
        let job = script.filter(|it| runner_of(it).is_some()).or(named.map(Job::new))?;
        let (runner, name, _) = runner_of(&job)?;
        let files = files.iter().filter(|it| it.below(&folder).is_some()).cloned().collect();
        Some(match bench.package_program(&folder, name) {
            Some(_) => Ok(Suite {
                name: format!("{name} {folder}").trim_end().to_owned(),
                job: Job { folder, ..job },
                runner,
                files,
            }),
            None => Err(format!("{name} is not installed; run `npm install`")),
        })
    };
    let packages = project.iter().filter(|it| it.file_name() == "package.json").filter_map(FilePath::parent);
    let suites: Vec<_> = of_package(FilePath::default())
        .map_or_else(|| packages.filter_map(of_package).collect(), |it| vec![it]);
    match suites.is_empty() {
        true => {
            vec![Err("neither vitest nor jest is set up; name another runner with `--test-cmd`".to_owned())]
        }
        false => suites,
    }
}

/// `None` unless the command, or the script of `package.json` that it runs, is vitest or jest alone.
pub(super) fn of_command(bench: &Bench<'_>, given: &Job, files: Vec<FilePath>) -> Option<Suite> {
    let words: Vec<_> = given.words.iter().filter_map(|it| it.to_str()).collect();
    let job = match words[..] {
        ["npm" | "pnpm" | "yarn", "run", script, ref rest @ ..]
        | ["npm" | "pnpm" | "yarn", script @ "test", ref rest @ ..] => {
            let line = manifest(bench, &FilePath::default())["scripts"][script].as_str()?.to_owned();
            Job::of_line(&line).with(rest.iter().filter(|it| **it != "--"))
        }
        _ => given.clone(),
    };
    let (runner, name, _) = runner_of(&job)?;
    Some(Suite { name: name.to_owned(), job, runner, files })
}

pub(super) fn run(
    suite: &Suite,
    bench: &Bench<'_>,
    measured: &[&FilePath],
    only: Option<&[FilePath]>,
) -> Result<Run, Refusal> {
    let (runner, folder, output) = (&bench.runner, &suite.job.folder, bench.runner.shadow.fresh_folder()?);
    let measured = measured.iter().filter(|it| it.is_typescript()).filter_map(|it| it.below(folder));
    let patterns: Vec<_> = measured.map(|it| it.replace(['[', ']', '(', ')', '{', '}'], "?")).collect();
    let measuring = match suite.runner {
        _ if patterns.is_empty() => Ok(Vec::new()),
        Runner::Jest => Ok(jest_coverage(&output, &patterns)),
        _ => vitest_coverage(bench, folder, &output, &patterns),
    };
    let reporting: &[&str] = if suite.runner == Runner::Jest {
        &["--json", "--ci", "--bail=0"]
    } else {
        &["--run", "--reporter=json", "--bail=0"]
    };
    let job = suite.job.clone().with(only.unwrap_or_default().iter().filter_map(|it| it.below(folder)));
    let job = job.with(reporting).with([format!("--outputFile={}", output.join("results.json").display())]);
    let mut run = Run::new(runner.run(&job.with(measuring.clone().unwrap_or_default()))?);

    for file in read::<Results>(&output.join("results.json")).unwrap_or_default().test_results {
        add_results(&mut run, file, &|it| runner.without_root(it));
    }
    let counts: Option<std::collections::BTreeMap<String, _>> =
        read(&output.join("coverage/coverage-final.json"));
    run.counts = counts
        .map(|all| all.into_iter().map(|(path, counts)| (runner.without_root(&path), counts)).collect());
    run.unmeasured = run
        .counts
        .is_none()
        .then(|| measuring.err().unwrap_or_else(|| format!("{} gave no coverage", suite.name)));
    let arguments = runner_of(&suite.job).map(|it| it.2).unwrap_or_default();
    let files: Vec<_> = suite.files.iter().filter_map(|it| it.below(folder)).collect();
    run.narrowing = selection::narrowing(&arguments, &files);
    Ok(run)
}

fn add_results(run: &mut Run, file: FileResults, relative: &dyn Fn(&str) -> String) {
    let name = relative(&file.name);
    let brief = |text: &str| {
        let plain = relative(&anstream::adapter::strip_str(text).to_string());
        plain
            .lines()
            .map(str::trim)
            .filter(|it| !it.is_empty() && !it.contains("node_modules"))
            .take(6)
            .collect::<Vec<_>>()
            .join("\n")
    };
    if file.status == "failed" && file.assertion_results.iter().all(|it| it.status != "failed") {
        run.tests.insert(name.clone(), Test { outcome: Outcome::Failed, message: brief(&file.message) });
    }
    for assertion in file.assertion_results {
        let outcome = match assertion.status.as_str() {
            "passed" => Outcome::Passed,
            "failed" => Outcome::Failed,
            _ => Outcome::Skipped,
        };
        // Two tests may have one title.
        let first = format!("{name}::{}", assertion.full_name.trim());
        let mut ids = std::iter::once(first.clone()).chain((2..).map(|it| format!("{first} ({it})")));
        let id = ids.find(|it| !run.tests.contains_key(it)).unwrap_or_default();
        run.tests.insert(
            id,
            Test { outcome, message: brief(&assertion.failure_messages.unwrap_or_default().concat()) },
        );
    }
}

fn jest_coverage(output: &Path, patterns: &[String]) -> Vec<String> {
    let fixed =
        ["--coverage", "--coverageReporters=json", "--coverageThreshold={}", "--coverageProvider=babel"]
            .map(str::to_owned);
    let files = patterns.iter().map(|it| format!("--collectCoverageFrom={it}"));
    fixed
        .into_iter()
        .chain([format!("--coverageDirectory={}", output.join("coverage").display())])
        .chain(files)
        .collect()
}

pub(super) fn vitest_provider(bench: &Bench<'_>, folder: &FilePath) -> Result<&'static str, String> {
    let provider = ["istanbul", "v8"]
        .into_iter()
        .find(|it| bench.installed(folder, &format!("@vitest/coverage-{it}")).is_some());
    provider
        .ok_or("vitest cannot measure coverage; run `npm install --save-dev @vitest/coverage-v8`".to_owned())
}

fn vitest_coverage(
    bench: &Bench<'_>,
    folder: &FilePath,
    output: &Path,
    patterns: &[String],
) -> Result<Vec<String>, String> {
    let provider = vitest_provider(bench, folder)?;
    let thresholds = ["lines", "functions", "branches", "statements"].map(|it| format!("thresholds.{it}=0"));
    let fixed = [
        "enabled".to_owned(),
        "reportOnFailure".to_owned(),
        "reporter=json".to_owned(),
        format!("provider={provider}"),
        format!("reportsDirectory={}", output.join("coverage").display()),
    ];
    let files = patterns.iter().map(|it| format!("include={it}"));
    Ok(fixed.into_iter().chain(thresholds).chain(files).map(|it| format!("--coverage.{it}")).collect())
}

/// The runner that a command starts, its name, and the arguments after it.
fn runner_of(job: &Job) -> Option<(Runner, &'static str, Vec<String>)> {
    let words: Vec<_> = job.words.iter().map(|it| it.to_string_lossy().into_owned()).collect();
    words.iter().enumerate().filter(|it| !it.1.contains(' ')).find_map(|(index, word)| {
        let (runner, name) = match FilePath::new(word).stem() {
            "vitest" => (Runner::Vitest, "vitest"),
            "jest" => (Runner::Jest, "jest"),
            _ => return None,
        };
        Some((runner, name, words[index + 1..].to_vec()))
    })
}

fn manifest(bench: &Bench<'_>, folder: &FilePath) -> Value {
    bench.text(&folder.join("package.json")).and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default()
}

fn read<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}
