"""The player alone, in Chromium: dragging, touch and depth."""

import numpy as np
import pytest
from playwright.sync_api import expect

from olsbook.figures import (
    Axis,
    Frame,
    Panel,
    Slider,
    arrows,
    draw,
    explore,
    line,
    plane,
    player,
    points,
    text,
)
from olsbook_publishing.site_kernel import whole_scene

SQUARE = Panel(Axis("x", 0, 10), Axis("y", 0, 10))
CUBE = Panel(*(Axis(name, 0, 10) for name in "xyz"))
PHONE = {"viewport": {"width": 390, "height": 664}, "has_touch": True, "is_mobile": True}
PAGE = """<meta name="viewport" content="width=device-width"><style>{}</style>
<body style="margin: 100vh 0"><div id="root"></div><script>{}</script>"""
QUARTERS = np.arange(41) / 4


def two_sliders(mark):
    controls = {"a": Slider("a", QUARTERS, 2), "b": Slider("b", QUARTERS, 2)}
    return explore(lambda a, b: Frame(f"{a:g} {b:g}", [mark(a, b)]), controls, [SQUARE], "")


DOT = two_sliders(lambda a, b: points(a + b / 2, b, drag=("a", "b")))


@pytest.fixture
def play(browser):
    """Mount a figure, with its frames stored or else asked for, and scroll to it."""
    pages, errors = [], []

    def mount(figure, stored=True, **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", errors.append)
        page.set_content(PAGE.format(player.STYLES, player.SCRIPT))
        if not stored:
            page.expose_function("ask", figure.answer)
        scene = whole_scene(figure) if stored and hasattr(figure, "controls") else figure.opening()
        page.evaluate("scene => { window.shown = mountPlayer(root, scene, window.ask) }", scene)
        page.evaluate("root.scrollIntoView({block: 'center'})")
        return page

    yield mount
    for page in pages:
        page.close()
    assert errors == []


def pixel(page, x, y):
    """Where a point of SQUARE is on the screen."""
    box = page.locator(".ols-axis").evaluate("path => path.getBoundingClientRect().toJSON()")
    return box["left"] + box["width"] * x / 10, box["bottom"] - box["height"] * y / 10


def drag(page, start, end):
    page.mouse.move(*pixel(page, *start))
    page.mouse.down()
    page.mouse.move(*pixel(page, *end), steps=3)
    page.mouse.up()


@pytest.mark.parametrize("stored", [True, False])
def test_a_dragged_point_goes_to_the_pointer_and_takes_the_sliders_along(play, stored):
    page = play(DOT, stored)
    drag(page, (7, 7), (9, 9))
    expect(page.locator(".ols-readout")).to_have_text("2 2")
    drag(page, (3, 2), (9, 8))
    expect(page.locator(".ols-readout")).to_have_text("5 8")
    expect(page.get_by_role("slider", name="b")).to_have_attribute("aria-valuetext", "8")


@pytest.mark.parametrize("stored", [True, False])
def test_an_arrow_follows_the_pointer_across_the_end_of_its_slider(play, stored):
    def frame(angle):
        tip = 5 + 3 * np.exp(1j * np.radians(angle)) + 5j
        return Frame(str(angle), [arrows([5, 5], [tip.real, tip.imag], drag="angle")])

    page = play(explore(frame, {"angle": Slider("a", range(0, 360, 5), 0)}, [SQUARE], ""), stored)
    drag(page, (8, 5), (5, 2))
    expect(page.locator(".ols-readout")).to_have_text("270")


def test_a_line_shifts_when_held_in_the_middle_and_tilts_when_held_near_an_end(play):
    page = play(two_sliders(lambda a, b: line([0, 10], [a, b], drag=("a", "b"))))
    drag(page, (5, 2), (5, 5))
    left, right = map(float, page.locator(".ols-readout").inner_text().split())
    assert abs(left - 5) <= 0.5 and abs(right - 5) <= 0.5
    drag(page, (9, right), (9, 8))
    left, right = map(float, page.locator(".ols-readout").inner_text().split())
    assert abs(0.1 * left + 0.9 * right - 8) < 0.2 and left < 6


def test_a_swipe_scrolls_unless_it_runs_along_a_slider_or_starts_on_a_grip(play, swipe):
    page = play(DOT, **PHONE)
    readout = page.locator(".ols-readout")
    assert swipe(page, pixel(page, 3, 2), pixel(page, 5, 6)) == 0
    expect(readout).to_have_text("2 6")
    box = page.get_by_role("slider", name="a").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.touchscreen.tap(x, y)
    expect(readout).to_have_text("5 6")
    assert swipe(page, (x, y), (box["x"] + box["width"], y + 5)) == 0
    expect(readout).to_have_text("10 6")
    assert swipe(page, (x, y), (x + 5, y - 150)) > 50
    expect(readout).to_have_text("10 6")
    assert page.get_by_role("slider", name="a").input_value() == "40"


def test_a_sideways_swipe_turns_a_3d_view_and_an_upward_one_scrolls(play, swipe):
    page = play(draw("", (CUBE, [points(5, 5, 5)])), **PHONE)
    assert swipe(page, (150, 330), (250, 330)) == 0
    assert page.evaluate("shown.panels[0].view()[0]") < -100
    assert swipe(page, (150, 330), (150, 180)) > 50


def test_what_is_behind_the_plane_is_drawn_first_and_names_never_collide(play):
    marks = [*plane(np.array([5, 0, 0]), (0, 10), (0, 10)), points(5, [3, 7], [2, 8])]
    marks += [text("one", 4.4, 5, 5, at="left"), text("two", 5.6, 5, 5, at="right")]
    page = play(draw("", (CUBE, marks)))
    shapes = """() => [...document.querySelectorAll(".ols-panels .ols-mark path")]
        .map((p) => p.getAttribute("d").match(/[aZh]/)?.[0] ?? "").join("")"""
    assert page.evaluate(shapes) == "aZh"  # a ring, the sheet, a dot
    page.evaluate("shown.panels[0].look([-60, -20])")
    assert page.evaluate(shapes) == "hZa"
    for azimuth in range(0, 360, 15):
        page.evaluate(f"shown.panels[0].look([{azimuth}, 20])")
        a, b = (name.bounding_box() for name in page.locator(".ols-note").all())
        assert abs(a["x"] - b["x"]) > min(a["width"], b["width"]) - 4 or abs(a["y"] - b["y"]) > 11


def test_a_player_whose_python_has_gone_says_so(play):
    page = play(DOT)
    page.evaluate(
        "scene => { mountPlayer(root, scene, () => Promise.reject(Error('Stopped.'))) }",
        DOT.opening(),
    )
    page.get_by_role("slider", name="a").press("End")
    expect(page.locator(".ols-stale .ols-readout")).to_have_text("Stopped.")
