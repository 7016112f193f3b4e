"""The PDF, typeset from the same copy as the site."""

import re
import shutil
import subprocess

import pytest
from bs4 import BeautifulSoup
from matplotlib.image import imread

from olsbook_publishing.typeset import build_pdf

SITE_ONLY = ("calculator", "playground", "figure-")


@pytest.fixture(scope="module")
def pdf(site):
    if not (shutil.which("xelatex") and shutil.which("pdftotext")):
        pytest.skip("This test needs TeX and pdftotext.")
    with pytest.MonkeyPatch.context() as patch:
        # The package that built the site, so that its notebooks' outputs are used again.
        if (package := site.parents[2] / "package").is_dir():
            patch.setenv("PYTHONPATH", str(package))
        return build_pdf(site.parents[1])


@pytest.fixture(scope="module")
def sheets(pdf):
    """The text of each page."""
    return subprocess.check_output(["pdftotext", "-layout", pdf, "-"], encoding="utf-8").split("\f")


@pytest.fixture(scope="module")
def chapters(site):
    paths = [path for path in site.glob("book/*.html") if not path.stem.startswith(SITE_ONLY)]
    return [BeautifulSoup(path.read_text("utf-8"), "html.parser").article for path in paths]


@pytest.mark.tex
def test_it_holds_every_picture_and_nothing_is_missing_or_too_wide(pdf, sheets, chapters):
    pictures = subprocess.check_output(["pdfimages", "-list", pdf], text=True)
    assert pictures.count(" image ") >= sum(len(page.select("img")) for page in chapters) > 50
    assert "??" not in "".join(sheets)
    log = pdf.with_suffix(".log").read_text(errors="replace")
    assert re.findall(r"Missing character.*|.*undefined.*|.*multiply.defined.*", log) == []
    assert not re.search(r"Overfull \\[hv]box \((?!1\d\.)\d\d", log)  # by 20 points or more


@pytest.mark.tex
def test_the_chapters_keep_their_numbers(sheets, chapters):
    titles = [page.h1.text.rstrip("#") for page in chapters if page.select("h1 .section-number")]
    printed = re.findall(r"^\s*Chapter (\d+)\s*\n\s*(.*)", "\n".join(sheets), re.MULTILINE)
    assert sorted(f"{number}. {title}" for number, title in printed) == sorted(titles)


@pytest.mark.tex
def test_every_answer_is_at_the_back_with_links_both_ways(pdf, sheets, chapters):
    back = next(n for n, text in enumerate(sheets) if re.match(r"\s*Appendix \w\s+Solutions", text))
    body, answers = " ".join(sheets[:back]), " ".join(sheets[back:])
    solutions = sum(len(page.select(".solution")) for page in chapters)
    predictions = sum(len(page.select(".predict")) for page in chapters)
    assert body.count("Solution on page") == answers.count("Solution to Exercise") == solutions > 70
    assert body.count("Answer on page") == predictions > 0
    assert answers.count("Question on page") == solutions + predictions
    assert not re.search(r"Solution to Ex|# Solution|# Check your answer", body)

    aux = pdf.with_suffix(".aux").read_text("utf-8")
    labels = re.findall(r"\\newlabel\{(asked|answer):(.*?)\}\{\{.*?\}\{(\d+)\}", aux)
    page_of = {(kind, name): int(page) for kind, name, page in labels}
    before_page_one = back + 1 - min(n for (kind, _), n in page_of.items() if kind == "answer")
    for (kind, name), page in page_of.items():
        if kind == "answer":
            assert (
                f"Question on page {page_of['asked', name]}" in sheets[before_page_one + page - 1]
            )


@pytest.mark.tex
def test_no_page_is_half_empty_unless_it_ends_a_chapter(pdf, sheets, tmp_path):
    subprocess.run(["pdftoppm", "-r", "20", "-gray", "-png", pdf, tmp_path / "page"], check=True)
    paths = sorted(tmp_path.glob("page-*.png"))
    empty = []
    for number, (path, following) in enumerate(zip(paths, sheets[1:], strict=False), 1):
        picture = imread(path)
        lower_half = picture[round(0.55 * len(picture)) : round(0.88 * len(picture))]
        goes_on = following.lstrip().startswith("Least Squares")  # a first page has no header
        if goes_on and lower_half.min() > 0.99:
            empty.append(number)
    assert empty == []


def test_it_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SystemExit, match="apt-get install texlive-xetex"):
        build_pdf(tmp_path)
