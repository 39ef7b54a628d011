//! Finds the file of a step that names only its symbol, and suggests one where a step names the wrong file.

use serde_json::{Value, json};

use super::Job;
use crate::atoms::Uncertain;
use crate::plan::{Lesson, Plan};
use crate::planner::listing::{self, Breadth};
use crate::planner::paths::Paths;
use crate::planner::{self, Symbol};
use crate::report::{Code, Refusal};
use crate::text::mentions;
use crate::workspace::{Files, Snapshot};

const MOST_SUGGESTED: usize = 5;

impl Job<'_> {
    /// Reads a plan, or its JSON as text, whose steps may leave out the file of a symbol that is defined once.
    pub(crate) fn located(&self, spelled: Value) -> Result<Plan, Refusal> {
        let parsed = spelled.as_str().and_then(|text| serde_json::from_str(text).ok());
        let (mut plan, mut is_completed) = (parsed.unwrap_or_else(|| spelled.clone()), false);
        let steps = plan
            .get_mut("instructions")
            .and_then(Value::as_array_mut)
            .map(Vec::as_mut_slice)
            .unwrap_or_default();
        for index in 0..steps.len() {
            let step = steps[index].clone();
            let kept = step["into_name"].as_str().map(|name| ("into_file", name));
            for (field, name) in
                subject(&step).into_iter().chain(kept).filter(|(field, _)| step[field].is_null())
            {
                let id = step["id"].as_str().map_or_else(|| (index + 1).to_string(), str::to_owned);
                let file = self
                    .file_after(&steps[..index], name)
                    .map_err(|refusal| Refusal { step: refusal.step.or(Some(id)), ..refusal })?;
                (steps[index][field], is_completed) = (json!(file), true);
            }
        }
        Plan::from_field(if is_completed { plan } else { spelled })
    }

    pub(super) fn defined_once(&self, name: &str) -> Result<Symbol, Refusal> {
        planner::symbol_named(self.snapshot, name).map_err(|refusal| match refusal.code {
            Code::SymbolNotFound => {
                let like = definitions(self.snapshot, name, Breadth::PartialIfNone);
                let like = like.map(|like| format!("; there is {like}")).unwrap_or_default();
                Refusal { message: format!("no one definition of `{name}` was found{like}"), ..refusal }
            }
            _ => refusal,
        })
    }

    /// Adds what a step may have meant, if its file or its symbol was not found.
    pub(super) fn suggest(&self, plan: &Plan, refusal: &mut Refusal) {
        let step = plan.instructions.iter().find(|step| refusal.step.as_ref() == Some(&step.id));
        let Some(step) = step.filter(|_| matches!(refusal.code, Code::FileNotFound | Code::SymbolNotFound))
        else {
            return;
        };
        let (file, fields) = (step.action.subject_file().unwrap_or_default(), json!(step));
        // After other steps, the project as it is may mislead.
        let is_first = plan
            .instructions
            .iter()
            .take_while(|other| other.id != step.id)
            .all(|other| !json!(other).to_string().contains(file));
        let elsewhere = || self.elsewhere(subject(&fields)?.1, file);
        let like_path = || {
            let is_missing = self.snapshot.project_path(file).is_ok_and(|path| !self.snapshot.is_file(&path));
            is_missing.then(|| Paths::of(self.snapshot).suggestion(file)).filter(|text| !text.is_empty())
        };
        if is_first || refusal.code == Code::FileNotFound {
            refusal.message += &like_path().or_else(elsewhere).unwrap_or_default();
        }
    }

    /// As the end of a sentence about a name that was not found in `file`.
    pub(super) fn elsewhere(&self, name: &str, file: &str) -> Option<String> {
        let like = definitions(self.snapshot, name, Breadth::Exact).filter(|like| !like.contains(file))?;
        Some(format!("; there is {like}"))
    }

    /// The earlier steps are run only if they may have made, renamed or moved it.
    fn file_after(&self, earlier: &[Value], name: &str) -> Result<String, Refusal> {
        let (said, now) = (json!(earlier).to_string(), self.defined_once(name));
        let is_moved = |symbol: &Symbol| {
            earlier
                .iter()
                .filter_map(|step| step["source_file"].as_str())
                .any(|source| symbol.file.starts_with(source))
        };
        if !name.split('.').any(|word| mentions(&said, word)) && !now.as_ref().is_ok_and(is_moved) {
            return now.map(|symbol| symbol.file);
        }
        let outcome = self.engine.run(
            self.snapshot,
            &Plan::from_value(json!({"instructions": earlier}))?,
            Uncertain::Skip,
        );
        if let Some(refusal) = outcome.refusal {
            // They may need the later steps, as for a name that those bind.
            return now.map(|symbol| symbol.file).map_err(|_| refusal);
        }
        let mut files: Files = outcome
            .updates
            .iter()
            .filter_map(|update| Some((update.before.as_ref()?.path.clone(), None)))
            .collect();
        files.extend(
            outcome
                .updates
                .into_iter()
                .filter_map(|update| update.after)
                .map(|source| (source.path.clone(), Some(source))),
        );
        Ok(self.on(&self.snapshot.with_saved(files)).defined_once(name)?.file)
    }
}

/// The field for the file that a step starts from, and the name of the definition there.
fn subject(step: &Value) -> Option<(&'static str, &str)> {
    let lesson = Lesson::named(step["action"].as_str()?).ok()?;
    let name =
        lesson.notes.subject.iter().find_map(|field| step[field].as_str().or(step[field][0].as_str()))?;
    Some((if lesson.has_field("source_file") { "source_file" } else { "target_file" }, name))
}

fn definitions(snapshot: &Snapshot, name: &str, breadth: Breadth) -> Option<String> {
    let found = listing::find(snapshot, name, None, breadth).ok().filter(|found| !found.is_empty())?;
    let found =
        found.iter().take(MOST_SUGGESTED).map(|entry| format!("`{}` in {}", entry.name, entry.source.path));
    Some(found.collect::<Vec<_>>().join(", "))
}
