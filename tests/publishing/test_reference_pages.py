"""The API page and the identity sheet, as they are stored and as JupyterLab shows them."""

import inspect
import re
from pathlib import Path

import nbformat
import pytest
from numpydoc.docscrape import NumpyDocString

import olsbook as ob
from olsbook_publishing import api_page, reference
from olsbook_publishing.identities import GROUPS

BOOK = Path(__file__).parents[2] / "book"
FUNCTIONS = {name: f for name, f in api_page.public().items() if inspect.isfunction(f)}


@pytest.mark.parametrize("name", reference.PAGES)
def test_the_page_is_up_to_date_and_needs_no_directive(name):
    page = (BOOK / name).read_text("utf-8")
    assert page == reference.PAGES[name](page), "Run `python -m olsbook_publishing.reference`."
    assert not re.search(r"(```|:::)\{|\{[\w:]+\}`", page)


def test_the_stored_sheet_has_a_whole_row_for_each_identity():
    rows = re.findall(r"^\| \$.*", (BOOK / "identity-sheet.md").read_text("utf-8"), re.MULTILINE)
    identities = [identity for group in GROUPS.values() for identity in group]
    assert [row.count("|") for row in rows] == [5 if i.order == 1 else 4 for i in identities]


def test_the_api_page_lists_every_public_name():
    listed = set(re.findall(r"^### `(.*)`", api_page.rewritten(""), re.MULTILINE))
    names = {*ob.__all__, *(f"figures.{name}" for name in ob.figures.__all__), "datasets.line"}
    assert names - listed == {"Array", "Matrix", "Vector", "datasets", "figures.COLORS"}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_documents_its_parameters_its_result_and_an_example(name):
    function = FUNCTIONS[name]
    doc = NumpyDocString(inspect.getdoc(function))
    described = " ".join(entry.name for entry in doc["Parameters"] + doc["Other Parameters"])
    assert set(inspect.signature(function).parameters) <= set(re.findall(r"\w+", described))
    assert doc["Returns"] or function.__annotations__["return"] in (None, "None")
    assert any(">>>" in line for line in doc["Examples"])


def prose(path):
    if path.suffix == ".md":
        return path.read_text("utf-8")
    cells = nbformat.read(path, as_version=4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def test_links_to_sections_use_jupyterlabs_anchors():
    """That is the heading as it is written, with hyphens for spaces: `#Two-layouts`."""
    pages = {path.name: prose(path) for path in [*BOOK.glob("*.ipynb"), *BOOK.glob("*.md")]}
    sections = {
        f"{name}#{heading.replace(' ', '-')}"
        for name, text in pages.items()
        for heading in re.findall(r"^#+ (.*\S)", text, re.MULTILINE)
    }
    links = re.findall(r"\]\(([\w-]+\.ipynb#[^)\s]+)\)", "\n".join(pages.values()))
    assert links
    assert set(links) - sections == set()
