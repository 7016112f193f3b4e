"""Mistakes that students make lose their points, and the visible checks say why."""

import pytest
from hint_runner import BY_NAME

SVD = "U, s, Vt = np.linalg.svd(X, full_matrices=False)\n"
STEPS = "for _ in range(steps):\n"

# What the question asks for, a wrong answer, and words that its hint must hold.
WRONG = [
    ("loss", "return np.sum((X @ theta - y) ** 2)", "too large by a factor of 2"),
    ("loss", "return np.mean((X @ theta - y) ** 2) / 2", "a mean in place of a sum"),
    ("loss", "return np.sum((X @ theta.reshape(-1, 1) - y) ** 2) / 2", "broadcast"),
    ("loss", "return (X @ theta - y) ** 2 / 2", "A sum is missing"),
    ("loss", "return np.sum((X * theta - y) ** 2) / 2", "the matrix product is `@`"),
    ("loss", "return np.sum(X**2 @ theta**2 - y**2) / 2", "Square the whole residual"),
    ("loss", "return np.linalg.norm(X @ theta - y) / 2", "has to be squared"),
    ("loss", "y -= X @ theta\nreturn y @ y / 2", "changed its input `y` in place"),
    ("loss", "print(np.sum((X @ theta - y) ** 2) / 2)", "`return` missing"),
    ("loss", "return np.mean((X @ theta - y) ** 2)", "mean squared error"),
    ("loss", "return np.sum((X @ theta - y) ^ 2) / 2", "a power is `**`"),
    ("loss", "raise NotImplementedError()", "not written yet"),
    ("gradient", "return X @ (X @ theta - y)", "transpose missing"),
    ("gradient", "return np.dot(X, np.dot(X, theta) - y)", "transpose missing"),
    ("gradient", "return X.T @ (y - X @ theta)", "wrong sign"),
    ("gradient", "return 2 * X.T @ (X @ theta - y)", "too large by a factor of 2"),
    ("gradient", "return 2 * X.T @ (y - X @ theta)", "wrong sign, and is too large"),
    ("gradient", "return X.T * (X @ theta - y)", "use `@`"),
    ("gradient", "return X.T @ (X @ theta[:, None] - y)", "broadcast to (m, m)"),
    ("gradient", "return X.T @ (X @ theta - y)[:, None]", "Drop the axis of length 1"),
    ("gradient", "return X.T @ (X @ theta - y) / len(y)", "a mean in place of a sum"),
    ("gradient", "return 2 * X.T @ (X @ theta - y) / len(y)", "do not divide by m"),
    ("gradient", "return y - X @ theta", "That is the residual"),
    ("gradient", "return X[:, 1:].T @ (X @ theta - y)", "forgotten the intercept"),
    ("quadratic_gradient", "return 2 * A @ theta + b", "A transpose is missing"),
    ("quadratic_gradient", "return (A + A.T) @ theta", "linear term"),
    ("quadratic_gradient", "return (A + A.T) @ theta + b @ theta", "does not depend on θ"),
    ("quadratic_gradient", "A += A.T\nreturn A @ theta + b", "changed its input `A`"),
    ("best_step", "best_step = 0.001", "lower loss"),
    (
        "best_step",
        "X = ob.design_matrix(t)\ng = ob.gradient(X, y, [90, -1.5])\n"
        "best_step = g @ g / (2 * np.sum((X @ g) ** 2))",
        "too small by a factor of 2",
    ),
    (
        "central_gradient",
        "return [(f(theta + d) - f(theta)) / h for d in h * np.eye(len(theta))]",
        "forward difference",
    ),
    (
        "central_gradient",
        "return [(f(theta + d) - f(theta - d)) / h for d in h * np.eye(len(theta))]",
        "too large by a factor of 2",
    ),
    (
        "central_gradient",
        "return [(f(theta + d) - f(theta - d)) / 2 * h for d in h * np.eye(len(theta))]",
        "brackets",
    ),
    (
        "central_gradient",
        "g = []\nfor j in range(len(theta)):\n    up, down = theta.copy(), theta.copy()\n"
        "    up[j] += h\n    down[j] -= h\n    g.append((f(up) - f(down)) / (2 * h))\nreturn g",
        "integer array",
    ),
    (
        "central_gradient",
        "g, at = [], theta.astype(float)\nfor j in range(len(at)):\n    at[j] += h\n"
        "    up = f(at)\n    at[j] -= 2 * h\n    g.append((up - f(at)) / (2 * h))\nreturn g",
        "Put each coordinate back",
    ),
    (
        "cooling_jacobian",
        "d = np.exp(-theta[2] * t)\nreturn np.array([t**0, d, -theta[1] * t * d])",
        "rows and columns are swapped",
    ),
    (
        "cooling_jacobian",
        "d = np.exp(-theta[2] * t)\nreturn np.array([t**0, d, theta[1] * t * d]).T",
        "column 2, which has the wrong sign",
    ),
    (
        "cooling_jacobian",
        "d = np.exp(-theta[2] * t)\nreturn np.array([t**0, d, -theta[1] * d]).T",
        "derivative of the exponent",
    ),
    ("model_gradient", "return jacobian(theta) @ (predict(theta) - y)", "transpose missing"),
    ("model_gradient", "return jacobian(theta).T @ predict(theta)", "y must appear"),
    ("model_gradient", "return jacobian.T @ (predict - y)", "Call it first"),
    ("cooling_jacobian", "return np.array([1, t, t]).T", "an entry for each row"),
    ("true_gradient", "true_gradient = friends_gradient(t, y, [20, 80, 0.03])", "not predict"),
    ("design_matrix", "return np.column_stack([x, np.ones(len(x))])", "ones goes first"),
    ("design_matrix", "return x.reshape(len(x), -1)", "forgotten the intercept"),
    ("normal_equations", "return X @ X.T, X.T @ y", "wrong factor"),
    ("normal_equations", "return X.T * X, X.T @ y", "the matrix product is `@`"),
    ("normal_equations", "return 2 * X.T @ X, 2 * X.T @ y", "factor of 2"),
    ("normal_equations", "return X.T @ X", "should return 2 results"),
    ("normal_equations", "return np.linalg.solve(X.T @ X, X.T @ y)", "should return 2 results"),
    ("normal_equations", "return X.T @ y, X.T @ X", "G first"),
    ("design_matrix", "return np.hstack([np.ones(len(x)), x])", "column_stack"),
    ("r_squared", "return y_hat.var() / y.var()", "ratio of variances"),
    ("fit", "return np.linalg.solve(x.T @ x, x.T @ y)", "forgotten the intercept"),
    ("fit", "X = ob.design_matrix(x)\nreturn (X.T @ X) ** -1 @ X.T @ y", "invert each entry"),
    ("fit", "X = ob.design_matrix(x)\nreturn np.linalg.inv(X) @ y", "needs a square matrix"),
    ("fit", "return np.linalg.inv(np.outer(y, y)) @ y", "has no inverse"),
    ("tariff", "tariff = np.linalg.lstsq(trips, fares)[0]", "forgotten the intercept"),
    ("tariff", "tariff = np.linalg.lstsq(ob.design_matrix(trips), fares)[0][::-1]", "reverse"),
    ("tariff", "pass", "still `...`"),
    ("capped_rates", "capped_rates = np.linalg.lstsq(trips, fares)[0]", "fixed charge of 2"),
    ("hat_matrix", "return X @ X.T", "An inverse is missing"),
    ("hat_matrix", "return np.linalg.inv(X.T @ X) @ X.T", "One more factor"),
    ("pull", "pull = fares[0] + 20", "Give the rise"),
    ("r_squared", "return 1 - np.sum((y - y_hat) ** 2) / np.sum(y**2)", "from its mean"),
    ("r_squared", "return np.corrcoef(y, y_hat)[0, 1] ** 2", "squared correlation"),
    (
        "orthonormal_columns",
        "for j in range(X.shape[1]):\n    X[:, j] -= X[:, :j] @ (X[:, :j].T @ X[:, j])\n"
        "    X[:, j] /= np.linalg.norm(X[:, j])\nreturn X",
        "changed its input `X`",
    ),
    (
        "orthonormal_columns",
        "Q = np.zeros(X.shape)\nfor j in range(X.shape[1]):\n"
        "    v = X[:, j] - Q[:, j - 1] * (Q[:, j - 1] @ X[:, j])\n"
        "    Q[:, j] = v / np.linalg.norm(v)\nreturn Q",
        "all earlier columns",
    ),
    ("descent_step", "return theta + rate * X.T @ (X @ theta - y)", "goes uphill"),
    ("descent_step", "theta -= rate * X.T @ (X @ theta - y)\nreturn theta", "`theta` in place"),
    (
        "descend",
        f"theta = start.copy()\npath = [theta]\n{STEPS}"
        "    theta -= rate * gradient(theta)\n    path.append(theta)\nreturn np.array(path)",
        "Every row is the same array",
    ),
    (
        "descend",
        f"path = []\n{STEPS}    start = start - rate * gradient(start)\n    path.append(start)\n"
        "return np.array(path)",
        "Row 0",
    ),
    (
        "descend",
        f"theta, path = start.copy(), [start]\n{STEPS}"
        "    theta -= rate * gradient(theta)\n    path.append(theta)\nreturn np.array(path)",
        "Later rows are one array",
    ),
    ("learning_rates", "return np.array([1, 2]) / np.linalg.norm(X, 2) ** 2", "steep factor 0"),
    ("held_out_error", "return y[not train].std()", "use `~`"),
    ("error_factors", "return 1 - rate * np.linalg.svd(X)[1][::-1]", "Square them"),
    ("error_factors", "return 1 - rate * np.linalg.svd(X)[1] ** 2", "reverse order"),
    ("steps_needed", "steps_needed = 16", "Which factor is slow"),
    ("steps_needed", "steps_needed = 1e12", "Which factor is slow"),
    (
        "learning_rates",
        "low, *_, high = np.linalg.eigvalsh(X.T @ X)\nreturn 1 / (high + low), 1 / high",
        "too small by a factor of 2",
    ),
    (
        "kappas",
        "kappas = [np.linalg.cond(ob.design_matrix(a)) for a in (area, area - area.mean())]",
        "condition number of X",
    ),
    ("standardise", "return (x - x.mean()) / x.std(), x.mean(), x.std()", "axis=0"),
    ("original_coefficients", "return np.r_[phi[0], phi[1:] / scales]", "changed the intercept"),
    (
        "original_coefficients",
        "return np.r_[phi[0] - (phi[1:] * scales) @ means, phi[1:] * scales]",
        "upside down",
    ),
    (
        "heavy_ball",
        f"path, move = [start], 0\n{STEPS}    move = -beta * move - rate * gradient(path[-1])\n"
        "    path.append(path[-1] + move)\nreturn path",
        "previous move has the wrong sign",
    ),
    (
        "heavy_ball",
        f"path, last = [start], 0\n{STEPS}    step = -rate * gradient(path[-1])\n"
        "    path.append(path[-1] + step + beta * last)\n    last = step\nreturn path",
        "its own momentum",
    ),
    ("left_inverse", "return X @ np.linalg.inv(X.T @ X)", "rows and columns are swapped"),
    ("numerical_rank", "return np.sum(np.linalg.svd(X)[1] > rtol)", "relative to the largest"),
    ("svd_pseudoinverse", SVD + "return Vt.T / s @ U.T", "Drop each singular value"),
    (
        "svd_pseudoinverse",
        SVD + "return Vt @ np.diag([1 / v if v > rtol * s[0] else 0 for v in s]) @ U.T",
        "rows of `Vt`",
    ),
    ("shortest", "shortest = [*np.linalg.lstsq(X_exact[:, :2], sales)[0], 0]", "makes it shorter"),
    ("descent_limit", "return np.linalg.pinv(X) @ y", "limit from zero"),
    ("condition_number", "e = np.linalg.eigvalsh(X.T @ X)\nreturn e[-1] / e[0]", "of XᵀX"),
    (
        "condition_number",
        "e = np.linalg.eigvalsh(X.T @ X)\nreturn np.sqrt(e[-1] / e[0])",
        "round-off",
    ),
    ("worst_shift", "worst_shift = np.linalg.cond(X_rounded)", "relative changes"),
    ("truncated_solution", SVD + "return Vt.T @ (U.T @ y / s)", "only k terms"),
    ("truncated_solution", SVD + "return Vt[:, :k] @ (y @ U[:, :k] / s[:k])", "rows of `Vt`"),
    (
        "fit_plane",
        "X = ob.design_matrix(x)\nreturn np.linalg.solve(X.T @ X, X.T @ y)",
        "Centre x",
    ),
    (
        "fit_plane",
        "X = ob.design_matrix(x - x.mean(axis=0))\nreturn np.linalg.solve(X.T @ X, X.T @ y)",
        "Shift it back",
    ),
    ("predict", "return x @ theta", "forgotten the intercept"),
    ("predict", "return x @ theta[1:]", "add the intercept"),
    ("rms_error", "return np.sum((y - y_hat) ** 2)", "sum of squares"),
    ("rms_error", "return np.mean((y - y_hat) ** 2)", "square root missing"),
    ("rms_error", "return np.sqrt(np.mean((y.reshape(-1, 1) - y_hat) ** 2))", "broadcast"),
    ("leftover", "return v - (u @ v) / (u @ u) * u", "through the origin"),
    ("leftover", "return v - v.mean() - np.cov(u, v)[0, 1] / u.var() * (u - u.mean())", "m − 1"),
    ("indicator_columns", "return labels[:, None] == levels", "Leave out the first level"),
    (
        "held_out_error",
        "X = ob.design_matrix(x)\ne = X @ np.linalg.lstsq(X, y)[0] - y\n"
        "return np.sqrt(np.mean(e[~train] ** 2))",
        "leaked",
    ),
]


@pytest.mark.parametrize(("name", "code", "words"), WRONG, ids=[f"{w[0]}: {w[2]}" for w in WRONG])
def test_a_wrong_answer_loses_its_points_with_the_right_hint(name, code, words):
    question = BY_NAME[name]
    assert words in (question.hint(question.answered(code), hidden=False) or "no hint")
