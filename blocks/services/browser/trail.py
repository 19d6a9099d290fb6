"""How a lane's page came to be as it is: an address that was opened, and the steps since.

Each browser block leaves its trail in the journal. It is all that decides whether a step may be
done again, after a crash, a long pause, a failed attempt, a lapsed session or in a retried run.
"""

import re
from collections.abc import Callable
from secrets import token_hex
from typing import Any, Literal, Self

from pydantic import BaseModel

from blocks.context import OnInterrupt
from blocks.language.values import to_text
from blocks.services.browser.fields import ENTERS, Target, Verb, in_words

Reached = Literal["afresh", "by_sending", "by_hand"]
MAX_STEPS = 120  # Since the last address. Beyond it, earlier loop items' steps become a gap.


def new_id() -> str:
    return token_hex(6)


class Step(BaseModel):
    """`open` is an address (the value). A `gap` stands for steps that are no longer kept."""

    do: Verb | Literal["open", "gap"]
    path: str = ""  # Of the block that did it.
    target: dict[str, Any] | None = None
    value: Any = None
    appends: bool = False  # Its text goes after the one in the field.
    dialog: Literal["accept", "dismiss"] = "accept"
    answer: str | None = None  # To a dialog that asks for a text.
    # "sent": it caused a request that may write, and the site did not turn that down.
    outcome: Literal["", "sent", "refused"] = ""
    policy: OnInterrupt = "ask"  # The `on_interrupt` of its block.
    is_harmless: bool = False  # Its author says that what it sends changes nothing.
    run: str = ""  # The run in which it was sent.
    stored: bool = False  # It changed the site's storage in the browser, which outlasts the page.
    made_record: bool = False  # It was typed into a form that then saved itself as a new record.
    # An address may be where a send led, or where a person or code left the page.
    reached: Reached = "afresh"

    @property
    def has_written(self) -> bool:
        return self.made_record or (self.outcome == "sent" and self.policy != "retry")

    @property
    def is_repeatable(self) -> bool:
        return self.do != "gap" and not self.has_written

    @property
    def field(self) -> str:
        return str(Target(**self.target)) if self.target else ""

    def __str__(self) -> str:
        return in_words(self.do, self.field, self.value)


class Trail(BaseModel):
    """It is never changed in place: each state of the page has an `id` of its own."""

    id: str
    steps: list[Step] = []
    # The page when the block ended: its address, a digest of all that it showed, one of its fields.
    url: str = ""
    look: str = ""
    fields: str = ""
    is_forgone: bool = False  # The page is lost, and a person has said to go on without it.
    lost_loop: str = ""  # The path of a loop whose earlier items' work is no longer on the page.

    def route(self, *, from_before_send: bool = False) -> list[Step]:
        """The last address and the steps since, or the address before the send that led there."""
        opens = [index for index, step in enumerate(self.steps) if step.do == "open"]
        if from_before_send and len(opens) > 1 and self.steps[opens[-1]].reached == "by_sending":
            return [self.steps[opens[-2]], *_without_opens(self.steps[opens[-2] :])]
        return self.steps[opens[-1] :] if opens else []

    def opened(self, step: Step) -> "Trail":
        """What came before a loop stays, since any of its items may have to start from there."""
        item = item_of(step.path)
        recent = self.route() if step.reached == "by_sending" else []
        older = self.steps[: len(self.steps) - len(recent)]
        before_loop = [
            it for it in older if not (is_inside(it.path, item) or loop_between(it.path, step.path))
        ]
        return Trail(id=new_id(), steps=[*before_loop, *recent, step])

    def then(self, step: Step) -> Self:
        route = self.route()
        others = [it for it in _without_opens(route) if loop_between(it.path, step.path)]
        was_sent = any(it.has_written for it in others)
        steps = self.steps
        if others and (was_sent or len(route) > MAX_STEPS):
            gap = Step(do="gap", path=others[-1].path, outcome="sent" if was_sent else "")
            dropped = {id(it) for it in others[:-1]}
            steps = [gap if it is others[-1] else it for it in steps if id(it) not in dropped]
        return self.changed(steps=[*steps, step])

    def without(self, is_dropped: Callable[[Step], object]) -> Self:
        return self.changed(steps=[step for step in self.steps if not is_dropped(step)])

    def changed(self, **changes: Any) -> Self:
        unseen = {"id": new_id(), "url": "", "look": "", "fields": "", "is_forgone": False}
        return self.model_copy(update=unseen | changes)

    def entered_values(self) -> dict[str, str]:
        """What was typed or chosen for the last send, for a person to check on the site."""
        values: dict[str, str] = {}
        route = self.route(from_before_send=True)
        for step in route if route and route[-1].do in ENTERS else route[:-1]:
            if step.outcome == "sent" and not step.is_harmless:
                values = {}
            elif step.do in ("fill", "select", "upload"):
                values[step.field.replace('"', "")] = _shown(step.value)
            elif step.do in ("check", "uncheck", "click"):
                values[step.field.replace('"', "")] = f"({in_words(step.do, '', None).strip()})"
        return values

    def as_json(self) -> dict[str, Any]:
        """Not pydantic's JSON mode, which would turn a sheet's 49.90 into 49.9."""
        return self.model_dump(exclude_defaults=True)


class Checkpoint(BaseModel):
    """How far a block has got with what it sends."""

    run: str
    policy: OnInterrupt
    step: str  # The last send, in words.
    steps_done: int  # Of its written actions, with the one that sent.
    plan: str  # A digest of those. Empty if a model or learned steps chose what to do.
    trail: Trail  # It ends with the send.
    receipts: list[str] = []  # A digest of each send with its values.
    # While the last send's outcome is unknown: why, and the checkpoint to go back to.
    doubt: str = ""
    before: "Checkpoint | None" = None


def item_of(path: str) -> str:
    """The path of the innermost loop item around a block, or nothing outside loops."""
    return path[: path.rfind("]") + 1]


def is_inside(path: str, outer: str) -> bool:
    return not outer or path == outer or path.startswith((f"{outer}/", f"{outer}["))


def loop_between(one: str, other: str) -> str:
    """The path of the loop in whose different items two blocks are, if there is one."""
    for index in re.finditer(r"\[\d+\]", one):
        loop = one[: index.start()]
        if other.startswith(f"{loop}[") and not other.startswith(one[: index.end()]):
            return loop
    return ""


def _without_opens(steps: list[Step]) -> list[Step]:
    return [step for step in steps if step.do != "open"]


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_shown, value))
    if isinstance(value, dict):
        return str(value.get("filename", ""))
    return "" if value is None else to_text(value)[:500]
