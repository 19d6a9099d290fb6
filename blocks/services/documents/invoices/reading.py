"""Reads one invoice from a file of any kind. It runs in a process of its own."""

import re
from contextlib import suppress
from dataclasses import replace

from blocks.services.documents import markup, pdf, reader
from blocks.services.documents.base import Options, UnreadableFileError
from blocks.services.documents.figures import Notation
from blocks.services.documents.invoices import captions, electronic, heading
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.invoices.invoice import Invoice
from blocks.services.documents.invoices.lines import lines_on
from blocks.services.documents.invoices.supplier import supplier_on
from blocks.services.documents.invoices.totals import Reckoning, amounts_on
from blocks.services.documents.layout import Page, text_of

XML = re.compile(rb"(\xef\xbb\xbf)?\s*<(?!!doctype html|html)|\xff\xfe<|\xfe\xff\0<", re.IGNORECASE)
MAX_PAGES = 100
LOOKALIKES = re.compile(r"(?<![A-Za-z])[OIlSB](?=\d)|(?<=\d)[OoIlSB]|[A-Z][O0]\d|^[1l][A-Z]")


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
    text = "\n".join(text_of(page, "   ") for page in pages)
    invoice = Invoice("scan" if is_scan else "page", text=text)
    numbers = heading.printed(pages, captions.NUMBER, heading.identifier)
    invoice.number = _legible(heading.only(numbers), is_scan)
    orders = heading.printed(pages, captions.ORDER_NUMBER, heading.identifier)
    invoice.order_number = _legible(heading.only(orders), is_scan)
    invoice.supplier = supplier_on(pages)
    invoice.credit_note = _is_credit_note(pages, text)
    beside_total = _add_amounts(invoice, pages)
    invoice.currency = heading.currency_in(text, beside_total)
    issued = heading.printed(pages, captions.DATE, heading.date_text) or heading.lone_date(pages)
    due = heading.printed(pages, captions.DUE_DATE, heading.date_text)
    shown = heading.day_first(text, invoice.currency, list(issued), list(due))
    for name, found in (("date", issued), ("due_date", due)):
        day = heading.one_date(found, shown)
        setattr(invoice, name, day and day.isoformat())
    invoice.unclear = {name for name, it in (("due_date", due), ("order_number", orders)) if it}
    may_be_several = len(numbers) > 1 and len(pages) > 1
    # OCR can lose a large title, and only the title tells a credit note from an invoice.
    has_lost_title = is_scan and not (numbers or captions.TITLE.search(plain(text)))
    if may_be_several or has_lost_title:
        invoice.net = invoice.tax = invoice.total = invoice.lines = None
    return invoice


def _legible(number: str | None, is_scan: bool) -> str | None:
    """OCR is often sure of an O that is a 0."""
    return None if number and is_scan and LOOKALIKES.search(number) else number


def _is_credit_note(pages: list[Page], text: str) -> bool:
    cells = (cell for page in pages[:1] for line in page[:25] for cell in line)
    titles = (
        plain(cell.text) for cell in cells if not re.search(r"\d[.,]\d\d\b(?![.,])", cell.text)
    )
    return any(map(_is_credit_title, titles)) and not captions.SELF_BILLED.search(plain(text))


def _is_credit_title(text: str) -> bool:
    found = captions.CREDIT_NOTE.match(text)
    return bool(found and re.match(rf"\W*($|{captions.NO}|\S*\d|zur?\b)", text[found.end() :]))


def _add_amounts(invoice: Invoice, pages: list[Page]) -> str:
    """Gives the text around the total."""
    notation = Notation([invoice.text])
    if not notation.decimal:  # No amount has cents, so £1,200 is thousands.
        notation.decimal = "," if re.search(r"\d\.\d{3}\b", invoice.text) else "."
    amounts = amounts_on(pages, notation)
    totals = Reckoning(amounts, invoice.text, invoice.source == "scan").totals()
    if not totals:
        return ""
    invoice.net, invoice.tax, invoice.total = totals.net, totals.tax, totals.total
    sums = [it for it in (totals.net, totals.total) if it is not None]
    invoice.lines = lines_on(pages, notation, amounts, sums)
    return " ".join(
        f"{it.caption} {it.written}" for it in amounts if it.value == totals.total and it.kind
    )
