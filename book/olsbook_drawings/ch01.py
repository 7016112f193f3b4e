"""Figures for the chapter on fitting a line."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

import olsbook as ob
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
    ellipses,
    explore,
    line,
    number,
    optimum,
    padded,
    points,
    residuals,
    round_values,
    segments,
    straight_line,
    text,
)

MOST_SQUARES = 8


def two_lines(x: Vector, y: Vector, lines: Mapping[str, Vector]) -> BookFigure:
    """The data, with two named lines that both look plausible."""
    panel = Panel(Axis("x", *padded(x, 0.04)), Axis("y", *padded(y)))
    marks = [points(x, y, size=5, opacity=0.8, label="observations")]
    for (name, theta), color in zip(lines.items(), ("fit", "ink"), strict=True):
        label = f"{name}: y = {theta[0]:g} + {theta[1]:g}x"
        marks.append(
            straight_line(theta, panel.x.limits, color=color, dash=color == "ink", label=label)
        )
    return draw(
        "A rising cloud of points, with two slightly different lines that both run through it.",
        (panel, marks),
    )


def strip_means(x: Vector, y: Vector, edges: Vector, means: Vector, truth: Vector) -> BookFigure:
    """The mean of y in each upright strip, over the first 1,500 observations."""
    panel = Panel(Axis("x", edges[0], edges[-1]), Axis("y", -2, 12))
    strips = [
        [(left, -2), (right, -2), (right, 12), (left, 12)]
        for left, right in zip(edges[::2], edges[1::2], strict=False)
    ]
    centres = (edges[:-1] + edges[1:]) / 2
    marks = [
        area(strips, "guide", opacity=0.12),
        points(x[:1500], y[:1500], size=3, opacity=0.45),
        straight_line(truth, panel.x.limits, color="best", dash=True, label="E(y | x)"),
        points(centres, means, color="ink", size=10, shape="ring", label="mean of the strip"),
    ]
    return draw(
        "A dense band of points cut into eight strips. The strips' means lie on one straight line.",
        (panel, marks),
    )


def three_residuals(x: Vector, y: Vector, theta: Vector) -> BookFigure:
    """The residuals of the paper example, each with its value."""
    fitted = ob.design_matrix(x) @ theta
    panel = Panel(Axis("x", -0.4, 2.7, ticks={v: f"{v:g}" for v in x}), Axis("y", 0, 7))
    marks = [
        straight_line(theta, panel.x.limits, label="line"),
        residuals(x, y, fitted, size=3, label="residual"),
        points(x, y, size=9, label="observation"),
    ]
    for name, at, seen, predicted in zip(("e₁", "e₂", "e₃"), x, y, fitted, strict=True):
        words = f"{name} = {number(seen - predicted)}"
        marks.append(text(words, at, seen + (0.2 if seen > predicted else -0.3), at="right"))
    return draw("Three points, each joined to a line by an upright segment.", (panel, marks))


def _typical(x: Vector, e: Vector) -> list[int]:
    """Observations spread along x, with residuals of ordinary size and alternating sign."""
    groups = np.array_split(np.argsort(x), min(MOST_SQUARES, len(x)))
    chosen = []
    for k, group in enumerate(groups):
        off_size = (e[group] - (-1) ** k * e.std()) / (e.std() or 1)
        off_centre = (x[group] - x[group].mean()) / np.ptp(x) * len(groups)
        chosen.append(int(group[np.argmin(np.hypot(off_size, off_centre))]))
    return chosen


def _squares(x: Vector, y: Vector, e: Vector, side: float) -> list[Mark]:
    """A square on each residual, on the side where a line whose slope has that sign leaves room."""
    across = x[:, None] - side * np.outer(e, [0, 0, 1, 1, 0])
    up = y[:, None] - np.outer(e, [0, 1, 1, 0, 0])
    return [
        area(np.dstack([across, up]), "residual", opacity=0.2, label="squared residual"),
        line(across, up, color="residual", size=0.8),
        residuals(x, y, y - e, size=3),
    ]


def _loss_map(X: Matrix, y: Vector, best: Vector, corner: Vector) -> list[Mark]:
    """Shaded contours of the loss at round heights, labelled on the way from `best` to `corner`."""
    least = ob.loss(X, y, best)
    rise = ob.loss(X, y, corner) - least
    heights = least + rise * np.array([0.1, 0.23, 0.38, 0.57, 0.78]) ** 2
    levels = sorted(h for h in {float(f"{h:.1g}") for h in heights} if h > least)
    curves = [ellipses(best, X, level - least) for level in levels]
    shares = np.sqrt((np.array(levels) - least) / rise)
    places = best + np.outer(shares, corner - best)
    places[0] = curves[0].xy[curves[0].xy[:, 1].argmax()]  # clear of the cross and the next label
    labels = [text(number(level, "g"), *at) for level, at in zip(levels, places, strict=True)]
    return [*(area(curve.xy, "guide", opacity=0.06) for curve in curves), *curves, *labels]


def fit_by_hand(x: Vector, y: Vector) -> Explorer:
    """Sliders for the intercept and slope move a line, its squares and a point on the contours."""
    X = ob.design_matrix(x)
    best = ob.solve_qr(X, y)
    least, chosen = ob.loss(X, y, best), _typical(x, y - X @ best)
    reach = 0.48 * y.std() / x.std()
    lift = reach * np.sqrt(np.mean(x**2))
    intercepts = round_values(best[0] - lift, best[0] + lift, 30)
    slopes = round_values(best[1] - reach, best[1] + reach, 50)

    # Stretching x by hand lets the panel keep equal units, so that squares are square at any width.
    x_axis, y_axis = Axis("x", *padded(x, 0.12)), Axis("y", *padded(y, 0.12))
    stretch = (y_axis.high - y_axis.low) / (x_axis.high - x_axis.low)
    ticks = {stretch * at: label for at, label in x_axis.labelled_ticks().items()}
    stretched = Axis("x", stretch * x_axis.low, stretch * x_axis.high, ticks=ticks)
    data = Panel(stretched, y_axis, equal=True, title="your line")
    bowl = Panel(
        Axis("intercept θ₀", *padded(intercepts, 0.04)),
        Axis("slope θ₁", *padded(slopes, 0.04)),
        title="its loss J",
    )
    cloud = points(stretch * x, y, size=4, opacity=0.6)
    owners = points(stretch * x[chosen], y[chosen], size=7)
    contours = _loss_map(X, y, best, np.array([intercepts[-1], slopes[-1]]))
    drawn = f" ({len(chosen)} are drawn)" if len(chosen) < len(x) else ""

    def frame(intercept: float, slope: float) -> Frame:
        theta = np.array([intercept, slope])
        loss, e = ob.loss(X, y, theta), y - X @ theta
        verdict = (
            "No line does better."
            if np.array_equal(theta, best)
            else f"Can you get it down to {least:,.2f}?"
        )
        squares = _squares(stretch * x[chosen], y[chosen], e[chosen], np.copysign(1, best[1]))
        fit = straight_line(
            theta / [1, stretch],
            stretched.limits,
            size=2.5,
            label="your line",
            drag=("intercept", "slope"),
        )
        dot = points(*theta, color="fit", size=11, label="your θ", drag=("intercept", "slope"))
        return Frame(
            f"Half the area of all {len(x)} squares{drawn} is J\u00a0=\u00a0{loss:,.2f}. {verdict}",
            [cloud, *squares, fit, owners],
            [*contours, optimum(best), dot],
        )

    return explore(
        frame,
        {
            "intercept": Slider("Intercept θ₀", intercepts, intercepts[-5], show=".2f"),
            "slope": Slider("Slope θ₁", slopes, slopes[2], show=".2f"),
        },
        [data, bowl],
        alt="A line through a cloud of points with squares drawn on its residuals, and the same "
        "line as one point on the elliptical contours of the loss.",
        jumps={"Best line": {"intercept": best[0], "slope": best[1]}},
    )


def least_absolute_line(x: Vector, y: Vector) -> Vector:
    """The line with the least Σ|eᵢ|. One such line joins two observations, so try every pair."""
    i, j = np.array([(i, j) for i, j in combinations(range(len(x)), 2) if x[i] != x[j]]).T
    slopes = (y[j] - y[i]) / (x[j] - x[i])
    candidates = np.column_stack([y[i] - slopes * x[i], slopes])
    totals = abs(y - candidates @ ob.design_matrix(x).T).sum(axis=1)
    return np.asarray(candidates[totals.argmin()])


def outlier(x: Vector, y: Vector) -> Explorer:
    """One extra observation pulls on the lines of least squares and of least absolute values."""
    clean = ob.solve_qr(ob.design_matrix(x), y)
    heights, places = np.arange(-8, 21), np.arange(9) / 2
    data = Panel(Axis("x", -0.2, 4.2), Axis("y", -9.5, 21.5))
    pull = Panel(Axis("height of the extra point", -9, 21), Axis("fitted slope θ₁", -0.5, 4))

    def refit(place: float, height: float) -> tuple[Vector, Vector]:
        xs, ys = np.append(x, place), np.append(y, height)
        return ob.solve_qr(ob.design_matrix(xs), ys), least_absolute_line(xs, ys)

    fits = {p: np.array([refit(p, float(h)) for h in heights]) for p in [*places, x.mean()]}

    def frame(height: int, place: float) -> Frame:
        squares, sizes = fits[place][height - heights[0]]
        return Frame(
            f"The least squares slope is {clean[1]:.2f} without the extra point and "
            f"{number(squares[1], '.2f')} with it. Absolute values give {sizes[1]:.2f}.",
            [
                points(x, y, size=5),
                straight_line(
                    clean, data.x.limits, color="guide", size=1.2, label="without the point"
                ),
                straight_line(
                    sizes, data.x.limits, color="other", dash=True, label="absolute values"
                ),
                straight_line(squares, data.x.limits, size=2.5, label="least squares"),
                segments([place, height], [place, squares @ [1, place]]),
                points(
                    place,
                    height,
                    color="ink",
                    size=10,
                    shape="ring",
                    label="extra point",
                    drag=("height", "place"),
                ),
            ],
            [
                line(pull.x.limits, clean[1], color="guide", size=1.2),
                line(heights, fits[place][:, 1, 1], color="other", dash=True),
                line(heights, fits[place][:, 0, 1], size=2.5),
                points(height, sizes[1], color="other", size=8),
                points(height, squares[1], color="fit", size=9, drag="height"),
            ],
        )

    return explore(
        frame,
        {
            "height": Slider("Height of the extra point", heights, -5, show="d"),
            "place": Slider("Its x", places, 4.0, show=".2f", marks={"mean": x.mean()}),
        },
        [data, pull],
        alt="One point far from the others tilts the least squares line more the further it "
        "goes, while the line of least absolute values stays with the rest.",
        jumps={"At the mean of x": {"place": x.mean()}},
    )
