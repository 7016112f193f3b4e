"""Answer the worker's requests, which come and go as JSON."""

import json
import pkgutil
from base64 import b64decode
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .integers import print_as_in_a_notebook
from .kernel import Kernel
from .plan import Cell


def write_files(files: dict[str, str]) -> None:
    """Put an assignment's data files, given in base64, where its cells will look for them."""
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(b64decode(content))


def serve(post: Callable[[str], None]) -> Callable[[str], str]:
    """A function from a request to its reply. Meanwhile `post` gets each event of a run."""
    print_as_in_a_notebook()
    kernel = Kernel(lambda event: post(json.dumps(event)))

    def reply(request: dict[str, Any]) -> Any:
        if "function" in request:
            return pkgutil.resolve_name(request["function"])(*request["arguments"])
        write_files({n: data for n, data in request["files"].items() if not Path(n).exists()})
        cells = [Cell(**cell) for cell in request["cells"]]
        if "positions" in request:
            return kernel.frame(cells, request["target"], request["explorer"], request["positions"])
        return kernel.run(cells, request["target"])

    def answer(request: str) -> str:
        try:
            return json.dumps({"value": reply(json.loads(request))}, allow_nan=False)
        except Exception as error:
            return json.dumps({"error": str(error), "name": type(error).__name__})

    return answer
