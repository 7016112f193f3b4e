"""Rules for the whole test run, notebooks included."""

import os
from pathlib import Path

import pytest

# The student versions are blank, so nbval runs the instructor versions in their place.
collect_ignore = ["book/assignments"]

# NIST's files lie beside the checkout, and no package installs them.
SHARED = Path(__file__).parent.with_name("shared")
MARK_OF_FIXTURE = {"browser": "browser", "site": "build", "wheel": "build"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the slow tests by what they need."""
    for item in items:
        if item.path.suffix == ".ipynb":
            item.add_marker("notebook")
        for fixture in MARK_OF_FIXTURE.keys() & getattr(item, "fixturenames", ()):
            item.add_marker(MARK_OF_FIXTURE[fixture])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skipped test is a failed test, so that a missing tool cannot hide one."""
    report = yield
    if (
        report.skipped
        and os.environ.get("CI")
        and (SHARED.is_dir() or "NIST" not in str(report.longrepr))
    ):
        report.outcome = "failed"
        report.longrepr = f"Nothing may skip in CI: {report.longrepr}"
    return report
