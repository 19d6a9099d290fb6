"""Asks a person to take the browser over, and lends it to them until they hand it back.

The run pauses for the question and holds no worker. Only when someone comes does the block go on,
and hold the page for them. So it does not matter how late they come, or which worker resumes it.
"""

from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from blocks.context import Context
from blocks.errors import BlockError
from blocks.services.browser import recovery
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.live.remote_control import Driver
from blocks.services.browser.trail import Trail

ASK_SECONDS = 24 * 3600
MOST_TIMES = 3  # For one block.
KEY = "needs a person"


@dataclass
class Need:
    question: str
    info: str
    failure: str  # What the block says if nobody helps.
    is_asked: bool = False  # Whether a person has already said that they take over.
    is_wall: bool = False
    times: int = 1
    questions: int = 0
    is_met: bool = False
    steps_done: int = 0
    trail: dict[str, Any] | None = None  # The page as it was when the need arose.


class PersonNeededError(Exception):
    """Not a `BlockError`, so that no fallback to a model takes it for a failure."""

    def __init__(self, need: Need) -> None:
        self.need = need


class NobodyHelpedError(BlockError):
    def __init__(self, need: Need, why: str) -> None:
        super().__init__(f"{need.failure} {why}", retryable=False)
        self.need = need


def recorded_need(ctx: Context) -> Need | None:
    data = dict(ctx.recorded(KEY) or {})
    data.pop("commits", None)  # Version 0.1.0 recorded this too.
    return Need(**data) if data else None


async def note_need(browser: BlockSession, need: Need) -> None:
    ctx = browser.ctx
    if before := recorded_need(ctx):
        need.times, need.questions = before.times + 1, before.questions + 1
    if need.times > MOST_TIMES:
        raise NobodyHelpedError(need, f"It was still there after {MOST_TIMES} tries.")
    # A loop that goes on after a failure must not wait a day for each item.
    if ctx.kept.get("nobody came") == ctx.run.id and not need.is_asked:
        raise NobodyHelpedError(need, "Nobody took the browser over earlier in this run.")
    need.steps_done = browser.steps_done
    await browser.screenshot(need.question)
    await browser.save()
    need.trail = browser.trail.as_json()
    ctx.record(KEY, asdict(need))


async def get_help(browser: BlockSession, need: Need) -> None:
    """Returns once the block can go on from the page as it then is."""
    ctx = browser.ctx
    browser.steps_done, browser.stays = need.steps_done, True
    if need.trail:
        browser.trail = Trail.model_validate(need.trail)
    while not need.is_met:
        # Someone who waits in the editor for the earlier blocks is there already.
        request = None if ctx.recorded(_question(need)) else await ctx.line.control_request()
        if not (need.is_asked or (request and request.mode != "take_over")):
            decision = await _ask(browser, need)
            need.is_asked, need.is_met = True, decision == "retry"
            need.questions += 1
            ctx.record(KEY, asdict(need))
        if not need.is_met:
            need.is_met = browser.was_handed_back = await _lend(browser)
            need.is_asked, need.trail = False, browser.trail.as_json()
            ctx.record(KEY, asdict(need))
    await _return_to_page(browser)


def _question(need: Need) -> str:
    return f"take over {need.questions}"


async def _ask(browser: BlockSession, need: Need) -> str:
    ctx, form = browser.ctx, {"question": need.question, "browser": True}
    request = await ctx.open_request("input", need.info, ASK_SECONDS, _question(need), form)
    answer = await ctx.answer_to(request)
    if not answer:
        ctx.kept["nobody came"] = ctx.run.id
        raise NobodyHelpedError(need, "Nobody took the browser over within a day.")
    if answer["decision"] == "fail":
        raise NobodyHelpedError(need, f"{answer['by']} chose to give up.")
    return str(answer["decision"])


async def _return_to_page(browser: BlockSession) -> bool:
    """True if the page had to be opened anew, without what was typed into it."""
    ctx = browser.ctx
    browser.tab = await browser.session.tab(ctx)
    if browser.tab.page.url != "about:blank":
        return False
    with suppress(BlockError):  # What stopped the block may stop its steps again.
        if browser.trail.steps and await recovery.try_to_restore(browser) is None:
            return False
    await browser.session.return_to_place(ctx, browser.tab)
    return len(browser.trail.route()) > 1


async def _lend(browser: BlockSession) -> bool:
    ctx, is_lost = browser.ctx, await _return_to_page(browser)
    driver = Driver(browser)
    if is_lost:
        lost = "The page had to be opened anew. Fill in again what the run had typed."
        await driver.say(lost, "warning")
    is_handed_back = await driver.drive()
    await ctx.line.end_take_over()
    await browser.tab.settle()
    browser.note_opened(browser.tab.page.url, "by_hand")
    await browser.save(with_databases=True)
    ctx.log("A person handed the browser back." if is_handed_back else "The person went away.")
    if not is_handed_back:
        await browser.tab.close()
        if not any(tab.pages for tab in browser.session.tabs.values()):
            await browser.session.close()
    return is_handed_back
