"""A matplotlib figure in the book's style, which shows itself once."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from olsbook.figures.marks import COLORS
from olsbook.figures.picture import BookFigure
from olsbook.optional import needs

with needs("notebooks"):
    import matplotlib as mpl
    from cycler import cycler
    from matplotlib.figure import Figure
    from PIL import Image

DPI = 180
TO_SEE = "To see it, choose Run All Cells in the Run menu."
_RC: Any = {
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": COLORS["guide"],
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=list(COLORS.values())),
    "grid.color": "#E8EAED",
    "legend.frameon": False,
    "legend.fontsize": 10,
    "xtick.labelsize": 10,
    "ytick.labelsize": 10,
}


class Canvas(BookFigure, Figure):
    """pyplot does not know this figure, so a notebook never shows it twice."""

    def png(self) -> str:
        """The figure as a base64 PNG."""
        full, small = io.BytesIO(), io.BytesIO()  # a palette makes it about a third of the size
        with mpl.rc_context(_RC):
            self.savefig(full, format="png", dpi=DPI, facecolor="white")
        picture = Image.open(full).convert("RGB")
        picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(small, "png")
        return base64.b64encode(small.getvalue()).decode()

    def bundle(self, name: str) -> tuple[dict[str, Any], dict[str, Any]]:
        """A notebook's output: the picture, and the text that the book stores in its place."""
        size = {"image/png": {"width": round(100 * self.get_figwidth()), "alt": self.alt}}
        return {"image/png": self.png(), "text/plain": f"{name}\n{TO_SEE}"}, size

    def _ipython_display_(self) -> None:
        from olsbook.figures.player import live, publish

        still, can_turn = self.bundle(repr(self)), any(panel.z for panel in self.panels)
        publish(*(live(still, self.opening(), lambda _: {}) if can_turn else still))


@contextmanager
def styled(alt: str, height: float, width: float) -> Iterator[Canvas]:
    """An empty canvas, with the book's style in force inside the `with` block."""
    with mpl.rc_context(_RC):
        fig = Canvas(figsize=(width, height), layout="constrained")
        fig.alt = alt
        yield fig
