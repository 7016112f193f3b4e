"""Turn a missing optional library into the command that installs it."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Wrap the imports of the libraries that `extra` provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] in ("", "olsbook"):
            raise
        raise ModuleNotFoundError(
            f"This part of olsbook needs {error.name}, which comes with the '{extra}' extra. "
            f'In a clone of olsbook, run: pip install ".[{extra}]" '
            f'(or pip install "olsbook[{extra}] @ URL", with the URL of the wheel or repository).',
            name=error.name,
        ) from error
