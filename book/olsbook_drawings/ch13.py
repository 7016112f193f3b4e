"""Figures for the chapter on features, weights, ridge and models that are not linear."""

from collections.abc import Callable, Mapping, Sequence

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
    padded,
    points,
    straight_line,
)

Sample = tuple[Vector, Vector]
Curve = Callable[[Vector], Vector]

ORIGIN = 1980  # the year in which t is zero
_YEARS = Axis("year", 1957, 2003, ticks={year: str(year) for year in (1960, 1980, 2000)})
_PPM = Axis("CO₂ (ppm)", 305, 380)
_GRID = np.linspace(-1, 1, 161)
_CURVE_PANEL = Panel(Axis("x", -1, 1), Axis("y", -2.2, 2.2))
_ERROR = Axis("RMS error", 0.03, 30, log=True)


def _readings(t: Vector, co2: Vector) -> Mark:
    return points(ORIGIN + t, co2, size=2.5, opacity=0.85, label="weekly readings")


def co2_fit(t: Vector, co2: Vector, fitted: Vector, alt: str) -> BookFigure:
    """A model of the CO₂ record, and its residuals."""
    return draw(
        alt,
        (
            Panel(_YEARS, _PPM),
            [_readings(t, co2), line(ORIGIN + t, fitted, size=1.2, label="model")],
        ),
        (
            Panel(_YEARS, Axis("residual (ppm)", -8, 8)),
            [
                line(_YEARS.limits, 0, color="guide", size=1),
                line(ORIGIN + t, co2 - fitted, color="residual", size=0.8),
            ],
        ),
    )


def _powers(x: Vector, n: int) -> Matrix:
    return np.asarray(np.vander(x, n, increasing=True), dtype=float)


def _rms_errors(fits: Sequence[Vector], *samples: Sample) -> Matrix:
    """A row for each polynomial, and a column for each sample."""
    return np.array(
        [[np.sqrt(np.mean((y - _powers(x, len(f)) @ f) ** 2)) for x, y in samples] for f in fits]
    )


def _polynomial(theta: Vector, training: Sample, truth: Curve) -> list[Mark]:
    return [
        line(_GRID, truth(_GRID), color="best", dash=True, size=1.5, label="truth"),
        points(*training, size=5, label="training data"),
        line(_GRID, _powers(_GRID, len(theta)) @ theta, label="fit"),
    ]


def _error_curves(settings: Vector, errors: Matrix, chosen: int, drag: str) -> list[Mark]:
    return [
        line(settings, errors[:, 0], color="other", dash=True, label="training error"),
        line(settings, errors[:, 1], color="residual", label="held-out error"),
        points(settings[chosen], errors[chosen, 0], color="fit", size=8),
        points(settings[chosen], errors[chosen, 1], color="fit", size=8, drag=drag),
    ]


def _both_errors(errors: Vector) -> str:
    return f"The RMS error is {errors[0]:.2f} in training and {errors[1]:.2f} on held-out data."


def degree(pool: Sample, held_out: Sample, truth: Curve) -> Explorer:
    """Polynomials of each degree, fitted to the first points of `pool`."""
    degrees = np.arange(13.0)
    samples = {m: (pool[0][:m], pool[1][:m]) for m in (15, 20, 30, 50, 100)}
    fits = {
        m: [ob.solve_qr(_powers(x, n + 1), y) for n in range(len(degrees))]
        for m, (x, y) in samples.items()
    }
    errors = {m: _rms_errors(fits[m], samples[m], held_out) for m in samples}

    def frame(degree: int, m: int) -> Frame:
        return Frame(
            _both_errors(errors[m][degree]),
            _polynomial(fits[m][degree], samples[m], truth),
            _error_curves(degrees, errors[m], degree, "degree"),
        )

    return explore(
        frame,
        {
            "degree": Slider("Degree", range(len(degrees)), 10, show="d"),
            "m": Slider("Training points", list(samples), 15, show="d"),
        },
        [_CURVE_PANEL, Panel(Axis("degree", -0.4, 12.4), _ERROR)],
        alt="As its degree rises a polynomial passes closer to the training points and swings "
        "wildly between them. The training error falls, and the held-out error falls and rises.",
        jumps={"Best for 15 points": {"degree": int(errors[15][:, 1].argmin()), "m": 15}},
    )


