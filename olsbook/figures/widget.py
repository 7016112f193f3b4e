"""The live explorer: the site's player in a Jupyter widget, asking the kernel for each frame."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

from olsbook.figures.explorer import Explorer
from olsbook.figures.scene import pack

WEB = Path(__file__).with_name("web")


class _Player(anywidget.AnyWidget):
    _esm = "\n".join((WEB / f"{n}.js").read_text("utf-8") for n in ("draw", "player", "widget"))
    _css = (WEB / "player.css").read_text("utf-8")
    scene = traitlets.Dict().tag(sync=True)


def live(explorer: Explorer) -> dict[str, Any]:
    """Start a widget for the explorer, and return the notebook output that shows it."""
    player = _Player(scene=explorer.layout() | pack([explorer.frame()], explorer.panels))

    def answer(_: object, request: dict[str, Any], buffers: object) -> None:
        try:
            reply = pack([explorer.frame_at(request["positions"])], explorer.panels)
        except Exception as error:  # a message handler has no cell in which to show a traceback
            message = f"This setting raised {type(error).__name__}: {error}"
            reply = {"frames": [[message, *([] for _ in explorer.panels)]]}
        player.send(reply | {"id": request["id"]})

    player.on_msg(answer)
    view = {"version_major": 2, "version_minor": 1, "model_id": player.model_id}
    return {"application/vnd.jupyter.widget-view+json": view}
