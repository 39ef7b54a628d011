//! The oldest Python that a project says it supports.

use ruff_python_ast::PythonVersion;

use super::files::ProjectFiles;

const REQUIREMENTS: [(&str, &str); 4] = [
    ("pyproject.toml", "project.requires-python"),
    ("pyproject.toml", "tool.poetry.dependencies.python"),
    ("setup.cfg", "options.python-requires"),
    ("setup.py", "python_requires"),
];

pub(super) fn required(files: &ProjectFiles) -> Option<PythonVersion> {
    REQUIREMENTS.iter().find_map(|(file, key)| floor(files.text(file, key)?))
}

/// The version that a text such as `3.12.1`, `3.13t` or `3` starts with.
pub(super) fn leading(text: &str) -> Option<PythonVersion> {
    let mut numbers = text.trim_start().split(|it: char| !it.is_ascii_digit()).map(str::parse);
    Some(PythonVersion {
        major: numbers.next()?.ok()?,
        minor: numbers.next().and_then(Result::ok).unwrap_or(0),
    })
}

/// Of PEP 440's specifiers, and of Poetry's, which add `^`, `~` and alternatives. `>3.8` admits 3.8.1.
fn floor(requirement: &str) -> Option<PythonVersion> {
    let lower_bound = |clause: &str| leading(clause.trim().trim_start_matches(['>', '=', '~', '^']));
    requirement
        .split('|')
        .filter_map(|alternative| alternative.split(',').filter_map(lower_bound).max())
        .min()
}
