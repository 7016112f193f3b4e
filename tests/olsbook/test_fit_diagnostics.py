"""The diagnostic plots show the right numbers, for small fits and large."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from olsbook.figures.diagnostics import diagnostics, plots
from olsbook.regression import fit

DATA = sm.datasets.stackloss.load_pandas()


def dots(plot):
    return next(mark.xy for mark in plot[1] if mark.kind == "points").T


def test_points_and_cooks_contour_agree_with_statsmodels():
    reference = sm.OLS(DATA.endog, sm.add_constant(DATA.exog)).fit()
    influence = reference.get_influence()
    z = influence.resid_studentized_internal
    first, normal, scale, leverage = plots(fit(DATA.exog, DATA.endog), DATA.exog)
    assert_allclose(dots(first), [reference.fittedvalues, reference.resid])
    quantiles = stats.norm.ppf(np.arange(0.5, 21) / 21)
    assert_allclose(dots(normal), [quantiles, np.sort(z)], atol=1e-12)
    assert_allclose(dots(scale), [reference.fittedvalues, np.sqrt(np.abs(z))])
    assert_allclose(dots(leverage), [influence.hat_matrix_diag, z])
    h, contour = leverage[1][-1].xy[:100].T
    inside = np.abs(z) < np.interp(influence.hat_matrix_diag, h, contour)
    assert inside.tolist() == (influence.cooks_distance[0] < 0.5).tolist()
    assert not inside.all()


def test_many_rows_are_thinned_but_keep_their_outlier():
    x, noise = np.random.default_rng(0).normal(size=(2, 200_000))
    noise[123] = 30
    for plot in plots(fit(x, x + noise), x):
        assert dots(plot).shape[1] < 4000
        assert dots(plot)[1].max() > 5.4


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-200, 0), (1e200, 0), (1, 1.7e9)])
def test_tick_labels_stay_short_in_any_units(scale, offset):
    figure = diagnostics(fit(DATA.exog, scale * DATA.endog + offset), DATA.exog)
    labels = [label.get_text() for ax in figure.axes for label in ax.get_xticklabels()]
    assert len(figure.axes) == 4 and len(labels) >= 8
    assert max(map(len, labels)) <= 5


def test_without_x_there_are_three_plots():
    assert len(diagnostics(fit(DATA.exog, DATA.endog)).axes) == 3


def test_a_row_with_leverage_one_is_left_out_of_the_standardised_plots():
    x = [0, 0, 0, 0, 1]
    assert [dots(plot).shape[1] for plot in plots(fit(x, [1, 2, 3, 5, 9]), x)] == [5, 4, 4, 4]


@pytest.mark.parametrize("wrong", [DATA.exog[:10], DATA.exog[::-1]])
def test_other_rows_are_refused(wrong):
    with pytest.raises(ValueError, match="rows that were fitted"):
        diagnostics(fit(DATA.exog, DATA.endog), wrong)


def test_an_exact_fit_is_refused():
    with pytest.raises(ValueError, match="passes through every point"):
        diagnostics(fit([1, 2, 3], [2, 4, 6]))
