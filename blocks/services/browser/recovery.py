"""Gets a page back, by one rule: steps are redone, except a send that the site did not refuse."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from blocks.context import OnInterrupt
from blocks.errors import BlockError
from blocks.services.browser import targets
from blocks.services.browser.actions import SentAnewError, redo
from blocks.services.browser.block_session import BlockSession, web_address
from blocks.services.browser.clicks import SENDS
from blocks.services.browser.fields import ENTERS, ONLY_LOOK
from blocks.services.browser.neighbours import has_independent_items
from blocks.services.browser.questions import (
    block_in_words,
    may_only_open,
    what_is_repeated,
    what_to_check,
)
from blocks.services.browser.readback import NotTakenError
from blocks.services.browser.sends import (
    MAY_SEND_AGAIN,
    SENT_BEFORE,
    RefusedError,
    check_late_writes,
)
from blocks.services.browser.session import place_of
from blocks.services.browser.sign_in_form import LapsedError, lapsed_sign_in
from blocks.services.browser.targets import NotFoundError
from blocks.services.browser.trail import Checkpoint, Step, Trail, is_inside, loop_between

ASK_SECONDS = 7 * 24 * 3600
NOT_AS_LEFT = "Its page had to be opened anew, and is not as it was left."


class ForgoneError(Exception):
    """The block cannot have its page, and a person has said to go on without it."""


@dataclass
class Obstacle:
    reason: str
    route: list[Step]  # What would get the page back, with a send among it. Or nothing would.


async def arrive(browser: BlockSession, url: str | None, *, needs_page: bool = True) -> None:
    """Open `url`, or see that the page is as the blocks before this one left it."""
    if browser.checkpoint:
        await restore(browser)
    elif url and url.strip():
        address = web_address(url)
        await browser.session.return_to_place(browser.ctx, browser.tab, address)
        browser.note_opened(address)
        browser.opened = True
    elif browser.trail.steps:
        await restore(browser)
    elif needs_page:
        raise BlockError(
            "No page is open yet.",
            hint="Give this block an address (url), or open a page before it.",
            retryable=False,
        )


async def take_up(browser: BlockSession) -> None:
    """Go on after what an earlier attempt at this block has sent."""
    if browser.checkpoint and browser.checkpoint.doubt:
        await _settle_doubt(browser, browser.checkpoint)
    point = browser.checkpoint
    if point and not (point.plan and point.plan == browser.plan_of(point.steps_done)):
        question = f"Run {block_in_words(browser.ctx.data)} again, although it has sent something?"
        why = "and cannot go on from there"
        if point.plan and point.trail.entered_values():
            why = "with other values than it has now"
        reason = f"It had done this, {why}: {point.step}.{what_to_check(point.trail)}"
        choices = {"retry": "Start it again, and send again", "skip": "Go on without it"}
        if (
            await _ask(browser, point.trail, _policy(browser, point), question, reason, choices)
            == "skip"
        ):
            browser.note(point.trail.changed(is_forgone=True), is_on_page=False)
            raise ForgoneError
        await browser.save_checkpoint(None)
    point = browser.checkpoint
    browser.trail = point.trail if point else browser.first_trail
    browser.steps_done = point.steps_done if point else 0
    if point:
        browser.ctx.leave_footprint("outside")


async def _settle_doubt(browser: BlockSession, point: Checkpoint) -> None:
    site = urlsplit(str(point.trail.route()[0].value)).netloc if point.trail.route() else "the site"
    block, advice = block_in_words(browser.ctx.data), what_to_check(point.trail)
    question = f"Did {block} go through on {site}?"
    reason = f"{point.step}: {point.doubt}{advice}"
    choices = {"retry": "It did not: do it now", "skip": "It did: go on"}
    if point.doubt == SENT_BEFORE:
        question = f"Send {block} to {site} a second time?"
        reason = f"An earlier run has already sent the same: {point.step}.{advice}"
        choices = {"retry": "Send it again", "skip": "Go on without sending it"}
    policy = "ask" if point.doubt == SENT_BEFORE else _policy(browser, point)
    if await _ask(browser, point.trail, policy, question, reason, choices) == "retry":
        await browser.save_checkpoint(point.before)
    else:
        settled = {"doubt": "", "before": None, "trail": point.trail.changed(is_forgone=True)}
        await browser.save_checkpoint(point.model_copy(update=settled))
        browser.ctx.warn("The site's answer was not seen. A person said that it went through.")
    browser.tab.trail_id = ""


async def restore(browser: BlockSession) -> None:
    """Raises `ForgoneError` if the block is to be passed by."""
    if obstacle := await try_to_restore(browser):
        await _ask_about(browser, obstacle)
    loop = browser.trail.lost_loop
    if loop and _is_about_to_send(browser) and not is_inside(browser.ctx.path, loop):
        reason = "The page was opened anew during the loop, without its earlier items' work."
        await _ask_about(browser, Obstacle(reason, []))


async def try_to_restore(browser: BlockSession) -> Obstacle | None:
    tab, trail, path = browser.tab, browser.trail, browser.ctx.path

    def is_another_items(step: Step) -> bool:
        loop = loop_between(step.path, path)
        return bool(loop) and has_independent_items(browser.ctx, loop)

    route = trail.route(from_before_send=browser.distrusts_page)
    others = [step for step in route if is_another_items(step)]
    is_on_refused_form = bool(others) and trail.steps[-1].outcome == "refused"
    may_stand = tab.page.url != "about:blank" and not (is_on_refused_form or browser.distrusts_page)
    if may_stand and (tab.trail_id == trail.id or await _looks_as_left(browser)):
        browser.note(trail)
        return None
    browser.ctx.log("Getting the page back as the earlier steps left it.")
    if is_on_refused_form or any(_ties_to_its_item(step) for step in others):
        is_lost = any(step.do != "open" and step.outcome != "refused" for step in others[:1])
        lost_loop = loop_between(others[0].path, path) if is_lost else ""
        trail = browser.trail = trail.without(is_another_items).model_copy(
            update={"lost_loop": lost_loop}
        )
    if not trail.route():
        return Obstacle("The page that it needs belongs to another item of the loop.", [])
    try:
        obstacle = await _rebuild(browser, trail)
    except SentAnewError as sent:
        obstacle = Obstacle(str(sent), browser.trail.route(from_before_send=browser.distrusts_page))
    browser.note(browser.trail, is_on_page=obstacle is None)
    return obstacle


def _has_work_left(browser: BlockSession) -> bool:
    if not browser.actions:
        return browser.acts
    return any(action.do not in ONLY_LOOK for action in browser.actions[browser.steps_done :])


def _is_about_to_send(browser: BlockSession) -> bool:
    return any(it.do == "click" and SENDS.search(str(it.target)) for it in browser.actions)


def _ties_to_its_item(step: Step) -> bool:
    return not step.is_repeatable or step.reached == "by_sending"


async def _rebuild(browser: BlockSession, trail: Trail) -> Obstacle | None:
    # Where a send led may show the session's latest record, which by now can be another's.
    is_latest = place_of(browser.ctx).get("trail") == trail.id or bool(
        browser.checkpoint and browser.checkpoint.run == browser.ctx.run.id
    )
    route = trail.route(from_before_send=browser.distrusts_page or not is_latest)
    unsafe = [i for i, step in enumerate(route) if not step.is_repeatable or step.stored]
    rest = route[unsafe[-1] + 1 :] if unsafe else []
    may_save_anew = any(it.made_record for it in route) and any(it.do in ENTERS for it in rest)
    if unsafe and trail.look and not may_save_anew:
        # The site may show the same again, from its own records.
        with suppress(NotFoundError, NotTakenError):
            await _walk(browser, [Step(do="open", value=trail.url), *rest])
            if await _looks_as_left(browser):
                return None
    if any(step.do == "gap" for step in route):
        return Obstacle("Its page is lost, and too much was done on it to redo it.", [])
    if not all(step.is_repeatable for step in route):
        return Obstacle("Its page is lost.", route)
    # Only the send itself may show what it led to, such as a blank form under a list's address.
    is_result = route[0].reached == "by_sending"
    try:
        await _walk(browser, route)
    except (NotFoundError, NotTakenError):
        if not is_result or browser.trail is not trail or await _has_lapsed(browser):
            raise
        return await _from_before_send(browser)
    if browser.trail is not trail:  # A step was sent, and what it led to is new.
        return None
    browser.reopened_result = is_result
    if is_result and _has_work_left(browser) and not await _gets_its_fields(browser):
        earlier = trail.route(from_before_send=True)
        if may_only_open(earlier) or all(step.is_repeatable for step in earlier):
            return await _from_before_send(browser)
        return Obstacle(NOT_AS_LEFT, [])
    _, fields = await browser.digests()
    is_elsewhere = trail.url and urlsplit(trail.url).path != urlsplit(browser.tab.page.url).path
    must_match = route[0].reached == "by_hand" or any(step.stored for step in route)
    if is_elsewhere or (must_match and trail.fields not in ("", fields)):
        return Obstacle(NOT_AS_LEFT, [])
    return None


async def _from_before_send(browser: BlockSession) -> Obstacle | None:
    if browser.distrusts_page:  # There is no going further back.
        return Obstacle(NOT_AS_LEFT, [])
    browser.distrusts_page = True
    return await try_to_restore(browser)


async def _has_lapsed(browser: BlockSession) -> bool:
    return browser.watches_sign_in and bool(await lapsed_sign_in(browser))


async def _gets_its_fields(browser: BlockSession) -> bool:
    """Another record's form takes the same typing, but differs in its other fields."""
    async for _ in browser.tab.poll(targets.PATIENCE):
        if browser.trail.fields in ("", (await browser.digests())[1]):
            return True
    return False


