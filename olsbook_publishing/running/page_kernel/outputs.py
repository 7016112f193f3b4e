"""What a running cell shows: text, figures and errors, sent to the page as they come."""

import io
import sys
import traceback
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
MOST_CHARACTERS = 20_000
MOST_FIGURES = 12
MOST_FRAMES = 8
CELL_FILE = "<cell "
NO_MAGIC = "Lines that start with % or ! are commands to Jupyter, and do not work in the page."


class Outputs(io.TextIOBase):
    """A cell's standard output, and its `display`."""

    def __init__(self, send: Callable[[Json], None]) -> None:
        self.send, self.room = send, MOST_CHARACTERS
        self.figures: list[Any] = []

    def write(self, text: str) -> int:
        """Send as much of the text as there is room for."""
        if text and self.room >= 0:
            self.send({"kind": "text", "text": text[: self.room]})
            self.room -= len(text)
            if self.room < 0:
                self.note(f"Only the first {MOST_CHARACTERS:,} characters are shown.")
        return len(text)

    def note(self, text: str) -> None:
        """Send a remark of the page's own."""
        self.send({"kind": "note", "text": text})

    def display(self, *values: Any) -> None:
        """Show each value: the book's figures as figures, and anything else as text."""
        kit = sys.modules.get("olsbook.figures")
        for value in values:
            if not (kit and isinstance(value, kit.Explorer | kit.BookFigure)):
                self.write(f"{value!r}\n")
            elif len(self.figures) == MOST_FIGURES:
                raise RuntimeError(f"A cell can show at most {MOST_FIGURES} figures in the page.")
            else:
                live = len(self.figures) if isinstance(value, kit.Explorer) else None
                self.send({"kind": "figure", "scene": value.opening(), "explorer": live})
                self.figures.append(value)


def describe(error: BaseException, file: str) -> str:
    """An error with the lines of the page's cells that led to it, and none of a library's."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename.startswith(CELL_FILE)]
    places = [(frame.filename, frame.lineno, frame.line) for frame in own]
    message = f"{type(error).__name__}: {error}".removesuffix(": ")
    if hint := getattr(error, "_render_traceback_", None):
        places, message = [], "\n".join(hint())
    elif isinstance(error, SyntaxError) and error.filename == file:
        places.append((file, error.lineno, (error.text or "").strip()))
        magic = (error.text or "").lstrip().startswith(("%", "!"))
        message = NO_MAGIC if magic else f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, NameError | AttributeError):  # with Python's "Did you mean"
        message = list(traceback.TracebackException.from_exception(error).format())[-1].strip()
    lines = [
        f"Line {number}{'' if name == file else ' of an earlier cell'}: {line}"
        for name, number, line in list(dict.fromkeys(places))[-MOST_FRAMES:]
    ]
    return "\n".join([*lines, message])[:MOST_CHARACTERS]
