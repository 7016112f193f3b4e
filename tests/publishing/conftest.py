"""The built site, for every test file here.

It is built once in a test run, from a copy out of the wheel. To test a site that is already
built, name its folder: `OLSBOOK_BUILT_SITE=_build/html pytest tests/publishing`.
"""

import os
import threading
from pathlib import Path
from shutil import unpack_archive
from subprocess import run
from sys import executable

import pytest
from filelock import FileLock

from olsbook_publishing import serve

BUILD = ["-c", "from jupyter_book.cli.main import main; main()", "build"]


def build_copy(wheel, folder):
    """Unpack the wheel into `folder/package`, and build its book in `folder/copy`."""
    unpack_archive(wheel, folder / "package", "zip")
    environment = os.environ | {"PYTHONPATH": str(folder / "package")}
    log = ""
    for arguments in (["-m", "olsbook", "copy", "copy"], [*BUILD, "copy", "-W", "--keep-going"]):
        done = run([executable, *arguments], cwd=folder, env=environment, capture_output=True)
        log += (done.stdout + done.stderr).decode(errors="replace")
        if done.returncode:
            return f"{log}\nERROR: exit status {done.returncode}"
    return log


@pytest.fixture(scope="session")
def site(request, tmp_path_factory):
    """The folder of the site."""
    if built := os.environ.get("OLSBOOK_BUILT_SITE"):
        return Path(built).resolve()
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "site"
    log = folder.with_suffix(".log")
    with FileLock(folder.with_suffix(".lock")):
        if not log.exists():
            log.write_text(build_copy(request.getfixturevalue("wheel"), folder), "utf-8")
    said = log.read_text("utf-8")
    assert not [line for line in said.splitlines() if "WARNING" in line or "ERROR" in line], said
    return folder / "copy" / "_build" / "html"


@pytest.fixture(scope="session")
def served(site):
    """The address of the site on loopback, under a sub-path and with no final slash."""
    with serve.server(site.parent) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()


@pytest.fixture
def visit(browser):
    """Open a page. A script error, or a request that fails or leaves the site, fails the test."""
    problems, pages = [], []

    def open_page(base, path, **options):
        def guard(route):
            if route.request.url.startswith(base):
                return route.continue_()
            problems.append(route.request.url)
            return route.abort()

        pages.append(page := browser.new_page(**options))
        page.route("**/*", guard)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.goto(f"{base}/{path}")
        page.add_style_tag(content="* { animation: none !important; transition: none !important }")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert problems == []
