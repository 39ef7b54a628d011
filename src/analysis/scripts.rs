//! Settings and scripts of other tools, which have no tree here: what their lines show in any of their formats.

use std::sync::Arc;

use super::Gaps;
use crate::text::{FilePath, Source, TextRange, TextSize};
use crate::workspace::Snapshot;

pub(crate) trait Script {
    /// After `#`, or in a line that starts with `;`.
    fn is_in_script_comment(&self, at: TextSize) -> bool;

    /// Whether the text at `range` opens its line, and `=` or `:` follows.
    fn is_key(&self, range: TextRange) -> bool;

    /// What stands before `=` or `:` in the line, or in the one that it continues.
    fn key_of(&self, at: TextSize) -> Option<&str>;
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
