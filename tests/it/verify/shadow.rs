//! Nothing that runs in the copy reaches the project, and nothing of the project runs in its place.

use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn what_a_test_writes_stays_in_the_copy_and_is_gone_for_the_next_run() {
    let writes = "import os, subprocess

def test_writes():
    assert open('data.txt').read() == 'kept' and not os.path.exists('new')
    for path in ['data.txt', 'link.txt', 'linked/__init__.py']:
        open(path, 'w').write('lost = 1')
    os.mkdir('new', 0o500)
    assert not os.path.exists('.git')
";
    let project =
        shop(&[("tests/test_writes.py", writes), ("data.txt", "kept"), (".git", "gitdir: ../elsewhere\n")]);
    symlink(project.root().join("data.txt"), project.root().join("link.txt")).unwrap();
    symlink(project.root().join("shop"), project.root().join("linked")).unwrap();
    edited(&project, &[HARMLESS], &[], "SAFE");
}

#[test]
fn an_editable_install_loads_the_copy_or_the_verdict_is_not_safe() {
    let project = shop(&[]);
    fs::create_dir(project.root().join("lib")).unwrap();
    fs::rename(project.root().join("shop"), project.root().join("lib/shop")).unwrap();
    let tools =
        fs::read_dir(tool("python/lib")).unwrap().next().unwrap().unwrap().path().join("site-packages");
    let (library, harmful) = (project.root().join("lib"), ("lib/shop/cart.py", HARMFUL.1, HARMFUL.2));
    with_bare_environment(&project, &format!("{}\n{}\n", tools.display(), library.display()));
    edited(&project, &[harmful], &[], "UNSAFE: 205 == 195");

    // As an import hook does, this gets ahead of any path.
    project.write("conftest.py", format!("import sys\nsys.path.insert(0, {library:?})\n"));
    let diff = diff(&project, &[harmful]);
    assert_verdict(&once(&project, &["verify-diff", "-"], &diff, &[]), "UNSAFE: 205 == 195");
    assert_verdict(
        &once(&project, &["verify-diff", "-", "--no-confine"], &diff, &[]),
        "UNPROVEN: not its copy",
    );
}

#[test]
fn bubblewrap_keeps_a_test_from_files_outside_and_from_the_network() {
    let (project, server) = (shop(&[]), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let outside = project.root().with_file_name("outside");
    let test = format!(
        "import pytest, socket\n\ndef test_walls():\n    with pytest.raises(OSError):\n        open({outside:?}, 'w')
    with pytest.raises(OSError):\n        socket.create_connection(('127.0.0.1', {}))\n",
        server.local_addr().unwrap().port()
    );
    project.write("tests/test_walls.py", test);
    assert_verdict(&once(&project, &["verify-diff", "-"], &diff(&project, &[HARMLESS]), &[]), "SAFE");
}

#[test]
fn a_bubblewrap_that_does_not_work_is_done_without() {
    let project = shop(&[("bin/bwrap", "#!/bin/sh\necho no namespaces; exit 1\n")]);
    fs::set_permissions(project.root().join("bin/bwrap"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", project.root().join("bin").display(), std::env::var("PATH").unwrap());
    let verification =
        once(&project, &["verify-diff", "-"], &diff(&project, &[HARMLESS]), &[("PATH", &path)]);
    assert_eq!((text(&verification["verdict"]), &verification["confined"]), ("SAFE", &json!(false)));
    assert!(
        run(project.resect(&["doctor"]).env("PATH", path), "")
            .stdout
            .contains("bubblewrap does not work here (no namespaces)")
    );
}

#[test]
fn a_shadow_that_a_crash_has_left_is_swept() {
    let project = shop(&[]);
    let left = project.scratch().join("resect-shadow-left");
    fs::create_dir_all(left.join("tree")).unwrap();
    fs::write(left.join("lock"), "").unwrap();
    once(&project, &["verify-diff", "-", "--test-cmd", "true"], &diff(&project, &[HARMLESS]), &[]);
    assert!(!left.exists());
}

#[test]
fn a_large_ignored_file_is_copied_only_once_a_test_reads_it() {
    let test = "import os\n\ndef test_data():\n    assert os.stat('data/idle.bin').st_blocks == 0
    assert open('data/used.bin', 'rb').read(4) == b'real'\n";
    let project = shop(&[("tests/test_data.py", test), (".gitignore", ".venv\ndata\n")]).committed();
    for name in ["data/idle.bin", "data/used.bin"] {
        project.write(name, "real");
        fs::File::options().write(true).open(project.root().join(name)).unwrap().set_len(50 << 20).unwrap();
    }
    run(&mut project.resect(&["verify-diff", "-"]), diff(&project, &[HARMLESS]))
        .ended(0, "SAFE: ")
        .ended(0, "copying the large");
}
