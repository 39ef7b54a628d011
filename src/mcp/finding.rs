//! The tools that find code, and the one that tells of the actions.

use serde_json::{Value, json};

use super::arguments::{FindReferences, FindSymbol, FindUnused, ListActions, Outline, SearchPattern};
use super::calls::Call;
use super::pages;
use super::results::Answer;
use crate::atoms::Uncertain;
use crate::plan::Lesson;
use crate::planner::listing::{self, Breadth, Listed};
use crate::planner::paths;
use crate::report::{Code, Refusal, Status};
use crate::workflows::{Checks, Reference};

const MOST_NAMES: usize = 20;

impl Call {
    pub(super) fn outline(&self, Outline { path, page }: Outline) -> Answer {
        self.with_job(Checks::default(), |job| match listing::with_lines(&path) {
            Some((file, lines)) => {
                let source = job
                    .snapshot
                    .read_file(&listing::code_file(job.snapshot, paths::one(job.snapshot, file)?)?)?;
                pages::text("code", ended(listing::numbered(&source, lines)), page)
            }
            None => {
                pages::text("outline", ended(listing::by_file(&listing::outline(job.snapshot, &path)?)), page)
            }
        })
    }

    pub(super) fn find_symbol(&self, FindSymbol { name, path, partial, code, page }: FindSymbol) -> Answer {
        let breadth = if partial { Breadth::Partial } else { Breadth::PartialIfNone };
        let names: Vec<_> = name.split([' ', ',']).filter(|name| !name.is_empty()).collect();
        if !(1..=MOST_NAMES).contains(&names.len()) {
            return Err(Refusal::new(Code::InvalidCall, format!("give from 1 to {MOST_NAMES} names")));
        }
        self.with_job(Checks::default(), |job| {
            let (mut lines, mut count) = (Vec::new(), 0);
            for name in names {
                let found = listing::find(job.snapshot, name, path.as_deref(), breadth)?;
                let shown = |entry: &Listed| match code {
                    true => [format!("{}  {}", entry.source.path, entry.name)]
                        .into_iter()
                        .chain(entry.code())
                        .collect(),
                    false => vec![entry.to_string()],
                };
                lines.extend(found.iter().flat_map(shown));
                lines.extend(
                    found.is_empty().then(|| format!("{name}: none. Locals and parameters are not listed.")),
                );
                count += found.len();
            }
            let mut result = pages::text("definitions", ended(lines), page)?;
            result["count"] = json!(count);
            Ok(result)
        })
    }

    pub(super) fn search_pattern(&self, wish: SearchPattern) -> Answer {
        self.with_job(Checks::default(), |job| {
            let matches = job.search(&wish.pattern, wish.language, &wish.files, &wish.imports)?;
            pages::list("matches", matches.iter().map(|found| json!(found)).collect(), wish.page)
        })
    }

    pub(super) fn find_unused(&self, FindUnused { path, page }: FindUnused) -> Answer {
        self.with_job(Checks::default(), |job| {
            let (found, plan) = job.unused(path.as_deref())?;
            let mut result = pages::list("unused", found.iter().map(|own| json!(own)).collect(), page)?;
            if !found.is_empty() {
                let (outcome, plan) = job.run(&plan, Uncertain::Ask);
                let kept =
                    self.shelf.keep(job.snapshot.root().to_owned(), &outcome, Some((plan, Uncertain::Ask)));
                result["plan_id"] = json!(kept.id);
            }
            Ok(result)
        })
    }

    pub(super) fn find_references(
        &self,
        FindReferences { symbol, file, line, page }: FindReferences,
    ) -> Answer {
        self.with_job(Checks::default(), |job| {
            let sites = match file {
                Some(file) => job.references(&file, &symbol, line)?,
                None => job.references_by_name(&symbol)?,
            };
            let brief = |site: &Reference| {
                let mut fields = json!(site);
                fields
                    .as_object_mut()
                    .into_iter()
                    .for_each(|fields| fields.retain(|_, value| !value.is_null() && *value != false));
                fields
            };
            pages::list("sites", sites.iter().map(brief).collect(), page)
        })
    }
}

pub(super) fn actions(ListActions { actions }: ListActions) -> Answer {
    let brief = |lesson: &Lesson| json!({"name": lesson.name, "description": lesson.effect});
    let whole = |name: &String| {
        let lesson = Lesson::named(name).map_err(|fault| Refusal::new(Code::InvalidCall, fault))?;
        let mut schema = lesson.schema.clone();
        schema.as_object_mut().map(|keywords| keywords.shift_remove("description"));
        let description = format!("{} {}", lesson.effect, lesson.notes.rule);
        Ok(
            json!({"name": lesson.name, "description": description.trim_end(), "example": lesson.example(), "schema": schema}),
        )
    };
    let listed: Vec<Value> = match actions.is_empty() {
        true => Lesson::all().iter().map(brief).collect(),
        false => actions.iter().map(whole).collect::<Result<_, Refusal>>()?,
    };
    Ok(json!({"status": Status::Applied, "written": false, "actions": listed}))
}

fn ended(lines: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| line + "\n")
}
