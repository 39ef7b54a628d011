//! Which script of which package runs the tests of a JavaScript or TypeScript file.

use super::{Lack, Runner, Suite, name_in};
use crate::text::{FilePath, mentions};
use crate::verify::child::Job;
use crate::verify::packages::Package;
use crate::verify::tools::{Bench, folders_above};

const SCRIPTS: [&str; 3] = ["test", "test:unit", "test:run"];

/// The root of its workspace, if that runs tests, or else the nearest package that does.
pub(super) fn home_of(bench: &Bench<'_>, path: &FilePath) -> FilePath {
    let is_workspace = |it: &Package| {
        !it.manifest["workspaces"].is_null()
            || bench.programs.snapshot().is_file(&it.folder.join("pnpm-workspace.yaml"))
    };
    let packages: Vec<_> =
        folders_above(path).map(|it| bench.package(&it)).filter(|it| !it.manifest.is_null()).collect();
    let outermost_workspace = packages.iter().rfind(|it| script_of(it).is_some() && is_workspace(it));
    let nearest = || packages.iter().find(|it| script_of(it).is_some() || bare_runner(bench, it).is_some());
    let home = outermost_workspace.or_else(nearest).or(packages.first());
    home.map(|it| it.folder.clone()).unwrap_or_default()
}

pub(super) fn detect(bench: &Bench<'_>, folder: FilePath, files: Vec<FilePath>) -> Result<Suite, Lack> {
    let (package, has_tests) = (bench.package(&folder), !files.is_empty());
    let scripted = script_of(&package)
        .and_then(|it| Some((format!("the {it} script"), package.job(bench.programs, it)?)));
    let (name, job) = match (scripted, bare_runner(bench, &package)) {
        (Some(scripted), _) => scripted,
        (_, Some(name)) if bench.package_program(&folder, name).is_some() => {
            (name.to_owned(), Job::new(name))
        }
        (_, Some(name)) => {
            return Err(Lack { reason: format!("{name} is not installed; run `npm install`"), has_tests });
        }
        _ if uses_node_test(bench, &files) => ("node --test".to_owned(), Job::new("node").with(["--test"])),
        _ if has_tests => {
            let reason =
                "there is no `test` script, and no runner is set up; name one with `--test-cmd`".to_owned();
            return Err(Lack { reason, has_tests });
        }
        _ => {
            return Err(Lack {
                reason: "the project has no JavaScript or TypeScript tests".to_owned(),
                has_tests,
            });
        }
    };
    Ok(Suite { name: name_in(&name, &folder), job: Job { folder, ..job }, runner: Runner::Script, files })
}

pub(super) fn uses_node_test(bench: &Bench<'_>, files: &[FilePath]) -> bool {
    let mut texts = files.iter().filter(|it| it.is_typescript()).filter_map(|it| bench.text(it));
    texts.any(|it| mentions(&it, "node:test"))
}

fn script_of(package: &Package) -> Option<&'static str> {
    // That is what `npm init` writes.
    SCRIPTS.into_iter().find(|name| package.script(name).is_some_and(|it| !it.contains("no test specified")))
}

fn bare_runner(bench: &Bench<'_>, package: &Package) -> Option<&'static str> {
    let has_settings = |name: &str| {
        let mut files = ["js", "mjs", "cjs", "ts", "mts", "json"]
            .iter()
            .map(|it| package.folder.join(&format!("{name}.config.{it}")));
        files.any(|it| bench.programs.snapshot().is_file(&it))
    };
    ["vitest", "jest", "mocha"].into_iter().find(|it| package.depends_on(it) || has_settings(it))
}
