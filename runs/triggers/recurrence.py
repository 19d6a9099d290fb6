"""When a schedule is due, and how to say that in a sentence."""

import calendar
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from itertools import count, islice, takewhile
from typing import Literal, Self
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from pydantic import BaseModel, Field, field_validator, model_validator

from blocks.language.workflow import known_zone

Kind = Literal["minutes", "hours", "daily", "weekly", "monthly", "cron"]
MonthDay = int | Literal["last", "first_working"]
SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


class Rule(BaseModel):
    kind: Kind
    timezone: str = "UTC"
    every: int = Field(1, ge=1, le=100_000)
    since: datetime = datetime(2000, 1, 1, tzinfo=UTC)  # Intervals count from here.
    at: time = time(8)
    weekdays: list[int] = []  # Monday is 0.
    day: MonthDay = 1
    cron: str = ""

    _known_zone = field_validator("timezone")(known_zone)

    @model_validator(mode="after")
    def _has_due_times(self) -> Self:
        if self.kind == "weekly" and not self.weekdays:
            raise ValueError("Choose at least one day of the week.")
        if self.kind == "cron":
            self.cron = SHORTHANDS.get(self.cron.strip(), self.cron.strip())
            try:
                next(CronSim(self.cron, self.since))
            except (CronSimError, StopIteration, ValueError) as error:
                reason = str(error) or "It is never due"
                example = "Write minute, hour, day, month and weekday, like 0 8 * * 1-5."
                raise ValueError(
                    f"The cron expression cannot be used: {reason}. {example}"
                ) from None
        return self

    def times_after(self, moment: datetime) -> Iterator[datetime]:
        """In UTC. A time of day that a clock change skips is due when the gap ends, and one that
        it repeats is due once. Intervals are real time."""
        if self.kind in ("minutes", "hours"):
            step = timedelta(**{self.kind: self.every})
            since = self.since.astimezone(UTC)
            return (since + step * n for n in count((moment - since) // step + 1))
        cron = self.cron if self.kind == "cron" else f"{self.at.minute} {self.at.hour} * * *"
        local = CronSim(cron, moment.astimezone(ZoneInfo(self.timezone)))
        due = (it.astimezone(UTC) for it in local if self._is_its_day(it.date()))
        return (it for it in due if it > moment)

    def next_times(self, after: datetime, how_many: int = 5) -> list[datetime]:
        return list(islice(self.times_after(after), how_many))

    def last_until(self, first: datetime, now: datetime) -> datetime:
        """The latest due time up to `now`, given that `first` is one."""
        window = timedelta(minutes=1)
        while now - window > first:
            if recent := list(takewhile(lambda it: it <= now, self.times_after(now - window))):
                return recent[-1]
            window *= 4
        return max(takewhile(lambda it: it <= now, self.times_after(first)), default=first)

    def _is_its_day(self, day: date) -> bool:
        if self.kind == "weekly":
            return day.weekday() in self.weekdays
        if self.kind != "monthly":
            return True
        first_weekday, length = calendar.monthrange(day.year, day.month)
        if self.day == "first_working":
            return day.day == {5: 3, 6: 2}.get(first_weekday, 1)
        return day.day == (length if self.day == "last" else min(int(self.day), length))

    @property
    def sentence(self) -> str:
        if self.kind in ("minutes", "hours"):
            return (
                f"Every {self.every} {self.kind}" if self.every > 1 else f"Every {self.kind[:-1]}"
            )
        zone = self.timezone.rpartition("/")[2].replace("_", " ")
        zone = zone if zone == "UTC" else f"{zone} time"
        if self.kind == "cron":
            return f"{CronSim(self.cron, self.since).explain()}, {zone}"
        return f"{self._days} at {self.at:%H:%M}, {zone}"

    @property
    def _days(self) -> str:
        if self.kind == "daily":
            return "Every day"
        if self.kind == "weekly":
            *others, last = (calendar.day_name[day] for day in sorted(self.weekdays))
            if sorted(self.weekdays) == [0, 1, 2, 3, 4]:
                return "Monday to Friday"
            return f"Every {', '.join(others)} and {last}" if others else f"Every {last}"
        if isinstance(self.day, int):
            return f"On day {self.day} of every month" + " (or its last day)" * (self.day > 28)
        return f"On the {self.day.replace('_', ' ')} day of every month"
