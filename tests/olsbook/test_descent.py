"""Gradient descent against the plain loop, and the truth of its status."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import olsbook as ob
from olsbook.descent.batches import noise_gain
from olsbook.descent.rates import Spectrum
from olsbook.engine import reduce

x, y = np.arange(1.0, 6), np.array([2.0, 4, 5, 4, 5])
X = ob.design_matrix(x)


@st.composite
def problems(draw):
    """Uncentred problems that are tall, wide, or have a repeated column."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    A = rng.normal(1, 1, (draw(st.sampled_from([1, 3, 20, 2500])), draw(st.integers(1, 6))))
    if draw(st.booleans()):
        A = np.column_stack([A, 2 * A[:, 0]])
    return A, rng.normal(3, 1, len(A))


@given(problems(), st.floats(0.01, 1.005))
def test_it_follows_the_plain_loop(problem, fraction):
    rate = fraction * ob.max_learning_rate(problem[0])
    run = ob.gradient_descent(*problem, rate, 300)
    path, losses = ob.plain_descent(*problem, rate, 300)
    assert_allclose(run.path, path, atol=1e-10 * abs(path).max())
    assert_allclose(run.losses, losses, atol=1e-10 * losses.max())


@given(problems(), st.sampled_from([0.0, 0.5, 0.9]))
def test_the_limit_is_sharp(problem, beta):
    limit = ob.max_learning_rate(problem[0], beta)
    assert limit == pytest.approx(2 * (1 + beta) / np.linalg.norm(problem[0], 2) ** 2)
    above = ob.gradient_descent(*problem, 1.02 * limit, 3000, momentum=beta)
    below = ob.gradient_descent(*problem, 0.98 * limit, 3000, momentum=beta)
    assert above.losses[-1] > 1e6 * above.losses[0] > 1e6 * below.losses[-1]
    assert (above.status, below.status != "diverged") == ("diverged", True)
    assert ob.gradient_descent(*problem, limit * (1 + 1e-9), 5, momentum=beta).status == "diverged"


@given(problems(), st.sampled_from([3, 100, 3000]), st.sampled_from([0.0, 0.6]))
def test_converged_means_near_the_minimiser(problem, steps, beta):
    run = ob.gradient_descent(*problem, steps=steps, momentum=beta)
    best = np.linalg.lstsq(*problem)[0]
    distance = np.linalg.norm(run.theta - best) / np.linalg.norm(best)
    assert run.status == "converged" or distance > 1e-8
    assert run.status == "unfinished" or distance < 1.01e-6


def test_momentum_follows_its_formula_across_strides():
    theta, velocity = np.array([3.0, -1.0]), np.zeros(2)
    run = ob.gradient_descent(X, y, 1e-4, 600, start=theta, momentum=0.9)
    for recorded in run.path:
        assert_allclose(recorded, theta, atol=1e-11)
        velocity = 0.9 * velocity - 1e-4 * ob.gradient(X, y, theta)
        theta = theta + velocity


def test_the_best_rate_and_momentum_beat_their_neighbours():
    def distance(rate, beta):
        return ob.gradient_descent(X, y, rate, 60, momentum=beta).distance

    best, beta = ob.best_learning_rate(X), ob.best_momentum(X)
    errors = [ob.gradient_descent(X, y, best * f, 500).distance for f in (0.95, 1, 1.01)]
    assert errors[1] < min(errors[0], errors[2])
    tuned = [distance(ob.best_learning_rate(X, b), b) for b in (beta - 0.1, beta, beta + 0.15)]
    assert tuned[1] < min(tuned[0], tuned[2])


def test_the_best_rate_ignores_zero_eigenvalues():
    repeated = np.column_stack([X, x])
    eigenvalues = np.linalg.eigvalsh(repeated.T @ repeated)
    assert ob.best_learning_rate(repeated) == pytest.approx(2 / eigenvalues[1:].sum())
    assert ob.gradient_descent(repeated, y, steps=3000, start=[0, 5, -5]).status == "converged"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rate", [0.004, 1e300])
@pytest.mark.parametrize("options", [{}, {"momentum": 0.5}, {"batch_size": 2}])
def test_divergence_stops_early_and_states_the_limit(rate, options):
    run = ob.gradient_descent(ob.design_matrix(100 * x), y, rate, 1000, **options)
    assert run.status == "diverged"
    assert len(run.path) == len(run.losses) < 10
    assert np.isfinite(run.path).all()
    assert np.isfinite(run.losses).all()
    assert f"{run.limit:.4g}" in repr(run)


@pytest.mark.parametrize(
    ("column", "rate"), [(100 * x, 1.6e-6), (1.7e9 + 60 * x, None), (1e15 * x, None)]
)
def test_a_flat_loss_is_not_convergence(column, rate):
    assert ob.gradient_descent(ob.design_matrix(column), y, rate, 1000).status == "unfinished"


def test_a_zero_minimiser_and_a_far_start_can_be_reached():
    assert ob.gradient_descent(X, 0 * y).status == "converged"
    assert ob.gradient_descent(X, 0 * y, start=[1, 1]).status == "converged"
    assert ob.gradient_descent(X, y, steps=4000, start=[1e14, 1]).status == "converged"