def forecasts(t: Vector, co2: Vector, cut: float, trends: Mapping[int, Vector]) -> BookFigure:
    """Three trends, by their degrees, fitted before the time `cut` and continued after it."""
    year, shown = ORIGIN + t, t > 0
    marks = [_readings(t[shown], co2[shown]), line(ORIGIN + cut, [320, 400], color="guide", size=1)]
    looks = [("fit", False, 2), ("path", True, 2), ("ink", False, 1)]
    for (n, trend), (color, dash, size) in zip(trends.items(), looks, strict=True):
        curve = year[shown][::8], trend[shown][::8]
        marks.append(line(*curve, color=color, dash=dash, size=size, label=f"degree {n}"))
    return draw(
        "Three trends agree with the readings until 1991. Then the two of low degree drift "
        "away slowly, and the one of high degree leaves the picture within a few years.",
        (Panel(Axis("year", 1980, 2002), Axis("CO₂ (ppm)", 330, 390)), marks),
    )


def engel(income: Vector, food: Vector, plain: Vector, weighted: Vector) -> BookFigure:
    """Engel's households with both lines, and the residuals as shares of income."""
    x = Axis("income (francs)", 0, 5200)
    shares = (food - ob.design_matrix(income) @ weighted) / income
    return draw(
        "Spending on food fans out as income rises. The weighted line is steeper than the "
        "ordinary one, and its residuals divided by income form a band that droops to the right.",
        (
            Panel(x, Axis("food (francs)", 0, 3000)),
            [
                points(income, food, size=4, opacity=0.6),
                straight_line(plain, x.limits, color="other", dash=True, label="equal weights"),
                straight_line(weighted, x.limits, label="weights 1/income²"),
            ],
        ),
        (
            Panel(x, Axis("residual ÷ income", *padded(shares))),
            [
                line(x.limits, 0, color="guide", size=1),
                points(income, shares, color="residual", size=4, opacity=0.7),
            ],
        ),
    )


def ridge(training: Sample, held_out: Sample, truth: Curve, degree: int) -> Explorer:
    """One polynomial under a growing ridge penalty."""
    penalties = 10 ** (np.arange(-40, 13) / 4)
    X = _powers(training[0], degree + 1)
    fits = [ob.solve_ridge(X, training[1], alpha) for alpha in penalties]
    errors = _rms_errors(fits, training, held_out)

    def frame(position: int) -> Frame:
        theta = fits[position]
        largest = abs(theta[1:]).max()
        return Frame(
            f"{_both_errors(errors[position])} The largest penalised coefficient has size "
            f"{number(largest, '.2g' if largest < 10 else ',.0f')}.",
            _polynomial(theta, training, truth),
            _error_curves(penalties, errors, position, "position"),
        )

    best = int(errors[:, 1].argmin())
    slider = Slider(
        "Penalty α",
        range(len(penalties)),
        16,
        show=lambda position: number(penalties[position], ".3g" if position > 27 else ".1e"),
        marks={"best": best},
    )
    return explore(
        frame,
        {"position": slider},
        [_CURVE_PANEL, Panel(Axis("penalty α", 5e-11, 2e3, log=True), _ERROR)],
        alt="A growing penalty calms a wild polynomial, brings it close to the true curve and "
        "finally flattens it. The held-out error is least in between.",
        jumps={"Best penalty": {"position": best}},
    )


