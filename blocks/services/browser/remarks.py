"""What a page says after a click, where nothing marks it as an error or as good news."""

import re
from dataclasses import dataclass
from typing import Any

from blocks.services.browser.clicks import Click, Report
from blocks.services.browser.objections import LOOKS_UP, always_says, own_words
from blocks.services.browser.tab import Tab

NOT_FOUND = re.compile(r"not found|no such", re.I)
# A banner may say this of the record that has just been saved, as in "It is not published".
OF_A_STATE = re.compile(
    r"(is|are|has|have|does|do|will)( not|n.t)|missing|expired|offline|blocked|read-only|required",
    re.I,
)
NO_REPORT = re.compile(r"\b(not|no|0|be|being|already|never|by another)\b|n.t\b", re.I)


@dataclass(frozen=True)
class Remark:
    text: str
    objects: bool  # Its words say that the step has not gone through.


async def remark_on(tab: Tab, click: Click, after: Report) -> Remark | None:
    if click.is_entry or LOOKS_UP.search(click.called):
        return None
    if shortfalls := own_words(after, "shortfalls", click):
        return Remark(shortfalls[0], objects=False)
    new = [it for it in after.new("remarks", click.before) if not echoes(it["text"], click)]
    objections = [it for it in new if _objects(it, click)]
    notable = objections or [it for it in new if it["is_warning"] and click.submits]
    answers = await _answers_among(notable, tab, click, after) if notable else []
    if not answers:
        return None
    ends_a_form = click.is_final or bool(click.submits and click.values)
    is_sure = any(it["floats"] or not OF_A_STATE.fullmatch(it["wording"]) for it in objections)
    return Remark(" ".join(it["text"] for it in answers[:3]), is_sure and ends_a_form)


def echoes(message: str, click: Click) -> bool:
    """Like "Invoice rejected" after a click on Reject, in whatever colour."""
    verb = next(iter(re.findall(r"[a-z]{4,}", click.called.lower())), "")
    if not (verb and click.is_button) or NO_REPORT.search(message):
        return False
    done = rf"[^.!:]*\b{verb.rstrip('ey')}[a-z]?ed( successfully)?[.! ×]*"
    return bool(re.fullmatch(done, message, re.I))


def _objects(remark: dict[str, Any], click: Click) -> bool:
    """A notice may repeat a record's name, such as "Missing parts"."""
    wording = remark["wording"].casefold()
    if not wording or wording in " ".join([click.called, *click.values]).casefold():
        return False
    return click.is_final or not NOT_FOUND.match(wording)


async def _answers_among(
    remarks: list[dict[str, Any]], tab: Tab, click: Click, after: Report
) -> list[dict[str, Any]]:
    """The page that a click leads to may have notices that always stand there."""
    if after.each("document") == click.before.each("document"):
        return [it for it in remarks if it["floats"] or tab.page.url == click.url]
    if not click.submits:
        return []
    is_standing = not tab.traffic.shows_an_answer and await always_says(tab, remarks, "remarks")
    return [] if is_standing else remarks
