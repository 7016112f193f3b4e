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
    area,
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


def _bars(sums: Vector) -> list[Mark]:
    """A labelled bar for each of the two sums. One that is too long runs off the panel."""
    marks = [line([-0.6, 1.6], 0, color="guide", size=1)]
    for place, (height, color) in enumerate(zip(sums, ("ink", "other"), strict=True)):
        corners = [place, 0] + np.array([[-1, 0], [-1, 1], [1, 1], [1, 0]]) * [0.25, height]
        marks += [
            area(corners, color, opacity=0.6),
            text(number(height, ".1f"), place, 0, at="below" if height > 1e-9 else "above"),
        ]
    return marks


def two_sums(x: Vector, y: Vector) -> Explorer:
    """Move a line, and watch the dot product of its residual with each column of X."""
    X = ob.design_matrix(x)
    best, gram, target = ob.solve_qr(X, y), X.T @ X, X.T @ y
    data = Panel(Axis("x", -0.3, 2.3), Axis("y", -2, 11))
    plane = Panel(Axis("intercept θ₀", -1.3, 2.3), Axis("slope θ₁", 0.7, 4.3))
    ends = np.array(plane.x.limits)
    ones, feature = ((target[j] - gram[j, 0] * ends) / gram[j, 1] for j in range(2))
    background = [
        ellipses(best, X, np.array([0.5, 1, 2, 3, 4.5]) ** 2 / 2, opacity=0.6),
        line(ends, ones, color="ink", size=1.4, label="Σe = 0"),
        line(ends, feature, color="other", dash=True, label="Σxe = 0"),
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
            f"Σe = {number(dots[0], '.1f')}, Σxe = {number(dots[1], '.1f')} and "
            f"J = {ob.loss(X, y, theta):.2f}. "
            + verdicts[abs(dots[0]) < 1e-9, abs(dots[1]) < 1e-9],
            [
                residuals(x, y, X @ theta, size=2.5),
                straight_line(theta, data.x.limits, label="your line", drag=("intercept", "slope")),
                points(x, y, size=8),
            ],
            [*background, points(*theta, color="fit", size=9, drag=("intercept", "slope"))],
            _bars(dots),
        )

    sums = Panel(Axis("the two sums", -0.6, 1.6, ticks={0: "Σe", 1: "Σxe"}), Axis("value", -6, 6))
    return explore(
        frame,
        {
            "intercept": Slider("Intercept θ₀", np.arange(-10, 21) / 10, 1.5, show=".1f"),
            "slope": Slider("Slope θ₁", np.arange(10, 41) / 10, 1.5, show=".1f"),
        },
        [data, plane, sums],
        alt="A line through three points, its place on the contours of the loss, and two bars "
        "for the sums in the normal equations. Both bars vanish only at the minimum.",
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
            [
                *contours,
                arrows(walk[0], walk[-1], color="fit", drag="degrees"),
                points(*theta, color="ink"),
            ],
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
            "degrees": Slider("Direction", range(0, 361, 3), 90, show=lambda d: f"{d}°"),
        },
        [plane, Panel(Axis("distance along the slice", -1.5, 1.5), Axis("loss J", -2, 13))],
        alt="A straight slice across the contours of the loss. Along it the loss is a parabola "
        "that opens upwards and lies above its tangent.",
        jumps={"Minimum": {"place": "the minimum"}},
    )
