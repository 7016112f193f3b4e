"""Figures for the chapter on the pseudoinverse."""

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
    draw,
    explore,
    line,
    number,
    optimum,
    padded,
    points,
    segments,
    straight_line,
)
from olsbook_drawings.linear_algebra import CIRCLE, ORIGIN, dial, entries, named, unit

DATA = Panel(Axis("x", 0, 4), Axis("y", -1, 7))
# For observations that all have x = 2, the directions across the trough and along its floor.
ACROSS, ALONG = np.array([[1, 2], [2, -1]]) / np.sqrt(5)


def _floor(theta: Vector) -> Mark:
    """The line of minimisers through θ."""
    ends = theta + np.outer([-30, 30], ALONG)
    return line(*ends.T, color="best", label="minimisers")


def _contours(X: Matrix, y: Vector) -> Mark:
    """Contours of the loss, which unlike `ellipses` may be infinitely long."""
    _, s, Vt = np.linalg.svd(X)
    radii = np.array([1.0, 2.5, 5, 9])[:, None]
    angle = np.linspace(0, 2 * np.pi, 81)
    # An ellipse far longer than the panel looks like the two straight walls of a trough.
    lengths = 1 / np.maximum(s, 1e-3)
    outline = (Vt.T * lengths) @ [np.cos(angle), np.sin(angle)]
    a, b = ob.solve_svd(X, y)
    return line(a + radii * outline[0], b + radii * outline[1], color="guide", size=1)


def many_lines(x: Vector, y: Vector, chosen: Vector) -> BookFigure:
    """Lines that tie for the least loss when every x is the same."""
    rivals = [np.array([y.mean() - slope * x[0], slope]) for slope in (-2, -1, 0, 0.5, 3)]
    name = f"y = {number(chosen[0])} + {number(chosen[1])}x"
    marks = [
        *(
            straight_line(theta, DATA.x.limits, color="guide", size=1.2, dash=True, label="as good")
            for theta in rivals
        ),
        straight_line(chosen, DATA.x.limits, color="best", size=2.5, label=name),
        points(x, y, size=8),
    ]
    return draw(
        "Three points stacked at x = 2, and a fan of six lines through the middle one.",
        (DATA, marks),
    )


def weights(x: Vector, X_plus: Matrix) -> BookFigure:
    """Each row of the pseudoinverse against x."""
    across, up = Axis("x", *padded(x)), Axis("weight", *padded(X_plus))
    zero = line(across.limits, 0, color="guide", size=1)
    return draw(
        "The weights for the intercept fall along a straight line as x grows, and those for the "
        "slope rise along one, passing zero at the mean of x.",
        *(
            (Panel(across, up, title=title), [zero, points(x, row, size=4)])
            for title, row in zip(("intercept", "slope"), X_plus, strict=True)
        ),
    )


def merging(y: Vector) -> Explorer:
    """Three values of x close in on 2, until the column x is twice the column of ones."""
    middle = y.mean() / np.sqrt(5)
    along, across = np.meshgrid(np.linspace(-3, 13, 17), middle + np.linspace(-1.1, 1.1, 13))
    mesh = along[..., None] * ALONG + across[..., None] * ACROSS
    surface = Panel(
        Axis("along", -3, 13, ticks={}),
        Axis("across", across.min(), across.max(), ticks={}),
        Axis("loss J", 0, 35),
        view=(-40, 18),
    )
    plane = Panel(Axis("intercept θ₀", -4, 14), Axis("slope θ₁", -7, 5), equal=True, lead=True)

    def frame(gap: float) -> Frame:
        x = 2 + gap * np.array([-1, 0, 1])
        X = ob.design_matrix(x)
        theta = ob.pseudoinverse(X) @ y
        grid = np.array([along, across, np.sum((mesh @ X.T - y) ** 2, axis=2) / 2])
        least = ob.loss(X, y, theta)
        if gap:
            readout = (
                f"The smaller eigenvalue of XᵀX is {number(np.linalg.eigvalsh(X.T @ X)[0], '.2g')}"
                f", and the one minimiser is {entries(theta)}."
            )
            flat = [optimum(theta)]
            on_mesh = theta @ ALONG <= along.max()
            solid = [optimum(np.array([theta @ ALONG, theta @ ACROSS, least]))] if on_mesh else []
            fits = [straight_line(theta, DATA.x.limits, color="best")]
        else:
            readout = (
                "The smaller eigenvalue of XᵀX is 0, and the minimisers fill the line "
                f"θ₀ + 2θ₁ = {number(y.mean())}."
            )
            flat = [_floor(theta)]
            solid = [line(surface.x.limits, theta @ ACROSS, least, color="best", size=3)]
            fits = [
                straight_line(theta + step * np.array([2, -1]), DATA.x.limits, color="best", size=1)
                for step in range(5)
            ]
        wires = [
            line(*rows, color="guide", size=1)
            for rows in (grid[:, ::2], grid.transpose(0, 2, 1)[:, ::2])
        ]
        dots = [
            points(x[0], y[0], size=8, drag="gap"),
            points(x[1], y[1], size=8),
            points(x[2], y[2], size=8, drag="gap"),
        ]
        return Frame(readout, [_contours(X, y), *flat], [*wires, *solid], [*fits, *dots])

    gaps = [*np.arange(10) / 100, *np.arange(5, 15) / 50, *np.arange(6, 21) / 20]
    return explore(
        frame,
        {"gap": Slider("Gap t", gaps, 0.5, show=".2f")},
        [plane, surface, DATA],
        alt="As three values of x close in on one another, the contours of the loss stretch into "
        "parallel lines and its bowl becomes a trough.",
        jumps={"Apart": {"gap": 1.0}, "Merged": {"gap": 0.0}},
    )


