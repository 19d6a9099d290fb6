"""How a workflow names things on a page, and what it does to them."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from blocks.fields import Advanced, Condition, Control, Model

Verb = Literal[
    "click", "fill", "select", "check", "uncheck", "press", "hover", "upload", "wait_for", "goto",
    "scroll", "double_click", "right_click", "drag",
]  # fmt: skip
OnRefusal = Literal["fail", "continue"]
ENTERS = ("fill", "select", "check", "uncheck", "upload")
ONLY_LOOK = ("hover", "wait_for", "goto", "scroll")
NEEDS_NO_TARGET = ("press", "goto", "scroll")
# Stored checkpoints hold digests of steps in these words.
VERB_WORDS = {
    "fill": "Type into",
    "select": "Choose from",
    "check": "Tick",
    "uncheck": "Untick",
    "upload": "Upload to",
    "wait_for": "Wait for",
    "goto": "Go to",
    "double_click": "Double-click",
    "right_click": "Right-click",
}
NEEDS_VALUE = {
    "fill": "the text to type",
    "select": "the option to choose",
    "press": "a key, such as Enter",
    "upload": "the file",
    "goto": "the address",
    "drag": "what to drop it on",
}


class Target(Model):
    """Something on a page. Plain text in a file is short for `words`."""

    words: str | None = Field(None, title="Text on or beside it")
    role: str | None = Field(None, title="Kind", description="Such as button, link or textbox.")
    name: str | None = Field(None, title="Called")
    label: str | None = Field(None, title="Its label")
    text: str | None = Field(None, title="Its own text")
    placeholder: str | None = Field(None, title="Its grey hint")
    row: str | None = Field(
        None, title="In the row with", description="The text of another cell of the same row."
    )
    column: Annotated[str | None, Advanced()] = Field(
        None, title="Which is in the column", description="The heading over the row's text."
    )
    also: Annotated[str | None, Advanced()] = Field(
        None, title="And with", description="A second cell, where two rows have the first."
    )
    exact: Annotated[bool, Advanced()] = Field(
        False,
        title="Only the whole name",
        description='So "Acme" never means the row or the link "Acme Holdings".',
        exclude_if=lambda is_exact: not is_exact,
    )
    css: Annotated[str | None, Advanced()] = Field(None, title="CSS selector")
    xpath: Annotated[str | None, Advanced()] = Field(None, title="XPath")
    nth: Annotated[int | None, Advanced()] = Field(
        None, ge=0, title="Which of several", description="0 is the first."
    )

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        # Ignoring a part that came out empty would widen the search to other rows' controls.
        for part in sorted(self.model_fields_set - {"nth", "exact"}):
            if not (getattr(self, part) or "").strip():
                raise ValueError(f'The target\'s "{part}" is empty. Fill it in or remove it.')
        for part in ("column", "also"):
            if getattr(self, part) and not self.row:
                raise ValueError(f'"{part}" narrows down a row. Give the row too.')
        if not self.model_fields_set - {"nth", "exact"}:
            raise ValueError("Say what to look for, such as the text on a button.")
        return self

    def __str__(self) -> str:
        called = self.words or self.name or self.label or self.text or self.placeholder
        called = called or self.css or self.xpath
        parts = [self.role, called and f'"{called}"', self.row and f'in the row "{self.row}"']
        return " ".join(filter(None, parts))


def _as_target(value: Any) -> Any:
    return {"words": value} if isinstance(value, str | int | float) else value


def target_from(value: Any) -> Target:
    """Raises ValueError."""
    return Target.model_validate(_as_target(value))


def _as_optional_target(value: Any) -> Any:
    return None if value == "" else _as_target(value)


MAIN_TABLE = {"role": "table"}


def _as_table(value: Any) -> Any:
    if isinstance(value, bool):
        return MAIN_TABLE if value else None
    return _as_optional_target(value)


RequiredTarget = Annotated[Target, BeforeValidator(_as_target), Control("target")]
OptionalTarget = Annotated[Target | None, BeforeValidator(_as_optional_target), Control("target")]
TableTarget = Annotated[Target | None, BeforeValidator(_as_table), Control("target")]


class Action(Model):
    do: Verb = Field("click", title="Do")
    target: OptionalTarget = Field(
        None, title="On", description="What you read on or beside it, such as Save."
    )
    value: Any = Field(None, title="Value", description="The text, option, key, file or address.")
    append: Annotated[bool, Advanced()] = Field(False, title="Type after the text that is there")
    expect: Annotated[OptionalTarget, Advanced()] = Field(
        None, title="Afterwards the page must show", description="Such as: Thank you."
    )
    dialog: Annotated[Literal["accept", "dismiss"], Advanced()] = Field(
        "accept", title="If the page asks OK or Cancel"
    )
    answer: Annotated[str | None, Advanced()] = Field(
        None, title="If the page asks for a text, answer"
    )
    when: Annotated[Condition, Advanced()] = Field(None, title="Only when")
    optional: Annotated[bool, Advanced()] = Field(False, title="Skip it if it is not on the page")
    harmless: Annotated[bool, Advanced()] = Field(
        False,
        title="It changes nothing on the site",
        description="For a click that only opens a form or searches. It may be done again unasked.",
    )
    wait_seconds: Annotated[float | None, Advanced(), Control("seconds")] = Field(
        None, ge=0, le=3600, title="Wait for it up to"
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.target is None and self.do not in NEEDS_NO_TARGET:
            raise ValueError(
                'This step needs "On" (target): the text on or beside the control.'
                " If that comes from a column, its cell is blank."
            )
        if self.do in NEEDS_VALUE and "value" not in self.model_fields_set:
            raise ValueError(f"This step needs a value: {NEEDS_VALUE[self.do]}.")
        return self

    def __str__(self) -> str:
        return in_words(self.do, str(self.target or ""), self.value)


def in_words(do: str, target: str, value: Any) -> str:
    """An action for people to read. What is typed is left out, as it may be private."""
    if do in ("press", "goto", "scroll"):
        verb = verb_in_words(do)
        return " ".join(filter(None, [verb, str(value or ""), target and f"at {target}"]))
    if do == "select":
        return f'Choose "{value}" in {target}'
    return f"{verb_in_words(do)} {target}"


def verb_in_words(do: str) -> str:
    return VERB_WORDS.get(do, do.capitalize())


def target_in_words(raw: Any) -> str:
    """A target as it stands in a draft, where it may be incomplete or wrong."""
    if isinstance(raw, dict):
        parts = ("words", "name", "label", "text", "placeholder", "css", "xpath", "role")
        raw = next((raw[part] for part in parts if raw.get(part)), "")
    return f'"{raw}"' if raw else ""
