//! The paths in `package.json` and `tsconfig.json` follow what they name.

use super::Layout;
use crate::analysis::scripts;
use crate::report::Place;
use crate::text::{Change, FilePath, TextRange, offset};
use crate::typescript::modules::paths::{self, folder_of};

/// Answers with the places that it has rewritten.
pub(super) fn follow(layout: &Layout<'_>, change: &mut Change) -> Vec<Place> {
    let (program, mut followed) = (layout.before, Vec::new());
    for source in scripts::read_all(&program.snapshot, &program.settings_files(), &program.gaps) {
        let file = &source.path;
        let base_url =
            program.all_configs().into_iter().find(|it| it.file == *file).and_then(|it| it.base_url.clone());
        for (keys, range) in values(source.text()) {
            let is_path = match keys[..] {
                ["compilerOptions", "paths", ..] => true,
                ["compilerOptions", key] => matches!(key, "baseUrl" | "rootDir" | "rootDirs" | "typeRoots"),
                [key, ..] => PATH_FIELDS.contains(&key),
                [] => false,
            };
            let base =
                base_url.clone().filter(|_| keys.get(1) == Some(&"paths")).unwrap_or_else(|| folder_of(file));
            let new_base =
                if base == folder_of(file) { folder_of(&layout.moved(file)) } else { layout.moved(&base) };
            if let Some(new) = is_path.then(|| rewritten(layout, &source[range], &base, &new_base)).flatten()
            {
                change.replace(&source, range, new);
                followed.push(Place::new(&source, range));
            }
        }
    }
    followed
}

const PATH_FIELDS: [&str; 16] = [
    "main",
    "module",
    "types",
    "typings",
    "source",
    "browser",
    "bin",
    "exports",
    "imports",
    "files",
    "sideEffects",
    "workspaces",
    "extends",
    "include",
    "exclude",
    "references",
];

/// The new form of a path or a pattern, if it needs one.
fn rewritten(layout: &Layout<'_>, spelled: &str, base: &FilePath, new_base: &FilePath) -> Option<String> {
    let (program, snapshot) = (layout.before, &layout.before.snapshot);
    let (fixed, pattern) = spelled
        .split_at(spelled.find('*').map_or(spelled.len(), |star| spelled[..star].rfind('/').unwrap_or(0)));
    let named = paths::joined(base, fixed);
    let target = if snapshot.is_file(&named) || snapshot.is_folder(&named) || spelled.starts_with("..") {
        layout.moved(&named)
    } else {
        // It leaves out the ending, or has that of the compiled file.
        let file = program.file_for(&named).filter(|it| layout.moved(it) != *it)?;
        FilePath::new(&format!(
            "{}{}",
            paths::split_ending(&layout.moved(&file)).0,
            paths::split_ending(fixed).1
        ))
    };
    let way = paths::relative(new_base, &target);
    let way = if paths::is_relative(spelled) { &way } else { way.trim_start_matches("./") };
    (!fixed.is_empty() && paths::joined(new_base, fixed) != target).then(|| format!("{way}{pattern}"))
}

/// Each string that is a value, without its quotes, with the keys that lead to it.
pub(super) fn values(text: &str) -> Vec<(Vec<&str>, TextRange)> {
    let (mut found, mut keys, mut at) = (Vec::new(), Vec::new(), 0);
    while let Some(rest) = text.get(at..).filter(|it| !it.is_empty()) {
        let mut length = rest.chars().next().map_or(1, char::len_utf8);
        match rest.as_bytes() {
            [b'/', b'/', ..] => length = rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => length = rest.find("*/").map_or(rest.len(), |end| end + 2),
            [b'{', ..] => keys.push(""),
            [b'}', ..] => drop(keys.pop()),
            [b'"', ..] => {
                let mut strings =
                    serde_json::Deserializer::from_str(rest).into_iter::<serde::de::IgnoredAny>();
                let Some(Ok(_)) = strings.next() else { break };
                length = strings.byte_offset();
                match keys.last_mut().filter(|_| rest[length..].trim_start().starts_with(':')) {
                    Some(key) => *key = &rest[1..length - 1],
                    None => {
                        found.push((keys.clone(), TextRange::new(offset(at + 1), offset(at + length - 1))))
                    }
                }
            }
            _ => {}
        }
        at += length;
    }
    found
}