@pytest.mark.parametrize("m", [50, 50_000])
@pytest.mark.parametrize("noise", [0, 1e-7])
def test_losses_stay_accurate_near_the_minimum(m, noise):
    rng = np.random.default_rng(0)
    A = ob.design_matrix(rng.uniform(0, 4, m))
    b = A @ [100, 200] + noise * rng.normal(size=m)
    run = ob.gradient_descent(A, b, steps=2000)
    assert run.losses.min() >= 0
    assert_allclose(run.losses[-1], ob.loss(A, b, run.theta), rtol=1e-4, atol=m * 1e-24)


@pytest.mark.parametrize("offset", [0, 2000, 1e5, 1e7])
def test_tall_data_far_from_centred_keeps_its_digits(offset):
    column, b = ob.datasets.line(5000)
    A, best = ob.design_matrix(column + offset), ob.fit(column + offset, b).coef
    run = ob.gradient_descent(A, b, steps=20, start=1.001 * best)
    assert_allclose(run.losses, [ob.loss(A, b, theta) for theta in run.path], rtol=1e-7)
    assert run.distance == pytest.approx(
        np.linalg.norm(run.theta - best) / np.linalg.norm(best), 1e-4
    )


def test_wide_data_forms_nothing_square():
    A = np.random.default_rng(0).normal(size=(5, 20_000))
    tracemalloc.start()
    run = ob.gradient_descent(A, y, steps=20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert_allclose(run.theta, np.linalg.pinv(A) @ y, atol=1e-12)


def test_batches_are_seeded_and_stop_at_a_noise_floor():
    first, again, other = (ob.gradient_descent(X, y, batch_size=2, seed=s) for s in (1, 1, 2))
    assert np.array_equal(first.path, again.path)
    assert not np.array_equal(first.path, other.path)
    assert first.status == "unfinished"
    assert_allclose(first.losses[-1], ob.loss(X, y, first.theta))
    assert ob.gradient_descent(X, X @ [1, 2], steps=20_000, batch_size=2).status == "converged"
    whole = ob.gradient_descent(X, y, batch_size=5)
    assert np.array_equal(whole.path, ob.gradient_descent(X, y).path)


def test_batches_can_diverge_below_the_full_batch_limit():
    A = np.random.default_rng(0).normal(size=(200, 10))
    run = ob.gradient_descent(A, A[:, 0], 0.5 * ob.max_learning_rate(A), batch_size=1)
    assert run.losses[-1] > 1e6 * run.losses[0]
    short = ob.gradient_descent(A, A[:, 0], run.learning_rate, 3, batch_size=1)
    assert run.status == short.status == "diverged"
    assert "batches" in repr(short)


def test_noise_that_swaps_two_directions_is_still_seen():
    A = ob.design_matrix([-2, 2] * 5)
    short, long = (
        ob.gradient_descent(A, np.arange(10), 0.0152, steps, momentum=0.9, batch_size=1)
        for steps in (3, 1000)
    )
    assert long.losses[-1] > 1e6 * long.losses[0]
    assert short.status == long.status == "diverged"


def test_a_stable_run_may_climb_a_long_way_first():
    A = ob.design_matrix(1e7 * x)
    run = ob.gradient_descent(A, y, steps=600_000, momentum=ob.best_momentum(A))
    assert run.losses.max() > 1e12 * run.losses[0]
    assert run.status == "unfinished"


@given(st.integers(0, 1000), st.floats(0.02, 0.98), st.sampled_from([0.0, 0.3, 0.8]))
def test_noise_gain_agrees_with_every_possible_batch(seed, fraction, beta):
    A = np.random.default_rng(seed).normal(0.5, 1, (5, 2))
    rate, I = fraction * ob.max_learning_rate(A, beta), np.eye(2)
    batches = [A[[i, j]] for i in range(5) for j in range(i)]
    maps = [
        np.block([[(1 + beta) * I - rate * 2.5 * B.T @ B, -beta * I], [I, 0 * I]]) for B in batches
    ]
    growth = abs(np.linalg.eigvals(np.mean([np.kron(M, M) for M in maps], axis=0))).max()
    assert (noise_gain(A, Spectrum(reduce(A)), 2, beta)(rate) > 1) == (growth > 1)


@given(problems())
def test_line_search_beats_any_other_step(problem):
    path = ob.line_search_descent(*problem, steps=3)
    for before, after in zip(path, path[1:], strict=False):
        others = [ob.loss(*problem, before + f * (after - before)) for f in (0.9, 1.1)]
        assert ob.loss(*problem, after) <= min(others) + 1e-9


@pytest.mark.parametrize("descend", [ob.gradient_descent, ob.plain_descent])
@pytest.mark.parametrize(
    "bad",
    [{"learning_rate": rate} for rate in (0, -1, np.nan, np.inf, "0.1")]
    + [{"steps": steps} for steps in (-1, 2.5, 10**12)],
)
def test_bad_settings_are_refused_at_once(descend, bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        descend(X, y, **{"learning_rate": 0.01, "steps": 10} | bad)


@pytest.mark.parametrize(
    "bad",
    [{"momentum": 1}, {"momentum": -0.1}, {"batch_size": 0}, {"batch_size": 6}, {"start": [1]}],
)
def test_bad_options_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ob.gradient_descent(X, y, **bad)


@pytest.mark.parametrize(("A", "b"), [(0 * X, y), (1e200 * X, y), (X, 1e200 * y)])
def test_scales_beyond_float64_are_named(A, b):
    with pytest.raises(ValueError, match="Rescale"):
        ob.gradient_descent(A, b)
