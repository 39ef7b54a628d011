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
    let root_of = |(package, folder): (String, String)| match package.as_str() {
        "" => Some(folder),
        package => folder.strip_suffix(&format!("/{}", package.replace('.', "/"))).map(str::to_owned),
    };
    package_dirs(files).into_iter().filter_map(root_of).chain(others).collect()
}

/// Packages by their dotted names, each with its folder. The empty name has the folder of all others.
pub(super) fn package_dirs(files: &ProjectFiles) -> Vec<(String, String)> {
    let lines = files.text("setup.cfg", "options.package-dir").unwrap_or_default().split(['\n', ',']);
    let setuptools = (files.pairs("pyproject.toml", "tool.setuptools.package-dir"))
        .chain(lines.filter_map(|line| line.split_once('=')))
        .chain(files.pairs("setup.py", "package_dir"));
    // Hatch maps the other way round: from a folder to its path in the wheel.
    let hatch = ["sources", "force-include", "targets.wheel.sources", "targets.wheel.force-include"]
        .into_iter()
        .flat_map(|key| files.pairs("pyproject.toml", &format!("tool.hatch.build.{key}")).collect::<Vec<_>>())
        .map(|(folder, package)| (package, folder));
    let poetry = files.get("pyproject.toml", "tool.poetry.packages").and_then(Value::as_array);
    let poetry = poetry.into_iter().flatten().filter_map(|package| {
        let field = |key: &str| package.get(key).and_then(Value::as_str);
        let (name, to) = (field("include")?, field("to")?);
        Some((format!("{to}/{name}"), format!("{}/{name}", field("from").unwrap_or("."))))
    });
    let all = setuptools.chain(hatch).map(|(package, folder)| (package.to_owned(), folder.to_owned()));
    let tidy = |(package, folder): (String, String)| {
        (package.trim().trim_matches('/').replace('/', "."), folder.trim().trim_end_matches('/').to_owned())
    };
    all.chain(poetry).map(tidy).collect()
}
