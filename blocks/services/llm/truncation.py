"""Some servers drop the start of a long prompt without a word. Their token count gives it away."""

import re

from pydantic_ai.messages import ModelMessage, ModelResponse

from blocks.errors import BlockError

SMALLEST_CONTEXT = 1000
AT_LEAST_A_TOKEN = re.compile(r"[^\W\d_]+|\d{1,3}")


def require_whole_prompt(messages: list[ModelMessage], response: ModelResponse) -> None:
    read = response.usage.input_tokens
    if read < SMALLEST_CONTEXT:  # Some servers count nothing.
        return
    fewest = sum(len(AT_LEAST_A_TOKEN.findall(text)) for text in _texts(messages))
    # Ollama cuts to exactly its context, which is a power of two.
    fills_context = response.provider_name == "ollama" and read.bit_count() == 1
    if fills_context or read < 0.9 * fewest:
        raise BlockError(
            f"The model's server read only {read:,} tokens of a longer prompt.",
            hint="Give the model a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH), "
            "or less to read.",
            retryable=False,
        )


def _texts(messages: list[ModelMessage]) -> list[str]:
    texts: list[object] = []
    for message in messages:
        for part in message.parts:
            content = None if part.part_kind == "thinking" else getattr(part, "content", None)
            texts += content if isinstance(content, list) else [content]
    return [text for text in texts if isinstance(text, str)]
