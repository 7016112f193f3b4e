"""The page's kernel, in CPython: any cell, in any order, gives what a run from the top gives."""

import contextlib
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olsbook_publishing.running.notebooks import read_cells
from olsbook_publishing.running.page_kernel.kernel import Kernel
from olsbook_publishing.running.page_kernel.outputs import MOST_CHARACTERS
from olsbook_publishing.running.page_kernel.plan import Cell
from olsbook_publishing.running.page_kernel.requests import serve
from olsbook_publishing.running.page_kernel.trial import trial


class Page:
    def __init__(self, *cells):
        self.cells = [c if isinstance(c, Cell) else Cell(str(i), c) for i, c in enumerate(cells)]
        self.events = []
        self.kernel = Kernel(self.events.append)

    def edit(self, index, source):
        self.cells[index] = Cell(str(index), source, original=self.cells[index].source)

    def run(self, index):
        """What the cell prints. `ran` is then the cells that ran, and `end` how it ended."""
        self.events.clear()
        self.kernel.run(self.cells, index)
        self.ran = [event["cell"] for event in self.events if event["kind"] == "start"]
        self.end = self.events[-1]
        return "".join(
            event.get("text", "") for event in self.events if event["cell"] == self.ran[-1]
        )


START = """import numpy as np
from olsbook.classroom import checks
rng = np.random.default_rng(0)
a, b, X, log = 1, 2, np.zeros((2, 2)), []
def f(): return a
class Box:
    n = 0
    def bump(self): self.n += b; return self.n
box = Box()
checks.dataset("d")(lambda r: 0)"""
STEPS = [
    "a = b + 1",
    "b += a",
    "a, b = b, a",
    "if a > 2:\n    b = 7",
    "for a in range(b % 5): pass",
    "print([a for a in range(2)], a)",
    "print([b for b in [b]])",
    "def f(a=b): return a + X.sum()",
    "def f():\n    log.append(b)\n    return (lambda a: a)(a)",
    "def f():\n    global a\n    a += 1\n    X[0, 0] = a",
    "print(f())",
    "a = int(rng.integers(9))",
    "print(rng.random())",
    "X[0, 1] += a",
    "np.fill_diagonal(X, b)\npass",
    "X = X + 1",
    "log.append(a)",
    "print(box.bump())",
    "print(eval('a + b'))",
    "print((b := a * 2))",
    "print(a, b, X, log, box.n)",
]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(STEPS), min_size=2, max_size=9), st.data())
def test_any_order_gives_what_a_run_from_the_top_gives(steps, data):
    sources, namespace, expected = [START, *steps, STEPS[-1]], {}, []
    for source in sources:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(source, namespace)
        expected.append(printed.getvalue())
    page = Page(*sources)
    for index in 2 * data.draw(st.permutations(range(len(sources)))):
        assert (page.run(index), page.end["error"]) == (expected[index], None)


def test_only_the_cells_that_are_needed_run_and_only_once():
    page = Page("x = 1", "while True: pass", "y = x + 1", "for x in [9]: print(x)", "y")
    assert (page.run(4), page.ran) == ("2\n", ["0", "2", "4"])
    assert (page.run(4), page.ran) == ("2\n", ["4"])
    page.edit(0, "x = 5")
    assert (page.run(4), page.ran) == ("6\n", ["0", "2", "4"])


@pytest.mark.parametrize("change", ["x.sort()", "z = centre(x)", "view = x[:2]\nview *= 2"])
def test_a_change_to_an_array_that_the_code_does_not_show_reaches_later_cells(change):
    start = "import numpy as np\nx = np.array([3.0, 1, 2])\ndef centre(v): v -= v.mean()"
    exec(f"{start}\n{change}", namespace := {})
    page = Page(start, change, "print(x)")
    for _ in range(2):
        page.run(1)
        assert page.run(2) == f"{namespace['x']}\n" != "[3. 1. 2.]\n"
    page.edit(1, "x.sum()")
    assert page.run(2) == "[3. 1. 2.]\n"


def test_a_data_set_that_a_decorator_registers_is_needed():
    register = "@checks.dataset('z')\ndef _(rng): return 42"
    importing = "from olsbook.classroom import checks\n"
    page = Page(importing, register, importing + "checks.draw('z', 'me')")
    assert page.run(2) == "42\n"


def test_a_star_import_reaches_later_cells():
    assert Page("from math import *", "floor(pi)").run(1) == "3\n"


def test_a_solution_never_runs_for_an_answer_nor_makes_it_pass():
    page = Page(
        "right = 3",
        Cell("answer", "pass", exercise="one"),
        Cell("check", "print(slope == right)", exercise="one", check=True),
        Cell("solution", "slope = right", exercise="one"),
        Cell("next", "slope", exercise="two"),
        "slope",
    )
    page.run(3)
    for index in (2, 4, 5):
        page.run(index)
        assert "NameError" in page.end["error"] and "solution" not in page.ran


