"""The entries of the API page, as plain Markdown, from `__all__` and the NumPy-style docstrings."""

import inspect
import re
from collections.abc import Iterator
from functools import cache, cached_property
from types import ModuleType
from typing import Any

from docutils import nodes
from numpydoc.docscrape import NumpyDocString
from sphinx.application import Sphinx
from sphinx.pycode import ModuleAnalyzer

import olsbook
import olsbook.datasets
import olsbook.figures

MARKER = "<!-- `python -m olsbook_publishing.reference` writes the rest from the docstrings. -->"
# A name goes under the heading of its module, or else of the package around that.
HEADINGS = {
    "olsbook.model": "The model",
    "olsbook.regression": "Regression",
    "olsbook.solvers": "Textbook solvers",
    "olsbook.descent": "Gradient descent",
    "olsbook.symbolic": "Symbolic derivatives",
    "olsbook.calculus": "Numerical derivatives",
    **dict.fromkeys(
        ["olsbook.weighted", "olsbook.ridge", "olsbook.nonlinear"], "Weights, ridge and curves"
    ),
    "olsbook.datasets": "Data",
    "olsbook.figures": "Figures",
    **dict.fromkeys(["olsbook.figures.marks", "olsbook.figures.shapes"], "Marks"),
    "olsbook": "Other tools",
}
LISTS = ["Parameters", "Other Parameters", "Attributes", "Returns", "Yields", "Raises", "Warns"]


def _defined(module: ModuleType) -> list[str]:
    names = [n for n, value in vars(module).items() if inspect.getmodule(value) is module]
    return [name for name in names if not name.startswith("_")]


@cache
def public() -> dict[str, Any]:
    """Each public function and class by its full name, in the order of the source."""
    found = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in (olsbook, olsbook.datasets, olsbook.figures)
        for name in getattr(module, "__all__", None) or _defined(module)
    }
    ours = {n: v for n, v in found.items() if inspect.isfunction(v) or inspect.isclass(v)}
    ours = {n: v for n, v in ours.items() if v.__module__.startswith("olsbook")}
    return dict(sorted(ours.items(), key=lambda item: _place(item[1])))


def _home(value: Any) -> str:
    return max(
        (home for home in HEADINGS if f"{value.__module__}.".startswith(f"{home}.")), key=len
    )


def _place(value: Any) -> tuple[int, bool, str, int]:
    """Functions come before the classes of their results."""
    heading = list(HEADINGS).index(_home(value))
    return heading, inspect.isclass(value), value.__module__, inspect.getsourcelines(value)[1]


def _prose(lines: list[str]) -> str:
    """Escape what Markdown would take for markup, outside backticks and indented code."""
    parts = re.split(r"(`+[^`]*`+|^ {4}.*)", "\n".join(lines), flags=re.MULTILINE)
    parts[::2] = [re.sub(r"[*$<\\]", r"\\\g<0>", part) for part in parts[::2]]
    return "".join(parts).strip()


def _signature(name: str, value: Any) -> str:
    given = [p for p in inspect.signature(value).parameters.values() if p.name != "self"]
    plain = [p.replace(annotation=p.empty) for p in given if not p.name.startswith("_")]
    text = str(inspect.Signature(plain)).replace("'", '"')
    return name + re.sub(r"<function (\S+) at \w+>", r"\1", text)  # a default's address would vary


def _item(name: str, kind: str, lines: list[str]) -> str:
    kind = _prose([kind])
    head = f"`{name}` · *{kind}*" if name and kind else f"`{name}`" if name else f"*{kind}*"
    return f"- {head}" + (f": {' '.join(_prose(lines).split())}" if lines else "")


def _example(lines: list[str]) -> str:
    paragraphs = re.sub(r" *# doctest:.*", "", "\n".join(lines)).strip().split("\n\n")
    return "\n\n".join(f"```pycon\n{p}\n```" if ">>>" in p else _prose([p]) for p in paragraphs)


def _body(text: str) -> Iterator[str]:
    """A docstring's paragraphs."""
    text, _, bare = text.partition("\n>>> ") if "Examples\n---" not in text else (text, "", "")
    doc = NumpyDocString(text)
    yield _prose([*doc["Summary"], "", *doc["Extended Summary"]])
    for section in filter(doc.get, LISTS):
        yield f"**{section}**"
        yield "\n".join(_item(*parameter) for parameter in doc[section])
    yield _prose(doc["Notes"])
    yield _example([f">>> {bare}"] if bare else doc["Examples"])


def _members(kind: type) -> Iterator[str]:
    """A class's documented attributes as a list, and then its methods."""
    described = ModuleAnalyzer.for_module(kind.__module__).find_attr_docs()
    fields = {name: lines for (owner, name), lines in described.items() if owner == kind.__name__}
    members = {n: v for n, v in vars(kind).items() if n == "__call__" or not n.startswith("_")}
    for name, member in members.items():
        if isinstance(member, property | cached_property) and member.__doc__:
            fields[name] = inspect.cleandoc(member.__doc__).split("\n\n")[0].splitlines()
    if fields := {name: lines for name, lines in fields.items() if not name.startswith("_")}:
        yield "**Also**" if NumpyDocString(kind.__doc__ or "")["Attributes"] else "**Attributes**"
        yield "\n".join(_item(name, "", lines) for name, lines in fields.items())
    for name, member in members.items():
        if inspect.isfunction(member) and member.__doc__:
            yield f"#### `{kind.__name__}.{name}`"
            yield f"```python\n{_signature(name, member)}\n```"
            yield from _body(inspect.cleandoc(member.__doc__))


def entry(name: str, value: Any) -> Iterator[str]:
    """The paragraphs on one name. A class has a signature only if it documents parameters."""
    text = inspect.getdoc(value) or ""
    yield f"### `{name.removeprefix('olsbook.')}`"
    if inspect.isfunction(value) or NumpyDocString(text)["Parameters"]:
        yield f"```python\n{_signature(name.replace('olsbook', 'ob', 1), value)}\n```"
    yield from _body(text)
    if inspect.isclass(value):
        yield from _members(value)


def rewritten(page: str) -> str:
    """The page, with everything after the marker written afresh."""
    paragraphs = [page.partition(MARKER)[0] + MARKER]
    for name, value in public().items():
        if (heading := f"## {HEADINGS[_home(value)]}") not in paragraphs:
            paragraphs.append(heading)
        paragraphs += filter(None, entry(name, value))
    return "\n\n".join(paragraphs) + "\n"


def _refresh(app: Sphinx, docname: str, source: list[str]) -> None:
    """The site describes the package that built it, whatever the file holds."""
    if MARKER in source[0]:
        source[0] = rewritten(source[0])


def _dotted_anchors(app: Sphinx, doctree: nodes.document) -> None:
    """An entry's address ends as in any Sphinx site: `#olsbook.fit`."""
    if not any(MARKER in comment.astext() for comment in doctree.findall(nodes.raw)):
        return
    for section in doctree.findall(nodes.section):
        if f"olsbook.{section[0].astext()}" in public():
            section["ids"].append(f"olsbook.{section[0].astext()}")
            section["classes"].append("ols-entry")


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("source-read", _refresh)
    app.connect("doctree-read", _dotted_anchors)
