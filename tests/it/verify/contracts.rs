//! A verdict covers the parts of a statement, and the users of what a diff has altered.

use super::typescript::with_vitest;
use super::*;

const APP: &str = r#"import asyncio
from dataclasses import dataclass
from datetime import datetime

import plugin
from registry import WRITERS, route

LIMIT = 100
DOUBLE = LIMIT * 2
RATE = 5
TIME_ZONE = "UTC"
OPERATIONS = {"add": lambda a, b: a + b, "take": lambda a, b: a - b}
WRITERS.setdefault("plain", str)


class Audited:
    def audit(self):
        return 1


class Box(Audited):
    def __init__(self):
        self.size = 0

    @property
    def filled(self):
        return self.size


@dataclass
class Place:
    code: str
    floor: int = 0


@route
def item(code: str):
    return code


def tidy(text):
    return text.strip() if text else ""


def wait(seconds, retries=3):
    if seconds > LIMIT:
        return 0
    return seconds * retries


def left(stock, sold):
    return stock - sold


def fee(amount):
    return RATE if amount else 0


def count():
    return 0


def today():
    return left(3, 1), count(), Box().filled, OPERATIONS["add"](1, 2), Place("a", 1), fee(0), fee(1), margin()


def nightly():
    return datetime.min, DOUBLE, margin()


MARGIN = 1


def margin():
    return MARGIN


def start():
    return 7


def pick(items):
    first = items[:1]
    for item in items:
        return first
    return first


START = start()
"#;

const JOB: &str = "import app\n\n\ndef nightly():
    return app.left(5, 1), app.count() + 1, app.Box().size, app.Box().audit(), app.Box().filled == 0, app.Place('b', 2)\n";

const TEST: &str = "import app\n\n\ndef test_it():\n    assert app.today() and not app.pick([]) and app.tidy('') == '' and app.wait(1, 2) == 2\n";

fn app(more: &[(&str, &str)]) -> Project {
    let own = [
        ("app.py", APP),
        ("job.py", JOB),
        ("test_app.py", TEST),
        ("registry.py", "WRITERS = {}\n\n\ndef route(view):\n    return view\n"),
        ("plugin.py", "from registry import WRITERS\n\nWRITERS['text'] = str\n"),
    ];
    with_packages("python", &[&own, more].concat())
}

/// Each case is the replacements in one file, and what comes of them.
#[track_caller]
fn assert_cases(project: &Project, path: &str, cases: &[(&[(&str, &str)], &str)]) {
    for (swaps, expected) in cases {
        judged(project, &swaps.iter().map(|&(old, new)| (path, old, new)).collect::<Vec<_>>(), &[], expected);
    }
}

#[test]
fn a_python_operand_that_never_ran_is_not_covered() {
    let cases: &[(&[_], _)] = &[
        (&[("text.strip()", "text.trim()")], "UNPROVEN: app.py:42"),
        (&[("a - b", "a.minus(b)")], "UNPROVEN: app.py:12"),
        (&[("retries=3", "retries=0")], "UNPROVEN: app.py:45"),
        (&[("seconds > LIMIT", "seconds >= LIMIT")], "UNPROVEN: app.py:46"),
        (&[("return stock - sold", "return stock - sold or stock.x")], "UNPROVEN: app.py:52"),
        (
            &[("return 0\n\n\ndef today", "return len([it.x for it in ()])\n\n\ndef today")],
            "UNPROVEN: app.py:60",
        ),
        (&[("item in items", "item in items[1:]")], "UNPROVEN: app.py:84"),
        (&[("items[:1]", "items[:2]")], "UNPROVEN: what `first` was"),
        (&[("a + b", "b + a"), ("RATE if amount else 0", "0 if not amount else RATE")], "SAFE"),
    ];
    assert_cases(&app(&[]), "app.py", cases);
}

