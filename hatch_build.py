"""Install the book's drawings under their own name, for a chapter that was downloaded alone."""

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class DrawingsHook(BuildHookInterface):
    def initialize(self, version, build_data):
        # An editable install imports them from the checkout, where a second copy would go stale.
        if version == "standard":
            build_data["force_include"]["book/olsbook_drawings"] = "olsbook_drawings"
