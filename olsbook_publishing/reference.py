"""Write the tables of the identity sheet and the entries of the API page into their files.

They are stored as plain Markdown, so that JupyterLab and GitHub can show them.
Usage: python -m olsbook_publishing.reference
"""

from pathlib import Path

from olsbook_publishing import api_page, identity_sheet

PAGES = {"api.md": api_page.rewritten, "identity-sheet.md": identity_sheet.rewritten}

if __name__ == "__main__":
    for name, rewritten in PAGES.items():
        path = Path("book", name)
        path.write_text(rewritten(path.read_text("utf-8")), "utf-8", newline="\n")
