"""The line between a run's browser and the people who watch or drive it. The engine provides it."""

from typing import Any, Literal, Protocol

from pydantic import BaseModel, Field

Topic = Literal["picture", "view", "event"]
"""A picture or view replaces the one before it. Every event reaches whoever drives."""


class ControlRequest(BaseModel):
    """What a person wants to do with the browser."""

    mode: Literal["take_over", "record", "pick"]
    at: str = ""  # The label of the block at which to record or pick.
    purpose: str = "click"  # What the picked target is for.


class Gesture(BaseModel):
    """One thing that the person did."""

    do: Literal[
        "move", "down", "up", "wheel", "key", "type", "paste", "choose", "upload", "dismiss",
        "open", "back", "reload", "show_tab", "close_tab", "point", "repeat", "finish",
        "right_click",
    ]  # fmt: skip
    x: float = Field(0, ge=0, le=1)  # As parts of the picture's width and height.
    y: float = Field(0, ge=0, le=1)
    by: tuple[int, int] = (0, 0)  # How far the wheel scrolls.
    number: int = Field(0, ge=0)  # Of the tab or option, or of the click in a double click.
    text: str = Field("", max_length=100_000)
    file: str = ""  # An upload's content, in base 64.


class LiveChannel(Protocol):
    async def is_watched(self) -> bool: ...

    async def control_request(self) -> ControlRequest | None:
        """None if nobody drives, or their page has gone silent."""

    async def gestures(self) -> list[Gesture]:
        """Those that have come since the last call."""

    async def send(self, topic: Topic, content: Any) -> None: ...

    async def end_take_over(self) -> None: ...

    async def keep_credential(self, name: str, sites: list[str], **values: str) -> str:
        """Store what the driver typed under a name like `name`, unless it is stored already."""
