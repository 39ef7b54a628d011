//! Extracts random statements from random functions, and compares what CPython does before and after.
//!
//! The functions mix jumps, handlers, closures and unbound variables. `EXTRACTION_SEED=n` tries others.

use std::env;

use serde_json::{Value, json};

use crate::support::{Project, run};

const FUNCTIONS_PER_FILE: usize = 6;
const FILES: usize = 20;
const HEADER: &str = "from world import flip, keep, note, poke, suppress";

/// `flip` steers the branches, `note` records a value and may raise, `poke` runs the closures that were kept.
const WORLD: &str = "
import importlib, random
from contextlib import suppress

chance, trace, kept = random.Random(), [], []

def flip():
    return chance.random() < 0.5

def note(value):
    trace.append(value)
    if chance.random() < 0.12:
        raise ValueError
    return chance.randrange(100)

def keep(closure):
    kept.append(closure)

def poke():
    for closure in kept:
        with suppress(NameError):
            trace.append(closure())

def drive(generator):
    try:
        while True:
            trace.append(next(generator))
    except StopIteration as stop:
        return stop.value

def try_all(files):
    for file in range(files):
        for name, function in vars(importlib.import_module(f'file{file}')).items():
            for seed in range(40 * name.startswith('host')):
                chance.seed(seed)
                del trace[:], kept[:]
                try:
                    result = function(1)
                    trace.append(drive(result) if hasattr(result, 'send') else result)
                    poke()
                except NameError:
                    trace.append('unbound')
                except ValueError:
                    trace.append('raised')
                    poke()
                print(file, name, seed, trace)
";

#[test]
fn extraction_keeps_behaviour() {
    let seed = env::var("EXTRACTION_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut writer = Writer { state: seed, lines: Vec::new(), runs: Vec::new() };
    let project = Project::new([("world.py", WORLD)]);
    let mut steps = Vec::new();
    for file in 0..FILES {
        let path = format!("file{file}.py");
        writer.lines = vec![HEADER.to_owned()];
        for function in 0..FUNCTIONS_PER_FILE {
            steps.push(writer.function(&path, function));
        }
        project.write(&path, writer.lines.join("\n") + "\n");
    }
    let behaviour = || {
        let script = format!("import world; world.try_all({FILES})");
        let run = run(project.command("python3").args(["-B", "-c", &script]), "");
        assert_eq!(run.status, Some(0), "{}", run.stderr);
        run.stdout
    };

    let before = behaviour();
    let report = project.apply(&json!({ "instructions": steps }).to_string(), &["--write", "--json"]).json();
    let text_of = |path: &str| String::from_utf8_lossy(&project.files()[path]).into_owned();
    if let Some(path) = report["refusal"]["locations"][0]["path"].as_str() {
        panic!("{:#}\n{}", report["refusal"], text_of(path));
    }
    assert_eq!(report["status"], "applied", "{report:#}");
    let after = behaviour();
    if let Some((was, is)) = before.lines().zip(after.lines()).find(|(was, is)| was != is) {
        let file = was.split(' ').next().unwrap();
        panic!("was {was}\nis  {is}\n{}", text_of(&format!("file{file}.py")));
    }
    assert_eq!(after.lines().count(), FILES * FUNCTIONS_PER_FILE * 40);
}

/// A program around one random function, for other tests. Its `main.py` prints what that does.
pub(crate) fn program(seed: u64) -> Vec<(String, String)> {
    let mut writer = Writer { state: seed, lines: vec![HEADER.to_owned()], runs: Vec::new() };
    writer.function("file0.py", 0);
    let (function, main) = (writer.lines.join("\n") + "\n", "import world\nworld.try_all(1)\n");
    [("file0.py", &*function), ("world.py", WORLD), ("main.py", main)]
        .map(|it| (it.0.into(), it.1.into()))
        .into()
}

struct Writer {
    state: u64,
    lines: Vec<String>,
    /// The first and last line of each run of sibling statements in the function being written.
    runs: Vec<(usize, usize)>,
}

impl Writer {
    /// Writes a function, and returns a step that extracts a part of it.
    fn function(&mut self, path: &str, number: usize) -> Value {
        self.line(0, &format!("def host{number}(a):"));
        let start = ["b = c = 0", "b = c = 0", "b: int; c = 0"][self.below(3)];
        self.line(1, start);
        self.runs.clear();
        self.block(1, false);
        let last = self.variable();
        self.line(1, &format!("return note({last})"));
        let index = self.below(self.runs.len());
        let (start_line, end_line) = self.runs[index];
        json!({
            "id": format!("{path}:{number}"), "action": "extract_function", "target_file": path,
            "function_name": format!("part{number}"), "start_line": start_line, "end_line": end_line,
        })
    }

    fn block(&mut self, depth: usize, in_loop: bool) {
        let mut starts = Vec::new();
        for _ in 0..=self.below(if depth == 1 { 5 } else { 3 }) {
            starts.push(self.lines.len() + 1);
            if depth < 4 && self.below(5) < 2 {
                self.compound(depth, in_loop);
            } else {
                self.simple(depth, in_loop);
            }
            self.runs.extend(starts.iter().map(|&start| (start, self.lines.len())));
        }
    }

    fn simple(&mut self, depth: usize, in_loop: bool) {
        let (x, y) = (self.variable(), self.variable());
        let statement = match self.below(26) {
            0..=3 => format!("{x} = note({y})"),
            4..=6 => format!("{x} = {}", self.lines.len()),
            7..=9 => format!("note({x})"),
            10 => format!("{x} += 1"),
            11 => format!("flip() and ({x} := note(0))"),
            12 => format!("keep(lambda: {x})"),
            13 => "poke()".to_owned(),
            14 => format!("note(sum({x} for _ in range(flip())))"),
            15 => format!("if flip(): del {x}"),
            16 => format!("yield {x}"),
            17 => format!("if flip(): return {x}"),
            18 => format!("if flip(): return {}", ["", "7", "a, 1"][self.below(3)]),
            19 => format!("return {x}"),
            20 => {
                self.line(depth, "@keep");
                self.line(depth, "def bump():");
                return self.line(depth + 1, &format!("nonlocal {x}; {x} += 100"));
            }
            21 | 22 if in_loop => "if flip(): break".to_owned(),
            23 | 24 if in_loop => "if flip(): continue".to_owned(),
            25 if in_loop => "break".to_owned(),
            _ => format!("{x}, {y} = {y}, note(1)"),
        };
        self.line(depth, statement.trim_end());
    }

    fn compound(&mut self, depth: usize, in_loop: bool) {
        let each = format!("for {} in range(2 * flip()):", self.variable());
        let clauses: &[&str] = match self.below(9) {
            0 => &["if flip():"],
            1 => &["if flip():", "else:"],
            2 => &[&each],
            3 => &[&each, "else:"],
            4 => &["while flip():"],
            5 => &["try:", "except ValueError:"],
            6 => &["try:", "finally:"],
            7 => &["try:", "except (ValueError, NameError):", "else:", "finally:"],
            _ => &["with suppress(ValueError):"],
        };
        for clause in clauses {
            self.line(depth, clause);
            self.block(depth + 1, in_loop || clause.starts_with("for") || clause.starts_with("while"));
        }
    }

    fn line(&mut self, depth: usize, text: &str) {
        self.lines.push("    ".repeat(depth) + text);
    }

    fn variable(&mut self) -> &'static str {
        ["a", "b", "c"][self.below(3)]
    }

    fn below(&mut self, limit: usize) -> usize {
        self.state =
            self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % limit
    }
}
