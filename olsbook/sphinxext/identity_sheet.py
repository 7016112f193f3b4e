"""The `identity-sheet` directive, which prints one group of `olsbook.identities` as a table."""

from collections import defaultdict
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective

from olsbook.identities import GROUPS, Identity, table

STYLE = Path(__file__).with_suffix(".css")


def _space(dimensions: str) -> str:
    times = r" \times "
    return rf"\mathbb{{R}}^{{{times.join(dimensions)}}}" if dimensions else r"\mathbb{R}"


def assumptions(identity: Identity) -> list[str]:
    """The shapes and then the conditions, as LaTeX. Symbols of one shape are listed together."""
    symbols = defaultdict(list)
    for name, shape in identity.shapes.items():
        symbols[shape].append(name if len(name) == 1 else "\\" + name)
    shapes = [
        ", ".join(names)
        + (r"\colon " if ">" in shape else r" \in ")
        + r" \to ".join(map(_space, shape.split(">")))
        for shape, names in symbols.items()
    ]
    return shapes + [need.value.format(name) for name, need in identity.conditions.items()]


def _row(identity: Identity) -> list[str]:
    layouts = [identity.denominator, identity.numerator][: 2 if identity.order == 1 else 1]
    role = "prf:ref" if identity.source.startswith("thm-") else "ref"
    return [
        *(rf"$\displaystyle {formula}$" for formula in [identity.expression, *layouts]),
        ", ".join(f"${{{formula}}}$" for formula in assumptions(identity))
        + f". {{{role}}}`{identity.source}`",
    ]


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
        layouts = ["Denominator layout", "Numerator layout"] if first_order else ["Hessian"]
        rows = [["Expression", *layouts, "Shapes and proof"], *map(_row, GROUPS[name])]
        lines = [
            "```{list-table}",
            ":header-rows: 1",
            f":widths: {'25 27 27 21' if first_order else '25 27 48'}",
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
