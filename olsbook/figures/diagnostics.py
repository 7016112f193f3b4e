"""The usual four plots for judging a fit by its residuals."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

import olsbook as ob
from olsbook.figures.marks import Mark, line, points
from olsbook.figures.panel import Axis, Panel, round_values
from olsbook.figures.picture import BookFigure, draw
from olsbook.figures.shapes import padded
from olsbook.inputs import Vector

Plot = tuple[Panel, list[Mark]]

MOST_POINTS = 1500
GRID = 50
COOKS_DISTANCE = 0.5
_guide = partial(line, color="guide", size=1)


def _axis(label: str, values: Vector, *include: float) -> Axis:
    return Axis(label, *padded(np.append(values, include), 0.06))


def _dots(panel: Panel, across: Vector, up: Vector) -> Mark:
    """Every point; or a seeded sample, with one more from each occupied cell of a fine grid."""
    if len(up) <= MOST_POINTS:
        return points(across, up, size=6 if len(up) <= 150 else 4, opacity=0.7)
    column, row = (GRID * panel.x.fraction(across), GRID * panel.y.fraction(up))
    occupant = np.full((GRID, GRID), -1)
    occupant[column.astype(int), row.astype(int)] = np.arange(len(up))
    sample = np.random.default_rng(0).choice(len(up), MOST_POINTS, replace=False)
    shown = np.union1d(sample, occupant[occupant >= 0])
    label = "rows, thinned where crowded"
    return points(across[shown], up[shown], size=4, opacity=0.4, label=label)


def _local_means(across: Vector, up: Vector) -> list[Mark]:
    """A line through the means of groups of neighbours, if there are enough rows."""
    groups = min(len(up) // 10, 4 + len(up) // 100, 20)
    if groups < 3:
        return []
    # Equal values stay in one group, so the order of the rows cannot make a trend.
    group = np.searchsorted(np.quantile(across, np.arange(1, groups) / groups), across)
    count = np.bincount(group)
    means = (np.bincount(group, v)[count > 0] / count[count > 0] for v in (across, up))
    return [line(*means, label="local mean")]


def _against_fitted(title: str, fitted: Vector, label: str, values: Vector) -> Plot:
    panel = Panel(_axis("fitted value", fitted), _axis(label, values, 0), title=title)
    zero = _guide(panel.x.limits, 0)
    return panel, [zero, _dots(panel, fitted, values), *_local_means(fitted, values)]


def _normal_quantiles(standardised: Vector) -> Plot:
    from scipy.special import ndtri

    m = len(standardised)
    normal, ordered = ndtri((np.arange(m) + 0.5) / m), np.sort(standardised)
    across, up = _axis("normal quantile", normal), _axis("std. residual", ordered)
    panel = Panel(across, up, title="Normal Q–Q")
    if m > MOST_POINTS:  # Even steps along the axis keep all of both tails.
        shown = np.unique(np.searchsorted(normal, np.linspace(normal[0], normal[-1], 400)))
        normal, ordered = normal[shown], ordered[shown]
    return panel, [_guide(across.limits, across.limits), _dots(panel, normal, ordered)]


def _against_leverage(leverage: Vector, standardised: Vector, rank: int, pinned: bool) -> Plot:
    low, high = _axis("", leverage, 0, int(pinned)).limits
    plain = {v: f"{v:g}" for v in round_values(0, high, 4) if v <= high}  # with no power of ten
    across, up = Axis("leverage", low, high, ticks=plain), _axis("std. residual", standardised, 0)
    panel = Panel(across, up, title="Residuals against leverage")
    h = np.linspace(0, min(panel.x.high, 1), 101)[1:]
    contour = np.sqrt(COOKS_DISTANCE * rank * (1 - h) / h)
    marks = [_guide(panel.x.limits, 0), _dots(panel, leverage, standardised)]
    if contour[-1] < max(-panel.y.low, panel.y.high):
        label = f"Cook's distance {COOKS_DISTANCE}"
        marks.append(line(h, [contour, -contour], color="residual", dash=True, label=label))
    if pinned:
        label = "leverage 1: decides its own fit"
        marks.append(points(1, 0, color="fit", size=11, shape="ring", label=label))
    return panel, marks


def _fitted_leverage(model: "ob.Fit", x: ArrayLike) -> Vector:
    """The leverages, provided that x holds the rows that were fitted."""
    leverage, fitted = model.leverage(x), model.fitted
    allowed = 0.01 * (np.ptp(fitted) + model.sigma) + 1e-12 * np.abs(fitted).max()
    same_rows = len(leverage) == len(fitted) and np.isfinite(leverage).all()
    if not (same_rows and np.abs(model.predict(x) - fitted).max() <= allowed):
        raise ValueError(
            f"x does not give the model's {len(fitted):,} fitted values. "
            "Pass the rows that were fitted, in the same order."
        )
    return leverage


def plots(model: "ob.Fit", x: ArrayLike | None = None) -> list[Plot]:
    """The panels of `diagnostics`, each with its marks."""
    if not isinstance(model, ob.Fit):
        raise TypeError(f"model must be the result of fit(x, y), not {type(model).__name__}.")
    if not model.sigma > 0:
        raise ValueError("The fit passes through every point, so there are no residuals to plot.")
    leverage = np.zeros(len(model.fitted)) if x is None else _fitted_leverage(model, x)
    free = leverage < 1 - 1e-10
    standardised = model.residuals[free] / model.sigma / np.sqrt(1 - leverage[free])
    size = np.sqrt(np.abs(standardised))
    result = [
        _against_fitted("Residuals against fitted", model.fitted, "residual", model.residuals),
        _normal_quantiles(standardised),
        _against_fitted("Scale–location", model.fitted[free], "√|std. residual|", size),
    ]
    if x is not None:
        result.append(_against_leverage(leverage[free], standardised, model.rank, not free.all()))
    return result


def diagnostics(model: "ob.Fit", x: ArrayLike | None = None) -> BookFigure:
    """Residuals against fitted values, normal Q–Q, scale–location, and residuals against leverage.

    x holds the rows that were fitted. Without it leverages count as 0, and there are three plots.
    """
    panels = plots(model, x)
    titles = ", ".join(panel.title[0].lower() + panel.title[1:] for panel, _ in panels)
    return draw(f"Diagnostic plots of a fit to {len(model.fitted):,} rows: {titles}.", *panels)
