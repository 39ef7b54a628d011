//! A plan gives the same report however many workers run it.

use serde_json::{Value, json};

use crate::support::{Project, run};

const MODULE: &str = "\
def area(width, height):
    product = (width, height)
    return product


def report(shape):
    print(area(2, 3), shape.size)
";

fn rename(file: &str, old: &str, new: &str) -> Value {
    json!({"action": "rename_symbol", "target_file": file, "old_name": old, "new_name": new})
}

/// The report, and the steps whose early run was used and was thrown away.
#[track_caller]
fn same_report(files: &[(&str, &str)], mut steps: Vec<Value>) -> (Value, Vec<usize>, Vec<usize>) {
    let (project, count) = (Project::new(files.iter().copied()), steps.len());
    steps.iter_mut().enumerate().for_each(|(index, step)| step["id"] = json!(format!("s{index}")));
    let plan = json!({ "instructions": steps }).to_string();
    let [alone, together] = ["1", "4"].map(|workers| {
        let mut command = project.resect(&["apply", "-", "--json"]);
        run(command.env("RESECT_MAX_WORKERS", workers).env("RESECT_LOG", "debug"), &plan)
    });
    assert_eq!((alone.status, &alone.stdout), (together.status, &together.stdout));
    assert!(!alone.stderr.contains("ran ahead"));
    let [used, discarded] = [true, false].map(|holds| {
        (0..count).filter(|it| together.stderr.contains(&format!("step=\"s{it}\" holds={holds}"))).collect()
    });
    (alone.json(), used, discarded)
}

#[test]
fn steps_in_different_files_run_together() {
    let files = ["a.py", "b.py", "c.py", "d.py"].map(|path| (path, MODULE));
    let steps = files.iter().flat_map(|(path, _)| {
        [
            json!({"action": "inline_variable", "target_file": path, "variable_name": "product"}),
            json!({
                "action": "extract_variable", "target_file": path, "variable_name": "size",
                "start_line": 7, "start_column": 10, "end_line": 7, "end_column": 20,
            }),
        ]
    });
    let (report, used, _) = same_report(&files, steps.collect());
    assert_eq!(report["diff"].as_str().unwrap().matches("+    size = area(2, 3)").count(), 4, "{report:#}");
    assert!([0, 2, 4, 6].iter().all(|it| used.contains(it)), "{used:?}");
}

#[test]
fn a_step_runs_again_if_a_file_that_it_read_has_changed() {
    let files =
        [("a.py", "def f(): pass\n"), ("b.py", "def g(): pass\n"), ("c.py", "import a, b\na.f(), b.g()\n")];
    let (report, used, discarded) =
        same_report(&files, vec![rename("a.py", "f", "f2"), rename("b.py", "g", "g2")]);
    assert!(report["diff"].as_str().unwrap().contains("+a.f2(), b.g2()"), "{report:#}");
    assert_eq!((used, discarded), (vec![0], vec![1]));
}

#[test]
fn a_step_runs_again_if_another_file_now_mentions_what_it_searched_for() {
    let files = [("a.py", "x = 1\n"), ("b.py", "def g(): pass\n")];
    let import = json!({"action": "add_import", "target_file": "a.py", "module": "b", "name": "g"});
    let (report, _, discarded) = same_report(&files, vec![import, rename("b.py", "g", "g2")]);
    assert!(report["diff"].as_str().unwrap().contains("+from b import g2"), "{report:#}");
    assert_eq!(discarded, [1]);
}

#[test]
fn a_refusal_that_an_earlier_step_removes_does_not_count() {
    let files = [("a.py", "def f(): pass\nf()\n"), ("b.py", "x = 1\n")];
    let moving = json!({"action": "move_file", "source_file": "a.py", "target_file": "c.py"});
    let steps = vec![rename("b.py", "x", "y"), rename("a.py", "f", "g"), moving, rename("c.py", "g", "h")];
    assert!(same_report(&files, steps).0["diff"].as_str().unwrap().contains("+def h()"));

    let moving =
        json!({"action": "move_symbol", "source_file": "a.py", "target_file": "b.py", "symbol_name": "f"});
    let (report, _, discarded) = same_report(&files, vec![moving, rename("./b.py", "f", "g")]);
    assert_eq!((&report["status"], discarded), (&json!("applied"), vec![1]));
}

#[test]
fn the_first_refusal_in_the_order_of_the_plan_is_reported() {
    let files = ["a.py", "b.py", "c.py"].map(|path| (path, MODULE));
    let steps = vec![
        rename("a.py", "product", "p"),
        rename("b.py", "product", "width"),
        rename("c.py", "absent", "p"),
    ];
    let (report, ..) = same_report(&files, steps);
    assert_eq!([&report["refusal"]["step"], &report["refusal"]["code"]], ["s1", "name_collision"]);
}

#[test]
fn a_debt_outlives_the_steps_beside_it() {
    let files = [("a.py", "import os\nprint(os)\n"), ("b.py", MODULE)];
    let removal = json!({"action": "remove_import", "target_file": "a.py", "module": "os"});
    let (report, ..) = same_report(&files, vec![removal, rename("b.py", "product", "p")]);
    assert_eq!([&report["refusal"]["step"], &report["refusal"]["code"]], ["s0", "unbound_name"]);
}
