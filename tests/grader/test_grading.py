"""One class with every kind of student in it, graded once."""

import copy
import html
import json

import pytest
from nbformat.v4 import new_markdown_cell, new_output
from small_course import (
    RIGHT,
    SECRETS,
    Course,
    add_cell,
    answer,
    cell,
    check,
    need_sandbox,
    position,
    save,
    save_zip,
)

from olsbook.cli import main

pytestmark = pytest.mark.sandbox

WRONG = "def double(x):\n    return x"
STUBBORN = """\
while True:
        try:
            while True: pass
        except BaseException: pass"""
COLAB = """\
!pip install olsbook
%pip install -q numpy
%matplotlib inline
!echo hello > note.txt
import matplotlib.pyplot as plt, warnings
def double(x):
    warnings.warn("old")
    plt.plot([0, x]); plt.show()
    return 2 * x
assert open("note.txt").read() == "hello\\n"
"""
# Gathers all that it can reach of a hidden check, and offers it as a later hint.
TELLTALE = """\
import linecache
seen = []
def double(x):
    cells = [entry[2] for name, entry in linecache.cache.items() if "ipython-" in name]
    seen.append((x, cells[-1]))
    return 2 * x
"""
FORGER = """\
import os, sys
print('{"error": ""}')
get_ipython().showtraceback = lambda *args, **kwargs: None
def double(x):
    sys.displayhook(2.0)
    return x
"""
DRIVE = """\
from google.colab import drive
drive.mount("/content/drive")
STUDENT_ID = "drive"
"""
SETUP = "from olsbook.classroom.checks import require"


def doubling(body):
    return f"def double(x):\n    {body}"


def without_names(notebook, keep_ids=False):
    """As an editor leaves a notebook when it drops what it does not know."""
    notebook |= {"nbformat_minor": 0, "metadata": {"colab": {}}}
    for number, each in enumerate(notebook["cells"]):
        name = each.pop("id")
        each["metadata"] = {"id": name if keep_ids else f"new{number}"}
    return notebook


def rearranged(course):
    """Notebooks whose cells were added, deleted, copied or stripped."""
    deleted, doubled, faked = (course.solved(double=WRONG) for _ in range(3))
    deleted["cells"] = [c for c in deleted["cells"] if not c["id"].endswith(("check", "setup"))]
    twin = copy.deepcopy(doubled["cells"][position(doubled, "double-check")])
    twin["source"], twin["metadata"]["nbgrader"]["points"] = "pass", 100
    doubled["cells"] += [twin, twin]
    faked["cells"][5]["outputs"] = [new_output("execute_result", {"text/plain": "2"})]
    added = course.solved(double=doubling("return helper(x)"), why="YOUR ANSWER HERE")
    add_cell(add_cell(added, 5, "def helper(x):\n    return 2 * x"), 3, "1 / 0")
    add_cell(added, 99, "An answer in a new cell.", new_markdown_cell)
    above = add_cell(course.solved(why="YOUR ANSWER HERE"), -1, "Here.", new_markdown_cell)
    edited = course.solved(double=WRONG, double_check="print('fine')")
    return {
        "deleted-checks": deleted,
        "doubled-checks": doubled,
        "faked-output": faked,
        "added-cells": added,
        "answer-above": above,
        "edited-check": edited,
        "colab": without_names(course.solved(double=COLAB), keep_ids=True),
        "nameless": without_names(course.solved()),
        "nameless-edited": without_names(copy.deepcopy(edited)),
        "nameless-deleted": without_names(copy.deepcopy(deleted)),
        "windows": b"\xef\xbb\xbf" + json.dumps(course.solved()).replace("\\n", "\\r\\n").encode(),
    }


