"""Editing, running, stopping, keeping and downloading cells, as a reader does it."""

import gzip

import pytest
from axe_playwright_python.sync_playwright import Axe
from marionette_driver import By
from marionette_driver.keys import Keys
from nbclient import NotebookClient
from page_cells import cell_by_id, download, finished, need_runtime, press, run, write
from playwright.sync_api import expect
from small_book import LESSON, SmallBook

from olsbook_publishing.browser import FIREFOX, firefox

PAGE = "book/lesson.html"


@pytest.fixture(scope="module")
def book(site, tmp_path_factory):
    need_runtime(site)
    made = SmallBook(tmp_path_factory.mktemp("small") / "copy", site)
    made.build()
    return made


@pytest.fixture(scope="module")
def address(book):
    with book.served() as served:
        yield served


def cells(page, *names):
    return [cell_by_id(page, name) for name in names]


def test_a_reader_who_only_reads_fetches_none_of_it(address, visit):
    page = visit(address, f"{PAGE}?code=print(1)#code=print(1)")
    page.get_by_text("Up", exact=True).click()
    page.get_by_role("button", name="Download with my changes").scroll_into_view_if_needed()
    expect(page.locator(".ols-count")).to_have_text("1/2 done")
    fetched = page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert not [name for name in fetched if "/run/" in name] and not page.workers


def test_all_that_the_first_run_fetches_is_under_11_megabytes(book):
    files = [path for path in (book.html / "_static" / "run").rglob("*") if path.is_file()]
    assert sum(len(gzip.compress(path.read_bytes(), 6)) for path in files) < 11e6


def test_an_edit_reaches_the_cells_and_the_explorer_that_use_it(address, visit):
    page = visit(address, PAGE, viewport={"width": 1100, "height": 1600})
    scale, total, apart, explorer, scipy = cells(page, "scale", "sum", "apart", "explorer", "scipy")
    expect(run(total)).to_have_text("12")
    run(scale, "scale = 5")
    expect(explorer.locator(".ols-readout")).to_have_text("Height 5")
    explorer.get_by_role("slider").press("End")
    expect(explorer.locator(".ols-readout")).to_have_text("Height 15")
    for cell in (total, scipy):
        expect(cell).to_contain_text("Out of date")
    expect(apart).not_to_contain_text("Out of date")
    expect(scipy).to_contain_text("Needs SciPy")
    expect(scipy.locator(".cell_output")).to_contain_text("6.0")
    expect(run(total)).to_have_text("30")
    expect(total).not_to_contain_text("Out of date")

    press(scale, "Reset")
    expect(scale.get_by_role("textbox")).to_have_text("scale = 2")
    expect(page.get_by_text("Out of date")).to_have_count(0)
    expect(total.locator(".cell_output")).to_contain_text("12")
    press(scale, "Undo reset")
    expect(scale.get_by_role("textbox")).to_have_text("scale = 5")

    expect(run(cell_by_id(page, "answer"), "slope = 2 * scale")).to_contain_text(
        "You have changed an earlier cell"
    )
    expect(run(scale, "scale = 1 / 0")).to_contain_text("Line 1: scale = 1 / 0\nZeroDivisionError")
    expect(run(total)).to_contain_text("It needs an earlier cell, which failed")
    expect(run(apart, "import scipy\nscipy.linalg")).to_contain_text("but not scipy")
    expect(run(apart, "import olsbook\nolsbook.datasets.penguins()")).to_contain_text("not pandas")
    markup = "<img src=x onerror=alert(1)>"
    shown = (
        f"class A:\n  def _repr_html_(self): return 'no'\n  def __repr__(self): return {markup!r}"
    )
    expect(run(apart, f"{shown}\nA()")).to_have_text(markup)


def test_stop_ends_an_endless_loop_and_the_page_goes_on(address, visit):
    page = visit(address, PAGE)
    apart, explorer = cells(page, "apart", "explorer")
    run(explorer)
    write(apart, "while True:\n    print('again')")
    press(apart, "Run")
    expect(apart).to_contain_text("Only the first 20,000 characters")
    press(apart, "Stop")
    expect(apart).to_contain_text("Stopped.")
    expect(apart.get_by_role("button", name="Stop")).to_be_hidden()
    explorer.get_by_role("slider").press("End")
    expect(explorer.locator(".ols-readout")).to_have_text("Height 6")
    expect(run(apart, "1 + 1")).to_have_text("2")
    expect(run(apart, "def f(): f()\nf()")).to_contain_text("RecursionError")
    expect(run(apart, "import numpy\nnumpy.ones(10**9)")).to_contain_text("Error")
    assert page.evaluate("olsbookPython.call('math:hypot', 3, 4)") == 5


