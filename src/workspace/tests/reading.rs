//! Reading files and buffers.

use std::io::{Seek, SeekFrom, Write};

use super::*;

#[test]
fn an_unreadable_file_is_unseen_only_if_it_may_hold_the_word() {
    let project = Project::new(false, &[]);
    project.write("binary.py", b"\0\xFFtotal\0");
    project.write("latin.py", b"gr\xF6\xDFe = totals");
    project.write("wide.py", b"\xFF\xFEt\0a\0x\0");
    assert_eq!(
        ["total", "größe", "tax", "other"].map(|it| project.unseen(it)),
        ["binary.py", "latin.py", "wide.py", ""]
    );
    let refusal = project.now().read(&path("latin.py")).unwrap_err();
    assert_eq!(refusal.code, Code::UnreadableFile);
    assert!(refusal.message.starts_with("latin.py cannot be read: it is not valid UTF-8"));
}

#[test]
fn a_file_over_the_limit_is_searched_but_not_read() {
    let project = Project::new(false, &[]);
    let mut file = fs::File::create(project.native("large.py")).unwrap();
    file.seek(SeekFrom::Start(index::MOST_BYTES - 2)).unwrap();
    file.write_all(b"total").unwrap();
    assert_eq!([project.unseen("total"), project.unseen("other")], ["large.py", ""]);
    assert!(project.now().read(&path("large.py")).unwrap_err().message.contains("limit of 32 MiB"));
}

#[test]
fn a_word_is_found_in_the_declared_encoding() {
    let project = Project::new(false, &[]);
    project.write("a.py", b"# coding: latin-1\ngr\xF6\xDFe = 1");
    assert_eq!([project.mentioning("größe"), project.mentioning("grüße")], ["a.py", ""]);
}

#[test]
fn opaque_reading_keeps_any_bytes() {
    let project = Project::new(false, &[]);
    project.write("logo.png", b"\x89PNG\r\n\0\xFF");
    let source = project.now().read_opaque(&path("logo.png")).unwrap();
    assert_eq!(*source.storage.encoding.encode(source.text()).0, *b"\x89PNG\r\n\0\xFF");
}

#[test]
fn an_unchanged_text_keeps_its_address() {
    let project = Project::new(false, &[("a.py", "saved")]);
    let read = |file| project.now().read(&path(file)).unwrap();
    project.workspace.set_buffer(path("b.py"), "open".into());
    let (saved, open) = (read("a.py"), read("b.py"));
    project.write("a.py", "saved");
    project.workspace.set_buffer(path("b.py"), "open".into());
    assert!(Arc::ptr_eq(&saved, &read("a.py")) && Arc::ptr_eq(&open, &read("b.py")));
    project.write("a.py", "SAVED");
    assert_eq!(read("a.py").text(), "SAVED");
}

#[test]
fn a_snapshot_keeps_the_text_that_it_saw() {
    let project = Project::new(false, &[("a.py", "total")]);
    project.workspace.set_buffer(path("b.py"), "first".into());
    let snapshot = project.now();
    snapshot.files_mentioning(FileKind::Python, &["total"]);
    project.write("a.py", "other");
    project.workspace.set_buffer(path("b.py"), "second".into());
    assert_eq!(
        ["a.py", "b.py"].map(|it| snapshot.read(&path(it)).unwrap().text().to_owned()),
        ["total", "first"]
    );
}

#[test]
fn buffers_stand_for_files_saved_or_not() {
    for project in Project::both_ways(&[("a.py", "total"), ("b.py", "")]) {
        for (file, text) in [("a.py", ""), ("b.py", "total"), ("new/c.py", "total")] {
            project.workspace.set_buffer(path(file), text.into());
        }
        assert_eq!([project.mentioning("total"), project.files()], ["b.py new/c.py", "a.py b.py new/c.py"]);
        assert!(project.now().is_folder(&path("new")) && project.now().is_buffer(&path("new/c.py")));
        project.workspace.close_buffer(&path("a.py"));
        project.workspace.close_buffer(&path("new/c.py"));
        assert_eq!(project.mentioning("total"), "a.py b.py");
    }
}
