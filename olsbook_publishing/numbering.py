"""Pages between the numbered chapters count by a letter: Exercise L.1 in `linear-algebra`."""

from pathlib import PurePosixPath

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment


def letter(docname: str) -> str:
    """The first letter of a page's name."""
    return next(filter(str.isalpha, PurePosixPath(docname).name.upper()), "X")


def _count_by_letter(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Sphinx would count on from one unnumbered page to the next."""
    for docname, kinds in env.toc_fignumbers.items():
        if not env.toc_secnumbers.get(docname):
            for numbers in kinds.values():
                for count, name in enumerate(numbers, 1):
                    numbers[name] = (letter(docname), count)  # type: ignore[assignment]
    return []


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("env-get-updated", _count_by_letter, priority=900)
