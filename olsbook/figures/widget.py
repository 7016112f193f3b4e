"""The live explorer: the site's player in a Jupyter widget, asking the kernel for each frame."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from olsbook.optional import needs

with needs("notebooks"):
    import anywidget
    import traitlets

Json = dict[str, Any]
WEB = Path(__file__).with_name("web")


class _Player(anywidget.AnyWidget):
    _esm = "\n".join((WEB / f"{n}.js").read_text("utf-8") for n in ("draw", "player", "widget"))
    _css = (WEB / "player.css").read_text("utf-8")
    scene = traitlets.Dict().tag(sync=True)


def live(scene: Json, frame_at: Callable[[list[int]], Json]) -> Json:
    """Start a widget on the scene's one frame, and return the notebook output that shows it."""
    player = _Player(scene=scene)

    def answer(_: object, request: Json, buffers: object) -> None:
        player.send(frame_at(request["positions"]) | {"id": request["id"]})

    player.on_msg(answer)
    view = {"version_major": 2, "version_minor": 1, "model_id": player.model_id}
    return {"application/vnd.jupyter.widget-view+json": view}
