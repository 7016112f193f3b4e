"""The API page and the identity sheet, as they are stored and as JupyterLab shows them."""

import re
from pathlib import Path

import nbformat
import pytest

from olsbook_publishing import identity_sheet
from olsbook_publishing.identities import GROUPS

BOOK = Path(__file__).parents[2] / "book"


@pytest.mark.parametrize("name", ["api.md", "identity-sheet.md"])
def test_the_page_needs_no_directive(name):
    assert not re.search(r"(```|:::)\{|\{[\w:]+\}`", (BOOK / name).read_text("utf-8"))


def test_the_stored_sheet_is_up_to_date():
    page = (BOOK / "identity-sheet.md").read_text("utf-8")
    assert page == identity_sheet.rewritten(page), "Run `python -m olsbook_publishing.reference`."


def test_the_stored_sheet_has_a_whole_row_for_each_identity():
    rows = re.findall(r"^\| \$.*", (BOOK / "identity-sheet.md").read_text("utf-8"), re.MULTILINE)
    identities = [identity for group in GROUPS.values() for identity in group]
    assert [row.count("|") for row in rows] == [5 if i.order == 1 else 4 for i in identities]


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
