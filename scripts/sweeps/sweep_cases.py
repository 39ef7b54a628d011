"""Tries every step at every place in the programs of the cases, and runs each result.

Usage: sweep_cases.py RESECT CASE…, after scripts/install-tools.
It fails if a result prints something else, gets a new error from tsc, or is refused by resect's own fault.
"""

import json
import os
import random
import re
import runpy
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "common"))

from all_steps import Files, all_steps
from server import edited, path_of, started
from sweep_atoms import OWN_FAULTS, TSC

SCRIPTS = Path(__file__).resolve().parent
TSX = SCRIPTS.parents[1] / ".tools/node/node_modules/tsx/dist/loader.mjs"
OPTIONS = {"strict": True, "noEmit": True, "target": "es2022", "module": "esnext", "types": [], "jsx": "react"}
OPTIONS |= {"moduleResolution": "bundler", "skipLibCheck": True}
DEFAULTS = {"package.json": '{"type": "module"}', "tsconfig.json": json.dumps({"compilerOptions": OPTIONS})}


def program_of(case: Path) -> Files:
    _, *sections = re.split(r"^-- (.*) --\n", case.read_text(), flags=re.MULTILINE)
    files = dict(zip(sections[::2], sections[1::2], strict=True))
    own = {name: text for name, text in files.items() if name != "plan.json" and not name.startswith("after/")}
    return own if "main.py" in own else DEFAULTS | own


def write(folder: Path, files: Files) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def after(files: Files, edit: Any, root: Path) -> Files:
    def name(uri: str) -> str:
        return str(path_of(uri).relative_to(root))

    files = dict(files)
    for change in edit["documentChanges"]:
        if "edits" in change:
            file = name(change["textDocument"]["uri"])
            files[file] = edited(files[file], change["edits"])
        elif change["kind"] == "rename":
            files[name(change["newUri"])] = files.pop(name(change["oldUri"]))
        elif change["kind"] == "create":
            files[name(change["uri"])] = ""
        else:
            del files[name(change["uri"])]
    return files


def python_output(folder: Path) -> str:
    """In a fork, since starting Python takes longer than these programs do."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        os.dup2(writer, sys.stdout.fileno())
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
        os.chdir(folder)
        signal.alarm(3)
        sys.path[0], sys.argv, sys.dont_write_bytecode = str(folder), ["main.py"], True
        try:
            runpy.run_path(str(folder / "main.py"), run_name="__main__")
        except BaseException as error:  # noqa: BLE001
            print(f"fails: {error!r}")
        finally:
            sys.stdout.flush()
            os._exit(0)
    os.close(writer)
    with open(reader, errors="replace") as pipe:
        output = pipe.read(100_000)
    os.waitpid(child, 0)
    return output


def node_outputs(folders: list[Path]) -> list[str]:
    mains = [str(min(it.glob("main.*"))) for it in folders]
    command = ["timeout", "60", "node", "--import", str(TSX), str(SCRIPTS / "run_mains.mjs"), *mains]
    env = os.environ | {"TSX_DISABLE_CACHE": "1"}
    lines = subprocess.run(command, cwd=folders[0], env=env, capture_output=True, text=True, check=False).stdout
    done = [json.loads(it) for it in lines.split("\n") if it.startswith('"')] or ["fails: it never ends"]
    return done + (node_outputs(folders[len(done) :]) if folders[len(done) :] else [])


def type_errors(folders: list[Path]) -> list[str]:
    """All in one run of tsc, which suits only programs that are clean there at first."""
    batch = folders[0].parent
    config = {"extends": "./0/tsconfig.json", "include": ["."], "compilerOptions": {"moduleDetection": "force"}}
    write(batch, {"tsconfig.json": json.dumps(config)})
    said = subprocess.run([TSC, "--noEmit"], cwd=batch, capture_output=True, text=True, check=False).stdout
    errors = ["".join(re.findall(rf"^{it.name}/(.*\n)", said, re.MULTILINE)) for it in folders]
    has_aliases = any(word in (folders[0] / "tsconfig.json").read_text() for word in ("paths", "extends"))
    return [""] * len(folders) if errors[0] or has_aliases else errors


def differences(programs: list[Files], scratch: Path) -> Iterator[tuple[int, str]]:
    """Those that do not behave as the first does, by their index."""
    folders = [write(scratch / str(index), it) for index, it in enumerate(programs)]
    is_python = "main.py" in programs[0]
    outputs = [*map(python_output, folders)] if is_python else node_outputs(folders)
    errors = [""] * len(folders) if is_python else type_errors(folders)
    for index, (output, error) in enumerate(zip(outputs, errors, strict=True)):
        # Programs that share a process can disturb each other.
        if output != outputs[0] and not is_python:
            [output] = node_outputs([folders[index]])
        if error or output != outputs[0]:
            yield index, error or f"printed {outputs[0]!r}\nand now {output!r}"


def faults(resect: str, case: Path, scratch: Path, tally: Counter[str]) -> Iterator[str]:
    files = program_of(case)
    root, results = write(scratch / "project", files), {}
    with started(resect, root) as server:
        for step in all_steps(files, random.Random(case.name)):
            answer = server.preview(step)
            report = answer["report"]
            if report["refusal"] and report["refusal"]["code"] in OWN_FAULTS:
                yield f"{json.dumps(step)}\n{report['refusal']['message']}"
            if answer["edit"] and not report["refusal"]:
                results[report["diff"]] = (step, report, after(files, answer["edit"], root))
    tally["results"] += len(results)
    tried = list(results.values())
    for index, difference in differences([files, *(it[2] for it in tried)], scratch / "runs"):
        step, report, _ = tried[index - 1]
        yield "\n".join([json.dumps(step), *(f"warned: {it}" for it in report["warnings"]), difference, report["diff"]])


def main() -> int:
    tally: Counter[str] = Counter()
    for case in map(Path, sys.argv[2:]):
        with tempfile.TemporaryDirectory() as scratch:
            for fault in faults(sys.argv[1], case, Path(scratch).resolve(), tally):
                tally["faults"] += 1
                print(f"=== {case}\n{fault}", flush=True)
    print(f"{tally['results']} results, {tally['faults']} faults")
    return bool(tally["faults"])


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        sys.exit(main())
