"""Bring the site up to date and serve it on loopback.

Usage: python -m olsbook_publishing.serve [FOLDER]
"""

import contextlib
import functools
import subprocess
import sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# A browser keeps a reader's work by address, so the same port is used whenever it is free.
PORT = 8000


class _Files(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")  # so that a reload shows a new build
        super().end_headers()

    def log_message(self, format: str, *arguments: object) -> None:
        pass


def server(folder: Path, port: int = 0) -> ThreadingHTTPServer:
    """A server of the folder's files, on a free port if this one is taken."""
    files = functools.partial(_Files, directory=str(folder))
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), files)
    except OSError:
        return ThreadingHTTPServer(("127.0.0.1", 0), files)


def serve(book: Path) -> None:
    """Build whatever has changed, print the address, and serve until Ctrl+C."""
    if not (book / "_config.yml").is_file():
        sys.exit(f"There is no _config.yml in {book.resolve()}. Name the book's folder.")
    build = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    if subprocess.run([*build, book]).returncode:
        sys.exit("The build failed, so there is nothing new to serve.")
    with server(book / "_build" / "html", PORT) as site, contextlib.suppress(KeyboardInterrupt):
        print(f"The book is at http://127.0.0.1:{site.server_port}/ until Ctrl+C.", flush=True)
        site.serve_forever()


if __name__ == "__main__":
    serve(Path(sys.argv[1] if sys.argv[1:] else "."))
