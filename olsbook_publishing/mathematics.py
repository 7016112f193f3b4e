"""Typeset formulas in the build, as MathML. Without npm, MathJax does it in the browser."""

import base64
import functools
import io
import json
import re
import shutil
import subprocess
from pathlib import Path

from docutils import nodes
from fontTools import subset
from fontTools.ttLib import TTFont, newTable
from fontTools.ttLib.tables.ttProgram import Program
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import SphinxError
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

from olsbook_publishing.npm import node_modules

FONT = "@fontsource/stix-two-math/files/stix-two-math-latin-400-normal"
# These come inside the style sheet, so that no formula waits for a font or moves when one arrives.
# Any other character fetches the whole font.
USUAL = subset.parse_unicodes(
    "20-7e a0 a8 af b1 b7 d7 2c6-2dc 302-308 391-3f6 2009-200b 2013-2026 2032-2034 203e 2061-2064 "
    "20d7 2102-2124 2190-2195 21a6 21d0-21d4 2200-222b 2236 223c 2243 2248 2254 225c 2260-226b "
    "2282-2287 2295-2299 22a4-22a5 22c5-22c6 22ee-22f1 2308-230b 23de-23df 25a0-25a1 2713 "
    "27e8-27e9 27f5-27fc 1d400-1d467 1d53c 1d6e2-1d71b 1d7ce-1d7d7"
)
# In aligned lines TeX spaces a + or a − after the & as an operation, and Temml as a sign.
ALIGNED_SIGN = re.compile(
    r'(</mtd><mtd class="tml-left" style="padding-left:0em[^>]*><mrow><mo form=)"prefix"'
    r"(?=[^>]*>[+\N{MINUS SIGN}])"
)
# One line of JSON in and one out, for each formula.
SERVICE = """
const temml = require(process.argv[1]);
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const [tex, displayMode] = JSON.parse(line);
  try {
    console.log(JSON.stringify([temml.renderToString(tex, { displayMode, throwOnError: true })]));
  } catch (error) {
    console.log(JSON.stringify([null, error.message]));
  }
});
"""


class FormulaError(SphinxError):
    """A formula that cannot be typeset. It stops the build, which a warning would not."""

    category = "Error in a formula"


@functools.cache
def _typesetter(modules: Path) -> "subprocess.Popen[str]":
    """A process that ends with ours, when its input closes."""
    command = ["node", "-e", SERVICE, str(modules / "temml/dist/temml.cjs")]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8", bufsize=1)


def _mathml(writer: HTML5Translator, formula: nodes.Element, display: bool) -> str:
    modules = node_modules(writer.builder.app)
    process, tex = _typesetter(modules), formula.astext()
    assert process.stdin and process.stdout
    if display and r"\\" in tex and not formula.get("nowrap"):
        tex = rf"\begin{{split}}{tex}\end{{split}}" if r"\begin" not in tex else tex
    process.stdin.write(json.dumps([tex, display]) + "\n")
    mathml, *error = json.loads(process.stdout.readline())
    if error:
        raise FormulaError(f"{writer.builder.current_docname}: {error[0]}\nin: {tex}")
    return ALIGNED_SIGN.sub(r'\1"infix"', mathml)


def _inline(writer: HTML5Translator, formula: nodes.math) -> None:
    start = writer.starttag(formula, "span", "", CLASS="math notranslate")
    writer.body.append(f"{start}{_mathml(writer, formula, False)}</span>")
    raise nodes.SkipNode


def _displayed(writer: HTML5Translator, formula: nodes.math_block) -> None:
    writer.body.append(writer.starttag(formula, "div", "", CLASS="math notranslate"))
    writer.body.append(f'<div class="ols-formula">{_mathml(writer, formula, True)}</div>')
    if formula.get("number"):
        number = get_node_equation_number(writer, formula)
        writer.body.append(f'<a class="ols-number" href="#{formula["ids"][0]}">({number})</a>')
    writer.body.append("</div>\n")
    raise nodes.SkipNode


def _choose_typesetter(app: Sphinx, config: Config) -> None:
    if node_modules(app):
        config.html_math_renderer = "mathml"
    else:
        config.html_math_renderer = "mathjax"
        app.setup_extension("sphinx-mathjax-offline")


def _embedded(font: bytes) -> str:
    return f"url(data:font/woff;base64,{base64.b64encode(font).decode()})"


def _usual_characters(path: Path) -> bytes:
    font, subsetter = TTFont(path, recalcTimestamp=False), subset.Subsetter()
    subsetter.populate(unicodes=USUAL)
    subsetter.subset(font)
    # With no instructions of its own, a font is fitted to the pixels by guesswork on Linux, and a
    # small θ passes for θ with a hat. These only switch on dropout control.
    font["prep"] = newTable("prep")
    font["prep"].program = Program()
    font["prep"].program.fromAssembly(
        ["PUSHW[]", "511", "SCANCTRL[]", "PUSHB[]", "4", "SCANTYPE[]"]
    )
    font["maxp"].maxStackElements = 1
    font.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _write_assets(app: Sphinx) -> None:
    """The fonts, the styles, and the typesetter for formulas that are made in the page."""
    if app.builder.format != "html" or not (modules := node_modules(app)):
        return
    folder, temml = Path(app.outdir) / "_static" / "math", modules / "temml" / "dist"
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(temml / "temml.min.js", folder)
    shutil.copy(modules / f"{FONT}.woff2", folder / "stix.woff2")
    shutil.copy((modules / FONT).parents[1] / "LICENSE", folder / "stix-license.txt")
    styles = (temml / "Temml-Local.css").read_text("utf-8")
    extras = _embedded((temml / "Temml.woff2").read_bytes())
    usual = _embedded(_usual_characters(modules / f"{FONT}.woff"))
    (folder / "math.css").write_text(
        re.sub(r"url\('(\./)?Temml.woff2'\)", lambda _: extras, styles)
        + f"\n@font-face {{ font-family: 'Usual Math'; src: {usual}; }}"
        + "\n@font-face { font-family: 'Whole Math'; src: url(stix.woff2); }"
        + "\nmath { font-family: 'Usual Math', 'Whole Math', math; }\n",
        "utf-8",
    )
    app.add_css_file("math/math.css")


def _bind_punctuation(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """A browser may break a line between a formula and the comma after it. Tie them together."""
    if app.builder.format != "html":
        return
    for formula in list(doctree.findall(nodes.math)):
        parent = formula.parent
        after = parent.index(formula) + 1
        words = parent[after] if after < len(parent) else None
        if isinstance(words, nodes.Text) and (match := re.match(r"[,.;:?)]+", words)):
            tied = nodes.inline("", "", formula, nodes.Text(match[0]), classes=["ols-tied"])
            parent[after - 1 : after + 1] = [tied, nodes.Text(words[match.end() :])]


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.add_html_math_renderer("mathml", (_inline, None), (_displayed, None))
    app.connect("config-inited", _choose_typesetter)
    app.connect("builder-inited", _write_assets)
    app.connect("doctree-resolved", _bind_punctuation)
