from blocks.base import Group, Spec
from blocks.catalog.website.base import DownloadingBlock, JudgedBlock


class Navigation(JudgedBlock, DownloadingBlock):
    """Fill in a form or work through several pages, by steps or towards a goal."""

    spec = Spec(
        "navigation",
        "Fill in a form",
        Group.WEBSITE,
        "text-cursor-input",
        position=40,
        starts_with={"actions": [{"do": "fill"}, {"do": "click"}]},
        uses_browser=True,
    )
