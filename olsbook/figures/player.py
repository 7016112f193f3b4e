"""The script and the styles that play a scene in a browser."""

from pathlib import Path

WEB = Path(__file__).with_name("web")
PARTS = ("marks", "axes", "drag", "panel", "controls", "player")


def script(*more: str) -> str:
    """JavaScript that defines `mountPlayer(root, scene, ask)`, and then any other parts."""
    return "\n".join((WEB / f"{name}.js").read_text("utf-8") for name in (*PARTS, *more))


def styles() -> str:
    """The player's CSS."""
    return (WEB / "player.css").read_text("utf-8")
