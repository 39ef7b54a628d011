//! `mentions`: after a rename or a move, comments, docstrings and text files follow too.
//!
//! What the atom has edited, or has asked about, is left to it.

mod names;
mod paths;

use std::sync::Arc;

pub(super) use paths::ModulePath;

use crate::analysis::Analysed;
use crate::analysis::language::Language;
use crate::analysis::quotes::TokenKind;
use crate::plan::Action;
use crate::report::{Place, Refusal};
use crate::rewrite::Context;
use crate::text::{AppliedChange, FilePath, Source, TextRange, word_ranges};
use crate::workspace::FileKind;

/// A word in text that is not code.
pub(super) struct Hit {
    pub(super) source: Arc<Source>,
    pub(super) range: TextRange,
    pub(super) setting: Setting,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    /// Or a docstring.
    Comment,
    String,
    Document,
    /// Settings, templates and data.
    Data,
}

pub(super) fn follow<L: Language>(cx: &mut Context<'_, L>, action: &Action) -> Result<(), Refusal> {
    if !action.mentions() || cx.has_undecided_sites() {
        return Ok(());
    }
    let (program, drafted) = (cx.program, cx.draft.change.clone().apply()?);
    let route = |from: &str, to: &str| {
        let [from, to] = [from, to].map(|path| program.snapshot().project_path(path));
        Ok::<_, Refusal>((ModulePath::of(program.snapshot(), &from?), to?))
    };
    let edits = match action {
        Action::RenameSymbol(step) => names::renamed(program, step, &drafted)?,
        Action::MoveSymbol(step) => {
            let ((from, to), names) = (route(&step.source_file, &step.target_file)?, step.names());
            let hits = hits(program, from.word())?;
            hits.iter()
                .filter(|hit| hit.setting != Setting::String)
                .filter_map(|hit| from.before_names(hit, &to, &names))
                .collect()
        }
        Action::MoveFile(crate::plan::MoveFile { source_file, target_file, .. })
        | Action::MergeModules(crate::plan::MergeModules { source_file, target_file, .. }) => {
            let (from, to) = route(source_file, target_file)?;
            // A merge has other rounds, in which the file is still there.
            let leaves = matches!(action, Action::MoveFile(_))
                || drafted.files.iter().any(|file| file.after.is_none());
            hits(program, from.word())?
                .iter()
                .filter(|_| leaves)
                .filter_map(|hit| from.respelled(hit, &to))
                .collect()
        }
        _ => Vec::new(),
    };
    for (place, text) in edits {
        let original = cx.original_place(place.clone());
        let mut sites = cx.draft.uncertain.iter().map(|site| &site.place);
        let is_asked = sites.any(|site| {
            site.source.path == original.source.path && site.range.intersect(original.range).is_some()
        });
        if !is_asked && !is_edited(&drafted, &place.source.path, place.range) {
            cx.draft.change.replace(&place.source, place.range, text);
        }
    }
    Ok(())
}

/// Where the files of this language, documents and data hold `word` outside code.
pub(super) fn hits<L: Language>(program: &L, word: &str) -> Result<Vec<Hit>, Refusal> {
    let (snapshot, mut found) = (program.snapshot(), Vec::new());
    for path in snapshot.files_mentioning(L::KIND, &[word]) {
        let Ok(module) = program.own_module(&path) else { continue };
        let (source, tokens) = (module.source(), L::tokens(module));
        for range in word_ranges(source.text(), word) {
            let Some(token) = tokens.get(tokens.partition_point(|token| token.range.end() <= range.start()))
            else {
                continue;
            };
            let setting = match token.kind {
                _ if L::is_prose(module, range) => Setting::Comment,
                TokenKind::Code if !source[token.range].ends_with(['"', '\'']) => continue,
                _ => Setting::String,
            };
            found.push(Hit { source: source.clone(), range, setting });
        }
    }
    let kinds = [FileKind::Document, FileKind::Configuration, FileKind::Template, FileKind::Component];
    let files = kinds.into_iter().flat_map(|kind| snapshot.files_mentioning(kind, &[word]));
    for source in files.filter(|path| !snapshot.is_ignored(path)).filter_map(|path| snapshot.read(&path).ok())
    {
        let is_document = matches!(source.path.extension(), "md" | "rst" | "txt" | "adoc");
        let setting = if is_document { Setting::Document } else { Setting::Data };
        found.extend(word_ranges(source.text(), word).map(|range| Hit {
            source: source.clone(),
            range,
            setting,
        }));
    }
    Ok(found)
}

pub(super) fn is_edited(drafted: &AppliedChange, path: &FilePath, range: TextRange) -> bool {
    drafted.from(path).is_some_and(|file| {
        file.after.is_none()
            || file
                .replaced
                .iter()
                .any(|(old, _)| old.intersect(range).is_some_and(|both| !both.is_empty() || old.is_empty()))
    })
}

impl Hit {
    pub(super) fn place(&self) -> Place {
        Place::new(&self.source, self.range)
    }

    /// The rest of the line on either side.
    fn around(&self) -> (&str, &str) {
        self.source.around(self.range)
    }
}
