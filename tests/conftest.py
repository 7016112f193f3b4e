"""Settings and fixtures that several test files share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hatchling.builders.wheel import WheelBuilder
from hypothesis import settings
from playwright.sync_api import expect

import olsbook as ob
from olsbook_publishing.browser import CHROMIUM, chromium

settings.register_profile("book", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("book")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("This test needs chromium on PATH.")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """The wheel built from this checkout."""
    folder = tmp_path_factory.mktemp("dist")
    return Path(
        next(
            WheelBuilder(str(Path(__file__).parent.parent)).build(
                directory=str(folder), versions=["standard"]
            )
        )
    )


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """A folder with the wheel unpacked, and a function that runs Python on that copy."""
    folder = tmp_path_factory.mktemp("installed")
    shutil.unpack_archive(wheel, folder, "zip")

    def python(*arguments, check=True):
        result = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(folder)},
            capture_output=True,
            encoding="utf-8",
        )
        assert not (check and result.returncode), result.stdout[-3000:] + result.stderr[-3000:]
        return result

    return folder, python


@pytest.fixture
def swipe():
    """A function that moves a finger, and returns how far the page scrolled."""

    def move(page, start, end):
        session, before = page.context.new_cdp_session(page), page.evaluate("scrollY")
        for k, (x, y) in enumerate([*np.linspace(start, end, 8), end]):
            touch = {"type": "touchMove" if k else "touchStart", "touchPoints": [{"x": x, "y": y}]}
            session.send("Input.dispatchTouchEvent", touch)
            page.evaluate("new Promise(requestAnimationFrame)")
        page.wait_for_timeout(150)  # a finger that rests before it lifts does not fling the page
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return page.evaluate("scrollY") - before

    return move


@pytest.fixture
def cross_the_limit():
    """A function that moves chapter 6's learning-rate slider past 2/λmax, by keyboard."""

    def check(page):
        explorer = page.locator(".ols-explore").nth(1)
        explorer.scroll_into_view_if_needed()
        slider, readout = explorer.get_by_role("slider"), explorer.locator(".ols-readout")
        limit = ob.max_learning_rate(ob.design_matrix(ob.datasets.line()[0]))
        expect(readout).to_contain_text("Converging")
        explorer.get_by_role("button", name="The limit").click()
        expect(readout).to_contain_text("On the edge")
        pictures = {explorer.locator(".ols-panels").inner_html()}
        for keys, word in [(["ArrowLeft"], "Converging"), (["ArrowRight"] * 2, "Diverging")]:
            for key in keys:
                slider.press(key)
            expect(readout).to_contain_text(word)
            assert (float(slider.get_attribute("aria-valuetext")) > limit) == (word == "Diverging")
            pictures.add(explorer.locator(".ols-panels").inner_html())
        assert len(pictures) == 3

    return check
