//! Definitions and code as a reader is shown them: the outline of a file or folder, and the search for a name.

use std::ops::RangeInclusive;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::definitions;
use super::paths::{self, Paths};
use crate::analysis::outline::{Definition, Kind};
use crate::report::{Code, Place, Refusal};
use crate::text::{FilePath, Source, TextRange, shortened};
use crate::workspace::{FileKind, Snapshot};

const LONGEST_SIGNATURE: usize = 160;
const LONGEST_LINE: usize = 200;

#[derive(Clone, Serialize)]
pub(crate) struct Listed {
    #[serde(serialize_with = "path_of", rename = "path")]
    pub(crate) source: Arc<Source>,
    /// That of its name, from 1.
    pub(crate) line: u32,
    pub(crate) end_line: u32,
    pub(crate) kind: &'static str,
    /// Qualified, as a plan names it.
    pub(crate) name: String,
    pub(crate) signature: String,
    #[serde(skip)]
    pub(crate) depth: usize,
    #[serde(skip)]
    pub(crate) is_local: bool,
}

/// Which names a search finds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Breadth {
    Exact,
    /// Those that hold the text too, in any case, after the exact ones.
    Partial,
    PartialIfNone,
}

/// Overloads, and a getter with its setter, are one entry.
pub(crate) fn of(source: &Arc<Source>) -> Vec<Listed> {
    let mut listed: Vec<_> =
        definitions::of_code(source).into_iter().filter_map(|found| Listed::new(source, found)).collect();
    listed.dedup_by(|later, first| {
        let is_overload = later.name == first.name && later.kind == "function" && first.kind == "function";
        if is_overload {
            (first.end_line, first.signature) = (later.end_line, std::mem::take(&mut later.signature));
        }
        is_overload
    });
    listed
}

/// All the definitions of a file, or the top-level ones of each file below a folder.
pub(crate) fn outline(snapshot: &Snapshot, spelled: &str) -> Result<Vec<Listed>, Refusal> {
    let path = paths::one(snapshot, spelled)?;
    if snapshot.is_file(&path) {
        let source = snapshot.read(&code_file(snapshot, path)?)?;
        crate::analysis::limits::require_within(&source)?;
        return Ok(of(&source));
    }
    let mut listed = in_files(snapshot, &Paths::below(snapshot, &path).0, |_| true)?;
    listed.retain(|entry| entry.depth == 0);
    Ok(listed)
}

/// Refused unless it is a file in one of the two languages.
pub(crate) fn code_file(snapshot: &Snapshot, path: FilePath) -> Result<FilePath, Refusal> {
    match snapshot.kind_of(&path) {
        Some(FileKind::Python | FileKind::TypeScript) => Ok(path),
        _ => Err(Refusal::new(Code::NotApplicable, format!("{path} is no file of Python or TypeScript"))),
    }
}

/// The definitions of `total`, `Cart.total` or `shop.cart.Cart.total`, in the whole project or below `within`.
pub(crate) fn find(
    snapshot: &Snapshot,
    name: &str,
    within: Option<&str>,
    breadth: Breadth,
) -> Result<Vec<Listed>, Refusal> {
    let (qualifiers, own) = name.rsplit_once('.').unwrap_or(("", name));
    let part = squeezed(own);
    if own.is_empty() {
        return Err(Refusal::new(Code::InvalidCall, "the name is empty; give a name, or a part of one"));
    }
    let places = within.map(|spelled| paths::all(snapshot, spelled)).transpose()?;
    let is_in_scope = |file: &FilePath| match &places {
        Some(places) => places.iter().any(|place| file == place || file.below(place).is_some()),
        None => true,
    };
    let sorted = |mut found: Vec<Listed>, is_wanted: &dyn Fn(&str) -> bool| {
        found.retain(|entry| is_wanted(entry.own_name()) && entry.is_under(qualifiers));
        found.sort_by_key(|entry| (entry.own_name() != own, is_test(&entry.source.path), entry.is_local));
        found
    };
    if breadth != Breadth::Partial {
        let word = [own.trim_matches(['#', '$'])];
        let mut files = [FileKind::Python, FileKind::TypeScript]
            .map(|kind| snapshot.files_mentioning(kind, &word))
            .concat();
        files.retain(|file| is_in_scope(file) && !snapshot.is_ignored(file));
        let exact = sorted(in_files(snapshot, &files, |_| true)?, &|other| other == own);
        if breadth == Breadth::Exact || !exact.is_empty() {
            return Ok(exact);
        }
    }
    let files: Vec<_> = Paths::of(snapshot).0.into_iter().filter(is_in_scope).collect();
    let found = in_files(snapshot, &files, |text| squeezed(text).contains(&part))?;
    Ok(sorted(found, &|other| squeezed(other).contains(&part)))
}

/// Each as a line of an outline. It is indented below its owner, or else names that.
pub(super) fn outlined<'a>(listed: impl IntoIterator<Item = &'a Listed>) -> Vec<String> {
    let mut open = Vec::<&Listed>::new();
    let line = |entry: &'a Listed| {
        let is_around = |outer: &&Listed| {
            outer.source.path == entry.source.path
                && entry.name.strip_prefix(&outer.name).is_some_and(|rest| rest.starts_with('.'))
        };
        open.retain(is_around);
        let owner = entry.owner().filter(|owner| open.last().is_none_or(|outer| outer.name != *owner));
        let owner = owner.map(|owner| format!("  (in {owner})")).unwrap_or_default();
        let line = format!("{}{}: {}{owner}", "  ".repeat(open.len() + 1), entry.span(), entry.signature);
        open.push(entry);
        line
    };
    listed.into_iter().map(line).collect()
}

