"""Nonlinear least squares, by Gauss–Newton steps with Levenberg and Marquardt's damping."""

import numpy as np

from olsbook.inputs import Matrix, Vector, checked
from olsbook.tangent import Curve, Function, Tangent


@checked(y=lambda y, _: y)  # Curve pairs its row labels with those of f(start)
def gauss_newton(f: Function, jacobian: Function, y: Vector, start: Vector, steps: int) -> Matrix:
    """Reduce ½‖f(θ) − y‖² by damped Gauss–Newton steps, and return every θ."""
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
