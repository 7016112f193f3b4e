"""The process that runs a notebook's cells, inside the sandbox.

It is an IPython shell without Jupyter's sockets. One line of JSON comes in for each cell and one
goes back. What the cells print is thrown away, and `input()` finds nothing to read.
"""

import _thread
import io
import json
import os
import re
import shutil
import signal
import sys
import threading
import warnings
from contextlib import redirect_stderr
from numbers import Real
from types import CodeType, FunctionType, ModuleType
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from olsbook.classroom import checks
from olsbook_grader.limits import MB, MOST_DISK_BYTES, MOST_MESSAGE_CHARACTERS

_INSTALL = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.*\b(install|uninstall|update)\b")


class Shell(InteractiveShell):
    """A shell with no screen, which installs nothing.

    While it is `lenient`, it skips a statement that fails only because it is in the sandbox, and
    goes on with the cell. `missing` has the reason for each name that it may thereby lack.
    """

    lenient = False
    obstacle = ""
    missing: dict[str | None, str] = {}

    async def run_code(self, code: CodeType, result: Any = None, *, async_: bool = False) -> bool:
        failed = await super().run_code(code, result, async_=async_)  # type: ignore[no-untyped-call]
        if failed and result and (obstacle := self._obstacle(result.error_in_exec)):
            self.obstacle = self.obstacle or obstacle
            if self.lenient:
                self.missing |= dict.fromkeys(set(code.co_names) - set(self.user_ns), obstacle)
                result.error_in_exec = None
                return False
        return bool(failed)

    def _obstacle(self, error: BaseException | None) -> str:
        for cause in _causes(error):
            # An extension's magic, where the extension is not installed, is a UsageError.
            if isinstance(cause, ImportError | OSError | EOFError | UsageError):
                return _describe(cause)
            if isinstance(cause, NameError):
                return self.missing.get(cause.name, "")
        return ""

    def system(self, cmd: str) -> None:
        if not _INSTALL.search(cmd):
            self.system_piped(cmd)  # type: ignore[no-untyped-call]

    def ask_exit(self) -> None:
        raise SystemExit

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Errors are reported from the cell's result."""


class Excerpt(io.StringIO):
    """A stream that keeps only the start of what it is given."""

    def write(self, text: str) -> int:
        super().write(text[: MOST_MESSAGE_CHARACTERS - self.tell()])
        return len(text)


class CheckKeeper:
    """Undoes the replacing of a check, whether by a clash of names or on purpose."""

    def __init__(self) -> None:
        self.names: dict[str, object] = {}
        modules = [module for module in list(sys.modules.values()) if self._is_check(module)]
        classes = [v for m in modules for v in vars(m).values() if isinstance(v, type)]
        self.members = [
            (owner, name, value)
            for owner in filter(self._is_check, [*modules, *classes])
            for name, value in vars(owner).items()
            if self._is_check(value)
        ]

    @staticmethod
    def _is_check(value: Any) -> bool:
        if isinstance(value, FunctionType | type):
            return str(value.__module__).startswith(checks.__name__)
        return isinstance(value, ModuleType) and value.__name__.startswith(checks.__name__)

    def remember(self, namespace: dict[str, Any]) -> None:
        self.names |= {name: value for name, value in namespace.items() if self._is_check(value)}

    def restore(self, namespace: dict[str, Any]) -> None:
        namespace.update(self.names)
        for owner, name, value in self.members:
            setattr(owner, name, value)


def _ignore(*args: object, **kwargs: object) -> None:
    """Stands in for what has no place in grading."""


def _start_shell() -> Shell:
    config = {"HistoryManager": {"enabled": False}, "DisplayFormatter": {"active_types": []}}
    shell = Shell.instance(config=Config(config), cache_size=0)
    for magic in ("pip", "conda", "mamba", "uv", "matplotlib"):
        shell.register_magic_function(_ignore, magic_name=magic)
    warnings.showwarning = _ignore
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits none.
    return shell


def _describe(error: BaseException) -> str:
    if isinstance(error, checks.CheckFailed):
        return str(error)
    # Python 3.13 reports an unclosed bracket with a private subclass of SyntaxError.
    name = next(kind.__name__ for kind in type(error).__mro__ if kind.__name__[0] != "_")
    if isinstance(error, SyntaxError):
        return f"{name} in line {error.lineno}: {error.msg}"
    return f"{name}: {error}".removesuffix(": ")


def _causes(error: BaseException | None) -> list[BaseException]:
    """An error and those behind it, since a check may have turned one into a hint."""
    return [] if error is None else [error, *_causes(error.__context__)]


def _run(shell: Shell, source: str, seconds: float, locked: bool) -> dict[str, Any]:
    shell.lenient, shell.obstacle = not locked, ""
    timer = threading.Timer(seconds, _thread.interrupt_main)
    timer.start()
    with redirect_stderr(Excerpt()) as stderr:
        outcome = shell.run_cell(source)  # type: ignore[no-untyped-call]
    timer.cancel()
    error = (
        outcome.error_in_exec if outcome.error_before_exec is None else outcome.error_before_exec
    )
    causes = _causes(error)
    is_number = isinstance(outcome.result, Real) and not isinstance(outcome.result, bool)
    if is_number and DisplayHook.semicolon_at_end_of_expression(shell.transform_cell(source)):  # type: ignore[no-untyped-call]
        is_number = False
    return {
        "error": "" if error is None else _describe(error) or "A check failed.",
        "stderr": stderr.getvalue(),
        "number": outcome.result if is_number else "",
        "student_id": shell.user_ns.get("STUDENT_ID", ""),
        "obstacle": shell.obstacle,
        "undefined": next((e.name or "" for e in causes if isinstance(e, NameError)), ""),
        "out_of_memory": "yes" if any(isinstance(e, MemoryError) for e in causes) else "",
    }


def main(data: str, megabytes: str) -> None:
    """Serve cells until the input ends. `data` is a folder to copy into the current one."""
    shutil.copytree(data, ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
    if sys.platform == "linux":
        import resource

        for kind, most in [
            (resource.RLIMIT_AS, int(megabytes) * MB),
            (resource.RLIMIT_FSIZE, MOST_DISK_BYTES),
            (resource.RLIMIT_CORE, 0),
        ]:
            resource.setrlimit(kind, (most, most))
    shell, keeper = _start_shell(), CheckKeeper()
    sys.path.insert(0, "")
    with open(os.dup(0)) as requests, open(os.dup(1), "w") as replies:
        for descriptor in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        print("ready", file=replies, flush=True)
        for request in map(json.loads, requests):
            if request["locked"]:
                keeper.restore(shell.user_ns)
            reply = _run(shell, request["source"], request["seconds"], request["locked"])
            if request["locked"]:
                keeper.remember(shell.user_ns)
            texts = {key: str(value)[:MOST_MESSAGE_CHARACTERS] for key, value in reply.items()}
            print(json.dumps({request["token"]: texts}), file=replies, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
