"""Downloads are understood as course platforms and file managers make them."""

import sys
import unicodedata
import zipfile

import pytest
from small_course import save, save_zip

from olsbook_grader import files as listing
from olsbook_grader.limits import MOST_NOTEBOOK_BYTES, ClassroomError, Ungradable
from olsbook_grader.submissions import open_download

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
    "canvas-checkpoint": (
        [
            "doejane_101_9001_small-checkpoint.ipynb",
            "roe_102_9002_a.ipynb",
            "roe_102_9003_a-checkpoint.ipynb",
        ],
        {"doejane (101)": 1, "roe (102)": 1},
    ),
    "checkpoints": (
        ["one.ipynb", "one-checkpoint.ipynb", "two-checkpoint.ipynb"],
        {"one": 1, "two": 1},
    ),
    "canvas-anonymous": (
        [
            *("anon_x7Kq2_9001_work.ipynb", "anon_x7Kq2_9002_plot.png"),
            *("LATE_anon_12345_9003_work.ipynb", "anon_Bb3zz_text.html"),
        ],
        {"anon (x7Kq2)": 1, "anon (12345)": 1, "anon (Bb3zz)": 0},
    ),
    "canvas-text": (
        ["one_101_9001_small.ipynb", "two_102_text.html", "three_LATE_103_link.html"],
        {"one (101)": 1, "two (102)": 0, "three (103)": 0},
    ),
    "canvas-groups": (
        [
            *("group1_101_9001_small.ipynb", "group1_101_9002_a.pdf"),
            *("group_2_102_9003_small.ipynb", "group_2_102_9004_a.pdf"),
            *("team3_LATE_9005_small.ipynb", "team3_LATE_9006_a.pdf"),
        ],
        {"group1 (101)": 1, "group_2 (102)": 1, "team3": 1},
    ),
    "canvas-wrapped": (["week/one_101_9001_small.ipynb"], {"one (101)": 1}),
    "not-canvas": (
        ["small_1_2027_carol.ipynb", "ols_1_2027_dan.ipynb", "ols_1_2027_eve.ipynb"],
        {"small_1_2027_carol": 1, "ols_1_2027_dan": 1, "ols_1_2027_eve": 1},
    ),
    "not-canvas-numbered": (
        ["HW_1_501_a.ipynb", "HW_1_502_a.ipynb", "eve_2027_0104_a.ipynb"],
        {"HW_1_501_a": 1, "HW_1_502_a": 1, "eve_2027_0104_a": 1},
    ),
    "moodle-odd-names": (
        [
            ". Name_71_assignsubmission_file/small.ipynb",
            "._. Name_71_assignsubmission_file",
            "Default group_assignsubmission_file_small.ipynb",
            "Default group_assignsubmission_onlinetext/onlinetext.html",
        ],
        {". Name (71)": 1, "Default group": 1},
    ),
    "moodle-sections": (
        ["a/One_71_assignsubmission_file/x.ipynb", "b/Two_72_assignsubmission_file/x.ipynb"],
        {"One (71)": 1, "Two (72)": 1},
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
    with open_download(path, {"small"}) as download:
        return {s.origin.name: len(s.notebooks) for s in download.submissions}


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
    with open_download(path, set()) as download, pytest.raises(Ungradable) as error:
        download.submissions[0].files[0].read()
    return error.value.status


def test_a_bomb_is_refused(tmp_path):
    path = save_zip(tmp_path / "class.zip", {"one.ipynb": bytes(MOST_NOTEBOOK_BYTES + 1)})
    assert refusal(path) == "file too large"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("one.ipynb", bytes(10**6))
        archive.infolist()[0].file_size = 10
    assert refusal(path) == "unreadable file"


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox" / "one.ipynb").symlink_to(save(tmp_path / "solutions.ipynb", b"{}"))
    assert refusal(tmp_path / "inbox") == "unreadable file"


@pytest.mark.parametrize("limit", ["MOST_FILES", "MOST_CLASS_BYTES"])
def test_a_class_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(listing, limit, 1)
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