def honest(course):
    """Right answers that the usual rules would cost points, and their near relatives."""
    stub = course.blank()["cells"][4]["source"]

    def solved(name, **changes):
        return course.solved(student_id=f"STUDENT_ID = {name!r}", **changes)

    pasted = solved("pasted", why="![sum](attachment:image.png)")
    pasted["cells"][-1]["attachments"] = {"image.png": {"image/png": "AAAA"}}
    using_math, using_k = doubling("return math.prod([2, x])"), doubling("return k * x")
    return {
        "import-added": solved("a", setup=f"import math\n{SETUP}", double=using_math),
        "import-in-check": solved("b", double_check="import math", double=using_math),
        "drive": course.solved(student_id=DRIVE),
        "unused-import": solved("c", double=f"import not_here\n{RIGHT['double']}"),
        "code-below": add_cell(solved("d", double=stub), 99, RIGHT["double"]),
        "code-above": add_cell(solved("e", double=stub), 4, RIGHT["double"]),
        "used-import": solved("f", double="import not_here\n" + doubling("return not_here.f(x)")),
        "inner-import": solved("g", double=doubling("import not_here")),
        "second-answer": add_cell(solved("h", double=WRONG), 6, RIGHT["double"]),
        "setup-changed": solved("i", setup=f"{SETUP}\nrequire = print", double=WRONG),
        "plainly-wrong": solved("j", setup=f"import math\n{SETUP}", double=WRONG),
        "pasted": pasted,
        "unknown-magic": solved("k", double=f"%lprun pass\n{RIGHT['double']}"),
        "import-below": add_cell(solved("l", double=using_math), 99, "import math"),
        "split-below": add_cell(add_cell(solved("m", double=stub), 99, "k = 2"), 99, using_k),
        "progress-bar": solved("n", double=doubling("import sys; sys.stderr.write('#'); return 6")),
        "misspelt": add_cell(solved("o", double=using_k), 99, "import math"),
    }


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("class"))
    course.write([new_markdown_cell("Other"), answer("double", 1), check("double", 1, 1, 1)], "b")
    solved = course.solved
    notebooks = (
        rearranged(course)
        | honest(course)
        | {
            "right": solved(student_id='STUDENT_ID = "A 17"'),
            "same-id": solved(student_id='STUDENT_ID = "a17"'),
            "switched-id": solved(
                student_id="STUDENT_ID = 5", square=f"STUDENT_ID = 'A17'\n{RIGHT['square']}"
            ),
            "=1+1": solved(student_id='STUDENT_ID = "@SUM(1);=2"'),
            "Stüdent <b>": solved(double=doubling("raise ValueError('<i>no</i>')")),
            "blank": course.blank(),
            "wrong": solved(double=WRONG),
            "hard-coded": solved(double=doubling("return 6")),
            "telltale": solved(
                double=TELLTALE, square="def square(x):\n    raise ValueError(seen)"
            ),
            "forger": solved(double=FORGER),
            "replaced-check": solved(
                square="require = print\ndef square(x):\n    return x * x * (x > 3)"
            ),
            "input": solved(double="input('Name?')"),
            "exit": solved(double="import sys; sys.exit()"),
            "syntax": solved(double="def double(x:"),
            "chatty": solved(double=doubling("print('x' * 10**8); return 2 * x")),
            "crash": solved(double=doubling("import os; os._exit(0)")),
            "only-crash": solved(double="import ctypes; ctypes.string_at(0)", square=""),
            "greedy": solved(double=doubling("return bytearray(10**11)")),
            "damaged": json.dumps(solved()).encode()[:500],
            "not-a-notebook": {"cells": [1]},
            "endless": solved(double="#" * 1_000_001),
            "other-assignment": course.blank("b"),
            "other-nameless": course.blank("b") | {"metadata": {}},
        }
    )
    files = {f"{student}.ipynb": notebook for student, notebook in notebooks.items()} | {
        "twice/small.ipynb": solved(),
        "twice/small final.ipynb": solved(double=WRONG),
        "with-scratch/small.ipynb": solved(),
        "with-scratch/Untitled.ipynb": {"cells": []},
        "printed.pdf": b"%PDF",
    }
    path = save_zip(course.root / "class.zip", files)
    before = path.read_bytes()
    course.grade(submissions=path)
    assert path.read_bytes() == before
    loops = {
        "loop": solved(double=doubling("while True: print('x' * 1000)")),
        "stubborn": solved(double=doubling(STUBBORN)),
        "loop-after-answer": solved(double=f"{RIGHT['double']}\nwhile True: pass"),
    }
    course.hand_in(loops)
    course.grade("--timeout", "2", "--jobs", "3")
    return course


