//! What an atom is given to work with, and where it leaves its result.

use std::sync::Arc;

use crate::analysis::interrupt;
use crate::analysis::{Analysed, Gap, Gaps, Rebinding};
use crate::plan::Instruction;
use crate::python::references::Subject;
use crate::python::syntax::names;
use crate::python::types::Types;
use crate::python::{Module, Program};
use crate::report::{Code, Decision, Grade, Place, Refusal, Site};
use crate::text::{AppliedFile, Change, Columns, FilePath, FileUpdate, History, Position, Source, TextRange};
use crate::workspace::{FileKind, Snapshot};

/// What to do with the uncertain sites that a step does not decide itself. `ask` refuses and lists them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Uncertain {
    #[default]
    Ask,
    Include,
    Skip,
}

/// Python's, unless the program and its types are given.
pub(crate) struct Context<'p, P = Program, T = Types<'p>> {
    /// The project as the earlier steps left it.
    pub(crate) program: &'p P,
    pub(crate) types: T,
    pub(crate) draft: Draft,
    step: &'p Instruction,
    past: &'p Past,
    uncertain: Uncertain,
}

/// A step whose turn it is.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'p> {
    pub(crate) step: &'p Instruction,
    pub(crate) past: &'p Past,
    pub(crate) uncertain: Uncertain,
}

/// The project before the plan, which positions refer to, and the steps since.
pub(crate) struct Past {
    pub(crate) original: Snapshot,
    pub(crate) history: History,
}

/// The result of one step, before the guards have seen it.
#[derive(Default)]
pub(crate) struct Draft {
    pub(crate) change: Change,
    pub(crate) rebindings: Vec<Rebinding>,
    pub(crate) warnings: Vec<String>,
    pub(crate) inferred: Vec<Site>,
    /// With how each was decided: `Ask` if it was not.
    pub(crate) uncertain: Vec<(Site, Uncertain)>,
    pub(crate) runs_again: bool,
    pub(crate) wraps_long_lines: bool,
}

/// Lines, and perhaps columns, as a plan gives them.
#[derive(Clone, Copy)]
pub(crate) struct Selection {
    pub(crate) start: (u32, Option<u32>),
    pub(crate) end: (u32, Option<u32>),
}

/// `LINE[:COLUMN][-LINE[:COLUMN]]`
impl std::str::FromStr for Selection {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let point = |text: &str| match text.split_once(':') {
            Some((line, column)) => Some((line.parse().ok()?, Some(column.parse().ok()?))),
            None => Some((text.parse().ok()?, None)),
        };
        let (start, end) = text.split_once('-').unwrap_or((text, text));
        let (start, end) = point(start).zip(point(end)).ok_or("expected 12, 12-15 or 12:8-12:20")?;
        Ok(Self { start, end })
    }
}

impl<'p> Context<'p> {
    /// The module that a step names. It must parse, unless it is being typed in an editor or is a notebook: then the atom
    /// checks the part that it works on with [`require_intact`].
    pub(crate) fn module(&self, spelled: &str) -> Result<&'p Module, Refusal> {
        let path = self.program.snapshot.project_path(spelled)?;
        require_python(&self.program.snapshot, &path)?;
        let module = self.program.module(&path)?;
        match module.scopes.damage.first() {
            Some(damage) if !self.program.snapshot.is_buffer(&path) && !path.embeds_code() => {
                require_intact(module, damage.range).map(|()| module)
            }
            _ => Ok(module),
        }
    }

    /// The symbol that a step names, picked by its optional `line` and `column`.
    pub(crate) fn subject(
        &self,
        module: &'p Module,
        name: &str,
        line: Option<u32>,
        column: Option<u32>,
    ) -> Result<Subject<'p>, Refusal> {
        Subject::named(&self.types, module, name, self.pointed_at(module, line, column)?)
    }
}

impl<'p, P, T> Context<'p, P, T> {
    /// Goes on with `draft`.
    pub(super) fn new(program: &'p P, types: T, turn: Turn<'p>, draft: Draft) -> Self {
        let Turn { step, past, uncertain } = turn;
        Self { program, types, draft, step, past, uncertain }
    }

    /// The draft, with a question wherever a search gave up or could not look.
    pub(super) fn finish(mut self, gaps: &Gaps, snapshot: &Snapshot, language: FileKind) -> Draft {
        let unseen = snapshot.unseen(language, &self.step.action.subject_names());
        for Gap { place, reason } in
            gaps.all().into_iter().chain(unseen.into_iter().map(|it| Gap::new(it.0, it.1)))
        {
            let place = undrafted(snapshot, &place);
            let site = self.past.original_place(place.clone()).to_string();
            if self.draft.uncertain.iter().all(|(asked, _)| asked.site != site)
                && self.decide(place, &Grade::Uncertain(reason))
                && let Some((included, _)) = self.draft.uncertain.last_mut()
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
        let (Grade::Inferred(reason) | Grade::Uncertain(reason)) = grade else { return true };
        let (file, range) = (place.source.path.clone(), place.range);
        let site = Site::new(&self.step.id, self.past.original_place(place), reason);
        let decision = if self.step.exclude_sites.contains(&site.site) {
            Uncertain::Skip
        } else if matches!(grade, Grade::Inferred(_)) {
            self.draft.inferred.push(site);
            return true;
        } else if self.step.include_sites.contains(&site.site) {
            Uncertain::Include
        } else {
            self.uncertain
        };
        // What the site means is the user's call now.
        self.declare(Rebinding::Deliberate { file, range });
        self.draft.uncertain.push((site, decision));
        decision == Uncertain::Include
    }

    /// Whether the step will be refused for a site that nobody has decided.
    pub(crate) fn has_undecided_sites(&self) -> bool {
        self.draft.uncertain.iter().any(|(_, decision)| *decision == Uncertain::Ask)
    }

    /// Whether an earlier step of the plan wrote the text at `place`.
    pub(crate) fn is_new(&self, place: &Place) -> bool {
        self.past.history.trace_back(&place.source.path, place.range.start()).is_none()
    }

    /// Says that the edits are only a part of the step: the atom runs again on their result.
    pub(crate) fn run_again(&mut self) {
        self.draft.runs_again = true;
    }

    /// Has the lines that the edits make too long broken afterwards.
    pub(crate) fn wrap_long_lines(&mut self) {
        self.draft.wraps_long_lines = true;
    }

    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        self.draft.warnings.push(warning.into());
    }

