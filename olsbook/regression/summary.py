"""The regression table, in text and in HTML."""

from html import escape
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from olsbook.regression.result import Fit

MOST_ROWS = 60
MOST_NAMES = 12


def rank_note(model: "Fit") -> str:
    """Name the dependent columns, and say what follows."""
    names = [repr(model.names[j]) for j in np.flatnonzero(~model.identified)]
    listed = ", ".join(names[:MOST_NAMES])
    if len(names) > MOST_NAMES:
        listed += f" and {len(names) - MOST_NAMES} more"
    remedy = (
        "There are more coefficients than rows."
        if len(model.names) > len(model.residuals)
        else "Drop a column that is constant or that others add up to."
    )
    return (
        f"Rank {model.rank} with {len(model.names)} coefficients. Dependent columns: {listed}. "
        "The data do not determine their coefficients, which are those of the shortest solution "
        f"X⁺y and have no standard errors. {remedy}"
    )


def _title(model: "Fit") -> str:
    rows, df = len(model.residuals), model.df_residual
    return (
        f"Least squares fit: {rows:,} row{'s' * (rows != 1)}, rank {model.rank}, "
        f"{df:,} residual degree{'s' * (df != 1)} of freedom"
    )


def _p_value(p: float) -> str:
    return "<1e-16" if p < 1e-16 else f"{p:.3g}"


def _cells(model: "Fit") -> list[list[str]]:
    """The header, then one row for each coefficient."""
    cells = [["", "coef", "std err", "t", "p", "95% lower", "95% upper"]]
    columns = model.names, model.coef, model.stderr, model.tvalues, model.pvalues, model.conf_int()
    for name, coef, stderr, t, p, (lower, upper) in zip(*columns, strict=True):
        numbers = f"{coef:.6g}", f"{stderr:.4g}", f"{t:.4g}", _p_value(p)
        cells.append([name, *numbers, f"{lower:.6g}", f"{upper:.6g}"])
    return cells[: MOST_ROWS + 1]


def _notes(model: "Fit") -> list[str]:
    """The lines under the table."""
    r2 = "R²" if model.intercept else "Uncentred R² (no intercept)"
    notes = [
        f"{r2} {model.r2:.6g}, adjusted {model.r2_adjusted:.6g}, "
        f"F {model.f_statistic:.4g} (p {_p_value(model.f_pvalue)})",
        f"Residual standard deviation {model.sigma:.4g}, "
        f"condition number {model.condition_number:.3g}",
    ]
    if len(model.names) > MOST_ROWS:
        notes.insert(0, f"… and {len(model.names) - MOST_ROWS:,} more coefficients, in .coef")
    if model.rank < len(model.names):
        notes.append(rank_note(model))
    if model.df_residual == 0:
        notes.append("The fit passes through every point, so the noise cannot be estimated.")
    return notes


def as_text(model: "Fit") -> str:
    """The table in aligned columns."""
    cells = [[" ".join(row[0].split()), *row[1:]] for row in _cells(model)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:])])
        for name, *numbers in cells
    ]
    notes = [fill(note, width=88) for note in _notes(model)]
    return "\n".join([_title(model), *lines, *notes])


def as_html(model: "Fit") -> str:
    """The table in the page's own colours. It scrolls sideways on a narrow screen."""
    header, *rows = [[escape(cell) for cell in row] for row in _cells(model)]
    right = 'style="padding:0.2em 0.7em;text-align:right;white-space:nowrap"'
    left = 'style="padding:0.2em 0.7em;text-align:left"'
    head = "".join(f'<th scope="col" {right}>{cell}</th>' for cell in header[1:])
    body = "".join(
        f'<tr><th scope="row" {left}>{name}</th>'
        + "".join(f"<td {right}>{number}</td>" for number in numbers)
        + "</tr>"
        for name, *numbers in rows
    )
    return (
        # The two "ignore" classes stop MathJax from reading a $ in a name as mathematics.
        '<div class="ols-fit tex2jax_ignore mathjax_ignore">'
        f"<p><strong>{_title(model)}</strong></p>"
        '<div style="overflow-x:auto" tabindex="0">'
        '<table style="color:inherit;border-collapse:collapse;font-variant-numeric:tabular-nums">'
        f'<thead style="border-bottom:1px solid"><tr><td></td>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
        f"<p>{'<br>'.join(map(escape, _notes(model)))}</p></div>"
    )
