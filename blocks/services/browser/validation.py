"""The validation block's job."""

from typing import TYPE_CHECKING

from blocks.errors import BlockError
from blocks.services.browser import targets
from blocks.services.browser.actions import follow
from blocks.services.browser.block_session import Visit
from blocks.services.browser.fields import Target
from blocks.services.browser.prompts import consult, object_schema, snapshot, stopped, text_schema

if TYPE_CHECKING:
    from blocks.catalog.website.validation import Validation


async def check(visit: Visit, block: "Validation") -> None:
    await follow(visit, block.actions)
    if block.expect:
        await _expect(visit, block.expect, block.error_text, block.wait_seconds)
    if block.complete_criterion or block.terminate_criterion:
        await _judge(visit, block)
    visit.ctx.summarize("As expected")


async def _judge(visit: Visit, block: "Validation") -> None:
    page = None if block.without_page_information else await snapshot(visit, to_read=True)
    sections = {
        "PASSES WHEN": block.complete_criterion or "STOP WHEN does not hold.",
        "STOP WHEN": block.terminate_criterion,
        "ERROR CODES": block.error_code_mapping,
    }
    instructions = "Judge whether the check passes. If not, give the error_code that applies."
    schema = object_schema(
        reason=text_schema(), passes={"type": "boolean"}, error_code=text_schema(optional=True)
    )
    reply = await consult(visit, block, instructions, sections, page, schema)
    visit.ctx.log(f"Asked the model: {reply['reason']}")
    if not reply["passes"]:
        raise stopped(visit, block, reply)


async def _expect(
    visit: Visit, expected: Target, error_text: Target | None, seconds: float | None
) -> None:
    tab, said = visit.tab, ""
    async for spent in tab.patiently(targets.PATIENCE if seconds is None else seconds):
        if (await targets.look(tab, expected, "see")).count > (expected.nth or 0):
            return
        for element in (
            (await targets.look(tab, error_text, "see")).elements[:1] if error_text else []
        ):
            said = await element.call("read")
        if said and spent > targets.SECOND_LOOK and not tab.is_busy(targets.PATIENCE):
            raise BlockError(said, status="terminated")
    try:
        await targets.find(tab, expected, "see", 0, any_one=True)
    except targets.NotFoundError as miss:
        raise BlockError(said or str(miss), status="terminated") from None