def growth(t: Vector, trend: Vector, f: Curve, descent: Matrix, gauss_newton: Matrix) -> BookFigure:
    """Two methods on the exponential model: their curves, and their errors at each step."""
    curves = [points(ORIGIN + t[::4], trend[::4], size=2.5, opacity=0.85)]
    curves.append(line(ORIGIN + t[::20], f(descent[0])[::20], color="guide", size=1, label="start"))
    errors = []
    for path, color, name in [(gauss_newton, "fit", "Gauss–Newton"), (descent, "path", "descent")]:
        k = np.unique(np.geomspace(1, len(path) - 1, 80).round().astype(int))
        rms = [np.sqrt(np.mean((trend - f(theta)) ** 2)) for theta in path[k]]
        dash = path is descent
        curves.append(line(ORIGIN + t[::20], f(path[-1])[::20], color=color, dash=dash, label=name))
        errors.append(line(k, rms, color=color, dash=dash))
    return draw(
        "Both methods end on the same curve. Gauss–Newton reaches it within five steps, and "
        "descent takes thousands.",
        (Panel(_YEARS, _PPM), curves),
        (Panel(Axis("step", 1, len(descent), log=True), Axis("RMS error (ppm)", 0, 5)), errors),
    )


def damping(
    data: Sample,
    curve: Callable[[Vector, Vector], Vector],
    start: Vector,
    step: Callable[[Vector, float], Vector],
) -> Explorer:
    """One step from `start`, under more and more damping."""
    (x, y), alphas = data, 10 ** (3 + np.arange(31) / 20)
    ends = [start + step(start, alpha) for alpha in alphas]
    grid = np.linspace(x.min(), x.max(), 61)
    with np.errstate(over="ignore"):
        curves = [np.clip(curve(theta, grid), -100, 100) for theta in ends]
        before, *after = (np.sqrt(np.mean((y - curve(v, x)) ** 2)) for v in [start, *ends])
    errors = Panel(Axis("damping α", 900, 35_000, log=True), Axis("RMS error", 2, 150, log=True))

    def frame(position: int) -> Frame:
        return Frame(
            f"The step takes the RMS error from {before:.2f} to {after[position]:,.2f}.",
            [
                points(x, y),
                line(grid, curve(start, grid), color="guide", dash=True, label="start"),
                line(grid, curves[position], label="after one step"),
            ],
            [
                line(errors.x.limits, before, color="guide", dash=True, label="start"),
                line(alphas, after, label="after one step"),
                points(alphas[position], after[position], color="fit", size=8, drag="position"),
            ],
        )

    slider = Slider(
        "Damping α", range(len(alphas)), 6, show=lambda position: f"{alphas[position]:,.0f}"
    )
    return explore(
        frame,
        {"position": slider},
        [Panel(Axis("x", -0.2, 6.2), Axis("y", -1, 25)), errors],
        alt="With little damping, one step throws the curve far above the data. With much, it "
        "hardly moves. In between, it lowers the error.",
        jumps={"Best damping": {"position": int(np.argmin(after))}},
    )


def frequencies(t: Vector, seasons: Vector, ends: Mapping[float, float]) -> BookFigure:
    """The best error at each frequency, and where runs from some starting frequencies end."""

    def error(frequency: float) -> float:
        angle = 2 * np.pi * frequency * t
        X = np.column_stack([np.cos(angle), np.sin(angle)])
        return float(np.sqrt(np.mean((seasons - X @ ob.solve_qr(X, seasons)) ** 2)))

    grid = np.linspace(0.9, 1.1, 201)
    first, last = list(ends), list(ends.values())
    return draw(
        "The error has one deep, narrow dip at one cycle a year, and shallow dips on each side. "
        "One run ends in the deep dip, and one in a shallow dip.",
        (
            Panel(Axis("frequency (cycles a year)", 0.9, 1.1), Axis("RMS error (ppm)", 0.8, 2.35)),
            [
                line(grid, [error(v) for v in grid], color="residual"),
                points(
                    first,
                    [error(v) for v in first],
                    color="ink",
                    shape="ring",
                    size=9,
                    label="start",
                ),
                points(last, [error(v) for v in last], color="fit", size=9, label="end"),
            ],
        ),
    )
