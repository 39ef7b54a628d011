"""Tries every action at random places in a project, and has the real compiler check the syntax of each result.

Usage: sweep_atoms.py RESECT FOLDER SECONDS [SEED], after scripts/install-tools. Nothing is written to FOLDER.
It fails on a crash, a hang, a refusal that is resect's own fault, or a result that does not compile.
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "common"))

from server import Server, edited, path_of, started

TSC = Path(__file__).resolve().parents[2] / ".tools/node/node_modules/.bin/tsc"
OWN_FAULTS = ("internal", "scope_violation")
SLOW_SECONDS, HUNG_SECONDS = 5, 90

Step = dict[str, Any]


def steps_at(server: Server, root: Path, path: Path, chance: random.Random) -> Iterator[Step]:
    """What the menu offers around a random name, and one step that nothing has offered."""
    lines, file = path.read_text().split("\n"), str(path.relative_to(root))
    words = [(row, it) for row, line in enumerate(lines) for it in re.finditer(r"[A-Za-z_]\w*", line)]
    heads = [it for it in words if re.search(r"\b(def|class|function|const) $", it[1].string[: it[1].start()])]
    row, word = chance.choice(heads if heads and chance.random() < 0.3 else words)
    last = min(row + chance.randrange(5), len(lines) - 1)
    closers = [it.end() for it in re.finditer(r"[\w)\]]\b|[)\]]", lines[row]) if it.end() >= word.end()]
    cursor, end = (row, word.start()), (row, chance.choice(closers or [word.end()]))
    for ends in ((cursor, cursor), (cursor, end), ((row, 0), (last, len(lines[last])))):
        span = {side: {"line": it[0], "character": it[1]} for side, it in zip(("start", "end"), ends, strict=True)}
        params = {"textDocument": {"uri": path.as_uri()}, "range": span, "context": {"diagnostics": []}}
        yield from (it["data"]["action"] for it in server.request("textDocument/codeAction", params) if "data" in it)

    at, name = {"line": row + 1, "column": word.start()}, word[0]
    rows, other = {"start_line": row + 1, "end_line": last + 1}, str(Path(file).with_stem("swept"))
    columns = {"start_column": word.start(), "end_line": row + 1, "end_column": end[1]}
    blind: dict[str, Step] = {
        "rename_symbol": {"old_name": name, "new_name": "swept", **at},
        "extract_function": {"function_name": "swept", **rows},
        "extract_variable": {"variable_name": "swept", **rows, **columns},
        "inline_variable": {"variable_name": name, **at},
        "inline_function": {"function_name": name, **at},
        "move_symbol": {"source_file": file, "target_file": other, "symbol_name": name, **at},
        "move_file": {"source_file": file, "target_file": other},
        "split_class": {"class_name": name, "methods_to_move": [chance.choice(words)[1][0]], "new_class_name": "Swept"},
        "change_signature": {"function_name": name, "parameters": [{"name": "swept", "value": "0"}], **at},
        "remove_dead_code": {"function_name": name, **at},
        "replace_call": {"old_call": name, "new_call": chance.choice(words)[1][0]},
        "add_import": {"module": "json", "name": "swept"},
        "remove_import": {"module": name},
        "add_type_hints": {},
        "convert_to_match_case": rows,
    }
    action = chance.choice([*blind, "rename_symbol", "rename_symbol"])
    yield {"action": action, "target_file": file, **blind[action]}


def preview_in_time(server: Server, step: Step) -> Any:
    def give_up() -> None:
        print(f"{json.dumps(step)}: no answer in {HUNG_SECONDS} s", flush=True)
        server.process.kill()

    timer = threading.Timer(HUNG_SECONDS, give_up)
    timer.start()
    try:
        return server.preview(step)
    finally:
        timer.cancel()


def results(edit: Any) -> Iterator[tuple[Path, str, str]]:
    """Each edited file, before and after."""
    for change in (it for it in edit["documentChanges"] if "edits" in it):
        path = path_of(change["textDocument"]["uri"])
        try:
            before = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        except UnicodeDecodeError:
            continue
        yield path, before, edited(before, change["edits"])


def python_error(text: str) -> str:
    try:
        compile(text, "result", "exec", dont_inherit=True)
    except SyntaxError as error:
        return str(error)
    return ""


def typescript_errors(folder: Path, origins: list[Step]) -> list[str]:
    options = {"noCheck": True, "noResolve": True, "noEmit": True, "target": "esnext", "types": []}
    (folder / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
    output = subprocess.run([TSC], cwd=folder, capture_output=True, text=True, check=False).stdout if origins else ""
    return [f"{json.dumps(origins[int(it[1])])}: {it[0]}" for it in re.finditer(r"^(\d+)\..*", output, re.MULTILINE)]


def is_source(path: Path) -> bool:
    if path.suffix not in (".py", ".ts") or {"node_modules", "site-packages"} & set(path.parts):
        return False
    return path.is_file() and path.stat().st_size > 500 and path.read_bytes().isascii()


def main() -> int:
    warnings.simplefilter("ignore")
    root, chance = Path(sys.argv[2]).resolve(), random.Random(int(sys.argv[4]) if len(sys.argv) > 4 else 1)
    files = sorted(filter(is_source, root.rglob("*")))
    origins: list[Step] = []
    tally: Counter[str] = Counter()

    def fault(text: str) -> None:
        tally["faults"] += 1
        print(text, flush=True)

    with started(sys.argv[1], root) as server, tempfile.TemporaryDirectory() as folder:
        deadline = time.monotonic() + float(sys.argv[3])
        while time.monotonic() < deadline:
            path, tally["places"] = chance.choice(files), tally["places"] + 1
            # The three selections of a place are often offered the same.
            for step in {json.dumps(it): it for it in steps_at(server, root, path, chance)}.values():
                began, answer = time.perf_counter(), preview_in_time(server, step)
                if (seconds := time.perf_counter() - began) > SLOW_SECONDS:
                    print(f"{seconds:.0f} s: {json.dumps(step)}", flush=True)
                refusal = answer["report"]["refusal"]
                tally["refused" if refusal else "applied"] += 1
                if refusal and refusal["code"] in OWN_FAULTS:
                    fault(f"{json.dumps(step)}: {refusal['message']}")
                for file, before, after in results(answer["edit"]) if answer["edit"] else ():
                    if file.suffix == ".ts":
                        Path(folder, f"{len(origins)}{''.join(file.suffixes)}").write_text(after)
                        origins.append(step)
                    elif file.suffix == ".py" and (error := python_error(after)) and not python_error(before):
                        fault(f"{json.dumps(step)}: {error}")
        for error in typescript_errors(Path(folder), origins):
            fault(error)
    print(", ".join(f"{tally[it]} {it}" for it in ("places", "applied", "refused", "faults")))
    return bool(tally["faults"])


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        sys.exit(main())
