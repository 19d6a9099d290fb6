"""Asks the model one thing."""

from collections.abc import Sequence
from typing import Any

from blocks.context import Context


async def ask_model(
    ctx: Context,
    prompt: str,
    *,
    schema: dict[str, Any] | None = None,
    instructions: str | None = None,
    images: Sequence[bytes] = (),
    model: str | None = None,
    may_suspend: bool = True,
) -> Any:
    """The reply's text, or JSON that fits `schema`. `images` are PNG, JPEG, GIF or WebP."""
    from blocks.services.llm.conversation import open_conversation

    conversation = await open_conversation(ctx, model, schema=schema)
    if instructions:
        conversation.say("system", [instructions])
    conversation.say("user", [prompt, *images])
    return (await conversation.next_turn(may_suspend=may_suspend)).value
