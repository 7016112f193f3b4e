"""Figures for the chapter on trusting a fit."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from scipy import stats

import olsbook as ob
from olsbook import Matrix, Vector
from olsbook.figures import (
    Axis,
    BookFigure,
    Explorer,
    Frame,
    Panel,
    Slider,
    area,
    draw,
    ellipses,
    explore,
    line,
    number,
    optimum,
    points,
    segments,
    straight_line,
)

TRUTH = np.array([1.0, 2.0])
LINE = Panel(Axis("x", -0.2, 4.2), Axis("y", -2, 12))
SAMPLES = 500
INTERVALS = 60
SHOWN = 8


def fan(x: Vector, y: Vector, fits: Matrix) -> BookFigure:
    """The line data with their fit, and how far other fits stray from the true line."""
    ends = ob.design_matrix(LINE.x.limits)
    ours = ob.solve_qr(ob.design_matrix(x), y)
    return draw(
        "The fitted line is close to the true one. Lines fitted to other samples miss it by up "
        "to half a unit, in a bundle that is narrowest in the middle.",
        (
            LINE,
            [
                points(x, y, size=4, opacity=0.7),
                straight_line(TRUTH, LINE.x.limits, color="best", dash=True, label="truth"),
                straight_line(ours, LINE.x.limits, label="our fit"),
            ],
        ),
        (
            Panel(LINE.x, Axis("fit − truth", -0.7, 0.7)),
            [
                line(ends[:, 1], (fits - TRUTH) @ ends.T, color="guide", size=0.8, label="others"),
                line(ends[:, 1], 0, color="best", dash=True, label="truth"),
                line(ends[:, 1], ends @ (ours - TRUTH), size=3, label="our fit"),
            ],
        ),
    )


def ellipse(x: Vector) -> Explorer:
    """Fits to fresh noise gather inside the ellipse that the theory draws in advance."""
    noise = np.random.default_rng(5).standard_normal((SAMPLES, len(x)))
    data = Panel(Axis("x", -4.3, 4.3), Axis("y", -10, 12))
    level = np.log(20)

    @cache
    def design(mean: float, width: float) -> tuple[Matrix, Matrix]:
        X = ob.design_matrix(mean + width / 4 * (x - x.mean()))
        return X, noise @ ob.pseudoinverse(X).T

    def frame(count: int, mean: float, width: float) -> Frame:
        X, errors = design(mean, width)
        inside = np.sum(np.sum((errors[:count] @ X.T) ** 2, axis=1) / 2 <= level)
        theta, spread = TRUTH + errors[count - 1], np.sqrt(np.diag(np.linalg.inv(X.T @ X)))
        return Frame(
            f"Inside the ellipse: {inside} of {count}, or {inside / count:.0%}. In theory the "
            f"intercept has standard deviation {spread[0]:.2f} and the slope {spread[1]:.2f}.",
            [
                points(X[:, 1], X @ TRUTH + noise[count - 1], size=3.5, opacity=0.7),
                straight_line(theta, data.x.limits, label="latest fit"),
            ],
            [
                points(*(TRUTH + errors).T, color="guide", size=3, opacity=0.7, upto=count),
                ellipses(TRUTH, X, level, color="ink", size=1.5, label="95% ellipse"),
                optimum(TRUTH, "truth"),
                points(*theta, color="fit", size=8, label="latest fit"),
            ],
        )

    counts = [*range(1, 11), 15, 20, 30, 50, 75, 100, 150, 200, 300, 400, SAMPLES]
    return explore(
        frame,
        {
            "count": Slider("Samples", counts, 200, show="d", play=True),
            "mean": Slider("Mean of x", [-2, -1, 0, 1, 2], 2, show="g"),
            "width": Slider("Width of x", [2, 3, 4], 4, show="g"),
        },
        [data, Panel(Axis("intercept θ₀", -0.5, 2.5), Axis("slope θ₁", 1.35, 2.65))],
        alt="One sample with its line, beside the coefficients of many such lines. They fill a "
        "tilted ellipse around the true coefficients, and a few fall outside it.",
        jumps={"Centred": {"mean": 0}},
    )


def intervals() -> Explorer:
    """Intervals for the slope from many samples, with the normal or the t multiplier."""

    @cache
    def slopes(m: int) -> Matrix:
        x = np.linspace(0, 4, m)
        noise = np.random.default_rng(m).standard_normal((INTERVALS, m))
        fits = [ob.fit(x, TRUTH[0] + TRUTH[1] * x + row) for row in noise]
        return np.array([[fit.coef[1], fit.stderr[1]] for fit in fits]).T

    def frame(m: int, rule: str) -> Frame:
        slope, error = slopes(m)
        multiplier = 1.96 if rule == "1.96" else stats.t.ppf(0.975, m - 2)
        order = np.arange(1, INTERVALS + 1)
        low, high = (np.column_stack([order, slope + s * multiplier * error]) for s in (-1, 1))
        coverage = 2 * stats.t.cdf(multiplier, m - 2) - 1
        hit = abs(slope - TRUTH[1]) <= multiplier * error
        return Frame(
            f"With the multiplier {multiplier:.2f}, {hit.sum()} of these {INTERVALS} intervals "
            f"hold the true slope. In the long run {coverage:.0%} do.",
            [
                line([0, INTERVALS + 1], TRUTH[1], color="best", dash=True, label="true slope"),
                segments(low[hit], high[hit], color="data", size=1.2),
                segments(low[~hit], high[~hit], color="fit", size=2.5),
                points(order[hit], slope[hit], size=3.5, label="holds it"),
                points(order[~hit], slope[~hit], color="fit", shape="cross", label="misses"),
            ],
        )

    return explore(
        frame,
        {
            "m": Slider("Observations m", [3, 4, 5, 10, 30, 100], 4, show="d"),
            "rule": Slider("Multiplier", ["1.96", "from t"], "1.96"),
        },
        [Panel(Axis("sample", 0, INTERVALS + 1), Axis("slope", -1, 5))],
        alt="Sixty upright intervals of varying length. Most cross the level line of the true "
        "slope, and those that miss it tend to be short.",
    )


def bands(x: Vector, y: Vector, model: ob.Fit) -> BookFigure:
    """A line with its confidence and prediction bands, continued beyond the data."""
    grid = np.linspace(-3, 9, 61)
    centre, low, high = model.predict(grid, interval="confidence").T
    outer = model.predict(grid, interval="prediction")[:, 1:].T
    band = np.column_stack([np.append(grid, grid[::-1]), np.append(low, high[::-1])])
    return draw(
        "A narrow band around the line is pinched at the middle of the data and flares beyond "
        "them. A wider, dashed band holds the observations.",
        (
            Panel(Axis("x", -3, 9), Axis("y", -10, 25)),
            [
                area(band, opacity=0.25, label="for the mean"),
                line(grid, outer, color="guide", dash=True, label="for one observation"),
                line(grid, centre),
                points(x, y, size=5),
            ],
        ),
    )


def leverage(x: Vector, y: Vector) -> Explorer:
    """One more observation, placed at a chosen distance from the line of the others."""
    others = ob.fit(x, y)
    data = Panel(Axis("x", -0.5, 12.5), Axis("y", -6, 34))
    yours: dict[str, Any] = {"color": "fit", "size": 10, "shape": "ring", "label": "your point"}

    def frame(place: float, miss: float) -> Frame:
        xs, ys = np.append(x, place), np.append(y, others.predict(place) + miss)
        model = ob.fit(xs, ys)
        h, e = model.leverage(xs), model.residuals[-1]
        return Frame(
            f"The leverage is {h[-1]:.2f}, so a miss of {number(miss, 'g')} leaves a residual of "
            f"{number(e, '.2f')}. The slope goes from {others.coef[1]:.2f} to {model.coef[1]:.2f}.",
            [
                straight_line(
                    others.coef, data.x.limits, color="guide", dash=True, label="other 12"
                ),
                straight_line(model.coef, data.x.limits, label="all 13"),
                segments([place, ys[-1]], [place, model.fitted[-1]], size=2.5, label="residual"),
                points(x, y, size=5),
                points(place, ys[-1], drag=("place", "miss"), **yours),
            ],
            [
                line(data.x.limits, 2 / len(xs), color="guide", size=1, label="mean, n/m"),
                points(x, h[:-1], size=5),
                points(place, h[-1], drag="place", **yours),
            ],
        )

    return explore(
        frame,
        {
            "place": Slider("Position x", np.arange(1, 12.1, 0.5), 10, show=".1f"),
            "miss": Slider("Miss", range(-8, 9), -8, show="g"),
        },
        [data, Panel(data.x, Axis("leverage", 0, 1))],
        alt="A point far to one side of the others drags the line towards itself. Its leverage "
        "is several times that of any other point.",
        jumps={"In the middle": {"place": x.mean()}, "On the line": {"miss": 0}},
    )


def quartet(sets: Mapping[str, tuple[Vector, Vector]]) -> BookFigure:
    """Four data sets, each with its line."""
    plots = []
    for title, (x, y) in sets.items():
        panel = Panel(Axis("x", 2, 20), Axis("y", 2, 14), title=title)
        plots.append((panel, [straight_line(ob.fit(x, y).coef, panel.x.limits), points(x, y)]))
    return draw(
        "The same line is fitted to a noisy straight band, to a smooth arch, to a straight row "
        "with one stray point, and to an upright stack with one point far to its right.",
        *plots,
    )


def faults(x: Vector, noises: Mapping[str, Matrix]) -> Explorer:
    """Residuals and their normal quantiles when each assumption fails in turn."""
    normal = stats.norm.ppf((np.arange(len(x)) + 0.5) / len(x))
    in_view = {name: noise[abs(noise).max(axis=1) < 6.5][:SHOWN] for name, noise in noises.items()}
    spread = Panel(Axis("fitted value", -1, 11.5), Axis("residual", -7, 7))
    quantiles = Panel(Axis("normal quantile", -3, 3), Axis("std. residual", -7, 7))

    def frame(fault: str, sample: int) -> Frame:
        model = ob.fit(x, TRUTH[0] + TRUTH[1] * x + in_view[fault][sample - 1])
        standardised = model.residuals / model.sigma / np.sqrt(1 - model.leverage(x))
        return Frame(
            f"The table would report a slope of {model.coef[1]:.2f} with a standard error of "
            f"{model.stderr[1]:.2f}, and R² = {model.r2:.2f}.",
            [
                line(spread.x.limits, 0, color="guide", size=1),
                points(model.fitted, model.residuals, size=4),
            ],
            [
                line([-3, 3], [-3, 3], color="guide", size=1),
                points(normal, np.sort(standardised), size=4),
            ],
        )

    return explore(
        frame,
        {
            "fault": Slider("Fault", list(noises), "funnel"),
            "sample": Slider("Sample", range(1, SHOWN + 1), 1, show="d", play=True),
        },
        [spread, quantiles],
        alt="Residuals against fitted values, and sorted residuals against normal quantiles, for "
        "a choice of faults. In the funnel, the residuals fan out as the fitted value grows.",
    )
