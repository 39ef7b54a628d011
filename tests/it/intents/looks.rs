//! What a model gets to see when it asks, and how often it may ask.

use super::*;

fn looking(looks: &[(&str, &str)]) -> Reply {
    let looks: Vec<_> = looks.iter().map(|(show, of)| json!({"show": show, "of": of})).collect();
    Reply::ollama(json!({"summary": "", "instructions": [], "look": looks}))
}

#[test]
fn each_look_is_answered_and_an_action_that_was_looked_at_can_be_planned() {
    let model = Server::new([
        looking(&[
            ("code", "Cart.total"),
            ("outline", "checkout.py"),
            ("search", "coup"),
            ("references", "Cart.total"),
        ]),
        looking(&[
            ("unused", "legacy.py"),
            ("code", "main.py:4"),
            ("outline", "shop/carts.py"),
            ("action", "convert_export"),
        ]),
        Reply::ollama(good_plan()),
    ]);
    assert_eq!(ask(&sample(), &model.url, &[]).json()["status"], "applied");
    let requests = model.requests();
    for (round, part) in [
        (1, "9|        return sum(self.prices)"),
        (1, "11-13: def checkout(cart: Cart) -> str:"),
        (1, "shop/legacy.py:4-5  Coupon"),
        (1, "resolved shop/checkout.py:12:39"),
        (2, "shop/legacy.py:1:0  file shop/legacy.py"),
        (2, "4|print(checkout("),
        (2, "did you mean shop/cart.py?"),
        (2, "- convert_export(target_file, symbol_name, to)"),
    ] {
        assert!(requests[round].said().contains(part), "{part} is not in {}", requests[round].said());
    }
    let is_offered = |round: usize| requests[round].body["format"].to_string().contains("convert_export");
    assert!(!is_offered(1) && is_offered(2));
}

#[test]
fn looks_are_bounded_and_show_nothing_that_git_ignores() {
    let project = sample();
    project.write(".gitignore", "local.py\n");
    project.write("shop/local.py", "def _hidden():\n    return 1\n");
    project.write("shop/long.py", "print('a line of some length')\n".repeat(1000));
    let looks =
        looking(&[("code", "shop/local.py"), ("search", "hidd"), ("unused", "shop"), ("code", "long.py")]);
    let model = Server::new(vec![looks; 5]);
    assert_refused(&ask(&project.committed(), &model.url, &[]), 1, "model_failed", "no more looks");
    let requests = model.requests();
    let said = requests[1].said();
    assert!(said.len() < 6500 && said.contains("more lines") && said.contains("shop/legacy.py"), "{said}");
    assert!(!said.contains("_hidden") && !said.contains("shop/local.py:1"), "{said}");
    let may_look = |round: usize| requests[round].body["format"]["properties"].get("look").is_some();
    assert!(may_look(2) && !may_look(3));
}
