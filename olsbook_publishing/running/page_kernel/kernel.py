"""Run any cell of a page, after the earlier cells that it needs.

What each cell leaves is kept, and a cell works on copies. So it gives the same result however
often it is run, and whatever was run before it.
"""

import copy
import numbers
import types
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from .execute import Missing, execute
from .outputs import Json, Outputs
from .plan import Cell, Needs, plan

# Using one of these leaves it as it was. A change to an array is found by comparing it.
INERT = (numbers.Number, str, range, np.ndarray, np.generic, types.ModuleType, types.NoneType)


def _is_stateful(value: Any) -> bool:
    if isinstance(value, tuple):
        return any(map(_is_stateful, value))
    frozen = getattr(getattr(type(value), "__dataclass_params__", None), "frozen", False)
    function = callable(value) and type(value).__module__ != "__main__"
    return not (isinstance(value, INERT) or function or frozen)


def _is_altered(before: Any, after: Any) -> bool:
    if not isinstance(before, np.ndarray):
        return False
    return (before.shape, before.tobytes()) != (after.shape, after.tobytes())


def _copies(values: dict[str, Any]) -> dict[str, Any]:
    copies: dict[str, Any] = {}
    seen: dict[int, Any] = {}  # two names for one object get one copy
    for name, value in values.items():
        try:
            copies[name] = copy.deepcopy(value, seen)
        except (TypeError, RecursionError):  # a module, a generator or an open file
            copies[name] = value
    return copies


@dataclass(eq=False)
class _Result:
    source: str
    inputs: list["_Result"]
    values: dict[str, Any]
    """What later cells get from this one."""
    figures: list[Any]
    namespace: dict[str, Any]
    """The globals that the functions behind its figures read."""


class Kernel:
    """The state of one page. `send` is told of each cell that starts, shows something or ends."""

    def __init__(self, send: Callable[[Json], None]) -> None:
        self._send = send
        self._namespace: dict[str, Any] = {}
        self._results: dict[str, _Result] = {}
        self._stateful: set[tuple[str, str]] = set()
        self._altered: set[tuple[str, str]] = set()

    def run(self, cells: Sequence[Cell], target: int) -> list[list[int]]:
        """Run a cell. Return, for every cell, the positions of the cells that it needs."""
        self._results.pop(cells[target].id, None)
        return [needs.cells for needs in self._bring_up_to_date(cells, target)]

    def frame(self, cells: Sequence[Cell], target: int, explorer: int, positions: list[int]) -> Any:
        """A frame of an explorer that the cell shows."""
        self._bring_up_to_date(cells, target)
        result = self._results[cells[target].id]
        self._enter(result.namespace)
        return result.figures[explorer].answer(positions)

    def _enter(self, values: dict[str, Any]) -> None:
        """A function holds on to the dictionary of its globals, so all cells share one."""
        self._namespace.clear()
        self._namespace.update(values)

    def _inputs(self, cells: Sequence[Cell], needs: Needs) -> list[Any]:
        return [self._results.get(cells[i].id) for i in needs.cells]

    def _is_current(self, cells: Sequence[Cell], index: int, needs: Needs) -> bool:
        result, now = self._results.get(cells[index].id), self._inputs(cells, needs)
        return result is not None and (result.source, result.inputs) == (cells[index].source, now)

    def _bring_up_to_date(self, cells: Sequence[Cell], target: int) -> list[Needs]:
        """Plan afresh when a cell turns out to leave a stateful value, or to alter an array."""
        needs = plan(cells, *(planned_with := (self._stateful, self._altered)))
        while due := [
            i for i in [*needs[target].cells, target] if not self._is_current(cells, i, needs[i])
        ]:
            cell, wanted = cells[due[0]], needs[due[0]]
            self._send({"kind": "start", "cell": cell.id, "waiting": len(due) - 1})
            self._results[cell.id] = self._run_one(cell, self._inputs(cells, wanted), wanted)
            if (seen := (self._stateful, self._altered)) != planned_with:
                planned_with, needs = seen, plan(cells, *seen)
        return needs

    def _run_one(self, cell: Cell, inputs: list[_Result], needs: Needs) -> _Result:
        known: dict[str, Any] = {}
        for earlier in inputs:
            known |= earlier.values
        missing = {name: why for name, why in known.items() if isinstance(why, Missing)}
        given = {name: value for name, value in known.items() if name not in missing}
        copies = _copies({name: given[name] for name in needs.names & given.keys()})
        self._enter(given | copies)

        outputs = Outputs(lambda output: self._send(output | {"cell": cell.id}))
        outcome = execute(cell, self._namespace, missing, outputs)

        altered = {name for name, after in copies.items() if _is_altered(given[name], after)}
        self._altered = {pair for pair in self._altered if pair[0] != cell.id}
        self._altered |= {(cell.id, name) for name in altered}
        gives = needs.gives | altered
        values = {
            name: value
            for name, value in self._namespace.items()
            if name in gives or (name not in given and not name.startswith("__"))
        } | outcome.missing
        self._stateful = {pair for pair in self._stateful if pair[0] != cell.id}
        self._stateful |= {(cell.id, name) for name in values if _is_stateful(values[name])}

        absent = {name: why.library for name, why in outcome.missing.items() if why.library}
        cause = outcome.cause and asdict(outcome.cause)
        ending = {"error": outcome.error, "cause": cause, "absent": absent}
        self._send({"kind": "end", "cell": cell.id} | ending)
        namespace = dict(self._namespace) if outputs.figures else {}
        return _Result(cell.source, inputs, values, outputs.figures, namespace)
