//! Writing, committing and undoing with the real binary, real git, and faults in the system calls.

mod commits;
pub(crate) mod faults;

use crate::support::{Project, run};

#[test]
fn undo_takes_back_a_write_once() {
    let project =
        Project::new([("pkg/__init__.py", ""), ("pkg/a.py", "X = 1\r\n"), ("main.py", "import pkg.a\n")]);
    let before = project.files();
    assert_eq!(run(&mut project.resect(&["move-file", "pkg", "lib/pkg", "--write"]), "").status, Some(0));
    assert_ne!(project.files(), before);
    assert_eq!(run(&mut project.resect(&["undo", "--json"]), "").json()["written"], true);
    assert!(project.files() == before && !project.root().join("lib").exists());
    assert_eq!(
        run(&mut project.resect(&["undo", "--json"]), "").json()["refusal"]["code"],
        "nothing_to_undo"
    );
}
