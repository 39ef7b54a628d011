//! Writing, and the printed diff, tried on real folders.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::*;
use crate::engine::file_content;
use crate::text::{Diff, FilePath, Source, Storage};

/// Each file with its content, and each folder with `/`.
type Tree = BTreeMap<String, Vec<u8>>;

struct Scene {
    _folder: TempDir,
    root: PathBuf,
    updates: Vec<FileUpdate>,
    storage: Storage,
}

impl Scene {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        Self { _folder: folder, root, updates: Vec::new(), storage: Storage::default() }
    }

    fn put(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Puts the file `before` on disk, and plans to turn it into `after`. Each is a path and a text.
    fn update(&mut self, before: Option<(&str, &str)>, after: Option<(&str, &str)>) {
        let [before, after] = [before, after].map(|file| {
            file.map(|(path, text)| {
                Arc::new(Source::stored_as(FilePath::new(path), text.into(), self.storage))
            })
        });
        before.iter().for_each(|source| self.put(&source.path, file_content(source).unwrap()));
        self.updates.push(FileUpdate { before, after, edits: Vec::new() });
    }

    fn modify(&mut self, path: &str, old: &str, new: &str) {
        self.update(Some((path, old)), Some((path, new)));
    }

    fn rename(&mut self, old: &str, new: &str, text: &str) {
        self.update(Some((old, text)), Some((new, text)));
    }

    fn writer(&self) -> Writer<'_> {
        Writer { root: &self.root, journal: Some(self.root.with_file_name("journals").join("own")) }
    }

    fn write(&self) -> Vec<String> {
        self.writer().write(&self.updates).unwrap()
    }

    #[track_caller]
    fn assert_refused(&self, code: Code) {
        let before = self.tree();
        assert_eq!(self.writer().write(&self.updates).unwrap_err().code, code);
        assert_eq!(self.tree(), before);
    }

    fn tree(&self) -> Tree {
        let entries = ignore::WalkBuilder::new(&self.root).standard_filters(false).build().skip(1);
        let entry = |path: &Path| {
            let name = FilePath::from_native(path.strip_prefix(&self.root).unwrap()).unwrap().to_string();
            (name, if path.is_dir() { b"/".to_vec() } else { fs::read(path).unwrap() })
        };
        entries.map(|it| entry(it.unwrap().path())).collect()
    }

    #[track_caller]
    fn assert_holds(&self, files: &[(&str, &[u8])]) {
        assert_eq!(
            self.tree(),
            files.iter().map(|(path, content)| (path.to_string(), content.to_vec())).collect()
        );
    }
}

fn every_operation() -> Scene {
    let mut scene = Scene::new();
    scene.modify("a.py", "old\n", "new\n");
    scene.update(Some(("gone.py", "gone\n")), None);
    scene.update(None, Some(("deep/er/made.py", "made\n")));
    scene.update(Some(("old/b.py", "b\n")), Some(("new/b.py", "B\n")));
    scene
}

#[test]
fn every_operation_lands_and_nothing_staged_is_left() {
    let scene = every_operation();
    scene.write();
    scene.assert_holds(&[
        ("a.py", b"new\n"),
        ("deep", b"/"),
        ("deep/er", b"/"),
        ("deep/er/made.py", b"made\n"),
        ("new", b"/"),
        ("new/b.py", b"B\n"),
    ]);
}

#[test]
fn a_target_that_exists_stops_all() {
    let mut scene = every_operation();
    scene.rename("z.py", "taken.py", "z\n");
    scene.put("taken.py", "someone's work\n");
    scene.assert_refused(Code::FileExists);
}

#[test]
fn undo_goes_back_write_by_write() {
    let mut scene = every_operation();
    let first = scene.tree();
    scene.write();
    let second = scene.tree();
    scene.updates.clear();
    scene.modify("a.py", "new\n", "newer\n");
    scene.write();
    for expected in [second, first] {
        scene.writer().undo().unwrap();
        assert_eq!(scene.tree(), expected);
    }
    assert_eq!(scene.writer().undo().err().unwrap().code, Code::NothingToUndo);
}

#[test]
fn undo_overwrites_no_later_work() {
    for path in ["a.py", "gone.py", "new/b.py"] {
        let scene = every_operation();
        scene.write();
        scene.put(path, "later\n");
        let before = scene.tree();
        assert_eq!(scene.writer().undo().err().unwrap().code, Code::FileChanged);
        assert_eq!(scene.tree(), before);
    }
}

#[test]
fn recovery_touches_nothing_once_the_user_has_worked_on() {
    let scene = every_operation();
    scene.write();
    scene.writer().journal().unwrap().reopen_last().unwrap();
    scene.put("gone.py", "gone\n");
    scene.put("a.py", "by hand\n");
    let (before, warnings) = (scene.tree(), scene.writer().recover().unwrap());
    assert_eq!(scene.tree(), before);
    assert!(warnings[0].contains("Without the change: gone.py."), "{warnings:?}");
    assert!(scene.writer().recover().unwrap().is_empty());
}

#[test]
fn a_journal_of_version_1_is_undone() {
    let scene = Scene::new();
    scene.put("new/a.py", "a");
    let stored = r#"{"journal_version": 1, "new_folders": ["new"], "files": [
        {"path": "a.py", "old": {"content": [255], "access": {"mode": 33188, "user": 0, "group": 0}}, "new": null},
        {"path": "new/a.py", "old": null, "new": {"content": "a", "access": null}}]}"#;
    scene.put("../journals/own/7.json", stored);
    scene.writer().undo().unwrap();
    scene.assert_holds(&[("a.py", b"\xff")]);
}

