"""Figures for the chapter on floating point."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from olsbook import Matrix, Vector
from olsbook.figures import (
    Axis,
    BookFigure,
    Explorer,
    Frame,
    Mark,
    Panel,
    Slider,
    area,
    draw,
    explore,
    line,
    number,
    points,
    segments,
    straight_line,
    text,
)

LOOKS: dict[str, dict[str, Any]] = {
    "inverse": {"color": "residual", "shape": "cross", "size": 7},
    "Cholesky": {"color": "fit", "shape": "ring", "size": 8},
    "QR": {"color": "data", "shape": "dot", "size": 5},
    "SVD": {"color": "other", "shape": "ring", "size": 12},
    "ob.fit": {"color": "best"},
}


def _power_of_ten(power: int) -> str:
    return number(10.0**power, ".0e") if power else "1"


def _digits_axis(top: float = 17) -> Axis:
    return Axis("correct digits", -0.5, top, ticks={d: str(d) for d in range(0, 17, 4)})


def _bar_panel(names: Sequence[str]) -> Panel:
    methods = Axis("method", -0.6, len(names) - 0.4, ticks=dict(enumerate(names)))
    return Panel(methods, _digits_axis(18))


def _bars(digits: Mapping[str, float]) -> list[Mark]:
    marks = []
    for i, (name, height) in enumerate(digits.items()):
        corners = [(i - 0.3, 0), (i + 0.3, 0), (i + 0.3, height), (i - 0.3, height)]
        marks.append(area(corners, LOOKS[name]["color"], opacity=0.75))
        marks.append(text(number(height, ".1f"), i, height, at="above"))
    return marks


def scoreboard(X: Matrix, y: Vector, answers: Mapping[str, Vector]) -> BookFigure:
    """The data, and the correct digits of each answer when every coefficient should be 1."""
    errors = {name: max(abs(theta - 1).max(), 1e-16) for name, theta in answers.items()}
    x = X[:, 1]
    return draw(
        "Points on a steep polynomial, and bars of correct digits: fewest for the inverse, more "
        "for QR and the SVD, and all 16 for ob.fit.",
        (
            Panel(Axis("x", -1, 21), Axis("y, in millions", -0.15, 3.6)),
            [line(x, y / 1e6, color="guide", size=1), points(x, y / 1e6)],
        ),
        (
            _bar_panel([name.replace("Cholesky", "Chol.") for name in answers]),
            _bars({name: -np.log10(error) for name, error in errors.items()}),
        ),
    )


def toy_numbers(bits: int) -> BookFigure:
    """The numbers from 1/2 to 8 that have so many significant bits, and the error of rounding."""
    count = 2 ** (bits - 1)
    stored = np.append(np.outer([0.5, 1, 2, 4], 1 + np.arange(count) / count), 8)
    x = np.sort(np.append(stored, (stored[1:] + stored[:-1]) / 2))
    error = abs(x[:, None] - stored).min(axis=1)
    axis = Axis("number a", 0, 8.3, ticks={v: str(v) for v in (0, 1, 2, 4, 8)})
    dots = points(stored, 0, size=5, label="stored exactly")
    bound = line([0, 8.3], 2.0**-bits, color="guide", dash=True, label="half of machine epsilon")
    return draw(
        "The error of rounding is a row of teeth that double in size at each power of two. "
        "Divided by the number, it stays below one level line.",
        (
            Panel(axis, Axis("error", -0.02, 1.2 * error.max())),
            [line(x, error, color="residual", size=1.4, label="error of rounding"), dots],
        ),
        (
            Panel(axis, Axis("error ÷ a", -0.005, 1.2 * 2.0**-bits)),
            [line(x, error / x, color="residual", size=1.4), bound, dots],
        ),
    )


def wrong_way(x: Vector, y: Vector, exact: Vector, rounded: Vector) -> BookFigure:
    """The best line, and the line from a rounded Gram matrix."""
    ends = (x.min() - 0.5, x.max() + 0.5)
    marks = [
        straight_line(exact, ends, color="best", label="exact XᵀX"),
        straight_line(rounded, ends, dash=True, label="XᵀX rounded to three digits"),
        points(x, y, size=8, label="data"),
    ]
    return draw(
        "Three rising points. The exact line rises through them, and the line from the rounded "
        "Gram matrix falls.",
        (Panel(Axis("x", *ends, ticks={v: f"{v:.0f}" for v in x}), Axis("y", -1, 7)), marks),
    )


def _outcome(digits: float) -> str:
    return f"keeps {number(digits, '.1f')} digits" if digits else "refuses"


def losing_digits(results: Mapping[float, Matrix], names: Sequence[str]) -> Explorer:
    """Digits against κ(X). For each size of residual, row p holds the digits at κ(X) = 10ᵖ."""
    powers = np.arange(len(next(iter(results.values()))))
    kappas, ends = 10.0**powers, np.array([1, 1e16])
    guides = [
        line(ends, [16, 0], color="guide", size=1, label="κ(X) rule"),
        line(np.sqrt(ends), [16, 0], color="guide", size=1, dash=True, label="κ(X)² rule"),
    ]

    def frame(power: int, residual: float) -> Frame:
        table = results[residual]
        here = dict(zip(names, table[power], strict=True))
        curves = [
            points(kappas, column, label=name, **LOOKS[name])
            for name, column in zip(names, table.T, strict=True)
        ]
        cursor = segments((kappas[power], -0.5), (kappas[power], 17), color="ink", size=1)
        return Frame(
            f"Cholesky {_outcome(here['Cholesky'])}, and QR {_outcome(here['QR'])}.",
            [*guides, cursor, *curves],
            _bars(here),
        )

    controls = {
        "power": Slider("Condition number", powers.tolist(), 6, show=_power_of_ten),
        "residual": Slider("Residual ÷ fit", list(results), 0, show="g"),
    }
    ticks = {10.0**p: _power_of_ten(p) for p in range(0, 17, 4)}
    return explore(
        frame,
        controls,
        [
            Panel(Axis("κ(X)", 0.3, 1e16, log=True, ticks=ticks), _digits_axis(18)),
            _bar_panel(names),
        ],
        alt="Correct digits against the condition number. With no residual, the inverse and "
        "Cholesky lose digits twice as fast as QR and the SVD.",
        jumps={"κ(X) = 10⁸": {"power": 8}},
    )


def refinement(histories: Mapping[str, Sequence[Sequence[float]]]) -> BookFigure:
    """For each problem, the digits after each pass with a rounded and with an exact gradient."""
    views = []
    for title, (rounded, exact) in histories.items():
        passes = np.arange(len(exact))
        axis = Axis("passes", -0.2, passes[-1] + 0.2, ticks={k: str(k) for k in passes.tolist()})
        marks = [
            line(passes, rounded, dash=True, label="Xᵀe in floating point"),
            points(passes, rounded, color="fit", shape="ring"),
            line(passes, exact, color="best", label="Xᵀe exact, then rounded"),
            points(passes, exact, color="best"),
        ]
        views.append((Panel(axis, _digits_axis(), title=title), marks))
    return draw(
        "With a gradient in floating point the digits stall. With an exact gradient they "
        "jump to 16.",
        *views,
    )
