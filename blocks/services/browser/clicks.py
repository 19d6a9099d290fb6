"""A click, and what a page says of itself before and after it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import Element
from blocks.services.browser.tab import Tab

SENDS = re.compile(
    r"\b(save|submit|send|pay|confirm|create|book|post|transfer|approve|update|register|finish"
    r"|publish|place order|order now|buy|delete|speichern|(ab)?senden|(be)?zahlen|buchen|bestätigen"
    r"|enregistrer|envoyer|payer|valider|guardar|enviar|pagar|salva|invia|opslaan|verzenden)\b",
    re.I,
)


@dataclass
class Report:
    """What `pageReport` in the scripts says, of all frames."""

    parts: list[dict[str, Any]]

    @classmethod
    async def of(cls, tab: Tab) -> "Report":
        return cls([part for _, part in await tab.ask_frames("pageReport")])

    def all(self, key: str) -> list[Any]:
        return [entry for part in self.parts for entry in part[key]]

    def each(self, key: str) -> list[Any]:
        return [part[key] for part in self.parts]

    def new(self, key: str, before: "Report") -> list[Any]:
        old = Counter(map(_text_of, before.all(key)))
        found = []
        for entry in self.all(key):
            old[_text_of(entry)] -= 1
            if old[_text_of(entry)] < 0:
                found.append(entry)
        return found


@dataclass
class Click:
    """A click or key press, with the page as it was just before."""

    element: Element | None
    called: str
    submits: bool  # It sends a form, or its words say that it is final.
    is_button: bool
    url: str
    before: Report
    values: list[str]  # What had been typed or chosen.
    expect: Target | None
    was_expected: bool  # `expect` was on the page already, and so proves nothing.
    is_entry: bool  # It only chooses or moves on, which like typing can always be redone.
    text_marks: str | None  # What `marksOfText` in the scripts says, if it is on no control.
    dialogs: list[str] = field(default_factory=list)
    judged_writes: int = 0
    was_held_back: bool = False  # The page offered to undo it before it had sent anything.
    saw_expected: bool = False  # While the page was at work. It may have gone since.
    is_unfinished: bool = False  # The page was still at work when the time was up.

    @property
    def has_own_proof(self) -> bool:
        return self.expect is not None and not self.was_expected

    @property
    def is_final(self) -> bool:
        return self.is_button and bool(SENDS.search(self.called))


def _text_of(entry: Any) -> str:
    return str(entry["text"] if isinstance(entry, dict) else entry)
