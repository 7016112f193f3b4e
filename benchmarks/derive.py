"""`derive`, its numerical check included, against SymPy's matrix derivatives."""

import numpy as np
import sympy as sp
from sympy.core.cache import clear_cache

import olsbook as ob
from benchmarks.timing import median_seconds, print_table

M, N = 5, 3
SHAPES = {"X": (M, N), "B": (M, N), "A": (N, N), "y": (M, 1), "w": (N, 1), "a": (N, 1)}
X, B, A, y, w, a = (sp.MatrixSymbol(name, *shape) for name, shape in SHAPES.items())
LOSSES = [
    ("norm(X @ w - y)**2 / 2", w, lambda: (X * w - y).T * (X * w - y) / 2),
    ("norm(X @ w - y)**2 + 3 * w @ w", w, lambda: (X * w - y).T * (X * w - y) + 3 * w.T * w),
    ("w @ A @ w", w, lambda: w.T * A * w),
    ("(a @ w) * (w @ A @ w)", w, lambda: a.T * w * w.T * A * w),
    ("y @ X @ a", X, lambda: y.T * X * a),
    ("trace(X @ A @ X.T)", X, lambda: sp.Trace(X * A * X.T)),
    ("norm(X @ A - B)**2", A, lambda: sp.Trace((X * A - B).T * (X * A - B))),
    ("a @ inv(A) @ w", A, lambda: a.T * A.I * w),
    ("log(det(A))", A, lambda: sp.log(sp.Determinant(A))),
    ("sum(log(1 + exp(X @ w))) - y @ X @ w", w, None),
    ("sum(logsumexp(X @ A, axis=1)) - sum(B * (X @ A))", A, None),
    ("w @ A @ w / (w @ w)", w, None),
    ("norm(tanh(X @ A) @ a - y)**2 / 2", A, None),
]


def is_right(result, ours):
    rng = np.random.default_rng(0)
    values = {name: rng.normal(size=shape) for name, shape in SHAPES.items()}
    given = {sp.MatrixSymbol(n, *v.shape): sp.ImmutableMatrix(v) for n, v in values.items()}
    explicit = result.as_explicit() if hasattr(result, "as_explicit") else result
    theirs = np.array(explicit.subs(given).doit(), dtype=float).squeeze()
    expected = ours(**{name: values[name].squeeze() for name in ours.shapes})
    return theirs.shape == expected.shape and np.allclose(theirs, expected)


def row(text, variable, build):
    def sympy():
        clear_cache()  # or it would remember the answer
        return build().diff(variable).doit()

    ours = median_seconds(lambda: ob.derive(text, variable.name), 0.3)
    if build is None or not is_right(sympy(), ob.derive(text, variable.name)):
        return [f"`{text}`", f"{1e3 * ours:.1f}", "wrong" if build else "not tried", ""]
    theirs = median_seconds(sympy, 0.3)
    return [f"`{text}`", f"{1e3 * ours:.1f}", f"{1e3 * theirs:.1f}", f"{theirs / ours:.1f}×"]


def main():
    header = ["Loss", "derive, ms", "SymPy, ms", "Ratio"]
    print_table("Symbolic gradients", header, (row(*loss) for loss in LOSSES))


if __name__ == "__main__":
    main()
