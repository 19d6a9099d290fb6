"""Does a block's job by the cheapest means: written actions, learned steps, then the model."""

from functools import partial
from typing import TYPE_CHECKING, Any

from blocks.catalog.website.base import ActingBlock, DownloadingBlock
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.services.browser import downloads
from blocks.services.browser.actions import follow
from blocks.services.browser.agent import Agent
from blocks.services.browser.block_session import Visit
from blocks.services.browser.prompts import consult, extract, object_schema, stopped, text_schema
from blocks.services.browser.replay import reach
from blocks.services.browser.sign_in import lapsed_sign_in
from blocks.services.browser.templating import Inputs
from blocks.wording import counted

if TYPE_CHECKING:
    from blocks.catalog.website.task_v2 import PlannedTask

MOST_STEPS = 10
PLANNING = """\
You plan a job in a web browser, one sub-goal at a time. Reply with a reason and what is next:
"navigate" with a small `goal` for a browser operator (who can also open addresses), "extract"
with what to read from this page as `goal`, "complete" when the job is done, or "terminate" if
it cannot be."""
PLAN = object_schema(
    reason=text_schema(),
    next=text_schema("navigate", "extract", "complete", "terminate"),
    goal=text_schema(optional=True),
    error_code=text_schema(optional=True),
)


async def act(visit: Visit, block: ActingBlock) -> None:
    agent = Agent(visit, block, Inputs(visit.ctx), block.max_steps_per_run or MOST_STEPS)
    goal = block.navigation_goal or ""
    if block.actions:
        await _follow_or_ask(agent, goal)
    else:
        await reach(agent, goal, partial(agent.pursue, goal))
    if isinstance(block, DownloadingBlock):
        if block.complete_on_download:
            await downloads.wait_for_file(visit, block.filename, block.download_timeout)
        await downloads.collect(visit, block.filename)


async def _follow_or_ask(agent: Agent, goal: str) -> None:
    visit, actions = agent.visit, agent.block.actions
    for action in actions[visit.steps_done :]:
        try:
            await follow(visit, [action])
        except BlockError as error:
            is_final = not error.retryable or isinstance(error, OutcomeUnknownError)
            if not goal or is_final or await lapsed_sign_in(visit):
                raise
            visit.ctx.log(f"{error} The model takes over.")
            agent.history.append(f"FAILED: {action}. {error}")
            try:
                await agent.pursue(goal)
            except BlockError as second:
                second.args = (f"{error} The model was to take over: {second}",)
                raise
            return visit.ctx.summarize("A step failed, and the model finished it")
        agent.history.append(str(action))
        visit.steps_done += 1
    return visit.ctx.summarize(counted(len(actions), "step"))


async def plan(visit: Visit, block: "PlannedTask") -> Any:
    """What was read: one result, a list of several, or nothing."""
    await follow(visit, block.actions)
    agent = Agent(visit, block, Inputs(visit.ctx), block.max_steps + block.max_iterations)
    job = "\n".join(filter(None, [block.prompt, block.navigation_goal]))
    found: list[Any] = []

    async def explore() -> None:
        done: list[str] = []
        for turn in range(block.max_iterations):
            agent.limit = block.max_steps + turn + 1  # Planning is not one of the steps.
            page = await agent.look()
            sections = {"JOB": job, "ERROR CODES": block.error_code_mapping, "SO FAR": done}
            reply = await consult(
                visit, block, PLANNING, sections | {"READ SO FAR": found}, page, PLAN
            )
            goal = reply.get("goal") or job
            await visit.screenshot(f"Plan: {reply['reason']}", page.picture)
            if reply["next"] == "terminate":
                raise stopped(visit, block, reply)
            if reply["next"] == "complete":
                visit.verdict = reply["reason"]
                return
            visit.ctx.log(f"Next: {goal}")
            if reply["next"] == "extract":
                agent.is_repeatable = False  # Later steps may depend on what was read.
                found.append(await extract(visit, block, goal, block.data_schema))
            else:
                await agent.pursue(goal)
            done.append(f"{reply['next']}: {goal}")
        raise BlockError(f"The job was not done within {block.max_iterations} sub-goals.")

    await reach(agent, job, explore)
    return found if len(found) > 1 else next(iter(found), None)
