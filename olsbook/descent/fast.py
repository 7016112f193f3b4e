"""`gradient_descent`: the loop at no cost per row, with a status that can be trusted."""

from functools import partial
from inspect import unwrap

import numpy as np

from olsbook.descent.batches import batch_gradient, noise_gain
from olsbook.descent.paths import leap, record, walk
from olsbook.descent.rates import Spectrum
from olsbook.descent.result import Run, Status
from olsbook.engine import compare, reduce
from olsbook.inputs import Matrix, Vector, as_count, checked

BLOW_UP = 1e12  # an unstable run stops when its loss has grown by this factor


@checked(batch_size=partial(as_count, least=1))
@np.errstate(over="ignore", invalid="ignore")
def gradient_descent(
    X: Matrix,
    y: Vector,
    learning_rate: float | None = None,
    steps: int = 1000,
    *,
    start: Vector | None = None,
    momentum: float = 0.0,
    batch_size: int | None = None,
    seed: int | np.random.Generator = 0,
    tolerance: float = 1e-6,
) -> Run:
    """Minimise ½‖Xθ − y‖² by gradient descent.

    The status is "converged" if every coefficient is within the relative `tolerance` of a
    minimiser's, or else "diverged" if the rate is unstable, or else "unfinished".

    Parameters
    ----------
    X, y : array_like of shapes (m, n) and (m,)
    learning_rate : float, optional
        By default the best fixed rate. With batches, that is halved until their noise is damped.
    steps : int
        How many steps to take. Only a diverging run stops early.
    start : array_like of shape (n,), optional
        The first θ, by default zero.
    momentum : float
        The heavy-ball β, at least 0 and below 1.
    batch_size, seed : int, optional
        Each step draws this many rows afresh, and scales their gradient by m / batch_size.
    tolerance : float
        A coefficient that should be zero is held to the same error, in its contribution to Xθ,
        as the one that contributes least.

    Returns
    -------
    Run
        The path, the losses and the status.

    Examples
    --------
    >>> X, y = ob.design_matrix([1, 2, 3, 4, 5]), [2, 4, 5, 4, 5]
    >>> ob.gradient_descent(X, y)
    Status after 1000 steps: converged
    Every coefficient is within the tolerance of a minimiser
    θ = [2.2, 0.6], loss = 1.2
    >>> ob.gradient_descent(X, y, learning_rate=0.04).status
    'diverged'
    """
    (m, n), batch = X.shape, batch_size or len(X)
    if batch > m:
        raise ValueError(f"batch_size is {batch}, but X has only {m} rows.")
    start = np.zeros(n) if start is None else start
    triangle = reduce(X, y)
    spectrum = Spectrum.of(triangle)
    A, b = spectrum.A, np.ldexp(triangle.unshifted[:, n], triangle.units.exponent[n])
    limit = spectrum.limit(momentum)

    if batch == m:
        rate = learning_rate or spectrum.best(momentum)
        unstable = rate > limit
        advance = partial(leap, b, spectrum, rate)
        if momentum:
            advance = partial(walk, lambda t: (A.dot(t) - b).dot(A), momentum, rate)
    else:
        gain = noise_gain(X, spectrum, batch, momentum)
        rate = learning_rate or spectrum.best(momentum) / 2
        while learning_rate is None and gain(rate) > 0.1:
            rate /= 2
        unstable = gain(rate) > 1
        rng, estimate = np.random.default_rng(seed), unwrap(batch_gradient)  # X is checked already.
        advance = partial(walk, lambda t: estimate(X, y, t, batch, rng), momentum, rate)
    # A stable run with momentum near 1 can climb past BLOW_UP before it falls.
    path, losses = record(advance, A, b, start, steps, BLOW_UP if unstable else 1e300)

    end = compare(triangle, path[-1], start)
    error = float(end.errors.max())
    length = np.hypot.reduce(end.best if end.best.any() else start, initial=0)
    distance = float(np.hypot.reduce(end.gap, initial=0) / (length or 1))
    status: Status = "converged" if error <= tolerance else "diverged" if unstable else "unfinished"
    return Run(path, losses, status, error, distance, rate, limit)
