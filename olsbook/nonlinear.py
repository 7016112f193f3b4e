"""Nonlinear least squares, by Gauss–Newton steps with Levenberg and Marquardt's damping."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from olsbook.inputs import Matrix, Vector, checked
from olsbook.tangent import Curve, Tangent


@checked(y=lambda y, _: y)  # Curve pairs its row labels with those of f(start)
def gauss_newton(
    f: Callable[[Vector], ArrayLike],
    jacobian: Callable[[Vector], ArrayLike],
    y: ArrayLike,
    start: Vector,
    steps: int,
) -> Matrix:
    """Reduce ½‖f(θ) − y‖² by damped Gauss–Newton steps, and return every θ.

    Parameters
    ----------
    f, jacobian : functions of θ
        The predictions, of shape (m,), and their Jacobian, of shape (m, n). Away
        from `start`, f may overflow or raise an error: that step is shortened.
    y : array of shape (m,)
    start : array of shape (n,)
    steps : int

    Returns
    -------
    array of shape (steps + 1, n)
        If the last rows are equal they are a stationary point, which may be only
        a local minimum. If they still differ, more steps may be needed.

    Raises
    ------
    ValueError
        If no step lowers the loss although its gradient is not zero.

    Examples
    --------
    >>> path = ob.gauss_newton(lambda t: t**2, lambda t: 2 * t, [9], start=[2], steps=2)
    >>> path.ravel().round(2)
    array([2.  , 3.25, 3.01])
    """
    curve, path, damping = Curve(f, jacobian, y, start), [start], 0.0
    while len(path) <= steps:
        tangent = Tangent(curve, path[-1])  # e and Df at the latest θ
        for alpha, delta in tangent.steps_from(damping):  # more and more damped
            if tangent.keeps_its_promise(alpha, delta):
                path.append(path[-1] + delta)
                damping = alpha / 10
                break
        else:  # no step helps
            tangent.require_stationary(path)
            path += [path[-1]] * (steps + 1 - len(path))
    return np.array(path)
