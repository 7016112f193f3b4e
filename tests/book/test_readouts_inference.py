"""What the explorers of chapters 12 to 14 say, against values computed another way."""

import re

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

import olsbook as ob
from olsbook_drawings import ch12, ch13, ch14

x, y = ob.datasets.line()


def said(explorer, **settings):
    """The numbers in a read-out."""
    words = explorer.frame(**settings).readout.replace("−", "-")
    return [float(n.replace(",", "")) for n in re.findall(r"-?\d[\d,]*(?:\.\d+)?", words)]


def rounded(values, places=2):
    return pytest.approx(list(values), abs=0.51 * 10.0**-places)


def rms(e):
    return np.sqrt(np.mean(e**2))


@pytest.mark.parametrize(
    ("count", "mean", "width"), [(200, 2, 4), (200, 0, 4), (1, -2, 2), (500, 2, 2)]
)
def test_the_ellipse(count, mean, width):
    at = mean + width / 4 * (x - x.mean())
    noise = np.random.default_rng(5).standard_normal((500, 100))[:count]
    slopes, intercepts = np.polyfit(at, noise.T, 1)
    inside = np.sum(np.sum((intercepts + np.outer(at, slopes)) ** 2, 0) <= stats.chi2.ppf(0.95, 2))
    spread = np.sqrt(np.array([np.mean(at**2), 1]) / (100 * at.var()))
    numbers = said(ch12.ellipse(x), count=count, mean=mean, width=width)
    assert numbers[:3] == rounded([inside, count, 100 * inside / count], 0)
    assert numbers[3:] == rounded(spread)


@pytest.mark.parametrize("rule", ["1.96", "from t"])
@pytest.mark.parametrize("m", [3, 4, 100])
def test_the_intervals(m, rule):
    noise = np.random.default_rng(m).standard_normal((60, m))
    lines = [stats.linregress(np.linspace(0, 4, m), row) for row in noise]
    multiplier = 1.96 if rule == "1.96" else stats.t.isf(0.025, m - 2)
    hits = sum(abs(line.slope) <= multiplier * line.stderr for line in lines)
    coverage = round(100 * stats.f.cdf(multiplier**2, 1, m - 2))
    assert said(ch12.intervals(), m=m, rule=rule) == rounded([multiplier, hits, 60, coverage])


@pytest.mark.parametrize(
    ("place", "miss"), [(10, -8), (x[:12].mean(), -8), (10, 0), (1, 8), (12, 8)]
)
def test_the_leverage(place, miss):
    before = np.polyfit(x[:12], y[:12], 1)
    X = sm.add_constant(np.append(x[:12], place))
    after = sm.OLS(np.append(y[:12], np.polyval(before, place) + miss), X).fit()
    h = after.get_influence().hat_matrix_diag[-1]
    expected = [h, miss, after.resid[-1], before[0], after.params[1]]
    assert said(ch12.leverage(x[:12], y[:12]), place=place, miss=miss) == rounded(expected)


@pytest.mark.parametrize(("fault", "sample"), [("funnel", 1), ("none", 8)])
def test_the_faults(fault, sample):
    z = np.random.default_rng(0).standard_normal((8, 100))
    noises = {"none": z, "funnel": z * x / 4}
    line = stats.linregress(x, 1 + 2 * x + noises[fault][sample - 1])
    expected = [line.slope, line.stderr, line.rvalue**2]
    assert said(ch12.faults(x, noises), fault=fault, sample=sample) == rounded(expected)


def truth(u):
    return np.sin(np.pi * u)


rng = np.random.default_rng(29)
U = rng.uniform(-1, 1, 1100)
V = truth(U) + 0.3 * rng.standard_normal(1100)
HELD = U[100:], V[100:]


def both_errors(theta, m):
    return [rms(v - np.polyval(theta, u)) for u, v in [(U[:m], V[:m]), HELD]]


def test_the_degree():
    explorer = ch13.degree((U[:100], V[:100]), HELD, truth)
    for degree, m in [(10, 15), (3, 15), (0, 15), (12, 15), (12, 100)]:
        expected = both_errors(np.polyfit(U[:m], V[:m], degree), m)
        assert said(explorer, degree=degree, m=m) == rounded(expected)


def test_the_penalty():
    explorer, X = ch13.ridge((U[:15], V[:15]), HELD, truth, 12), np.vander(U[:15], 13)
    for position in range(0, 53, 4):
        extra = np.sqrt(10 ** ((position - 40) / 4)) * np.eye(13)[:-1]
        theta = np.linalg.lstsq(np.vstack([X, extra]), np.append(V[:15], np.zeros(12)))[0]
        *errors, largest = said(explorer, position=position)
        assert errors == rounded(both_errors(theta, 15))
        assert largest == pytest.approx(abs(theta[:-1]).max(), rel=0.05)


def test_the_damping():
    """A constant model, with a step that shrinks in proportion to the damping."""
    data = np.arange(3.0), np.array([2.0, 4, 9])
    explorer = ch13.damping(data, lambda t, u: t + 0 * u, np.zeros(1), lambda _, a: 5e3 / a)
    for position, alpha in [(0, 1e3), (6, 10**3.3), (30, 10**4.5)]:
        expected = [rms(data[1]), rms(data[1] - 5e3 / alpha)]
        assert said(explorer, position=position) == rounded(expected)


def test_the_dummy_trap():
    birds = ob.datasets.penguins()
    flipper, mass = birds["flipper_length_mm"].to_numpy() - 200, birds["body_mass_g"].to_numpy()
    dummies = [birds["species"] == name for name in ("Adelie", "Chinstrap", "Gentoo")]
    X = np.column_stack([np.ones(len(mass)), flipper, *dummies])
    shortest = np.linalg.lstsq(X, mass)[0]
    explorer = ch14.trap(flipper, birds["species"], mass, shortest)
    for intercept in [3000, 3500, 4600, shortest[0], *(shortest[0] + shortest[2:])]:
        slope, *offsets = np.linalg.lstsq(X[:, 1:], mass - intercept)[0]
        numbers = said(explorer, intercept=intercept)
        assert numbers[:3] == rounded(offsets, 0) and numbers[3:] == rounded([slope], 1)
