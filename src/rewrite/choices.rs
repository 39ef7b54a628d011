//! What has been said about the uncertain sites of one step, and which word counts.

use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;

use crate::plan::{Globs, Instruction, Selector};
use crate::report::{Basis, Site};

/// What to do with the uncertain sites that a step does not decide itself. `ask` refuses and lists them. `trace` first
/// runs the project's tests, and decides those whose meaning they show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Uncertain {
    #[default]
    Ask,
    Include,
    Skip,
    // The engine runs no code, so to it this is `Ask`.
    Trace,
    // For an editor that asks about each edit: `Include`, but `Ask` for a step with a site that has no edit.
    #[doc(hidden)]
    #[serde(skip)]
    IncludeEdits,
}

pub(crate) struct Choices<'p> {
    step: &'p Instruction,
    named: FxHashMap<&'p str, bool>,
    included_files: Globs<'p>,
    excluded_files: Globs<'p>,
    /// The sites of the groups that the step names.
    pub(crate) grouped: FxHashMap<String, bool>,
    pub(crate) otherwise: Uncertain,
    has_guessed: AtomicBool,
}

impl<'p> Choices<'p> {
    pub(crate) fn of(step: &'p Instruction, otherwise: Uncertain) -> Self {
        let named =
            step.site_entries().filter(|(entry, _)| matches!(Selector::of(entry), Selector::Site { .. }));
        Self {
            step,
            named: named.collect(),
            included_files: Globs::among(&step.include_sites),
            excluded_files: Globs::among(&step.exclude_sites),
            grouped: FxHashMap::default(),
            otherwise,
            has_guessed: AtomicBool::new(false),
        }
    }

    /// Whether a site has been included that nobody has decided.
    pub(crate) fn has_guessed(&self) -> bool {
        self.has_guessed.load(Ordering::Relaxed)
    }

    pub(super) fn leaves_by_name(&self, site: &Site) -> bool {
        self.named.get(site.site.as_str()) == Some(&false)
    }

    /// Whether an uncertain site is included, if anything says so. The more exact word counts, and among equals the one that
    /// edits less.
    pub(super) fn answer(&self, site: &Site) -> (Option<bool>, Basis) {
        let path = &site.place.source.path;
        let firm =
            self.named.get(site.site.as_str()).copied().or(self.excluded_files.hold(path).then_some(false));
        let observed = self.step.observations.get(&site.site).filter(|seen| {
            !seen.reaches_symbol || seen.doubt.as_ref().is_none_or(|doubt| *doubt == site.reason)
        });
        let broad =
            || self.grouped.get(&site.site).copied().or(self.included_files.hold(path).then_some(true));
        match (firm, observed) {
            (Some(_), _) => (firm, Basis::Plan),
            (_, Some(seen)) => (Some(seen.reaches_symbol), Basis::Observation),
            _ if let Some(includes) = broad() => (Some(includes), Basis::Plan),
            _ => match self.otherwise {
                Uncertain::Include | Uncertain::IncludeEdits => {
                    self.has_guessed.store(true, Ordering::Relaxed);
                    (Some(true), Basis::Default)
                }
                Uncertain::Skip => (Some(false), Basis::Default),
                Uncertain::Ask | Uncertain::Trace => (None, Basis::Default),
            },
        }
    }
}
