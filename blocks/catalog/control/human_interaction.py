from datetime import UTC, datetime, timedelta
from html import escape
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.catalog.control.wait_for_input import MONTH
from blocks.context import Context, File, Request
from blocks.errors import BlockError, OutcomeUnknownError
from blocks.fields import Advanced, BlockData, Control, Correctable, Files, Multiline, TextList
from blocks.services.files import files_in
from blocks.services.mail import data_text

MAIL_RETRY_SECONDS = (5, 30, 120, 600, 1800)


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
        is_common=True,
        keywords="approve review",
    )
    times_itself = True

    instructions: Multiline = Field("", title="Question")
    data: Annotated[Any, Correctable()] = Field(
        None, title="Data to show", description="The approver can correct it."
    )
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
        # The fields are worked out anew after each pause, and a variable may have changed.
        self.recipients, self.approvers = ctx.decide(
            "people", lambda: [self.recipients, self.approvers]
        )
        form = {
            "question": self.instructions.strip() or self.title or "May the run go on?",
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
        if answer := await self._tell(ctx, request, question):
            return answer
        if self.reminder_seconds:
            remind_at = _once(ctx, "remind_at", self.reminder_seconds)
            if remind_at < request.expires_at:
                if answer := await ctx.answer_to(request, until=remind_at):
                    return answer
                await self._mail(ctx, request, question, "Reminder: ", is_last_try=True)
        return await ctx.answer_to(request)

    async def _tell(self, ctx: Context, request: Request, question: str) -> Any:
        """Emails the recipients, until each is reached or given up. An answer may come first."""
        for number, seconds in enumerate(MAIL_RETRY_SECONDS):
            if not ctx.recorded(f"mail try {number}"):
                if not await self._mail(ctx, request, question, "", is_last_try=False):
                    break
                _once(ctx, f"mail try {number}", seconds)
            again_at = min(_once(ctx, f"mail try {number}", seconds), request.expires_at)
            if answer := await ctx.answer_to(request, until=again_at):
                return answer
            if again_at == request.expires_at:
                return None
        else:
            await self._mail(ctx, request, question, "", is_last_try=True)
        fates = [ctx.recorded(f"mail to {address}") for address in self._recipients()]
        if fates and all(isinstance(fate, dict) for fate in fates):
            raise BlockError(f"Nobody got the email. {fates[0]['failed']}", retryable=False)
        return None

    async def _mail(
        self, ctx: Context, request: Request, question: str, prefix: str, *, is_last_try: bool
    ) -> bool:
        """Says whether some emails are left that may go out later."""
        has_more = False
        for address in self._recipients():
            key = f"{prefix}mail to {address}"
            if ctx.recorded(key) == "sending":
                # Asking whether it went out would let "skip" stand for an approval.
                ctx.log(f"The email to {address} may not have gone out. It is not sent again.")
                ctx.record(key, "unknown")
            if ctx.recorded(key):
                continue
            ctx.record(key, "sending")
            try:
                await self._send(ctx, request, question, prefix, address)
                ctx.record(key, "sent")
            except OutcomeUnknownError as error:
                ctx.warn(f"The email to {address} may not have gone out. {error}")
                ctx.record(key, "unknown")
            except BlockError as error:
                if error.retryable and not is_last_try:
                    ctx.log(f"The email to {address} will be tried again. {error}")
                    ctx.record(key, None)
                    has_more = True
                else:
                    ctx.warn(f"The email to {address} was not sent. {error}")
                    ctx.record(key, {"failed": str(error)})
            ctx.end_effect()
        return has_more

    async def _send(
        self, ctx: Context, request: Request, question: str, prefix: str, address: str
    ) -> None:
        from blocks.services.mail.message import build_message

        subject = await ctx.with_workspace(prefix + (self.subject or question.partition("\n")[0]))
        text, html = self._texts(ctx, request, question, address)
        message = build_message([address], subject, text, sender=self.sender, html=html)
        if ctx.run.captures:
            await ctx.capture("Email", {"To": address, "Subject": subject, "Message": text})
        else:
            await ctx.begin_effect(f"Did the email to {address} go out?", "retry")
            await ctx.send_mail(message)

    def _texts(
        self, ctx: Context, request: Request, question: str, address: str
    ) -> tuple[str, str | None]:
        """The email as text, and where there is a table to show, as HTML too."""
        shown, approvers = ctx.recorded("shown"), _addresses(self.approvers)
        files: list[File] = shown["files"]
        link, invitation = request.link_for(address), "Look at it and decide here"
        if approvers and address not in approvers:
            deciders = ", ".join(approvers)
            invitation = f"For your information: {deciders} will decide. See it here"
        until = request.expires_at.astimezone(ZoneInfo(ctx.run.workflow.timezone))
        opening = self.body or question
        listed = f"Files: {', '.join(file['filename'] for file in files)}" if files else ""
        closing = (
            f"This link is yours alone, and works until {until:%d %B %Y, %H:%M %Z}. It comes "
            f'from the workflow "{ctx.run.workflow.title}".'
        )
        data = data_text.as_text(shown["data"])
        text = "\n\n".join(filter(None, [opening, data, listed, f"{invitation}:\n{link}", closing]))
        if not data_text.has_table(shown["data"]):
            return text, None
        return text, (
            f'<p style="white-space:pre-wrap">{escape(opening)}</p>'
            f"{data_text.as_html(shown['data'])}"
            f'<p>{escape(listed)}</p><p><a href="{escape(link)}">{escape(invitation)}</a></p>'
            f"<p>{escape(closing)}</p>"
        )

    def _recipients(self) -> list[str]:
        """One that is no address stays as it was written, and fails alone."""
        found = []
        for text in self.recipients:
            try:
                found += _addresses([text])
            except BlockError:
                found.append(text)
        return list(dict.fromkeys(found))

    @classmethod
    def summary(cls, data: BlockData) -> str:
        people = data.get("approvers") or data.get("recipients")
        return ", ".join(map(str, people)) if isinstance(people, list) else str(people or "")


def _once(ctx: Context, key: str, seconds: float) -> datetime:
    """That many seconds from when it was first asked."""
    due = datetime.now(UTC) + timedelta(seconds=seconds)
    return datetime.fromisoformat(ctx.decide(key, due.isoformat))


def _addresses(texts: list[str]) -> list[str]:
    from blocks.services.mail.message import addresses_in

    return list(dict.fromkeys(address.addr_spec.lower() for address in addresses_in(texts)))
