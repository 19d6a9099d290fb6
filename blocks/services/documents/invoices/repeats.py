"""Leaves out the amounts that only say again what the invoice has said."""

import math
import re
from itertools import pairwise

from blocks.language.numbers import clashing_currencies
from blocks.services.documents.invoices import amount_words
from blocks.services.documents.invoices.amounts import Amount
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.invoices.money import NAMED_CURRENCY

RATE_ROUNDING = 0.001


def without_carried_sums(amounts: list[Amount]) -> list[Amount]:
    """What ends one page and starts the next is no earlier balance."""
    carried: set[Amount] = set()
    for foot, head in pairwise(it for it in amounts if it.kind != "other"):
        are_named = all(amount_words.CARRIED.search(plain(it.caption)) for it in (foot, head))
        if are_named and foot.value == head.value and foot.line[0] < head.line[0]:
            carried |= {foot, head}
    return [it for it in amounts if it not in carried]


def without_conversions(amounts: list[Amount], text: str) -> list[Amount]:
    """With an exchange rate, the first total's currency counts, unless another is asked for."""
    totals = [it for it in amounts if it.kind in ("gross", "total", "due")]
    if not totals or not amount_words.EXCHANGE_RATE.search(plain(text)):
        return amounts
    own = _currency_of(totals[0])
    converted = [it for it in amounts if clashing_currencies(own, _currency_of(it))]
    rivals = [it for it in converted if it in totals]
    if all(it.kind == "total" and _is_converted(it, totals[0], text) for it in rivals):
        return [it for it in amounts if it not in converted]
    return amounts


def _is_converted(amount: Amount, own: Amount, text: str) -> bool:
    """By a rate that is printed, whichever way round."""
    rates = (float(it.replace(",", ".")) for it in re.findall(r"\d+[.,]\d{2,}", text))
    return any(
        math.isclose(float(one.value) * rate, other.value, rel_tol=RATE_ROUNDING)
        for rate in rates
        for one, other in ((own, amount), (amount, own))
    )


def _currency_of(amount: Amount) -> str:
    named = NAMED_CURRENCY.search(f"{amount.written} {amount.caption}")
    return named[0] if named else ""
