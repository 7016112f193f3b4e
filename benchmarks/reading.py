"""From navigation to every formula drawn, on a slowed phone: this site and the first edition's."""

import gzip
import os
import shutil
import statistics
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import unquote, urlsplit

import yaml
from hatchling.builders.wheel import WheelBuilder

from benchmarks.timing import print_table
from olsbook_publishing.browser import chromium
from olsbook_publishing.serve import server

ROOT = Path(__file__).parent.parent
FIRST_EDITION = "50a74ff"  # the last commit whose pages were typeset by MathJax in the browser
CHAPTERS = ["03-identities", "06-gradient-descent", "12-trusting-a-fit"]
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
SLOWDOWN, RUNS = 4, 3
BUILD = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]

# It ends after the first frame in which every formula is typeset and has its fonts.
DRAWN = """addEventListener("DOMContentLoaded", () => window.drawn = (async () => {
    await window.MathJax?.startup.promise;
    document.body.offsetHeight;
    await document.fonts.ready;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    if (document.querySelector("article .math:not(:has(math))")) throw Error("Not typeset.");
    return performance.now() / 1000;
})())"""
FETCHED = "performance.getEntries().filter(e => e.initiatorType).map(e => e.name)"


def first_edition(folder):
    """Build that commit's site with its own package, once. Only the timed chapters are run."""
    book, package = folder / "book", folder / "package"
    if not (book / "_build/html/index.html").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            ["git", "archive", "-o", folder / "a.zip", FIRST_EDITION], cwd=ROOT, check=True
        )
        shutil.unpack_archive(folder / "a.zip", book)
        wheel = next(WheelBuilder(str(book)).build(directory=str(folder), versions=["standard"]))
        shutil.unpack_archive(wheel, package, "zip")
        config = yaml.safe_load((book / "_config.yml").read_text())
        others = [path.name for path in book.glob("book/*.ipynb") if path.stem not in CHAPTERS]
        config["execute"]["exclude_patterns"] = others
        (book / "_config.yml").write_text(yaml.safe_dump(config))
        environment = os.environ | {"PYTHONPATH": str(package)}
        subprocess.run([*BUILD, "."], cwd=book, env=environment, check=True, capture_output=True)
    return book / "_build/html"


def visit(browser, site, chapter):
    """Seconds until the formulas are drawn, and gzipped bytes of the first view, with no cache."""
    with server(site) as files, browser.new_context(**PHONE) as context:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        page = context.new_page()
        page.add_init_script(DRAWN)
        context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})
        page.goto(f"http://127.0.0.1:{files.server_port}/book/{chapter}.html", timeout=120_000)
        seconds = page.evaluate("window.drawn")
        page.wait_for_load_state("networkidle")
        paths = {site / unquote(urlsplit(url).path[1:]) for url in page.evaluate(FETCHED)}
        files.shutdown()
    return seconds, sum(len(gzip.compress(path.read_bytes())) for path in paths)


def compare(browser, sites, chapter):
    """A row of the table. The two sites take turns."""
    runs = [[visit(browser, site, chapter) for site in sites] for _ in range(RUNS)]
    old, new = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
    sizes = [f"{size / 1000:.0f} KB" for _, size in runs[-1]]
    return [int(chapter[:2]), f"{old:.1f} s", f"{new:.1f} s", f"{old / new:.1f}×", *sizes]


def main():
    subprocess.run([*BUILD, ROOT], check=True, capture_output=True)
    sites = first_edition(ROOT / "_build/first-edition"), ROOT / "_build/html"
    header = ["Chapter", "MathJax", "Now", "Ratio", "Gzipped, MathJax", "Gzipped, now"]
    with chromium() as browser:
        rows = (compare(browser, sites, chapter) for chapter in CHAPTERS)
        print_table("Every formula drawn, on a slowed phone", header, rows)


if __name__ == "__main__":
    main()
