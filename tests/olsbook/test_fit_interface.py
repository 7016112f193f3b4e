"""What `fit` accepts and refuses, what it keeps, and how it predicts and displays."""

import dataclasses
import pickle
import tracemalloc
import weakref

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from olsbook.regression import fit

x, y = np.arange(1, 6), np.array([2, 4, 5, 4, 5])
FRAME = pd.DataFrame({"a": x, "b": [1.0, 0, 4, 2, 2]})
LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "strided": lambda data: np.repeat(data, 2, axis=1)[:, ::2],
    "float32": lambda data: data.astype(np.float32),
    "int64": lambda data: data.astype(np.int64),
    "DataFrame": pd.DataFrame,
    "float32 DataFrame": lambda data: pd.DataFrame(data.astype(np.float32)),
    "mixed DataFrame": lambda data: pd.DataFrame(data).astype({1: "int32", 2: "float32"}),
    "nullable DataFrame": lambda data: pd.DataFrame(data).convert_dtypes(),
    "separate columns": lambda data: pd.DataFrame(dict(enumerate(data.T.copy())), copy=False),
}


@pytest.mark.parametrize(
    "data",
    [
        (x.tolist(), tuple(y)),
        (range(1, 6), y[:, None]),
        (pd.Series(x), pd.DataFrame(y)),
        (pd.DataFrame(x, dtype="Int64"), pd.Series(y, dtype=object)),
        (np.ma.array(x, mask=False), y.astype(np.uint8)),
        (x.astype(np.longdouble), y.astype(">f8")),
    ],
)
def test_base_fit_in_every_container(data):
    model = fit(*data)
    assert_allclose(model.coef, [2.2, 0.6], rtol=1e-15)
    assert_allclose(model.stderr, [0.938083151964686, 0.282842712474619], rtol=1e-14)
    assert_allclose([model.r2, model.residuals @ model.residuals], [0.6, 2.4], rtol=1e-14)
    assert model.residuals.shape == model.fitted.shape == (5,)
    assert model.residuals.dtype == model.fitted.dtype == np.float64


@pytest.mark.parametrize(
    ("column", "coef"),
    [
        ((20000 * x).astype(np.int32), [2.2, 3e-5]),
        (2_000_000_000 * x, [2.2, 3e-10]),
        ((x + 10000).astype(np.float32), [-5997.8, 0.6]),
        (1_700_000_000 + 60 * x, [-16999997.8, 0.01]),
        (1e15 + x, [2.2 - 6e14, 0.6]),
        *((scale * x, [2.2, 0.6 / scale]) for scale in (1e15, 1e-9, 1e300, -1e-300)),
    ],
)
def test_types_offsets_and_units(column, coef):
    model = fit(column, y)
    assert model.rank == 2
    assert_allclose(model.coef, coef, rtol=1e-14)
    assert_allclose(abs(model.tvalues[1]), 0.6 / 0.282842712474619, rtol=1e-14)


def test_no_intercept():
    model = fit(x, y, intercept=False)
    assert_allclose(
        [*model.coef, *model.stderr, model.r2], [1.2, 0.1758098145983065, 0.920930232558]
    )
    assert "Uncentred" in repr(model) and "Uncentred" in model._repr_html_()


def test_intercept_alone():
    model = fit(np.empty((5, 0)), y)
    assert_allclose([*model.coef, *model.stderr, model.r2], [4, y.std(ddof=1) / 5**0.5, 0])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((FRAME.replace(4.0, np.nan), y), "x at row 2, column 'b' is missing.*dropna"),
        ((x, [1, 2, np.inf, 4, 5]), "y at row 2, column 0 is inf"),
        ((pd.Series([1, pd.NA, 3, 4, 5], dtype="Int64"), y), "row 1.*missing"),
        ((np.ma.masked_equal(x, 4), y), "row 3.*masked"),
        ((FRAME.assign(b=["1", "?", "3", "4", "5"]), y), r"column 'b' is '\?'.*na_values"),
        ((FRAME.assign(b="3,5"), y), "column 'b' is '3,5'.*decimal"),
        ((FRAME.astype({"b": "category"}), y), "column 'b'.*get_dummies"),
        ((FRAME.assign(b=pd.Timestamp("2020-01-02")), y), "column 'b' is a date"),
        ((x * 1j, y), "complex"),
        ((pd.Series(x), pd.Series(y)[::-1]), "indexes of x and y differ"),
        (([], []), r"shape \(0,\)"),
        ((x, y[:4]), r"\(5,\).*\(4,\)"),
        ((np.ones((5, 2, 2)), y), r"\(5, 2, 2\)"),
        ((x, FRAME), r"y has shape \(5, 2\)"),
        ((np.empty((5, 0)), y, False), "nothing to fit"),
        ((x, y, "no"), "True or False"),
        ((1e-200 * x, 1e200 * y), r"'x' is about 1e\+400"),
        ((1e200 * x, 1e-200 * y), "'x' is about 1e-400"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        fit(*arguments)


@pytest.mark.parametrize("row", [0, 77_777])
@pytest.mark.parametrize("bad", [np.nan, np.inf, pd.NA])
def test_one_bad_entry_in_large_data_is_found(bad, row):
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(100_000, 4)), columns=list("abcy"))
    if bad is pd.NA:
        data = data.astype({"b": "Float64"})
    data.loc[row, "b"] = bad
    with pytest.raises(ValueError, match=f"x at row {row}, column 'b'"):
        fit(data[["a", "b", "c"]], data["y"])
    with pytest.raises(ValueError, match=f"y at row {row}, column 'b'"):
        fit(data[["a", "c"]], data["b"])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(100_000, 10), (8_000, 125)])
