"""The amounts on an invoice's pages, each with what its caption or its column calls it."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from blocks.language.numbers import CURRENCY
from blocks.services.documents.figures import Notation, amounts_in
from blocks.services.documents.invoices import amount_words, captions
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.layout import Box, Line, Page, cell_under

LONGEST_CAPTION = 9  # Words. Anything longer is a sentence.
CENT = Decimal("0.01")
FOUR_DECIMALS = re.compile(r"-?\d+[.,]\d{4}\b")


@dataclass(frozen=True)
class Amount:
    value: Decimal
    kind: str  # A key of `amount_words.KINDS`, or "" where its caption says nothing.
    caption: str
    written: str
    line: tuple[int, int]  # The page, and the line on it.


def values_of(amounts: Iterable[Amount], *kinds: str) -> list[Decimal]:
    return [abs(it.value) for it in amounts if it.kind in kinds and it.value]


def kind_of(caption: str) -> str:
    text = plain(caption)
    if len(re.findall(r"[a-z]{2,}", text)) > LONGEST_CAPTION:
        return ""
    kind = next((kind for kind, words in amount_words.KINDS.items() if words.search(text)), "")
    if kind in ("due", "charge") and amount_words.KINDS["gross"].search(text):
        return "gross" if kind == "charge" else kind
    if kind == "net" and amount_words.INCLUDES_TAX.search(text):
        return "gross"  # The French "net" is what is left, and not what is taxed.
    if kind == "due" and amount_words.EXCLUDES_TAX.search(text):
        return "net"
    if kind in ("gross", "total", "net") and amount_words.TAX_WITHIN.match(text):
        return "tax"
    if kind in ("paid", "other") and amount_words.NOT_YET_PAID.search(text):
        return "due"
    return kind


def amounts_on(pages: list[Page], notation: Notation) -> list[Amount]:
    amounts = []
    for number, page in enumerate(pages):
        for at, line in enumerate(page):
            found = list(_captioned(line))
            kinds = [kind_of(caption) for caption, *_ in found if _has_words(caption)]
            is_sum_row = len(found) > 1 and kinds in (["total"], ["gross"])
            is_sum_row |= len(found) > 2 and kinds == ["net"]
            is_rate_row = (
                len(found) > 2
                and set(kinds) == {"tax"}
                and len({it[0] for it in found} - {""}) == 1
            )
            for caption, written, cell, is_last in found:
                kind = kind_of(caption) if is_last else ""
                if is_sum_row or not _has_words(caption) or (len(found) > 2 and not any(kinds)):
                    heading, kind = _by_heading(page, at, cell, is_sum_row, notation)
                    is_sum = cell is line[-1] or amount_words.CHARGES.search(plain(heading))
                    kind = kind or (kinds[0] if is_sum_row and is_sum else "")
                    caption = heading or caption
                elif is_rate_row:  # A rate's net, tax and gross.
                    kind = _by_heading(page, at, cell, False, notation)[1]
                with suppress(ValueError):
                    value = notation.amount(written)
                    if FOUR_DECIMALS.search(written) and kind in ("net", "tax"):
                        value = value.quantize(CENT, ROUND_HALF_UP)  # As the total is.
                    elif FOUR_DECIMALS.fullmatch(written):
                        continue  # It may be a reference, like 2026.0017.
                    amounts.append(Amount(value, kind, caption.strip(" :"), written, (number, at)))
    return amounts


def _column_kind(heading: str) -> str:
    text = plain(heading).rstrip(".")
    if amount_words.GROSS_COLUMN.fullmatch(text):
        return "gross"
    return "net" if amount_words.NET_COLUMN.fullmatch(text) else kind_of(heading)


def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d]{2}|[^\W\d]\.[^\W\d]\.", re.sub(CURRENCY, "", text)))


def _is_figures(line: Line) -> bool:
    return not any(_has_words(it.text) for it in line)


def _captioned(line: Line) -> Iterator[tuple[str, str, Box, bool]]:
    """Each amount with the words before it, and whether it is the last that they stand for."""
    found: list[tuple[str, str, Box, bool]] = []
    caption = ""
    for cell in line:
        start = 0
        for match in _money_in(cell, is_end=cell is line[-1]):
            caption = _extended(caption, cell.text[start : match.start()])
            # "VAT 20% on 100.00   20.00": the caption is for the amount after this one.
            if not caption and found and kind_of(found[-1][0]) == "tax":
                caption, found[-1] = found[-1][0], (*found[-1][:3], False)
            elif not caption and found and (tax := amount_words.TAX_ON.match(plain(found[-1][0]))):
                caption = tax[0]  # "VAT 20% on the net of 100.00   20.00"
            # "Total (with VAT 20.00)   120.00": the words outside the bracket are for the next.
            outside, bracket, inside = caption.rpartition("(")
            is_aside = bracket and ")" not in inside and _has_words(inside)
            own = inside if is_aside else caption
            # "Total includes 20.00 VAT": the word after it says what it is.
            tax = amount_words.TAX_AFTER.match(plain(cell.text[match.end() :]))
            included = amount_words.INCLUDED.search(plain(own))
            if tax and included and not amount_words.KINDS["tax"].search(plain(own)):
                own = included[0] + tax[0]
            found.append((own, match[0], cell, True))
            caption, start = outside if is_aside else "", match.end()
        rest = cell.text[start:]
        if start and not re.search(r"[^\W\d]{4}", rest):
            continue
        caption = _extended(caption, rest)
    yield from found


def _extended(caption: str, text: str) -> str:
    """A cell with words starts a caption afresh. A rate or a currency sign only adds to it."""
    return text.strip() if _has_words(text) else f"{caption} {text}".strip(" :.")


def _money_in(cell: Box, is_end: bool) -> list[re.Match[str]]:
    """A bare number without cents is an amount only where it ends a line by itself."""
    return [
        match
        for match in amounts_in(cell.text)
        if re.search(r"[.,](\d\d|--?)$", match["digits"])
        or re.search(CURRENCY, match[0])
        or (is_end and match[0] == cell.text and re.search(r"\d([.,' ]\d{3}|[.,]\d{4})$", match[0]))
    ]


def _by_heading(
    page: Page, at: int, cell: Box, is_sum_row: bool, notation: Notation
) -> tuple[str, str]:
    """The heading of the amount's column, and what that makes the amount."""
    above: list[Box] = []
    for line in reversed(page[max(at - (40 if is_sum_row else 6), 0) : at]):
        over = next((it for it in line if it.overlap(cell) > 0), None)
        if over and _money_in(over, False):
            above.append(over)
        elif over:
            break
    else:
        return "", ""
    kind = _column_kind(over.text)
    if any(_money_in(it, False) for it in line):
        return "", ""
    if is_sum_row:
        return over.text, kind
    is_items = any(
        words.search(plain(it.text)) and not kind_of(it.text)
        for row in page[max(page.index(line) - 2, 0) : at]
        for it in row
        if abs(it.middle - over.middle) < 2.4 * it.height
        and not any(_money_in(c, False) for c in row)
        for words in (captions.DESCRIPTION, captions.QUANTITY)
    )
    top = (above or [cell])[-1]
    if kind == "gross" and not above and all(map(_is_figures, page[page.index(line) + 1 : at + 1])):
        top = page[page.index(line) + 1][0]  # One total beside several rates' rows.
    if is_items or top.middle - over.middle > 3 * cell.height:
        return "", ""
    below = cell_under(page, at, cell, reach=2.6 if _is_figures(page[at]) else 5)
    goes_on = below and _money_in(below, False) and _is_figures([below])
    if kind in ("net", "tax") or not (above or goes_on):
        return over.text, kind
    # One of several in a column is a total only if it is their sum.
    with suppress(ValueError):
        parts = sum(notation.amount(it.text) for it in above)
        if above and parts == notation.amount(cell.text):
            return over.text, kind
    return "", ""
