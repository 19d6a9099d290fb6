"""Where the best match has the target's words, but may well be something else."""

import re
from typing import Any

from blocks.language.conventions import DAY_FIRST
from blocks.language.dates import NUMERIC
from blocks.services.browser.clicks import SENDS
from blocks.services.browser.inpage import Element
from blocks.services.browser.option_names import Fit, fit_of

SEARCHES = re.compile(r"(search|filter|find) (by|for) ")
DOES_MORE = re.compile(r" (all\b|(and|&) (send|e-?mail|publish|pay|post|approve|delete)\b)")
# After and before a word like Save or Send.
OTHER_DEED = re.compile(
    r" (as (a )?(draft|new|copy|template)|(a |for |this |my )?"
    r"(later|test|search|filters?|view|feedback|reminder|back|account|subscription))\b"
)
OTHER_TIME = re.compile(r"\b(re-|pre-|auto.|schedule |request |factory )$")
WITH_CENTS = re.compile(r"-?[\d.,]*\d([.,])\d\d?")
PARTS_FIRST = {"%d": "day", "%m": "month"}
LEGAL_FORM = re.compile(r",? (Ltd|Limited|LLC|Inc|PLC|GmbH|AG|KG|S\.?A|B\.?V|AB|Oy)\.?$")
ANOTHER_VERSION = re.compile(
    r"\b(old|copy|duplicate|cancell?ed|void(ed)?|deleted|archived|obsolete|revers(al|ed))\b", re.I
)


async def doubt_about(do: str, target: dict[str, Any], element: Element) -> str:
    if element.facts.get("is_mention"):
        return "no row is called that, so it took one that mentions it."
    if target.get("row") and (name := await _other_row(str(target["row"]), element)):
        return (
            f'no row is called just that, so it took "{name}". If that is meant, write it in full.'
        )
    if await _may_have_twin(target, element):
        return (
            "the search has other pages, which may have a second row of that name."
            " Add the text of a second cell (also)."
        )
    words = target.get("words") or target.get("name") or ""
    before, found, after = element.called.casefold().partition(words.casefold() or "\n")
    if not found or element.facts.get("exact", True):
        return ""
    if do == "fill":
        is_other = bool(SEARCHES.fullmatch(before))
    elif SENDS.fullmatch(words) or words.casefold() in ("cancel", "close", "reset"):
        is_other = bool(
            OTHER_TIME.search(before) or DOES_MORE.match(after) or OTHER_DEED.match(after)
        )
    else:
        is_other = bool(DOES_MORE.match(after)) or await _names_other_record(do, target, element)
    return f"nothing is called just that, so it took the {element}." if is_other else ""


async def _names_other_record(do: str, target: dict[str, Any], element: Element) -> bool:
    if do != "click" or "row" in target or element.facts["role"] not in ("link", "cell", ""):
        return False
    wanted = target.get("words") or target["name"]
    if not _is_other_name(wanted, element.called.strip(" +.…»›")):
        return False
    first_lines = (await element.call("linesOf"))[:1]
    return first_lines != [wanted] and bool(await element.call("isInRecord"))


async def doubt_about_value(text: str, element: Element) -> str:
    """A text that the field will show as it is typed, and the site may read in another way."""
    return await _doubt_about_amount(text, element) or await _doubt_about_date(text, element)


async def _doubt_about_date(text: str, element: Element) -> str:
    numbers = NUMERIC.fullmatch(text)
    is_text_field = element.facts["tag"] == "input" and element.facts["type"] != "date"
    pattern = await element.call("dateFormat") if numbers and is_text_field else ""
    if not numbers or not (asked := PARTS_FIRST.get(pattern[:2])):
        return ""
    first, second = int(numbers[1]), int(numbers[3])
    is_day_first = first > second if max(first, second) > 12 else DAY_FIRST.get()
    if first == second or is_day_first in (None, asked == "day"):
        return ""
    return f"it asks for the {asked} first, so it may misread {text}. Write it like 2027-03-31."


async def _doubt_about_amount(text: str, element: Element) -> str:
    """A site may drop a mark that it takes for that of the thousands, and still show the text."""
    cents = WITH_CENTS.fullmatch(text)
    mark = await element.call("decimalMarkFor") if cents else ""
    if cents and mark and mark != cents[1]:
        return f'the page\'s language has "{mark}" as its decimal mark, so it may misread {text}.'
    return ""


async def _may_have_twin(target: dict[str, Any], element: Element) -> bool:
    """A name may be two customers'. A number is seldom two records'."""
    name = str(target.get("row", ""))
    if not name or "also" in target or "nth" in target or any(map(str.isdigit, name)):
        return False
    return bool(await element.call("isInPagedSearch", name))


async def _other_row(wanted: str, element: Element) -> str:
    name = str(await element.call("longerRowName", wanted))
    return name if _is_other_name(wanted, name) else ""


def _is_other_name(wanted: str, name: str) -> bool:
    """A number names its record whatever stands beside it, but "Alder" is not "Alder Holdings"."""
    if any(map(str.isdigit, wanted)):
        return bool(ANOTHER_VERSION.search(name.casefold().replace(wanted.casefold(), " ")))
    return fit_of(wanted, [LEGAL_FORM.sub("", name)]) is not Fit.SAME
