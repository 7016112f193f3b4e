"""Figures for the chapter on logistic regression and neural networks."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

import olsbook as ob
from olsbook import Array, Matrix, Vector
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
)

History = Sequence[tuple[float, Matrix, Vector]]  # the loss, U and v at each step

RATES = [0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1]
STEPS = [*range(0, 20, 2), *range(20, 100, 5), *range(100, 301, 20)]
REACH = 2.7
HALVINGS = 9  # of a triangle's side, to find where the boundary crosses it
_PLANE = Panel(Axis("x₁", -REACH, REACH), Axis("x₂", -REACH, REACH), equal=True)


def rings() -> tuple[Matrix, Vector]:
    """60 points about 0.7 from the origin, with target 1, and 60 about 1.8 from it, with 0."""
    rng, inside = np.random.default_rng(15), np.repeat([1.0, 0.0], 60)
    radius = np.where(inside, 0.7, 1.8) + rng.normal(0, 0.17, 120)
    angle = rng.uniform(0, 2 * np.pi, 120)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)]), inside


def random_start() -> tuple[Matrix, Vector]:
    """U and v for a network with two features, an intercept and eight hidden units."""
    rng = np.random.default_rng(1)
    return rng.normal(0, 0.5, (3, 8)), rng.normal(0, 0.5, 8)


def _sigmoid(z: Array) -> Array:
    return np.asarray((1 + np.tanh(z / 2)) / 2)


def _scores(features: Array, U: Matrix, v: Vector) -> Array:
    return np.asarray(np.tanh(U[0] + features @ U[1:]) @ v)


@cache
def _triangles() -> Array:
    """The plane cut into small triangles, of shape (count, 3, 2)."""
    ticks, side = np.linspace(-REACH, REACH, 36, endpoint=False, retstep=True)
    corners = np.dstack(np.meshgrid(ticks, ticks)).reshape(-1, 1, 1, 2)
    halves = side * np.array([[[0, 0], [1, 0], [0, 1]], [[1, 1], [1, 0], [0, 1]]])
    return np.asarray((corners + halves).reshape(-1, 3, 2))


def boundary(U: Matrix, v: Vector) -> Mark:
    """The curve where the score is zero. It crosses two sides of a triangle, or none."""
    start = _triangles()
    above = _scores(start, U, v) > 0
    cut = above != np.roll(above, 1, axis=1)
    crossings, move = start[cut], (np.roll(start, 1, axis=1) - start)[cut]
    for _ in range(HALVINGS):  # the score can jump like a step, so it cannot be interpolated
        move = move / 2
        same_side = (_scores(crossings + move, U, v) > 0) == above[cut]
        crossings = crossings + same_side[:, None] * move
    return segments(crossings[::2], crossings[1::2], color="fit", size=2.5, label="boundary")


def _classes(features: Matrix, inside: Vector) -> list[Mark]:
    return [
        points(*features[inside == 1].T, size=6, label="inside, y = 1"),
        points(*features[inside == 0].T, size=6, color="ink", shape="ring", label="outside, y = 0"),
    ]


def two_kinds(features: Matrix, inside: Vector) -> BookFigure:
    """The ring data, with the boundary of the network that the chapter goes on to train."""
    X, (U, v) = ob.design_matrix(features), random_start()
    for _ in range(STEPS[-1]):
        A = np.tanh(X @ U)
        g = _sigmoid(A @ v) - inside
        U, v = U - 0.01 * X.T @ (np.outer(g, v) * (1 - A**2)), v - 0.01 * A.T @ g
    return draw(
        "A cluster of dots inside a ring of circles. A closed curve runs between the two kinds.",
        (_PLANE, [*_classes(features, inside), boundary(U, v)]),
    )


def ingredients() -> BookFigure:
    """The sigmoid, and the log loss of one observation for each target."""
    z, score = np.linspace(-5, 5, 81), Axis("score z", -5, 5)
    return draw(
        "An S-shaped curve from 0 to 1, and two loss curves, each near zero on its right side "
        "and rising like a straight line on its wrong side.",
        (Panel(score, Axis("probability p", -0.05, 1.05)), [line(z, _sigmoid(z))]),
        (
            Panel(score, Axis("loss of one observation", -0.25, 5.25)),
            [
                line(z, np.logaddexp(0, -z), color="data", label="if y = 1"),
                line(z, np.logaddexp(0, z), color="ink", dash=True, label="if y = 0"),
            ],
        ),
    )


def reweighting(x: Vector, y: Vector, path: Matrix) -> Explorer:
    """The curve at each of Newton's steps, beside the weight of each observation."""
    across, grid = Axis("hours x", -0.3, 8.3), np.linspace(-0.3, 8.3, 87)

    def frame(step: int) -> Frame:
        intercept, slope = path[step]
        z = intercept + slope * x
        w = _sigmoid(z) * _sigmoid(-z)
        curve = _sigmoid(intercept + slope * grid)
        return Frame(
            f"The loss is {np.sum(np.logaddexp(0, z) - y * z):.3f}. "
            f"The weights run from {w.min():.3f} to {w.max():.3f}.",
            [points(x, y, opacity=0.6, label="student"), line(grid, curve, label="probability p")],
            [points(x, w, color="path", label="weight p(1 − p)")],
        )

    return explore(
        frame,
        {"step": Slider("Newton step", range(len(path)), 2, show="d", play=True)},
        [Panel(across, Axis("pass y", -0.08, 1.08)), Panel(across, Axis("weight w", 0, 0.27))],
        alt="An S-shaped curve steepens to fit passes and fails. The weights are largest where "
        "the curve is near one half, and shrink towards both ends.",
        jumps={"Start": {"step": 0}, "Finish": {"step": len(path) - 1}},
    )


def training(features: Matrix, inside: Vector, train: Callable[[float], History]) -> Explorer:
    """The boundary and the loss as the network trains, at a learning rate that the reader picks."""
    run, classes = cache(train), _classes(features, inside)

    def frame(rate: float, step: int) -> Frame:
        losses = np.array([loss for loss, _, _ in run(rate)])
        loss, U, v = run(rate)[step]
        wrong = np.sum((_scores(features, U, v) > 0) != inside)
        rises = np.sum(np.diff(losses[: step + 1]) > 0)
        return Frame(
            f"The loss is {number(loss, '.3g' if loss < 100 else ',.0f')}, with {wrong} of the "
            f"{len(inside)} points on the wrong side. "
            + (
                f"It has risen on {rises} of the steps so far."
                if rises
                else "No step has raised it."
            ),
            [*classes, boundary(U, v)],
            [
                line(np.arange(len(losses)), losses, color="path", size=1.4, upto=step + 1),
                points(step, loss, color="fit", size=9, drag="step"),
            ],
        )

    return explore(
        frame,
        {
            "rate": Slider("Learning rate μ", RATES, 0.01, show="g"),
            "step": Slider("Step", STEPS, 40, show="d", play=True),
        },
        [_PLANE, Panel(Axis("step", 0, STEPS[-1] + 8), Axis("loss J", 0.01, 3e4, log=True))],
        alt="A network's boundary bends until it encloses the inner cluster of points, while its "
        "loss falls, at a learning rate that you choose.",
        jumps={"Start": {"step": 0}, "Finish": {"step": STEPS[-1]}},
    )
