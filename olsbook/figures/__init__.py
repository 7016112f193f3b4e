"""The book's figures and explorers, and the pieces for making new ones."""

from olsbook.optional import needs

with needs("notebooks"):
    from olsbook.figures.diagnostics import diagnostics
    from olsbook.figures.explorer import Explorer, Slider, explore
    from olsbook.figures.learning_rate import learning_rate_explorer
    from olsbook.figures.marks import Mark, area, arrows, line, points, segments, text
    from olsbook.figures.panel import Axis, Panel, number
    from olsbook.figures.scene import Frame
    from olsbook.figures.shapes import ellipses, optimum, padded, plane, residuals, straight_line
    from olsbook.figures.still import draw
    from olsbook.figures.style import COLORS, BookFigure, figure

__all__ = [
    "COLORS",
    "Axis",
    "BookFigure",
    "Explorer",
    "Frame",
    "Mark",
    "Panel",
    "Slider",
    "area",
    "arrows",
    "diagnostics",
    "draw",
    "ellipses",
    "explore",
    "figure",
    "learning_rate_explorer",
    "line",
    "number",
    "optimum",
    "padded",
    "plane",
    "points",
    "residuals",
    "segments",
    "straight_line",
    "text",
]
