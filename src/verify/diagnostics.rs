//! Reads what linters and type checkers print, and tells which of it a change has brought.

use similar::{Algorithm, DiffOp};

use super::change::{Change, Side};
use super::renames::words;
use crate::text::FilePath;

pub(crate) struct Diagnostic {
    path: String,
    /// From 1.
    line: usize,
    message: String,
}

/// Those in `output` that name a file and a line. Notes are left out.
pub(crate) fn read(output: &str) -> Vec<Diagnostic> {
    let is_remark =
        |it: &Diagnostic| ["note:", "info", "hint:"].iter().any(|start| it.message.starts_with(start));
    output.lines().filter_map(|it| Diagnostic::read(it.trim())).filter(|it| !is_remark(it)).collect()
}

/// For a program that ran in `folder`. Their paths are from the root.
pub(super) fn read_in(folder: &FilePath, output: &str) -> Vec<Diagnostic> {
    let mut found = read(output);
    for diagnostic in found.iter_mut().filter(|it| FilePath::new(&it.path).below(folder).is_none()) {
        diagnostic.path = folder.join(&diagnostic.path).to_string();
    }
    found
}

/// Those of `new` that none of `old` accounts for.
pub(super) fn introduced(
    change: &Change<'_>,
    mut old: Vec<Diagnostic>,
    mut new: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    let is_edited = |it: &Diagnostic| place_after(change, it).is_none();
    old.retain(|was| {
        let place = place_after(change, was);
        let is_it = |now: &Diagnostic| place == Some((&*now.path, now.line)) && now.rule() == was.rule();
        new.iter().position(is_it).map(|it| new.remove(it)).is_none()
    });
    // On a line that was edited or has moved, only the wording tells.
    old.retain(is_edited);
    new.retain(|now| {
        let is_it = |was: &Diagnostic| change.renames.may_become(&was.wording(), &now.wording());
        let is_in_change = change.file_at(Side::After, &now.path).is_some();
        old.iter().position(is_it).filter(|_| is_in_change).map(|it| old.remove(it)).is_none()
    });
    new
}

impl Diagnostic {
    /// `path:line:column: text`, `path:line: text`, `path:line:column - text` or `path(line,column): text`.
    fn read(line: &str) -> Option<Self> {
        // pyrefly starts with how grave it is.
        let line = line.strip_prefix("ERROR ").unwrap_or(line);
        let mut ends = line.match_indices([':', '(']).map(|it| it.0);
        let end = ends.find(|&it| line[it + 1..].starts_with(|it: char| it.is_ascii_digit()))?;
        let (path, rest) = (line[..end].trim_start_matches("./"), &line[end + 1..]);
        let number = rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()?;
        let message = rest.trim_start_matches(|it: char| it.is_ascii_digit() || ":,) -".contains(it));
        let is_path = path.rsplit_once('.').is_some_and(|it| it.1.chars().all(char::is_alphanumeric));
        is_path.then(|| Self { path: path.replace('\\', "/"), line: number, message: message.to_owned() })
    }

    /// The code that a checker gives its kind, or else the whole text.
    pub(super) fn rule(&self) -> &str {
        let text = self.message.as_str();
        let is_code =
            |it: &&str| it.starts_with(char::is_uppercase) && it.ends_with(|it: char| it.is_ascii_digit());
        let bracketed = || {
            text.strip_suffix([']', ')'])?
                .rsplit_once(['[', '('])
                .map(|it| it.1)
                .filter(|it| !it.contains(' '))
        };
        let leading = || text.strip_prefix("error[")?.split_once(']').map(|it| it.0);
        words(text).take(2).find(is_code).or_else(leading).or_else(bracketed).unwrap_or(text)
    }

    /// Without the numbers of lines that it cites.
    fn wording(&self) -> String {
        words(&self.message).filter(|it| it.parse::<u32>().is_err()).collect::<Vec<_>>().join(" ")
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}: {}", self.path, self.line, self.message)
    }
}

/// Where the line of an old diagnostic is afterwards. `None` if the change has touched it.
fn place_after<'a>(change: &'a Change<'_>, old: &'a Diagnostic) -> Option<(&'a str, usize)> {
    let Some(file) = change.file_at(Side::Before, &old.path) else { return Some((&old.path, old.line)) };
    let (before, after) = (file.source(Side::Before)?, file.source(Side::After)?);
    let [was, now] = [before, after].map(|it| it.text().lines().collect::<Vec<_>>());
    let index = old.line.checked_sub(1)?;
    similar::capture_diff_slices(Algorithm::Myers, &was, &now).into_iter().find_map(|operation| {
        match operation {
            DiffOp::Equal { old_index, new_index, .. } if operation.old_range().contains(&index) => {
                Some((after.path.as_str(), new_index + index - old_index + 1))
            }
            _ => None,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_checker_is_read_with_its_rule() {
        let output = "src/a b.py:3:1: F821 Undefined name `x`
src/a.py:4: error: Name \"x\" is not defined  [name-defined]
src/a.py:4: note: Perhaps you meant y
  src/a.py:5:2 - error: \"x\" is not defined (reportUndefinedVariable)
src/a.py:6:1: error[unresolved-reference] Name `x` used when not defined
ERROR src/a.py:8:12-23: Returned type `int` is not assignable [bad-return]
src/(app)/a.ts(7,3): error TS2304: Cannot find name 'x'.
Found 5 errors in 2 files (checked 3 source files)";
        let found: Vec<_> =
            read(output).iter().map(|it| format!("{} {} {}", it.path, it.line, it.rule())).collect();
        let expected = [
            "src/a b.py 3 F821",
            "src/a.py 4 name-defined",
            "src/a.py 5 reportUndefinedVariable",
            "src/a.py 6 unresolved-reference",
            "src/a.py 8 bad-return",
            "src/(app)/a.ts 7 TS2304",
        ];
        assert_eq!(found, expected);
    }
}
