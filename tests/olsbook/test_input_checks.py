"""The input checks that every public function shares."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import olsbook as ob
from olsbook import inputs
from olsbook.inputs.frames import as_frame, frame_arrays


@pytest.mark.parametrize(
    "value",
    [
        [True, False],
        [Fraction(1), Decimal(0)],
        np.array([[1], [0]], dtype=np.uint8),
        pd.Series([True, False], dtype="boolean"),
        pd.DataFrame({"a": [1, 0]}, dtype="Int8"),
        pd.Series([1, 0], dtype="Sparse[int]"),
        pd.Index([1, 0]),
    ],
)
def test_numbers_of_any_kind_become_float64(value):
    vector = inputs.as_vector(value)
    assert vector.dtype == np.float64 and vector.tolist() == [1, 0]


def test_numeric_arrays_are_not_copied():
    single, double = np.ones((3, 2), dtype=np.float32), np.ones((3, 2))
    assert inputs.as_numbers(single, "x") is single
    assert inputs.as_matrix(double) is double


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([[1, 2], [3, None]], "X at row 1, column 1 is missing"),
        (pd.Series([1, -np.inf], index=["p", "q"], name="h"), r"label q\), column 'h' is -inf"),
        (pd.Series([True, None], dtype="boolean"), "row 1.*missing"),
        (pd.array([1, None], dtype="Int64"), "row 1.*missing"),
        (np.ma.masked_equal([[1, 2], [3, 4]], 2), "row 0, column 1 is masked"),
        ([np.ma.masked_equal([1, 2], 2), np.ma.array([3, 4])], "row 0, column 1 is masked"),
        ([[1, 2], [3]], "rows of X differ in length"),
        (["1.5", "2"], "'1.5', which is text"),
        ([[1.5, "?"]], r"column 1 is '\?'"),
        ([1, 2 + 1j], "complex"),
        (np.array(["2020-01-01"], dtype="datetime64[ns]"), "date or time"),
        (pd.Series(pd.to_timedelta([1], unit="D")), "date or time"),
        (pd.Categorical([1, 2]), "category"),
        ([10**400], "float64 can hold"),
        ({"a": [1, 2]}, "dict.*DataFrame"),
        ((n for n in range(3)), "generator.*list"),
        (3.0, r"shape \(\)"),
    ],
)
def test_each_refusal_names_the_place_and_the_cause(value, message):
    with pytest.raises(ValueError, match=message):
        inputs.as_matrix(value)


def test_a_problem_needs_paired_rows_and_a_column():
    with pytest.raises(ValueError, match="same number of rows"):
        ob.solve_qr([1, 2], [1, 2, 3])
    with pytest.raises(ValueError, match="indexes"):
        ob.solve_qr(pd.Series([1, 2]), pd.Series([1, 2], index=[1, 0]))
    with pytest.raises(ValueError, match="at least one column"):
        ob.solve_svd(np.empty((2, 0)), [1, 2])


def test_one_coefficient_too_many_suggests_the_design_matrix():
    with pytest.raises(ValueError, match="design_matrix"):
        ob.loss(np.arange(5.0), np.arange(5.0), [1, 2])


@pytest.mark.parametrize("value", [0, -1, np.nan, np.inf, "1", None])
def test_a_rate_is_a_positive_number(value):
    with pytest.raises(ValueError, match="rate must be a finite number above zero"):
        ob.plain_descent([1], [1], value, 1)


@pytest.mark.parametrize("value", [0, 2.0, True, "3"])
def test_a_count_is_a_whole_number(value):
    with pytest.raises(ValueError, match="m must be a whole number, 1 or more"):
        ob.datasets.line(value)


def test_indicators_beside_floats_are_not_boxed_one_by_one():
    frame = pd.get_dummies(pd.DataFrame({"a": [0.5, 2], "b": ["p", "q"]}))
    assert [part.dtype.kind for part in frame_arrays(as_frame(frame))] == list("fbb")
    assert inputs.as_matrix(frame).tolist() == [[0.5, 1, 0], [2, 0, 1]]


def test_a_momentum_step_takes_numbers_or_vectors_of_one_length():
    assert ob.momentum_step(1, 0, -2, 0.25, 0.5) == 2
    assert ob.momentum_step([1, 3], [0, 3], [[-2], [4]], 0.25, 0.5).tolist() == [2, 2]
    with pytest.raises(ValueError, match=r"theta has shape \(2,\) and g has shape \(1,\)"):
        ob.momentum_step([1, 3], [0, 3], [-2], 0.25, 0.5)
