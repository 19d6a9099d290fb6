"""Compares what a control shows with what was meant, as values."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, time
from decimal import Decimal

from dateutil import parser

from blocks.errors import BlockError
from blocks.language.dates import CLOCK, to_date
from blocks.language.values import to_text

YES = (
    "true yes y 1 on x ✓ ✔ ☑ checked ticked ja j wahr oui o vrai si sí sì s sim verdadero vero "
    "verdadeiro waar tak prawda ano igen kyllä sant evet da да так 是 はい 예"
).split()
NO = (
    "false no n 0 off - – ✗ ✘ ☐ none unchecked unticked nein falsch non faux falso nee onwaar não "
    "nao nie fałsz ne nem ei nej nei falskt nu нет ні 否 不 いいえ 아니요"
).split()
AMOUNT = re.compile(
    r"([^\d\s.,+-]{0,3})\s?([+-]?)[^\d\s.,]{0,3}\s?(\d[\d.,'’ ]*|[.,]\d+)\s?(\D{0,4})"
)
DATE = re.compile(r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}|.*\b\d{4}\b.*")
ISO_DAY = re.compile(r"(19|20)\d\d-[01]\d-[0-3]\d\b")
SEPARATORS = " -()/._:"
SHORTEST_CODE = 4  # Characters. Without its mark, a shorter text like 1/2 is another value.


def is_yes(value: object) -> bool:
    """Whether a box should be ticked. Blank means no."""
    word = _plain(to_text(value)).casefold().removesuffix(".0")
    if word in YES or not word or word in NO:
        return word in YES
    raise BlockError(
        f'"{to_text(value)[:80]}" is neither yes nor no, so the box was left alone.',
        hint="Give yes, no or nothing, or a condition such as {{ current_item.Status == 'Paid' }}.",
        retryable=False,
    )


def is_same_answer(one: str, other: str) -> bool:
    """Whether both say yes, or both say no. A digit may be a number, and is taken for neither."""
    words = {_plain(one).casefold(), _plain(other).casefold()}
    return all(map(str.isalpha, words)) and (words <= set(YES) or words <= set(NO) - {"none"})


def is_same(wanted: str, shown: str) -> bool:
    """`1,234.50` is `1234.5`, and a mask may add to a text, but nothing may go missing."""
    wanted, shown = _plain(wanted), _plain(shown)
    if wanted.casefold() == shown.casefold():
        return True
    if not wanted:  # An empty mask shows its pattern, and an empty amount may show a zero.
        return not any(char.isalnum() for char in shown) or _amounts(shown) == {0}
    if _is_same_date(wanted, shown) or _is_same_time(wanted, shown):
        return True
    meant, seen = _amounts(wanted), _amounts(shown)
    has_leading_zero = bool(re.match(r"0\d", wanted))
    if meant and seen and not has_leading_zero:
        return bool(meant & seen) and not _differ_in_currency(wanted, shown)
    if meant and not wanted.isdecimal() and not has_leading_zero:
        return False
    return _is_masked(wanted, shown)


def _differ_in_currency(wanted: str, shown: str) -> bool:
    for pattern in (r"[A-Z]{3}", r"[$€£¥]"):
        one, other = re.findall(pattern, wanted), re.findall(pattern, shown)
        if one and other and one != other:
            return True
    return False


def _plain(text: str) -> str:
    visible = "".join(char for char in text if unicodedata.category(char) != "Cf")
    return " ".join(unicodedata.normalize("NFKC", visible).replace("\u2212", "-").split())


def _amounts(text: str) -> set[Decimal]:
    """Each number that the text can mean: `1.250` is two."""
    if not (found := AMOUNT.fullmatch(text)):
        return set()
    before, sign, digits, after = found.groups()
    if any(
        part.isalpha() and not (len(part) == 3 or part in ("kr", "zł")) for part in (before, after)
    ):
        return set()  # Letters that are no currency are part of a code.
    is_negative = sign == "-" or "-" in after or (before[:1], after[-1:]) == ("(", ")")
    readings = set()
    for point in ".,":
        whole, _, fraction = digits.strip().partition(point)
        is_grouped = re.fullmatch(r"\d*|[1-9]\d{0,2}([.,'’ ]\d{2,3})*[.,'’ ]\d{3}", whole)
        if is_grouped and re.fullmatch(r"\d*", fraction):
            number = Decimal(f"0{re.sub(r'[^0-9]', '', whole)}.{fraction}0")
            readings.add(-number if is_negative else number)
    return readings


def _is_same_date(wanted: str, shown: str) -> bool:
    if not (DATE.fullmatch(wanted) and DATE.fullmatch(shown)):
        return False
    if re.findall(r"[1-9]\d*|[^\W\d]+", wanted) == re.findall(r"[1-9]\d*|[^\W\d]+", shown):
        return not (_amounts(wanted) or _amounts(shown))
    meant = _dates(wanted)
    return len(meant) == 1 and meant <= _dates(shown)


def time_alone(text: str) -> time | None:
    with suppress(ValueError):
        return parser.parse(text).time() if CLOCK.fullmatch(text.strip()) else None
    return None


def _is_same_time(wanted: str, shown: str) -> bool:
    meant = time_alone(wanted)
    return meant is not None and meant == time_alone(shown)


def _dates(text: str) -> set[date]:
    found = set()
    for day_first in (True, False):
        with suppress(ValueError, OverflowError):
            if len(text) < 30 and ":" not in text and not _amounts(text):
                found.add(to_date(text, day_first=day_first))
    return found


def _is_masked(wanted: str, shown: str) -> bool:
    """A mask arranges the letters and digits of a code, and may put a country's prefix first."""
    if not re.search(r"\d", wanted) or "@" in wanted:
        return False
    meant, seen = (
        "".join(c for c in it.casefold() if c not in SEPARATORS) for it in (wanted, shown)
    )
    if ISO_DAY.match(wanted):  # A mask for another order makes 20/27/0304 of 2027-03-04.
        return meant == seen and bool(re.match(r"\d{4}", shown))
    has_prefix = len(meant) >= 7 and re.fullmatch(rf"\+\d{{0,3}}{re.escape(meant)}", seen)
    has_lost_mark = len(meant) < SHORTEST_CODE and shown.isalnum()
    is_arranged = meant == seen and not (has_lost_mark or _is_regrouped(wanted, shown))
    return is_arranged or bool(has_prefix)


def _is_regrouped(wanted: str, shown: str) -> bool:
    """`1:30` is not `13:0`, nor `10.0.0.1` `100.0.1`."""
    marks = [mark for mark in ".:" if mark in wanted and mark in shown]
    return bool(marks) and re.findall(r"\d+", wanted) != re.findall(r"\d+", shown)
