"""What a figure puts out while the site is built: its picture, and every one of its frames.

Each of the build's kernels runs this file first. It imports nothing of the extension, whose Sphinx
would slow every kernel's start.
"""

import itertools
import math
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import publish_display_data

from olsbook.figures import BookFigure, Explorer
from olsbook.figures.scene import pack

MIME = "application/vnd.olsbook.figure+json"
MOST_FRAMES = 20_000


def whole_scene(explorer: Explorer) -> dict[str, Any]:
    """The layout with every frame, the last control varying fastest."""
    sizes = [len(slider.values) for slider in explorer.controls.values()]
    if math.prod(sizes) > MOST_FRAMES:
        raise ValueError(
            f"Sliders with {sizes} values make {math.prod(sizes):,} frames, and the site "
            f"stores at most {MOST_FRAMES:,}. Give them fewer values."
        )
    frames = map(explorer.frame_at, itertools.product(*map(range, sizes)))
    return explorer.layout() | pack(frames, explorer.panels)


def _show(figure: Any) -> None:
    is_explorer = isinstance(figure, Explorer)
    scene = whole_scene(figure) if is_explorer else figure.opening()
    png = (figure.still() if is_explorer else figure).png()
    publish_display_data({MIME: {"png": png, "alt": figure.alt, "scene": scene}})


if __name__ == "site_kernel":
    shell: Any = get_ipython()
    for kind in (Explorer, BookFigure):
        shell.display_formatter.ipython_display_formatter.for_type(kind, _show)
