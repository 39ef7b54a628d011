"""Runs a plan of 50 steps on a generated project, and compares its time with that of its gates.

Then it poisons one step, once for mypy and once for pytest, and checks that the report names it.
Usage: bench_plan.py RESECT, after scripts/install-tools.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

MODULES, CLASSES = 50, 6
HELPERS = """def scale(value: int) -> int:
    return value * 2


def doubled(value: int) -> int:
    return value + value


def spelled(value: int) -> str:
    return str(value)


def tripled(value: int) -> int:
    return value * 3
"""
CLASS = """

class Part{m}x{c}({base}):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.margin_{m}_{c} = size + {c}

    def weight_{m}_{c}(self) -> int:
        total = 0
        for step in range(3):
            if step % 2:
                total += helpers.scale(self.margin_{m}_{c})
            else:
                total += self.size
        return total

    def label_{m}_{c}(self, prefix: str = "part") -> str:
        words = [prefix, str(self.weight_{m}_{c}())]
        return "-".join(words)

    def peer_{m}_{c}(self) -> int:
        other = app.unit_{next}.Part{next}x{c}(self.size)
        return other.weight_{next}_{c}()
"""
TEST = """

def test_part_{c}() -> None:
    part = unit_{m}.Part{m}x{c}(1)
    assert part.label_{m}_{c}() == "part-{weight}"
    assert part.peer_{m}_{c}() == {weight}
"""
BASE = "class Base:\n    def __init__(self, size: int) -> None:\n        self.size = size\n"
SETTINGS = '[tool.ruff]\n[tool.mypy]\nstrict = true\n[tool.pytest.ini_options]\npythonpath = ["."]\n'

Step = dict[str, Any]


def files() -> dict[str, str]:
    """Each module imports the next, and the last the first."""
    made = {"pyproject.toml": SETTINGS, "app/__init__.py": "", "app/base.py": BASE, "app/helpers.py": HELPERS}
    for m in range(MODULES):
        after = (m + 1) % MODULES
        bases = ["Base", *(f"Part{m}x{c}" for c in range(CLASSES - 1))]
        head = f"import app.unit_{after}\nfrom app import helpers\nfrom app.base import Base\n"
        classes = (CLASS.format(m=m, c=c, next=after, base=base) for c, base in enumerate(bases))
        made[f"app/unit_{m}.py"] = head + "".join(classes)
        tests = (TEST.format(m=m, c=c, weight=4 + 2 * c) for c in range(CLASSES))
        made[f"tests/test_unit_{m}.py"] = f"from app import unit_{m}\n" + "".join(tests)
    return made


def plan(callee: str) -> str:
    """The step `call-7` calls `callee`."""

    def rename(file: str, old: str, new: str) -> Step:
        fields = {"target_file": f"app/{file}.py", "old_name": old, "new_name": new}
        return {"id": f"rename-{new}", "action": "rename_symbol", **fields}

    steps = [rename("base", "Base", "Component"), rename("base", "Component.size", "extent")]
    steps += [rename(f"unit_{m}", f"Part{m}x0.weight_{m}_0", f"mass_{m}") for m in range(30, 42)]
    for m in range(12):
        file, name = {"target_file": f"app/unit_{m}.py"}, callee if m == 7 else "doubled"
        call = {"action": "replace_call", "old_call": "helpers.scale", "new_call": name}
        steps += [
            {"id": f"import-{m}", "action": "add_import", **file, "module": "app.helpers", "name": name},
            {"id": f"call-{m}", **call, **file},
            {"id": f"unimport-{m}", "action": "remove_import", **file, "module": "app", "name": "helpers"},
        ]
    assert len(steps) == 50
    return json.dumps({"instructions": steps})


def apply(root: Path, callee: str, *flags: str) -> tuple[float, Any]:
    started = time.perf_counter()
    command = [sys.argv[1], "apply", "-", "--json", "--path", str(root), *flags]
    output = subprocess.run(command, input=plan(callee), capture_output=True, text=True, check=False).stdout
    return time.perf_counter() - started, json.loads(output)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root, made = Path(folder), files()
        for path, text in made.items():
            (root / path).parent.mkdir(exist_ok=True)
            (root / path).write_text(text)
        (root / ".venv").symlink_to(Path(__file__).resolve().parents[2] / ".tools/python")

        own = statistics.median(apply(root, "doubled")[0] for _ in range(5))
        report = apply(root, "doubled", "--verify")[1]
        assert report["status"] == "applied", report["refusal"] or report["verification"]["reason"]
        gates = report["verification"]["gates"]
        assert {"ruff", "mypy", "tests"} <= {it["name"] for it in gates if it["status"] == "passed"}, gates
        seconds, lines = sum(it["seconds"] for it in gates), sum(it.count("\n") for it in made.values())
        print(f"{lines} lines, {len(report['changes'])} files changed, {report['verification']['verdict']}")
        print(f"the plan takes {own:.2f} s, {own / seconds:.3f} of its gates")

        for callee, gate in (("spelled", "mypy"), ("tripled", "tests")):
            found = apply(root, callee, "--verify", "--write")[1]["verification"]
            assert found["verdict"] == "UNSAFE" and found["reason"].startswith(gate), found["reason"]
            assert found["culprit"]["step"] == "call-7", found["culprit"]
            assert all((root / path).read_text() == text for path, text in made.items())
            print(f"poisoned for {gate}: UNSAFE, the step is named, and the tree is untouched")


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        main()
