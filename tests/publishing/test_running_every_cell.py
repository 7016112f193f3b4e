"""Every cell that offers Run prints in the page what the notebook has stored."""

import re
from pathlib import Path

import nbformat
import pytest
from page_cells import need_runtime
from playwright.sync_api import expect

BOOK = Path(__file__).parents[2] / "book"
PAGES = sorted(BOOK.glob("*.ipynb"))
BEYOND_NUMPY = ("11-", "12-", "13-", "14-")
FIGURE = re.compile(r"<(Figure|Explorer): ")
OTHER_LIBRARY = re.compile(r"^\s*(import|from) (scipy|pandas|autograd|ipywidgets|sympy)", re.M)
RUN = """async (id) => {
  const bar = document.querySelector(`[data-cell="${id}"]`), cell = bar.closest(".cell");
  if (!bar.querySelector(".ols-run")) return null;
  bar.querySelector(".ols-run").click();
  do await new Promise((next) => setTimeout(next, 5));
  while (bar.querySelector("[role=status]").textContent.endsWith("…"));
  const texts = (selector) => [...cell.querySelectorAll(selector)].map((node) => node.textContent);
  return {
    ran: texts(".ols-output").length,
    text: texts(".ols-text, .ols-verdict").join(""),
    errors: texts(".ols-error"),
    figures: texts(".ols-output .ols-figure").length,
  };
}"""


def stored(cell):
    """The text that a cell stored, and its number of figures."""
    texts = [out.get("text") or out.data.get("text/plain", "") for out in cell.outputs]
    words = [text for text in texts if not FIGURE.match(text)]
    return "".join(words), len(texts) - len(words)


def squeezed(text):
    return re.sub(r"[\s`]", "", text)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_each_cell_gives_its_stored_output_and_each_solution_is_correct(path, site, served, visit):
    need_runtime(site)
    cells = [c for c in nbformat.read(path, as_version=4).cells if c.cell_type == "code"]
    page, wrong = visit(served, f"book/{path.stem}.html"), []
    on_page = page.eval_on_selector_all("[data-cell]", "bars => bars.map(b => b.dataset.cell)")
    for index, cell in enumerate(cells):
        tags = cell.metadata.get("tags", [])
        if {"exercise-check", "paste", "remove-input", "remove-cell"} & set(tags):
            assert (cell.id in on_page) == ("paste" in tags)
            continue
        text, figures = stored(cell)
        if not (shown := page.evaluate(RUN, cell.id)):
            computes = text.strip() and not figures and not re.match(r"<|interactive", text)
            excused = path.name.startswith(BEYOND_NUMPY) or OTHER_LIBRARY.search(cell.source)
            if (computes or "exercise" in tags) and not excused:
                wrong.append((cell.source, "has no Run"))
            continue
        if "exercise" in tags:
            text += stored(cells[index + 1])[0]
        same = "nbval-ignore-output" in tags or squeezed(shown["text"]) == squeezed(text)
        if not same or (shown["ran"], shown["errors"], shown["figures"]) != (1, [], figures):
            wrong.append((cell.source, shown, text))
        if "exercise" in tags:
            box = page.locator(f'div.cell:has([data-cell="{cell.id}"])')
            solution = next(c for c in cells[index:] if "solution" in c.metadata.get("tags", []))
            box.get_by_role("textbox").fill(f"{cell.source}\n{solution.source}")
            if not (shown := page.evaluate(RUN, cell.id))["text"].endswith("Correct."):
                wrong.append((solution.source, shown))
            box.get_by_role("button", name="Reset").first.click()
    assert not wrong, "\n\n".join("\n".join(map(str, entry)) for entry in wrong)
    for bar in page.locator(".ols-bar:has(a)").all():
        expect(bar).to_contain_text("JupyterLab")