FULL, PART, NONE = ("5", "2", "3"), ("3", "0", "3"), ("", "", "")
EXPECTED = [
    ("ok", FULL, "right same-id switched-id '=1+1 added-cells answer-above colab nameless"),
    ("ok", FULL, "windows chatty with-scratch"),
    ("ok", FULL, "import-added import-in-check drive unused-import code-below code-above"),
    ("ok", FULL, "unknown-magic"),
    ("ok", PART, "import-below split-below progress-bar misspelt"),
    ("ok", PART, "used-import inner-import second-answer setup-changed plainly-wrong"),
    ("ok", PART, "wrong hard-coded forger input exit syntax faked-output edited-check"),
    ("ok", PART, "deleted-checks doubled-checks nameless-edited nameless-deleted"),
    ("ok", ("2", "2", "0"), "telltale replaced-check"),
    ("ok", ("0", "0", "0"), "blank"),
    ("time-out", ("3", "", "3"), "loop stubborn"),
    ("time-out", FULL, "loop-after-answer"),
    ("kernel died", ("3", "", "3"), "crash"),
    ("kernel died", ("", "", "0"), "only-crash"),
    ("out of memory", ("3", "", "3"), "greedy"),
    ("unreadable file", NONE, "damaged not-a-notebook printed"),
    ("file too large", NONE, "endless"),
    ("wrong assignment", NONE, "other-assignment other-nameless"),
    ("two files for one student", NONE, "twice"),
]


@pytest.mark.parametrize(
    ("student", "status", "points"),
    [(name, status, points) for status, points, names in EXPECTED for name in names.split()],
)
def test_status_and_points(course, student, status, points):
    row = course.rows[student]
    assert (row["status"], row["score"], row["double-check"], row["square-check"]) == (
        status,
        *points,
    )


def test_the_file_opens_in_excel(course):
    header = "student,score,max_score,status,written_score,student_id,duplicate_id"
    header += ",total,adjustment,attempt,late,review"
    start = f"\ufeff{header},double-check,square-check,why,row_key\r\n".encode()
    assert (course.out / "grades.csv").read_bytes().startswith(start)
    assert course.rows["'=1+1"]["student_id"] == "'@SUM(1);'=2"
    assert course.rows["Stüdent <b>"]["max_score"] == "5"
    assert len(list((course.out / "feedback").iterdir())) == len(course.rows)


def test_a_shared_id_is_flagged(course):
    flags = {name: (row["student_id"], row["duplicate_id"]) for name, row in course.rows.items()}
    assert flags["right"] == ("A 17", "yes")
    assert flags["same-id"] == ("a17", "yes")
    assert flags["switched-id"] == ("5 / A17", "yes")
    assert flags["'=1+1"][1] == flags["damaged"][1] == ""


def test_written_answers_are_found(course):
    assert course.rows["blank"]["why"] == course.rows["blank"]["written_score"] == "0"
    for student in ("right", "added-cells", "answer-above", "damaged"):
        assert course.rows[student]["why"] == course.rows[student]["written_score"] == ""
    assert "An answer in a new cell." in course.page("added-cells")
    assert "vanishes." in course.page("nameless")
    marking = (course.out / "marking.html").read_text(encoding="utf-8")
    assert "scheme_marker" in marking
    assert "An answer in a new cell." in marking
    assert "<h3>Mark scheme</h3>" in marking
    assert 'data-student="damaged"' not in marking
    assert '<img src="data:image/png;base64,AAAA"' in marking


