"""Figures for the chapter on derivatives of vectors."""

from collections.abc import Callable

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
    area,
    arrows,
    draw,
    ellipses,
    explore,
    line,
    number,
    optimum,
    points,
    text,
)

_HILLSIDE = Panel(Axis("intercept θ₀", -0.5, 10.5), Axis("slope θ₁", -4, 6.5), equal=True)
_REACH = 2.5  # the drawn length of a direction


def _hillside(X: Matrix, y: Vector, theta: Vector) -> list[Mark]:
    """Contours of the loss, one of which passes through θ."""
    best = ob.solve_qr(X, y)
    rise = ob.loss(X, y, theta) - ob.loss(X, y, best)
    return [ellipses(best, X, rise * (np.arange(1, 11) / 3) ** 2), optimum(best)]


def two_slopes(X: Matrix, y: Vector, theta: Vector) -> BookFigure:
    """A point on the contours, with the slope of the loss along each axis."""
    slopes = ob.gradient(X, y, theta)
    east, north = tips = theta + _REACH * np.eye(2)
    marks = [
        *_hillside(X, y, theta),
        arrows(theta, tips, color="fit"),
        text(f"rate {slopes[0]:g}", *east, at="below"),
        text(f"rate {slopes[1]:g}", *north, at="above"),
        points(*theta, color="ink", size=8, label="you are here"),
    ]
    return draw(
        "A point on tilted elliptical contours, with one arrow to the east and one to the north.",
        (_HILLSIDE, marks),
    )


def slices(loss: Callable[[Vector], float], theta: Vector, slopes: Vector) -> BookFigure:
    """The loss as each coefficient moves alone, with its tangent."""
    moves, here, views = np.linspace(-5, 3, 65), loss(theta), []
    for i, (name, held) in enumerate([("intercept θ₀", "θ₁"), ("slope θ₁", "θ₀")]):
        along = theta[i] + moves
        panel = Panel(
            Axis(name, along[0], along[-1]),
            Axis("loss J", 0, 80),
            title=f"{held} held at {theta[1 - i]:g}",
        )
        marks = [
            line(along, [loss(theta + t * np.eye(2)[i]) for t in moves], color="ink", label="loss"),
            line(along, here + slopes[i] * moves, color="path", dash=True, label="tangent"),
            points(theta[i], here, color="ink", size=8),
            text(f"rate {slopes[i]:g}", theta[i], here - 4, at="right"),
        ]
        views.append((panel, marks))
    return draw("Two parabolas, each with a tangent line at the same height.", *views)


def compass(X: Matrix, y: Vector, theta: Vector) -> Explorer:
    """A direction turns around θ, and the slope of the loss along it traces a cosine."""
    g = ob.gradient(X, y, theta)
    steepest, size = np.degrees(np.arctan2(g[1], g[0])), float(np.linalg.norm(g))
    special = {
        steepest: "This is the gradient's direction, and no rate is higher.",
        steepest + 90: "You are setting off along the contour.",
        steepest + 180: "This is the steepest way down.",
        steepest + 270: "You are setting off along the contour.",
    }
    angles = np.arange(0, 361, 3)
    circle = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    ground = [
        *_hillside(X, y, theta),
        line(*(theta + _REACH * circle).T, color="ink", size=1, dash=True, opacity=0.4),
        arrows(theta, theta + 1.6 * _REACH * g / size, size=3, label="gradient"),
        text("∇J", *(theta + 1.6 * _REACH * g / size), at="above"),
    ]
    wave = [line([0, 360], 0, color="guide", size=1), line(angles, circle @ g, color="ink")]

    def frame(angle: float) -> Frame:
        u = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        rate = float(g @ u)
        verdict = special.get(angle, "You are going " + ("uphill." if rate > 0 else "downhill."))
        return Frame(
            f"Along u = ({number(u[0], '.2f')}, {number(u[1], '.2f')}) the loss changes at the "
            f"rate {number(rate, '.2f')}. {verdict}",
            [
                *ground,
                arrows(
                    theta, theta + _REACH * u, color="fit", label="your direction u", drag="angle"
                ),
                text("u", *(theta + _REACH * u + 0.45 * np.array([u[1], -u[0]]))),
                points(*theta, color="ink", size=8),
            ],
            [
                *wave,
                line([steepest, steepest], [0, size], color="path", size=3),
                text("‖∇J‖", steepest, size, at="above"),
                line([angle, angle], [0, rate], color="fit"),
                points(angle, rate, color="fit", size=10, drag="angle"),
            ],
        )

    turn = Axis("angle of u", -8, 368, ticks={a: f"{a}°" for a in range(0, 361, 90)})
    slider = Slider("Direction", [*angles, *special], 90, show=lambda a: f"{a:.0f}°", play=True)
    return explore(
        frame,
        {"angle": slider},
        [
            _HILLSIDE,
            Panel(turn, Axis("rate of change of J", -1.25 * size, 1.25 * size)),
        ],
        alt="An arrow turns around a point on the contours. The rate at which the loss changes "
        "along it is a cosine wave that peaks in the direction of the gradient.",
        jumps={
            "Steepest up": {"angle": steepest},
            "Level": {"angle": steepest + 90},
            "Steepest down": {"angle": steepest + 180},
        },
    )


