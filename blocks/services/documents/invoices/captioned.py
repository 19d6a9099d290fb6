"""Finds the values that follow a caption, and says which are surely this invoice's own.

A value that is not sure is never given, but it is a rival to any other.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from statistics import median

from blocks.services.documents.figures import amounts_in, dates_in
from blocks.services.documents.invoices import amount_words, captions
from blocks.services.documents.invoices.captions import plain
from blocks.services.documents.invoices.title import LARGE, MONEY, heads_items
from blocks.services.documents.layout import Box, Line, Page, cell_under

Take = Callable[[str], str | None]
"""The value that a text starts with, if it starts with one."""
Found = dict[str, bool]
"""Values, and whether each is sure."""

SURE_OCR = 85
HEAD_LINES = 4
TITLES = (captions.TITLE, captions.BILL_TITLE)
LEAD_IN = re.compile(r"(?:[\s:.#=–-]|n\s?°|n[or]\b|id(?=[ :]))*")
PAIR = re.compile(r"[^\d:/]+/[^\d:/]+")
SECOND_CAPTION = re.compile(r"\.? ?/ ?[a-z][^\d:#]*?(?=:|#|$| \S*\d)| ?\([a-z][^\d)]*\)")


def printed(pages: list[Page], tiers: list[re.Pattern[str]], take: Take) -> Found:
    """Those under the surest kind of caption that has any."""
    for caption in tiers:
        if found := joined(
            *({value: sure} for it in pages for value, sure in _after(it, caption, take))
        ):
            return found
    return {}


def with_captions_unwrapped(page: Page) -> Page:
    """A narrow column breaks "Due date" in two. The value's line gets the whole caption."""
    lines = [list(line) for line in page]
    for at, line in enumerate(page):
        for cell in line:
            under = cell_under(page, at, cell, reach=1.4)
            if not under or cell.height > LARGE * under.height:
                continue
            whole = replace(under, text=f"{cell.text} {under.text}")
            text = plain(whole.text).rstrip(" .:")
            lower = next(index for index, it in enumerate(page) if under in it)
            ends_upper, ends_lower = cell is line[-1], under is page[lower][-1]
            is_pair = PAIR.fullmatch(text) and "/" in (cell.text[-1:], under.text[:1])
            if not (captions.TWO_WORDS.fullmatch(text) or (is_pair and (ends_upper or ends_lower))):
                continue
            has_line_between = lower == at + 2 and page[at + 1][0].left > cell.right
            if is_pair and ends_lower and not ends_upper:
                lines[at][line.index(cell)] = replace(cell, text=whole.text)
            elif ends_upper and ends_lower and has_line_between:
                lines[lower].pop()
                lines[at + 1] = [whole, *page[at + 1]]
            else:
                lines[lower][page[lower].index(under)] = whole
    return [line for line in lines if line]


def joined(*parts: Found) -> Found:
    found: Found = {}
    for part in parts:
        for value, is_sure in part.items():
            found[value] = found.get(value, False) or is_sure
    return found


def only(found: Found) -> str | None:
    return next(iter(found)) if list(found.values()) == [True] else None


def _after(page: Page, caption: re.Pattern[str], take: Take) -> Iterator[tuple[str, bool]]:
    usual = median([cell.height for line in page for cell in line] or [0])
    for at, line in enumerate(page):
        if caption in captions.NEED_A_TITLE and not _is_in_heading(page, at):
            continue
        for cell in line:
            is_large = cell.height > LARGE * usual
            for hit in _hits(caption, plain(cell.text), is_large):
                end = SECOND_CAPTION.match(hit.string, hit.end()) or hit
                rest = _without_lead_in(cell.text[end.end() :])
                take_own = partial(_own_part, take, hit, end.end())
                holder = cell if rest else _near(page, at, cell, take_own, caption in TITLES)
                text = rest or _without_lead_in(holder.text if holder else "")
                if not (holder and (value := take_own(text))) or _is_booked(page, at, cell, holder):
                    continue
                after = text.partition(value)[2]
                is_own = caption in captions.ANYWHERE or (
                    _has_clear_start(hit, is_large)
                    and not (caption is captions.BARE_DATE and _is_anothers(page, at, cell, hit))
                )
                is_whole = _is_whole(caption, value, after)
                yield value, is_own and is_whole and _is_legible(value, holder)


