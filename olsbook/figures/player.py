"""The player, which draws a scene in a browser, and how a notebook shows it."""

from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

from olsbook.optional import needs

with needs("notebooks"):
    import anywidget
    import traitlets
    from IPython.core.getipython import get_ipython
    from IPython.display import publish_display_data

Json = dict[str, Any]
Bundle = tuple[Json, Json]  # an output's data and metadata
WIDGET_MIME = "application/vnd.jupyter.widget-view+json"
WEB = Path(__file__).with_name("web")
PARTS = ("marks", "axes", "drag", "panel", "controls", "player")
SCRIPT = "\n".join((WEB / f"{name}.js").read_text("utf-8") for name in PARTS)  # has `mountPlayer`
STYLES = (WEB / "player.css").read_text("utf-8")

# JupyterLab saves a widget's name but not the widget, and on reopening prints an error for it.
# This output follows the widget's, and its styles show whichever of the two has a picture.
STAND_IN = """<style>
.jp-OutputArea-child:not(:has(.ols-player)):has(+ * .ols-saved),
.jp-OutputArea-child:has(.ols-player) + :has(.ols-saved) {{ display: none; }}
.jp-OutputArea-child .ols-saved {{ display: block !important; }}
</style><div class="ols-saved" style="display: none">
<img src="data:image/png;base64,{png}" width="{width}" alt="{alt}">
<p>This is a still picture. To move it, choose Run All Cells in the Run menu.</p></div>"""


class _Widget(anywidget.AnyWidget):
    _esm = SCRIPT + "\n" + (WEB / "widget.js").read_text("utf-8")
    _css = STYLES
    scene = traitlets.Dict().tag(sync=True)


def live(still: Bundle, scene: Json, answer: Callable[[list[int]], Json]) -> Bundle:
    """Start a widget on the scene's one frame, and add it to the output that shows the still."""
    widget = _Widget(scene=scene)
    widget.on_msg(lambda _, ask, __: widget.send(answer(ask["positions"]) | {"id": ask["id"]}))
    data, metadata = widget._repr_mimebundle_() or ({}, {})
    return data | still[0], metadata | still[1]


def publish(data: Json, metadata: Json) -> None:
    """Display the output, and after a widget that a front end asked for, its stand-in."""
    publish_display_data(data, metadata)
    request = getattr(get_ipython(), "parent_header", {})
    if WIDGET_MIME in data and "cellId" in request.get("metadata", {}):
        look = metadata["image/png"] | {"alt": escape(metadata["image/png"]["alt"])}
        publish_display_data({"text/html": STAND_IN.format(png=data["image/png"], **look)})
