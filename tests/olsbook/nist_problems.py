"""NIST's Statistical Reference Datasets for linear regression. Run this file for the digits."""

import re
from pathlib import Path

import numpy as np
from exact_arithmetic import digits, exact_fit

from olsbook.regression import fit

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "nist"
NAMES = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
NAMES += [f"Wampler{number}" for number in range(1, 6)]


def measure(name):
    """Correct digits against the certified values, and the limit that the stored doubles set."""
    lines = (FOLDER / f"{name}.dat").read_text().splitlines()
    header, data = "\n".join(lines[:60]), np.loadtxt(lines[60:])
    coef, stderr = np.array(re.findall(r"^ +B\d+ +(\S+) +(\S+)", header, re.M), dtype=float).T
    r2 = float(re.search(r"R-Squared +(\S+)", header)[1])
    x, y, intercept = data[:, 1:], data[:, 0], not name.startswith("NoInt")
    if x.shape[1] == 1:
        x = x ** np.arange(1, len(coef) + 1 - intercept)
    model = fit(x, y, intercept)
    return {
        "Coefficients": digits(model.coef, coef),
        "Limit": digits(exact_fit(x, y, intercept).coef, coef),
        "Standard errors": digits(model.stderr, stderr),
        "R²": digits(model.r2, r2),
    }


if __name__ == "__main__":
    results = {name: measure(name) for name in NAMES}
    rows = {name: list(result.values()) for name, result in results.items()}
    rows["Mean"] = np.mean(list(rows.values()), axis=0)
    print("| Set |", " | ".join(results["Norris"]), "|\n|---|---|---|---|---|")
    for name, row in rows.items():
        print(f"| {name} |", " | ".join(f"{value:.1f}" for value in row), "|")