def _own_part(take: Take, caption: re.Match[str], end: int, text: str) -> str | None:
    """After "Number / Date" stand two values. After a caption in two languages stands one."""
    whole = re.split(r"\d", caption.string[:end])[-1]
    if caption.re is captions.BARE_DATE and captions.OTHER_DAY.search(whole):
        return None
    first, slash, second = (part.strip(" .:") for part in whole.partition("/"))
    is_translated = all(caption.re.search(it) or _names_the_invoice(it) for it in (first, second))
    may_be_two = dates_in(text.partition(" / ")[2]) or captions.BILL_NUMBER.search(whole)
    if not slash or (is_translated and not may_be_two):
        return take(text)
    is_second = "/" not in caption.string[caption.start() : end]
    other = first if is_second else second
    is_bare_date = caption.re is captions.BARE_DATE and not re.search(captions.DAY, first)
    if is_bare_date and not _names_the_invoice(first):
        return None
    is_other_number = captions.OTHER_NUMBER.search(other)
    values = text.split(" / ")
    if len(values) == 2:
        return take(values[is_second]) if is_other_number or dates_in(text) else None
    rest = text.partition("/")[2]
    return None if rest and (is_other_number or dates_in(rest)) else take(text)


def _names_the_invoice(text: str) -> bool:
    is_named = captions.ANY_TITLE.search(text) or captions.INVOICE_NUMBER.search(text)
    return bool(is_named or captions.BARE_NUMBER.fullmatch(text))


def _hits(caption: re.Pattern[str], text: str, is_large: bool) -> Iterator[re.Match[str]]:
    if caption in captions.DUE_DATE and captions.OTHER_DEADLINE.search(text):
        return
    for hit in caption.finditer(text):
        before = text[: hit.start()]
        is_mention = caption is captions.TITLE and not captions.BEFORE_A_TITLE.fullmatch(before)
        if (not is_mention or _is_long_title(before, is_large)) and not _is_about_another(before):
            yield hit


def _is_long_title(before: str, is_large: bool) -> bool:
    """In large type, one more word only says what kind of invoice this is."""
    return is_large and len(before.split()) == 1


def _has_clear_start(caption: re.Match[str], is_large: bool) -> bool:
    """Unknown words before it may make it another document's."""
    before = caption.string[: caption.start()]
    return bool(captions.BEFORE_A_CAPTION.fullmatch(before)) or _is_long_title(before, is_large)


def _is_whole(caption: re.Pattern[str], value: str, after: str) -> bool:
    """The signs after a value may be its end."""
    if caption in captions.DUE_DATE:
        return True
    if caption in captions.ORDER_NUMBER:
        return bool(captions.AFTER_AN_ORDER.match(plain(after)))
    may_go_on = not dates_in(value) and captions.NUMBER_GOES_ON.match(after)
    return bool(captions.AFTER_A_VALUE.match(plain(after))) and not may_go_on


def _is_anothers(page: Page, at: int, cell: Box, caption: re.Match[str]) -> bool:
    """A date under "Payment", or beside an order's number and not under the invoice's."""
    over = [it for line in page[max(at - 1, 0) : at] for it in line if abs(it.left - cell.left) < 2]
    headings = [it for it in over if it is page[at - 1][-1]]
    if any(captions.OTHER_DAYS_HEADING.fullmatch(plain(it.text)) for it in headings):
        return True
    is_under_number = any(captions.INVOICE_NUMBER.match(plain(it.text)) for it in over)
    return _follows_another(page[at], cell, caption) and (
        caption.start() > 0 or not is_under_number
    )


