//! Verifies a plan part by part, to stop early or to name the step at which a gate starts to fail.

use std::collections::BTreeMap;

use super::change::{Change, holds_tests};
use super::gates::{self, Kind, Log, Session};
use super::{Subject, checkers, testing};
use crate::engine::Outcome;
use crate::plan::{Instruction, Plan};
use crate::report::{Culprit, Gate, GateStatus, Layer, Refusal, Verification};
use crate::text::{Diff, FilePath, FileUpdate, counted};

struct Climb<'a, 's> {
    session: &'a Session<'s>,
    subject: Subject<'a>,
    gate: Kind,
    /// How the whole plan fails, if that is known.
    known: Option<Gate>,
    /// The steps that are known to do no harm, and what they come to.
    green: Vec<&'a Instruction>,
    updates: Vec<FileUpdate>,
}

/// What a gate says of some steps.
enum Standing {
    /// They leave a name unbound, which a later step binds.
    Incomplete,
    Green(String, Vec<FileUpdate>),
    Red(String, Vec<FileUpdate>),
}

pub(super) fn run<'a>(
    session: &'a Session<'_>,
    subject: Subject<'a>,
    verification: &mut Verification,
) -> Result<(), Refusal> {
    let layers = subject.plan.map(|it| layers(it.0)).transpose()?.unwrap_or_default();
    let climb = |gate, known| Climb { session, subject, gate, known, green: Vec::new(), updates: Vec::new() };
    if session.settings.by_layers && layers.len() > 1 {
        climb(Kind::Tests, None).through(&layers, verification)?;
        if let Some(failure) = verification.culprit.as_ref().map(|it| it.failure.clone()) {
            Log::new(verification).failed(testing::GATE, failure);
            return Ok(());
        }
    }
    let Some(gate) = gates::run_all(session, verification)? else { return Ok(()) };
    let failure = Log::new(verification).failure().cloned();
    verification.layers.clear();
    climb(gate, failure).through(&layers, verification)
}

