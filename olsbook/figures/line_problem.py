"""Three views of a descent on a line's loss: the contours, the loss at each step, and the line."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from olsbook.figures.marks import Mark, line, points
from olsbook.figures.panel import Axis, Panel
from olsbook.figures.shapes import ellipses, optimum, padded, straight_line
from olsbook.inputs import Vector, as_vector
from olsbook.model import design_matrix

MOST_DOTS = 1000
THINNEST = 30  # a valley that is more times as long as it is wide looks like one line
View = tuple[Panel, list[Mark]]


class LineProblem:
    """Line data, with the fixed backgrounds on which to draw a descent."""

    def __init__(
        self, x: Vector, y: Vector, given_start: ArrayLike | None = None, names: Any = ("x", "y")
    ) -> None:
        self.x, self.y, self.names, self.X = x, y, names, design_matrix(x)
        dx, dy, root = x - x.mean(), y - y.mean(), np.sqrt(len(x))
        slope = dx @ dy / (dx @ dx)
        self.best: Vector = np.array([y.mean() - slope * x.mean(), slope])
        self._least = float(np.sum((dy - slope * dx) ** 2) / 2)
        # RᵀR = XᵀX. Made from the mean and spread, R and its singular values s lose no digits.
        self.R = R = root * np.array([[1, x.mean()], [0, x.std()]])
        _, (top, _), Vt = np.linalg.svd(R)
        self.s, self.Vt = np.array([top, R[0, 0] * R[1, 1] / top]), Vt * np.copysign(1, Vt[:, :1])
        self._thin = bool(top > THINNEST * self.s[1])
        if (start := given_start) is None:  # far along the valley, and part of the way up its wall
            size = root * (np.ptp(y) and y.std() or abs(y[0]) or 1)
            start = self.best - (size / self.s * [1.5, 0.75]) @ self.Vt
        self.start = as_vector(start, "start")
        if len(self.start) != 2:
            raise ValueError(f"start has length {len(self.start)}. Give it as [intercept, slope].")

    def loss(self, theta: Any) -> Any:
        """The loss at θ, or at each row of a path."""
        return self._least + np.sum(((theta - self.best) @ self.R.T) ** 2, axis=-1) / 2

    def on_contours(self, theta: Any) -> Any:
        """θ or a path as `contours` shows it. In a thin valley, θ₀ + θ₁x̄ replaces θ₀."""
        return theta @ [[1, 0], [self.R[0, 1] / self.R[0, 0], 1]] if self._thin else theta

    @cached_property
    def contours(self) -> View:
        """Contours of the loss, with room for the start to bounce to the opposite wall."""
        error, across = self.start - self.best, self.Vt[0]
        reach = np.linalg.norm(self.R @ error) or np.sqrt(2 * self._least) or 1
        steep = (across @ error) * across
        corners = self.best + np.array([error, error - 2 * steep, -error / 4, steep, -steep])
        R = np.diag(self.R.diagonal()) if self._thin else self.R
        centre = self.on_contours(self.best)
        if self._thin:
            half = abs(self.on_contours(corners) - centre).max(axis=0)
            half = np.maximum(1.2 * half, 0.05 * reach / R.diagonal())
            x, y = (padded([c - h, c + h]) for c, h in zip(centre, half, strict=True))
            name = f"height at the mean of {self.names[0]}"
        else:
            (x, y), name = (padded(values) for values in corners.T), "intercept θ₀"
            half = max(x[1] - x[0], 1.6 * (y[1] - y[0])) / 2
            x, y = ((np.mean(a) - h, np.mean(a) + h) for a, h in [(x, half), (y, half / 1.6)])
        panel = Panel(Axis(name, *x), Axis("slope θ₁", *y), equal=not self._thin, lead=True)
        radii = reach * np.array([0.04, 0.12, 0.25, 0.45, 0.7, 1, 1.35])
        return panel, [ellipses(centre, R, radii**2 / 2)]

    @cached_property
    def scatter(self) -> View:
        """The data, thinned if there are too many to draw, and the best line."""
        panel = Panel(Axis(self.names[0], *padded(self.x)), Axis(self.names[1], *padded(self.y)))
        every = -(-len(self.x) // MOST_DOTS)
        best = straight_line(self.best, panel.x.limits, color="best", dash=True, label="best line")
        return panel, [points(self.x[::every], self.y[::every], size=4, opacity=0.6), best]

    def loss_curve(self, steps: int) -> View:
        """Axes for the loss at each step, with the least loss marked."""
        first = self.loss(self.start) or 1
        axis = Axis("loss J", max(self._least, 1e-9 * first) / 1.5, 5 * first, log=True)
        floor = line([0, steps], self._least, color="best", dash=True, size=1.2)
        return Panel(Axis("step", 0, steps), axis), [floor]

    def panels(self, steps: int) -> list[Panel]:
        """The three panels that `marks` fills."""
        return [self.contours[0], self.loss_curve(steps)[0], self.scatter[0]]

    def marks(self, run: Any, floor: list[Mark], step: int) -> list[list[Mark]]:
        """A `Run`, or a bare path, up to `step`: its path, its losses and its line."""
        path = getattr(run, "path", run)
        k, losses, shown = min(step, len(path) - 1), self.loss(path), self.on_contours(path)
        walk = line(*shown.T, color="path", size=1.4, label="descent", upto=k + 1)
        best, here = optimum(self.on_contours(self.best)), points(*shown[k], color="fit", size=8)
        curve = line(np.arange(len(path)), losses, color="path", upto=k + 1)
        fit = straight_line(path[k], self.scatter[0].x.limits, label="current line")
        return [
            [*self.contours[1], walk, best, here],
            [*floor, curve, points(k, losses[k], color="fit", size=8)],
            [*self.scatter[1], fit],
        ]
