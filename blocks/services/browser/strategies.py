"""Does a block's job by the cheapest means: written actions, learned steps, then the model."""

from functools import partial
from typing import Any

from blocks.errors import BlockError, OutcomeUnknownError
from blocks.services.browser import downloads
from blocks.services.browser.actions import follow, follow_one
from blocks.services.browser.agent import Agent
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.options import Job
from blocks.services.browser.prompts import consult, extract, object_schema, stopped, text_schema
from blocks.services.browser.replay import reach
from blocks.services.browser.sign_in_form import lapsed_sign_in
from blocks.services.browser.templating import Inputs
from blocks.wording import counted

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


async def act(browser: BlockSession, job: Job) -> None:
    agent = Agent(browser, job, Inputs(browser.ctx), job.max_steps or MOST_STEPS)
    if job.actions:
        await _follow_or_ask(agent, job.goal)
    else:
        await reach(agent, job.goal, partial(agent.pursue, job.goal))
    if download := job.download:
        if download.completes_job:
            await downloads.wait_for_file(browser, download.filename, download.seconds)
        await downloads.collect(browser, download.filename)


async def _follow_or_ask(agent: Agent, goal: str) -> None:
    browser, actions = agent.browser, agent.job.actions
    for action in actions[browser.steps_done :]:
        try:
            await follow_one(browser, action)
        except BlockError as error:
            is_final = not error.retryable or isinstance(error, OutcomeUnknownError)
            # What has been sent without a good end must not be tried in another way.
            is_final = is_final or bool(browser.checkpoint and browser.checkpoint.doubt)
            if not goal or is_final or await lapsed_sign_in(browser):
                raise
            browser.ctx.log(f"{error} The model takes over.")
            browser.actions = []  # From here on, a later attempt could not follow the steps.
            agent.history.append(f"FAILED: {action}. {error}")
            try:
                await agent.pursue(goal)
            except BlockError as second:
                second.args = (f"{error} The model was to take over: {second}",)
                raise
            return browser.ctx.summarize("A step failed, and the model finished it")
        agent.history.append(str(action))
        browser.steps_done += 1
    return browser.ctx.summarize(counted(len(actions), "step"))


async def plan(
    browser: BlockSession, job: Job, *, max_steps: int, max_goals: int, data_schema: Any
) -> Any:
    """What was read: one result, a list of several, or nothing."""
    await follow(browser, job.actions)
    agent = Agent(browser, job, Inputs(browser.ctx), max_steps + max_goals)
    found: list[Any] = []

    async def explore() -> None:
        done: list[str] = []
        for turn in range(max_goals):
            agent.limit = max_steps + turn + 1  # Planning is not one of the steps.
            page = await agent.look()
            sections = {"JOB": job.goal, "ERROR CODES": job.model.error_codes, "SO FAR": done}
            reply = await consult(
                browser, job.model, PLANNING, sections | {"READ SO FAR": found}, page, PLAN
            )
            goal = reply.get("goal") or job.goal
            await browser.screenshot(f"Plan: {reply['reason']}", page.picture)
            if reply["next"] == "terminate":
                raise stopped(browser, job.model, reply)
            if reply["next"] == "complete":
                browser.verdict = reply["reason"]
                return
            browser.ctx.log(f"Next: {goal}")
            if reply["next"] == "extract":
                agent.is_repeatable = False  # Later steps may depend on what was read.
                found.append(await extract(browser, job.model, goal, data_schema))
            else:
                await agent.pursue(goal)
            done.append(f"{reply['next']}: {goal}")
        raise BlockError(f"The job was not done within {max_goals} sub-goals.")

    await reach(agent, job.goal, explore)
    return found if len(found) > 1 else next(iter(found), None)
