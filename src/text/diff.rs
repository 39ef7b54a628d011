//! The unified diff of a plan's updates, in the form that `git apply` takes.

use std::fmt;

use rayon::prelude::*;
use similar::udiff::UnifiedHunkHeader;
use similar::{Algorithm, DiffTag};

use super::{FileUpdate, Source, Storage};

const CONTEXT_LINES: usize = 3;

pub(crate) struct Diff {
    pub(crate) files: Vec<FileDiff>,
}

pub(crate) struct FileDiff {
    pub(crate) header: String,
    pub(crate) hunks: String,
    storage: Storage,
}

impl Diff {
    pub(crate) fn of(updates: &[FileUpdate]) -> Self {
        // Only git's header can tell of a move or of an empty file. After one such header every file needs
        // one, or its `---` line would be read as part of the one before.
        let extended = updates.iter().any(|it| path(it.before.as_deref()) != path(it.after.as_deref()));
        let file = |it: &FileUpdate| FileDiff::new(it.before.as_deref(), it.after.as_deref(), extended);
        Self { files: updates.par_iter().map(file).collect() }
    }

    /// With each file's lines in that file's encoding, since a patch is matched byte for byte.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let parts = self.files.iter().flat_map(|file| {
            let hunks = file.storage.encode(&file.hunks).unwrap_or_else(|_| file.hunks.clone().into_bytes());
            [file.header.clone().into_bytes(), hunks]
        });
        parts.collect::<Vec<_>>().concat()
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.iter().try_for_each(|file| write!(formatter, "{}{}", file.header, file.hunks))
    }
}

impl FileDiff {
    fn new(before: Option<&Source>, after: Option<&Source>, extended: bool) -> Self {
        let [old, new] = [before, after].map(|source| source.map(Source::marked_text).unwrap_or_default());
        let hunks = hunks(&old, &new);
        let mut header = if extended { git_header(path(before), path(after)) } else { String::new() };
        if !hunks.is_empty() {
            header += &format!("--- {}\n+++ {}\n", label("a/", path(before)), label("b/", path(after)));
        }
        Self { header, hunks, storage: after.or(before).map(|source| source.storage).unwrap_or_default() }
    }
}

fn path(source: Option<&Source>) -> Option<&str> {
    source.map(|source| source.path.as_str())
}

fn git_header(old: Option<&str>, new: Option<&str>) -> String {
    let (from, to) = (old.or(new).unwrap_or_default(), new.or(old).unwrap_or_default());
    let operation = match (old, new) {
        (None, _) => "new file mode 100644\n".to_owned(),
        (_, None) => "deleted file mode 100644\n".to_owned(),
        _ if from != to => format!("rename from {}\nrename to {}\n", quoted("", from), quoted("", to)),
        _ => String::new(),
    };
    format!("diff --git {} {}\n{operation}", quoted("a/", from), quoted("b/", to))
}

/// A tab ends a name that holds spaces.
fn label(prefix: &str, path: Option<&str>) -> String {
    path.map_or("/dev/null".to_owned(), |path| {
        quoted(prefix, path) + if path.contains(' ') { "\t" } else { "" }
    })
}

/// A path as git spells it: a C string if it could not be read back otherwise.
fn quoted(prefix: &str, path: &str) -> String {
    let is_special = |it: char| it.is_ascii_control() || it == '"' || it == '\\';
    if !path.contains(is_special) {
        return format!("{prefix}{path}");
    }
    let escaped = |it: char| if is_special(it) { format!("\\{:03o}", u32::from(it)) } else { it.to_string() };
    format!("\"{prefix}{}\"", path.chars().map(escaped).collect::<String>())
}

fn hunks(old: &str, new: &str) -> String {
    // In a patch only `\n` ends a line, whatever it is for Python.
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
    let mut text = String::new();
    for hunk in similar::group_diff_ops(operations, CONTEXT_LINES) {
        text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for operation in hunk {
            if operation.tag() == DiffTag::Equal {
                push_lines(&mut text, ' ', &old[operation.old_range()]);
            } else {
                push_lines(&mut text, '-', &old[operation.old_range()]);
                push_lines(&mut text, '+', &new[operation.new_range()]);
            }
        }
    }
    text
}

fn push_lines(text: &mut String, sign: char, lines: &[&str]) {
    for line in lines {
        text.push(sign);
        text.push_str(line);
        if !line.ends_with('\n') {
            text.push_str("\n\\ No newline at end of file\n");
        }
    }
}
