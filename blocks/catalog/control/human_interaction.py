from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.catalog.control.wait_for_input import MONTH
from blocks.context import Context, File, Request
from blocks.errors import BlockError
from blocks.fields import Advanced, BlockData, Control, Files, Multiline, TextList
from blocks.language.values import to_text
from blocks.services.files import files_in

MOST_DATA_IN_AN_EMAIL = 3000


class HumanInteraction(Block):
    """Ask a person to approve or reject, in the inbox and, if you like, by email."""

    spec = Spec(
        "human_interaction",
        "Ask for approval",
        Group.PERSON,
        "user-check",
        position=10,
        sample={"approved": True, "by": "ada@example.com", "comment": "", "data": None},
        waits_for_person=True,
    )
    times_itself = True

    instructions: Multiline = Field("", title="Question")
    data: Any = Field(None, title="Data to show", description="The approver can correct it.")
    files: Files = Field(None, title="Files to show")
    recipients: TextList = Field(
        [], title="Email it to", description="Each gets a link that needs no account."
    )
    approvers: TextList = Field(
        [], title="Who may decide", description="Empty: the recipients, and any runner."
    )
    on_reject: Literal["stop", "continue"] = Field("stop", title="If it is rejected")
    reminder_seconds: Annotated[float | None, Control("seconds"), Advanced()] = Field(
        None, gt=0, le=10**9, title="Email a reminder after"
    )
    timeout_seconds: Annotated[float | None, Control("seconds")] = Field(
        MONTH, gt=0, le=10**9, title="Give up after"
    )
    positive_descriptor: Annotated[str, Advanced()] = Field("Approve", title="The button for yes")
    negative_descriptor: Annotated[str, Advanced()] = Field("Reject", title="The button for no")
    subject: Annotated[str | None, Advanced()] = Field(None, title="The email's subject")
    body: Annotated[Multiline | None, Advanced()] = Field(None, title="The email's text")
    sender: Annotated[str | None, Advanced()] = Field(None, title="The email's sender")

    async def run(self, ctx: Context) -> dict[str, Any]:
        if ctx.recorded("shown") is None:
            ctx.record("shown", {"data": self.data, "files": await files_in(ctx, self.files)})
        shown = ctx.recorded("shown")
        form = {
            "question": self.instructions.strip() or self.title or f'Approve "{self.label}"?',
            "approvers": _addresses(self.approvers),
            "files": shown["files"],
            "positive": self.positive_descriptor,
            "negative": self.negative_descriptor,
        }
        info = {"instructions": self.instructions, **shown}
        request = await ctx.open_request("approval", info, self.timeout_seconds or MONTH, form=form)
        answer = await self._answer(ctx, request, form["question"])
        if answer is None:
            raise BlockError("Nobody decided in time.", status="timed_out")
        output = {
            "approved": answer["approved"],
            "by": answer["by"],
            "comment": answer["comment"] or "",
            "data": shown["data"] if answer["data"] is None else answer["data"],
        }
        verdict = f"{'Approved' if answer['approved'] else 'Rejected'} by {answer['by']}"
        ctx.summarize(verdict)
        if not answer["approved"] and self.on_reject == "stop":
            raise BlockError(
                f"{verdict}. {output['comment']}",
                status="terminated",
                output=output,
                deliberate=True,
            )
        return output

    async def _answer(self, ctx: Context, request: Request, question: str) -> Any:
        await self._mail(ctx, request, question, "")
        if self.reminder_seconds:
            due = datetime.now(UTC) + timedelta(seconds=self.reminder_seconds)
            remind_at = datetime.fromisoformat(ctx.decide("remind_at", due.isoformat))
            if remind_at < request.expires_at:
                if answer := await ctx.answer_to(request, until=remind_at):
                    return answer
                try:
                    await self._mail(ctx, request, question, "Reminder: ")
                except BlockError as error:
                    ctx.log(f"The reminder was not sent. {error}")
        return await ctx.answer_to(request)

    async def _mail(self, ctx: Context, request: Request, question: str, prefix: str) -> None:
        from blocks.services.mail import smtp
        from blocks.services.mail.message import build_message

        subject = prefix + (self.subject or question.partition("\n")[0])
        for address in _addresses(self.recipients):
            key = f"{prefix}mail to {address}"
            if ctx.recorded(key) == "sending":
                # Asking whether it went out would let "skip" stand for an approval.
                ctx.log(f"The email to {address} may not have gone out. It is not sent again.")
                ctx.record(key, "unknown")
            if ctx.recorded(key):
                continue
            ctx.record(key, "sending")
            text = self._text(ctx, question, request.link_for(address), request.expires_at)
            if ctx.run.captures:
                await ctx.capture("Email", {"To": address, "Subject": subject, "Message": text})
            else:
                await ctx.begin_effect(f"Did the email to {address} go out?", "retry")
                message = build_message([address], subject, text, sender=self.sender)
                await smtp.deliver(ctx.settings, message)
                ctx.end_effect()
            ctx.record(key, "sent")

    def _text(self, ctx: Context, question: str, link: str, expires_at: datetime) -> str:
        shown = ctx.recorded("shown")
        files: list[File] = shown["files"]
        data = shown["data"]
        lines = (
            [f"{key}: {to_text(it)}" for key, it in data.items()] if isinstance(data, dict) else []
        )
        paragraphs = [
            self.body or question,
            ("\n".join(lines) or to_text(data))[:MOST_DATA_IN_AN_EMAIL],
            files and f"Files: {', '.join(file['filename'] for file in files)}",
            f"Look at it and decide here:\n{link}",
            f"This link is yours alone, and works until {expires_at:%d %B %Y, %H:%M} UTC. It comes "
            f'from the workflow "{ctx.run.workflow.title}".',
        ]
        return "\n\n".join(str(paragraph) for paragraph in paragraphs if paragraph)

    @classmethod
    def summary(cls, data: BlockData) -> str:
        people = data.get("approvers") or data.get("recipients")
        return ", ".join(map(str, people)) if isinstance(people, list) else str(people or "")


def _addresses(texts: list[str]) -> list[str]:
    from blocks.services.mail.message import addresses_in

    return list(dict.fromkeys(address.addr_spec.lower() for address in addresses_in(texts)))
