"""Reaches a goal from learned steps where it can, and from the model where it must."""

import re
from collections.abc import Awaitable, Callable
from functools import partial
from urllib.parse import urlsplit

from blocks.errors import BlockError, OutcomeUnknownError
from blocks.services.browser import downloads, fingerprints, targets
from blocks.services.browser.agent import Agent
from blocks.services.browser.learned import TOPIC, Lesson, Step, draft_key, goal_key
from blocks.services.browser.sign_in_form import lapsed_sign_in
from blocks.wording import counted


async def reach(agent: Agent, goal: str, explore: Callable[[], Awaitable[object]]) -> None:
    """`explore` reaches the goal with the model alone."""
    browser, inputs = agent.browser, agent.inputs
    ctx, label = browser.ctx, agent.job.label
    lesson = await _recall(agent)
    at_start = await browser.tab.text()
    if lesson is None:
        await explore()
        ctx.summarize(f"Asked the model {counted(agent.asked, 'time')}")
    else:
        replayed = await _replay(agent, lesson, goal)
        asked = f", asked the model {counted(agent.asked, 'time')}" if agent.asked else ", no model"
        ctx.summarize(f"Replayed {counted(replayed, 'step')}{asked}")
    if not (agent.asked and agent.steps and agent.is_repeatable) or not agent.job.learns:
        return
    evidence = " ".join(agent.evidence.split())
    is_proof = evidence and evidence in await browser.tab.text() and evidence not in at_start
    learned = Lesson(
        goal=goal_key(ctx.data),
        steps=agent.steps,
        pinned=inputs.pins(agent.steps),
        evidence=inputs.template(ctx.secrets.mask(evidence)) if is_proof else "",
        end_path=inputs.template(ctx.secrets.mask(urlsplit(browser.tab.page.url).path)),
    )
    if lesson and not agent.evidence:
        learned.evidence = lesson.evidence
    key = draft_key(label) if ctx.run.is_test else label
    browser.on_success = partial(ctx.remember, TOPIC, key, learned.model_dump())
    ctx.log(f"Learned {counted(len(agent.steps), 'step')} for next time.")


async def _recall(agent: Agent) -> Lesson | None:
    ctx = agent.browser.ctx
    if not agent.job.learns:
        return None
    stored = await ctx.recall(TOPIC, agent.job.label)
    if ctx.run.is_test:
        drafted = await ctx.recall(TOPIC, draft_key(agent.job.label))
        stored = drafted if drafted and drafted["goal"] == goal_key(ctx.data) else stored
    if not stored:
        return None
    lesson = Lesson.model_validate(stored)
    if lesson.goal != goal_key(ctx.data):
        ctx.log("The goal has changed, so the steps learned for the old one are not used.")
    elif changed := agent.inputs.changed(lesson.pinned):
        ctx.log(f"The learned steps may not fit another {changed[0]}, so the model is asked.")
    else:
        return lesson
    return None


async def _replay(agent: Agent, lesson: Lesson, goal: str) -> int:
    """The count of steps that needed no model."""
    replayed = 0
    for step in lesson.steps:
        problem = "It depends on what the page shows."
        if not step.needs_judgement:
            try:
                await _repeat(agent, step)
                replayed += 1
                continue
            except BlockError as error:
                is_final = not error.retryable or isinstance(error, OutcomeUnknownError)
                if is_final or await lapsed_sign_in(agent.browser):
                    raise
                problem = str(error)
        agent.browser.ctx.log(f"Repairing a step: {step}. {problem}")
        repair = f"Do only what this earlier step did: {step} ({step.reason}) {problem}"
        if await agent.pursue(goal, repair):
            return replayed
    if not await _ended_as_before(agent, lesson):
        agent.browser.ctx.log("The page did not end as it did before, so the model is asked.")
        before = len(agent.steps)
        await agent.pursue(goal)
        # Steps that mended one bad day must not be repeated on the good ones.
        agent.is_repeatable &= len(agent.steps) == before or not lesson.evidence
    return replayed


async def _repeat(agent: Agent, step: Step) -> None:
    browser, inputs = agent.browser, agent.inputs
    find = None
    if step.control:
        find = partial(fingerprints.recognise, browser.tab, step.control, step.do, inputs)
    await agent.perform(step, find, browser.ctx.evaluate(step.value))
    agent.steps.append(step)
    agent.history.append(str(step))
    browser.ctx.log(f"Replayed: {step}")


async def _ended_as_before(agent: Agent, lesson: Lesson) -> bool:
    tab, render = agent.browser.tab, agent.inputs.render
    if agent.wants_file:
        return True  # The block waits for the file, and checks it.
    if agent.job.is_one_step or downloads.has_file(agent.browser):
        return True
    if not lesson.evidence and agent.browser.ctx.data.get("terminate_criterion"):
        return False
    async for _ in tab.poll(targets.PATIENCE / 2):
        if lesson.evidence:
            if _shape(render(lesson.evidence)) in _shape(await tab.text()):
                return True
        elif _shape(render(lesson.end_path)) == _shape(urlsplit(tab.page.url).path):
            said = await tab.ask_frames("complaints")
            return tab.status < 400 and not any(it["marked"] for _, it in said)
    return False


def _shape(text: str) -> str:
    """Order numbers, dates and amounts differ from run to run."""
    return re.sub(r"\w*\d[\w.,:/-]*", "#", text)
