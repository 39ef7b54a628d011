//! Settings as projects write them.

use std::fs;

use tempfile::TempDir;

use super::*;
use crate::report::Code;
use crate::workspace::{Cancel, Workspace};

/// A path that ends in `/` is a folder. `$ROOT` in a text is the project's root.
fn project(files: &[(&str, &str)]) -> TempDir {
    let root = TempDir::new_in(std::env::temp_dir().canonicalize().unwrap()).unwrap();
    for (path, text) in files {
        fs::create_dir_all(root.path().join(path.rsplit_once('/').map_or("", |it| it.0))).unwrap();
        if !path.ends_with('/') {
            fs::write(root.path().join(path), text.replace("$ROOT", root.path().to_str().unwrap())).unwrap();
        }
    }
    root
}

fn read(files: &[(&str, &str)]) -> Environment {
    Environment::read(&SettingsReader::new(project(files).path(), &Default::default()), &[])
}

fn names(paths: &[FilePath]) -> Vec<&str> {
    paths.iter().map(FilePath::as_str).collect()
}

#[test]
fn the_version_is_the_floor_of_the_requirement() {
    for (file, text, expected) in [
        ("pyproject.toml", "[project]\nrequires-python = '>= 3.9.2, <4'", "3.9"),
        ("pyproject.toml", "\u{feff}[project]\r\nrequires-python = '<3.14,!=3.12.1,>3.11'\r\n", "3.11"),
        ("pyproject.toml", "project.requires-python = '==3.12.*'", "3.12"),
        ("pyproject.toml", "project.requires-python = '<3.13'", "3.10"),
        ("pyproject.toml", "[tool.poetry.dependencies]\npython = '^3.11 || ~3.8'", "3.8"),
        ("pyproject.toml", "[project\nrequires-python = '>=3.12'", "3.10"),
        ("setup.cfg", "[options]\r\npython_requires = ~=3.8\r\n", "3.8"),
        ("setup.py", "# python_requires='>=3.12'\nsetup(python_requires = \">=3.9\", name='a')", "3.9"),
        ("setup.py", "setup(**{'python_requires': '>=2.7, !=3.0.*'})", "3.7"),
    ] {
        assert_eq!(read(&[(file, text)]).version.to_string(), expected, "{text}");
    }
}

