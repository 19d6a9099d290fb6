"""Which company sent a printed invoice."""

import re
from collections.abc import Iterator

from blocks.services.documents.invoices import captions
from blocks.services.documents.invoices.captioned import SURE_OCR
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.invoices.letterhead import (
    NAME,
    has_text_above,
    is_letterhead,
    is_short_for,
    logo_on,
    trade_name,
)
from blocks.services.documents.invoices.title import heads_items
from blocks.services.documents.layout import Box, Page, cell_under, text_of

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
    logo = logo_on(pages[0]) if pages else None
    for page in pages:
        for at, column, lead, name, rest in _companies(page):
            near = [text.strip(" :") for text in (plain(lead), *_captions_over(page, at, column))]
            has_title = any(captions.TITLE.search(plain(cell.text)) for cell in page[at])
            # Under a letterhead and beside the title is the buyer's place.
            heads_page = has_title and not has_text_above(page, at, page[at][column])
            faces_buyer = any(
                captions.BUYER.fullmatch(plain(it.text).strip(":")) for it in page[at][column + 1 :]
            )
            if captions.SELLER.fullmatch(near[0]):  # Whatever the next column says.
                sellers.add(name)
            elif any(map(captions.BUYER.fullmatch, near)):
                buyers.add(name)
            elif any(map(captions.SELLER.fullmatch, near)):
                sellers.add(name)
            elif lead and "©" not in lead:
                continue
            elif logo and is_short_for(logo, name):
                registered.add(name)
            elif logo and captions.TRADE_ONLY.fullmatch(plain(name.rpartition(" ")[0])):
                continue  # The logo is the first half of its name.
            elif (
                lead
                or REGISTERED.search(plain(rest))
                or re.search(r"\d{4}", rest)
                or (page is pages[0] and is_letterhead(page, at, page[at][column]))
            ):
                registered.add(name)
            elif faces_buyer or (page is pages[0] and at < 2 and (heads_page or names_buyer)):
                on_top.add(name)
    # Beside another's letterhead, the top of the page is the buyer's place.
    companies = (registered - buyers) or (set() if logo else on_top - buyers)
    text = plain(" ".join(map(text_of, pages)))
    if captions.SELF_BILLED.search(text):  # The buyer wrote it, on its own paper.
        companies, logo = set(), None
    # "Supplier: Alder" may be short for the letterhead's "Alder Ltd". Any other name gainsays it.
    captioned = {
        name
        for name in _captioned_names(pages[0] if pages else [])
        if not any(company.casefold().startswith(name.casefold()) for company in companies)
    }
    for names in (sellers - buyers, companies | (captioned - buyers)):
        if names:
            return min(names) if len({name.casefold() for name in names}) == 1 else None
    if logo and not captions.ON_BEHALF.search(text) and not _is_gainsaid(pages[0], logo):
        return trade_name(pages[0], logo)
    return None


def _is_gainsaid(page: Page, logo: Box) -> bool:
    """The logo is the buyer's, or the page has a seller whose name could not be read."""
    for at, line in enumerate(page):
        for column, cell in enumerate(line):
            caption, _, rest = plain(cell.text).partition(":")
            near = [caption, *_captions_over(page, at, column)]
            is_buyers = any(captions.BUYER.fullmatch(it.strip(" :")) for it in near)
            if is_buyers and is_short_for(logo, rest or caption):
                return True
            if captions.SUPPLIER.match(caption):
                return True
    return False


def _captioned_names(page: Page) -> Iterator[str]:
    """What stands after or under "Supplier", with or without a legal form."""
    firsts = {plain(cell.text).partition(":")[0].strip() for line in page for cell in line}
    for at, line in enumerate(page):
        for column, cell in enumerate(line):
            caption, _, rest = (part.strip() for part in cell.text.partition(":"))
            may_be_journey = plain(caption) == "from" and "to" in firsts
            if not captions.SUPPLIER.fullmatch(plain(caption)) or may_be_journey:
                continue
            if rest:
                near = [(rest, cell)]
            elif heads_items(line):
                continue
            else:
                others = [*line[column + 1 : column + 2], cell_under(page, at, cell)]
                near = [(it.text, it) for it in others if it]
            yield from (name for text, box in near if (name := _name_in(text, box)))


def _name_in(text: str, cell: Box) -> str | None:
    """The name that `text` starts with, unless it is another caption."""
    company = COMPANY.match(text)
    name = company[0] if company else re.split(r", | [·•|–-] ", text)[0]
    is_caption = captions.NO_NAME.search(plain(name)) or captions.BUYER.match(plain(name))
    is_name = company or (NAME.fullmatch(name) and not is_caption)
    return name if is_name and cell.confidence >= SURE_OCR else None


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
