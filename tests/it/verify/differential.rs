//! Changed functions, called before and after.

use super::typescript::with_vitest;
use super::*;

/// No tests are run, to save time.
const FLAGS: [&str; 3] = ["--differential", "--test-cmd", "true"];

const PYTHON: &str = r#"import os, random, time
from dataclasses import dataclass

@dataclass
class Box:
    size: int

    def grow(self, by: int) -> None:
        self.size += by

def greet(name: str) -> None:
    print("hello", name)

def check(items: list[str]):
    if len(items) > 4:
        raise ValueError("too many")

def secret(word):
    return hash(word) == hash("sesame"[::-1])

def count(limit: int):
    while limit > 0:
        limit -= 1

def wipe(name: str):
    os.remove("rates.json")

def now() -> float:
    return time.time() + 1
"#;

const TYPESCRIPT: &str = r#"import { rmSync } from "node:fs";

class Box {
  constructor(public size: number) {}
  grow(by: number): void {
    this.size += by;
  }
}
const greet = (name: string) => console.log("hello", name);
async function check(items: string[]) {
  if (items.length > 4) throw new Error("too many");
}
function wipe(name: string) {
  rmSync("package.json");
}
function now() {
  return performance.now() + 1;
}
"#;

/// Each entry as its function's name and the given fields.
fn entries(list: &Value, fields: &[&str]) -> Vec<String> {
    let entry = |it: &Value| {
        ["function"].iter().chain(fields).map(|field| text(&it[field])).collect::<Vec<_>>().join(" | ")
    };
    list.as_array().unwrap().iter().map(entry).collect()
}

fn replaced(text: &str, swaps: &[(&str, &str)]) -> String {
    swaps.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new))
}

#[test]
fn a_boundary_that_the_tests_miss_is_found() {
    let (project, edit) = (shop(&[]), ("shop/cart.py", ">= 100", "> 100"));
    assert_eq!(gate(&edited(&project, &[edit], &[], "SAFE"), "differential")["status"], "skipped");
    edited(&project, &[edit], &["--differential"], "UNSAFE: differential: total([100]");
    edited(
        &with_vitest(&[]),
        &[("src/cart.ts", ">= 100", "> 100")],
        &["--differential"],
        "UNSAFE: differential: total([{ price: 100 }]",
    );
}

#[test]
fn python_results_output_exceptions_and_arguments_are_compared() {
    let project = shop(&[
        ("lib.py", PYTHON),
        ("rates.json", "[]"),
        ("tests/test_lib.py", "import lib\n\nlib.secret('emases')\n"),
    ]);
    let swaps = [
        ("+= by", "-= by"),
        ("hello", "hi"),
        ("> 4", "> 5"),
        ("hash(word) ==", "False and"),
        ("limit -= 1", "limit -= 0"),
        ("os.remove", "os.unlink"),
        ("+ 1", "+ 2"),
    ];
    let verification =
        edited(&project, &[("lib.py", PYTHON, &replaced(PYTHON, &swaps))], &FLAGS, "UNSAFE: differential");
    let found = entries(&verification["differences"], &["after"]);
    let expected = [
        "Box.grow | None, leaving its arguments as [Box(size=0), 1]",
        "greet | None, printing 'hi \\n'",
        "check | None",
        "secret | False",
        "count | no result in time",
    ];
    assert_eq!(found, expected);
    assert_eq!(verification["differences"][2]["before"], "the exception ValueError('too many')");
    let skipped =
        ["wipe | it does IO (os.remove)", "now | it does not do the same twice, even without the change"];
    assert_eq!(entries(&verification["not_compared"], &["reason"]), skipped);
}

#[test]
fn typescript_results_output_exceptions_and_arguments_are_compared() {
    let project = with_vitest(&[("lib.ts", TYPESCRIPT)]);
    let swaps =
        [("+= by", "-= by"), ("hello", "hi"), ("> 4", "> 5"), ("package.json", "lib.ts"), ("+ 1", "+ 2")];
    let verification = edited(
        &project,
        &[("lib.ts", TYPESCRIPT, &replaced(TYPESCRIPT, &swaps))],
        &FLAGS,
        "UNSAFE: differential",
    );
    let expected = [
        "Box.grow | undefined, leaving its arguments as [Box{size: 0}, 1]",
        "greet | undefined, printing \"hi \\n\"",
        "check | a promise of undefined",
    ];
    assert_eq!(entries(&verification["differences"], &["after"]), expected);
    let skipped =
        ["wipe | it does IO (fs.rmSync)", "now | it does not do the same twice, even without the change"];
    assert_eq!(entries(&verification["not_compared"], &["reason"]), skipped);
}

#[test]
fn names_and_the_order_of_arguments_are_mapped_through_the_plan() {
    let project =
        shop(&[("lib.py", PYTHON), ("less.py", "def less(a: int, b: int) -> int:\n    return a - b\n")]);
    let parameters = json!([{"name": "b"}, {"name": "c", "value": "0"}, {"name": "a"}]);
    let steps = json!([
        {"id": "a", "action": "change_signature", "target_file": "less.py", "function_name": "less", "parameters": parameters},
        {"id": "b", "action": "rename_symbol", "target_file": "lib.py", "old_name": "Box.size", "new_name": "width"},
    ]);
    let verification = planned(&project, steps, "--test-cmd=true", "UNPROVEN");
    assert!(
        text(&gate(&verification, "differential")["detail"]).starts_with("no difference in 2 functions"),
        "{verification:#}"
    );
}

#[test]
fn it_is_off_by_a_flag_and_for_a_step_that_is_meant_to_change_behaviour() {
    let project = shop(&[]);
    for (words, cause) in [
        ("rename shop/cart.py total.amount due --no-differential", "turned off"),
        ("replace-call shop/cart.py sum max", "meant to change"),
    ] {
        let verification = refactored(&project, &format!("{words} --test-cmd true"), "UNPROVEN");
        assert!(text(&gate(&verification, "differential")["detail"]).contains(cause), "{verification:#}");
    }
}
