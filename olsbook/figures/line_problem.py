"""Three views of a descent on a line's loss: the contours, the loss at each step, and the line."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import olsbook as ob
from olsbook.figures.marks import Mark, line, points
from olsbook.figures.panel import Axis, Panel
from olsbook.figures.shapes import ellipses, optimum, padded, straight_line
from olsbook.inputs import Matrix, Vector, as_vector

MOST_DOTS = 1000
THINNEST = 30  # a valley that is more times as long as it is wide looks like one line
View = tuple[Panel, list[Mark]]


@dataclass(frozen=True)
class LineProblem:
    """Line data, with the fixed backgrounds on which to draw a descent."""

    x: Vector
    y: Vector
    given_start: ArrayLike | None = None
    names: tuple[str, str] = ("x", "y")

    @cached_property
    def X(self) -> Matrix:
        return ob.design_matrix(self.x)

    @cached_property
    def best(self) -> Vector:
        x, y = self.x - self.x.mean(), self.y - self.y.mean()
        slope = x @ y / (x @ x)
        return np.array([self.y.mean() - slope * self.x.mean(), slope])

    @cached_property
    def R(self) -> Matrix:
        """The triangle with RᵀR = XᵀX. Made from the mean and spread, it loses no digits."""
        return np.asarray(np.sqrt(len(self.x)) * np.array([[1, self.x.mean()], [0, self.x.std()]]))

    @cached_property
    def valley(self) -> tuple[Vector, Matrix]:
        """The singular values of X, and as rows the directions across and along the valley."""
        _, s, Vt = np.linalg.svd(self.R)
        return np.array([s[0], self.R[0, 0] * self.R[1, 1] / s[0]]), Vt * np.copysign(1, Vt[:, :1])

    @cached_property
    def start(self) -> Vector:
        """`given_start`, or else a point far along the valley and part of the way up its wall."""
        if self.given_start is None:
            (s, Vt), spread = self.valley, np.ptp(self.y) and self.y.std()
            size = np.sqrt(len(self.y)) * (spread or abs(self.y[0]) or 1)
            return np.asarray(self.best - (size / s * [1.5, 0.75]) @ Vt)
        if len(start := as_vector(self.given_start, "start")) != 2:
            raise ValueError(f"start has length {len(start)}. Give it as [intercept, slope].")
        return start

    @cached_property
    def _least(self) -> float:
        e = self.y - self.y.mean() - self.best[1] * (self.x - self.x.mean())
        return float(e @ e / 2)

    def loss(self, theta: Any) -> Any:
        """The loss at θ, or at each row of a path."""
        return self._least + np.sum(((theta - self.best) @ self.R.T) ** 2, axis=-1) / 2

    @cached_property
    def _thin(self) -> bool:
        return bool(self.valley[0][0] > THINNEST * self.valley[0][1])

    def on_contours(self, theta: Any) -> Any:
        """θ or a path as `contours` shows it. In a thin valley, θ₀ + θ₁x̄ replaces θ₀."""
        return theta @ [[1, 0], [self.R[0, 1] / self.R[0, 0], 1]] if self._thin else theta

    @cached_property
    def contours(self) -> View:
        """Contours of the loss, with room for the start to bounce to the opposite wall."""
        error, across = self.start - self.best, self.valley[1][0]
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

    def panels(self, steps: int) -> list[Panel]:
        """The three panels that `marks` fills."""
        first = self.loss(self.start) or 1
        axis = Axis("loss J", max(self._least, 1e-9 * first) / 1.5, 5 * first, log=True)
        return [self.contours[0], Panel(Axis("step", 0, steps), axis), self.scatter[0]]

    def marks(self, path: Matrix, steps: int, upto: int) -> list[list[Mark]]:
        """A run that was to take `steps`, up to step `upto`: its path, its losses and its line."""
        k, losses, shown = min(upto, len(path) - 1), self.loss(path), self.on_contours(path)
        walk = line(*shown.T, color="path", size=1.4, label="descent", upto=k + 1)
        best, here = optimum(self.on_contours(self.best)), points(*shown[k], color="fit", size=8)
        floor = line([0, steps], self._least, color="best", dash=True, size=1.2)
        curve = line(np.arange(len(path)), losses, color="path", upto=k + 1)
        fit = straight_line(path[k], self.scatter[0].x.limits, label="current line")
        return [
            [*self.contours[1], walk, best, here],
            [floor, curve, points(k, losses[k], color="fit", size=8)],
            [*self.scatter[1], fit],
        ]
