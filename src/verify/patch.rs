//! Reads anyone's unified diff as updates to a snapshot.

use std::sync::Arc;

use diffy::Patch;
use diffy::patch_set::{FileMode, FileOperation, FilePatch, ParseOptions, PatchSet};

use crate::analysis::limits;
use crate::engine::{Outcome, file_content};
use crate::report::{Code, Refusal};
use crate::text::{FilePath, FileUpdate, Source};
use crate::workspace::{Snapshot, decode_any};

pub(crate) fn read_diff(snapshot: &Snapshot, diff: &[u8]) -> Result<Outcome, Refusal> {
    let diff = diff.strip_prefix(BYTE_ORDER_MARK).unwrap_or(diff);
    // An editor that saves a diff with CRLF changes its headers too. Git leaves those alone.
    let is_converted = lines(diff).any(|it| {
        it.starts_with(b"@@ ") && it.ends_with(b"@@\r\n") || it.starts_with(b"+++ ") && it.ends_with(b"\r\n")
    });
    let diff = if is_converted { with_line_ends(diff, b"\n") } else { diff.to_vec() };
    let is_from_git = lines(&diff).any(|it| it.starts_with(b"diff --git "));
    let options = if is_from_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
    let mut outcome = Outcome::default();
    for file in PatchSet::parse_bytes(&diff, options) {
        let update =
            update(snapshot, &file.map_err(|error| invalid(format!("the diff cannot be read: {error}")))?)?;
        if let Some(path) =
            update.path().filter(|&path| outcome.updates.iter().any(|it| it.path() == Some(path)))
        {
            return Err(invalid(format!("the diff changes {path} twice; give one diff of the whole change")));
        }
        outcome.updates.push(update);
    }
    let headers = lines(&diff)
        .zip(lines(&diff).skip(1))
        .filter(|it| it.0.starts_with(b"+++ ") && it.1.starts_with(b"@@ -"));
    match headers.count() {
        _ if outcome.updates.is_empty() => Err(invalid("the diff changes no file".to_owned())),
        count if count > outcome.updates.len() => Err(invalid(
            "some files of the diff have a `diff --git` line and some have none; make it in one go"
                .to_owned(),
        )),
        _ => Ok(outcome),
    }
}

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

fn update(snapshot: &Snapshot, file: &FilePatch<'_, [u8]>) -> Result<FileUpdate, Refusal> {
    let prefixed =
        |it: &[u8]| project_path(snapshot, it.strip_prefix(b"a/").or(it.strip_prefix(b"b/")).unwrap_or(it));
    let (from, to) = match file.operation() {
        FileOperation::Create(path) => (None, Some(prefixed(path)?)),
        FileOperation::Delete(path) => (Some(prefixed(path)?), None),
        FileOperation::Modify { original, modified } => {
            (Some(prefixed(original)?), Some(prefixed(modified)?))
        }
        FileOperation::Rename { from, to } | FileOperation::Copy { from, to } => {
            (Some(project_path(snapshot, from)?), Some(project_path(snapshot, to)?))
        }
    };
    let name = to.as_ref().or(from.as_ref()).cloned().unwrap_or_default();
    let modes = [file.old_mode(), file.new_mode()];
    let changes_mode = modes[0].zip(modes[1]).is_some_and(|(old, new)| old != new);
    let is_special = modes.iter().any(|it| matches!(it, Some(FileMode::Symlink | FileMode::Gitlink)));
    let Some(patch) = file.patch().as_text().filter(|_| !is_special && !changes_mode) else {
        let message = format!(
            "the diff changes {name} as a binary file, a link or a mode, and only text can be verified"
        );
        return Err(Refusal::new(Code::NotApplicable, message));
    };
    if to.as_ref().is_some_and(|to| Some(to) != from.as_ref() && snapshot.is_file(to)) {
        return Err(Refusal::new(
            Code::FileExists,
            format!("the diff creates {name}, which exists; was it applied already?"),
        ));
    }
    let before = from.map(|it| snapshot.read_opaque(&it)).transpose()?.map(|it| it.file().clone());
    let content =
        applied(&before.as_deref().map_or(Ok(Vec::new()), file_content)?, patch).ok_or_else(|| {
            Refusal::new(
                Code::FileChanged,
                format!(
                    "the diff does not fit {name}; was it made from another version, or applied already?"
                ),
            )
        })?;
    update_between(before.filter(|_| !file.operation().is_copy()), to.map(|path| decode_any(&path, &content)))
}

pub(crate) fn update_between(
    before: Option<Arc<Source>>,
    after: Option<Source>,
) -> Result<FileUpdate, Refusal> {
    after.iter().filter(|it| it.path.is_code()).try_for_each(limits::require_within)?;
    Ok(FileUpdate::between(before, after.map(Arc::new)))
}

/// A file keeps its own line ends and byte order mark where the diff was made without them.
fn applied(content: &[u8], patch: &Patch<'_, [u8]>) -> Option<Vec<u8>> {
    diffy::apply_bytes(content, patch).ok().or_else(|| {
        let body = content.strip_prefix(BYTE_ORDER_MARK).unwrap_or(content);
        let line_end: &[u8] = if lines(body).next()?.ends_with(b"\r\n") { b"\r\n" } else { b"\n" };
        let plain = diffy::apply_bytes(&with_line_ends(body, b"\n"), patch).ok()?;
        Some([&content[..content.len() - body.len()], &with_line_ends(&plain, line_end)].concat())
    })
}

fn project_path(snapshot: &Snapshot, spelled: &[u8]) -> Result<FilePath, Refusal> {
    let spelled = String::from_utf8_lossy(spelled);
    if spelled.split(['/', '\\']).any(|it| it.eq_ignore_ascii_case(".git")) {
        return Err(Refusal::new(
            Code::OutsideProject,
            format!("the diff changes {spelled}, which is git's own"),
        ));
    }
    snapshot.project_path(&spelled)
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&it| it == b'\n')
}

fn with_line_ends(text: &[u8], end: &[u8]) -> Vec<u8> {
    let converted = lines(text).map(|line| match line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")) {
        Some(content) => [content, end].concat(),
        None => line.to_vec(),
    });
    converted.collect::<Vec<_>>().concat()
}

fn invalid(message: String) -> Refusal {
    Refusal::new(Code::InvalidCall, message)
}
