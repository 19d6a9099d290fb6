"""Starts a conversation with the model that a block should use."""

from typing import TYPE_CHECKING, Any

from blocks.context import Context
from blocks.services.preload import preload

if TYPE_CHECKING:
    from blocks.services.llm.turns import Conversation


async def open_conversation(
    ctx: Context,
    model: str | None,
    *,
    schema: dict[str, Any] | None = None,
    settings: dict[str, Any] | None = None,
) -> "Conversation":
    await preload("blocks.services.llm.turns")
    from blocks.services.llm import models, turns

    chosen = await models.model_for(ctx.settings, model or ctx.run.workflow.model)
    return turns.Conversation(ctx, chosen, schema, settings or {})
