"""Calls functions as the task says, and writes one JSON line for each: what every call did, or why none was made."""

from __future__ import annotations

import contextlib
import enum
import importlib
import inspect
import io
import itertools
import json
import os
import random
import re
import signal
import sys
import time
import warnings
from collections.abc import Iterator
from typing import Any, NoReturn

# The probe of a test run names the task, where it is not an argument.
with open(globals().get("TASK_FILE") or sys.argv.pop(), encoding="utf-8") as _file:
    TASK = json.load(_file)

# The new version gets more time, so that a busy machine makes no difference.
SECONDS_FOR_A_CALL = 5.0 if TASK["is_new"] else 0.5
SECONDS_FOR_A_FUNCTION = 2.0
MOST_BYTES = 2 << 30
MOST_ITEMS = 50
# These show that the input was not of a kind that the function takes.
MISFITS = (TypeError, AttributeError, NameError, RecursionError, MemoryError)
IO_EVENTS = ("open", "os.", "socket.", "subprocess.", "shutil.", "sqlite3.", "ctypes.", "webbrowser.", "builtins.input")
LOADING_EVENTS = ("os.listdir", "os.scandir", "os.putenv", "os.add_dll_directory", "ctypes.", "socket.__new__")
PLACES = re.compile(r'0x[0-9a-f]{6,}|File "[^"]*", line \d+')


class Stop(BaseException):
    """No `except Exception` holds it up."""


class Guard:
    """Stops the project's code before it touches anything outside the process."""

    def __init__(self) -> None:
        self.is_on = False
        self.offence: str | None = None

    def __call__(self, event: str, details: tuple[Any, ...]) -> None:
        if not self.is_on or not event.startswith(IO_EVENTS):
            return
        reads = event == "open" and not details[2] & (os.O_WRONLY | os.O_RDWR | os.O_CREAT)
        if not ((reads or event.startswith(LOADING_EVENTS)) and is_importing()):
            self.offence = event
            raise Stop


GUARD = Guard()


def is_importing() -> bool:
    frame = inspect.currentframe()
    while frame and "importlib._bootstrap" not in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None


@contextlib.contextmanager
def limited(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> NoReturn:
        raise Stop

    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, stop)
        signal.setitimer(signal.ITIMER_REAL, seconds, 0.1)
    GUARD.is_on, GUARD.offence = True, None
    try:
        yield
    finally:
        GUARD.is_on = False
        if hasattr(signal, "setitimer"):
            signal.setitimer(signal.ITIMER_REAL, 0)


def show(value: Any, depth: int = 0) -> str:
    """The same for equal values, wherever they lie in memory and whichever module defines their class."""
    kind = type(value).__name__

    def each(items: Any) -> list[str]:
        return [show(it, depth + 1) for it in itertools.islice(items, MOST_ITEMS)]

    if isinstance(value, enum.Enum):
        return f"{kind}.{value.name}"
    if value is None or isinstance(value, (int, float, complex, str, bytes)):
        return repr(value)
    if depth > 5 or kind in TASK["opaque"] or inspect.isroutine(value) or inspect.ismodule(value):
        return f"<{kind}>"
    if isinstance(value, type):
        return value.__name__
    if isinstance(value, dict):
        return "{" + ", ".join(map(": ".join, zip(each(value), each(value.values())))) + "}"
    if isinstance(value, (set, frozenset)):
        return f"{kind}({', '.join(sorted(each(value)))})"
    if isinstance(value, (list, tuple, Iterator)):
        return f"{'' if kind == 'list' else kind}[{', '.join(each(value))}]"
    if isinstance(value, BaseException):
        return f"{kind}({', '.join(each(value.args))})"
    slots = [it for owner in type(value).__mro__ for it in vars(owner).values() if inspect.ismemberdescriptor(it)]
    fields = {it.__name__: getattr(value, it.__name__, None) for it in slots} if "." in repr(type(value)) else {}
    fields.update(getattr(value, "__dict__", {}))
    if not fields and any("__repr__" in vars(it) for it in type(value).__mro__[:-1]):
        return repr(value)
    return f"{kind}({', '.join(f'{name}={show(it, depth + 1)}' for name, it in fields.items())})"


def finish(result: Any) -> Any:
    """Runs a coroutine that waits for nothing."""
    if not inspect.iscoroutine(result):
        return result
    try:
        result.send(None)
    except StopIteration as end:
        return end.value
    GUARD.offence = "await"
    raise Stop


def attempt(given: dict[str, Any], names: dict[str, Any]) -> str | None:
    random.seed(0)
    values = [eval(f"({it})", dict(names)) for it in given["values"]]
    # To show an iterator uses it up.
    watched = [it for it in values if not isinstance(it, Iterator)]
    before = show(watched)
    try:
        outcome = show(finish(eval(given["call"], {**names, "v": values})))
    except (Exception, SystemExit) as error:
        if isinstance(error, MISFITS) and not TASK["is_new"]:
            return None
        outcome = f"the exception {show(error)}"
    after = show(watched)
    return outcome if after == before else f"{outcome}, leaving its arguments as {after}"


def call(given: dict[str, Any], names: dict[str, Any]) -> str | None:
    output = io.StringIO()
    quiet = warnings.catch_warnings(record=True)
    try:
        with quiet as warned, contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            warnings.simplefilter("always")
            with limited(SECONDS_FOR_A_CALL):
                outcome = attempt(given, names)
    except Stop:
        return "no result in time" if TASK["is_new"] else None
    except Exception as error:
        return f"no arguments, for {error!r}" if TASK["is_new"] else None
    printed = output.getvalue() + "".join(f"{it.message}\n" for it in warned or [])
    return outcome and PLACES.sub("…", f"{outcome}, printing {printed!r}" if printed else outcome)


def load(path: str) -> Any:
    file = os.path.join(TASK["root"], path)
    roots = [it for it in sys.path if file.startswith(os.path.join(it, ""))]
    root = max(roots, key=lambda it: (not os.path.exists(os.path.join(it, "__init__.py")), len(it)))
    parts = os.path.splitext(os.path.relpath(file, root))[0].split(os.sep)
    module = importlib.import_module(".".join(it for it in parts if it != "__init__"))
    if not os.path.samefile(module.__file__ or "", file):
        raise ImportError(f"{module.__file__} is found in its place")
    return module


def answer(function: dict[str, Any]) -> dict[str, Any]:
    try:
        with limited(20):
            names = {name: getattr(load(path), name) for name, path in function["names"].items()}
    except BaseException as error:
        cause = f"it does IO ({GUARD.offence})" if GUARD.offence else repr(error)
        return {"unloaded": cause}
    outcomes: list[str | None] = []
    deadline = time.monotonic() + SECONDS_FOR_A_FUNCTION
    for given in function["inputs"]:
        is_over = "no result in time" in outcomes if TASK["is_new"] else time.monotonic() > deadline
        outcomes.append(None if is_over else call(given, names))
        if GUARD.offence and not TASK["is_new"]:
            return {"skip": f"it does IO ({GUARD.offence})"}
        if GUARD.offence:
            outcomes[-1] = f"IO ({GUARD.offence})"
    return {"outcomes": outcomes}


def answer_all() -> None:
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    with open(TASK["results"], "w", encoding="utf-8", errors="replace") as results:
        sys.addaudithook(GUARD)
        for function in TASK["functions"]:
            print(json.dumps(answer(function), ensure_ascii=False), file=results, flush=True)


if __name__ == "__main__":
    answer_all()
    # Threads and exit handlers of the project are not waited for.
    os._exit(0)
