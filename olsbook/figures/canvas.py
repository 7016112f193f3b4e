"""A matplotlib figure in the book's style, which shows itself once."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from olsbook.figures.output import TO_SEE, Bundle, publish
from olsbook.figures.picture import BookFigure
from olsbook.figures.style import COLORS, DPI, SITE_MIME, building_site
from olsbook.optional import needs

with needs("notebooks"):
    import matplotlib as mpl
    from cycler import cycler
    from matplotlib.figure import Figure
    from PIL import Image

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
        buffer = io.BytesIO()
        with mpl.rc_context(_RC):
            self.savefig(buffer, format="png", dpi=DPI, facecolor="white")
        small = io.BytesIO()  # a palette makes the file about a third of the size
        Image.open(buffer).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(
            small, "png"
        )
        return base64.b64encode(small.getvalue()).decode()

    def bundle(self, name: str) -> Bundle:
        """A notebook's output: the picture, and the text that the book stores in its place."""
        size = {"image/png": {"width": round(100 * self.get_figwidth()), "alt": self.alt}}
        return {"image/png": self.png(), "text/plain": f"{name}\n{TO_SEE}"}, size

    def for_site(self, scene: dict[str, Any]) -> Bundle:
        """The output that the site's build turns into a figure."""
        return {SITE_MIME: {"png": self.png(), "alt": self.alt, "scene": scene}}, {}

    def _ipython_display_(self) -> None:
        if building_site():
            publish(self.for_site(self.opening()))
        elif any(panel.z for panel in self.panels):
            from olsbook.figures.widget import live

            publish(live(self.bundle(repr(self)), self.opening(), lambda _: {}))
        else:
            publish(self.bundle(repr(self)))


@contextmanager
def styled(alt: str, height: float, width: float) -> Iterator[Canvas]:
    """An empty canvas, with the book's style in force inside the `with` block."""
    with mpl.rc_context(_RC):
        fig = Canvas(figsize=(width, height), layout="constrained")
        fig.alt = alt
        yield fig
