"""The name in large letters at the top of a page."""

import re

from blocks.services.documents.invoices import captions
from blocks.services.documents.invoices.captioned import SURE_OCR
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.invoices.title import LARGE, is_large
from blocks.services.documents.layout import Box, Page, cell_under

VERY_LARGE = 1.4
STARS = " *★"
NAME = re.compile(r"[A-ZÀ-Þ](?:[^\W\d]|[&'’.+-])+(?: (?:[^\W\d]|[&'’.+-])+){0,5}")
HAS_LEGAL_FORM = re.compile(rf" {captions.LEGAL_FORM}(?![\w-])")
NUMBERED = re.compile(rf"\W*({captions.NO})?\W*\S*\d.*")


def is_letterhead(page: Page, at: int, cell: Box) -> bool:
    """A buyer's name may come first too, but not in large letters with no title before it."""
    stands_out = is_large(page, cell) or is_large(page[:5], cell, VERY_LARGE)
    return at < 3 and stands_out and not has_text_above(page, at, cell)


def has_text_above(page: Page, at: int, cell: Box) -> bool:
    return any(it.text and it.overlap(cell) > 0 for line in page[:at] for it in line)


def logo_on(page: Page) -> Box | None:
    """The one letterhead in very large letters, if it has no legal form."""
    found = []
    for at, line in enumerate(page[:3]):
        for cell in line:
            text = plain(cell.text).rstrip(STARS)
            is_name = NAME.fullmatch(text.capitalize()) and not HAS_LEGAL_FORM.search(cell.text)
            is_other = captions.NO_NAME.search(text) or captions.NO_LETTERHEAD.search(text)
            is_on_top = is_large(page, cell, VERY_LARGE) and not has_text_above(page, at, cell)
            if is_name and is_on_top and not is_other and cell.confidence >= SURE_OCR:
                found.append(cell)
    return found[0] if len(found) == 1 else None


def trade_name(page: Page, logo: Box) -> str | None:
    """The logo's text, if it is whole and can be no title in unknown words."""
    at = next(at for at, line in enumerate(page) if logo in line)
    under = cell_under(page, at, logo, reach=1.2)
    if under and LARGE * under.height > logo.height and not _is_title(page, under):
        return None
    has_title = any(_is_title(page, cell) for line in page for cell in line)
    return logo.text.rstrip(STARS) if has_title or captions.INN.search(plain(logo.text)) else None


def is_short_for(logo: Box, name: str) -> bool:
    letters = re.findall(r"\w", plain(logo.text))
    return bool(re.match(r"\W*" + r"\W*".join(letters) + r"\b", plain(name)))


def _is_title(page: Page, cell: Box) -> bool:
    text = plain(cell.text)
    if is_large(page, cell):
        return bool(captions.ANY_TITLE.search(text))
    return bool(captions.OWN_TITLE.fullmatch(NUMBERED.sub("", text)))
