"""A table with a title and notes, laid out in text and in HTML."""

from html import escape
from textwrap import fill


def as_text(title: str, cells: list[list[str]], notes: list[str]) -> str:
    """The table in aligned columns."""
    cells = [[" ".join(row[0].split()), *row[1:]] for row in cells]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    rows = ([name.ljust(widths[0]), *map(str.rjust, rest, widths[1:])] for name, *rest in cells)
    return "\n".join([title, *map("  ".join, rows), *(fill(note, width=88) for note in notes)])


def as_html(title: str, cells: list[list[str]], notes: list[str]) -> str:
    """The table in the page's own colours. It scrolls sideways on a narrow screen."""
    header, *rows = [[escape(cell) for cell in row] for row in cells]
    right = 'style="padding:0.2em 0.7em;text-align:right;white-space:nowrap"'
    left = 'style="padding:0.2em 0.7em;text-align:left"'
    head = "".join(f'<th scope="col" {right}>{cell}</th>' for cell in header[1:])
    body = ""
    for name, *numbers in rows:
        data = "".join(f"<td {right}>{number}</td>" for number in numbers)
        body += f'<tr><th scope="row" {left}>{name}</th>{data}</tr>'
    return (
        # The two "ignore" classes stop MathJax from reading a $ in a name as mathematics.
        '<div class="ols-fit tex2jax_ignore mathjax_ignore">'
        f"<p><strong>{title}</strong></p>"
        '<div style="overflow-x:auto" tabindex="0">'
        '<table style="color:inherit;border-collapse:collapse;font-variant-numeric:tabular-nums">'
        f'<thead style="border-bottom:1px solid"><tr><td></td>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div>"
        f"<p>{'<br>'.join(map(escape, notes))}</p></div>"
    )
