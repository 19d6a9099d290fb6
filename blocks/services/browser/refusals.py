"""Judges what a click or a key caused: whether it sent something, and what the site made of it."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from blocks.services.browser import entries
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.clicks import SENDS, Click, Report
from blocks.services.browser.objections import (
    always_says,
    flat_refusal,
    own_words,
    quoted,
    quoted_by_validation,
    refusing_dialog,
)
from blocks.services.browser.reactions import (
    await_reaction,
    awaits_socket,
    is_newly_expected,
    only_boasts,
)
from blocks.services.browser.remarks import echoes, remark_on
from blocks.services.browser.replies import is_bare_no
from blocks.services.browser.sign_in_form import SIGN_OUT, is_sign_in_address, lapsed_sign_in
from blocks.services.browser.tab import PAGE_SECONDS, Tab
from blocks.services.browser.traffic import GATEWAY_ERRORS, Exchange
from blocks.services.browser.unsent import ADDS, NOTHING_FOUND, opened_a_form, without_a_write
from blocks.services.browser.verdicts import Verdict, objected

STILL_EMPTY = re.compile(r"\b(empty|blank|required|mandatory)\b", re.I)
OUTAGES = (408, 425, 429, 503)  # The site says that it did nothing, and to come back.
UNCONFIRMED = (
    "the form came back as it was filled in, with no word that it was saved. Check on the site, "
    "and give the step something to expect."
)
ERROR_PAGE = 1500  # Characters, with its menus.
SHORT_PAGE = 80  # Characters beside its message.


async def judge(browser: BlockSession, click: Click) -> Verdict:
    after = await await_reaction(browser, click)
    verdict = await _verdict(browser, click, after)
    if verdict.outcome not in ("nothing", "sent"):
        return verdict
    if click.submits and click.is_unfinished:
        return Verdict("unknown", f"The page was still at work after {PAGE_SECONDS} seconds.")
    if not verdict.warning and (verdict.outcome == "sent" or (click.is_final and click.values)):
        verdict = await _with_remark(browser, click, after, verdict)
        if verdict.outcome == "failed":
            return verdict
    what, sent_nothing = f'After the click on "{click.called}"', verdict.outcome == "nothing"
    if sent_nothing and click.was_held_back and not verdict.stored:
        verdict.warning = f"{what}, the page offered to undo it, and sent nothing to the site."
    if sent_nothing and (click.is_final or (browser.tab.entries and not click.is_entry)):
        earlier, now = (sum(report.each("hand_overs")) for report in (click.before, after))
        verdict.may_be_sent_later = now > earlier
    if click.has_own_proof:
        return verdict
    if not click.judged_writes and awaits_socket(browser.tab, click, after):
        verdict.warning = f"{what}, the page sent a message and showed no answer."
    verdict.open_question = _open_question(click, after, sent_nothing=sent_nothing)
    is_plain_text = bool(click.element and not click.element.facts["role"])
    says_it_saves = click.is_final or (is_plain_text and SENDS.match(click.called))
    if sent_nothing and says_it_saves and click.values and not verdict.stored:
        verdict.is_unsent = not _may_have_saved(browser.tab, click, after)
    return verdict


async def _with_remark(
    browser: BlockSession, click: Click, after: Report, verdict: Verdict
) -> Verdict:
    if not (remark := await remark_on(browser.tab, click, after)):
        return verdict
    has_worked = after.new("good_news", click.before) or await is_newly_expected(browser.tab, click)
    if remark.objects and not has_worked and browser.on_refusal == "fail":
        return Verdict("failed", f'The page says: "{remark.text}"')
    warning = f'After the click on "{click.called}", the page says: "{remark.text}"'
    return replace(verdict, warning=warning)


def _open_question(click: Click, after: Report, *, sent_nothing: bool) -> str:
    """What the page has begun to ask, in place of doing what the click said."""
    if click.is_entry or after.new("good_news", click.before):
        return ""
    dialogs = after.new("dialogs", click.before) if click.is_final else []
    asked = [it for it in dialogs if "?" in it or (sent_nothing and click.values)]
    if sent_nothing and after.each("document") == click.before.each("document"):
        asked += after.new("questions", click.before)
    if SENDS.match(click.called) or click.is_final:
        asked += own_words(after, "demands", click)
    return next(iter(asked), "")


def _may_have_saved(tab: Tab, click: Click, after: Report) -> bool:
    """Without a write: by opening a page, or by a GET or a download that the page says worked."""
    if any(it.is_page for it in tab.traffic.exchanges):
        return True
    return bool(after.new("good_news", click.before)) and not only_boasts(tab, click, after)


async def _verdict(browser: BlockSession, click: Click, after: Report) -> Verdict:
    tab = browser.tab
    writes, own = tab.traffic.writes(click.url), tab.traffic.own_writes(click.url, click.values)
    click.judged_writes = len(writes)
    if click.is_entry and not any(it.is_page for it in own):
        if failed := [it for it in own if it.first_status >= 500]:
            return Verdict("refused", f"It answered with status {failed[0].first_status}.")
        return Verdict("nothing")
    if own and (verdict := await _by_answers(browser, click, own, after)):
        return verdict
    went_by_socket = (click.submits or click.was_held_back) and tab.traffic.socket_messages
    if own or went_by_socket:
        return await _by_messages(browser, click, own, after)
    verdict = await without_a_write(browser, click, after)
    if any(not (it.never_left or it.is_routine or it.first_status >= 400) for it in writes):
        # A request that only looked like chatter must still never be repeated.
        verdict.outcome = "sent" if verdict.outcome == "nothing" else verdict.outcome
    verdict.stored = after.each("storage") != click.before.each("storage")
    return verdict


async def _by_answers(
    browser: BlockSession, click: Click, own: list[Exchange], after: Report
) -> Verdict | None:
    """None if the site took all that was sent, as far as HTTP tells."""
    if all(it.never_left for it in own):
        failure = browser.session.why_not_loaded(browser.tab, own[0].request.url, own[0].failure)
        return Verdict("outage", f"Nothing was sent. {failure}")
    for it in own:
        if it.first_status in GATEWAY_ERRORS:
            return Verdict("unknown", f"{it.place} was answered with {it.status} by a gateway.")
        if not it.first_status:
            if click.submits or it.is_page or it.carries(click.values):
                return Verdict("unknown", f"{it.place} was sent, and no answer came.")
            return Verdict("sent", warning=f"{it.place} was sent, and no answer came.")
    if refused := [it for it in own if it.first_status >= 400]:
        status = refused[0].first_status
        words = quoted(after.new("errors", click.before)) or await refused[0].complaint()
        words = words or (after.each("opening")[0] if refused[0].is_page and after.parts else "")
        reason = f"It answered with status {status}" + (f': "{words}"' if words else ".")
        if len(refused) < len(own):
            return Verdict("failed", f"{reason} Another part of it went through.")
        return Verdict("outage" if status in OUTAGES else "refused", reason, status=status)
    led_to_sign_in = any(
        it.is_redirected and it.reply and is_sign_in_address(browser, it.reply.url) for it in own
    )
    is_watching = browser.watches_sign_in and not SIGN_OUT.search(click.called)
    if is_watching and (led_to_sign_in or await lapsed_sign_in(browser)):
        return Verdict(
            "unknown", "It was answered with the sign-in form, so it may not have counted."
        )
    if is_watching and (said := own_words(after, "lapses", click)):
        return Verdict("unknown", f'It may not have counted, since the page says: "{said[0]}"')
    for it in own:
        if it.status >= 400:
            return Verdict("unknown", f"The page after {it.place} answered with {it.status}.")
    if browser.tab.page.url.startswith("chrome-error:"):
        return Verdict("unknown", f"The page after {own[0].place} could not be opened.")
    return None


async def _by_messages(
    browser: BlockSession, click: Click, own: list[Exchange], after: Report
) -> Verdict:
    """The site answered with 200. Many say only on the page that they refuse."""
    tab, before = browser.tab, click.before
    is_new_page = after.each("document") != before.each("document")
    errors = after.new("errors", _without(before, tab.refusals if is_new_page else []))
    errors = [it for it in errors if click.is_final or not NOTHING_FOUND.search(it["text"])]
    errors = [it for it in errors if not echoes(it["text"], click)]
    errors = [
        it for it in errors if not any(it["text"] in value.splitlines() for value in click.values)
    ]
    if not (is_new_page or click.is_final or click.submits) and opened_a_form(tab, click, after):
        errors = [it for it in errors if not STILL_EMPTY.search(it["text"])]
    if errors and own and all(it.is_json for it in own) and await _was_only_reset(browser, errors):
        errors = []
    words = quoted(errors) or await refusing_dialog(tab, click)
    for exchange in own:
        words = words or await exchange.complaint()
    was_redirected = any(it.is_page and it.is_redirected for it in own)
    form_came_back = bool(click.values) and await entries.still_stand(browser)
    went_elsewhere = urlsplit(tab.page.url).path != urlsplit(click.url).path
    was_led_on = was_redirected or (went_elsewhere and not any(it.is_page for it in own))
    is_asked_again = is_new_page and form_came_back and not was_led_on
    if not words and is_asked_again:
        words = " ".join(after.new("complaints", before)[:3])
    words = words or await quoted_by_validation(browser)
    has_good_news = after.new("good_news", before)
    if not words:
        # A form with nothing typed into it cannot be told from the next page.
        was_typed = any(it.step.do == "fill" and it.step.value for it in tab.entries)
        if has_good_news or await is_newly_expected(tab, click):
            return Verdict("sent")
        if said := await flat_refusal(tab, click, after, was_redirected=was_redirected):
            return objected(browser, said, "sent")
        if click.is_final and was_typed and (said := await _bare_no(own)):
            reason = f"The site's only answer was {said}, so it may not have been saved."
            return Verdict("failed", reason) if form_came_back else Verdict("sent", warning=reason)
        if not (form_came_back and was_typed):
            is_an_answer = is_new_page and not was_redirected
            return _by_next_page(click, after, is_an_answer=is_an_answer)
        return _by_standing_form(click, after, is_asked_again=is_asked_again)
    if has_good_news and errors and all(map(_is_only_red, errors)):
        return Verdict("sent")
    if has_good_news or await is_newly_expected(tab, click):
        return Verdict("sent", warning=f'The site took it, but also says: "{words}"')
    if errors and was_redirected and await always_says(tab, errors):
        is_notice = any(it["is_notice"] for it in errors)
        is_all_it_says = is_notice and sum(after.each("length")) < len(words) + SHORT_PAGE
        if is_all_it_says or any(it["is_worded"] for it in errors):
            return Verdict("failed", f'The page that followed says: "{words}"')
        return Verdict(
            "sent", warning=f'The page that followed says: "{words}"' if is_notice else ""
        )
    if not is_new_page and errors and (went_elsewhere or not await entries.still_stand(browser)):
        if not any(it["is_worded"] for it in errors):
            return Verdict("sent", warning=f'The site took it, but also says: "{words}"')
        return Verdict("failed", f'The form is gone, and the page says: "{words}"')
    tab.refusals = [it["text"] for it in errors]
    return Verdict("refused", f'It says: "{words}"')


async def _bare_no(own: list[Exchange]) -> str:
    """Before another write, it may answer a question such as "Is this a duplicate?"."""
    answers = [await it.text() if it.is_json else "" for it in own]
    return answers[-1].strip() if answers and all(map(is_bare_no, answers)) else ""


def _is_only_red(error: dict[str, Any]) -> bool:
    """Like the state "Never contacted" of the record that was saved."""
    return not (error["is_worded"] or error["is_notice"] or error["field"])


async def _was_only_reset(browser: BlockSession, errors: list[dict[str, Any]]) -> bool:
    """A script that empties its form after saving may at once ask for its fields again."""
    captions = {it.element.called for it in browser.tab.entries}
    only_asks = all(it["text"] in captions or STILL_EMPTY.search(it["text"]) for it in errors)
    return only_asks and await entries.were_reset(browser)


def _by_next_page(click: Click, after: Report, *, is_an_answer: bool) -> Verdict:
    """It has no good news, and no message marked as an error."""
    is_short = sum(after.each("length")) < ERROR_PAGE
    if is_an_answer and click.is_final and not any(after.each("shows_anything")):
        return Verdict("sent", warning=f'After the click on "{click.called}", the page was blank.')
    said = own_words(after, "outcries", click)
    if is_short and is_an_answer and sum(after.each("fields_shown")) < 2:
        said = said or own_words(after, "objections", click)
    if not (said and click.submits):
        return Verdict("sent")
    reason = f'The page that followed says: "{" ".join(said[:3])}"'
    is_sure = is_short or said[0].startswith("ERROR:")
    return Verdict("failed", reason) if is_sure else Verdict("sent", warning=reason)


def _by_standing_form(click: Click, after: Report, *, is_asked_again: bool) -> Verdict:
    """The form still holds its values, with no good news and no message marked as an error."""
    if not (click.is_final or ADDS.search(click.called)):
        return Verdict("sent")
    said = " ".join(own_words(after, "failures", click)[:3])[:800]
    if fields := after.new("wrong_fields", click.before):
        marked = f'It marks "{", ".join(fields)}" as wrong'
        return Verdict("refused", f'{marked}, and says: "{said}"' if said else f"{marked}.")
    if said:
        return Verdict("failed", f'The form is still there, and the page says: "{said}"')
    if is_asked_again and not click.has_own_proof:
        return Verdict("sent", warning=f'After the click on "{click.called}", {UNCONFIRMED}')
    return Verdict("sent")


def _without(report: Report, texts: list[str]) -> Report:
    """An earlier refusal that the site gives again is a new one."""
    return Report(
        [
            part | {"errors": [it for it in part["errors"] if it["text"] not in texts]}
            for part in report.parts
        ]
    )
