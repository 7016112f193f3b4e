"""Numerical derivatives that find their own step.

Each step h is judged with its two neighbours. Where f is a parabola on that scale, all three give
the same slope and the same curvature, so their disagreement estimates the error. The sweep goes up
from a small step and then down, and turns back once a good estimate has become worse.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from olsbook.calculus.differences import Function, as_scalar_function
from olsbook.inputs import Array, Matrix, as_finite, as_numbers, checked

RATIO = 5.3  # between steps: not a round number, so that rounding errors do not repeat
ENOUGH = 1e-8  # the relative error at which a sweep stops
WORSE = 20  # the growth in the error at which it turns back
SMOOTH = 0.05  # the share of a change in f that a parabola may leave unexplained
NEAR = 1e-3  # times max(|θᵢ|, 1): f can seem flat to a shorter step through round-off alone
FAR = 1e6  # times max(|θᵢ|, 1): the longest step
CANCELLED = 1e-10  # the share of its terms by which round-off can move an output
BLOCK = 8192  # entries of a Jacobian that are swept together, so as to stay in the cache
EPS, EPS32 = 2.0**-52, 2.0**-23
OUT_OF_DOMAIN = (ArithmeticError, AssertionError, RuntimeError, ValueError)


class Partials(NamedTuple):
    """Arrays with a row for each input and a column for each output."""

    slope: Matrix
    doubt: Matrix  # an estimate of the error in `slope`
    swing: Matrix  # the most that a float64 output changed, over steps up to max(|θᵢ|, 1)
    kink: NDArray[np.bool_]  # where the slopes on the two sides differ
    lost: NDArray[np.bool_]  # where f changes, but at no step smoothly enough to show a slope


class _Step(NamedTuple):
    h: Matrix
    slope: Matrix
    bend: Matrix  # half the difference between the slopes on the two sides
    change: Matrix  # the steeper of those two slopes
    roundoff: Matrix


def _error(short: _Step, step: _Step, long: _Step) -> Matrix:
    """The error in a step's slope: how far its neighbours are from seeing the same parabola."""
    pairs = [(short, step), (step, long)]
    gaps = [abs(a.slope - b.slope) + abs(a.bend - b.bend * (a.h / b.h)) for a, b in pairs]
    return np.asarray(np.maximum(gaps[0] / RATIO, gaps[1]) + step.roundoff)


def _sweep(f: Function, theta: Array, here: Array, rows: Any) -> Partials:
    """The partial derivatives along these coordinates."""
    centre, shape = theta.ravel()[rows, None], (len(rows), here.size)
    size = np.where(centre, abs(centre), NEAR)
    first, scale = np.clip(1e-5 * size, 1e-13, 1e-5 + 1e-12 * size), np.maximum(size, 1)
    (slope, swing, jump), doubt = np.zeros((3, *shape)), np.full(shape, np.inf)
    (trusted, seen, ignored), going = np.full((3, *shape), False), np.full(shape, True)
    eps = np.full(here.size, EPS32)  # An output is float32 until it takes a value that is not.

    def take(h: Matrix) -> _Step:
        """Central differences along the rows that are going. Outside its domain, f is NaN."""
        wanted = np.flatnonzero((going & (h > 4 * np.spacing(size))).any(axis=1)).tolist()
        h = (abs(centre) + h) - abs(centre)  # a step that the floats can take exactly
        above, below = values = np.full((2, *shape), np.nan)
        for side, ends in zip(values, (centre + h, centre - h), strict=True):
            for k in wanted:
                point = theta.copy()
                point.flat[rows[k]] = ends[k, 0]
                try:
                    side[k] = f(point)
                except OUT_OF_DOMAIN:
                    continue
        double = (values.astype(np.float32) != values).any(axis=0)  # One term of f may be float32.
        eps[(double & ~np.isnan(above + below)).any(axis=0)] = EPS
        noise = np.where(double, EPS, EPS32) * np.maximum(abs(above), abs(below))
        noise = np.where((above == here) & (below == here), np.maximum(noise, EPS), noise)
        central, bend = (above - below) / (2 * h), (above - here + (below - here)) / (2 * h)
        return _Step(h, central, bend, abs(central) + abs(bend), noise / h)

    start = [take(first * RATIO**k) for k in (-1, 0, 1)]
    if (start[2].slope == 0).any():  # an output that ignores an input needs no sweep
        probes = [start[2], *(take(reach * scale) for reach in (NEAR, 0.3, FAR))]
        ignored = sum(probe.change for probe in probes) == 0
        np.copyto(doubt, probes[2].roundoff * scale / size, where=ignored)
        trusted[ignored], going[ignored] = True, False
    for upwards, h, steps in [(True, first * RATIO, start), (False, first / RATIO, start)]:
        while going.any():
            (short, step, long), error = steps, _error(*steps)
            change, reach = step.change, step.h / scale
            flat, smooth = (change == 0) & (error == step.roundoff), error <= SMOOTH * change
            good = smooth | flat & (reach >= NEAR)
            # A good step beats a poor one. A poor one must be short, but not lost in θ's rounding.
            better = (good >= trusted) & (error < doubt) | (good > trusted)
            better &= going & (good | (reach < NEAR) & (NEAR * step.h / size > eps))
            for kept, new in [(slope, step.slope), (doubt, error), (trusted, good), (seen, smooth)]:
                np.copyto(kept, new, where=better)
            np.fmax(swing, change * step.h, out=swing, where=reach <= 1)
            drift = abs(long.bend - step.bend) + abs(step.bend - short.bend) + 10 * short.roundoff
            np.copyto(jump, step.bend, where=(drift < SMOOTH * abs(step.bend)) & (reach < NEAR))

            going &= ~(better & (error <= ENOUGH * change) | trusted & (error > WORSE * doubt))
            going &= np.isfinite(error) & (reach < FAR) if upwards else ~flat & (h > 0)
            if going.any():
                h = h * RATIO if upwards else np.where(h > np.spacing(size), h / RATIO, 0)
                steps = [step, long, take(h)] if upwards else [take(h), short, step]
        # Shorter steps cannot help where longer ones did.
        going |= ~trusted | (doubt > ENOUGH * abs(slope)) & (RATIO * doubt >= _error(*start))
    # A flat f can hide this much slope, which matters in float32 or if its domain ended the sweep.
    hidden = abs(here) / size * (EPS32 if (single := here.dtype == np.float32) else EPS)
    unproven = (single | ~trusted) & (hidden > SMOOTH * abs(slope).max(axis=0))
    lost = ~seen & np.where(swing > 0, doubt * scale > SMOOTH * swing, unproven) | np.isinf(doubt)
    # Rounding inside f makes stairs: a flat f changes further out on both sides, and is flat there.
    if (going := ~seen & (slope == 0) & ~ignored).any():
        a, b = take(0.3 * scale), take(0.30003 * scale)
        rise, same = a.change * a.h, b.change * b.h
        lost |= going & (abs(a.slope) != abs(a.bend)) & (abs(rise - same) <= 1e-12 * rise)
    kink = (jump != 0) & (doubt > SMOOTH * abs(jump))
    return Partials(slope, doubt, swing * (eps == EPS), kink, lost)


