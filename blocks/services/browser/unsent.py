"""Judges a click that sent nothing: the page's own check may have refused it."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.clicks import Click, Report
from blocks.services.browser.inpage import GoneError
from blocks.services.browser.objections import (
    alert_in_place_of_saving,
    flat_refusal,
    quoted,
    refusing_dialog,
)
from blocks.services.browser.reactions import is_newly_expected
from blocks.services.browser.tab import Tab
from blocks.services.browser.verdicts import Verdict, objected

NOTHING_FOUND = re.compile(r"\bno (results?|match\w*|\w+ found)|nothing (was )?found", re.I)
ADDS = re.compile(r"\b(add|hinzufügen|ajouter|añadir|aggiungi|toevoegen)\b", re.I)
ENDS_A_FORM = re.compile(
    rf"(ok|set|change|assign|next|continue|done|weiter|suivant)\b|{ADDS.pattern}", re.I
)


async def without_a_write(browser: BlockSession, click: Click, after: Report) -> Verdict:
    tab, before = browser.tab, click.before
    is_new_page = after.each("document") != before.each("document")
    if (rejected := after.all("rejected")) and click.submits and not tab.traffic.exchanges:
        return Verdict("refused", f'The browser\'s own check says: "{" ".join(rejected[:3])}"')
    reads = tab.traffic.own_reads()
    if reads and all(it.status >= 400 or it.never_left for it in reads) and not is_new_page:
        status = reads[0].status
        reason = f"{reads[0].place} was answered with {status or 'nothing'}."
        if status == 404 and click.is_button:  # Many a look-up says "there is none" that way.
            return Verdict("nothing", warning=f'After the click on "{click.called}": {reason}')
        if click.is_button or status >= 500 or not status:
            return Verdict("refused" if 400 <= status < 500 else "outage", reason, status=status)
    came_back = not is_new_page or urlsplit(tab.page.url).path == urlsplit(click.url).path
    is_judged = click.is_final or (click.is_button and click.values and not is_new_page)
    if is_judged and (is_new_page or not opened_a_form(tab, click, after)):
        # A dialog that asks "Are you sure?" in red has refused nothing yet.
        errors = [
            it
            for it in after.new("errors", before)
            if (it["field"] or not it["is_in_dialog"]) and (click.is_final or it["is_worded"])
        ]
        words = quoted(errors) or await refusing_dialog(tab, click)
        words = words or await alert_in_place_of_saving(tab, click, after)
        has_worked = after.new("good_news", before) or await is_newly_expected(tab, click)
        if words and came_back and not has_worked and not NOTHING_FOUND.search(words):
            return Verdict("refused", f'It says: "{words}"')
        said = "" if has_worked or is_new_page else await flat_refusal(tab, click, after)
        if said and click.values:
            return objected(browser, said, "nothing")
    ends_entries = click.is_button and bool(click.values and ENDS_A_FORM.match(click.called))
    is_same_form = not is_new_page and after.each("fields_shown") == before.each("fields_shown")
    marked = after.new("wrong_fields", before) if is_same_form and not reads else []
    if marked and (ends_entries or click.is_final) and not after.new("good_news", before):
        return Verdict("refused", f'It marks "{", ".join(marked)}" as wrong.')
    has_reacted = (
        tab.traffic.exchanges or click.dialogs or tab.downloads or tab.page.url != click.url
    )
    looks = [(report.each("look"), report.each("storage")) for report in (before, after)]
    is_unchanged = not has_reacted and looks[0] == looks[1] and not click.has_own_proof
    if is_unchanged and await _was_on_dead_text(click):
        reason = "It is no link or button, and the page did not change."
        return Verdict("nothing", warning=f'After the click on "{click.called[:80]}": {reason}')
    if is_unchanged and (click.is_final or ends_entries):
        standing = quoted([it for it in after.all("errors") if it["field"]])
        reason = "Nothing was sent, and the page did not change."
        if click.values and (click.is_final or ADDS.match(click.called)):
            return Verdict("refused", f'{reason} It says: "{standing}"' if standing else reason)
        return Verdict("nothing", warning=f'After the click on "{click.called}": {reason}')
    return Verdict("nothing")


async def _was_on_dead_text(click: Click) -> bool:
    with suppress(GoneError):
        if click.element and click.text_marks:
            return bool(await click.element.call("marksOfText") == click.text_marks)
    return False


def opened_a_form(tab: Tab, click: Click, after: Report) -> bool:
    """Some forms point out their empty fields before anything has been typed."""
    has_more_fields = sum(after.each("fields_shown")) > sum(click.before.each("fields_shown"))
    return (has_more_fields or tab.page.url != click.url) and not click.values
