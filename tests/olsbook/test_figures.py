"""`explore` and the pieces that it is made of."""

import json
import re
import subprocess
import sys
from datetime import date
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import olsbook as ob
from olsbook.figures import (
    COLORS,
    Axis,
    Frame,
    Panel,
    Slider,
    draw,
    explore,
    line,
    plane,
    points,
    residuals,
)
from olsbook.figures.diagnostics import plots
from olsbook.figures.player import WIDGET_MIME
from olsbook_publishing.site_kernel import whole_scene

BOX = Panel(Axis("x", 0, 10), Axis("y", 0, 10))
x, y = np.arange(1.0, 6), np.array([2.0, 4, 5, 4, 5])


def test_the_examples_in_the_manual_run():
    manual = (Path(__file__).parents[2] / "docs" / "explorers.md").read_text("utf-8")
    names = {}
    for code in re.findall(r"```python\n(.*?)```", manual, re.S):
        exec(re.sub(r"^(explore|ob\.figures)", r"result = \1", code, flags=re.M), names)
        assert len(json.loads(json.dumps(whole_scene(names["result"])))["frames"]) > 40
        assert names["result"].still().axes


def test_a_mark_is_stored_once_for_the_controls_that_it_depends_on():
    def frame(a, k):
        return Frame("", [points(1, 1), points(a, 2), line(range(10), 5, upto=k)])

    controls = {"a": Slider("a", range(4), 0), "k": Slider("k", range(10), 0)}
    scene = whole_scene(explore(frame, controls, [BOX], ""))
    assert (len(scene["frames"]), len(scene["marks"]), len(scene["arrays"])) == (40, 15, 6)
    _, (_, dot, path) = scene["frames"][3 * 10 + 7]
    assert scene["arrays"][scene["marks"][dot]["xy"]] == [600, 400]
    assert scene["marks"][path]["upto"] == 7


def test_a_jump_reaches_its_value_exactly():
    controls = {"a": Slider("a", [0, 1, 2], 1, show=".1f")}
    explorer = explore(lambda a: Frame(str(a), []), controls, [BOX], "", {"Go": {"a": 1.99}})
    assert explorer.layout()["controls"][0]["shown"] == ["0.0", "1.0", "2.0"]
    assert explorer.frame_at(explorer.layout()["jumps"][0][1]).readout == "1.99"


@pytest.mark.filterwarnings("error")
def test_huge_and_missing_coordinates_stay_drawable():
    encoded = BOX.encode_mark(line([5, 1e300, -1e300, np.nan, np.inf, 5], 5))["xy"]
    assert encoded[:2] == encoded[-2:] == [1000, 1000]
    assert 2000 < encoded[2] < 2**31
    assert encoded[4:10] == [None] * 6


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: points(1, 2, color="red"), "choose from"),
        (lambda: Axis("loss", 0, 1, log=True), "above zero"),
        (lambda: explore(lambda: Frame("", [], []), {}, [BOX], ""), "1 panels but 2"),
        (lambda: explore(lambda: Frame("", [points(1, 2, 3)]), {}, [BOX], ""), "3D mark"),
        (lambda: explore(lambda: Frame("", []), {}, [BOX], "", {"Go": {"b": 1}}), "jump"),
        (
            lambda: whole_scene(
                explore(lambda a: Frame("", []), {"a": Slider("a", range(30_000), 0)}, [BOX], "")
            ),
            "fewer values",
        ),
        (lambda: explore(lambda: Frame("", [points(1, 2, drag="b")]), {}, [BOX], ""), "drags"),
        (lambda: ob.figures.learning_rate_explorer(x, y, start=[0, 0, 0]), "intercept, slope"),
        (lambda: ob.figures.learning_rate_explorer(x, 1e200 * y), "Rescale"),
        (lambda: ob.figures.learning_rate_explorer([1, 1], [2, 3]), "Every x"),
        (lambda: ob.figures.learning_rate_explorer(x, y[:4]), "same number"),
        (lambda: ob.figures.learning_rate_explorer(np.c_[x, x], y), r"\(5, 2\)"),
    ],
)
def test_mistakes_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize(
    ("values", "default", "first", "last"),
    [
        (range(1990, 2021), 2000, "1990", "2020"),
        (np.arange(100_000, 100_500, 50.0), 100_050, "100000", "100450"),
        (1.7e9 + 60 * np.arange(5), 1.7e9, "1700000000", "1700000240"),
        (np.linspace(1, 1.001, 11), 1.0003, "1", "1.001"),
        (np.arange(11) * 0.1, 0.3, "0", "1"),
        (np.logspace(-9, 9, 7), 1, "10⁻⁹", "10⁹"),
        ([date(2020, 1, day) for day in (1, 2)], date(2020, 1, 2), "2020-01-01", "2020-01-02"),
    ],
)
def test_a_slider_keeps_every_value_and_tells_them_apart(values, default, first, last):
    explorer = explore(lambda v: Frame("", []), {"v": Slider("v", values, default)}, [BOX], "")
    shown = explorer.layout()["controls"][0]["shown"]
    assert (len(shown), len(set(shown)), shown[0], shown[-1]) == (*[len(values)] * 2, first, last)


