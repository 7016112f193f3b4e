"""Figures for the chapter on fitting a plane."""

from collections.abc import Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

import olsbook as ob
from olsbook import Matrix, Vector
from olsbook.figures import (
    COLORS,
    Axis,
    BookFigure,
    Explorer,
    Frame,
    Mark,
    Panel,
    Slider,
    draw,
    ellipses,
    explore,
    figure,
    line,
    number,
    optimum,
    plane,
    points,
    residuals,
    straight_line,
)

X1, X2, Y = Axis("x₁", 1.9, 8.3), Axis("x₂", 7.8, 14.2), Axis("y", 8.4, 15.6)
BILL, MASS = Axis("bill length (mm)", 30, 61), Axis("body mass (g)", 2400, 6600)
VIEW = (-105, 20)  # the plane data's own plane is edge-on near the usual azimuth of −60°
SAMPLES = 20


def _cloud(x: Matrix, y: Vector, floor: float) -> list[Mark]:
    """Observations, with their shadows on the floor as a cue to depth."""
    return [
        points(*x.T, floor, color="guide", size=3.5, opacity=0.6, label="shadow"),
        points(*x.T, y, size=4, label="observation"),
    ]


def _line_through(
    x: Vector, y: Vector, panel: Panel, unit: str = "", dash: bool = False
) -> list[Mark]:
    """A scatter and its least squares line, with the slope in the legend."""
    theta = ob.solve_qr(ob.design_matrix(x), y)
    slope = number(theta[1], ".0f" if unit else ".2f")
    return [
        points(x, y, size=4, opacity=0.75),
        straight_line(theta, panel.x.limits, dash=dash, label=f"slope {slope} {unit}".strip()),
    ]


def bills(bill: Vector, mass: Vector) -> BookFigure:
    """Body mass against bill length, with the best line."""
    panel = Panel(BILL, MASS)
    return draw(
        "Body mass against bill length for 333 penguins, with a line that rises steeply.",
        (panel, _line_through(bill, mass, panel, "g per mm")),
    )


def pair_plot(x: Matrix, y: Vector) -> BookFigure:
    """Each variable against each other one, with histograms on the diagonal."""
    import seaborn as sns

    columns = {"x₁": x[:, 0], "x₂": x[:, 1], "y": y}
    alt = "A three by three grid of plots. Each pair of variables forms a narrow, rising cloud."
    with figure(alt, height=4.7, width=5) as fig:
        axes = fig.subplots(3, 3, sharex="col", sharey="row")
        for i, (row, up) in enumerate(columns.items()):
            for j, (column, across) in enumerate(columns.items()):
                ax = axes[i, j]
                if i == j:
                    counts = ax.twinx()  # so that the row keeps the scale of its variable
                    sns.histplot(x=across, bins=10, color=COLORS["data"], ec="white", ax=counts)
                    counts.set_axis_off()
                else:
                    sns.scatterplot(x=across, y=up, s=14, color=COLORS["data"], ax=ax)
                ax.set(xlabel=column, ylabel=row)
                ax.locator_params(nbins=4, integer=True)
                ax.label_outer()
    return fig


def scatter(x: Matrix, y: Vector) -> BookFigure:
    """The plane data in three dimensions."""
    return draw(
        "A long, thin cloud of points rises diagonally through a box, above its narrow shadow.",
        (Panel(X1, X2, Y, view=(-70, 20)), _cloud(x, y, Y.low)),
    )