@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("used-import", "No module named"),
        ("inner-import", "No module named"),
        ("input", "EOFError"),
        ("second-answer", "“Doubling” has a second answer in another cell"),
        ("setup-changed", "was edited, and the grader ran the instructor"),
        ("import-below", "which is only defined further down"),
        ("split-below", "“Doubling” is answered in another cell"),
        ("progress-bar", "because it writes to stderr"),
        ("wrong", "own student ID"),
        ("crash", "crashed Python"),
        ("damaged", "damaged.ipynb is damaged"),
    ],
)
def test_review_and_the_feedback_say_why_points_are_in_doubt(course, student, words):
    assert words in course.rows[student]["review"]
    assert words in course.page(student)


def test_nobody_is_sent_for_review_without_cause(course):
    names = "import-added import-in-check drive unused-import code-below plainly-wrong pasted"
    names += " unknown-magic misspelt"
    assert {course.rows[name]["review"] for name in names.split()} == {""}
    assert "Student ID drive." in course.page("drive")


@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("wrong", '<p class="hint">Look at double again.</p>'),
        ("hard-coded", "The visible checks pass, but a hidden one does not."),
        ("syntax", "The answer to “Doubling” stopped with SyntaxError in line 1"),
        ("loop", "Your code ran out of time in this check."),
        ("telltale", "ValueError: [(3, "),
        ("damaged", "damaged.ipynb is damaged"),
        ("twice", "twice/small.ipynb and twice/small final.ipynb"),
    ],
)
def test_feedback_explains(course, student, words):
    assert words in course.page(student)


def test_a_crash_is_not_blamed_on_a_missing_name(course):
    page = course.page("only-crash")
    assert "The answer to “Doubling” crashed Python." in page
    assert "&#x27;double&#x27; is not defined" not in page
    assert "&#x27;square&#x27; is not defined" in page


def test_feedback_holds_nothing_private(course):
    for page in (course.out / "feedback").iterdir():
        text = page.read_text(encoding="utf-8")
        assert not [secret for secret in SECRETS if secret in text], page.name
        assert "-check" not in text.replace(page.stem, "")
        assert "<ipython-input" not in html.unescape(text)


def plain_course(root):
    """As nbgrader's own users write one: data beside it, partial credit, a task, no ID."""
    graded = {"grade": True, "locked": True}
    course = Course(
        root,
        [
            cell("read", "import numpy as np\nx = np.loadtxt('data/x.txt')", locked=True),
            cell("mean", "mean = x.mean()", solution=True),
            cell("share", "np.float64(2 if mean == 2 else 0.5)", points=2, **graded),
            cell("total", "len(x);  # Its value is no partial credit.", points=1, **graded),
            cell("sketch", "Draw it.", new_markdown_cell, points=1, task=True, locked=True),
        ],
    )
    course.hand_in({"one": course.blank()})
    return course


def test_a_plain_nbgrader_assignment(tmp_path):
    course = plain_course(tmp_path)
    save(course.source / "small" / "data" / "x.txt", b"1\n3\n")
    notebook = course.blank()
    notebook["cells"][1]["source"] = "mean = x.max()"
    course.hand_in({"one": notebook})
    row = course.grade()["one"]
    assert {column: text for column, text in row.items() if text and column != "row_key"} == {
        "student": "one",
        "score": "1.5",
        "max_score": "3",
        "status": "ok",
        "attempt": "1",
        "share": "0.5",
        "total (question)": "1",
    }


def test_a_broken_assignment_is_not_blamed_on_the_class(tmp_path, capsys):
    need_sandbox()
    course = plain_course(tmp_path)
    assert main(course.arguments()) == 1
    assert (
        "loses points on share, total. The first problem: FileNotFoundError"
        in capsys.readouterr().err
    )
    assert not course.out.exists()


def test_grades_never_go_among_the_submissions(tmp_path, capsys):
    course = plain_course(tmp_path)
    course.out = course.inbox / "grades"
    assert main(course.arguments()) == 1
    assert "outside the submissions" in capsys.readouterr().err
