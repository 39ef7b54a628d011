"""What the uncertain sites call while they are traced. Each function tells what its site has met, and lets it go on.

The symbol has the name NEW in this run, and nothing else has.
"""

from __future__ import annotations

import builtins
import inspect
from collections.abc import Mapping
from types import ModuleType, WrapperDescriptorType
from typing import Any

import resect_probe as probe

OLD: str
NEW: str
OLD, NEW = probe.TASK["watched_names"]

_seen: set[tuple[int, str, str | None]] = set()


def note(number: int, sighting: str, holder: str | None = None) -> None:
    if (number, sighting, holder) not in _seen:
        _seen.add((number, sighting, holder))
        probe.record("saw", [number, sighting if holder is None else {sighting: holder}])


def namespaces(owner: Any) -> list[tuple[str, Mapping[str, Any]]]:
    """Where the object's attributes are, each with the name of its class. None of the object's code runs."""
    kind, own = type(owner), []
    classes = kind.__mro__
    if kind is super:
        order = owner.__self_class__.__mro__
        classes = order[order.index(owner.__thisclass__) + 1 :]
    elif issubclass(kind, type):
        classes = type.__getattribute__(owner, "__mro__") + classes
    elif kind.__dictoffset__:
        try:
            own.append(("", object.__getattribute__(owner, "__dict__")))
        except AttributeError:
            pass
    # No class statement names the fields of a named tuple.
    return own + [("" if "_fields" in vars(base) else base.__name__, vars(base)) for base in classes]


def answers_to(owner: Any, name: str) -> bool:
    try:
        return hasattr(owner, name)
    except Exception:
        return True


def has_symbol(number: int, owner: Any, *, is_store: bool = False, can_follow: bool = True) -> bool:
    spaces = namespaces(owner)
    holder = next((name for name, space in spaces if OLD in space), None)
    has_new = any(NEW in space for _, space in spaces)
    hooks = [space.get(hook) for _, space in spaces for hook in ("__getattr__", "__getattribute__")]
    is_dynamic = any(hook is not None and type(hook) is not WrapperDescriptorType for hook in hooks)
    if holder is None and not has_new and (is_dynamic or type(owner) is ModuleType):
        has_new, holder = answers_to(owner, NEW), "" if answers_to(owner, OLD) else None
    if has_new and holder is None:
        note(number, "symbol" if can_follow else "unclear")
        return True
    if holder is not None and not has_new:
        note(number, "other", holder)
    elif has_new or is_store:
        note(number, "unclear")
    return False


def renamed(owner: Any) -> Any:
    """Stands before the dot for one access."""
    stand_in = object.__new__(Renamed)
    object.__setattr__(stand_in, "owner", owner)
    return stand_in


class Renamed:
    def __getattribute__(self, _: str) -> Any:
        return getattr(object.__getattribute__(self, "owner"), NEW)

    def __setattr__(self, _: str, value: object) -> None:
        setattr(object.__getattribute__(self, "owner"), NEW, value)

    def __delattr__(self, _: str) -> None:
        delattr(object.__getattribute__(self, "owner"), NEW)


def watch_owner(number: int, owner: Any) -> Any:
    return renamed(owner) if has_symbol(number, owner) else owner


def watch_target(number: int, owner: Any) -> Any:
    return renamed(owner) if has_symbol(number, owner, is_store=True) else owner


def watch_named(number: int, owner: Any, name: str) -> tuple[Any, str]:
    return owner, NEW if has_symbol(number, owner) else name


def watch_computed(number: int, owner: Any, name: Any) -> tuple[Any, Any]:
    """No edit can make a computed name follow."""
    if not isinstance(name, str) or name != OLD:
        note(number, "unrelated")
        return owner, name
    return owner, NEW if has_symbol(number, owner, can_follow=False) else name


def watch_keywords(number: int, keywords: Any) -> Any:
    note(number, "unrelated" if isinstance(keywords, dict) and OLD not in keywords else "unclear")
    return keywords


def parameter_of(callee: Any) -> str | None:
    """Which of the two names it takes. A class may hand its keywords on to its bases."""
    constructors = [vars(base).get("__init__") for base in callee.__mro__] if isinstance(callee, type) else []
    for function in [callee, *filter(inspect.isfunction, constructors)]:
        try:
            parameters = inspect.signature(function).parameters
        except (TypeError, ValueError):
            return None
        names = [name for name in (OLD, NEW) if name in parameters]
        if names or all(parameter.kind != parameter.VAR_KEYWORD for parameter in parameters.values()):
            return names[0] if len(names) == 1 else None
    return None


def watch_callee(number: int, callee: Any) -> Any:
    name = parameter_of(callee)
    note(number, {NEW: "symbol", OLD: "unrelated", None: "unclear"}[name])

    def call(*given: Any, **keywords: Any) -> Any:
        return callee(*given, **{NEW if key == OLD else key: value for key, value in keywords.items()})

    return call if name == NEW else callee


def start() -> None:
    for function in (watch_owner, watch_target, watch_named, watch_computed, watch_keywords, watch_callee):
        builtins.__dict__[f"__resect_{function.__name__[len('watch_') :]}__"] = function
