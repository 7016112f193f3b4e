"""Work a page's cells as a reader does."""

import nbformat
import pytest
from playwright.sync_api import expect


def need_runtime(site):
    if not (site / "_static" / "run").is_dir():
        pytest.skip("Cells run in the page only if the build has npm and can fetch NumPy.")


def cell_by_id(page, name):
    return page.locator(f'div.cell:has([data-cell="{name}"])')


def press(within, name):
    within.get_by_role("button", name=name, exact=True).first.click()


def write(cell, source):
    cell.get_by_role("textbox").focus()
    expect(cell.locator(".cm-editor")).to_be_visible()
    cell.get_by_role("textbox").fill(source)


def finished(cell):
    """Wait for the run that has just been asked for, and return the cell's output."""
    expect(cell.locator(".ols-bar [role=status]")).not_to_contain_text("…", timeout=300_000)
    return cell.locator(".ols-output")


def run(cell, source=None):
    if source is not None:
        write(cell, source)
    press(cell, "Run")
    return finished(cell)


def download(page):
    with page.expect_download() as started:
        press(page, "Download with my changes")
    notebook = nbformat.read(started.value.path(), as_version=nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    return notebook
