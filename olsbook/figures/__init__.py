"""The pieces from which the book's figures and explorers are made. They need NumPy alone."""

from olsbook.figures.diagnostics import diagnostics
from olsbook.figures.explorer import Explorer, Slider, explore
from olsbook.figures.learning_rate import learning_rate_explorer
from olsbook.figures.line_problem import LineProblem
from olsbook.figures.marks import COLORS, Mark, area, arrows, line, points, segments, text
from olsbook.figures.panel import Axis, Panel, number, round_values
from olsbook.figures.picture import BookFigure, draw, figure
from olsbook.figures.scene import Frame
from olsbook.figures.shapes import ellipses, optimum, padded, plane, residuals, straight_line

__all__ = [
    "diagnostics", "learning_rate_explorer", "LineProblem", "draw", "figure", "BookFigure",
    "explore", "Explorer", "Slider", "Frame", "Panel", "Axis", "number", "round_values", "padded",
    "Mark", "COLORS", "points", "line", "segments", "arrows", "area", "text",
    "straight_line", "residuals", "optimum", "ellipses", "plane",
]  # fmt: skip
