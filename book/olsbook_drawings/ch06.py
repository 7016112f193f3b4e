"""Figures for the chapter on gradient descent."""

import numpy as np

import olsbook as ob
from olsbook import Matrix, Vector
from olsbook.figures import (
    COLORS,
    Axis,
    BookFigure,
    Explorer,
    Frame,
    LineProblem,
    Panel,
    Slider,
    arrows,
    draw,
    explore,
    figure,
    line,
    number,
    optimum,
    points,
    segments,
    text,
)


def two_walks(x: Vector, y: Vector, calm: float, wild: float) -> BookFigure:
    """The same descent at two learning rates."""
    problem = LineProblem(x, y)
    panel, background = problem.contours
    views = []
    for rate in (calm, wild):
        path = ob.gradient_descent(problem.X, y, rate, 40, start=problem.start).path
        marks = [
            *background,
            line(*path.T, color="path", size=1.4, label="descent"),
            optimum(problem.best),
            points(*problem.start, color="ink", label="start"),
        ]
        views.append((Panel(panel.x, panel.y, equal=True, title=f"step size {rate}"), marks))
    return draw(
        "Two zigzag paths on elliptical contours: one closes in on the minimum, one moves away.",
        *views,
    )


def loss_curve(losses: Vector) -> BookFigure:
    """The loss at each step, on a linear scale."""
    panel = Panel(Axis("step", 0, len(losses) - 1), Axis("loss J", 0, 1.05 * losses[0]))
    return draw(
        "The loss falls steeply for 50 steps and is flat from step 100 on.",
        (panel, [line(np.arange(len(losses)), losses, color="path")]),
    )


def snapshots(x: Vector, y: Vector, path: Matrix, every: int) -> BookFigure:
    """The line at eight moments of a run."""
    ends = np.array([x.min(), x.max()])
    with figure("Eight snapshots of a line that rises from flat to run through the data.") as fig:
        axes = fig.subplots(2, 4, sharex=True, sharey=True)
        for ax, step in zip(axes.flat, range(0, 8 * every, every), strict=True):
            ax.plot(x, y, ".", color=COLORS["data"], markersize=3)
            ax.plot(ends, ob.design_matrix(ends) @ path[step], color=COLORS["fit"])
            ax.set(title=f"step {step}", xlabel="x", ylabel="y")
            ax.label_outer()
    return fig


def stepping(x: Vector, y: Vector, rate: float, steps: int) -> Explorer:
    """One run from zero. The slider starts at its end, so that Play begins at the first step."""
    problem = LineProblem(x, y, given_start=(0, 0))
    run, floor = ob.gradient_descent(problem.X, y, rate, steps), problem.loss_curve(steps)[1]
    least = ob.loss(problem.X, y, problem.best)

    def frame(step: int) -> Frame:
        excess, gap = run.losses[step] / least - 1, abs(run.path[step, 0] - problem.best[0])
        return Frame(
            f"The loss is {100 * excess:,.{1 if excess > 0.01 else 3}f}% above its minimum, "
            f"and the intercept is off by {gap:.3f}.",
            *problem.marks(run, floor, step),
        )

    # A close view of the contours, since the crawl along the floor is short.
    a, b = problem.best
    across, up = Axis("intercept θ₀", a - 2.1, a + 1.7), Axis("slope θ₁", -0.1, b + 0.4)
    close = Panel(across, up, equal=True, lead=True)
    positions = [*range(0, 100, 4), *range(100, 250, 10), *range(250, steps + 1, 50)]
    return explore(
        frame,
        {"step": Slider("Step", positions, steps, show="d", play=True)},
        [close, *problem.panels(steps)[1:]],
        alt="A descent drops quickly into a long valley and then creeps along its floor.",
        jumps={"Step 250": {"step": 250}},
    )


