//! Reads anyone's unified diff as updates to a snapshot.

mod names;
mod sections;

use std::sync::Arc;

use diffy::Patch;
use diffy::patch_set::{FileMode, FilePatch, ParseOptions, PatchKind, PatchSet};

use crate::analysis::limits;
use crate::engine::{Outcome, file_content};
use crate::report::{Code, Refusal};
use crate::text::{FilePath, FileUpdate, Source};
use crate::workspace::{Snapshot, decode_any};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The project, as the diff has changed it so far. A series may come back to a file.
struct Files<'a> {
    snapshot: &'a Snapshot,
    changed: Vec<ChangedFile>,
}

struct ChangedFile {
    original: Option<Arc<Source>>,
    /// Its path and its content, unless it is deleted.
    current: Option<(FilePath, Vec<u8>)>,
}

/// The outcome's warnings tell of the parts that no gate will see.
pub(crate) fn read_diff(snapshot: &Snapshot, diff: &[u8]) -> Result<Outcome, Refusal> {
    let (diff, mut files, mut outcome) =
        (sections::cleaned(diff), Files { snapshot, changed: Vec::new() }, Outcome::default());
    for section in sections::of(&diff) {
        let options = if section.starts_with(sections::GIT_HEADER) {
            ParseOptions::gitdiff()
        } else {
            ParseOptions::unidiff()
        };
        for file in PatchSet::parse_bytes(&section, options) {
            let file = file.map_err(|error| invalid(format!("the diff cannot be read: {error}")))?;
            outcome.warnings.extend(files.apply(&section, &file)?);
        }
    }
    // `diff -r` only says so of a binary file, and of one that the other folder lacks.
    let remarks = lines(&diff).filter(|it| it.starts_with(b"Only in ") || it.starts_with(b"Binary files "));
    outcome.warnings.extend(
        remarks.map(|it| {
            format!("the diff has no content for this: {}", String::from_utf8_lossy(it).trim_end())
        }),
    );
    for ChangedFile { original, current } in
        files.changed.into_iter().filter(|it| it.original.is_some() || it.current.is_some())
    {
        outcome
            .updates
            .push(update_between(original, current.map(|(path, content)| decode_any(&path, &content)))?);
    }
    match outcome.updates.is_empty() && outcome.warnings.is_empty() {
        true => Err(invalid("the diff changes no file".to_owned())),
        false => Ok(outcome),
    }
}

impl Files<'_> {
    /// Answers what it could not apply.
    fn apply(&mut self, section: &[u8], file: &FilePatch<'_, [u8]>) -> Result<Option<String>, Refusal> {
        let modes = [file.old_mode(), file.new_mode()];
        let mut index_lines = lines(section).take(4).filter(|it| it.starts_with(b"index "));
        if modes.iter().any(|it| matches!(it, Some(FileMode::Symlink | FileMode::Gitlink)))
            || index_lines.any(|it| it.ends_with(b" 120000\n") || it.ends_with(b" 160000\n"))
        {
            let header = String::from_utf8_lossy(lines(section).next().unwrap_or_default());
            return Ok(Some(format!(
                "a link or a submodule changes, which the gates do not see: {}",
                header.trim_end()
            )));
        }
        let [from, to] = names::of(self, section, file.operation())?;
        let name = to.as_ref().or(from.as_ref()).cloned().unwrap_or_default();
        if to.as_ref().is_some_and(|to| Some(to) != from.as_ref() && self.exists(to)) {
            let message = format!("the diff creates {name}, which exists; was it applied already?");
            return Err(Refusal::new(Code::FileExists, message));
        }
        let known = from.as_ref().and_then(|it| self.position(it));
        let (original, content) = match known {
            Some(index) => (
                self.changed[index].original.clone(),
                self.changed[index].current.clone().unwrap_or_default().1,
            ),
            None => {
                let original =
                    from.map(|it| self.snapshot.read_opaque(&it)).transpose()?.map(|it| it.file().clone());
                (original.clone(), original.as_deref().map_or(Ok(Vec::new()), file_content)?)
            }
        };
        let content = match file.patch() {
            PatchKind::Text(patch) => applied(&content, patch),
            PatchKind::Binary(diffy::binary::BinaryPatch::Marker) => return Ok(None),
            PatchKind::Binary(patch) => patch.apply(&content).ok(),
        };
        let content = content.ok_or_else(|| {
            let message = format!(
                "the diff does not fit {name}; was it made from another version, or applied already?"
            );
            Refusal::new(Code::FileChanged, message)
        })?;
        let (current, is_copy) = (to.map(|it| (it, content)), file.operation().is_copy());
        // A file that was deleted may be created again.
        let was_deleted = |it: &ChangedFile| {
            it.current.is_none()
                && original.is_none()
                && it.original.as_ref().is_some_and(|it| it.path == name)
        };
        match known.filter(|_| !is_copy).or_else(|| self.changed.iter().position(was_deleted)) {
            Some(index) => self.changed[index].current = current,
            None => self.changed.push(ChangedFile { original: original.filter(|_| !is_copy), current }),
        }
        let changes_mode = modes[0].zip(modes[1]).is_some_and(|(old, new)| old != new);
        Ok(changes_mode.then(|| format!("the mode of {name} changes, which the gates do not see")))
    }

    fn position(&self, path: &FilePath) -> Option<usize> {
        self.changed.iter().position(|it| it.current.as_ref().is_some_and(|it| it.0 == *path))
    }

    fn exists(&self, path: &FilePath) -> bool {
        let has_left =
            || self.changed.iter().any(|it| it.original.as_ref().is_some_and(|it| it.path == *path));
        self.position(path).is_some() || self.snapshot.is_file(path) && !has_left()
    }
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
