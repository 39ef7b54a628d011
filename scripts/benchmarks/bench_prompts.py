"""Counts how many of the tasks in fixtures/intents/tasks.json reach the model with the definitions that they need.

Usage: bench_prompts.py RESECT [WORD...]. With words, only the tasks that hold one are run, and their prompts printed.

The tasks are about Django, SymPy and Effect. No model is needed: a server of its own records the first prompt.
A definition is held if the prompt shows its line, under or after the path of its file. Each task also names the action
that it needs, which the first prompt may teach or leave to a look.
"""

import json
import re
import statistics
import subprocess
import sys
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import releases

TASKS = Path(__file__).resolve().parents[2] / "fixtures/intents/tasks.json"
PROJECTS = {
    "django": lambda: releases.python_source("django==5.2.20"),
    "sympy": lambda: releases.python_source("sympy==1.14.0"),
    "effect": lambda: releases.typescript_source(
        ["effect@3.22.6"], "src", {"types": [], "exactOptionalPropertyTypes": True}
    ),
}
GRADES = ("held", "lacking", "plain command", "rejected")
prompts: list[list[str]] = []


class Recorder(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompts.append([message["content"] for message in request["messages"]])
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"message": {"content": '{"instructions": [], "question": "?"}'}}).encode())

    def log_message(self, *_: Any, **__: Any) -> None:
        pass


def resect(root: Path, *arguments: str) -> Any:
    command = [sys.argv[1], *arguments, "--json", "--path", str(root)]
    return json.loads(subprocess.run(command, capture_output=True, text=True, check=False).stdout)


def shown_lines(prompt: str) -> set[tuple[str, int]]:
    shown, file = set(), ""
    for line in prompt.splitlines():
        if found := re.match(r"(\S+):(\d+)\S*  ", line):
            shown.add((found[1], int(found[2])))
        elif found := re.match(r" *(\d+)(-\d+)?[:|]", line):
            shown.add((file, int(found[1])))
        elif not line.startswith(" "):
            file = line.removeprefix("Code of ").split(" ")[0]
    return shown


def is_held(root: Path, need: str, shown: set[tuple[str, int]]) -> bool:
    file, name = need.split(":")
    lines = [entry["line"] for entry in resect(root, "outline", file)["definitions"] if entry["name"] == name]
    if not lines:
        sys.exit(f"{need} is not defined")
    return any((file, line) in shown for line in lines)


def grade(task: dict[str, Any], url: str) -> str:
    root, before = PROJECTS[task["project"]](), len(prompts)
    report = resect(root, "refactor", task["intent"], "--dry-run", "--api-type=ollama", "--base-url", url)
    if len(prompts) == before:
        return "plain command" if report["planning"]["attempts"] else "rejected"
    shown = shown_lines(prompts[-1][1])
    return "held" if all(is_held(root, need, shown) for need in task["needs"]) else "lacking"


def main() -> None:
    server, words = HTTPServer(("127.0.0.1", 0), Recorder), sys.argv[2:]
    threading.Thread(target=server.serve_forever, daemon=True).start()
    grades: Counter[str] = Counter()
    for task in json.loads(TASKS.read_text()):
        if words and not any(word in task["intent"] for word in words):
            continue
        result = grade(task, f"http://127.0.0.1:{server.server_port}")
        is_untaught = result in GRADES[:2] and f"\n- {task['action']}(" not in prompts[-1][0]
        grades.update({result: 1, "untaught": int(is_untaught)})
        print(f"{result:15}{task['intent'][:100]!r}{' (untaught)' if is_untaught else ''}", flush=True)
        if words and result in GRADES[:2]:
            print(prompts[-1][1])
    sizes = [sum(map(len, prompt)) for prompt in prompts] or [0]
    print(f"characters in a prompt: median {statistics.median(sizes):.0f}, most {max(sizes)}")
    print(f"prompts that do not teach the action: {grades['untaught']}")
    print(", ".join(f"{grades[name]} {name}" for name in GRADES))


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        main()
