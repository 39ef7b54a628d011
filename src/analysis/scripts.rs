//! Settings and scripts of other tools, which have no tree here: what their lines show in any of their formats.

use std::sync::Arc;

use super::Gaps;
use crate::text::{FilePath, Source, TextRange, TextSize};
use crate::workspace::{FileKind, Snapshot};

pub(crate) trait Script {
    /// After `#`, or in a line that starts with `;`.
    fn is_in_script_comment(&self, at: TextSize) -> bool;

    /// Whether the text at `range` opens its line, and `=` or `:` follows.
    fn is_key(&self, range: TextRange) -> bool;

    /// What stands before `=` or `:` in the line, or in the one that it continues.
    fn key_of(&self, at: TextSize) -> Option<&str>;
}

/// The files of `kind` that hold one of `words`. Any file of data may be some tool's settings.
pub(crate) fn files_mentioning(snapshot: &Snapshot, kind: FileKind, words: &[&str]) -> Vec<FilePath> {
    let mut files = snapshot.files_mentioning(kind, words);
    if kind == FileKind::Configuration {
        files.extend(
            snapshot
                .files_mentioning(FileKind::Document, words)
                .into_iter()
                .filter(|path| is_data(path) || path.file_name() == "package.json"),
        );
    }
    files
}

/// Whether the file may as well be a record of the past as some tool's settings.
pub(crate) fn is_data(path: &FilePath) -> bool {
    matches!(path.extension(), "json" | "xml") && path.file_name() != "package.json"
}

/// A file that cannot be read is a gap.
pub(crate) fn read_all(snapshot: &Snapshot, files: &[FilePath], gaps: &Gaps) -> Vec<Arc<Source>> {
    let read =
        |path: &FilePath| snapshot.read(path).inspect_err(|failure| gaps.note_failure(path, failure)).ok();
    files.iter().filter_map(read).collect()
}

impl Script for Source {
    fn is_in_script_comment(&self, at: TextSize) -> bool {
        let before = self[TextRange::new(self.line_start(at), at)].trim_start();
        let is_outside_quotes =
            |code: &str| ['"', '\''].iter().all(|&it| code.matches(it).count().is_multiple_of(2));
        before.starts_with(['#', ';'])
            || before.match_indices(" #").any(|(start, _)| is_outside_quotes(&before[..start]))
    }

    fn is_key(&self, range: TextRange) -> bool {
        let after = self.text()[range.end().to_usize()..].trim_start_matches([' ', '"']);
        let is_joint = after.starts_with('=')
            || after.strip_prefix(':').is_some_and(|it| it.starts_with(char::is_whitespace));
        is_joint
            && self[TextRange::new(self.line_start(range.start()), range.start())]
                .trim_matches([' ', '\t', '"'])
                .is_empty()
    }

    fn key_of(&self, at: TextSize) -> Option<&str> {
        let mut lines = self[TextRange::up_to(at)].rsplit('\n');
        let (own, depth) = (lines.next()?, self.indentation(at).len());
        let is_outer = |line: &&str| {
            let content = line.trim_start();
            !content.is_empty()
                && !content.starts_with(['-', '#'])
                && line.len() - content.len() < depth.max(1)
        };
        let (key, _) =
            own.rsplit_once(['=', ':']).or_else(|| lines.find(is_outer)?.split_once(['=', ':']))?;
        key.split_whitespace().last().map(|it| it.trim_matches('"'))
    }
}