def _follows_another(line: Line, cell: Box, caption: re.Match[str]) -> bool:
    """As in "Order 55, Date: 3 May". A line of captions over their values is no such case."""
    earlier = [plain(it.text) for it in line if it.left < cell.left][-2:]
    before = " ".join([*earlier, caption.string[: caption.start()]])
    named = list(captions.OTHER_PAPER.finditer(before))
    since = before[named[-1].end() :] if named else ""
    return bool(re.search(r"\d", since)) and not captions.TITLE.search(since)


def _is_booked(page: Page, at: int, cell: Box, holder: Box) -> bool:
    """It is in a line of an account: beside an amount that no caption calls a total."""
    line = next(it for it in page[at:] if holder in it)
    later = [it for it in line if it.left > holder.left]
    sums = [it for it in later if any(MONEY.search(found[0]) for found in amounts_in(it.text))]
    if not sums or sums[0].height > LARGE * holder.height:
        return False
    is_field = ":" in cell.text or (holder is not cell and line is page[at])
    if is_field and re.match(r"[^\W\d]{4}", later[0].text):
        return False  # The amount is in another column of the page, with a caption of its own.
    above = page[at - 1] if at and line is page[at] and not heads_items(page[at - 1]) else []
    if at < HEAD_LINES and holder is cell and any(it.overlap(sums[0]) > 0 for it in above):
        return False  # A box with the amount stands beside the heading.
    near = [
        *(later if line is page[at] else page[at]),
        *(it for it in above if it.overlap(sums[0]) > 0),
    ]
    return not any(amount_words.OWN_SUM.search(plain(it.text)) for it in near)


def _is_legible(value: str, cell: Box) -> bool:
    parts = [word for word in cell.words if word.text in value or value in word.text] or [cell]
    return all(word.confidence >= SURE_OCR for word in parts)


def _is_about_another(before: str) -> bool:
    """By the two words before the caption, or before an invoice that its sentence names."""
    ends = [len(before), *(it.start() for it in captions.TITLE.finditer(before))]
    leads = (" ".join(before[:end].split()[-2:]) for end in ends)
    return any(map(captions.ANOTHER_DOCUMENT.search, leads))


def _is_in_heading(page: Page, at: int) -> bool:
    """Near a title, or beside the invoice's date."""
    near = page[max(at - 3, 0) : at + 2]
    has_title = any(captions.ANY_TITLE.search(plain(it.text)) for line in near for it in line)
    return has_title or any(captions.INVOICE_DATE.fullmatch(plain(it.text)) for it in page[at])


def _near(page: Page, at: int, cell: Box, take: Take, is_title: bool) -> Box | None:
    """The value beside a caption, else the one under it."""
    near = [it for it in page[at] if it.left > cell.left and _without_lead_in(it.text)][:1]
    if not heads_items(page[at]) and (under := cell_under(page, at, cell)):
        lower = next(index for index, line in enumerate(page) if under in line)
        second = cell_under(page, lower, under, reach=2.2)
        if not (second and len(page[at]) > 2 and take(second.text) == second.text):
            near.append(under)  # Else it heads a column of them.
    for other in near:
        rest = _without_lead_in(other.text)
        # Near a large title may stand anything, such as a telephone number.
        is_marked = rest != other.text or re.fullmatch(r"\S*[A-Z]\S*", rest)
        is_caption = other in page[at] and cell.height < 1.15 * other.height and " " not in rest
        is_subtitle = 0 < other.middle - cell.middle < 1.3 * cell.height and re.fullmatch(
            r"\d{1,7}", rest
        )
        is_caption |= other not in page[at] and _is_among_captions(page[at], cell)
        if take(rest) and (not is_title or is_marked or is_caption or is_subtitle):
            return other
    return None


def _is_among_captions(line: Line, cell: Box) -> bool:
    """As "Invoice" is beside "Date", in a row of captions over their values."""
    return any(
        re.fullmatch(rf"\D*{captions.DAY}\D*", plain(it.text)) and cell.height < LARGE * it.height
        for it in line
    )


def _without_lead_in(text: str) -> str:
    lead_in = LEAD_IN.match(plain(text))
    return text[lead_in.end() if lead_in else 0 :]
