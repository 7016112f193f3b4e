"""Input to paint for every explorer: live, on the site, and as `interact` with matplotlib."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat

from benchmarks.timing import print_table
from olsbook_publishing.browser import chromium, jupyterlab, run_notebook

ROOT = Path(__file__).parent.parent
VIEWPORT = {"width": 1280, "height": 900}

# The usual way: the same frames and panels, as a PNG at matplotlib's default resolution.
BASELINE = """
import io as _io, IPython.display as _display, ipywidgets as _widgets, olsbook.figures

def _usual(explorer):
    name, slider = next(iter(explorer.controls.items()))

    def redraw(i):
        png = _io.BytesIO()
        explorer.still(**{name: slider.values[i]}).savefig(png, format="png", dpi=100)
        _display.display(_display.Image(png.getvalue()))

    last, start = len(slider.values) - 1, slider.values.index(slider.default)
    _widgets.interact(redraw, i=_widgets.IntSlider(start, 0, last))

for _shown in list(Out.values()):
    if isinstance(_shown, olsbook.figures.Explorer):
        _usual(_shown)
"""

# Move the first slider to and fro. Each time ends just after the frame that shows the change.
MEASURE = """async (root, moves) => {
    root.scrollIntoView({ block: "center", behavior: "instant" });
    const pause = (ms) => new Promise((done) => setTimeout(done, ms));
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const input = root.querySelector("input[type=range]");
    const usual = root.querySelector(".noUi-handle");
    const atTop = input ? input.value === input.max
        : +usual.getAttribute("aria-valuenow") === +usual.getAttribute("aria-valuemax");
    const times = [];
    await pause(300);
    for (let k = 0; k < moves; k++) {
        const step = (k % 2 === 0) === atTop ? -1 : 1;
        const changed = new Promise((done) => {
            const watcher = new MutationObserver((records) => {
                const added = records.flatMap((record) => [...record.addedNodes]);
                const drawn = (n) => n.matches?.("img, .ols-mark") || n.querySelector?.("img");
                if (!added.some(drawn)) return;
                watcher.disconnect();
                done(root.querySelector(".jp-OutputArea img")?.decode());
            });
            watcher.observe(root, { childList: true, subtree: true });
        });
        const start = performance.now();
        if (input) {
            input.valueAsNumber += step;
            input.dispatchEvent(new Event("input"));
        } else {
            const key = step > 0 ? "ArrowRight" : "ArrowLeft";
            usual.dispatchEvent(new KeyboardEvent("keydown", { key }));
        }
        await changed;
        await painted();
        times.push(performance.now() - start);
        await pause(60 + 17 * Math.random());
    }
    return times;
}"""


def milliseconds(page, selector, ready, moves):
    """The median for each match of `selector`, once it holds a match of `ready`."""
    medians = []
    for root in page.locator(selector).all():
        root.scroll_into_view_if_needed()
        root.locator(ready).first.wait_for(state="attached")
        medians.append(statistics.median(root.evaluate(MEASURE, moves + 1)[1:]))
    return medians


def rows(browser, url, folder, chapter):
    notebook = nbformat.read(chapter, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(BASELINE))
    nbformat.write(notebook, folder / chapter.name)
    with browser.new_page(viewport=VIEWPORT) as page:
        run_notebook(page, url(chapter.name))
        page.locator(".widget-interact img").first.wait_for(state="attached")
        live = milliseconds(page, ".ols-explore", "input", 15)
        usual = milliseconds(page, ".widget-interact", "img", 5)
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    with browser.new_page(viewport=VIEWPORT) as page:
        page.goto((ROOT / "_build/html/book" / f"{chapter.stem}.html").as_uri())
        site = milliseconds(page, ".ols-explore", "input", 15)
        for root, *times in zip(page.locator(".ols-explore").all(), usual, live, site, strict=True):
            name = root.locator("xpath=following::p[contains(@class, 'ols-caption')][1]/strong")
            kind = "3D" if root.locator(".ols-solid").count() else "2D"
            ratios = (f"{times[0] / time:.1f}×" for time in times[1:])
            yield [name.first.inner_text().rstrip("."), kind, *(f"{t:.0f}" for t in times), *ratios]


if __name__ == "__main__":
    book = Path(sys.executable).with_name("jupyter-book")
    subprocess.run([book, "build", ROOT], check=True, capture_output=True)
    chapters = sorted(ROOT.glob(f"book/{sys.argv[1] if sys.argv[1:] else '[0-9]'}*.ipynb"))
    chapters = [path for path in chapters if "<Explorer: " in path.read_text("utf-8")]
    with (
        tempfile.TemporaryDirectory() as scratch,
        jupyterlab(Path(scratch)) as url,
        chromium() as browser,
    ):
        print_table(
            "Explorers, input to paint (ms)",
            ["Explorer", "Kind", "`interact`", "Live", "Site", "Live speed", "Site speed"],
            (row for path in chapters for row in rows(browser, url, Path(scratch), path)),
        )
