//! One run of an atom and the guards. It changes nothing, so several can be under way at once.

use std::time::Instant;

use super::{documents, drafting};
use crate::analysis::language::Language;
use crate::analysis::quotes::locate;
use crate::atoms::{Programs, Selection};
use crate::guard::{self, PendingNames};
use crate::plan::{Action, Instruction};
use crate::python::imports::Importer;
use crate::report::{Code, Group, Place, Refusal, Remedy, Site};
use crate::rewrite::{Draft, Past, Uncertain};
use crate::text::{AppliedChange, counted};
use crate::workspace::FileKind;

/// Where the steps so far have led.
pub(super) struct State {
    pub(super) programs: Programs,
    pub(super) past: Past,
    pub(super) pending_names: PendingNames,
    pub(super) uncertain: Uncertain,
}

pub(super) struct Round {
    pub(super) findings: Findings,
    pub(super) result: Result<Advance, Refusal>,
}

/// What goes into the report, whether or not the step is refused.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) warnings: Vec<String>,
    pub(super) outside: Vec<crate::report::OutsideChange>,
    pub(super) inferred: Vec<Site>,
    pub(super) decided: Vec<Site>,
    pub(super) undecided: Vec<Site>,
    /// The ids of the groups that the step names and has.
    pub(super) groups: Vec<String>,
}

/// An edit that has passed the guards.
pub(super) struct Advance {
    change: AppliedChange,
    /// The programs afterwards, with what the guards have analysed. `None` if other steps come in between.
    pub(super) programs: Option<Programs>,
    pending_names: PendingNames,
    pub(super) parts: Vec<Action>,
    pub(super) runs_again: bool,
}

impl State {
    /// `programs` are this state's, or ones that record what is read of them.
    pub(super) fn round(&self, programs: &Programs, step: &Instruction) -> Round {
        let start = Instant::now();
        let (mut draft, groups) = match drafting::draft(programs, step, &self.past, self.uncertain) {
            Ok(drafted) => drafted,
            Err(refusal) => return Round { findings: Findings::default(), result: Err(refusal) },
        };

        let (mut findings, atom) = (Findings { groups, ..Findings::taken_from(&mut draft) }, start.elapsed());
        let (result, after) = match &findings.undecided[..] {
            [] => {
                let result = self.guarded(programs, step, draft);
                let after = result.as_ref().ok().and_then(|advance| advance.programs.as_ref());
                let after = after.map(|programs| programs.snapshot().clone());
                (result, after)
            }
            // Whoever answers the questions may want to know of the documents too.
            sites => {
                let after = Importer::preview(&draft.change).map(|change| programs.snapshot().after(&change));
                (Err(uncertain_sites(sites)), after.ok())
            }
        };
        if let Some(after) = after {
            let sites = if findings.undecided.is_empty() { &findings.decided } else { &findings.undecided };
            findings.warnings.extend(documents::warning(&step.action, programs.snapshot(), &after, sites));
        }
        tracing::debug!(step = step.id, ?atom, guards = ?(start.elapsed() - atom), "ran");
        Round { findings, result }
    }

    /// It is found once, so that each round of the step and the guards mean the same code.
    pub(super) fn find_quote(&mut self, step: &Instruction) -> Result<(), Refusal> {
        let (Some(quote), Some(file)) = (&step.selection_text, step.action.subject_file()) else {
            return Ok(());
        };
        let (snapshot, within) = (self.programs.snapshot(), step.within.as_deref());
        let path = snapshot.project_path(file)?;
        let lines =
            step.action.lines().map(|(start, end)| Selection { start: (start, None), end: (end, None) });
        let lines = lines.map(|lines| self.past.selected(&path, lines)).transpose()?;
        let range = match path.is_typescript() {
            true => locate::<crate::typescript::Program>(
                self.programs.typescript.own_module(&path)?,
                quote,
                within,
                lines,
            )?,
            false => locate::<crate::python::Program>(
                self.programs.python.own_module(&path)?,
                quote,
                within,
                lines,
            )?,
        };
        self.past.quoted = Some((Place::new(&snapshot.read(&path)?, range), self.past.history.steps().len()));
        Ok(())
    }

    pub(super) fn advance(&mut self, advance: Advance) {
        let Advance { change, programs, pending_names, .. } = advance;
        match programs {
            Some(programs) => self.programs = programs,
            None => self.programs = self.programs.after(&change),
        }
        self.past.history.push(change);
        self.pending_names = pending_names;
    }

    fn guarded(&self, before: &Programs, step: &Instruction, draft: Draft) -> Result<Advance, Refusal> {
        let change = Importer::preview(&draft.change)?;
        guard::embedded::check(&step.action, &before.typescript, &change)?;
        let after = before.after(&change);
        let mut pending_names = self.pending_names.clone();
        for language in before.languages(&step.action) {
            let (instruction, change, past) = (step, &change, &self.past);
            pending_names = if language == FileKind::TypeScript {
                let step =
                    guard::Step { instruction, before: &before.typescript, after: &after.typescript, change };
                guard::typescript::check(&step, past, &draft.rebindings, &pending_names)?
            } else {
                let step = guard::Step { instruction, before: &before.python, after: &after.python, change };
                guard::check(&step, past, &draft.rebindings, &pending_names)?
            };
        }
        Ok(Advance {
            change,
            programs: Some(after),
            pending_names,
            parts: draft.parts,
            runs_again: draft.runs_again,
        })
    }
}

impl Findings {
    fn taken_from(draft: &mut Draft) -> Self {
        let (warnings, inferred) = (std::mem::take(&mut draft.warnings), std::mem::take(&mut draft.inferred));
        let mut findings =
            Self { warnings, inferred, outside: std::mem::take(&mut draft.outside), ..Self::default() };
        for site in draft.uncertain.drain(..) {
            let sites = if site.decision.is_none() { &mut findings.undecided } else { &mut findings.decided };
            sites.push(site);
        }
        findings
    }
}

fn uncertain_sites(sites: &[Site]) -> Refusal {
    let count = match Group::all(sites).len() {
        groups if groups < sites.len() => format!("{} sites in {}", sites.len(), counted(groups, "group")),
        _ => counted(sites.len(), "site"),
    };
    let message = format!("{count} may or may not mean this symbol; {}", Remedy::DECIDE_SITES);
    sites.iter().fold(Refusal::new(Code::UncertainSites, message), |refusal, site| {
        refusal.related(site.place.clone(), &site.reason)
    })
}
