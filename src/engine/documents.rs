//! Warns of the documents and data that still spell what a step has renamed, moved or removed.

use crate::plan::Action;
use crate::report::Site;
use crate::text::{FilePath, Source, TextRange, counted, is_word_char, mentions, word_ranges};
use crate::workspace::{FileKind, Snapshot};

const MOST_NAMED: usize = 10;

/// Counts the mentions in a document.
type Counter<'a> = Box<dyn Fn(&Source) -> usize + 'a>;

/// `after` is the project after the step. A file with one of `sites` has had its say.
pub(super) fn warning(
    action: &Action,
    before: &Snapshot,
    after: &Snapshot,
    sites: &[Site],
) -> Option<String> {
    let path = before.project_path(action.subject_file()?).ok()?;
    let (word, count): (_, Counter<'_>) = match action {
        _ if action.mentions() => return None,
        Action::MoveFile(_) => (path.module_word(), Box::new(|it| paths_of(it, &path))),
        Action::MoveSymbol(step) => (
            *step.names().first()?,
            Box::new(|it| step.names().iter().map(|name| homes_of(it, name, &path)).sum()),
        ),
        Action::RenameSymbol(_) | Action::RemoveDeadCode(_) => {
            let names = action.subject_names();
            // What no other file of code can name, no document does.
            let name = *names.last().filter(|name| before.has_searched(name))?;
            let owners = [&names[..names.len() - 1], &[path.module_word()]].concat();
            (name, Box::new(move |it| uses_of(it, name, &owners)))
        }
        _ => return None,
    };
    let kinds = [FileKind::Document, FileKind::Configuration];
    let mut files: Vec<_> =
        kinds.into_iter().flat_map(|kind| after.files_mentioning(kind, &[word])).collect();
    files.retain(|path| sites.iter().all(|site| site.place.source.path != *path));
    let counts = files.iter().filter_map(|path| Some((path.as_str(), count(&*after.read(path).ok()?))));
    let (files, counts): (Vec<_>, Vec<_>) = counts.filter(|(_, count)| *count > 0).unzip();
    let more = files
        .get(MOST_NAMED..)
        .filter(|file| !file.is_empty())
        .map(|file| format!(" and {} more", file.len()));
    (!files.is_empty()).then(|| {
        format!(
            "{} of `{word}` in documents and data stayed as before: {}{}",
            counted(counts.iter().sum(), "mention"),
            files[..files.len().min(MOST_NAMED)].join(", "),
            more.unwrap_or_default(),
        )
    })
}

/// An everyday word counts only where it is marked as code, in a file that names one of its owners too.
pub(crate) fn uses_of(document: &Source, name: &str, owners: &[&str]) -> usize {
    let text = document.text();
    let is_everyday = crate::text::is_everyday(name);
    if is_everyday && !owners.iter().any(|it| mentions(text, it)) {
        return 0;
    }
    word_ranges(text, name).filter(|it| !is_everyday || document.is_marked_as_code(*it)).count()
}

/// The mentions of `name` on a line that says where it lives.
pub(crate) fn homes_of(document: &Source, name: &str, home: &FilePath) -> usize {
    let hits = word_ranges(document.text(), name).filter(|it| document.is_marked_as_code(*it));
    hits.filter(|it| mentions(document.line_text(it.start()), home.module_word())).count()
}

/// As the tail of a dotted or slashed path, or with its ending.
pub(crate) fn paths_of(document: &Source, path: &FilePath) -> usize {
    let word = path.module_word();
    let parent = path.as_str().rsplit('/').skip_while(|it| !it.starts_with(word)).nth(1);
    let ending = Some(path.file_name()).and_then(|it| it.strip_prefix(word)).filter(|it| !it.is_empty());
    let is_path = |hit: &TextRange| {
        let (before, after) = document.around(*hit);
        let follows_parent =
            before.strip_suffix(['.', '/']).map(|it| parent.is_some_and(|parent| it.ends_with(parent)));
        let goes_on = after.strip_prefix(['.', '/', ':']).is_some_and(|it| it.starts_with(is_word_char));
        let is_imported = ["import ", "from ", "-m "].iter().any(|it| before.ends_with(it));
        follows_parent.unwrap_or_else(|| {
            ending.is_some_and(|it| after.starts_with(it)) || parent.is_none() && (goes_on || is_imported)
        })
    };
    word_ranges(document.text(), word).filter(is_path).count()
}
