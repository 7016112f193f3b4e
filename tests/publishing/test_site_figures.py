"""The figures of the built site, in Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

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
        for button in explorer.get_by_role("button").all():
            button.click()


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
