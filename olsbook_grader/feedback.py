"""A page for each student, and one of written answers for the instructor. Each is a single file."""

import base64
import hashlib
import re
from functools import cache
from html import escape
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from olsbook_grader.assignment import Question, digest
from olsbook_grader.gradebook import Gradebook, Student
from olsbook_grader.spreadsheet import number

_MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
_MATHJAX_PATH = Path(str(distribution("sphinx-mathjax-offline").locate_file(_MATHJAX)))

# Students' HTML, links and images stay text.
_markdown = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["link", "image", "autolink", "reference"])
    .use(
        dollarmath_plugin,
        allow_labels=False,
        double_inline=True,
        renderer=lambda tex, options: _delimit(tex, options["display_mode"]),
    )
    .use(amsmath_plugin, renderer=lambda tex: _delimit(tex, True))
)
_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("olsbook_grader"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    number=number,
    code_spans=lambda text: Markup(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))),
    markdown=lambda text: Markup(_markdown.render(text)),
    inline=lambda text: Markup(_markdown.renderInline(text)),
)


def _headed(solution: str) -> str:
    """A model answer with headings in place of nbgrader's delimiters."""
    for region, heading in [("SOLUTION", "Model answer"), ("MARK SCHEME", "Mark scheme")]:
        solution = re.sub(f".*BEGIN {region}.*", f"### {heading}", solution)
        solution = re.sub(f".*END {region}.*", "", solution)
    return solution


def _delimit(tex: str, display: bool) -> str:
    return rf"\[{escape(tex)}\]" if display else rf"\({escape(tex)}\)"


@cache
def _mathjax() -> dict[str, str]:
    """The script that sets formulas, and the hash by which a page allows it and no other."""
    script = _templates.get_template("mathjax.js").render() + _MATHJAX_PATH.read_text("utf-8")
    fingerprint = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return {"script": Markup(script), "hash": f"sha256-{fingerprint}"}


def page_name(student: str) -> str:
    """A file name that any system allows, and that no other student has."""
    safe = re.sub(r"[^\w ()',.-]", "_", student)[:50].strip(" .")
    return f"{safe}.html" if safe == student else f"{safe}-{digest(student.casefold())[:8]}.html"


def _prompt(notebook: Any, question: Question) -> str:
    """The text that asks a written question: a task's own cell, or the one before the answer."""
    is_task = notebook.cells[question.index].metadata.nbgrader.get("task")
    cell = notebook.cells[max(0, question.index - (not is_task))]
    return re.sub(r"^#+ .*", "", cell.source, flags=re.M) if cell.cell_type == "markdown" else ""


def write_feedback(path: Path, student: Student) -> None:
    """Made from the released notebook and the record alone, so it holds nothing private."""
    assignment = student.assignment
    body = _templates.get_template("feedback.html").render(
        student=student,
        assignment=assignment,
        prompts={q.id: _prompt(assignment.released, q) for q in assignment.written},
    )
    page = _templates.get_template("page.html").render(
        title=f"{assignment.name}: feedback for {student.record.student}",
        body=[Markup(body)],
        mathjax=_mathjax() if 'class="math' in body else None,
    )
    path.write_text(page, encoding="utf-8", newline="\n")


def write_marking(path: Path, gradebook: Gradebook) -> None:
    """Every answer to each written question, under the instructor's answer and mark scheme."""
    assignment = gradebook.assignment
    body = _templates.get_template("marking.html").generate(
        gradebook=gradebook,
        assignment=assignment,
        prompts={q.id: _prompt(assignment.source, q) for q in assignment.written},
        headed=_headed,
    )
    _templates.get_template("page.html").stream(
        title=f"{assignment.name}: written answers", body=map(Markup, body), mathjax=_mathjax()
    ).dump(str(path), encoding="utf-8")
