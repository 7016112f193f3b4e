"""Read and write CSV files, and the numbers and text in their cells."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from olsbook_grader.limits import MB, MOST_SHEET_BYTES, ClassroomError


@dataclass
class Table:
    """The heading row and those below it, and how they were written. `lines` number the rows."""

    rows: list[list[str]]
    lines: list[int] = field(default_factory=list)
    delimiter: str = ","
    newline: str = "\r\n"
    encoding: str = "utf-8-sig"  # Excel reads UTF-8 only after a byte order mark.

    def __bytes__(self) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self.delimiter, lineterminator=self.newline).writerows(self.rows)
        return text.getvalue().encode(self.encoding)


def read_table(path: Path, is_heading: Callable[[list[str]], bool], expected: str) -> Table:
    """Start at the heading row, which one of the usual delimiters must reveal."""
    if path.stat().st_size > MOST_SHEET_BYTES:
        raise ClassroomError(f"{path} is over the limit of {MOST_SHEET_BYTES // MB} MB.")
    data = path.read_bytes()
    try:
        lines = io.StringIO(data.decode("utf-8-sig"), newline="").readlines()
        for start, line in enumerate(lines[:10]):
            delimiter = max(",;\t", key=line.count)
            if is_heading([cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]):
                encoding = "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"
                table = Table([], [], delimiter, "\r\n" if "\r" in line else "\n", encoding)
                reader = csv.reader(lines[start:], delimiter=delimiter, strict=True)
                for row in reader:
                    table.rows.append(row)
                    table.lines.append(start + reader.line_num)
                return table
    except (UnicodeDecodeError, csv.Error) as error:
        raise ClassroomError(f"Cannot read {path}: {error}. Save it as 'CSV UTF-8'.") from error
    raise ClassroomError(f"{path} is not {expected}.")


def number(value: float | None) -> str:
    """Points as people write them."""
    return "" if value is None else f"{round(value, 4) + 0.0:.10g}"


def parse_number(text: str) -> float | None:
    """With a decimal point or a decimal comma."""
    plain = text.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    return float(plain) if re.fullmatch(r"[-+]?\d{0,9}\.?\d{1,20}([Ee][-+]\d\d)?", plain) else None


def as_text(text: str) -> str:
    """Keep a spreadsheet from taking text for a formula, even if it splits at semicolons."""
    return re.sub(r"(^|;)(?=[\s\"]*[-=+@])", r"\1'", text)


def from_text(cell: str) -> str:
    """Undo `as_text`."""
    return re.sub(r"(^|;)'(?=[\s\"]*[-=+@])", r"\1", unicodedata.normalize("NFC", cell)).strip()


def fold(text: str) -> str:
    """Letters and digits alone: all that a download or a typist is sure to keep of a name."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text).casefold()))
