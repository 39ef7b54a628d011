//! The environment variables of a child, and where it finds programs.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Runner;
use crate::secrets;

/// These lead back to the real repository, to the user's desktop, or into a run of tests that is not ours.
const DROPPED_STARTS: [&str; 8] =
    ["GIT_", "RESECT_", "COVERAGE_", "COV_CORE_", "NODE_TEST_", "DBUS_", "OLDPWD", "FORCE_COLOR"];
/// A shorter one is a placeholder, and may be a part of any value.
const SHORTEST_TOKEN: usize = 12;

const FIXED: [(&str, &str); 9] = [
    // Compiled code is keyed by time and length, which both versions of a file may share.
    ("PYTHONDONTWRITEBYTECODE", "1"),
    ("CI", "1"),
    // pnpm would install first, since the project's path differs.
    ("pnpm_config_verify_deps_before_run", "false"),
    ("npm_config_verify_deps_before_run", "false"),
    ("npm_config_update_notifier", "false"),
    // A result that is replayed from a cache runs no test.
    ("TURBO_FORCE", "true"),
    ("TURBO_DAEMON", "false"),
    ("NX_SKIP_NX_CACHE", "true"),
    ("NX_DAEMON", "false"),
];

/// Tools that keep programs in the user's cache, which the shadow replaces: the variable for that, and the folder.
const KEPT_CACHES: [(&str, &str); 2] =
    [("COREPACK_HOME", "node/corepack"), ("PLAYWRIGHT_BROWSERS_PATH", "ms-playwright")];

/// The user's variables, without secrets but those that are `passed`.
pub(super) fn inherited(passed: &[String]) -> Vec<(OsString, OsString)> {
    let is_kept = |(name, value): &(OsString, OsString)| {
        passed.iter().any(|it| **it == *name) || !is_dropped(name) && !is_secret(name, value)
    };
    env::vars_os().filter(is_kept).collect()
}

/// The names of the variables that [`inherited`] takes for secrets.
pub(in crate::verify) fn withheld(passed: &[String]) -> Vec<String> {
    let secret = env::vars_os().filter(|(name, value)| !is_dropped(name) && is_secret(name, value));
    secret.filter_map(|it| it.0.into_string().ok()).filter(|it| !passed.contains(it)).collect()
}

pub(super) fn in_shadow(
    runner: &Runner<'_>,
    folder: &Path,
    programs: Vec<PathBuf>,
) -> Vec<(OsString, OsString)> {
    let (scratch, mut variables) = (&runner.shadow.scratch, vec![("PYTHONHASHSEED".into(), "0".into())]);
    let cache = directories::BaseDirs::new().map(|it| it.cache_dir().to_owned()).unwrap_or_default();
    let kept = KEPT_CACHES.iter().map(|(name, folder)| (name, cache.join(folder))).filter(|it| it.1.is_dir());
    variables.extend(kept.map(|(name, folder)| (name.into(), folder.into())));
    variables.extend(inherited(&runner.settings.passed_variables));
    let own: [(&str, OsString); 6] = [
        ("PATH", env::join_paths(programs.into_iter().chain(search_path())).unwrap_or_default()),
        ("PWD", folder.into()),
        ("TMPDIR", scratch.join("tmp").into()),
        ("TEMP", scratch.join("tmp").into()),
        ("XDG_CACHE_HOME", scratch.join("cache").into()),
        ("npm_config_cache", scratch.join("cache/npm").into()),
    ];
    variables.extend(
        own.into_iter()
            .chain(FIXED.map(|(name, value)| (name, value.into())))
            .map(|(name, value)| (name.into(), value)),
    );
    // pnpm would install through the link to the real folder of this name, and so makes one of its own.
    let store = ["pnpm_config_virtual_store_dir", "npm_config_virtual_store_dir"]
        .into_iter()
        .filter(|_| runner.sandbox.is_err());
    variables.extend(store.map(|name| (name.into(), "node_modules/.pnpm-resect".into())));
    // Under another path hatch makes another environment, and would leave it in the user's home.
    variables
        .extend(runner.sandbox.is_err().then(|| ("HATCH_DATA_DIR".into(), scratch.join("hatch").into())));
    variables
}

/// The first program of this name in `folders`, or else on the `PATH`.
pub(in crate::verify) fn find_program(name: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    folders.iter().cloned().chain(search_path()).find_map(|it| program_in(&it, name, cfg!(windows)))
}

/// The folders in which a Python environment has its programs. conda has its interpreter in the top one on Windows.
pub(in crate::verify) fn scripts_of(prefix: &Path) -> Vec<PathBuf> {
    let (scripts, bin) = (prefix.join("Scripts"), prefix.join("bin"));
    if scripts.is_dir() && !bin.is_dir() { vec![scripts, prefix.to_owned()] } else { vec![bin] }
}

/// Without relative folders, which would find a project's own files.
pub(super) fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|it| it.is_absolute()).collect()
}

/// On Windows, npm puts a shell script of the bare name beside each shim, and that cannot be started.
fn program_in(folder: &Path, name: &str, is_windows: bool) -> Option<PathBuf> {
    let endings: &[&str] = if is_windows && !name.contains('.') { &[".exe", ".cmd", ".bat"] } else { &[""] };
    endings.iter().map(|it| folder.join(format!("{name}{it}"))).find(|it| it.is_file())
}

fn is_dropped(name: &OsString) -> bool {
    DROPPED_STARTS.iter().any(|it| name.to_string_lossy().to_uppercase().starts_with(it))
}

fn is_secret(name: &OsString, value: &OsString) -> bool {
    // Workflows often pass the token under a second name, or inside a URL.
    let (token, value) = (env::var("GITHUB_TOKEN").unwrap_or_default(), value.to_string_lossy());
    secrets::is_credential(&name.to_string_lossy(), &value)
        || token.len() >= SHORTEST_TOKEN && value.contains(&token)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_environment_and_a_shim_are_found_as_windows_lays_them_out() {
        let prefix = tempfile::tempdir().unwrap();
        let scripts = prefix.path().join("Scripts");
        std::fs::create_dir(&scripts).unwrap();
        ["python.exe", "vitest", "vitest.cmd"]
            .iter()
            .for_each(|it| std::fs::write(scripts.join(it), "").unwrap());
        assert_eq!(scripts_of(prefix.path())[0], scripts);
        let found = ["python", "vitest", "python3"].map(|it| program_in(&scripts, it, true));
        assert_eq!(found, [Some(scripts.join("python.exe")), Some(scripts.join("vitest.cmd")), None]);
    }
}
