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

    for explorer in page.locator(".ols-explore").all():
        panels, readout = explorer.locator(".ols-panels"), explorer.locator(".ols-readout")
        first = panels.inner_html()
        for slider in explorer.get_by_role("slider").all():
            pictures = {first}
            for key in ("Home", "End"):
                slider.press(key)
                pictures.add(panels.inner_html())
                assert re.search(r"\w{3} \w", readout.inner_text())
                assert not re.search(r"\b(nan|inf|undefined)\b", readout.inner_text())
            assert len(pictures) > 1, slider.get_attribute("aria-label")
            assert not any("NaN" in picture for picture in pictures)
            explorer.get_by_role("button", name="Reset", exact=True).click()
            assert panels.inner_html() == first
        for button in explorer.get_by_role("button").all():
            button.click()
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


def test_the_learning_rate_slider_crosses_the_limit(site, visit, cross_the_limit):
    cross_the_limit(visit(site.as_uri(), "book/06-gradient-descent.html"))


def test_figures_wait_until_they_are_near_and_steps_play(site, visit):
    page = visit(site.as_uri(), "book/06-gradient-descent.html")
    expect(page.locator(".ols-player")).not_to_have_count(0)
    assert page.locator(".ols-explore").last.locator("svg").count() == 0
    explorer = page.locator(".ols-explore").first
    explorer.scroll_into_view_if_needed()
    explorer.get_by_role("button", name="Play").click()
    expect(explorer.get_by_role("slider")).to_have_attribute("aria-valuetext", "3000")
    expect(explorer.get_by_role("button", name="Play")).to_be_visible()


def test_print_and_a_browser_without_scripts_get_stills(site, visit, browser):
    page = visit(site.as_uri(), "book/intro.html")
    expect(page.locator(".ols-explore img")).to_be_hidden()
    page.emulate_media(media="print")
    expect(page.locator(".ols-explore img")).to_be_visible()
    plain = browser.new_page(java_script_enabled=False)
    plain.goto(page.url)
    expect(plain.locator(".ols-explore img")).to_be_visible()


def test_touch_turns_a_3d_view_moves_a_slider_and_still_scrolls(served, visit):
    page = visit(served, "book/08-plane.html", **PHONE)
    unfold(page)
    explorer = page.locator(".ols-explore:has(.ols-solid)").first
    view, slider = explorer.locator(".ols-solid").first, explorer.get_by_role("slider").first
    camera = view.locator(".ols-grid")
    session = page.context.new_cdp_session(page)

    def swipe(target, dx, dy):
        target.evaluate("e => e.scrollIntoView({block: 'center'})")
        box, before = target.bounding_box(), page.evaluate("scrollY")
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for k in range(9):
            touch = [{"x": x + dx * k / 8, "y": y + dy * k / 8}]
            kind = "touchMove" if k else "touchStart"
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touch})
            page.wait_for_timeout(30)
        page.wait_for_timeout(200)
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return page.evaluate("scrollY") - before

    home, position = camera.get_attribute("d"), slider.input_value()
    assert swipe(view, 80, 0) == 0
    turned = camera.get_attribute("d")
    swipe(slider, 130, 0)
    assert slider.input_value() != position
    assert camera.get_attribute("d") == turned != home
    view.press("ArrowLeft")
    assert camera.get_attribute("d") != turned
    assert swipe(view, 0, -150) > 50


def test_the_front_page_fits_one_screen(served, visit):
    page = visit(served, "book/intro.html", viewport={"width": 1280, "height": 800})
    page.goto(f"{served}/index.html")
    expect(page.get_by_role("slider").last).to_be_in_viewport()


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