def valley_axes(x: Vector, y: Vector, rate: float = 0.001, steps: int = 20) -> Explorer:
    """A start that the reader chooses, with its error split along the eigenvectors of XᵀX."""
    problem = LineProblem(x, y)
    best = problem.best
    eigenvalues, V = np.linalg.eigh(problem.X.T @ problem.X)
    gentle, steep = V.T * np.sign(V[0])[:, None]
    background = [
        *problem.contours[1],
        optimum(best),
        arrows(best, best + steep, color="residual", label=f"v₁: λ₁ = {eigenvalues[1]:.0f}"),
        arrows(best, best + gentle, color="other", label=f"v₂: λ₂ = {eigenvalues[0]:.1f}"),
        text("v₁", *best + steep, at="above"),
        text("v₂", *best + gentle, at="below"),
    ]

    def split(theta: Vector) -> str:
        first, second = (number(v @ (theta - best), ".2f") for v in (steep, gentle))
        return f"c₁ = {first} and c₂ = {second}"

    def frame(intercept: float, slope: float) -> Frame:
        start = np.array([intercept, slope])
        path = ob.gradient_descent(problem.X, y, rate, steps, start=start).path
        corner = best + (gentle @ (start - best)) * gentle
        return Frame(
            f"At the start, {split(start)}. After {steps} steps, {split(path[-1])}.",
            [
                *background,
                segments(best, corner, "other", dash=True),
                segments(corner, start, "residual", dash=True),
                line(*path.T, color="path", size=1.4, label="descent"),
                points(*path.T, color="path", size=4),
                points(*start, color="ink", size=9, label="start", drag=("intercept", "slope")),
            ],
        )

    return explore(
        frame,
        {
            "intercept": Slider("Starting θ₀", np.arange(-6, 17) / 4, -1.0, show=".2f"),
            "slope": Slider("Starting θ₁", np.arange(1, 15) / 4, 1.0, show=".2f"),
        },
        [Panel(Axis("intercept θ₀", -2, 4.4), Axis("slope θ₁", 0, 3.8), equal=True)],
        alt="Two perpendicular arrows at the minimum: v₁ points across the valley and v₂ along "
        "it. From any start, descent first moves parallel to v₁, and then creeps along v₂.",
    )


def directions(x: Vector, y: Vector, steps: int = 30) -> Explorer:
    """The error along each eigenvector, and the factor that multiplies it."""
    X = ob.design_matrix(x)
    eigenvalues = np.linalg.eigvalsh(X.T @ X)[::-1]
    best, limit, k = ob.best_learning_rate(X), ob.max_learning_rate(X), np.arange(steps + 1)
    span = np.array([0, 1 / eigenvalues[0], 1.3 * limit])
    looks = [("residual", "steep direction v₁", False), ("other", "gentle direction v₂", True)]

    def frame(rate: float) -> Frame:
        factors = 1 - rate * eigenvalues
        errors, sizes = [], [line(span, 1, color="guide", size=1)]
        for factor, eigenvalue, (color, name, dash) in zip(
            factors, eigenvalues, looks, strict=True
        ):
            error = np.clip(factor**k, -100, 100)  # far outside the panel, a line is not drawn
            errors.append(line(k, error, color=color, dash=dash, size=1.5, label=name))
            sizes.append(line(span, abs(1 - span * eigenvalue), color=color, dash=dash))
            sizes.append(points(rate, abs(factor), color=color, size=9, drag="rate"))
        worst = round(abs(factors).max(), 9)
        outcome = (
            f"Each digit takes about {np.log(0.1) / np.log(worst):,.0f} steps."
            if worst < 1
            else "The steep error never shrinks."
        )
        steep, gentle = (number(factor, ".3f") for factor in factors)
        return Frame(
            f"Each step multiplies the steep error by {steep} and the gentle error by {gentle}. "
            + outcome,
            errors,
            sizes,
        )

    marks = {"best": best, "limit": limit}
    rates = limit * np.arange(2, 125, 2) / 100
    return explore(
        frame,
        {"rate": Slider("Learning rate μ", rates, 0.84 * limit, show=".4g", marks=marks)},
        [
            Panel(Axis("step", 0, steps), Axis("error ÷ starting error", -1.5, 1.5)),
            Panel(Axis("learning rate μ", 0, span[-1]), Axis("|1 − μλ|", -0.05, 1.6)),
        ],
        alt="The error along each eigenvector at each step, beside the size of the factor that "
        "multiplies it for every learning rate.",
        jumps={"Best rate": {"rate": best}, "μ = 1/λ₁": {"rate": 1 / eigenvalues[0]}},
    )