def test_a_coarse_format_drops_no_value_either():
    assert len(Slider("Year", range(1990, 2021), 2000, show=".3g").including([]).values) == 31


@given(st.floats(-1, 1), st.floats(1e-9, 2), st.integers(-30, 30))
def test_ticks_are_short_and_mean_what_they_say(low, span, power):
    axis = Axis("v", low * 10.0**power, (low + span) * 10.0**power)
    plain = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹×", "--0123456789*")
    title = re.sub("10(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", "10.0**", axis.title).translate(plain)
    assert 2 <= len(axis.labelled_ticks()) <= 6
    for v, label in axis.labelled_ticks().items():
        assert len(label) <= 5
        assert eval(title, {"v": v}) == pytest.approx(float(label.translate(plain)), abs=1e-4)


def test_points_know_their_side_of_a_plane_in_the_player_and_in_a_still():
    cube, at = Panel(*(Axis(name, 0, 10) for name in "xyz")), np.array([[2.0, 2], [8, 8], [5, 5]])
    theta, heights = np.array([1, 0.5, 0.25]), np.array([4, 6, 4.75])  # the plane: 2.5, 7, 4.75
    marks = [*plane(theta, (0, 10), (0, 10)), points(*at.T, heights)]
    figure = draw("", (cube, [*marks, residuals(at, heights, 1 + at @ theta[1:])]))
    assert [mark.get("sides") for mark in figure.opening()["marks"][2:4]] == ["+-0", "+00-0000"]
    dots = [curve for curve in figure.axes[0].lines if curve.get_color() == COLORS["data"]]
    painted = [(curve.get_fillstyle(), curve.get_data_3d()[2].tolist()) for curve in dots]
    assert painted == [("none", [0.6]), ("full", [0.475]), ("full", [0.4])]


def test_a_row_of_leverage_one_is_marked():
    lone = np.r_[np.full(10, 8.0), 19]
    panel, marks = plots(ob.fit(lone, np.arange(11.0) ** 2), lone)[-1]
    assert panel.x.high > 1 and marks[-1].xy.tolist() == [[1, 0]]


def test_the_penguins_are_the_same_as_arrays():
    table, columns = ob.datasets.penguins(), ob.datasets.penguin_columns()
    assert {name: column.tolist() for name, column in columns.items()} == table.to_dict("list")


def test_frames_need_numpy_alone():
    code = """import sys
sys.modules.update(dict.fromkeys(["matplotlib", "scipy", "pandas", "anywidget", "IPython"]))
import numpy as np
import olsbook as ob
from olsbook.figures.scene import pack
birds = ob.datasets.penguin_columns()
explorer = ob.figures.learning_rate_explorer(birds["bill_length_mm"], birds["body_mass_g"])
still = ob.figures.draw("", *zip(explorer.panels, explorer.frame().panels))
sizes = [len(slider.values) for slider in explorer.controls.values()]
scene = pack(map(explorer.frame_at, np.ndindex(*sizes)), explorer.panels)
print(len(scene["frames"]) > 40, len(still.opening()["panels"]))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True 3\n"


def test_a_notebook_gets_a_picture_and_anywidgets_own_metadata(monkeypatch):
    monkeypatch.setattr("anywidget._util.get_repr_metadata", lambda: {WIDGET_MIME: "for Colab"})
    data, metadata = explore(lambda: Frame("", []), {}, [BOX], "Empty.")._repr_mimebundle_()
    assert data.keys() == {WIDGET_MIME, "image/png", "text/plain"}
    assert metadata[WIDGET_MIME] == "for Colab"
    assert data["text/plain"].startswith("<Explorer: Empty.>") and "Run All" in data["text/plain"]
