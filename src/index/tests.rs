//! The index against a real SQLite file in every state.

use std::fs;

use rusqlite::Connection;
use tempfile::TempDir;

use super::*;

const RECIPE: Recipe = Recipe { version: 1, compute: |_, bytes| bytes.to_ascii_uppercase().into() };

struct Project {
    root: TempDir,
    cache: TempDir,
    paths: Vec<FilePath>,
}

impl Project {
    fn new(files: usize) -> Self {
        let paths: Vec<_> = (0..files).map(|n| FilePath::new(&format!("m{n}.py"))).collect();
        let project = Self { root: TempDir::new().unwrap(), cache: TempDir::new().unwrap(), paths };
        for path in &project.paths {
            fs::write(project.native(path), format!("text of {path}")).unwrap();
        }
        project.paths.iter().for_each(|path| settle(&project.native(path)));
        project
    }

    fn native(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    fn database(&self) -> Database {
        Database::of(self.cache.path(), self.root.path())
    }

    /// As a new process would. Checks every answer, and gives the number of files that had to be read.
    fn run_with(&self, recipe: Recipe) -> usize {
        let index = Index::new(self.root.path(), Some(self.cache.path().into()), recipe);
        for path in &self.paths {
            let expected = (recipe.compute)(path, &fs::read(self.native(path)).unwrap());
            assert_eq!(index.facts(path, &mut Vec::new()).unwrap(), expected);
        }
        let read = index.unsaved();
        index.save(|path| self.paths.contains(path));
        read
    }

    fn run(&self) -> usize {
        self.run_with(RECIPE)
    }
}

#[test]
fn a_restart_reads_only_what_changed() {
    let mut project = Project::new(FEWEST_FILES + 1);
    assert_eq!([project.run(), project.run()], [FEWEST_FILES + 1, 0]);
    fs::write(project.native("m1.py"), "more of m1.py").unwrap();
    settle(&project.native("m1.py"));
    project.paths.pop();
    assert_eq!([project.run(), project.run()], [1, 0]);
    assert_eq!(project.database().count_files().unwrap() as usize, FEWEST_FILES);
    project.database().remove().unwrap();
    assert_eq!(project.run(), FEWEST_FILES);
}

#[test]
fn rewrites_within_one_tick_are_all_seen() {
    let project = Project::new(1);
    let index = Index::new(project.root.path(), None, RECIPE);
    for n in 100..200 {
        fs::write(project.native("m0.py"), n.to_string()).unwrap();
        assert_eq!(*index.facts(&project.paths[0], &mut Vec::new()).unwrap(), *n.to_string().as_bytes());
    }
}

#[test]
fn a_damaged_index_is_rebuilt() {
    let project = Project::new(FEWEST_FILES);
    let file = project.database().file;
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.fill(b'x'),
        |bytes| bytes.truncate(5000),
        |bytes| bytes.clear(),
        |bytes| {
            let places: Vec<_> = memchr::memmem::find_iter(bytes, "TEXT OF M7.PY").collect();
            places.into_iter().for_each(|at| bytes[at] = b'N');
        },
    ];
    project.run();
    for damage in damages {
        let mut bytes = fs::read(&file).unwrap();
        damage(&mut bytes);
        fs::write(&file, bytes).unwrap();
        assert_eq!([project.run(), project.run()], [FEWEST_FILES, 0]);
    }
}

#[test]
fn another_version_is_rebuilt() {
    let project = Project::new(FEWEST_FILES);
    let newer = Recipe { version: 2, compute: |_, bytes| bytes.into() };
    project.run();
    assert_eq!(
        [project.run_with(newer), project.run_with(newer), project.run()],
        [FEWEST_FILES, 0, FEWEST_FILES]
    );
}

#[test]
fn a_locked_index_is_bypassed_and_left_alone() {
    let project = Project::new(FEWEST_FILES);
    project.run();
    let other = Connection::open(project.database().file).unwrap();
    other.execute_batch("BEGIN EXCLUSIVE").unwrap();
    assert_eq!(project.run(), FEWEST_FILES);
    drop(other);
    assert_eq!(project.run(), 0);
}

#[test]
fn a_cache_that_cannot_be_written_is_bypassed() {
    let project = Project::new(FEWEST_FILES);
    fs::write(project.cache.path().join("index"), "not a folder").unwrap();
    assert_eq!([project.run(), project.run()], [FEWEST_FILES; 2]);
}

#[test]
fn several_users_share_one_index() {
    let project = Project::new(FEWEST_FILES);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| [project.run(), project.run()]);
        }
    });
    project.run();
    assert_eq!(project.run(), 0);
}

#[test]
fn the_cache_does_not_grow_without_bound() {
    let project = Project::new(FEWEST_FILES - 1);
    project.run();
    assert_eq!(project.cache.path().read_dir().unwrap().count(), 0);

    let folder = project.cache.path().join("index");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("notes.sqlite"), "someone else's").unwrap();
    for n in 0..database::MOST_PROJECTS + 3 {
        Database::of(project.cache.path(), Path::new(&n.to_string())).store(1, &Rows::default(), &[]);
    }
    assert_eq!(folder.read_dir().unwrap().count(), database::MOST_PROJECTS + 1);
    assert!(folder.join("notes.sqlite").exists());
}

#[test]
fn a_cache_inside_the_project_is_not_used() {
    assert!(database_of(Path::new("/shop"), Some("/shop/.cache".into())).is_none());
}
