"""A click or key press, which may send something: committed before, and judged afterwards."""

import re
from collections.abc import Awaitable, Callable
from functools import partial

from blocks.context import UNFINISHED_SENDS, Context
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.language.values import to_text
from blocks.services.browser import entries, proofs, targets
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.clicks import SENDS, Click, Report
from blocks.services.browser.fields import Target
from blocks.services.browser.inpage import Element
from blocks.services.browser.learned import digest
from blocks.services.browser.objections import quoted
from blocks.services.browser.reactions import BOAST_SECONDS
from blocks.services.browser.refusals import judge
from blocks.services.browser.sign_in_form import SIGN_OUT, form_on
from blocks.services.browser.tab import PAGE_SECONDS
from blocks.services.browser.trail import Checkpoint, Step, Trail, item_of
from blocks.services.browser.verdicts import Verdict

# Buttons that are meant to empty fields, or to take what is in them.
USES_FIELDS = re.compile(
    r"^\W*$|\b(clear|reset|cancel|new|add|insert|apply|search|filter|find|go|ok|next|continue|done"
    r"|hinzufügen|weiter|suchen|ajouter|suivant|añadir)\b",
    re.I,
)
MOVES_ON = re.compile(r"(shift\+)?tab|esc(ape)?|(arrow)?(up|down|left|right)|home|end", re.I)
INTERRUPTED = "It was interrupted while it was at work."
SENT_BEFORE = "sent by an earlier run"
MAY_SEND_AGAIN = "may send again"


