//! Turns the commits that a plan reproduces into samples for training a planner.

use std::collections::{BTreeMap, BTreeSet};

use git2::{Commit, Sort};
use serde::Serialize;
use serde_json::{Value, json};

use super::Job;
use crate::git::{Checkout, Version};
use crate::plan::Plan;
use crate::planner::{Intent, prompt, reconstruction};
use crate::report::Refusal;

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    /// `messages`, as the planner sends them, and its answer
    Openai,
    /// `instruction`, `input` and `output`
    Alpaca,
}

pub(crate) struct Request {
    /// How many commits to look at, from `HEAD` back.
    pub(crate) steps: usize,
    pub(crate) format: Format,
    pub(crate) has_map: bool,
}

#[derive(Default)]
pub(crate) struct Export {
    /// Newest first.
    pub(crate) samples: Vec<Value>,
    pub(crate) skipped: BTreeMap<Skip, usize>,
    pub(crate) warning: Option<&'static str>,
}

/// Why a commit gives no sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Skip {
    Merge,
    Root,
    /// It changes no code of the project.
    Unrelated,
    /// No plan was found that gives all of it.
    Mixed,
}

impl Job<'_> {
    /// `on_commit` is told how many commits are done, of how many.
    pub(crate) fn export_samples(
        &self,
        request: &Request,
        on_commit: &dyn Fn(usize, usize),
    ) -> Result<Export, Refusal> {
        let checkout = Checkout::with_commit(self.snapshot.root())?;
        let mut walk = checkout.repository.revwalk()?;
        walk.set_sorting(Sort::TOPOLOGICAL | Sort::TIME)?;
        walk.push_head()?;
        let commits = walk.take(request.steps).collect::<Result<Vec<_>, _>>()?;
        let mut export = Export::default();
        for (done, &id) in commits.iter().enumerate() {
            on_commit(done, commits.len());
            match self.sample(&checkout, &checkout.repository.find_commit(id)?, request)? {
                Ok(sample) => export.samples.push(sample),
                Err(reason) => *export.skipped.entry(reason).or_default() += 1,
            }
            self.snapshot.check_cancelled()?;
            self.engine.trim(crate::analysis::Pace::AtRest);
        }
        export.warning = checkout.shallowness().filter(|_| export.skipped.contains_key(&Skip::Root));
        Ok(export)
    }

    fn sample(
        &self,
        checkout: &Checkout,
        commit: &Commit<'_>,
        request: &Request,
    ) -> Result<Result<Value, Skip>, Refusal> {
        let parent = match commit.parent_count() {
            0 => return Ok(Err(Skip::Root)),
            1 => commit.parent(0)?.tree()?,
            _ => return Ok(Err(Skip::Merge)),
        };
        let base = checkout.snapshot_at(self.snapshot, Some(&parent))?;
        let change = checkout.difference(&base, Some(&parent), &Version::Tree(&commit.tree()?))?;
        if !change.updates.iter().filter_map(|it| it.path()).any(|it| it.is_code()) {
            return Ok(Err(Skip::Unrelated));
        }
        let is_whole = change.special.is_empty()
            && checkout
                .repository
                .diff_tree_to_tree(Some(&parent), Some(&commit.tree()?), None)?
                .deltas()
                .len()
                == checkout.diff(Some(&parent), &Version::Tree(&commit.tree()?))?.deltas().len();
        let plan = is_whole.then(|| reconstruction::plan_of(self.engine, &base, &change.updates)).flatten();
        let Some(plan) = plan else { return Ok(Err(Skip::Mixed)) };

        let subject = String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into_owned();
        let named: BTreeSet<_> = plan.instructions.iter().filter_map(|it| it.action.subject_file()).collect();
        let files = change
            .updates
            .iter()
            .filter_map(|it| it.before.clone())
            .filter(|it| named.contains(it.path.as_str()));
        let intent = Intent {
            text: subject.clone(),
            files: files.collect(),
            shows_only_files: !request.has_map,
            ..Intent::default()
        };
        let answer = json!(Plan { summary: Some(subject.clone()), ..plan }).to_string();
        Ok(Ok(match request.format {
            Format::Openai => {
                let mut messages: Vec<_> =
                    prompt::opening(&base, &intent).iter().map(|it| json!(it)).collect();
                messages.push(json!({"role": "assistant", "content": answer}));
                json!({"messages": messages})
            }
            Format::Alpaca => {
                json!({"instruction": subject, "input": prompt::code(&base, &intent), "output": answer})
            }
        }))
    }
}
