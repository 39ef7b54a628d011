"""Tries steps at random places in a real TypeScript project, and reports those that draw a new error from tsc.

It also shows the refusals that mean a fault of resect's own.
Usage: sweep_types.py RESECT FOLDER SECONDS [SEED], after scripts/install-tools.
FOLDER holds a tsconfig.json. Its files are edited and put back, so give it a copy.
"""

import json
import random
import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "common"))

from all_steps import Files, Step, in_text
from server import Server, started
from sweep_atoms import TSC
from sweep_cases import after, write

TRIES_PER_FILE = 12
CODE = re.compile(r"error (TS\d+)")
SOURCES = (".ts", ".tsx", ".js", ".jsx")
FAILURES = ("internal", "scope_violation")


@dataclass
class Result:
    step: Step
    diff: str
    changed: Files


@cache
def steps_by_kind(text: str) -> list[list[Step]]:
    """Without lone names and literals, which nobody extracts."""
    lines, kinds = text.split("\n"), defaultdict(list)
    for step in in_text(text):
        line = lines[(step.get("line") or step.get("start_line") or 1) - 1]
        selected = line[step.get("start_column", 0) : step.get("end_column", 0)]
        if not re.match(r"\s*(/?\*|//|import)", line) and not re.fullmatch(r"""\w+|['"].*""", selected):
            kinds[step["action"], bool(selected)].append(step)
    return list(kinds.values())


def batch(server: Server, root: Path, files: Files, chance: random.Random, seen: set[str]) -> Iterator[Result]:
    """New results, of which no two touch one file, so that one run of tsc checks them all."""
    taken: set[str] = set()
    for file in chance.sample(sorted(files), len(files)):
        steps = chance.choice(steps_by_kind(files[file]) or [[]])
        for step in chance.sample(steps, min(len(steps), TRIES_PER_FILE)) if file not in taken else ():
            placed = {**step, "target_file": file}
            answer = server.preview(placed)
            diff, refusal = answer["report"]["diff"], answer["report"]["refusal"]
            if refusal and refusal["code"] in FAILURES:
                print(f"=== {json.dumps(placed)}\n{refusal['code']}: {refusal['message']}", flush=True)
            if refusal or not answer["edit"] or diff in seen:
                continue
            changed = {name: it for name, it in after(files, answer["edit"], root).items() if it != files.get(name)}
            if taken.isdisjoint(changed):
                taken.update(changed)
                seen.add(diff)
                yield Result(placed, diff, changed)
            break


def errors(root: Path, files: Files, results: list[Result]) -> list[str]:
    changed = {name: text for it in results for name, text in it.changed.items()}
    try:
        said = subprocess.run([TSC, "--noEmit"], cwd=write(root, changed), capture_output=True, text=True, check=False)
    finally:
        write(root, {name: files[name] for name in changed})
    return [line for line in said.stdout.splitlines() if CODE.search(line)]


def codes(lines: list[str]) -> Counter[str]:
    """Errors are compared by these alone, since an old one may move or name other types."""
    return Counter(code for line in lines for code in CODE.findall(line))


def faults(root: Path, files: Files, known: list[str], results: list[Result]) -> Iterator[str]:
    said = errors(root, files, results)
    if not (new := codes(said) - codes(known)):
        return
    if len(results) == 1:
        messages = "\n".join(line for line in said if line not in known and codes([line]) & new)
        yield f"=== {json.dumps(results[0].step)}\n{messages}\n{results[0].diff}"
    else:
        for half in (results[::2], results[1::2]):
            yield from faults(root, files, known, half)


def main() -> int:
    resect, root, seconds = sys.argv[1], Path(sys.argv[2]).resolve(), float(sys.argv[3])
    paths = (it for it in root.rglob("*") if it.suffix in SOURCES and it.is_file())
    named = ((it.relative_to(root), it) for it in paths)
    files = {str(name): it.read_text() for name, it in named if "node_modules" not in name.parts}
    chance, known, end = random.Random("".join(sys.argv[4:])), errors(root, files, []), time.monotonic() + seconds
    seen: set[str] = set()
    count = 0
    with started(resect, root) as server:
        while time.monotonic() < end:
            for fault in faults(root, files, known, list(batch(server, root, files, chance, seen))):
                count += 1
                print(fault, flush=True)
    print(f"{len(seen)} results, {count} faults")
    return bool(count)


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        sys.exit(main())
