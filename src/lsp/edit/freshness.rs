//! Whether an outcome still holds once the user has typed, or the disk has changed.
//!
//! It does if the plan comes to the same now. Applying it is then no different from having applied it before the typing,
//! so a verdict holds too.

use std::sync::Arc;

use super::Proposal;
use crate::engine::Outcome;
use crate::lsp::view::View;
use crate::report::{Code, Refusal};
use crate::text::{AppliedChange, FileUpdate, Source};
use crate::workspace::Reads;

/// The user may go on typing while the plan runs again.
const MOST_RUNS: usize = 3;

impl Proposal {
    /// Gives the project as it is now, if the outcome that was worked out in `view` is right for that.
    pub(super) fn still_holds(&self, view: &View) -> Result<Arc<View>, Refusal> {
        let (mut latest, mut reads) = (None::<Arc<View>>, self.reads.clone());
        for _ in 0..MOST_RUNS {
            let then = latest.as_deref().unwrap_or(view);
            let on_disk = then.snapshot.changed_on_disk().then(|| "a file on disk".to_owned());
            let now = view.again()?;
            let Some(changed) = changed_buffer(then, &now, &reads).or(on_disk) else { return Ok(now) };
            let (outcome, read) = self.outcome_in(&now);
            if !is_same(&outcome, &self.outcome) {
                return Err(outdated(&changed));
            }
            (latest, reads) = (Some(now), read);
        }
        Err(outdated("the project"))
    }
}

pub(in crate::lsp) fn outdated(path: &str) -> Refusal {
    Refusal::new(Code::Cancelled, format!("{path} has changed in the meantime; try again"))
}

/// One whose change may give another answer to what was read.
fn changed_buffer(then: &View, now: &View, reads: &Reads) -> Option<String> {
    let mut paths = then.buffers_changed_in(now);
    let found = paths.find(|path| {
        let [before, after] = [then, now].map(|view| view.snapshot.read_file(path).ok());
        !is_same_file(&before, &after)
            && !reads.outlast(&AppliedChange::of(&[FileUpdate { before, after, edits: Vec::new() }]))
    });
    found.map(ToString::to_string)
}

fn is_same(one: &Outcome, other: &Outcome) -> bool {
    let findings = |outcome: &Outcome| {
        let sites = outcome.uncertain.iter().chain(&outcome.inferred);
        (sites.map(|site| (site.site.clone(), site.decision)).collect::<Vec<_>>(), outcome.updates.len())
    };
    let is_same_update = |(one, other): (&FileUpdate, &FileUpdate)| {
        is_same_file(&one.before, &other.before) && is_same_file(&one.after, &other.after)
    };
    let planned = other.unformatted.as_ref().unwrap_or(&other.updates);
    one.refusal.is_none()
        && findings(one) == findings(other)
        && one.updates.iter().zip(planned).all(is_same_update)
}

/// An editor's buffer does not tell how its file is stored, so that is not compared.
fn is_same_file(one: &Option<Arc<Source>>, other: &Option<Arc<Source>>) -> bool {
    let [one, other] = [one, other].map(|file| file.as_ref().map(|source| (&source.path, source.text())));
    one == other
}
