"""An invoice's net, tax and total from its printed pages, kept only where they are borne out."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, product

from blocks.services.documents.invoices import captions
from blocks.services.documents.invoices.amounts import Amount, values_of
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.invoices.rivals import Rivals

RATE = re.compile(r"(\d{1,2}(?:[.,]\d{1,3})?) ?%")
MAX_PARTS = 6
ZERO = Decimal(0)
CENT = Decimal("0.01")


@dataclass(frozen=True)
class Totals:
    total: Decimal
    net: Decimal | None = None
    tax: Decimal | None = None


class Reckoning:
    def __init__(self, amounts: list[Amount], text: str, is_scan: bool) -> None:
        self.amounts, self.is_scan = amounts, is_scan
        self.rates = {Decimal(rate.replace(",", ".")) / 100 for rate in RATE.findall(text)}

    def of(self, *kinds: str) -> set[Decimal]:
        return set(values_of(self.amounts, *kinds))

    def totals(self) -> Totals | None:
        stated = self.of("gross", "total")
        proven = [it for total in stated | self.of("due") if (it := self._proven(total))]
        if not proven and not stated:
            # All that is called a total has been paid, or is still to be.
            proven = [it for total in self.of("paid") if (it := self._proven(total))]
        # What is asked for may hold more than this invoice, so one that it names its own wins.
        own = [it for it in proven if it.total in stated]
        best = max(own or proven, key=lambda it: it.total, default=None) or self._unproven()
        if not best or any(
            total > best.total and not self._is_balance(total, best) for total in stated
        ):
            return None
        if Rivals(self.amounts, best.total, best.net).exist({it.total for it in proven}):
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
            if old * 2 != total and total + old not in self.of("due")
        )

    def _is_before_discount(self, total: Decimal) -> bool:
        later = self.of("gross", "total")
        return any(total - off in later for off in self.of("charge")) and not self._is_last(total)

    def _is_last(self, total: Decimal) -> bool:
        named = [abs(it.value) for it in self.amounts if it.kind in ("gross", "total") and it.value]
        return named[-1:] == [total]
