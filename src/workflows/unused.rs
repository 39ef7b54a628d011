//! What `remove_dead_code` would remove without a question, over the whole project.
//!
//! Names narrow the search: only a definition whose name no other code spells is tried. The action decides.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Job;
use crate::analysis::Analysed;
use crate::analysis::language::Language;
use crate::analysis::outline::Kind;
use crate::analysis::quotes::TokenKind;
use crate::atoms::Uncertain;
use crate::plan::{Action, Instruction, Plan, RemoveDeadCode};
use crate::planner::paths;
use crate::report::{Place, Refusal};
use crate::text::{FilePath, TextRange, all_words};

#[derive(Serialize)]
pub(crate) struct Unused {
    pub(crate) site: String,
    pub(crate) kind: &'static str,
    /// Qualified; for a file, its path.
    pub(crate) name: String,
    #[serde(skip)]
    step: RemoveDeadCode,
}

impl Unused {
    pub(super) fn file(&self) -> FilePath {
        FilePath::new(&self.step.target_file)
    }
}

impl Job<'_> {
    /// In the order of the files, with the plan that removes them all. `below` limits the search to a file or a folder.
    pub(crate) fn unused(&self, below: Option<&str>) -> Result<(Vec<Unused>, Plan), Refusal> {
        let below = below.map(|path| paths::one(self.snapshot, path)).transpose()?.unwrap_or_default();
        let programs = self.engine.programs(self.snapshot);
        let mut found = Vec::<Unused>::new();
        for candidate in
            candidates(&programs.python, &below).into_iter().chain(candidates(&programs.typescript, &below))
        {
            self.snapshot.check_cancelled()?;
            let is_inside = |outer: &Unused| {
                outer.step.target_file == candidate.step.target_file
                    && (outer.step.whole_file
                        || candidate
                            .name
                            .strip_prefix(&outer.name)
                            .is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
            };
            if !found.iter().any(is_inside)
                && self.engine.run(self.snapshot, &plan_of([&candidate]), Uncertain::Ask).refusal.is_none()
            {
                found.push(candidate);
            }
        }
        // Two that can each go may not both, as when they hold the last imports of a library.
        loop {
            let plan = plan_of(&found);
            let Some(refusal) = (found.len() > 1)
                .then(|| self.engine.run(self.snapshot, &plan, Uncertain::Ask).refusal)
                .flatten()
            else {
                return Ok((found, plan));
            };
            let index = plan.instructions.iter().position(|step| Some(&step.id) == refusal.step.as_ref());
            found.remove(index.ok_or(refusal)?);
        }
    }
}

fn plan_of<'a>(all: impl IntoIterator<Item = &'a Unused>) -> Plan {
    let step = |(unused, number): (&Unused, usize)| {
        Instruction::new(number.to_string(), Action::RemoveDeadCode(unused.step.clone()))
    };
    Plan {
        instructions: all.into_iter().zip(1..).map(step).collect(),
        summary: Some("Remove unused code".to_owned()),
    }
}

fn candidates<L: Language>(program: &L, below: &FilePath) -> Vec<Unused> {
    let snapshot = program.snapshot();
    let files = snapshot
        .files_below(&FilePath::default())
        .into_iter()
        .filter(|path| snapshot.kind_of(path) == Some(L::KIND));
    let modules: Vec<_> = files.filter_map(|path| program.own_module(&path).ok()).collect();
    let (mut uses, mut linked) =
        (FxHashMap::<&str, Vec<(&FilePath, TextRange)>>::default(), FxHashMap::<&str, usize>::default());
    for module in &modules {
        let (source, outline) = (module.source(), L::outline(module));
        let mut defining: Vec<_> =
            outline.items.iter().filter_map(|item| item.name).map(TextRange::start).collect();
        defining.sort_unstable();
        let links: Vec<_> =
            outline.items.iter().filter(|item| item.kind == Kind::Linkage).map(|item| item.range).collect();
        links
            .iter()
            .flat_map(|&link| all_words(&source[link]).map(move |word| &source[word + link.start()]))
            .for_each(|word| *linked.entry(word).or_default() += 1);
        for token in L::tokens(module).into_iter().filter(|token| token.kind == TokenKind::Code) {
            if defining.binary_search(&token.range.start()).is_err()
                && !links.iter().any(|link| link.contains_range(token.range))
            {
                uses.entry(&source[token.range]).or_default().push((&source.path, token.range));
            }
        }
    }
    let mut found = Vec::new();
    for module in modules.iter().filter(|module| {
        module.source().path == *below || below.is_empty() || module.source().path.below(below).is_some()
    }) {
        let (source, outline) = (module.source(), L::outline(module));
        let (path, step) = (
            &source.path,
            RemoveDeadCode { target_file: source.path.to_string(), ..RemoveDeadCode::default() },
        );
        let word = path.module_word();
        if all_words(word).any(|part| !linked.contains_key(&word[part])) || word.contains('-') {
            let (site, step) = (
                Place::new(source, TextRange::default()).to_string(),
                RemoveDeadCode { whole_file: true, ..step.clone() },
            );
            found.push(Unused { site, kind: "file", name: path.to_string(), step });
        }
        for definition in outline.definitions(source).filter(|definition| !definition.is_local) {
            let mut spelled = uses.get(definition.own_name().trim_start_matches('#')).into_iter().flatten();
            if spelled.all(|(file, range)| *file == path && definition.range.contains_range(*range)) {
                let kind = match definition.kind {
                    Kind::Function => "function",
                    Kind::Class => "class",
                    Kind::Type | Kind::Namespace => "type",
                    _ => "variable",
                };
                let step = RemoveDeadCode { symbol_name: Some(definition.name.clone()), ..step.clone() };
                found.push(Unused {
                    site: Place::new(source, definition.name_range).to_string(),
                    kind,
                    name: definition.name,
                    step,
                });
            }
        }
    }
    found
}
