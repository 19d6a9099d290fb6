"""An invoice's number, dates and currency, from its printed pages."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date

from blocks.language.dates import NUMERIC, to_date
from blocks.language.numbers import CODES
from blocks.services.documents.figures import Notation, dates_in
from blocks.services.documents.invoices import captions
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.layout import Box, Line, Page, cell_under

Take = Callable[[str], str | None]
"""The value that a text starts with, if it starts with one."""

SURE_OCR = 85
LEAD_IN = re.compile(r"(?:[\s:.#=–-]|n\s?°|n[or]\b)*")
SECOND_CAPTION = re.compile(r" ?/ ?[a-z][^\d:#]*?(?=:|#|$| \S*\d)| ?\([a-z][^\d)]*\)")
WEEKDAY = re.compile(
    r"((\w+(day|tag|woch|di|manche|dag|menica)|mon|tue|wed|thu|fri|sat|sun|den|le|il|am|on)\.?,? )*"
)
PART = r"[^\W_](?:[\w./-]*[^\W_])?"
AMOUNT_OR_RATE = re.compile(r"\d+[.,]\d\d")
US_ADDRESS = re.compile(r"\b[A-Z]{2},? \d{5}(?:-\d{4})?\b(?! [A-Z][a-zü])|\bUSA\b|United States")
DAY_FIRST_CURRENCIES = {"GBP", "EUR", "AUD", "NZD", "INR", "CHF"}
USUAL_TERMS = {7, 10, 14, 15, 20, 21, 45, 60, 90}
SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "US$": "USD", "A$": "AUD", "CA$": "CAD", "Rs": "INR"}


def identifier(text: str) -> str | None:
    """`INV-7`, `2026 / 045` or `FA 2026 001`, but no date, amount or street."""
    days = dates_in(text)
    if days and days[0].start() == 0 and not re.match(r"[-/.]\w", text[days[0].end() :]):
        return None
    text = text[: days[0].start()] if days and text[: days[0].start()].endswith(" ") else text
    found = re.match(
        rf"(?:[A-Z]{{1,5}} (?=\d))?{PART}(?:(?: ?[/-] ?| )(?=[A-Z/-]*\d){PART})*", text
    )
    if not found or not re.search(r"\d", found[0].split(" ")[-1]):
        return None
    rest = text[found.end() :]
    is_amount = AMOUNT_OR_RATE.fullmatch(found[0]) or re.match(r",\d| ?[%€]", rest)
    is_street = (
        found[0].isdecimal() and re.match(r",? [A-Z][a-z]+( [A-Z]|$)", rest) and ":" not in rest
    )
    return None if is_amount or is_street else found[0]


def date_text(text: str) -> str | None:
    days = dates_in(text)
    return days[0][0] if days and WEEKDAY.fullmatch(plain(text[: days[0].start()])) else None


def printed(pages: list[Page], tiers: list[re.Pattern[str]], take: Take) -> dict[str, bool]:
    """The values under the surest kind of caption that has any, and whether each is legible."""
    for caption in tiers:
        found: dict[str, bool] = {}
        for page in pages:
            for value, cell in _after(page, caption, take):
                found[value] = found.get(value, False) or _is_legible(value, cell)
        if found:
            return found
    return {}


def _is_legible(value: str, cell: Box) -> bool:
    parts = [word for word in cell.words if word.text in value or value in word.text] or [cell]
    return all(word.confidence >= SURE_OCR for word in parts)


def _after(page: Page, caption: re.Pattern[str], take: Take) -> Iterator[tuple[str, Box]]:
    for at, line in enumerate(page):
        if caption is captions.BARE_NUMBER and not _has_title(page[max(at - 2, 0) : at + 1]):
            continue
        for cell in line:
            text = plain(cell.text)
            if caption in captions.DUE_DATE and captions.EARLY_PAYMENT.search(text):
                continue
            for hit in caption.finditer(text):
                if _is_about_another(text[: hit.start()]):
                    continue
                if caption is captions.TITLE and not captions.BEFORE_A_TITLE.fullmatch(
                    text[: hit.start()]
                ):
                    continue
                end = SECOND_CAPTION.match(text, hit.end())
                if not (rest := _without_lead_in(cell.text[(end or hit).end() :])):
                    yield from _near(page, at, cell, take, is_title=caption is captions.TITLE)
                elif value := take(rest):
                    yield value, cell


def _is_about_another(before: str) -> bool:
    """By the two words before the caption, or before an invoice that its sentence names."""
    ends = [len(before), *(it.start() for it in captions.TITLE.finditer(before))]
    leads = (" ".join(before[:end].split()[-2:]) for end in ends)
    return any(map(captions.ANOTHER_DOCUMENT.search, leads))


def _has_title(lines: Page) -> bool:
    return any(captions.TITLE.search(plain(cell.text)) for line in lines for cell in line)


def heads_items(line: Line) -> bool:
    return len(line) > 2 and any(
        captions.DESCRIPTION.match(plain(it.text)) and not re.search(r"\d", it.text) for it in line
    )


def _near(page: Page, at: int, cell: Box, take: Take, is_title: bool) -> Iterator[tuple[str, Box]]:
    """The value beside a caption, else the one under it."""
    near = [it for it in page[at] if it.left > cell.left and _without_lead_in(it.text)][:1]
    if not heads_items(page[at]) and (under := cell_under(page, at, cell)):
        lower = next(index for index, line in enumerate(page) if under in line)
        second = cell_under(page, lower, under, reach=2.2)
        if not (second and len(page[at]) > 2 and take(second.text) == second.text):
            near.append(under)  # Else it heads a column of them.
    for other in near:
        rest = _without_lead_in(other.text)
        # Near a large title may stand anything, such as a telephone number.
        is_marked = rest != other.text or re.fullmatch(r"\S*[A-Z]\S*", rest)
        is_caption = other in page[at] and cell.height < 1.15 * other.height and " " not in rest
        is_subtitle = 0 < other.middle - cell.middle < 1.3 * cell.height and re.fullmatch(
            r"\d{1,7}", rest
        )
        if (value := take(rest)) and (not is_title or is_marked or is_caption or is_subtitle):
            yield value, other
            return


def _without_lead_in(text: str) -> str:
    lead_in = LEAD_IN.match(plain(text))
    return text[lead_in.end() if lead_in else 0 :]


def only(found: dict[str, bool]) -> str | None:
    return next(iter(found)) if list(found.values()) == [True] else None


def issue_dates(pages: list[Page], number: str | None, is_credit_note: bool) -> dict[str, bool]:
    """A date as in "Invoice of 3 May" may be another invoice's, unless it has this one's number."""
    found = printed(pages, captions.DATE[:1], date_text)
    if found and is_credit_note:  # Its "Invoice date" may be the credited invoice's.
        found |= printed(pages, captions.DATE[1:2], date_text)
    if number:
        own = r"\s*".join(map(re.escape, plain(number).split()))
        found |= printed(pages, [captions.words(captions.NAMED + own + captions.DATED)], date_text)
    if found:
        return found
    any_number = "" if number else r"(?:\S*\d\S*)?"
    title = captions.words(f"^(?:{captions.YOUR} )?{captions.NAMED}{any_number}{captions.DATED}")
    in_title = printed(pages, [title], lambda text: text if date_text(text) == text else None)
    return in_title | (printed(pages, captions.DATE[1:], date_text) or lone_date(pages))


def lone_date(pages: list[Page]) -> dict[str, bool]:
    """The date at the head of a letter, which has no caption."""
    found = {}
    for at, line in enumerate(pages[0][:20] if pages else []):
        cell = line[-1]
        above = [it for row in pages[0][max(at - 1, 0) : at] for it in row if it.overlap(cell) > 0]
        near = [*line[-2:-1], *(it for it in above if cell.middle - it.middle < 1.6 * cell.height)]
        has_caption = any(not re.search(r"\d", it.text) for it in near)
        if date_text(cell.text) == cell.text and not has_caption:
            found[cell.text] = cell.confidence >= SURE_OCR
    return found


def day_first(text: str, currency: str | None, issued: list[str], due: list[str]) -> bool | None:
    """Whether the day comes first, by the page's clear dates, its terms, language and country."""
    if (clear := Notation([text]).day_first) is not None:
        return clear
    numeric = next(filter(None, map(NUMERIC.match, issued + due)), None)
    if (numeric and numeric[2] == ".") or captions.LANGUAGES_WITH_DAY_FIRST.search(plain(text)):
        return True
    if issued and due:
        with suppress(ValueError):
            terms = {
                way: (to_date(due[0], way) - to_date(issued[0], way)).days for way in (True, False)
            }
            possible = [way for way, days in terms.items() if 0 <= days <= 95]
            if len(possible) == 1 and terms[possible[0]] in USUAL_TERMS | {30}:
                return possible[0]
    is_american = bool(US_ADDRESS.search(text))
    if currency in DAY_FIRST_CURRENCIES and not is_american:
        return True
    if currency == "USD" and is_american and not re.search(r"\b(VAT|GST|Ltd|Limited)\b", text):
        return False
    return None


def one_date(found: dict[str, bool], is_day_first: bool | None) -> date | None:
    try:
        days = {to_date(text, is_day_first) for text in found}
    except ValueError:
        return None
    is_sure = len(days) == 1 and any(found.values())
    return days.pop() if is_sure and 1990 < min(days).year < 2100 else None


def currency_in(text: str, beside_total: str) -> str | None:
    """The one beside the total, else the only one on the page."""
    for place in (beside_total, text):
        codes = set(re.findall(rf"(?<![A-Za-z])(?:{'|'.join(CODES)})(?![A-Za-z])", place))
        for sign, code in SIGNS.items():
            if re.search(
                rf"(?<![A-Za-z]){re.escape(sign)}(?![A-Za-z])" if sign[0].isalpha() else sign, place
            ):
                codes.add(code)
        codes |= {"EUR"} if re.search(r"\b[Ee]uros?\b(?!-)", place) else set()
        if "$" in beside_total:
            codes &= {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"}
        if codes:
            return codes.pop() if len(codes) == 1 else None
    is_american = US_ADDRESS.search(text) and not re.search(r"\b(GST|HST|ABN|Canada)\b", text)
    return "USD" if "$" in text and is_american else None
