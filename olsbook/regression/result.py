"""The result of `fit`: estimates, their uncertainty, and predictions."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from olsbook.engine.table import Table
from olsbook.engine.triangle import row_norms
from olsbook.inputs import RULES, Array, Matrix, Vector, must_be
from olsbook.regression import layout
from olsbook.regression.basis import Basis
from olsbook.regression.reading import read_rows

MOST_ROWS, MOST_NAMES = 60, 12
INTERVALS = (None, "confidence", "prediction")
_as_interval = must_be("None, 'confidence' or 'prediction'", INTERVALS.__contains__)


class RankWarning(UserWarning):
    """The data do not determine some coefficients, or some predictions."""


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A fit to m rows with n coefficients, shown as a table. A statistic with no value is NaN."""

    names: tuple[str, ...]
    intercept: bool  # whether ones were added
    centred: bool  # whether the columns can make a constant, so that R² and F are about the mean
    coef: Vector
    stderr: Vector
    tvalues: Vector
    identified: NDArray[np.bool_]  # False where dependent columns leave a coefficient undetermined
    residuals: Vector
    fitted: Vector
    rank: int
    df_residual: int
    sigma: float  # the standard deviation of the noise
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
        A, exponent = self._basis.triangle.unshifted[:, :-1], self._basis.units.exponent[:-1]
        # ‖X‖ and ‖X⁺‖ are both largest singular values, which keep their digits in any units.
        largest = np.linalg.norm(np.ldexp(A, exponent - exponent.max()), 2)
        inverse = np.ldexp(self._basis.unshifted_inverse.T, exponent.min() - exponent)
        with np.errstate(over="ignore"):
            return float(np.ldexp(largest * np.linalg.norm(inverse, 2), np.ptp(exponent)))

    def conf_int(self, level: float = 0.95) -> Matrix:
        """Confidence intervals for the coefficients: shape (n, 2), lower then upper."""
        margin = self._t_quantile(level) * self.stderr
        return np.column_stack([self.coef - margin, self.coef + margin])

    def leverage(self, x: ArrayLike) -> Vector:
        """The leverage xᵀ(XᵀX)⁻¹x of each row of x, which is read as in `predict`."""
        return self._at_rows(x, with_leverage=True)[1]

    def predict(self, new_x: ArrayLike, interval: str | None = None, level: float = 0.95) -> Array:
        """Predict y at new rows, whose columns are matched by name if they have names.

        A "confidence" or "prediction" `interval` gives three columns: prediction, lower, upper.
        """
        interval, quantile = _as_interval(interval, "interval"), self._t_quantile(level)
        centre, leverage = self._at_rows(new_x, interval is not None or not self.identified.all())
        if (undetermined := np.isinf(leverage)).any():
            message = (
                f"The data do not determine the prediction at {undetermined.sum()} of these rows "
                f"(first at row {undetermined.argmax()}), which break a dependence among the "
                "fitted columns. They get the prediction of X⁺y and no interval."
            )
            warnings.warn(message, RankWarning, stacklevel=2)
        if interval is None:
            return centre
        variance = np.where(undetermined, np.nan, leverage + (interval == "prediction"))
        margin = quantile * self.sigma * np.sqrt(variance)
        return np.column_stack([centre, centre - margin, centre + margin])

    def _at_rows(self, x: ArrayLike, with_leverage: bool) -> tuple[Vector, Vector]:
        """Predictions and leverages (or zeros), in working units so that offsets cost no digits."""
        rows = read_rows(x, self.names[self.intercept :], self._named)
        basis, units, K, theta = self._basis, self._basis.units, self._theta[:-1], self._theta[-1]
        dependent, (centre, leverage) = basis.targets[:-1], np.zeros((2, len(rows)))
        for run, X in Table([rows], None, self.intercept).working_blocks(units):
            share: Vector | float = 1.0
            if not self.intercept and units.shift.any():  # The constant may differ in new rows.
                share = X[:, units.constant] / units.level
                X += np.outer(1 - share, units.offset[:-1])
            B = X[:, basis.columns]
            centre[run] = np.ldexp(B @ theta, units.exponent[-1]) + share * units.shift[-1]
            if with_leverage:
                distance, gap = row_norms(B @ basis.F), X[:, dependent] - B @ K.T
                gap[np.abs(gap) <= np.outer(1 + distance, basis.relation_noise(K))] = 0.0
                centre[run] += np.ldexp(gap, units.exponent[dependent]) @ self.coef[dependent]
                leverage[run] = np.where(gap.any(axis=1), np.inf, distance**2)
        return centre, leverage

    def _t_quantile(self, level: float) -> float:
        return float(-special.stdtrit(self.df_residual, (1 - RULES["level"](level, "level")) / 2))

    def _rank_note(self) -> str:
        names = [repr(self.names[j]) for j in np.flatnonzero(~self.identified)]
        more = f" and {len(names) - MOST_NAMES} more" * (len(names) > MOST_NAMES)
        remedy = "Drop a column that is constant or that others add up to."
        if len(self.names) > len(self.residuals):
            remedy = "There are more coefficients than rows."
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
        r2 = "R²" if self.centred else "Uncentred R² (no intercept)"
        hidden = len(self.names) - MOST_ROWS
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
