"""What a build does with a faulty formula, a configured address, and no npm."""

import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from urllib.request import urlopen

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from olsbook_publishing.refresh import tidy
from olsbook_publishing.serve import server
from olsbook_publishing.wheel import wheel_path

ROOT = Path(__file__).parents[2]
BUILD = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
pytestmark = pytest.mark.build


def write_book(folder, page="a", **settings):
    for name in ("package.json", "package-lock.json"):
        shutil.copy(ROOT / name, folder)
    config = yaml.safe_load((ROOT / "_config.yml").read_text("utf-8")) | settings
    (folder / "_config.yml").write_text(yaml.safe_dump(config))
    (folder / "_toc.yml").write_text(f"format: jb-book\nroot: {page}\n")


@pytest.fixture
def no_npm(tmp_path_factory):
    """An environment whose PATH is an empty folder."""
    return os.environ | {"PATH": str(tmp_path_factory.mktemp("empty"))}


@pytest.mark.skipif(not shutil.which("npm"), reason="This test needs npm.")
def test_a_wrong_macro_fails_every_build_until_it_is_mended(tmp_path):
    write_book(tmp_path)
    (tmp_path / "a.md").write_text("# A\n\nThe slope is $\\thetta_1$.\n")
    for _ in range(2):
        done = subprocess.run([*BUILD, tmp_path], capture_output=True, text=True)
        assert done.returncode
        assert re.search(r"a: .*\\thetta", done.stdout + done.stderr)


def test_without_npm_the_site_is_whole_and_the_build_says_what_is_missing(tmp_path, no_npm, visit):
    address = {"html": {"baseurl": "https://example.org/course/"}}
    repository = {"repository": {"url": "https://github.com/owner/book", "branch": "spring"}}
    write_book(tmp_path, **address, **repository)
    code = "import olsbook as ob\nob.figures.learning_rate_explorer(*ob.datasets.line())"
    cells = [new_markdown_cell("# Slopes\n\nThe gradient is $X^\\top e$."), new_code_cell(code)]
    nbformat.write(tidy(new_notebook(cells=cells)), tmp_path / "a.ipynb")
    log = subprocess.check_output([*BUILD, tmp_path, "-W"], env=no_npm, text=True)
    assert len([line for line in log.splitlines() if "no npm" in line and "Node.js" in line]) == 1

    site = tmp_path / "_build/html"
    page = visit(site.as_uri(), "a.html")
    expect(page.locator("article mjx-container")).to_be_visible()
    expect(page.get_by_role("slider").first).to_be_visible()
    colab = "https://colab.research.google.com/github/owner/book/blob/spring/a.ipynb"
    expect(page.locator(f"a[href='{colab}']")).to_have_count(1)
    first = nbformat.read(site / "_sources/a.ipynb", as_version=4).cells[0].source
    assert f"olsbook[notebooks] @ https://example.org/course/{wheel_path()}" in first
    with server(site) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        search = visit(f"http://127.0.0.1:{files.server_port}", "search.html?q=gradient")
        expect(search.locator("#search-results li")).to_contain_text(["The gradient is"])
        files.shutdown()


def test_serve_builds_the_site_and_prints_its_address(tmp_path, no_npm):
    write_book(tmp_path)
    (tmp_path / "a.md").write_text("# Served from here\n")
    command = [sys.executable, "-m", "olsbook_publishing.serve", tmp_path]
    with subprocess.Popen(command, env=no_npm, stdout=subprocess.PIPE, text=True) as server:
        try:
            said = (re.search(r"http://127\.0\.0\.1:\d+/", line) for line in server.stdout)
            with urlopen(f"{next(filter(None, said))[0]}a.html") as response:
                assert b"Served from here" in response.read()
        finally:
            server.terminate()
