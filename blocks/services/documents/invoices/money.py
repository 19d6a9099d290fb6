"""How an invoice writes its amounts: their decimal mark and their sign."""

import re
from dataclasses import replace

from babel.numbers import get_currency_precision

from blocks.language.numbers import CODES, CURRENCY
from blocks.services.documents.figures import Notation, amounts_in
from blocks.services.documents.layout import Line, Page

WITH_THREE_DECIMALS = [code for code in CODES if get_currency_precision(code) == 3]
THREE_DECIMALS = re.compile(
    rf"(?<![A-Za-z])(?:{'|'.join(WITH_THREE_DECIMALS)}|KD|BD|JD|DT|(?i:dinars?))(?![A-Za-z])"
)
NAMED_CURRENCY = re.compile(rf"(?<![A-Za-z])(?!%){CURRENCY}(?![A-Za-z])")
CREDIT_AFTER = re.compile(r" ?\(?(?:CR|Cr|cr|(?i:in credit|credit$))\b\.?\)?(?! ?[\w-])")
CREDIT_BEFORE = re.compile(r"\bCR $")


def notation_of(text: str) -> Notation:
    """Where no amount has cents, only the currency tells 1.200 from 1200."""
    notation = Notation([text])
    if notation.decimal:
        return notation
    marks = set(re.findall(r"\d([.,])\d{3}\b(?![.,]\d)", text))
    if THREE_DECIMALS.search(text):
        notation.decimal = "." if marks == {"."} else None
    elif NAMED_CURRENCY.search(text):
        notation.decimal = "," if "." in marks else "."
    return notation


def with_credits_negative(page: Page) -> Page:
    """`£5.00 CR` becomes `-£5.00`."""
    return [[replace(it, text=_signed(it.text)) for it in _marks_joined(line)] for line in page]


def _marks_joined(line: Line) -> Line:
    cells: Line = []
    for cell in line:
        if cells and cell.text.rstrip(".").upper() == "CR" and amounts_in(cells[-1].text):
            cells[-1] = replace(cells[-1], text=f"{cells[-1].text} CR")
        else:
            cells.append(cell)
    return cells


def _signed(text: str) -> str:
    text = re.sub(r"(?<=\d)(?=(?:CR|Cr|cr)\b)", " ", text)
    for amount in reversed(amounts_in(text)):
        before, after = text[: amount.start()], text[amount.end() :]
        if mark := CREDIT_AFTER.match(after):
            after = after[mark.end() :]
        elif mark := CREDIT_BEFORE.search(before):
            before = before[: mark.start()]
        if mark:
            sign = "" if re.search(r"[-(]", amount[0]) else "-"
            text = f"{before}{sign}{amount[0]}{after}"
    return text
