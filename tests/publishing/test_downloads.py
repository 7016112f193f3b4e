"""From the site to a notebook: the install line works from wherever the site is."""

import json
import re
import shlex
import subprocess
import sys
import zipfile

import nbformat
import pytest
from playwright.sync_api import expect

from olsbook_publishing.wheel import wheel_path


@pytest.mark.parametrize("hosted", [True, False], ids=["served", "from a folder"])
def test_the_line_on_the_page_installs_the_package(site, served, visit, tmp_path, hosted):
    page = visit(served if hosted else site.as_uri(), "book/06-gradient-descent.html")
    page.get_by_role("button", name="Get this page as a notebook").click()
    line = page.locator("#ols-take-away pre")
    expect(line).to_be_visible()
    expect(page.locator("a[href*='colab']")).to_have_count(0)  # no repository is configured
    command = shlex.split(line.inner_text().removeprefix("%"))
    options = ["--no-deps", "--no-index", "--quiet", "--target", tmp_path]
    subprocess.run([sys.executable, "-m", *command, *options], check=True)
    assert (tmp_path / "olsbook_drawings/ch06.py").is_file()
    assert (tmp_path / "olsbook/_book/_toc.yml").is_file()


def test_a_download_names_the_address_that_it_came_from(served, visit):
    page = visit(served, "book/06-gradient-descent.html")
    page.get_by_role("button", name="Get this page as a notebook").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the notebook").click()
    assert download.value.suggested_filename == "06-gradient-descent.ipynb"
    notebook = nbformat.read(download.value.path(), as_version=4)
    nbformat.validate(notebook)
    assert (
        f'%pip install "olsbook[notebooks] @ {served}/{wheel_path()}"' in notebook.cells[0].source
    )
    assert notebook.cells[1].source.startswith("# ")


def test_each_notebook_that_needs_the_package_says_so_first_and_never_by_its_bare_name(site):
    for path in site.rglob("*.ipynb"):
        cells = json.loads(path.read_text("utf-8"))["cells"]
        says = [".whl" in "".join(cell["source"]) for cell in cells]
        assert says == [path.stem != "00-tour"] + [False] * (len(cells) - 1), path
    for path in [*site.rglob("*.ipynb"), *site.glob("book/**/*.html")]:
        text = path.read_text("utf-8")
        assert not re.search(r"pip install\W+olsbook(?!\S* @|-\d)", text), path


def test_the_site_carries_the_same_wheel_as_the_checkout(site, wheel):
    """The site of the tests is built from an installed package, which packs itself again."""
    with zipfile.ZipFile(site / wheel_path()) as carried, zipfile.ZipFile(wheel) as built:
        assert sorted(carried.namelist()) == sorted(built.namelist())
