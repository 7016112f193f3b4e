"""The identity sheet: its code, its printed formulas and its links."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from printed_formulas import evaluate, on_paper, squeezed

import olsbook as ob
from olsbook_publishing.identities import GROUPS, Condition
from olsbook_publishing.identity_sheet import TABLE, row

BOOK = Path(__file__).parents[2] / "book"
ENTRIES = [entry for group in GROUPS.values() for entry in group]
every_entry = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.expression)
UNEQUAL = {"m": 4, "n": 3, "p": 2}


def smooth_function(rng, inputs, outputs=None):
    """A function that is not linear, and its derivative."""
    M = rng.normal(0.2, 0.5, (outputs or 3, inputs))
    if outputs:
        return lambda x: np.sin(M @ x), lambda x: np.cos(M @ x)[:, None] * M
    return lambda x: np.sum(np.sin(M @ x)), lambda x: np.cos(M @ x) @ M


def meeting(condition, value):
    """A value that meets the condition with room to spare, and is otherwise no more special."""
    if condition is Condition.SYMMETRIC:
        return value + value.T
    if condition is Condition.NONZERO:
        return value + 0.1 * np.sign(value)
    U, s, Vt = np.linalg.svd(value)
    value = U * (s + 1) @ Vt
    if condition is Condition.POSITIVE_DETERMINANT:
        value[0] *= np.sign(np.linalg.det(value))
    return value


def awkward_symbols(entry, sizes, seed):
    """Uncentred values with no pattern, and apart from them the derivatives of the functions."""
    rng, symbols, derivatives = np.random.default_rng(seed), {}, {}
    for name, shape in entry.shapes.items():
        dimensions = [sizes[letter] for letter in shape.replace(">", "")]
        if ">" in shape:
            symbols[name], derivatives["D" + name] = smooth_function(rng, *dimensions)
        else:
            symbols[name] = rng.normal(1, 2, dimensions)
    for name, condition in entry.conditions.items():
        symbols[name] = meeting(condition, symbols[name])
    return symbols, derivatives


def measured_derivative(entry, symbols):
    """The derivative in denominator layout, from values of the function alone."""

    def f(at):
        return entry.function(**symbols | {entry.variable: at})

    at = symbols[entry.variable]
    if entry.order == 2:  # a long step, since central differences are exact on a quadratic
        return ob.numerical_jacobian(lambda x: ob.central_difference(f, x, h=1), at)
    return ob.numerical_jacobian(f, at).T if np.ndim(f(at)) else ob.central_difference(f, at, 1e-5)


def agree(found, expected):
    found, expected = on_paper(found), on_paper(expected)
    slack = 1e-6 * max(abs(expected).max(), 1)
    return found.shape == expected.shape and abs(found - expected).max() <= slack


def wrong_parts(entry, sizes, seed):
    """The names of the entry's parts that disagree with its function."""
    symbols, derivatives = awkward_symbols(entry, sizes, seed)
    known, measured = symbols | derivatives, on_paper(measured_derivative(entry, symbols))
    pairs = {
        "derivative": (entry.derivative(**known), measured),
        "expression": (evaluate(entry.expression, known), entry.function(**symbols)),
        "denominator": (evaluate(entry.denominator, known), measured),
        "numerator": (evaluate(entry.numerator, known), measured.T),
    }
    return [name for name, pair in pairs.items() if not agree(*pair)]


@every_entry
@settings(max_examples=12)
@given(st.fixed_dictionaries(dict.fromkeys("mnp", st.integers(1, 4))), st.integers(0, 2**32))
@example(UNEQUAL, 0)
def test_code_and_printed_formulas_match_numerical_derivatives(entry, sizes, seed):
    assert wrong_parts(entry, sizes, seed) == []


@every_entry
@pytest.mark.parametrize("part", ["expression", "denominator", "numerator"])
def test_a_misprint_would_be_caught(entry, part):
    """Drop each transpose and each 2 in turn, and flip each sign."""
    printed = getattr(entry, part)
    misprints = [f"3({printed})"] + [
        printed[: found.start()] + slip + printed[found.end() :]
        for pattern, slip in [(r"\^\\top", " "), (r"\^2|2(?!\})", ""), (" - ", "+"), (r"\+", "-")]
        for found in re.finditer(pattern, printed)
    ]
    for misprint in misprints:
        try:
            assert wrong_parts(replace(entry, **{part: misprint}), UNEQUAL, 0) == [part], misprint
        except ValueError as error:
            assert re.search("shape|mismatch|size", str(error)), misprint


@pytest.mark.parametrize(
    "entry", [e for e in ENTRIES if Condition.SYMMETRIC in e.conditions.values()]
)
def test_symmetry_is_asked_for_only_where_it_is_needed(entry):
    assert "denominator" in wrong_parts(replace(entry, conditions={}), UNEQUAL, 0)


def chapter_text(name):
    cells = json.loads((BOOK / name).read_text("utf-8"))["cells"]
    return "".join("".join(c["source"]) + "\n" for c in cells if c["cell_type"] == "markdown")


def derivation(label):
    """The text of a theorem and its proof, or of an exercise and its solution."""
    text = chapter_text("03-identities.ipynb")
    follower = r"\{prf:proof\}" if label.startswith("thm-") else rf"\{{solution\}} {label}"
    body = r"(?:(?!:::).*\n)*"
    found = re.search(rf":label: {label}\n({body}):::\s+:::{follower}\n({body}):::", text)
    assert found, f"No proved theorem or solved exercise has the label {label}"
    return found[1] + found[2]


@every_entry
def test_the_link_leads_to_a_derivation_of_this_formula(entry):
    text = squeezed(derivation(entry.source))
    assert squeezed(entry.expression) in text
    assert squeezed(entry.denominator) in text


def test_the_page_prints_every_group_once():
    page = (BOOK / "identity-sheet.md").read_text("utf-8")
    assert [name for _, name in TABLE.findall(page)] == list(GROUPS)
    assert len({(e.expression, e.denominator) for e in ENTRIES}) == len(ENTRIES) >= 25
    assert all(len({entry.order for entry in group}) == 1 for group in GROUPS.values())


def test_a_row_prints_both_layouts_and_the_shapes_and_conditions_that_are_tested():
    entry = replace(
        ENTRIES[0],
        shapes={"x": "n", "a": "n", "A": "mn", "alpha": "", "u": "n>m", "f": "m>"},
        conditions={"x": Condition.NONZERO},
    )
    cells = row(entry)
    assert [re.findall(r"\$\{\\displaystyle (.*?)\}\$", cell) for cell in cells] == [
        [entry.expression, r"x \ne 0"],
        [entry.denominator],
        [entry.numerator],
        [
            r"x, a \in \mathbb{R}^{n}",
            r"A \in \mathbb{R}^{m \times n}",
            r"\alpha \in \mathbb{R}",
            r"u\colon \mathbb{R}^{n} \to \mathbb{R}^{m}",
            r"f\colon \mathbb{R}^{m} \to \mathbb{R}",
        ],
    ]
    assert cells[-1].endswith(f"{{prf:ref}}`{entry.source}`")
