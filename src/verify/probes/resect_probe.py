"""Reports, one JSON line each, what a Python process of a test run does: its tests, its counters and its modules."""

from __future__ import annotations

import atexit
import builtins
import json
import os
import sys
from importlib.machinery import SourceFileLoader
from types import FrameType
from typing import Any

with open(os.path.join(os.path.dirname(__file__), "task.json"), encoding="utf-8") as _file:
    TASK = json.load(_file)

# It tells a process that a test has started which test that is.
TEST_VARIABLE = "RESECT_TEST"
# Tests may replace any of these.
_open, _write, _close, _dumps, _getpid = os.open, os.write, os.close, json.dumps, os.getpid


class State:
    test: str | None = json.loads(os.environ.get(TEST_VARIABLE, "null"))
    has_swapped = False


# The counters that need no further report, and those of them that only the running test has reached.
_counted: set[int] = set()
_fresh: set[int] = set()
_defaults: dict[int, object] = {}


def record(kind: str, value: object) -> None:
    descriptor = _open(f"{TASK['results']}/{_getpid()}.jsonl", os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    _write(descriptor, _dumps({kind: value}).encode() + b"\n")
    _close(descriptor)


def record_test(name: str, outcome: str, message: str = "") -> None:
    record("test", [name, {"outcome": outcome, "message": message[:2000]}])
    if outcome != "passed":
        _counted.difference_update(_fresh)


def record_arguments(words: list[str]) -> None:
    record("arguments", {"folder": os.getcwd(), "words": words, "is_python": True})


def enter_test(name: str | None) -> None:
    State.test = name
    _fresh.clear()
    if name is None:
        os.environ.pop(TEST_VARIABLE, None)
    else:
        os.environ[TEST_VARIABLE] = _dumps(name)


def count(number: int, role: str, value: object = None) -> object:
    """What the counters call. That of a default counts once a parameter has its value."""
    if role == "default":
        _defaults[number] = value
    elif number in _counted or (role == "argument" and _defaults.get(number, _defaults) is not value):
        pass
    elif role != "call" or not is_loading():
        _counted.add(number)
        _fresh.add(number)
        record("ran", [State.test, number])
    return value


def is_loading() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_name != "_call_with_frames_removed":
        frame = frame.f_back
    return frame is not None


def start() -> None:
    builtins.__dict__["__resect__"] = count
    if TASK["watched_names"]:
        import resect_watch

        resect_watch.start()
    if TASK["original"]:
        atexit.register(report_originals)
    # A runner that a test starts is no part of the suite.
    if State.test is None:
        watch_imports()
    if State.test is None and TASK["unittest"]:
        watch_unittest()


def watch_imports() -> None:
    """A linter in the same command imports nothing of the project's, and so sees no counters."""
    original, root = SourceFileLoader.get_code, os.path.join(TASK["root"], "")

    def get_code(self: SourceFileLoader, name: str) -> Any:
        if not State.has_swapped and str(self.path).startswith(root) and "site-packages" not in str(self.path):
            swap_in()
        return original(self, name)

    setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010


def swap_in() -> None:
    """Puts the files with counters in place, until the last process that has asked for them ends."""
    if State.has_swapped or not TASK["swaps"]:
        return
    State.has_swapped, owner, folder = True, os.getpid(), os.path.join(TASK["results"], "users")
    os.makedirs(folder, exist_ok=True)
    if not os.listdir(folder):
        put("counted")
    os.mkdir(f"{folder}/{owner}")

    def swap_out() -> None:
        if os.getpid() == owner:
            os.rmdir(f"{folder}/{owner}")
            if not os.listdir(folder):
                put("plain")

    atexit.register(swap_out)


def put(version: str) -> None:
    for swap in TASK["swaps"]:
        if swap[version] and os.path.isdir(os.path.dirname(swap["path"])):
            with open(swap[version], "rb") as source, open(swap["path"], "wb") as target:
                target.write(source.read())


def make_calls() -> None:
    """In place of the tests, now that they are set up."""
    import runpy

    script, task = TASK["calls"]
    runpy.run_path(script, {"TASK_FILE": task})["answer_all"]()


def report_originals() -> None:
    """An editable install can lead out of the copy, back to the real project."""
    root = os.path.join(TASK["original"], "")
    others = (os.path.join(os.path.realpath(sys.prefix), ""), TASK["root"], os.path.dirname(__file__))
    loaded = [getattr(it, "__dict__", {}).get("__file__") for it in list(sys.modules.values())]
    paths = [os.path.realpath(it) for it in loaded if isinstance(it, str) and os.path.isabs(it)]
    own = [it for it in paths if it.startswith(root) and not it.startswith(others) and "site-packages" not in it]
    record("originals", [it[len(root) :] for it in own])


def watch_unittest() -> None:
    from unittest import TestResult

    # The result of the test that is running. Any other belongs to a run inside that test.
    running: list[TestResult] = []

    def is_outermost(result: TestResult) -> bool:
        return running[0] is result if running else State.test is None

    def watch(method: str, observe: Any) -> None:
        original = getattr(TestResult, method)

        def watched(self: TestResult, *given: Any) -> Any:
            if is_outermost(self):
                observe(self, *given)
            return original(self, *given)

        setattr(TestResult, method, watched)

    def reporter(outcome: str, needs_error: bool = False) -> Any:
        def report(_: TestResult, test: Any, *details: Any) -> None:
            error = details[-1] if details and isinstance(details[-1], tuple) else None
            if error or not needs_error:
                record_test(test.id(), outcome, f"{error[0].__name__}: {error[1]}" if error else "")

        return report

    def begin(_: TestResult) -> None:
        if TASK["calls"]:
            make_calls()
            sys.exit(0)
        record_arguments([it for it in sys.argv[1:] if it not in ("test", "-s", "-t")])

    def enter(result: TestResult, test: Any) -> None:
        running.append(result)
        enter_test(test.id())

    def leave(*_: object) -> None:
        running.clear()
        enter_test(None)

    for method in ("addError", "addFailure", "addUnexpectedSuccess"):
        watch(method, reporter("failed"))
    for method in ("addSkip", "addExpectedFailure"):
        watch(method, reporter("skipped"))
    watch("addSubTest", reporter("failed", needs_error=True))
    watch("addSuccess", reporter("passed"))
    watch("startTestRun", begin)
    watch("startTest", enter)
    watch("stopTest", leave)
