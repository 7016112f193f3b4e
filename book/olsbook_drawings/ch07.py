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
    arrows,
    draw,
    explore,
    line,
    number,
    optimum,
    padded,
    points,
    segments,
    straight_line,
    text,
)
from olsbook.solvers import compact_svd

DATA = Panel(Axis("x", 0, 4), Axis("y", 0, 10))
# For observations that all have x = 2, the directions across the trough and along its floor.
ACROSS, ALONG = np.array([[1, 2], [2, -1]]) / np.sqrt(5)


def _pair(theta: Vector) -> str:
    return f"({number(theta[0], '.2f')}, {number(theta[1], '.2f')})"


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
    rivals = [np.array([y.mean() - slope * x[0], slope]) for slope in (-2, -1, 0, 1, 4)]
    marks = [
        *(
            straight_line(theta, DATA.x.limits, color="guide", size=1.2, dash=True, label="as good")
            for theta in rivals
        ),
        straight_line(chosen, DATA.x.limits, color="best", size=2.5, label="y = 1 + 2x"),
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
    along, across = np.meshgrid(np.linspace(-3, 13, 17), np.sqrt(5) + np.linspace(-1.1, 1.1, 13))
    mesh = along[..., None] * ALONG + across[..., None] * ACROSS
    surface = Panel(
        Axis("along", -3, 13, ticks={}),
        Axis("across", across.min(), across.max(), ticks={}),
        Axis("loss J", 0, 35),
        view=(-40, 18),
    )
    plane = Panel(Axis("intercept θ₀", -2, 16), Axis("slope θ₁", -7, 5), equal=True, lead=True)

    def frame(gap: float) -> Frame:
        x = 2 + gap * np.array([-1, 0, 1])
        X = ob.design_matrix(x)
        theta = ob.pseudoinverse(X) @ y
        grid = np.array([along, across, np.sum((mesh @ X.T - y) ** 2, axis=2) / 2])
        least = ob.loss(X, y, theta)
        if gap:
            readout = (
                f"The smaller eigenvalue of XᵀX is {number(np.linalg.eigvalsh(X.T @ X)[0], '.2g')}"
                f", and the one minimiser is {_pair(theta)}."
            )
            flat = [optimum(theta)]
            on_mesh = theta @ ALONG <= along.max()
            solid = [optimum(np.array([theta @ ALONG, theta @ ACROSS, least]))] if on_mesh else []
            fits = [straight_line(theta, DATA.x.limits, color="best")]
        else:
            readout = (
                "The smaller eigenvalue of XᵀX is 0, and the minimisers fill the line θ₀ + 2θ₁ = 5."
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
        return Frame(
            readout, [_contours(X, y), *flat], [*wires, *solid], [*fits, points(x, y, size=8)]
        )

    gaps = [*np.arange(10) / 100, *np.arange(5, 15) / 50, *np.arange(6, 21) / 20]
    return explore(
        frame,
        {"gap": Slider("Gap t", gaps, 0.5, show=".2f")},
        [plane, surface, DATA],
        alt="As three values of x close in on one another, the contours of the loss stretch into "
        "parallel lines and its bowl becomes a trough.",
        jumps={"Apart": {"gap": 1.0}, "Merged": {"gap": 0.0}},
    )


def circle_to_ellipse(M: Matrix) -> BookFigure:
    """What a 2 × 2 matrix of rank 2 does to the unit circle."""
    _, s, V = compact_svd(M)
    V = V * np.sign(V[1])
    angle = np.linspace(0, 2 * np.pi, 97)
    circle, reach = np.array([np.cos(angle), np.sin(angle)]), 1.4 * s[0]
    views = []
    for title, A, names in [("before", np.eye(2), ("v₁", "v₂")), ("after", M, ("s₁u₁", "s₂u₂"))]:
        marks = [line(*(A @ circle), color="guide")]
        for tip, name, color in zip((A @ V).T, names, ("residual", "other"), strict=True):
            beyond = tip * (1 + 0.3 / np.linalg.norm(tip))
            marks += [arrows([0, 0], tip, color=color), text(name, *beyond)]
        first = Axis("first entry", -reach, reach)
        second = Axis("second entry", -0.65 * reach, 0.65 * reach)
        views.append((Panel(first, second, equal=True, title=title), marks))
    return draw(
        "A unit circle with two perpendicular arrows becomes an ellipse with the arrows along "
        "its axes.",
        *views,
    )


def landing(X: Matrix, y: Vector, rate: float, steps: int = 30) -> Explorer:
    """Descent in a trough, from a start that the reader chooses."""
    shortest = ob.pseudoinverse(X) @ y
    plane = Panel(Axis("intercept θ₀", -4.5, 6.5), Axis("slope θ₁", -3, 5), equal=True)
    angle, radius = np.linspace(0, 2 * np.pi, 97), np.linalg.norm(shortest)
    background = [
        line(radius * np.cos(angle), radius * np.sin(angle), color="guide", size=1),
        segments([0, 0], shortest, color="guide", dash=True),
        _floor(shortest),
        points(*shortest, color="ink", size=12, shape="ring", label="X⁺y"),
    ]

    def frame(intercept: float, slope: float) -> Frame:
        run = ob.gradient_descent(X, y, rate, steps, start=[intercept, slope])
        return Frame(
            f"Descent ends at {_pair(run.theta)}, with loss {run.losses[-1]:.2f} and length "
            f"{np.linalg.norm(run.theta):.2f}.",
            [
                *background,
                line(*run.path[[0, -1]].T, color="path", label="descent"),
                points(*run.path[:8].T, color="path", size=5),
                points(intercept, slope, color="ink", size=7, label="start"),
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