def tilt(x: Matrix, y: Vector) -> Explorer:
    """A plane through the point of means, with a slider for each slope."""
    X, means = ob.design_matrix(x), x.mean(axis=0)
    best = ob.solve_qr(X, y)
    least = ob.loss(X, y, best)
    contours = [
        ellipses(best[1:], x - means, [0.5, 2, 6, 15, 30, 60, 110]),
        optimum(best[1:]),
    ]
    dots = points(*x.T, y, size=4)

    def frame(first: float, second: float) -> Frame:
        theta = np.array([y.mean() - means @ [first, second], first, second])
        return Frame(
            f"The intercept is {number(theta[0], '.2f')} and the loss is "
            f"{ob.loss(X, y, theta):.2f}. The least possible loss is {least:.2f}.",
            [
                *plane(theta, X1.limits, X2.limits),
                residuals(x, y, X @ theta, label="residual"),
                dots,
            ],
            [
                *contours,
                points(
                    first, second, color="fit", size=9, label="your plane", drag=("first", "second")
                ),
            ],
        )

    slopes = np.arange(-2, 13) / 10
    return explore(
        frame,
        {
            "first": Slider("Slope θ₁", slopes, 0.2, show=".2f", marks={"best": best[1]}),
            "second": Slider("Slope θ₂", slopes, 0.1, show=".2f", marks={"best": best[2]}),
        },
        [
            Panel(X1, X2, Axis("y", 7, 17), view=(-75, 20)),
            Panel(Axis("slope θ₁", -0.3, 1.3), Axis("slope θ₂", -0.3, 1.3)),
        ],
        alt="A plane that you can tilt through a cloud of points, with a residual from each "
        "point, beside the contours of the loss as a function of the two slopes.",
        jumps={"Best plane": {"first": best[1], "second": best[2]}},
    )


def fitted_plane(x: Matrix, y: Vector, theta: Vector) -> BookFigure:
    """The fitted plane with its residuals, from the front and along one of its level lines."""
    marks = [
        *plane(theta, X1.limits, X2.limits, label="fitted plane"),
        residuals(x, y, ob.design_matrix(x) @ theta, label="residual"),
        points(*x.T, y, size=3.5, label="observation"),
    ]
    level = float(np.degrees(np.arctan2(-theta[1], theta[2])))
    return draw(
        "The fitted plane passes through the cloud. Seen edge-on, it is a line with short "
        "vertical residuals on either side.",
        (Panel(X1, X2, Y, view=VIEW, title="from the front"), marks),
        (Panel(X1, X2, Y, view=(level, 0), title="edge-on"), marks),
    )


def race(errors: Mapping[str, Vector]) -> BookFigure:
    """The relative error at each step of two descents, on logarithmic axes."""
    marks = []
    for (name, error), color in zip(errors.items(), ("path", "other"), strict=True):
        k = np.unique(np.geomspace(1, len(error) - 1, 200).astype(int))
        marks.append(line(k, error[k], color=color, dash=color == "other", label=name))
    steps = Axis("step", 1, 1e6, log=True, ticks={1: "1", 100: "100", 1e4: "10,000", 1e6: "10⁶"})
    panel = Panel(steps, Axis("relative error", 1e-6, 3, log=True))
    return draw(
        "With centred columns the error falls to a millionth in about 100 steps. With the raw "
        "columns it has hardly moved after 1,000.",
        (panel, marks),
    )


def held_fixed(feature: Vector, y: Vector, z: Vector, rest: Vector) -> BookFigure:
    """y against x₂, and then the parts of both that x₁ does not predict."""
    whole = Panel(X2, Y)
    part = Panel(Axis("leftover z of x₂", -3.2, 3.2), Axis("leftover of y", -3.6, 3.6))
    return draw(
        "Against x₂ the points rise steeply. The leftovers form a much smaller "
        "cloud with a gentle slope.",
        (whole, _line_through(feature, y, whole)),
        (part, _line_through(z, rest, part, dash=True)),
    )


@cache
def refits(correlation: float, m: int = 40) -> tuple[Matrix, Matrix, Matrix]:
    """Features with exactly this correlation; targets and their fits, one sample to a row.

    The true plane and the size of the noise are those of the plane data. Every correlation
    gets the same draws of noise, so that nothing else differs between them.
    """
    rng = np.random.default_rng(8)
    Q, _ = ob.gram_schmidt(ob.design_matrix(rng.uniform(size=(m, 2))))
    mixture = np.array([[1, correlation], [0, np.sqrt(1 - correlation**2)]])
    x = np.sqrt(m) * Q[:, 1:] @ mixture + [5, 11]
    targets = 5 + x @ [2 / 3, 1 / 3] + rng.normal(0, np.sqrt(1 / 15), (SAMPLES, m))
    return x, targets, targets @ ob.pseudoinverse(ob.design_matrix(x)).T


