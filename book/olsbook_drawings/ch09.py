"""Figures for the chapter on projection."""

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
    explore,
    line,
    number,
    points,
    residuals,
    segments,
    straight_line,
    text,
)

THREE = np.array([0.0, 1, 2])
DATA_SPACE = Panel(
    Axis("x", -0.3, 2.3, ticks={0: "0", 1: "1", 2: "2"}), Axis("y", -1.3, 7.3), title="data space"
)


def _observation_space(low: float, high: float, azimuth: float = -142) -> Panel:
    first, second, third = (Axis(name, low, high) for name in ("y₁", "y₂", "y₃"))
    return Panel(first, second, third, equal=True, title="observation space", view=(azimuth, 18))


def _right_angle(corner: Vector, first: Vector, second: Vector, size: float) -> list[Mark]:
    """The small square between the directions from `corner` to two points, if there is room."""
    legs = np.array([first, second]) - corner
    lengths = np.linalg.norm(legs, axis=1, keepdims=True)
    if lengths.min() < 1e-9:
        return []
    a, b = legs / lengths * min(size, 0.6 * lengths.min())
    return [line(*(corner + np.array([a, a + b, b])).T, color="ink", size=1)]


def _sheet(low: float, high: float) -> list[Mark]:
    """The plane y₂ = (y₁ + y₃)/2, which the columns 1 and x span, inside a cube."""
    first, third = np.meshgrid(*2 * [np.linspace(low, high, 5)])
    grid = np.dstack([first, (first + third) / 2, third])
    starts, ends = np.vstack([grid[0], grid[:, 0]]), np.vstack([grid[-1], grid[:, -1]])
    return [
        area(grid[[0, 0, -1, -1], [0, -1, -1, 0]], "other", label="column space"),
        segments(starts, ends, "other", size=1, opacity=0.45),
    ]


def _both_views(y: Vector, movable: bool = False) -> tuple[Vector, list[Mark], list[Mark]]:
    """The fitted values, then the marks for data space and for observation space."""
    X, origin = ob.design_matrix(THREE), np.zeros(3)
    theta = ob.solve_qr(X, y)
    fitted = X @ theta
    flat = [
        straight_line(theta, DATA_SPACE.x.limits, label="fit ŷ"),
        residuals(THREE, y, fitted, size=2.5, label="residual e"),
        points(THREE, fitted, color="fit", size=9, shape="ring"),
        *(
            points(x, height, size=9, label="observed y", drag=name if movable else ())
            for x, height, name in zip(THREE, y, ("y1", "y2", "y3"), strict=True)
        ),
    ]
    solid = [
        *_right_angle(fitted, origin, y, 0.7),
        arrows(origin, fitted, "fit"),
        arrows(origin, y, "data"),
        segments(fitted, y, size=2.5),
        points(*fitted, color="fit", size=9, shape="ring"),
        points(*y, size=8),
    ]
    if np.allclose(y, fitted):
        return fitted, flat, [*solid, text("y = ŷ", *y, at="above")]
    # The names stand on opposite sides of the sheet and at different heights, so that they stay
    # apart from whichever side the reader looks.
    apart = 0.6 * (y - fitted) / np.linalg.norm(y - fitted) + [0, 0, 0.45]
    names = [text("y", *y + apart), text("ŷ", *fitted - apart)]
    return fitted, flat, solid + names


def two_views(y: Vector) -> BookFigure:
    """The fit to three points at x = 0, 1, 2, and the same fit as a right triangle."""
    _, flat, solid = _both_views(y)
    return draw(
        "Three points with their best line, beside a right triangle in three dimensions whose "
        "sides are the vectors of observations, fitted values and residuals.",
        (DATA_SPACE, flat),
        (_observation_space(0, 6), solid),
    )


def column_space() -> BookFigure:
    """Three lines in data space, and the three points of the column space that they are."""
    X, origin = ob.design_matrix(THREE), np.zeros(3)
    flat: list[Mark] = []
    solid = [*_sheet(0, 6), arrows(origin, X.T, "ink", size=1.5)]
    solid += [text("ones", *X[:, 0], at="right"), text("x", *X[:, 1], at="above")]
    for name, theta, color in [("A", (1, 2), "fit"), ("B", (4, 0), "best"), ("C", (5, -2), "path")]:
        heights = X @ theta
        flat.append(straight_line(np.array(theta), DATA_SPACE.x.limits, color=color))
        flat += [points(THREE, heights, color=color), text(name, 2, heights[2], at="above")]
        solid += [points(*heights, color=color, size=9), text(name, *heights, at="above")]
    return draw(
        "Three lines, A, B and C, beside a sheet through the origin in three dimensions. Each "
        "line is one point of the sheet.",
        (DATA_SPACE, flat),
        (_observation_space(0, 6, azimuth=-112), solid),
    )


