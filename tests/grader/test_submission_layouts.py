"""Downloads are understood as course platforms and file managers make them."""

import unicodedata
import zipfile

import pytest
from small_course import save, save_zip

from olsbook_grader import submissions
from olsbook_grader.limits import MOST_NOTEBOOK_BYTES, ClassroomError, Ungradable
from olsbook_grader.submissions import open_submissions

CLUTTER = ["__MACOSX/._one.ipynb", ".DS_Store", ".ipynb_checkpoints/one-checkpoint.ipynb"]
LAYOUTS = {
    "files": (["one.ipynb", "Stüdent Two.IPYNB"], {"one": 1, "Stüdent Two": 1}),
    "dots": (["s.one.ipynb", "s.two.ipynb.txt"], {"s.one": 1, "s.two": 1}),
    "decomposed": ([unicodedata.normalize("NFD", "Stüdent.ipynb")], {"Stüdent": 1}),
    "folders": (["one/small.ipynb", "one/data.csv", "s.two/a.ipynb"], {"one": 1, "s.two": 1}),
    "nbgrader": (["one/small/small.ipynb", "two/small/small.ipynb"], {"one": 1, "two": 1}),
    "wrapped": (["all/week/one.ipynb", "all/week/two.ipynb"], {"one": 1, "two": 1}),
    "wrapped-folders": (["week/one/small.ipynb", "week/two/small.ipynb"], {"one": 1, "two": 1}),
    "wrapped-single": (["download/one.ipynb"], {"one": 1}),
    "single-folder": (["one/work.ipynb"], {"one": 1}),
    "single-with-copy": (["one/small.ipynb", "one/small (1).ipynb"], {"one": 2}),
    "second-copy": (["one.ipynb", "one (1).ipynb", "two (1).ipynb"], {"one": 2, "two (1)": 1}),
    "no-notebook": (["one.ipynb", "one.pdf", "two.pdf"], {"one": 1, "two": 0}),
    "canvas": (
        ["studentone_101_9001_small.ipynb", "studentone_LATE_102_9002_small-1.ipynb"],
        {"studentone (101)": 1, "studentone (102)": 1},
    ),
    "canvas-twice": (
        ["student1_101_9001_small.ipynb", "student1_101_9002_small-1.ipynb"],
        {"student1 (101)": 2},
    ),
    "moodle": (
        [
            "Stüdent One_71_assignsubmission_file_/small.ipynb",
            "Stüdent One_71_assignsubmission_onlinetext_/onlinetext.html",
            "Student Two_72_assignsubmission_file/small.ipynb",
            "Student Three_73_assignsubmission_file_small.ipynb",
        ],
        {"Stüdent One (71)": 1, "Student Two (72)": 1, "Student Three (73)": 1},
    ),
}


def notebooks_by_student(path):
    with open_submissions(path, {"small"}) as found:
        return {s.student: sum(file.is_notebook for file in s.files) for s in found}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_reads_the_same_from_a_folder_and_a_zip(tmp_path, layout):
    names, expected = LAYOUTS[layout]
    files = dict.fromkeys([*names, *CLUTTER], b"{}")
    for name in files:
        save(tmp_path / "download" / name, b"{}")
    assert notebooks_by_student(tmp_path / "download") == expected
    assert notebooks_by_student(save_zip(tmp_path / "download.zip", files)) == expected


def test_an_empty_folder_is_a_student(tmp_path):
    save(tmp_path / "one" / "small.ipynb", b"{}")
    (tmp_path / "two").mkdir()
    assert notebooks_by_student(tmp_path) == {"one": 1, "two": 0}


def test_a_zip_from_macos_keeps_its_accents(tmp_path):
    path = save_zip(tmp_path / "mac.zip", {"St__dent.ipynb": b"{}"})
    path.write_bytes(path.read_bytes().replace(b"St__dent", "Stüdent".encode()))
    assert notebooks_by_student(path) == {"Stüdent": 1}


def test_paths_in_a_zip_lead_nowhere(tmp_path):
    files = {"../one.ipynb": b"{}", "/two.ipynb": b"{}", "..\\three\\small.ipynb": b"{}"}
    path = save_zip(tmp_path / "class.zip", files)
    assert notebooks_by_student(path) == {"one": 1, "two": 1, "three": 1}
    assert list(tmp_path.iterdir()) == [path]


def refusal(path):
    with open_submissions(path, set()) as (submission,), pytest.raises(Ungradable) as error:
        submission.files[0].read()
    return error.value.status


def test_a_bomb_is_refused(tmp_path):
    path = save_zip(tmp_path / "class.zip", {"one.ipynb": bytes(MOST_NOTEBOOK_BYTES + 1)})
    assert refusal(path) == "file too large"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("one.ipynb", bytes(10**6))
        archive.infolist()[0].file_size = 10
    assert refusal(path) == "unreadable file"


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox" / "one.ipynb").symlink_to(save(tmp_path / "solutions.ipynb", b"{}"))
    assert refusal(tmp_path / "inbox") == "unreadable file"


@pytest.mark.parametrize("limit", ["MOST_FILES", "MOST_CLASS_BYTES"])
def test_a_class_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(submissions, limit, 1)
    with pytest.raises(ClassroomError, match="limit"):
        notebooks_by_student(save_zip(tmp_path / "c.zip", {"a.ipynb": b"{}", "b.ipynb": b"{}"}))


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent", "does not exist"), ("cut.zip", "whole zip"), (".", "no notebook")],
)
def test_a_wrong_path_is_explained(tmp_path, name, message):
    save(tmp_path / "cut.zip", b"PK\x03\x04")
    with pytest.raises(ClassroomError, match=message):
        notebooks_by_student(tmp_path / name)
