"""On any data, the learning-rate explorer draws a legible picture and says a true sentence."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import olsbook as ob
from olsbook.figures import LineProblem, learning_rate_explorer, number

pytestmark = pytest.mark.filterwarnings("error")
u, v = np.arange(1.0, 6), np.array([2.0, 4, 5, 4, 5])
area = np.array([850.0, 1200, 1650, 2100, 3400])
WELL_SCALED = {
    "book": ob.datasets.line(),
    "centred": ([-1, 0, 1], [1, 2, 4]),
    "round bowl": ([-1, 1], [1, 2]),
    "best line is zero": ([1, 2, 3, 4], [1, -1, -1, 1]),
    "y is zero": (u - 3, 0 * v),
    "y is constant": (u, 0 * v + 0.1),
    "exact": (u, 2 * u),
}
BADLY_SCALED = {
    "dollars": (area, 180 * area + 1e4 * v),
    "years": (u + 2000, v),
    "timestamps": (1.7e9 + 60 * u, v + 1e6),
    "tiny": (1e-4 * u, 1e9 * v),
    "wide and centred": (1e3 * (u - 3), v),
    "ten to fifty": (10 * u, v),
}
DATA = WELL_SCALED | BADLY_SCALED


def stepped(x, y, rate, start):
    """Sixty steps by the book."""
    X, path = ob.design_matrix(x), [np.array(start, float)]
    for _ in range(60):
        path.append(path[-1] - rate * X.T @ (X @ path[-1] - y))
    return np.array(path)


@pytest.mark.parametrize("start", [None, [3, -1]])
@pytest.mark.parametrize("name", DATA)
def test_the_verdict_is_true_and_the_picture_is_legible(name, start):
    x, y = DATA[name]
    explorer = learning_rate_explorer(pd.Series(x, name="$ ^ $"), pd.Series(y), start=start)
    limit = 2 / np.linalg.norm(ob.design_matrix(x), 2) ** 2
    for scale in explorer.controls["scale"].values if name in BADLY_SCALED else ["as given"]:
        for share, verdict in [(0.999999, "Conv"), (1, "On the edge"), (1.000001, "Div")]:
            assert explorer.frame(rate=share * limit, scale=scale).readout.startswith(verdict)
    assert explorer.frame(**explorer.jumps["The limit"]).readout.startswith("On the edge")
    assert ("The scale of $ ^ $" in explorer.frame().readout) == (name in BADLY_SCALED)

    layout = json.loads(json.dumps(explorer.opening(), allow_nan=False))
    for axis in (axis for panel in layout["panels"] for axis in panel["axes"]):
        assert 2 <= len(axis["ticks"]) <= 7 and max(len(s) for _, s in axis["ticks"]) <= 6
    contours, (rings, path, cross, _) = explorer.panels[0], explorer.frame().panels[0]
    first, best = contours.fractions(path)[0], contours.fractions(cross)[0]
    assert all(0 < place < 1 for place in (*first, *best)) and np.hypot(*first - best) > 0.2
    narrowest = np.nanmin(np.linalg.norm(contours.fractions(rings)[-97:] - best, axis=1))
    assert narrowest > 0.03  # the valley has not collapsed to one line


@pytest.mark.parametrize("share", [0.02, 0.3, 0.97])
@pytest.mark.parametrize("name", ["book", "best line is zero", "ten to fifty"])
def test_the_path_and_the_error_left_are_those_of_real_steps(name, share):
    x, y = (np.array(values, float) for values in DATA[name])
    rate, best = share * ob.max_learning_rate(ob.design_matrix(x)), np.polyfit(x, y, 1)[::-1]
    frame = learning_rate_explorer(x, y, start=[3, -1]).frame(rate=rate)
    path = stepped(x, y, rate, [3, -1])
    assert np.allclose(frame.panels[0][1].xy, LineProblem(x, y).on_contours(path))
    losses = [np.sum((a + b * x - y) ** 2) / 2 for a, b in path]
    assert np.allclose(frame.panels[1][1].xy[:, 1], losses)
    left = 100 * np.linalg.norm(path[-1] - best) / np.linalg.norm(path[0] - best)
    if left > 99:
        assert f"θ is ({', '.join(map(number, path[-1]))}), hardly nearer" in frame.readout
    else:
        said = float(re.search(r"([\d.]+)% of θ's error", frame.readout)[1])
        assert said == pytest.approx(left, abs=0.051)


def test_standardising_is_descent_on_standardised_x_and_ends_on_the_best_line():
    x, y = DATA["dollars"]
    explorer = learning_rate_explorer(x, y, start=[0, 0])
    frame = explorer.frame(rate=0.05 * explorer.jumps["The limit"]["rate"], scale="standardised")
    assert "μ = 0.02." in frame.readout
    path = stepped((x - x.mean()) / x.std(), y, 0.02, [0, 0])
    assert np.allclose(frame.panels[0][1].xy, path / [1, x.std()])
    ends, heights = explorer.frame(**explorer.jumps["Standardise"]).panels[2][-1].xy.T
    assert np.allclose(heights, np.polyval(np.polyfit(x, y, 1), ends))
    assert explorer.still().png()


def test_special_starts_and_a_line_that_has_left_are_put_in_words():
    def words(start, rate):
        return learning_rate_explorer([-1, 0, 1], [1, 2, 3], start=start).frame(rate=rate).readout

    assert words([2, 1], 0.7).startswith("At rest")
    assert words([2, 5], 0.7).startswith("Converging") and "floor" in words([2, 5], 0.7)
    assert words([0, 0], 0.7).endswith("The line has left the picture.")
    assert words([0, 0], 1e300).startswith("Diverging")
    assert "left the picture" not in words([0, 0], 0.6)
