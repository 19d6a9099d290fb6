from blocks.base import Group, Spec
from blocks.catalog.website.base import DownloadingBlock


class SingleAction(DownloadingBlock):
    """Click something, or do another small thing on the page."""

    spec = Spec(
        "action",
        "Click something",
        Group.WEBSITE,
        "mouse-pointer-2",
        position=30,
        starts_with={"actions": [{"do": "click"}]},
        uses_browser=True,
    )
    is_one_step = True
