"""Dates as people write them."""

import re
from datetime import date, datetime, timedelta
from typing import Any

from dateutil import parser

from blocks.language.conventions import DAY_FIRST
from blocks.language.months import worded_dates
from blocks.language.numbers import AmbiguousError

NUMERIC = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(?:\d{4}|\d\d)\b")
CLOCK = re.compile(r"\d\d?:\d\d(?P<seconds>:\d\d)?(?P<half> ?[AP]M\b)?", re.I)
ISO_WITH_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d(?!.*[AaPp][Mm]).*")
WRITES_TIME = re.compile("%-?[HIM]")
TIME = re.compile(r"\d\d?[:h]\d\d(:\d\d)?")
# dateutil fills in what a text leaves out, so two different fillers expose a gap.
FILLERS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1))
YEAR_FIRST = re.compile(r"\d{4}[-/.]\d|\d{8}$")


def to_date(text: Any, day_first: bool | None = None) -> date:
    """Read `2026-01-31`, `Jan 31, 2026` or `31. Mai 2026`. `day_first` settles `01/02/2026`."""
    if isinstance(text, date):
        return text.date() if isinstance(text, datetime) else text
    written = str(text).strip()[:80]
    numeric = NUMERIC.search(written)
    if YEAR_FIRST.match(written):
        day_first = False
    elif numeric and day_first is None and (day_first := DAY_FIRST.get()) is None:
        first, second = int(numeric[1]), int(numeric[3])
        if first != second and max(first, second) <= 12:
            raise AmbiguousError(
                f'"{written}" can be read two ways: day first or month first.',
                "day_first",
                "Write the year first, then month and day, like 2026-03-31.",
            )
    try:
        (only,) = {
            parser.parse(written, default=filler, dayfirst=day_first, ignoretz=True).date()
            for filler in FILLERS
        }
    except (ValueError, OverflowError):
        # Beside the date there may be a weekday, a place or a time, but no other number.
        for found, day in worded_dates(written):
            if not re.search(r"\d", TIME.sub("", written.replace(found[0], " "))):
                return day
        raise ValueError(f'"{written}" is not a date with a day, a month and a year.') from None
    return only


def format_date(value: Any, pattern: str = "%Y-%m-%d") -> str:
    """Write a date with `strftime` codes, such as `%d %B %Y`."""
    if len(pattern) > 1000:
        raise ValueError("A date pattern is at most 1,000 characters.")
    if isinstance(value, str) and ISO_WITH_TIME.fullmatch(value):
        value = datetime.fromisoformat(value)
    elif isinstance(value, str) and WRITES_TIME.search(pattern) and (clock := CLOCK.search(value)):
        value = datetime.combine(to_date(value), parser.parse(clock[0]).time())
    return (value if isinstance(value, date) else to_date(value)).strftime(pattern)


def add_days(value: Any, days: int) -> date:
    return to_date(value) + timedelta(days=int(days))
