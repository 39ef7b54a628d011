//! The gates, with the real runners and checkers. Each verdict is reached with and without bubblewrap.

mod checkers;
pub(crate) mod children;
mod commands;
mod contracts;
mod differential;
mod diffs;
mod embedded;
mod environments;
mod layers;
mod python;
mod runners;
mod shadow;
pub(crate) mod typescript;

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::{Project, run, tool};

/// A file, a text in it, and what takes its place. With no such text, the file is created.
type Edit<'a> = (&'a str, &'a str, &'a str);

const CART: &str = "def total(prices: list[int], discount: int = 0) -> int:
    amount = sum(prices)
    if amount >= 100:
        amount -= discount
    return amount


def untested(text):
    return text.upper()
";

const TEST_CART: &str = "from shop.cart import total


def test_total():
    assert total([1, 2]) == 3


def test_discount():
    assert total([200], 5) == 195
";

/// An edit that the tests run, and that changes nothing.
const HARMLESS: Edit<'_> = ("shop/cart.py", "sum(prices)", "sum(list(prices))");
const HARMFUL: Edit<'_> = ("shop/cart.py", "amount -= discount", "amount += discount");

/// A tested Python project with pytest, coverage, ruff and mypy installed, and with `more` files.
pub(crate) fn shop(more: &[(&str, &str)]) -> Project {
    let own = [("shop/__init__.py", ""), ("shop/cart.py", CART), ("tests/test_cart.py", TEST_CART)];
    let project = Project::new(own.iter().chain(more).copied());
    symlink(tool("python"), project.root().join(".venv")).unwrap();
    project
}

/// Gives the project an environment of its own, in which nothing is installed but what `lines` of a `.pth` file add.
fn with_bare_environment(project: &Project, lines: &str) {
    fs::remove_file(project.root().join(".venv")).unwrap();
    assert_eq!(
        run(project.command("python3").args(["-m", "venv", "--without-pip", ".venv"]), "").status,
        Some(0)
    );
    let version = fs::read_dir(project.root().join(".venv/lib")).unwrap().next().unwrap().unwrap();
    fs::write(version.path().join("site-packages/more.pth"), lines).unwrap();
}

fn diff(project: &Project, edits: &[Edit<'_>]) -> String {
    let file = |edits: &[Edit<'_>]| {
        let path = edits[0].0;
        let text = fs::read_to_string(project.root().join(path)).unwrap_or_default();
        let from = if text.is_empty() { "/dev/null".to_owned() } else { format!("a/{path}") };
        let changed = edits.iter().fold(text.clone(), |text, (_, old, new)| {
            assert!(text.contains(old), "{path} lacks {old}");
            text.replacen(old, new, 1)
        });
        let to = if changed.is_empty() { "/dev/null".to_owned() } else { format!("b/{path}") };
        similar::TextDiff::from_lines(&text, &changed).unified_diff().header(&from, &to).to_string()
    };
    edits.chunk_by(|a, b| a.0 == b.0).map(file).collect()
}

/// The verification of one run, which must leave the project as it was, and no shadow.
#[track_caller]
fn once(project: &Project, arguments: &[&str], input: &str, variables: &[(&str, &str)]) -> Value {
    let before = project.files();
    let run = run(project.resect(arguments).arg("--json").envs(variables.iter().copied()), input);
    assert!(project.files() == before, "the project has changed");
    assert_eq!(fs::read_dir(project.scratch()).unwrap().count(), 0, "a shadow is left");
    let mut report = run.json();
    let verification = if report["verdict"].is_null() { report["verification"].take() } else { report };
    assert!(verification["verdict"].is_string(), "{run:#?}");
    assert_eq!(run.status, Some(i32::from(verification["verdict"] == "UNSAFE")), "{run:#?}");
    verification
}

/// `expected` is the verdict, and after a colon a part of the reason.
#[track_caller]
fn expect(project: &Project, arguments: &[&str], input: &str, expected: &str) -> Value {
    let unconfined = once(project, &[arguments, &["--no-confine"]].concat(), input, &[]);
    let confined = once(project, arguments, input, &[]);
    assert_eq!(unconfined["confined"], false);
    assert!(confined["confined"] == true || confined["tool_seconds"] == 0.0, "bubblewrap does not work here");
    assert_verdict(&unconfined, expected);
    assert_verdict(&confined, expected);
    confined
}

#[track_caller]
fn assert_verdict(verification: &Value, expected: &str) {
    let (verdict, reason) = expected.split_once(": ").unwrap_or((expected, ""));
    assert!(
        verification["verdict"] == verdict && text(&verification["reason"]).contains(reason),
        "expected {expected}: {verification:#}"
    );
}

#[track_caller]
fn edited(project: &Project, edits: &[Edit<'_>], flags: &[&str], expected: &str) -> Value {
    expect(project, &[&["verify-diff", "-"], flags].concat(), &diff(project, edits), expected)
}

/// Like [`edited`], with bubblewrap alone.
#[track_caller]
fn judged(project: &Project, edits: &[Edit<'_>], flags: &[&str], expected: &str) -> Value {
    let verification = once(project, &[&["verify-diff", "-"], flags].concat(), &diff(project, edits), &[]);
    assert_verdict(&verification, expected);
    verification
}

/// A project with the packages of one of the folders of tools.
fn with_packages(tools: &str, files: &[(&str, &str)]) -> Project {
    let (project, place) = (
        Project::new(files.iter().copied()),
        if tools.ends_with("node_modules") { "node_modules" } else { ".venv" },
    );
    symlink(tool(tools), project.root().join(place)).unwrap();
    project
}

/// `words` is a short command.
#[track_caller]
fn refactored(project: &Project, words: &str, expected: &str) -> Value {
    expect(project, &words.split(' ').chain(["--verify"]).collect::<Vec<_>>(), "", expected)
}

#[track_caller]
fn planned(project: &Project, steps: Value, flag: &str, expected: &str) -> Value {
    expect(project, &["apply", "-", flag], &json!({"instructions": steps}).to_string(), expected)
}

#[track_caller]
fn gate<'a>(verification: &'a Value, name: &str) -> &'a Value {
    verification["gates"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == name)
        .unwrap_or_else(|| panic!("{verification:#}"))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
