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
BLOCK = 8192  # entries of a Jacobian that are swept together, so as to stay in the cache
EPS, EPS32 = float(np.finfo(np.float64).eps), float(np.finfo(np.float32).eps)
OUT_OF_DOMAIN = (ArithmeticError, AssertionError, RuntimeError, ValueError)


class Partials(NamedTuple):
    """Arrays with a row for each input and a column for each output."""

    slope: Matrix
    doubt: Matrix
    """An estimate of the error in `slope`."""
    kink: NDArray[np.bool_]
    """Where the slopes on the two sides differ."""
    lost: NDArray[np.bool_]
    """Where f changes, but at no step smoothly enough to show a slope."""


class _Step(NamedTuple):
    h: Matrix
    slope: Matrix
    bend: Matrix  # half the difference between the slopes on the two sides
    roundoff: Matrix

    @property
    def change(self) -> Matrix:
        """The steeper of the slopes on the two sides."""
        return abs(self.slope) + abs(self.bend)


def _step(
    f: Function, theta: Array, here: Array, rows: NDArray[Any], h: Array, wanted: NDArray[np.bool_]
) -> _Step:
    """Central differences along the wanted rows. A value outside the domain of f is NaN."""
    centre = theta.ravel()[rows]
    h = (abs(centre) + h) - abs(centre)  # a step that the floats can take exactly
    values = np.full((2, len(rows), here.size), np.nan)
    for side, ends in zip(values, (centre + h, centre - h), strict=True):
        for k in np.flatnonzero(wanted).tolist():
            point = theta.copy()
            point.flat[rows[k]] = ends[k]
            try:
                side[k] = f(point)
            except OUT_OF_DOMAIN:
                continue
    (above, below), h = values, h[:, None]
    eps = np.where((values.astype(np.float32) == values).all(axis=0), EPS32, EPS)
    noise = eps * np.maximum(abs(above), abs(below))
    noise = np.where((above == here) & (below == here), np.maximum(noise, EPS), noise)
    return _Step(h, (above - below) / (2 * h), (above - here + (below - here)) / (2 * h), noise / h)


def _error(short: _Step, step: _Step, long: _Step) -> Matrix:
    """The error in a step's slope: how far its neighbours are from seeing the same parabola."""
    below, above = (
        abs(a.slope - b.slope) + abs(a.bend - b.bend * (a.h / b.h))
        for a, b in [(short, step), (step, long)]
    )
    return np.asarray(np.maximum(below / RATIO, above) + step.roundoff)


