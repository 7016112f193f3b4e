"""One look for every figure: a colour for each quantity, and a figure that shows itself once."""

import base64
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure
from PIL import Image

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
COLORS = {
    "data": "#0072B2",  # observations
    "fit": "#D55E00",  # the current model, or whatever the controls move
    "residual": "#CC79A7",  # residuals and errors
    "best": "#009E73",  # the optimum, the exact answer or the truth
    "path": "#E69F00",  # iterates of a descent, and gradients
    "other": "#56B4E9",  # one more thing to compare
    "guide": "#8A8F98",  # contours and reference lines
    "ink": "#222832",  # annotations
}
WIDTH = 6.6  # inches: the width of the text in the PDF
DPI = 180
SITE_FLAG = "OLSBOOK_SITE"
SITE_MIME = "application/vnd.olsbook.figure+json"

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


def building_site() -> bool:
    """Whether this kernel was started by the site's build."""
    return SITE_FLAG in os.environ


class BookFigure(Figure):
    """A matplotlib figure with alt text. pyplot does not know it, so it is never shown twice."""

    alt = ""
    scene: dict[str, Any] | None = None
    """What a browser draws in place of the picture, so that panels can stack or rotate."""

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

    def bundle(self) -> dict[str, Any]:
        """The notebook output: a picture, or what the site's build turns into one."""
        if building_site():
            return {SITE_MIME: {"png": self.png(), "alt": self.alt, "scene": self.scene}}
        picture = {"image/png": self.png(), "text/plain": repr(self)}
        if scene := self.scene:
            from olsbook.figures.widget import live

            return picture | live(scene, lambda _: scene)
        return picture

    def __repr__(self) -> str:
        return f"<Figure: {self.alt}>"

    def _ipython_display_(self) -> None:
        from IPython.display import publish_display_data

        size = {"image/png": {"width": round(100 * self.get_figwidth()), "alt": self.alt}}
        publish_display_data(self.bundle(), size)  # type: ignore[no-untyped-call]


@contextmanager
def figure(alt: str, height: float = 3.4, width: float = WIDTH) -> Iterator[BookFigure]:
    """An empty matplotlib figure, with the book's style in force inside the `with` block.

    >>> with figure("A rising line.") as fig:
    ...     _ = fig.subplots().plot([0, 1], [0, 2])
    >>> fig
    <Figure: A rising line.>
    """
    with mpl.rc_context(_RC):
        fig = BookFigure(figsize=(width, height), layout="constrained")
        fig.alt = alt
        yield fig
