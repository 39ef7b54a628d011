//! Keeps the examples of the manual true.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Files, Project, action_schemas, files_below, repository, run};

/// A fenced block of a page.
struct Block {
    /// The words after the opening fence.
    info: Vec<String>,
    text: String,
}

/// Each example is a `json` block with one instruction, then `python before PATH` blocks, then a
/// `python after PATH` block for each file that changes. A file that moves away needs none.
#[test]
fn every_example_of_a_refactoring_gives_the_result_shown() {
    let names = fs::read_dir(repository("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let pages = names.filter(|name| name.ends_with(".md")).map(|name| blocks(&format!("docs/{name}")));
    let is_shown = |example: &&[Block]| example[0].info == ["json"] && !files(example, "before").is_empty();
    let pages: Vec<_> = pages.collect();
    let examples: Vec<_> = pages
        .iter()
        .flat_map(|blocks| blocks.chunk_by(|_, next| next.info != ["json"]))
        .filter(is_shown)
        .collect();
    assert!(!examples.is_empty());
    for example in &examples {
        let step: Value = serde_json::from_str(&example[0].text).unwrap();
        let project = Project::new(files(example, "before"));
        let report =
            project.apply(&json!({ "instructions": [step] }).to_string(), &["--write", "--json"]).json();
        assert_eq!(report["status"], "applied", "{step}: {:#}", report["refusal"]);

        let mut expected = files(example, "before");
        for change in report["changes"].as_array().unwrap() {
            let gone = if change["kind"] == "deleted" { "path" } else { "from" };
            expected.remove(change[gone].as_str().unwrap_or_default());
        }
        expected.extend(files(example, "after"));
        assert_eq!(readable(project.files()), readable(expected), "{step}");
    }
}

#[test]
fn the_first_command_of_the_readme_prints_the_diff_shown() {
    let blocks = blocks("README.md");
    let command = blocks.iter().find_map(|block| block.text.strip_prefix("cargo run -q -- ")).unwrap();
    let diff = blocks.iter().find(|block| block.info == ["diff"]).unwrap();
    let arguments: Vec<_> = command.split_whitespace().collect();
    let run = run(shop().resect(&arguments).current_dir(repository("")), "");
    assert_eq!(run.stdout, diff.text, "{}", run.stderr);
}

#[test]
fn the_example_of_a_plan_applies() {
    let report = shop().apply(&blocks("docs/plans.md")[0].text, &["--json"]).json();
    let line = "+    with_tax = round(cart.subtotal() * 1.2, 2)\n";
    assert!(report["diff"].as_str().unwrap().contains(line), "{report:#}");
}

#[test]
fn the_table_of_actions_lists_the_fields_of_the_schema() {
    let page = fs::read_to_string(repository("docs/plans.md")).unwrap();
    let common = [
        "action",
        "id",
        "selection_text",
        "within",
        "accept",
        "depends_on",
        "reasoning",
        "include_sites",
        "exclude_sites",
        "accept",
    ];
    for schema in action_schemas() {
        let (properties, required) = (&schema["properties"], schema["required"].as_array().unwrap());
        let own = properties.as_object().unwrap().keys().filter(|name| !common.contains(&name.as_str()));
        let fields: Vec<_> = own
            .map(|name| format!("`{name}{}`", if required.contains(&json!(name)) { "" } else { "?" }))
            .collect();
        let row =
            format!("| `{}` | {} |", properties["action"]["const"].as_str().unwrap(), fields.join(", "));
        assert!(page.contains(&row), "docs/plans.md lacks {row}");
    }
}

#[test]
fn every_short_form_shown_changes_the_sample_project() {
    let files = ["fixtures/shop", "fixtures/shop_additions"].map(|folder| files_below(&repository(folder)));
    let (project, commands) = (
        Project::new(files.into_iter().flatten().collect::<Files>()),
        blocks("docs/command-line.md").remove(0).text,
    );
    assert_eq!(
        commands.lines().count(),
        action_schemas().len() - 1,
        "each action but `noop` has a short form"
    );
    let runs = commands.lines().map(|command| {
        (
            command,
            run(
                &mut project.resect(
                    &command.split(' ').skip(1).map(|word| word.trim_matches('\'')).collect::<Vec<_>>(),
                ),
                "",
            ),
        )
    });
    let failures: Vec<_> = runs.filter(|(_, run)| run.status != Some(0) || run.stdout.is_empty()).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

fn shop() -> Project {
    Project::new(files_below(&repository("fixtures/shop")))
}

fn files(example: &[Block], side: &str) -> Files {
    let file = |block: &Block| match &block.info[..] {
        [_, found, path] if found == side => Some((path.clone(), block.text.clone().into_bytes())),
        _ => None,
    };
    example.iter().filter_map(file).collect()
}

fn readable(files: Files) -> Vec<(String, String)> {
    files.into_iter().map(|(path, content)| (path, String::from_utf8(content).unwrap())).collect()
}

fn blocks(page: &str) -> Vec<Block> {
    let page = fs::read_to_string(repository(page)).unwrap();
    let block = |fenced: &str| {
        let (info, text) = fenced.split_once('\n').unwrap_or((fenced, ""));
        let text = text.split_terminator('\n').map(|line| format!("{line}\n")).collect();
        Block { info: info.split_whitespace().map(str::to_owned).collect(), text }
    };
    page.split("\n```").skip(1).step_by(2).map(block).collect()
}
