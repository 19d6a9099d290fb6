"""An invoice's number, dates and currency, from its printed pages."""

import re
from contextlib import suppress
from datetime import date

from blocks.language.dates import NUMERIC, to_date
from blocks.language.numbers import CODES, SYMBOLS
from blocks.services.documents.figures import Notation, dates_in
from blocks.services.documents.invoices import captions
from blocks.services.documents.invoices.captioned import SURE_OCR, Found, joined, only, printed
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.invoices.title import LARGE, MONEY
from blocks.services.documents.layout import Box, Page, text_of

WEEKDAY = re.compile(
    r"((\w+(day|tag|woch|di|manche|dag|menica)|mon|tue|wed|thu|fri|sat|sun|den|le|il|am|on)\.?,? )*"
)
PART = r"[^\W_](?:[\w./-]*[^\W_])?"
IDENTIFIER = re.compile(
    rf"(?:[A-Z]{{1,5}} (?=\d))?{PART}(?:(?: ?[/-] ?| )(?=[A-Z/-]*\d)(?!\d of \d){PART})*"
    r"(?: ?/ ?[A-Z](?=$|[ ,]))?"  # A series.
)
AFTER_A_LONE_DATE = re.compile(r"(,? (- )?\d\d?[:h]\d\d\b.*)?")
YEAR = re.compile(r"20\d\d")
PERIOD = re.compile(r"20\d\d|(0[1-9]|1[0-2]) ?[/.-] ?20\d\d|20\d\d[/-](0[1-9]|1[0-2])")
AMOUNT_OR_RATE = re.compile(r"\d+[.,]\d\d")
US_ADDRESS = re.compile(r"\b[A-Z]{2},? \d{5}(?:-\d{4})?\b(?! [A-Z][a-zü])|\bUSA\b|United States")
UK_POSTCODE = re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b")
DAY_FIRST_CURRENCIES = {"GBP", "EUR", "AUD", "NZD", "INR", "CHF"}
LONGEST_TERM = 180  # Days.
USUAL_TERMS = {7, 10, 14, 15, 20, 21, 45, 60, 90}
NAMES = {
    r"\beuros?\b(?!-)": "EUR",
    r"\b(U\.?S\.?|United States)[ -]dollars?\b": "USD",
    r"\bCanadian dollars?\b|\bdollars canadiens\b": "CAD",
    r"\bAustralian dollars?\b": "AUD",
    r"\bNew Zealand dollars?\b": "NZD",
    r"\bpounds? sterling\b|\bBritish pounds?\b": "GBP",
    r"\bSwiss francs?\b|\bSchweizer Franken\b|\bfrancs suisses\b": "CHF",
}


def identifier(text: str) -> str | None:
    """`INV-7`, `2026 / 045`, `17 / B` or `FA 2026 001`, but no date, amount or street."""
    days = dates_in(text)
    if days and days[0].start() == 0 and not re.match(r"[-/.]\w", text[days[0].end() :]):
        return None
    text = text[: days[0].start()] if days and text[: days[0].start()].endswith(" ") else text
    found = IDENTIFIER.match(text)
    if not found or not re.search(r"\d", found[0]):
        return None
    rest = text[found.end() :]
    is_amount = AMOUNT_OR_RATE.fullmatch(found[0]) or re.match(r",\d| ?[%€]", rest)
    is_street = (
        found[0].isdecimal() and re.match(r",? [A-Z][a-z]+( [A-Z]|$)", rest) and ":" not in rest
    )
    is_words = re.match(r"[^\d ]*[a-z][^\d ]* ", found[0])  # As in "Invoice March 2026".
    is_version = re.fullmatch(r"[A-Z]+ \d\.\d", found[0])  # Of the format that it is in.
    return None if is_amount or is_street or is_words or is_version else found[0]


def date_text(text: str) -> str | None:
    days = dates_in(re.sub(r"(?<=\d)T(?=\d\d:)", " ", text))
    return days[0][0] if days and WEEKDAY.fullmatch(plain(text[: days[0].start()])) else None


def numbers(pages: list[Page], is_credit_note: bool) -> Found:
    """A caption and a title must agree. A number that also has another meaning is not sure."""
    credits = printed(pages, captions.CREDIT_NOTE_NUMBER, identifier)
    if is_credit_note:  # Any "Invoice no." on it may be the credited invoice's.
        return credits or printed(pages, captions.LESSER_NUMBERS, identifier)
    titled = printed(pages, [captions.TITLE], identifier)
    titled = {value: is_sure for value, is_sure in titled.items() if not YEAR.fullmatch(value)}
    if captioned := printed(pages, [captions.INVOICE_NUMBER], identifier):
        return joined(captioned, {it: titled[it] for it in titled.keys() - credits.keys()})
    found = titled or printed(pages, captions.LESSER_NUMBERS, identifier)
    others = printed(pages, [captions.OTHER_NUMBER], identifier)
    return {
        value: is_sure and value not in others and not PERIOD.fullmatch(value)
        for value, is_sure in found.items()
    }


