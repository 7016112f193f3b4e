"""Read two columns that were pasted from a spreadsheet into the playground."""

import csv
import math
from dataclasses import dataclass

import numpy as np

import olsbook as ob

MOST_ROWS = 100_000


@dataclass(frozen=True, repr=False)
class Columns:
    """The two columns, and their headings."""

    x: ob.Vector
    y: ob.Vector
    names: tuple[str, str]

    def __repr__(self) -> str:
        pairs = zip(self.names, (self.x, self.y), strict=True)
        spans = (f"{name} from {v.min():.10g} to {v.max():.10g}" for name, v in pairs)
        return f"{len(self.x):,} rows: {', and '.join(spans)}."


def _rows(text: str) -> list[tuple[int, list[str]]]:
    """The entries of each line that has any, with the line's number."""
    # A spreadsheet puts tabs between columns. The others are for text from a CSV file, or typed.
    separator = next((mark for mark in "\t;," if mark in text), " ")
    lines = text.lstrip("\ufeff").splitlines(keepends=True)
    if len(lines) > MOST_ROWS + 1:
        raise ValueError(f"There are {len(lines):,} lines, and at most {MOST_ROWS:,} can be read.")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, [entry.strip() for entry in row]) for row in reader)
    return [(line, row) for line, row in rows if any(row)]


def _number(entry: str, decimal: str) -> float:
    """NaN unless it is a plain number. Where commas mark decimals, 1.200 could mean two things."""
    try:
        plain = {".", ",", "_"}.isdisjoint(entry.replace(decimal, ""))
        return float(entry.replace(decimal, ".").replace("−", "-")) if plain else math.nan
    except ValueError:
        return math.nan


def _is_heading(entry: str) -> bool:
    return any(letter.isalpha() and letter not in "eE" for letter in entry) or entry.isalpha()


def read_columns(text: str, decimal: str = ".") -> Columns:
    """Two columns of numbers, under headings or not. No row is left out in silence.

    >>> read_columns("area\\trent\\n30\\t510\\n52,5\\t760", decimal=",")
    2 rows: area from 30 to 52.5, and rent from 510 to 760.
    """
    rows, names = _rows(text), ("x", "y")
    for line, row in rows:
        if len(row) < 2 or any(row[2:]):
            raise ValueError(f"Line {line} is {row}, which is not two columns. Copy just x and y.")
    if rows and all(_is_heading(entry) for entry in rows[0][1] if entry):
        first, second, *_ = rows.pop(0)[1]
        names = (first or "x", second or "y")
    if len(rows) < 2:
        raise ValueError("A line needs at least two rows of numbers. Paste them into the box.")
    values = np.array([[_number(entry, decimal) for entry in row[:2]] for _, row in rows])
    for i, j in np.argwhere(~np.isfinite(values))[:1]:
        line, row = rows[i]
        other = "," if decimal == "." else "."
        advice = "Fill it in, or delete the row."
        if other in row[j]:
            advice = (
                f'If "{other}" marks decimals, write decimal="{other}" in the cell. If it marks '
                "thousands, turn that off in the spreadsheet and copy the columns again."
            )
        elif row[j]:
            advice = "Leave out units and signs such as % or $, or delete the row."
        raise ValueError(f"On line {line}, {names[j]} is {row[j]!r}, not a number. {advice}")
    return Columns(values[:, 0], values[:, 1], names)
