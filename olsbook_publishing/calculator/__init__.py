"""The calculator page: its script and styles. `page_calculator` is the Python behind it."""

import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

HERE = Path(__file__).parent
PAGE = "book/calculator"
SCRIPTS = [HERE.parent / "running" / "web" / "dom.js", HERE / "calculator.js"]


def _add_assets(app: Sphinx, page: str, template: str, context: Any, doctree: object) -> None:
    if page != PAGE:
        return
    static = Path(app.outdir) / "_static"
    script = "\n".join(path.read_text("utf-8") for path in SCRIPTS).replace("export ", "")
    (static / "olsbook-calculator.js").write_text(f"(() => {{\n{script}}})();\n", "utf-8")
    shutil.copyfile(HERE / "calculator.css", static / "olsbook-calculator.css")
    app.add_js_file("olsbook-calculator.js", priority=950, loading_method="defer")
    app.add_css_file("olsbook-calculator.css", priority=950)


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("html-page-context", _add_assets, priority=100)
    # A page that is written again gets today's script.
    app.connect("env-get-outdated", lambda app, env, *changes: {PAGE} & env.found_docs)