#[test]
fn each_user_of_a_changed_python_contract_has_to_run_or_to_fit() {
    let cases: &[(&[_], _)] = &[
        (
            &[("stock, sold)", "stock, sold, lost)"), ("left(3, 1)", "left(3, 1, 0)")],
            "UNSAFE: job.py:5:15: this call does not fit",
        ),
        (
            &[("stock, sold)", "sold, stock)"), ("left(3, 1)", "left(1, 3)")],
            "UNPROVEN: job.py:5:15, which relies on what `left` was",
        ),
        (
            &[("def count", "async def count"), (" count(), B", " asyncio.run(count()), B")],
            "UNPROVEN: what `count` was",
        ),
        (&[("    @property\n", ""), (".filled,", ".filled(),")], "UNPROVEN: what `Box.filled` was"),
        (
            &[("self.size =", "self._size ="), ("return self.size", "return self._size")],
            "UNSAFE: `Box.size` is no longer there",
        ),
        (&[("Box(Audited)", "Box")], "UNPROVEN: job.py:5"),
        (&[("code: str\n", "code: int\n")], "UNPROVEN: `Place"),
        (&[("floor: int = 0", "floor: int = 1")], "UNPROVEN: Place"),
        (&[("item(code: str)", "item(code: int)")], "UNPROVEN: what `item` was"),
        (&[("stock, sold)", "stock, sold, lost=0)"), ("stock - sold", "stock - sold - lost")], "SAFE"),
        (
            &[
                ("def fee(amount)", "def charge(amount, rate)"),
                ("RATE if", "rate if"),
                ("fee(0), fee(1)", "charge(0, 1), charge(1, RATE)"),
            ],
            "SAFE",
        ),
    ];
    assert_cases(&app(&[]), "app.py", cases);
}

#[test]
fn loading_a_python_module_does_not_test_it() {
    let cases: &[(&[_], _)] = &[
        (&[("LIMIT = 100", "LIMIT = 10")], "UNPROVEN: what `DOUBLE` was"),
        (&[("\"UTC\"", "\"CET\"")], "UNPROVEN: no code uses `TIME_ZONE`"),
        (&[("from datetime import datetime", "import datetime")], "UNPROVEN: what `datetime` was"),
        (&[("import plugin\n", "")], "UNPROVEN: no longer imports plugin.py"),
        (&[("\"plain\"", "\"bare\"")], "UNPROVEN: app.py:13:0 acts as its module loads"),
        (&[("return 7", "return 8")], "UNPROVEN: app.py:79"),
        (&[("TIME_ZONE = \"UTC\"\n", "")], "UNPROVEN: no code uses `TIME_ZONE`"),
        (&[("import asyncio\n", "import asyncio\n__all__ = ['today']\n")], "UNPROVEN: may offer fewer names"),
        (&[("MARGIN = 1", "MARGIN = 2")], "UNPROVEN: what `margin` was"),
        (&[("RATE = 5", "RATE = 2 + 3"), ("import asyncio\n", "")], "SAFE"),
    ];
    assert_cases(&app(&[]), "app.py", cases);
}

#[test]
fn a_skipped_or_expected_to_fail_test_vouches_for_nothing() {
    let edit = ("app.py", "return 1", "return 2");
    let indirect = "import app, pytest\n\n@pytest.mark.xfail\ndef test_it():\n    assert getattr(app.Box(), 'aud' + 'it')() == 5\n";
    judged(&app(&[("test_more.py", indirect)]), &[edit], &[], "UNPROVEN: 1 changed statement");
    let skipped = "import app, pytest\n\n@pytest.mark.skip\ndef test_it():\n    assert app.today()[0] == 2\n";
    let project = app(&[("test_more.py", skipped)]);
    judged(
        &project,
        &[("app.py", "stock - sold", "stock + sold")],
        &[],
        "UNPROVEN: test_more.py:4:4 may check `left`",
    );
    judged(&project, &[("app.py", "seconds * retries", "retries * seconds")], &[], "SAFE");
}

