"""A frame of marks, and how frames are packed for a browser."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from olsbook.figures.depth import with_depth
from olsbook.figures.marks import Mark
from olsbook.figures.panel import Panel


class Frame:
    """What an explorer shows for one setting.

    Parameters
    ----------
    readout
        A sentence about this setting.
    *panels
        A list of marks for each panel.

    Examples
    --------
    >>> Frame("Nothing yet.", []).readout
    'Nothing yet.'
    """

    def __init__(self, readout: str, *panels: Sequence[Mark]) -> None:
        self.readout, self.panels = readout, panels

    def on(self, panels: Sequence[Panel]) -> list[tuple[Panel, Sequence[Mark]]]:
        """Each panel with its marks, and in 3D their cues to depth."""
        if len(panels) != len(self.panels):
            raise ValueError(
                f"There are {len(panels)} panels but {len(self.panels)} lists of marks."
            )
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


def describe(alt: str, panels: Sequence[Panel], sliders: int = 0) -> dict[str, Any]:
    """The part of a scene that no control changes, as JSON. `room` is the CSS for its height."""
    controls = sliders and 105 + 36 * sliders
    wide = _height(rows(panels), controls + 25)
    narrow = _height([[panel] for panel in panels], controls + 40)
    room = f"--ols-wide: {wide}; --ols-narrow: {narrow}"
    encoded = [panel.encode() for panel in panels]
    return {"alt": alt, "panels": encoded, "room": room, "controls": [], "jumps": []}
