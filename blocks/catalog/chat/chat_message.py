from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from blocks.base import Block, Group, Spec
from blocks.context import Context
from blocks.fields import Advanced, BlockData, Multiline, SeesSecrets
from blocks.services.chat import Service, payload_for, post_payload, service_at

if TYPE_CHECKING:
    from blocks.services.http.client import Reply


class ChatMessage(Block):
    """Post a message in Slack, Teams, Google Chat, Discord or Mattermost."""

    spec = Spec(
        "chat_message",
        "Post a chat message",
        Group.CONNECT,
        "message-square",
        position=20,
        sample={"success": True},
        is_common=True,
        keywords="Teams Slack notify",
    )

    webhook_url: Annotated[str, SeesSecrets()] = Field(
        title="Webhook address",
        description="The channel's incoming webhook. Best kept as a secret: {{ secrets.name }}.",
    )
    text: Multiline = Field(title="Message")
    service: Annotated[Service | None, Advanced()] = Field(
        None, title="Kind of chat", description="Empty: it is told from the address."
    )

    async def run(self, ctx: Context) -> dict[str, Any]:
        from blocks.services.http.client import site_of, web_address
        from blocks.services.http.rate_limit import honour_retry_after

        url = web_address(self.webhook_url)
        service = self.service or service_at(str(url))
        payload = payload_for(service, self.text)
        if ctx.run.captures:
            await ctx.capture("Chat message", {"To": site_of(url), "Message": self.text})
            return {"success": True, "captured": True}

        async def post() -> "Reply":
            await ctx.begin_effect(f"Did the message reach the chat at {site_of(url)}?", "ask")
            headers = {"Idempotency-Key": ctx.idempotency_key}
            return await post_payload(ctx.network, str(url), service, payload, headers=headers)

        reply = await honour_retry_after(ctx, post)
        if not reply.ok:
            raise reply.failure(mask=ctx.secrets.mask)
        ctx.summarize(f"Posted to {site_of(url)}")
        return {"success": True}

    @classmethod
    def summary(cls, data: BlockData) -> str:
        return " ".join(str(data.get("text") or "").split())[:60]
