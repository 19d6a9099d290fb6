"""E-invoices: CII (ZUGFeRD 1 and 2, Factur-X, XRechnung) and UBL."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from lxml import etree

from blocks.services.documents.invoices.invoice import Invoice, InvoiceLine
from blocks.services.documents.markup import local_name

CREDIT_NOTE_CODES = {"81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "532"}
Element = etree._Element


@dataclass(frozen=True)
class Syntax:
    """Where each fact stands, as paths of local names. A bar parts the ways to try."""

    type_code: str
    number: str
    date: str
    due_date: str
    supplier: str
    order_number: str
    currency: str
    net: str
    tax: str
    total: str
    rounding: str
    line: str
    description: str
    quantity: str
    unit_price: str
    price_basis: str
    amount: str
    charge: str  # On the whole invoice. An allowance is a charge that says it is none.
    is_charge: str
    charge_amount: str
    charge_reason: str


def _cii(header: str, part: str, line_part: str, sums: str, line_sums: str) -> Syntax:
    """ZUGFeRD 1 has the same tree as later versions, under other names."""
    agreement, settlement = f"*/Applicable{part}Agreement", f"*/Applicable{part}Settlement"
    price = f"Specified{line_part}Agreement/NetPriceProductTradePrice"
    return Syntax(
        type_code=f"{header}/TypeCode",
        number=f"{header}/ID",
        date=f"{header}/IssueDateTime",
        due_date=f"{settlement}/SpecifiedTradePaymentTerms/DueDateDateTime",
        supplier=f"{agreement}/SellerTradeParty/Name",
        order_number=f"{agreement}/BuyerOrderReferencedDocument/IssuerAssignedID"
        f"|{agreement}/BuyerOrderReferencedDocument/ID",
        currency=f"{settlement}/InvoiceCurrencyCode",
        net=f"{settlement}/{sums}/TaxBasisTotalAmount|{settlement}/{sums}/LineTotalAmount",
        tax=f"{settlement}/{sums}/TaxTotalAmount",
        total=f"{settlement}/{sums}/GrandTotalAmount",
        rounding=f"{settlement}/{sums}/RoundingAmount",
        line="*/IncludedSupplyChainTradeLineItem",
        description="SpecifiedTradeProduct/Name",
        quantity=f"Specified{line_part}Delivery/BilledQuantity",
        unit_price=f"{price}/ChargeAmount",
        price_basis=f"{price}/BasisQuantity",
        amount=f"Specified{line_part}Settlement/{line_sums}/LineTotalAmount",
        charge=f"{settlement}/SpecifiedTradeAllowanceCharge"
        f"|{settlement}/SpecifiedLogisticsServiceCharge",
        is_charge="ChargeIndicator",
        charge_amount="ActualAmount|AppliedAmount",
        charge_reason="Reason|Description",
    )


UBL = Syntax(
    type_code="InvoiceTypeCode|CreditNoteTypeCode",
    number="ID",
    date="IssueDate",
    due_date="DueDate|PaymentMeans/PaymentDueDate",
    supplier="AccountingSupplierParty/Party/PartyLegalEntity/RegistrationName"
    "|AccountingSupplierParty/Party/PartyName/Name",
    order_number="OrderReference/ID",
    currency="DocumentCurrencyCode",
    net="LegalMonetaryTotal/TaxExclusiveAmount",
    tax="TaxTotal/TaxAmount",
    total="LegalMonetaryTotal/TaxInclusiveAmount",
    rounding="LegalMonetaryTotal/PayableRoundingAmount",
    line="InvoiceLine|CreditNoteLine",
    description="Item/Name|Item/Description",
    quantity="InvoicedQuantity|CreditedQuantity",
    unit_price="Price/PriceAmount",
    price_basis="Price/BaseQuantity",
    amount="LineExtensionAmount",
    charge="AllowanceCharge",
    is_charge="ChargeIndicator",
    charge_amount="Amount",
    charge_reason="AllowanceChargeReason",
)
SYNTAXES = {
    "Invoice": UBL,
    "CreditNote": UBL,
    "CrossIndustryInvoice": _cii(
        "ExchangedDocument",
        "HeaderTrade",
        "LineTrade",
        "SpecifiedTradeSettlementHeaderMonetarySummation",
        "SpecifiedTradeSettlementLineMonetarySummation",
    ),
    "CrossIndustryDocument": _cii(
        "HeaderExchangedDocument",
        "SupplyChainTrade",
        "SupplyChainTrade",
        "SpecifiedTradeSettlementMonetarySummation",
        "SpecifiedTradeSettlementMonetarySummation",
    ),
}


def read(document: Element) -> Invoice | None:
    """None if the XML is no e-invoice. Peppol's envelope around one is looked through."""
    root = next((it for it in (document, *document) if local_name(it.tag) in SYNTAXES), None)
    if root is None or not _text(root, (at := SYNTAXES[local_name(root.tag)]).number):
        return None
    invoice = Invoice(
        "xml",
        number=_text(root, at.number),
        date=_date(root, at.date),
        due_date=_date(root, at.due_date),
        supplier=_text(root, at.supplier),
        order_number=_text(root, at.order_number),
        currency=_text(root, at.currency),
        credit_note=local_name(root.tag) == "CreditNote"
        or _text(root, at.type_code) in CREDIT_NOTE_CODES,
    )
    net, total = _number(root, at.net), _number(root, at.total)
    # The tax may be given a second time, in the currency of the seller's accounts.
    taxes = [it for it in _all(root, at.tax) if it.get("currencyID") in (None, invoice.currency)]
    tax = (_number(taxes[0], ".") if taxes else None) or Decimal(0)
    rounding = _number(root, at.rounding) or 0
    if net is not None and total in (net + tax, net + tax + rounding):
        invoice.net, invoice.tax, invoice.total = net, tax, total
        lines = _lines(root, at)
        invoice.lines = lines if sum(line.amount for line in lines) == net else None
        if not _all(root, at.line):  # The smallest profiles have none.
            invoice.lines = []
    return invoice


def _lines(root: Element, at: Syntax) -> list[InvoiceLine]:
    lines = []
    for line in _all(root, at.line):
        price, amount = _number(line, at.unit_price), _number(line, at.amount)
        if price is not None:
            price /= _number(line, at.price_basis) or 1
        if amount is not None:
            description = _text(line, at.description) or ""
            lines.append(InvoiceLine(description, _number(line, at.quantity), price, amount))
    for charge in _all(root, at.charge):
        amount = _number(charge, at.charge_amount) or Decimal(0)
        if _text(charge, at.is_charge) in ("false", "0"):
            amount = -amount
        lines.append(InvoiceLine(_text(charge, at.charge_reason) or "", None, None, amount))
    return lines


def _all(element: Element, paths: str) -> list[Element]:
    anywhere = re.sub(r"(?<![\w])(?=[A-Z])", "{*}", paths)
    return [found for path in anywhere.split("|") for found in element.iterfind(path)]


def _text(element: Element, paths: str) -> str | None:
    texts = (" ".join("".join(found.itertext()).split()) for found in _all(element, paths))
    return next(filter(None, texts), None)


def _number(element: Element, paths: str) -> Decimal | None:
    text = _text(element, paths) or ""
    return Decimal(text) if re.fullmatch(r"[-+]?(\d{1,18}\.?\d{0,10}|\.\d{1,10})", text) else None


def _date(element: Element, paths: str) -> str | None:
    if found := re.match(r"(\d{4})-?(\d\d)-?(\d\d)", _text(element, paths) or ""):
        with suppress(ValueError):
            return date(*map(int, found.groups())).isoformat()
    return None
