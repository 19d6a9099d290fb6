"""Which company sent a printed invoice."""

import re
from collections.abc import Iterator
from statistics import median

from blocks.services.documents.invoices import captions
from blocks.services.documents.invoices.captioned import SURE_OCR, heads_items
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.invoices.title import LARGE
from blocks.services.documents.layout import Box, Page, cell_under

COMPANY = re.compile(
    rf"(?<!\S)((?:[A-ZÀ-Þ][\w&'’.+-]*,? )(?:[\w&'’.+-]+,? ){{0,4}}?{captions.LEGAL_FORM})(?![\w-])"
)
REGISTERED = re.compile(
    r"\b(vat|ust|hrb|siret|siren|rcs|kvk|btw|cif|nif|p\.? ?iva|registered|kontoinhaber|capital)\b|©"
)
LEAD = re.compile(r".*(?:\b(?:by|to|from|for|of|par|von|an|door|por|da)\b|[:©|·•]|\d{4}) ", re.I)
NAME = re.compile(r"[A-ZÀ-Þ](?:[^\W\d]|[&'’.+-])+(?: (?:[^\W\d]|[&'’.+-])+){0,5}")


def supplier_on(pages: list[Page]) -> str | None:
    """The one company that is not the buyer, and is named as only the seller is."""
    buyers, sellers, registered, on_top = set(), set(), set(), set()
    cells = [plain(cell.text) for line in (pages[0] if pages else []) for cell in line]
    names_buyer = any(captions.BUYER.fullmatch(text.partition(":")[0]) for text in cells)
    for page in pages:
        for at, column, lead, name, rest in _companies(page):
            near = [text.strip(" :") for text in (plain(lead), *_captions_over(page, at, column))]
            has_title = any(captions.TITLE.search(plain(cell.text)) for cell in page[at])
            # Under a letterhead and beside the title is the buyer's place.
            heads_page = has_title and not _has_text_above(page, at, page[at][column])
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
            elif (
                lead
                or REGISTERED.search(plain(rest))
                or re.search(r"\d{4}", rest)
                or (page is pages[0] and _is_letterhead(page, at, page[at][column]))
            ):
                registered.add(name)
            elif faces_buyer or (page is pages[0] and at < 2 and (heads_page or names_buyer)):
                on_top.add(name)
    companies = (registered - buyers) or (on_top - buyers)
    # "Supplier: Alder" may be short for the letterhead's "Alder Ltd". Any other name gainsays it.
    captioned = {
        name
        for name in _captioned_names(pages[0] if pages else [])
        if not any(company.casefold().startswith(name.casefold()) for company in companies)
    }
    for names in (sellers - buyers, companies | (captioned - buyers)):
        if names:
            return min(names) if len({name.casefold() for name in names}) == 1 else None
    return None


def _is_letterhead(page: Page, at: int, cell: Box) -> bool:
    """A buyer's name may come first too, but not in large letters with no title before it."""
    usual = median(it.height for line in page for it in line)
    return at < 3 and cell.height > LARGE * usual and not _has_text_above(page, at, cell)


def _has_text_above(page: Page, at: int, cell: Box) -> bool:
    return any(it.text and it.overlap(cell) > 0 for line in page[:at] for it in line)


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
