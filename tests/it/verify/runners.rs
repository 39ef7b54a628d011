//! The gates run the tests as the project does.

use super::typescript::with_vitest;
use super::*;

const MANAGE: &str = "import os\nfrom django.core.management import execute_from_command_line
os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')\nexecute_from_command_line()\n";
const DJANGO_SETTINGS: &str =
    "INSTALLED_APPS = ['shop']\nDEFAULT_AUTO_FIELD = 'django.db.models.AutoField'\nFREE_FROM = 100
DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': ':memory:'}}\n";
const MODELS: &str = "from django.conf import settings\nfrom django.db import models\n\nclass Crate(models.Model):
    weight = models.IntegerField()\n\ndef fee(amount: int):\n    return int(amount < min(settings.FREE_FROM, 100))\n";
const DJANGO_TESTS: &str =
    "from django.test import TestCase\nfrom shop.models import Crate, fee\n\nclass Stored(TestCase):
    def test_it(self):\n        self.assertEqual(Crate.objects.count(), 0)\n\nclass Fees(TestCase):
    def test_it(self):\n        self.assertEqual(fee(1), 1)\n";

#[test]
fn django_runs_its_own_tests_also_in_parallel_and_sets_the_differential_run_up() {
    let project = with_packages(
        "frameworks",
        &[
            ("site/manage.py", MANAGE),
            ("site/shop/__init__.py", ""),
            ("site/shop/settings.py", DJANGO_SETTINGS),
            ("site/shop/models.py", MODELS),
            ("site/shop/tests.py", DJANGO_TESTS),
        ],
    );
    let renamed = refactored(&project, "rename site/shop/models.py fee charge", "SAFE");
    assert_eq!(gate(&renamed, "differential")["status"], "passed", "{renamed:#}");
    judged(
        &project,
        &[("site/shop/models.py", "amount <", "amount >")],
        &[],
        "UNSAFE: shop.tests.Fees.test_it fails",
    );
    let boundary = [("site/shop/models.py", "amount <", "amount <=")];
    judged(&project, &boundary, &["--differential"], "UNSAFE: fee(100) gave 0");
    judged(
        &project,
        &boundary,
        &["--test-cmd", "cd site && python manage.py test --noinput --parallel 2"],
        "SAFE",
    );
}

#[test]
fn pytest_may_have_workers_and_measure_coverage_itself() {
    let own = [("shop/__init__.py", ""), ("shop/cart.py", CART), ("tests/test_cart.py", TEST_CART)];
    let project = with_packages(
        "frameworks",
        &[&own[..], &[("pytest.ini", "[pytest]\naddopts = -n 2 --cov=shop --cov-fail-under=50\n")]].concat(),
    );
    judged(&project, &[HARMFUL], &[], "UNSAFE: test_discount");
    judged(&project, &[HARMLESS], &[], "SAFE");
    judged(&shop(&[]), &[HARMLESS], &["--test-cmd", "coverage run -m pytest"], "SAFE");
}

#[test]
fn a_linter_in_the_test_command_and_a_test_that_reads_the_source_see_no_fault_in_the_counters() {
    judged(
        &shop(&[]),
        &[HARMLESS],
        &["--test-cmd", "ruff format --check -n shop && pytest && ruff format --check -n shop"],
        "SAFE",
    );
    let test = "def test_plain():\n    assert 'resect' not in open('shop/cart.py').read()\n";
    judged(&shop(&[("tests/test_plain.py", test)]), &[HARMLESS], &[], "SAFE");
}

#[test]
fn a_python_project_in_a_subfolder_runs_there_and_its_neighbour_is_left_alone() {
    let project = Project::new([
        ("backend/shop/__init__.py", ""),
        ("backend/shop/cart.py", CART),
        ("backend/tests/test_cart.py", TEST_CART),
        ("backend/pyproject.toml", "[tool.pytest.ini_options]\n"),
        ("worker/pyproject.toml", ""),
        ("worker/test_queue.py", "import never_installed\n"),
    ]);
    symlink(tool("python"), project.root().join("backend/.venv")).unwrap();
    refactored(&project, "rename backend/shop/cart.py total due", "SAFE");
    judged(
        &project,
        &[("backend/shop/cart.py", HARMFUL.1, HARMFUL.2)],
        &[],
        "UNSAFE: backend/tests/test_cart.py::test_discount",
    );
}

#[test]
fn a_test_script_runs_with_all_its_parts_and_its_own_flags() {
    let manifest = r#"{"type": "module", "scripts": {"pretest": "! grep -q resect src/cart.ts",
        "test": "NODE_OPTIONS=--no-warnings vitest --no-watch --bail 1 --coverage && vitest run --config orders.js"}}"#;
    let check = "import { expect, test } from 'vitest';\nimport { total } from './src/cart.js';\ntest('edge', () => expect(total([{ price: 100 }], 1)).toBe(99));\n";
    let project = with_vitest(&[
        ("package.json", manifest),
        ("orders.js", "export default { test: { include: ['*.check.js'] } };\n"),
        ("edge.check.js", check),
    ]);
    judged(&project, &[("src/cart.ts", ">= 100", "> 100")], &[], "UNSAFE: edge.check.js::edge fails");
    assert_eq!(judged(&project, &[("src/cart.ts", ">= 100", "> 99")], &[], "SAFE")["tests"]["run"], 2);
}

