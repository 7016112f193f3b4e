"""The playground reads what spreadsheets put on the clipboard, and guesses at nothing."""

import pytest

from olsbook_drawings.pasted import MOST_ROWS, read_columns


@pytest.mark.parametrize(
    ("text", "decimal"),
    [
        ("1\t2.5\n-3\t4e3", "."),
        ("\ufeff1\t2.5\r\n-3\t4000\r\n\r\n", "."),
        ("1\t2.5\r−3\t4000\r", "."),
        ("\n\t\n 1 \t 2.5\t\n\t\n-3\t4000\t\n", "."),
        ('"area,\nin m²"\t2020 rent\n1\t2.5\n-3\t4000\n', "."),
        ("x,y\n1,2.5\n-3,4000", "."),
        ("  1   2.5\n -3  4000 ", "."),
        ("x\ty\n1\t2,5\n-3\t4000", ","),
        ("x;y\n1;2,5\n-3;4000", ","),
    ],
)
def test_every_way_of_saving_gives_the_same_columns(text, decimal):
    data = read_columns(text, decimal)
    assert (data.x.tolist(), data.y.tolist()) == ([1, -3], [2.5, 4000])


def test_headings_name_the_columns():
    assert read_columns("größe\t<b>\n1\t2\n3\t4").names == ("größe", "<b>")


@pytest.mark.parametrize(
    ("text", "decimal", "words"),
    [
        ("x\ty\n1\t1,200\n2\t900", ".", "line 2, y is '1,200'.*thousands"),
        ("1\t1.200\n2\t900", ",", "line 1, y is '1.200'.*thousands"),
        ("1\t2\n\n3\t\n4\t5", ".", "line 3, y is ''.*Fill it in"),
        ("1\t2\n3\t4\nTotal\t6", ".", "line 3, x is 'Total'"),
        ("1\tn/a\n3\t4\n5\t6", ".", "line 1, y is 'n/a'"),
        ("$1\t2%\n3\t4\n5\t6", ".", "line 1, x is .*units"),
        ("1\t2\n3\tnan", ".", "line 2, y is 'nan'"),
        ("1\t2\t3\n4\t5\t6", ".", "Line 1 .* not two columns"),
        ("1\n2\n3", ".", "Line 1 .* not two columns"),
        ("x\ty\n1\t2", ".", "at least two rows"),
        ("", ".", "at least two rows"),
        pytest.param("1\t2\n" * (MOST_ROWS + 2), ".", "at most 100,000", id="too-long"),
    ],
)
def test_anything_else_is_refused_with_its_line(text, decimal, words):
    with pytest.raises(ValueError, match=words):
        read_columns(text, decimal)
