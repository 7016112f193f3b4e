"""What the explorer of chapter 11 says, against digits that are counted here."""

import re

import numpy as np
import pytest

import olsbook as ob
from olsbook_drawings import ch11

SOLVERS = {
    "inverse": ob.solve_inverse,
    "Cholesky": ob.solve_cholesky,
    "QR": ob.solve_qr,
    "SVD": ob.solve_svd,
}


def digits(solve, power, residual):
    """The correct digits of θ = (1, 1, 1) at κ(X) = 10**power, and 0 for a refusal."""
    rng = np.random.default_rng(power)
    U, V = np.linalg.qr(rng.normal(size=(9, 4))).Q, np.linalg.qr(rng.normal(size=(3, 3))).Q
    X = U[:, :3] * np.geomspace(1, 10.0**-power, 3) @ V.T
    try:
        theta = solve(X, X.sum(axis=1) + residual * U[:, 3])
    except ValueError:
        return 0.0
    return -np.log10(max(abs(theta - 1).max(), 1e-16))


@pytest.fixture(scope="module")
def explorer():
    results = {
        residual: np.array([[digits(s, k, residual) for s in SOLVERS.values()] for k in range(16)])
        for residual in (0, 1)
    }
    return ch11.losing_digits(results, list(SOLVERS))


@pytest.mark.parametrize(
    ("change", "cholesky", "qr"),
    [({}, 4, 10), ({"power": 0}, 16, 16), ({"power": 8}, 0, 8), ({"residual": 1}, 4, 4)],
)
def test_the_read_out_follows_the_two_rules(explorer, change, cholesky, qr):
    said = re.fullmatch(r"Cholesky (.*), and QR (.*)\.", explorer.frame(**change).readout)
    counts = [0 if words == "refuses" else float(words.split()[1]) for words in said.groups()]
    assert counts == pytest.approx([cholesky, qr], abs=2)


def test_the_jump_and_the_far_end(explorer):
    assert list(explorer.jumps.values()) == [{"power": 8}]
    assert explorer.frame(power=15).readout == "Cholesky refuses, and QR refuses."
