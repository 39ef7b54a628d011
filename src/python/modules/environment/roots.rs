//! The folders that packaging, test and type-checking tools are told to import from.

use toml::Value;

use super::files::ProjectFiles;

/// Settings that list such folders.
const LISTS: [(&str, &str); 19] = [
    ("pyproject.toml", "tool.setuptools.packages.find.where"),
    ("setup.cfg", "options.packages.find.where"),
    ("pyproject.toml", "tool.hatch.build.sources"),
    ("pyproject.toml", "tool.hatch.build.targets.wheel.sources"),
    ("pyproject.toml", "tool.pdm.build.package-dir"),
    ("pyproject.toml", "tool.uv.build-backend.module-root"),
    ("pyproject.toml", "tool.maturin.python-source"),
    ("pytest.ini", "pytest.pythonpath"),
    ("pyproject.toml", "tool.pytest.pythonpath"),
    ("pyproject.toml", "tool.pytest.ini_options.pythonpath"),
    ("tox.ini", "pytest.pythonpath"),
    ("setup.cfg", "tool:pytest.pythonpath"),
    ("mypy.ini", "mypy.mypy_path"),
    (".mypy.ini", "mypy.mypy_path"),
    ("pyproject.toml", "tool.mypy.mypy_path"),
    ("setup.cfg", "mypy.mypy_path"),
    ("pyrightconfig.json", "extraPaths"),
    ("pyproject.toml", "tool.pyright.extraPaths"),
    ("pyproject.toml", "tool.basedpyright.extraPaths"),
];

/// As spelled there, packaging first.
pub(super) fn stated_by_tools(files: &ProjectFiles) -> Vec<String> {
    let hatch = ["tool.hatch.build.packages", "tool.hatch.build.targets.wheel.packages"];
    let hatch = hatch.into_iter().flat_map(|key| files.list("pyproject.toml", key));
    let poetry = files.get("pyproject.toml", "tool.poetry.packages").and_then(Value::as_array);
    let others = hatch
        .filter_map(|package| Some(package.trim_end_matches('/').rsplit_once('/')?.0))
        .chain(poetry.into_iter().flatten().filter_map(|package| package.get("from")?.as_str()))
        .chain(LISTS.iter().flat_map(|(file, key)| files.list(file, key)))
        .map(|folder| folder.replace("$MYPY_CONFIG_FILE_DIR", "."));
    package_dirs(files).into_iter().chain(others).collect()
}

/// setuptools maps packages to folders, and the empty name to the folder of all others.
fn package_dirs(files: &ProjectFiles) -> Vec<String> {
    let table = files.get("pyproject.toml", "tool.setuptools.package-dir").and_then(Value::as_table);
    let lines = files.text("setup.cfg", "options.package-dir").unwrap_or_default().split(['\n', ',']);
    let literals = files.setup_argument("package_dir");
    let pairs = (table
        .into_iter()
        .flatten()
        .filter_map(|(package, folder)| Some((package.as_str(), folder.as_str()?))))
    .chain(lines.filter_map(|line| line.split_once('=')))
    .chain(literals.as_chunks().0.iter().map(|[package, folder]| (package.as_str(), folder.as_str())));
    let root_of = |(package, folder): (&str, &str)| match package.trim() {
        "" => Some(folder.trim().to_owned()),
        package => folder
            .trim()
            .trim_end_matches('/')
            .strip_suffix(&format!("/{}", package.replace('.', "/")))
            .map(str::to_owned),
    };
    pairs.filter_map(root_of).collect()
}
