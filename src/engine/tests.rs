//! The work of a step grows as its job does, and ends when it is cancelled. Work is counted, never timed.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Engine, STACK_BYTES};
use crate::analysis::interrupt::CHECKS;
use crate::plan::Action;
use crate::report::Code;
use crate::workspace::{Cancel, Workspace};

/// The files of a project, and a step in it.
type Job = (Vec<(String, String)>, Value);

fn repeated(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn many_locals(count: usize) -> Job {
    let body =
        repeated(count, |n| format!("    v{n} = start + {n}\n    if v{n} > 3:\n        out.append(v{n})\n"));
    let step = json!({"action": "extract_function", "target_file": "a.py", "function_name": "part", "start_line": 2, "end_line": 1 + 3 * count / 2});
    (vec![("a.py".to_owned(), format!("def fill(start, out):\n{body}    return out\n"))], step)
}

fn many_calls(count: usize) -> Job {
    let callee = "function mix(x: number, y: number) {\n  const z = x * 2;\n  return z + y;\n}\n";
    let calls = repeated(count, |n| format!("  console.log(mix(size, {n}));\n"));
    let step = json!({"action": "inline_function", "target_file": "a.ts", "function_name": "mix"});
    (vec![("a.ts".to_owned(), format!("{callee}export function show(size: number) {{\n{calls}}}\n"))], step)
}

fn large_cycle(count: usize) -> Job {
    let imports = repeated(count, |n| format!("import {{ f{n} }} from \"./m{n}\";\n"));
    let hub = format!(
        "{imports}export class Hub {{\n  run() {{ return [{}]; }}\n}}\n",
        repeated(count, |n| format!("f{n}, "))
    );
    let user = |n| {
        format!("import {{ Hub }} from \"./hub\";\nexport function f{n}(): unknown {{ return new Hub(); }}\n")
    };
    let files = (0..count).map(|n| (format!("m{n}.ts"), user(n))).chain([("hub.ts".to_owned(), hub)]);
    (
        files.collect(),
        json!({"action": "move_symbol", "source_file": "hub.ts", "symbol_name": "Hub", "target_file": "core.ts"}),
    )
}

/// Why the atom refuses, and how many checks for cancellation it passes.
fn attempt((files, step): Job, cancel: Cancel) -> (Option<Code>, usize) {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(path, text)| std::fs::write(folder.path().join(path), text).unwrap());
    let snapshot = Workspace::new(folder.path(), None, false).unwrap().snapshot(cancel);
    let action: Action = serde_json::from_value(step).unwrap();
    let work =
        move || (Engine::default().objection(&snapshot, action).map(|refusal| refusal.code), CHECKS.get());
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).unwrap().join().unwrap()
}

const JOBS: [fn(usize) -> Job; 3] = [many_locals, many_calls, large_cycle];

#[test]
fn four_times_the_job_takes_about_four_times_the_work() {
    for job in JOBS {
        let [small, large] = [10, 40].map(|size| attempt(job(size), Cancel::default()));
        assert_eq!((small.0, large.0), (None, None));
        assert!(small.1 < large.1 && large.1 <= 6 * small.1, "{}: {small:?}, then {large:?}", job(2).1);
    }
}

#[test]
fn a_cancelled_atom_stops_at_once() {
    let cancel = Cancel::default();
    cancel.cancel();
    for job in JOBS {
        let (refusal, checks) = attempt(job(10), cancel.clone());
        assert!(refusal == Some(Code::Cancelled) && checks <= 1, "{}: {refusal:?} after {checks}", job(2).1);
    }
}
