"""What the explorers of chapters 1 to 5 and 15 say, against values that are found another way."""

import math
import re
from fractions import Fraction

import autograd.numpy as anp
import numpy as np
import pytest
from autograd import value_and_grad
from scipy.optimize import linprog

import olsbook as ob
from olsbook_drawings import ch01, ch02, ch03, ch04, ch05, ch15

X3, Y3 = ob.design_matrix([0, 1, 2]), np.array([1.0, 2, 6])
SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def stops(explorer):
    """The settings and the read-out at the default, after each jump and at each slider's ends."""
    default = {name: slider.default for name, slider in explorer.controls.items()}
    ends = [{name: s.values[i]} for name, s in explorer.controls.items() for i in (0, -1)]
    for change in [{}, *explorer.jumps.values(), *ends]:
        yield default | change, explorer.frame(**change).readout


def figures(readout):
    """The numbers in a read-out, in order."""
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", readout).replace("−", "-")
    plain = re.sub(r"(?:([\d.]+) × )?10(⁻?[⁰¹²³⁴-⁹]+)", lambda m: f"{m[1] or 1}e{m[2]}", plain)
    return [
        float(word) for word in re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", plain.translate(SUPERSCRIPTS))
    ]


def loss3(a, b):
    return ((1 - a) ** 2 + (2 - a - b) ** 2 + (6 - a - 2 * b) ** 2) / 2


def test_fitting_by_hand():
    x, y = ob.datasets.line()
    least = np.polyfit(x, y, 1, full=True)[1][0] / 2
    for at, readout in stops(ch01.fit_by_hand(x, y)):
        loss = np.sum((y - at["intercept"] - at["slope"] * x) ** 2) / 2
        wanted = [100, 8, loss] if "No line" in readout else [100, 8, loss, least]
        assert figures(readout) == pytest.approx(wanted, abs=0.005)
        assert ("No line does better" in readout) == math.isclose(loss, least)


def test_the_outlier():
    x, y = (column[:10] for column in ob.datasets.line())
    for at, readout in stops(ch01.outlier(x, y)):
        xs, ys = np.append(x, at["place"]), np.append(y, at["height"])
        # Least absolute values as a linear programme, with e split into two positive parts.
        equations = np.hstack([ob.design_matrix(xs), np.eye(11), -np.eye(11)])
        bounds = [(None, None)] * 2 + [(0, None)] * 22
        robust = linprog([0] * 2 + [1] * 22, A_eq=equations, b_eq=ys, bounds=bounds).x[1]
        wanted = [np.polyfit(x, y, 1)[0], np.polyfit(xs, ys, 1)[0], robust]
        assert figures(readout) == pytest.approx(wanted, abs=0.005)


def test_the_compass():
    for at, readout in stops(ch02.compass(X3, Y3, np.array([6.0, 1]))):
        c, s = math.cos(math.radians(at["angle"])), math.sin(math.radians(at["angle"]))
        rate = (loss3(6 + c, 1 + s) - loss3(6 - c, 1 - s)) / 2
        assert figures(readout) == pytest.approx([c, s, rate], abs=0.005)
        special = {15: "no rate is higher", 0: "along the contour", -15: "steepest way down"}
        assert special.get(round(rate, 6), "uphill" if rate > 0 else "downhill") in readout


def test_the_zoom():
    def f(x):
        return np.array([x[0] * x[1], x[1] - x[0] ** 2])

    for at, readout in stops(ch02.zoom(f, np.ones(2), np.array([[1, 1], [-2, 1]]))):
        w = 1 / at["power"]
        assert figures(readout) == pytest.approx([w, math.sqrt(2) * w], rel=0.005)


def test_losing_symmetry():
    for at, readout in stops(ch03.losing_symmetry(np.array([[2, 1], [1, 2]]))):
        t, angle = at["t"], math.radians(at["degrees"])
        x = np.array([math.cos(angle), math.sin(angle)])
        guess, gradient = [[2, 1 + t], [1 - t, 2]] @ x, [[2, 1], [1, 2]] @ x
        cosine = guess @ gradient / np.linalg.norm(guess) / np.linalg.norm(gradient)
        upper, lower, last = figures(readout)
        assert (upper, lower) == (1 + t, 1 - t) and ("is symmetric" in readout) == (t == 0)
        assert t == 0 or last == round(math.degrees(math.acos(cosine)))


