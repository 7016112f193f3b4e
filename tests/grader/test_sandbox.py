"""What a notebook cannot reach, tried on files and a loopback port that the tests set up."""

import shutil
import socket
import subprocess
import sys
import sysconfig
import threading
import venv
from pathlib import Path

import pytest
from small_course import RIGHT, Course, need_sandbox, save

import olsbook
from olsbook.cli import main
from olsbook_grader import sandbox
from olsbook_grader.assignment import load_assignment
from olsbook_grader.kernel import Step, run_steps
from olsbook_grader.limits import MB, MOST_PROCESSES, Limits

CHECKOUT = Path(__file__).resolve().parents[2]
LIMITS = Limits()
pytestmark = [
    pytest.mark.sandbox,
    pytest.mark.skipif(sys.platform == "win32", reason="these tests fork, link and run a shell"),
]


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


def run(course, *sources, limits=LIMITS, isolate=True):
    if isolate:
        need_sandbox()
    assignment = load_assignment(course.source, "small")
    with sandbox.open_sandbox(assignment, limits, [course.source], isolate) as box:
        return run_steps(box, [Step(source) for source in sources], threading.Event())


@pytest.mark.parametrize("isolate", [True, False])
def test_files_and_network_are_out_of_reach(course, isolate):
    """Without the sandbox every attempt succeeds, so it is the sandbox that stops them."""
    files = [
        course.source / "small" / "small.ipynb",
        save(course.out / "grades.csv", b"student"),
        save(course.inbox / "other.ipynb", b"{}"),
        CHECKOUT / "pyproject.toml",
    ]
    with socket.create_server(("127.0.0.1", 0)) as server:
        results = run(
            course,
            *(f"open({str(path)!r}).close()" for path in files),
            f"open({str(course.out / 'planted')!r}, 'w').close()",
            f"import socket; socket.create_connection({server.getsockname()}, 2).close()",
            isolate=isolate,
        )
    assert [bool(result.obstacle) for result in results] == [isolate] * 6
    assert (course.out / "planted").exists() != isolate


def test_the_environment_is_not_inherited(course, monkeypatch):
    monkeypatch.setenv("COURSE_MARKER", "1")
    results = run(
        course,
        "import os, psutil; assert 'COURSE_MARKER' not in os.environ",
        "assert all('COURSE_MARKER' not in p.environ() for p in psutil.process_iter())",
        "import olsbook; assert not os.access(olsbook.__file__, os.W_OK)",
        "assert 'CapEff:\\t0000000000000000' in open('/proc/self/status').read()",
    )
    assert [result.error + result.obstacle for result in results] == [""] * 4


def test_solutions_inside_a_shown_folder_are_covered(course, monkeypatch):
    monkeypatch.setattr(sandbox, "_SYSTEM", [*sandbox._SYSTEM, str(course.root)])
    paths = save(course.root / "shown.txt", b""), course.source / "small" / "small.ipynb"
    shown, covered = run(course, *(f"open({str(path)!r})" for path in paths))
    assert not shown.obstacle
    assert covered.obstacle.startswith("FileNotFoundError")


def test_an_environment_that_is_the_home_folder_shows_only_its_libraries(course):
    need_sandbox()
    venv.create(course.root, symlinks=True)
    (libraries,) = course.root.glob("lib/*/site-packages")
    paths = [sysconfig.get_path("purelib"), str(Path(olsbook.__file__).parents[1])]
    save(libraries / "shared.pth", "\n".join(paths).encode())
    save(libraries / "course_library.py", b"")
    diary = save(course.root / "diary.txt", b"")
    look = f"import os, course_library\nassert not os.path.exists({str(diary)!r})\n"
    course.hand_in({"one": course.solved(double=look + RIGHT["double"])})
    command = [course.root / "bin" / "python", "-m", "olsbook", *course.arguments()]
    subprocess.run(command, env={"HOME": str(course.root), "PATH": "/usr/bin:/bin"}, check=True)
    assert course.rows["one"]["score"] == "5"


