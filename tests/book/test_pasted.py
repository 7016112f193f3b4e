"""The playground reads what spreadsheets put on the clipboard, and guesses at nothing."""

import pytest

from olsbook_drawings.pasted import MOST_ROWS, read_columns


@pytest.mark.parametrize(
    "text",
    [
        "1\t2.5\n-3\t4e3",
        "\ufeff1\t2.5\r\n-3\t4000\r\n\r\n",
        "1\t2.5\r−3\t4000\r",
        "\n\t\n 1 \t 2.5\t\n\t\n-3\t4000\t\n",
        '"area,\nin m²"\t2020 rent\n1\t2.5\n-3\t4000\n',
        "x,y\n1,2.5\n-3,4000",
        "  1   2.5\n -3  4000 ",
        "x\ty\n1\t2,5\n-3\t4000",
        "x;y\n1;2,5\n-3;4000",
        "x\ty\n$1.00\t$2.50\n-$3.00\t$4,000.00",
        "x\ty\n1%\t2,50 €\n-3%\t4.000,00 €",
        "1\t2,5\n-3\t4\u202f000",
        "1\t2.5\n-3\t4'000",
        'x,y\n1,2.5\n-3,"4,000"',
    ],
)
def test_every_way_of_saving_gives_the_same_columns(text):
    data = read_columns(text)
    assert (data.x.tolist(), data.y.tolist()) == ([1, -3], [2.5, 4000])


@pytest.mark.parametrize(("mark", "other"), [".,", ",."])
def test_a_mark_that_may_be_for_thousands_or_decimals_is_asked_about(mark, other):
    text = f"x\ty\n1\t1{mark}200\n2\t900"
    with pytest.raises(ValueError, match=f'line 2, y .* decimal="{other}" if it means 1200'):
        read_columns(text)
    assert [read_columns(text, decimal).y[0] for decimal in (mark, other)] == [1.2, 1200]


def test_headings_name_the_columns():
    assert read_columns("größe\t<b>\n1\t2\n3\t4").names == ("größe", "<b>")


@pytest.mark.parametrize(
    ("text", "decimal", "words"),
    [
        ("1\t2.5\n2\t3,5\n3\t4.5", None, "line 2, y is '3,5'"),
        ("1\t2,5\n2\t3", ".", "line 1, y is '2,5'"),
        ("1\t2\n2\t3", ";", "decimal must be"),
        ("4/1/2020\t2\n5/1/2020\t3", None, "line 1, x is '4/1/2020'"),
        ("1\t2\n\n3\t\n4\t5", None, "line 3, y is empty. Fill it in"),
        ("1\t2\n3\t4\nTotal\t6", None, "line 3, x is 'Total'"),
        ("1\tn/a\n3\t4\n5\t6", None, "line 1, y is 'n/a'"),
        ("1\t2%\n3\t0.04", None, "line 2, y is '0.04'.*one unit"),
        ("1\t2\n3\tnan", None, "line 2, y is 'nan'"),
        ("1\t2\t3\n4\t5\t6", None, "line 1 .* not two columns"),
        ("1\n2\n3", None, "line 1 .* not two columns"),
        ("x\ty\n1\t2", None, "at least two rows"),
        ("", None, "at least two rows"),
        pytest.param("1\t2\n" * (MOST_ROWS + 2), ".", "at most 100,000", id="too-long"),
    ],
)
def test_anything_else_is_refused_with_its_line(text, decimal, words):
    with pytest.raises(ValueError, match=words):
        read_columns(text, decimal)
