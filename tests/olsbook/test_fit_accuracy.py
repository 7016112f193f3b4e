"""`fit` against NIST's certified values, exact arithmetic, QR and statsmodels."""

from fractions import Fraction

import nist_problems
import numpy as np
import pytest
import statsmodels.api as sm
from exact_arithmetic import design, digits, exact_fit
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import solve_triangular

from olsbook.regression import doubled, fit
from olsbook.regression.reading import read_table
from olsbook.regression.solving import LARGE_CELLS, solve

seeds = st.integers(0, 2**32)


def generate(seed, m, k, condition=1.0, offset=0.0, noise=1.0, units=0):
    """Columns of the given condition number and offset, in units of up to 10 to the ±`units`."""
    rng = np.random.default_rng(seed)
    rotation, _ = np.linalg.qr(rng.normal(size=(k, k)))
    x = rng.normal(size=(m, k)) * np.geomspace(1, 1 / condition, k) @ rotation
    x += offset * rng.uniform(0.5, 1, k) * rng.choice([-1, 1], k)
    y = x @ rng.normal(size=k) + 1 + noise * rng.normal(size=m)
    return x * 10 ** rng.uniform(-units, units, k), y * 10 ** rng.uniform(-units, units)


def qr_coefficients(x, y):
    Q, R = np.linalg.qr(design(x))
    return solve_triangular(R, Q.T @ y)


def route(x, y):
    return "gram" if solve(read_table(x, y, True)).fast else "qr"


@pytest.fixture(scope="module")
def nist():
    if not nist_problems.FOLDER.is_dir():
        pytest.skip("NIST's files are not in ../shared/nist")
    return {name: nist_problems.measure(name) for name in nist_problems.NAMES}


@pytest.mark.parametrize("name", nist_problems.NAMES)
def test_nist_set_reaches_the_limit(nist, name):
    assert nist[name]["Coefficients"] >= nist[name]["Limit"] - 0.3
    assert min(nist[name]["Standard errors"], nist[name]["R²"]) >= (7 if name == "Filip" else 12)


def test_nist_mean(nist):
    assert np.mean([result["Coefficients"] for result in nist.values()]) >= 13.5


@given(seeds, st.integers(1, 6), st.integers(0, 12), st.floats(0, 1), st.integers(-16, 6))
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("units", [0, 100])
def test_classroom_problems_match_exact_arithmetic(units, intercept, seed, k, hard, share, noise):
    """`hard` digits of difficulty are shared between collinearity and offset."""
    condition, offset = 10 ** (hard * share), 10 ** (hard * (1 - share))
    x, y = generate(seed, 40, k, condition, offset, 10.0**noise, units)
    model, exact = fit(x, y, intercept), exact_fit(x, y, intercept)
    assert digits(model.coef, exact.coef) >= 14.5
    assert digits(model.stderr, exact.stderr) >= 12.5
    assert digits(model.r2, exact.r2) >= 13


def test_a_huge_residual_orthogonal_to_a_polynomial_leaves_its_coefficients_alone():
    t = np.arange(30.0)
    x, residual = t[:, None] ** np.arange(1, 8), np.zeros(30)
    residual[10:19] = 1e9 * np.array([1, -8, 28, -56, 70, -56, 28, -8, 1])  # An eighth difference.
    model = fit(x, 1 + x.sum(axis=1) + residual)
    assert digits(model.coef, np.ones(8)) >= 14
    assert_allclose(model.residuals, residual, atol=1e-12)


EDGE = LARGE_CELLS // 5  # Rows at which three columns, the ones and y become large.


@pytest.mark.parametrize(
    ("expected", "m", "options"),
    [
        ("qr", EDGE - 1, {}),
        ("gram", EDGE, {}),
        ("qr", EDGE - 1, {"condition": 1e10}),
        ("qr", EDGE, {"condition": 1e10}),
        ("qr", EDGE, {"condition": 1e11, "noise": 1e-12}),
        ("gram", EDGE, {"offset": 2, "noise": 0.1}),
        ("gram", EDGE, {"offset": 12, "noise": 0.1}),
        ("gram", EDGE, {"offset": 1e12, "noise": 0.1}),
        ("gram", EDGE, {"condition": 6, "noise": 10}),
        ("gram", EDGE, {"condition": 12, "noise": 10}),
        ("gram", EDGE, {"condition": 400, "noise": 10}),
        ("gram", EDGE, {"condition": 400, "noise": 1e-4}),
        ("qr", EDGE, {"condition": 700, "noise": 10}),
        ("gram", EDGE, {"units": 60}),
    ],
)
def test_as_accurate_as_qr_on_both_sides_of_each_threshold(expected, m, options):
    x, y = generate(3, m, 3, **options)
    assert route(x, y) == expected
    model, exact = fit(x, y), exact_fit(x, y)
    assert digits(model.coef, exact.coef) >= min(digits(qr_coefficients(x, y), exact.coef), 14)
    if expected != "qr":
        assert digits(model.stderr, exact.stderr) >= 10


