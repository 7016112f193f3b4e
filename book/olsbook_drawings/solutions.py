"""In JupyterLab, a solution that is still folded runs in silence and spares the reader's names.

JupyterLab unfolds the output of every cell that it runs, so Run All would give the answers away.
It also sends each cell's metadata with the code. nbval and the site's build send none, so for
them a solution is an ordinary cell.
"""

import sys
from contextlib import ExitStack
from typing import Any

NOTE = "This solution is folded. To see it and its output, click the line above and run it."


class _Guard:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.running = ExitStack()
        self.overwritten: dict[str, Any] = {}

    def before(self, _: object) -> None:
        from IPython.utils.capture import capture_output

        cell = self.shell.parent_header.get("metadata", {})
        if "hide-cell" not in cell.get("tags", []):  # checks of a solution still need its names
            self.shell.user_ns.update(self.overwritten)
            self.overwritten = {}
        if "solution" in cell.get("tags", []) and cell.get("jupyter", {}).get("source_hidden"):
            self.running.callback(self.finish, dict(self.shell.user_ns))
            self.running.enter_context(capture_output())
            trap = self.shell.display_trap  # which shows a cell's last value
            self.running.callback(setattr, trap, "hook", trap.hook)
            trap.hook = sys.displayhook

    def finish(self, old: dict[str, Any]) -> None:
        new = self.shell.user_ns
        self.overwritten = {n: old[n] for n in old if n[0] != "_" and new.get(n) is not old[n]}
        print(NOTE)


def keep_solutions_folded() -> None:
    """Start guarding solutions, if this is a notebook's kernel."""
    shell = (ipython := sys.modules.get("IPython")) and ipython.get_ipython()
    if hasattr(shell, "parent_header"):
        guard = _Guard(shell)
        guard.shell.events.register("pre_run_cell", guard.before)
        guard.shell.events.register("post_run_cell", lambda _: guard.running.close())
