"""Cues to depth in a 3D panel, which the player and the stills both draw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from olsbook.figures.marks import Mark, points, segments
from olsbook.figures.panel import Panel
from olsbook.inputs import Vector

ON_THE_PLANE = 1e-6  # of the panel's width


@dataclass(frozen=True, eq=False)
class Placed(Mark):
    """A mark that knows where it lies in relation to the plane in its panel."""

    sides: str = ""  # for each row "+", "-" or "0": above the plane, below it, or neither
    below: str = "dot"  # the shape of a point that is below
    normal: tuple[float, ...] = ()  # for the plane itself, the direction of "above"
    faint: float = 0.6  # the opacity of what the plane hides


def _plane(panel: Panel, marks: Sequence[Mark]) -> tuple[Mark, Vector, float] | None:
    """The panel's one flat area, its upward normal, and its offset along that normal."""
    areas = [mark for mark in marks if mark.kind == "area"]
    if len(areas) != 1 or len(areas[0].xy) < 3 or not np.isfinite(areas[0].xy).all():
        return None
    corners = panel.fractions(areas[0]) * panel.sides
    _, s, Vt = np.linalg.svd(corners - corners.mean(axis=0), full_matrices=False)
    normal = np.copysign(1, Vt[2, 2]) * Vt[2]
    return (areas[0], normal, corners[0] @ normal) if s[2] < ON_THE_PLANE < s[1] else None


def _sides(mark: Mark, heights: Vector) -> str:
    """Only points and straight pieces have a side, and a piece through the plane has none."""
    signs = (heights > ON_THE_PLANE).astype(int) - (heights < -ON_THE_PLANE)
    if mark.kind != "points":
        if len(signs) % 3 != 2 or not np.isnan(heights[2::3]).all():
            return ""
        signs *= np.repeat(signs[0::3] * signs[1::3] >= 0, 3)[:-1]
    return "".join("0+-"[sign] for sign in signs)


def with_depth(panel: Panel, marks: Sequence[Mark]) -> list[Mark]:
    """A lone point gets a stem to the floor. Beside a plane, observations below it are hollow."""
    if panel.z is None or any(mark.xy.shape[1] != 3 for mark in marks):
        return list(marks)
    result: list[Mark] = []
    if lone := [mark.xy[0] for mark in marks if mark.kind == "points" and len(mark.xy) == 1]:
        feet = np.array([[x, y, panel.z.low] for x, y, _ in lone])
        stems = segments(lone, feet, "guide", 1, dash=True)
        result += [stems, points(*feet.T, color="guide", size=4)]
    if not (found := _plane(panel, marks)):
        return [*result, *marks]
    sheet, normal, offset = found
    keys: list[Mark] = []
    for mark in marks:
        sides = _sides(mark, panel.fractions(mark) * panel.sides @ normal - offset)
        if mark is sheet:
            result.append(Placed(**vars(mark), normal=tuple(normal.round(4).tolist())))
        elif (mark.kind, mark.color, mark.shape) == ("points", "data", "dot") and len(mark.xy) > 1:
            size = max(mark.size, 5) if len(mark.xy) <= 150 else mark.size  # room for a hole
            dots = vars(replace(mark, label="", size=size))
            result.append(Placed(**dots, sides=sides, below="ring", faint=1))
            none, name = np.empty((3, 0)), f"{mark.label} above the plane".strip()
            keys = [points(*none, label=name), points(*none, shape="ring", label="below it")]
        else:
            result.append(Placed(**vars(mark), sides=sides, below=mark.shape))
    return result + keys