#[test]
fn each_tool_can_state_a_root() {
    for (file, text) in [
        ("resect.toml", "roots = ['./code/py/']"),
        ("pyproject.toml", "[tool.resect]\nroots = ['.', 'code/py']"),
        ("pyproject.toml", "[tool.setuptools.packages.find]\nwhere = ['code/py', 'gone', '..']"),
        ("pyproject.toml", "[tool.setuptools]\npackage-dir = {'' = 'code/py'}"),
        ("pyproject.toml", "[tool.setuptools.package-dir]\nshop = 'code/py/shop'"),
        ("pyproject.toml", "[tool.poetry]\npackages = [{include = 'shop', from = 'code/py'}]"),
        ("pyproject.toml", "[tool.hatch.build.targets.wheel]\npackages = ['code/py/shop']"),
        ("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = '. code/py'"),
        ("pyproject.toml", "[tool.pyright]\nextraPaths = ['code/py']"),
        ("pyrightconfig.json", r#"{"extraPaths": ["code/py"]}"#),
        ("setup.cfg", "[options]\npackage_dir =\n    =code/py\npackages = find:"),
        ("setup.cfg", "[options]\npackages = find:\n[options.packages.find]\nwhere = code/py"),
        ("setup.cfg", "[tool:pytest]\npythonpath =\n\t# ours\n\tcode/py"),
        ("setup.py", "setup(package_dir={'': 'code/py'}, name='code')"),
        ("mypy.ini", "[mypy]\nmypy_path = $MYPY_CONFIG_FILE_DIR/code/py:gone"),
    ] {
        assert_eq!(names(&read(&[(file, text), ("code/py/shop/", "")]).roots), ["code/py"], "{text}");
    }
}

#[test]
fn the_strongest_line_length_counts() {
    let files = [
        ("resect.toml", "line-length = 70"),
        ("ruff.toml", "line-length = 80"),
        ("pyproject.toml", "[tool.isort]\nline_length = 1\n[tool.black]\nline_length = 90"),
        ("setup.cfg", "[isort]\nline_length=100"),
        (".flake8", "[flake8]\nmax_line_length: 110  # wide"),
        ("tox.ini", "[pycodestyle]\nmax-line-length = 120"),
    ];
    let lengths: Vec<_> = (0..=files.len()).map(|first| read(&files[first..]).line_length).collect();
    assert_eq!(lengths, [70, 80, 90, 100, 110, 120, 88]);
}

#[test]
fn only_faults_in_our_own_settings_are_errors() {
    for (file, text, expected) in [
        ("resect.toml", "roots = [", "resect.toml"),
        ("resect.toml", "roots = ['gone']", "`gone`"),
        ("resect.toml", "line-length = 0", "nonzero"),
        ("pyproject.toml", "[tool.resect]\nroots = 'src'", "expected a sequence"),
        ("pyproject.toml", "[tool.resect\n", "pyproject.toml"),
    ] {
        let refusal = read(&[(file, text)]).require_valid().unwrap_err();
        assert_eq!(refusal.code, Code::InvalidCall);
        assert!(refusal.message.contains(expected), "{}", refusal.message);
    }
    let others =
        [("pyproject.toml", "dev = ['resect'\n[tool.black"), ("ruff.toml", "="), ("setup.cfg", " ]\n[")];
    assert!(read(&others).require_valid().is_ok());
}

#[test]
fn an_environment_is_found_under_any_name_and_layout() {
    for (marker, text, site) in [
        ("py/pyvenv.cfg", "home = C:\\Python\r\nversion = 3.12.1\r\n", "py/Lib/site-packages/"),
        (".venv/pyvenv.cfg", "version_info = 3.12", ".venv/lib/python3.12/site-packages/"),
        ("venv/pyvenv.cfg", "", "venv/lib/python3.12t/site-packages/"),
        ("conda/conda-meta/python-3.12.4-h1.json", "", "conda/Lib/site-packages/"),
    ] {
        let found = read(&[(marker, text), (site, ""), ("env/lib/python3.9/site-packages/", "")]);
        assert_eq!(found.version, PythonVersion::PY312, "{marker}");
        assert!(matches!(&found.site_packages[..], [only] if format!("{only}/").ends_with(site)), "{marker}");
    }
}

#[test]
fn the_active_environment_serves_a_project_that_has_none() {
    let elsewhere = project(&[("lib/python3.13/site-packages/", "")]);
    let version = |files| {
        Environment::read(
            &SettingsReader::new(project(files).path(), &Default::default()),
            &[elsewhere.path().into()],
        )
        .version
    };
    assert_eq!(version(&[]), PythonVersion::PY313);
    assert_eq!(
        version(&[(".venv/pyvenv.cfg", ""), (".venv/lib/python3.9/site-packages/", "")]),
        PythonVersion::PY39
    );
}

#[test]
fn editable_installs_and_the_base_interpreter_extend_the_path() {
    let (base, sibling) = (project(&[("lib/python3.12/site-packages/", "")]), project(&[]));
    let settings = format!("home = {}/bin\ninclude-system-site-packages = true", base.path().display());
    let paths = format!("# note\nimport hook\n\n$ROOT/code\n$ROOT/..\n{}\n", sibling.path().display());
    let pth = ".venv/lib/python3.12/site-packages/shop.pth";
    let found = read(&[(".venv/pyvenv.cfg", &settings), (pth, &paths), ("code/", "")]);
    assert_eq!(names(&found.roots), ["code"]);
    let others: Vec<_> = found.site_packages[1..].iter().map(|it| PathBuf::from(it.as_str())).collect();
    assert_eq!(others, [sibling.path().into(), base.path().join("lib/python3.12/site-packages")]);
}

#[test]
fn changed_settings_are_seen_at_once() {
    let root = project(&[("ruff.toml", "line-length = 70")]);
    crate::index::settle(&root.path().join("ruff.toml"));
    let workspace = Workspace::open(root.path()).unwrap();
    let line_length = || Environment::detect(&workspace.snapshot(Cancel::default())).line_length;
    assert_eq!(line_length(), 70);
    for (file, length) in [("ruff.toml", 71), ("ruff.toml", 72), ("resect.toml", 73)] {
        fs::write(root.path().join(file), format!("line-length = {length}")).unwrap();
        assert_eq!(line_length(), length);
    }
}
