//! Syntax, imports, tests and coverage in Python.

use serde_json::json;

use super::*;

#[test]
fn a_rename_an_extraction_and_a_move_of_tested_code_are_safe() {
    let project = shop(&[]);
    let renamed = refactored(&project, "rename shop/cart.py total subtotal", "SAFE");
    assert_eq!(
        renamed["review"]["symbols"]["renamed"],
        json!(["shop/cart.py: total -> shop/cart.py: subtotal"])
    );
    assert_eq!(
        renamed["review"]["sites"],
        json!({"definition": 1, "import": 0, "use": 0, "type": 0, "test": 3})
    );
    assert_eq!((&renamed["tests"]["run"], &renamed["recommendation"]), (&json!(2), &json!("commit")));
    let step = json!({"id": "a", "action": "extract_function", "target_file": "shop/cart.py", "function_name": "reduced", "start_line": 3, "end_line": 4});
    assert_eq!(
        gate(&planned(&project, json!([step]), "--verify", "SAFE"), "differential")["status"],
        "passed"
    );
    let moved = refactored(&project, "move-symbol shop/cart.py total shop/sums.py", "SAFE");
    assert_eq!(moved["review"]["symbols"]["moved"], json!(["shop/cart.py: total -> shop/sums.py: total"]));
}

#[test]
fn a_compile_error_is_unsafe_before_anything_runs() {
    let verification = edited(
        &shop(&[]),
        &[("shop/cart.py", "def untested", "return 1\ndef untested")],
        &[],
        "UNSAFE: syntax: shop/cart.py:8",
    );
    assert_eq!(
        (&verification["tool_seconds"], &gate(&verification, "tests")["status"]),
        (&json!(0.0), &json!("skipped"))
    );
}

#[test]
fn only_imports_that_the_change_breaks_count() {
    let project = shop(&[("shop/tool.py", "import never_installed\nfrom shop.cart import untested\n")]);
    edited(
        &project,
        &[("shop/cart.py", "def untested", "def other")],
        &[],
        "UNSAFE: shop/tool.py:2:22: cannot import `untested`",
    );
    edited(
        &project,
        &[("shop/cart.py", "    return text", "    import absent\n    return text")],
        &[],
        "UNSAFE: cannot import `absent`",
    );
    let for_types = "import sys, typing\n\nif typing.TYPE_CHECKING:\n    import absent\n\n\ndef total";
    let verification = edited(
        &project,
        &[("shop/cart.py", "def total", for_types), ("shop/tool.py", "\n", "\nimport os\n")],
        &[],
        "UNPROVEN: shop/tool.py:2",
    );
    assert_eq!(gate(&verification, "imports")["status"], "passed");
}

#[test]
fn a_new_failure_is_unsafe_even_beside_an_old_one() {
    let project = shop(&[
        ("tests/test_a.py", "def test_old():\n    assert False\n"),
        ("pytest.ini", "[pytest]\naddopts = -x\n"),
    ]);
    let verification = edited(&project, &[HARMFUL], &[], "UNSAFE: assert 205 == 195");
    assert_eq!(verification["tests"]["new_failures"], json!(["tests/test_cart.py::test_discount"]));
    edited(&project, &[HARMLESS], &[], "UNPROVEN: fail without the change too");
    // Under its new name it is still the old failure.
    refactored(
        &project,
        "move-file tests/test_a.py tests/test_b.py",
        "UNPROVEN: fail without the change too",
    );
}

#[test]
fn a_failure_that_does_not_repeat_is_unproven() {
    let fails_on_the_second_run = "import os, tempfile\n\ndef test_moody():
    with open(os.path.join(tempfile.gettempdir(), 'runs'), 'a') as runs:\n        assert runs.write('x') and runs.tell() != 2\n";
    edited(
        &shop(&[("tests/test_moody.py", fails_on_the_second_run)]),
        &[HARMLESS],
        &[],
        "UNPROVEN: test_moody is flaky",
    );
}

#[test]
fn a_run_that_leaves_tests_out_is_unproven() {
    let project = shop(&[(
        "tests/test_more.py",
        "import pytest\nfrom shop import cart\n\n@pytest.mark.skipif(hasattr(cart, 'OFF'), reason='')\ndef test_more(): pass\n",
    )]);
    edited(&project, &[HARMLESS], &["--pytest-args", "-k total"], "UNPROVEN: narrowed by `-k`");
    edited(
        &project,
        &[HARMLESS],
        &["--test-cmd", "pytest tests/test_cart.py"],
        "UNPROVEN: narrowed by `tests/test_cart.py`",
    );
    edited(
        &project,
        &[("shop/cart.py", "def total", "OFF = 1\ndef total")],
        &[],
        "UNPROVEN: fewer of the tests ran",
    );
    let verification = once(
        &project,
        &["verify-diff", "-"],
        &diff(&project, &[HARMLESS]),
        &[("PYTEST_ADDOPTS", "--deselect tests/test_more.py")],
    );
    assert_verdict(&verification, "UNPROVEN: narrowed by `--deselect`");
}

