from dataclasses import replace

from blocks.base import Group, Spec
from blocks.catalog.website.base import DownloadingBlock
from blocks.services.browser.options import Steps


class SingleAction(DownloadingBlock):
    """Click something, or do another small thing on the page."""

    spec = Spec(
        "action",
        "Click something",
        Group.WEBSITE,
        "mouse-pointer-2",
        position=30,
        starts_with={"actions": [{"do": "click"}], "on_refusal": "fail"},
        uses_browser=True,
        is_common=True,
        keywords="button press link",
    )
    is_one_step = True

    def steps(self) -> Steps:
        is_all = bool(self.actions) and not self.complete_on_download
        return replace(super().steps(), is_all=is_all)
