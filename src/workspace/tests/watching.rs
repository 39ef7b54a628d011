//! Changes made behind the editor's back are seen by the very next snapshot.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const FOLDERS: [&str; 6] = ["", "a/", "b/", "a/b/", "b/a/", "a/b/a/"];
const FILES: [(&str, &str); 8] = [
    ("x.py", "total"),
    ("x.py", "other"),
    ("y.py", "total"),
    (".gitignore", "x.py"),
    (".gitignore", "!x.py\nb"),
    (".gitignore", ""),
    ("pyvenv.cfg", ""),
    ("z.txt", "total"),
];

/// An operation that the folders do not allow just now does nothing.
fn disturb(project: &Project, (operation, from, to, file): (u8, usize, usize, usize)) {
    let (name, text) = FILES[file];
    let [from, to] = [from, to].map(|folder| project.native(FOLDERS[folder]));
    match operation {
        0..4 => fs::create_dir_all(&from).and_then(|()| fs::write(from.join(name), text)),
        4 => fs::remove_file(from.join(name)),
        5 => fs::rename(from.join(name), to.join(name)),
        6 => fs::rename(from, to),
        _ => fs::remove_dir_all(&from).and_then(|()| fs::create_dir(from)),
    }
    .ok();
}

fn answers(snapshot: &Snapshot) -> impl PartialEq + std::fmt::Debug + use<> {
    let exists = FOLDERS.map(|it| {
        (snapshot.is_folder(&path(it.trim_end_matches('/'))), snapshot.is_file(&path(&format!("{it}x.py"))))
    });
    (exists, snapshot.files_below(&path("")), snapshot.files_mentioning(FileKind::Python, &["total"]))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 16, ..ProptestConfig::default() })]

    #[test]
    fn an_open_workspace_answers_as_a_new_one_would(
        bursts in prop::collection::vec(prop::collection::vec((0..8u8, 0..6usize, 0..6usize, 0..8usize), 1..4), 40)
    ) {
        let project = Project::new(true, &[]);
        for burst in bursts {
            burst.into_iter().for_each(|operation| disturb(&project, operation));
            let new = Workspace::new(project.workspace.root(), None, false).unwrap();
            let expected = answers(&new.snapshot(Cancel::default()));
            prop_assert_eq!(&answers(&project.now()), &expected);
            prop_assert_eq!(&answers(&project.now()), &expected);
        }
    }
}

#[test]
fn a_write_right_after_the_start_is_seen() {
    let project = Project::new(false, &[("a.py", "other")]);
    let watched = Workspace::watched(project.workspace.root()).unwrap();
    project.write("a.py", "total");
    let found = watched.snapshot(Cancel::default()).files_mentioning(FileKind::Python, &["total"]);
    assert_eq!(joined(&found), "a.py");
}

#[cfg(target_os = "linux")]
#[test]
fn nothing_is_lost_when_the_queue_of_events_overflows() {
    use std::io::Write;

    let project = Project::new(true, &[("sub/a.py", "other")]);
    assert_eq!(project.mentioning("total"), "");
    let limit = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap().trim().parse().unwrap();
    // The kernel merges equal events in a row, so two files take turns.
    let mut logs = ["1.log", "2.log"].map(|name| fs::File::create(project.native(name)).unwrap());
    (0..limit).for_each(|turn: usize| logs[turn % 2].write_all(b".").unwrap());
    project.write("sub/a.py", "total");
    assert_eq!(project.mentioning("total"), "sub/a.py");
}

#[test]
fn a_root_that_was_replaced_is_read_again() {
    for project in Project::both_ways(&[("a.py", "total")]) {
        fs::rename(project.native(""), project.folder.path().join("old")).unwrap();
        project.write("b.py", "total");
        assert_eq!(project.mentioning("total"), "b.py");
        project.write("c.py", "total");
        assert_eq!(project.mentioning("total"), "b.py c.py");
    }
}

#[test]
fn an_answer_is_outdated_only_by_what_it_rests_on() {
    let changes = [
        ("read.py", "changed", true),
        ("hit.py", "total, changed", true),
        ("miss.py", "total", true),
        ("new/a.py", "total", true),
        ("absent.py", "", true),
        ("package/data.txt", "", true),
        ("read.py", "", false),
        ("miss.py", "changed", false),
        ("open.py", "total, saved", false),
    ];
    for (file, text, is_outdated) in changes {
        let files = [("read.py", ""), ("hit.py", "total"), ("miss.py", ""), ("open.py", "total")];
        for project in Project::both_ways(&files) {
            project.workspace.set_buffer(path("open.py"), "total".into());
            let snapshot = project.now();
            snapshot.read(&path("read.py")).unwrap();
            snapshot.files_mentioning(FileKind::Python, &["total"]);
            snapshot.files_below(&path("package"));
            assert!(!snapshot.is_file(&path("absent.py")) && !snapshot.changed_on_disk());
            project.write(file, text);
            assert_eq!(snapshot.changed_on_disk(), is_outdated, "{file}: {text}");
        }
    }
}
