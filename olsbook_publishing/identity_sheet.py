"""The identity sheet's tables.

The page stores them as plain Markdown, which any viewer shows. The build puts the `identity-sheet`
directive in their place, which adds links to the proofs and a layout that fits a phone.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective

from olsbook_publishing.identities import GROUPS, Identity, table

STYLE = Path(__file__).with_suffix(".css")
# A group's heading and the prose below it, and then its table.
TABLE = re.compile(rf"^(## ({'|'.join(GROUPS)})\n(?:(?!\||## ).*\n)*)(?:\|.*\n)+", re.MULTILINE)


def _space(dimensions: str) -> str:
    times = r" \times "
    return rf"\mathbb{{R}}^{{{times.join(dimensions)}}}" if dimensions else r"\mathbb{R}"


def _shapes(identity: Identity) -> list[str]:
    """The shapes as LaTeX. Symbols of one shape are listed together."""
    symbols = defaultdict(list)
    for name, shape in identity.shapes.items():
        symbols[shape].append(name if len(name) == 1 else "\\" + name)
    return [
        ", ".join(names)
        + (r"\colon " if ">" in shape else r" \in ")
        + r" \to ".join(map(_space, shape.split(">")))
        for shape, names in symbols.items()
    ]


def _inline(formulas: Iterable[str]) -> str:
    """A list of formulas. The braces stop a line from breaking inside one."""
    return ", ".join(rf"${{\displaystyle {formula}}}$" for formula in formulas)


def row(identity: Identity) -> list[str]:
    """The cells that the sheet prints for an identity, as MyST."""
    conditions = _inline(need.value.format(name) for name, need in identity.conditions.items())
    layouts = [identity.denominator, identity.numerator][: 2 if identity.order == 1 else 1]
    role = "prf:ref" if identity.source.startswith("thm-") else "ref"
    return [
        _inline([identity.expression]) + (f" if&nbsp;{conditions}" if conditions else ""),
        *(_inline([formula]) for formula in layouts),
        f"{_inline(_shapes(identity))}. {{{role}}}`{identity.source}`",
    ]


def _headings(name: str) -> list[str]:
    first_order = GROUPS[name][0].order == 1
    layouts = ["Denominator layout", "Numerator layout"] if first_order else ["Hessian"]
    return ["Expression", *layouts]


def _plain_table(name: str) -> str:
    headings = [*_headings(name), "Shapes"]
    rows = [[*row(identity)[:-1], _inline(_shapes(identity))] for identity in GROUPS[name]]
    table = [headings, ["---"] * len(headings), *rows]
    # In a Markdown table a bar would end the cell.
    cells = [[cell.replace(r"\|", r"\Vert ") for cell in line] for line in table]
    return "".join(f"| {' | '.join(line)} |\n" for line in cells)


def rewritten(page: str) -> str:
    """The page, with each group's table written afresh."""
    return TABLE.sub(lambda found: found[1] + _plain_table(found[2]), page)


def _use_directive(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname.endswith("identity-sheet"):
        source[0] = TABLE.sub(r"\1```{identity-sheet} \2\n```\n", source[0])


class IdentitySheet(SphinxDirective):
    """Takes the name of a group."""

    required_arguments = 1
    final_argument_whitespace = True

    def run(self) -> list[nodes.Node]:
        """One table, with a row for each identity."""
        (name,) = self.arguments
        if name not in GROUPS:
            raise self.error(f"There is no group {name!r}; choose from {list(GROUPS)}.")
        self.env.note_dependency(table.__file__)
        first_order = GROUPS[name][0].order == 1
        rows = [[*_headings(name), "Shapes and proof"], *map(row, GROUPS[name])]
        shares = [23, 23, 25, 29] if first_order else [26, 22, 52]  # per cent of the PDF's line
        lines = [
            "```{tabularcolumns} "
            + "".join(rf">{{\raggedright\arraybackslash}}\X{{{share}}}{{100}}" for share in shares),
            "```",
            "```{list-table}",
            ":header-rows: 1",
            f":class: longtable ols-identities{' ols-layouts' if first_order else ''}",
            "",
            *("* - " + "\n  - ".join(row) for row in rows),
            "```",
        ]
        return self.parse_text_to_nodes("\n".join(lines))


def _add_style(app: Sphinx, config: Config) -> None:
    config.html_static_path = [*config.html_static_path, str(STYLE)]
    app.add_css_file(STYLE.name, priority=900)


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.add_directive("identity-sheet", IdentitySheet)
    app.connect("config-inited", _add_style)
    app.connect("source-read", _use_directive)
