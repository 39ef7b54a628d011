//! Finds the symbol that a plain command names, when the command does not say in which file it is.

use std::sync::Arc;

use super::{Intent, definitions, paths, tolerant};
use crate::analysis::outline::{Definition, Kind};
use crate::report::{Code, Place, Refusal};
use crate::text::{FilePath, Source, TextRange, mentions, word_around, word_ranges};
use crate::workspace::{FileKind, Snapshot};

/// As a step names it.
pub(crate) struct Symbol {
    pub(crate) file: String,
    pub(crate) name: String,
    pub(crate) line: Option<u32>,
    pub(crate) column: Option<u32>,
    pub(crate) kind: Kind,
}

pub(super) struct Search<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) intent: &'a Intent,
    /// The file that the command names.
    pub(super) within: Option<Arc<Source>>,
    /// The files that it may mean, if the end of the path that it gives fits several.
    pub(super) among: Vec<FilePath>,
    /// Definitions of other kinds do not count.
    pub(super) kind: Option<Kind>,
}

pub(super) fn files_mentioning(snapshot: &Snapshot, words: &[&str]) -> Vec<FilePath> {
    let mut files =
        [FileKind::Python, FileKind::TypeScript].map(|kind| snapshot.files_mentioning(kind, words)).concat();
    files.retain(|it| is_for_models(snapshot, it));
    files
}

/// An ignored file may hold secrets, and the lines of embedded code are not those that a plan counts.
pub(crate) fn is_for_models(snapshot: &Snapshot, path: &FilePath) -> bool {
    path.is_code() && !snapshot.is_ignored(path)
}

