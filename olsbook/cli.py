"""The `olsbook` command. Each subcommand imports what it needs when it runs."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from olsbook.optional import needs
from olsbook_grader.limits import ClassroomError, Limits


def _copy(args: argparse.Namespace) -> int:
    from olsbook.copying import copy_book

    print(f"Wrote {len(copy_book(args.directory))} files to {args.directory}")
    return 0


def _release(args: argparse.Namespace) -> int:
    with needs("classroom"):
        from olsbook_grader.release import release

    return 0 if release(args.source, args.out, args.names) else 1


def _grade(args: argparse.Namespace) -> int:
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
    )
    return 0


def _count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 10**9:
        raise argparse.ArgumentTypeError(f"expected a whole number above zero, not {text!r}")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="olsbook", description="Copy the book, hand out its assignments and grade them."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    copy = commands.add_parser("copy", help="write the book's notebooks to a folder")
    copy.add_argument("directory", type=Path, metavar="DIR", help="nothing in it is overwritten")
    copy.set_defaults(run=_copy)

    release = commands.add_parser("release", help="write the student versions of the assignments")
    release.add_argument("names", nargs="*", metavar="NAME", help="default: every assignment")
    release.add_argument(
        "--out",
        type=Path,
        default=Path("book/assignments"),
        metavar="DIR",
        help="where the student versions go (default: %(default)s)",
    )
    release.set_defaults(run=_release)

    grade = commands.add_parser("grade", help="grade a class: grades.csv and feedback pages")
    grade.add_argument("name", metavar="NAME", help="the assignment")
    grade.add_argument(
        "submissions", type=Path, metavar="SUBMISSIONS", help="a folder, a zip or one notebook"
    )
    grade.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="one folder for each assignment"
    )
    grade.add_argument(
        "--timeout",
        type=_count,
        default=Limits.seconds,
        metavar="SECONDS",
        help="for one cell (default: %(default)s)",
    )
    grade.add_argument(
        "--memory",
        type=_count,
        default=Limits.megabytes,
        metavar="MB",
        help="for one notebook (default: %(default)s)",
    )
    grade.add_argument(
        "--jobs", type=_count, metavar="N", help="notebooks at a time (default: one a core)"
    )
    grade.add_argument(
        "--no-sandbox",
        action="store_true",
        help="run students' code with full access to your files and network",
    )
    grade.set_defaults(run=_grade)

    for command in (release, grade):
        command.add_argument(
            "--source",
            type=Path,
            default=Path("assignments"),
            metavar="DIR",
            help="the instructor versions, as DIR/NAME/NAME.ipynb (default: %(default)s)",
        )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return the exit code."""
    args = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Progress must show through a pipe, and no student's name may stop it.
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    try:
        return int(args.run(args))
    except (ClassroomError, ModuleNotFoundError, OSError) as error:
        print(f"olsbook: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("olsbook: interrupted", file=sys.stderr)
        return 130
