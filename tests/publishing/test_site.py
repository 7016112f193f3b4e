"""The book as a reader gets it: copied out of the wheel, built, and opened in Chromium."""

import functools
import gzip
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from olsbook_publishing.typeset import build_pdf

BOOK = Path(__file__).parents[2] / "book"
PAGES = sorted(path.stem for path in BOOK.iterdir() if path.suffix in (".ipynb", ".md"))
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
each_page = pytest.mark.parametrize("name", PAGES)


def unfold(page):
    """Open every drop-down, and wait for every figure to draw."""
    page.evaluate("""() => {
        const folded = "toggle-hidden";
        document.querySelectorAll(`.${folded}`).forEach(e => e.classList.remove(folded));
        document.querySelectorAll("article details").forEach(e => (e.open = true));
    }""")
    for scene in page.locator(".ols-scene").all():
        scene.scroll_into_view_if_needed()
        expect(scene.locator(".ols-mark").first).to_be_attached()


def serious_findings(page):
    options = {"resultTypes": ["violations"], "preload": False}  # preloading fails on file://
    report = Axe().run(page, "article.bd-article", options).response["violations"]
    serious = (finding for finding in report if finding["impact"] in ("serious", "critical"))
    return [(finding["id"], finding["nodes"][0]["html"][:200]) for finding in serious]


@functools.cache
def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@each_page
def test_from_a_file_the_mathematics_and_every_control_work(site, visit, name):
    page = visit(site.as_uri(), f"book/{name}.html")
    unfold(page)
    assert page.locator("article .math:not(:has(mjx-container)), mjx-merror").count() == 0
    assert page.locator("mjx-mtext[style*='color: red']").count() == 0  # an unknown command
    words = page.evaluate("""() => {
        const copy = document.querySelector("article").cloneNode(true);
        copy.querySelectorAll("pre, code, mjx-container").forEach(e => e.remove());
        return copy.textContent;
    }""")
    assert re.findall(r"\\[a-zA-Z(\[]+|\$|:::", words) == []

    assert serious_findings(page) == []


@each_page
def test_on_a_dark_phone_under_a_sub_path(served, visit, name):
    page = visit(served, f"book/{name}.html", color_scheme="dark", **PHONE)
    unfold(page)
    assert page.locator("html").get_attribute("data-theme") == "dark"
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    widths = page.evaluate(
        "[...document.querySelectorAll('.ols-panels > svg')].map(e => e.clientWidth)"
    )
    assert all(width > 280 for width in widths)  # the panels are stacked
    assert serious_findings(page) == []


@each_page
def test_links_lead_somewhere_and_the_page_is_light(site, name):
    path = site / "book" / f"{name}.html"
    for tag in parsed(path).select("[href], [src]"):
        address, anchor = urldefrag(tag.get("href") or tag.get("src"))
        if tag.name == "a" and address.startswith("https://"):
            continue
        target = (path.parent / unquote(address.partition("?")[0])).resolve() if address else path
        assert target.is_file(), address
        assert not anchor or parsed(target).find(id=unquote(anchor)), f"{address}#{anchor}"
    own = parsed(path).select("article img, .ols-scene a.download")
    files = [path, *(path.parent / (tag.get("src") or tag["href"]) for tag in own)]
    assert sum(len(gzip.compress(file.read_bytes())) for file in files) <= 1_000_000
    if (BOOK / f"{name}.ipynb").exists():
        assert parsed(path).select(f"a[href$='_sources/book/{name}.ipynb']")


def test_no_solution_is_published(site):
    assert len(list(site.glob("_downloads/*/*.ipynb"))) == 5
    for path in site.rglob("*.ipynb"):
        assert not re.search("BEGIN (SOLUTION|HIDDEN)", path.read_text("utf-8")), path
    assert [path.name for path in (site / "_sources").iterdir()] == ["book"]


def test_search_and_the_phone_menu(served, visit):
    page = visit(served, "search.html?q=pseudoinverse")
    expect(page.locator("#search-results a[href*='07-pseudoinverse']").first).to_be_visible()
    phone = visit(served, "book/intro.html", **PHONE)
    phone.locator(".primary-toggle:visible").tap()
    expect(phone.locator(".bd-sidenav a[href*='06-gradient']").first).to_be_in_viewport()


def test_the_pdf_holds_every_still_and_solution(site, monkeypatch, installed):
    if not (shutil.which("xelatex") and shutil.which("pdftotext")):
        pytest.skip("This test needs TeX and pdftotext.")
    monkeypatch.setenv("PYTHONPATH", str(installed[0]))
    pdf = build_pdf(site.parent.parent)
    pages = [parsed(site / "book" / f"{name}.html") for name in PAGES]
    words = subprocess.check_output(["pdftotext", pdf, "-"], encoding="utf-8")
    pictures = subprocess.check_output(["pdfimages", "-list", pdf], text=True)
    assert len(pictures.splitlines()[2:]) == sum(len(page.select("article img")) for page in pages)
    solutions = sum(len(page.select("div.solution")) for page in pages)
    assert len(re.findall(r"^\W*Solution", words, re.M)) >= solutions >= 70
    assert re.search(r"Chapter 1\s+Fitting a line", words)
    assert "??" not in words
    log = pdf.with_suffix(".log").read_text(errors="replace")
    assert "Missing character" not in log
    assert not re.search(r"Overfull \\[hv]box \((?!1\d\.)\d\d", log)  # by 20 points or more


def test_the_pdf_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match="apt-get install texlive-xetex"):
        build_pdf(tmp_path)
