from dataclasses import replace

from blocks.base import Group, Spec
from blocks.catalog.website.base import DownloadingBlock, JudgedBlock
from blocks.services.browser.options import Steps


class Navigation(JudgedBlock, DownloadingBlock):
    """Fill in a form or work through several pages, by steps or towards a goal."""

    spec = Spec(
        "navigation",
        "Fill in a form",
        Group.WEBSITE,
        "text-cursor-input",
        position=40,
        starts_with={"actions": [{"do": "fill"}, {"do": "click"}], "on_refusal": "fail"},
        uses_browser=True,
        is_common=True,
        keywords="type enter submit input",
    )

    def steps(self) -> Steps:
        is_all = bool(self.actions) and not self.complete_on_download
        return replace(super().steps(), is_all=is_all)
