//! The project's environment is found wherever its manager keeps it, and no preview harms it.

use std::path::{Path, PathBuf};

use super::*;
use crate::support::files_below;

const MANIFEST: &str = "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.9'\n";

/// The tests pass only in an environment that [`fill`] has made theirs.
fn project(manifest: &str) -> Project {
    let project = shop(&[
        ("shop/__init__.py", "import only_here\n"),
        ("pyproject.toml", &[MANIFEST, manifest].concat()),
    ]);
    fs::remove_file(project.root().join(".venv")).unwrap();
    project
}

fn packages_of(prefix: &Path) -> PathBuf {
    fs::read_dir(prefix.join("lib")).unwrap().next().unwrap().unwrap().path().join("site-packages")
}

fn fill(prefix: &Path) {
    fs::write(packages_of(prefix).join("only_here.py"), "").unwrap();
    fs::write(packages_of(prefix).join("tools.pth"), packages_of(&tool("python")).to_str().unwrap()).unwrap();
}

fn environment_beside(project: &Project) -> PathBuf {
    let prefix = project.root().with_file_name("environment");
    run(project.command("python3").args(["-m", "venv", "--without-pip"]).arg(&prefix), "").ended(0, "");
    fill(&prefix);
    prefix
}

fn path_with(programs: &Path) -> String {
    format!("{}:{}", programs.display(), std::env::var("PATH").unwrap())
}

#[test]
fn that_of_poetry_is_found_in_its_cache() {
    let project = project("[tool.poetry]\npackage-mode = false\n");
    let (cache, poetry) = (project.root().with_file_name("poetry"), tool("managers/bin/poetry"));
    let programs = project.root().with_file_name("bin");
    fs::create_dir(&programs).and_then(|()| symlink(&poetry, programs.join("poetry"))).unwrap();
    let variables = [("POETRY_CACHE_DIR", cache.to_str().unwrap()), ("PATH", &path_with(&programs))];
    let mut command = project.command(poetry.to_str().unwrap());
    fill(Path::new(
        run(command.args(["run", "sh", "-c", "echo $VIRTUAL_ENV"]).envs(variables), "").stdout.trim(),
    ));
    for flags in [&[][..], &["--no-confine", "--test-cmd", "poetry run python -m pytest"]] {
        assert_verdict(
            &once(
                &project,
                &[&["verify-diff", "-"], flags].concat(),
                &diff(&project, &[HARMLESS]),
                &variables,
            ),
            "SAFE",
        );
    }
}

#[test]
fn that_of_pdm_is_found_by_its_note_also_without_a_python3() {
    let project = project("");
    let (prefix, interpreter) =
        (environment_beside(&project), fs::canonicalize(tool("python/bin/python")).unwrap());
    fs::remove_dir_all(prefix.join("bin")).and_then(|()| fs::create_dir(prefix.join("bin"))).unwrap();
    symlink(interpreter, prefix.join("bin/python")).unwrap();
    project.write(".pdm-python", prefix.join("bin/python").to_str().unwrap());
    edited(&project, &[HARMLESS], &[], "SAFE");
}

#[test]
fn uv_neither_by_itself_nor_when_told_to_installs_into_the_real_environment() {
    let project = project(
        "[build-system]\nrequires = ['uv_build>=0.14,<0.15']\nbuild-backend = 'uv_build'\n[tool.uv.build-backend]\nmodule-root = ''\n",
    );
    let prefix = environment_beside(&project);
    let variables = [
        ("UV_PROJECT_ENVIRONMENT", prefix.to_str().unwrap()),
        ("UV_OFFLINE", "1"),
        ("PATH", &path_with(&tool("managers/bin"))),
    ];
    let before = files_below(&prefix);
    for command in ["uv run python -m pytest", "uv sync && uv pip install -e . && python -m pytest"] {
        let arguments = ["verify-diff", "-", "--no-confine", "--test-cmd", command];
        assert_verdict(&once(&project, &arguments, &diff(&project, &[HARMLESS]), &variables), "SAFE");
        assert!(files_below(&prefix) == before, "{command} has changed the environment");
    }
}

#[test]
fn pnpm_leaves_the_real_packages_alone() {
    let project = Project::new([
        ("package.json", r#"{"scripts": {"lint": "linter"}, "devDependencies": {"linter": "file:linter"}}"#),
        ("linter/package.json", r#"{"name": "linter", "version": "1.0.0", "bin": "run.js"}"#),
        ("linter/run.js", "#!/usr/bin/env node\n"),
        ("pnpm-workspace.yaml", "offline: true\nverifyDepsBeforeRun: install\n"),
        ("cart.js", "export const one = () => 1;\n"),
    ]);
    let store = project.root().with_file_name("store");
    let variables =
        [("PATH", &*path_with(&tool("web/node_modules/.bin"))), ("XDG_DATA_HOME", store.to_str().unwrap())];
    run(project.command("sh").args(["-c", "pnpm install"]).envs(variables), "").ended(0, "");
    for command in ["pnpm lint", "pnpm install --force; pnpm lint"] {
        // It fails unless each file of the project is as it was.
        once(
            &project,
            &["rename", "cart.js", "one", "two", "--no-confine", "--test-cmd", command],
            "",
            &variables,
        );
    }
}
