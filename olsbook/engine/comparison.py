"""How far a θ is from a minimiser, one coefficient at a time and in any units."""

from dataclasses import dataclass

import numpy as np

from olsbook.engine.triangle import EPS, Triangle, row_norms
from olsbook.inputs import Vector


@dataclass(frozen=True)
class Comparison:
    """A minimiser beside θ, the step from θ to it, and the relative error of each coefficient."""

    best: Vector
    gap: Vector
    errors: Vector


@np.errstate(all="ignore")
def compare(triangle: Triangle, theta: Vector, start: Vector, slack: float = 0.0) -> Comparison:
    """Errors within round-off are 0. `slack` adds to that round-off, as a share of ‖y‖.

    A coefficient that should be zero has no size of its own, so its term in Xθ is measured
    against the smallest of the other terms, or against y, or if y is zero against `start`.
    """
    A, b, P = triangle.unshifted[:, :-1], triangle.unshifted[:, -1], triangle.inverse
    to_working = triangle.units.exponent[:-1] - triangle.units.exponent[-1]
    theta, lengths = np.ldexp(theta, to_working), np.sqrt(np.einsum("ij,ij->j", A, A))
    gap = P @ (b - A @ theta)
    round_off = (4 * EPS + slack) * row_norms(b) + 4 * EPS * np.abs(theta) @ lengths
    blur = round_off * np.sqrt(np.einsum("ij,ij->i", P, P))
    best = np.where(np.abs(theta + gap) > blur, theta + gap, 0.0)
    terms = np.abs(best) * lengths
    largest = float(row_norms(b)) or np.abs(np.ldexp(start, to_working)) @ lengths
    sizes = np.where(terms > 0, terms, terms[terms > 0].min(initial=largest))
    errors = np.where(np.abs(gap) <= blur, 0.0, np.abs(gap) * lengths / sizes)
    return Comparison(np.ldexp(best, -to_working), np.ldexp(gap, -to_working), errors)
