"""`fit`, with its standard errors and input checks, beside four libraries."""

import time
import tracemalloc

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


def seconds(call):
    time.sleep(0.2)  # NumPy's and SciPy's BLAS threads spin for a while, and would slow each other.
    return median_seconds(call, budget=0.2, least=3)


def libraries(x, y):
    """Each library's fit. The column of ones is made beforehand, outside the timing."""
    X = np.column_stack([np.ones(len(x)), x])
    return {
        "lstsq": lambda: np.linalg.lstsq(X, y),
        "gelsy": lambda: scipy.linalg.lstsq(X, y, lapack_driver="gelsy"),
        "scikit-learn": lambda: LinearRegression().fit(x, y),
        "statsmodels": lambda: sm.OLS(y, X).fit().bse,
    }


def fit_seconds(x, y):
    return seconds(lambda: fit(x, y))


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
        times = {name: seconds(call) for name, call in libraries(x, y).items()}
        fastest = min(times, key=times.get)
        cells, memory = [], 0.0
        for layout in LAYOUTS.values():
            data = layout(x)
            ours, memory = fit_seconds(data, y), max(memory, extra_memory(data, y))
            cells.append(f"{ours * 1e3:.1f} ms, {times[fastest] / ours:.1f}×")
        yield label(shape), f"{fastest}, {times[fastest] * 1e3:.1f} ms", *cells, f"{memory:.0%}"


def against(library, cases):
    for *shape, condition in cases:
        x, y = problem(*shape, condition)
        ours, theirs = fit_seconds(x, y), seconds(libraries(x, y)[library])
        times = f"{ours * 1e3:.2f} ms", f"{theirs * 1e3:.2f} ms"
        yield label(shape), f"{condition:.0e}", *times, f"{ours / theirs:.2f}"


def growth():
    for condition in (1, 1e8):
        few, many = (fit_seconds(*problem(rows, 10, condition)) for rows in (100_000, 1_000_000))
        yield f"{condition:.0e}", f"{few * 1e3:.1f} ms", f"{many * 1e3:.1f} ms", f"{many / few:.1f}"


def label(shape):
    return "{:,} × {:,}".format(*shape)


def main():
    print_table(
        "fit on well-conditioned data: time and speed-up (target: 3×; extra memory under 50%)",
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
