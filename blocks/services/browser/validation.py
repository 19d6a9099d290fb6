"""The validation block's job."""

from blocks.errors import BlockError
from blocks.services.browser import targets
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.clicks import Report
from blocks.services.browser.fields import Target
from blocks.services.browser.objections import quoted
from blocks.services.browser.options import Criteria, ModelOptions
from blocks.services.browser.prompts import consult, object_schema, snapshot, stopped, text_schema


async def judge_page(
    browser: BlockSession, model: ModelOptions, criteria: Criteria, *, shows_page: bool
) -> None:
    page = await snapshot(browser, to_read=True) if shows_page else None
    sections = {
        "PASSES WHEN": criteria.complete or "STOP WHEN does not hold.",
        "STOP WHEN": criteria.terminate,
        "ERROR CODES": model.error_codes,
    }
    instructions = "Judge whether the check passes. If not, give the error_code that applies."
    schema = object_schema(
        reason=text_schema(), passes={"type": "boolean"}, error_code=text_schema(optional=True)
    )
    reply = await consult(browser, model, instructions, sections, page, schema)
    browser.ctx.log(f"Asked the model: {reply['reason']}")
    if not reply["passes"]:
        raise stopped(browser, model, reply)


async def expect(
    browser: BlockSession, expected: Target, error_text: Target | None, seconds: float | None
) -> None:
    tab, said = browser.tab, ""
    async for spent in tab.poll(targets.PATIENCE if seconds is None else seconds):
        if (await targets.look(tab, expected, "see")).count > (expected.nth or 0):
            return
        if (
            browser.trail.steps[-1:]
            and browser.trail.steps[-1].outcome == "refused"
            and spent > targets.SECOND_LOOK
        ):
            break  # It is known that the page will not come.
        for element in (
            (await targets.look(tab, error_text, "see")).elements[:1] if error_text else []
        ):
            said = await element.call("readValue")
        if said and spent > targets.SECOND_LOOK and not tab.is_busy(targets.PATIENCE):
            raise BlockError(said, status="terminated")
    if not said and (words := quoted((await Report.of(tab)).all("errors"))):
        said = f'The page does not show {expected}. It says: "{words}"'
    try:
        await targets.find(tab, expected, "see", 0, any_one=True)
    except targets.NotFoundError as miss:
        raise BlockError(said or str(miss), status="terminated") from None
