"""The result of `fit`: estimates, their uncertainty, and predictions."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from olsbook.engine.table import Table
from olsbook.engine.triangle import row_norms
from olsbook.inputs import Array, Matrix, Vector
from olsbook.regression import layout
from olsbook.regression.basis import Basis
from olsbook.regression.reading import read_rows

MOST_ROWS = 60
MOST_NAMES = 12


class RankWarning(UserWarning):
    """The data do not determine some coefficients, or some predictions.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="ignore", category=ob.RankWarning):
    ...     ob.fit([[1, 2], [2, 4], [3, 6]], [1, 2, 4]).identified
    array([ True, False, False])
    """


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A least squares fit to m rows with n coefficients. It displays as a regression table.

    A statistic that has no value is NaN. The arrays are read-only.

    Attributes
    ----------
    names, coef, stderr, tvalues : of shape (n,)
        One entry for each coefficient, with any added intercept first.
    identified : of shape (n,)
        False for a coefficient that dependent columns leave undetermined.
    residuals, fitted : of shape (m,)
    sigma, df_residual, rank
        The standard deviation of the noise, estimated on m − rank degrees of freedom.
    intercept, centred : bool
        Whether ones were added, and whether the columns can make a constant in any way.
    r2, r2_adjusted, f_statistic : float
        They compare the fit with the mean of y if ``centred``, and otherwise with zero.
    """

    names: tuple[str, ...]
    intercept: bool
    centred: bool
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
    _basis: Basis
    _theta: Matrix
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
        return float(special.fdtrc(self.rank - self.centred, self.df_residual, self.f_statistic))

    @property
    def covariance(self) -> Matrix:
        """σ²(XᵀX)⁻¹, of shape (n, n), with NaN for coefficients that are not identified."""
        basis, directions = self._basis, np.zeros((len(self.names), self.rank))
        directions[basis.columns] = basis.unshifted_inverse / basis.spread[:, None]
        return np.asarray(self.stderr[:, None] * (directions @ directions.T) * self.stderr)

    @cached_property
    def condition_number(self) -> float:
        """κ(X) of the design matrix in the units given; inf if columns are dependent."""
        if self.rank < len(self.names):
            return np.inf
        A, exponent = (
            self._basis.triangle.unshifted[:, :-1],
            self._basis.triangle.units.exponent[:-1],
        )
        # ‖X‖ and ‖X⁺‖ are both largest singular values, which keep their digits in any units.
        largest = np.linalg.norm(np.ldexp(A, exponent - exponent.max()), 2)
        inverse = np.ldexp(self._basis.unshifted_inverse.T, exponent.min() - exponent)
        with np.errstate(over="ignore"):
            return float(np.ldexp(largest * np.linalg.norm(inverse, 2), np.ptp(exponent)))

    def conf_int(self, level: float = 0.95) -> Matrix:
        """Confidence intervals for the coefficients: shape (n, 2), lower then upper.

        Examples
        --------
        >>> ob.fit([1, 2, 3, 4, 5], [2, 4, 5, 4, 5]).conf_int().round(2)
        array([[-0.79,  5.19],
               [-0.3 ,  1.5 ]])
        """
        margin = self._t_quantile(level) * self.stderr
        return np.column_stack([self.coef - margin, self.coef + margin])

    def leverage(self, x: ArrayLike) -> Vector:
        """The leverage xᵀ(XᵀX)⁻¹x of each row of ``x``, which is read as in ``predict``.

        Returns
        -------
        ndarray of shape (p,)
            On the fitted rows, the diagonal of the hat matrix. It is inf for a row at which
            dependent columns leave the prediction undetermined.
        """
        return self._at_rows(x, with_leverage=True)[1]

    def predict(
        self,
        new_x: ArrayLike,
        interval: Literal["confidence", "prediction"] | None = None,
        level: float = 0.95,
    ) -> Array:
        """Predict y at p new rows.

        Parameters
        ----------
        new_x : array_like
            The same columns as were given to ``fit``. One row may be given flat. After a fit to
            named columns, data frames and series are matched by name.
        interval, level
            "confidence" is for the mean of y, and "prediction" for one new observation.

        Returns
        -------
        ndarray of shape (p,), or (p, 3) with an interval: prediction, lower, upper
            A row that breaks a dependence among the fitted columns gets the prediction of X⁺y,
            NaN limits and a ``RankWarning``.

        Examples
        --------
        >>> ob.fit([1, 2, 3, 4, 5], [2, 4, 5, 4, 5]).predict(6, "prediction").round(2)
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
        basis, units, K = self._basis, self._basis.triangle.units, self._theta[:-1]
        dependent, (centre, leverage) = basis.targets[:-1], np.zeros((2, len(rows)))
        for run, X in Table([rows], None, self.intercept).working_blocks(units):
            share: Vector | float = 1.0
            if not self.intercept and units.shift.any():  # The constant may differ in new rows.
                share = X[:, units.constant] / units.level
                X += np.outer(1 - share, units.offset[:-1])
            B = X[:, basis.columns]
            centre[run] = (
                np.ldexp(B @ self._theta[-1], units.exponent[-1]) + share * units.shift[-1]
            )
            if with_leverage:
                distance, gap = row_norms(B @ basis.F), X[:, dependent] - B @ K.T
                gap[np.abs(gap) <= np.outer(1 + distance, basis.relation_noise(K))] = 0.0
                centre[run] += np.ldexp(gap, units.exponent[dependent]) @ self.coef[dependent]
                leverage[run] = np.where(gap.any(axis=1), np.inf, distance**2)
        return centre, leverage

    def _t_quantile(self, level: float) -> float:
        if not isinstance(level, Real) or not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
        return float(-special.stdtrit(self.df_residual, (1 - level) / 2))

    def _rank_note(self) -> str:
        names = [repr(self.names[j]) for j in np.flatnonzero(~self.identified)]
        more = f" and {len(names) - MOST_NAMES} more" * (len(names) > MOST_NAMES)
        remedy = (
            "There are more coefficients than rows."
            if len(self.names) > len(self.residuals)
            else "Drop a column that is constant or that others add up to."
        )
        return (
            f"Rank {self.rank} with {len(self.names)} coefficients. Dependent columns: "
            f"{', '.join(names[:MOST_NAMES])}{more}. The data do not determine their coefficients, "
            f"which are those of the shortest solution X⁺y and have no standard errors. {remedy}"
        )

    def _summary(self) -> tuple[str, list[list[str]], list[str]]:
        """The regression table: its title, its cells and the lines under it."""
        rows, df = len(self.residuals), self.df_residual
        title = (
            f"Least squares fit: {rows:,} row{'s' * (rows != 1)}, rank {self.rank}, "
            f"{df:,} residual degree{'s' * (df != 1)} of freedom"
        )
        cells = [["", "coef", "std err", "t", "p", "95% lower", "95% upper"]]
        columns = self.coef, self.stderr, self.tvalues, self.pvalues, self.conf_int()
        for name, coef, stderr, t, p, ends in zip(self.names[:MOST_ROWS], *columns, strict=False):
            numbers = f"{coef:.6g}", f"{stderr:.4g}", f"{t:.4g}", _p_value(p)
            cells.append([name, *numbers, *(f"{end:.6g}" for end in ends)])
        r2, hidden = (
            "R²" if self.centred else "Uncentred R² (no intercept)",
            len(self.names) - MOST_ROWS,
        )
        notes = [
            f"… and {hidden:,} more coefficients, in .coef" * (hidden > 0),
            f"{r2} {self.r2:.6g}, adjusted {self.r2_adjusted:.6g}, "
            f"F {self.f_statistic:.4g} (p {_p_value(self.f_pvalue)})",
            f"Residual standard deviation {self.sigma:.4g}, "
            f"condition number {self.condition_number:.3g}",
            self._rank_note() * (self.rank < len(self.names)),
            "The fit passes through every point, so the noise cannot be estimated." * (df == 0),
        ]
        return title, cells, [note for note in notes if note]

    def __repr__(self) -> str:
        return layout.as_text(*self._summary())

    def _repr_html_(self) -> str:
        return layout.as_html(*self._summary())


def _p_value(p: float) -> str:
    return "<1e-16" if p < 1e-16 else f"{p:.3g}"