def test_large_data_in_any_layout_is_not_copied(layout, shape):
    rng = np.random.default_rng(0)
    values = rng.integers(-999, 999, shape).astype(float)
    data, target = LAYOUTS[layout](values), values.sum(axis=1) + rng.normal(size=shape[0])
    tracemalloc.start()
    model = fit(data, target)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak - kept < values.nbytes / 3
    assert kept < 2 * target.nbytes + values.nbytes / 10
    reference = np.linalg.lstsq(np.column_stack([np.ones(shape[0]), values]), target)[0]
    assert_allclose(model.coef, reference, atol=1e-10)
    assert_allclose(model.fitted, model.predict(data), atol=1e-9)


@pytest.mark.parametrize("m", [20, 100_000])
def test_inputs_and_numpy_settings_are_left_alone_and_not_kept(m):
    data = np.random.default_rng(0).normal(size=(m, 3))
    data.flags.writeable = False
    settings, watcher = (np.geterr(), np.getbufsize()), weakref.ref(data)
    model = fit(data[:, :2], data[:, 2])
    del data
    assert watcher() is None and model.rank == 3
    assert settings == (np.geterr(), np.getbufsize())


def test_result_is_frozen_and_can_be_pickled():
    model = fit(FRAME, y)
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.rank = 0
    with pytest.raises(ValueError, match="read-only"):
        model.coef[0] = 0
    copy = pickle.loads(pickle.dumps(model))
    assert repr(copy) == repr(model)
    assert_array_equal(copy.predict(FRAME, "prediction"), model.predict(FRAME, "prediction"))


@pytest.mark.parametrize(
    "row", [6, [6], [[6]], pd.Series([6]), pd.Series({"a": 6}, name=3), pd.DataFrame({"a": [6]})]
)
def test_predict_one_row_of_one_column(row):
    assert fit(FRAME["a"], y).predict(row).tolist() == [pytest.approx(5.8)]


def test_predict_matches_columns_by_name():
    model = fit(FRAME, y)
    shuffled = FRAME.assign(note="text")[["note", "b", "a"]]
    assert_allclose(model.predict(shuffled), model.fitted)
    assert_allclose(model.predict(shuffled.iloc[2]), model.fitted[2:3])
    assert_allclose(model.predict([3, 4]), model.fitted[2:3])
    assert model.predict(FRAME[:0], "confidence").shape == (0, 3)


def test_names_that_are_not_strings_or_not_distinct():
    numbered = FRAME.set_axis([1, ("t", 0)], axis=1)
    model = fit(numbered, y)
    assert model.names == ("intercept", "1", "('t', 0)")
    assert_allclose(model.predict(numbered.iloc[:, ::-1]), model.fitted)
    with pytest.raises(ValueError, match="unique column names(.|\n)*'a' 2 times"):
        fit(FRAME.set_axis(["a", "a"], axis=1), y)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((FRAME.rename(columns={"b": "c"}),), r"lacks the columns \['b'\]"),
        (([1, 2, 3],), r"shape \(3,\).*\(rows, 2\)"),
        (([1, np.nan],), "row 0, column 1 is missing"),
        ((FRAME.replace(4.0, np.inf),), "row 2, column 'b' is inf"),
        ((FRAME, "both"), "interval must be"),
        ((FRAME, "confidence", 95), "between 0 and 1"),
    ],
)
def test_predict_refuses_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        fit(FRAME, y).predict(*arguments)


def test_table_shows_names_as_text():
    model = fit(pd.Series(x, name="<b>x</b>"), y)
    row = ["<b>x</b>", "0.6", "0.2828", "2.121", "0.124", "-0.300132", "1.50013"]
    assert repr(model).splitlines()[3].split() == row
    html = model._repr_html_()
    assert "&lt;b&gt;x&lt;/b&gt;" in html and "<b>" not in html
    assert all(f">{number}</td>" in html for number in row[1:])
    assert html.count("color") == html.count("color:inherit") and "background" not in html


@pytest.mark.parametrize("columns", [0, 1, 3, 40])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_large_frames_with_any_number_of_separate_columns(columns, offset):
    rng = np.random.default_rng(columns)
    data = rng.normal(size=(300_000 // max(columns, 1), columns))
    target = data @ np.arange(1, columns + 1) + rng.normal(5, 1, len(data))
    frame = pd.DataFrame(dict(enumerate(data.T + offset)), index=range(len(data)), copy=False)
    X = np.column_stack([np.ones(len(data)), frame.to_numpy() - offset])
    np.testing.assert_allclose(
        fit(frame, target).fitted, X @ np.linalg.lstsq(X, target)[0], atol=1e-9
    )
