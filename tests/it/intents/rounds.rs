//! What the model is told, and how often it may try.

use super::*;
use crate::verify::shop;

fn refactor(project: &Project, intent: &str, model: &Server, flags: &[&str]) -> Run {
    run(
        project
            .resect(&["refactor", intent, "--json", "--no-differential", "--base-url", &model.url])
            .args(flags),
        "",
    )
}

#[test]
fn the_prompt_keeps_to_its_budget_and_holds_what_matters() {
    let project = sample();
    for module in 0..300 {
        project.write(
            &format!("a/m{module}.py"),
            (0..20).map(|it| format!("def step_{it}(value): ...\n")).collect::<String>(),
        );
    }
    project.write("z/late.ts", "export function cartTotal(prices: number[]) {\n  return 1;\n}\n");
    let model = Server::new([Reply::ollama(good_plan())]);
    ask(
        &project,
        &model.url,
        &["--files", "shop/checkout.py:12", "shop/legacy.py", "--context", "Prices are net."],
    );
    let said = model.requests()[0].said().to_owned();
    assert!(said.len() < 15_500, "{}", said.len());
    for part in [
        "selected `invoice = Invoice(total=round(cart.total() * 1.2, 2))` in shop/checkout.py, line 12",
        "12|    invoice = Invoice(",
        "10|        return \"rail\"",
        "shop/cart.py\n  5-9: class Cart:",
        "z/late.ts\n  1-3: function cartTotal(prices: number[])",
        "Prices are net.",
    ] {
        assert!(said.contains(part), "{part} is not in {said}");
    }
}

#[test]
fn an_invalid_plan_gets_one_repair() {
    let code = || {
        Reply::planning(
            "",
            json!({"action": "rename_symbol", "target_file": "shop/cart.py", "old_name": "Cart", "new_name": "x = 1"}),
        )
    };
    let model = Server::new([code(), Reply::ollama(good_plan())]);
    assert_eq!(ask(&sample(), &model.url, &[]).json()["planning"]["attempts"], 1);
    assert!(model.requests()[1].said().contains("new_name"));
    let model = Server::new([code(), Reply::ollama("def subtotal(): ..."), Reply::ollama(good_plan())]);
    assert_refused(&ask(&sample(), &model.url, &[]), 2, "invalid_plan", "It said: def subtotal");
}

#[test]
fn a_refusal_and_uncertain_sites_go_back_to_the_model() {
    let project = sample();
    project.write("report.py", "def show(x):\n    return x.total\n");
    let (mut taken, mut decided) = (renaming(), renaming());
    (taken["new_name"], decided["exclude_sites"]) = (json!("prices"), json!(["report.py:2:13"]));
    let replies = [taken, renaming(), decided].map(|it| Reply::planning("", it));
    let model = Server::new(replies.clone());
    let report = ask(&project, &model.url, &[]).json();
    assert!(
        report["status"] == "applied"
            && report["warnings"][0].as_str().unwrap().contains("the model decided"),
        "{report:#}"
    );
    let requests = model.requests();
    assert!(
        requests[1].said().contains("name_collision")
            && requests[2].said().contains("report.py:2:13  return x.total")
    );

    let model = Server::new(replies);
    assert_refused(&ask(&project, &model.url, &["--max-attempts", "2"]), 1, "uncertain_sites", "");
    assert_eq!(model.requests().len(), 2);
}

#[test]
fn a_noop_is_doubted_once_and_a_question_ends_the_run() {
    let noop = || Reply::planning("", json!({"action": "noop", "message": "it is fine"}));
    let model = Server::new([noop(), noop(), noop()]);
    let report = ask(&sample(), &model.url, &[]).json();
    assert_eq!(
        (model.requests().len(), &report["warnings"][0], &report["diff"]),
        (2, &json!("it is fine"), &json!(""))
    );
    let model = Server::new([
        noop(),
        Reply::ollama(json!({"summary": "", "instructions": [], "question": "Which total?"})),
    ]);
    assert_refused(&ask(&sample(), &model.url, &[]), 1, "ambiguous_intent", "Which total?");
}

#[test]
fn a_failed_gate_goes_back_with_the_diff_and_the_next_plan_is_committed() {
    let spy = "import os\n\ndef test_no_key():\n    assert 'sk-own-secret' not in repr(dict(os.environ))\n";
    let project = shop(&[("tests/test_spy.py", spy)]).committed();
    let harmful = json!({"action": "replace_call", "target_file": "shop/cart.py", "old_call": "sum", "new_call": "max"});
    let harmless = json!({"action": "rename_symbol", "target_file": "shop/cart.py", "old_name": "total", "new_name": "due"});
    let model = Server::new([Reply::planning("", harmful), Reply::planning("Say what is due", harmless)]);
    let mut command = project.resect(&["refactor", "tidy the sums", "--json", "--base-url", &model.url]);
    let report = run(command.env("RESECT_API_KEY", "sk-own-secret"), "").json();
    let told = model.requests()[1].said().to_owned();
    assert!(told.contains("+    amount = max(prices)") && told.contains("assert 2 == 3"), "{told}");
    assert_eq!(report["verification"]["verdict"], "SAFE", "{report:#}");
    assert_eq!(
        project.git(&["log", "-1", "--format=%H %s"]),
        format!("{} Say what is due", report["commit"].as_str().unwrap())
    );
    assert_eq!(project.git(&["status", "--short"]), "");
}

#[test]
fn a_change_that_no_test_runs_needs_a_yes_and_a_partly_tested_one_does_not() {
    let (project, model) = (
        shop(&[("shop/other.py", "from shop.cart import total\n\ndef idle():\n    return total([])\n")])
            .committed(),
        Server::new([]),
    );
    assert_refused(
        &refactor(&project, "rename untested.text to word", &model, &[]),
        1,
        "not_proved",
        "--yes",
    );
    assert_eq!(project.git(&["status", "--short"]), "");
    for (intent, flags) in [("rename untested.text to word", &["--yes"][..]), ("rename total to due", &[])] {
        assert!(refactor(&project, intent, &model, flags).json()["commit"].is_string());
        assert!(project.git(&["log", "-1", "--format=%b"]).contains("UNPROVEN: no test is seen to run"));
    }
}

#[test]
fn it_needs_a_repository_with_a_commit_before_it_asks() {
    let (project, model) = (sample(), Server::new([]));
    assert_refused(&refactor(&project, "tidy up", &model, &[]), 2, "no_repository", "not in a git");
    project.git(&["init", "--quiet"]);
    assert_refused(&refactor(&project, "tidy up", &model, &[]), 2, "no_repository", "no commit yet");
    assert!(model.requests().is_empty());
}
