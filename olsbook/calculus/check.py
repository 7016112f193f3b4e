"""Compare a gradient with central differences, entry by entry, and name the slip."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from olsbook.calculus.differences import Function, partials, scalar_valued
from olsbook.inputs import Array, as_finite, as_floats, as_positive


@dataclass(frozen=True, repr=False)
class GradientCheck:
    """The verdict of `check_gradient`. It is true exactly when `ok` is."""

    ok: bool
    """Whether every entry agrees."""
    error: float
    """The largest relative error of an entry. Entries lost in round-off are judged against it."""
    hint: str
    """The likely slip, or an empty string if there is none."""

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return "Gradient check passed." if self.ok else f"Gradient check failed. {self.hint}"


def _errors(claimed: Array, numerical: Array, floor: Array) -> Array:
    size = np.maximum(np.maximum(abs(claimed), abs(numerical)), floor)
    return np.asarray(abs(claimed - numerical) / np.where(size > 0, size, 1))


def _name_slip(claimed: Array, numerical: Array, floor: Array, tolerance: float) -> str:
    def explains(mended: Array) -> bool:
        return bool(_errors(mended, numerical, floor).max() <= tolerance)

    if explains(-claimed):
        return "The sign is wrong: the gradient points uphill, and this points downhill."
    if claimed.ndim == 2 and claimed.T.shape == claimed.shape and explains(claimed.T):
        return "This is the transpose of the gradient."
    errors = _errors(claimed, numerical, floor)
    worst = np.unravel_index(errors.argmax(), errors.shape)
    factor = claimed[worst] / numerical[worst] if numerical[worst] else 0
    if factor and explains(claimed / factor):
        size = max(abs(factor), 1 / abs(factor))
        return (
            f"Every entry is too {'large' if abs(factor) > 1 else 'small'} by a factor of "
            f"{size:.6g}{', and has the wrong sign' if factor < 0 else ''}."
            + (" Look for a ½ or a 2 that was dropped." if abs(size - 2) < 1e-4 else "")
        )
    return (
        f"{(errors > tolerance).sum()} of {errors.size} entries are wrong. The worst is entry "
        f"{[int(i) for i in worst]}: {claimed[worst]:.6g}, where differences give "
        f"{numerical[worst]:.6g}."
    )


def _response(grad: Function, theta: Array, claimed: Array, nudge: Array) -> Array:
    """How much each entry of grad changes under a nudge, with two patterns of signs."""
    patterns = (1, (-1.0) ** np.arange(theta.size).reshape(theta.shape))
    nudged = [as_floats(grad(theta + signs * nudge), "grad(theta)").copy() for signs in patterns]
    return np.asarray(np.nan_to_num(abs(nudged - claimed), posinf=0).sum(axis=0))


def check_gradient(
    f: Function, grad: Function, theta: ArrayLike, tolerance: float = 1e-6
) -> GradientCheck:
    """Check that grad(θ) is the gradient of the scalar function f at θ.

    Each entry must match central differences to the relative `tolerance`, or else to within
    round-off. If round-off in f is too large to judge an entry, the check fails as inconclusive.
    At a minimum every multiple of the gradient is zero, so check somewhere else too.

    >>> ob.check_gradient(lambda t: t @ t, lambda t: 2 * t, [1, -3])
    Gradient check passed.
    >>> ob.check_gradient(lambda t: t @ t, lambda t: -2 * t, [1, -3]).hint
    'The sign is wrong: the gradient points uphill, and this points downhill.'
    """
    if not (callable(f) and callable(grad)):
        raise ValueError("f and grad must be functions of theta, such as lambda t: 2 * t.")
    point, tolerance = as_finite(theta, "theta"), as_positive(tolerance, "tolerance")
    claimed = as_floats(grad(point.copy()), "grad(theta)").copy()
    if claimed.shape != point.shape:
        return GradientCheck(
            False,
            np.inf,
            f"The shape is {claimed.shape}, but a gradient has the shape of its variable, "
            f"{point.shape}. Look for a transpose or an accidental broadcast.",
        )
    if not np.isfinite(claimed).all():
        return GradientCheck(False, np.inf, "The gradient holds NaN or inf.")
    numerical, doubt = (a.reshape(point.shape) for a in partials(scalar_valued(f), point))
    # grad has round-off too: about as much as it changes when the last digits of θ change.
    floor = 10 * (doubt + _response(grad, point, claimed, 1e-14 * point)) / tolerance
    error = float(_errors(claimed, numerical, floor).max())
    if error > tolerance:
        return GradientCheck(False, error, _name_slip(claimed, numerical, floor, tolerance))
    # Agreement means nothing if the doubt rivals the size that the entry has here and nearby.
    nearby = 1e6 * _response(grad, point, claimed, 1e-6 * np.where(point, point, 1))
    blind = (1000 * doubt > abs(claimed) + nearby) & ((claimed != 0) | (numerical != 0))
    if blind.any():
        entry = np.argwhere(np.atleast_1d(blind))[0].tolist()
        return GradientCheck(
            False,
            error,
            f"It is inconclusive: round-off in f hides entry {entry}. "
            "Remove any large constant from f, or check at another point.",
        )
    return GradientCheck(True, error, "")
