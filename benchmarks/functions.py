"""The other public functions, the import and the commands, beside what one would use instead."""

import subprocess
import sys
import tempfile
from functools import partial

import numpy as np
from scipy import optimize
from scipy.differentiate import jacobian

import olsbook as ob
from benchmarks.timing import median_seconds, print_table


def matrix_cases(m, n):
    rng = np.random.default_rng(m)
    x = rng.normal(1, 1, (m, n - 1))
    X, y, theta, w = ob.design_matrix(x), rng.normal(size=m), np.ones(n), rng.uniform(1, 2, m)
    root = np.sqrt(w)
    padded = np.vstack([X, np.eye(n)[1:]]), np.append(y, np.zeros(n - 1))
    lstsq = ("`lstsq`", lambda: np.linalg.lstsq(X, y))
    svd = ("NumPy's singular values", lambda: np.linalg.svd(X, compute_uv=False))
    bare = "the bare formula"

    def curve(t):
        return np.tanh(X @ t) - np.tanh(0.3 * X[:, 1])

    def slopes(t):
        return X / np.cosh(X @ t)[:, None] ** 2

    return {
        "design_matrix": ((x,), bare, lambda: np.column_stack([np.ones(m), x])),
        "loss": ((X, y, theta), bare, lambda: np.sum((X @ theta - y) ** 2) / 2),
        "gradient": ((X, y, theta), bare, lambda: X.T @ (X @ theta - y)),
        **{f"solve_{how}": ((X, y), *lstsq) for how in ("inverse", "cholesky", "qr", "svd")},
        "pseudoinverse": ((X,), "`pinv`", lambda: np.linalg.pinv(X)),
        "gram_schmidt": ((X,), "`qr`", lambda: np.linalg.qr(X)),
        "max_learning_rate": ((X,), *svd),
        "best_learning_rate": ((X,), *svd),
        "best_momentum": ((X,), *svd),
        "line_search_descent": (
            (X, y, 20),
            "20 plain steps",
            lambda: ob.plain_descent(X, y, 1e-9, 20),
        ),
        "solve_weighted": (
            (X, y, w),
            "`lstsq`",
            lambda: np.linalg.lstsq(X * root[:, None], y * root),
        ),
        "gauss_newton": (
            (curve, slopes, np.zeros(m), np.zeros(n), 6),
            "SciPy's `least_squares`",
            lambda: optimize.least_squares(curve, np.zeros(n), slopes),
        ),
        "solve_ridge": ((X, y, 1.0), "`lstsq`", lambda: np.linalg.lstsq(*padded)),
    }


def derivative_cases(n):
    theta, A = np.linspace(0.5, 2, n), np.random.default_rng(n).normal(size=(n, n)) / n

    def f(t):
        return np.sin(A @ t).sum()

    def field(t):
        return np.sin(A @ t)

    def adaptive(g):
        return "SciPy's `jacobian`", lambda: jacobian(lambda t: np.apply_along_axis(g, 0, t), theta)

    forward = ("`approx_fprime`", lambda: optimize.approx_fprime(theta, f))
    return {
        "forward_difference": ((f, theta, 1e-8), *forward),
        "central_difference": ((f, theta, 1e-5), *forward),
        "numerical_gradient": ((f, theta), *adaptive(f)),
        "numerical_jacobian": ((field, theta), *adaptive(field)),
        "check_gradient": ((f, lambda t: A.T @ np.cos(A @ t), theta), *adaptive(f)),
    }


def rows(small, large):
    for name in small:
        cells = [f"`{name}`", small[name][1]]
        for arguments, _, other in (small[name], large[name]):
            ours = median_seconds(partial(getattr(ob, name), *arguments), budget=0.3)
            cells += [f"{1e3 * ours:.3g}", f"{median_seconds(other, budget=0.3) / ours:.2g}×"]
        yield cells


def process(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def into_new_folder(*arguments):
    with tempfile.TemporaryDirectory() as folder:
        process("-m", "olsbook", *arguments, folder)


if __name__ == "__main__":
    header = ["Function", "Beside", "Small (ms)", "Speed", "Large (ms)", "Speed"]
    small, large = matrix_cases(100, 3), matrix_cases(200_000, 12)
    print_table("Functions of X: 100 × 3 and 200,000 × 12", header, rows(small, large))
    small, large = derivative_cases(2), derivative_cases(100)
    print_table("Derivatives: 2 and 100 variables", header, rows(small, large))
    commands = {
        "import numpy": lambda: process("-c", "import numpy"),
        "import olsbook": lambda: process("-c", "import olsbook"),
        "olsbook copy": lambda: into_new_folder("copy"),
        "olsbook release": lambda: into_new_folder("release", "--out"),
    }
    times = {name: median_seconds(call, budget=3) for name, call in commands.items()}
    print_table(
        "Whole processes",
        ["Command", "ms", "÷ `import numpy`"],
        (
            [f"`{n}`", f"{1e3 * t:.0f}", f"{t / times['import numpy']:.2f}"]
            for n, t in times.items()
        ),
    )
