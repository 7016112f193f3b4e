"""Figures with no controls. Matplotlib is loaded only to paint one."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from olsbook.figures.marks import Mark
from olsbook.figures.panel import Panel
from olsbook.figures.scene import Frame, describe, pack
from olsbook.figures.style import WIDTH

if TYPE_CHECKING:
    from olsbook.figures.canvas import Canvas


class BookFigure:
    """A figure with alt text. Wherever matplotlib is installed, it is a matplotlib figure too.

    Examples
    --------
    >>> with ob.figures.figure("A line.") as fig:
    ...     _ = fig.subplots().plot([0, 1])
    >>> fig
    <Figure: A line.>
    """

    alt = ""
    panels: Sequence[Panel] = ()
    marks = Frame("")

    def opening(self) -> dict[str, Any]:
        """The scene that a browser draws, as JSON. It is empty unless made of marks."""
        if not self.panels:
            return {}
        return describe(self.alt, self.panels) | pack([self.marks], self.panels)

    def __repr__(self) -> str:
        return f"<Figure: {self.alt}>"


def draw(alt: str, *panels: tuple[Panel, Sequence[Mark]]) -> BookFigure:
    """A figure with no controls, made of marks. A 3D one can still be rotated.

    Parameters
    ----------
    alt
        What the picture shows, for someone who cannot see it.
    *panels
        A (panel, list of marks) pair for each plot.

    Returns
    -------
    BookFigure

    Examples
    --------
    >>> from olsbook.figures import Axis, points
    >>> draw("Two points.", (Panel(Axis("x", 0, 3), Axis("y", 0, 3)), [points([1, 2], [2, 1])]))
    <Figure: Two points.>
    """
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
    """An empty matplotlib figure, with the book's style in force inside the `with` block.

    Parameters
    ----------
    alt
        What the picture shows, for someone who cannot see it.
    height, width
        In inches.

    Returns
    -------
    context manager
        It gives a `BookFigure`.

    Examples
    --------
    >>> with figure("A rising line.") as fig:
    ...     _ = fig.subplots().plot([0, 1], [0, 2])
    >>> fig
    <Figure: A rising line.>
    """
    from olsbook.figures.canvas import styled

    return styled(alt, height, width)
