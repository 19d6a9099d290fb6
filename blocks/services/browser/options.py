"""What blocks ask of the browser. Nothing here imports Playwright."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from blocks.connections import ConnectionName, OffersMail, Uses
from blocks.fields import CredentialName, Model
from blocks.services.browser.fields import ONLY_LOOK, Action, OnRefusal, Target


class CodeMailbox(Model):
    """Where a site's one-time codes arrive by email."""

    connection: Annotated[ConnectionName, Uses(OffersMail)] = Field(None, title="Mailbox")
    sender: str | None = Field(None, title="Sender contains")
    subject: str | None = Field(None, title="Subject contains")
    host: str | None = Field(None, title="Or a mail server (IMAP)")
    credential: CredentialName = Field(None, title="Sign in there with")
    port: int = Field(993, ge=1, le=65535, title="Port")
    security: Literal["tls", "starttls", "none"] | None = Field(None, title="Encryption")

    @model_validator(mode="after")
    def _has_a_mailbox(self) -> Self:
        if not (self.connection or self.host):
            raise ValueError("Choose a mailbox.")
        return self


class CodeSource(Model):
    """Where one-time codes come from, if the credential cannot make them."""

    url: str | None = None
    identifier: str | None = None
    mailbox: CodeMailbox | None = None


@dataclass(frozen=True)
class Steps:
    """A block's written actions."""

    actions: list[Action]
    on_refusal: OnRefusal | None = None
    has_goal: bool = False
    is_all: bool = False  # Once they are done, so is the block.

    @property
    def acts(self) -> bool:
        return self.has_goal or any(action.do not in ONLY_LOOK for action in self.actions)


@dataclass(frozen=True)
class ModelOptions:
    name: str | None
    error_codes: dict[str, str] | None


@dataclass(frozen=True)
class Criteria:
    """In plain language, for a model to judge."""

    complete: str | None = None
    terminate: str | None = None
    checks_result: bool = True


@dataclass(frozen=True)
class DownloadOptions:
    filename: str | None
    seconds: float | None
    completes_job: bool


@dataclass(frozen=True)
class Job:
    """Something to do on a page: by written actions, or towards a goal."""

    label: str
    actions: list[Action]
    goal: str
    model: ModelOptions
    max_steps: int | None
    is_one_step: bool
    learns: bool
    codes: CodeSource
    criteria: Criteria = Criteria()
    download: DownloadOptions | None = None


@dataclass(frozen=True)
class TableOptions:
    table: Target | None
    columns: list[str]
    pages: Literal["all", "first"] | None
    max_pages: int
    links: bool
