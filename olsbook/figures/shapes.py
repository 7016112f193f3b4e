"""Marks that many chapters need: lines of fit, residuals, planes and contours of the loss."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from olsbook.figures.marks import Mark, area, line, points, segments
from olsbook.inputs import Matrix, Vector

Limits = tuple[float, float]


def padded(values: ArrayLike, fraction: float = 0.08) -> Limits:
    """Axis limits that hold every value, with this share of their range as a margin."""
    low, high = float(np.min(values)), float(np.max(values))
    same = high - low <= 1e-13 * abs(high)  # but for rounding
    margin = (0.5 * abs(high) or 1) if same else fraction * (high - low)
    return low - margin, high + margin


def straight_line(theta: Vector, xlim: Limits, **options: Any) -> Mark:
    """The line θ₀ + θ₁x across a panel."""
    return line(xlim, theta[0] + theta[1] * np.array(xlim), **options)


def residuals(x: Matrix, y: Vector, fitted: Vector, **options: Any) -> Mark:
    """Upright segments from each observation to its fitted value."""
    return segments(np.column_stack([x, y]), np.column_stack([x, fitted]), **options)


def optimum(theta: Vector, label: str = "minimum") -> Mark:
    """The cross that marks an optimum in every figure."""
    return points(*theta, color="best", size=11, shape="cross", label=label)


def ellipses(centre: Vector, X: Matrix, levels: ArrayLike, **options: Any) -> Mark:
    """The curves ½‖X(θ − centre)‖² = level."""
    _, s, Vt = np.linalg.svd(X, full_matrices=False)
    angle = np.linspace(0, 2 * np.pi, 97)
    unit = (Vt.T * np.sqrt(2) / s) @ [np.cos(angle), np.sin(angle)]
    curves = np.sqrt(np.atleast_1d(levels))[:, None, None] * unit + np.reshape(centre, (2, 1))
    defaults: dict[str, Any] = {"color": "guide", "size": 1}
    return line(curves[:, 0], curves[:, 1], **defaults | options)


def plane(
    theta: Vector, xlim: Limits, ylim: Limits, color: str = "fit", label: str = ""
) -> list[Mark]:
    """The plane θ₀ + θ₁x + θ₂y over a rectangle, as a translucent sheet with a mesh."""
    x, y = np.meshgrid(np.linspace(*xlim, 6), np.linspace(*ylim, 6))
    grid = np.dstack([x, y, theta[0] + theta[1] * x + theta[2] * y])
    starts, ends = np.vstack([grid[0], grid[:, 0]]), np.vstack([grid[-1], grid[:, -1]])
    return [
        area(grid[[0, 0, -1, -1], [0, -1, -1, 0]], color, label=label),
        segments(starts, ends, color, size=1, opacity=0.5),
    ]
