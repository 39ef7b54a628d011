//! What an atom is given to work with, and where it leaves its result.

use std::rc::Rc;

use super::{Choices, Past, Selection, undrafted};
use crate::analysis::language::{Language, Parsed};
use crate::analysis::{Analysed, Gap, Rebinding, interrupt};
use crate::plan::{Action, Instruction, MoveSymbol};
use crate::report::{Code, Decision, Grade, Place, Refusal, Site};
use crate::text::{Change, TextRange};

pub(crate) struct Context<'p, L: Language> {
    /// The project as the earlier steps left it.
    pub(crate) program: &'p L,
    /// Shared, so that an analysis can hold on to it while the draft is written.
    pub(crate) types: Rc<L::Types<'p>>,
    pub(crate) draft: Draft,
    pub(super) step: &'p Instruction,
    past: &'p Past,
    choices: &'p Choices<'p>,
}

/// A step whose turn it is.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'p> {
    pub(crate) step: &'p Instruction,
    pub(crate) past: &'p Past,
    pub(crate) choices: &'p Choices<'p>,
}

/// The result of one step, before the guards have seen it.
#[derive(Default)]
pub(crate) struct Draft {
    pub(crate) change: Change,
    pub(crate) rebindings: Vec<Rebinding>,
    pub(crate) warnings: Vec<String>,
    pub(crate) outside: Vec<crate::report::OutsideChange>,
    pub(crate) inferred: Vec<Site>,
    /// Decided or not.
    pub(crate) uncertain: Vec<Site>,
    /// The proved sites. They hint at what the uncertain ones mean.
    pub(crate) resolved: Vec<Place>,
    /// Run after the edits, in their order, each checked by the guards.
    pub(crate) parts: Vec<Action>,
    pub(crate) runs_again: bool,
}

impl<'p, L: Language> Context<'p, L> {
    /// Goes on with `draft`.
    pub(crate) fn new(program: &'p L, turn: Turn<'p>, draft: Draft) -> Self {
        let Turn { step, past, choices } = turn;
        Self { program, types: program.types().into(), draft, step, past, choices }
    }

