"""A page for each student, and one for the markers. Each is a single file that loads nothing."""

import base64
import hashlib
import json
import re
from html import escape

import jinja2
from markupsafe import Markup

from olsbook_grader.gradebook import Gradebook
from olsbook_grader.limits import MOST_PAGE_BYTES, MOST_SHOWN_CHARACTERS
from olsbook_grader.markup import inline_markdown, markdown
from olsbook_grader.spreadsheet import Rows
from olsbook_grader.stamp import digest
from olsbook_grader.student import Student
from olsbook_grader.tables import number

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("olsbook_grader"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(
    number=number,
    code_spans=lambda text: Markup(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text))),
    markdown=markdown,
    inline=inline_markdown,
    digest=digest,
    cut=lambda text, most: text if not most or len(text) <= most else text[:most] + " …",
)


def page_name(student: str) -> str:
    """A file name that any system allows, and that no other student has."""
    safe = re.sub(r"[^\w ()',.-]", "_", student)[:50].strip(" .")
    return f"{safe}.html" if safe == student else f"{safe}-{digest(student.casefold())[:8]}.html"


def feedback_page(student: Student) -> bytes:
    """To fit its limit, a page leaves formulas as typed, and then quotes less and less."""
    template = _templates.get_template("feedback.html")
    for quoted in [None, *(MOST_SHOWN_CHARACTERS // 4**n for n in range(4))]:
        page = template.render(student=student, quoted=quoted).encode()
        if len(re.sub(rb'<img src="[^"]*"', b"", page)) < MOST_PAGE_BYTES:
            break
    return page


def feedback_notebook(student: Student) -> bytes:
    """The same feedback for Canvas, which gives a returned file the name of the submitted one."""
    text = _templates.get_template("feedback.md").render(student=student)
    cell = {"cell_type": "markdown", "id": "feedback", "metadata": {}, "source": text}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1).encode()


def marking_page(gradebook: Gradebook, rows: Rows) -> bytes:
    """Its policy allows our script, by its hash, and no other."""
    script = _templates.get_template("marking.js").render()
    page = _templates.get_template("marking.html").render(
        outline=gradebook.outline,
        students=[student for student in gradebook if student.record.was_read],
        rows=rows,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode()
