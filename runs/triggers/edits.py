"""What an edit of a trigger does to its items.

All that it has seen stays known. Its next look goes through all that is there and starts nothing:
each item that it does not know waits, until a person says to start those or to leave them.
"""

from dataclasses import dataclass

from django.db import transaction

from accounts.audit import audit
from accounts.encryption import encrypt
from blocks.errors import BlockError
from blocks.triggers import Trigger
from blocks.wording import counted
from runs.models import PolledTrigger
from runs.triggers.polled import cursor_of, fields_of, name_of, poll_soon, source_of, take_over

NAMED = 5


@dataclass(frozen=True)
class Question:
    id: int  # Its last item's, so that an answer cannot reach items that nobody was shown.
    count: int
    titles: list[str]
    doubt: str  # Whether they may have run before.

    @property
    def heading(self) -> str:
        verb = "waits" if self.count == 1 else "wait"
        return f"{counted(self.count, 'item')} {verb} for your answer"

    @property
    def text(self) -> str:
        named = ", ".join(f'"{title[:80]}"' for title in self.titles)
        more = f" and {self.count - NAMED:,} more" if self.count > NAMED else ""
        found = f"After it was changed, the trigger found what it does not know: {named}{more}."
        return f"{found} {self.doubt}".strip()


@transaction.atomic
def edit_trigger(trigger: PolledTrigger, source: Trigger, by: object) -> None:
    """It need not be able to read its source now."""
    take_over(trigger, parameter=trigger.parameter, every_seconds=trigger.every_seconds)
    if fields_of(source) != trigger.fields:
        trigger.items.filter(is_waiting=True).delete()  # The next look finds them again.
        cursor = encrypt(source.rewound(cursor_of(trigger), is_edited=True))
        changes = {"fields": fields_of(source), "is_edited": True, "has_recognised": False}
        take_over(trigger, encrypted=cursor, **changes)
    poll_soon(trigger)
    audit(by, "Saved the trigger", name_of(trigger))


def question_of(trigger: PolledTrigger) -> Question | None:
    waiting = trigger.items.filter(is_waiting=True).order_by("id")
    if trigger.is_edited or not (last := waiting.last()):
        return None
    started = trigger.items.filter(is_waiting=False).exclude(title="")
    doubt = ""
    if started.filter(title__in=waiting.values("title")).exists():
        doubt = "Some of these may already have run: an earlier one had the same name."
    elif started.exists() and not trigger.has_recognised:
        doubt = "None is named like an earlier one. But if you changed the key, some may have run."
    titles = list(waiting.values_list("title", flat=True)[:NAMED])
    return Question(last.pk, waiting.count(), titles, doubt)


@transaction.atomic
def answer(trigger: PolledTrigger, question_id: str, by: object, *, start: bool) -> Question:
    """Gives the question that was answered. Raises `BlockError` if it is no longer that one."""
    take_over(trigger)
    question = question_of(trigger)
    if not question or str(question.id) != question_id:
        raise BlockError("That was answered, or the trigger has been changed since.")
    waiting = trigger.items.filter(is_waiting=True)
    if start:
        waiting.delete()
        cursor = source_of(trigger).rewound(cursor_of(trigger), is_edited=False)
        take_over(trigger, encrypted=encrypt(cursor))
    else:
        waiting.update(is_waiting=False, title="")
    poll_soon(trigger)
    action = f"{'Started' if start else 'Left'} {counted(question.count, 'waiting item')} of"
    audit(by, action, name_of(trigger))
    return question