    pub(crate) fn declare(&mut self, rebinding: Rebinding) {
        self.draft.rebindings.push(rebinding);
    }
}

impl Past {
    /// Where the text that `selection` named before the plan is now, without white space at its ends.
    pub(crate) fn selected(&self, path: &FilePath, selection: Selection) -> Result<TextRange, Refusal> {
        let invalid = |message: String| Refusal::new(Code::InvalidSelection, message);
        let was = self.history.original_path(path).ok_or_else(|| {
            invalid(format!(
                "positions refer to files as they were before the plan, and {path} is new; use a name"
            ))
        })?;
        let code = self.original.read(&was)?;
        let source = code.file();
        let offset = |(line, column): (u32, Option<u32>), default: u32| {
            let line = line.checked_sub(1).filter(|&line| line < source.line_count());
            let line = line
                .ok_or_else(|| invalid(format!("{was} has only {} lines", source.text().lines().count())))?;
            Ok::<_, Refusal>(
                source.offset(Position { line, column: column.unwrap_or(default) }, Columns::CodePoints),
            )
        };
        let (start, end) = (offset(selection.start, 0)?, offset(selection.end, u32::MAX)?);
        if end < start {
            return Err(invalid("the selection ends before it starts".to_owned()));
        }
        let range = code.range_in_code(TextRange::new(start, end)).map(|it| code.trimmed(it));
        let range = range.ok_or_else(|| invalid(format!("these lines of {was} hold no code")))?;
        match self.history.follow(&was, range) {
            Some((now, range)) if now == *path => Ok(range),
            _ => Err(invalid("an earlier step removed or moved this code; run this step first".to_owned())
                .at(Place::new(&code, range))),
        }
    }

    /// The same place before the plan, unless a step wrote it.
    pub(crate) fn original_place(&self, place: Place) -> Place {
        let original = self.original.read(&place.source.path);
        if let Some(source) =
            original.ok().filter(|it| it.path == place.source.path && it.text() == place.source.text())
        {
            return Place::new(&source, place.range);
        }
        let traced = (!place.source.holds_embedded_code())
            .then(|| self.history.trace_back(&place.source.path, place.range.start()))
            .flatten();
        let original = traced.and_then(|(path, start)| {
            let source = self.original.read(&path).ok().filter(|it| it.path == path)?;
            let rest = source.text().get(start.to_usize()..)?;
            let length =
                if rest.starts_with(&place.source[place.range]) { place.range.len() } else { 0.into() };
            Some(Place::new(&source, TextRange::at(start, length)))
        });
        original.unwrap_or(place)
    }
}

/// A step may point into the text that it would have made. This is the same place as the file is.
pub(crate) fn undrafted(snapshot: &Snapshot, place: &Place) -> Place {
    let is_drafted =
        |current: &Arc<Source>| ![current, current.file()].iter().any(|it| it.text() == place.source.text());
    let current =
        snapshot.read(&place.source.path).ok().filter(|it| it.path == place.source.path).filter(is_drafted);
    let same = current.and_then(|current| {
        let start = AppliedFile::of(&FileUpdate::between(Some(place.source.clone()), Some(current.clone())))
            .follow(place.range.start())
            .ok()?;
        let is_whole = current.text()[start.to_usize()..].starts_with(&place.source[place.range]);
        Some(Place::new(&current, TextRange::at(start, if is_whole { place.range.len() } else { 0.into() })))
    });
    same.unwrap_or_else(|| place.clone())
}

pub(crate) fn require_python(snapshot: &Snapshot, path: &FilePath) -> Result<(), Refusal> {
    match snapshot.kind_of(path) {
        Some(FileKind::Python) => Ok(()),
        _ => Err(Refusal::new(
            Code::Unsupported,
            format!("{path} is not a Python, TypeScript or JavaScript file"),
        )),
    }
}

/// Refuses if code that does not parse touches `range`.
pub(crate) fn require_intact(module: &Module, range: TextRange) -> Result<(), Refusal> {
    module.scopes.damage_at(range).map_or(Ok(()), |damage| Err(damage.refusal(&module.source)))
}

/// Refuses a new name that Python reserves.
pub(crate) fn require_usable_name(name: &str) -> Result<(), Refusal> {
    let fault = if !names::is_identifier(name) {
        "is not an identifier"
    } else if names::is_keyword(&names::normalized(name)) {
        "is a reserved word"
    } else if names::is_dunder(name) {
        "has the form of Python's special names, which change how a program behaves"
    } else {
        return Ok(());
    };
    Err(Refusal::new(Code::InvalidName, format!("`{name}` {fault}; choose another name")))
}
