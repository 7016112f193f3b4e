"""The live explorer: the site's player in a Jupyter widget, asking the kernel for each frame."""

from collections.abc import Callable
from typing import Any

from olsbook.figures import player
from olsbook.figures.output import Bundle
from olsbook.optional import needs

with needs("notebooks"):
    import anywidget
    import traitlets

Json = dict[str, Any]


class _Player(anywidget.AnyWidget):
    _esm = player.script("widget")
    _css = player.styles()
    scene = traitlets.Dict().tag(sync=True)


def live(still: Bundle, scene: Json, answer: Callable[[list[int]], Json]) -> Bundle:
    """Start a widget on the scene's one frame, and add it to the output that shows the still."""
    widget = _Player(scene=scene)
    widget.on_msg(
        lambda _, asked, __: widget.send(answer(asked["positions"]) | {"id": asked["id"]})
    )
    data, metadata = widget._repr_mimebundle_() or ({}, {})
    return data | still[0], metadata | still[1]
