"""The scripts, styles and typesetting of an HTML page."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config

import olsbook.figures

PLAYER = Path(olsbook.figures.__file__).with_name("web")
WEB = Path(__file__).with_name("web")


def _join(*paths: Path) -> str:
    return "\n".join(path.read_text("utf-8") for path in paths)


def _add_icon(app: Sphinx, config: Config) -> None:
    config.html_favicon = config.html_favicon or str(WEB / "icon.svg")


def _write_assets(app: Sphinx) -> None:
    if app.builder.format != "html":
        return
    static = Path(app.outdir) / "_static"
    static.mkdir(parents=True, exist_ok=True)
    script = _join(PLAYER / "draw.js", PLAYER / "player.js", *sorted(WEB.glob("*.js")))
    (static / "olsbook.js").write_text(f"(() => {{\n{script}}})();\n", "utf-8")
    (static / "olsbook.css").write_text(
        _join(PLAYER / "player.css", *sorted(WEB.glob("*.css"))), "utf-8"
    )
    app.add_js_file("olsbook.js", loading_method="defer")
    app.add_css_file("olsbook.css", priority=900)


def _drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], _: object) -> None:
    """Jupyter Book adds thebe's scripts twice, which throws, and they point at a CDN."""
    for kind in ("script_files", "css_files"):
        context[kind][:] = [
            asset
            for asset in context[kind]
            if "thebe" not in f"{asset.filename}{asset.attributes.get('body')}".lower()
        ]


def _bind_punctuation(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """A browser may break a line between a formula and the comma after it. Tie them together."""
    if app.builder.format != "html":
        return
    for formula in list(doctree.findall(nodes.math)):
        parent = formula.parent
        after = parent.index(formula) + 1
        words = parent[after] if after < len(parent) else None
        if isinstance(words, nodes.Text) and (match := re.match(r"[,.;:?)]+", words)):
            tied = nodes.inline("", "", formula, nodes.Text(match[0]), classes=["ols-tied"])
            parent[after - 1 : after + 1] = [tied, nodes.Text(words[match.end() :])]


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("config-inited", _add_icon)
    app.connect("builder-inited", _write_assets)
    app.connect("doctree-resolved", _bind_punctuation)
    app.connect("html-page-context", _drop_thebe, priority=900)
