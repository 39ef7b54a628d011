//! The gates with tsc, vitest and jest.

use super::*;

const CART: &str = "export interface Line {
  price: number;
}

export function total(lines: Line[], discount = 0): number {
  let amount = lines.reduce((sum, line) => sum + line.price, 0);
  if (amount >= 100) {
    amount -= discount;
  }
  return amount;
}

export function untested(text: string): string {
  return text.toUpperCase();
}
";

const TEST: &str = r#"import { expect, test } from "vitest";
import { total } from "./cart.js";

test("total", () => {
  expect(total([{ price: 1 }, { price: 2 }])).toBe(3);
  expect(total([{ price: 200 }], 5)).toBe(195);
});
"#;

const SETTINGS: &str =
    r#"{"compilerOptions": {"strict": true, "module": "nodenext", "skipLibCheck": true, "types": []}}"#;

pub(crate) fn with_vitest(more: &[(&str, &str)]) -> Project {
    let manifest = ("package.json", r#"{"type": "module", "scripts": {"test": "vitest"}}"#);
    let project = Project::new(
        [manifest, ("src/cart.ts", CART), ("src/cart.test.ts", TEST)].iter().chain(more).copied(),
    );
    symlink(tool("node/node_modules"), project.root().join("node_modules")).unwrap();
    project
}

#[test]
fn a_rename_an_extraction_and_a_move_of_tested_code_are_safe() {
    let project = with_vitest(&[("tsconfig.json", SETTINGS)]);
    let renamed = refactored(&project, "rename src/cart.ts Line.price cost", "SAFE");
    assert!(["tsc", "differential"].iter().all(|it| gate(&renamed, it)["status"] == "passed"), "{renamed:#}");
    let step = json!({"id": "a", "action": "extract_function", "target_file": "src/cart.ts", "function_name": "reduced", "start_line": 7, "end_line": 9});
    planned(&project, json!([step]), "--verify", "SAFE");
    refactored(&project, "move-symbol src/cart.ts total src/sums.ts", "SAFE");
}

#[test]
fn syntax_imports_and_types_blame_only_what_is_new() {
    let project = with_vitest(&[
        ("tsconfig.json", SETTINGS),
        (
            "src/user.ts",
            "import { untested } from \"./cart.js\";\n\nexport const old: number = untested(\"\");\n",
        ),
    ]);
    edited(
        &project,
        &[("src/cart.ts", "  return amount", "  break;\n  return amount")],
        &[],
        "UNSAFE: syntax: src/cart.ts:10",
    );
    edited(
        &project,
        &[("src/cart.ts", "export function untested", "function untested")],
        &[],
        "UNSAFE: src/user.ts:1:9: cannot import `untested`",
    );
    edited(
        &project,
        &[("src/cart.ts", "export", "import \"absent\";\nexport")],
        &[],
        "UNSAFE: cannot import `absent`",
    );
    edited(
        &project,
        &[("src/cart.ts", "toUpperCase()", "length")],
        &[],
        "UNSAFE: tsc: src/cart.ts:14: error TS2322",
    );
    edited(&project, &[("src/user.ts", "\n\n", "\n\ntype Shifted = 1;\n")], &[], "SAFE");
}

#[test]
fn vitest_finds_a_failure_and_what_it_does_not_run() {
    let project = with_vitest(&[]);
    edited(&project, &[("src/cart.ts", "-= discount", "+= discount")], &[], "UNSAFE: expected 205 to be 195");
    assert_eq!(
        edited(&project, &[("src/cart.ts", "Upper", "Lower")], &[], "UNPROVEN: 1 changed statement")["missing_tests"]
            [0]["line"],
        14
    );
    edited(
        &project,
        &[("src/cart.ts", "  return amount", "  if (amount < 0) return 0;\n  return amount")],
        &[],
        "UNPROVEN: src/cart.ts:10",
    );
    edited(
        &project,
        &[("src/cart.ts", "let amount", "let amount: number")],
        &["--test-cmd", "vitest -t total"],
        "UNPROVEN: narrowed by `-t`",
    );
}

#[test]
fn the_parameters_of_a_function_that_no_test_calls_are_unproven() {
    let project = with_vitest(&[]);
    edited(
        &project,
        &[("src/cart.ts", "text: string", "more: number, text: string")],
        &[],
        "UNPROVEN: src/cart.ts:13",
    );
    edited(
        &project,
        &[("src/cart.ts", "text: string", "word: string")],
        &[],
        "UNSAFE: `text` is no longer bound",
    );
}

#[test]
fn jest_finds_a_failure_and_what_it_does_not_run() {
    let code = "exports.sign = (value) => {\n  if (value < 0) {\n    return -1;\n  }\n  return 1;\n};\n";
    let test = "test('sign', () => expect(require('./sign').sign(2)).toBe(1));\n";
    let project = with_vitest(&[
        ("package.json", r#"{"devDependencies": {"jest": "*"}}"#),
        ("sign.js", code),
        ("sign.test.js", test),
    ]);
    fs::remove_dir_all(project.root().join("src")).unwrap();
    edited(&project, &[("sign.js", "return 1", "return 2")], &[], "UNSAFE: sign.test.js::sign fails");
    edited(&project, &[("sign.js", "return -1", "return -2")], &[], "UNPROVEN: sign.js:3");
    edited(&project, &[("sign.js", "return 1", "return +1")], &[], "SAFE");
}

#[test]
fn a_workspace_link_leads_to_the_copy() {
    let test = "import { expect, test } from 'vitest';\nimport { one } from '@own/one';\n\ntest('one', () => expect(one()).toBe(1));\n";
    let project = Project::new([
        ("package.json", r#"{"type": "module", "workspaces": ["one"], "scripts": {"test": "vitest run"}}"#),
        ("one/package.json", r#"{"name": "@own/one", "type": "module", "exports": "./index.js"}"#),
        ("one/index.js", "export function one() {\n  return 1;\n}\n"),
        ("one.test.js", test),
    ]);
    let packages = project.root().join("node_modules");
    fs::create_dir_all(packages.join("@own")).unwrap();
    symlink("../../one", packages.join("@own/one")).unwrap();
    for name in [".bin", "vitest", "@vitest"] {
        symlink(tool("node/node_modules").join(name), packages.join(name)).unwrap();
    }
    edited(&project, &[("one/index.js", "return 1", "return 2")], &[], "UNSAFE: expected 2 to be 1");
}
