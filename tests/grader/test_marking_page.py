"""marking.html and the feedback pages, opened from disk in a browser with no network."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from nbformat.v4 import new_markdown_cell
from playwright.sync_api import expect
from small_course import Course, cell, instructor_cells

MARKUP = r"""<script>document.title = "ran"</script> <img src="x" onerror="document.title = 'ran'">
[link](javascript:alert(1)) ![picture](picture.png) $\href{picture.png}{x}$ $\text{<b>a</b>}$

$$\boldsymbol\theta = \begin{bmatrix} 1 \\ 2 \end{bmatrix}$$

$\def\a{\a\a}\a$ $\style{position:fixed}{x}$ $\frac{1$
"""
NAMES = ["=one", "three", "two's"]


@pytest.fixture
def course(tmp_path):
    how = cell("how", "Thus.", new_markdown_cell, points=2, grade=True, solution=True)
    course = Course(tmp_path, [*instructor_cells(), how])
    course.enrol({f"{n}.ipynb": a for n, a in zip(NAMES, ["A.", "B.", MARKUP], strict=True)})
    return course


@pytest.fixture
def page(browser, course):
    with browser.new_context(offline=True) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((course.out / "marking.html").as_uri())
        yield page
        assert not errors


def points(page):
    return page.locator("section:visible").get_by_label("Points")


def press(page, *keys):
    for key in keys:
        is_key = key in ("Tab", "Enter", "ArrowDown", "ArrowUp")
        (page.keyboard.press if is_key else page.keyboard.type)(key)


def save_sheet(page, course):
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    download.value.save_as(path := course.root / download.value.suggested_filename)
    return path


def test_marking_by_keyboard_outlasts_a_reload_and_reaches_the_gradebook(page, course):
    comment = '-1: say "why", and; =show it'
    points(page).first.focus()
    press(page, "3,5", "Tab", comment, "Enter", "9", "Enter")
    expect(points(page).nth(1)).to_be_focused()
    expect(page.get_by_text("Give a number from 0 to 4.")).to_be_visible()
    points(page).nth(1).fill("2")
    page.get_by_label("Question", exact=True).select_option(index=1)
    points(page).last.fill("1")

    page.reload()
    expect(page.locator("#progress")).to_have_text("1 of 3 marked, 4 entries not in a sheet yet")
    rows = course.marks(save_sheet(page, course))
    assert [(row["why"], row["how"]) for row in rows.values()] == [
        ("3.5", ""),
        ("2", ""),
        ("", "1"),
    ]
    (feedback,) = course.out.glob("feedback/_one*")
    assert "-1: say &quot;why&quot;, and; =show it" in feedback.read_text(encoding="utf-8")


def test_a_comment_is_reused_by_keyboard_or_by_a_click(page, course):
    points(page).first.focus()
    press(page, "1", "Tab", "Say why.", "Enter", "2", "Tab", "Good.", "Enter", "3", "Tab")
    offers = page.get_by_role("group", name="Earlier comments").get_by_role("button")
    expect(offers).to_have_text(["Say why.", "Good."])
    offers.last.click()
    expect(page.locator("input:focus")).to_have_value("Good.")
    page.locator("input:focus").fill("WHY")
    expect(offers).to_have_text(["Say why."])
    press(page, "ArrowDown", "Enter")
    rows = course.marks(save_sheet(page, course))
    assert [row["why comment"] for row in rows.values()] == ["Say why.", "Good.", "Say why."]


def test_second_thoughts_are_no_conflict_but_another_markers_are(page, course):
    points(page).nth(1).fill("2")
    course.marks(save_sheet(page, course))
    points(page).nth(1).fill("3")
    assert course.marks(save_sheet(page, course))["three"]["why"] == "3"

    points(page).last.fill("1")
    course.type_in({"three": {"why": "4"}, "two's": {"why": "0"}})
    course.marks()
    page.reload()
    expect(points(page).nth(1)).to_have_value("4")
    expect(points(page).last).to_have_value("1")
    expect(page.get_by_text("The gradebook has: 0")).to_be_visible()
    rows = course.marks(save_sheet(page, course))
    assert [row["why"] for row in rows.values()] == ["", "4", "conflict (0 or 1)"]


def test_a_draft_does_not_follow_a_student_to_a_new_answer(page, course):
    points(page).nth(1).fill("2")
    sheet = save_sheet(page, course)
    course.enrol({"three.ipynb": "Changed."}, day=2)
    course.marks(sheet)
    page.reload()
    expect(points(page).nth(1)).to_have_value("")
    expect(page.get_by_text("The gradebook has: recheck (was 2)")).to_be_visible()


def test_names_and_marked_answers_can_be_hidden(page):
    points(page).first.fill("1")
    page.get_by_label("Hide names").check()
    page.get_by_label("Only unmarked").check()
    page.reload()
    expect(points(page)).to_have_count(2)
    assert not [name for name in NAMES if name in page.inner_text("body")]
    assert "scheme_marker" in page.inner_text("body")


@pytest.mark.parametrize("name", ["marking.html", "feedback/two's.html"])
def test_a_page_sets_formulas_shows_html_as_text_and_fits_a_phone(page, course, name):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((course.out / name).as_uri())
    expect(page.locator("math mtable").first).to_be_visible()
    assert len(requests) == 1
    assert page.title().startswith("small: ")
    assert page.locator("main :is(script, img, a, b, [href], [style])").count() == 0
    assert '<script>document.title = "ran"</script>' in page.inner_text("main")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert not [fault["id"] for fault in Axe().run(page).response["violations"]]
