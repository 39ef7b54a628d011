//! The benchmark of intents tells a right answer from a wrong one.

use super::*;

#[test]
fn a_model_that_knows_all_but_two_answers_gets_all_but_two_right() {
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(repository("fixtures/intents/intents.json")).unwrap()).unwrap();
    let reply = |case: &Value| {
        let steps = case["steps"].as_array().cloned().unwrap_or_default();
        Reply::ollama(json!({"instructions": steps, "question": "Which?"}))
    };
    let model =
        Server::new([&cases[1], &cases[29]].into_iter().chain(&cases[2..]).map(reply).collect::<Vec<_>>());
    let (project, script) = (sample(), repository("scripts/benchmarks/bench_intents.py"));
    let run = run(
        project.command("python3").arg(script).args([env!("CARGO_BIN_EXE_resect"), "--base-url", &model.url]),
        "",
    );
    assert!(run.stdout.ends_with("28 right, 1 another change, 1 no change\n"), "{run:#?}");
}
