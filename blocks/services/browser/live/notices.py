"""Watches for the words with which a site confirms a save, so that a run can expect them too."""

import re
from dataclasses import dataclass, field

from blocks.services.browser import targets
from blocks.services.browser.fields import Target
from blocks.services.browser.tab import Tab

# What differs from one save to the next: a name in quotes, and any word with a digit or an @.
PARTICULAR = r"[“„«\"].*?[”“»\"]|\S*[\d@]\S*|[.!:;,](?:\s|$)"
# "1 order was saved" will be "3 orders were saved".
COUNTED = r"^\W*\d+ (?:(?:\S+ ){1,3}?(?:was|were|is|are|ha(?:s|ve) been) |\S+ (?=\w{4}))"
CAPTIONS = ("label", "input", "th", "dt")
FEWEST_LETTERS = 4
LONGEST = 80


@dataclass
class NoticeWatch:
    tab: Tab
    entered: set[str] = field(default_factory=set)  # The values of this recording.
    _before: list[str] | None = None

    async def note_page(self) -> list[str]:
        reports = await self.tab.ask_frames("pageReport")
        return [text for _, report in reports for text in report["good_news"]]

    def watch(self, before: list[str] | None) -> None:
        self._before = before

    async def confirmation(self) -> str:
        """Once for each click that is watched, and empty until there is one."""
        if self._before is None or self.tab.is_loading:
            return ""
        for text in [it for it in await self.note_page() if it not in self._before]:
            words = lasting_words(text, self.entered)
            found = words and await targets.look(self.tab, Target(words=words), "see")
            # A field may be called "Paid".
            if found and any(it.facts["tag"] not in CAPTIONS for it in found.elements):
                self._before = None
                return words
        return ""


def lasting_words(text: str, values: set[str]) -> str:
    """The longest part of a message that will be the same for other data."""
    own = [rf"(?<!\w){re.escape(it)}(?!\w)" for it in sorted(values, key=len, reverse=True) if it]
    parts = re.split("|".join([COUNTED, PARTICULAR, *own]), text, flags=re.I)
    words = max((part.strip(" -–#()'×") for part in parts), key=len)
    words = words if len(words) <= LONGEST else words[:LONGEST].rpartition(" ")[0]
    return words if len(words) >= FEWEST_LETTERS else ""
