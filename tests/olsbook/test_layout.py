"""Who may import whom."""

import ast
from pathlib import Path

import pytest

import olsbook as ob

ROOT = Path(__file__).parents[2]
MAY_IMPORT = {
    "olsbook": set(),
    "book/olsbook_drawings": {"olsbook"},
    "olsbook_grader": {"olsbook"},
    "olsbook_publishing": {"olsbook", "olsbook_grader"},
}


def imports(folder):
    """Each file's imports of our own code, as (file, module, names)."""
    for path in sorted((ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [alias.name for alias in node.names]
                pairs = (
                    [(node.module or "", names)]
                    if hasattr(node, "module")
                    else [(n, []) for n in names]
                )
                for module, taken in pairs:
                    if module.startswith("olsbook"):
                        yield path.relative_to(ROOT).as_posix(), module, taken


@pytest.mark.parametrize("home", MAY_IMPORT)
def test_imports_run_one_way(home):
    allowed = {Path(home).name, *MAY_IMPORT[home]}
    found = {(file, module.partition(".")[0]) for file, module, _ in imports(home)}
    others = {(file, package) for file, package in found if package not in allowed}
    assert found
    assert others == ({("olsbook/cli.py", "olsbook_grader")} if home == "olsbook" else set())


def test_the_drawings_use_only_public_names():
    public = {"olsbook": {*ob.__all__}, "olsbook.figures": {*ob.figures.__all__}}
    for file, module, names in imports("book/olsbook_drawings"):
        if not module.startswith("olsbook_drawings"):
            assert module in public and {*names} <= public[module], (file, module, names)


def test_the_package_stays_small():
    files = [path for path in (ROOT / "olsbook").rglob("*.py") if "_book" not in path.parts]
    assert sum(len(path.read_text("utf-8").splitlines()) for path in files) < 6500
