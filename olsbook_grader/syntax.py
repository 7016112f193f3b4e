"""Read what a cell defines and uses, without running it."""

import ast
import re
import threading
import warnings
from functools import lru_cache

# Python 3.11's parser is not safe in several threads at once.
_parsing = threading.Lock()


def statements(source: str) -> list[ast.stmt]:
    """The top-level statements of a cell, less IPython's own lines. Empty if it is not Python."""
    with _parsing, warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(re.sub(r"^([ \t]*)[%!](?![ =]).*", r"\1pass", source, flags=re.M)).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return []


def names_set(*nodes: ast.AST) -> set[str]:
    """The global names that these statements assign, define or import."""
    names, pending = set(), list(nodes)
    while pending:
        match node := pending.pop():
            case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Name(name, ast.Store()):
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name.partition(".")[0])
            case ast.comprehension() | ast.Lambda():
                pass
            case _:
                pending += ast.iter_child_nodes(node)
    return names


@lru_cache(maxsize=256)
def names_used(source: str) -> set[str]:
    nodes = (node for statement in statements(source) for node in ast.walk(statement))
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def additions(edited: str, original: str) -> tuple[str, bool]:
    """What a student added to a read-only cell, and whether they also changed what it had.

    An addition imports, defines or assigns names that the original leaves alone. It is safe to
    run, since the student could as well have put it in a cell of their own.
    """
    if edited.strip() == original.strip():
        return "", False
    had = statements(original)
    taken, known = names_set(*had), {ast.dump(statement) for statement in had}
    kept, overruled = [], not statements(edited)
    for statement in (s for s in statements(edited) if ast.dump(s) not in known):
        names = names_set(statement)
        if isinstance(statement, ast.Import | ast.ImportFrom):
            statement.names = [alias for alias in statement.names if not names_set(alias) & taken]
            names = names_set(statement)
        if names and not names & taken:
            kept.append(ast.unparse(statement))
        elif not isinstance(statement, ast.Pass):
            overruled = True
    return "\n".join(kept), overruled
