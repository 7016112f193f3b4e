"""The figures of the built site, in Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

BOOK = Path(__file__).parents[2] / "book"
PAGES = sorted(path.stem for path in BOOK.iterdir() if path.suffix in (".ipynb", ".md"))
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
each_page = pytest.mark.parametrize("name", PAGES)


SCREENS = [(360, 560), (560, 360), (375, 553), (844, 340), (768, 1024), (1366, 650), (1920, 1080)]
STEPS = [(50, 50), (-50, 50), (-50, -50), (50, -50)]
HEIGHTS = "figures => figures.map((figure) => figure.offsetHeight)"

# Bring an explorer to the foot of the screen, and list what is out of view, covered or tiny.
FLAWS = """async (root) => {
    const settle = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    for (const _ of [1, 2]) {
        root.scrollIntoView({ block: "center" });
        await settle();
        scrollBy(0, root.getBoundingClientRect().bottom - innerHeight + 2);
    }
    const parts = root.querySelectorAll(".ols-panels > svg, .ols-readout, input, button");
    return [...parts].flatMap((part) => {
        const { left, right, top, bottom, width, height } = part.getBoundingClientRect();
        const spots = [[left + 5, top + 5], [right - 5, bottom - 5], [left + width / 2, top + 2]];
        const seen = spots.every((spot) => part.contains(document.elementFromPoint(...spot)));
        const least = { svg: [110, 85], INPUT: [70, 24] }[part.tagName] ?? [0, 0];
        const name = part.ariaLabel ?? part.textContent;
        return seen && width >= least[0] && height >= least[1] ? [] : [`${root.id}: ${name}`];
    });
}"""

# Press Play, and list the slider's value at each new picture until the button is Play again.
PLAY = """(root) => new Promise((done) => {
    const [slider, steps] = [root.querySelector("input"), []];
    const play = [...root.querySelectorAll("button")].find((one) => one.textContent === "Play");
    new MutationObserver(() => {
        steps.push(slider.ariaValueText);
        if (play.textContent === "Play") done(steps);
    }).observe(root.querySelector(".ols-panels"), { childList: true, subtree: true });
    play.click();
})"""
# Where a finger may land: each slider, and the spot of each panel that is furthest from any grip.
LANDINGS = """(root) => {
    const spot = (part, x, y) => {
        const { left, top, width, height } = part.getBoundingClientRect();
        return [left + x * width, top + y * height];
    };
    const grips = [...root.querySelectorAll(".ols-grip")].map((grip) => spot(grip, 0.5, 0.5));
    const room = ([x, y]) => Math.min(999, ...grips.map(([a, b]) => Math.hypot(x - a, y - b)));
    const free = (panel) => [[0.5, 0.5], [0.3, 0.3], [0.8, 0.7], [0.8, 0.3], [0.3, 0.7]]
        .map((at) => spot(panel, ...at)).sort((p, q) => room(q) - room(p))[0];
    const sliders = [...root.querySelectorAll("input")].map((slider) => spot(slider, 0.3, 0.5));
    return [...sliders, ...[...root.querySelectorAll(".ols-panels > svg")].map(free)];
}"""
VALUES = "all => all.map((one) => one.value)"


def unfold(page):
    """Open every drop-down, and wait for every figure to draw."""
    page.evaluate("document.querySelectorAll('article details').forEach(e => (e.open = true))")
    for scene in page.locator(".ols-scene").all():
        scene.scroll_into_view_if_needed()
        expect(scene.locator(".ols-mark").first).to_be_attached()


@each_page
def test_figures_keep_their_height_and_explorers_fit_every_screen(served, visit, name):
    page = visit(served, f"book/{name}.html", **PHONE)
    figures = page.locator(".ols-figure:not(details *)")
    before = figures.evaluate_all(HEIGHTS)
    unfold(page)
    assert figures.evaluate_all(HEIGHTS) == before
    flaws = {}
    for width, height in SCREENS if page.locator(".ols-explore").count() else []:
        page.set_viewport_size({"width": width, "height": height})
        for explorer in page.locator(".ols-explore").all():
            for flaw in explorer.evaluate(FLAWS):
                flaws.setdefault(flaw, []).append((width, height))
    assert flaws == {}


@each_page
def test_a_swipe_on_any_explorer_scrolls_the_page_and_moves_no_slider(served, visit, swipe, name):
    page = visit(served, f"book/{name}.html", **PHONE)
    for explorer in page.locator(".ols-explore:visible").all():
        explorer.scroll_into_view_if_needed()
        sliders = explorer.get_by_role("slider")
        expect(sliders.first).to_be_visible()
        before = sliders.evaluate_all(VALUES)
        for index in (0, -1):
            explorer.evaluate("root => root.scrollIntoView({ block: 'end' })")
            x, y = explorer.evaluate(LANDINGS)[index]
            assert swipe(page, (x, y), (x + 4, y - 100)) > 30, explorer.get_attribute("id")
        assert sliders.evaluate_all(VALUES) == before, explorer.get_attribute("id")


def drags(page, explorer, grip, step):
    """Whether dragging the grip by so many pixels moves a slider."""
    explorer.scroll_into_view_if_needed()
    sliders, box = explorer.get_by_role("slider"), grip.bounding_box()
    before = sliders.evaluate_all(VALUES)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + step[0], y + step[1], steps=2)
    page.mouse.up()
    return sliders.evaluate_all(VALUES) != before


@each_page
def test_from_a_file_every_control_works(site, visit, name):
    page = visit(site.as_uri(), f"book/{name}.html")
    unfold(page)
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
        for grip in explorer.locator(".ols-grip").all()[:1]:
            assert any(drags(page, explorer, grip, step) for step in STEPS), explorer.inner_text()
        for button in explorer.get_by_role("button").all():
            button.click()


def test_the_learning_rate_slider_crosses_the_limit(site, visit, cross_the_limit):
    cross_the_limit(visit(site.as_uri(), "book/06-gradient-descent.html"))


def test_figures_wait_until_they_are_near_and_steps_play(site, visit):
    page = visit(site.as_uri(), "book/06-gradient-descent.html")
    expect(page.locator(".ols-player")).not_to_have_count(0)
    assert page.locator(".ols-explore").last.locator("svg").count() == 0
    unfold(page)
    explorer = page.locator(".ols-explore", has=page.get_by_role("button", name="Play")).first
    explorer = page.locator(f"[id='{explorer.get_attribute('id')}']")
    steps = explorer.evaluate(PLAY)
    assert steps[0] == "0" and sum(int(step) < 100 for step in steps) >= 10  # the loss drops there
    assert len(set(steps)) == int(explorer.get_by_role("slider").get_attribute("max")) + 1


def test_print_and_a_browser_without_scripts_get_light_stills(site, visit, browser):
    page = visit(site.as_uri(), "book/intro.html", color_scheme="dark")
    still, room = page.locator(".ols-explore img").first, page.locator(".ols-room").first
    expect(still).to_be_hidden()
    page.emulate_media(media="print")
    expect(still).to_be_visible()
    expect(still).to_have_css("filter", "none")
    expect(room).to_be_hidden()
    with browser.new_page(java_script_enabled=False) as plain:
        plain.goto(page.url)
        expect(plain.locator(".ols-explore img").first).to_be_visible()
        expect(plain.locator(".ols-room").first).to_be_hidden()


@pytest.mark.parametrize("from_a_file", [True, False])
def test_an_explorer_opens_alone_with_its_settings(site, served, visit, from_a_file):
    page = visit(site.as_uri() if from_a_file else served, "book/08-plane.html")
    unfold(page)
    explorer = page.locator(".ols-explore:has(.ols-solid)").first

    def picture():
        camera = explorer.locator(".ols-solid .ols-grid").first.get_attribute("d")
        return explorer.locator(".ols-readout").inner_text(), camera

    explorer.get_by_role("slider").first.press("End")
    explorer.locator(".ols-solid").first.press("ArrowLeft")
    words, home = picture()[0], explorer.get_attribute("id")
    explorer.get_by_role("link", name="Full screen").click()
    page.wait_for_url(f"**/{home}.html?*view=*")
    expect(explorer.locator(".ols-readout")).to_have_text(words)
    assert explorer.bounding_box()["height"] > 0.9 * page.viewport_size["height"]
    assert explorer.evaluate(FLAWS) == []

    address = page.url
    explorer.get_by_role("slider").first.press("Home")
    page.wait_for_url(lambda url: url != address)
    before = picture()
    page.reload()
    assert picture() == before
    page.goto(address.partition("?")[0] + "?view=a,b&nothing=1")
    expect(explorer.locator(".ols-mark").first).to_be_attached()
    page.get_by_role("banner").get_by_role("link").click()
    expect(page.locator(f"[id='{home}']")).to_be_in_viewport()


def test_the_front_page_fits_one_screen(served, visit):
    page = visit(served, "book/intro.html", viewport={"width": 1280, "height": 800})
    page.goto(f"{served}/index.html")
    expect(page.get_by_role("slider").last).to_be_in_viewport()
