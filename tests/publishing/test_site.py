"""Every page as a reader gets it: copied out of the wheel, built, and opened in a browser."""

import functools
import gzip
import re
from pathlib import Path
from urllib.parse import unquote, urldefrag, urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from olsbook_publishing.browser import FIREFOX, firefox

BOOK = Path(__file__).parents[2] / "book"
PAGES = sorted(path.stem for path in BOOK.iterdir() if path.suffix in (".ipynb", ".md"))
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
each_page = pytest.mark.parametrize("name", PAGES)

UNFOLD = "document.querySelectorAll('article details').forEach(e => (e.open = true))"
# Formulas that take no room, or whose box cuts off their top or their bottom.
BADLY_DRAWN = """[...document.querySelectorAll("article .math")].filter(formula => {
    const math = formula.querySelector("math")?.getBoundingClientRect();
    const box = (formula.querySelector(".ols-formula") ?? formula).getBoundingClientRect();
    const cut = formula.matches("div") && (math.top < box.top - 1 || math.bottom > box.bottom + 1);
    return formula.checkVisibility() && (!(math.width > 0 && math.height > 0) || cut);
}).map(formula => formula.textContent)"""
# What has moved since the page was first drawn, apart from the parts of a figure.
MOVES = """() => {
    const watcher = new PerformanceObserver(() => {});
    watcher.observe({ type: "layout-shift", buffered: true });
    const moved = watcher.takeRecords().flatMap(shift => shift.sources).map(source => source.node);
    const outside = moved.filter(node => node && !node.parentElement?.closest(".ols-figure"));
    return outside.map(node => node.textContent.slice(0, 60));
}"""


@pytest.fixture(scope="module")
def gecko():
    if not FIREFOX:
        pytest.skip("This test needs firefox-esr or firefox on PATH.")
    with firefox() as driver:
        driver.set_window_rect(width=500, height=900)
        yield driver


def draw_figures(page):
    for scene in page.locator(".ols-scene:visible").all():
        scene.scroll_into_view_if_needed()
        expect(scene.locator(".ols-mark").first).to_be_attached()


def serious_findings(page):
    options = {"resultTypes": ["violations"], "preload": False}  # preloading fails on file://
    report = Axe().run(page, "main", options).response["violations"]
    serious = (finding for finding in report if finding["impact"] in ("serious", "critical"))
    return [(finding["id"], finding["nodes"][0]["html"][:200]) for finding in serious]