#[test]
fn each_doubt_of_the_engine_reaches_the_verdict() {
    let renaming =
        [("app.py", "def fee", "def charge"), ("app.py", "fee(0), fee(1)", "charge(0), charge(1)")];
    for file in [
        ("serverless.yml", "handler: app.fee\n"),
        ("page.html", "{{ app.fee(1) }}\n"),
        ("job.json", r#"{"run": "app.fee"}"#),
    ] {
        judged(&app(&[file]), &renaming, &[], &format!("UNPROVEN: {}", file.0));
    }
    judged(&app(&[("README.md", "See `app.fee`.\n")]), &renaming, &[], "SAFE");
    let other = "class Invoice:\n    def filled(self): ...\n\ndef show(record):\n    return record.filled\n";
    let project = app(&[("other.py", other), ("job.py", "")]);
    let rename = ["rename", "app.py", "Box.filled", "full", "--uncertain=skip", "--verify"];
    assert_verdict(&once(&project, &rename, "", &[]), "UNPROVEN: no test runs other.py:5:18");
    project
        .write("test_other.py", "import other\n\ndef test_it():\n    other.show(eval('other.Invoice()'))\n");
    assert_verdict(&once(&project, &rename, "", &[]), "SAFE");
}

const MODULE: &str = r#"export const LIMIT = 10
export const RATE = 5

export class Box {
  size = 0
  get filled() {
    return this.size
  }
}

export function left(stock: number, sold: number) {
  return stock - sold
}

export function label(box?: { name: string }, prefix = "a") {
  const fallback = RATE
  box?.name.trim()
  if (prefix) return prefix ? fallback : prefix.length
  return 0
}

export const today = () => [left(3, 1), new Box().filled, label(undefined, "b")]

const start = () => 7
export const START = start()
"#;

#[test]
fn it_is_the_same_in_typescript() {
    let project = with_vitest(&[
        ("src/app.ts", MODULE),
        (
            "src/job.ts",
            "import { Box, LIMIT, left } from './app.js';\nexport const run = () => [left(5, 1), LIMIT, new Box().filled];\n",
        ),
        (
            "src/cart.test.ts",
            "import { test } from 'vitest';\nimport { today } from './app.js';\ntest('runs', () => void today());\n",
        ),
    ]);
    let cases: &[(&[_], _)] = &[
        (&[("prefix.length", "prefix.size")], "UNPROVEN: src/app.ts:18"),
        (&[("trim()", "strip()")], "UNPROVEN: src/app.ts:17"),
        (&[("= \"a\"", "= \"\"")], "UNPROVEN: src/app.ts:15"),
        (&[("if (prefix)", "if (!!prefix)")], "UNPROVEN: src/app.ts:18"),
        (&[("=> 7", "=> 8")], "UNPROVEN: src/app.ts:24"),
        (&[("export const LIMIT", "'use client'\nexport const LIMIT")], "UNPROVEN: src/app.ts:1"),
        (&[("LIMIT = 10", "LIMIT = 11")], "UNPROVEN: what `LIMIT` was"),
        (
            &[("stock: number, sold", "sold: number, stock"), ("left(3, 1)", "left(1, 3)")],
            "UNPROVEN: what `left` was",
        ),
        (
            &[("get filled", "filled"), (".filled,", ".filled(),")],
            "UNPROVEN: src/job.ts:2:55 hands `Box.filled`",
        ),
        (
            &[
                ("RATE = 5", "RATE = 2 + 3"),
                ("sold: number)", "sold: number, lost = 0)"),
                ("stock - sold", "stock - sold - lost"),
            ],
            "SAFE",
        ),
    ];
    assert_cases(&project, "src/app.ts", cases);
}

#[test]
fn what_a_typescript_module_passes_on_has_users_too() {
    let library =
        "import { basename as base } from 'node:path';\nexport { base };\nexport { pick } from './one.js';
export const twice = (size: number) => size * 2;\nexport const today = () => [base('a'), twice(1)];\n";
    let job = "import * as library from './library.js';\nexport const chosen = () => library.twice;
export const run = () => [library.base('a/b'), library.pick(), [5].map(chosen())];\n";
    let test = "import { test } from 'vitest';\nimport { today } from './library.js';\nimport { chosen } from './job.js';
test('runs', () => void [today(), chosen()]);\n";
    let project = with_vitest(&[
        ("src/library.ts", library),
        ("src/one.ts", "export const pick = () => 1;\n"),
        ("src/two.ts", "export const pick = () => 2;\n"),
        ("src/job.ts", job),
        ("src/cart.test.ts", test),
    ]);
    let cases: &[(&[_], _)] = &[
        (&[("basename", "dirname")], "UNPROVEN: src/job.ts:3"),
        (&[("one.js", "two.js")], "UNPROVEN: src/job.ts:3"),
        (&[("number) => size * 2", "number, more = 0) => size * 2 + more")], "UNPROVEN: src/job.ts:3"),
    ];
    assert_cases(&project, "src/library.ts", cases);
}

#[test]
fn a_vitest_test_that_is_expected_to_fail_or_skips_itself_vouches_for_nothing() {
    let test = "import { test } from 'vitest';\nimport * as cart from './cart.js';\nconst run = () => cart['unte' + 'sted']('a');
test.fails('fails', () => run().x.y);\ntest('skips', (context) => { run(); context.skip(); });\n";
    judged(
        &with_vitest(&[("src/more.test.js", test)]),
        &[("src/cart.ts", "Upper", "Lower")],
        &[],
        "UNPROVEN: 1 changed statement",
    );
}
