"""Show a function's real source in a notebook, so that what is printed is what is tested."""

import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, repr=False)
class Source:
    """Python source that a notebook, the site and the PDF show as highlighted code."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return f"```python\n{self.text}\n```"


def show_source(*functions: Callable[..., Any]) -> Source:
    """The source of the functions, without the examples in their docstrings.

    >>> ob.show_source(ob.gradient)
    @checked
    def gradient(X: Matrix, y: Vector, theta: Vector) -> Vector:
        \"\"\"∇J(θ) = Xᵀ(Xθ − y), of shape (n,), for X of shape (m, n).\"\"\"
        return X.T @ (X @ theta - y)
    """
    sources = (textwrap.dedent(inspect.getsource(function)).strip() for function in functions)
    examples = re.compile(r'\s*>>> .*?(?=""")', flags=re.DOTALL)
    return Source("\n\n\n".join(examples.sub("", source) for source in sources))