def test_an_error_shows_the_readers_lines_and_no_library():
    page = Page("import numpy as np\ndef f(A):\n    return np.linalg.inv(A)", "pass\nf([[0]])")
    page.run(1)
    assert page.end["error"].splitlines() == [
        "Line 2: f([[0]])",
        "Line 3 of an earlier cell: return np.linalg.inv(A)",
        "LinAlgError: Singular matrix",
    ]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("x = (1,\ny = 2", "Line 1: x = (1,\nSyntaxError"),
        ("%pip install x", "commands to Jupyter"),
        ("input()", "does not work in the page"),
        ("raise SystemExit", "SystemExit"),
        ("def f(): f()\nf()", "Line 2: f()\nLine 1: def f(): f()\nRecursionError"),
        ("return 1", "SyntaxError"),
        ("x = 1" + " + 1" * 5000, "RecursionError"),
    ],
    ids=range(7),
)
def test_whatever_goes_wrong_is_that_cells_error(source, words):
    page = Page(source, "1 + 1")
    page.run(0)
    assert words in page.end["error"]
    assert page.run(1) == "2\n"


@pytest.mark.parametrize("broken", ["x = 1 / 0", "x = (", "x[0] = 1 / 0"])
def test_a_failed_cell_is_not_passed_by_for_an_older_value(broken):
    page = Page("x = [1]", "x = [2]", "x")
    page.edit(1, broken)
    assert (page.run(2), page.end["cause"]["cell"]) == ("", "1")


def test_a_cell_that_failed_late_still_gives_what_it_had_set():
    assert Page("x = 2\nassert x == 1", "x").run(1) == "2\n"


def test_an_absent_library_stops_only_the_cells_that_use_it():
    page = Page("import absent.plot as plt\nx = 2", "x", "line = plt.plot(x)", "line")
    assert page.run(1) == "2\n"
    page.run(3)
    assert page.end["cause"]["library"] == "absent"


def test_a_cell_whose_function_needs_an_absent_library_has_no_run():
    sources = ["from absent import solve\nx = 1", "def f(): return solve(x)", "def g(): return x"]
    found = trial([Cell(source, source) for source in sources])
    assert [cell["library"] for cell in found] == [None, "absent", None]


def test_output_is_limited():
    printed = Page("for _ in range(9999): print('x' * 99)").run(0)
    assert printed.endswith("characters are shown.") and len(printed) < MOST_CHARACTERS + 50


def test_an_explorer_keeps_the_names_of_its_own_cell():
    explorer = """from olsbook.figures import *
explore(lambda t: Frame(str(k * t), []), {"t": Slider("t", [1, 2], 1)},
        [Panel(Axis("x", 0, 1), Axis("y", 0, 1))], "Nothing.")"""
    page = Page("k = 10", explorer, "k = 0")
    page.run(1)
    page.run(2)
    assert page.kernel.frame(page.cells, 1, 0, [1])["frames"][0][0] == "20"


def test_a_named_function_is_called_with_json():
    def call(*arguments):
        return json.loads(
            serve(print)(json.dumps({"function": "math:sqrt", "arguments": arguments}))
        )

    assert call(9) == {"value": 3}
    assert call(-1)["name"] == "ValueError"


def test_a_solutions_checks_belong_to_its_exercise():
    cells = [
        ("markdown", ":::{exercise} A\n:label: ex-a\n:::"),
        ("code", "", "exercise"),
        ("code", "", "exercise-check"),
        ("markdown", ":::{solution} ex-a\n:::"),
        ("code", "", "solution"),
        ("code", "", "hide-cell"),
        ("markdown", "More text."),
        ("code", "", "hide-cell"),
    ]
    made = [{"cell_type": k, "source": s, "metadata": {"tags": tags}} for k, s, *tags in cells]
    assert [cell.exercise for cell in read_cells({"cells": made})] == [*4 * ["ex-a"], None]


@pytest.mark.parametrize(
    ("check", "solution", "library"),
    [
        ("print(a)", "a = 1", None),
        ("print(a)", "a = lib.one()", "absent"),
        ("if a: import absent; absent.judge(a)", "a = 1", "absent"),
        ("try: print(table)\nexcept NameError: pass", "a = 1", "absent"),
    ],
)
def test_an_exercise_gets_run_only_if_it_can_be_solved_and_checked(check, solution, library):
    found = trial(
        [
            Cell("data", "import absent as lib\ntable = lib.read()"),
            Cell("answer", "a = None", exercise="one"),
            Cell("check", check, exercise="one", check=True),
            Cell("solution", solution, exercise="one"),
        ]
    )
    assert [cell["library"] for cell in found[:2]] == ["absent", library]
