"""Dates whose month is a word, in the languages of Europe, and dates in East Asian signs."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import cache
from unicodedata import combining, normalize

LANGUAGES = "en de de_AT fr nl es it pt ca da nb sv fi pl cs sk hr sl hu ro tr el ru uk bg id"
DAY = r"(?P<day>\d{1,2})(?:\.?[º°]|\.|er|st|nd|rd|th|ste|e)?"
MONTH = r"(?P<month>[^\W\d_]{3,12})\.?"
YEAR = r"(?P<year>\d{4}|\d\d(?![.,:]\d))"
FORMS = [
    re.compile(rf"(?<!\w){form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"{DAY}[ /-]?(?:de |d['’]|of )?{MONTH}[ ,/-]{{0,2}}(?:del? )?{YEAR}",
        rf"{MONTH}[ /-]{DAY}[ ,/-]{{1,3}}(?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}})\.?[ -]{MONTH}[ -]{DAY}",
        r"(?P<year>\d{4}) ?[年년] ?(?P<month>\d{1,2}) ?[月월] ?(?P<day>\d{1,2}) ?[日일]",
    )
]


def without_accents(text: str) -> str:
    return "".join(sign for sign in normalize("NFKD", text.casefold()) if not combining(sign))


@cache
def _months() -> dict[str, int]:
    from babel import Locale

    meanings: dict[str, set[int]] = {"mrz": {3}, "maerz": {3}, "fev": {2}, "setiembre": {9}}
    for language in LANGUAGES.split():
        for widths in Locale.parse(language).months.values():
            for number, name in (*widths["wide"].items(), *widths["abbreviated"].items()):
                word = without_accents(re.sub(r"^(de |d’)|\.$", "", name))
                meanings.setdefault(word, set()).add(number)
    # "Listopad" is November in Poland and October in Croatia, so it is left out.
    return {word: min(numbers) for word, numbers in meanings.items() if len(numbers) == 1}


def worded_dates(text: str) -> Iterator[tuple[re.Match[str], date]]:
    for form in FORMS:
        for found in form.finditer(text):
            word, year = found["month"], int(found["year"])
            month = int(word) if word.isdecimal() else _months().get(without_accents(word), 0)
            with suppress(ValueError):
                yield found, date(year + 2000 if year < 100 else year, month, int(found["day"]))