#[test]
fn a_read_only_file_stops_all() {
    let scene = every_operation();
    let mut permissions = scene.root.join("a.py").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(scene.root.join("a.py"), permissions).unwrap();
    scene.assert_refused(Code::WriteFailed);
}

#[test]
fn a_file_that_cannot_be_staged_stops_all() {
    let mut scene = every_operation();
    scene.update(None, Some(("a.py/inside.py", "")));
    scene.assert_refused(Code::FileExists);
}

#[test]
fn a_file_that_changed_or_went_since_it_was_read_stops_all() {
    let scene = every_operation();
    scene.put("old/b.py", "saved a moment ago\n");
    scene.assert_refused(Code::FileChanged);
    fs::remove_file(scene.root.join("old/b.py")).unwrap();
    scene.assert_refused(Code::FileChanged);
}

#[test]
fn two_files_can_swap_names() {
    let mut scene = Scene::new();
    scene.rename("a.py", "b.py", "a");
    scene.rename("b.py", "a.py", "b");
    scene.write();
    scene.assert_holds(&[("a.py", b"b"), ("b.py", b"a")]);
}

#[test]
fn bytecode_does_not_keep_an_emptied_package_but_other_files_do() {
    let mut scene = Scene::new();
    scene.rename("old/sub/__init__.py", "a.py", "");
    scene.put("old/sub/__pycache__/__init__.cpython-311.pyc", "");
    scene.put("old/__pycache__/x.cpython-311.pyc", "");
    scene.rename("kept/__init__.py", "b.py", "");
    scene.put("kept/local.env", "mine");
    let warnings = scene.write();
    scene.assert_holds(&[("a.py", b""), ("b.py", b""), ("kept", b"/"), ("kept/local.env", b"mine")]);
    assert!(matches!(&warnings[..], [only] if only.starts_with("kept/ still holds")), "{warnings:?}");
}

#[test]
fn text_that_the_encoding_lacks_stops_all() {
    let mut scene = every_operation();
    scene.storage.encoding = encoding_rs::WINDOWS_1252;
    scene.modify("z.py", "é\n", "é = π\n");
    scene.assert_refused(Code::UnencodableText);
}

#[cfg(unix)]
#[test]
fn modes_and_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let mut scene = Scene::new();
    scene.put("real.py", "");
    symlink("real.py", scene.root.join("soft.py")).unwrap();
    scene.modify("soft.py", "1", "2");
    scene.modify("hard.py", "3", "4");
    fs::hard_link(scene.root.join("hard.py"), scene.root.join("twin.py")).unwrap();
    scene.rename("tool.py", "moved.py", "5");
    scene.update(None, Some(("made.py", "6")));
    for (name, mode) in [("real.py", 0o640), ("tool.py", 0o755)] {
        fs::set_permissions(scene.root.join(name), fs::Permissions::from_mode(mode)).unwrap();
    }
    scene.write();

    let mode = |name| scene.root.join(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([mode("real.py"), mode("moved.py"), mode("made.py")], [0o640, 0o755, mode("hard.py")]);
    assert!(scene.root.join("soft.py").is_symlink());
    assert_eq!([&scene.tree()["real.py"], &scene.tree()["twin.py"]], [b"2", b"4"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_not_moved_nor_followed_out_of_the_project() {
    let (mut scene, outside) = (Scene::new(), Scene::new());
    std::os::unix::fs::symlink(outside.root.join("real.py"), scene.root.join("link.py")).unwrap();
    scene.modify("link.py", "1", "2");
    scene.assert_refused(Code::OutsideProject);
    scene.updates.clear();
    scene.rename("link.py", "moved.py", "1");
    scene.assert_refused(Code::WriteFailed);
}

#[test]
fn git_apply_makes_of_the_diff_what_writing_makes() {
    fn texts(scene: &mut Scene) {
        scene.modify("crlf.py", "a\r\nb\r\n", "a\r\nc\r\n");
        scene.modify("cr.py", "a\rb\r", "a\rc\r");
        scene.modify("no end.py", "a\nb", "c\nb");
        scene.modify("gains_end.py", "a", "a\nb\n");
        scene.modify("was_empty.py", "", "a\n");
        scene.modify("größe \"x\".py", "-- a\n\x1b[0m\n", "++ b\n\x1b[0m\n");
        scene.modify("long.py", &format!("a\n{}z\n", "-\n".repeat(20)), &format!("A\n{}", "-\n".repeat(20)));
        scene.storage.byte_order_mark = true;
        scene.modify("marked.py", "a\n", "b\na\n");
        scene.storage = Storage { encoding: encoding_rs::WINDOWS_1252, ..Storage::default() };
        scene.modify("latin.py", "é\na\n", "é\nü\n");
    }
    fn moves(scene: &mut Scene) {
        scene.rename("old/same text.py", "new/same text.py", "a\n");
        scene.update(Some(("old/b.py", "a\nb\n")), Some(("new/b.py", "a\nc\n")));
        scene.update(None, Some(("new/__init__.py", "")));
        scene.update(None, Some(("made.py", "a\n")));
        scene.update(Some(("gone.py", "a\n")), None);
        scene.update(Some(("old/__init__.py", "")), None);
        texts(scene);
    }
    for prepare in [texts, moves] {
        let [mut patched, mut written, patches] = [Scene::new(), Scene::new(), Scene::new()];
        prepare(&mut patched);
        prepare(&mut written);
        patches.put("patch", Diff::of(&patched.updates).to_bytes());
        let mut git = Command::new("git");
        let output =
            git.arg("apply").arg(patches.root.join("patch")).current_dir(&patched.root).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        written.write();
        assert_eq!(patched.tree(), written.tree());
    }
}
