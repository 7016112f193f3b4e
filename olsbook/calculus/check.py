"""Compare a gradient with central differences, entry by entry, and name the slip."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from olsbook.calculus.differences import Function, as_scalar_function
from olsbook.calculus.sweep import OUT_OF_DOMAIN, partials, trouble
from olsbook.inputs import Array, as_finite, as_floats, checked

HIDDEN = "Round-off in f hides entry {}. Remove any large constant from f, or try another point."
WRONG_SHAPE = (
    "The shape is {}, but a gradient has the shape of its variable, {}. "
    "Look for a transpose or an accidental broadcast."
)


@dataclass(frozen=True, repr=False)
class GradientCheck:
    """The result of `check_gradient`. It is true exactly when the verdict is "right"."""

    verdict: Literal["right", "wrong", "cannot tell"]
    error: float  # the largest relative error of an entry
    reason: str = ""  # the likely slip, or why the check cannot tell

    @property
    def ok(self) -> bool:
        return self.verdict == "right"

    @property
    def hint(self) -> str:
        return self.reason

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        outcome = {"right": "passed", "wrong": "failed"}.get(self.verdict, self.verdict)
        return f"Gradient check {outcome}. {self.reason}".strip()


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


@np.errstate(all="ignore")
def _response(grad: Function, theta: Array, claimed: Array, nudge: Array) -> Array:
    """How much each entry of grad changes under a nudge, with two patterns of signs."""
    patterns = (1, (-1.0) ** np.arange(theta.size).reshape(theta.shape))
    try:
        nudged = [as_floats(grad(theta + s * nudge), "grad(theta)").copy() for s in patterns]
    except OUT_OF_DOMAIN:
        return np.zeros(theta.shape)
    return np.asarray(np.nan_to_num(abs(nudged - claimed), posinf=0).sum(axis=0))


@checked(f=as_scalar_function, theta=as_finite)
def check_gradient(
    f: Function, grad: Function, theta: Array, tolerance: float = 1e-6
) -> GradientCheck:
    """Check that grad(θ) is ∇f(θ), each entry to a relative `tolerance` beyond its round-off."""
    result = grad(theta.copy())
    claimed = as_floats(result, "grad(theta)").copy()
    if claimed.shape != theta.shape:
        return GradientCheck("wrong", np.inf, WRONG_SHAPE.format(claimed.shape, theta.shape))
    found = partials(f, theta)
    if not np.isfinite(claimed).all() and not trouble(found, theta.shape):
        return GradientCheck("wrong", np.inf, "The gradient holds NaN or inf.")
    numerical = found.slope.reshape(theta.shape)
    doubt = np.where(found.lost, np.inf, found.doubt).reshape(theta.shape)
    # grad has round-off too: about as much as it changes when the last digits of θ change.
    eps = np.finfo(np.result_type(np.asarray(result), np.float32)).eps
    floor = 10 * (doubt + _response(grad, theta, claimed, 50 * eps * theta)) / tolerance
    error = float(_errors(np.nan_to_num(claimed), numerical, floor).max())
    if error > tolerance:
        return GradientCheck("wrong", error, _name_slip(claimed, numerical, floor, tolerance))
    if reason := trouble(found, theta.shape):
        return GradientCheck("cannot tell", error, reason)
    # Agreement means nothing if the doubt rivals the size that the entry has here and nearby.
    nearby = 1e4 * _response(grad, theta, claimed, 1e-4 * np.where(theta, theta, 1))
    blind = (1000 * doubt > abs(claimed) + nearby) & ((claimed != 0) | (numerical != 0))
    if hidden := np.argwhere(np.atleast_1d(blind)).tolist():
        return GradientCheck("cannot tell", error, HIDDEN.format(hidden[0]))
    return GradientCheck("right", error)
