"""A pytest plugin that fails a run in which anything was skipped. CI has all that the tests need."""

import pytest


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nCI allows no skipped test.", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
