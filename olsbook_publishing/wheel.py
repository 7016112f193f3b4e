"""Our own wheel, which the site carries because the package is on no index."""

import base64
import functools
import hashlib
import importlib.metadata
import shutil
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder
from sphinx.application import Sphinx

HOME = Path(__file__).parents[1]
FOLDER = "_static/wheel"
ADDED_BY_INSTALLER = {"INSTALLER", "RECORD", "REQUESTED", "direct_url.json", "uv_cache.json"}


def wheel_path() -> str:
    """Where the wheel is, from the root of the site."""
    return f"{FOLDER}/olsbook-{importlib.metadata.version('olsbook')}-py3-none-any.whl"


def _repack(target: Path) -> None:
    """Put the files of the installed package back into a wheel."""
    package = importlib.metadata.distribution("olsbook")
    record, lines = f"olsbook-{package.version}.dist-info/RECORD", []
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in package.files or []:
            if file.name in ADDED_BY_INSTALLER or file.suffix == ".pyc" or file.parts[0] == "..":
                continue
            content = file.read_binary()
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().strip("=")
            archive.writestr(file.as_posix(), content)
            lines.append(f"{file.as_posix()},sha256={digest},{len(content)}\n")
        archive.writestr(record, "".join(lines) + f"{record},,\n")


@functools.cache
def _write(site: Path) -> Path:
    target = site / wheel_path()
    shutil.rmtree(target.parent, ignore_errors=True)
    target.parent.mkdir(parents=True)
    if (HOME / "olsbook" / "_book").is_dir():
        _repack(target)
    else:
        built = WheelBuilder(str(HOME)).build(directory=str(target.parent), versions=["standard"])
        Path(next(built)).replace(target)
    return target


def site_wheel(app: Sphinx) -> Path:
    """The wheel in the site, written once in each build, from the checkout or as installed."""
    return _write(Path(app.outdir))


def _publish(app: Sphinx) -> None:
    if app.builder.format == "html":
        site_wheel(app)


def connect(app: Sphinx) -> None:
    """Add this part to the build."""
    app.connect("builder-inited", _publish)
