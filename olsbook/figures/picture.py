"""Figures with no controls. Matplotlib is loaded only to paint one."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from olsbook.figures.marks import Mark
from olsbook.figures.panel import Panel
from olsbook.figures.scene import Frame, describe, pack

if TYPE_CHECKING:
    from olsbook.figures.still import Canvas

WIDTH, DPI = 6.6, 180  # in inches, the width of the text in the PDF; and dots to the inch


class BookFigure:
    """A figure with alt text. Wherever matplotlib is installed, it is a matplotlib figure too."""

    alt = ""
    panels: Sequence[Panel] = ()
    marks = Frame("")

    def opening(self) -> dict[str, Any]:
        """The scene that a browser draws, as JSON. It is empty unless made of marks."""
        panels = self.panels
        return describe(self.alt, panels) | pack([self.marks], panels) if panels else {}

    def __repr__(self) -> str:
        return f"<Figure: {self.alt}>"


def draw(alt: str, *panels: tuple[Panel, Sequence[Mark]]) -> BookFigure:
    """A figure with no controls, from (panel, marks) pairs. A 3D one can still be rotated."""
    layout, frame = [panel for panel, _ in panels], Frame("", *(marks for _, marks in panels))
    try:
        from olsbook.figures.still import render
    except ImportError:  # as in a page of the site, where the player draws it
        fig = BookFigure()
    else:
        fig = render(alt, layout, frame)
    fig.alt, fig.panels, fig.marks = alt, layout, frame
    return fig


def figure(alt: str, height: float = 3.4, width: float = WIDTH) -> AbstractContextManager["Canvas"]:
    """An empty matplotlib figure, with the book's style in force inside the `with` block."""
    from olsbook.figures.still import styled

    return styled(alt, height, width)
