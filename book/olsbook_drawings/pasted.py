"""Read two columns that were pasted from a spreadsheet into the playground."""

import csv
import math
import re
from dataclasses import dataclass

import numpy as np

import olsbook as ob

MOST_ROWS = 100_000
UNIT = re.compile(r"\s*([$€£¥₹%])\s*")
Rows = list[tuple[int, list[str]]]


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


def _rows(text: str) -> Rows:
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
    """NaN unless it is a number with this decimal mark, and with any other mark between threes."""
    entry = UNIT.sub("", entry).replace("−", "-")
    point, comma = re.escape(decimal), r"[\s'’,]" if decimal == "." else r"[\s'’.]"
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}({comma}\d{{3}})+({point}\d*)?", entry):
        entry = re.sub(comma, "", entry)
    plain = re.fullmatch(rf"[-+]?(\d+{point}?\d*|{point}\d+)([eE][-+]?\d+)?", entry)
    return float(entry.replace(decimal, ".")) if plain else math.nan


def _values(rows: Rows, names: tuple[str, str], decimal: str | None) -> ob.Matrix:
    """The numbers, with the decimal mark that reads the most of them, if none is given."""
    readings = [
        np.array([[_number(entry, mark) for entry in row[:2]] for _, row in rows])
        for mark in decimal or ".,"
    ]
    values = max(readings, key=lambda reading: np.isfinite(reading).sum())
    for i, j in np.argwhere(~np.isfinite(values))[:1]:
        line, row = rows[i]
        unread = f"{row[j]!r}, which is not a number written like the others. Correct it"
        fault = unread if row[j] else "empty. Fill it in"
        raise ValueError(f"On pasted line {line}, {names[j]} is {fault}, or delete the row.")
    if all(np.isfinite(reading).all() for reading in readings):
        for i, j in np.argwhere(readings[0] != readings[-1])[:1]:
            line, row = rows[i]
            point, comma = (f"{reading[i, j]:.10g}" for reading in readings)
            raise ValueError(
                f"On pasted line {line}, {names[j]} is {row[j]!r}, which can be read in two ways. "
                f'Write decimal="." if it means {point}, or decimal="," if it means {comma}.'
            )
    return values


def _require_one_unit(rows: Rows, column: int, name: str) -> None:
    """5% beside 0.05, or $5 beside €5, would be read on different scales."""
    first = rows[0][1][column]
    for line, row in rows:
        if UNIT.findall(row[column]) != UNIT.findall(first):
            raise ValueError(
                f"On pasted line {line}, {name} is {row[column]!r}, but it began with {first!r}. "
                "Give the whole column in one unit."
            )


def _is_heading(entry: str) -> bool:
    return any(letter.isalpha() and letter not in "eE" for letter in entry) or entry.isalpha()


def read_columns(text: str, decimal: str | None = None) -> Columns:
    """Two columns of numbers, under headings or not. No row is left out in silence.

    `decimal` is "." or ",". It is needed only if the numbers can be read with either, as 1,200 can.

    >>> read_columns("area\\trent\\n30\\t510\\n52,5\\t760")
    2 rows: area from 30 to 52.5, and rent from 510 to 760.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}.')
    rows, names = _rows(text), ("x", "y")
    for line, row in rows:
        if len(row) < 2 or any(row[2:]):
            raise ValueError(f"Pasted line {line} is {row}, not two columns. Copy just x and y.")
    if rows and all(_is_heading(entry) for entry in rows[0][1] if entry):
        first, second, *_ = rows.pop(0)[1]
        names = (first or "x", second or "y")
    if len(rows) < 2:
        raise ValueError("A line needs at least two rows of numbers. Paste them into the box.")
    values = _values(rows, names, decimal)
    for column, name in enumerate(names):
        _require_one_unit(rows, column, name)
    return Columns(values[:, 0], values[:, 1], names)
