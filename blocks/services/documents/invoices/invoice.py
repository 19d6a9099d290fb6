"""What an invoice says."""

from dataclasses import asdict, dataclass, field
from decimal import Decimal
from typing import Any, Literal

AMOUNTS = ("net", "tax", "total")
ALWAYS_THERE = ("number", "date", "supplier", "currency", *AMOUNTS, "lines")


@dataclass
class InvoiceLine:
    description: str
    quantity: Decimal | None
    unit_price: Decimal | None
    amount: Decimal


@dataclass
class Invoice:
    """Amounts stand as the document gives them, until `as_value`."""

    source: Literal["xml", "page", "scan"]
    number: str | None = None
    date: str | None = None
    due_date: str | None = None
    supplier: str | None = None
    order_number: str | None = None
    currency: str | None = None
    net: Decimal | None = None
    tax: Decimal | None = None
    total: Decimal | None = None
    lines: list[InvoiceLine] | None = None
    credit_note: bool = False
    unclear: set[str] = field(default_factory=set)  # Fields that are printed, but not surely read.
    withheld: set[str] = field(default_factory=set)  # Doubts that no model can settle.
    text: str = ""

    def withhold(self, *names: str) -> None:
        self.withheld |= set(names)
        for name in names:
            setattr(self, name, None)

    @property
    def doubts(self) -> list[str]:
        names = (*ALWAYS_THERE, *sorted(self.unclear - set(ALWAYS_THERE)))
        return [name for name in names if getattr(self, name) is None]

    @property
    def differs_from_page(self) -> bool:
        """Whether the XML names an invoice that the printed page around it does not."""
        page, number = ("".join(text.split()) for text in (self.text, self.number or ""))
        return self.source == "xml" and bool(page) and number not in page

    def as_value(self) -> dict[str, Any]:
        """A credit note's amounts are negative however it prints them, so that a ledger adds up."""
        known = self.total or self.net or 0
        sign = -1 if self.credit_note and known > 0 else 1
        value = asdict(self)
        for name in AMOUNTS:
            value[name] = _money(value[name], sign)
        for line in value["lines"] or []:
            line["amount"] = _money(line["amount"], sign)
            line["unit_price"] = _money(line["unit_price"], 1)
            if line["quantity"] is not None:
                line["quantity"] = f"{line['quantity'].normalize():f}"
        order = ("number", "date", "due_date", "supplier", "order_number", "currency", *AMOUNTS)
        shown = {name: value[name] for name in (*order, "lines", "source")}
        return shown | {"doubts": self.doubts, "credit_note": self.credit_note or known < 0}


def _money(amount: Decimal | None, sign: int) -> str | None:
    if amount is None:
        return None
    amount = amount * sign + 0  # Adding turns -0 into 0.
    return f"{amount:.2f}" if amount == round(amount, 2) else f"{amount.normalize():f}"
