"""An invoice's net, tax and total from its printed pages, kept only where they are borne out."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, product

from blocks.language.numbers import CURRENCY
from blocks.services.documents.figures import Notation, amounts_in
from blocks.services.documents.invoices import captions
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.layout import Box, Line, Page, cell_under

RATE = re.compile(r"(\d{1,2}(?:[.,]\d{1,3})?) ?%")
LONGEST_CAPTION = 9  # Words. Anything longer is a sentence.
MAX_PARTS = 6
ZERO = Decimal(0)
CENT = Decimal("0.01")


@dataclass(frozen=True)
class Amount:
    value: Decimal
    kind: str  # A key of `captions.KINDS`, or "" where its caption says nothing.
    caption: str
    written: str
    line: tuple[int, int]  # The page, and the line on it.


@dataclass(frozen=True)
class Totals:
    total: Decimal
    net: Decimal | None = None
    tax: Decimal | None = None


def kind_of(caption: str) -> str:
    text = plain(caption)
    if len(re.findall(r"[a-z]{2,}", text)) > LONGEST_CAPTION:
        return ""
    kind = next((kind for kind, words in captions.KINDS.items() if words.search(text)), "")
    if kind in ("due", "charge") and captions.KINDS["gross"].search(text):
        return "gross" if kind == "charge" else kind
    if kind == "due" and captions.EXCLUDES_TAX.search(text):
        return "net"
    return kind


def amounts_on(pages: list[Page], notation: Notation) -> list[Amount]:
    amounts = []
    for number, page in enumerate(pages):
        for at, line in enumerate(page):
            found = list(_captioned(line))
            kinds = [kind_of(caption) for caption, *_ in found if _has_words(caption)]
            is_sum_row = len(found) > 1 and kinds == ["total"]
            is_rate_row = (
                len(found) > 2
                and set(kinds) == {"tax"}
                and len({it[0] for it in found} - {""}) == 1
            )
            for caption, written, cell, is_last in found:
                kind = kind_of(caption) if is_last else ""
                if is_sum_row or not _has_words(caption) or (len(found) > 2 and not any(kinds)):
                    heading, kind = _by_heading(page, at, cell, is_sum_row, notation)
                    is_sum = cell is line[-1] or captions.CHARGES.search(plain(heading))
                    kind = kind or ("total" if is_sum_row and is_sum else "")
                    caption = heading or caption
                elif is_rate_row:  # A rate's net, tax and gross.
                    kind = _by_heading(page, at, cell, False, notation)[1]
                with suppress(ValueError):
                    value = notation.amount(written)
                    amounts.append(Amount(value, kind, caption.strip(" :"), written, (number, at)))
    return amounts


def _has_words(text: str) -> bool:
    return bool(re.search(r"[^\W\d]{2}|[^\W\d]\.[^\W\d]\.", re.sub(CURRENCY, "", text)))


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
            found.append((caption, match[0], cell, True))
            caption, start = "", match.end()
        rest = cell.text[start:]
        if start and not re.search(r"[^\W\d]{4}", rest):
            continue
        caption = _extended(caption, rest)
    yield from found


def _extended(caption: str, text: str) -> str:
    """A cell with words starts a caption afresh. A rate or a currency sign only adds to it."""
    return text.strip() if _has_words(text) else f"{caption} {text}".strip(" :.")


def _money_in(cell: Box, is_end: bool) -> list[re.Match[str]]:
    """A bare whole number is an amount only where it ends a line by itself."""
    return [
        match
        for match in amounts_in(cell.text)
        if re.search(r"[.,](\d\d|--?)$", match["digits"])
        or re.search(CURRENCY, match[0])
        or (is_end and match[0] == cell.text and re.search(r"\d[.,' ]\d{3}$", match[0]))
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
    kind = kind_of(over.text)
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
    if is_items or (above or [cell])[-1].middle - over.middle > 3 * cell.height:
        return "", ""
    below = cell_under(page, at, cell, reach=2.6)
    if kind in ("net", "tax") or not (above or (below and _money_in(below, False))):
        return over.text, kind
    # One of several in a column is a total only if it is their sum.
    with suppress(ValueError):
        parts = sum(notation.amount(it.text) for it in above)
        if above and parts == notation.amount(cell.text):
            return over.text, kind
    return "", ""


class Reckoning:
    def __init__(self, amounts: list[Amount], text: str, is_scan: bool) -> None:
        self.amounts, self.is_scan = amounts, is_scan
        self.rates = {Decimal(rate.replace(",", ".")) / 100 for rate in RATE.findall(text)}

    def of(self, *kinds: str) -> set[Decimal]:
        return {abs(it.value) for it in self.amounts if it.kind in kinds and it.value}

    def totals(self) -> Totals | None:
        stated = self.of("gross", "total")
        proven = [it for total in stated | self.of("due") if (it := self._proven(total))]
        if not proven and not stated:
            # All that is called a total has been paid, or is still to be.
            proven = [it for total in self.of("paid") if (it := self._proven(total))]
        best = max(proven, key=lambda it: it.total, default=None) or self._unproven()
        if not best or any(
            total > best.total and not self._is_balance(total, best) for total in stated
        ):
            return None
        if any(due > best.total for due in self.of("due")) and not self.of("previous"):
            return None
        if self._includes_old_debt(best.total) or self._is_before_discount(best.total):
            return None
        printed = [it.value for it in self.amounts if abs(it.value) == best.total]
        named = [
            it.value
            for it in self.amounts
            if abs(it.value) == best.total and it.kind in ("gross", "total", "due")
        ]
        if (named or printed)[0] > 0:
            return best
        return Totals(-best.total, best.net and -best.net, best.tax and -best.tax)

    def _taxes(self) -> list[Decimal]:
        """Each tax as printed, and each sum of several rates' taxes."""
        printed = [abs(it.value) for it in self.amounts if it.kind == "tax" and it.value][
            -MAX_PARTS:
        ]
        sums = (sum(parts, ZERO) for size in (4, 3, 2, 1) for parts in combinations(printed, size))
        return list(dict.fromkeys([*sums, *self.of("tax")]))

    def _proven(self, total: Decimal) -> Totals | None:
        """Net plus tax makes it, where the net is printed or follows from a printed rate."""
        nets = self.of("net", "total")
        nets |= {
            sum(parts, ZERO)
            for size in (2, 3)
            for parts in combinations(sorted(self.of("net"))[:12], size)
        }
        taxes = [tax for tax in self._taxes() if tax < total / 2]
        splits = [tax for tax in taxes if total - tax in nets]
        if len(splits) > 1:
            splits = [tax for tax in splits if self._fits_rate(total, tax)] or splits
        if splits:
            return (
                Totals(total, total - splits[0], splits[0]) if len(splits) == 1 else Totals(total)
            )
        for tax in taxes:
            fits_rate = self._fits_rate(total, tax)
            if (fits_rate and not self.is_scan) or total - tax in self._adjusted_nets():
                return Totals(total, total - tax, tax)
        return None

    def _fits_rate(self, total: Decimal, tax: Decimal) -> bool:
        return any(abs((total - tax) * rate - tax) <= CENT for rate in self.rates)

    def _adjusted_nets(self) -> set[Decimal]:
        """A subtotal with shipping added, or a discount taken off."""
        charges = [abs(it.value) for it in self.amounts if it.kind == "charge"][-3:]
        changes = {sum(picked, ZERO) for picked in product(*((ZERO, it, -it) for it in charges))}
        return {net + change for net in self.of("net") for change in changes}

    def _unproven(self) -> Totals | None:
        """With no sum to check, the page must name one total only, and nothing may gainsay it."""
        named = self.of("gross") or self.of("total")
        if not named and not self.of("previous", "paid") - self.of("due"):
            named = self.of("due")
        if len(named) > 1 and len(agreed := named & self.of("due", "paid")) == 1:
            named = agreed
        if len(named) != 1:
            return None
        (total,) = named
        repeats = len({it.line for it in self.amounts if abs(it.value) == total}) > 1
        if self.is_scan and not repeats:
            return None
        nets, taxes = self.of("net"), self.of("tax")
        if not taxes:
            is_whole = not nets or total in self._adjusted_nets()
            is_untaxed = total in nets and any(it.kind == "tax" for it in self.amounts)
            if is_untaxed:
                return Totals(total, total, ZERO)
            return Totals(total) if is_whole or total in self.of("gross", "due") else None
        taxed = [it for it in self.amounts if it.kind == "tax" and it.value]
        if all(captions.INCLUDED.search(plain(it.caption)) for it in taxed):
            return Totals(total)
        if any(abs(total * rate - tax) <= CENT for rate in self.rates for tax in taxes):
            return None  # It is what the tax is charged on.
        if nets and total not in self._adjusted_nets():
            return None  # Net plus tax does not make it.
        return Totals(total) if nets or total in self.of("gross", "due", "paid") else None

    def _is_balance(self, amount: Decimal, best: Totals) -> bool:
        """Whether it is this invoice plus what was owed before."""
        return any(best.total + old == amount for old in self.of("previous"))

    def _includes_old_debt(self, total: Decimal) -> bool:
        unpaid = self.of("previous") - self.of("paid")
        return any(
            total - old in self.of("gross", "total", "net", "")
            for old in unpaid
            if old * 2 != total
        )

    def _is_before_discount(self, total: Decimal) -> bool:
        later = self.of("gross", "total")
        return any(total - off in later for off in self.of("charge")) and not self._is_last(total)

    def _is_last(self, total: Decimal) -> bool:
        named = [abs(it.value) for it in self.amounts if it.kind in ("gross", "total") and it.value]
        return named[-1:] == [total]