def wobble() -> Explorer:
    """Planes fitted to fresh noise, as the two features grow more alike."""
    depth = Axis("x₂", 8.5, 13.5, ticks={9: "9", 11: "11", 13: "13"})
    height = Axis("y", 7.5, 16.5)
    box = Panel(Axis("x₁", 2.5, 7.5), depth, height, view=(-115, 16))
    rim = np.array([[2.5, 8.5], [7.5, 8.5], [7.5, 13.5], [2.5, 13.5], [2.5, 8.5]])

    def frame(correlation: float, sample: int) -> Frame:
        x, targets, fits = refits(correlation)
        theta = fits[sample - 1]
        heights = fits @ ob.design_matrix(rim).T
        first, second = (number(slope, ".2f") for slope in theta[1:])
        return Frame(
            f"This sample has slopes {first} and {second}. Over all {SAMPLES}, the standard "
            f"deviation of θ₂ is {fits[:, 2].std():.3f}, and that of θ₁ + θ₂ is "
            f"{fits[:, 1:].sum(axis=1).std():.3f}.",
            [
                line(*rim.T, heights, color="guide", size=0.8, opacity=0.55),
                *plane(theta, box.x.limits, box.y.limits),
                *_cloud(x, targets[sample - 1], height.low),
            ],
            [
                points(*fits[:, 1:].T, color="guide", shape="ring", label="all the fits"),
                optimum(np.array([2 / 3, 1 / 3]), "true slopes"),
                points(*theta[1:], color="fit", size=9, label="this fit"),
            ],
        )

    correlations = [0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.97, 0.98, 0.99, 0.995]
    return explore(
        frame,
        {
            "correlation": Slider("Correlation r₁₂", correlations, 0.99, show="g"),
            "sample": Slider("Sample", range(1, SAMPLES + 1), 1, show="d", play=True),
        },
        [box, Panel(Axis("slope θ₁", -0.4, 1.8), Axis("slope θ₂", -0.8, 1.4))],
        alt="Twenty fitted planes fan out around a thin cloud of points, as if hinged on it. "
        "Their pairs of slopes lie along a falling line through the true slopes.",
        jumps={"Uncorrelated": {"correlation": 0}, "r₁₂ = 0.85": {"correlation": 0.85}},
    )


def added_variable(
    bill: Vector, mass: Vector, species: NDArray[np.str_], held: Mapping[str, Matrix]
) -> Explorer:
    """Mass against bill length, each with a choice of other features fitted and removed."""
    panel = Panel(Axis("leftover bill (mm)", -16, 16), Axis("leftover mass (g)", -2200, 2200))
    looks = [("data", "dot"), ("residual", "cross"), ("path", "ring")]

    def frame(choice: str) -> Frame:
        others, both = np.column_stack([np.ones(len(bill)), held[choice]]), np.array([bill, mass]).T
        z, rest = (both - others @ (np.linalg.pinv(others) @ both)).T
        slope = z @ rest / (z @ z)
        dots = [
            points(z[species == name], rest[species == name], color=c, shape=s, size=5, label=name)
            for name, (c, s) in zip(np.unique(species).tolist(), looks, strict=True)
        ]
        return Frame(
            f"Held fixed: {choice}. A millimetre of bill goes with {slope:.0f} g.",
            [*dots, straight_line(np.array([0, slope]), panel.x.limits, color="ink")],
        )

    return explore(
        frame,
        {"choice": Slider("Held fixed", list(held), list(held)[1])},
        [panel],
        alt="Three species of penguin. With flipper length held fixed, each rises on its own, but "
        "the Chinstraps lie low and to the right and flatten the line through all of them.",
    )