impl<'a> Climb<'a, '_> {
    /// Stops at the first layer that is red.
    fn through(
        mut self,
        layers: &[Vec<&'a Instruction>],
        verification: &mut Verification,
    ) -> Result<(), Refusal> {
        let mut open = Vec::new();
        for (index, layer) in layers.iter().enumerate() {
            open.extend(layer);
            let standing = match self.known.clone().filter(|_| index + 1 == layers.len()) {
                Some(failure) => Standing::Red(failure.detail, self.subject.outcome.updates.clone()),
                None => self.standing(&open, &format!("layer {} of {}", index + 1, layers.len()))?,
            };
            let (status, detail) = match standing {
                Standing::Incomplete => {
                    (GateStatus::Skipped, "it is incomplete, and checked with the next".to_owned())
                }
                Standing::Green(detail, updates) => {
                    self.green.append(&mut open);
                    self.updates = updates;
                    (GateStatus::Passed, detail)
                }
                Standing::Red(failure, updates) => {
                    let culprit = self.culprit(&open, failure, updates)?;
                    (GateStatus::Failed, verification.culprit.insert(culprit).failure.clone())
                }
            };
            verification.layers.push(Layer {
                steps: layer.iter().map(|it| it.id.clone()).collect(),
                status,
                detail,
            });
            if status == GateStatus::Failed {
                break;
            }
        }
        Ok(())
    }

    /// The first of `steps` that turns the gate red. Together they do, with `failure`.
    fn culprit(
        &mut self,
        steps: &[&'a Instruction],
        mut failure: String,
        mut updates: Vec<FileUpdate>,
    ) -> Result<Culprit, Refusal> {
        let mut open = Vec::new();
        for (index, &step) in steps.iter().enumerate() {
            open.push(step);
            if index + 1 == steps.len() {
                break;
            }
            match self.standing(&open, &format!("step `{}`", step.id))? {
                Standing::Incomplete => {}
                Standing::Green(_, reached) => {
                    self.green.append(&mut open);
                    self.updates = reached;
                }
                Standing::Red(cause, reached) => {
                    (failure, updates) = (cause, reached);
                    break;
                }
            }
        }
        // A step that is incomplete is to blame, and not the one that completes it.
        let step = open.first().map(|it| it.id.clone()).unwrap_or_default();
        Ok(Culprit { step, diff: Diff::of(&between(&self.updates, &updates)).to_string(), failure })
    }

    /// Of the green steps and `more`.
    fn standing(&self, more: &[&'a Instruction], name: &str) -> Result<Standing, Refusal> {
        let Some((whole, uncertain)) = self.subject.plan else { return Ok(Standing::Incomplete) };
        let mut plan: Plan = whole.clone();
        plan.instructions.retain(|step| self.green.iter().chain(more).any(|it| it.id == step.id));
        let outcome: Outcome = self.subject.engine.run(self.subject.snapshot, &plan, uncertain);
        self.subject.snapshot.check_cancelled()?;
        if outcome.refusal.is_some() {
            return Ok(Standing::Incomplete);
        }
        (self.session.progress)(&format!("checking up to {name}"));
        let change =
            Change::new(Subject { outcome: &outcome, plan: Some((&plan, uncertain)), ..self.subject });
        let verdict = if self.gate == Kind::Tests {
            let count = testing::check_some(self.session, &change, &reaching_tests(&change))?;
            count.map(|it| format!("{} reach it, and none fails anew", counted(it, "test")))
        } else if let Some(failed) = self.known.as_ref().filter(|_| self.gate == Kind::Checkers) {
            checkers::same_failure(self.session, &change, failed)?
                .map_or(Ok(format!("{} does not find that yet", failed.name)), Err)
        } else {
            let mut scratch = Verification::default();
            let mut log = Log::new(&mut scratch);
            self.gate.run(self.session, &change, &mut log)?;
            log.failure()
                .map_or(Ok("the gate that fails later passes".to_owned()), |it| Err(it.detail.clone()))
        };
        let updates = outcome.updates.clone();
        Ok(match verdict {
            Ok(detail) => Standing::Green(detail, updates),
            Err(failure) => Standing::Red(failure, updates),
        })
    }
}

/// Each step lies in the layer after the last of those that it depends on.
fn layers(plan: &Plan) -> Result<Vec<Vec<&Instruction>>, Refusal> {
    let (mut layers, mut depths): (Vec<Vec<_>>, _) = (Vec::new(), BTreeMap::new());
    for step in plan.validated_steps()? {
        let depth = step.depends_on.iter().filter_map(|it| depths.get(it)).max().map_or(0, |it| it + 1);
        depths.insert(&step.id, depth);
        layers.resize_with(layers.len().max(depth + 1), Vec::new);
        layers[depth].push(step);
    }
    Ok(layers)
}

fn reaching_tests(change: &Change<'_>) -> Vec<FilePath> {
    change.reach().iter().filter(|it| holds_tests(it)).cloned().collect()
}

/// What leads from the result of `earlier` to that of `later`. Both start from the same files.
fn between(earlier: &[FileUpdate], later: &[FileUpdate]) -> Vec<FileUpdate> {
    let origin = |it: &FileUpdate| it.before.as_ref().or(it.after.as_ref()).map(|it| it.path.clone());
    let step = |update: &FileUpdate| {
        let so_far = earlier.iter().find(|it| origin(it) == origin(update));
        let before = so_far.map_or_else(|| update.before.clone(), |it| it.after.clone());
        let is_same = before
            .as_ref()
            .zip(update.after.as_ref())
            .is_some_and(|(old, new)| old.path == new.path && old.text() == new.text());
        (!is_same).then(|| FileUpdate { before, after: update.after.clone(), edits: Vec::new() })
    };
    later.iter().filter_map(step).collect()
}
