//! The whole loop against a real Ollama. The model is tiny, so this shows the protocol and not its judgement.

use super::*;
use crate::verify::shop;

#[test]
#[ignore = "downloads a model; run `scripts/with-ollama scripts/test --test it ollama -- --ignored`"]
fn a_real_model_writes_plans_that_are_tried_and_only_a_verified_one_lands() {
    let [url, model] =
        ["RESECT_BASE_URL", "RESECT_MODEL"].map(|it| std::env::var(it).expect("scripts/with-ollama sets it"));
    let project = shop(&[]).committed();
    let mut command =
        project.resect(&["refactor", "the function total in shop/cart.py should be called due", "--json"]);
    let report = run(command.args(["--base-url", &url, "--model", &model, "--max-attempts", "2"]), "").json();
    assert!(report["planning"]["plan"]["instructions"][0]["action"].is_string(), "{report:#}");
    assert_eq!(
        report["commit"].is_string(),
        report["status"] == "applied" && report["verification"].is_object(),
        "{report:#}"
    );
    assert_eq!(project.git(&["status", "--short"]), "");
}
