//! Finds files and folders by the end of their path, and suggests some for a path that is wrong.

use crate::report::{Code, Refusal};
use crate::text::FilePath;
use crate::workspace::Snapshot;

const MOST_SUGGESTED: usize = 5;

/// The project's code that git does not ignore, sorted.
pub(crate) struct Paths(pub(crate) Vec<FilePath>);

impl Paths {
    pub(crate) fn below(snapshot: &Snapshot, folder: &FilePath) -> Self {
        let mut files = snapshot.files_below(folder);
        files.retain(|file| (file.is_python() || file.is_typescript()) && !snapshot.is_ignored(file));
        Self(files)
    }

    pub(crate) fn of(snapshot: &Snapshot) -> Self {
        Self::below(snapshot, &FilePath::default())
    }

    /// The files and folders whose last parts are `tail`. A whole path means only itself.
    pub(super) fn ending(&self, tail: &str) -> Vec<FilePath> {
        let found = self.matching(tail.trim_end_matches('/'), false);
        let whole = found.iter().find(|path| path.as_str() == tail.trim_end_matches('/')).cloned();
        whole.map_or(found, |path| vec![path])
    }

    /// Those that code may import as `a.b` or `a/b`.
    pub(super) fn modules(&self, name: &str) -> Vec<FilePath> {
        self.matching(&name.replace('.', "/"), true)
    }

    /// As the end of a sentence about a path that does not exist. Empty if nothing is like it.
    pub(crate) fn suggestion(&self, spelled: &str) -> String {
        let wanted = FilePath::new(spelled.trim_end_matches('/'));
        let name = wanted.stem().to_lowercase();
        let mut like = self.matching(wanted.file_name(), true);
        if like.is_empty() {
            let is_like = |file: &&FilePath| strsim::jaro_winkler(&file.stem().to_lowercase(), &name) > 0.88;
            like = self.0.iter().filter(is_like).cloned().collect();
        }
        like.sort_by_cached_key(|path| {
            (!path.ends_with(wanted.as_str()), strsim::levenshtein(path, &wanted))
        });
        if like.is_empty() { String::new() } else { format!("; did you mean {}?", choices(&like)) }
    }

    fn matching(&self, tail: &str, may_lack_ending: bool) -> Vec<FilePath> {
        let matched = |file: &FilePath| {
            let starts = file.match_indices(tail).filter(|&(at, _)| at == 0 || file[..at].ends_with('/'));
            starts.map(|(at, _)| file.split_at(at + tail.len())).find_map(|(head, rest)| match rest {
                _ if rest.is_empty() || rest.starts_with('/') => Some(FilePath::new(head)),
                _ => (may_lack_ending && rest.strip_prefix('.') == Some(file.extension()))
                    .then(|| file.clone()),
            })
        };
        let mut found: Vec<_> = self.0.iter().filter(|_| !tail.is_empty()).filter_map(matched).collect();
        found.sort();
        found.dedup();
        found
    }
}

/// The file or folder at that path, or else all that end so, or are imported so. Refused if there is none.
pub(crate) fn all(snapshot: &Snapshot, spelled: &str) -> Result<Vec<FilePath>, Refusal> {
    let path = snapshot.project_path(spelled)?;
    if path.is_empty() || snapshot.is_file(&path) || snapshot.is_folder(&path) {
        return Ok(vec![path]);
    }
    let paths = Paths::of(snapshot);
    let found = Some(paths.ending(spelled)).filter(|found| !found.is_empty());
    let found = found.unwrap_or_else(|| paths.modules(spelled));
    if found.is_empty() {
        let message = format!("{spelled} does not exist{}", paths.suggestion(&path));
        return Err(Refusal::new(Code::FileNotFound, message));
    }
    Ok(found)
}

/// Like [`all`], and refused if there are several.
pub(crate) fn one(snapshot: &Snapshot, spelled: &str) -> Result<FilePath, Refusal> {
    only(all(snapshot, spelled)?, spelled)
}

/// Where something is to go: the file that ends so, or a new one in the folder that ends so, or else as it is spelled.
pub(super) fn destination(snapshot: &Snapshot, spelled: &str) -> Result<String, Refusal> {
    let (paths, path) = (Paths::of(snapshot), FilePath::new(spelled));
    let files = paths.ending(spelled);
    if !files.is_empty() {
        return Ok(only(files, spelled)?.to_string());
    }
    let folder = path.parent().filter(|folder| !snapshot.is_folder(folder)).unwrap_or_default();
    match paths.ending(&folder) {
        folders if folders.is_empty() => Ok(spelled.to_owned()),
        folders => Ok(only(folders, &folder)?.join(path.file_name()).to_string()),
    }
}

pub(super) fn only(mut found: Vec<FilePath>, spelled: &str) -> Result<FilePath, Refusal> {
    match found.len() {
        1 => Ok(found.remove(0)),
        _ => Err(Refusal::new(
            Code::AmbiguousIntent,
            format!("which {spelled} do you mean: {}?", choices(&found)),
        )),
    }
}

fn choices(paths: &[FilePath]) -> String {
    let rest =
        (paths.len() > MOST_SUGGESTED).then(|| format!("one of {} more", paths.len() - MOST_SUGGESTED));
    paths.iter().take(MOST_SUGGESTED).map(ToString::to_string).chain(rest).collect::<Vec<_>>().join(" or ")
}