@pytest.mark.parametrize("m", [50, EDGE])
@pytest.mark.parametrize("powers", [(700, 700), (-700, -700), (-700, 0), (0, 700), (330, 0)])
def test_scales_whose_squares_overflow_change_only_the_units(m, powers):
    x, y = generate(1, m, 3)
    plain, scaled = fit(x, y), fit(np.ldexp(x, powers[0]), np.ldexp(y, powers[1]))
    change = powers[1] - np.array([0, *[powers[0]] * 3])
    assert_allclose(scaled.coef, np.ldexp(plain.coef, change), rtol=1e-13)
    assert_allclose(scaled.stderr, np.ldexp(plain.stderr, change), rtol=1e-13)
    assert_allclose([*scaled.tvalues, scaled.r2], [*plain.tvalues, plain.r2], rtol=1e-13)


@pytest.mark.parametrize("m", [50, EDGE])
def test_offsets_cost_predictions_and_leverage_no_digits(m):
    rng = np.random.default_rng(0)
    x, y = rng.integers(0, 99, (m, 3)), rng.normal(size=m)
    near, far = fit(x, y), fit(x + 10**14, y)
    assert_allclose(far.residuals, near.residuals, atol=1e-14)
    assert_allclose(far.leverage(x + 10**14), near.leverage(x), rtol=1e-12)
    new = x[:5] + 100
    assert_allclose(
        far.predict(new + 10**14, "confidence"), near.predict(new, "confidence"), atol=1e-13
    )


def real_data(name):
    if name == "large":
        return generate(0, 4000, 120, condition=3, offset=2)
    data = getattr(sm.datasets, name).load_pandas()
    return data.exog, data.endog


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("name", ["longley", "stackloss", "engel", "large"])
def test_every_statistic_agrees_with_statsmodels(name, intercept):
    x, y = real_data(name)
    X = design(x, intercept)
    ours, theirs = fit(x, y, intercept), sm.OLS(np.asarray(y), X).fit()
    limits = theirs.get_prediction(X).summary_frame(alpha=0.1)
    pairs = [
        (ours.coef, theirs.params),
        (ours.stderr, theirs.bse),
        (ours.tvalues, theirs.tvalues),
        (ours.pvalues, theirs.pvalues),
        (ours.conf_int(0.9), theirs.conf_int(0.1)),
        (ours.covariance, theirs.cov_params()),
        (ours.residuals, theirs.resid),
        (ours.fitted, theirs.fittedvalues),
        ([ours.r2, ours.r2_adjusted], [theirs.rsquared, theirs.rsquared_adj]),
        ([ours.f_statistic, ours.f_pvalue], [theirs.fvalue, theirs.f_pvalue]),
        ([ours.sigma**2, ours.df_residual], [theirs.scale, theirs.df_resid]),
        (ours.condition_number, np.linalg.cond(X)),
        (ours.leverage(x), theirs.get_influence().hat_matrix_diag),
        (ours.predict(x, "confidence", 0.9), limits[["mean", "mean_ci_lower", "mean_ci_upper"]]),
        (ours.predict(x, "prediction", 0.9), limits[["mean", "obs_ci_lower", "obs_ci_upper"]]),
    ]
    for value, reference in pairs:
        assert_allclose(value, reference, rtol=1e-6, atol=1e-300)


@given(seeds, st.integers(1, 300))
def test_a_doubled_product_has_thirty_digits(seed, terms):
    rng = np.random.default_rng(seed)
    A, B = rng.uniform(0, 1e9, (2, terms)), rng.uniform(0, 1, (terms, 3))
    high, low = doubled.product(doubled.split_rows(A), doubled.split(B))
    exactly = np.frompyfunc(Fraction, 1, 1)
    error = exactly(high) + exactly(low) - exactly(A) @ exactly(B)
    assert np.abs(error).max() <= 1e-30 * 1e9 * terms
