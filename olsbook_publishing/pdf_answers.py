"""In the PDF, solutions and the answers to predictions are at the back, with links both ways."""

from collections.abc import Iterator
from string import ascii_lowercase

from docutils import nodes
from sphinx import addnodes
from sphinx_exercise.nodes import is_exercise_node, solution_node

from olsbook_publishing.cells import take_cells_of


def latex(source: str) -> nodes.raw:
    """A node of LaTeX."""
    return nodes.raw("", source, format="latex")


def end_with(box: nodes.Element, source: str) -> None:
    """Put LaTeX at the end of a box's last line of text, or else on a line below."""
    while isinstance(last := box[-1], nodes.section | nodes.paragraph):
        box = last
    box.append(latex(source))


def _link(question: nodes.Element, word: str, name: str, title: list[nodes.Node]) -> nodes.Element:
    """Point a question at its answer, and return the answer's heading, which points back."""
    question[0].append(latex(rf"\askedhere{{{name}}}"))
    end_with(question, rf"\seeanswer{{{name}}}{{{word}}}")
    return nodes.paragraph("", "", latex(rf"\answerto{{{name}}}{{"), *title, latex("}"))


def _solution(solution: solution_node, exercise: nodes.Element) -> Iterator[nodes.Node]:
    title = [nodes.Text("Solution to "), *exercise[0].deepcopy().children]
    heading = _link(exercise, "Solution", exercise["label"], title)
    yield nodes.target(ids=solution["ids"])
    yield heading
    for part in solution[1:]:
        yield from part.children if isinstance(part, nodes.section) else [part]
    yield from take_cells_of(solution)
    solution.parent.remove(solution)


def _prediction(box: nodes.Element, name: str) -> Iterator[nodes.Node]:
    """The box keeps its options, by letter, and their verdicts go."""
    options = [part for part in box.children if part.get("design_component") == "dropdown"]
    verdicts = []
    for mark, option in zip(ascii_lowercase, options, strict=False):
        words, first, *rest = option.children
        line = nodes.paragraph("", f"({mark}) ", *words.children)
        box.replace(option, [latex(r"\par\nopagebreak"), line])
        repeated = nodes.emphasis("", "", *words.deepcopy().children)
        first[:0] = [nodes.Text(f"({mark}) "), repeated, nodes.Text(": ")]
        verdicts += [first, *rest]
    yield _link(box, "Answer", name, box[0].deepcopy().children)
    yield from verdicts


def _answers(page: addnodes.start_of_file) -> Iterator[nodes.Node]:
    exercises = {exercise["label"]: exercise for exercise in page.findall(is_exercise_node)}
    boxes = [box for box in page.findall(nodes.Element) if isinstance(box, nodes.Admonition)]
    for count, box in enumerate(boxes):
        if isinstance(box, solution_node):
            yield from _solution(box, exercises[box["target_label"]])
        elif "predict" in box["classes"]:
            yield from _prediction(box, f"{page['docname']}-{count}")


def move_answers_to_the_back(doctree: nodes.document) -> None:
    """Add a last chapter, with a section for each page that asks anything."""
    back = []
    for page in list(doctree.findall(addnodes.start_of_file)):
        if answers := list(_answers(page)):
            title = page.next_node(nodes.title).deepcopy().children
            heading = nodes.paragraph("", "", latex(r"\answersfor{"), *title, latex("}"))
            # Labels are named by their page, so the answers still say which page is theirs.
            back.append(addnodes.start_of_file("", heading, *answers, docname=page["docname"]))
    if back:
        doctree.next_node(nodes.section).extend([latex(r"\chapter{Solutions}"), *back])
