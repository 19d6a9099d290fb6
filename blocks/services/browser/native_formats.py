"""The browser's own number, date and time fields take one format each, whatever they show."""

import re

from dateutil import parser

from blocks.errors import BlockError
from blocks.language.dates import FILLERS, to_date
from blocks.language.numbers import to_number

GROUPED_WITH_CENTS = re.compile(r"-?\d{1,3}((,\d{3})+\.|(\.\d{3})*,)\d\d?")
DOTTED_CLOCK = re.compile(r"(?<![\w./:-])(\d\d?)\.(\d\d)(?![\d./-])")
WANTED = {
    "date": "a date",
    "time": "a time",
    "month": "a month",
    "datetime-local": "a date and time",
}


def in_format(text: str, kind: str) -> str:
    if kind == "number" and GROUPED_WITH_CENTS.fullmatch(text):
        return str(to_number(text))
    if not text or kind not in WANTED:
        return text
    try:
        if kind == "date":
            return to_date(text).isoformat()
        if kind == "month":
            return _month_in(text)
        if kind == "time":
            if not (clock := _clock_in(text)):
                raise ValueError(f'"{text}" is not one, like 14:30.')
            return clock
        day = to_date(DOTTED_CLOCK.sub(r"\1:\2", text))
        return f"{day}T{_clock_in(text) or '00:00'}"
    except (ValueError, OverflowError) as error:
        raise BlockError(f"The field takes {WANTED[kind]}. {error}", retryable=False) from None


def _clock_in(text: str) -> str:
    one, other = (parser.parse(DOTTED_CLOCK.sub(r"\1:\2", text), default=it) for it in FILLERS)
    return f"{one:%H:%M:%S}".removesuffix(":00") if one.hour == other.hour else ""


def _month_in(text: str) -> str:
    one, other = (parser.parse(text, default=it) for it in FILLERS)
    if (one.year, one.month) != (other.year, other.month):
        raise ValueError(f'"{text}" is not a month with its year, like 2027-03.')
    has_day = one.day == other.day
    return f"{to_date(text) if has_day else one:%Y-%m}"
