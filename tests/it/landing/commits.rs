//! `--commit` holds the change, and nothing else of the user's.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{Project, run};

fn project() -> Project {
    let files = [
        ("app/a.py", "def f(): ...\n"),
        ("app/b.py", "from a import f\n"),
        ("staged.txt", "1\n"),
        ("edited.txt", "1\n"),
    ];
    let project = Project::new(files);
    std::fs::set_permissions(project.root().join("app/a.py"), PermissionsExt::from_mode(0o755)).unwrap();
    project.committed()
}

fn commit(project: &Project, words: &str) -> Value {
    let run = run(project.resect(&["--path", "app", "--json"]).args(words.split(' ')).arg("--commit"), "");
    assert_eq!(run.status, Some(0), "{run:#?}");
    run.json()
}

pub(crate) fn hook(project: &Project, name: &str, script: &str) {
    let path = format!(".git/hooks/{name}");
    project.write(&path, format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(project.root().join(path), PermissionsExt::from_mode(0o755)).unwrap();
}

/// Has git sign with a new SSH key.
pub(crate) fn sign_commits(project: &Project) {
    let key = project.scratch().with_file_name("key");
    assert_eq!(
        run(project.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key), "").status,
        Some(0)
    );
    for (name, value) in
        [("gpg.format", "ssh"), ("user.signingKey", key.to_str().unwrap()), ("commit.gpgSign", "true")]
    {
        project.git(&["config", name, value]);
    }
}

#[test]
fn a_commit_has_the_users_identity_hooks_filters_and_signature() {
    let project = project();
    project.git(&["config", "author.email", "ada@work.test"]);
    project.git(&["config", "filter.shout.clean", "tr a-z A-Z"]);
    project.write(".git/info/attributes", "c.py filter=shout\n");
    hook(&project, "commit-msg", "echo Hooked >> \"$1\"");
    sign_commits(&project);
    commit(&project, "move-file a.py c.py");
    let object = project.git(&["cat-file", "commit", "HEAD"]);
    assert!(
        ["author Ada <ada@work.test>", "gpgsig ", "Hooked"].iter().all(|it| object.contains(it)),
        "{object}"
    );
    assert_eq!(project.git(&["show", "HEAD:app/c.py"]), "DEF F(): ...");
}

#[test]
fn a_refused_commit_leaves_no_new_file_in_the_index() {
    let project = project();
    hook(&project, "pre-commit", "exit 1");
    assert!(commit(&project, "move-file a.py c.py")["commit"].is_null());
    assert_eq!(project.git(&["status", "--short"]), " D app/a.py\n M app/b.py\n?? app/c.py");
}

#[test]
fn a_split_or_sparse_index_is_committed_to_and_audited() {
    for setting in [
        &["update-index", "--split-index"][..],
        &["sparse-checkout", "set", "--cone", "--sparse-index", "app"],
    ] {
        let project = Project::new([("app/a.py", "def f(): ...\n"), ("docs/notes.txt", "1\n")]).committed();
        project.git(setting);
        assert!(commit(&project, "move-file a.py c.py --uncertain skip")["commit"].is_string());
        assert_eq!(project.git(&["ls-tree", "-r", "--name-only", "HEAD"]), "app/c.py\ndocs/notes.txt");
        project.write("app/c.py", "X = 1\n");
        project.git(&["add", "app"]);
        for flag in ["", "--staged"] {
            let files = project.call(&format!("audit --json --test-cmd true {flag}")).json()["files"].take();
            assert_eq!((files.as_array().unwrap().len(), &files[0]["path"]), (1, &"app/c.py".into()));
        }
    }
}

#[test]
fn other_staged_unstaged_and_untracked_work_stays_as_it_is() {
    let project = project();
    project.write("staged.txt", "2\n");
    project.write("announced.txt", "1\n");
    project.git(&["add", "staged.txt"]);
    project.git(&["add", "--intent-to-add", "announced.txt"]);
    for path in ["staged.txt", "edited.txt", "app/untracked.py"] {
        project.write(path, "3\n");
    }
    let state = || {
        [&["status", "--short"][..], &["diff"], &["diff", "--cached"], &["stash", "list"]]
            .map(|it| project.git(it))
    };
    let before = state();
    let report = commit(&project, "move-file a.py c.py");
    assert_eq!(state(), before);
    assert_eq!(report["commit"], project.git(&["rev-parse", "main"]));
    assert_eq!(
        project.git(&["show", "--format=%an: %s", "--name-status"]),
        "Ada: Move a.py to c.py\n\nM\tapp/b.py\nR100\tapp/a.py\tapp/c.py"
    );
    assert!(project.git(&["ls-tree", "HEAD", "app/c.py"]).starts_with("100755"));
}

#[test]
fn where_a_commit_would_hold_more_the_files_are_only_written() {
    type Scene = (fn(&Project), &'static str);
    let scenes: [Scene; 6] = [
        (|it| it.write("app/b.py", "from a import f  # mine\n"), "b.py had uncommitted edits"),
        (|it| it.write("app/new.py", "from a import f\n"), "new.py had uncommitted edits"),
        (|it| _ = it.git(&["update-index", "--assume-unchanged", "app/b.py"]), "git does not see"),
        (|it| hook(it, "pre-commit", "exit 1"), "the pre-commit hook"),
        (|it| it.write(".git/MERGE_HEAD", it.git(&["rev-parse", "HEAD"])), "under way"),
        (|it| it.write(".git/index.lock", ""), "lock"),
    ];
    for (prepare, reason) in scenes {
        let project = project();
        prepare(&project);
        let report = commit(&project, "rename a.py f g");
        assert!(
            report["written"] == true
                && report["commit"].is_null()
                && report["warnings"].to_string().contains(reason),
            "{report:#}"
        );
        assert_eq!(
            [project.git(&["rev-list", "--count", "HEAD"]), project.git(&["diff", "--cached"])],
            ["1", ""]
        );
        assert_eq!(project.read("app/a.py"), "def g(): ...\n");
    }
}

#[test]
fn line_ends_are_committed_as_git_would() {
    let project =
        Project::new([(".gitattributes", "*.py text eol=crlf\n"), ("app/a.py", "def f(): ...\r\n")])
            .committed();
    assert!(commit(&project, "rename a.py f g")["commit"].is_string());
    assert_eq!(
        [project.git(&["cat-file", "-s", "HEAD:app/a.py"]), project.git(&["status", "--short"])],
        ["13", ""]
    );
}
