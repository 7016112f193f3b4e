"""What the explorers of the linear algebra page and chapters 6 to 10 say, computed another way."""

import re

import numpy as np
import pytest

import olsbook as ob
from olsbook_drawings import ch06, ch07, ch08, ch09, ch10, linear_algebra

x, y = ob.datasets.line()
X = ob.design_matrix(x)
BEST = np.polyfit(x, y, 1)[::-1]
LOW, HIGH = np.linalg.eigvalsh(X.T @ X)
A, B, C = np.array([[[1, 1], [2, 0]], [[2, 1], [1, 2]], [[2, 2], [-1, 2]]])
SAME_X, THREE_Y = np.full(3, 2.0), np.array([4.0, 2, 3])


def landmarks(explorer):
    """The settings and the read-out at the default, each jump and each end of each slider."""
    sliders = explorer.controls
    default = {name: slider.default for name, slider in sliders.items()}
    ends = [{name: slider.values[i]} for name, slider in sliders.items() for i in (0, -1)]
    for change in [{}, *explorer.jumps.values(), *ends]:
        yield default | change, explorer.frame(**change).readout


def assert_quotes(words, *values):
    """The numbers in the words are these, in order, to the digits shown."""
    plain = re.sub(r"(?<=\d),(?=\d)", "", words.replace("−", "-"))
    quoted = re.findall(r"-?\d+(?:\.\d+)?", plain, re.ASCII)
    assert len(quoted) == len(values), words
    for digits, value in zip(quoted, values, strict=True):
        assert abs(float(digits) - value) <= 0.5001 * 0.1 ** len(digits.partition(".")[2]), words


def walk(X, y, rate, steps, start):
    return start + ob.plain_descent(X, y - X @ start, rate, steps)[0]


def unit(degrees):
    z = np.exp(1j * np.radians(degrees))
    return np.array([z.real, z.imag])


def degrees(v, w):
    return np.degrees(np.arccos(np.clip(v @ w / np.hypot(*v) / np.hypot(*w), -1, 1)))


def test_the_determinant_of_the_chosen_columns():
    explorer = linear_algebra.columns()
    for at, words in landmarks(explorer):
        det = round(np.linalg.det([[at["a"], at["b"]], [at["c"], at["d"]]]))
        assert_quotes(words, *([det, abs(det)] if det else [0]))
        assert ("mirrored" in words, "to a line" in words) == (det < 0, det == 0)
    assert "to a point" in explorer.frame(a=0, b=0, c=0, d=0).readout


def test_one_combination_reaches_the_target():
    explorer = linear_algebra.combinations()
    assert explorer.frame(first=3, second=1).readout.endswith("(4, 1). That is the target.")
    for at, words in landmarks(explorer):
        q = {"(1, −2)": [1, -2], "(−1, −1)": [-1, -1]}[at["choice"]]
        tip = at["first"] + at["second"] * np.array(q)
        assert_quotes(words, *tip, np.hypot(*tip - [4, 1]))


@pytest.mark.parametrize(
    ("drawing", "M", "eigenvalues"),
    [
        (linear_algebra.turn, A, [2, -1]),
        (linear_algebra.turn, C, []),
        (linear_algebra.quotient, B, [3, 1]),
    ],
)
def test_turning_a_vector_finds_each_eigenvector_twice(drawing, M, eigenvalues):
    explorer, found = drawing(M), []
    for angle in explorer.controls["angle"].values:
        v, words = unit(angle), explorer.frame(angle=angle).readout
        lined_up = [value for value in eigenvalues if np.allclose(M @ v, value * v)]
        height = [v @ M @ v] if drawing is linear_algebra.quotient else []
        assert_quotes(words, *v, *M @ v, *(lined_up or [degrees(v, M @ v)]), *height)
        assert ("eigenvector" in words) == bool(lined_up)
        found += lined_up
    assert sorted(found) == sorted(2 * eigenvalues)


def test_the_right_angle_survives_at_the_singular_vectors():
    explorer = linear_algebra.right_angle(C)
    for at, words in landmarks(explorer):
        v, w = C @ unit(at["angle"]), C @ unit(at["angle"] + 90)
        assert_quotes(words, np.hypot(*v), np.hypot(*w), degrees(v, w))
        assert ("survives" in words) == np.isclose(np.tan(np.radians(at["angle"])), 2)


