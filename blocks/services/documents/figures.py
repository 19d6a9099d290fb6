"""Picks the amounts and the dates out of a document's text."""

import re
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from blocks.language.dates import NUMERIC, to_date
from blocks.language.months import worded_dates
from blocks.language.numbers import CURRENCY, LOOKALIKES, AmbiguousError, to_number

NUMERIC_DATE = re.compile(
    r"(?<![\w./-])(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.]) ?\d\d?\2 ?(?:\d{4}|\d\d))"
    r"(?![\w/]|[.,]\d)"
)
DIGITS = r"(?:\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*)(?:[.,]--?)?"
PERCENTAGE = re.compile(r"(?<![\d.,])\d{1,3}(?:[.,]\d+)? ?%(?= )")
AMOUNT = re.compile(
    rf"(?<![\w.,/-])(?P<open>\()?(?:- ?(?={CURRENCY})|-)?(?:{CURRENCY} ?-?)?(?P<digits>{DIGITS})"
    rf"(?:-(?![\w ]*\d))?(?: ?{CURRENCY}(?! ?\d+[.,]\d))?(?(open)\))(?![\w/%]|[.,:-]\d| %)"
)


def dates_in(text: str) -> list[re.Match[str]]:
    found = [*NUMERIC_DATE.finditer(text), *(match for match, _ in worded_dates(text))]
    apart: list[re.Match[str]] = []
    for match in sorted(found, key=lambda match: match.start()):
        if not apart or match.start() >= apart[-1].end():
            apart.append(match)
    return apart


def amounts_in(text: str) -> list[re.Match[str]]:
    """Neither dates nor percentages."""
    text = text.translate(LOOKALIKES)
    for day in dates_in(text):
        text = text[: day.start()] + "\0" * len(day[0]) + text[day.end() :]
    text = PERCENTAGE.sub(lambda rate: "\0" * len(rate[0]), text)
    return [match for match in AMOUNT.finditer(text) if "%" not in match[0]]


class Notation:
    """How a document writes amounts and dates, as far as its clear cases show."""

    def __init__(self, texts: Iterable[str]) -> None:
        text = "\n".join(texts)
        days = [NUMERIC.match(found[0]) for found in NUMERIC_DATE.finditer(text)]
        pairs = [(int(it[1]), int(it[3])) for it in days if it]
        orders = {a > b for a, b in pairs if 0 < min(a, b) <= 12 < max(a, b) <= 31}
        self.day_first = orders.pop() if len(orders) == 1 else None
        marks = set(re.findall(r"\d([.,])\d\d(?![\d/%]|[.,]\d| %)", NUMERIC_DATE.sub(" ", text)))
        self.decimal: str | None = marks.pop() if len(marks) == 1 else None

    def amount(self, text: str) -> Decimal:
        try:
            return to_number(text)
        except AmbiguousError:
            if not self.decimal:
                raise
            return to_number(text, self.decimal)

    def date(self, text: str) -> date:
        return to_date(text, self.day_first)
