"""What a block learned from the model, as it is stored. Pages read it too: no Playwright here."""

import hashlib
import json
from typing import Any

from pydantic import BaseModel

from blocks.fields import BlockData
from blocks.services.browser.fields import Verb, in_words, target_in_words

TOPIC = "learned steps"
OF_DRAFT = " (draft)"
GOAL_FIELDS = ("navigation_goal", "prompt", "complete_criterion", "terminate_criterion")


class Fingerprint(BaseModel):
    """A control as it was when it was used. `name`, `row`, `section` and `href` are templates."""

    role: str
    name: str
    row: str = ""
    section: str = ""
    href: str = ""
    id: str = ""
    field_name: str = ""
    test_id: str = ""
    type: str = ""
    looks: str = ""
    path: str = ""
    had_twins: bool = False

    def as_target(self) -> dict[str, Any]:
        if not self.name:
            return {"css": f"[id={json.dumps(self.id)}]" if self.id else self.path}
        named = {"role": self.role, "name": self.name} if self.role else {"words": self.name}
        return named | ({"row": self.row} if self.row else {})


class Step(BaseModel):
    do: Verb
    control: Fingerprint | None = None
    value: str | None = None  # A template.
    reason: str = ""
    needs_judgement: bool = False  # It depended on what the page showed, so it is asked each time.
    repaired: bool = False
    # Templates of the dialogs that get OK. In steps that version 0.1.0 learned, all do.
    questions: list[str] | None = None

    def as_action(self) -> dict[str, Any]:
        parts = {"target": self.control and self.control.as_target(), "value": self.value}
        return {"do": self.do} | {key: part for key, part in parts.items() if part is not None}

    def __str__(self) -> str:
        target = target_in_words(self.control.as_target()) if self.control else ""
        row = f' in the row "{self.control.row}"' if self.control and self.control.row else ""
        return in_words(self.do, target + row, self.value)


class Lesson(BaseModel):
    goal: str  # From `goal_key`.
    steps: list[Step]
    # Inputs that no step mentions, with digests: the steps may only be right for those values.
    pinned: dict[str, str] = {}
    evidence: str = ""  # A template of the text that showed that the goal was met.
    end_path: str = ""


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def goal_key(data: BlockData) -> str:
    return digest([data.get(name) or None for name in GOAL_FIELDS])


def draft_key(label: str) -> str:
    """What a test learns is kept apart, so that a draft cannot change the live version."""
    return f"{label}{OF_DRAFT}"
