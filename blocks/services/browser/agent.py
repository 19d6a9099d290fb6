"""Works towards a goal with the model: look, act, and note each step for replay."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, get_args

from blocks.errors import BlockError, OutcomeUnknownError
from blocks.services.browser import agent_moves, downloads, fingerprints
from blocks.services.browser.actions import Finder, perform
from blocks.services.browser.block_session import BlockSession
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
from blocks.services.browser.readback import NotTakenError
from blocks.services.browser.sends import RefusedError
from blocks.services.browser.templating import Inputs
from blocks.services.files import is_file

CODE = "ONE_TIME_CODE"
MOST_QUESTIONS = 3  # That one click may lead to.
VERBS = [verb for verb in get_args(Verb) if verb != "drag"]
INSTRUCTIONS = f"""\
You operate a web browser to reach a goal. Controls are numbered: [3] button "Save". Reply with
your reason in one sentence, a status, and the next actions, which run in order. Give several
actions when all their controls are on the page. `element` is a control's number. `value` is the
text to fill, the option to select, the key to press, the address to go to, the filename (from
DATA) to upload, or up or down to scroll. For a one-time code fill {CODE}. "search" scrolls
to the words in `value`, anywhere in a long page or grid. "wait" waits `value` seconds, "back"
goes back a page, and "switch_tab" takes a number from TABS. When the page asks OK or Cancel, it
gets Cancel and you are told: to answer OK, do the action again with `dialog` "accept".
Status "continue": more is to be done. "complete": the page shows that the goal is met; quote a
short `evidence` from it, word for word. "terminate": it cannot be met, or STOP WHEN holds; give
the `error_code` that applies. "repaired": only under REPAIR, when your actions stand in for that
step."""
REPLY = object_schema(
    reason=text_schema(),
    status=text_schema("continue", "complete", "terminate", "repaired"),
    actions={
        "type": "array",
        "items": object_schema(
            do=text_schema(*VERBS, *agent_moves.MOVES),
            element={"type": ["integer", "null"]},
            value=text_schema(optional=True),
            dialog=text_schema(optional=True),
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
    questions: list[str] = field(default_factory=list)  # Of the dialogs that the model has read.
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
                "SO FAR": "\n".join(self.history[-60:]),
                "REPAIR": repair,
                "TABS": await agent_moves.tabs(self.browser),
            }
            page = await self.look()
            reply = await consult(self.browser, job.model, INSTRUCTIONS, sections, page, REPLY)
            self.browser.ctx.log(f"Asked the model: {reply['reason']}")
            await self.browser.screenshot(reply["reason"], page.picture)
            if reply["status"] == "terminate":
                await self.browser.refuse_wall()
                raise stopped(self.browser, job.model, reply)
            self.history.append(f"Your reason: {reply['reason']}")
            acted = len(self.steps)
            if not await self._carry_out(reply, page, is_repair=bool(repair)):
                continue
            if repair and reply["status"] == "repaired":
                return False
            if reply["status"] == "complete" and not (reply["actions"] and is_checked):
                evidence = reply.get("evidence") or ""
                if await self._is_on_page(evidence):
                    self.evidence = evidence
                    return True
                self.history.append(f'NOT COMPLETE: the page does not say "{evidence}".')
                self.browser.ctx.log(f'The model\'s evidence, "{evidence}", is not on the page.')
            if is_one_step and len(self.steps) > acted and not repair:
                return True
        return True

    async def _is_on_page(self, evidence: str) -> bool:
        if not evidence.strip():
            return True
        tab, page = self.browser.tab, await snapshot(self.browser)
        said = self.browser.ctx.secrets.mask([await tab.text(), page.whole, *tab.alerts])
        return any(_plain(evidence).strip("\"'“”.") in _plain(text) for text in said)

    async def perform(self, step: Step, find: Finder | None, value: Any) -> None:
        """No dialog gets OK but those that the step names."""
        tab = self.browser.tab
        if step.questions is None:
            return await perform(self.browser, step.do, find, value)
        tab.agreed = [self.inputs.render(question) for question in step.questions]
        tab.declined, told = [], tab.alerts
        try:
            await perform(self.browser, step.do, find, value, "accept" if tab.agreed else "dismiss")
        finally:
            tab.agreed = None
        if tab.alerts is not told:
            self.history.append(f'The page said: "{tab.alerts[-1]}"')
        if tab.declined:
            self.questions += tab.declined
            raise BlockError(f'The page asked "{tab.declined[-1]}", and got Cancel.')
        return None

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
                if action["do"] in agent_moves.MOVES:
                    await self._move(action["do"], action.get("value") or "")
                    continue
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

    async def _move(self, move: str, value: str) -> None:
        outcome = await agent_moves.make(self.browser, move, value)
        self.history.append(outcome)
        self.browser.ctx.log(outcome[:200])
        # Learned steps have no way to say these, and would go on from another page.
        self.is_repeatable &= move in ("search", "wait")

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
        read = self.questions[-MOST_QUESTIONS:] if action.get("dialog") == "accept" else []
        step.questions = [inputs.template(browser.ctx.secrets.mask(it)) for it in read]
        await self.perform(step, find, value)
        self.history.append(in_words(do, named, text) + (f": {text}" if do == "fill" else ""))
        browser.ctx.log(in_words(do, named, text))
        return step


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
