"""Which earlier cells each cell needs, so that it gives what a run from the top would give."""

from collections import ChainMap
from collections.abc import Container, Mapping, MutableMapping, Sequence
from dataclasses import dataclass

from .names import ANY, Names, names_of

READS_ANYTHING = {"globals", "locals", "vars", "dir", "eval", "exec"}
Seen = Container[tuple[str, str]]
"""What running has shown, as pairs of a cell's ID and a name."""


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
    """The cells and names that must be there before a cell runs, and the names that it gives."""

    cells: list[int]
    names: set[str]
    gives: set[str]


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


def plan(cells: Sequence[Cell], stateful: Seen = (), altered: Seen = ()) -> list[Needs]:
    """The needs of each cell.

    `stateful` has the values that change when they are used, such as a random generator. Each cell
    that uses one needs the cell that used it last. `altered` has the arrays that a cell changed in
    place, which its code need not show.

    >>> sources = ["x = 1", "y = 2", "z = x + 1", "print(z)"]
    >>> plan([Cell(source, source) for source in sources])[-1].cells
    [0, 2]
    """
    text: dict[str, _Origin] = {}
    scopes: dict[str | None, MutableMapping[str, _Origin]] = {None: text}
    needs: list[Needs] = []
    changed_by_calls = set[str]().union(*(cell.names.changed_by_calls for cell in cells))
    for index, cell in enumerate(cells):
        origins, names = scopes.setdefault(cell.exercise, ChainMap({}, text)), cell.names
        wanted = _with_deferred(names.reads, origins)
        direct = {origins[name].cell for name in wanted}
        used_up = {name for name in wanted if origins[name].stateful or name in changed_by_calls}
        used_up |= {name for name in wanted if (cell.id, name) in altered}
        gives = set() if cell.check else names.binds | names.changes | used_up
        needs.append(Needs(sorted(direct.union(*(needs[i].cells for i in direct))), wanted, gives))
        in_reach = frozenset().union(
            *names.deferred.values(), *(origins[n].deferred for n in wanted)
        )
        for name in gives:
            kept = origins[name].deferred if name in wanted - names.binds else frozenset()
            if (cell.id, name) in stateful:  # it may hold any function that the cell could reach
                origins[name] = _Origin(index, in_reach, stateful=True)
            else:
                origins[name] = _Origin(index, kept.union(names.deferred.get(name, ())), False)
    return needs
