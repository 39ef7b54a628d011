//! Cuts a diff into those of its files, whatever text stands between them.

use std::borrow::Cow;

use regex::bytes::Regex;

use super::{BYTE_ORDER_MARK, lines, with_line_ends};

pub(super) const GIT_HEADER: &[u8] = b"diff --git ";

/// Without what a terminal, an editor or a shell has done to it.
pub(super) fn cleaned(diff: &[u8]) -> Vec<u8> {
    let diff = diff.strip_prefix(BYTE_ORDER_MARK).unwrap_or(diff);
    // No line of a hunk starts with an escape, unless it is coloured.
    let colour = lines(diff)
        .any(|it| it.starts_with(b"\x1b["))
        .then(|| Regex::new(r"(?-u)\x1b\[[0-9;]*m").ok())
        .flatten();
    let diff =
        colour.map_or(Cow::Borrowed(diff), |it| Cow::Owned(it.replace_all(diff, &b""[..]).into_owned()));
    // An editor that saves a diff with CRLF changes its headers too. Git leaves those alone.
    let is_converted = lines(&diff).any(|it| {
        it.starts_with(b"@@ ") && it.ends_with(b"@@\r\n") || it.starts_with(b"+++ ") && it.ends_with(b"\r\n")
    });
    let mut diff = if is_converted { with_line_ends(&diff, b"\n") } else { diff.into_owned() };
    diff.extend((!diff.ends_with(b"\n")).then_some(b'\n'));
    diff
}

/// Each from its first header to the end of its last hunk.
pub(super) fn of(diff: &[u8]) -> Vec<Vec<u8>> {
    let (mut sections, mut all) = (Vec::<Vec<u8>>::new(), lines(diff).peekable());
    // The old and the new lines that the current hunk still has.
    let (mut left, mut is_in_header, mut is_open) = ([0, 0], false, false);
    while let Some(line) = all.next() {
        let starts_plain = line.starts_with(b"--- ") && all.peek().is_some_and(|it| it.starts_with(b"+++ "));
        match line.first() {
            Some(b' ' | b'\n' | b'-' | b'+') if left != [0, 0] => {
                left = [(left[0], b'+'), (left[1], b'-')]
                    .map(|(count, other): (usize, u8)| count.saturating_sub(usize::from(line[0] != other)));
            }
            _ if line.starts_with(GIT_HEADER) || starts_plain && !is_in_header => {
                sections.push(Vec::new());
                (left, is_in_header, is_open) = ([0, 0], true, true);
            }
            _ if let Some(counts) = hunk_lengths(line) => {
                (left, is_in_header, is_open) = (counts, false, true)
            }
            // A line that a hunk has not counted is for the parser to reject. `-- ` starts the signature of a mail.
            Some(b'\\' | b' ' | b'-' | b'+') if line != b"-- \n" => {}
            _ => is_open = is_in_header && line != b"-- \n",
        }
        is_in_header &= is_open;
        sections.last_mut().filter(|_| is_open).into_iter().for_each(|it| it.extend(line));
    }
    sections
}

/// Of `@@ -1,3 +1,4 @@`.
fn hunk_lengths(line: &[u8]) -> Option<[usize; 2]> {
    let mut spans = line.strip_prefix(b"@@ -")?.split(|it| *it == b' ');
    let mut length =
        || str::from_utf8(spans.next()?).ok()?.split_once(',').map_or(Some(1), |it| it.1.parse().ok());
    Some([length()?, length()?])
}
