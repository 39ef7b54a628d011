"""Counts how many of the intents in fixtures/intents a model turns into the right change.

Usage: bench_intents.py RESECT [FLAG...]. The flags, such as --base-url and --model, go to `resect refactor`.

An answer is right if its diff is that of the intent's known steps. Where there are none, it must be a question.
"""

import json
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures/intents"


def report(arguments: list[str], given: str = "") -> Any:
    command = [sys.argv[1], *arguments, "--json", "--path", str(FIXTURES / "project")]
    return json.loads(subprocess.run(command, input=given, capture_output=True, text=True, check=False).stdout)


def known_diff(steps: list[dict[str, Any]]) -> str:
    plan = {"instructions": [{"id": str(number), **step} for number, step in enumerate(steps)]}
    known = report(["apply", "-"], json.dumps(plan))
    if not known["diff"]:
        sys.exit(f"the known steps {steps} change nothing: {known['refusal']}")
    return str(known["diff"])


def grade(intent: str, steps: list[dict[str, Any]] | None) -> str:
    expected = steps and known_diff(steps)
    answer = report(["refactor", intent, "--dry-run", *sys.argv[2:]])
    code = answer["refusal"] and answer["refusal"]["code"]
    if code in ("model_unavailable", "invalid_call"):
        sys.exit(answer["refusal"]["message"])
    if answer["diff"]:
        return "right" if answer["diff"] == expected else "another change"
    return "right" if code == "ambiguous_intent" and not steps else "no change"


def main() -> None:
    grades: Counter[str] = Counter()
    for case in json.loads((FIXTURES / "intents.json").read_text()):
        result = grade(case["intent"], case["steps"])
        grades[result] += 1
        print(f"{result:15}{case['intent']}", flush=True)
    print(", ".join(f"{grades[name]} {name}" for name in ("right", "another change", "no change")))


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        main()
