"""The result of `fit`: estimates, their uncertainty, and predictions."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from olsbook.inputs import Array, Matrix, Vector
from olsbook.regression import summary
from olsbook.regression.reading import read_rows
from olsbook.regression.solution import Solution, row_norms
from olsbook.regression.table import Table, Units


class RankWarning(UserWarning):
    """The data do not determine some coefficients, or some predictions."""


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A least squares fit to m rows with n coefficients. It displays as a regression table.

    ``coef``, ``stderr``, ``tvalues`` and ``pvalues`` have shape (n,), in the order of ``names``,
    with any intercept first. ``identified`` is False for a coefficient that dependent columns
    leave undetermined. ``residuals`` and ``fitted`` have shape (m,). ``sigma`` estimates the
    standard deviation of the noise, on ``df_residual`` = m − ``rank`` degrees of freedom.
    Without an intercept, ``r2``, ``r2_adjusted`` and ``f_statistic`` are uncentred: they compare
    the fit with zero, not with the mean of y. A statistic that has no value is NaN.

    The arrays are read-only. The result keeps no copy of x and no reference to it.
    """

    names: tuple[str, ...]
    intercept: bool
    coef: Vector
    stderr: Vector
    tvalues: Vector
    identified: NDArray[np.bool_]
    residuals: Vector
    fitted: Vector
    rank: int
    df_residual: int
    sigma: float
    r2: float
    r2_adjusted: float
    f_statistic: float
    _solution: Solution
    _named: bool

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    @property
    def pvalues(self) -> Vector:
        """Two-sided p values for each coefficient being zero, of shape (n,)."""
        return np.asarray(2 * special.stdtr(self.df_residual, -np.abs(self.tvalues)))

    @property
    def f_pvalue(self) -> float:
        """The p value for all coefficients other than the intercept being zero."""
        return float(special.fdtrc(self.rank - self.intercept, self.df_residual, self.f_statistic))

    @property
    def covariance(self) -> Matrix:
        """σ²(XᵀX)⁻¹, of shape (n, n), with NaN for coefficients that are not identified."""
        factor = self._solution.factor
        directions = np.zeros((len(self.names), self.rank))
        directions[factor.basis] = factor.unshifted_inverse / factor.spread[:, None]
        return np.asarray(self.stderr[:, None] * (directions @ directions.T) * self.stderr)

    @cached_property
    def condition_number(self) -> float:
        """κ(X) of the design matrix in the units given; inf if columns are dependent."""
        if self.rank < len(self.names):
            return np.inf
        factor = self._solution.factor
        exponent = factor.units.exponent[:-1]
        # ‖X‖ and ‖X⁺‖ are both largest singular values, which keep their digits in any units.
        largest = np.linalg.norm(np.ldexp(factor.unshifted_columns, exponent - exponent.max()), 2)
        inverse = np.ldexp(factor.unshifted_inverse.T, exponent.min() - exponent)
        with np.errstate(over="ignore"):
            return float(np.ldexp(largest * np.linalg.norm(inverse, 2), np.ptp(exponent)))

    def conf_int(self, level: float = 0.95) -> Matrix:
        """Confidence intervals for the coefficients: shape (n, 2), lower then upper.

        >>> from olsbook.regression import fit
        >>> ob.fit([1, 2, 3, 4, 5], [2, 4, 5, 4, 5]).conf_int().round(2)
        array([[-0.79,  5.19],
               [-0.3 ,  1.5 ]])
        """
        margin = self._t_quantile(level) * self.stderr
        return np.column_stack([self.coef - margin, self.coef + margin])

    def leverage(self, x: ArrayLike) -> Vector:
        """The leverage xᵀ(XᵀX)⁻¹x of each row of ``x``, which is read as in ``predict``.

        On the rows that were fitted, this is the diagonal of the hat matrix. It is inf for a row
        at which dependent columns leave the prediction undetermined.

        >>> from olsbook.regression import fit
        >>> x = [1, 2, 3, 4, 5]
        >>> ob.fit(x, [2, 4, 5, 4, 5]).leverage(x)
        array([0.6, 0.3, 0.2, 0.3, 0.6])
        """
        return self._at_rows(x, with_leverage=True)[1]

    def predict(
        self,
        new_x: ArrayLike,
        interval: Literal["confidence", "prediction"] | None = None,
        level: float = 0.95,
    ) -> Array:
        """Predict y at p new rows, given without a column of ones. One row may be given flat.

        The result has shape (p,). With an ``interval`` it has shape (p, 3): prediction, lower
        and upper. A "confidence" interval is for the mean of y, and a "prediction" interval is
        for one new observation. After a fit to named columns, pandas input is matched by name.

        A row that breaks a dependence among the fitted columns gets the prediction of X⁺y,
        NaN limits and a ``RankWarning``.

        >>> from olsbook.regression import fit
        >>> model = ob.fit([1, 2, 3, 4, 5], [2, 4, 5, 4, 5])
        >>> model.predict([6, 7])
        array([5.8, 6.4])
        >>> model.predict(6, interval="prediction").round(2)
        array([[5.8 , 1.68, 9.92]])
        """
        if interval not in (None, "confidence", "prediction"):
            raise ValueError(
                f"interval must be None, 'confidence' or 'prediction', not {interval!r}."
            )
        quantile = self._t_quantile(level)
        centre, leverage = self._at_rows(new_x, interval is not None or not self.identified.all())
        if (undetermined := np.isinf(leverage)).any():
            warnings.warn(
                f"The data do not determine the prediction at {undetermined.sum()} of these rows "
                f"(first at row {undetermined.argmax()}), which break a dependence among the "
                "fitted columns. They get the prediction of X⁺y and no interval.",
                RankWarning,
                stacklevel=2,
            )
        if interval is None:
            return centre
        variance = np.where(undetermined, np.nan, leverage + (interval == "prediction"))
        margin = quantile * self.sigma * np.sqrt(variance)
        return np.column_stack([centre, centre - margin, centre + margin])

    def _at_rows(self, x: ArrayLike, with_leverage: bool) -> tuple[Vector, Vector]:
        """Predictions and leverages (or zeros), in working units so that offsets cost no digits."""
        rows = read_rows(x, self.names[self.intercept :], self._named)
        factor, theta = self._solution.factor, self._solution.theta[0]
        shift, exponent = factor.units.shift, factor.units.exponent
        dependent, K = factor.targets[:-1], theta[:-1]
        centre, leverage = np.empty(len(rows)), np.zeros(len(rows))
        for run, X in Table([rows], self.intercept).working_blocks(
            Units(shift[:-1], exponent[:-1])
        ):
            B = X[:, factor.basis]
            centre[run] = np.ldexp(B @ theta[-1], exponent[-1]) + shift[-1]
            if with_leverage:
                distance, gap = row_norms(B @ factor.F), X[:, dependent] - B @ K.T
                gap[np.abs(gap) <= np.outer(1 + distance, factor.relation_noise(K))] = 0.0
                centre[run] += np.ldexp(gap, exponent[dependent]) @ self.coef[dependent]
                leverage[run] = np.where(gap.any(axis=1), np.inf, distance**2)
        return centre, leverage

    def _t_quantile(self, level: float) -> float:
        if not isinstance(level, Real) or not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
        return float(-special.stdtrit(self.df_residual, (1 - level) / 2))

    def __repr__(self) -> str:
        return summary.as_text(self)

    def _repr_html_(self) -> str:
        return summary.as_html(self)
