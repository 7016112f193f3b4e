"""Turn people's Markdown into HTML that runs nothing and loads nothing. Formulas become MathML."""

import re
from collections.abc import Mapping
from functools import lru_cache
from html import escape, unescape
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

# The attributes that lay a formula out. The others can link, style or hide.
_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"),
    *("lspace", "mathvariant", "maxsize", "minsize", "rspace", "scriptlevel", "stretchy", "width"),
}
# A macro can expand without end.
_DEFINITION = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)(?![a-z])")


def markdown(
    text: str, pictures: Mapping[str, str] | None = None, *, typeset: bool = True
) -> Markup:
    """`pictures` maps the name of a cell's attachment to its data URL."""
    return Markup(_parsers[typeset].render(text, {"pictures": pictures or {}}))


@lru_cache
def inline_markdown(text: str) -> Markup:
    return Markup(_parsers[True].renderInline(text))


@lru_cache(maxsize=10_000)
def formula(tex: str, display: bool) -> str:
    """MathML, or the TeX itself where that cannot be made."""
    if _DEFINITION.search(tex):
        return _as_typed(tex, display)
    known = re.sub(r"\{(aligned|align|gathered|gather\*?|eqnarray\*?)\}", "{align*}", tex)
    if r"\\" in known and r"\begin" not in known:
        known = rf"\begin{{align*}}{known}\end{{align*}}"
    try:
        return _serialise(convert_to_element(known, display="block" if display else "inline"))
    except Exception:  # latex2mathml's errors share no base.
        return _as_typed(tex, display)


def _as_typed(tex: str, display: bool) -> str:
    return f"<code>{escape(tex)}</code>"


def _serialise(element: Element) -> str:
    """latex2mathml's own writer would let a student's `\\text{<script>}` through."""
    kept = "".join(f' {k}="{escape(v)}"' for k, v in element.items() if k in _ATTRIBUTES)
    text = unescape(element.text or "")
    if element.tag == "mo" and text in ("|", "‖", "/"):  # TeX sets these without spaces.
        kept += ' lspace="0" rspace="0"'
    inside = escape(text) + "".join(map(_serialise, element))
    return f"<{element.tag}{kept}>{inside}</{element.tag}>"


def _picture(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    token = tokens[index]
    address = unquote(token.attrs["src"])
    if data := env.get("pictures", {}).get(address.removeprefix("attachment:")):
        return f'<img src="{escape(data)}" alt="{escape(token.content or "A picture")}">'
    return escape(f"[A picture that is not shown here: {address[:80]}]")


def _parser(write_formula: Any) -> MarkdownIt:
    parser = (
        MarkdownIt("commonmark", {"html": False})
        .enable("table")
        .disable(["link", "autolink", "reference"])
        .use(
            dollarmath_plugin,
            allow_labels=False,
            double_inline=True,
            renderer=lambda tex, options: write_formula(tex, options["display_mode"]),
        )
        .use(amsmath_plugin, renderer=lambda tex: write_formula(tex, True))
    )
    parser.add_render_rule("image", _picture)
    return parser


_parsers = {True: _parser(formula), False: _parser(_as_typed)}
