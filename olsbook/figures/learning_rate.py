"""The learning-rate explorer, for any line data, and the views of a run that it is made of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

import olsbook as ob
from olsbook.figures.explorer import Explorer, Slider, explore
from olsbook.figures.marks import Mark, line, points
from olsbook.figures.panel import Axis, Panel, number
from olsbook.figures.scene import Frame
from olsbook.figures.shapes import ellipses, optimum, padded, straight_line
from olsbook.inputs import (
    Matrix,
    Vector,
    as_coefficients,
    as_count,
    as_vector,
    column_names,
    require_paired,
)

MOST_DOTS = 1000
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
        """The design matrix."""
        return ob.design_matrix(self.x)

    @cached_property
    def best(self) -> Vector:
        """The minimiser."""
        x, y = self.x - self.x.mean(), self.y - self.y.mean()
        slope = x @ y / (x @ x)
        return np.array([self.y.mean() - slope * self.x.mean(), slope])

    @cached_property
    def start(self) -> Vector:
        """`given_start`, or else a point far along the valley and part of the way up its wall."""
        if self.given_start is not None:
            return as_coefficients(self.given_start, self.X, "start")
        _, s, Vt = np.linalg.svd(self.X, full_matrices=False)
        spread = np.linalg.norm(self.y - self.y.mean()) or 1
        return np.asarray(self.best - (spread / s * [1.5, 0.75]) @ (Vt * np.copysign(1, Vt[:, :1])))

    @cached_property
    def contours(self) -> View:
        """Contours of the loss, with room for the start to bounce to the opposite wall."""
        _, s, Vt = np.linalg.svd(self.X, full_matrices=False)
        error = self.start - self.best
        steep = (Vt[0] @ error) * Vt[0]
        corners = self.best + np.array([error, error - 2 * steep, -error / 4, steep, -steep])
        x, y = (padded(values) for values in corners.T)
        if equal := bool(s[0] < 30 * s[1]):  # a narrower valley needs its axes stretched
            width = max(x[1] - x[0], 1.6 * (y[1] - y[0]))
            x, y = (
                (np.mean(a) - w / 2, np.mean(a) + w / 2) for a, w in [(x, width), (y, width / 1.6)]
            )
        panel = Panel(Axis("intercept θ₀", *x), Axis("slope θ₁", *y), equal=equal, lead=True)
        radii = np.linalg.norm(self.X @ error) * np.array([0.04, 0.12, 0.25, 0.45, 0.7, 1, 1.35])
        return panel, [ellipses(self.best, self.X, radii**2 / 2)]

    @cached_property
    def scatter(self) -> View:
        """The data, thinned if there are too many to draw, and the best line."""
        panel = Panel(Axis(self.names[0], *padded(self.x)), Axis(self.names[1], *padded(self.y)))
        every = -(-len(self.x) // MOST_DOTS)
        return panel, [
            points(self.x[::every], self.y[::every], size=4, opacity=0.6),
            straight_line(self.best, panel.x.limits, color="best", dash=True, label="best line"),
        ]

    def loss_curve(self, steps: int) -> View:
        """Axes for the loss at each step, with the least loss marked."""
        first, least = (ob.loss(self.X, self.y, theta) for theta in (self.start, self.best))
        first = first or 1
        axis = Axis("loss J", max(least, 1e-9 * first) / 1.5, 5 * first, log=True)
        floor = line([0, steps], least, color="best", dash=True, size=1.2)
        return Panel(Axis("step", 0, steps), axis), [floor]

    def panels(self, steps: int) -> list[Panel]:
        """The three panels that `marks` fills."""
        return [self.contours[0], self.loss_curve(steps)[0], self.scatter[0]]

    def marks(self, run: ob.Run, floor: list[Mark], step: int) -> list[list[Mark]]:
        """A run up to `step`: its path, its losses and its line."""
        step = min(step, len(run.path) - 1)
        theta, upto = run.path[step], step + 1
        path = line(*run.path.T, color="path", size=1.4, label="descent", upto=upto)
        losses = line(np.arange(len(run.losses)), run.losses, color="path", upto=upto)
        fit = straight_line(theta, self.scatter[0].x.limits, label="current line")
        return [
            [*self.contours[1], path, optimum(self.best), points(*theta, color="fit", size=8)],
            [*floor, losses, points(step, run.losses[step], color="fit", size=8)],
            [*self.scatter[1], fit],
        ]


def _verdict(run: ob.Run) -> str:
    share = f"μ is {100 * run.learning_rate / run.limit:.1f}% of the limit 2/λmax"
    if run.status == "diverged":
        return f"Diverging: {share}, so every step overshoots by more than the one before."
    if run.learning_rate == run.limit:
        return (
            "On the edge: μ is exactly the limit 2/λmax, so θ bounces between the walls for ever."
        )
    return (
        f"Converging: {share}. After {len(run.path) - 1} steps, θ is "
        f"{number(100 * run.distance, '.2g' if run.distance < 0.1 else '.0f')}% "
        "away from the minimiser."
    )


def learning_rate_explorer(
    x: ArrayLike, y: ArrayLike, steps: int = 60, start: ArrayLike | None = None
) -> Explorer:
    """Descent on the line through x and y, each of shape (m,), with a slider for μ.

    With no `start`, it picks one from which both the zigzag and the slow crawl can be seen.

    >>> explorer = learning_rate_explorer([1, 2, 3, 4, 5], [2, 4, 5, 4, 5])
    >>> explorer.frame(rate=0.04).readout[:10]
    'Diverging:'
    """
    names = ((column_names(x) or ["x"])[0], (column_names(y) or ["y"])[0])
    problem = LineProblem(as_vector(x, "x"), as_vector(y, "y"), start, names)
    require_paired(x, y, ("x", "y"))
    if not 1 <= as_count(steps, "steps") <= 10_000:
        raise ValueError(f"steps is {steps}; the explorer draws from 1 to 10,000.")
    if np.ptp(problem.x) == 0:
        raise ValueError("Every x is the same, so the data do not determine a slope.")
    X = np.asfortranarray(problem.X)
    best, limit = ob.best_learning_rate(X), ob.max_learning_rate(X)
    floor = problem.loss_curve(steps)[1]

    def frame(rate: float) -> Frame:
        run = ob.gradient_descent(X, problem.y, rate, steps, start=problem.start)
        return Frame(_verdict(run), *problem.marks(run, floor, steps))

    # Everything happens within a few per cent of the limit, so the slider slows down there.
    shares = [np.geomspace(0.01, 0.5, 25), np.arange(11, 19) / 20, np.arange(182, 207) / 200]
    rates = limit * np.concatenate([*shares, [1.04, 1.06, 1.08, 1.1]])
    marks = {"best": best, "limit": limit}
    return explore(
        frame,
        {"rate": Slider("Learning rate μ", rates, 0.9 * limit, show=".4g", marks=marks)},
        problem.panels(steps),
        alt="The path of gradient descent on the contours of the loss, its loss at each step "
        "and its last line, for a learning rate that you choose.",
        jumps={"Best rate": {"rate": best}, "The limit": {"rate": limit}},
    )
