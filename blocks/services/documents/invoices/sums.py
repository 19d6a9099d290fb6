"""Whether an invoice's lines add up to an amount, whatever words stand beside it."""

from dataclasses import replace
from decimal import Decimal
from itertools import groupby

from blocks.services.documents.invoices import captions
from blocks.services.documents.invoices.amounts import Amount, values_of
from blocks.services.documents.invoices.captions import plain

SUBTOTALS = ("net", "total", "gross")
NO_CHARGES = ("previous", "paid", "due", "other")
TABLE_GAP = 2  # Lines.
MOST_PLACES = 6


def line_ends(amounts: list[Amount]) -> list[Amount]:
    """Each line's last amount. In "City tax  2.00  6.00" it is a charge like the first."""
    ends = []
    for _, amounts_of_line in groupby(amounts, lambda it: it.line):
        row = list(amounts_of_line)
        is_charge = row[0].kind == "charge" and not row[-1].caption
        ends.append(replace(row[-1], kind="charge") if is_charge else row[-1])
    return ends


def adds_up(amounts: list[Amount], total: Decimal) -> bool:
    ends = line_ends(amounts)
    places = [at for at, it in enumerate(ends) if abs(it.value) == total][:MOST_PLACES]
    is_one_payment = [abs(it.value) for it in amounts if _may_be_payment(it)] == [total]
    return _is_last_row(amounts, total) or any(
        _ends_in_charges(ends[:at], total)
        for at in places
        if is_one_payment or not _may_be_payment(ends[at])
    )


def _may_be_payment(amount: Amount) -> bool:
    if amount.kind == "paid":
        return bool(amount.value)
    return amount.value < 0 and amount.kind != "charge"


def _ends_in_charges(above: list[Amount], total: Decimal) -> bool:
    """The last lines make `total`, and are all of a table or go on from a subtotal."""
    running = Decimal(0)
    for start in reversed(range(len(above))):
        first = above[start]
        is_an_invoice = captions.TITLE.match(plain(first.caption))
        if first.value and (first.kind in NO_CHARGES or is_an_invoice or _may_be_payment(first)):
            return False
        running += first.value
        if running == total and first.value and first.value != total:
            is_whole = first.kind in SUBTOTALS or _starts_table(above[:start], first)
            return is_whole and not _may_add_a_debt(above[start:])
    return False


def _starts_table(before: list[Amount], first: Amount) -> bool:
    if not before:
        return True
    last = before[-1]
    is_apart = last.line < (first.line[0], first.line[1] - TABLE_GAP)
    follows_account = last.kind in NO_CHARGES and values_of(before, "previous")
    return is_apart or bool(follows_account) or last.kind in (*SUBTOTALS, "due")


def _may_add_a_debt(lines: list[Amount]) -> bool:
    """An earlier balance, under words that we do not know, would follow a subtotal or the tax."""
    kinds = [it.kind for it in lines if it.value]
    closing = (*SUBTOTALS, "tax") if kinds.count("tax") == 1 else SUBTOTALS
    return any("" in kinds[at:] for at, kind in enumerate(kinds) if kind in closing)


def _is_last_row(amounts: list[Amount], total: Decimal) -> bool:
    """Of a table whose rows each add up across, as a net and its tax do."""
    rows = [[it.value for it in row] for _, row in groupby(amounts, lambda it: it.line)]
    ends = [row[-1] for row in rows if len(row) > 2 and row[-3] + row[-2] == row[-1]]
    return len(ends) > 1 and sum(ends[:-1]) == ends[-1] == total
