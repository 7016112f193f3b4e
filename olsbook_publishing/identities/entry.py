"""What one line of the identity sheet holds."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum
from typing import Any


class Condition(Enum):
    """Something that an identity asks of one symbol, with its LaTeX."""

    SYMMETRIC = r"{0} = {0}^\top"
    NONZERO = r"{0} \ne 0"
    INVERTIBLE = r"\det {0} \ne 0"
    POSITIVE_DETERMINANT = r"\det {0} > 0"


@dataclass(frozen=True)
class Identity:
    """An expression and its derivative by x, or by M if it has no x, as LaTeX and as code.

    Both functions take the symbols by name. A symbol that stands for a function, such as u, is
    a callable, and its Jacobian is the callable Du.
    """

    expression: str
    denominator: str
    """The derivative in denominator layout: the gradient, or the Jacobian transposed."""
    numerator: str
    """The derivative in numerator layout: the Jacobian, or the gradient transposed."""
    function: Callable[..., Any]
    derivative: Callable[..., Any]
    """Returns the derivative in denominator layout."""
    _: KW_ONLY
    shapes: Mapping[str, str]
    """A letter for each dimension: "n" is a column, "mn" a matrix and "" a number.
    "n>m" is a function from n entries to m, and "m>" one from m entries to a number."""
    source: str
    """The label of the theorem or the solved exercise that derives it."""
    conditions: Mapping[str, Condition] = field(default_factory=dict)
    order: int = 1
    """1 for a first derivative and 2 for a Hessian."""

    @property
    def variable(self) -> str:
        """The symbol by which the expression is differentiated."""
        return "x" if "x" in self.shapes else "M"
