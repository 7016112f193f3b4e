"""Figures for the chapter on identities."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from olsbook import Matrix
from olsbook.figures import (
    Axis,
    BookFigure,
    Explorer,
    Frame,
    Mark,
    Panel,
    Slider,
    area,
    arrows,
    draw,
    ellipses,
    explore,
    line,
    number,
    points,
    segments,
    text,
)

LEVEL = 3  # the contour on which the arrows stand
SHRINK = 4  # arrows are drawn this many times shorter than they are


def _plane(reach: float, title: str = "") -> Panel:
    return Panel(Axis("x₁", -reach, reach), Axis("x₂", -reach, reach), equal=True, title=title)


def _contours(A: Matrix) -> list[Mark]:
    """Contours of xᵀAx, with the one at `LEVEL` drawn more heavily."""
    root, origin = np.linalg.cholesky(A + A.T).T.astype(float), np.zeros(2)
    return [
        ellipses(origin, root, LEVEL * np.array([0.5, 1.5, 2, 2.5]) ** 2, opacity=0.6),
        ellipses(origin, root, LEVEL, size=2),
    ]


def _on_contour(A: Matrix, degrees: ArrayLike) -> Matrix:
    """The points with xᵀAx = `LEVEL` in these directions, one to a row."""
    angle = np.radians(np.atleast_1d(degrees))
    unit = np.column_stack([np.cos(angle), np.sin(angle)])
    return np.asarray(unit * np.sqrt(LEVEL / np.sum(unit @ A * unit, axis=1))[:, None])


def guess_and_gradient(A: Matrix) -> BookFigure:
    """The guess 2Ax and the gradient, around one contour of xᵀAx."""
    x = _on_contour(A, np.arange(0, 360, 30))
    fields = [("the guess 2Ax", 2 * A, "fit"), ("the gradient", A + A.T, "path")]
    return draw(
        "Arrows around an elliptical contour. Those of the guess 2Ax swirl sideways, and those "
        "of the gradient cross the contour at right angles.",
        *(
            (_plane(3.4, title), [*_contours(A), arrows(x, x + x @ M.T / SHRINK, color=color)])
            for title, M, color in fields
        ),
    )


def losing_symmetry(S: Matrix) -> Explorer:
    """2Ax beside the gradient, as t is added above the diagonal of S and taken from below it."""
    background, twists = _contours(S), np.arange(-8, 9) / 4

    def frame(t: float, degrees: int) -> Frame:
        A, (x,) = S + t * np.array([[0, 1], [-1, 0]]), _on_contour(S, degrees)
        guess, gradient = 2 * A @ x, (A + A.T) @ x
        guess_tip, gradient_tip = x + guess / SHRINK, x + gradient / SHRINK
        turn = np.angle(complex(*guess) / complex(*gradient), deg=True)
        entries = f"A₁₂ = {number(A[0, 1])} and A₂₁ = {number(A[1, 0])}"
        return Frame(
            f"With {entries}, the guess is {abs(turn):.0f}° away from the gradient."
            if t
            else f"With {entries}, A is symmetric and 2Ax is the gradient.",
            [
                *background,
                segments([0, 0], x, color="ink"),
                arrows(x, gradient_tip, color="path", size=4, label="gradient (A + Aᵀ)x"),
                arrows(x, guess_tip, color="fit", size=1.5, label="guess 2Ax", drag="t"),
                segments(gradient_tip, guess_tip, size=2, dash=True, label="gap 2Kx"),
                points(*x, color="ink", size=8, label="x", drag="degrees"),
            ],
        )

    return explore(
        frame,
        {
            "t": Slider("Asymmetry t", twists, 1.5, show=".2f", marks={"symmetric": 0.0}),
            "degrees": Slider("Direction of x", range(0, 360, 15), 90, show="{}°".format),
        },
        [_plane(3.4)],
        alt="The gradient of xᵀAx and the guess 2Ax at a point on a contour. They part as A "
        "loses its symmetry, while the contours stay where they are.",
        jumps={"Symmetric": {"t": 0.0}},
    )


def growing_rectangle() -> BookFigure:
    """The product rule as the growth of an area."""
    u, v, du, dv = 4, 2.4, 0.9, 0.6
    pieces = [
        ("u v", "guide", (0, u), (0, v)),
        ("u dv", "path", (0, u), (v, v + dv)),
        ("du v", "path", (u, u + du), (0, v)),
        ("du dv", "residual", (u, u + du), (v, v + dv)),
    ]
    marks = []
    for name, color, (a, b), (c, d) in pieces:
        corners = np.array([[a, c], [b, c], [b, d], [a, d], [a, c]])
        marks += [
            area(corners, color, opacity=0.25),
            line(*corners.T, color="ink", size=1),
            text(name, (a + b) / 2, (c + d) / 2),
        ]
    panel = Panel(
        Axis("width", 0, 5.3, ticks={0: "0", u: "u", u + du: "u + du"}),
        Axis("height", 0, 3.2, ticks={0: "0", v: "v", v + dv: "v + dv"}),
        equal=True,
    )
    return draw(
        "A rectangle of sides u and v grows by two thin strips and one tiny corner.", (panel, marks)
    )


def surfaces(hessians: Mapping[str, ArrayLike]) -> BookFigure:
    """The graph of ½xᵀHx for each named Hessian H."""
    grid = np.array(np.meshgrid(*[np.linspace(-1, 1, 11)] * 2))
    zero = {0.0: "0"}
    floor = Axis("x₁", -1, 1, ticks=zero), Axis("x₂", -1, 1, ticks=zero)
    views = []
    for name, hessian in hessians.items():
        mesh = np.array([*grid, np.einsum("iab,ij,jab->ab", grid, np.asarray(hessian), grid) / 2])
        marks = [line(*wires, color="data", size=1) for wires in (mesh, mesh.transpose(0, 2, 1))]
        views.append((Panel(*floor, Axis("f", -1, 2, ticks=zero), title=name), marks))
    return draw("Three quadratic surfaces: a bowl, a trough with a level floor, a saddle.", *views)