WHOLE_NUMBERS = """import numpy as np
prices, years = [245000, 312000, 279000], np.arange(2000, 2003)
y = np.array(prices)
print(y @ y, (y**2).sum(), repr(years**4), np.vander(years, 4)[0])
print(np.dot(prices, prices), np.square(prices), np.vander([2000], 4), np.power(10, 12))
print(np.full(3, 1e5).astype(int) ** 2, np.ones(2, dtype=int) << 40, np.prod(range(1, 20)))
print(np.repeat(y, np.array([1, 0, 2])), y[np.argsort(y)], np.bincount(years - 2000))"""


def test_whole_numbers_wrap_round_only_where_they_do_in_a_notebook(address, visit, capsys):
    apart = cell_by_id(visit(address, PAGE), "apart")
    for source in (WHOLE_NUMBERS, "import numpy as np\nprint(np.array([10**5], np.int32) ** 2)"):
        exec(source, {})
        expect(run(apart, source)).to_have_text(capsys.readouterr().out)


def test_an_exercise_answers_back_by_keyboard_on_a_phone_in_the_dark(address, visit):
    page = visit(address, PAGE, viewport={"width": 360, "height": 640}, color_scheme="dark")
    answer, solution = cells(page, "answer", "solution")
    assert "Not yet" not in page.content() and "Double the" not in page.content()
    page.get_by_text("Solution", exact=True).click()
    run(solution)

    answer.get_by_role("textbox").focus()
    page.keyboard.press("Shift+Enter")
    expect(finished(answer)).to_have_text("Not yet. Double the scale.")
    expect(page.locator(".ols-count")).to_have_count(0)
    page.keyboard.press("Tab")
    assert page.evaluate("!document.activeElement.closest('.cm-editor')")
    answer.get_by_role("textbox").focus()
    for key in ("Control+End", "Enter"):
        page.keyboard.press(key)
    page.keyboard.type("slope = 2 * scale")
    page.keyboard.press("Shift+Enter")
    expect(finished(answer)).to_have_text("Correct.")
    for key in ("ArrowLeft", "Escape", "Tab"):
        page.keyboard.press(key)
    assert page.evaluate("!document.activeElement.closest('.cm-editor')")

    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    found = Axe().run(page, context={"include": [".cell", ".ols-copy"]}).response["violations"]
    assert [(rule["id"], rule["nodes"][0]["html"]) for rule in found] == []
    page.reload()
    expect(page.locator(".ols-count")).to_have_text("1/2 done")


@pytest.mark.browser
@pytest.mark.skipif(not FIREFOX, reason="This test needs firefox-esr or firefox on PATH.")
def test_an_exercise_answers_back_in_firefox(address):
    with firefox() as gecko:

        def find(selector):
            return gecko.find_element(By.CSS_SELECTOR, f".tag_exercise {selector}")

        gecko.timeout.implicit = 120
        gecko.navigate(f"{address}/{PAGE}")
        find("[role=textbox]").click()
        find(".cm-content")
        typing = f"{Keys.DOWN}{Keys.END}{Keys.ENTER}slope = 2 * scale"
        gecko.actions.sequence("key", "keyboard").send_keys(typing).perform()
        find(".ols-run").click()
        assert find(".ols-verdict").text == "Correct."


def test_edits_outlive_a_reload_and_run_in_a_real_kernel(address, visit):
    page = visit(address, PAGE)
    scale, total = cells(page, "scale", "sum")
    write(scale, "scale = 7  # θ")
    page.reload()
    expect(scale.get_by_role("textbox")).to_have_text("scale = 7  # θ")
    expect(total).to_contain_text("Out of date")
    assert not page.workers
    notebook = NotebookClient(download(page)).execute()
    assert next(cell for cell in notebook.cells if cell.id == "sum").outputs[0].text == "42\n"
    page.on("dialog", lambda dialog: dialog.accept())
    with page.expect_event("load"):
        press(page, "Clear this page")
    expect(run(total)).to_have_text("12")


def test_the_copy_button_gives_the_edited_code_with_its_lines(address, visit):
    page = visit(address, PAGE, permissions=["clipboard-read", "clipboard-write"])
    write(apart := cell_by_id(page, "apart"), source := "def f():\n    return 1\n\n\nf()")
    apart.locator(".cell_input").hover()
    apart.locator(".cell_input .copybtn").click()
    assert page.evaluate("navigator.clipboard.readText()") == source


def test_two_tabs_keep_each_others_edits(address, browser):
    with browser.new_context() as context:
        first, second = context.new_page(), context.new_page()
        for page, name in [(first, "scale"), (second, "apart")]:
            page.goto(f"{address}/{PAGE}")
            write(cell_by_id(page, name), f"# in {name}")
        expect(cell_by_id(first, "apart")).to_contain_text("# in apart")
        assert {"# in scale", "# in apart"} <= {cell.source for cell in download(first).cells}


