"""Changes a contract in a small program that has an untested user, and counts the verdicts.

Usage: seed_contracts.py RESECT python|typescript COUNT [SEED]. A fault counts only if the user, when it is run, does
something else after the change. Each change is also verified without that user, where SAFE is right. Fails if the
verdict on a fault is SAFE. It needs what `scripts/install-tools` installs.
"""

import difflib
import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from contract_faults import PYTHON, PYTHON_USERS, TYPESCRIPT, TYPESCRIPT_USERS, Change

PACKAGES = Path(__file__).resolve().parents[2] / ".tools/node/node_modules"
PYTHON_TEST = """import unittest, lib

class Test(unittest.TestCase):
    def test_it(self):
        lib.today()
        try:
            import user
        except ImportError:
            return
        getattr(user, 'tested', int)()
"""
TYPESCRIPT_TEST = """import { test } from "node:test";
import { today } from "./lib.js";
test("it", async () => {
  today();
  (await import("./user.js").catch(() => ({})) as any).tested?.();
});
"""


def edited(change: Change) -> str:
    code = change.code
    for old, new in change.swaps:
        if old not in code:
            sys.exit(f"`{old}` is not in the code")
        code = code.replace(old, new)
    return code


def files_of(is_python: bool, library: str, user: str) -> dict[str, str]:
    if is_python:
        return {"lib.py": library, "user.py": user, "pkg.py": "from lib import *\n", "test_it.py": PYTHON_TEST}
    manifest = json.dumps({"type": "module", "scripts": {"test": "node --import tsx --test it.test.ts"}})
    others = {"pkg.ts": 'export * from "./lib.js";\n', "it.test.ts": TYPESCRIPT_TEST, "package.json": manifest}
    return {"lib.ts": library, "user.ts": user or "export {};\n", **others}


def behaviour(is_python: bool, files: dict[str, str]) -> str:
    """What the user gives, or nothing if it fails."""
    script = 'import("./user.js").then(async (it) => console.log(await it.run()))'
    command = [sys.executable, "-BSc", "import user; print(user.run())"] if is_python else ["node", "-e", script]
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name.replace(".ts", ".js")).write_text(re.sub("«.*?»", "", text))
        return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False).stdout


def verdict(resect: str, before: dict[str, str], after: dict[str, str]) -> tuple[str, str]:
    def typed(text: str) -> list[str]:
        return re.sub("[«»]", "", text).splitlines(keepends=True)

    with tempfile.TemporaryDirectory() as folder:
        for name, text in before.items():
            Path(folder, name).write_text("".join(typed(text)))
        if "package.json" in before:
            Path(folder, "node_modules").mkdir()
            Path(folder, "node_modules/tsx").symlink_to(PACKAGES / "tsx")
        diff = "".join(
            line for it in before for line in difflib.unified_diff(typed(before[it]), typed(after[it]), it, it)
        )
        command = [resect, "verify-diff", "-", "--json", "--path", folder]
        answer = json.loads(subprocess.run(command, input=diff, capture_output=True, text=True, check=False).stdout)
    return answer["verdict"], answer["reason"]


def main(resect: str, language: str, count: str, seed: str = "1") -> None:
    is_python, chance = language == "python", random.Random(seed)
    changes, users = (PYTHON, PYTHON_USERS) if is_python else (TYPESCRIPT, TYPESCRIPT_USERS)
    controls: Counter[str] = Counter()
    for name, change in changes.items():
        answer, reason = verdict(resect, *(files_of(is_python, it, "") for it in (change.code, edited(change))))
        controls[answer] += 1
        print(f"without a user: {answer} {name}: {reason[:100]}", flush=True)
    pairs = list(itertools.product(changes.items(), users.items()))
    chance.shuffle(pairs)
    verdicts: Counter[str] = Counter()
    for (name, change), (way, (frame, symbol)) in pairs:
        instance = f"{symbol}()" if is_python else f"new {symbol}()"
        user = frame.replace("USE", change.use.replace("O", instance).replace("X", symbol))
        before, after = (files_of(is_python, it, user) for it in (change.code, edited(change)))
        if behaviour(is_python, before) in ("", behaviour(is_python, after)):
            continue
        answer, reason = verdict(resect, before, after)
        verdicts[answer] += 1
        print(f"{answer} {name}, {way}: {reason[:100]}", flush=True)
        if verdicts.total() == int(count):
            break
    print(f"faults: {dict(verdicts)}; without the user: {dict(controls)}")
    sys.exit(verdicts["SAFE"] > 0 or verdicts.total() < int(count))


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        main(*sys.argv[1:])
