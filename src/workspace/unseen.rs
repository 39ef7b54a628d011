//! The code that may use a name, and that no search can hand to analysis: files that are not text, folders that may
//! not be read, what links lead to outside the project, what a sparse checkout leaves out, and `.env` files.

use std::sync::Arc;

use rayon::prelude::*;

use super::view::View;
use super::walk::Entry;
use super::{FileKind, RealPath, embedded, encoding, search};
use crate::index;
use crate::report::Place;
use crate::text::{FilePath, Source, TextRange, word_ranges};

/// Each with its reason, for the user.
pub(super) fn places(view: &View, kind: FileKind, words: &[&str]) -> Vec<(Place, String)> {
    let forbidden = view.listing().forbidden.iter();
    let forbidden =
        forbidden.map(|it| (start_of(it), format!("{it} may not be read, and code in it may use this")));
    forbidden
        .chain(unreadable(view, kind, words))
        .chain(linked(view, kind, words))
        .chain(left_out(view, kind, words))
        .chain(in_variables(view, words))
        .collect()
}

/// For a file of which no text can be shown.
pub(crate) fn start_of(path: &FilePath) -> Place {
    Place::new(&Arc::new(Source::new(path.clone(), String::new())), TextRange::default())
}

fn unreadable(view: &View, kind: FileKind, words: &[&str]) -> Vec<(Place, String)> {
    let files = view.unreadable_files(kind).into_iter();
    let suspects = files.filter(|(path, _)| search::bytes_may_match(path, &view.disk.native(path), words));
    let place = |path: &FilePath| {
        let mut bytes = Vec::new();
        index::read_file(&view.disk.native(path), &mut bytes)
            .ok()
            .and_then(|_| first_mention(path, &bytes, words))
    };
    suspects
        .map(|(path, cause)| {
            (place(&path).unwrap_or_else(|| start_of(&path)), format!("it may use this, but {cause}"))
        })
        .collect()
}

fn linked(view: &View, kind: FileKind, words: &[&str]) -> Vec<(Place, String)> {
    let (root, mut found) = (&view.disk.root, Vec::new());
    for link in &view.listing().links {
        // What lies around the project is no part of it, and may be the whole disk.
        let target =
            view.disk.native(link).real().ok().filter(|it| !it.starts_with(root) && !root.starts_with(it));
        let target = target.filter(|it| !it.iter().filter_map(|it| it.to_str()).any(super::is_foreign));
        let Some(target) = target.as_deref().and_then(FilePath::from_native) else { continue };
        if view.entry(&target) == Entry::File && FileKind::of(link) != Some(kind) {
            continue;
        }
        for file in view.library_files_mentioning(&target, kind, words) {
            let (spelled, mut bytes) =
                (file.below(&target).map_or_else(|| link.clone(), |it| link.join(it)), Vec::new());
            let place = index::read_file(&view.disk.native(&file), &mut bytes)
                .ok()
                .and_then(|_| first_mention(&spelled, &bytes, words));
            let reason = format!(
                "the link {link} leads outside the project, where nothing is edited, and this may be a use"
            );
            found.push((place.unwrap_or_else(|| start_of(&spelled)), reason));
        }
    }
    found
}

fn left_out(view: &View, kind: FileKind, words: &[&str]) -> Vec<(Place, String)> {
    const REASON: &str =
        "the sparse checkout leaves this file out, and it may use this; `git sparse-checkout add` gets it";
    let Some(tracked) = view.listing().tree.inherited().tracked() else { return Vec::new() };
    let mut files = tracked.left_out(&view.disk.root);
    files.retain(|(path, _)| FileKind::of(path) == Some(kind) && !path.split('/').any(super::is_foreign));
    let search = |repository: &mut Option<git2::Repository>, (path, blob): &(FilePath, git2::Oid)| {
        // A partial clone may lack the content.
        let blob = repository.as_ref().and_then(|it| it.find_blob(*blob).ok());
        blob.map_or_else(|| Some(start_of(path)), |it| first_mention(path, it.content(), words))
    };
    files
        .par_iter()
        .map_init(|| tracked.repository(), search)
        .flatten()
        .map(|it| (it, REASON.to_owned()))
        .collect()
}

/// Such a file holds secrets, so none of its text goes into a place or an edit.
fn in_variables(view: &View, words: &[&str]) -> Vec<(Place, String)> {
    let names_code = |value: &str| {
        let mut paths =
            value.split([' ', ',', '"', '\'']).filter(|path| !path.contains('@') && !path.contains("://"));
        paths.any(|path| search::mentions_any(path, words))
    };
    let in_file = |path: &FilePath| {
        let source = view.read(path).ok()?;
        let mut lines = source.text().split(['\r', '\n']).filter(|line| !line.trim_start().starts_with('#'));
        let (name, _) = lines.find_map(|line| line.split_once('=').filter(|(_, value)| names_code(value)))?;
        Some((start_of(path), format!("the value of `{}` may name this", name.split_whitespace().last()?)))
    };
    view.listing().variable_files.iter().filter_map(in_file).collect()
}

/// The text is only to be shown.
fn first_mention(path: &FilePath, bytes: &[u8], words: &[&str]) -> Option<Place> {
    let text = String::from_utf8_lossy(&encoding::searchable(path, bytes)).into_owned();
    let file = Arc::new(Source::new(path.clone(), text));
    let code = embedded::code_of(file.clone()).unwrap_or(file);
    let first =
        words.iter().filter_map(|it| word_ranges(code.text(), it).next()).min_by_key(|it| it.start())?;
    Some(Place::new(&code, first).in_file())
}
