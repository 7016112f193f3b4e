"""Rules for the whole test run, notebooks included."""

import os

import numpy as np
import pytest

import olsbook as ob

# The student versions are blank, so nbval runs the instructor versions in their place.
collect_ignore = ["book/assignments"]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skipped test is a failed test, so that a missing tool cannot hide one."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def names_for_doctests(doctest_namespace):
    doctest_namespace.update(np=np, ob=ob)