def _sweep(f: Function, theta: Array, here: Array, rows: NDArray[Any]) -> Partials:
    """The partial derivatives along these coordinates."""
    size, shape = np.where(theta, abs(theta), NEAR).ravel()[rows], (len(rows), here.size)
    first, scale = np.clip(1e-5 * size, 1e-13, 1e-5 + 1e-12 * size), np.maximum(size, 1)[:, None]
    slope, doubt = np.zeros(shape), np.full(shape, np.inf)
    swing, jump = np.zeros(shape), np.zeros(shape)  # the most that f, and that its slope, changed
    trusted, seen, going = np.full(shape, False), np.full(shape, False), np.full(shape, True)

    def take(h: Array) -> _Step:
        return _step(f, theta, here, rows, h, going.any(axis=1) & (h > 4 * np.spacing(size)))

    start = [take(first * RATIO**k) for k in (-1, 0, 1)]
    if (start[2].change == 0).any():  # an output that ignores an input needs no sweep
        probes = [start[2], *(take(reach * scale[:, 0]) for reach in (NEAR, 0.3, FAR))]
        ignored = sum(probe.change for probe in probes) == 0
        np.copyto(doubt, probes[2].roundoff * scale / size[:, None], where=ignored)
        trusted[ignored], going[ignored] = True, False
    for upwards, h, steps in [(True, first * RATIO, start), (False, first / RATIO, start)]:
        while going.any():
            short, step, long = steps
            error = _error(*steps)
            change, reach = step.change, step.h / scale
            flat, smooth = (change == 0) & (error == step.roundoff), error <= SMOOTH * change
            good = smooth | flat & (reach >= NEAR)
            # A good step beats a poor one, and a poor one counts only if it is short.
            better = (good >= trusted) & (error < doubt) | (good > trusted)
            better &= going & (good | (reach < NEAR))
            for kept, new in [(slope, step.slope), (doubt, error), (trusted, good), (seen, smooth)]:
                np.copyto(kept, new, where=better)
            np.fmax(swing, change * reach, out=swing, where=reach <= 1)
            drift = abs(long.bend - step.bend) + abs(step.bend - short.bend) + 10 * short.roundoff
            np.copyto(jump, step.bend, where=(drift < SMOOTH * abs(step.bend)) & (reach < NEAR))

            going &= ~(better & (error <= ENOUGH * change) | trusted & (error > WORSE * doubt))
            going &= np.isfinite(error) & (reach < FAR) if upwards else ~flat & (h > 0)[:, None]
            if going.any():
                h = h * RATIO if upwards else np.where(h > np.spacing(size), h / RATIO, 0)
                steps = [step, long, take(h)] if upwards else [take(h), short, step]
        # Shorter steps cannot help where longer ones did.
        going |= ~trusted | (doubt > ENOUGH * abs(slope)) & (RATIO * doubt >= _error(*start))
    # A flat f can hide this much slope, which matters in float32 or if its domain ended the sweep.
    single = here.dtype == np.float32
    hidden = abs(here) / size[:, None] * (EPS32 if single else EPS)
    unproven = (single | ~trusted) & (hidden > SMOOTH * abs(slope).max(axis=0))
    lost = ~seen & (doubt > SMOOTH * swing) & ((swing > 0) | unproven) | np.isinf(doubt)
    return Partials(slope, doubt, (jump != 0) & (doubt > SMOOTH * abs(jump)), lost)


@np.errstate(all="ignore")
def partials(f: Function, theta: Array) -> Partials:
    """Every partial derivative of f, which returns a number or a flat array."""
    if theta.size == 0:
        raise ValueError(f"theta has shape {theta.shape}; it needs at least one entry.")
    here = np.atleast_1d(f(theta.copy()))
    if not np.isfinite(here).all():
        raise ValueError("f is not finite at theta. Choose a point inside its domain.")
    count = min(theta.size, 1 + theta.size * here.size // BLOCK)
    blocks = [_sweep(f, theta, here, rows) for rows in np.array_split(range(theta.size), count)]
    found = Partials(*map(np.vstack, zip(*blocks, strict=True)))
    # An output that cancels an input shows only round-off, far below its other slopes.
    negligible = found.doubt <= ENOUGH * np.minimum(abs(found.slope).max(axis=0), 1 / NEAR)
    return found._replace(lost=found.lost & ~negligible)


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
            return (
                f"Along coordinate {place}, f {words}. Try another point, compute f in float64, "
                "or remove any large constant from it."
            )
    return ""


def _slopes(f: Function, theta: Array) -> Matrix:
    found = partials(f, theta)
    if words := trouble(found, theta.shape):
        raise ValueError(words)
    return found.slope


@checked(f=as_scalar_function, theta=as_finite)
def numerical_gradient(f: Function, theta: Array) -> Array:
    """∇f(θ) by central differences, with a step that suits each coordinate."""
    return _slopes(f, theta).reshape(theta.shape)


@checked(x=as_finite)
def numerical_jacobian(f: Function, x: Array) -> Matrix:
    """The Jacobian of f: Rⁿ → Rᵐ at x, found as `numerical_gradient` finds a gradient."""
    return _slopes(lambda v: as_numbers(f(v), "f(x)").flatten(), x).T
