"""What has been said to a model and by it. All that is sent has its secrets masked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_ai import messages as said
from pydantic_ai.models import Model
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.tools import ToolDefinition

from blocks.context import Context
from blocks.errors import BlockError
from blocks.services.backoff import Backoff
from blocks.services.llm import models
from blocks.services.llm.errors import RequestRefusedError
from blocks.services.llm.schemas import MisfitError, Schema
from blocks.services.llm.truncation import require_whole_prompt

TRIES = 3
LONGEST_WAIT_ON_A_WORKER = 120
MEDIA_TYPES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
    b"RIFF": "image/webp",
}
COMMON_SETTINGS = (
    "max_tokens temperature top_p seed presence_penalty frequency_penalty logit_bias "
    "stop_sequences thinking"
).split()
SYNONYMS = {"stop": "stop_sequences", "max_completion_tokens": "max_tokens"}


@dataclass
class Turn:
    completion: dict[str, Any]  # In the shape of OpenAI's.
    value: Any = None  # The text, or the JSON that was asked for.
    # All of it in the library's form. Providers want their thinking blocks and signatures back.
    response: Any = None

    @property
    def message(self) -> dict[str, Any]:
        message: dict[str, Any] = self.completion["choices"][0]["message"]
        return message

    @property
    def calls(self) -> list[dict[str, Any]]:
        return self.message["tool_calls"] or []


class Conversation:
    def __init__(
        self, ctx: Context, model: Model, schema: dict[str, Any] | None, settings: dict[str, Any]
    ) -> None:
        self.ctx, self.model = ctx, model
        self.schema = None if schema is None else Schema(ctx.secrets.mask(schema))
        self.messages: list[said.ModelMessage] = []
        self.tools: list[ToolDefinition] = []
        self.speaks_openai = isinstance(model, OpenAIChatModel)
        self.settings = self._sorted_out(ctx.secrets.mask(settings))
        has_own_way = model.profile.get("supports_json_schema_output") and _names_all_fields(schema)
        is_object = (schema or {}).get("type") == "object"
        self.forces_schema = is_object and bool(self.speaks_openai or has_own_way)
        if self.schema:
            self.say("system", [self.schema.instruction])

    def say(self, role: str, content: Sequence[str | bytes]) -> None:
        parts = [self.ctx.secrets.mask(p) if isinstance(p, str) else _picture(p) for p in content]
        text = "\n".join(part for part in parts if isinstance(part, str))
        if role == "assistant":
            self.messages.append(said.ModelResponse([said.TextPart(text)]))
        elif role != "system":
            is_text = all(isinstance(part, str) for part in parts)
            self._send(said.UserPromptPart(text if is_text else parts))
        elif len(self.messages) == 1 and self.messages[0].parts[-1].part_kind == "system-prompt":
            # Some local models take only one system message.
            earlier = self.messages.pop().parts[-1].content  # type: ignore[union-attr]
            self._send(said.SystemPromptPart(f"{text}\n\n{earlier!s}"))
        else:
            self._send(said.SystemPromptPart(text))

    def offer(self, name: str, description: str, parameters: dict[str, Any]) -> None:
        description, parameters = self.ctx.secrets.mask((description, parameters))
        self.tools.append(
            ToolDefinition(name=name, description=description, parameters_json_schema=parameters)
        )

    def replay(self, turn: Turn) -> None:
        """Take up a turn with tool calls that was recorded before the run resumed."""
        if turn.response:
            self.messages += said.ModelMessagesTypeAdapter.validate_python([turn.response])
            return
        parts: list[Any] = [said.TextPart(text)] if (text := turn.message["content"]) else []
        for call in turn.calls:
            function = call["function"]
            parts.append(said.ToolCallPart(function["name"], function["arguments"], call["id"]))
        self.messages.append(said.ModelResponse(parts))

    def answer(self, call: dict[str, Any], result: str) -> None:
        masked = self.ctx.secrets.mask(result)
        self._send(said.ToolReturnPart(call["function"]["name"], masked, call["id"]))

    async def next_turn(self, *, may_suspend: bool = True) -> Turn:
        """The model's tool calls, or its answer, for which it is asked again if it misfits.

        With `may_suspend`, a wait after a 429 frees the worker, and the block starts again.
        """
        on_worker = None if may_suspend else LONGEST_WAIT_ON_A_WORKER
        backoff = Backoff(self.ctx, "model retry_after", on_worker)
        await backoff.resume()
        turn = await self._fitting_turn(backoff)
        backoff.reset()
        return turn

    async def _fitting_turn(self, backoff: Backoff) -> Turn:
        for _ in range(TRIES):
            response = await self._request_patiently(backoff)
            self.ctx.count_model_call(response.usage.input_tokens, response.usage.output_tokens)
            if response.finish_reason in ("content_filter", "error"):  # What came is only a part.
                why = response.finish_reason.replace("_", " ")
                raise BlockError(f"The model's provider stopped the reply ({why}).")
            require_whole_prompt(self.messages, response)
            self.messages.append(response)
            text = (response.text or "").strip()
            turn = Turn(_completion(response, text), text)
            if turn.calls and self.tools:
                (turn.response,) = said.ModelMessagesTypeAdapter.dump_python(
                    [response], mode="json"
                )
                return turn
            if self.schema is None:
                return self._complete(turn, response)
            try:
                return Turn(turn.completion, self.schema.read(text))
            except MisfitError as error:
                misfit = error
            if response.finish_reason == "length":
                raise _cut_off()
            self.ctx.log(f"The reply does not fit the schema: {misfit}.")
            self.say("user", [f"That reply cannot be used: {misfit}. Reply with corrected JSON."])
        raise BlockError(
            f"The model's reply did not fit the schema in {TRIES} tries: {misfit}.",
            hint="Make the prompt or the schema clearer, or choose a more capable model.",
        )

    def _complete(self, turn: Turn, response: said.ModelResponse) -> Turn:
        if response.finish_reason == "length":
            if "max_tokens" not in self.settings:
                raise _cut_off()
            self.ctx.log("The reply was cut off at max_tokens.")
        elif not turn.value:
            raise BlockError("The model gave an empty reply.")
        return turn

    async def _request_patiently(self, backoff: Backoff) -> said.ModelResponse:
        while True:
            try:
                return await self._request()
            except models.RateLimitedError as error:
                if (seconds := backoff.next_wait(error.seconds)) is None:
                    raise
            self.ctx.log(f"The model's provider answered 429. Waiting {seconds:.0f} s.")
            await backoff.wait(seconds)

    async def _request(self) -> said.ModelResponse:
        if self.schema and self.forces_schema and not self.tools:
            try:
                return await self._request_in_form(self.schema.schema)
            except RequestRefusedError:
                self.forces_schema = False  # Not every server can. The prompt has it too.
        return await models.request(self.model, self.messages, self.settings, self.tools)

    async def _request_in_form(self, schema: dict[str, Any]) -> said.ModelResponse:
        if not self.speaks_openai:
            return await models.request(self.model, self.messages, self.settings, [], schema)
        shape = {"name": "reply", "schema": schema}
        extra = {"response_format": {"type": "json_schema", "json_schema": shape}}
        settings = self.settings | {"extra_body": self.settings.get("extra_body", {}) | extra}
        return await models.request(self.model, self.messages, settings, [])

    def _send(self, part: said.ModelRequestPart) -> None:
        earlier: Sequence[said.ModelRequestPart] = ()
        if self.messages and isinstance(last := self.messages[-1], said.ModelRequest):
            earlier = last.parts
            self.messages.pop()
        self.messages.append(said.ModelRequest([*earlier, part]))

    def _sorted_out(self, given: dict[str, Any]) -> dict[str, Any]:
        named = {SYNONYMS.get(k, k): v for k, v in given.items() if v is not None and k != "model"}
        if isinstance(named.get("stop_sequences"), str):
            named["stop_sequences"] = [named["stop_sequences"]]
        common = {name: named.pop(name) for name in COMMON_SETTINGS if name in named}
        if named and self.speaks_openai:
            return common | {"extra_body": named}
        effort = named.pop("reasoning_effort", None)
        if effort and self.model.system == "openai":
            # The library would drop `thinking` for a model that it does not know yet.
            common["openai_reasoning_effort"] = effort
        elif effort:
            common["thinking"] = False if effort == "none" else effort
        if named:
            self.ctx.log(f"This model does not take the settings {', '.join(named)}.")
        return common


def _names_all_fields(schema: Any) -> bool:
    """A provider that forces a schema leaves an object with no named fields empty."""
    if isinstance(schema, list):
        return all(map(_names_all_fields, schema))
    if not isinstance(schema, dict):
        return True
    is_open = "object" in str(schema.get("type")) and (
        not schema.get("properties") or schema.get("additionalProperties")
    )
    return not is_open and _names_all_fields(list(schema.values()))


def media_type_of(content: bytes) -> str | None:
    """That of a picture which models can look at."""
    return next((kind for start, kind in MEDIA_TYPES.items() if content.startswith(start)), None)


def _picture(content: bytes) -> said.BinaryContent:
    if not (media_type := media_type_of(content)):
        raise BlockError("A picture for the model must be PNG, JPEG, GIF or WebP.", retryable=False)
    return said.BinaryContent(content, media_type=media_type)


def _cut_off() -> BlockError:
    hint = "Ask for less at a time, or raise max_tokens in the block's settings."
    return BlockError("The model's reply was cut off.", hint=hint)


def _completion(response: said.ModelResponse, text: str) -> dict[str, Any]:
    calls = [
        {
            "id": call.tool_call_id,
            "type": "function",
            "function": {"name": call.tool_name, "arguments": call.args_as_json_str()},
        }
        for call in response.tool_calls
    ]
    message = {"role": "assistant", "content": text, "tool_calls": calls or None}
    reason = "tool_calls" if calls else response.finish_reason or "stop"
    used = response.usage
    return {
        "id": response.provider_response_id,
        "model": response.model_name,
        "choices": [{"index": 0, "finish_reason": reason, "message": message}],
        "usage": {
            "prompt_tokens": used.input_tokens,
            "completion_tokens": used.output_tokens,
            "total_tokens": used.input_tokens + used.output_tokens,
        },
    }
