"""A pytest plug-in that reports each test to the probe, and lets no old failure hide a new one."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator
from typing import Any

import pytest

import resect_probe as probe


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Iterator[None]:
    options = early_config.known_args_namespace
    # A pytest that a test starts is not part of the suite.
    if probe.State.test is None:
        probe.swap_in()
        early_config.pluginmanager.register(Reporter(early_config))
        # Counters would spoil the project's own measurement, which only takes time here.
        if hasattr(options, "no_cov"):
            options.cov_source = []
        if hasattr(options, "numprocesses") and probe.TASK["calls"]:
            args.append("-n0")
    yield


class Reporter:
    def __init__(self, config: Any) -> None:
        folder = os.path.relpath(config.rootpath, probe.TASK["root"]).replace(os.sep, "/")
        self.prefix = "" if folder.startswith(".") else f"{folder}/"

    def pytest_configure(self, config: Any) -> None:
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        if not hasattr(config, "workerinput"):
            given = [str(it) for it in config.invocation_params.args]
            probe.record_arguments(shlex.split(os.environ.get("PYTEST_ADDOPTS", "")) + given)

    def pytest_collection_finish(self) -> None:
        if probe.TASK["calls"]:
            probe.make_calls()
            pytest.exit("the calls are made", 0)

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            probe.record_test(self.prefix + report.nodeid, report.outcome, cause(report) if report.failed else "")

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
        probe.enter_test(self.prefix + item.nodeid)
        yield
        probe.enter_test(None)

    def pytest_runtest_logreport(self, report: Any) -> None:
        name = self.prefix + report.nodeid
        if report.failed:
            probe.record_test(name, "failed", cause(report))
        elif report.skipped or hasattr(report, "wasxfail"):
            probe.record_test(name, "skipped")
        elif report.passed and report.when == "call":
            probe.record_test(name, "passed")


def cause(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash:
        return f"{crash.path}:{crash.lineno}: {crash.message}"
    lines = report.longreprtext.splitlines()
    return "\n".join([it[1:].strip() for it in lines if it.startswith("E ")] or lines[-3:])
