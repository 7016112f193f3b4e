"""`fit`, with its standard errors and input checks, beside four libraries."""

import time
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import scipy.linalg
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

from benchmarks.timing import median_seconds, print_table
from olsbook.regression import fit

SHAPES = [
    (1_000_000, 1),
    (500_000, 2),
    (200_000, 5),
    (100_000, 10),
    (1_000_000, 10),
    (20_000, 50),
    (100_000, 100),
    (3_200, 320),
    (10_000, 500),
]
LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "DataFrame": pd.DataFrame,
    # As pd.read_csv makes them: each column is an array of its own.
    "DataFrame by columns": lambda x: pd.DataFrame(dict(enumerate(x.T.copy())), copy=False),
}


def problem(rows, columns, condition=1.0):
    """Columns with mean 3 and the given condition number once centred, and a noisy y."""
    rng = np.random.default_rng(0)
    rotation, _ = np.linalg.qr(rng.normal(size=(columns, columns)))
    x = rng.normal(size=(rows, columns)) * np.geomspace(1, 1 / condition, columns) @ rotation + 3
    return x, x @ rng.normal(size=columns) + rng.normal(size=rows)


def race(calls):
    """Each call's best median from three interleaved rounds, so that noise spares them equally."""
    times = dict.fromkeys(calls, np.inf)
    for name, call in [*calls.items()] * 3:
        time.sleep(0.15)  # NumPy's and SciPy's BLAS threads spin for a while, and slow each other.
        times[name] = min(times[name], median_seconds(call, budget=0.1, least=2))
    return times


def libraries(x, y):
    """Each library's fit. The column of ones is made beforehand, outside the timing."""
    X = np.column_stack([np.ones(len(x)), x])
    return {
        "lstsq": lambda: np.linalg.lstsq(X, y),
        "gelsy": lambda: scipy.linalg.lstsq(X, y, lapack_driver="gelsy"),
        "scikit-learn": lambda: LinearRegression().fit(x, y),
        "statsmodels": lambda: sm.OLS(y, X).fit().bse,
    }


def extra_memory(x, y):
    """The peak beyond what the result keeps, as a share of the data's size in float64."""
    tracemalloc.start()
    model = fit(x, y)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return (peak - kept) / (x.size * 8 + model.fitted.nbytes)


def well_conditioned():
    for shape in SHAPES:
        x, y = problem(*shape)
        forms, theirs = {name: layout(x) for name, layout in LAYOUTS.items()}, libraries(x, y)
        times = race(theirs | {name: partial(fit, data, y) for name, data in forms.items()})
        fastest = min(theirs, key=times.get)
        cells = [f"{times[fastest] / times[name]:.1f}×" for name in forms]
        memory = max(extra_memory(data, y) for data in forms.values())
        yield label(shape), f"{fastest}, {times[fastest] * 1e3:.1f} ms", *cells, f"{memory:.0%}"


def against(library, cases):
    for *shape, condition in cases:
        x, y = problem(*shape, condition)
        ours, theirs = race({"fit": partial(fit, x, y), library: libraries(x, y)[library]}).values()
        times = f"{ours * 1e3:.2f} ms", f"{theirs * 1e3:.2f} ms"
        yield label(shape), f"{condition:.0e}", *times, f"{ours / theirs:.2f}"


def growth():
    for condition in (1, 1e8):
        few, many = race(
            {rows: partial(fit, *problem(rows, 10, condition)) for rows in (100_000, 1_000_000)}
        ).values()
        yield f"{condition:.0e}", f"{few * 1e3:.1f} ms", f"{many * 1e3:.1f} ms", f"{many / few:.1f}"


def label(shape):
    return "{:,} × {:,}".format(*shape)


def main():
    print_table(
        "fit on well-conditioned data: speed-up (target: 3×; extra memory under 50%)",
        ["Rows × columns", "Fastest library", *LAYOUTS, "Extra memory"],
        well_conditioned(),
    )
    ill_conditioned = [(500_000, 2), (1_000_000, 10), (20_000, 100), (3_200, 320)]
    for title, library, cases in [
        (
            "fit on ill-conditioned data (target: a ratio of 2 or less)",
            "statsmodels",
            [(*shape, 1e10) for shape in ill_conditioned],
        ),
        (
            "fit on 100 rows (target: a ratio of 1 or less)",
            "scikit-learn",
            [(100, 1, 1), (100, 3, 1), (100, 10, 1), (100, 30, 1), (100, 10, 1e8)],
        ),
    ]:
        header = ["Rows × columns", "Condition number", "fit", library, "Ratio"]
        print_table(title, header, against(library, cases))
    print_table(
        "fit on ten times the rows, with 10 columns (target: a ratio of about 10)",
        ["Condition number", "100,000 rows", "1,000,000 rows", "Ratio"],
        growth(),
    )


if __name__ == "__main__":
    main()
