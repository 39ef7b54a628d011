//! Arithmetic on paths and specifiers, without looking at any file.

use crate::text::FilePath;

/// Longest first.
const CODE_ENDINGS: [&str; 11] =
    [".d.mts", ".d.cts", ".d.ts", ".tsx", ".mts", ".cts", ".jsx", ".mjs", ".cjs", ".ts", ".js"];

pub(crate) fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

pub(crate) fn folder_of(path: &FilePath) -> FilePath {
    path.parent().unwrap_or_default()
}

/// `relative` from `folder`, with its dots resolved. Above the root, the result starts with `..`.
pub(crate) fn joined(folder: &str, relative: &str) -> FilePath {
    let start = if relative.starts_with('/') { "" } else { folder };
    let mut parts = Vec::new();
    for part in start.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|it| *it != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if folder.starts_with('/') || relative.starts_with('/') { "/" } else { "" };
    FilePath::new(&format!("{root}{}", parts.join("/")))
}

/// The way from `folder` to `target`, starting with `.` or `..`.
pub(crate) fn relative(folder: &str, target: &str) -> String {
    let [from, to] = [folder, target].map(|it| it.split('/').filter(|it| !it.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let up = if shared == from.len() { vec!["."] } else { vec![".."; from.len() - shared] };
    [&up[..], &to[shared..]].concat().join("/")
}

/// The path without the ending of a code file, and that ending.
pub(crate) fn split_ending(path: &str) -> (&str, &str) {
    let ending = CODE_ENDINGS.into_iter().find(|it| path.ends_with(it)).unwrap_or_default();
    path.split_at(path.len() - ending.len())
}

/// The ending that a file with `ending` has once it is compiled.
pub(crate) fn compiled_ending(ending: &str) -> &str {
    match ending {
        ".ts" | ".tsx" | ".d.ts" => ".js",
        ".mts" | ".d.mts" => ".mjs",
        ".cts" | ".d.cts" => ".cjs",
        _ => ending,
    }
}

/// The specifier without what bundlers take for a query, and that query.
pub(crate) fn split_query(specifier: &str) -> (&str, &str) {
    specifier.split_at(specifier.find('?').unwrap_or(specifier.len()))
}

/// What the `*` of `pattern` stands for in `text`; nothing, for a pattern without one.
pub(crate) fn matched<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    match pattern.split_once('*') {
        Some((before, after)) => text.strip_prefix(before)?.strip_suffix(after),
        None => (pattern == text).then_some(""),
    }
}

/// Of the patterns that match, the exact one, or that with the longest start.
pub(super) fn best_match<'a, 'k, T>(
    patterns: impl Iterator<Item = (&'k String, T)>,
    text: &'a str,
) -> Option<(T, &'a str)> {
    let matching = patterns.filter_map(|(pattern, value)| Some((pattern, value, matched(pattern, text)?)));
    let best = matching.max_by_key(|(pattern, ..)| (pattern.find('*').unwrap_or(usize::MAX), pattern.len()));
    best.map(|(_, value, rest)| (value, rest))
}

/// `@org/pkg` and `sub/path` of `@org/pkg/sub/path`.
pub(crate) fn split_package(specifier: &str) -> (&str, &str) {
    match specifier.match_indices('/').nth(usize::from(specifier.starts_with('@'))) {
        Some((slash, _)) => (&specifier[..slash], &specifier[slash + 1..]),
        None => (specifier, ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_path_leads_back_to_its_target() {
        for (folder, target, way) in [
            ("", "a/b", "./a/b"),
            ("a/b", "a/c", "../c"),
            ("a", "a", "."),
            ("a/b", "a", ".."),
            ("ab", "a", "../a"),
        ] {
            assert_eq!(relative(folder, target), way);
            assert_eq!(joined(folder, way).as_str(), target);
        }
    }
}
