//! Changes random signatures with random calls, and compares what CPython does before and after.
//!
//! The calls mix keywords, unpacking, effects and forwarding. `SIGNATURE_SEED=n` tries others.

use std::env;

use crate::support::{Project, run};

const CASES: usize = 40;
/// What a random change may rightly be refused for.
const REFUSALS: [&str; 3] = ["evaluation_order", "not_applicable", "uncertain_sites"];

#[test]
fn a_new_signature_keeps_behaviour() {
    let seed = env::var("SIGNATURE_SEED").unwrap_or_else(|_| "1".to_owned());
    let project = Project::new([("write.py", include_str!("generated_signatures.py"))]);
    let python = |arguments: &[&str]| {
        let run = run(project.command("python3").arg("-B").args(arguments), "");
        assert_eq!(run.status, Some(0), "{}", run.stderr);
        run.stdout
    };
    python(&["write.py", &seed, &CASES.to_string()]);
    let script = format!("for n in range({CASES}): print('case', n); __import__(f'case{{n}}')");
    let (before, files) = (python(&["-c", &script]), project.files());

    let mut applied = 0;
    for case in 0..CASES {
        let plan = String::from_utf8_lossy(&files[&format!("plan{case}.json")]);
        let report = project.apply(&plan, &["--write", "--json"]).json();
        match report["refusal"]["code"].as_str() {
            None => applied += 1,
            Some(code) => assert!(REFUSALS.contains(&code), "{plan}\n{:#}", report["refusal"]),
        }
    }
    let after = python(&["-c", &script]);
    for (was, is) in before.split("case").zip(after.split("case")) {
        assert_eq!(was, is);
    }
    assert!(applied * 2 > CASES, "only {applied} of {CASES} changes were made");
}
