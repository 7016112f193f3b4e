"""Give each explorer a page of its own that fills the screen, for a lecture or an iframe."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docutils import nodes
from jinja2 import Template
from sphinx import addnodes
from sphinx.application import Sphinx

from olsbook.figures import player
from olsbook_publishing.cells import containers

HERE = Path(__file__).parent
NUMBER = re.compile(r"Figure ([\dA-Z]+\.\d+)\.")


def _explorers(doctree: nodes.document, docname: str) -> Iterator[tuple[nodes.Element, str, str]]:
    """Each explorer's box, its name, and the stem of its page, such as figure-6.5."""
    count = 0
    for cell in containers(doctree, "cell"):
        after = cell.next_node(descend=False, siblings=True)
        caption = NUMBER.match(after.astext()) if after else None
        for i, box in enumerate(containers(cell, "ols-explore")):
            count += 1
            if caption and not i:
                yield box, f"Figure {caption[1]}", f"figure-{caption[1]}"
            else:
                yield box, "Figure", f"figure-{posixpath.basename(docname)}-{count}"


def _link(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.name == "html":
        for box, name, stem in list(_explorers(doctree, docname)):
            box["ids"].append(stem)
            box += nodes.raw(
                "", f'<a class="ols-alone" href="{stem}.html">{name}</a>', format="html"
            )


def _write_pages(
    app: Sphinx, page: str, _: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """The pages stand beside their chapter, whose addresses for files they can therefore share."""
    if app.builder.name != "html" or doctree is None:
        return
    template = Template((HERE / "page.html").read_text("utf-8"), autoescape=True)
    for box, name, stem in _explorers(doctree, page):
        image, frames = (
            next(box.findall(nodes.image)),
            next(box.findall(addnodes.download_reference)),
        )
        html = template.render(
            name=name,
            chapter=app.env.titles[page].astext(),
            back=f"{posixpath.basename(page)}.html#{stem}",
            static=context["pathto"]("_static", True),
            frames=context["pathto"](f"_downloads/{frames['filename']}", True),
            picture=image["uri"],
            alt=image["alt"],
        )
        path = Path(app.outdir, page).with_name(f"{stem}.html")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(html, "utf-8")


def _write_assets(app: Sphinx, error: Exception | None) -> None:
    if app.builder.name == "html" and not error:
        scripts = (HERE.with_name("web") / "address.js", HERE / "page.js")
        script = "\n".join([player.SCRIPT, *(path.read_text("utf-8") for path in scripts)])
        styles = player.STYLES + (HERE / "page.css").read_text("utf-8")
        Path(app.outdir, "_static", "explorer.js").write_text(script, "utf-8")
        Path(app.outdir, "_static", "explorer.css").write_text(styles, "utf-8")


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("doctree-resolved", _link)
    app.connect("html-page-context", _write_pages)
    app.connect("build-finished", _write_assets)
