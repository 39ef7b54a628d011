//! A red plan is narrowed down to a step.

use super::*;

#[test]
fn the_step_that_breaks_a_test_is_named_with_the_layers_before_it() {
    let project = shop(&[("tests/test_other.py", "def test_other(): pass\n")]);
    let steps = json!([
        {"id": "name", "action": "rename_symbol", "target_file": "shop/cart.py", "old_name": "total.amount", "new_name": "due"},
        {"id": "swap", "action": "replace_call", "target_file": "shop/cart.py", "old_call": "sum", "new_call": "max", "depends_on": ["name"]},
        {"id": "last", "action": "rename_symbol", "target_file": "shop/cart.py", "old_name": "untested", "new_name": "loud", "depends_on": ["swap"]},
    ]);
    for flag in ["--layers", "--verify"] {
        let verification = planned(&project, steps.clone(), flag, "UNSAFE: assert 2 == 3");
        let (culprit, layers) = (&verification["culprit"], verification["layers"].as_array().unwrap());
        assert_eq!(culprit["step"], "swap");
        assert!(
            text(&culprit["diff"]).contains("-    due = sum(prices)\n+    due = max(prices)\n"),
            "{culprit:#}"
        );
        assert!(text(&culprit["failure"]).contains("tests/test_cart.py:5: assert 2 == 3"), "{culprit:#}");
        assert_eq!(layers.iter().map(|it| text(&it["status"])).collect::<Vec<_>>(), ["passed", "failed"]);
        assert!(text(&layers[0]["detail"]).starts_with("2 tests reach it"), "{layers:#?}");
    }
}

#[test]
fn a_call_before_its_import_is_checked_with_the_next_layer() {
    let steps = json!([
        {"id": "call", "action": "replace_call", "target_file": "shop/cart.py", "old_call": "sum", "new_call": "fsum"},
        {"id": "import", "action": "add_import", "target_file": "shop/cart.py", "module": "math", "name": "fsum", "depends_on": ["call"]},
    ]);
    let verification = planned(&shop(&[]), steps, "--layers", "SAFE");
    assert_eq!([0, 1].map(|it| text(&verification["layers"][it]["status"])), ["skipped", "passed"]);
}

#[test]
fn a_fault_that_a_later_step_mends_is_not_blamed_for_one_that_stays() {
    let project = shop(&[("ruff.toml", ""), ("mypy.ini", "[mypy]\n")]);
    let steps = json!([
        {"id": "import", "action": "add_import", "target_file": "shop/cart.py", "module": "math", "name": "fsum"},
        {"id": "call", "action": "replace_call", "target_file": "shop/cart.py", "old_call": "sum", "new_call": "fsum"},
    ]);
    assert_eq!(planned(&project, steps, "--verify", "UNSAFE: mypy")["culprit"]["step"], "call");
}
