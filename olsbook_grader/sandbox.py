"""Start the runner where it can see Python, olsbook and the assignment's data, and nothing else."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import matplotlib
import matplotlib.font_manager  # Builds the font cache once, instead of in every sandbox.

import olsbook
from olsbook_grader.assignment import Assignment
from olsbook_grader.limits import MOST_DISK_BYTES, ClassroomError, Limits
from olsbook_grader.stamp import digest

_PACKAGES = [Path(olsbook.__file__).resolve().parent, Path(__file__).resolve().parent]
_SYSTEM = [
    *(f"{top}/{name}" for top in ("", "/usr") for name in ("bin", "lib", "lib64")),
    *("/usr/share", "/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache"),
]
_ENVIRONMENT = {
    "LANG": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    # Each core has a notebook of its own.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}


@dataclass(frozen=True)
class Sandbox:
    """`wrapper` is the bubblewrap command, or empty for the instructor who goes without."""

    wrapper: list[str]
    data: Path
    limits: Limits

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the limits and with the libraries that are installed."""
        libraries = [p.name for folder in _site_packages() for p in Path(folder).glob("*-info")]
        return digest([vars(self.limits), bool(self.wrapper), sorted(libraries)])

    @contextmanager
    def start(self) -> Iterator["subprocess.Popen[bytes]"]:
        """A fresh runner in an empty folder."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            if self.wrapper:
                python, home, data = os.path.realpath(sys.executable), "/tmp/home", "/olsbook/data"
                paths = ["/olsbook/packages", *_site_packages()]
                extra = {"PATH": "/usr/bin:/bin", "PYTHONHOME": sys.base_prefix}
            else:
                python, home, data = sys.executable, scratch, str(self.data)
                paths = [str(_PACKAGES[0].parent), *_site_packages()]
                extra = {k: os.environ[k] for k in ("PATH", "SYSTEMROOT") if k in os.environ}
            places = {
                **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), home),
                "MPLCONFIGDIR": os.path.join(home, ".matplotlib"),
                "PYTHONPATH": os.pathsep.join(paths),
            }
            runner = [python, "-P", "-m", "olsbook_grader.runner"]
            process = subprocess.Popen(
                [*self.wrapper, *runner, data, str(self.limits.megabytes)],
                env=_ENVIRONMENT | extra | places,
                cwd=scratch,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            with process:
                yield process


@contextmanager
def open_sandbox(
    assignment: Assignment, limits: Limits, private: Sequence[Path], isolate: bool
) -> Iterator[Sandbox]:
    """Get ready to run notebooks. `private` paths stay hidden even inside Python's own folders."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder)
        copies = {data / path: assignment.path.parent / path for path in assignment.data_files}
        for cache in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
            copies[data / ".matplotlib" / cache.name] = cache
        for target, source in copies.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
        disk = MOST_DISK_BYTES + sum(path.stat().st_size for path in copies)
        yield Sandbox(_bubblewrap(data, disk, private) if isolate else [], data, limits)


def _site_packages() -> list[str]:
    """Installed libraries. The rest of the path can name a checkout, with its solutions."""
    return [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]


def _mounts() -> dict[Path, Path]:
    """What is shown read-only, by its place inside. A whole prefix could be a home folder."""
    python = [Path(sys.base_prefix, name) for name in ("lib", "lib64")]
    python += [Path(sys.executable).resolve(), *map(Path, _site_packages())]
    shown = {path: path.resolve() for path in [*map(Path, _SYSTEM), *python] if path.exists()}
    return shown | {Path("/olsbook/packages", package.name): package for package in _PACKAGES}


def _bubblewrap(data: Path, disk: int, private: Sequence[Path]) -> list[str]:
    command: list[object] = [shutil.which("bwrap") or "bwrap"]
    command += ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
    command += ["--die-with-parent", "--proc", "/proc", "--dev", "/dev"]
    command += ["--size", disk, "--tmpfs", "/tmp", "--dir", "/tmp/home", "--chdir", "/tmp/home"]
    command += ["--size", MOST_DISK_BYTES, "--tmpfs", "/dev/shm"]
    mounts = _mounts() | {Path("/olsbook/data"): data}
    for inside, outside in mounts.items():
        command += ["--ro-bind", outside, inside]
    secrets = {path.resolve() for path in private if path.exists()}
    for inside, outside in mounts.items():
        covered = [path for path in secrets if outside in path.parents]
        for path in (path for path in covered if not set(path.parents) & set(covered)):
            place = inside / path.relative_to(outside)
            blank_folder = ["--tmpfs", place, "--remount-ro", place]
            command += blank_folder if path.is_dir() else ["--ro-bind", os.devnull, place]
    wrapper = [*map(str, command), "--remount-ro", "/dev", "--remount-ro", "/"]
    try:
        subprocess.run([*wrapper, "true"], env={}, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        reason = getattr(error, "stderr", "bwrap was not found").strip()
        raise ClassroomError(
            f"No sandbox is available ({reason}), so nothing was graded. {_remedy(reason)} To run "
            "students' code with full access to your files and network instead, add --no-sandbox."
        ) from error
    return wrapper


def _remedy(reason: str) -> str:
    if not any(words in reason for words in ("RTM_NEWADDR", "uid map", "new namespace")):
        return "On Linux or WSL 2, install bubblewrap 0.8 or later (sudo apt install bubblewrap)."
    return (
        "This system does not let bubblewrap use a user namespace. On Ubuntu 24.04 that is "
        "AppArmor, and the profile bwrap-userns-restrict allows it:\n"
        "  sudo apt install apparmor-profiles\n"
        "  sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/\n"
        "  sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict\n"
    )
