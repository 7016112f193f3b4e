"""`fit`: least squares that chooses its own method, with standard errors and intervals."""

from olsbook.regression.fitting import fit
from olsbook.regression.result import Fit, RankWarning

__all__ = ["Fit", "RankWarning", "fit"]