@pytest.mark.parametrize("M", [A, C])
def test_the_three_moves_make_the_matrix(M):
    explorer = linear_algebra.stages(M)
    target, moved = explorer.frame(time=3).panels[0][:2]
    assert np.allclose(moved.xy, target.xy)


def test_the_three_moves_are_those_of_the_text():
    explorer = linear_algebra.stages(C)
    moves = [[], [-np.degrees(np.arctan(2))], [3, 2], [np.degrees(np.arctan(1 / 2))]]
    for time, values in enumerate(moves):
        assert_quotes(explorer.frame(time=time).readout, *values)


def test_stepping_reports_the_plain_loop_and_plays_from_the_start():
    explorer = ch06.stepping(x, y, rate=5e-5, steps=3000)
    path, losses = ob.plain_descent(X, y, 5e-5, 3000)
    for at, words in landmarks(explorer):
        k = at["step"]
        assert_quotes(words, 100 * (losses[k] / ob.loss(X, y, BEST) - 1), BEST[0] - path[k, 0])
    assert explorer.controls["step"].default == 3000  # Play rewinds only from the end


def test_the_error_is_split_along_the_eigenvectors():
    V = np.linalg.svd(X)[2]
    V = V * np.sign(V[:, :1])
    for at, words in landmarks(ch06.valley_axes(x, y)):
        first, last = walk(X, y, 0.001, 20, np.array([at["intercept"], at["slope"]]))[[0, -1]]
        assert_quotes(words, *V @ (first - BEST), 20, *V @ (last - BEST))


def test_the_factors_are_those_of_one_real_step():
    V = np.linalg.svd(X)[2]
    for at, words in landmarks(ch06.directions(x, y)):
        before, after = (ob.plain_descent(X, y, at["rate"], 1)[0] - BEST) @ V.T
        worst = abs(after / before).max()
        assert_quotes(words, *after / before, *([-1 / np.log10(worst)] if worst < 1 else []))


def test_merging_columns():
    for at, words in landmarks(ch07.merging(THREE_Y)):
        if t := at["gap"]:
            smaller = min(np.roots([1, -15 - 2 * t**2, 6 * t**2]))
            assert_quotes(words, smaller, 3 + 1 / t, -0.5 / t)
        else:
            assert words.endswith("is 0, and the minimisers fill the line θ₀ + 2θ₁ = 3.")


def test_the_directions_that_the_data_see():
    for at, words in landmarks(ch07.seen(SAME_X)):
        height = unit(at["angle"]) @ [1, 2]
        assert_quotes(words, *unit(at["angle"]), *3 * [height], 3**0.5 * abs(height))
        assert ("cannot see" in words) == np.isclose(height, 0)
        assert ("gives more" in words) == np.isclose(height**2, 5)


def test_descent_lands_on_the_nearest_point_of_the_floor():
    for at, words in landmarks(ch07.landing(ob.design_matrix(SAME_X), THREE_Y, rate=0.03)):
        start = np.array([at["intercept"], at["slope"]])
        end = start + (3 - start @ [1, 2]) / 5 * np.array([1, 2])
        assert_quotes(words, *end, 1, np.hypot(*end))


def test_tilting_the_plane():
    features, target = ob.datasets.plane()
    least = np.linalg.lstsq(ob.design_matrix(features), target)[1][0] / 2
    for at, words in landmarks(ch08.tilt(features, target)):
        rest = target - features @ [at["first"], at["second"]]
        assert_quotes(words, rest.mean(), 50 * rest.var(), least)


def test_the_plain_loop_needs_190000_steps_for_the_plane():
    """Chapters 8 and 10 take this from the function that leaps by the theorem's formula."""
    features, target = ob.datasets.plane()
    plane = ob.design_matrix(features)
    best = np.linalg.lstsq(plane, target)[0]
    path, _ = ob.plain_descent(plane, target, ob.best_learning_rate(plane), 195_000)
    errors = np.linalg.norm(path[[185_000, -1]] - best, axis=1) / np.linalg.norm(best)
    assert errors[0] > 1e-6 > errors[1]


