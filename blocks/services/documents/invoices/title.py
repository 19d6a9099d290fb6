"""What kind of document a page calls itself, as against the documents that it mentions."""

import re
from dataclasses import replace
from statistics import median

from blocks.services.documents.invoices import captions
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.layout import Box, Line, Page, cell_under

LARGE = 1.2  # Times the height of other text.
TITLE_LINES = 25
MONEY = re.compile(r"\d[.,]\d\d\b(?![.,])")
SPACED_OUT = re.compile(r"\b(?:[A-Za-z] ){4,}[A-Za-z](?![\w°.])")
AFTER_A_TITLE = re.compile(rf"\W*($|{captions.NO}(?![a-z])|\S*\d|zur?\b)")


def with_letters_closed_up(page: Page) -> Page:
    """`I N V O I C E` becomes `INVOICE`."""

    def closed_up(text: str) -> str:
        return SPACED_OUT.sub(lambda word: word[0].replace(" ", ""), text)

    return [[replace(cell, text=closed_up(cell.text)) for cell in line] for line in page]


def is_credit_note(page: Page, text: str) -> bool | None:
    """None where the page can be read both ways."""
    if captions.SELF_BILLED.search(plain(text)):
        return False
    cells = [cell for line in page[:TITLE_LINES] for cell in line]
    if any(captions.BOTH_TITLES.match(plain(cell.text)) for cell in cells):
        return None
    mentions = _titles(page, captions.CREDIT_NOTE)
    credits = [it for it in mentions if not _is_in_passing(page, it[0])]
    invoices = [it for it in _titles(page, captions.INVOICE_TITLE) if it not in mentions]
    if mentions and not credits and not invoices:
        return False if any(captions.DEBIT.match(plain(cell.text)) for cell in cells) else None
    is_credit = _outranks(credits, invoices)
    stands_out = any(is_large(page, cell) for cell, _ in credits)
    for cell, is_numbered in invoices if is_credit else []:
        is_caption = captions.INVOICE_NUMBER.match(plain(cell.text)) or ":" in cell.text
        is_beside_number = is_numbered and not re.search(r"\d", cell.text)
        is_reference = is_caption or is_beside_number
        if not is_reference and (is_large(page, cell) or not stands_out):
            return None
    return is_credit


def is_large(page: Page, cell: Box, times: float = LARGE) -> bool:
    return cell.height > times * median(it.height for line in page for it in line)


def heads_items(line: Line) -> bool:
    return len(line) > 2 and any(
        captions.DESCRIPTION.match(text) and not re.search(r"\d| from| period| address", text)
        for text in (plain(it.text) for it in line)
    )


def _is_in_passing(page: Page, cell: Box) -> bool:
    """It heads a column of amounts, is one of the items, or is a part of a sentence."""
    at, line = next((at, line) for at, line in enumerate(page) if cell in line)
    peers = [it for it in line if cell.height < LARGE * it.height]
    if any(captions.DEBIT.match(plain(it.text)) for it in peers):
        return True
    if is_large(page, cell):
        return False
    under = cell_under(page, at, cell)
    is_over_amount = len(peers) > 2 and under and MONEY.search(under.text)
    is_heading = not re.search(r"\d", cell.text) and (heads_items(peers) or is_over_amount)
    items = next((page[top : at + 1] for top in range(at) if heads_items(page[top])), [])
    is_item = any(MONEY.search(it.text) for row in items for it in row)
    is_counted = any(it.text.isdecimal() and len(it.text) < 3 for it in peers)
    is_item |= is_counted and bool(MONEY.search(line[-1].text))
    return bool(is_heading or is_item or captions.SENTENCE.search(plain(cell.text)))


def is_no_invoice(page: Page) -> bool:
    """A reminder or a quotation has a number, a date and a total too."""
    may_remind = _is_titled(page, captions.REMINDER) is not False
    return may_remind or _is_titled(page, captions.NO_INVOICE) is True


def _is_titled(page: Page, title: re.Pattern[str]) -> bool | None:
    named = _titles(page, title)
    invoices = [it for it in _titles(page, captions.INVOICE_TITLE) if it not in named]
    return _outranks(named, invoices)


def _outranks(named: list[tuple[Box, bool]], invoices: list[tuple[Box, bool]]) -> bool | None:
    """Whether one of `named` heads the page, and not "Invoice". The larger wins, else the first."""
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
