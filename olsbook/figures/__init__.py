"""The pieces from which the book's figures and explorers are made. They need NumPy alone."""

from olsbook.figures.diagnostics import diagnostics
from olsbook.figures.explorer import Explorer, Slider, explore
from olsbook.figures.learning_rate import learning_rate_explorer
from olsbook.figures.line_problem import LineProblem
from olsbook.figures.marks import Mark, area, arrows, line, points, segments, text
from olsbook.figures.panel import Axis, Panel, number, round_values
from olsbook.figures.picture import BookFigure, draw, figure
from olsbook.figures.scene import Frame
from olsbook.figures.shapes import ellipses, optimum, padded, plane, residuals, straight_line
from olsbook.figures.style import COLORS

__all__ = [
    "COLORS",
    "Axis",
    "BookFigure",
    "Explorer",
    "Frame",
    "LineProblem",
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
    "round_values",
    "segments",
    "straight_line",
    "text",
]
