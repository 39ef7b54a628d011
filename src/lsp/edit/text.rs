//! The edits to the text of an existing file, with those at uncertain sites marked for confirmation.

use lsp_types::{
    AnnotatedTextEdit, ChangeAnnotation, OneOf, OptionalVersionedTextDocumentIdentifier, TextDocumentEdit,
};

use crate::lsp::editor::Brand;
use crate::lsp::places::ShownPlace;
use crate::lsp::view::View;
use crate::report::{Refusal, Site};
use crate::text::{FileUpdate, Source, TextEdit, TextLen, TextRange};

pub(super) fn entries(
    view: &View,
    update: &FileUpdate,
    doubts: &[Site],
) -> Result<Vec<TextDocumentEdit>, Refusal> {
    let (Some(source), [_, ..]) = (&update.before, &update.edits[..]) else { return Ok(Vec::new()) };
    let convert = |edit: &TextEdit| {
        let text_edit = lsp_types::TextEdit::new(view.range(source, edit.range), edit.text.clone());
        match doubts.iter().find(|site| is_edit_of(source, edit, site)) {
            Some(site) => OneOf::Right(AnnotatedTextEdit { text_edit, annotation_id: site.site.clone() }),
            None => OneOf::Left(text_edit),
        }
    };
    let adjusted = appending_within(source, &update.edits).filter(|_| view.editor.brand == Brand::Neovim);
    let edits: Vec<_> = adjusted.as_ref().unwrap_or(&update.edits).iter().map(convert).collect();
    // Neovim asks once for an entry, and a no drops all of it. Entries apply in turn, so the last comes first.
    let groups = if view.editor.brand == Brand::Neovim {
        edits.chunk_by(|a, b| annotation_of(a) == annotation_of(b)).rev().map(<[_]>::to_vec).collect()
    } else {
        vec![edits]
    };
    let (uri, mut version) = (view.uri(&source.path)?, view.version(&source.path));
    let entry = |edits| TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri: uri.clone(), version: version.take() },
        edits,
    };
    Ok(groups.into_iter().map(entry).collect())
}

/// The edits, with lines that are added at the end put before the last line end. Neovim would add an empty one too.
fn appending_within(source: &Source, edits: &[TextEdit]) -> Option<Vec<TextEdit>> {
    let (newline, end) = (source.newline(), source.text().text_len());
    let at = source.text().strip_suffix(newline)?.text_len();
    let (others, appended) = edits.split_at(edits.partition_point(|it| it.range.start() < end));
    let added: String = appended.iter().map(|it| it.text.as_str()).collect();
    let lines = added.strip_suffix(newline).filter(|_| others.iter().all(|it| it.range.end() <= at))?;
    Some([others, &[TextEdit { range: TextRange::empty(at), text: format!("{newline}{lines}") }]].concat())
}

pub(super) fn has_edit_of(update: &FileUpdate, site: &Site) -> bool {
    update
        .before
        .as_ref()
        .is_some_and(|source| update.edits.iter().any(|edit| is_edit_of(source, edit, site)))
}

/// The label names the place and the code, since Neovim shows nothing else.
pub(super) fn annotation(view: &View, site: &Site) -> (String, ChangeAnnotation) {
    let label = format!("{}: {}", ShownPlace::new(view, &site.place).label, site.text);
    let description = Some(site.reason.clone());
    (site.site.clone(), ChangeAnnotation { label, needs_confirmation: Some(true), description })
}

/// An edit that reaches beyond the site does other work too, which declining it would undo.
fn is_edit_of(source: &Source, edit: &TextEdit, site: &Site) -> bool {
    site.place.range.contains_range(edit.range) && site.place.source.path == source.path
}

fn annotation_of(edit: &OneOf<lsp_types::TextEdit, AnnotatedTextEdit>) -> Option<&str> {
    match edit {
        OneOf::Left(_) => None,
        OneOf::Right(edit) => Some(&edit.annotation_id),
    }
}
