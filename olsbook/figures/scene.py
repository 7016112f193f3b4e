"""A frame of marks, and how frames are packed for a browser."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from olsbook.figures.depth import with_depth
from olsbook.figures.marks import Mark
from olsbook.figures.panel import Panel


class Frame:
    """What an explorer shows for one setting: a sentence, and a list of marks for each panel."""

    def __init__(self, readout: str, *panels: Sequence[Mark]) -> None:
        self.readout, self.panels = readout, panels

    def on(self, panels: Sequence[Panel]) -> list[tuple[Panel, Sequence[Mark]]]:
        """Each panel with its marks, and in 3D their cues to depth."""
        if (given := len(self.panels)) != len(panels):
            raise ValueError(f"There are {len(panels)} panels but {given} lists of marks.")
        return [(p, with_depth(p, marks)) for p, marks in zip(panels, self.panels, strict=True)]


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
            seen[key] = len(marks)
            marks.append(panel.encode_mark(mark))
            marks[-1]["xy"] = arrays.setdefault(json.dumps(marks[-1]["xy"]), len(arrays))
        return seen[key]

    rows = [
        [frame.readout, *([store(p, mark) for mark in held] for p, held in frame.on(panels))]
        for frame in frames
    ]
    return {"arrays": [json.loads(array) for array in arrays], "marks": marks, "frames": rows}


def rows(panels: Sequence[Panel]) -> list[Sequence[Panel]]:
    """The panels as they stand on a wide page."""
    lead = int(panels[0].lead and len(panels) > 1)
    across = 2 if len(panels) - lead == 4 else 3
    return [panels[:1]] * lead + [panels[i : i + across] for i in range(lead, len(panels), across)]


def _height(rows: Sequence[Sequence[Panel]], pixels: int) -> str:
    """A CSS length for these rows of panels and so many pixels more. A cqw is 1% of the width."""

    def of(panel: Panel, across: int) -> str:
        if panel.z:
            return f"min({100 // across}cqw, 430px, 85svh)"
        shape = min(panel.sides[1] / panel.sides[0], 1) if panel.equal else 0.62
        most = 330 if panel.equal or len(rows) == 1 else 230
        return f"min({85 * shape / across:.0f}cqw + 55px, {most}px)"

    heights = (f"max({', '.join(of(panel, len(row)) for panel in row)})" for row in rows)
    return f"calc({' + '.join(heights)} + {pixels}px)"


def describe(alt: str, panels: Sequence[Panel], controls: Sequence[Any] = ()) -> dict[str, Any]:
    """The part of a scene that no control changes, as JSON. `room` is the CSS for its height."""
    below = len(controls) and 105 + 36 * len(controls)
    wide = _height(rows(panels), below + 25)
    narrow = _height([[panel] for panel in panels], below + 40)
    room, encoded = f"--ols-wide: {wide}; --ols-narrow: {narrow}", [p.encode() for p in panels]
    return {"alt": alt, "panels": encoded, "room": room, "controls": [*controls], "jumps": []}
