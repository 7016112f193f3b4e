"""`python -m olsbook`, for when the `olsbook` command is not on the path."""

from olsbook.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
