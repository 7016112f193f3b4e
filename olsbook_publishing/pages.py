"""The frame of an HTML page: its templates, scripts and styles."""

import re
import struct
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from olsbook.figures import player

WEB = Path(__file__).with_name("web")
TEMPLATES = Path(__file__).with_name("templates")
# What Jupyter Book adds to every page and the book does not use. Thebe's point at a CDN.
UNUSED = re.compile("thebe|toggle(button|hint|open)|design-tabs|sphinx_highlight", re.IGNORECASE)
UNSIZED = re.compile(r'<img (?![^>]*\b(?:width|style)=)(?=[^>]*src="[./]*_images/([^"]+\.png)")')


def _join(first: str, pattern: str) -> str:
    return "\n".join([first, *(path.read_text("utf-8") for path in sorted(WEB.glob(pattern)))])


def _configure(app: Sphinx, config: Config) -> None:
    config.html_favicon = config.html_favicon or str(WEB / "icon.svg")
    config.templates_path = [*config.templates_path, str(TEMPLATES)]
    config.html_context["default_mode"] = "light"  # without scripts; layout.html says the rest
    config.html_theme_options |= {
        "article_header_end": ["take-away.html", "article-header-buttons.html"],
        "back_to_top_button": False,
        "use_download_button": False,
        "use_fullscreen_button": False,
    }


def _write_assets(app: Sphinx) -> None:
    if app.builder.format != "html":
        return
    static = Path(app.outdir) / "_static"
    static.mkdir(parents=True, exist_ok=True)
    script = _join(player.SCRIPT, "*.js")
    (static / "olsbook.js").write_text(f"(() => {{\n{script}}})();\n", "utf-8")
    (static / "olsbook.css").write_text(_join(player.STYLES, "*.css"), "utf-8")
    app.add_js_file("olsbook.js", loading_method="defer")
    app.add_css_file("olsbook.css", priority=900)


def _lighten(app: Sphinx, page: str, template: str, context: dict[str, Any], _: object) -> None:
    """Leave out unused scripts. Menus in the header need Bootstrap's, so lay their buttons flat."""
    for kind in ("script_files", "css_files"):
        context[kind][:] = [
            asset
            for asset in context[kind]
            if not UNUSED.search(f"{asset.filename}{asset.attributes.get('body')}")
        ]
    groups = context.get("header_buttons", [])
    groups[:] = [button for group in groups for button in group.get("buttons", [group])]
    thebe = r'(?s)<script type="text/x-thebe-config">.*?</script>\s*<script>kernelName.*?</script>'
    context["body"] = re.sub(thebe, "", context.get("body", ""))


def _draw_once(app: Sphinx, page: str, template: str, context: dict[str, Any], _: object) -> None:
    """Our deferred scripts fill in parts of the page, so it is first drawn after they have run."""
    for script in context["script_files"]:
        if "defer" in script.attributes:
            script.attributes["blocking"] = "render"


def _size_images(app: Sphinx, page: str, template: str, context: dict[str, Any], _: object) -> None:
    """Give each picture its size, so that the text below does not move when it arrives."""
    sources = {name: path for path, name in app.builder.images.items()}

    def sized(tag: re.Match[str]) -> str:
        width, height = struct.unpack(">II", (app.srcdir / sources[tag[1]]).read_bytes()[16:24])
        return f'<img width="{width}" height="{height}" '

    context["body"] = UNSIZED.sub(sized, context.get("body", ""))


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("config-inited", _configure)
    app.connect("builder-inited", _write_assets)
    app.connect("html-page-context", _lighten, priority=900)
    app.connect("html-page-context", _draw_once, priority=900)
    app.connect("html-page-context", _size_images)
