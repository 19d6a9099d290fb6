"""Which company sent a printed invoice."""

import re
from collections.abc import Iterator

from blocks.services.documents.invoices import captions
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.invoices.heading import SURE_OCR
from blocks.services.documents.layout import Page

COMPANY = re.compile(
    rf"(?<!\S)((?:[A-ZÀ-Þ][\w&'’.+-]*,? )(?:[\w&'’.+-]+,? ){{0,4}}?{captions.LEGAL_FORM})(?![\w-])"
)
REGISTERED = re.compile(
    r"\b(vat|ust|hrb|siret|siren|rcs|kvk|btw|cif|nif|p\.? ?iva|registered|kontoinhaber|capital)\b|©"
)
LEAD = re.compile(r".*(?:\b(?:by|to|from|for|of|par|von|an|door|por|da)\b|[:©|·•]|\d{4}) ", re.I)


def supplier_on(pages: list[Page]) -> str | None:
    """The one company that is not the buyer, and is named as only the seller is."""
    buyers, sellers, registered, on_top = set(), set(), set(), set()
    cells = [plain(cell.text) for line in (pages[0] if pages else []) for cell in line]
    names_buyer = any(captions.BUYER.fullmatch(text.partition(":")[0]) for text in cells)
    for page in pages:
        for at, column, lead, name, rest in _companies(page):
            near = [text.strip(" :") for text in (plain(lead), *_captions_over(page, at, column))]
            has_title = any(captions.TITLE.search(plain(cell.text)) for cell in page[at])
            faces_buyer = any(
                captions.BUYER.fullmatch(plain(it.text).strip(":")) for it in page[at][column + 1 :]
            )
            if any(map(captions.BUYER.fullmatch, near)):
                buyers.add(name)
            elif any(map(captions.SELLER.fullmatch, near)):
                sellers.add(name)
            elif lead and "©" not in lead:
                continue
            elif lead or REGISTERED.search(plain(rest)) or re.search(r"\d{4}", rest):
                registered.add(name)
            elif faces_buyer or (page is pages[0] and at < 2 and (has_title or names_buyer)):
                on_top.add(name)
    for names in (sellers - buyers, registered - buyers, on_top - buyers):
        if names:
            return min(names) if len({name.casefold() for name in names}) == 1 else None
    return None


def _companies(page: Page) -> Iterator[tuple[int, int, str, str, str]]:
    """Each one's line and place in it, and its cell's text before, in and after its name."""
    for at, line in enumerate(page):
        for column, cell in enumerate(line):
            if not (found := COMPANY.search(cell.text)) or cell.confidence < SURE_OCR:
                continue
            lead = LEAD.match(cell.text[: found.end()])
            start = lead.end() if lead else 0
            name = COMPANY.fullmatch(cell.text[start : found.end()])
            if name and not captions.BANK.search(plain(name[0])):
                yield at, column, cell.text[:start], name[0], cell.text[found.end() :]


def _captions_over(page: Page, at: int, column: int) -> Iterator[str]:
    cell = page[at][column]
    if column:
        yield plain(page[at][column - 1].text)
    for line in page[max(at - 4, 0) : at]:
        for above in line:
            if above.overlap(cell) > 0 and cell.middle - above.middle < 3.5 * cell.height:
                yield plain(above.text).partition(":")[0]
