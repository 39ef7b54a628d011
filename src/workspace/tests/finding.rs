//! Which files are the project's, and which of them mention a word.

use super::*;
use crate::text::Change;

#[test]
fn environments_and_tools_folders_are_never_listed_or_edited() {
    let foreign = [
        ".git/hooks/a.py",
        "py312/bin/a.py",
        "tools/conda/a.py",
        "vendor/site-packages/a.py",
        "web/node_modules/a.py",
        ".tox/a.py",
        "env/__pycache__/a.py",
    ];
    let own = [".github/a.py", "build/__init__.py", "env/a.py", "venv/__init__.py", "zoë b/数.py"];
    let markers =
        ["py312/pyvenv.cfg", "tools/conda/conda-meta/history", "sub/build/bdist.any/a", "sub/build/lib/a.py"];
    let files: Vec<_> = [&foreign[..], &own, &markers].concat().into_iter().map(|it| (it, "total")).collect();
    for project in Project::both_ways(&files) {
        project.workspace.set_buffer(path("py312/bin/a.py"), "total".into());
        assert_eq!(project.mentioning("total"), own.join(" "));
        for file in foreign.into_iter().chain(["py312/new/a.py", "node_modules/a.py"]) {
            assert_eq!(project.now().project_path(file).unwrap_err().code, Code::OutsideProject, "{file}");
        }
        own.iter().for_each(|file| assert_eq!(project.now().project_path(file).unwrap(), path(file)));
    }
}

#[test]
fn gitignore_is_honoured_without_git() {
    let mut files = ["a.txt", "out/a.py", "x_gen.txt", "sub/x_gen.txt", "sub/a.txt", "sub/out"]
        .map(|it| (it, ""))
        .to_vec();
    files.extend([
        (".gitignore", "\u{feff}out/\r\n*_gen.txt\r\n[\r\n"),
        ("sub/.gitignore", "!x_gen.txt\n/a.txt\n.*"),
    ]);
    for project in Project::both_ways(&files) {
        assert_eq!(project.files(), ".gitignore a.txt sub/out sub/x_gen.txt");
        let now = project.now();
        assert!(
            now.is_file(&path("out/a.py")) && now.is_file(&path("x_gen.txt")) && now.is_folder(&path("out"))
        );
        assert!(
            !now.is_file(&path("out/b.py")) && !now.is_file(&path("sub")) && !now.is_folder(&path("a.txt"))
        );
        assert!(now.is_folder(&path("")) && !now.is_file(&path("a.txt/b.py")));
    }
}

#[test]
fn rules_above_the_root_count_inside_their_repository() {
    for project in
        Project::both_ways(&[("a.md", ""), ("b.md", ""), ("c.md", ""), ("../.gitignore", "/root/a.md")])
    {
        assert_eq!(project.files(), "a.md b.md c.md");
        project.write("../.git/info/exclude", "b.md");
        assert_eq!(project.files(), "c.md");
        project.write("../.gitignore", "*");
        assert_eq!(project.files(), "a.md b.md c.md");
    }
}

#[test]
fn an_ignored_file_is_listed_from_when_git_tracks_it() {
    for project in
        Project::both_ways(&[("out/a.py", "total"), ("gen/b.py", "total"), (".gitignore", "out/\ngen/")])
    {
        let repository = git2::Repository::init(project.native("")).unwrap();
        let mut index = repository.index().unwrap();
        assert_eq!(project.mentioning("total"), "");
        index.add_path(Path::new("out/a.py")).and_then(|()| index.write()).unwrap();
        assert_eq!(project.mentioning("total"), "out/a.py");
    }
}

#[test]
fn a_file_becomes_a_script_by_its_first_line() {
    for project in Project::both_ways(&[("bin/tool", "#!/bin/sh\ntotal")]) {
        assert_eq!(project.mentioning("total"), "");
        project.write("bin/tool", "#!/usr/bin/env -S python3.12 -u\r\ntotal");
        assert_eq!(project.mentioning("total"), "bin/tool");
    }
}

#[test]
fn files_come_in_the_order_of_their_paths() {
    let project = Project::new(false, &["a/b.py", "a.py", "a0.py", "a-b/c.py", "ab/c.py"].map(|it| (it, "")));
    assert_eq!(project.files(), "a-b/c.py a.py a/b.py a0.py ab/c.py");
    assert_eq!(joined(&project.now().files_below(&path("a"))), "a/b.py");
}

#[test]
fn a_spelled_path_is_normalised_and_kept_inside() {
    let project = Project::new(false, &[("a/b.py", "")]);
    let absolute = project.workspace.root().join("a/b.py");
    for spelled in ["./a//b.py", "a/../a/./b.py", absolute.to_str().unwrap()] {
        assert_eq!(project.now().project_path(spelled).unwrap(), path("a/b.py"));
    }
    for spelled in ["../b.py", "a/../../root/a/b.py", project.folder.path().join("b.py").to_str().unwrap()] {
        assert_eq!(project.now().project_path(spelled).unwrap_err().code, Code::OutsideProject);
    }
}

#[test]
fn only_whole_words_in_files_of_the_kind_are_found() {
    let files = [
        ("a.py", "shop.total"),
        ("b.pyi", "totals étotal größe"),
        ("c.py", "total(shop, 数)"),
        ("d.html", "total"),
    ];
    let project = Project::new(false, &files);
    let found = ["total", "shop.total", "größe", "数", "gr", ""].map(|word| project.mentioning(word));
    assert_eq!(found, ["a.py c.py", "a.py", "b.pyi", "c.py", "", ""]);
    assert_eq!(
        joined(&project.now().files_mentioning(FileKind::Python, &["数", "totals", "no"])),
        "b.pyi c.py"
    );
    assert_eq!(joined(&project.now().files_mentioning(FileKind::Template, &["total"])), "d.html");
}

#[test]
fn an_installed_package_is_searched_by_absolute_path() {
    let files = [
        ("../lib/.gitignore", "*"),
        ("../lib/a.py", "total"),
        ("../lib/b/c.pyi", "total"),
        ("../lib/d.py", ""),
    ];
    let project = Project::new(false, &files);
    let library = FilePath::from_native(&project.folder.path().join("lib")).unwrap();
    let found = |below: &FilePath| project.now().library_files_mentioning(below, &["total"]);
    assert_eq!(found(&library), [library.join("a.py"), library.join("b/c.pyi")]);
    assert_eq!(found(&library.join("a.py")), [library.join("a.py")]);
    assert_eq!(found(&library.join("d.py")), []);
}

#[test]
fn a_plan_moves_files_and_folders_in_later_snapshots_only() {
    let project =
        Project::new(false, &[("old/a.py", "total"), ("old/__pycache__/a.pyc", ""), ("older/b.py", "")]);
    let before = project.now();
    let mut change = Change::default();
    change.move_file(&before.read(&path("old/a.py")).unwrap(), path("new/sub/a.py"));
    let after = before.after(&change.apply().unwrap());
    let folders = |snapshot: &Snapshot| ["old", "older", "new"].map(|it| snapshot.is_folder(&path(it)));
    assert_eq!([folders(&before), folders(&after)], [[true, true, false], [false, true, true]]);
    assert_eq!(joined(&after.files_mentioning(FileKind::Python, &["total"])), "new/sub/a.py");
    assert_eq!(after.read(&path("old/a.py")).unwrap_err().code, Code::FileNotFound);
    assert!(before.is_file(&path("old/a.py")) && !after.is_file(&path("old/a.py")));
}
