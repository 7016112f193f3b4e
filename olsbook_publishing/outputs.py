"""Turn a cell's figure into what the site and the PDF show."""

import base64
import hashlib
import json
import struct
from dataclasses import replace

from docutils import nodes
from myst_nb.core.render import MimeData, NbElementRenderer
from sphinx import addnodes

from olsbook.figures.style import DPI, SITE_MIME


class FigureRenderer:
    """A MyST-NB plugin: a picture for every builder, and for HTML a link to its frames."""

    mime_priority_overrides = (("*", SITE_MIME, 1),)

    @staticmethod
    def handle_mime(
        renderer: NbElementRenderer, data: MimeData, inline: bool
    ) -> list[nodes.Element] | None:
        """The nodes for one of the book's figures, or None for any other output."""
        if data.mime_type != SITE_MIME or not isinstance(data.content, dict):
            return None
        png, scene = data.content["png"], data.content["scene"]
        (image,) = renderer.render_image(replace(data, mime_type="image/png", content=png))
        pixels = struct.unpack(">I", base64.b64decode(png)[16:20])[0]
        image["width"] = f"{round(100 * pixels / DPI)}px"
        image["alt"], image["loading"] = data.content["alt"], "lazy"
        image["classes"].append("ols-picture")
        box = nodes.container("", image, classes=["ols-figure"])
        if scene:
            box["classes"] += ["ols-scene", *(["ols-explore"] if scene["controls"] else [])]
            script = f"olsbookScene({json.dumps(scene, separators=(',', ':'))})".encode()
            name = f"{hashlib.sha256(script).hexdigest()[:16]}.js"
            target = renderer.write_file([name], script, exists_ok=True)
            link = addnodes.download_reference("", "", reftarget=target, refexplicit=True)
            box += nodes.paragraph("", "", link)
        return [box]