def lacks_series(pages: list[Page], number: str) -> bool:
    """With "Serie: A", 17 is a part of the number, and the page does not say how they join."""

    def series(text: str) -> str | None:
        found = re.match(r"[A-Z\d]{1,6}(?!\w)", text)
        return found[0] if found else None

    found = printed(pages[:1], [captions.SERIES], series)
    return any(number.isdecimal() or it not in number for it in found)


def issue_dates(pages: list[Page], number: str | None, is_credit_note: bool) -> Found:
    """A date as in "Invoice of 3 May" may be another invoice's, unless it has this one's number."""
    found = printed(pages, [captions.INVOICE_DATE], date_text)
    bare = printed(pages, [captions.BARE_DATE], date_text)
    if found and is_credit_note:  # Its "Invoice date" may be the credited invoice's.
        found = joined(found, bare)
    if number:
        own = r"\s*".join(map(re.escape, plain(number).split()))
        dated = captions.words(f"(?:{captions.NAMED}|^{captions.NO} ){own}{captions.DATED}")
        found = joined(found, printed(pages, [dated], date_text))
    if found:
        return found
    any_number = "" if number else r"(?:\S*\d\S*)?"
    title = captions.words(f"^(?:{captions.YOUR} )?{captions.NAMED}{any_number}{captions.DATED}")
    in_title = printed(pages, [title], lambda text: text if date_text(text) == text else None)
    if number and len(bare) > 1:  # The others are of an order or a delivery.
        beside = [[it for it in page if number in text_of([it])] for page in pages]
        own_line = printed(beside, [captions.BARE_DATE], date_text)
        bare = joined(own_line, {it: True for it in bare if bare[it]}) if only(own_line) else bare
    # None of these is surer than another.
    lesser = (printed(pages, [it], date_text) for it in captions.LESSER_DATES)
    return joined(in_title, bare, *lesser) or lone_date(pages) or _day_made(pages)


def _day_made(pages: list[Page]) -> Found:
    """A copy may be printed later, so the day of printing must be one that the page has anyway."""
    text = "\n".join(map(text_of, pages))
    days = printed(pages, [captions.PRINTED_ON], date_text)
    repeated = {day: is_sure and text.count(day) > 1 for day, is_sure in days.items()}
    return printed(pages, [captions.MADE_ON], date_text) or repeated


def lone_date(pages: list[Page]) -> Found:
    """The date at the head of a letter or by a title, which has no caption."""
    found = {}
    page = pages[0][:20] if pages else []
    for at, line in enumerate(page):
        for column, cell in enumerate(line):
            day = date_text(cell.text)
            if not day or not AFTER_A_LONE_DATE.fullmatch(cell.text.removeprefix(day)):
                continue
            above = [it for row in page[max(at - 2, 0) : at] for it in row if it.overlap(cell) > 0]
            over = [it for it in above[-1:] if cell.middle - it.middle < 2.6 * cell.height]
            near = [*line[:column][-1:], *over]
            is_by_title = any(captions.ANY_TITLE.search(plain(it.text)) for it in near)
            has_caption = any(_may_be_caption(it, cell) for it in near)
            is_placed = is_by_title or (cell is line[-1] and cell.text == day)
            is_booked = any(MONEY.search(it.text) for it in line[column + 1 :])
            if is_placed and not has_caption and not is_booked:
                found[day] = cell.confidence >= SURE_OCR
    return found


def _may_be_caption(neighbour: Box, cell: Box) -> bool:
    is_title = captions.OWN_TITLE.fullmatch(plain(neighbour.text))
    is_letterhead = neighbour.height > LARGE * cell.height and neighbour.overlap(cell) < 0
    return not (is_title or is_letterhead or re.search(r"\d", neighbour.text))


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
    is_british = currency is None and "$" not in text and UK_POSTCODE.search(text)
    if (currency in DAY_FIRST_CURRENCIES or is_british) and not is_american:
        return True
    is_foreign = re.search(r"\b(VAT|GST|Ltd|Limited)\b", text)
    if currency in ("USD", None) and is_american and not is_foreign:
        return False
    return None


def issued_and_due(
    issued: Found, due: Found, is_day_first: bool | None
) -> tuple[str | None, str | None]:
    first, last = _one_date(issued, is_day_first), _one_date(due, is_day_first)
    if first and last and last < first:
        return None, None
    if first and last and (last - first).days > LONGEST_TERM:
        last = None  # It is when a contract or a domain runs out.
    return first.isoformat() if first else None, last.isoformat() if last else None


def _one_date(found: Found, is_day_first: bool | None) -> date | None:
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
        for sign, code in SYMBOLS.items():
            as_word = rf"(?<![A-Za-z]){re.escape(sign)}(?!-?[A-Za-z])"
            if re.search(as_word if sign[0].isalpha() else re.escape(sign), place):
                codes.add(code)
        codes |= {code for name, code in NAMES.items() if re.search(name, place, re.IGNORECASE)}
        if "$" in beside_total:
            codes &= {"USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN"}
        if codes:
            return codes.pop() if len(codes) == 1 else None
    is_american = US_ADDRESS.search(text) and not re.search(r"\b(GST|HST|ABN|Canada)\b", text)
    return "USD" if "$" in text and is_american else None
