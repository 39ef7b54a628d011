"""A pytest plug-in that reports each test to the probe, and lets no old failure hide a new one."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from typing import Any

import pytest

from resect_probe import record, record_test


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Iterator[None]:
    # Only one measurement of coverage can be active.
    if hasattr(early_config.known_args_namespace, "no_cov"):
        early_config.known_args_namespace.no_cov = True
        args.append("--no-cov")
    yield


def pytest_configure(config: Any) -> None:
    # A pytest that a test starts is not part of the suite.
    others = [it for it in os.environ.pop("PYTEST_PLUGINS", "").split(",") if it not in ("", __name__)]
    if others:
        os.environ["PYTEST_PLUGINS"] = ",".join(others)
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    given = [str(it) for it in config.invocation_params.args]
    record("arguments", shlex.split(os.environ.get("PYTEST_ADDOPTS", "")) + given)


def pytest_collectreport(report: Any) -> None:
    if report.failed:
        record_test(report.nodeid, "failed", cause(report))


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed:
        record_test(report.nodeid, "failed", cause(report))
    elif report.skipped or report.when == "call":
        record_test(report.nodeid, report.outcome)


def cause(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        return f"{crash.path}:{crash.lineno}: {crash.message}"
    lines = report.longreprtext.splitlines()
    return "\n".join([it[1:].strip() for it in lines if it.startswith("E ")] or lines[-3:])