def test_the_wobble_of_collinear_slopes():
    for at, words in landmarks(ch08.wobble()):
        features, targets, _ = ch08.refits(at["correlation"])
        assert np.isclose(np.corrcoef(features.T)[0, 1], at["correlation"])
        slopes = np.linalg.lstsq(ob.design_matrix(features), targets.T)[0][1:]
        assert_quotes(words, *slopes[:, at["sample"] - 1], 20, slopes[1].std(), slopes.sum(0).std())


def test_an_added_variable_plot_has_the_slope_of_the_whole_model():
    birds = ob.datasets.penguin_columns()
    bill, mass, species = (birds[name] for name in ("bill_length_mm", "body_mass_g", "species"))
    table = np.column_stack([birds["flipper_length_mm"], species == "Adelie", species == "Gentoo"])
    held = {"nothing": table[:, :0], "flipper": table[:, :1], "both": table}
    for at, words in landmarks(ch08.added_variable(bill, mass, species, held)):
        whole = ob.design_matrix(np.column_stack([bill, held[at["choice"]]]))
        assert_quotes(words, np.linalg.lstsq(whole, mass)[0][1])


def test_three_observations_and_their_projection():
    for at, words in landmarks(ch09.three_observations()):
        heights = np.array([at["y1"], at["y2"], at["y3"]])
        e = heights @ [1, -2, 1] / 6 * np.array([1, -2, 1])
        fitted = heights - e
        assert_quotes(words, *fitted, *e, fitted @ fitted, e @ e, heights @ heights)


def test_the_angle_gives_the_squared_correlation():
    noise = y - (2 * x + 1)
    for at, words in landmarks(ch09.angle(x, noise)):
        r = abs(np.corrcoef(x, at["slope"] * x + at["sigma"] * noise)[0, 1])
        assert_quotes(words, np.degrees(np.arccos(r)), r**2)


def test_the_cost_of_a_digit_after_a_shift():
    for at, words in landmarks(ch10.centring(x, y)):
        shifted = ob.design_matrix(x - at["shift"])
        low, high = np.linalg.eigvalsh(shifted.T @ shifted)
        path, _ = ob.plain_descent(shifted, y, 2 / (low + high), 4)
        errors = np.linalg.norm(path - ob.solve_qr(shifted, y), axis=1)
        assert_quotes(words, high / low, 4 / np.log10(errors[0] / errors[-1]))


def test_every_step_of_line_search_leaves_the_same_share():
    explorer, fixed = ch10.line_search(x, y), ((HIGH - LOW) / (HIGH + LOW)) ** 2
    for at, words in landmarks(explorer):
        d = np.array([at["intercept"], at["slope"]]) - BEST
        for _ in range(3):
            g = X.T @ X @ d
            before, d = d, d - (g @ g) / (g @ X.T @ X @ g) * g
            assert_quotes(
                words, 100 * np.sum((X @ d) ** 2) / np.sum((X @ before) ** 2), 100 * fixed
            )
    assert_quotes(explorer.frame(**explorer.jumps["Worst start"]).readout, *2 * [100 * fixed])


def test_momentum_diverges_exactly_where_a_root_is_too_large():
    def factor(eigenvalues, rate, beta):
        return max(abs(np.roots([1, rate * value - 1 - beta, beta])).max() for value in eigenvalues)

    for at, words in landmarks(ch10.momentum(x, y, factor)):
        rho = factor([LOW, HIGH], at["rate"], at["beta"])
        assert ("Diverging" in words) == (rho > 1)
        assert_quotes(words, rho, 2 * (1 + at["beta"]) / HIGH if rho > 1 else -1 / np.log10(rho))


def test_the_verdicts_on_mini_batches():
    explorer = ch10.batches(ob.design_matrix(x - x.mean()), y, lambda rate, b: 1e3 * rate / b)
    for at, words in landmarks(explorer):
        if at["size"] == 100:
            assert "no noise" in words
        else:
            assert words.startswith("Status: unfinished.")
            assert_quotes(words, 1e3 * at["rate"] / at["size"])
    assert explorer.frame(size=1, rate=0.008).readout.startswith("Status: diverged.")
