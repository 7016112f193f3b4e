"""Build the book as a PDF. Usage: python -m olsbook_publishing.typeset [FOLDER]"""

import shutil
import subprocess
import sys
from pathlib import Path

PACKAGES = (
    "texlive-xetex texlive-latex-extra texlive-fonts-recommended latexmk "
    "fonts-freefont-otf fonts-dejavu-core tex-gyre"
)


def build_pdf(folder: Path) -> Path:
    """Write LaTeX with Jupyter Book, typeset it, and return the PDF's path."""
    if missing := [name for name in ("xelatex", "latexmk") if not shutil.which(name)]:
        sys.exit(
            f"The PDF needs TeX, and there is no {missing[0]} on PATH. On Debian or Ubuntu, run:\n"
            f"  sudo apt-get install {PACKAGES}\n"
            "Elsewhere, install the whole of TeX Live (MacTeX on macOS)."
        )
    book = Path(sys.executable).with_name("jupyter-book")
    subprocess.run([book, "build", folder, "--builder", "latex", "-W", "--keep-going"], check=True)
    latex = folder / "_build" / "latex"
    command = ["latexmk", "-xelatex", "-interaction=nonstopmode", "-halt-on-error", "olsbook.tex"]
    if subprocess.run(command, cwd=latex, capture_output=True).returncode:
        log = (latex / "olsbook.log").read_text(errors="replace")
        sys.exit(f"{log[-2000:]}\nTeX failed. If a file or font is missing, install: {PACKAGES}")
    return latex / "olsbook.pdf"


if __name__ == "__main__":
    print("The PDF is", build_pdf(Path(sys.argv[1] if sys.argv[1:] else ".")))
