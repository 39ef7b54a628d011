//! The last results of plans, in full, so that a result can be short and a previewed plan can be executed by its id.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use xxhash_rust::xxh3::xxh3_64;

use crate::atoms::Uncertain;
use crate::engine::Outcome;
use crate::plan::Plan;
use crate::report::{Code, Refusal, Report};
use crate::text::Diff;

const MOST_KEPT: usize = 20;

#[derive(Clone, Default)]
pub(super) struct Shelf(Arc<Mutex<VecDeque<Arc<Kept>>>>);

pub(super) struct Kept {
    pub(super) id: String,
    pub(super) root: PathBuf,
    pub(super) report: Report,
    /// For each of the report's changes.
    pub(super) diffs: Vec<FileDiff>,
    /// `None` unless it is a preview that has applied. It holds what a trace has observed.
    pub(super) executable: Option<(Plan, Uncertain)>,
}

pub(super) struct FileDiff {
    pub(super) text: String,
    pub(super) added: usize,
    pub(super) removed: usize,
}

impl Shelf {
    pub(super) fn keep(
        &self,
        root: PathBuf,
        outcome: &Outcome,
        previewed: Option<(Plan, Uncertain)>,
    ) -> Arc<Kept> {
        let diffs = Diff::of(&outcome.updates).files.into_iter().map(|file| {
            let count = |sign| file.hunks.lines().filter(|line| line.starts_with(sign)).count();
            FileDiff { added: count('+'), removed: count('-'), text: file.header + &file.hunks }
        });
        let (report, executable) = (outcome.report(), previewed.filter(|_| !outcome.updates.is_empty()));
        // By its content, so that an id from another run of the server never stands for another plan.
        let content = format!("{root:?}{executable:?}{}", serde_json::json!(report));
        let id = format!("{:08x}", xxh3_64(content.as_bytes()) as u32);
        let kept = Arc::new(Kept { id, root, report, diffs: diffs.collect(), executable });
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.retain(|other| other.id != kept.id);
        all.push_front(kept.clone());
        all.truncate(MOST_KEPT);
        kept
    }

    pub(super) fn get(&self, id: &str) -> Result<Arc<Kept>, Refusal> {
        let all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        all.iter().find(|kept| kept.id == id).cloned().ok_or_else(|| {
            let message =
                format!("`{id}` is not the id of one of the last {MOST_KEPT} plans; preview the plan again");
            Refusal::new(Code::InvalidCall, message)
        })
    }
}
