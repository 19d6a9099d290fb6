"""What a gesture is meant to do."""

from dataclasses import dataclass
from typing import Any

from playwright.async_api import Page

from blocks.services.browser.inpage import Element
from blocks.services.browser.live.selectors import Named
from blocks.services.browser.live.steps import Row


@dataclass
class Aim:
    """A control, named while the page still showed it."""

    element: Element
    do: str
    named: Named | None
    row: Row | None
    opener: Named | None = None
    place: tuple[Page, str] | None = None  # Of its row: the tab, and its address then.
    as_click: "Aim | None" = None  # If a click turns out not to switch it on or off.
    for_upload: Named | None = None
    value: Any = None
    is_picked_day: bool = False
    empties_first: bool = False  # A tag was taken away, so the list is to hold only these.
    code: str = ""  # What the form sends for the option that was chosen.
    earlier_text: str = ""  # What its field held, as long as the typing has kept some of it.
    reported: Any = None
    changed_at: float = 0
    news_before: list[str] | None = None  # The confirmations that the page had already.

    @property
    def is_private(self) -> bool:
        return bool(self.element.facts["is_secret"] or self.element.facts["sign_in"])

    @property
    def is_addition(self) -> bool:
        """Whether text was only typed after what the field held."""
        is_longer = self.do == "fill" and len(self.value) > len(self.earlier_text) > 0
        return is_longer and self.value.startswith(self.earlier_text)
