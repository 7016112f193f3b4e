"""Figures for the chapter on checking a gradient."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import olsbook as ob
from olsbook import Array, Vector
from olsbook.figures import (
    Axis,
    BookFigure,
    Explorer,
    Frame,
    Mark,
    Panel,
    Slider,
    draw,
    explore,
    line,
    number,
    points,
    segments,
    straight_line,
)

Function = Callable[[Array], Any]

STEPS = np.array([float(f"{digit}e{power}") for power in range(-17, 0) for digit in "12359"] + [1])
BEST = {"Best forward": 3e-8, "Best central": 9e-6}  # for exp, as the chapter derives
FLOOR = 1e-17  # where an error of exactly zero is drawn
LOOKS: dict[Callable[..., Any], dict[str, Any]] = {
    ob.forward_difference: {"color": "fit", "label": "forward"},
    ob.central_difference: {"color": "data", "label": "central", "dash": True},
}


def _errors(rule: Callable[..., Any], f: Function, slope: float, steps: ArrayLike) -> Vector:
    """The relative error of a difference at θ = 1, for each step."""
    estimates = np.array([rule(f, 1.0, h) for h in np.atleast_1d(steps)])
    return np.asarray(np.maximum(abs(estimates / slope - 1), FLOOR))


def _error_panel(low: float) -> Panel:
    return Panel(
        Axis("step h", STEPS[0] / 3, 3, log=True), Axis("relative error", low, 10, log=True)
    )


def first_try(f: Function, slope: float) -> BookFigure:
    """The error of a forward difference at θ = 1."""
    errors = _errors(ob.forward_difference, f, slope, STEPS)
    return draw(
        "A V-shaped curve. As the step shrinks from 1, the error falls until the step is about "
        "10⁻⁸, and then it rises again.",
        (_error_panel(1e-11), [line(STEPS, errors)]),
    )


def _chords(f: Function, slope: float, h: float) -> list[Mark]:
    """The graph of f around θ = 1, less f(1), with its tangent and both estimates of it."""
    moves, ends = np.linspace(-1.2, 1.2, 61), np.array([-h, 0, h])
    here, heights = f(np.array(1.0)), f(1 + ends)
    rises = heights - here
    marks = [
        line(moves, f(1 + moves) - here, color="ink", size=1.2, label="function"),
        straight_line(np.array([0, slope]), (-1.2, 1.2), color="best", size=1, label="tangent"),
    ]
    for (rule, look), start in zip(LOOKS.items(), (1, 0), strict=True):
        estimate = float(rule(f, 1.0, h))
        through = np.array([rises[start] - estimate * ends[start], estimate])
        marks.append(straight_line(through, (-1.2, 1.2), **look))
    return [*marks, points(ends, rises, color="ink")]


_CHORD_PANEL = Panel(Axis("move in θ", -1.2, 1.2), Axis("change in f", -3.5, 5.5))


def chords(f: Function, slope: float, h: float) -> BookFigure:
    """The forward and the central chord beside the tangent at θ = 1."""
    return draw(
        "A rising curve with its tangent. The forward chord is much steeper than the tangent, "
        "and the central chord is nearly parallel to it.",
        (_CHORD_PANEL, _chords(f, slope, h)),
    )


def step_size(functions: Mapping[str, tuple[Function, float]]) -> Explorer:
    """Both differences at θ = 1, for named functions with their true slopes there."""
    first = next(iter(functions))
    curves = {
        name: [
            line(STEPS, _errors(rule, f, slope, STEPS), size=1.4, **look)
            for rule, look in LOOKS.items()
        ]
        for name, (f, slope) in functions.items()
    }

    def frame(name: str, h: float) -> Frame:
        f, slope = functions[name]
        forward, central = (_errors(rule, f, slope, h)[0] for rule in LOOKS)
        sizes = ["0" if error == FLOOR else number(error, ".2g") for error in (forward, central)]
        return Frame(
            "Both estimates are 0, because the stored value of f does not change."
            if forward == central == 1
            else f"The relative error is {sizes[0]} forward and {sizes[1]} central.",
            [
                segments([h, FLOOR], [h, 10], color="guide", size=2, drag="h"),
                *curves[name],
                points(h, forward, color="fit", size=9),
                points(h, central, color="data", size=11, shape="ring"),
            ],
            _chords(f, slope, h),
        )

    return explore(
        frame,
        {
            "h": Slider("Step h", STEPS, 0.5, show=".1g"),
            "name": Slider("Function", list(functions), first),
        },
        [_error_panel(FLOOR / 3), _CHORD_PANEL],
        alt="The V-shaped error curves of forward and central differences, beside the chords "
        "that they measure, for a step that you choose.",
        jumps={label: {"h": h, "name": first} for label, h in BEST.items()},
    )
