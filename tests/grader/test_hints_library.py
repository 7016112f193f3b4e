"""The general machinery behind the checks."""

import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from olsbook.classroom import checks


def hint(check, *arguments, **options):
    with pytest.raises(checks.CheckFailed) as failure:
        check(*arguments, **options)
    return str(failure.value)


def test_the_checks_load_nothing_heavier_than_numpy():
    code = "import sys, olsbook.classroom.checks; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"scipy", "pandas", "matplotlib", "nbgrader", "nbformat"}.isdisjoint(loaded)


@pytest.mark.parametrize("typed", ["AB1234", " ab1234\n", "ab 1234", "ab1234\xa0", "ａｂ1234"])
def test_an_id_forgives_case_and_spaces(typed):
    assert checks.generator(typed).rand() == checks.generator("ab1234").rand()


def test_the_stream_depends_on_the_id_and_the_topic_and_never_changes():
    pairs = [("a", "bc"), ("ab", "c"), ("a", "b"), ("b", "b")]
    assert len({checks.generator(*pair).rand() for pair in pairs}) == len(pairs)
    assert checks.generator(1234).rand() == checks.generator("1234").rand()
    assert checks.generator("ab1234", "tea").randint(10**6) == 989211


def test_an_empty_id_or_a_missing_data_set_says_what_to_do():
    assert "Type your ID" in hint(checks.generator, "  ")
    assert "Run the cell" in hint(checks.draw, "no such data", "ab1234")


def test_each_draw_is_a_fresh_copy():
    checks.dataset("three numbers")(lambda rng: rng.rand(3))
    checks.draw("three numbers", "ab1234")[:] = 0
    assert checks.draw("three numbers", "ab1234").all()


@given(st.integers(0, 2**32 - 1), st.integers(-12, 12))
def test_slips_are_named_at_any_scale(seed, power):
    right = np.random.default_rng(seed).uniform(1, 2, (3, 3)) * 10.0**power
    checks.compare(right * (1 + 1e-9), right)
    assert "wrong sign" in hint(checks.compare, -right, right)
    assert "too small by a factor of 2" in hint(checks.compare, right / 2, right)
    assert "transpose" in hint(checks.compare, right.T, right)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (["2.5", "7.25"], "real number"),
        ([[2.5], 7.25], "real number"),
        ([2.5 + 1j, 7.25], "real number"),
        ({"a": 2.5}, "real number"),
        (np.sum, "real number"),
        ([np.nan, 7.25], "NaN"),
        ([], "shape (0,)"),
        ([2, 7], "lost its fractions"),
        ([2.5001, 7.2501], "not close enough"),
        ([2.5, 14.5], "entry 1, which is too large by a factor of 2"),
        ([1, 2.5, 7.25], "counted twice"),
        ([9, 9], "not the right value"),
    ],
)
def test_any_wrong_answer_gets_a_hint_that_does_not_state_the_right_one(answer, words):
    assert words in hint(checks.compare, answer, [2.5, 7.25])


def test_a_hint_never_quotes_the_expected_value():
    assert "1234" not in hint(checks.compare, 99, 1234.5) + hint(checks.compare, [1, 2], 1234.5)


def test_a_large_entry_does_not_hide_a_wrong_small_one():
    assert "entry 0" in hint(checks.compare, [1.1, 1e6], [1, 1e6])


def test_an_error_is_reported_with_the_line_that_raised_it():
    def answer(x):
        return x[5]

    assert "IndexError at `return x[5]`" in hint(checks.Function(answer), [1, 2])


def test_a_name_that_is_missing_or_reused_is_explained():
    assert "`gradient` is not defined" in hint(checks.visible, lambda: eval("gradient"))
    assert "reused the name" in hint(checks.Function, 3.5)


def test_the_callers_arrays_and_profiler_survive_a_bad_answer():
    def answer(x):
        x[0] = 9
        raise ValueError

    x, profiler = np.zeros(2), sys.getprofile()
    hint(checks.Function(answer), x)
    assert not x.any()
    assert sys.getprofile() is profiler


def test_a_hidden_part_reveals_nothing(capsys):
    def part():
        print("secret input")
        warnings.warn("secret input", stacklevel=1)
        checks.require(False, "secret hint")

    assert "secret" not in hint(checks.hidden, part) + "".join(capsys.readouterr())


def test_a_fitter_from_another_library_is_a_shortcut():
    from sklearn.linear_model import LinearRegression

    def answer(x, y):
        return LinearRegression().fit(x, y).coef_

    assert "calls sklearn" in hint(checks.Function(answer), [[1], [2]], [3, 5])


def test_the_examples_in_the_reference_pass(capsys):
    page = (Path(__file__).parents[2] / "docs" / "checks.md").read_text("utf-8")
    variables = {"__name__": "__main__", "STUDENT_ID": "ab1234"}
    for block in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(block, variables)
    assert capsys.readouterr().out.count("The visible checks pass.") == 2