async def _walk(browser: BlockSession, route: list[Step]) -> None:
    ctx, tab, (start, *steps) = browser.ctx, browser.tab, route
    browser.is_redoing, tab.trail_id = True, ""
    try:
        await tab.close_pop_ups()
        url = ctx.secrets.reveal_on(start.value, start.value)
        await browser.session.return_to_place(ctx, tab, url)
        tab.entries = []
        if browser.watches_sign_in and await lapsed_sign_in(browser, opened=url):
            raise LapsedError
        for step in steps:
            # Only a block that reads needs the refusal itself. It may go through this time.
            if step.outcome != "refused":
                await redo(browser, step)
            elif step is steps[-1] and not _has_work_left(browser):
                with suppress(RefusedError):
                    await redo(browser, step)
        await check_late_writes(browser)
    finally:
        browser.is_redoing, browser.late_check = False, None
    tab.downloads.clear()
    tab.file_replies.clear()


async def _looks_as_left(browser: BlockSession) -> bool:
    trail = browser.trail
    return trail.url == browser.tab.page.url and trail.look == (await browser.digests())[0]


async def _ask_about(browser: BlockSession, obstacle: Obstacle) -> None:
    trail = browser.trail
    sends = [step for step in obstacle.route if not step.is_repeatable]
    decision = "skip"
    if _has_work_left(browser) or not trail.is_forgone:
        question = f"How should {block_in_words(browser.ctx.data)} go on without its page?"
        choices = {"retry": "Go on from the page as it is now", "skip": "Go on without its result"}
        if _has_work_left(browser):
            choices["skip"] = "I have done it by hand: go on"
        reason = obstacle.reason
        policy: OnInterrupt = "fail" if browser.policy == "fail" else "ask"
        if sends:
            reason += what_is_repeated(obstacle.route)
            choices["retry"] = "Type it again" if sends[-1].made_record else "Send it again"
            policy = _policy(browser, sends[-1])
        decision = await _ask(browser, trail, policy, question, reason, choices)
    if decision == "skip":
        forgone = trail.model_copy(update={"is_forgone": True})
        browser.note(forgone, is_on_page=False)
        raise ForgoneError
    if sends:
        await _walk(browser, obstacle.route)
        browser.note(browser.trail)
        return
    if browser.tab.page.url == "about:blank":
        await browser.session.return_to_place(browser.ctx, browser.tab)
    browser.note_opened(browser.tab.page.url, "by_hand")


