"""Fixed axes, and the conversion from data to the whole numbers that a browser draws."""

import itertools
import math
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from olsbook.figures.marks import COLORS, Mark
from olsbook.inputs import Matrix, Vector

UNITS = 2000  # whole-number positions along an axis: finer than any panel's pixels
FAR = 5000  # panel widths, beyond which a renderer's arithmetic is too coarse
MOST_DIGITS = 5  # characters in a tick's label
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, spec: str = ".3g") -> str:
    """Format a number for a read-out, with a true minus sign and powers of ten."""
    digits, _, power = format(value, spec).replace("inf", "∞").partition("e")
    digits = digits.replace("-", "−" if digits.strip("-0.%") else "")
    if not power:
        return digits
    return f"{digits} × " * (digits != "1") + "10" + str(int(power)).translate(_SUPERSCRIPT)


def round_values(low: float, high: float, most: int = 5) -> Vector:
    """Round numbers that cover a range, for ticks or for a slider, in at most `most` steps."""
    least = (high - low) / most * (1 - 1e-9)
    power = math.floor(math.log10(least))
    digit = next(d for d in (1, 2, 5, 10) if d * 10.0**power >= least)
    step = digit * 10.0**power
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return np.array([float(f"{digit * k}e{power}") for k in range(first, last + 1)])


@dataclass(frozen=True)
class Axis:
    """One axis of a panel. Its limits never move, so a diverging run cannot spoil the picture."""

    label: str
    low: float
    high: float
    _: KW_ONLY
    log: bool = False
    ticks: dict[float, str] | None = None  # positions and labels, in place of the automatic ones

    def __post_init__(self) -> None:
        if not (0 if self.log else -np.inf) < self.low < self.high < np.inf:
            raise ValueError(
                f"The axis {self.label!r} runs from {self.low} to {self.high}; it needs finite "
                "limits with low < high, and above zero if it is logarithmic."
            )

    @property
    def limits(self) -> tuple[float, float]:
        return self.low, self.high

    def fraction(self, values: Any) -> Any:
        """0 at the low end and 1 at the high end."""
        if self.log:
            return np.log(np.maximum(values, 1e-300) / self.low) / np.log(self.high / self.low)
        return (values - self.low) / (self.high - self.low)

    @cached_property
    def _units(self) -> tuple[float, int]:
        """An origin and a power of ten, which the title takes over from long tick labels."""
        if self.ticks is not None or self.log:
            return 0, 0
        values = round_values(*self.limits)
        roundest = min(values, key=lambda v: len(f"{v:.15g}".rstrip("0")))
        for origin, scaled in itertools.product((0, roundest), (False, True)):
            power = math.floor(math.log10(abs(values - origin).max())) if scaled else 0
            labels = (number(v, ".12g") for v in self._read(values, origin, power))
            if max(map(len, labels)) <= MOST_DIGITS:
                break
        return origin, power

    def _read(self, values: Vector, origin: float, power: int) -> Vector:
        decimals = 2 + power - math.floor(math.log10(self.high - self.low))
        return np.round((values - origin) / 10.0**power, decimals)

    @property
    def title(self) -> str:
        """The label, with whatever has been taken out of the ticks."""
        origin, power = self._units
        moved = f"{self.label} {'−+'[int(origin < 0)]} {number(abs(origin), '.15g')}"
        title = (f"({moved})" if power else moved) if origin else self.label
        return f"{title} / {number(10.0**power, '.0e')}" if power else title

    def labelled_ticks(self) -> dict[float, str]:
        """About five round positions, and what to write at each."""
        if self.ticks is not None:
            return self.ticks
        if self.log and self.high >= 30 * self.low:
            low, high = np.log10(self.limits)
            stride = math.ceil((high - low) / 5)
            powers = range(stride * math.floor(low / stride), math.floor(high + 1e-9) + 1, stride)
            ticks = {10.0**p: number(10.0**p, "g" if abs(p) < 4 else ".0e") for p in powers}
        else:
            values = round_values(*self.limits)
            read = zip(values, self._read(values, *self._units), strict=True)
            ticks = {v: number(r, "g" if self.log else ".12g") for v, r in read}
        return {v: label for v, label in ticks.items() if -1e-9 <= self.fraction(v) <= 1 + 1e-9}


@dataclass(frozen=True)
class Panel:
    """A 2D plot, or with `z` a 3D plot that the reader can rotate."""

    x: Axis
    y: Axis
    z: Axis | None = None
    _: KW_ONLY
    equal: bool = False  # one unit is equally long on every axis
    title: str = ""
    lead: bool = False  # the first of several panels gets the most room
    view: tuple[float, float] = (-60, 20)  # the first azimuth and elevation, in degrees

    @property
    def axes(self) -> tuple[Axis, ...]:
        return (self.x, self.y) if self.z is None else (self.x, self.y, self.z)

    @property
    def sides(self) -> list[float]:
        """The relative lengths of the axes."""
        spans = [axis.high - axis.low if self.equal else 1.0 for axis in self.axes]
        return [float(span / max(spans)) for span in spans]

    def fractions(self, mark: Mark) -> Matrix:
        """The mark in the unit box. Far points are drawn in along their direction from it."""
        if mark.xy.shape[1] != len(self.axes):
            raise ValueError(f"A {mark.xy.shape[1]}D mark cannot go in a {len(self.axes)}D panel.")
        with np.errstate(all="ignore"):
            xy = np.column_stack([a.fraction(mark.xy[:, i]) for i, a in enumerate(self.axes)])
            excess = abs(xy).max(axis=1) / FAR
            xy /= np.maximum(excess, 1)[:, None]
        if mark.kind == "line":  # a piece with both ends drawn in would cross at the wrong place
            xy[1:][(excess[1:] > 1) & (excess[:-1] > 1)] = np.nan
        return xy

    def encode(self) -> dict[str, Any]:
        """The panel as JSON."""
        axes = []
        for axis in self.axes:
            ticks = [[float(axis.fraction(v)), label] for v, label in axis.labelled_ticks().items()]
            axes.append({"label": axis.label, "title": axis.title, "ticks": ticks})
        look = {"equal": bool(self.equal), "lead": self.lead, "title": self.title}
        return {"axes": axes, "sides": self.sides, "units": UNITS, **look, "view": self.view}

    def encode_mark(self, mark: Mark) -> dict[str, Any]:
        """The mark as JSON: a flat list of coordinates, with null between pieces."""
        xy = np.rint(self.fractions(mark) * UNITS)
        whole = np.nan_to_num(xy).astype(int).astype(object)
        whole[np.isnan(xy).any(axis=1)] = None
        look = {key: v.item() if isinstance(v, np.generic) else v for key, v in vars(mark).items()}
        color = "currentColor" if mark.color == "ink" else COLORS[mark.color]
        return look | {"xy": whole.ravel().tolist(), "color": color, "drag": list(mark.movers)}
