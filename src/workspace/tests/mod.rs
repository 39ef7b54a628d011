//! The workspace on real folders.

mod finding;
#[cfg(unix)]
mod links;
mod reading;
mod watching;

use std::fs;

use tempfile::TempDir;

use super::*;

struct Project {
    folder: TempDir,
    workspace: Workspace,
}

impl Project {
    /// The root is a folder of its own, so that a test can put things beside it.
    fn new(stays_open: bool, files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("root")).unwrap();
        let workspace = Workspace::new(&folder.path().join("root"), None, stays_open).unwrap();
        let project = Self { folder, workspace };
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    /// Without a watcher, and with one that has seen the files.
    fn both_ways(files: &[(&str, &str)]) -> [Self; 2] {
        let projects = [false, true].map(|stays_open| Self::new(stays_open, files));
        projects[1].files();
        projects
    }

    fn native(&self, path: &str) -> PathBuf {
        self.folder.path().join("root").join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.native(path).parent().unwrap()).unwrap();
        fs::write(self.native(path), bytes).unwrap();
    }

    fn now(&self) -> Snapshot {
        self.workspace.snapshot(Cancel::default())
    }

    fn files(&self) -> String {
        joined(&self.now().files_below(&path("")))
    }

    fn unseen(&self, word: &str) -> String {
        let now = self.now();
        assert_eq!(now.files_mentioning(FileKind::Python, &[word]), []);
        joined(
            &now.unseen(FileKind::Python, &[word])
                .iter()
                .map(|it| it.0.source.path.clone())
                .collect::<Vec<_>>(),
        )
    }

    fn mentioning(&self, word: &str) -> String {
        joined(&self.now().files_mentioning(FileKind::Python, &[word]))
    }
}

fn path(text: &str) -> FilePath {
    FilePath::new(text)
}

fn joined(paths: &[FilePath]) -> String {
    paths.iter().map(FilePath::as_str).collect::<Vec<_>>().join(" ")
}
