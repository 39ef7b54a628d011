//! Lets the project's tests answer the questions of a plan.

use super::Job;
use crate::atoms::Uncertain;
use crate::engine::Outcome;
use crate::plan::{Action, Instruction, Observation, Plan, Selector};
use crate::report::Refusal;
use crate::verify::{self, Subject};

impl Job<'_> {
    /// Runs a plan, and first the tests if `uncertain` asks for that. Gives the plan with what they have shown.
    pub(crate) fn run(&self, plan: &Plan, uncertain: Uncertain) -> (Outcome, Plan) {
        let mut plan = plan.clone();
        let warnings = if uncertain == Uncertain::Trace { self.observe(&mut plan) } else { Ok(Vec::new()) };
        let outcome = warnings.map(|warnings| {
            let mut outcome = self.engine.run(self.snapshot, &plan, uncertain);
            outcome.warnings.extend(warnings);
            outcome.refusal.iter_mut().for_each(|refusal| self.suggest(&plan, refusal));
            outcome
        });
        (outcome.unwrap_or_else(Outcome::from), plan)
    }

    /// Adds observations to each step that asks, by one run of the tests for each. Gives the warnings.
    pub(crate) fn observe(&self, plan: &mut Plan) -> Result<Vec<String>, Refusal> {
        let (mut traced, mut warnings) = (Vec::new(), Vec::new());
        loop {
            // The groups are those of the sites that the run leaves open, and what it shows outranks a glob that includes.
            let mut open = plan.clone();
            for step in open.instructions.iter_mut().filter(|step| !traced.contains(&step.id)) {
                step.include_sites.retain(|entry| matches!(Selector::of(entry), Selector::Site { .. }));
                step.exclude_sites.retain(|entry| !matches!(Selector::of(entry), Selector::Group(_)));
            }
            let outcome = self.engine.run(self.snapshot, &open, Uncertain::Ask);
            let asking =
                outcome.refusal.as_ref().filter(|_| outcome.asks()).and_then(|refusal| refusal.step.clone());
            let Some(id) = asking.filter(|id| !traced.contains(id)) else {
                return self.snapshot.check_cancelled().map(|()| warnings);
            };
            let observations = self.observations(&open, &id, &mut warnings)?;
            plan.step_mut(&id).into_iter().for_each(|step| step.observations.extend(observations.clone()));
            traced.push(id);
        }
    }

    fn observations(
        &self,
        plan: &Plan,
        id: &str,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<(String, Observation)>, Refusal> {
        let steps = plan.validated_steps()?;
        let (earlier, rest) = steps.split_at(steps.iter().position(|step| step.id == id).unwrap_or_default());
        let Some((step, mut rename)) = rest.first().and_then(|step| Some((step, step.action.as_rename()?)))
        else {
            warnings.push(
                "the tests were not run, since a run can only tell which sites mean a symbol".to_owned(),
            );
            return Ok(Vec::new());
        };
        let old_name = rename.old_name.rsplit('.').next().unwrap_or_default().to_owned();
        // With the same start, by which tests, hooks and private names are told.
        rename.new_name = format!("{old_name}Traced{}", std::process::id());
        let (new_name, is_rename) = (rename.new_name.clone(), matches!(step.action, Action::RenameSymbol(_)));
        let mut marking = Instruction::new(id.to_owned(), Action::RenameSymbol(rename));
        if is_rename {
            (marking.include_sites, marking.accept) = (step.include_sites.clone(), step.accept.clone());
        }
        let marked =
            Plan { instructions: earlier.iter().copied().cloned().chain([marking]).collect(), summary: None };
        let outcome = self.engine.run(self.snapshot, &marked, Uncertain::Skip);
        if let Some(refusal) = &outcome.refusal {
            warnings.push(format!(
                "the tests were not run, since the symbol cannot be marked for them: {refusal}"
            ));
            return Ok(Vec::new());
        }
        let subject = Subject { engine: self.engine, snapshot: self.snapshot, outcome: &outcome, plan: None };
        let traced = verify::trace(subject, id, [&old_name, &new_name], &self.checks.tools, self.progress)?;
        warnings.extend(traced.warnings);
        let observations = traced.sites.into_iter().map(|(site, reaches_symbol)| {
            (
                site.site.clone(),
                Observation { reaches_symbol, doubt: (!is_rename).then(|| site.reason.clone()) },
            )
        });
        Ok(observations.collect())
    }
}