@functools.cache
def parsed(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@each_page
def test_from_a_folder(site, visit, name):
    page = visit(site.as_uri(), f"book/{name}.html")
    page.evaluate(UNFOLD)
    draw_figures(page)
    assert page.evaluate(BADLY_DRAWN) == []
    assert serious_findings(page) == []


@each_page
def test_a_dark_phone_under_a_sub_path_is_light_and_still(site, served, visit, name):
    page = visit(served, f"book/{name}.html", color_scheme="dark", **PHONE)
    page.wait_for_load_state("networkidle")
    fetched = page.evaluate(
        "performance.getEntries().filter(e => e.initiatorType).map(e => e.name)"
    )
    files = {site / unquote(urlsplit(url.removeprefix(f"{served}/")).path) for url in fetched}
    assert sum(len(gzip.compress(file.read_bytes())) for file in files) <= 750_000
    assert "stix.woff2" not in {file.name for file in files}, "Add its characters to USUAL."

    height = page.evaluate("document.documentElement.scrollHeight")
    draw_figures(page)
    assert page.evaluate("document.documentElement.scrollHeight") == pytest.approx(height, abs=2)
    assert page.evaluate(MOVES) == []

    page.evaluate(UNFOLD)
    assert page.locator("html").get_attribute("data-theme") == "dark"
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert serious_findings(page) == []


@pytest.mark.browser
@each_page
def test_in_firefox(served, gecko, name):
    gecko.navigate(f"{served}/book/{name}.html")
    gecko.execute_script(UNFOLD)
    assert gecko.execute_script(f"return {BADLY_DRAWN}") == []
    page = "document.documentElement"
    assert gecko.execute_script(f"return {page}.scrollWidth - {page}.clientWidth") <= 0
    drawn = gecko.execute_script(
        """return (async () => {
        const frame = () => new Promise(done => requestAnimationFrame(done)), moved = [];
        for (const scene of document.querySelectorAll(".ols-scene")) {
            scene.scrollIntoView();
            while (!scene.querySelector(".ols-mark")) await frame();
            const slider = scene.querySelector("input[type=range]"), before = scene.innerHTML;
            if (!slider) continue;
            slider.value = slider.value === slider.max ? slider.min : slider.max;
            slider.dispatchEvent(new Event("input", { bubbles: true }));
            while (scene.innerHTML === before) await frame();
        }
        return document.querySelectorAll(".ols-scene:has(.ols-mark)").length;
    })()""",
        script_timeout=120_000,
    )
    assert drawn == len(gecko.find_elements("css selector", ".ols-scene"))


@each_page
def test_the_file_needs_no_typesetting_and_its_links_lead_somewhere(site, name):
    path = site / "book" / f"{name}.html"
    for tag in parsed(path).select("[href], [src]"):
        address, anchor = urldefrag(tag.get("href") or tag.get("src"))
        if tag.name == "a" and address.startswith("https://"):
            continue
        target = (path.parent / unquote(address.partition("?")[0])).resolve() if address else path
        assert target.is_file(), address
        if anchor and "=" not in anchor:
            assert parsed(target).find(id=unquote(anchor)), f"{address}#{anchor}"
    article = parsed(path).article
    assert all(formula.math for formula in article.select(".math"))
    code = ["pre", "code", "math", "textarea", "script", "style"]
    words = re.sub(rf"(?s)<({'|'.join(code)})\b.*?</\1>|<[^>]+>", "", str(article))
    assert re.findall(r"\\[a-zA-Z(\[]+|\$|:::", words) == []
    if (BOOK / f"{name}.ipynb").exists():
        assert parsed(path).select(f"a[href$='_sources/book/{name}.ipynb']")


def test_only_chapters_are_numbered_and_by_their_file_names(site):
    for name in PAGES:
        page = parsed(site / "book" / f"{name}.html")
        numbers = [tag.text.strip() for tag in page.select("h1 .section-number")]
        chapter = int(name[:2]) if name[0].isdigit() else 0
        assert numbers == ([f"{chapter}."] if chapter else []), name
        for count, title in enumerate(page.select(".exercise .caption-number"), 1):
            assert re.fullmatch(rf"Exercise {chapter or '[A-Z]'}\.{count} ", title.text)


def test_a_line_that_carries_on_a_sum_spaces_its_plus_as_tex_does(site):
    page = parsed(site / "book/05-normal-equations.html")
    starts = page.select("mtd.tml-right + mtd.tml-left > mrow > mo:first-child")
    assert {start["form"] for start in starts if start.text == "+"} == {"infix"}


def test_no_solution_is_published(site):
    notebooks = list(site.rglob("*.ipynb"))
    assert {path.stem for path in BOOK.glob("assignments/*.ipynb")} <= {n.stem for n in notebooks}
    for path in notebooks:
        assert not re.search("BEGIN (SOLUTION|HIDDEN)", path.read_text("utf-8")), path
    assert [path.name for path in (site / "_sources").iterdir()] == ["book"]


def test_without_scripts_formulas_and_solutions_can_be_read(site, browser):
    page = browser.new_page(java_script_enabled=False)
    page.goto((site / "book/03-identities.html").as_uri())
    solution = page.locator("details.solution:has(math)").first
    expect(solution.locator("math").first).to_be_hidden()
    solution.locator("summary").first.click()
    expect(solution.locator("math").first).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(1)  # the download, which needs no script
    page.close()


@pytest.mark.browser
def test_back_and_reload_return_to_an_open_solution_in_firefox(served, gecko):
    solution = "[...document.querySelectorAll('details.solution')].at(-2)"
    place = f"return {solution}.open ? {solution}.getBoundingClientRect().top : 'closed'"
    gecko.navigate(f"{served}/book/06-gradient-descent.html")
    gecko.execute_script(f"{UNFOLD}; {solution}.scrollIntoView()")
    before = gecko.execute_script(place)
    gecko.refresh()
    assert gecko.execute_script(place) == pytest.approx(before, abs=2)
    gecko.navigate(f"{served}/book/notation.html")
    gecko.go_back()
    assert gecko.execute_script(place) == pytest.approx(before, abs=2)


# Without touch, since its emulation lapses while a page unloads, and the buttons change size.
@pytest.mark.parametrize("screen", [{"viewport": PHONE["viewport"]}, {}], ids=["phone", "laptop"])
def test_links_back_and_reload_land_in_place(served, visit, screen):
    page = visit(served, "book/06-gradient-descent.html#exercises", **screen)
    assert 0 <= page.locator("#exercises").bounding_box()["y"] < 100
    solutions = page.locator("details.solution")
    for index in (0, 1, 3):
        solutions.nth(index).locator("summary").first.click()

    def place():
        opened = solutions.evaluate_all("all => all.map(solution => solution.open)")
        return pytest.approx(solutions.nth(3).bounding_box()["y"], abs=2), opened

    before = solutions.nth(3).bounding_box()["y"], place()[1]
    page.reload()
    assert place() == before
    page.goto(f"{served}/book/notation.html")
    page.go_back()
    assert place() == before

    page.goto(f"{served}/book/notation.html")
    page.goto(f"{served}/book/06-gradient-descent.html")  # a new visit, not a return
    assert page.evaluate("scrollY") == page.locator("details.solution[open]").count() == 0


def test_the_phone_drawers_open_and_close(served, visit):
    page = visit(served, "book/06-gradient-descent.html", **PHONE)
    page.locator(".primary-toggle:visible").tap()
    expect(page.locator("dialog a[href*='07-pseudoinverse']")).to_be_visible()
    page.keyboard.press("Escape")
    page.locator(".secondary-toggle:visible").tap()
    page.locator("dialog a[href='#exercises']").tap()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#exercises > h2")).to_be_in_viewport()


def test_on_a_phone_code_wraps_and_what_is_cut_off_says_so(served, visit):
    page = visit(served, "book/12-trusting-a-fit.html", **PHONE)
    page.evaluate(UNFOLD)
    cut_off = """[...document.querySelectorAll("article *")].filter(e =>
        e.scrollWidth > e.clientWidth + 2 && /auto|scroll/.test(getComputedStyle(e).overflowX))"""
    unmarked = f"{cut_off}.filter(e => !e.matches('.ols-more[tabindex]')).map(e => e.className)"
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert page.evaluate(unmarked) == []
    assert page.evaluate(f"{cut_off}.length") > 0
    assert page.evaluate(f"{cut_off}.filter(e => e.closest('.cell_input')).length") == 0


def test_a_dark_page_prints_light_with_its_solutions(site, visit):
    page = visit(site.as_uri(), "book/05-normal-equations.html", color_scheme="dark")
    state = (
        "[getComputedStyle(document.body).color, document.querySelector('details.solution').open]"
    )
    on_screen = page.evaluate(state)
    page.evaluate(f"addEventListener('beforeprint', () => (window.onPaper = {state}))")
    page.pdf(page_ranges="1")
    colour, is_open = page.evaluate("onPaper")
    assert is_open and max(map(int, re.findall(r"\d+", colour))) < 80
    assert page.evaluate(state) == on_screen


@pytest.mark.parametrize(
    ("query", "first", "also"),
    [
        ("chain rule", r"0[23]-.*chain-rule", "identity-sheet"),
        ("pseudoinverse", "07-pseudoinverse", "api"),
        ("log det", "03-identities|identity-sheet", "identity-sheet"),
        ("psuedoinverse", "07-pseudoinverse", "api"),
        ("normal equations", "05-normal-equations", "09-projection"),
        ("learning rate", "06-gradient-descent", "00-tour"),
        ("gradient", "02-vector-derivatives", "05-normal-equations"),
        ("condition number", "06-gradient-descent|11-floating-point", "assignments/"),
        ("check_gradient", "api", "04-checking-a-gradient"),
    ],
)
def test_search_puts_the_lesson_first(site, visit, query, first, also):
    page = visit(site.as_uri(), f"search.html?q={query}", color_scheme="dark")
    links = page.locator("#search-results a").evaluate_all("links => links.map(a => a.href)")
    assert re.search(f"/book/({first})", links[0])
    assert any(also in link for link in links)
    assert not re.search(r"\\[a-z]|\$|<|&\w+;", page.locator("#search-results").inner_text())
    assert serious_findings(page) == []


def test_search_takes_any_text(site, visit):
    page = visit(site.as_uri(), "search.html")
    page.locator("article input").fill('<img src=x onerror="zzz"> (.* qqqq')
    expect(page.get_by_role("status")).to_have_text("No sections found.")
