"""What only the PDF needs."""

from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx_exercise.nodes import solution_node

from olsbook_publishing.cells import containers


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


def _latex(source: str) -> nodes.raw:
    return nodes.raw("", source, format="latex")


def _number_only_chapters(doctree: nodes.document) -> None:
    """The front page becomes an introduction, and the reference pages become appendices."""
    front = doctree.next_node(nodes.section)
    pages = list(doctree.findall(addnodes.start_of_file))
    for section in [child for child in front.children if isinstance(child, nodes.section)]:
        title, *body = section.children
        section.replace_self([nodes.rubric("", title.astext()), *body])
    front.insert(1, _latex(r"\chapter*{Introduction}\markboth{Introduction}{Introduction}"))
    chapters = [i for i, page in enumerate(pages) if Path(page["docname"]).name[0].isdigit()]
    if chapters:
        pages[chapters[-1]].append(_latex(r"\appendix"))


def _lay_out(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Leave out the collapsed checks, centre each picture, and keep its caption under it."""
    if app.builder.format != "latex":
        return
    _number_only_chapters(doctree)
    for cell in containers(doctree, "tag_hide-cell"):
        cell.parent.remove(cell)
    # A box of code inside another box cannot break across pages, so it goes below its solution.
    for solution in list(doctree.findall(solution_node)):
        for cell in reversed(containers(solution, "cell")):
            cell.parent.remove(cell)
            solution.parent.insert(solution.parent.index(solution) + 1, cell)
    for box in containers(doctree, "ols-figure"):
        for picture in box.findall(nodes.image):
            picture["width"] = f"{min(100, int(picture['width'][:-2]) // 7)}%"  # 700px is a line
        box[:] = [_latex(r"\par\medskip{\centering"), box[0], _latex(r"\par}\nopagebreak")]
    for paragraph in doctree.findall(nodes.paragraph):
        if "ols-caption" in paragraph["classes"]:
            paragraph[:] = [_latex(r"{\small "), *paragraph.children, _latex(r"\par}\medskip")]


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.add_post_transform(LinkExercisesInPdf)
    app.connect("doctree-resolved", _lay_out, priority=600)
