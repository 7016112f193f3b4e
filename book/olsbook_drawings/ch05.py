"""Figures for the chapter on the normal equations."""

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
    ellipses,
    explore,
    line,
    number,
    optimum,
    padded,
    points,
    residuals,
    segments,
    straight_line,
    text,
)


def candidates(x: Vector, y: Vector) -> tuple[Vector, Vector]:
    """A line through the point of means whose slope is 0.5 too small, and the best line."""
    best = ob.solve_qr(ob.design_matrix(x), y)
    return best + 0.5 * np.array([x.mean(), -1]), best


def two_lines(x: Vector, y: Vector, first: Vector, second: Vector) -> BookFigure:
    """Two candidate lines, and the residuals that each leaves."""
    X, across = ob.design_matrix(x), Axis("x", *padded(x))
    scatter = [
        points(x, y, size=4, opacity=0.6),
        straight_line(first, across.limits, label="line A"),
        straight_line(second, across.limits, color="ink", dash=True, label="line B"),
    ]
    leftovers = [
        (
            Panel(across, Axis("residual", -4, 4), title=f"line {name}"),
            [
                line(across.limits, 0, color="guide", size=1),
                points(x, y - X @ theta, color="residual", size=5),
            ],
        )
        for name, theta in [("A", first), ("B", second)]
    ]
    return draw(
        "Two similar lines through the data. The residuals of line A drift upwards as x grows, "
        "and those of line B do not.",
        (Panel(across, Axis("y", *padded(y)), lead=True), scatter),
        *leftovers,
    )


def _protractor(X: Matrix, e: Vector) -> list[Mark]:
    """The residual held upright, with a column at its true angle on either side of it."""
    cosines = X.T @ e / np.linalg.norm(X, axis=0) / np.linalg.norm(e)
    marks = [
        segments([-1.05, 0], [1.05, 0], color="guide", dash=True),
        arrows([0, 0], [0, 1], color="residual"),
        text("e", 0, 1, color="residual", at="above"),
    ]
    columns = [("ones", -1, "ink", 0.25), ("x", 1, "other", 0.35)]
    for angle, (name, side, color, radius) in zip(np.arccos(cosines), columns, strict=True):
        turn = np.linspace(0, angle, 13)
        across, up = side * np.sin(turn), np.cos(turn)
        marks += [
            line(radius * across, radius * up, color=color, size=1),
            arrows([0, 0], [across[-1], up[-1]], color=color),
            text(
                f"{name} {np.degrees(angle):.0f}°",
                side * max(abs(across[-1]), 0.9),
                up[-1],
                color=color,
                at="above" if up[-1] > -1e-9 else "below",
            ),
        ]
    return marks


def right_angles(x: Vector, y: Vector) -> Explorer:
    """Move a line, and watch the angle between its residual and each column of X."""
    X = ob.design_matrix(x)
    best, gram, target = ob.solve_qr(X, y), X.T @ X, X.T @ y
    data = Panel(Axis("x", -0.3, 2.3), Axis("y", -2, 11))
    plane = Panel(Axis("intercept θ₀", -1.3, 2.3), Axis("slope θ₁", 0.7, 4.3))
    ends = np.array(plane.x.limits)
    ones, feature = ((target[j] - gram[j, 0] * ends) / gram[j, 1] for j in range(2))
    background = [
        ellipses(best, X, np.array([0.5, 1, 2, 3, 4.5]) ** 2 / 2, opacity=0.6),
        line(ends, ones, color="ink", size=1.4, label="1ᵀe = 0"),
        line(ends, feature, color="other", dash=True, label="xᵀe = 0"),
        optimum(best),
    ]

    def frame(intercept: float, slope: float) -> Frame:
        theta = np.array([intercept, slope])
        e = y - X @ theta
        dots = X.T @ e
        verdicts = {
            (True, True): "The residual is orthogonal to both columns: this is the minimum.",
            (True, False): "The residual is orthogonal to the ones only.",
            (False, True): "The residual is orthogonal to x only.",
            (False, False): "The residual is orthogonal to neither column.",
        }
        return Frame(
            f"1ᵀe = {number(dots[0], '.1f')}, xᵀe = {number(dots[1], '.1f')} and "
            f"J = {ob.loss(X, y, theta):.2f}. "
            + verdicts[abs(dots[0]) < 1e-9, abs(dots[1]) < 1e-9],
            [
                residuals(x, y, X @ theta, size=2.5),
                straight_line(theta, data.x.limits, label="your line"),
                points(x, y, size=8),
            ],
            [*background, points(*theta, color="fit", size=9)],
            _protractor(X, e),
        )

    dial = Panel(
        Axis("across e", -1.7, 1.7, ticks={}), Axis("along e", -1.35, 1.35, ticks={}), equal=True
    )
    return explore(
        frame,
        {
            "intercept": Slider("Intercept θ₀", np.arange(-10, 21) / 10, 1.5, show=".1f"),
            "slope": Slider("Slope θ₁", np.arange(10, 41) / 10, 1.5, show=".1f"),
        },
        [data, plane, dial],
        alt="A line through three points, its place on the contours of the loss, and the angle "
        "between its residual and each column of X. Both angles are 90° only at the minimum.",
        jumps={
            "Minimum": {"intercept": best[0], "slope": best[1]},
            "Ones only": {"intercept": 1.5, "slope": 1.5},
            "x only": {"intercept": -1.0, "slope": 3.4},
        },
    )


def slices(X: Matrix, y: Vector, elsewhere: Vector) -> Explorer:
    """The loss along a straight line through a point, beside its tangent."""
    best, t = ob.solve_qr(X, y), np.linspace(-1.5, 1.5, 41)
    places = {"elsewhere": elsewhere, "the minimum": best}
    plane = Panel(Axis("intercept θ₀", -1.5, 3.5), Axis("slope θ₁", -0.3, 4.3), equal=True)
    contours = [ellipses(best, X, np.array([0.5, 1, 2, 3, 4.5]) ** 2 / 2), optimum(best)]

    def frame(place: str, degrees: float) -> Frame:
        theta = places[place]
        v = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
        here, slope = ob.loss(X, y, theta), ob.gradient(X, y, theta) @ v
        walk = theta + np.outer(t, v)
        return Frame(
            f"In this direction the first derivative is {number(slope, '.2f')} and the second "
            f"is {np.sum((X @ v) ** 2):.2f}.",
            [*contours, arrows(walk[0], walk[-1], color="fit"), points(*theta, color="ink")],
            [
                line(
                    t[[0, -1]], here + slope * t[[0, -1]], color="path", dash=True, label="tangent"
                ),
                line(t, [ob.loss(X, y, point) for point in walk], label="loss on the slice"),
                points(0, here, color="ink"),
            ],
        )

    return explore(
        frame,
        {
            "place": Slider("Slice through", list(places), "elsewhere"),
            "degrees": Slider("Direction", range(0, 181, 3), 90, show=lambda d: f"{d}°"),
        },
        [plane, Panel(Axis("distance along the slice", -1.5, 1.5), Axis("loss J", -2, 13))],
        alt="A straight slice across the contours of the loss. Along it the loss is a parabola "
        "that opens upwards and lies above its tangent.",
        jumps={"Minimum": {"place": "the minimum"}},
    )
