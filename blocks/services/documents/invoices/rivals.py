"""A total is given only if it accounts for every other amount that could be the total."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import combinations, pairwise, takewhile

from blocks.services.documents.invoices import amount_words, captions
from blocks.services.documents.invoices.amounts import Amount, values_of
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.invoices.sums import adds_up, line_ends

TOTALS = ("gross", "total", "due")
MOST_TERMS = 12
NEAR_LINES = 6
ZERO = Decimal(0)


class Rivals:
    def __init__(self, amounts: list[Amount], total: Decimal, net: Decimal | None) -> None:
        """`net` is None if no sum bears the total out."""
        self.amounts, self.total, self.net = amounts, total, net
        self.is_named = total in self._of(*TOTALS)
        self.earlier = list(takewhile(lambda it: not self._names_it(it), amounts))
        self.later = list(takewhile(lambda it: not self._names_it(it), reversed(amounts)))
        held_back = {
            abs(it.value) for it in amounts if amount_words.HELD_BACK.search(plain(it.caption))
        }
        owed = _sums(self._of("previous")[-4:])
        self.paid = _sums([*self._of("paid"), *held_back])
        balances = {
            abs(total + sign * old - off) for old in owed for sign in (1, -1) for off in self.paid
        }
        self.accounted = {ZERO, net or ZERO, *balances, *owed, *held_back}

    def exist(self, proven: set[Decimal]) -> bool:
        """`proven` are all the amounts that a net and its tax make."""
        return (
            self._asks_for_another_sum()
            or self._has_another_whole(proven)
            or self._goes_on_to_another_total()
            or self._may_be_a_part()
            or (self.net is None and (self._may_lack_a_deposit() or self._is_outdone()))
        )

    def _of(self, *kinds: str) -> list[Decimal]:
        return values_of(self.amounts, *kinds)

    def _asks_for_another_sum(self) -> bool:
        """Where a sum bears the total out, anything but a discount may have been set against it."""
        set_off = [abs(it.value) for it in self.amounts if self.net and it.kind != "charge"]
        others = [
            it
            for it in self._of("due")
            if it not in self.accounted
            and self.total - it not in set_off
            and not self._holds_more_than_this_invoice(it)
        ]
        are_instalments = sum(others) == self.total
        is_debt_and_balance = len(set(others)) == 2 and max(others) - min(others) == self.total
        return bool(others) and not are_instalments and not is_debt_and_balance

    def _holds_more_than_this_invoice(self, due: Decimal) -> bool:
        """The rest is other invoices, or the page says that a proven total is this invoice's."""
        rest = due - self.total
        if not self.net or rest < 0 or rest in _sums(self._of("charge", "untaxed")):
            return False
        invoices = [it.value for it in self.amounts if captions.TITLE.match(plain(it.caption))]
        return self._is_called_own() or rest in _sums(invoices)

    def _is_called_own(self) -> bool:
        named = [it.caption for it in self.amounts if self._names_it(it)]
        return any(amount_words.OWN_TOTAL.search(plain(caption)) for caption in named)

    def _has_another_whole(self, proven: set[Decimal]) -> bool:
        """That of a section, like "Calls", leaves a rest that is printed too."""
        parts = proven - self.accounted
        printed = {abs(it.value) for it in self.amounts}
        return any(self.total - it not in printed | _sums(parts - {it}) for it in parts)

    def _goes_on_to_another_total(self) -> bool:
        named = [it.line for it in self.amounts if self._names_it(it)]
        next_lines = {(page, line + down) for page, line in named for down in range(1, NEAR_LINES)}
        near = [it for it in self.later if it.line in next_lines]
        totals = set(values_of(near, "total", "gross"))
        # Under any words, a total may be this one with what follows it.
        if not self._is_called_own():
            changed = {self.total + it for it in values_of(near, "", "charge", "untaxed")}
            off = [it for it in near if it.kind == "charge" or (not it.kind and it.value < 0)]
            changed |= {self.total - abs(it.value) for it in off if self.net is None}
            if (changed - self.accounted) & set(values_of(near, "")):
                return True
        totals -= {abs(it.value) for it in self.earlier}  # A section's, told again.
        if sum(values_of(self.later, "total", "gross")) == self.total:
            return False  # Those of its sections.
        return bool(totals - self.accounted - self.paid - _sums(self._of("tax")))

    def _may_be_a_part(self) -> bool:
        """Nothing calls it a total, and the next line may change it, or it is just a payment."""
        if self.is_named:
            return False
        places = [it for it in self.amounts if self._names_it(it)]
        if all(it.kind == "paid" for it in places) and self._of(*TOTALS):
            return bool(values_of(self.later, *TOTALS)) or not adds_up(self.amounts, self.total)
        next_lines = {(it.line[0], it.line[1] + 1) for it in places}
        below = [it for it in self.amounts if it.line in next_lines and it not in places]
        is_negative = all(it.value < 0 for it in places)
        return bool(values_of(below, "", "charge", "other") or (is_negative and self._of(*TOTALS)))

    def _may_lack_a_deposit(self) -> bool:
        """It is first named under a payment, and nothing shows that this was not taken off."""
        earlier = self.earlier
        paid = values_of(earlier, "paid") + [
            -it.value for it in earlier if not it.kind and it.value < 0
        ]
        if not paid or self.total in _sums(paid) or values_of(earlier, "previous"):
            return False
        return not any(self.total - it in self._of("due") for it in self.paid - {ZERO})

    def _names_it(self, amount: Amount) -> bool:
        return abs(amount.value) == self.total and (amount.kind in TOTALS or not self.is_named)

    def _is_outdone(self) -> bool:
        """A larger amount, under a caption that we do not know, may be the real total."""
        off = sum(abs(it.value) for it in self.amounts if it.kind == "charge" or it.value < 0)
        is_summed = adds_up(self.amounts, self.total)
        others = line_ends(self.amounts) if is_summed else self.amounts
        larger = {it for it in values_of(others, "", "paid") if it > self.total + off}
        # Only above a total may stand a sum before its discounts.
        larger |= {it for it in values_of(self.later, "", "paid") if it > self.total}
        tendered = {
            cash.value
            for cash, change in pairwise(self.amounts)
            if cash.kind == "paid" and cash.value - abs(change.value) == self.total
        }
        return bool(larger - self.accounted - tendered)


def _sums(values: Iterable[Decimal]) -> set[Decimal]:
    """Of any few of them, and of none."""
    terms = list(values)[-MOST_TERMS:]
    return {sum(picked, ZERO) for size in range(5) for picked in combinations(terms, size)}
