"""Gather a written answer, wherever in the notebook the student put it."""

from itertools import takewhile
from urllib.parse import unquote

from olsbook_grader.assignment import Assignment
from olsbook_grader.limits import MOST_PICTURE_BYTES
from olsbook_grader.matching import Cell

ELSEWHERE = "*Found elsewhere in the notebook:*"


def written_answer(
    cells: list[Cell], index: int, assignment: Assignment
) -> tuple[str, dict[str, str]] | None:
    """The answer to the question in cell `index` as Markdown, and its pictures.

    That is the answer cell, the cells added right after it, and text added further down. If those
    are empty, any text that the student added may be the answer, and must not earn 0 unseen.
    None means that the answer cell is gone and there is nothing else.
    """
    released = assignment.released.cells
    texts = [cell.source for cell in released]
    own = _answer_cells(cells, index)
    parts = [cell for cell in own if cell.source.strip() not in ("", texts[index].strip())]
    written = [other for other, question in assignment.questions.items() if question.written]
    claimed = {id(cell) for other in written for cell in _answer_cells(cells, other)}
    # What stands before the first code cell and names the package is about installing it.
    opening = takewhile(lambda cell: cell.kind != "code" or cell.index is None, cells)
    claimed |= {id(cell) for cell in opening if "olsbook" in cell.source}
    strays, place = [], 0
    for cell in cells:
        place = place if cell.index is None else cell.index
        is_near = index - 1 <= place and not any(index < other - 1 <= place for other in written)
        if id(cell) in claimed or not cell.source.strip():
            continue
        if cell.index is None:
            is_stray = is_near if parts or cell.kind == "code" else True
            is_stray &= cell.kind != "code" or not parts
        else:
            is_edited = _lines(cell.source) - _lines(texts[cell.index])
            is_stray = bool(is_edited) and is_near and not parts and cell.kind == "markdown"
        if is_stray:
            strays.append(cell)
    if not own and not strays:
        return None
    return _join([*parts, *([Cell("markdown", ELSEWHERE), *strays] if strays else [])])


def _lines(text: str) -> set[str]:
    return {" ".join(line.split()) for line in text.splitlines()} - {""}


def _answer_cells(cells: list[Cell], index: int) -> list[Cell]:
    for start, cell in enumerate(cells):
        if cell.index == index:
            return [cell, *takewhile(lambda added: added.index is None, cells[start + 1 :])]
    return []


def _join(cells: list[Cell]) -> tuple[str, dict[str, str]]:
    """JupyterLab may call every cell's picture image.png, so a repeated name gets a number."""
    texts: list[str] = []
    pictures: dict[str, str] = {}
    room = MOST_PICTURE_BYTES * 4 // 3
    for cell in cells:
        text = f"````\n{cell.source}\n````" if cell.kind == "code" else cell.source
        for name, data in cell.pictures.items():
            uses = unquote(text).count(f"attachment:{name}")
            if name in pictures:
                text = text.replace(f"attachment:{name}", f"attachment:{len(texts)}-{name}")
                name = f"{len(texts)}-{name}"
            if 0 < uses * len(data) <= room:
                pictures[name], room = data, room - uses * len(data)
        texts.append(text)
    return "\n\n".join(texts), pictures
