//! The same properties in TypeScript, at random sites of generated functions. Each result must also pass
//! `tsc --strict`. All results are compiled and run together.

use std::ops::Range;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::generator::{Generated, WORLD};
use super::{NEW_NAME, setting};
use crate::fixtures::node;

#[test]
fn renaming_there_and_back_restores_the_bytes() {
    let histories = histories(
        |it| &it.bindings,
        |text, site| {
            let rename = |old, new| json!({"action": "rename_symbol", "old_name": old, "new_name": new});
            [rename(&text[site.clone()], NEW_NAME), rename(NEW_NAME, &text[site])]
        },
    );
    for (seed, versions) in histories {
        assert_eq!((versions.len(), versions.first()), (3, versions.last()), "generated program {seed}");
    }
}

#[test]
fn extracting_a_variable_and_inlining_it_keeps_behaviour() {
    keep_behaviour(&histories(
        |it| &it.expressions,
        |text, site| {
            let ((start_line, start_column), (end_line, end_column)) =
                (position(text, site.start), position(text, site.end));
            let extract = json!({
                "action": "extract_variable", "variable_name": NEW_NAME,
                "start_line": start_line, "start_column": start_column, "end_line": end_line, "end_column": end_column,
            });
            [extract, json!({"action": "inline_variable", "variable_name": NEW_NAME})]
        },
    ));
}

#[test]
fn extracting_a_function_and_inlining_it_keeps_behaviour() {
    keep_behaviour(&histories(
        |it| &it.statements,
        |text, site| {
            let (start_line, end_line) = (position(text, site.start).0, position(text, site.end).0);
            let extract = json!({"action": "extract_function", "function_name": NEW_NAME, "start_line": start_line, "end_line": end_line});
            [extract, json!({"action": "inline_function", "function_name": NEW_NAME})]
        },
    ));
}

#[test]
fn inlining_a_variable_keeps_behaviour() {
    let histories = histories(
        |it| &it.bindings,
        |text, site| [json!({"action": "inline_variable", "variable_name": text[site]})],
    );
    assert!(histories.iter().any(|it| it.1.len() == 2));
    compare(&histories);
}

/// For each seed, a program and its text after each step up to the first that is refused.
fn histories<const STEPS: usize>(
    sites: impl Fn(&Generated) -> &Vec<Range<usize>> + Sync,
    steps: impl Fn(&str, Range<usize>) -> [Value; STEPS] + Sync,
) -> Vec<(u64, Vec<String>)> {
    let (seed, count) = (setting("PROPERTY_SEED", 1), setting("PROPERTY_SITES", 30));
    let history = |seed| {
        let mut program = Generated::new(seed);
        let index = program.below(sites(&program).len().max(1));
        let site = sites(&program).get(index)?.clone();
        let project = node::project(&vec![
            ("world.ts".to_owned(), WORLD.to_owned()),
            ("host.ts".to_owned(), program.text.clone()),
        ]);
        let mut versions = vec![program.text.clone()];
        for mut step in steps(&program.text, site) {
            (step["id"], step["target_file"]) = (json!("step"), json!("host.ts"));
            let report =
                project.apply(&json!({ "instructions": [step] }).to_string(), &["--write", "--json"]).json();
            if let Some(message) = report["refusal"]["message"].as_str() {
                let is_fault = message.contains("please report") || message.starts_with("after this step");
                assert!(!is_fault, "generated program {seed}, {step}: {message}\n{}", versions.join("\n"));
                break;
            }
            versions.push(String::from_utf8_lossy(&project.files()["host.ts"]).into_owned());
        }
        Some((seed, versions))
    };
    (seed * count..(seed + 1) * count).into_par_iter().filter_map(history).collect()
}

/// At least half of the sites must get through both steps.
fn keep_behaviour(histories: &[(u64, Vec<String>)]) {
    let applied = histories.iter().filter(|it| it.1.len() == 3).count();
    println!("applied at {applied} of {} sites", histories.len());
    compare(histories);
    assert!(2 * applied >= histories.len(), "applied at only {applied} of {} sites", histories.len());
}

fn compare(histories: &[(u64, Vec<String>)]) {
    let (mut sources, mut main) =
        (vec![("world.ts".to_owned(), WORLD.to_owned())], "import { observe } from './world';\n".to_owned());
    for (seed, versions) in histories {
        for (index, text) in versions.iter().enumerate() {
            let name = format!("seed{seed}_step{index}");
            sources.push((format!("{name}.ts"), text.clone()));
            main += &format!("import {{ host as {name} }} from './{name}';\n");
            main += &format!(
                "if (observe({name}) !== observe(seed{seed}_step0)) console.log('{name}.ts behaves differently');\n"
            );
        }
    }
    sources.push(("main.ts".to_owned(), main));
    let (Ok(faults) | Err(faults)) = node::behaviours(&[sources]).remove(0);
    let mut changes = String::new();
    for (seed, versions) in histories {
        for (index, pair) in versions
            .windows(2)
            .enumerate()
            .filter(|it| faults.contains(&format!("seed{seed}_step{}.ts", it.0 + 1)))
            .take(1)
        {
            let diff = similar::TextDiff::from_lines(&pair[0], &pair[1]);
            changes +=
                &format!("\nseed {seed}, step {}:\n{}", index + 1, diff.unified_diff().context_radius(6));
        }
    }
    assert!(faults.is_empty(), "{faults}{changes}");
}

/// The generated text is ASCII.
fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..offset];
    (before.matches('\n').count() + 1, before.len() - before.rfind('\n').map_or(0, |it| it + 1))
}
