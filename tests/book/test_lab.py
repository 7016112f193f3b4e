"""Explorers in a real JupyterLab."""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from olsbook_publishing.browser import jupyterlab, run_notebook
from olsbook_publishing.refresh import tidy

CHAPTER = Path(__file__).parents[2] / "book" / "06-gradient-descent.ipynb"
SLOW_EXPLORER = """
import time
from olsbook.figures import *

calls = []

def frame(k):
    calls.append(k)
    time.sleep(0.1)
    return Frame(f"<b>k</b> is {k} after {len(calls)} calls", [points(k, 1 // (k != 7), 0)])

box = Panel(Axis("x", 0, 100), Axis("y", 0, 2), Axis("z", -1, 1))
explore(frame, {"k": Slider("k", range(101), 0)}, [box], "A point.")
"""


@pytest.fixture(scope="module")
def url(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    shutil.copy(CHAPTER, folder)
    nbformat.write(tidy(new_notebook(cells=[new_code_cell(SLOW_EXPLORER)])), folder / "slow.ipynb")
    with jupyterlab(folder) as address:
        yield address


def test_the_learning_rate_slider_crosses_the_limit(browser, url, cross_the_limit):
    page = browser.new_page()
    run_notebook(page, url(CHAPTER.name))
    cross_the_limit(page)
    expect(page.locator(".jp-OutputArea img")).to_have_count(4)  # each still figure once
    assert ":::" not in page.locator(".jp-Notebook:visible").inner_text()


def test_dragging_builds_no_backlog_and_an_error_is_shown(browser, url):
    page = browser.new_page()
    run_notebook(page, url("slow.ipynb"))
    slider, readout = page.get_by_role("slider", name="k"), page.locator(".ols-readout")
    slider.evaluate("""input => {
        for (let k = 8; k <= 100; k++) {
            input.value = k;
            input.dispatchEvent(new Event("input"));
        }
    }""")
    # Two calls make the explorer. Then it asks for the first position and the last.
    expect(readout).to_have_text("<b>k</b> is 100 after 4 calls")
    slider.fill("7")
    expect(readout).to_contain_text("ZeroDivisionError")
    page.get_by_role("button", name="Reset").click()
    expect(readout).to_contain_text("is 0 after")