def test_edits_outlive_a_new_edition(site, visit, tmp_path):
    need_runtime(site)
    book = SmallBook(tmp_path / "copy", site)
    book.build()
    with book.served() as address:
        page = visit(address, PAGE)
        for name in ("scale", "sum", "apart", "answer"):
            write(cell_by_id(page, name), f"mine = '{name}'")
        renamed = {"scale": "moved", "answer": "rewritten"}
        revised = LESSON | {"sum": ["print(scale)"], "answer": ["slope = None", "exercise"]}
        book.write("lesson", {renamed.get(k, k): v for k, v in revised.items() if k != "apart"})
        book.build()
        for _ in range(2):
            page.goto(f"{address}/{PAGE}?again")
            for now, then in [("moved", "scale"), ("sum", "sum"), ("rewritten", "answer")]:
                expect(cell_by_id(page, now).get_by_role("textbox")).to_have_text(
                    f"mine = '{then}'"
                )
            expect(cell_by_id(page, "sum")).to_contain_text("has changed since you edited it")
            expect(page.locator(".ols-notice pre")).to_have_text("mine = 'apart'")
        assert "mine = 'apart'" in download(page).cells[-1].source


def test_a_browser_that_cannot_store_says_so(address, visit):
    page = visit(address, PAGE)
    page.evaluate("""() => {
        for (let size = 2 ** 23; size >= 1; size /= 2)
            try { localStorage.setItem(size, "x".repeat(size)) } catch {}
    }""")
    write(cell_by_id(page, "scale"), "scale = 3")
    expect(cell_by_id(page, "scale")).to_contain_text("cannot store your changes")
    assert "scale = 3" in [cell.source for cell in download(page).cells]


def test_run_can_be_tried_again_after_a_failed_download(address, browser):
    with browser.new_context() as context:
        context.route("**/numpy.zip", lambda route: route.abort(), times=1)
        context.route("**/pages/**", lambda route: route.abort(), times=1)
        page = context.new_page()
        page.goto(f"{address}/{PAGE}")
        total = cell_by_id(page, "sum")
        total.get_by_role("button", name="Run").press("Enter")
        expect(total).to_contain_text("did not load")
        page.wait_for_function("!olsbookPython.worker")
        expect(run(total)).to_have_text("12")


def test_what_is_typed_before_the_editor_comes_is_kept(address, visit):
    page, held = visit(address, PAGE), []
    page.route("**/run/page.js*", lambda route: held.append(route))
    scale = cell_by_id(page, "scale")
    with page.expect_request("**/run/page.js*"):
        scale.get_by_role("textbox").fill("scale = 9")
    scale.get_by_role("textbox").press("0")
    held[0].continue_()
    expect(scale.locator(".cm-editor")).to_be_visible()
    page.keyboard.press("1")
    expect(scale.get_by_role("textbox")).to_have_text("scale = 901")


def test_from_a_folder_the_page_says_how_to_get_run(book, visit):
    total = cell_by_id(visit(book.html.as_uri(), PAGE), "sum")
    press(total, "Run")
    expect(total).to_contain_text("make serve")


@pytest.mark.build
@pytest.mark.parametrize("lacking", ["npm", "network"])
def test_a_site_built_without_says_how_to_get_run(lacking, site, visit, tmp_path):
    book = SmallBook(tmp_path / "copy", site if lacking == "network" else None)
    if lacking == "network":
        need_runtime(site)
        modules = book.folder / "node_modules"
        libraries = [path for path in modules.resolve().iterdir() if path.name != ".cache"]
        modules.unlink()
        modules.mkdir()
        for path in libraries:
            (modules / path.name).symlink_to(path)
    said = book.build(PIP_NO_INDEX="1").stdout
    assert "run in the page" in said and "WARNING" not in said
    page = visit(book.html.as_uri(), PAGE)
    expect(page.locator(".ols-notice")).to_contain_text("install Node.js")
    expect(page.get_by_role("button", name="Run")).to_have_count(0)
    expect(page.locator(".cell_output").first).to_contain_text("12")


def test_the_playground_draws_pasted_columns_and_sends_nothing(site, served, visit):
    need_runtime(site)
    page, asked = visit(served, "book/playground.html"), []
    _, empty, box, explorer = page.locator("div.cell").all()
    expect(run(empty, "np.linalg.norm(ob.design_matrix([0]))")).to_contain_text("1.0")
    page.context.on("request", lambda request: asked.append(request.url))
    box.get_by_role("textbox").fill('a"""\\b\tcost\n1\t2\n2\tn/a\n3\t7')
    expect(run(explorer)).to_contain_text("On pasted line 3, cost is 'n/a'")
    box.get_by_role("textbox").fill('a"""\\b\tcost\n1\t2 €\n2\t4,5 €\n3\t7 €')
    box.get_by_role("textbox").press("Shift+Enter")
    expect(explorer).to_contain_text('3 rows: a"""\\b from 1 to 3, and cost from 2 to 7.')
    press(explorer, "The limit")
    expect(explorer.locator(".ols-readout")).to_contain_text("On the edge")
    assert not [url for url in asked if "/_downloads/" not in url]
