"""The tour stands alone: it is short, needs no olsbook, and uses the book's own data."""

from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import numpy as np

import olsbook as ob
from olsbook_publishing.stand_ins import with_stand_ins

TEXT = (Path(__file__).parents[2] / "book/00-tour.ipynb").read_text("utf-8")
CELLS = nbformat.reads(TEXT, as_version=4).cells
CODE = [cell for cell in CELLS if cell.cell_type == "code"]


def test_it_is_short_and_no_cell_needs_the_package():
    assert sum(len(cell.source.split()) for cell in CELLS if cell not in CODE) <= 1500
    assert not [cell for cell in CELLS if "olsbook" in cell.source]


def test_each_plot_has_alt_text():
    plots = [cell for cell in CODE if "plt.show" in cell.source and "stand_in" not in cell.metadata]
    assert len(plots) == 5
    assert all(len(cell.metadata.mystnb.image.alt) > 20 for cell in plots)


def test_its_computing_cells_run_without_the_plots_and_make_the_books_data():
    names = {}
    for cell in CODE:
        if "plt.show" not in cell.source:
            exec(cell.source, names)
    assert np.allclose([names["x"], names["y"]], ob.datasets.line())
    assert np.allclose(names["data"], np.column_stack(ob.datasets.plane()))


def test_the_slider_draws_at_both_ends(monkeypatch):
    """`interact` keeps an error inside its widget, where running the notebook would miss it."""
    names, drawn = {}, []
    monkeypatch.setattr("ipywidgets.interact", lambda **_: lambda function: function)
    monkeypatch.setattr(plt, "show", lambda: drawn.append(plt.gcf().axes[0].lines[0].get_ydata()))
    for cell in CODE:
        if "plt.show" not in cell.source or "@interact" in cell.source:
            exec(cell.source, names)
    for mu in (names["rates"].min, names["rates"].max):
        names["show_descent"](mu)
    plt.close("all")
    assert drawn[0][-1] < drawn[0][0] == drawn[1][0] < drawn[1][-1]


def test_the_site_shows_an_explorer_in_place_of_the_slider():
    built = nbformat.reads(with_stand_ins(TEXT), as_version=4).cells
    (at,) = (i for i, cell in enumerate(built) if cell not in CELLS)
    slider, stand_in = built[at - 1 : at + 1]
    assert "@interact" in slider.source and "remove-output" in slider.metadata.tags
    assert "learning_rate_explorer" in stand_in.source
    assert stand_in.metadata.tags == ["remove-input"]
