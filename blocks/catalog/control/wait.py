from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from blocks.base import Block, Group, Spec
from blocks.context import Context
from blocks.errors import BlockError
from blocks.fields import Advanced, BlockData, Control, Model
from blocks.language.values import to_moment


class Duration(Model):
    days: float = Field(0, ge=0, le=36_500, title="Days")
    hours: float = Field(0, ge=0, le=10**6, title="Hours")
    minutes: float = Field(0, ge=0, le=10**7, title="Minutes")
    seconds: float = Field(0, ge=0, le=10**9, title="Seconds")


class Wait(Block):
    """Wait for a while, or until a time. The wait survives restarts and holds no worker."""

    spec = Spec(
        "wait",
        "Wait",
        Group.FLOW,
        "clock",
        position=30,
        starts_with={"wait_sec": 5},
        is_common=True,
        keywords="pause delay sleep",
    )

    wait_sec: Annotated[float | None, Control("seconds")] = Field(
        None, ge=0, le=10**9, title="Wait for"
    )
    until: str | None = Field(
        None, title="Or until", description="Like 2026-01-31 09:00, in the workflow's time zone."
    )
    duration: Annotated[Duration | None, Advanced()] = Field(None, title="Or for this long")

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if sum(way is not None for way in (self.wait_sec, self.duration, self.until)) != 1:
            raise ValueError("Say how long to wait in one way: wait_sec, duration or until.")
        return self

    async def run(self, ctx: Context) -> Any:
        # Save the wake time first, or a restart would begin the wait again.
        wake_at = ctx.decide("wake_at", lambda: self._wake_time(ctx).isoformat())
        await ctx.sleep_until(datetime.fromisoformat(wake_at))
        return ctx.scope.last

    def _wake_time(self, ctx: Context) -> datetime:
        if self.until is None:
            parts = self.duration.model_dump() if self.duration else {"seconds": self.wait_sec or 0}
            return datetime.now(UTC) + timedelta(**parts)
        try:
            return to_moment(self.until, ZoneInfo(ctx.run.workflow.timezone))
        except ValueError as error:
            raise BlockError(str(error), retryable=False) from None

    @classmethod
    def summary(cls, data: BlockData) -> str:
        if isinstance(data.get("duration"), dict):
            return ", ".join(f"{count} {unit}" for unit, count in data["duration"].items())
        if data.get("until"):
            return f"until {data['until']}"
        return f"{data['wait_sec']} s" if "wait_sec" in data else ""