#[test]
fn node_and_mocha_find_a_failure_and_what_they_do_not_run() {
    let code = "export function sign(value) {\n  if (value < 0) return -1;\n  return 1;\n}\n";
    let test = "import assert from 'node:assert';\nimport { sign } from '../sign.js';\ndescribe('sign', () => { it('is one', () => assert.equal(sign(2), 1)); });\n";
    for (script, header) in
        [("node --test --test-reporter=dot", "import { describe, it } from 'node:test';\n"), ("mocha", "")]
    {
        let manifest = json!({"type": "module", "scripts": {"test": script}}).to_string();
        let project = with_packages(
            "web/node_modules",
            &[("package.json", &manifest), ("sign.js", code), ("test/sign.js", &[header, test].concat())],
        );
        judged(
            &project,
            &[("sign.js", "return 1", "return 2")],
            &[],
            "UNSAFE: test/sign.js::sign is one fails",
        );
        judged(&project, &[("sign.js", "return -1", "return -2")], &[], "UNPROVEN: sign.js:2");
        judged(&project, &[("sign.js", "return 1", "return +1")], &[], "SAFE");
    }
}

/// `app` uses the build of `core`, which git ignores.
fn workspace(build: &str) -> Project {
    let settings = r#"{"compilerOptions": {"strict": true, "declaration": true, "rootDir": "src", "outDir": "dist", "module": "nodenext", "types": []}, "include": ["src/index.ts"]}"#;
    let test = |from: &str, check: &str| {
        format!(
            "import {{ expect, test }} from 'vitest';\nimport {{ fee }} from '{from}';\ntest('fee', () => expect({check});\n"
        )
    };
    let project = Project::new([
        ("package.json", r#"{"type": "module", "workspaces": ["core", "app"], "scripts": {"test": "vitest run"}}"#),
        (".gitignore", "dist\nnode_modules\n"),
        ("core/package.json", &*json!({"name": "core", "type": "module", "exports": "./dist/index.js", "scripts": {"build": build}}).to_string()),
        ("core/tsconfig.json", settings),
        ("core/src/index.ts", "export function fee(amount: number): number {\n  return Math.max(0, 100 - amount);\n}\n"),
        ("core/src/index.test.ts", &test("./index.js", "fee(900)).toBe(0)")),
        ("app/package.json", r#"{"name": "app", "type": "module"}"#),
        ("app/tsconfig.json", settings),
        ("app/src/index.ts", "import { fee } from 'core';\nexport const due = (): number => fee(1);\n"),
        ("app/src/index.test.ts", &test("core", "fee(99)).toBe(1)")),
    ]);
    let packages = project.root().join("node_modules");
    fs::create_dir(&packages).unwrap();
    symlink("../core", packages.join("core")).unwrap();
    [".bin", "vitest", "typescript"]
        .iter()
        .for_each(|it| symlink(tool("node/node_modules").join(it), packages.join(it)).unwrap());
    run(project.command("node_modules/.bin/tsc").args(["-p", "core"]), "").ended(0, "");
    project.committed()
}

#[test]
fn a_package_that_others_use_as_a_build_is_built_again_and_they_are_checked() {
    let (project, path) = (workspace("tsc"), "core/src/index.ts");
    judged(&project, &[(path, "100", "200")], &[], "UNSAFE: app/src/index.test.ts::fee fails");
    judged(&project, &[(path, "): number", "): number | null")], &[], "UNSAFE: tsc app: app/src/index.ts:2");
    judged(&project, &[(path, "0, 100 - amount", "100 - amount, 0")], &[], "SAFE");
    fs::remove_file(project.root().join("core/src/index.test.ts")).unwrap();
    judged(&project, &[(path, "0, 100 - amount", "100 - amount, 0")], &[], "SAFE");
    judged(&workspace(""), &[(path, "100", "200")], &[], "UNPROVEN: was not built again");
}

#[test]
fn the_differential_run_loads_what_only_the_projects_set_up_can() {
    let code = "import './cart.css';\n\nconst fee = (amount: number) => Number(amount < 100);\nexport const one = () => fee(1);\n";
    let test =
        "import { test } from 'vitest';\nimport { one } from './cart.js';\ntest('one', () => void one());\n";
    let project = with_vitest(&[
        ("src/cart.ts", code),
        ("src/cart.css", "a { color: red }\n"),
        ("src/cart.test.ts", test),
    ]);
    judged(&project, &[("src/cart.ts", "< 100", "<= 100")], &["--differential"], "UNSAFE: fee(100.0) gave 0");

    let project = shop(&[
        ("conftest.py", "import os\nos.environ['MODE'] = 'test'\n"),
        ("shop/__init__.py", "import os\nMODE = os.environ['MODE']\n"),
    ]);
    judged(&project, &[("shop/cart.py", ">= 100", "> 100")], &["--differential"], "UNSAFE: differential");
}
