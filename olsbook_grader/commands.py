"""The grader's subcommands and their arguments. Each imports what it needs when it runs."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from olsbook.optional import needs
from olsbook_grader.limits import Limits


def add_commands(add_parser: Callable[..., ArgumentParser]) -> None:
    """Add release, grade, marks and export. Each sets `run`, which returns the exit code."""
    for name, summary, add_arguments, run in [
        ("release", "write the student versions of the assignments", _release_arguments, _release),
        ("grade", "grade a class: grades.csv and feedback pages", _grade_arguments, _grade),
        ("marks", "take in marks, and run no notebook", _marks_arguments, _marks),
        ("export", "fill in Canvas's or Moodle's sheet", _export_arguments, _export),
    ]:
        command = add_parser(name, help=summary)
        add_arguments(command)
        command.set_defaults(run=run)


def _count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 10**9:
        raise ArgumentTypeError(f"expected a whole number above zero, not {text!r}")
    return int(text)


def _source_argument(command: ArgumentParser) -> None:
    command.add_argument(
        "--source",
        type=Path,
        default=Path("assignments"),
        metavar="DIR",
        help="the instructor versions, as DIR/NAME/NAME.ipynb (default: %(default)s)",
    )


def _release_arguments(command: ArgumentParser) -> None:
    command.add_argument("names", nargs="*", metavar="NAME", help="default: every assignment")
    command.add_argument(
        "--out",
        type=Path,
        default=Path("book/assignments"),
        metavar="DIR",
        help="where the student versions go (default: %(default)s)",
    )
    _source_argument(command)


def _release(args: Namespace) -> int:
    with needs("classroom"):
        from olsbook_grader.release import release

    return 0 if release(args.source, args.out, args.names) else 1


def _grade_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    add("name", metavar="NAME", help="the assignment")
    add("submissions", type=Path, metavar="SUBMISSIONS", help="a folder, a zip or one notebook")
    add("--out", type=Path, required=True, metavar="DIR", help="one folder for each assignment")
    _source_argument(command)
    for option, default, unit, what in [
        ("--timeout", Limits.seconds, "SECONDS", "for one cell"),
        ("--memory", Limits.megabytes, "MB", "for one notebook"),
    ]:
        add(option, type=_count, default=default, metavar=unit, help=f"{what} (default: {default})")
    add("--jobs", type=_count, metavar="N", help="notebooks at a time (default: one a core)")
    add("--again", action="store_true", help="run even the notebooks that have not changed")
    add("--list-passed-over", action="store_true", help="name each file that was not graded")
    add(
        "--no-sandbox",
        action="store_true",
        help="run students' code with full access to your files and network",
    )


def _grade(args: Namespace) -> int:
    with needs("classroom"):
        from olsbook_grader.grade import grade

    grade(
        args.name,
        args.submissions,
        args.out,
        source=args.source,
        limits=Limits(seconds=args.timeout, megabytes=args.memory),
        jobs=args.jobs,
        isolate=not args.no_sandbox,
        again=args.again,
        list_passed_over=args.list_passed_over,
    )
    return 0


def _marks_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    add("out", type=Path, metavar="DIR", help="the --out of olsbook grade")
    add("sheets", type=Path, nargs="*", metavar="SHEET", help="read after DIR/grades.csv")


def _marks(args: Namespace) -> int:
    with needs("classroom"):
        from olsbook_grader.outputs import marks

    marks(args.out, args.sheets)
    return 0


def _export_arguments(command: ArgumentParser) -> None:
    add = command.add_argument
    add("out", type=Path, metavar="DIR", help="the --out of olsbook grade")
    either = command.add_mutually_exclusive_group(required=True).add_argument
    either("--canvas", type=Path, metavar="SHEET", help="Canvas's export of its gradebook")
    either("--moodle", type=Path, metavar="SHEET", help="Moodle's grading worksheet")
    add("--column", metavar="HEADING", help="the column to fill in, if that is not plain")
    add(
        "--points",
        choices=["scaled", "unscaled"],
        help="how to write totals if the sheet's maximum is not the assignment's",
    )


def _export(args: Namespace) -> int:
    with needs("classroom"):
        from olsbook_grader.export import export

    lms = "canvas" if args.canvas else "moodle"
    export(args.out, lms, args.canvas or args.moodle, column=args.column, points=args.points)
    return 0
