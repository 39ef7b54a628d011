//! A file as its named nodes, each with a hash of its syntax, so that two versions from any source can be compared.
//!
//! A node is a function, a class without its members, or a statement outside both. Comments, layout, quotes and the
//! order of imports do not count: a formatter changes no node.

mod python;
mod typescript;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::Serialize;
use similar::{Algorithm, DiffTag};

use crate::analysis::outline::{Item, Outline};
use crate::atoms::Programs;
use crate::text::{AppliedChange, FilePath, FileUpdate, Source, TextRange};

const IMPORTS: &str = "<imports>";
/// Stands for the top-level statements that declare no name.
const MODULE: &str = "<module>";

#[derive(Default)]
pub(crate) struct Fingerprints {
    /// By qualified name, in the order of the text.
    nodes: Vec<(String, u64)>,
    pub(crate) imports: BTreeSet<Import>,
    /// Why the file does not parse.
    pub(crate) fault: Option<String>,
}

/// As a plan spells it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Import {
    pub(crate) module: String,
    pub(crate) name: Option<String>,
    pub(crate) alias: Option<String>,
    is_type_only: bool,
}

#[derive(Clone, Serialize)]
pub(crate) struct ChangedFile {
    pub(crate) path: String,
    pub(crate) status: &'static str,
    /// The former path of a renamed file.
    pub(crate) origin: Option<String>,
    pub(crate) changed_nodes: Vec<String>,
    pub(crate) parse_error: Option<String>,
}

pub(crate) fn changed_files(before: &Programs, updates: &[FileUpdate]) -> Vec<ChangedFile> {
    let after = before.after(&AppliedChange::of(updates));
    let file = |update: &FileUpdate| {
        let (old, new) = (update.before.as_deref(), update.after.as_deref());
        let [was, now] = [(before, old), (&after, new)].map(|(programs, it)| Fingerprints::of(programs, it));
        let mut file = ChangedFile::new(old.map(|it| &it.path), new.map(|it| &it.path));
        file.changed_nodes = if now.fault.is_some() { Vec::new() } else { was.differing(&now) };
        ChangedFile { parse_error: now.fault, ..file }
    };
    updates.iter().map(file).collect()
}

impl ChangedFile {
    /// With no nodes.
    pub(crate) fn new(old: Option<&FilePath>, new: Option<&FilePath>) -> Self {
        let origin = old.filter(|&old| new.is_some_and(|new| new != old)).map(FilePath::to_string);
        let status = match (old, new) {
            (None, _) => "added",
            (_, None) => "deleted",
            _ if origin.is_some() => "renamed",
            _ => "modified",
        };
        let path = new.or(old).map(FilePath::to_string).unwrap_or_default();
        Self { path, status, origin, changed_nodes: Vec::new(), parse_error: None }
    }
}

impl Fingerprints {
    /// Empty where there is no file, or it is no code.
    pub(crate) fn of(programs: &Programs, source: Option<&Source>) -> Self {
        let Some(source) = source.filter(|it| it.path.is_code()) else { return Self::default() };
        let read = match source.path.is_python() {
            _ if source.is_opaque() => Err("it is not text in its encoding".to_owned()),
            true => programs.python.module(&source.path).map(python::read).map_err(|it| it.message),
            false => programs.typescript.module(&source.path).map(typescript::read).map_err(|it| it.message),
        };
        read.unwrap_or_else(|fault| Self { fault: Some(fault), ..Self::default() })
    }

    /// `hashes` are those of the nodes, each with its range.
    fn new(
        outline: &Outline,
        source: &Source,
        hashes: Vec<(TextRange, u64)>,
        imports: BTreeSet<Import>,
        fault: Option<String>,
    ) -> Self {
        let alone = outline.items.iter().enumerate().filter(|(_, item)| item.stands_alone);
        let indices: FxHashMap<_, _> = alone.map(|(index, item)| (item.range, index)).collect();
        let named = hashes.into_iter().map(|(range, hash)| {
            let around = indices.get(&range).into_iter().flat_map(|&index| outline.outward(index));
            // A member without a name counts as a part of its class.
            let top_name = |item: &Item| item.holder.is_none().then_some(MODULE);
            let mut path: Vec<_> =
                around.filter_map(|item| item.name.map(|name| &source[name]).or(top_name(item))).collect();
            path.reverse();
            (path.join("."), hash)
        });
        Self { nodes: named.collect(), imports, fault }
    }

    /// The nodes that one side lacks, or has in another form or place. Sorted.
    pub(crate) fn differing(&self, other: &Self) -> Vec<String> {
        let operations = similar::capture_diff_slices(Algorithm::Myers, &self.nodes, &other.nodes);
        let changes = operations.iter().filter(|it| it.tag() != DiffTag::Equal);
        let nodes =
            changes.flat_map(|it| self.nodes[it.old_range()].iter().chain(&other.nodes[it.new_range()]));
        let names = nodes.map(|it| it.0.as_str()).chain((self.imports != other.imports).then_some(IMPORTS));
        names.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect()
    }

    /// What the file declares at its top level, in order.
    pub(crate) fn top_names(&self) -> impl Iterator<Item = &str> {
        self.nodes.iter().map(|it| it.0.as_str()).filter(|it| !it.contains(['.', '<']))
    }
}

fn syntax_fault(source: &Source, at: TextRange, message: &str) -> String {
    format!("line {}: {message}", source.line_of(at.start()) + 1)
}
