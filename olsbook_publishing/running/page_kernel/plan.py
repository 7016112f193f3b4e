"""Which earlier cells each cell needs, so that it gives what a run from the top would give."""

from collections import ChainMap
from collections.abc import Container, Mapping, MutableMapping, Sequence
from dataclasses import dataclass

from .names import ANY, Names, names_of

READS_ANYTHING = {"globals", "locals", "vars", "dir", "eval", "exec"}


@dataclass(frozen=True)
class Cell:
    """A code cell as it stands in the page."""

    id: str
    source: str
    exercise: str | None = None
    """The exercise that it belongs to. Only that exercise's later cells see its names."""
    check: bool = False
    """Whether it judges an answer. No cell needs it."""
    original: str = ""

    @property
    def names(self) -> Names:
        """A cell with a syntax error stands for what it was, so that its error is not passed by."""
        return names_of(self.source) or names_of(self.original) or Names()


@dataclass(frozen=True)
class Needs:
    """What must be there before a cell runs."""

    cells: list[int]
    names: set[str]


@dataclass(frozen=True)
class _Origin:
    cell: int
    deferred: frozenset[str]
    stateful: bool


def _with_deferred(reads: set[str], origins: Mapping[str, _Origin]) -> set[str]:
    """The names, and those that the functions among them read."""
    wanted, waiting = set(), {ANY, *reads}
    while waiting:
        wanted.add(name := waiting.pop())
        if name in origins:
            waiting |= origins[name].deferred - wanted
    return set(origins) if wanted & READS_ANYTHING else wanted & origins.keys()


def plan(cells: Sequence[Cell], stateful: Container[tuple[str, str]] = ()) -> list[Needs]:
    """The needs of each cell.

    `stateful` holds a cell's ID and a name, where that cell leaves a value that changes when it is
    used, such as a random generator. Each cell that uses it then needs the one that used it last.

    >>> sources = ["x = 1", "y = 2", "z = x + 1", "print(z)"]
    >>> plan([Cell(source, source) for source in sources])[-1].cells
    [0, 2]
    """
    text: dict[str, _Origin] = {}
    scopes: dict[str | None, MutableMapping[str, _Origin]] = {None: text}
    needs: list[Needs] = []
    for index, cell in enumerate(cells):
        origins, names = scopes.setdefault(cell.exercise, ChainMap({}, text)), cell.names
        wanted = _with_deferred(names.reads, origins)
        direct = {origins[name].cell for name in wanted}
        needs.append(Needs(sorted(direct.union(*(needs[i].cells for i in direct))), wanted))
        if cell.check:
            continue
        for name in names.binds | names.changes | {n for n in wanted if origins[n].stateful}:
            kept = origins[name].deferred if name in wanted - names.binds else frozenset()
            deferred = kept.union(names.deferred.get(name, ()))
            origins[name] = _Origin(index, deferred, (cell.id, name) in stateful)
    return needs
