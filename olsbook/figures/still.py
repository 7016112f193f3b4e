"""Paint a figure with matplotlib, in the book's style: for notebooks, print and the PDF."""

import base64
import io
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from olsbook.figures.depth import Placed
from olsbook.figures.marks import COLORS, Mark
from olsbook.figures.panel import Panel
from olsbook.figures.picture import DPI, WIDTH, BookFigure
from olsbook.figures.scene import Frame, rows
from olsbook.inputs import Matrix
from olsbook.optional import needs

with needs("notebooks"):
    import matplotlib as mpl
    from cycler import cycler
    from matplotlib.collections import PolyCollection
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch
    from matplotlib.text import Text
    from mpl_toolkits.mplot3d import art3d, proj3d
    from PIL import Image

POINTS_PER_PIXEL = 0.72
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
_ALIGN = {
    "center": ("center", "center", 0, 0),
    "above": ("center", "bottom", 0, 4),
    "below": ("center", "top", 0, -4),
    "left": ("right", "center", -5, 0),
    "right": ("left", "center", 5, 0),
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


def _style(mark: Mark) -> dict[str, Any]:
    size = mark.size * POINTS_PER_PIXEL
    common = {"color": COLORS[mark.color], "alpha": mark.opacity}
    if mark.kind == "area":
        return common | {"linewidth": 0}
    if mark.kind != "points":
        return common | {"linewidth": size, "linestyle": "--" if mark.dash else "-"}
    return common | {
        "linestyle": "",
        "marker": "x" if mark.shape == "cross" else "o",
        "markersize": size,
        "fillstyle": "none" if mark.shape == "ring" else "full",
        "markeredgewidth": {"dot": 0, "ring": min(1.2, size / 4), "cross": 1.8}[mark.shape],
    }


def _split(xy: Matrix) -> list[Matrix]:
    pieces = np.split(xy, np.flatnonzero(np.isnan(xy).any(axis=1)))
    return [kept for piece in pieces if len(kept := piece[~np.isnan(piece).any(axis=1)])]


def _on_page(ax: Any, xy: Matrix) -> Matrix:
    """Where points appear, so that text and arrowheads can face the reader in 3D too."""
    return np.transpose(proj3d.proj_transform(*xy.T, ax.get_proj())[:2]) if xy.shape[1] > 2 else xy


def _draw_mark(ax: Any, mark: Mark, xy: Matrix, layer: int) -> None:
    style: dict[str, Any] = _style(mark) | {"zorder": 2 + layer / 1000}
    if mark.kind == "area" and xy.shape[1] == 2:
        ax.add_collection(PolyCollection(_split(xy), **style), autolim=False)
    elif mark.kind == "area":
        ax.add_collection3d(art3d.Poly3DCollection(_split(xy), **style), autolim=False)
    elif mark.kind == "text":
        ha, va, dx, dy = _ALIGN[mark.at]
        look = {"ha": ha, "va": va, "color": COLORS[mark.color], "fontsize": 10}
        ax.annotate(mark.label, _on_page(ax, xy)[0], (dx, dy), textcoords="offset points", **look)
    elif mark.kind == "arrows":
        for start, end in (piece for piece in _split(_on_page(ax, xy)) if len(piece) == 2):
            head = {"arrowstyle": "-|>", "shrinkA": 0, "shrinkB": 0} | style
            arrow = ax.annotate("", end, start, arrowprops=head, annotation_clip=False)
            arrow.arrow_patch.set_clip_box(ax.bbox)
            arrow.set_in_layout(False)
    else:
        ax.plot(*xy.T, **style)


def _layers(panel: Panel, marks: Sequence[Mark]) -> list[tuple[Mark, Matrix]]:
    """What to paint, from the back to the front: first, and faintly, what the plane hides."""
    (ca, ce), (sa, se) = np.cos(np.radians(panel.view)), np.sin(np.radians(panel.view))
    normal = next((m.normal for m in marks if isinstance(m, Placed) and m.normal), (0, 0, 1))
    far, near = "-+" if np.dot(normal, [ca * ce, sa * ce, se]) > 0 else "+-"
    layers: dict[str, list[tuple[Mark, Matrix]]] = {far: [], "0": [], near: []}
    for mark in marks:
        xy = panel.fractions(mark)[: mark.upto]
        if not (isinstance(mark, Placed) and mark.sides):
            layers["0"].append((mark, xy))
            continue
        sides = np.array(list(mark.sides))[: mark.upto]
        for side, layer in layers.items():
            look: Any = {"opacity": mark.opacity * (mark.faint if side == far else 1)}
            part, here = replace(mark, **look), sides == side
            if mark.kind == "points":
                look["shape"] = mark.below if side == "-" else mark.shape
                layer.append((replace(mark, **look), xy[here]))
                continue
            piece = np.arange(len(xy)) // 3
            here = np.isin(piece, piece[here if side != "0" else sides != "0"], invert=side == "0")
            layer.append((part, xy[here]))
            if mark.kind == "line" and side != "0":
                foot = replace(part, kind="points", size=mark.size + 2)
                layer.append((foot, xy[here & (sides == "0")]))
    return [pair for layer in layers.values() for pair in layer]


def _add_panel(fig: Canvas, where: Any, panel: Panel, marks: Sequence[Mark]) -> None:
    ax: Any = fig.add_subplot(where, projection=panel.z and "3d")
    if panel.z is None:
        ax.set_box_aspect(panel.sides[1] / panel.sides[0] if panel.equal else None)
    else:
        ax.computed_zorder, (ax.azim, ax.elev) = False, panel.view
        ax.set_proj_type("ortho")
        ax.set_box_aspect(panel.sides, zoom=0.92)
        ax.set(xlim=(0, 1), ylim=(0, 1), zlim=(0, 1))  # `_on_page` needs the final view
        ax.tick_params(pad=-2, labelsize=8)
        for wall in (ax.xaxis, ax.yaxis, ax.zaxis):
            wall.pane.set_visible(False)
            wall.line.set_color(COLORS["guide"])
            wall.labelpad = -4
    for layer, (mark, xy) in enumerate(_layers(panel, marks)):
        if len(xy):
            _draw_mark(ax, mark, xy, layer)
    for name, axis in zip("xyz", panel.axes, strict=False):
        ticks = axis.labelled_ticks()
        getattr(ax, f"set_{name}ticks")([axis.fraction(v) for v in ticks], list(ticks.values()))
        ax.set(**{f"{name}lim": (0, 1), f"{name}label": axis.title})
    ax.set_title(panel.title)


def render(alt: str, panels: Sequence[Panel], frame: Frame) -> Canvas:
    """The frame's panels in rows, its read-out above them and one legend below."""
    lead, down = int(panels[0].lead and len(panels) > 1), len(rows(panels))
    across, plots = max(map(len, rows(panels))), frame.on(panels)
    width = WIDTH if across < 3 else 1.2 * WIDTH
    height = {1: 3.1, 2: 2.8, 3: 2.6}[across] + 0.6 * any(p.z for p in panels) * (3 - across)
    height *= 0.8 if down > 1 else 1
    lines = textwrap.wrap(frame.readout, round(12.5 * width))
    named = {m.label: m for _, held in plots for m in held if m.label and m.kind != "text"}
    columns = max(1, int(11 * width / (8 + max(map(len, named), default=0))))
    extra = 0.19 * len(lines) + 0.24 * -(-len(named) // columns)
    with styled(alt, down * height + extra, width if across > 1 else 0.85 * width) as fig:
        grid = fig.add_gridspec(down, across)
        for i, (panel, marks) in enumerate(plots):
            where = grid[0, :] if i < lead else grid[i + lead * (across - 1)]
            _add_panel(fig, where, panel, marks)
        if named:
            looks = [(mark.kind == "area", _style(mark)) for mark in named.values()]
            keys = [Patch(**look) if filled else Line2D([], [], **look) for filled, look in looks]
            fig.legend(keys, named, loc="outside lower center", ncols=columns)
        if lines:
            fig.suptitle("\n".join(lines), fontsize=9)
    for words in fig.findobj(Text):
        words.set_parse_math(False)  # labels are plain text, dollar signs included
    return fig
