"""Applies one step at a time, at random places, to copies of real projects, and then runs their own checks.

Usage: bench_projects.py RESECT COUNT [SEED [PROJECT…]]: COUNT places for each project and kind. It fails if a step that
was applied breaks a check, and prints that step.
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import releases
import sites

OUTCOMES = ("done", "asked", "refused", "broken")


class Project(NamedTuple):
    source: Path
    places: list[sites.Site]
    checks: list[list[str | Path]]
    variables: dict[str, str]


def python(requirement: str, package: str) -> Project:
    source, tools = releases.python_source(requirement), releases.environment("pytest==8.4.2", "simplejson", "tzdata")
    files = [it for it in sorted((source / package).glob("*.py")) if it.read_bytes().isascii()]
    variables = {"VIRTUAL_ENV": str(tools), "PYTHONPATH": str(Path(package).parent)}
    places = [site for it in files for site in sites.in_file(source, it)]
    return Project(source, places, [[tools / "bin/python", "-m", "pytest", "--quiet", "--exitfirst"]], variables)


def zod() -> Project:
    packages = ["zod@3.25.76", "typescript@7.1.2", "vitest@3.2.4", "@types/node@20.19.0"]
    source = releases.typescript_source(packages, "src/v3", {"types": ["node"], "paths": {"zod/v3": ["./src/v3"]}})
    shutil.rmtree(source / "src/v3/benchmarks", ignore_errors=True)
    tests = {"alias": {"zod/v3": "/src/v3/index.ts"}, "isolate": False, "fileParallelism": False, "testTimeout": 60000}
    (source / "vitest.config.mjs").write_text(f"export default {json.dumps({'test': tests})};")
    files = [it.relative_to(source) for it in sorted(source.glob("src/**/*.ts")) if "tests" not in it.parts]
    lister = [Path(__file__).resolve().with_name("sites.mjs"), releases.node_modules("typescript@6.0.3") / "typescript"]
    places = json.loads(subprocess.check_output(["node", *lister, *files], cwd=source))
    return Project(source, places, [["node_modules/.bin/tsc"], ["node_modules/.bin/vitest", "run"]], {})


PROJECTS = {
    "h11": lambda: python("h11==0.16.0", "h11"),
    "marshmallow": lambda: python("marshmallow==4.4.0", "src/marshmallow"),
    "sqlparse": lambda: python("sqlparse==0.6.1", "sqlparse"),
    "zod": zod,
}


def attempt(project: Project, step: dict[str, Any]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        root = shutil.copytree(project.source, Path(folder, "project"), symlinks=True)
        env = os.environ | project.variables | {"RESECT_CACHE_DIR": folder}

        def run(command: list[str | Path], text: str = "") -> subprocess.CompletedProcess[str]:
            return subprocess.run(command, cwd=root, env=env, input=text, capture_output=True, text=True, check=False)

        plan = json.dumps({"instructions": [{"id": "1", **step}]})
        refusal = json.loads(run([Path(sys.argv[1]).resolve(), "apply", "-", "--write", "--json"], plan).stdout)[
            "refusal"
        ]
        if refusal and refusal["code"] not in ("internal", "invalid_plan"):
            print(f"{refusal['code']}: {json.dumps(step)}: {refusal['message']}", file=sys.stderr, flush=True)
            return "asked" if refusal["code"] == "uncertain_sites" else "refused"
        fault = refusal or next(
            (it.stdout[-1000:] + it.stderr[-1000:] for it in map(run, project.checks) if it.returncode), None
        )
    if fault is not None:
        print(f"broken, in {project.source.name}: {plan}\n{fault}", flush=True)
    return "done" if fault is None else "broken"


def main() -> int:
    count, seed = int(sys.argv[2]), sys.argv[3] if len(sys.argv) > 3 else "1"
    tallies: dict[str, dict[str, Counter[str]]] = {"Project": defaultdict(Counter), "Kind": defaultdict(Counter)}
    for name in sys.argv[4:] or PROJECTS:
        project, chance, by_kind = PROJECTS[name](), random.Random(seed + name), defaultdict(list)
        if attempt(project, {"action": "noop"}) != "done":
            sys.exit(f"the checks of {name} fail as it is")
        for kind, step in project.places:
            by_kind[kind].append(step)
        drawn = [
            (kind, it) for kind, steps in sorted(by_kind.items()) for it in chance.sample(steps, min(count, len(steps)))
        ]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for (kind, _), outcome in zip(
                drawn, pool.map(attempt, [project] * len(drawn), [it[1] for it in drawn]), strict=True
            ):
                for table, row in (("Project", name), ("Kind", kind)):
                    tallies[table][row][outcome] += 1
    for table, rows in tallies.items():
        print(f"\n| {table} | {' | '.join(it.title() for it in OUTCOMES)} |\n|---|---|---|---|---|")
        for row, tally in [*rows.items(), ("All", sum(rows.values(), Counter[str]()))]:
            print(f"| {row} | {' | '.join(str(tally[it]) for it in OUTCOMES)} |")
    return any(it["broken"] for it in tallies["Project"].values())


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        sys.exit(main())
