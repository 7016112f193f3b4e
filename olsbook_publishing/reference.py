"""Write the tables of the identity sheet into its file.

They are stored as plain Markdown, so that JupyterLab and GitHub can show them.
Usage: python -m olsbook_publishing.reference
"""

from pathlib import Path

from olsbook_publishing.identity_sheet import rewritten

if __name__ == "__main__":
    path = Path("book", "identity-sheet.md")
    path.write_text(rewritten(path.read_text("utf-8")), "utf-8", newline="\n")
