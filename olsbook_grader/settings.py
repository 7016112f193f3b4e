"""What a course's nbgrader configuration says must be kept from students."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_config_path
from nbgrader import preprocessors, utils
from nbgrader.apps import GenerateAssignmentApp
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import Config, JSONFileConfigLoader, PyFileConfigLoader

from olsbook_grader.limits import ClassroomError

_LOADERS = {".py": PyFileConfigLoader, ".json": JSONFileConfigLoader}


@dataclass(frozen=True)
class Settings:
    """`steps` make the student version. `ignore` is as `shutil.copytree` takes it."""

    steps: list[Any]
    delimiters: dict[str, tuple[str, str]]
    ignore: Any


def load_settings(source: Path) -> Settings:
    """Read the files that nbgrader would, and let its own classes interpret them."""
    folders = [*map(Path, reversed(jupyter_config_path()))]
    paths = _files(*folders, stem="jupyter_config")
    paths += _files(*folders, Path.cwd(), source.resolve().parent, source)
    # The course's root may lie further up, but a stranger's file there must not be run.
    above = _files(*reversed(source.resolve().parents[1:]))
    paths[:0] = [path for path in above if path.stat().st_uid == source.stat().st_uid]
    try:
        config = Config()
        for path in paths:
            config.merge(_LOADERS[path.suffix](path.name, str(path.parent)).load_config())
        return _interpret(config)
    except Exception as error:  # The file is a program, and may raise anything.
        raise ClassroomError(
            f"Cannot follow the settings in {', '.join(map(str, dict.fromkeys(paths)))}: {error}"
        ) from error


def _files(*folders: Path, stem: str = "nbgrader_config") -> list[Path]:
    paths = (folder / f"{stem}{suffix}" for folder in folders for suffix in _LOADERS)
    return [path for path in paths if path.is_file()]


def _interpret(config: Config) -> Settings:
    app = GenerateAssignmentApp()
    app.update_config(config)
    course = CourseDirectory(parent=app)
    converter = GenerateAssignment(coursedir=course, parent=app)
    usual = GenerateAssignment.preprocessors.default()
    exporter = converter.exporter_class(parent=converter, config=converter.config)
    own_code = [
        *(step for step in converter.preprocessors if step not in usual),
        *exporter.preprocessors,
        *(hook for hook in ("pre_convert_hook", "post_convert_hook") if getattr(converter, hook)),
        *{converter.exporter_class} - {GenerateAssignment.exporter_class.default_value},
    ]
    if own_code:
        raise ValueError(
            f"{own_code[0]} may remove something that olsbook would publish. "
            "Release this course with nbgrader, and grade from a copy without that setting."
        )
    solutions = preprocessors.ClearSolutions(parent=converter)
    tests = preprocessors.ClearHiddenTests(parent=converter)
    scheme = preprocessors.ClearMarkScheme(parent=converter)
    return Settings(
        [preprocessors.LockCells(), solutions, preprocessors.ClearOutput(), tests, scheme],
        {
            "Model answer": (solutions.begin_solution_delimeter, solutions.end_solution_delimeter),
            "Hidden tests": (tests.begin_test_delimeter, tests.end_test_delimeter),
            "Mark scheme": (scheme.begin_mark_scheme_delimeter, scheme.end_mark_scheme_delimeter),
        },
        utils.ignore_patterns(course.ignore, course.include, course.max_file_size),
    )
