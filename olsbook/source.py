"""Show a function's real source in a notebook, so that what is printed is what is tested."""

import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_NOT_SHOWN = re.compile(r'\A@.*?^(?=def |class )|\s*^ *(>>> |\w+\n *---).*?(?=""")', re.S | re.M)


@dataclass(frozen=True, repr=False)
class Source:
    """Python source that a notebook, the site and the PDF show as highlighted code."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return f"```python\n{self.text}\n```"


def show_source(*functions: Callable[..., Any]) -> Source:
    """The functions' source, without their decorators or the sections of their docstrings."""
    sources = (textwrap.dedent(inspect.getsource(function)).strip() for function in functions)
    return Source("\n\n\n".join(_NOT_SHOWN.sub("", source) for source in sources))
