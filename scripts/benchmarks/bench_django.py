"""Times the heavy steps on Django 5.2 against a plain rename, and looks at an idle server (Linux).

Usage: bench_django.py RESECT
"""

import statistics
import sys
import time
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "common"))

import releases
from server import started

RELEASE = "django==5.2.20"
RUNS = 5
LOADING = "django/utils/module_loading.py"
STEPS: dict[str, dict[str, Any]] = {
    "rename a function": {
        "action": "rename_symbol",
        "target_file": LOADING,
        "old_name": "module_has_submodule",
        "new_name": "has_submodule",
    },
    "rename a method with untyped receivers": {
        "action": "rename_symbol",
        "target_file": "django/db/models/base.py",
        "old_name": "Model.save",
        "new_name": "save_to_database",
    },
    "move a function": {
        "action": "move_symbol",
        "source_file": LOADING,
        "target_file": "django/utils/submodules.py",
        "symbol_name": "module_has_submodule",
    },
}


def measure(step: dict[str, Any]) -> tuple[float, float, str]:
    """Seconds from the server's start to its answer, seconds for the same step again, and what came of it."""
    start = time.perf_counter()
    with started(sys.argv[1], releases.python_source(RELEASE)) as server:
        server.preview(step)
        first = time.perf_counter()
        report = server.preview(step)["report"]
        again = time.perf_counter()
    refusal = report["refusal"]
    if refusal and refusal["code"] != "uncertain_sites":
        sys.exit(refusal["message"])
    return first - start, again - first, f"{len(report['changes'])} files, {len(report['uncertain'])} uncertain sites"


def idle_ticks() -> int:
    with started(sys.argv[1], releases.python_source(RELEASE)) as server:
        server.preview(STEPS["rename a function"])
        ticks = []
        for seconds in (2, 5):
            time.sleep(seconds)
            fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
            ticks.append(int(fields[11]) + int(fields[12]))
    return ticks[1] - ticks[0]


def main() -> None:
    plain = 0.0
    for name, step in STEPS.items():
        runs = [measure(step) for _ in range(RUNS)]
        cold, warm = statistics.median(it[0] for it in runs), statistics.median(it[1] for it in runs)
        plain = plain or cold
        print(f"{name}: cold {cold / plain:.2f}, warm {warm / plain:.2f} of {plain * 1000:.0f} ms ({runs[0][2]})")
    print(f"idle for 5 s: {idle_ticks()} ticks of CPU")


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        main()
