"""Fails a run of all mocked tests in which some check never gave a finding that a test asked for."""

import pytest

from pulumi_inference.checks.run import CHECKS
from tests import support


class FiredChecks:
    """A pytest plugin. Reports carry the ids from parallel workers to the process that started them."""

    def __init__(self, config):
        self.is_worker = hasattr(config, "workerinput")
        self.runs_all_tests = config.args_source is pytest.Config.ArgsSource.TESTPATHS
        self.fired = set()
        self.silent = []

    def pytest_deselected(self):
        self.runs_all_tests = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self):
        report = yield
        report.fired_checks = sorted(support.FIRED)
        support.FIRED.clear()
        return report

    def pytest_runtest_logreport(self, report):
        self.fired.update(getattr(report, "fired_checks", ()))

    def pytest_sessionfinish(self, session, exitstatus):
        option = session.config.option
        is_narrowed = option.keyword or option.markexpr or option.collectonly or getattr(option, "lf", False)
        if self.runs_all_tests and not (self.is_worker or is_narrowed) and exitstatus == pytest.ExitCode.OK:
            self.silent = sorted(CHECKS.keys() - self.fired)
        if self.silent:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        if self.silent:
            terminalreporter.write_line(f"No test saw these checks fire: {', '.join(self.silent)}", red=True)
