"""Crosses two columns, such as supplier by month, and finds what has no row."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache, partial
from typing import Any, Literal

from blocks.language.dates import to_date
from blocks.language.rules import is_empty, key_of
from blocks.language.values import to_text

Period = Literal["month", "quarter", "year", "week", "day", "value"]
MOST_PERIODS = 1000


def day_of(value: Any) -> date:
    """A date, or the first day of a month or year like 2026-03. Raises `ValueError`."""
    if found := re.fullmatch(r"(\d{4})(?:-(\d\d))?", to_text(value).strip()):
        return date(int(found[1]), int(found[2] or 1), 1)
    return to_date(value)


def period_of(day: date, period: Period) -> str:
    """Names that sort in the order of time."""
    if period == "quarter":
        return f"{day.year}-Q{(day.month + 2) // 3}"
    patterns = {"month": "%Y-%m", "year": "%Y", "week": "%G-W%V"}
    return day.strftime(patterns.get(period, "%Y-%m-%d"))


def last_full(today: date, period: Period) -> date:
    """The last day of the period before today's."""
    day = today
    while period_of(day, period) == period_of(today, period):
        day -= timedelta(days=1)
    return day


def periods_up_to(last: date, period: Period, first: date, most: int = MOST_PERIODS) -> list[str]:
    names: dict[str, None] = {}
    while last >= first and (len(names) < most or period_of(last, period) in names):
        names[period_of(last, period)] = None
        last -= timedelta(days=1)
    return list(reversed(names))


@dataclass
class Crossing:
    names: dict[str, Any] = field(default_factory=dict)  # Each as first written, by its key.
    values: dict[str, str] = field(default_factory=dict)  # The same for the second column.
    days: set[date] = field(default_factory=set)
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    # The positions of rows that lack one of the two, or whose date cannot be read.
    unplaced: list[int] = field(default_factory=list)

    def count(self, name: Any, heading: str) -> int:
        return self.counts[key_of(name), key_of(heading)]

    def gaps(self, expected: list[Any], headings: list[str]) -> list[tuple[Any, str]]:
        return [(name, it) for name in expected for it in headings if not self.count(name, it)]


def cross(pairs: Iterable[tuple[Any, Any]], period: Period) -> Crossing:
    crossing = Crossing()
    heading_of = cache(partial(_heading, crossing, period))
    for position, (name, value) in enumerate(pairs):
        heading = None if is_empty(name) or is_empty(value) else heading_of(to_text(value))
        if heading is None:
            crossing.unplaced.append(position)
            continue
        crossing.names.setdefault(key := key_of(name), name)
        crossing.counts[key, heading] += 1
    return crossing


def _heading(crossing: Crossing, period: Period, text: str) -> str | None:
    if period != "value":
        try:
            day = day_of(text)
        except ValueError:
            return None
        if day.year < 1000:
            return None
        crossing.days.add(day)
        text = period_of(day, period)
    crossing.values.setdefault(key_of(text), text)
    return key_of(text)


def distinct(values: Iterable[Any]) -> list[Any]:
    firsts: dict[str, Any] = {}
    for value in values:
        if not is_empty(value):
            firsts.setdefault(key_of(value), value)
    return list(firsts.values())