def test_the_step_size():
    functions = {"square": (lambda t: 1.3 * t * t, 2.6), "raised": (lambda t: t * t * t + 1e7, 3)}
    for at, readout in stops(ch04.step_size(functions)):
        (f, slope), h = functions[at["name"]], at["h"]
        estimates = [(f(1 + h) - f(1.0)) / h, (f(1 + h) - f(1 - h)) / (2 * h)]
        if any(estimates):
            errors = [abs(estimate / slope - 1) for estimate in estimates]
            assert figures(readout) == pytest.approx(errors, rel=0.05, abs=1e-17)
        else:
            assert readout.startswith("Both estimates are 0")


def test_the_two_sums():
    for at, readout in stops(ch05.two_sums(X3[:, 1], Y3)):
        a, b = (Fraction(at[name]).limit_denominator(10) for name in ("intercept", "slope"))
        ones, feature = 9 - 3 * a - 3 * b, 14 - 3 * a - 5 * b
        assert figures(readout) == pytest.approx([ones, feature, loss3(a, b)], abs=0.0051)
        words = [["neither", "x only"], ["the ones only", "both"]][ones == 0][feature == 0]
        assert f"orthogonal to {words}" in readout


def test_the_slices():
    for at, readout in stops(ch05.slices(X3, Y3, np.array([1.5, 1.5]))):
        a, b = (1.5, 1.5) if at["place"] == "elsewhere" else (0.5, 2.5)
        c, s = math.cos(math.radians(at["degrees"])), math.sin(math.radians(at["degrees"]))
        back, here, on = (loss3(a + t * c, b + t * s) for t in (-1, 0, 1))
        assert figures(readout) == pytest.approx([(on - back) / 2, on - 2 * here + back], abs=0.005)


def test_reweighting():
    x, y = np.array([0.5, 2, 3, 7]), np.array([0, 1, 0, 1])
    path = np.array([[0, 0], [-1, 0.3], [-2, 0.7], [-4, 1]])
    for at, readout in stops(ch15.reweighting(x, y, path)):
        p = 1 / (1 + np.exp(-ob.design_matrix(x) @ path[at["step"]]))
        w, loss = p - p**2, -math.log(np.prod(np.where(y, p, 1 - p)))
        assert figures(readout) == pytest.approx([loss, w.min(), w.max()], abs=0.0005)


@np.errstate(over="ignore")  # autograd squares cosh
def test_training():
    features, inside = ch15.rings()
    X, histories = ob.design_matrix(features), {}

    @value_and_grad
    def loss(both):
        z = anp.tanh(X @ both[0]) @ both[1]
        return anp.sum(anp.logaddexp(0, (1 - 2 * inside) * z))

    def train(rate):
        (U, v), histories[rate] = ch15.random_start(), []
        for _ in range(301):
            value, (grad_U, grad_v) = loss((U, v))
            histories[rate].append((value, U, v))
            U, v = U - rate * grad_U, v - rate * grad_v
        return histories[rate]

    for at, readout in stops(ch15.training(features, inside, train)):
        run = histories[at["rate"]][: at["step"] + 1]
        value, U, v = run[-1]
        wrong = sum((np.tanh(row @ U) @ v > 0) != bool(y) for row, y in zip(X, inside, strict=True))
        rises = sum(after[0] > before[0] for before, after in zip(run, run[1:], strict=False))
        shown, *counts = figures(readout)
        assert shown == pytest.approx(value, rel=0.005)
        assert counts == [wrong, 120, *([rises] if rises else [])]


@pytest.mark.parametrize("steepness", [1, 1000])
def test_the_boundary_lies_where_the_score_is_zero(steepness):
    U, v = steepness * np.array([[0.4], [1.0], [-2.0]]), np.array([1.5])
    on_it = ch15.boundary(U, v).xy
    on_it = on_it[~np.isnan(on_it[:, 0])]
    assert np.ptp(on_it[:, 0]) > 5 and abs(0.4 + on_it @ [1, -2]).max() < 0.01
    assert not np.isfinite(ch15.boundary(U * [[1], [0], [0]], v).xy).any()
