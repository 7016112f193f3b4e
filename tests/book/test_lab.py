"""The book in a real JupyterLab."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from olsbook_publishing.browser import jupyterlab, run_notebook
from olsbook_publishing.refresh import SECTION_LINK, anchors, tidy, with_lab_anchors

BOOK = Path(__file__).parents[2] / "book"
CHAPTER = BOOK / "06-gradient-descent.ipynb"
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


EXERCISE = [
    ("import olsbook_drawings", []),
    ("# Your turn\nslope = 'mine'", ["exercise"]),
    ("# Solution\nslope = 40 + 2\nprint('it is', slope)\nslope + 1", ["solution"]),
    ("# Check\nassert slope == 42", ["hide-cell"]),
    ("print('the slope is', slope)", []),
]
HEADING = "Span, basis: why both?"
LINK = "[On to the end](long.ipynb#span-basis-why-both)"
REFERENCE = {
    "identity-sheet.md": "Derivatives by a matrix",
    "api.md": "Regression",
    "assignments.md": "Handing in",
}


@pytest.fixture(scope="module")
def url(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    shutil.copy(CHAPTER, folder)
    shutil.copytree(BOOK / "olsbook_drawings", folder / "olsbook_drawings")
    notebooks = {
        "slow": [new_code_cell(SLOW_EXPLORER)],
        "saved": [new_code_cell(SLOW_EXPLORER)],
        "exercise": [new_code_cell(code, metadata={"tags": tags}) for code, tags in EXERCISE],
        "long": [
            new_markdown_cell(words) for words in ("Words.\n\n" * 80, f"## {HEADING}\n\nWords.")
        ],
    }
    for name, cells in notebooks.items():
        nbformat.write(tidy(new_notebook(cells=cells)), folder / f"{name}.ipynb")
    for name in REFERENCE:
        shutil.copy(BOOK / name, folder)
    others = "".join(f"\n\n[Read {name}]({name})" for name in REFERENCE)
    link = new_markdown_cell(with_lab_anchors(LINK, folder) + others)
    nbformat.write(tidy(new_notebook(cells=[link])), folder / "link.ipynb")
    with jupyterlab(folder) as address:
        yield address


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        yield page
        page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")


@pytest.mark.parametrize("path", sorted(BOOK.glob("*.ipynb")), ids=lambda path: path.stem)
def test_links_name_sections_as_jupyterlab_does_and_solutions_are_guarded(path):
    cells = nbformat.read(path, as_version=4).cells
    for name, anchor in SECTION_LINK.findall("\n".join(cell.source for cell in cells)):
        assert anchor in anchors(BOOK / name), "Run olsbook_publishing.refresh on this notebook."
        assert anchor.isascii() and not set(anchor) & set("$`*"), "JupyterLab cannot find this."
    for i, cell in enumerate(cells):
        if "solution" in cell.metadata.get("tags", []):
            assert cell.metadata.jupyter.source_hidden
            assert any("from olsbook_drawings" in before.source for before in cells[:i])


def test_a_link_lands_on_a_section_of_another_chapter(page, url):
    page.goto(url("link.ipynb"))
    link = page.get_by_role("link", name="On to the end")
    expect(link).to_have_attribute("href", re.compile("/files/"))  # JupyterLab has taken it over
    link.click()
    expect(page.get_by_role("heading", name=HEADING)).to_be_in_viewport()


@pytest.mark.parametrize("name", REFERENCE)
def test_a_link_opens_a_reference_page_as_a_page(page, url, name):
    page.goto(url("link.ipynb"))
    link = page.get_by_role("link", name=f"Read {name}")
    expect(link).to_have_attribute("href", re.compile("/files/"))
    link.click()
    viewer = page.locator(".jp-MarkdownViewer")
    expect(viewer.get_by_role("heading", name=REFERENCE[name])).to_be_visible()
    assert not re.search(r"Unknown (Directive|Role)|:::|\$", viewer.inner_text())


def test_the_learning_rate_slider_crosses_the_limit(page, url, cross_the_limit):
    run_notebook(page, url(CHAPTER.name))
    cross_the_limit(page)
    stills = CHAPTER.read_text("utf-8").count('"<Figure: ')
    expect(page.locator(".jp-OutputArea img:visible")).to_have_count(stills)  # each one once
    expect(page.locator(".jp-RenderedText[data-mime-type$='stderr']")).to_have_count(0)
    assert ":::" not in page.locator(".jp-Notebook:visible").inner_text()


def test_run_all_shows_no_solution_and_keeps_the_readers_answer(page, url):
    run_notebook(page, url("exercise.ipynb"))
    outputs = page.locator(".jp-OutputArea")
    expect(outputs.last).to_contain_text("the slope is mine")
    expect(outputs.nth(2)).to_have_text(re.compile(r"^This solution is folded\.[^\d]*$"))
    page.locator(".jp-Cell").nth(2).get_by_text("# Solution").first.click()
    page.locator(".jp-Cell").nth(2).locator(".cm-content").press("Control+Enter")
    expect(outputs.nth(2)).to_contain_text(re.compile("it is 42.*43", re.S))


def test_an_explorer_is_saved_and_without_its_kernel_says_what_to_press(page, url):
    run_notebook(page, url("saved.ipynb"))
    slider, output = page.get_by_role("slider", name="k"), page.locator(".jp-OutputArea")
    slider.press("d")
    slider.press("d")  # which would delete the cell
    expect(output.get_by_text("still picture")).to_be_hidden()
    with page.expect_response(lambda r: r.request.method == "PUT" and "saved.ipynb" in r.url):
        slider.press("Control+s")

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    slider.press("End")
    expect(page.locator(".ols-stale .ols-readout")).to_contain_text("run this cell again")

    page.goto(url("saved.ipynb"))
    expect(output.get_by_text("model not found")).to_be_attached()
    expect(output.get_by_text("model not found")).to_be_hidden()
    expect(output.get_by_role("img", name="A point.")).to_be_visible()
    expect(output.get_by_text("Run All Cells")).to_be_visible()


def test_dragging_builds_no_backlog_and_an_error_is_shown(page, url):
    run_notebook(page, url("slow.ipynb"))
    slider, readout = page.get_by_role("slider", name="k"), page.locator(".ols-readout")
    slider.evaluate("""input => {
        for (let k = 8; k <= 100; k++) {
            input.value = k;
            input.dispatchEvent(new Event("input"));
        }
    }""")
    # Three calls make the explorer and its still. Then it asks for the first position and the last.
    expect(readout).to_have_text("<b>k</b> is 100 after 5 calls")
    slider.fill("7")
    expect(readout).to_contain_text("ZeroDivisionError")
    page.get_by_role("button", name="Reset").click()
    expect(readout).to_contain_text("is 0 after")
