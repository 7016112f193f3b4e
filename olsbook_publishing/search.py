"""What the search page looks through: each section's title, the terms it defines, and its text.

`search.js` ranks them with MiniSearch. Without npm the page keeps Sphinx's own search.
"""

import html
import json
import re
import shutil
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx

from olsbook_publishing.npm import node_modules

NOT_PROSE = ".cell, .highlight, .toctree-wrapper, .headerlink, .predict, .ols-number, thead, script"
NOT_PROSE += ", .ols-bar, .ols-copy, .ols-notice"  # the controls that run cells
FORMULA = re.compile(r"(<math.*?</math>)", re.DOTALL)


def _plain(block: Tag) -> str:
    """HTML with no tags but the formulas'."""
    parts = FORMULA.split(block.decode_contents().replace("</td>", " \N{MIDDLE DOT} "))
    parts[::2] = [re.sub("<[^>]+>", "", part) for part in parts[::2]]
    return " ".join("".join(parts).split()).rstrip(" \N{MIDDLE DOT}")


def _words(tag: Tag) -> str:
    return " ".join(tag.get_text().split())


def sections(body: str, address: str) -> list[dict[str, Any]]:
    """A record for each section of a page."""
    page = BeautifulSoup(body, "html.parser")
    for tag in page.select(NOT_PROSE):
        tag.decompose()
    records, chapter = [], page.h1 and _words(page.h1)
    # Innermost first, so that each takes its own text away from the section around it.
    for section in reversed(page.select("section:has(> :is(h1, h2, h3))")):
        heading = section.extract().select("h1, h2, h3")[0].extract()
        defined = section.select("p:not(.ols-caption) > strong, .proof > .admonition-title")
        blocks = section.select("tr, p:not(tr p, .admonition-title), .ols-formula")
        records.append(
            {
                "id": address if heading.name == "h1" else f"{address}#{section['id']}",
                "page": "" if heading.name == "h1" else html.escape(chapter or ""),
                "title": _plain(heading),
                "terms": " ; ".join(map(_words, defined)),
                "blocks": list(map(_plain, blocks)),
            }
        )
    return records[::-1]


def _kept(app: Sphinx, page: str) -> Path:
    """A build writes only the pages that changed, so each page's records are kept."""
    return Path(app.doctreedir, f"{page}.search.json")


def _read_page(app: Sphinx, page: str, template: str, context: dict[str, Any], _: object) -> None:
    context["sections_are_indexed"] = bool(node_modules(app))
    if page in app.env.found_docs and node_modules(app):
        records = sections(context["body"], app.builder.get_target_uri(page))
        _kept(app, page).write_text(json.dumps(records), "utf-8")


def _write_index(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html" or not (modules := node_modules(app)):
        return
    kept = [_kept(app, page) for page in sorted(app.env.found_docs)]
    records = [record for path in kept if path.exists() for record in json.loads(path.read_text())]
    folder = Path(app.outdir, "_static", "search")
    folder.mkdir(exist_ok=True)
    # A script and not JSON, because a page opened from a file may not fetch.
    script = f"const olsbookSections = {json.dumps(records, ensure_ascii=False)};\n"
    (folder / "sections.js").write_text(script, "utf-8")
    shutil.copy(modules / "minisearch/dist/umd/index.js", folder / "minisearch.js")
    shutil.copy(Path(__file__).with_suffix(".js"), folder)


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("html-page-context", _read_page)
    app.connect("build-finished", _write_index)