    /// The module that a step names. It must parse, unless it is being typed in an editor or is a notebook: then the
    /// atom checks the part that it works on with `require_intact`.
    pub(crate) fn module(&self, spelled: &str) -> Result<&'p L::Module, Refusal> {
        let path = self.program.snapshot().project_path(spelled)?;
        let module = self.program.own_module(&path)?;
        match module.damage().first() {
            Some(damage) if !self.program.snapshot().is_buffer(&path) && !L::runs_in_parts(&path) => {
                Err(damage.refusal(module.source()))
            }
            _ => Ok(module),
        }
    }

    /// The symbol that a step names, picked by its optional `line` and `column`.
    pub(crate) fn subject(
        &self,
        module: &'p L::Module,
        name: &str,
        line: Option<u32>,
        column: Option<u32>,
    ) -> Result<L::Subject<'p>, Refusal> {
        L::subject_named(&self.types, module, name, self.pointed_at(module, line, column)?)
    }

    /// The draft, with a question wherever a search gave up or could not look.
    pub(crate) fn finish(mut self) -> Draft {
        let (snapshot, gaps) = (self.program.snapshot(), self.program.gaps());
        let unseen = snapshot.unseen(L::KIND, &self.step.action.subject_names());
        for Gap { place, reason } in
            gaps.all().into_iter().chain(unseen.into_iter().map(|(place, reason)| Gap::new(place, reason)))
        {
            let place = undrafted(snapshot, &place);
            let site = self.past.original_place(place.clone()).to_string();
            if self.draft.uncertain.iter().all(|asked| asked.site != site)
                && self.decide(place, &Grade::Uncertain(reason))
                && let Some(included) = self.draft.uncertain.last_mut()
            {
                included.decision = Some(Decision::ByHand);
            }
        }
        self.draft
    }

    /// Where `line` and `column` point now: a whole line, or an empty range.
    pub(crate) fn pointed_at(
        &self,
        module: &impl Analysed,
        line: Option<u32>,
        column: Option<u32>,
    ) -> Result<Option<TextRange>, Refusal> {
        if self.step.selection_text.is_some() {
            return self.selected(module, Selection::NONE).map(Some);
        }
        line.map(|line| self.selected(module, Selection { start: (line, column), end: (line, column) }))
            .transpose()
    }

    pub(crate) fn selected(
        &self,
        module: &impl Analysed,
        selection: Selection,
    ) -> Result<TextRange, Refusal> {
        self.past.selected(&module.source().path, selection)
    }

    /// Whether to edit a site. One that is not proved goes into the report; if it is uncertain and nobody
    /// has decided it, the step is refused once the atom is done, with all such sites.
    pub(crate) fn decide(&mut self, place: Place, grade: &Grade) -> bool {
        interrupt::check();
        let (Grade::Inferred(reason) | Grade::Uncertain(reason)) = grade else {
            self.draft.resolved.push(place);
            return true;
        };
        let (file, range) = (place.source.path.clone(), place.range);
        let mut site = Site::new(&self.step.id, self.past.original_place(place), reason);
        if matches!(grade, Grade::Inferred(_)) && !self.choices.leaves_by_name(&site) {
            self.draft.inferred.push(site);
            return true;
        }
        let (answer, basis) = self.choices.answer(&site);
        site.decision = answer.map(|includes| if includes { Decision::Included } else { Decision::Left });
        site.basis = basis;
        // What the site means is the user's call now.
        self.declare(Rebinding::Deliberate { file, range });
        self.draft.uncertain.push(site);
        answer == Some(true)
    }

    /// Has the user decide about a place that may rely on what the step changes. Answers whether it is included.
    pub(crate) fn ask(&mut self, place: Place, reason: impl Into<String>) -> bool {
        self.decide(place, &Grade::Uncertain(reason.into()))
    }

    /// Whether the step will be refused for a site that nobody has decided.
    pub(crate) fn has_undecided_sites(&self) -> bool {
        self.draft.uncertain.iter().any(|site| site.decision.is_none())
    }

    /// Whether the step may keep a cycle of imports that it has turned out to make, for a later step to end.
    pub(crate) fn tolerates_cycle(&self) -> bool {
        self.past.cycles.tolerate(self.step)
    }

    /// The same place before the plan, unless a step wrote it.
    pub(crate) fn original_place(&self, place: Place) -> Place {
        self.past.original_place(place)
    }

    /// Whether an earlier step of the plan wrote the text at `place`.
    pub(crate) fn is_new(&self, place: &Place) -> bool {
        self.past.history.trace_back(&place.source.path, place.range.start()).is_none()
    }

    /// Has another action do a part of the step, after these edits and before the atom runs again. It names
    /// what it works on, since positions would refer to the files before the plan.
    pub(crate) fn delegate(&mut self, action: Action) {
        self.draft.parts.push(action);
    }

    /// Has the new top-level definition `name` of `home` moved to `file` afterwards, if that is another.
    pub(crate) fn send(
        &mut self,
        home: &impl Analysed,
        name: &str,
        file: Option<&String>,
    ) -> Result<(), Refusal> {
        let (path, snapshot) = (&home.source().path, self.program.snapshot());
        if let Some(target) =
            file.map(|file| snapshot.project_path(file)).transpose()?.filter(|target| target != path)
        {
            let (source_file, target_file) = (path.to_string(), target.to_string());
            self.delegate(Action::MoveSymbol(MoveSymbol {
                source_file,
                target_file,
                symbol_name: name.to_owned(),
                ..MoveSymbol::default()
            }));
        }
        Ok(())
    }

    /// Asks about code that cannot be edited, and that the step may break. If it is included, the step is refused.
    pub(crate) fn ask_unless_it_breaks(&mut self, place: Place, reason: &str) -> Result<(), Refusal> {
        if !self.ask(place.clone(), reason) {
            return Ok(());
        }
        let message = format!("{reason}, and resect cannot edit it; change it by hand, and exclude the site");
        Err(Refusal::new(Code::NotApplicable, message).at(place))
    }

    /// How often the atom has asked to [run again](Self::run_again).
    pub(crate) fn round(&self) -> usize {
        self.past.round
    }

    /// Whether some step of the plan works on a symbol of this name, and so expects it where it is.
    pub(crate) fn plan_names(&self, name: &str) -> bool {
        self.past.subjects.iter().any(|subject| subject == name)
    }

    /// The module as it was before the plan, if a step has changed it since.
    pub(crate) fn former_source(
        &self,
        module: &impl Analysed,
    ) -> Option<std::sync::Arc<crate::text::Source>> {
        let former =
            self.past.original.read(&self.past.history.original_path(&module.source().path)?).ok()?;
        (former.text() != module.source().text()).then_some(former)
    }

    /// Says that the edits are only a part of the step: the atom runs again on their result.
    pub(crate) fn run_again(&mut self) {
        self.draft.runs_again = true;
    }

    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        self.draft.warnings.push(warning.into());
    }

    pub(crate) fn declare(&mut self, rebinding: Rebinding) {
        self.draft.rebindings.push(rebinding);
    }
}