@np.errstate(all="ignore")
def partials(f: Function, theta: Array) -> Partials:
    """Every partial derivative of f, which returns a number or a flat array."""
    if theta.size == 0:
        raise ValueError(f"theta has shape {theta.shape}; it needs at least one entry.")
    if not np.isfinite(here := np.atleast_1d(f(theta.copy()))).all():
        raise ValueError("f is not finite at theta. Choose a point inside its domain.")
    count = min(theta.size, 1 + theta.size * here.size // BLOCK)
    blocks = [_sweep(f, theta, here, rows) for rows in np.array_split(range(theta.size), count)]
    found = Partials(*map(np.vstack, zip(*blocks, strict=True)))
    # An output that cancels an input changes only by the round-off in its other terms.
    terms = np.maximum(abs(theta.ravel()), 1) @ abs(found.slope)
    cancelled = (found.swing > 0) & (found.swing <= CANCELLED * np.minimum(terms, 1 / NEAR))
    return found._replace(lost=found.lost & ~cancelled)


def trouble(found: Partials, shape: tuple[int, ...]) -> str:
    """Why some slope could not be measured, or an empty string."""
    reasons = [
        (np.isinf(found.doubt), "is not finite on both sides of theta"),
        (found.kink, "has a kink at theta, so it has no derivative"),
        (found.lost, "jumps at theta, or round-off in f hides its slope"),
    ]
    for where, words in reasons:
        if where.any():
            place = [int(k) for k in np.unravel_index(where.any(axis=1).argmax(), shape)]
            remedy = "Try another point, compute f in float64, or remove any large constant."
            return f"Along coordinate {place}, f {words}. {remedy}"
    return ""


def _slopes(f: Function, theta: Array) -> Matrix:
    if words := trouble(found := partials(f, theta), theta.shape):
        raise ValueError(words)
    return found.slope


@checked(f=as_scalar_function, theta=as_finite)
def numerical_gradient(f: Function, theta: Array) -> Array:
    """∇f(θ), in the shape of θ, by central differences with a step that suits each coordinate."""
    return _slopes(f, theta).reshape(theta.shape)


@checked(x=as_finite)
def numerical_jacobian(f: Function, x: Array) -> Matrix:
    """The Jacobian of f: Rⁿ → Rᵐ at x, of shape (m, n), found as `numerical_gradient` would."""
    return _slopes(lambda v: as_numbers(f(v), "f(x)").flatten(), x).T
