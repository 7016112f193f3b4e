"""Figures for the chapter on faster descent."""

from collections.abc import Callable
from functools import cache

import numpy as np

import olsbook as ob
from olsbook import Matrix, Vector
from olsbook.figures import (
    Axis,
    BookFigure,
    Explorer,
    Frame,
    LineProblem,
    Mark,
    Panel,
    Slider,
    draw,
    ellipses,
    explore,
    line,
    number,
    optimum,
    points,
)


def _relative_errors(path: Matrix, best: Vector) -> Vector:
    """The length of the error at each step, as a multiple of its first length."""
    errors = np.linalg.norm(path - best, axis=1)
    return np.asarray(errors / errors[0])


def _around(centre: Vector, across: float, up: float, letter: str = "θ") -> Panel:
    """Equal axes for two coefficients, with `centre` in the middle."""
    a, b = centre
    return Panel(
        Axis(f"{letter}₀", a - across, a + across), Axis(f"{letter}₁", b - up, b + up), equal=True
    )


def race(x: Matrix, y: Vector) -> BookFigure:
    """Descent on the plane, with and without centring and momentum."""
    marks = []
    for features, color, size, name in [
        (x, "path", 1.4, "raw"),
        (x - x.mean(axis=0), "other", 3, "centred"),
    ]:
        X = ob.design_matrix(features)
        for beta, steps in [(0.0, 220_000), (ob.best_momentum(X), 2500)]:
            run = ob.gradient_descent(X, y, steps=steps, momentum=beta)
            k = np.unique(np.geomspace(1, steps, 300).astype(int))
            errors = _relative_errors(run.path, ob.solve_qr(X, y))[k]
            label = f"{name}, momentum" if beta else name
            marks.append(line(k, errors, color=color, size=size, dash=beta > 0, label=label))
    ticks = {1.0: "1", 100.0: "100", 1e4: "10,000", 1e6: "10⁶"}
    return draw(
        "Four error curves reach one millionth after about 30, 80, 1,700 and 190,000 steps.",
        (
            Panel(
                Axis("step", 1, 1e6, log=True, ticks=ticks),
                Axis("relative error", 1e-6, 100, log=True),
            ),
            marks,
        ),
    )


def centring(x: Vector, y: Vector, steps: int = 15) -> Explorer:
    """The contours and a descent, as the origin of x slides through the data."""
    problem = LineProblem(x, y)
    scatter, background = problem.scatter

    def frame(shift: float) -> Frame:
        X = ob.design_matrix(x - shift)
        best, kappa = ob.solve_qr(X, y), np.linalg.cond(X) ** 2
        path = ob.gradient_descent(X, y, steps=steps, start=best + np.array([-2.5, 1])).path - best
        digit = np.log(10) / np.log((kappa + 1) / (kappa - 1))
        return Frame(
            f"κ is {kappa:.1f}, so each digit costs {digit:.1f} steps at the best rate.",
            [
                ellipses(np.zeros(2), X, len(x) / 2 * np.array([0.3, 0.8, 1.5, 2.3, 3.2]) ** 2),
                line(*path.T, color="path", size=1.4, label="descent"),
                optimum(np.zeros(2)),
            ],
            [
                *background,
                line(shift, scatter.y.limits, color="guide", size=1.2),
                points(
                    shift, best[0], color="fit", size=10, label="height φ₀ at x = c", drag="shift"
                ),
            ],
        )

    mean = float(x.mean())
    return explore(
        frame,
        {"shift": Slider("Shift c", np.arange(41) / 10, 1.0, show=".2f", marks={"mean": mean})},
        [Panel(Axis("error in φ₀", -3, 3), Axis("error in φ₁", -2.4, 2.4), equal=True), scatter],
        alt="As the origin of x moves to the mean of the data, a tilted valley becomes a nearly "
        "round bowl, and descent stops zigzagging.",
        jumps={"Centred": {"shift": mean}, "Raw": {"shift": 0.0}},
    )


def line_search(x: Vector, y: Vector, steps: int = 30) -> Explorer:
    """Exact line search from a start that the reader chooses."""
    problem = LineProblem(x, y)
    X, best = problem.X, problem.best
    eigenvalues, V = np.linalg.eigh(X.T @ X)
    worst = best - (V * np.sign(V[0])) @ (2.7 * eigenvalues[0] / eigenvalues)
    rho = np.ptp(eigenvalues) / eigenvalues.sum()

    def frame(intercept: float, slope: float) -> Frame:
        start = np.array([intercept, slope])
        path = start + ob.line_search_descent(X, y - X @ start, steps)
        before, after = np.sum(((path[:2] - best) @ X.T) ** 2, axis=1)
        return Frame(
            f"Each step leaves {after / before:.1%} of the excess loss. "
            f"At the best fixed rate, each leaves {rho**2:.1%}.",
            [
                *problem.contours[1],
                line(*path.T, color="path", size=1.4, label="line search"),
                optimum(best),
                points(*start, color="ink", size=9, label="start", drag=("intercept", "slope")),
            ],
        )

    return explore(
        frame,
        {
            "intercept": Slider("Starting θ₀", np.arange(-6, 17) / 4, -1.0, show=".2f"),
            "slope": Slider("Starting θ₁", np.arange(18) / 5, 2.4, show=".2f"),
        },
        [_around(best - [0, 0.15], 3.2, 1.9)],
        alt="From some starts, line search almost reaches the minimum in two steps. From others "
        "it climbs down a long staircase of right angles.",
        jumps={"Worst start": {"intercept": worst[0], "slope": worst[1]}},
    )


