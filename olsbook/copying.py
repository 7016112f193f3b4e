"""`olsbook copy`: write the book's sources, which the wheel carries, to a folder."""

import shutil
from pathlib import Path

_PACKAGE = Path(__file__).parent
# An editable install has no copy of its own, and reads the checkout.
SOURCE = _PACKAGE / "_book" if (_PACKAGE / "_book").is_dir() else _PACKAGE.parent
SETTINGS = ("_config.yml", "_toc.yml", "package.json", "package-lock.json")
# The wheel holds the drawings once, as a package that a chapter on its own can import.
FOLDERS = {"book": SOURCE / "book", "book/olsbook_drawings": _PACKAGE.with_name("olsbook_drawings")}


def _book_files() -> dict[Path, Path]:
    """Each file's place in a copy, and its source. Hidden files and caches stay behind."""
    files = {Path(name): SOURCE / name for name in SETTINGS}
    for place, folder in FOLDERS.items():
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder)
            if path.is_file() and not any(p.startswith((".", "__pycache__")) for p in name.parts):
                files[place / name] = path
    return files


def copy_book(directory: Path) -> list[Path]:
    """Write `book/` and the settings that build it, or nothing at all if any file is in the way."""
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
