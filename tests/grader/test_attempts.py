"""Every attempt is kept, the latest counts, and nothing is run or changed without need."""

import shutil
import signal
import subprocess
import sys
from functools import partial
from itertools import permutations

import pytest
from small_course import Course, instructor_cells, save, save_zip, write_rows

from olsbook.cli import main

pytestmark = pytest.mark.sandbox

CANVAS = ["doe_101_9001_small.ipynb", "doe_LATE_101_9050_small-1.ipynb"]
MOODLE = ["Doe_71_assignsubmission_file/small.ipynb"] * 2


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


def work(course, student_id="s1", **changes):
    return course.solved(student_id=f"STUDENT_ID = {student_id!r}", **changes)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("graded"))
    files = {"one.ipynb": work(course, double=""), "two.ipynb": work(course, "s2")}
    course.grade(
        submissions=save_zip(course.root / "class.zip", files | {"one.pdf": b"", ".a": b""})
    )
    return course


@pytest.fixture
def term(graded, tmp_path):
    """A class of two, already graded from class.zip."""
    shutil.copytree(graded.root, tmp_path, dirs_exist_ok=True)
    course = Course(tmp_path)
    course.inbox = tmp_path / "class.zip"
    return course


def resubmit(course, notebook, day=2):
    return course.grade(
        submissions=save_zip(course.root / "late.zip", {"one.ipynb": notebook}, day)
    )


# Canvas's numbers tell the order even if the first download was made last.
@pytest.mark.parametrize(("names", "days"), [(CANVAS, [3, 2]), (MOODLE, [1, 2])])
def test_the_latest_attempt_counts_in_whatever_order_they_are_graded(course, names, days):
    notebooks = [work(course, double=""), work(course)]
    zips = [
        save_zip(course.root / f"{day}.zip", {name: notebook}, day)
        for name, notebook, day in zip(names, notebooks, days, strict=True)
    ]
    results = []
    for order in permutations(zips):
        shutil.rmtree(course.out, ignore_errors=True)
        results += [[course.grade(submissions=path) for path in (*order, order[0])][-1]]
    assert results[0] == results[1]
    (row,) = results[0].values()
    late = "yes" if names is CANVAS else ""
    assert [row[c] for c in ("score", "attempt", "late", "review")] == ["5", "2", late, ""]


def test_the_same_files_are_not_run_again_and_change_nothing(term, capsys):
    before = term.snapshot()
    term.grade("--list-passed-over")
    said = capsys.readouterr().out
    assert term.snapshot() == before
    assert "not run again: 2" in said
    assert "Running" not in said
    assert "Files passed over: 2\n  .a\n  one.pdf\n" in said
    term.grade("--again")
    assert "[2/2]" in capsys.readouterr().out
    assert term.snapshot() == before


def test_an_old_download_unpacked_today_does_not_displace_a_resubmission(term):
    resubmit(term, work(term))
    shutil.unpack_archive(term.inbox, term.root / "unpacked")
    assert term.grade(submissions=term.root / "unpacked")["one"]["score"] == "5"


def test_a_change_of_checks_regrades_and_keeps_what_was_entered(term):
    term.type_in({"one": {"why": "3", "adjustment": "1,5"}, "two": {"why": "4"}})
    cells = instructor_cells()
    cells[8].metadata.nbgrader.points = 7
    term.write(cells)
    one, two = resubmit(term, work(term, double="")).values()
    assert [one[c] for c in ("score", "adjustment", "total", "attempt")] == [
        "7",
        "1.5",
        "11.5",
        "2",
    ]
    assert [two[c] for c in ("score", "status", "why", "total")] == ["", "needs regrading", "4", ""]
    assert "grade two.ipynb again" in two["review"]
    assert term.grade()["two"]["total"] == "13"


def test_a_mark_stays_with_the_work_that_it_was_given_for(term):
    old = write_rows(term.root / "old.csv", term.rows, {"one": {"why": "2", "adjustment": "1"}})
    resubmit(term, work(term, why="A new answer."))
    shutil.copyfile(old, term.out / "grades.csv")
    one = term.marks()["one"]
    assert (one["why"], one["adjustment"], one["total"]) == (
        "recheck (was 2)",
        "recheck (was 1)",
        "",
    )
    term.type_in({"one": {"attempt": "1"}})
    one = term.marks()["one"]
    assert [one[c] for c in ("attempt", "score", "total", "review")] == ["1", "3", "6", ""]
    one = resubmit(term, work(term, why="A third."), day=3)["one"]
    assert (one["total"], one["review"]) == ("6", "Attempt 3 came in after attempt 1 was chosen.")


def test_a_worse_or_damaged_later_attempt_is_pointed_out(term):
    one = resubmit(term, work(term, double="", square=""))["one"]
    assert (one["score"], one["review"]) == ("0", "Attempt 1 scored more: 3.")
    term.type_in({"one": {"review": "done"}})
    assert term.marks()["one"]["review"] == ""
    one = resubmit(term, b"{", day=3)["one"]
    assert one["attempt"] == "2"
    assert "Attempt 3 is later, but could not be graded" in one["review"]


def test_attempts_of_one_date_go_in_the_order_of_grading_and_say_so(term):
    one = resubmit(term, work(term), day=1)["one"]
    assert one["score"] == "5"
    assert "The dates do not show" in one["review"]


@pytest.mark.parametrize(
    ("names", "ids", "rows"),
    [
        (["small.ipynb"] * 2, ["s1", "s2"], ["small", "small (s2)"]),
        (["small.ipynb"] * 2, ["your-id-here"] * 2, ["small", "small (2)"]),
        (["work.ipynb"] * 2, ["s1", "s2"], ["work", "work (s2)"]),
        (["small.ipynb"] * 2, ["s1", "S 1"], ["small"]),
        (["ls_1_2027_a.ipynb", "ls_1_2027_b.ipynb"], ["s1", "s2"], ["ls (1)", "ls (1) (s2)"]),
    ],
)
def test_two_students_files_of_one_name_get_a_row_each(course, names, ids, rows):
    paths = [
        save(course.root / str(n) / name, work(course, student_id, why=f"Answer {n}"))
        for n, (name, student_id) in enumerate(zip(names, ids, strict=True))
    ]
    for path in paths * 2:
        course.grade(submissions=path)
    assert list(course.rows) == rows


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_earlier_grades_whole(term, how):
    term.type_in({"one": {"why": "3"}})
    rows, before = term.marks(), term.snapshot()
    term.inbox = term.root / "inbox"
    term.hand_in({"one": term.blank(), "slow": term.solved(double="while True: pass")})
    command = [sys.executable, "-m", "olsbook", *term.arguments("--timeout", "600")]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    ) as process:
        assert next(line for line in process.stdout if "[1/2] one: 0, ok" in line)
        process.send_signal(getattr(signal, how))
    assert process.returncode != 0
    assert before.items() <= term.snapshot().items()
    assert term.marks() == rows


def test_one_folder_serves_one_assignment(term, capsys):
    term.write(instructor_cells(), "second")
    before = term.snapshot()
    assert main(term.arguments(name="second")) == 1
    assert "holds the grades for small" in capsys.readouterr().err
    assert term.snapshot() == before
