"""Measures what verification adds to the time of the tools that it runs, on a generated project of 5,000 files.

Usage: bench_verify.py RESECT [FLAG...], after scripts/install-tools. The flags go to resect.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PACKAGES, MODULES, RUNS = 50, 100, 5
FUNCTION = """
def scale_{name}(values: list[int], factor: int = {number}) -> list[int]:
    limit = factor * 10
    return [value * factor for value in values if value <= limit]

"""


def generate(root: Path) -> None:
    for package in range(PACKAGES):
        folder = root / f"package_{package}"
        folder.mkdir()
        for module in range(MODULES):
            functions = (FUNCTION.format(name=f"{package}_{module}_{it}", number=it + 1) for it in range(30))
            (folder / f"module_{module}.py").write_text("".join(functions))
    test = "from package_0.module_0 import scale_0_0_0\n\n\ndef test_scale():\n    assert scale_0_0_0([2], 3) == [6]\n"
    (root / "test_scale.py").write_text(test)
    (root / ".venv").symlink_to(Path(__file__).resolve().parents[2] / ".tools/python")


def measure(command: list[str]) -> tuple[float, float]:
    """The seconds of the whole command, and those of them in which other programs ran."""
    started = time.perf_counter()
    output = subprocess.run(command, capture_output=True, check=True).stdout
    seconds = time.perf_counter() - started
    verification = json.loads(output)["verification"]
    if verification["verdict"] != "SAFE":
        sys.exit(f"expected SAFE: {verification['reason']}")
    return seconds, verification["tool_seconds"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        generate(Path(folder))
        step = ["rename", "package_0/module_0.py", "scale_0_0_0", "stretch"]
        runs = [
            measure([sys.argv[1], *step, "--verify", "--json", "--path", folder, *sys.argv[2:]]) for _ in range(RUNS)
        ]
    own = statistics.median(whole - tools for whole, tools in runs)
    tools = statistics.median(tools for _, tools in runs)
    print(f"resect {own:.2f} s, its tools {tools:.2f} s, ratio {own / tools:.2f} (medians of {RUNS})")


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        main()
