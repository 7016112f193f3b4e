"""`olsbook copy`: write the book's sources, which the wheel carries, to a folder."""

import shutil
from pathlib import Path

_PACKAGE = Path(__file__).parent
# An editable install has no copy of its own, and reads the checkout.
SOURCE = _PACKAGE / "_book" if (_PACKAGE / "_book").is_dir() else _PACKAGE.parent


def _files(folder: Path, place: str) -> dict[Path, Path]:
    """Where each file of a folder goes in a copy, leaving out hidden files and caches."""
    names = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    shown = (
        name for name in names if not any(p[0] == "." or p == "__pycache__" for p in name.parts)
    )
    return {place / name: folder / name for name in shown}


def _book_files() -> dict[Path, Path]:
    # The wheel holds the drawings once, as a package that a chapter on its own can import.
    drawings = _files(_PACKAGE.with_name("olsbook_drawings"), "book/olsbook_drawings")
    settings = {Path(name): SOURCE / name for name in ("_config.yml", "_toc.yml")}
    return settings | _files(SOURCE / "book", "book") | drawings


def copy_book(directory: Path) -> list[Path]:
    """Write `book/`, `_config.yml` and `_toc.yml`, or nothing at all if any file is in the way."""
    targets = {source: directory / name for name, source in _book_files().items()}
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
