"""`explore` and the pieces that it is made of."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import olsbook as ob
from olsbook.figures import Axis, Frame, Panel, Slider, explore, line, points

BOX = Panel(Axis("x", 0, 10), Axis("y", 0, 10))
x, y = np.arange(1.0, 6), np.array([2.0, 4, 5, 4, 5])


def test_the_examples_in_the_manual_run():
    manual = (Path(__file__).parents[2] / "docs" / "explorers.md").read_text("utf-8")
    names = {}
    for code in re.findall(r"```python\n(.*?)```", manual, re.S):
        exec(re.sub(r"^(explore|ob\.figures)", r"result = \1", code, flags=re.M), names)
        assert len(json.loads(json.dumps(names["result"].scene()))["frames"]) > 40
        assert names["result"].still().axes


def test_a_mark_is_stored_once_for_the_controls_that_it_depends_on():
    def frame(a, k):
        return Frame("", [points(1, 1), points(a, 2), line(range(10), 5, upto=k)])

    controls = {"a": Slider("a", range(4), 0), "k": Slider("k", range(10), 0)}
    scene = explore(frame, controls, [BOX], "").scene()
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
            lambda: explore(
                lambda a: Frame("", []), {"a": Slider("a", range(30_000), 0)}, [BOX], ""
            ).scene(),
            "fewer values",
        ),
        (lambda: ob.figures.learning_rate_explorer([1, 1], [2, 3]), "Every x"),
        (lambda: ob.figures.learning_rate_explorer(x, y[:4]), "same number"),
        (lambda: ob.figures.learning_rate_explorer(np.c_[x, x], y), r"\(5, 2\)"),
    ],
)
def test_mistakes_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("a", "b"),
    [(x, y), (1e-4 * x, 1e9 * y), (x + 2000, y), (1.7e9 + 60 * x, y), (x - 3, 0 * y), (x, 2 * x)],
)
def test_the_learning_rate_explorer_takes_awkward_data(a, b):
    explorer = ob.figures.learning_rate_explorer(pd.Series(a, name="$ ^ $"), pd.Series(b))
    scene = json.loads(json.dumps(explorer.scene(), allow_nan=False))
    assert scene["frames"][0][0].startswith("Converging")
    assert scene["frames"][-1][0].startswith("Diverging")
    assert scene["panels"][2]["axes"][0]["label"] == "$ ^ $"
    assert all(2 <= len(axis["ticks"]) <= 7 for panel in scene["panels"] for axis in panel["axes"])
    assert explorer.still().png()
