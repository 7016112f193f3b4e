"""Turn a cell's figure into what the site and the PDF show."""

import base64
import hashlib
import json
import struct
from dataclasses import replace

from docutils import nodes
from myst_nb.core.render import MimeData, NbElementRenderer
from sphinx import addnodes

from olsbook.figures.picture import DPI
from olsbook_publishing.site_kernel import MIME


def _html(markup: str) -> nodes.raw:
    return nodes.raw("", markup, format="html")


class FigureRenderer:
    """A MyST-NB plugin: a picture for every builder, and for HTML a link to its frames.

    The HTML gives each box its final height, so that nothing moves as the page loads.
    """

    mime_priority_overrides = (("*", MIME, 1),)

    @staticmethod
    def handle_mime(
        renderer: NbElementRenderer, data: MimeData, inline: bool
    ) -> list[nodes.Element] | None:
        """The nodes for one of the book's figures, or None for any other output."""
        if data.mime_type != MIME or not isinstance(data.content, dict):
            return None
        png, scene = data.content["png"], data.content["scene"]
        (image,) = renderer.render_image(replace(data, mime_type="image/png", content=png))
        pixels, lines = struct.unpack(">II", base64.b64decode(png)[16:24])
        image["width"] = f"{round(100 * pixels / DPI)}px"
        image["alt"], image["loading"] = data.content["alt"], "lazy"
        image["classes"].append("ols-picture")
        shape = f"width: {image['width']}; aspect-ratio: {pixels} / {lines}"
        space = _html(f'<div class="ols-still" style="{shape}"></div>')
        box = nodes.container("", image, space, classes=["ols-figure"])
        if scene:
            box["classes"] += ["ols-scene", *(["ols-explore"] if scene["controls"] else [])]
            script = f"olsbookScene({json.dumps(scene, separators=(',', ':'))})".encode()
            name = f"{hashlib.sha256(script).hexdigest()[:16]}.js"
            target = renderer.write_file([name], script, exists_ok=True)
            link = addnodes.download_reference("", "", reftarget=target, refexplicit=True)
            box += nodes.paragraph("", "", link)
            box += _html(f'<div class="ols-room" style="{scene["room"]}"></div>')
        return [box]
