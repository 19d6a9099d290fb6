"""Keeps the row that a recording last used, for "Do this for every row"."""

from urllib.parse import urlsplit

from playwright.async_api import Page

from blocks.services.browser.live import steps
from blocks.services.browser.live.pointer import Pointer
from blocks.services.browser.live.steps import Row


class RowWatch:
    def __init__(self, driver: Pointer) -> None:
        self.driver = driver
        self.row: Row | None = None
        self._place: tuple[Page, str] | None = None  # Of that row: the tab, and its address then.
        self._paths: set[str] = set()  # Of the pages seen since it was used.
        self._is_on_list = False  # Rows repeat, and their list is still open.
        self._outer_item = driver.item

    @property
    def repeats(self) -> bool:
        return self.driver.item is not self._outer_item

    @property
    def given_item(self) -> Row | None:
        """What the loop around the recording is at, while no rows of the page repeat."""
        return None if self.repeats else self._outer_item

    def is_last_used(self, row: Row) -> bool:
        return self.row is not None and (row.parts, row.table) == (self.row.parts, self.row.table)

    def used(self, row: Row, place: tuple[Page, str]) -> None:
        self.row, self._place, self._paths = row, place, {urlsplit(place[1]).path}

    def is_list(self, url: str) -> bool:
        """Whether that is the page whose rows repeat."""
        return self.repeats and self._place is not None and url == self._place[1]

    def begin_repeating(self) -> None:
        self.driver.item, self._is_on_list = self.row, True

    def end_repeating(self) -> None:
        self.driver.item, self.row, self._is_on_list = self._outer_item, None, False

    async def look_around(self) -> None:
        if self.row and not self.repeats:
            # The list, and the page that its row leads to.
            self._paths.add(urlsplit(self.driver.tab.page.url).path)
            if len(self._paths - {"blank", ""}) > 2:
                await self.withdraw()
        if self._is_on_list and self._place and self._place[0].url != self._place[1]:
            self._is_on_list = False
            await self.driver.report(steps.LeftList())

    async def withdraw(self) -> None:
        if self.row and not self.repeats:
            self.row = None
            await self.driver.report(steps.LeftRow())