def three_observations() -> Explorer:
    """A slider for each of three observations, with the fit shown in both spaces."""
    sheet = _sheet(-1, 7)

    def frame(y1: int, y2: int, y3: int) -> Frame:
        y = np.array([y1, y2, y3], dtype=float)
        fitted, flat, solid = _both_views(y, movable=True)
        y_hat, e = (", ".join(number(v, ".2f") for v in part) for part in (fitted, y - fitted))
        return Frame(
            f"ŷ = ({y_hat}) and e = ({e}). Their squared lengths, {fitted @ fitted:.2f} and "
            f"{np.sum((y - fitted) ** 2):.2f}, add up to ‖y‖² = {y @ y:.0f}.",
            flat,
            [*sheet, *solid],
        )

    sliders = {
        "y1": Slider("Observation y₁", range(7), 3, show="d"),
        "y2": Slider("Observation y₂", range(7), 0, show="d"),
        "y3": Slider("Observation y₃", range(7), 4, show="d"),
    }
    jumps = {"Paper example": (1, 2, 6), "On a line": (1, 3, 5)}
    return explore(
        frame,
        sliders,
        [DATA_SPACE, _observation_space(-1, 7)],
        alt="Three observations and their best line, beside the vector y, its projection onto "
        "the column space, and the residual that joins them at a right angle.",
        jumps={name: dict(zip(sliders, y, strict=True)) for name, y in jumps.items()},
    )


def angle(x: Vector, noise: Vector) -> Explorer:
    """R² as the squared cosine of an angle, for a line of any slope plus noise of any size."""
    X, origin = ob.design_matrix(x), np.zeros(2)
    data = Panel(Axis("x", -0.2, 4.2), Axis("y", -6, 17))
    triangle = Panel(Axis("explained", -0.08, 1.12), Axis("residual", -0.08, 1.12), equal=True)
    turn = np.linspace(0, np.pi / 2, 46)
    arc = line(np.cos(turn), np.sin(turn), color="guide", size=1)

    def frame(slope: float, sigma: float) -> Frame:
        y = 5 + slope * (x - 2) + sigma * noise
        theta = ob.solve_qr(X, y)
        tip = np.array([np.std(X @ theta), np.std(y - X @ theta)]) / y.std()
        foot = tip * [1, 0]
        return Frame(
            f"The angle is {np.degrees(np.arctan2(tip[1], tip[0])):.0f}°, "
            f"and its squared cosine is R² = {tip[0] ** 2:.3f}.",
            [
                points(x, y, size=4, opacity=0.75),
                line(data.x.limits, y.mean(), color="guide", dash=True, label="mean"),
                straight_line(theta, data.x.limits, drag="slope"),
            ],
            [
                arc,
                *_right_angle(foot, origin, tip, 0.07),
                arrows(origin, foot, "fit", label="centred fit"),
                segments(foot, tip, size=2.5, label="residual e"),
                arrows(origin, tip, "data", label="centred y"),
                text("ỹ", *(1.07 * tip)),
            ],
        )

    return explore(
        frame,
        {
            "sigma": Slider("Noise σ", np.arange(1, 13) / 4, 1.0, show=".2f"),
            "slope": Slider("True slope", np.arange(13) / 4, 2.0, show=".2f"),
        },
        [data, triangle],
        alt="A noisy line, beside a right triangle whose angle opens as the noise grows or the "
        "slope shrinks.",
        jumps={"No slope": {"slope": 0.0}},
    )


def straighten(R: Matrix) -> BookFigure:
    """Gram–Schmidt on the columns 1 and x. The columns of R are their coordinates in the plane."""
    panel = Panel(Axis("along q₁", -0.45, 2.45), Axis("along q₂", -0.35, 1.7), equal=True)
    origin, (ones, x) = np.zeros(2), R.T
    foot = x * [1, 0]
    marks = [
        *_right_angle(foot, origin, x, 0.12),
        arrows(origin, [ones, x], "data", label="columns of X"),
        segments(foot, x, size=2.5, dash=True, label="leftover of x"),
        arrows(origin, np.eye(2), "best", size=3.5, label="orthonormal columns"),
        text("ones", *ones, at="below"),
        text("x", *x, at="above"),
        text("v", x[0], x[1] / 2, at="right"),
        text("q₁", 1, 0, at="below"),
        text("q₂", 0, 1, at="above"),
    ]
    return draw(
        "The column of ones lies along q₁. The column x slants upwards, and its leftover v, at a "
        "right angle to q₁, gives the direction of q₂.",
        (panel, marks),
    )
