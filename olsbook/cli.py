"""The `olsbook` command. A grading subcommand imports its libraries only when it runs."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from olsbook.copying import copy_book
from olsbook_grader.commands import add_commands
from olsbook_grader.limits import ClassroomError


def _copy(args: argparse.Namespace) -> int:
    print(f"Wrote {len(copy_book(args.directory))} files to {args.directory}")
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return the exit code."""
    about = "Copy the book, hand out its assignments and grade them."
    parser = argparse.ArgumentParser(prog="olsbook", description=about)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    copy = commands.add_parser("copy", help="write the book's notebooks to a folder")
    copy.add_argument("directory", type=Path, metavar="DIR", help="nothing in it is overwritten")
    copy.set_defaults(run=_copy)
    add_commands(commands.add_parser)
    args = parser.parse_args(argv)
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
