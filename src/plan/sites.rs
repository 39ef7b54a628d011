//! How a step says what becomes of its uncertain sites, and which refusals it accepts.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Instruction;
use crate::report::Code;

/// An entry of `include_sites` or `exclude_sites`.
#[derive(Clone, Copy)]
pub(crate) enum Selector<'a> {
    Site { path: &'a str, line: u32, column: u32 },
    Group(&'a str),
    Glob(&'a str),
}

/// Patterns of files, as in `.gitignore`.
pub(crate) struct Globs<'a> {
    /// A path also stands for itself, whatever brackets it holds.
    spelled: Vec<&'a str>,
    patterns: Gitignore,
}

/// What a run of the tests has shown of a site.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Observation {
    pub(crate) reaches_symbol: bool,
    /// The doubt that this answers. A step may have another about the same place.
    pub(crate) doubt: Option<String>,
}

/// A refusal to go ahead in spite of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Risk {
    EvaluationOrder,
    RepeatedEffect,
    ControlFlow,
    NameIsBehavior,
}

impl<'a> Selector<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        match text.rsplitn(3, ':').collect::<Vec<_>>()[..] {
            [column, line, path] if let (Ok(line), Ok(column)) = (line.parse(), column.parse()) => {
                Self::Site { path, line, column }
            }
            _ => text.strip_prefix("group:").map_or(Self::Glob(text), Self::Group),
        }
    }

    /// A site that lacks its column must not pass for a glob that matches nothing.
    pub(super) fn is_well_formed(self) -> bool {
        match self {
            Self::Site { path: text, .. } | Self::Group(text) => !text.is_empty(),
            Self::Glob(glob) => {
                !glob.trim().is_empty()
                    && !glob.contains(':')
                    && add_glob(&mut GitignoreBuilder::new(""), glob).is_ok()
            }
        }
    }
}

impl<'a> Globs<'a> {
    /// Those among a step's entries.
    pub(crate) fn among(entries: &'a [String]) -> Self {
        let globs = entries
            .iter()
            .map(String::as_str)
            .filter(|entry| matches!(Selector::of(entry), Selector::Glob(_)));
        let (spelled, mut builder): (Vec<_>, _) = (globs.collect(), GitignoreBuilder::new(""));
        let has_patterns = spelled.iter().filter(|glob| add_glob(&mut builder, glob).is_ok()).count() > 0;
        let patterns = has_patterns.then(|| builder.build().ok()).flatten();
        Self { spelled, patterns: patterns.unwrap_or_else(Gitignore::empty) }
    }

    pub(crate) fn hold(&self, path: &crate::text::FilePath) -> bool {
        self.spelled.contains(&path.as_str())
            || path.is_in_project()
                && self.patterns.matched_path_or_any_parents(path.as_str(), false).is_ignore()
    }
}

/// `./a` is the `a` in the root.
pub(crate) fn add_glob(builder: &mut GitignoreBuilder, glob: &str) -> Result<(), ignore::Error> {
    builder
        .add_line(None, &glob.strip_prefix("./").map_or(glob.to_owned(), |rest| format!("/{rest}")))
        .map(drop)
}

impl Risk {
    pub(crate) fn of(code: Code) -> Option<Self> {
        match code {
            Code::EvaluationOrder => Some(Self::EvaluationOrder),
            Code::RepeatedEffect => Some(Self::RepeatedEffect),
            Code::ControlFlow => Some(Self::ControlFlow),
            Code::NameIsBehavior => Some(Self::NameIsBehavior),
            _ => None,
        }
    }
}

impl Instruction {
    /// Each entry, with whether it includes.
    pub(crate) fn site_entries(&self) -> impl Iterator<Item = (&str, bool)> {
        let included = self.include_sites.iter().map(|entry| (entry.as_str(), true));
        included.chain(self.exclude_sites.iter().map(|entry| (entry.as_str(), false)))
    }

    /// Names these sites, each with whether it is included, in place of what was said of them.
    pub(crate) fn decide(&mut self, answers: &[(&str, bool)]) {
        let named: FxHashSet<_> = answers.iter().map(|&(site, _)| site).collect();
        for (entries, includes) in [(&mut self.include_sites, true), (&mut self.exclude_sites, false)] {
            entries.retain(|entry| !named.contains(entry.as_str()));
            entries.extend(
                answers.iter().filter(|answer| answer.1 == includes).map(|&(site, _)| site.to_owned()),
            );
        }
    }
}
