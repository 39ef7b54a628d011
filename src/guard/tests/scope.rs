//! Edits that keep every binding, and that the instruction does not call for.

use super::*;

const PROGRAM: &str = "\
import os
LIMIT = 1
def old():
    return 2
def other():
    if LIMIT:
        print(3)
    print(4)
class Cart:
    size = 5
    def total(self):
        return old()
    def tax(self):
        return 6
";

fn renamed() -> Forgery {
    Forgery::of(&[("main.py", PROGRAM), ("side.py", "x = 7\n")]).replace_word("main.py", "old", "new")
}

#[test]
fn an_unrelated_node_changes() {
    renamed().passes(rename("old", "new"));
    for (path, marked, text, place) in [
        ("main.py", "= «1»", "0", "main.py:2"),
        ("main.py", "(«3»)", "0", "main.py:5"),
        ("main.py", "«    »print(4)", "        ", "main.py:5"),
        ("main.py", "= «5»", "0", "main.py:9"),
        ("main.py", "«    def tax(self):\n        return 6\n»", "", "main.py:13"),
        ("main.py", "«»class Cart", "def extra(): pass\n", "main.py:9"),
        ("main.py", "«»class Cart", "print(0)\n", "main.py:9"),
        ("side.py", "7", "0", "side.py:1"),
    ] {
        renamed().replace(path, marked, text).fails(rename("old", "new"), Code::ScopeViolation, place);
    }
}

#[test]
fn a_renamed_class_does_not_explain_changes_to_its_methods() {
    let renamed = || Forgery::main(PROGRAM).replace_word("main.py", "Cart", "Basket");
    renamed().passes(rename("Cart", "Basket"));
    renamed().replace("main.py", "6", "0").fails(
        rename("Cart", "Basket"),
        Code::ScopeViolation,
        "main.py:13",
    );
}

#[test]
fn a_file_is_created_deleted_or_moved_without_cause() {
    let step = || rename("old", "new");
    renamed().create("extra.py", "").fails(step(), Code::ScopeViolation, "extra.py:1");
    renamed().relocate("side.py", None).fails(step(), Code::ScopeViolation, "side.py:1");
    renamed().relocate("side.py", Some("aside.py")).fails(step(), Code::ScopeViolation, "side.py:1");
}

#[test]
fn a_selection_explains_only_the_nodes_that_hold_it() {
    let step = || json!({"action": "convert_to_match_case", "start_line": 6, "end_line": 7});
    let files = [("main.py", PROGRAM), ("side.py", "x = 7\n")];
    let converted = || Forgery::of(&files).replace("main.py", "(«3»)", "0");
    converted().passes(step());
    converted().replace("main.py", "2", "0").fails(step(), Code::ScopeViolation, "main.py:3");
    converted().replace("main.py", "import «os»", "sys").fails(step(), Code::ScopeViolation, "main.py:1");
    converted().replace("side.py", "7", "7  # note").fails(step(), Code::ScopeViolation, "side.py:1");
}

#[test]
fn of_two_equal_statements_the_selected_one_changed() {
    for (line, marked) in [(1, "«1»)\nprint"), (2, "\nprint(«1»")] {
        let forgery = Forgery::main("print(1)\nprint(1)\n").replace("main.py", marked, "2");
        forgery.passes(json!({"action": "convert_to_match_case", "start_line": line, "end_line": line}));
    }
}

#[test]
fn removing_one_function_does_not_explain_removing_another() {
    let step = || json!({"action": "remove_dead_code", "function_name": "Cart.tax"});
    let removed = || Forgery::main(PROGRAM).replace("main.py", "    def tax(self):\n        return 6\n", "");
    removed().passes(step());
    let both = removed().replace("main.py", "    def total(self):\n        return old()\n", "");
    both.fails(step(), Code::ScopeViolation, "main.py:11");
}

#[test]
fn hints_go_to_the_function_that_is_named() {
    let hinted = || Forgery::main(PROGRAM).replace("main.py", "def old()«»:", " -> int");
    hinted().passes(json!({"action": "add_type_hints"}));
    hinted().passes(json!({"action": "add_type_hints", "function_name": "old"}));
    hinted().fails(
        json!({"action": "add_type_hints", "function_name": "other"}),
        Code::ScopeViolation,
        "main.py:3",
    );
}

#[test]
fn a_noop_changes_nothing() {
    Forgery::main(PROGRAM).replace("main.py", "6", "0").fails(
        json!({"action": "noop"}),
        Code::ScopeViolation,
        "main.py:1",
    );
}

#[test]
fn a_new_signature_explains_arguments_and_nothing_else() {
    let step = || json!({"action": "change_signature", "function_name": "f", "parameters": []});
    let program = "def f(a): pass\ng = f\ndef user():\n    return g(')') + 1\n";
    let changed = || Forgery::main(program).replace("main.py", "(«a»)", "").replace("main.py", "')'", "");
    changed().passes(step());
    changed().replace("main.py", "1", "2").fails(step(), Code::ScopeViolation, "main.py:3");
}
