//! Properties that hold at any site, tried at random sites of the fixtures' programs and of generated ones.
//!
//! An atom may refuse a site. What it accepts must pass the guards, compile, and print what was printed before.
//! `PROPERTY_SEED=n` picks other sites, and `PROPERTY_SITES=n` more of them.

mod generator;
mod sites;
mod typescript;

use std::env;

use rayon::prelude::*;
use serde_json::{Value, json};

use self::sites::Site;
use crate::fixtures::behaviour;
use crate::support::{Files, Project};

const NEW_NAME: &str = "freshly_named";

#[test]
fn renaming_there_and_back_restores_the_bytes() {
    holds_at("binding", |trial, site| {
        let rename = |old: &str, new: &str| {
            json!({
                "action": "rename_symbol", "old_name": old, "new_name": new,
                "line": site.start.0, "column": site.start.1,
            })
        };
        if !trial.apply(rename(&site.name, NEW_NAME))? || !trial.apply(rename(NEW_NAME, &site.name))? {
            return Ok(false);
        }
        (trial.project.files() == trial.original).then_some(true).ok_or_else(|| "the bytes differ".to_owned())
    });
}

#[test]
fn extracting_a_variable_and_inlining_it_keeps_behaviour() {
    holds_at("expression", |trial, Site { start, end, .. }| {
        let extract = json!({
            "action": "extract_variable", "variable_name": NEW_NAME,
            "start_line": start.0, "start_column": start.1, "end_line": end.0, "end_column": end.1,
        });
        Ok(trial.apply(extract)?
            && trial.apply(json!({"action": "inline_variable", "variable_name": NEW_NAME}))?)
    });
}

#[test]
fn extracting_a_function_and_inlining_it_keeps_behaviour() {
    holds_at("statements", |trial, Site { start, end, .. }| {
        let extract = json!({
            "action": "extract_function", "function_name": NEW_NAME, "start_line": start.0, "end_line": end.0,
        });
        Ok(trial.apply(extract)?
            && trial.apply(json!({"action": "inline_function", "function_name": NEW_NAME}))?)
    });
}

/// `property` answers whether all its steps were applied. In each family of programs, at least half of the
/// sites must get that far.
fn holds_at(kind: &str, property: impl Fn(&Trial, &Site) -> Result<bool, String> + Sync) {
    let (seed, count) = (setting("PROPERTY_SEED", 1), setting("PROPERTY_SITES", 30));
    let mut faults = Vec::new();
    for (family, programs) in [("fixtures", sites::fixtures()), ("generated", sites::generated(seed, count))]
    {
        let sites = sites::sample(&programs, kind, seed, count);
        let verdict = |site: &Site| {
            let (name, files) = &programs[site.program];
            let trial = Trial::new(files, &site.file)?;
            Some(
                property(&trial, site)
                    .map_err(|fault| format!("{name}, {site:?}: {fault}\n{}", trial.diff())),
            )
        };
        let verdicts: Vec<_> = sites.par_iter().filter_map(verdict).collect();
        let applied = verdicts.iter().filter(|it| **it == Ok(true)).count();
        println!("{kind} in {family}: applied at {applied} of {count} sites");
        faults.extend(verdicts.into_iter().filter_map(Result::err));
        if 2 * applied < sites.len() || sites.len() as u64 != count {
            faults.push(format!("{family}: applied at only {applied} of {count} sites"));
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n\n"));
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |it| it.parse().unwrap())
}

/// A copy of a program, in which one file is refactored.
struct Trial {
    project: Project,
    file: String,
    original: Files,
    output: String,
}

impl Trial {
    /// `None` for a program that does not run, as some that are there to be refused.
    fn new(files: &[(String, String)], file: &str) -> Option<Self> {
        let project = Project::new(files.iter().cloned());
        let output = behaviour(&project, []).ok()?;
        Some(Self { original: project.files(), project, file: file.to_owned(), output })
    }

    /// Whether the atom accepted the step.
    fn apply(&self, mut step: Value) -> Result<bool, String> {
        (step["id"], step["target_file"]) = (json!("step"), json!(self.file));
        let report =
            self.project.apply(&json!({ "instructions": [step] }).to_string(), &["--write", "--json"]).json();
        let (action, refusal) = (&step["action"], &report["refusal"]);
        if let Some(message) = refusal["message"].as_str() {
            let is_fault = refusal["code"] == "internal" || message.starts_with("after this step");
            return if is_fault { Err(format!("{action}: {refusal}")) } else { Ok(false) };
        }
        let changed = report["changes"].as_array().into_iter().flatten();
        let changed: Vec<_> = changed.filter_map(|it| Some(it["path"].as_str()?.to_owned())).collect();
        match behaviour(&self.project, &changed) {
            Ok(output) if output == self.output => Ok(true),
            Ok(_) => Err(format!("after {action}, the program prints something else")),
            Err(error) => Err(format!("after {action}, the program fails:\n{error}")),
        }
    }

    fn diff(&self) -> String {
        let now = self.project.files();
        let diffs = self.original.iter().map(|(path, old)| {
            let [old, new] = [old, &now[path]].map(|it| String::from_utf8_lossy(it));
            let diff = similar::TextDiff::from_lines(&*old, &*new);
            diff.unified_diff().context_radius(30).header(path, path).to_string()
        });
        diffs.collect()
    }
}