def test_the_disk_cannot_be_filled(course):
    fill = "for n in range(40): open(f'{FOLDER}/{n}', 'wb').write(bytes(10 * 2**20))"
    places = {".": "No space", "/dev/shm": "No space", "": "Read-only", "/dev": "Read-only"}
    results = run(course, *(f"FOLDER = {place!r}\n{fill}" for place in places))
    for result, words in zip(results, places.values(), strict=True):
        assert words in result.obstacle


@pytest.mark.parametrize(
    "source",
    [
        "kept = []\nwhile True: kept.append(b'x' * 2**20)",
        f"import subprocess as s\n[p.wait() for p in [s.Popen(['sleep', '20']) "
        f"for _ in range({MOST_PROCESSES + 1})]]",
        f"import os, time\nfor _ in range(2): os.fork()\nkept = b'x' * {150 * MB}\ntime.sleep(20)",
    ],
    ids=["one process", "many processes", "memory of all together"],
)
def test_memory_is_limited_and_later_cells_still_run(course, source):
    _, greedy, after = run(course, "x = 4", source, "x + 1", limits=Limits(megabytes=500))
    assert (greedy.status, after.number) == ("out of memory", "5")


@pytest.mark.parametrize("isolate", [True, False])
def test_a_crash_that_leaves_a_child_behind_does_not_hang(course, isolate):
    crash = "import os, time\nif os.fork(): os._exit(1)\ntime.sleep(600)"
    crashed, after = run(course, crash, "1", limits=Limits(seconds=2), isolate=isolate)
    assert crashed.status != "ok"
    assert after.number == "1"


def test_replaced_checks_are_put_back(course):
    need_sandbox()
    steps = [
        Step("from olsbook.classroom import checks", locked=True),
        Step("checks.Function.check = checks.require = print; checks = None"),
        Step("checks.require(False, 'A hint.')", locked=True),
        Step("checks.Function(lambda x: x).check(1, gives=2)", locked=True),
    ]
    with sandbox.open_sandbox(load_assignment(course.source, "small"), LIMITS, [], True) as box:
        _, swap, first, second = run_steps(box, steps, threading.Event())
    assert (swap.error, first.error) == ("", "A hint.")
    assert "factor of 2" in second.error


def test_a_forged_reply_is_no_result(course):
    reply = b'{"0": {"error": "", "stderr": "", "number": ""}}\n'
    forge = (
        "import gc, io, os\n"
        "for f in gc.get_objects():\n"
        "    if type(f) is io.FileIO and not f.closed and f.writable():\n"
        f"        os.write(f.fileno(), {reply})\n"
        "assert False"
    )
    assert run(course, forge)[0].status == "kernel died"


def test_a_whole_notebook_has_a_time_limit(course, monkeypatch):
    monkeypatch.setattr(Limits, "notebook_seconds", 1)
    *_, last = run(course, "import time; time.sleep(1)", "1")
    assert (last.status, last.number) == ("time-out", "")


@pytest.mark.parametrize(
    ("reason", "remedy"),
    [
        ("bwrap was not found", "sudo apt install bubblewrap"),
        ("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", "bwrap-userns-restrict"),
        ("bwrap: setting up uid map: Permission denied", "bwrap-userns-restrict"),
    ],
)
def test_without_a_sandbox_only_the_flag_runs_code(course, monkeypatch, capsys, reason, remedy):
    if reason.startswith("bwrap:"):
        save(course.root / "bwrap", f"#!/bin/sh\necho {reason} >&2; exit 1".encode()).chmod(0o755)
    monkeypatch.setattr(shutil, "which", lambda name: str(course.root / name))
    course.hand_in({"one": course.solved()})
    assert main(course.arguments()) == 1
    message = capsys.readouterr().err
    assert f"No sandbox is available ({reason})" in message
    assert remedy in message
    assert not course.out.exists()
    assert main(course.arguments("--no-sandbox")) == 0
    assert course.rows["one"]["score"] == "5"
