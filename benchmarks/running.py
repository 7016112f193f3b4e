"""What running a cell in the page costs, beside bare Pyodide and NumPy's wheel."""

import gzip
import statistics
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.timing import print_table
from olsbook_publishing.browser import CHROMIUM, QUIET, chromium
from olsbook_publishing.running.interpreter import numpy_wheel

ROOT = Path(__file__).parent.parent
CHAPTER, ANOTHER = "book/06-gradient-descent.html", "book/playground.html"
SMALL_CELL = "print(path)"

# The least that any page must do: start Pyodide in a worker, unpack NumPy and import it.
BARE = """async (wheel) => {
    const code = `
        const wheel = fetch("${wheel}").then((response) => response.arrayBuffer());
        const { loadPyodide } = await import("${location.origin}/node_modules/pyodide/pyodide.mjs");
        const pyodide = await loadPyodide();
        pyodide.unpackArchive(await wheel, "wheel");
        postMessage(pyodide.runPython("import numpy; str(numpy.ones(2))"));`;
    const start = performance.now();
    const script = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
    const worker = new Worker(script, { type: "module" });
    await new Promise((done, fail) => Object.assign(worker, { onmessage: done, onerror: fail }));
    return (performance.now() - start) / 1000;
}"""
# From the click, with no earlier sign of intent, to the frame after the new output.
RUN = """async (cell) => {
    const before = cell.querySelector(".ols-output"), start = performance.now();
    const shown = new Promise((done) => new MutationObserver(() => {
        if ((cell.querySelector(".ols-output") ?? before) !== before) done();
    }).observe(cell, { childList: true, subtree: true }));
    cell.querySelector(".ols-run").click();
    await shown;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const seconds = (performance.now() - start) / 1000;
    while (cell.ariaBusy) await new Promise((done) => setTimeout(done, 10));
    return seconds;
}"""
# From navigation to the frame after the load event, so that both sides have paid for their layout.
LOADED = """() => new Promise((done) => {
    requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000)));
})"""


@contextmanager
def counting_server(root):
    """Yield the address of `root`, and a list of the files that have been sent."""
    sent = []

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=root)

        def log_message(self, *_):
            pass

        def copyfile(self, source, target):
            sent.append(Path(self.translate_path(self.path)))
            super().copyfile(source, target)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", sent
        server.shutdown()


def kilobytes(files, part):
    sizes = (len(gzip.compress(path.read_bytes())) for path in files if part in path.as_posix())
    return f"{sum(sizes) / 1000:,.0f} KB"


def open_cell(context, address, words):
    page = context.new_page()
    page.goto(address)
    cell = page.locator("div.cell", has_text=words).first
    cell.scroll_into_view_if_needed()
    page.wait_for_load_state("networkidle")
    return cell


def times(browser, host, site, wheel, rounds):
    """Medians of rounds in which the two sides take turns, each with an empty cache."""
    bare, first, again, loads = [], [], [], {"*/nothing": [], "*/olsbook-run.js*": []}
    for _ in range(rounds):
        with browser.new_context() as context:
            page = context.new_page()
            page.goto(f"{host}/node_modules/pyodide/package.json")
            bare.append(page.evaluate(BARE, f"{host}/{wheel}"))
        with browser.new_context() as context:
            cell = open_cell(context, f"{site}/{CHAPTER}", SMALL_CELL)
            first.append(cell.evaluate(RUN))
            again += [cell.evaluate(RUN) for _ in range(10)]
        for blocked, seconds in 3 * list(loads.items()):
            with browser.new_context() as context:
                # Playwright's own routing would add a delay to every request.
                session = context.new_cdp_session(page := context.new_page())
                session.send("Network.enable")
                session.send("Network.setBlockedURLs", {"urls": [blocked]})
                page.goto(f"{site}/{CHAPTER}")
                seconds.append(page.evaluate(LOADED))
    return map(statistics.median, (bare, first, again, *loads.values()))


def sizes(browser, site, sent):
    """What one reader fetches, with a cache on disk as theirs is."""
    with tempfile.TemporaryDirectory() as profile:
        kind = browser.browser_type
        context = kind.launch_persistent_context(profile, executable_path=CHROMIUM, args=QUIET)
        sent.clear()
        cell = open_cell(context, f"{site}/{CHAPTER}", SMALL_CELL)
        yield "Reading: the buttons' script and style", kilobytes(sent, "olsbook-run.")
        yield "Reading: Python and the editor", kilobytes(sent, "_static/run/")
        cell.evaluate(RUN)
        yield "The first Run", kilobytes(sent, "_static/run/")
        sent.clear()
        open_cell(context, f"{site}/{ANOTHER}", "Your code").evaluate(RUN)
        yield "The first Run on another page", kilobytes(sent, "_static/run/")
        context.close()


def measure(root, rounds=5):
    wheel = numpy_wheel(root / "node_modules").relative_to(root).as_posix()
    with counting_server(root) as (host, sent), chromium() as browser:
        site = f"{host}/_build/html"
        bare, first, again, loaded, without = times(browser, host, site, wheel, rounds)
        rows = [
            ("First Run", f"{first:.2f} s", f"{bare:.2f} s, bare Pyodide", f"{first / bare:.2f}"),
            ("The same cell again", f"{1000 * again:.0f} ms", "", ""),
            (
                "Page load",
                f"{loaded:.2f} s",
                f"{without:.2f} s, no script",
                f"{loaded / without:.2f}",
            ),
        ]
        print_table("Running in the page", ["Chapter 6", "Time", "Beside", "Ratio"], rows)
        print_table("What it fetches", ["When", "Gzipped"], sizes(browser, site, sent))


def main():
    build = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", ROOT]
    subprocess.run(build, check=True, capture_output=True)
    measure(ROOT)


if __name__ == "__main__":
    main()
