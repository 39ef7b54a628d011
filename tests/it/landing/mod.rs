//! Writing, committing and undoing with the real binary, real git, and faults in the system calls.

pub(crate) mod commits;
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

#[test]
fn undo_passes_over_what_git_has_taken_back() {
    let project = Project::new([("a.py", "def f(): ...\n"), ("b.py", "from a import f\n")]).committed();
    project.call("rename a.py f g --write").ended(0, "");
    project.git(&["add", "--all"]);
    project.call("rename a.py g h --write").ended(0, "");
    project.call("rename a.py h i --write").ended(0, "");
    project.git(&["checkout", "--quiet", "."]);
    project.call("undo").ended(0, "2 writes had been taken back");
    assert_eq!(project.git(&["diff", "HEAD"]), "");

    // Git leaves the file that a move has made.
    project.git(&["reset", "--quiet"]);
    project.call("move-file a.py c.py --write").ended(0, "");
    project.git(&["checkout", "--quiet", "."]);
    project.call("undo").ended(0, "c.py");
    assert_eq!(project.git(&["status", "--short"]), "");
}

#[test]
fn a_file_gets_a_name_that_differs_in_case_alone_where_names_ignore_it() {
    let project = Project::new([("Cart.py", "X = 1\n"), ("main.py", "import Cart\n")]);
    let (before, shim) = (project.files(), faults::compiled("ignore_case"));
    let call = |words: &[&str]| run(project.resect(words).env("LD_PRELOAD", &shim), "");
    call(&["move-file", "main.py", "CART.py"]).ended(1, "exists already");
    call(&["move-file", "Cart.py", "cart.py", "--write"]).ended(0, "");
    assert_eq!(
        (project.files().into_keys().collect::<Vec<_>>(), project.read("main.py")),
        (vec!["cart.py".into(), "main.py".into()], "import cart\n".into())
    );
    call(&["undo"]).ended(0, "");
    assert!(project.files() == before);
}

#[test]
fn a_submodule_is_not_emptied_by_a_move() {
    let project = Project::new([("lib/parts/box.py", "X = 1\n"), ("lib/parts/.git", "gitdir: elsewhere\n")]);
    for folder in ["lib", "lib/parts"] {
        project.call(&format!("move-file {folder} vendor --write")).ended(1, "lib/parts is a submodule");
    }
}