impl<'a> Search<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, intent: &'a Intent) -> Self {
        Self { snapshot, intent, within: None, among: Vec::new(), kind: None }
    }

    /// To the files whose path ends so.
    pub(super) fn narrow(&mut self, spelled: &str) -> Result<(), Refusal> {
        match &paths::all(self.snapshot, spelled)?[..] {
            [only] => self.within = Some(self.snapshot.read_file(only)?),
            several => self.among = several.to_vec(),
        }
        Ok(())
    }

    pub(super) fn is_defined(&self, name: &str) -> bool {
        !self.definitions(name).is_empty()
    }

    /// In a file that the command names, the engine looks further than [`Self::named`] does.
    pub(super) fn may_find(&self, name: &str) -> bool {
        match &self.within {
            Some(source) => mentions(source.text(), name),
            None => !matches!(self.named(name), Ok(None)),
        }
    }

    /// `None` if it is not plain what `name` is. Refused, with a question, if several definitions have it.
    pub(super) fn named(&self, name: &str) -> Result<Option<Symbol>, Refusal> {
        if let Some(found) = self.near_cursor(name) {
            return Ok(Some(found));
        }
        let found = match self.definitions(name) {
            // A local, or an attribute that a method sets.
            found if found.is_empty() => {
                name.rsplit_once('.').map_or(Vec::new(), |it| self.definitions(it.0))
            }
            found => match &found[..] {
                [(source, only)] => {
                    return Ok(Some(Symbol::at(source, only.name_range, &only.name, only.kind)));
                }
                _ => found,
            },
        };
        let in_file = |file: &str| Symbol {
            file: file.to_owned(),
            name: name.to_owned(),
            line: None,
            column: None,
            kind: Kind::Variable,
        };
        match &found[..] {
            [(source, _)] => Ok(Some(in_file(&source.path))),
            [] => Ok(match &self.files_with(name)[..] {
                [only] if self.within.is_some() || !bindings(only, name).is_empty() => {
                    Some(in_file(&only.path))
                }
                _ => None,
            }),
            several => {
                let choices: Vec<_> = several
                    .iter()
                    .take(8)
                    .map(|(source, it)| format!("`{} in {}`", it.name, source.path))
                    .collect();
                Err(Refusal::new(
                    Code::AmbiguousIntent,
                    format!("which `{name}` do you mean: {}?", choices.join(" or ")),
                ))
            }
        }
    }

    /// The word at the cursor, or else the first definition in the selection.
    pub(super) fn at_cursor(&self) -> Option<Symbol> {
        let Place { source, range } = self.intent.focus.as_ref()?;
        let word = word_around(source.text(), range.start());
        let is_near = |it: &Definition| {
            source.line_of(it.name_range.start()) == source.line_of(range.start())
                && word.end() < it.name_range.start()
        };
        let defined =
            definitions::of(source).into_iter().find(|it| range.contains_range(it.name_range) || is_near(it));
        match defined {
            Some(it) => Some(Symbol::at(source, it.name_range, &it.name, it.kind)),
            None => (!word.is_empty() && word.contains_range(*range)).then(|| self.spelled(source, word)),
        }
    }

    pub(super) fn is_mentioned(&self, name: &str) -> bool {
        !self.files_with(name).is_empty()
    }

    /// Under the cursor, or a variable of the function around the cursor.
    fn near_cursor(&self, name: &str) -> Option<Symbol> {
        let Place { source, range } = self
            .intent
            .focus
            .as_ref()
            .filter(|_| self.within.is_none() && self.among.is_empty() && !name.contains('.'))?;
        let functions = definitions::of(source).into_iter().filter(Definition::is_function);
        let around = functions.rev().find(|it| it.range.contains_range(*range));
        if let Some(hit) = word_ranges(source.text(), name).find(|it| it.contains_range(*range)) {
            return Some(self.spelled(source, hit));
        }
        let around = around?.range;
        let bound = bindings(source, name).into_iter().find(|it| around.contains_range(*it))?;
        Some(Symbol::at(source, bound, name, Kind::Variable))
    }

    fn spelled(&self, source: &Arc<Source>, word: TextRange) -> Symbol {
        let kind = self.definitions(&source[word]).first().map_or(Kind::Variable, |it| it.1.kind);
        Symbol::at(source, word, &source[word], kind)
    }

    /// Those in the files that the user points at, if there are any. In one file, a bare name is the top-level one.
    fn definitions(&self, name: &str) -> Vec<(Arc<Source>, Definition)> {
        let mut found = Vec::new();
        for source in self.files_with(name).into_iter().filter(|it| it.path.extension() != "pyi") {
            let mut own = definitions::of(&source);
            own.retain(|it| self.kind.is_none_or(|kind| it.kind == kind));
            let has_exact = own.iter().any(|it| it.name == name);
            own.retain(|it| {
                it.name == name
                    || !has_exact && it.name.strip_suffix(name).is_some_and(|it| it.ends_with('.'))
            });
            own.dedup_by(|a, b| a.name == b.name);
            found.extend(own.into_iter().map(|it| (source.clone(), it)));
        }
        let pointed_at = || self.intent.focus.iter().map(|it| &it.source).chain(&self.intent.files);
        let is_pointed_at = |it: &(Arc<Source>, Definition)| pointed_at().any(|file| file.path == it.0.path);
        if found.iter().any(is_pointed_at) {
            found.retain(is_pointed_at);
        }
        found
    }

    fn files_with(&self, name: &str) -> Vec<Arc<Source>> {
        let word = name.rsplit('.').next().unwrap_or(name).trim_start_matches('#');
        let all = || {
            files_mentioning(self.snapshot, &[word])
                .iter()
                .filter(|file| self.among.is_empty() || self.among.contains(file))
                .filter_map(|it| self.snapshot.read(it).ok())
                .collect()
        };
        self.within.clone().map_or_else(all, |it| vec![it])
    }
}

impl Symbol {
    pub(super) fn at(source: &Arc<Source>, range: TextRange, name: &str, kind: Kind) -> Self {
        let (line, column) = Place::new(source, range).line_and_column();
        Self {
            file: source.path.to_string(),
            name: name.to_owned(),
            line: Some(line),
            column: Some(column),
            kind,
        }
    }
}

/// Where `name` is assigned to, declared or a parameter.
pub(super) fn bindings(source: &Source, name: &str) -> Vec<TextRange> {
    let Some(tree) = tolerant::parse(source) else { return Vec::new() };
    let binds = |hit: &TextRange| {
        let node = tree.root_node().descendant_for_byte_range(hit.start().into(), hit.end().into());
        node.and_then(|it| it.parent()).is_some_and(|parent| match parent.kind() {
            "assignment" | "for_statement" | "for_in_clause" | "for_in_statement" => {
                parent.child_by_field_name("left") == node
            }
            "variable_declarator" | "default_parameter" | "typed_default_parameter" => {
                parent.child_by_field_name("name") == node
            }
            "required_parameter" | "optional_parameter" => parent.child_by_field_name("pattern") == node,
            kind => matches!(
                kind,
                "parameters" | "typed_parameter" | "pattern_list" | "array_pattern" | "object_pattern"
            ),
        })
    };
    word_ranges(source.text(), name).filter(binds).collect()
}