def seen(x: Vector) -> Explorer:
    """Turn a unit vector of coefficients, and see its predictions when every x is the same."""
    X = ob.design_matrix(x)
    largest = float(np.degrees(np.arctan(x[0])))
    plane = Panel(Axis("intercept θ₀", -1.4, 1.4), Axis("slope θ₁", -1.4, 1.4), equal=True)
    data = Panel(DATA.x, Axis("y", -3, 3))

    def frame(angle: float) -> Frame:
        v = unit(angle)
        length = np.linalg.norm(X @ v)
        remark = ""
        if np.isclose(length, 0):
            remark = " The data cannot see this direction."
        elif np.isclose(length, np.linalg.norm(X, 2)):
            remark = " No unit vector gives more."
        return Frame(
            f"v = {entries(v)}, so Xv = {entries(X @ v)}, of length {length:.2f}.{remark}",
            [
                line(*CIRCLE, color="guide", size=1),
                points(*ORIGIN, color="ink", size=3),
                *named("v", v, "fit", 0.17, ("angle",)),
            ],
            [
                line(data.x.limits, 0, color="guide", size=1),
                straight_line(v, data.x.limits),
                segments([x[0], 0], [x[0], X[0] @ v], "ink", dash=True),
                points(x, X @ v, color="fit", size=9, label="predictions Xv"),
            ],
        )

    return explore(
        frame,
        {"angle": dial([largest, largest + 90], 20)},
        [plane, data],
        alt="An arrow of length 1 that you can turn, beside the line with that intercept and "
        "slope. In one direction the line's height at the data is zero.",
        jumps={"Largest": {"angle": largest}, "Unseen": {"angle": largest + 90 + 180}},
    )


def landing(X: Matrix, y: Vector, rate: float, steps: int = 30) -> Explorer:
    """Descent in a trough, from a start that the reader chooses."""
    shortest = ob.pseudoinverse(X) @ y
    plane = Panel(Axis("intercept θ₀", -4.5, 6), Axis("slope θ₁", -2.5, 4.5), equal=True)
    background = [
        line(*np.linalg.norm(shortest) * CIRCLE, color="guide", size=1),
        segments([0, 0], shortest, color="guide", dash=True),
        _floor(shortest),
        optimum(shortest, "X⁺y"),
    ]

    def frame(intercept: float, slope: float) -> Frame:
        run = ob.gradient_descent(X, y, rate, steps, start=[intercept, slope])
        return Frame(
            f"Descent ends at {entries(run.theta)}, with loss {run.losses[-1]:.2f} and length "
            f"{np.linalg.norm(run.theta):.2f}.",
            [
                *background,
                line(*run.path[[0, -1]].T, color="path", label="descent"),
                points(*run.path[:8].T, color="path", size=5),
                points(
                    intercept,
                    slope,
                    color="ink",
                    size=9,
                    label="start",
                    drag=("intercept", "slope"),
                ),
                points(*run.theta, color="fit", size=8),
            ],
        )

    return explore(
        frame,
        {
            "intercept": Slider("Starting θ₀", np.arange(-6, 9) / 2, 3.0, show=".1f"),
            "slope": Slider("Starting θ₁", np.arange(-4, 9) / 2, -2.0, show=".1f"),
        },
        [plane],
        alt="Descent runs straight to the line of minimisers and meets it at a right angle. "
        "From the origin it lands on the shortest minimiser.",
        jumps={"Start at zero": {"intercept": 0.0, "slope": 0.0}},
    )


def two_losses(thetas: Vector, linear: Vector, wavy: Vector) -> BookFigure:
    """The losses of two models with one coefficient each."""
    views = [
        (
            Panel(
                Axis("θ", thetas[0], thetas[-1]), Axis("loss J", *padded([0, *losses])), title=title
            ),
            [line(thetas, losses), optimum(np.array([thetas[losses.argmin()], losses.min()]))],
        )
        for title, losses in [("θ sin(3x)", linear), ("3 sin(θx)", wavy)]
    ]
    return draw(
        "The first loss is a parabola. The second has one deep dip among several shallow ones.",
        *views,
    )
