"""`olsbook copy`: write the book's sources, which the wheel carries, to a folder."""

import shutil
from pathlib import Path

_PACKAGE = Path(__file__).parent
# An editable install has no copy of its own, and reads the checkout.
SOURCE = _PACKAGE / "_book" if (_PACKAGE / "_book").is_dir() else _PACKAGE.parent


def _book_files() -> list[Path]:
    pages = (path.relative_to(SOURCE) for path in (SOURCE / "book").rglob("*") if path.is_file())
    shown = (path for path in pages if not any(part.startswith(".") for part in path.parts))
    return [Path("_config.yml"), Path("_toc.yml"), *sorted(shown)]


def copy_book(directory: Path) -> list[Path]:
    """Write `book/`, `_config.yml` and `_toc.yml`, or nothing at all if any file is in the way."""
    targets = {SOURCE / name: directory / name for name in _book_files()}
    in_the_way = [path for path in targets.values() if path.exists() or path.is_symlink()]
    folders = {folder for path in targets.values() for folder in path.parents}
    in_the_way += [folder for folder in folders if folder.is_file()]
    if in_the_way:
        raise FileExistsError(
            f"{in_the_way[0]} already exists, so nothing was copied. Choose a new folder."
        )
    for source, target in targets.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
    return list(targets.values())
