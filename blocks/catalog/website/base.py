"""What the browser block types have in common. Playwright is only imported once one runs."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from blocks.base import Block, OnInterrupt, Result
from blocks.context import Context
from blocks.fields import Address, Advanced, BlockData, Control, Verbatim
from blocks.services.browser.fields import Action, OnRefusal, Target, in_words, target_in_words
from blocks.services.browser.missed_field import path_to
from blocks.services.browser.options import (
    CodeMailbox,
    CodeSource,
    Criteria,
    DownloadOptions,
    Job,
    ModelOptions,
    Steps,
)

if TYPE_CHECKING:
    from blocks.services.browser.block_session import BlockSession

GOALS = ("navigation_goal", "data_extraction_goal", "prompt", "complete_criterion")
DataSchema = Annotated[Any, Control("json"), Advanced()]
Goal = Annotated[str | None, Control("multiline")]


class BrowserBlock(Block):
    """Subclasses write `work`, which gets the page once `url` is open."""

    # What `on_interrupt` is when the block does not say.
    if_interrupted: ClassVar[OnInterrupt] = "retry"
    signs_in: ClassVar[bool] = False
    reads_error_pages: ClassVar[bool] = False
    needs_page: ClassVar[bool] = True
    url: Annotated[str | None, Address()] = Field(
        None, title="Address", description="Leave it empty to stay on the current page."
    )
    on_captcha: Annotated[Literal["ask", "fail"], Verbatim(), Advanced()] = Field(
        "ask",
        title="If the site shows a CAPTCHA",
        description="A person can take the browser over.",
    )

    async def run(self, ctx: Context) -> Result:
        from blocks.services.browser.runner import run_block

        return await run_block(self, ctx)

    async def arrive(self, browser: "BlockSession") -> None:
        from blocks.services.browser import recovery

        await recovery.arrive(browser, self.url, needs_page=self.needs_page)

    def steps(self) -> Steps:
        return Steps([])

    async def work(self, browser: "BlockSession") -> Any:
        """Do the block's job and return its value."""
        raise NotImplementedError

    def field_holding(self, target: Target) -> list[str | int] | None:
        return path_to(self, target)

    def describe(self, value: Any) -> dict[str, Any]:
        """The keys of the output that depend on the value."""
        return {"extracted_information": value}

    @classmethod
    def summary(cls, data: BlockData) -> str:
        actions = data.get("actions")
        if isinstance(actions, list) and actions and isinstance(first := actions[0], dict):
            target = target_in_words(first.get("target"))
            text = in_words(str(first.get("do", "click")), target, first.get("value")).strip()
            return f"{text} and {len(actions) - 1} more" if len(actions) > 1 else text
        return str(next((data[key] for key in (*GOALS, "url") if data.get(key)), ""))


class StepsBlock(BrowserBlock):
    """One that may have written actions, which its subclasses declare."""

    on_refusal: Annotated[OnRefusal | None, Verbatim(), Advanced()] = Field(
        None,
        title="If the site turns a step down",
        description="Empty: fail, unless the next block checks or reads the same page.",
    )

    def steps(self) -> Steps:
        return Steps(getattr(self, "actions", []), self.on_refusal)


class ModelBlock(StepsBlock):
    """A browser block that can put its job to a model."""

    model: Annotated[str | None, Verbatim(), Advanced()] = Field(
        None, title="Model", description="In place of the workflow's."
    )
    max_steps_per_run: Annotated[int | None, Advanced()] = Field(
        None, ge=1, le=1000, title="Most steps for the AI"
    )
    error_code_mapping: Annotated[dict[str, str] | None, Advanced()] = Field(
        None, title="Error codes", description="Your own codes, each with when it applies."
    )

    @property
    def model_options(self) -> ModelOptions:
        return ModelOptions(self.model, self.error_code_mapping)


class ActingBlock(ModelBlock):
    """A browser block that follows written actions, or a goal."""

    if_interrupted: ClassVar[OnInterrupt] = "ask"
    needs_a_job: ClassVar[bool] = True
    is_one_step: ClassVar[bool] = False

    actions: list[Action] = Field([], title="Steps")
    navigation_goal: Goal = Field(
        None,
        title="Or say it in your own words",
        description="This needs an AI model. With steps as well, it is only asked if one fails.",
    )
    disable_cache: Annotated[bool, Advanced()] = Field(
        False, title="Ask the AI every time", description="It neither learns steps nor replays any."
    )
    totp_verification_url: Annotated[str | None, Advanced()] = Field(
        None, title="Fetch one-time codes from"
    )
    totp_mailbox: Annotated[CodeMailbox | None, Advanced()] = Field(
        None, title="Or read them from a mailbox"
    )
    totp_identifier: Annotated[str | None, Advanced()] = Field(
        None, title="One-time codes go to", description="The email address or phone number."
    )

    @model_validator(mode="after")
    def _has_a_job(self) -> Self:
        if self.needs_a_job and not (self.actions or self.navigation_goal):
            raise ValueError("Add a step (actions), or say what to do (navigation_goal).")
        return self

    def steps(self) -> Steps:
        return Steps(self.actions, self.on_refusal, has_goal=bool(self.navigation_goal))

    def job(self) -> Job:
        codes = CodeSource(
            url=self.totp_verification_url,
            identifier=self.totp_identifier,
            mailbox=self.totp_mailbox,
        )
        return Job(
            label=self.label,
            actions=self.actions,
            goal=self.navigation_goal or "",
            model=self.model_options,
            max_steps=self.max_steps_per_run,
            is_one_step=self.is_one_step,
            learns=not self.disable_cache,
            codes=codes,
        )

    async def work(self, browser: "BlockSession") -> Any:
        from blocks.services.browser.strategies import act

        await act(browser, self.job())

    @classmethod
    def needs_model(cls, data: BlockData) -> bool:
        return bool(data.get("navigation_goal") and not data.get("actions"))


class JudgedBlock(ActingBlock):
    """One whose goal may come with criteria."""

    complete_criterion: Annotated[Goal, Advanced()] = Field(None, title="It is done when")
    terminate_criterion: Annotated[Goal, Advanced()] = Field(None, title="Stop the run when")
    complete_verification: Annotated[bool, Advanced()] = Field(
        True, title="The AI checks the result"
    )

    def job(self) -> Job:
        criteria = Criteria(
            self.complete_criterion, self.terminate_criterion, self.complete_verification
        )
        return replace(super().job(), criteria=criteria)


class DownloadingBlock(ActingBlock):
    """One that may save files."""

    filename: Annotated[str | None, Advanced()] = Field(
        None, title="Save the file as", description="Empty keeps the site's name for it."
    )
    download_timeout: Annotated[float | None, Advanced(), Control("seconds")] = Field(
        None, gt=0, le=86_400, title="Wait for the file up to"
    )
    complete_on_download: Annotated[bool, Advanced()] = Field(
        False, title="It is done when a file arrives"
    )

    def job(self) -> Job:
        download = DownloadOptions(self.filename, self.download_timeout, self.complete_on_download)
        return replace(super().job(), download=download)