/// Each file's path, and below it its outline.
pub(crate) fn by_file(listed: &[Listed]) -> Vec<String> {
    let files = listed.chunk_by(|a, b| a.source.path == b.source.path);
    files.flat_map(|own| [own[0].source.path.to_string()].into_iter().chain(outlined(own))).collect()
}

/// Each as `line|text`. Lines count from 1.
pub(crate) fn numbered(source: &Source, lines: RangeInclusive<u32>) -> impl Iterator<Item = String> {
    lines.map_while(|line| {
        let range = source.line_range(line.checked_sub(1)?)?;
        let is_past_the_end = range.start().to_usize() == source.text().len();
        (!is_past_the_end).then(|| format!("{line}|{}", shortened(source[range].trim_end(), LONGEST_LINE)))
    })
}

/// `FILE:LINE` or `FILE:LINE-LINE`.
pub(crate) fn with_lines(spelled: &str) -> Option<(&str, RangeInclusive<u32>)> {
    let (file, lines) = spelled.rsplit_once(':')?;
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    Some((file, first.trim().parse::<u32>().ok()?.max(1)..=last.trim().parse().ok()?))
}

/// By its path. It only decides the order of a list.
pub(super) fn is_test(path: &FilePath) -> bool {
    path.split(['/', '.', '_', '-']).any(|part| matches!(part, "test" | "tests" | "spec" | "conftest"))
}

impl Listed {
    /// `None` for what only the code of a component has, and not its file.
    fn new(source: &Arc<Source>, found: Definition) -> Option<Self> {
        let name = Place::new(source, found.name_range).in_file();
        if name.source.text().get(std::ops::Range::<usize>::from(name.range))
            != Some(&source[found.name_range])
        {
            return None;
        }
        let range = if source.is_python() && found.kind == Kind::Variable {
            continued(source, found.range)
        } else {
            found.range
        };
        let line = name.source.line_of(name.range.start()) + 1;
        let header = if found.kind == Kind::Variable { found.header.cover(range) } else { found.header };
        // Nearly every line would start with these.
        let words =
            source[header].split_whitespace().skip_while(|word| matches!(*word, "export" | "declare"));
        let signature = words.take(LONGEST_SIGNATURE / 2).collect::<Vec<_>>().join(" ");
        Some(Self {
            line,
            end_line: line
                + source.line_of(range.end()).saturating_sub(source.line_of(found.name_range.start())),
            kind: match found.kind {
                Kind::Function => "function",
                Kind::Class => "class",
                Kind::Namespace => "namespace",
                Kind::Type => "type",
                Kind::Variable | Kind::Linkage | Kind::Statement => "variable",
            },
            signature: shortened(
                &signature.replace("( ", "(").replace(", )", ")").replace(" )", ")"),
                LONGEST_SIGNATURE,
            ),
            name: found.name,
            depth: found.depth,
            is_local: found.is_local,
            source: name.source,
        })
    }

    pub(crate) fn own_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    pub(crate) fn owner(&self) -> Option<&str> {
        Some(self.name.rsplit_once('.')?.0)
    }

    pub(crate) fn code(&self) -> impl Iterator<Item = String> {
        numbered(&self.source, self.line..=self.end_line)
    }

    /// Whether its owners, with its module before them, end with these dotted names.
    pub(super) fn is_under(&self, qualifiers: &str) -> bool {
        let module =
            self.source.path.rsplit_once('.').map_or(self.source.path.as_str(), |(module, _)| module);
        let folders = module.split('/').filter(|part| !matches!(*part, "__init__" | "index"));
        let mut outward = folders.chain(self.owner().into_iter().flat_map(|owner| owner.split('.'))).rev();
        qualifiers.is_empty() || qualifiers.rsplit('.').all(|part| outward.next() == Some(part))
    }

    fn span(&self) -> String {
        if self.end_line > self.line {
            format!("{}-{}", self.line, self.end_line)
        } else {
            self.line.to_string()
        }
    }
}

/// As a line of a search's results.
impl std::fmt::Display for Listed {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}  {}  {}", self.source.path, self.span(), self.name, self.signature)
    }
}

/// `may_hold` judges a file by its text, before it is parsed.
fn in_files(
    snapshot: &Snapshot,
    files: &[FilePath],
    may_hold: impl Fn(&str) -> bool + Sync,
) -> Result<Vec<Listed>, Refusal> {
    let sources = files
        .par_iter()
        .filter(|_| !snapshot.cancel().is_cancelled())
        .filter_map(|file| snapshot.read(file).ok());
    let listed =
        sources.filter(|source| may_hold(source.text())).flat_map_iter(|source| of(&source)).collect();
    snapshot.check_cancelled().map(|()| listed)
}

/// Python's outline has only the first line of an assignment. The rest is indented further, or closes a bracket.
fn continued(source: &Source, first: TextRange) -> TextRange {
    let (depth, line) = (source.indentation(first.start()).len(), source.line_of(first.start()));
    let rest =
        (line + 1..source.line_count()).map_while(|line| source.line_range(line)).take_while(|&line| {
            let code = source[line].trim_start();
            !code.is_empty() && (source[line].len() - code.len() > depth || code.starts_with([')', ']', '}']))
        });
    rest.last().map_or(first, |last| first.cover(source.trimmed(last)))
}

/// `cartTotal` and `CART_TOTAL` come to the same.
fn squeezed(text: &str) -> String {
    text.to_lowercase().replace('_', "")
}

fn path_of<S: serde::Serializer>(source: &Arc<Source>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&source.path)
}