def momentum(
    x: Vector, y: Vector, factor: Callable[[Vector, float, float], float], steps: int = 40
) -> Explorer:
    """The heavy ball. `factor` gives ρ from the eigenvalues, the rate and the momentum."""
    problem = LineProblem(x, y)
    X, k = problem.X, np.arange(steps + 1)
    eigenvalues, best_beta = np.linalg.eigvalsh(X.T @ X).astype(float), ob.best_momentum(X)
    plain = ob.gradient_descent(X, y, steps=steps, start=problem.start)
    yardstick = _relative_errors(plain.path, problem.best)
    rates = np.linspace(0, 0.0063, 127)

    def frame(rate: float, beta: float) -> Frame:
        run = ob.gradient_descent(X, y, rate, steps, start=problem.start, momentum=beta)
        rho, errors = factor(eigenvalues, rate, beta), _relative_errors(run.path, problem.best)
        verdict = (
            f"Diverging: μ is past the limit {run.limit:.4f}."
            if run.status == "diverged"
            else f"In the long run each digit costs {np.log(0.1) / np.log(rho):,.0f} steps."
        )
        return Frame(
            f"ρ is {rho:.3f}. {verdict}",
            [
                *problem.contours[1],
                line(*run.path.T, color="path", size=1.4, label="your run"),
                optimum(problem.best),
            ],
            [
                line(k, yardstick, color="other", dash=True, label="best without momentum"),
                line(k[: len(errors)], errors, color="path"),
            ],
            [
                line(rates[[0, -1]], 1, color="guide", size=1),
                curve(beta),
                points(rate, rho, color="fit", size=9, drag="rate"),
            ],
        )

    @cache
    def curve(beta: float) -> Mark:
        grid = np.union1d(rates, ob.best_learning_rate(X, beta))
        return line(grid, [factor(eigenvalues, rate, beta) for rate in grid], color="residual")

    return explore(
        frame,
        {
            "rate": Slider("Learning rate μ", np.arange(1, 16) / 2500, 0.0028, show=".4f"),
            "beta": Slider("Momentum β", np.arange(10) / 10, 0.5, show=".3f"),
        },
        [
            problem.contours[0],
            Panel(Axis("step", 0, steps), Axis("relative error", 1e-6, 10, log=True)),
            Panel(Axis("learning rate μ", 0, rates[-1]), Axis("factor ρ", 0.6, 1.1)),
        ],
        alt="The path of descent with momentum, its error at each step, and its convergence "
        "factor for every learning rate.",
        jumps={
            "Best pair": {"rate": ob.best_learning_rate(X, best_beta), "beta": best_beta},
            "Best without momentum": {"rate": plain.learning_rate, "beta": 0.0},
        },
    )


def batches(
    X: Matrix, y: Vector, floor: Callable[[float, int], float], steps: int = 300
) -> Explorer:
    """Mini-batch descent. `floor` predicts the excess loss from the rate and the batch size."""
    best, k = ob.solve_qr(X, y), np.arange(steps + 1)
    contours = ellipses(best, X, [0.5, 4, 15, 40, 90])

    def frame(size: int, rate: float) -> Frame:
        run = ob.gradient_descent(
            X, y, rate, steps, start=best + np.array([-1, 0.7]), batch_size=size
        )
        excess = np.sum(((run.path - best) @ X.T) ** 2, axis=1) / 2
        level = floor(rate, size)
        if run.status == "diverged":
            verdict = "The noise feeds on itself, so there is no floor."
        elif size == len(X):
            verdict = "With every row in the batch there is no noise."
        else:
            verdict = f"The predicted floor is {number(level, '.2g' if level < 10 else '.0f')}."
        curves = [line(k[: len(excess)], excess, color="path", size=1.2)]
        if run.status != "diverged" and level:
            curves.append(line([0, steps], level, color="ink", dash=True, label="predicted floor"))
        return Frame(
            f"Status: {run.status}. {verdict}",
            [contours, line(*run.path.T, color="path", size=1, label="descent"), optimum(best)],
            curves,
        )

    return explore(
        frame,
        {
            "size": Slider("Batch size b", [1, 2, 5, 10, 20, 50, 80, len(X)], 10, show="d"),
            "rate": Slider("Learning rate μ", [2e-4, 5e-4, 1e-3, 2e-3, 4e-3, 8e-3], 5e-4),
        },
        [
            _around(best, 1.2, 1, "φ"),
            Panel(Axis("step", 0, steps), Axis("excess loss", 1e-4, 1e4, log=True)),
        ],
        alt="Mini-batch descent heads for the minimum and then wanders around it, while its "
        "excess loss falls to a floor and jitters there.",
        jumps={"All the rows": {"size": len(X)}},
    )
