"""Run cells in the sandbox, within the limits, and carry on past one that loops or crashes."""

import json
import os
import secrets
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

from olsbook_grader.limits import (
    MB,
    MOST_MESSAGE_CHARACTERS,
    MOST_PROCESSES,
    ClassroomError,
    Status,
)
from olsbook_grader.sandbox import Sandbox

_GRACE_SECONDS = 1
_START_SECONDS = 120


@dataclass(frozen=True)
class Step:
    """A cell to run. `usual_seconds` is how long the instructor's version of it took."""

    source: str
    locked: bool = False
    usual_seconds: float = 0.0


@dataclass(frozen=True)
class Result:
    """What a cell did. `number` is its last value, if it ended in one.

    `obstacle` is an error that came of the sandbox's lack of a library, a file or a keyboard.
    `undefined` is the name in a NameError.
    """

    status: Status = Status.OK
    error: str = ""
    stderr: str = ""
    number: str = ""
    student_id: str = ""
    obstacle: str = ""
    undefined: str = ""
    seconds: float = 0.0


class Kernel:
    """One runner, watched from outside, where its code cannot reach."""

    def __init__(self, process: "subprocess.Popen[bytes]", megabytes: int) -> None:
        assert process.stdin and process.stdout
        self._requests, self._replies = process.stdin, process.stdout
        self._root = psutil.Process(process.pid)
        self._most_bytes = megabytes * MB
        self._deadline = time.monotonic() + _START_SECONDS
        self._cause = Status.KERNEL_DIED
        self._ended = threading.Event()

    @property
    def alive(self) -> bool:
        return not self._ended.is_set()

    def wait_until_ready(self) -> None:
        said = []
        for line in self._replies:
            if line.strip() == b"ready":
                return
            said.append(line.decode(errors="replace").strip())
        raise ClassroomError(f"Python did not start for grading. {' '.join(said[-3:])}")

    def run(self, step: Step, seconds: float) -> Result:
        """The runner interrupts a slow cell itself. If that does not work, `watch` kills it."""
        token, start = secrets.token_hex(8), time.monotonic()
        self._deadline = start + seconds + _GRACE_SECONDS
        request = {"token": token, "source": step.source, "locked": step.locked, "seconds": seconds}
        try:
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()
            reply = json.loads(self._replies.readline(MB))[token]
            texts = {
                key: reply[key][:MOST_MESSAGE_CHARACTERS].encode(errors="replace").decode()
                for key in ("error", "stderr", "number", "student_id", "obstacle", "undefined")
            }
            out_of_memory = reply["out_of_memory"]
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            self.kill()
            return Result(Status.TIME_OUT if time.monotonic() - start >= seconds else self._cause)
        if out_of_memory:
            self.kill()  # Whatever filled the memory may still be held.
            return Result(Status.OUT_OF_MEMORY)
        if (elapsed := time.monotonic() - start) >= seconds:
            return Result(Status.TIME_OUT)
        return Result(Status.OK, seconds=elapsed, **texts)

    def watch(self, stop: threading.Event) -> None:
        """The runner's own limit on memory is for each process. This one is for all together."""
        while not self._ended.wait(0.1):
            family, used = self._family(), 0
            for process in family:
                with suppress(psutil.Error):
                    used += process.memory_info().rss
            if used > self._most_bytes or len(family) > MOST_PROCESSES:
                self._cause = Status.OUT_OF_MEMORY
                self.kill()
            elif stop.is_set() or time.monotonic() > self._deadline:
                self.kill()

    def kill(self) -> None:
        self._ended.set()
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()
        if sys.platform != "win32":  # With no sandbox, orphans would keep the pipe open.
            with suppress(OSError):
                os.killpg(self._root.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        with suppress(OSError):
            self._requests.close()

    def _family(self) -> list[psutil.Process]:
        try:
            return [self._root, *self._root.children(recursive=True)]
        except psutil.Error:
            return []


@contextmanager
def _kernel(sandbox: Sandbox, stop: threading.Event) -> Iterator[Kernel]:
    with sandbox.start() as process:
        kernel = Kernel(process, sandbox.limits.megabytes)
        threading.Thread(target=kernel.watch, args=[stop], daemon=True).start()
        try:
            kernel.wait_until_ready()
            yield kernel
        finally:
            kernel.close()


def run_steps(
    sandbox: Sandbox, steps: Sequence[Step], stop: threading.Event, hurried: bool = False
) -> list[Result]:
    """A result for each step. If one ends the kernel, start again without those that failed so.

    One looping function stalls every check that calls it. So after a time-out the run is
    `hurried`: a cell then gets a fifth of the limit, or ten times its usual time if that is more.
    """
    limit = sandbox.limits.seconds
    deadline = time.monotonic() + sandbox.limits.notebook_seconds
    results: dict[int, Result] = {}
    while len(results) < len(steps) and time.monotonic() < deadline and not stop.is_set():
        with _kernel(sandbox, stop) as kernel:
            for number, step in enumerate(steps):
                if not kernel.alive or time.monotonic() >= deadline:
                    break
                is_new = number not in results
                if is_new or results[number].status is Status.OK:
                    short = min(limit, max(limit / 5, 10 * step.usual_seconds, 2))
                    results[number] = kernel.run(step, short if hurried and is_new else limit)
                    hurried = hurried or results[number].status is Status.TIME_OUT
    return [results.get(number, Result(Status.TIME_OUT)) for number in range(len(steps))]
