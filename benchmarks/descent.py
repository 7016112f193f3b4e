"""`gradient_descent` beside the plain loop that chapter 6 prints."""

import numpy as np

import olsbook as ob
from benchmarks.timing import median_seconds, print_table

SHAPES = [(100, 2), (100_000, 2), (100_000, 3), (100_000, 20), (1_000_000, 5), (5_000, 300)]
STEPS = 250


def row(m, n, offset=0):
    rng = np.random.default_rng(m + n)
    X = ob.design_matrix(offset + rng.uniform(0, 4, (m, n - 1)))
    y = X @ rng.normal(size=n) + rng.normal(size=m)
    rate = ob.best_learning_rate(X)
    calls = [
        lambda: ob.plain_descent(X, y, rate, STEPS),
        lambda: ob.gradient_descent(X, y, rate, STEPS),
        lambda: ob.gradient_descent(X, y, rate, STEPS, momentum=0.5),
    ]
    np.testing.assert_allclose(calls[1]().losses, calls[0]()[1], rtol=1e-8)
    plain, ours, momentum = (median_seconds(call, least=3) for call in calls)
    name = f"{m:,} × {n}" + (", far from centred" if offset else "")
    return [name, *(f"{1e3 * t:.2f}" for t in (plain, ours, momentum)), f"{plain / ours:.1f}×"]


if __name__ == "__main__":
    print_table(
        f"{STEPS} steps of descent (ms)",
        ["X", "Plain loop", "`gradient_descent`", "With momentum", "Plain ÷ ours"],
        [*(row(*shape) for shape in SHAPES), row(100_000, 2, offset=2000), row(50, 20_000)],
    )
