"""Derivatives as formulas. `rules.py` holds the mathematics, and `derivative.py` the way in."""

from olsbook.symbolic.derivative import Derivative, Step, derive
from olsbook.symbolic.marking import Answer

__all__ = ["Answer", "Derivative", "Step", "derive"]
