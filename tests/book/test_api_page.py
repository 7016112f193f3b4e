"""The API page says what the package does: its names, signatures, attributes and examples."""

import doctest
import inspect
import re
from operator import attrgetter
from pathlib import Path

import numpy as np
import pytest

import olsbook as ob

PAGE = (Path(__file__).parents[2] / "book" / "api.md").read_text("utf-8")
ENTRY = re.compile(r"^(#{3,4}) `(.*?)`\n(.*?)(?=^#|\Z)", re.MULTILINE | re.DOTALL)
FIGURES = {name: getattr(ob.figures, name) for name in ob.figures.__all__}
ENTRIES = {name: text for level, name, text in ENTRY.findall(PAGE) if level == "###"}
METHODS = {name: text for level, name, text in ENTRY.findall(PAGE) if level == "####"}


def lookup(name):
    in_figures = name[0].isupper() and name.partition(".")[0] in FIGURES
    return attrgetter("figures." * in_figures + name)(ob)


def listed(text, heading):
    """The names in the list under a heading."""
    items = text.partition(f"**{heading}**\n\n")[2].partition("\n\n")[0]
    return set(re.findall(r"\w+", " ".join(re.findall(r"^- `(.*?)`", items, re.MULTILINE))))


def parameters(value):
    return [p for p in inspect.signature(value).parameters.values() if p.name != "self"]


def test_it_lists_every_public_name_and_no_other():
    data = [name for name, value in vars(ob.datasets).items() if inspect.isfunction(value)]
    data = [name for name in data if inspect.getmodule(lookup(f"datasets.{name}")) is ob.datasets]
    names = {*ob.__all__, *(f"figures.{name}" for name in FIGURES)}
    names |= {f"datasets.{name}" for name in data if not name.startswith("_")}
    assert names ^ ENTRIES.keys() == {"Array", "Matrix", "Vector", "datasets", "figures.COLORS"}


@pytest.mark.parametrize("name", ENTRIES | METHODS)
def test_an_entry_agrees_with_the_code(name):
    value, text = lookup(name), (ENTRIES | METHODS)[name]
    assert value.__doc__, "help() would say nothing"
    signature = re.search(r"```python\n[\w.]+(.*)\n```", text)
    if inspect.isfunction(value) or signature:
        plain = [p.replace(annotation=p.empty) for p in parameters(value)]
        assert signature[1] == str(inspect.Signature(plain)).replace("'", '"')
    if signature and name in ENTRIES:
        assert listed(text, "Parameters") == {p.name for p in parameters(value)}
        assert inspect.isclass(value) or "**Returns**" in text
    assigned = re.findall(r"self\.(\w+)", inspect.getsource(value))
    assert listed(text, "Attributes") <= {*dir(value), *inspect.get_annotations(value), *assigned}
    if inspect.isclass(value) and not signature:  # a result
        fields = {field for field in inspect.get_annotations(value) if not field.startswith("_")}
        assert name.startswith("figures.") or fields <= listed(text, "Attributes")


@pytest.mark.parametrize("name", [*ENTRIES, *(n for n in METHODS if ">>>" in METHODS[n])])
def test_the_example_prints_what_the_page_shows(name):
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", (ENTRIES | METHODS)[name], re.DOTALL))
    names = {"np": np, "ob": ob} | FIGURES
    test = doctest.DocTestParser().get_doctest(session, names, name, "api.md", 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert result.attempted and not result.failed
