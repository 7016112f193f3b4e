"""Repack the standard library and NumPy, with bytecode for the modules that every page imports.

Compiling those modules is much of the time that Python takes to start in a browser.
"""

import importlib
import importlib.util
import marshal
import sys
import zipfile
from collections.abc import Callable

IMPORTED = "ast base64 copy dataclasses hashlib inspect json numpy.random pkgutil traceback"
NOT_NEEDED = ("/tests/", "/include/", "/f2py/", "/_examples/", "/_pyinstaller/")
UNCHECKED_HASH = (1).to_bytes(4, "little") + bytes(8)


def _needed(name: str) -> bool:
    kept = not any(part in f"/{name}" for part in NOT_NEEDED) and "_tests.cpython" not in name
    return kept and not name.endswith(("/", ".pyi", ".pxd", ".a"))


def _repack(source: str, target: str, is_imported: Callable[[str], bool]) -> None:
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in filter(_needed, old.namelist()):
            content = old.read(name)
            if name.endswith(".py") and is_imported(name):
                code = marshal.dumps(compile(content, name, "exec", dont_inherit=True))
                name, content = f"{name}c", importlib.util.MAGIC_NUMBER + UNCHECKED_HASH + code
            new.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=9)


def main() -> None:
    """Read `numpy.whl`, and write `numpy.zip` and `python_stdlib.zip`."""
    library = next(path for path in sys.path if path.endswith(".zip"))
    with zipfile.ZipFile("numpy.whl") as wheel:
        wheel.extractall("/packages")
    sys.path.append("/packages")
    for name in IMPORTED.split():
        importlib.import_module(name)
    files = {getattr(module, "__file__", None) for module in sys.modules.values()}
    _repack(library, "python_stdlib.zip", lambda name: f"{library}/{name}" in files)
    _repack("numpy.whl", "numpy.zip", lambda name: f"/packages/{name}" in files)


if __name__ == "__main__":
    main()
