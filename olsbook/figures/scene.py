"""A frame of marks, and how frames are packed for a browser."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from olsbook.figures.marks import Mark
from olsbook.figures.panel import Panel


class Frame:
    """What an explorer shows for one setting: a sentence, then a list of marks for each panel."""

    def __init__(self, readout: str, *panels: Sequence[Mark]) -> None:
        self.readout, self.panels = readout, panels

    def on(self, panels: Sequence[Panel]) -> list[tuple[Panel, Sequence[Mark]]]:
        """Each panel with its marks."""
        if len(panels) != len(self.panels):
            raise ValueError(
                f"There are {len(panels)} panels but {len(self.panels)} lists of marks."
            )
        return list(zip(panels, self.panels, strict=True))


def pack(frames: Iterable[Frame], panels: Sequence[Panel]) -> dict[str, Any]:
    """Frames as JSON, with each distinct mark and each distinct array stored once.

    A mark that depends on one control is thus stored once for each value of that control alone.
    """
    arrays: dict[str, int] = {}
    marks: list[dict[str, Any]] = []
    seen: dict[tuple[Any, ...], int] = {}

    def store(panel: Panel, mark: Mark) -> int:
        key = (id(panel), *(vars(mark) | {"xy": mark.xy.tobytes(), "drag": mark.movers}).values())
        if key not in seen:
            encoded = panel.encode_mark(mark)
            seen[key] = len(marks)
            marks.append(
                encoded | {"xy": arrays.setdefault(json.dumps(encoded["xy"]), len(arrays))}
            )
        return seen[key]

    rows = [
        [frame.readout, *([store(p, mark) for mark in held] for p, held in frame.on(panels))]
        for frame in frames
    ]
    return {"arrays": [json.loads(array) for array in arrays], "marks": marks, "frames": rows}


def describe(alt: str, panels: Sequence[Panel]) -> dict[str, Any]:
    """The part of a scene that no control changes, as JSON."""
    return {"alt": alt, "panels": [panel.encode() for panel in panels], "controls": [], "jumps": []}