class RefusedError(BlockError):
    """The site turned a step down. That is the data's fault, so trying again would not help."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message, retryable=False)
        self.http_status = status


async def prepare(
    browser: BlockSession, step: Step, element: Element | None, expect: Target | None
) -> Click:
    """Look at the form once more, if this is the click that sends it."""
    tab, called = browser.tab, element.called if element else ""
    is_enter = step.do == "press" and to_text(step.value).strip().lower() in ("enter", "return")
    is_button = step.do != "press" and bool(element and element.facts["is_control"])
    role = element.facts["role"] if element else None
    is_command = role == "menuitem" and bool(SENDS.match(called))
    is_button = is_button and (role in ("button", "link", "") or is_command)
    submits = is_button and bool(SENDS.search(called) and len(called) < 40)
    if element and is_button:
        submits = submits or await element.call("submitsForm")
    if submits:
        await entries.check_all(browser, element)
        proofs.close_entries(browser.proofs)
    elif is_enter:
        await entries.check_before_enter(browser)
    elif element and step.do != "press":
        await entries.leave_for(browser, element)
    values = [to_text(it.step.value) for it in tab.entries if it.step.do in ("fill", "select")]
    was_expected = bool(expect and (await targets.look(tab, expect, "see")).count)
    # Many links are called "Create…" or "Pay…" and only lead to the form.
    is_button = is_button and not (element and await element.call("leadsToPage"))
    # Clicking beside a field is a common way to leave it.
    is_on_text = step.do == "click" and not (is_button or tab.entries)
    return Click(
        element,
        called,
        submits or is_enter,
        is_button,
        tab.page.url,
        await Report.of(tab),
        values,
        expect,
        was_expected,
        is_entry=_is_entry(step, element),
        text_marks=await element.call("marksOfText") if element and is_on_text else None,
    )


def _is_entry(step: Step, element: Element | None) -> bool:
    if step.do == "press":
        return bool(MOVES_ON.fullmatch(to_text(step.value).strip()))
    return bool(element and element.facts["role"] in ("option", "radio", "textbox", "combobox"))


async def send(
    browser: BlockSession, step: Step, click: Click, act: Callable[[], Awaitable[None]]
) -> None:
    """Nobody knows beforehand whether a click writes, so each is committed as if it did."""
    tab, trail, loads = browser.tab, browser.trail, browser.tab.loads
    sent = step.model_copy(update={"outcome": "sent", "run": browser.ctx.run.id})
    settled = browser.checkpoint
    attempt = _checkpoint(browser, sent, _with(browser, trail, step, sent), settled)
    await _commit(browser, attempt)
    tab.traffic.begin_step(is_click=True)
    tab.trail_id, browser.last_check = "", None
    try:
        await act()
    except OutcomeUnknownError:  # The page froze or was lost, perhaps after it had sent.
        raise
    except BlockError:  # The click did not come about.
        await browser.save_checkpoint(settled)
        browser.note(trail)
        raise

    async def conclude() -> None:
        verdict = await judge(browser, click)
        browser.trail = trail
        proof = proofs.Proof(step, _evidence(verdict, has_loaded=tab.loads != loads))
        proofs.note(browser.proofs, proof)
        if verdict.outcome == "unknown":
            await _commit(browser, attempt, verdict.reason)
            raise OutcomeUnknownError(verdict.reason)
        if verdict.outcome in ("sent", "failed"):
            await _note_sent(browser, click, attempt)
            # Until the page shows what it should, a later attempt must ask.
            doubt = verdict.reason or (
                f"The page did not show {click.expect}." if click.expect else ""
            )
            await _keep(browser, attempt, doubt)
        else:
            outcome = "" if verdict.outcome == "nothing" else "refused"
            done = step.model_copy(update={"outcome": outcome, "stored": verdict.stored})
            await _note_unsent(browser, done, click, loaded=tab.loads != loads)
            await browser.save_checkpoint(settled)
        await _pass_on(browser, step, verdict)
        if verdict.open_question or verdict.is_unsent or verdict.may_be_sent_later:
            browser.last_check = partial(_check_left_open, browser, step, verdict, attempt)
        if click.expect and verdict.outcome in ("sent", "nothing"):
            if not click.saw_expected:
                await await_expected(browser, step, click.expect)
            as_before = ", as it did before" if click.was_expected else ""
            proof.evidence += f" Then the page showed {click.expect}{as_before}."
            if verdict.outcome == "sent":
                await _keep(browser, attempt, "")

    async def conclude_if_late() -> None:
        if len(tab.traffic.writes(click.url)) > click.judged_writes:
            await conclude()

    await conclude()
    # A script may send a while after the click, which then was not harmless after all.
    if browser.checkpoint is settled and not click.judged_writes:
        browser.late_check = conclude_if_late


def _evidence(verdict: Verdict, *, has_loaded: bool) -> str:
    if verdict.outcome == "sent":
        return "It was sent, and the site did not refuse it."
    if verdict.outcome == "nothing":
        return "A page opened." if has_loaded else "It sent nothing, and no error showed."
    if verdict.outcome == "refused":
        return f"The site refused it. {verdict.reason}".strip()
    return f"It did not go through as it should. {verdict.reason}".strip()


async def _check_left_open(
    browser: BlockSession, step: Step, verdict: Verdict, attempt: Checkpoint
) -> None:
    """No further step follows a click like Save, after which the page had not saved."""
    tab = browser.tab
    async for _ in tab.poll(BOAST_SECONDS if verdict.may_be_sent_later else 0):
        if verdict.outcome == "nothing" and tab.traffic.writes(tab.page.url):
            return
    if not verdict.open_question:
        if verdict.is_unsent:
            browser.ctx.warn(f"{step} sent nothing to the site, so it may not have been saved.")
        return
    reason = f'It asks, and no step answers: "{verdict.open_question}"'
    if verdict.outcome == "sent":
        await _keep(browser, attempt, reason)
    await _pass_on(
        browser, step, Verdict("failed" if verdict.outcome == "sent" else "refused", reason)
    )


async def check_autosave(browser: BlockSession, step: Step) -> None:
    """Some controls save themselves. Others only ask the site to check a form that is not yet
    complete, so below 500 only a tick or an upload counts as refused."""
    tab, lowest = browser.tab, 500 if step.do in ("fill", "select") else 400
    async for _ in tab.poll(PAGE_SECONDS if step.do == "upload" else 0):
        own = tab.traffic.own_writes(tab.page.url, [])
        if not any(it.is_open for it in own):
            break
    for exchange in own:
        if exchange.first_status >= lowest:
            words = await exchange.complaint()
            reason = f"It answered with status {exchange.first_status}. {words}".strip()
            await _pass_on(browser, step, Verdict("refused", reason, status=exchange.first_status))


async def check_late_writes(browser: BlockSession) -> None:
    check, browser.late_check = browser.late_check, None
    if check and browser.tab.pages:
        await check()


def _with(browser: BlockSession, trail: Trail, step: Step, sent: Step) -> Trail:
    if browser.is_redoing:
        return trail.changed(steps=[sent if it is step else it for it in trail.steps])
    return trail.then(sent)


def _checkpoint(
    browser: BlockSession, sent: Step, trail: Trail, settled: Checkpoint | None
) -> Checkpoint:
    address = next((step.value for step in trail.route()), "")
    receipt = digest(
        [browser.ctx.path.rpartition("/")[2], address, str(sent), trail.entered_values()]
    )
    steps_done = browser.steps_done + (0 if browser.is_redoing else 1)
    return Checkpoint(
        run=browser.ctx.run.id,
        policy=sent.policy,
        step=str(sent),
        steps_done=steps_done,
        plan=browser.plan_of(steps_done),
        trail=trail,
        receipts=[*(settled.receipts if settled else []), receipt],
        before=settled,
    )


async def _commit(browser: BlockSession, attempt: Checkpoint, doubt: str = "") -> None:
    ctx = browser.ctx
    if attempt.policy == "retry":
        if "on_interrupt" in ctx.data and browser.policy == "retry":
            await ctx.begin_effect(f'Did "{browser.title}" happen on {browser.site}?', "retry")
        return
    if not (doubt or browser.is_redoing):
        await refuse_repeat(browser, attempt)
    await browser.save_checkpoint(attempt.model_copy(update={"doubt": doubt or INTERRUPTED}))


async def note_interruption(browser: BlockSession, reason: str) -> None:
    """For the person who is asked about a send that was under way."""
    if browser.checkpoint and browser.checkpoint.doubt == INTERRUPTED:
        await browser.save_checkpoint(browser.checkpoint.model_copy(update={"doubt": reason}))


async def refuse_repeat(browser: BlockSession, attempt: Checkpoint) -> None:
    if await _was_sent_before(browser.ctx, attempt):
        in_doubt = {"doubt": SENT_BEFORE, "before": browser.checkpoint}
        await browser.save_checkpoint(attempt.model_copy(update=in_doubt))
        raise OutcomeUnknownError("An earlier run has sent the same.")


async def _was_sent_before(ctx: Context, attempt: Checkpoint) -> bool:
    """By a block that this retry runs again, or for an item that an earlier run did not finish."""
    receipt, of_line = attempt.receipts[-1], ctx.kept.get("receipts", [])
    if receipt in of_line and not SIGN_OUT.search(attempt.step):
        of_line.remove(receipt)
        return True
    unfinished = await ctx.recall(*UNFINISHED_SENDS, []) if item_of(ctx.path) else []
    if receipt not in unfinished or ctx.run.is_test:
        return False
    ctx.remember(*UNFINISHED_SENDS, [it for it in unfinished if it != receipt])
    return not ctx.recorded(MAY_SEND_AGAIN)


async def _note_sent(browser: BlockSession, click: Click, attempt: Checkpoint) -> None:
    tab = browser.tab
    signed_in = any("_password" in to_text(it.step.value) for it in tab.entries)
    pages = [it for it in tab.traffic.exchanges if it.is_page and it.reply]
    is_an_answer = tab.traffic.shows_an_answer
    has_moved = tab.page.url != click.url or any(it.is_redirected for it in pages)
    is_harmless = attempt.trail.steps[-1].is_harmless  # Doing it again is surer than its address.
    browser.trail = attempt.trail
    browser.note(attempt.trail)
    if not browser.is_redoing and len(tab.pages) == 1:
        if signed_in:
            browser.note_opened(tab.page.url)
        elif has_moved and not (is_an_answer or tab.downloads or is_harmless):
            browser.note_opened(tab.page.url, "by_sending")
    is_meant = bool(click.is_button and USES_FIELDS.search(click.called))
    if click.submits or pages or is_meant or attempt.policy == "retry":
        tab.form_watch = None  # What was written is the click's own work.
    if click.submits or pages:
        tab.entries = []
    else:
        await entries.forget_used(browser, click.called, all_changed=is_meant)
    browser.has_sent = True


async def _keep(browser: BlockSession, attempt: Checkpoint, doubt: str) -> None:
    if attempt.policy != "retry":
        browser.ctx.leave_footprint("outside")
        kept = {"trail": browser.trail, "doubt": doubt, "before": attempt.before if doubt else None}
        await browser.save_checkpoint(attempt.model_copy(update=kept))


async def await_expected(browser: BlockSession, step: Step, expected: Target) -> None:
    try:
        await targets.find(browser.tab, expected, "see", any_one=True)
    except targets.NotFoundError as miss:
        said = quoted((await Report.of(browser.tab)).all("errors"))
        hint = f'It says: "{said}"' if said else ""
        miss.args = (f"After the step '{step}', the page did not show {expected}. {hint}".strip(),)
        raise


async def _note_unsent(browser: BlockSession, step: Step, click: Click, *, loaded: bool) -> None:
    tab = browser.tab
    pages = [it for it in tab.traffic.exchanges if it.is_page and it.reply]
    in_front = [it for it in pages if it.reply and it.reply.url == tab.page.url.partition("#")[0]]
    is_only_a_download = bool(tab.downloads) and not loaded
    if step.outcome == "refused":
        browser.ctx.leave_footprint("page")
    elif tab.page.url.partition("#")[0] != click.url.partition("#")[0] and not click.is_entry:
        tab.form_watch = None  # The id in the new address may be that of a search's result.
    elif tab.form_watch and click.submits:
        tab.form_watch.typed_at = 0  # The form is done with, so no save is waited for.
    if loaded and in_front and len(tab.pages) == 1 and not step.outcome:
        browser.note_opened(tab.page.url)
    elif not is_only_a_download:
        browser.note(browser.trail.then(step))
    else:
        browser.note(browser.trail)
    if pages and loaded and not step.outcome:
        tab.entries = []
    elif tab.entries and not step.outcome:
        is_meant = step.do == "press" or bool(click.is_button and USES_FIELDS.search(click.called))
        await entries.forget_used(browser, click.called, all_changed=is_meant or click.submits)


async def _pass_on(browser: BlockSession, step: Step, verdict: Verdict) -> None:
    if verdict.warning:
        browser.ctx.warn(verdict.warning)
    what = step.field or f'the key "{step.value}"'
    if verdict.outcome == "outage":
        raise BlockError(f"{browser.site} did not take {what}. {verdict.reason}")
    if verdict.outcome == "failed":
        hint = "It may have been saved all the same, so check on the site."
        raise BlockError(f"{step} did not end well. {verdict.reason}", hint=hint, retryable=False)
    if verdict.outcome == "refused":
        refusal = RefusedError(f"{browser.site} refused {what}. {verdict.reason}", verdict.status)
        if browser.on_refusal == "fail" or verdict.status == 401:
            raise refusal
        browser.refusals.append(str(refusal))
        browser.ctx.log(str(refusal))
    elif verdict.outcome == "nothing":
        await check_page(browser)


async def check_page(browser: BlockSession) -> None:
    """A link may lead to an error page. One that asks to sign in or for a CAPTCHA is a way on."""
    tab = browser.tab
    browser.check_loaded()
    if tab.status < 400 or not any(it.is_page and it.status >= 400 for it in tab.traffic.exchanges):
        return
    if await form_on(browser) or await tab.ask_frames("wall"):
        return
    message = f"{tab.page.url} answered with an error ({tab.status})."
    if browser.on_refusal == "fail":
        raise BlockError(message)
    browser.refusals.append(message)
