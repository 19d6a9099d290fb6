"""Works towards a goal with the model: look, act, and note each step for replay."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, get_args

from blocks.errors import BlockError, OutcomeUnknownError
from blocks.services.browser import downloads, fingerprints
from blocks.services.browser.actions import perform
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.entries import NotTakenError
from blocks.services.browser.fields import NEEDS_NO_TARGET, Verb, in_words
from blocks.services.browser.inpage import element_numbered
from blocks.services.browser.learned import Step
from blocks.services.browser.options import Job
from blocks.services.browser.otp import one_time_code
from blocks.services.browser.prompts import (
    Snapshot,
    consult,
    object_schema,
    snapshot,
    stopped,
    text_schema,
)
from blocks.services.browser.sends import RefusedError
from blocks.services.browser.templating import Inputs
from blocks.services.files import is_file

CODE = "ONE_TIME_CODE"
INSTRUCTIONS = f"""\
You operate a web browser to reach a goal. Controls are numbered: [3] button "Save". Reply with
your reason in one sentence, a status, and the next actions, which run in order. Give several
actions when all their controls are on the page. `element` is a control's number. `value` is the
text to fill, the option to select, the key to press, the address to go to, the filename (from
DATA) to upload, or up or down to scroll. For a one-time code fill {CODE}. Status "continue":
more is to be done. "complete": the page shows that the goal is met; quote a short `evidence`
from it. "terminate": it cannot be met, or STOP WHEN holds; give the `error_code` that applies.
"repaired": only under REPAIR, when your actions stand in for that step."""
REPLY = object_schema(
    reason=text_schema(),
    status=text_schema("continue", "complete", "terminate", "repaired"),
    actions={
        "type": "array",
        "items": object_schema(
            do=text_schema(*get_args(Verb)),
            element={"type": ["integer", "null"]},
            value=text_schema(optional=True),
        ),
    },
    evidence=text_schema(optional=True),
    error_code=text_schema(optional=True),
)


@dataclass
class Agent:
    browser: BlockSession
    job: Job
    inputs: Inputs
    limit: int
    steps: list[Step] = field(default_factory=list)
    history: list[str] = field(default_factory=list)
    asked: int = 0
    evidence: str = ""
    is_repeatable: bool = True

    @property
    def wants_file(self) -> bool:
        return bool(self.job.download and self.job.download.completes_job)

    async def pursue(self, goal: str, repair: str = "") -> bool:
        """True once the goal is met. With `repair`, False once that one step is made up for."""
        job, criteria = self.job, self.job.criteria
        is_one_step = job.is_one_step and not job.max_steps
        is_checked = not is_one_step and criteria.checks_result
        while not (self.wants_file and downloads.has_file(self.browser)):
            sections = {
                "GOAL": goal,
                "DONE WHEN": criteria.complete
                or (self.wants_file and "A file has been downloaded."),
                "STOP WHEN": criteria.terminate,
                "ERROR CODES": job.model.error_codes,
                "SO FAR": "\n".join(self.history[-40:]),
                "REPAIR": repair,
            }
            page = await self.look()
            reply = await consult(self.browser, job.model, INSTRUCTIONS, sections, page, REPLY)
            self.browser.ctx.log(f"Asked the model: {reply['reason']}")
            await self.browser.screenshot(reply["reason"], page.picture)
            if reply["status"] == "terminate":
                await self.browser.refuse_wall()
                raise stopped(self.browser, job.model, reply)
            if not await self._carry_out(reply, page, is_repair=bool(repair)):
                continue
            if repair and reply["status"] == "repaired":
                return False
            if reply["status"] == "complete" and not (reply["actions"] and is_checked):
                self.evidence = reply.get("evidence") or ""
                return True
            if is_one_step and reply["actions"] and not repair:
                return True
        return True

    async def look(self) -> Snapshot:
        if self.asked >= self.limit:
            raise BlockError(
                f"The goal was not met within {self.limit} steps of the model.",
                hint="Make the goal smaller or clearer, or allow more steps.",
            )
        self.asked += 1
        return await snapshot(self.browser)

    async def _carry_out(self, reply: dict[str, Any], page: Snapshot, *, is_repair: bool) -> bool:
        """False if an action failed, which the model hears of in its next turn."""
        for action in reply["actions"]:
            try:
                step = await self._do(action, page)
            except BlockError as error:
                # Nothing came of these, so the model may try something else.
                can_be_mended = error.retryable or isinstance(error, RefusedError | NotTakenError)
                if not can_be_mended or isinstance(error, OutcomeUnknownError):
                    raise
                self.history.append(f"FAILED: {action['do']}. {error}")
                self.browser.ctx.log(f"That failed: {error}")
                return False
            step.reason, step.repaired = self.browser.ctx.secrets.mask(reply["reason"]), is_repair
            self.steps.append(step)
        return True

    async def _do(self, action: dict[str, Any], page: Snapshot) -> Step:
        browser, inputs = self.browser, self.inputs
        do, number, text = action["do"], action.get("element"), action.get("value")
        step, find, named = Step(do=do), None, ""
        if number is not None and 0 <= number < len(page.controls):
            find = partial(element_numbered, *page.controls[number])
            element = await find()
            named = str(element)
            if do == "fill" and not element.facts["is_typed"]:
                raise BlockError(f"The {named} takes no text.")
            step.control, step.needs_judgement = await fingerprints.take(
                browser.tab, element, do, inputs
            )
        elif number is not None or do not in NEEDS_NO_TARGET:
            raise BlockError(f"The page has no control [{number}].")
        value: Any = text
        if text is not None:
            step.value = inputs.template(text)
            is_copied = do in ("fill", "goto") and len(text) > 2 and text in page.text
            step.needs_judgement |= is_copied and not inputs.explains(text)
        if text == CODE:
            self.is_repeatable = False
            value = await one_time_code(browser, None, self.job.codes)
        elif do == "upload":
            handed = {k: v for k, v in browser.ctx.handed().items() if is_file(v)}
            name = next((k for k, file in handed.items() if text in (k, file["filename"])), None)
            if name is None:
                raise BlockError(f'DATA has no file "{text}".')
            value, step.value = handed[name], f"{{{{ {name} }}}}"
        await perform(browser, do, find, value)
        self.history.append(in_words(do, named, text) + (f": {text}" if do == "fill" else ""))
        browser.ctx.log(in_words(do, named, text))
        return step
