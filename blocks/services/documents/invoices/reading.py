"""Reads one invoice from a file of any kind. It runs in a process of its own."""

import re
from contextlib import suppress
from dataclasses import replace

from blocks.services.documents import markup, pdf, reader
from blocks.services.documents.base import Options, UnreadableFileError
from blocks.services.documents.invoices import captions, electronic, heading, money, title
from blocks.services.documents.invoices.amounts import amounts_on
from blocks.services.documents.invoices.captioned import only, printed, with_captions_unwrapped
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.invoices.invoice import AMOUNTS, Invoice
from blocks.services.documents.invoices.lines import lines_on
from blocks.services.documents.invoices.repeats import without_carried_sums, without_conversions
from blocks.services.documents.invoices.supplier import supplier_on
from blocks.services.documents.invoices.totals import Reckoning
from blocks.services.documents.layout import Page, text_of

XML = re.compile(rb"(\xef\xbb\xbf)?\s*<(?!!doctype html|html)|\xff\xfe<|\xfe\xff\0<", re.IGNORECASE)
MAX_PAGES = 100
LOOKALIKES = re.compile(r"(?<![A-Za-z])[OIlSB](?=\d)|(?<=\d)[OoIlSB]|[A-Z][O0]\d|^[1l][A-Z]")
MISREAD_NUMERO = re.compile(r"N\S? ")


def read(content: bytes, filename: str, options: Options) -> Invoice:
    if XML.match(content):
        if invoice := electronic.read(markup.parsed(content)):
            return invoice
        raise UnreadableFileError("It is XML, but no e-invoice in CII or UBL.")
    if b"%PDF" in content[:1024] and (invoice := _embedded(content, options)):
        return invoice
    document = reader.read(content, filename, replace(options, as_text=True))
    if document.is_archive:
        raise UnreadableFileError("It is a ZIP file.", 'Unpack it with "Read a file" first.')
    if len(document.pages) > MAX_PAGES:
        raise UnreadableFileError(f"It has more than {MAX_PAGES} pages.", "Split it first.")
    return from_pages(document.pages, document.is_scan)


def _embedded(content: bytes, options: Options) -> Invoice | None:
    with pdf.opened(content, options.password) as document:
        for index in range(document.count_attachments()):
            with suppress(UnreadableFileError, RuntimeError):  # The printed page is still there.
                data = bytes(document.get_attachment(index).get_data())
                if XML.match(data) and (invoice := electronic.read(markup.parsed(data))):
                    first_pages = map(document.get_page, range(min(len(document), 3)))
                    invoice.text = "".join(it.get_textpage().get_text_range() for it in first_pages)
                    return invoice
    return None


def from_pages(pages: list[Page], is_scan: bool) -> Invoice:
    pages = [title.with_letters_closed_up(page) for page in pages]
    text = "\n".join(text_of(page, "   ") for page in pages)
    invoice = Invoice("scan" if is_scan else "page", text=text)
    first_page = pages[0] if pages else []
    is_credit_note = title.is_credit_note(first_page, text)
    invoice.credit_note = bool(is_credit_note)
    pages = [with_captions_unwrapped(page) for page in pages]
    numbers = heading.numbers(pages, invoice.credit_note)
    invoice.number = _legible(only(numbers), is_scan)
    orders = printed(pages, captions.ORDER_NUMBER, heading.identifier)
    invoice.order_number = _legible(only(orders), is_scan)
    invoice.supplier = supplier_on(pages)
    beside_total = _add_amounts(invoice, pages)
    invoice.currency = heading.currency_in(text, beside_total)
    issued = heading.issue_dates(pages, only(numbers), invoice.credit_note)
    due = printed(pages, captions.DUE_DATE, heading.date_text)
    shown = heading.day_first(text, invoice.currency, list(issued), list(due))
    invoice.date, invoice.due_date = heading.issued_and_due(issued, due, shown)
    invoice.unclear = {name for name, it in (("due_date", due), ("order_number", orders)) if it}
    may_be_several = len(numbers) > 1 and len(pages) > 1
    # OCR can lose a large title, and only the title tells a credit note from an invoice.
    has_lost_title = is_scan and not (numbers or captions.TITLE.search(plain(text)))
    if may_be_several or has_lost_title:
        invoice.net = invoice.tax = invoice.total = invoice.lines = None
    if is_credit_note is None and (invoice.total or 0) >= 0:
        invoice.withhold(*AMOUNTS, "lines")
    if _has_anothers_number(invoice, pages, is_credit_note):
        invoice.number = None
    if any(heading.lacks_series(pages, number) for number in numbers):
        invoice.withhold("number")
    if title.is_no_invoice(first_page):
        invoice.withhold("number", "date", "due_date", *AMOUNTS, "lines")
    return invoice


def _has_anothers_number(invoice: Invoice, pages: list[Page], is_credit_note: bool | None) -> bool:
    """A credit note names its invoice, and an invoice may name a credit note."""
    credits = printed(pages, captions.CREDIT_NOTE_NUMBER, heading.identifier)
    if captions.SELF_BILLED.search(plain(invoice.text)):
        return False
    if not credits:
        invoices = printed(pages, [captions.INVOICE_NUMBER], heading.identifier)
        return is_credit_note is not False and invoice.number in invoices
    return (invoice.number in credits) != is_credit_note


def _legible(number: str | None, is_scan: bool) -> str | None:
    """OCR is often sure of an O that is a 0, and of an N2 that is the sign for "number"."""
    is_suspect = number and (LOOKALIKES.search(number) or MISREAD_NUMERO.match(number))
    return None if is_scan and is_suspect else number


def _add_amounts(invoice: Invoice, pages: list[Page]) -> str:
    """Gives the text around the total."""
    notation = money.notation_of(invoice.text)
    as_printed, pages = pages, [money.with_credits_negative(page) for page in pages]
    amounts = without_conversions(without_carried_sums(amounts_on(pages, notation)), invoice.text)
    totals = Reckoning(amounts, invoice.text, invoice.source == "scan").totals()
    if not totals:
        if pages != as_printed:  # A model's amounts are not checked for their sign.
            invoice.withhold(*AMOUNTS)
        return ""
    invoice.net, invoice.tax, invoice.total = totals.net, totals.tax, totals.total
    sums = [it for it in (totals.net, totals.total) if it is not None]
    invoice.lines = lines_on(pages, notation, amounts, sums)
    return " ".join(
        f"{it.caption} {it.written}" for it in amounts if it.value == totals.total and it.kind
    )
