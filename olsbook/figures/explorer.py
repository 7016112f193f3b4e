"""`explore`: one function of the controls, played live, on the site and as a still."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, cast

from olsbook.figures.panel import Panel, number
from olsbook.figures.scene import Frame, describe, pack

if TYPE_CHECKING:
    from olsbook.figures.still import Canvas


@dataclass(frozen=True, eq=False)
class Slider:
    """A control that takes one of a list of values: numbers, or words for a choice."""

    label: str
    values: Any
    default: Any
    _: KW_ONLY
    show: str | Callable[[Any], str] | None = None  # a format specification, or a function
    marks: Mapping[str, Any] = field(default_factory=dict)  # values to label along the track
    play: bool = False  # whether a button plays through the values

    @cached_property
    def _digits(self) -> int:
        """The fewest significant digits, from three, that tell the values apart."""
        values = {float(value) for value in self.values if isinstance(value, Real)}
        return next(d for d in range(3, 18) if len({f"{v:.{d}g}" for v in values}) == len(values))

    def shown(self, value: Any) -> str:
        """The value as the reader sees it."""
        if callable(self.show):
            return self.show(value)
        if not isinstance(value, Real):
            return str(value)
        size = float(value)
        whole = len(f"{abs(size):.0f}") if abs(size) < 1e6 or self._digits > 6 else 0
        return number(cast(float, value), self.show or f".{max(self._digits, whole)}g")

    def including(self, exact: Sequence[Any]) -> "Slider":
        """A slider that can reach these values too. Each displaces a twin that it already has."""
        exact, values = [self.default, *self.marks.values(), *exact], list(self.values)
        if any(isinstance(value, str) for value in values):
            return replace(self, values=list(dict.fromkeys([*values, *exact])))

        def twins(a: Any, b: Any) -> bool:
            if self.show:
                return self.shown(a) == self.shown(b)
            return isinstance(a, Real) and abs(a - b) <= 1e-9 * (max(values) - min(values))

        for new in [value for value in exact if value not in values]:
            if len(old := [value for value in values if twins(new, value)]) == 1:
                values.remove(old[0])
        return replace(self, values=sorted({*exact, *values}))

    def encode(self) -> dict[str, Any]:
        """The slider as JSON. The browser knows its values only by position."""
        return {
            "label": self.label,
            "shown": [self.shown(value) for value in self.values],
            "values": [f"{float(v):.15g}" if isinstance(v, Real) else str(v) for v in self.values],
            "start": self.values.index(self.default),
            "marks": sorted([self.values.index(v), name] for name, v in self.marks.items()),
            "play": self.play,
        }


@dataclass(frozen=True, repr=False, eq=False)
class Explorer:
    """What `explore` returns. A notebook shows it when it is the last value of a cell."""

    function: Callable[..., Frame]
    controls: Mapping[str, Slider]
    panels: Sequence[Panel]
    alt: str
    jumps: Mapping[str, Mapping[str, Any]]

    def frame(self, **values: Any) -> Frame:
        """The frame at these values, with the other controls at their defaults."""
        return self.function(**{name: s.default for name, s in self.controls.items()} | values)

    def frame_at(self, positions: Sequence[int]) -> Frame:
        """The frame with each slider at this position."""
        pairs = zip(self.controls.items(), positions, strict=True)
        return self.function(**{name: slider.values[i] for (name, slider), i in pairs})

    def still(self, **values: Any) -> "Canvas":
        """One frame as a matplotlib figure."""
        from olsbook.figures.still import render

        frame, sliders = self.frame(**values), self.controls.items()
        shown = "; ".join(f"{s.label}: {s.shown(values.get(n, s.default))}" for n, s in sliders)
        return render(self.alt, self.panels, Frame(f"{shown}. {frame.readout}", *frame.panels))

    def layout(self) -> dict[str, Any]:
        """The panels, controls and buttons as JSON."""
        jumps = [
            [label, [s.values.index(to[n]) if n in to else None for n, s in self.controls.items()]]
            for label, to in self.jumps.items()
        ]
        controls = [slider.encode() | {"name": name} for name, slider in self.controls.items()]
        return describe(self.alt, self.panels, controls) | {"jumps": jumps}

    def opening(self) -> dict[str, Any]:
        """The layout with the default frame, for a player that can ask for the others."""
        return self.layout() | pack([self.frame()], self.panels)

    def answer(self, positions: Sequence[int]) -> dict[str, Any]:
        """The frame that a player asked for, as JSON. An error takes the read-out's place."""
        try:
            return pack([self.frame_at(positions)], self.panels)
        except Exception as error:  # no cell is running in which to show a traceback
            words = f"This setting raised {type(error).__name__}: {error}"
            return pack([Frame(words, *([] for _ in self.panels))], self.panels)

    def __repr__(self) -> str:
        return f"<Explorer: {self.alt}>"

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        from olsbook.figures.player import live

        return live(self.still().bundle(repr(self)), self.opening(), self.answer)

    def _ipython_display_(self) -> None:
        from olsbook.figures.player import publish

        publish(*self._repr_mimebundle_())


def explore(
    function: Callable[..., Frame],
    controls: Mapping[str, Slider],
    panels: Sequence[Panel],
    alt: str,
    jumps: Mapping[str, Mapping[str, Any]] | None = None,
) -> Explorer:
    """An interactive figure. `function` takes each of the `controls` by name, and returns a Frame.

    `alt` says what the picture shows. Each of `jumps` is a button that sets some of the controls.
    """
    jumps = jumps or {}
    if unknown := {name for to in jumps.values() for name in to} - set(controls):
        raise ValueError(f"A jump sets {sorted(unknown)}, but the controls are {list(controls)}.")
    sliders = {
        name: slider.including([to[name] for to in jumps.values() if name in to])
        for name, slider in controls.items()
    }
    explorer = Explorer(function, sliders, panels, alt, jumps)
    if not isinstance(first := explorer.frame(), Frame):
        raise TypeError(f"The function must return a Frame, not a {type(first).__name__}.")
    pack([first], panels)  # so that a mistake is an error in the cell that made it
    if unknown := {n for held in first.panels for mark in held for n in mark.movers} - {*controls}:
        raise ValueError(f"A mark drags {sorted(unknown)}, but the controls are {list(controls)}.")
    return explorer
