//! Links, and other things that are not plain files.

use std::os::unix::fs::symlink;

use super::*;

fn linked() -> [Project; 2] {
    let projects =
        Project::both_ways(&[("real/a.py", "total"), ("../outside/b.py", "total"), (".venv/c.py", "total")]);
    let links = [
        ("alias.py", "real/a.py"),
        ("mirror", "real"),
        ("real/up", ".."),
        ("loop", "loop"),
        ("away", "../outside"),
        ("away.py", "../outside/b.py"),
        ("nowhere.py", "../outside/new.py"),
        ("library.py", ".venv/c.py"),
    ];
    for project in &projects {
        links.iter().for_each(|(link, target)| symlink(target, project.native(link)).unwrap());
        project.files();
    }
    projects
}

#[test]
fn a_linked_file_has_one_name() {
    for project in linked() {
        assert_eq!(project.mentioning("total"), "real/a.py");
        let now = project.now();
        for alias in ["alias.py", "mirror/a.py", "real/up/real/up/alias.py"] {
            assert!(now.is_file(&path(alias)));
            assert_eq!(now.project_path(alias).unwrap(), path("real/a.py"));
            assert!(Arc::ptr_eq(&now.read(&path(alias)).unwrap(), &now.read(&path("real/a.py")).unwrap()));
        }
        project.workspace.set_buffer(path("alias.py"), "unsaved".into());
        assert_eq!(project.now().read(&path("mirror/a.py")).unwrap().text(), "unsaved");
        assert_eq!(project.mentioning("unsaved"), "real/a.py");
    }
}

#[test]
fn what_a_link_leads_to_outside_is_a_library() {
    for project in linked() {
        for link in ["away.py", "away/b.py", "away/new.py", "nowhere.py", "loop/a.py", "library.py"] {
            assert_eq!(project.now().project_path(link).unwrap_err().code, Code::OutsideProject, "{link}");
        }
        assert!(!project.now().read(&path("away/b.py")).unwrap().path.is_in_project());
    }
}

#[test]
fn a_pipe_or_folder_with_a_source_extension_does_not_block() {
    let project = Project::new(false, &[("folder.py/a.py", "total")]);
    for pipe in ["pipe.py", ".gitignore"] {
        assert!(std::process::Command::new("mkfifo").arg(project.native(pipe)).status().unwrap().success());
    }
    assert_eq!(project.mentioning("total"), "folder.py/a.py");
    for file in ["pipe.py", "folder.py"] {
        assert_eq!(project.now().read(&path(file)).unwrap_err().code, Code::FileNotFound);
    }
}
