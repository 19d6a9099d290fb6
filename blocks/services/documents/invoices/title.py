"""What kind of document a page calls itself, as against the documents that it mentions."""

import re
from dataclasses import replace

from blocks.services.documents.invoices import captions
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.layout import Box, Page

LARGE = 1.2  # Times the height of other text.
TITLE_LINES = 25
MONEY = re.compile(r"\d[.,]\d\d\b(?![.,])")
SPACED_OUT = re.compile(r"\b(?:[A-Za-z] ){4,}[A-Za-z](?![\w°.])")
AFTER_A_TITLE = re.compile(rf"\W*($|{captions.NO}|\S*\d|zur?\b)")


def with_letters_closed_up(page: Page) -> Page:
    """`I N V O I C E` becomes `INVOICE`."""

    def closed_up(text: str) -> str:
        return SPACED_OUT.sub(lambda word: word[0].replace(" ", ""), text)

    return [[replace(cell, text=closed_up(cell.text)) for cell in line] for line in page]


def is_credit_note(page: Page, text: str) -> bool | None:
    """None where the page can be read both ways."""
    if captions.SELF_BILLED.search(plain(text)):
        return False
    return _is_titled(page, captions.CREDIT_NOTE)


def is_no_invoice(page: Page) -> bool:
    """A reminder or a quotation has a number, a date and a total too."""
    may_remind = _is_titled(page, captions.REMINDER) is not False
    return may_remind or _is_titled(page, captions.NO_INVOICE) is True


def _is_titled(page: Page, title: re.Pattern[str]) -> bool | None:
    """Whether `title` heads the page, and not "Invoice". The larger wins, or else the first."""
    named = _titles(page, title)
    invoices = [it for it in _titles(page, captions.INVOICE_TITLE) if it not in named]
    if not named or not invoices:
        return bool(named)
    height, invoice_height = (max(cell.height for cell, _ in it) for it in (named, invoices))
    if height > LARGE * invoice_height:
        return True
    is_smaller = invoice_height > LARGE * height
    if not is_smaller and named[0][0].middle < invoices[0][0].middle:
        return True
    has_invoice_title = is_smaller or not invoices[0][1]
    are_references = all(is_numbered for _, is_numbered in named)
    has_own_number = any(is_numbered for _, is_numbered in invoices)
    return False if has_invoice_title and are_references and has_own_number else None


def _titles(page: Page, title: re.Pattern[str]) -> list[tuple[Box, bool]]:
    """Each cell that may be this title, and whether a number goes with it."""
    found = []
    for line in page[:TITLE_LINES]:
        for column, cell in enumerate(line):
            text = plain(cell.text)
            if not (hit := title.match(text)) or not AFTER_A_TITLE.match(text[hit.end() :]):
                continue
            beside = [it for it in line[column + 1 :] if cell.height < LARGE * it.height]
            is_booked = any(MONEY.search(it.text) for it in (cell, *beside[:1]))
            if not is_booked:
                found.append((cell, any(re.search(r"\d", it.text) for it in (cell, *beside[:1]))))
    return found
