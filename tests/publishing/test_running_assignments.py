"""Assignments as pages: done there, they earn the same marks, and nothing private is published."""

import csv
import html
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from page_cells import cell_by_id, download, need_runtime, run, write
from playwright.sync_api import expect
from small_book import SmallBook

from olsbook.cli import main

ROOT = Path(__file__).parents[2]
NAMES = sorted(path.stem for path in (ROOT / "assignments").glob("*/*.ipynb"))
PRIVATE = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME).*?END \1", re.S)
WORDS = "My reasons: $a < b$ & <b>θ</b>\n\nA second paragraph."


def read(path):
    return nbformat.read(path, as_version=4)


def graded(cell):
    return cell.metadata.get("nbgrader", {})


def grade(name, notebooks, folder, source):
    """The row of `grades.csv` for each student's notebook."""
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed")
    (inbox := folder / "inbox").mkdir()
    for student, notebook in notebooks.items():
        nbformat.write(notebook, inbox / f"{student}.ipynb")
    places = [inbox, "--out", folder / "out", "--source", source]
    assert main(["grade", name, *map(str, places)]) == 0
    with (folder / "out" / "grades.csv").open(encoding="utf-8-sig", newline="") as sheet:
        return {row.pop("student"): row for row in csv.DictReader(sheet)}


def published_text(paths):
    """All that the files hold, less markup and the escapes of JSON, and with no spaces."""
    contents = []
    for path in paths:
        if path.suffix == ".whl" or path.name == "packages.zip":
            with zipfile.ZipFile(path) as archive:
                contents += [archive.read(name) for name in archive.namelist()]
        elif path.suffix == ".html":
            page = re.sub(r"<[^>]*>", "", path.read_text("utf-8"))
            contents.append(html.unescape(page).encode())
        elif path.is_file() and not path.parent.name.startswith("python-"):
            contents.append(path.read_bytes())
    return squeezed(b"".join(contents).decode(errors="ignore"))


def squeezed(text):
    return re.sub(r"[\s\\]", "", text)


@pytest.mark.sandbox
@pytest.mark.parametrize("name", NAMES)
def test_work_done_in_the_page_earns_what_it_earns_in_a_notebook(
    name, site, served, visit, tmp_path
):
    need_runtime(site)
    instructor = read(ROOT / "assignments" / name / f"{name}.ipynb")
    right = {graded(cell).get("grade_id"): cell.source for cell in instructor.cells}
    right["student-id"] = 'STUDENT_ID = "s1234"'
    notebook = read(ROOT / "book" / "assignments" / f"{name}.ipynb")
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    *answers, left_blank = [cell for cell in code if graded(cell).get("solution")]
    *passing, failing = [cell for cell in code if graded(cell).get("grade")]

    page = visit(served, f"book/assignments/{name}.html")
    for cell in answers:
        numeric, box = re.search(r"^(\w+) = \.\.\.", cell.source, re.M), cell_by_id(page, cell.id)
        cell.source = right[graded(cell).grade_id]
        if numeric:  # typed as the page prints it, which is right only if the grader's data agree
            shown = run(box, f"{cell.source}\nprint(np.asarray({numeric[1]}).tolist())")
            cell.source += f"\n{numeric[1]} = {shown.inner_text().strip().splitlines()[-1]}"
        write(box, cell.source)
    page.get_by_role("textbox", name="Your answer").fill(WORDS)
    next(c for c in notebook.cells if graded(c).get("solution") and c not in code).source = WORDS
    page.reload()
    for cell in reversed(passing):
        expect(run(cell_by_id(page, cell.id))).to_have_text("The visible checks pass.")
    expect(run(cell_by_id(page, failing.id)).locator(".ols-error")).to_be_visible()
    expect(page.locator(".ols-count")).to_have_text(f"{len(passing)}/{len(passing) + 1} done")
    from_page = download(page)

    write(cell_by_id(page, left_blank.id), right[graded(left_blank).grade_id])
    for cell in code:
        expect(run(cell_by_id(page, cell.id)).locator(".ols-error")).to_have_count(0)

    rows = grade(name, {"page": from_page, "lab": notebook}, tmp_path, ROOT / "assignments")
    for row in rows.values():
        del row["row_key"], row["review"]  # the review names the other, who has the same ID
    assert rows["page"] == rows["lab"]
    assert float(rows["page"]["score"]) == float(rows["page"]["max_score"]) - graded(failing).points
    assert "My reasons" in (tmp_path / "out" / "feedback" / "page.html").read_text("utf-8")


