"""An invoice's net, tax and total from its printed pages, kept only where they are borne out."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, product, takewhile

from blocks.services.documents.invoices import amount_words
from blocks.services.documents.invoices.amounts import CENT, Amount, values_of
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.invoices.rivals import Rivals
from blocks.services.documents.invoices.sums import adds_up

RATE = re.compile(r"(\d{1,2}(?:[.,]\d{1,3})?) ?%")
RATE_HEADING = re.compile(r"^\D*%\D*$|^(rate|taux|tipo|aliq\w*|tarief)\b")
MAX_PARTS = 6
ZERO = Decimal(0)


@dataclass(frozen=True)
class Totals:
    total: Decimal
    net: Decimal | None = None
    tax: Decimal | None = None


class Reckoning:
    def __init__(self, amounts: list[Amount], text: str, is_scan: bool) -> None:
        self.amounts, self.is_scan = amounts, is_scan
        self.rates = {Decimal(rate.replace(",", ".")) / 100 for rate in RATE.findall(text)}
        # Under "% VAT" a rate stands without its sign.
        self.rates |= {it.value / 100 for it in amounts if RATE_HEADING.search(plain(it.caption))}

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
        for it in (best, self._whole_of_sections(best), self._largest()):
            if it and not self._is_gainsaid(it, {other.total for other in proven}):
                return self._signed(it)
        return None

    def _is_gainsaid(self, best: Totals, proven: set[Decimal]) -> bool:
        total = best.total
        larger = {it for it in self.of("gross", "total") if it > total}
        if best.net:  # The tax shows that what was taken off was a discount.
            off = [it.value for it in self.amounts if it.kind in ("", "charge") and it.value < 0]
            larger -= {total - it for it in off} - proven
        return (
            any(not self._is_balance(it, total) for it in larger)
            or Rivals(self.amounts, total, best.net).exist(proven)
            or self._includes_old_debt(best)
            or self._is_before_discount(total)
        )

    def _signed(self, best: Totals) -> Totals:
        places = [it for it in self.amounts if abs(it.value) == best.total and it.kind != "paid"]
        named = [it for it in places if it.kind in ("gross", "total", "due")]
        # Where charges add up to it, what is negative is their payment.
        is_payment = not named and (not places or adds_up(self.amounts, best.total))
        if is_payment or (named or places)[0].value > 0:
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
        charges = [abs(it.value) for it in self.amounts if it.kind in ("charge", "untaxed")][-3:]
        changes = {sum(picked, ZERO) for picked in product(*((ZERO, it, -it) for it in charges))}
        return {net + change for net in self.of("net") for change in changes}

    def _unproven(self) -> Totals | None:
        """With no sum to check, the page must name one total only, and nothing may gainsay it."""
        named = self.of("gross") or self.of("total")
        is_cleared = values_of(self.amounts, "previous") == values_of(self.amounts, "paid")
        if not named and (is_cleared or self.of("previous", "paid") <= self.of("due")):
            named = self.of("due")
        named -= {it for it in named for own in named if self._is_balance(it, own)}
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
        if all(amount_words.INCLUDED.search(plain(it.caption)) for it in taxed):
            return Totals(total)
        if self._is_taxed(total):
            return None
        withheld = [it for it in self.amounts if amount_words.WITHHELD.search(plain(it.caption))]
        if any(self._proven(total + it) for it in values_of(withheld, "other")):
            return Totals(total)
        if nets and total not in self._adjusted_nets():
            return None  # Net plus tax does not make it.
        return Totals(total) if nets or total in self.of("gross", "due", "paid") else None

    def _largest(self) -> Totals | None:
        """Under any words or none, the largest amount, if the others make it."""
        values = self.of("", "gross", "total", "due", "tax", "charge")
        values |= set() if self.of("previous") else self.of("paid")
        balances = {it for it in self.of("due") if any(self._is_balance(it, own) for own in values)}
        total = max(values - balances, default=ZERO)
        if not total or self._is_taxed(total):
            return None
        if proven := self._proven(total):
            has_rival = any(map(self._proven, self.of("") - {total}))
            return None if has_rival and total not in self.of("gross", "total") else proven
        if (total in self.of("net") and self.of("tax")) or self._tops_a_total(total):
            return None
        is_made = adds_up(self.amounts, total) or self._makes_what_is_due(total)
        is_made |= total in self.of("net") & self.of("paid")  # It is untaxed, and was paid in full.
        return Totals(total) if is_made else None

    def _tops_a_total(self, total: Decimal) -> bool:
        """It is another total plus something unknown, which may be an earlier balance."""
        wholes = self.of("gross") | set(filter(self._proven, self.of("total")))
        smaller = [it for it in wholes if it < total]
        return any(total - it not in self.of("charge", "untaxed") for it in smaller)

    def _makes_what_is_due(self, total: Decimal) -> bool:
        owed, paid = (sum(values_of(self.amounts, kind), ZERO) for kind in ("previous", "paid"))
        if owed:
            return any(self._is_balance(due, total) for due in self.of("due"))
        return bool(paid) and total not in self.of("paid") and self.of("due") == {total - paid}

    def _is_taxed(self, total: Decimal) -> bool:
        """Whether it is what the tax is charged on."""
        return any(abs(total * rate - tax) <= CENT for rate in self.rates for tax in self.of("tax"))

    def _whole_of_sections(self, section: Totals | None) -> Totals | None:
        """What is called the invoice's total, and is another total plus one more amount."""
        own = [it for it in self.amounts if amount_words.OWN_TOTAL.search(plain(it.caption))]
        total = max(values_of(own, "gross"), default=ZERO)
        if section and section.total >= total:
            return None
        parts = {section.total} if section else self.of("gross", "total") - self.of("net")
        rests = self.of("", "charge", "untaxed", "gross", "total") - self.of("previous")
        is_whole = any(total - part in rests - {part} for part in parts)
        return Totals(total) if is_whole else None

    def _is_balance(self, amount: Decimal, total: Decimal) -> bool:
        """Whether it is this invoice plus what was owed before."""
        owed = product(self.of("previous"), self.of("paid") | {ZERO})
        return amount > total and any(total + old - paid == amount for old, paid in owed)

    def _includes_old_debt(self, best: Totals) -> bool:
        """An earlier balance may stand among the lines, and so be in the subtotal too."""
        whole = best.net or best.total
        owed = {it.value for it in self.amounts if it.kind == "previous" and it.value}
        return any(
            whole - old in self.of("gross", "total", "net", "")
            for old in owed
            if abs(old) not in self.of("paid")
            and old * 2 != whole
            and best.total + old not in self.of("due")
        )

    def _is_before_discount(self, total: Decimal) -> bool:
        later = takewhile(lambda it: abs(it.value) != total or not it.kind, reversed(self.amounts))
        totals = values_of(later, "gross", "total")
        return any(total - off in totals for off in self.of("charge"))
