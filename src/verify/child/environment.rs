//! The environment variables of a child, and where it finds programs.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Runner;

/// A variable with one of these in its name is taken for a secret.
const SECRET_WORDS: [&str; 7] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "AUTH"];
/// These lead back to the real repository, to the user's desktop, or into a measurement that is not ours.
const DROPPED_STARTS: [&str; 7] =
    ["GIT_", "RESECT_", "COVERAGE_", "COV_CORE_", "DBUS_", "OLDPWD", "FORCE_COLOR"];
/// A shorter one is a placeholder, and may be a part of any value.
const SHORTEST_TOKEN: usize = 12;

pub(super) fn variables(runner: &Runner<'_>, folder: &Path) -> Vec<(OsString, OsString)> {
    let is_kept = |name: &OsString| {
        let name = name.to_string_lossy().to_uppercase();
        !SECRET_WORDS.iter().any(|it| name.contains(it))
            && !DROPPED_STARTS.iter().any(|it| name.starts_with(it))
    };
    let own_packages = folder.ancestors().take_while(|it| it.starts_with(runner.root()));
    let programs = own_packages.map(|it| it.join("node_modules/.bin")).chain(runner.program_folders.clone());
    let (scratch, mut variables) = (&runner.shadow.scratch, vec![("PYTHONHASHSEED".into(), "0".into())]);
    // Workflows often pass the token under a second name, or inside a URL.
    let token = env::var("GITHUB_TOKEN").ok().filter(|it| it.len() >= SHORTEST_TOKEN);
    let holds_token =
        |value: &OsString| token.as_ref().is_some_and(|it| value.to_string_lossy().contains(it));
    variables.extend(env::vars_os().filter(|(name, value)| is_kept(name) && !holds_token(value)));
    let own: [(&str, OsString); 9] = [
        ("PATH", env::join_paths(programs.chain(search_path())).unwrap_or_default()),
        ("PWD", folder.into()),
        ("TMPDIR", scratch.join("tmp").into()),
        ("TEMP", scratch.join("tmp").into()),
        ("XDG_CACHE_HOME", scratch.join("cache").into()),
        ("npm_config_cache", scratch.join("cache/npm").into()),
        // Compiled code is keyed by time and length, which both versions of a file may share.
        ("PYTHONDONTWRITEBYTECODE", "1".into()),
        ("NO_COLOR", "1".into()),
        ("CI", "1".into()),
    ];
    variables.extend(own.map(|(name, value)| (name.into(), value)));
    variables
}

/// The first program of this name in `folders`, or else on the `PATH`.
pub(in crate::verify) fn find_program(name: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    let names: &[String] =
        if cfg!(windows) { &[format!("{name}.exe"), format!("{name}.cmd")] } else { &[name.to_owned()] };
    let folders = folders.iter().cloned().chain(search_path());
    folders.flat_map(|folder| names.iter().map(move |it| folder.join(it))).find(|it| it.is_file())
}

/// Without relative folders, which would find a project's own files.
pub(super) fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|it| it.is_absolute()).collect()
}