def _policy(browser: BlockSession, sent: Checkpoint | Step) -> OnInterrupt:
    """Whoever retries a run is there to be asked."""
    return sent.policy if sent.run == browser.ctx.run.id else "ask"


async def _ask(
    browser: BlockSession,
    trail: Trail,
    policy: OnInterrupt,
    question: str,
    reason: str,
    choices: dict[str, str],
) -> Literal["retry", "skip"]:
    ctx, told = browser.ctx, reason
    if policy == "ask":
        # It must be the same when the run resumes with the answer.
        start = browser.checkpoint.trail if browser.checkpoint else browser.first_trail
        key = f"{question} {start.id}"
        if not ctx.recorded(key) and browser.tab.page.url != "about:blank":
            await browser.screenshot(question)
        values = trail.entered_values()
        info = {"question": question, "reason": reason, "values": values, "choices": choices}
        answer = await ctx.answer_to(
            await ctx.open_request("interrupted", info, ASK_SECONDS, key, info)
        )
        if answer and answer["decision"] in choices:
            ctx.log(f"{reason} {answer['by']} chose: {choices[answer['decision']]}.")
            ctx.record(MAY_SEND_AGAIN, answer["decision"] == "retry")
            return "retry" if answer["decision"] == "retry" else "skip"
        told += f" {answer['by']} chose to fail." if answer else " Nobody answered."
    raise BlockError(f"Nothing was repeated. {told}", retryable=False)
