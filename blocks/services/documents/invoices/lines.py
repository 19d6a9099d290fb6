"""An invoice's printed lines, kept only if they add up."""

import re
from contextlib import suppress
from decimal import Decimal

from blocks.services.documents.figures import Notation, amounts_in
from blocks.services.documents.invoices import amount_words, captions
from blocks.services.documents.invoices.amounts import Amount, kind_of
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.invoices.invoice import InvoiceLine
from blocks.services.documents.layout import Page
from blocks.services.documents.page_tables import Table, tables_on

SUMS = ("net", "gross", "total", "due", "tax")


def lines_on(
    pages: list[Page], notation: Notation, amounts: list[Amount], sums: list[Decimal]
) -> list[InvoiceLine] | None:
    """`sums` are the net and, for shops that print prices with tax, the total."""
    charges = [
        InvoiceLine(it.caption, None, None, it.value)
        for it in amounts
        if it.kind == "charge" and it.value
    ]
    tables = [it for it in tables_on(pages) if _description_column(it) is not None]
    for wanted in sums:
        for table in tables:
            for column in reversed(range(len(table.headings))):
                if amount_words.PAYMENTS.search(plain(table.names[column])):
                    continue  # What a hotel was paid adds up to the total too.
                lines = _lines(table, column, notation)
                for extra in ([], charges):
                    if lines and sum(line.amount for line in lines + extra) == wanted:
                        return lines + extra
    return None


def _column(table: Table, words: re.Pattern[str]) -> int | None:
    fitting = [at for at, name in enumerate(table.names) if words.search(plain(name))]
    # Of "Item" and "Description", the one with more to say.
    return max(fitting, key=lambda at: sum(_letters(row[at]) for row in table.rows), default=None)


def _letters(cell: str) -> int:
    """None in a price, or in the caption of a sum."""
    return 0 if kind_of(cell) in SUMS else sum(map(str.isalpha, cell))


def _description_column(table: Table) -> int | None:
    named = _column(table, captions.DESCRIPTION)
    if named is not None:
        return named
    if _column(table, captions.QUANTITY) is not None:
        return _column(table, re.compile(""))
    # A table of taxes or of sums adds up too.
    firsts = [table.names[0], *(row[0] for row in table.rows)]
    are_things = all(re.search(r"[^\W\d]{3}", it) and not kind_of(it) for it in firsts)
    has_prices = _column(table, captions.UNIT_PRICE) is not None
    return 0 if are_things and has_prices else None


def _lines(table: Table, amount_at: int, notation: Notation) -> list[InvoiceLine]:
    described, counted = _description_column(table), _column(table, captions.QUANTITY)
    prices = [at for at, name in enumerate(table.names) if captions.UNIT_PRICE.search(plain(name))]
    lines = []
    for row in table.rows:
        amount = _number(row[amount_at], notation)
        quantity = None if counted is None else _number(row[counted], notation)
        if amount is None or described in (None, amount_at):
            continue
        label = " ".join(cell for cell in row if not amounts_in(cell) or "%" in cell)
        if quantity is None and kind_of(label) == "paid":
            continue
        if quantity is None and kind_of(label) in SUMS and sum(map(bool, row)) <= 3:
            break
        price = None
        for candidate in (_number(row[at], notation) for at in prices if at != amount_at):
            if (
                candidate
                and quantity
                and abs(abs(candidate * quantity) - abs(amount)) < Decimal("0.02")
            ):
                price = candidate
        lines.append(InvoiceLine(row[described or 0], quantity, price, amount))
    return lines


def _number(cell: str, notation: Notation) -> Decimal | None:
    found = amounts_in(cell)
    with suppress(ValueError):
        return notation.amount(found[0][0]) if len(found) == 1 else None
    return None
