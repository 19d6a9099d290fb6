"""Gets a one-time code: from the credential's seed, an address, a mailbox or a person."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import partial

from blocks.connections import MailSearch
from blocks.context import Context
from blocks.errors import BlockError
from blocks.services.browser.block_session import BlockSession
from blocks.services.browser.live.takeover import Need, PersonNeededError
from blocks.services.browser.options import CodeMailbox, CodeSource

CODE_SECONDS = 15 * 60
CODE_IN_TEXT = re.compile(
    r"(?:code|pin|otp)\b\D{0,80}?\b(\d{3} \d{3}|\d{4,8})\b|\b(\d{4,8}) is your", re.I
)


def is_waiting_for_person(ctx: Context) -> bool:
    return bool(ctx.recorded("asking for code"))


def codes_typed(ctx: Context) -> int:
    return int(ctx.recorded("codes used") or 0)


def note_wrong_code(ctx: Context, said: str) -> None:
    why = f' It says: "{said}"' if said else ""
    ctx.record("wrong code", f" It did not take the last one.{why}")


async def one_time_code(browser: BlockSession, credential: str | None, source: CodeSource) -> str:
    """A placeholder that becomes the code when it is typed."""
    ctx = browser.ctx
    if credential and (seed := ctx.secrets.placeholders(credential).get("totp")):
        return seed
    url = source.url or ctx.evaluate(ctx.run.workflow.totp_verification_url)
    if url:
        code = await _polled(partial(_from_address, ctx, url, source.identifier))
    elif source.mailbox:
        code = await _polled(partial(_from_mailbox, browser, source.mailbox))
    else:
        code = await _from_person(browser, source)
    return ctx.secrets.protect(re.sub(r"\s", "", code))


async def _polled(look: Callable[[], Awaitable[str | None]]) -> str:
    deadline, pause = time.monotonic() + CODE_SECONDS, 0.5
    while not (code := await look()):
        if time.monotonic() > deadline:
            raise BlockError("No one-time code arrived within 15 minutes.", status="timed_out")
        await asyncio.sleep(pause := min(pause * 1.5, 10))
    return code


async def _from_address(ctx: Context, url: str, identifier: str | None) -> str | None:
    from blocks.services.http.client import fetch

    asking = {"workflow_run_id": ctx.run.id, "workflow_permanent_id": ctx.run.workflow_id}
    asking |= {"task_id": ctx.idempotency_key, "totp_identifier": identifier or ""}
    reply = await fetch(ctx.network, "POST", ctx.secrets.reveal(url), json=asking)
    if not reply.ok or "json" not in reply.media_type:
        return None
    answer = json.loads(reply.text)
    return str(answer.get("verification_code") or "") if isinstance(answer, dict) else None


async def _from_mailbox(browser: BlockSession, where: CodeMailbox) -> str | None:
    from blocks.services.mail.folders import chosen_folder
    from blocks.services.mail.received import Received

    folder = await chosen_folder(browser.ctx, where, "INBOX")
    # An earlier sign-in's code is no use. The margin is for the sender's clock.
    search = MailSearch(where.sender, where.subject, browser.began - timedelta(seconds=30), True, 5)
    for email in map(Received, await folder.search(search)):
        if found := CODE_IN_TEXT.search(f"{email.subject}\n{email.text}"):
            await folder.mark_read([email.id])
            return found[1] or found[2]
    return None


async def _from_person(browser: BlockSession, source: CodeSource) -> str:
    ctx = browser.ctx
    used = codes_typed(ctx)
    if not is_waiting_for_person(ctx):
        await browser.screenshot("The site asks for a one-time code")
        await browser.session.save(ctx)
        ctx.record("asking for code", True)
    sent_to = f" It was sent to {source.identifier}." if source.identifier else ""
    form = {
        "question": f"Enter the one-time code for {browser.site}",
        "fields": [{"key": "code", "title": "Code", "type": "secret"}],
        "browser": True,
    }
    info = f"{browser.site} asks for a one-time code to sign in.{sent_to}"
    info += ctx.recorded("wrong code") or ""
    answer = await ctx.answer_to(
        await ctx.open_request("code", info, CODE_SECONDS, f"code {used}", form)
    )
    ctx.record("asking for code", False)
    ctx.record("codes used", used + 1)
    if not answer:
        raise BlockError(
            "Nobody entered the one-time code within 15 minutes.",
            hint="Add the authenticator's key to the credential to sign in unattended.",
            status="timed_out",
            retryable=False,
        )
    if answer.get("decision") == "take_over":
        raise PersonNeededError(Need(f"Finish signing in to {browser.site}", info, info, True))
    if answer.get("decision"):
        raise BlockError(f"{info} {answer['by']} chose to give up.", retryable=False)
    return str(answer["data"]["code"])
