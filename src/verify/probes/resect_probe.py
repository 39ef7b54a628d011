"""Reports, one JSON line each, what a Python process of a test run does: its tests, its lines and its modules."""

from __future__ import annotations

import atexit
import json
import os
import sys
import warnings
from typing import Any

with open(os.path.join(os.path.dirname(__file__), "task.json"), encoding="utf-8") as _file:
    TASK = json.load(_file)

# Tests may replace any of these.
_open, _write, _close, _dumps = os.open, os.write, os.close, json.dumps


def record(kind: str, value: object) -> None:
    path = f"{TASK['results']}/{os.getpid()}.jsonl"
    descriptor = _open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    _write(descriptor, _dumps({kind: value}).encode() + b"\n")
    _close(descriptor)


def record_test(name: str, outcome: str, message: str = "") -> None:
    record("test", [name, {"outcome": outcome, "message": message[:2000]}])


def start() -> None:
    if TASK["original"]:
        atexit.register(report_originals)
    if TASK["unittest"]:
        watch_unittest()
    if TASK["measured"]:
        measure()


def measure() -> None:
    try:
        import coverage
    except ImportError:
        record("no_coverage", sys.executable)
        return
    names = {os.path.realpath(os.path.join(TASK["root"], it)): it for it in TASK["measured"]}
    # A pattern has no way to spell a bracket.
    patterns = [it.replace("[", "?").replace("]", "?") for it in names]
    meter = coverage.Coverage(data_file=None, config_file=False, include=patterns)

    def report() -> None:
        meter.stop()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            data = meter.get_data()
        record("lines", {name: data.lines(path) or [] for path, name in names.items()})

    meter.start()
    atexit.register(report)


def report_originals() -> None:
    """An editable install can lead out of the copy, back to the real project."""
    root = os.path.join(TASK["original"], "")
    others = (os.path.join(os.path.realpath(sys.prefix), ""), TASK["root"], os.path.dirname(__file__))
    loaded = [getattr(it, "__dict__", {}).get("__file__") for it in list(sys.modules.values())]
    paths = [os.path.realpath(it) for it in loaded if isinstance(it, str) and os.path.isabs(it)]
    record("originals", [it[len(root) :] for it in paths if it.startswith(root) and not it.startswith(others)])


def watch_unittest() -> None:
    from unittest import TestResult

    def watch(method: str, outcome: str) -> None:
        original = getattr(TestResult, method)

        def watched(self: TestResult, test: Any, *details: Any) -> Any:
            error = details[-1] if details and isinstance(details[-1], tuple) else None
            if method != "addSubTest" or error:
                record_test(test.id(), outcome, f"{error[0].__name__}: {error[1]}" if error else "")
            return original(self, test, *details)

        setattr(TestResult, method, watched)

    for method in ("addError", "addFailure", "addSubTest", "addUnexpectedSuccess"):
        watch(method, "failed")
    for method in ("addSkip", "addExpectedFailure"):
        watch(method, "skipped")
    watch("addSuccess", "passed")
    begin = TestResult.startTestRun

    def begun(self: TestResult) -> None:
        words = [it for it in sys.argv[1:] if it not in ("test", "-s", "-t")]
        record("arguments", words)
        begin(self)

    setattr(TestResult, "startTestRun", begun)  # noqa: B010
