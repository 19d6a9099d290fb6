"""The top level of a workflow file."""

from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from blocks.fields import Advanced, Blocks, Children, Control, Model, ToDo, Verbatim
from blocks.language.parameters import Parameter

FORMAT = 1


def known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f'"{name}" is not a time zone like Europe/Berlin.') from None
    return name


class Workflow(Model):
    format: Annotated[Literal[1], Verbatim()] = 1
    title: Annotated[str, Verbatim()] = Field(min_length=1, max_length=255, title="Name")
    description: Annotated[str | None, Verbatim(), Control("multiline")] = Field(
        None, title="Description"
    )
    parameters: Annotated[list[Parameter], Verbatim()] = Field([], title="Parameters")
    constants: Annotated[dict[str, Any], Verbatim(), Advanced()] = Field({}, title="Constants")
    blocks: Annotated[Blocks, Children()]
    subflows: dict[str, Annotated[Blocks, Children()]] = {}
    finally_blocks: Annotated[Blocks, Children()] = Field(
        [], description="Run last, also after a failure."
    )
    timeout_seconds: Annotated[float | None, Verbatim(), Control("seconds")] = Field(
        None, gt=0, le=10**9, title="Give up after", description="Time spent waiting is free."
    )
    timezone: Annotated[str, Verbatim()] = Field(
        "UTC", title="Time zone", description="For today's date and for waits, like Europe/Berlin."
    )
    day_first: Annotated[bool | None, Verbatim()] = Field(
        None, title="Day comes first", description="Settles dates like 01/02/2026, in every block."
    )
    decimal: Annotated[Literal[".", ","] | None, Verbatim(), Advanced()] = Field(
        None, title="Decimal mark", description="Settles amounts like 1.234, in every block."
    )
    run_sequentially: Annotated[bool, Verbatim()] = Field(False, title="One run at a time")
    max_concurrent_runs: Annotated[int | None, Verbatim(), Advanced()] = Field(
        None,
        ge=1,
        le=1000,
        title="Most runs at work at once",
        description="One that waits for a person does not count.",
    )
    persist_browser_session: Annotated[bool, Verbatim()] = Field(
        False, title="Stay signed in between runs"
    )
    model: Annotated[str | None, Verbatim(), Advanced()] = Field(
        None, title="Model", description="In place of the one in Settings."
    )
    webhook_url: Annotated[str | None, Verbatim(), Advanced()] = Field(
        None, title="Send each result to", description="This address gets the run when it ends."
    )
    extra_http_headers: Annotated[dict[str, str], Advanced()] = Field(
        {}, title="Extra browser headers"
    )
    totp_verification_url: Annotated[str | None, Advanced()] = Field(
        None, title="Fetch one-time codes from"
    )
    extra_inputs: Annotated[bool, Verbatim(), Advanced()] = Field(
        False, title="Accept inputs that are not declared"
    )
    undefined: Annotated[Literal["error", "empty"], Verbatim(), Advanced()] = Field(
        "error", title="A name that is not defined is"
    )
    todo: ToDo = Field([], title="Left to do", description="Shown in the checklist until ticked.")

    _known_zone = field_validator("timezone")(known_zone)
