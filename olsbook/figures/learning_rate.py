"""The learning-rate explorer, for any line data."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from olsbook.descent.rates import max_learning_rate
from olsbook.figures.explorer import Explorer, Slider, explore
from olsbook.figures.line_problem import LineProblem
from olsbook.figures.panel import number
from olsbook.figures.scene import Frame
from olsbook.inputs import RULES, Matrix, as_vector, column_names, count, require_paired

BADLY_SCALED = 100  # the condition number of XᵀX past which a digit costs over a hundred steps
ROUNDING = 1e-13
GIVEN, STANDARDISED = SCALES = "as given", "standardised"


def _percent(share: float) -> str:
    if math.isclose(share, 1, rel_tol=ROUNDING):
        return "100%"
    if abs(share - 1) < 5e-4:
        return f"just {'under' if share < 1 else 'over'} 100%"
    return number(100 * share, ".1f" if 0.01 <= share < 100 else ".2g") + "%"


def _walk(problem: LineProblem, share: float, steps: int, standardise: bool) -> tuple[Matrix, str]:
    """The path at this share of the limit, and its verdict. A step multiplies error i by 1 − μλᵢ.

    That formula holds at any scale of x, where taking the steps would lose them in rounding.
    """
    s, axes, error = problem.s, problem.Vt, problem.start - problem.best
    if standardise:  # both eigenvalues are then m, and Rθ is √m times the new coefficients
        s, axes, c = np.ones(2), np.asarray(np.linalg.inv(problem.R).T), problem.R @ error
    else:
        c = axes @ error
    c[abs(s * c) <= ROUNDING * np.linalg.norm(s * c)] = 0
    shares = np.where(c != 0, share * (s / s[0]) ** 2, 0)
    with np.errstate(over="ignore", invalid="ignore"):
        left = c * (1 - 2 * shares) ** np.arange(steps + 1)[:, None]
        left = left[abs(s * left).max(axis=1) <= 1e9 * abs(s * c).max()]
    path = problem.best + left @ axes

    rate = f"μ is {_percent(share)} of the limit 2/λmax"
    if not c.any():
        verdict = "At rest: the start is the minimiser, so no rate moves it."
    elif math.isclose(shares.max(), 1, rel_tol=ROUNDING):
        verdict = f"On the edge: {rate}, so θ bounces between the walls for ever."
    elif shares.max() > 1:
        verdict = f"Diverging: {rate}, so each step overshoots more than the last."
    else:
        luck = ", but the start is exactly on the valley's floor" * (share > 1 - ROUNDING)
        rest = math.hypot(*left[-1]) / math.hypot(*c)
        amount = _percent(rest) if rest >= 1e-5 else "under 0.001%"
        progress = f"{amount} of θ's error is left"
        if rest > 0.99:  # the line can look right all the same
            now, goal = (", ".join(map(number, theta)) for theta in (path[-1], problem.best))
            progress = f"θ is ({now}), hardly nearer to the minimiser ({goal})"
        verdict = f"Converging: {rate}{luck}. At step {steps:,}, {progress}."
    panel = problem.scatter[0]
    ends = path[-1, 0] + path[-1, 1] * np.array(panel.x.limits)
    gone = ends.min() > panel.y.high or ends.max() < panel.y.low
    return path, verdict + " The line has left the picture." * bool(gone)


def learning_rate_explorer(
    x: ArrayLike,
    y: ArrayLike,
    steps: int = 60,
    start: ArrayLike | None = None,
    names: tuple[str, str] | None = None,
) -> Explorer:
    """Descent on the line through x and y, with a slider for the learning rate μ.

    If the scale of x makes descent slow, the figure says so and offers to standardise it.
    """
    names = names or ((column_names(x) or ["x"])[0], (column_names(y) or ["y"])[0])
    xs, ys, steps = as_vector(x, "x"), as_vector(y, "y"), count(1, 10_000)(steps, "steps")
    require_paired(x, y, ("x", "y"))
    if np.ptp(xs) <= 1e-11 * abs(xs).max():
        raise ValueError("Every x is the same to 11 digits. If they differ, subtract their mean.")
    if not all(1e-50 < (abs(v).max() or 1) < 1e50 for v in (xs, ys)):
        raise ValueError("The loss is out of range. Rescale x and y to between 1e-50 and 1e50.")
    problem = LineProblem(xs, ys, start, names)
    floor = problem.loss_curve(steps)[1]
    limit, kappa = max_learning_rate(problem.X), float(problem.s[0] / problem.s[1]) ** 2
    best, slow = limit / (1 + 1 / kappa), kappa > BADLY_SCALED
    mean, spread = (number(value, ".4g") for value in (xs.mean(), xs.std()))
    cause = (
        f"The scale of {names[0]} (mean {mean}, spread {spread}) makes κ = {number(kappa)}, "
        "so every rate is slow. Standardise it to cure that."
    )

    def frame(rate: float, scale: str = GIVEN) -> Frame:
        if scale not in SCALES:
            raise ValueError(f"scale is {scale!r}; choose {GIVEN!r} or {STANDARDISED!r}.")
        share = RULES["learning_rate"](rate, "rate") / limit
        path, verdict = _walk(problem, share, steps, scale == STANDARDISED)
        if scale == STANDARDISED:
            mu = number(2 * share / len(xs))
            note = f" With {names[0]} standardised, κ = 1 and this is μ = {mu}."
        else:
            note = f" Here μ = {number(rate)}. {cause}" * slow
        return Frame(verdict + note, *problem.marks(path, floor, steps))

    # Everything happens within a few per cent of the limit, so the slider slows down there.
    shares = [np.geomspace(0.01, 0.5, 25), np.arange(11, 19) / 20, np.arange(182, 207) / 200]
    rates = limit * np.concatenate([*shares, [1.04, 1.06, 1.08, 1.1]])
    marks = {"best": best, "limit": limit}
    show: Any = (lambda rate: f"{_percent(rate / limit)} of the limit") if slow else ".4g"
    controls = {"rate": Slider("Learning rate μ", rates, 0.9 * limit, show=show, marks=marks)}
    jumps: dict[str, Any] = {"Best rate": {"rate": best}, "The limit": {"rate": limit}}
    if slow:
        controls["scale"] = Slider(f"Scale of {names[0]}", SCALES, GIVEN)
        jumps["Best rate"]["scale"] = GIVEN
        jumps["Standardise"] = {"rate": limit / 2, "scale": STANDARDISED}
    alt = (
        "The path of gradient descent on the contours of the loss, its loss at each step "
        "and its last line, for a learning rate that you choose."
    )
    return explore(frame, controls, problem.panels(steps), alt, jumps)
