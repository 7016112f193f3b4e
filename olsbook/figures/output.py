"""Show a figure in a notebook, so that it still says something once its kernel has gone."""

from html import escape
from typing import Any

Bundle = tuple[dict[str, Any], dict[str, Any]]
TO_SEE = "To see it, choose Run All Cells in the Run menu."
WIDGET_MIME = "application/vnd.jupyter.widget-view+json"

# JupyterLab saves a widget's name but not the widget, and on reopening prints an error for it.
# This output follows the widget's, and its styles show whichever of the two has a picture.
STAND_IN = """<style>
.jp-OutputArea-child:not(:has(.ols-player)):has(+ * .ols-saved),
.jp-OutputArea-child:has(.ols-player) + :has(.ols-saved) {{ display: none; }}
.jp-OutputArea-child .ols-saved {{ display: block !important; }}
</style><div class="ols-saved" style="display: none">
<img src="data:image/png;base64,{png}" width="{width}" alt="{alt}">
<p>This is a still picture. To move it, choose Run All Cells in the Run menu.</p></div>"""


def publish(bundle: Bundle) -> None:
    """Display the output, and after a widget that a front end asked for, its stand-in."""
    from IPython.core.getipython import get_ipython
    from IPython.display import publish_display_data

    (data, metadata), show = bundle, publish_display_data
    show(data, metadata)  # type: ignore[no-untyped-call]
    request = getattr(get_ipython(), "parent_header", {})
    if WIDGET_MIME in data and "cellId" in request.get("metadata", {}):
        width, alt = metadata["image/png"]["width"], escape(metadata["image/png"]["alt"])
        show({"text/html": STAND_IN.format(png=data["image/png"], width=width, alt=alt)})  # type: ignore[no-untyped-call]
