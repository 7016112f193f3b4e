"""The PDF's chapters, figures and proofs."""

import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.transforms.post_transforms import SphinxPostTransform

from olsbook_publishing.cells import containers
from olsbook_publishing.numbering import letter
from olsbook_publishing.pdf_answers import end_with, latex, move_answers_to_the_back

PREAMBLE = Path(__file__).with_name("preamble.tex")
BLANK = re.compile(r"""(\s*(#.*|[\w, ]+= (\.\.\.|""|"\.\.\.")( +#.*)?)$)+\s*""", re.MULTILINE)
LINE = 700  # pixels of a figure's width that fill a line


class LinkExercisesInPdf(SphinxPostTransform):
    """sphinx-exercise needs a `refid`, and prints "Exercise ??" for a link from another page."""

    default_priority = 21  # after Sphinx resolves references, and before sphinx-exercise does
    formats = ("latex",)

    def run(self, **_: Any) -> None:
        """Give each link to an exercise its label."""
        exercises = getattr(self.env, "sphinx_exercise_registry", {})
        for link in self.document.findall(addnodes.number_reference):
            label = link.get("refuri", "").partition("#")[2]
            if label in exercises:
                link["refid"] = label


def _leave_out(doctree: nodes.document, patterns: list[str]) -> None:
    """Drop the pages that are of use only on the site. Links to them become plain text."""
    for page in list(doctree.findall(addnodes.start_of_file)):
        if any(fnmatch(page["docname"], pattern) for pattern in patterns):
            page.parent.remove(page)
    for link in list(doctree.findall(nodes.reference)):
        target = link.get("refuri", "").partition("#")[0]
        if any(fnmatch(target, f"%{pattern}") for pattern in patterns):
            link.parent.replace(link, link.children)


def _number_only_chapters(app: Sphinx, doctree: nodes.document) -> None:
    """The front page becomes an introduction, and the pages after the last chapter appendices."""
    front = doctree.next_node(nodes.section)
    for section in [child for child in front.children if isinstance(child, nodes.section)]:
        title, *body = section.children
        section.replace_self([nodes.rubric("", title.astext()), *body])
    front.insert(1, latex(r"\chapter*{Introduction}\markboth{Introduction}{Introduction}"))
    pages = list(doctree.findall(addnodes.start_of_file))
    chapters = [page for page in pages if app.env.toc_secnumbers.get(page["docname"])]
    for page in pages[: pages.index(chapters[-1])] if chapters else []:
        if page not in chapters:
            page.insert(0, latex(rf"\begin{{unnumbered}}{{{letter(page['docname'])}}}"))
            page.append(latex(r"\end{unnumbered}"))
    for page in chapters[-1:]:
        page.append(latex(r"\appendix"))


def _float_figures(doctree: nodes.document) -> None:
    """A picture floats with the caption that follows its cell. One with no caption stays put."""
    for cell in containers(doctree, "cell"):
        if not (pictures := list(cell.findall(nodes.image))):
            continue
        for box in containers(cell, "ols-figure"):
            box.parent.remove(box)
        for picture in pictures:
            if picture in picture.parent:
                picture.parent.remove(picture)
            if picture.get("width", "").endswith("px"):
                picture["width"] = f"{min(100, 100 * int(picture['width'][:-2]) // LINE)}%"
        after = cell.parent.index(cell) + 1
        caption = [n for n in cell.parent[after : after + 1] if "ols-caption" in n["classes"]]
        kind = "floatingpicture" if caption else "placedpicture"
        words = [latex(r"\picturecaption "), *caption[0].children] if caption else []
        inside = [latex(rf"\begin{{{kind}}}"), *pictures, *words, latex(rf"\end{{{kind}}}")]
        cell.parent[after : after + len(caption)] = [nodes.paragraph("", "", *inside)]


def _set_proofs(doctree: nodes.document) -> None:
    """A proof is running text that ends in a square, whether or not the site folds it."""
    for proof in list(doctree.findall(nodes.admonition)):
        if "ols-proof" in proof["classes"]:
            words = proof.next_node(nodes.Text)
            rest = nodes.Text(words.removeprefix("Proof."))
            words.parent.replace(words, [nodes.emphasis("", "Proof."), rest])
            end_with(proof, r"\proofsquare")
            proof.parent.replace(proof, proof.children)


def _drop_what_needs_a_keyboard(doctree: nodes.document) -> None:
    """The collapsed checks, and the starting cells that are only a blank to fill in."""
    blank = [cell for cell in containers(doctree, "tag_exercise") if BLANK.fullmatch(cell.astext())]
    for cell in containers(doctree, "tag_hide-cell") + blank:
        cell.parent.remove(cell)


def _lay_out(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.format != "latex":
        return
    _leave_out(doctree, app.config.pdf_leaves_out)
    _number_only_chapters(app, doctree)
    _drop_what_needs_a_keyboard(doctree)
    move_answers_to_the_back(doctree)
    _float_figures(doctree)
    _set_proofs(doctree)


def _add_preamble(app: Sphinx, config: Config) -> None:
    theirs = config.latex_elements.get("preamble", "")
    config.latex_elements["preamble"] = PREAMBLE.read_text("utf-8") + theirs


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.add_config_value("pdf_leaves_out", [], "")
    app.add_post_transform(LinkExercisesInPdf)
    app.connect("config-inited", _add_preamble)
    app.connect("doctree-resolved", _lay_out, priority=600)