def zoom(f: Callable[[Array], Array], x: Vector, jacobian: Matrix) -> Explorer:
    """A shrinking grid around x, and its magnified image under f beside that under the Jacobian."""
    along, across = np.meshgrid(np.linspace(-1, 1, 17), np.linspace(-1, 1, 5))
    grid = np.array([np.vstack([along, across]), np.vstack([across, along])])
    rim = np.hstack([grid[:, 0], grid[:, 9], grid[:, 4, ::-1], grid[:, 5, ::-1]])
    linear = np.tensordot(jacobian, grid[:, :, [0, -1]], axes=1)
    columns = [
        arrows([0, 0], jacobian.T, color="ink", size=2.5, label="columns of Df"),
        text("1", *(1.2 * jacobian[:, 0])),
        text("2", *(1.3 * jacobian[:, 1])),
    ]

    def frame(power: float) -> Frame:
        w = 1 / power
        inputs = x[:, None, None] + w * grid
        image = (f(inputs) - f(x)[:, None, None]) / w
        edge = (f(x[:, None] + w * rim) - f(x)[:, None]) / w
        gap = np.linalg.norm(edge - jacobian @ rim, axis=0).max()
        return Frame(
            f"The inputs move by up to w = {w:.3g} each way. "
            f"The largest gap between f and its linear approximation is {gap:.3g}w.",
            [
                area(x + w * rim.T, opacity=0.12),
                line(*inputs[:, :, [0, -1]], size=1.5),
                arrows(x, x + w * np.eye(2), color="ink", size=min(2.5, 8 * w)),
                text("1", x[0] + w + 0.12, x[1]),
                text("2", x[0], x[1] + w + 0.12),
            ],
            [
                area(edge.T, opacity=0.12),
                line(*image, size=1.5, label="grid and its image"),
                line(*linear, color="best", dash=True, size=1.5, label="linear approximation"),
                *columns,
            ],
        )

    powers = [1, 1.1, 1.2, 1.4, 1.6, 1.8, 2, 2.5, 3, 4, 5, 6, 8, 10, 14, 20, 30, 50, 100]
    before = [Axis(name, at - 1.3, at + 1.3) for name, at in zip(("x₁", "x₂"), x, strict=True)]
    after = Axis("change in f₁ ÷ w", -3.7, 3.7), Axis("change in f₂ ÷ w", -4.2, 3.2)
    return explore(
        frame,
        {"power": Slider("Zoom", powers, 1, show=lambda p: f"× {p:g}", play=True)},
        [
            Panel(before[0], before[1], equal=True, title="inputs, true size"),
            Panel(*after, equal=True, title="outputs, magnified"),
        ],
        alt="A square grid of inputs maps to a curved grid of outputs. As the square shrinks, the "
        "magnified outputs straighten into the parallelogram that the Jacobian predicts.",
        jumps={"Zoom × 10": {"power": 10}, "Zoom × 100": {"power": 100}},
    )