def test_no_solution_or_hidden_check_is_in_an_assignments_files(site):
    for name in NAMES:
        public = read(ROOT / "book" / "assignments" / f"{name}.ipynb")
        known = squeezed("".join(cell.source for cell in public.cells))
        own = published_text(site.rglob(f"{name}.*"))
        assert squeezed("The grader runs its own checks") in own
        source = read(ROOT / "assignments" / name / f"{name}.ipynb")
        regions = [m[0] for cell in source.cells for m in PRIVATE.finditer(cell.source)]
        lines = {squeezed(line) for region in regions for line in region.splitlines()}
        secrets = {line for line in lines if len(line) > 20 and line not in known}
        assert secrets and not [line for line in secrets if line in own]


def private_assignment():
    def flags(name, **values):
        common = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        return {"nbgrader": common | {"grade_id": name} | values}

    answer = "def total():\n    ### BEGIN SOLUTION\n    return 'secret answer' and 7\n"
    check = "assert total() == int(open('data/n.txt').read())\n### BEGIN HIDDEN TESTS\n"
    cells = [
        new_markdown_cell("# A private quiz"),
        new_code_cell("import matplotlib.pyplot as plt\nimport numpy as np"),
        new_code_cell(answer + "    ### END SOLUTION", metadata=flags("answer", solution=True)),
        new_code_cell(
            check + "assert total() != 'secret check'\n### END HIDDEN TESTS",
            metadata=flags("check", grade=True, locked=True, points=3),
        ),
        new_code_cell("height = total()\nplt.plot([height])"),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


@pytest.mark.sandbox
def test_a_private_assignment_is_published_in_the_same_way(site, visit, tmp_path):
    need_runtime(site)
    book = SmallBook(tmp_path / "copy", site)
    source, released = book.folder / "private", book.folder / "book" / "assignments"
    (source / "quiz" / "data").mkdir(parents=True)
    (source / "quiz" / "data" / "n.txt").write_text("7")
    nbformat.write(private_assignment(), source / "quiz" / "quiz.ipynb")
    assert main(["release", "--source", str(source), "--out", str(released)]) == 0
    book.build("book/assignments/quiz")

    with book.served() as address:
        page = visit(address, "book/assignments/quiz.html")
        _, answer, check, plot = page.locator("div.cell").all()
        expect(plot).to_contain_text("Needs matplotlib")
        expect(run(check)).to_contain_text("NotImplementedError")
        write(answer, "def total():\n    return 3 + 4")
        expect(run(check)).to_be_empty()
        with page.expect_download() as started:
            page.locator("a[href$='quiz.ipynb']").first.dispatch_event("click")
        rows = grade("quiz", {"ann": read(started.value.path())}, tmp_path, source)
    assert rows["ann"]["score"] == "3"

    worked_in = read(released / "quiz.ipynb")
    worked_in.cells[2].source = "def total():\n    return 'secret answer' and 7"
    nbformat.write(worked_in, released / "quiz.ipynb")
    for path in ("book/assignments/quiz", "private/quiz/quiz"):
        done = book.build(path, check=False)
        assert done.returncode and "may hold answers" in done.stdout
    text = published_text(book.html.rglob("*"))
    assert "Aprivatequiz" in text and not re.search("secret(answer|check)", text)
