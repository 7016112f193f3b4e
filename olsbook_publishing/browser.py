"""Drive Chromium, Firefox and a real JupyterLab on loopback, for the tests and the benchmarks."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from marionette_driver.marionette import Marionette
from playwright.sync_api import Browser, Page, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
SETTINGS: dict[str, object] = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "apputils-extension/themes": {"adaptive-theme": True},
}


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH, headless."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@contextmanager
def firefox() -> Iterator[Marionette]:
    """The Firefox on PATH, headless, by Mozilla's driver: Playwright needs a build of its own."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        driver = Marionette(
            bin=FIREFOX,
            app="fxdesktop",
            port=port,
            headless=True,
            gecko_log=folder,
        )
        try:
            driver.start_session()
            yield driver
        finally:
            driver.cleanup()


@contextmanager
def jupyterlab(folder: Path) -> Iterator[Callable[[str], str]]:
    """Serve `folder`, with settings of its own. Yield a function from a file's name to its URL."""
    state, token = folder / ".jupyter", secrets.token_hex()
    for name, values in SETTINGS.items():
        path = state / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    environment = os.environ | {
        "JUPYTER_CONFIG_DIR": str(state),
        "JUPYTER_RUNTIME_DIR": str(state),
        "JUPYTER_TOKEN": token,
        "JUPYTERLAB_SETTINGS_DIR": str(state / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(state / "workspaces"),
    }
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser"]
    options += ["--LabApp.extension_manager=readonly"]
    command = [sys.executable, "-m", "jupyterlab", *options]
    log = state / "server.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(command, cwd=folder, env=environment, stderr=errors) as server,
    ):
        try:
            deadline = time.monotonic() + 120
            while not (opened := list(state.glob("jpserver-*-open.html"))):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")
                time.sleep(0.2)
            url = json.loads((state / opened[0].name.replace("-open.html", ".json")).read_text())[
                "url"
            ]
            yield lambda name: f"{url}lab/tree/{name}?reset&token={token}"
        finally:
            server.terminate()


def run_notebook(page: Page, url: str) -> None:
    """Open a notebook in JupyterLab and run every cell."""
    page.set_default_timeout(180_000)
    page.goto(url)
    session = "window.jupyterapp?.shell.currentWidget?.sessionContext"
    page.wait_for_function(f"{session}?.kernelDisplayStatus === 'idle'")
    page.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-all-cells'); }")