#[test]
fn a_test_command_counts_for_what_it_is_seen_to_do() {
    let project = shop(&[("check.sh", "python -m pytest -q\n")]);
    edited(&project, &[HARMLESS], &["--test-cmd", "sh check.sh"], "SAFE");
    edited(&project, &[HARMFUL], &["--test-cmd", "pytest || true"], "UNSAFE: test_discount");
    edited(&project, &[HARMFUL], &["--test-cmd", "true"], "UNPROVEN: ran no tests");
}

#[test]
fn what_is_missing_is_named_with_the_command_that_installs_it() {
    let project = shop(&[]);
    with_bare_environment(&project, "");
    edited(&project, &[HARMLESS], &[], "UNPROVEN: -m pip install pytest");
    let case = "import unittest\nfrom shop.cart import total\n\nclass Cart(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(total([200], 5), 195)\n";
    project.write("tests/test_cart.py", case);
    edited(&project, &[HARMLESS], &[], "SAFE");
    edited(&project, &[HARMFUL], &[], "UNSAFE: 205 != 195");
    fs::remove_dir_all(project.root().join("tests")).unwrap();
    edited(&project, &[HARMLESS], &[], "UNPROVEN: no Python tests");
}

#[test]
fn each_changed_or_deleted_statement_must_have_run() {
    let project = shop(&[]);
    let verification =
        edited(&project, &[("shop/cart.py", "upper", "lower")], &[], "UNPROVEN: 1 changed statement");
    let hint = "add a test that runs `return text.lower()` in `untested`";
    assert_eq!(verification["missing_tests"], json!([{"path": "shop/cart.py", "line": 9, "hint": hint}]));
    edited(
        &project,
        &[("shop/cart.py", "\n\ndef untested(text):\n    return text.upper()\n", "")],
        &[],
        "UNPROVEN: deleted statements",
    );
    edited(
        &project,
        &[("shop/cart.py", "    return amount", "    if amount < 0: return 0\n    return amount")],
        &[],
        "UNPROVEN: shop/cart.py:5",
    );
    edited(
        &project,
        &[(
            "shop/cart.py",
            "    return amount",
            "    if amount < 0:  # pragma: no cover\n        return 0\n    return amount",
        )],
        &[],
        "UNPROVEN: 2 changed statements",
    );
    edited(
        &project,
        &[(
            "shop/cart.py",
            "    return text",
            "    \"\"\"Loud.\"\"\"\n    # Why not.\n    loud: str\n    return text",
        )],
        &[],
        "SAFE",
    );
}

#[test]
fn what_no_run_can_vouch_for_is_unproven() {
    let project = shop(&[("rates.json", "[1]\n")]);
    edited(&project, &[("rates.json", "1", "2")], &[], "UNPROVEN: rates.json is not code");
    edited(&project, &[HARMFUL, ("tests/test_cart.py", "195", "205")], &[], "UNPROVEN: edits the tests");
    edited(
        &project,
        &[HARMLESS, ("conftest.py", "", "collect_ignore = []\n")],
        &[],
        "UNPROVEN: sets the tests up",
    );
    let added = "from shop.cart import untested\n\ndef test_loud():\n    assert untested('a') == 'a'\n";
    let project =
        shop(&[("tests/test_a.py", "import shop.cart\n\ndef test_a():\n    shop.cart.untested('')\n")]);
    edited(&project, &[("shop/cart.py", "upper", "lower"), ("tests/test_loud.py", "", added)], &[], "SAFE");
}

#[test]
fn a_name_that_untested_code_has_lost_is_unsafe() {
    let user = "import os\nimport shop.cart\n\ndef run(line):\n    return os.sep, shop.cart.untested(''), line.price()\n\nclass Line:\n    def price(self): ...\n";
    let project = shop(&[("shop/__init__.py", user)]);
    for (edit, expected) in [
        (("shop/cart.py", "(text)", "(word)"), "UNSAFE: shop/cart.py:9:11: `text` is no longer bound"),
        (("shop/cart.py", "(text)", "(text, more)"), "UNSAFE: does not fit the parameters of `untested`"),
        (("shop/cart.py", "def untested", "def loud"), "UNSAFE: `untested` is no longer there"),
        (("shop/__init__.py", "import os\n", ""), "UNSAFE: `os` is no longer bound"),
        (("shop/__init__.py", "def price", "def cost"), "UNPROVEN: relies on what `Line.price` was"),
        (("shop/cart.py", "(text)", "(text: str) -> str"), "SAFE"),
    ] {
        judged(&project, &[edit], &[], expected);
    }
}
