"""Lets the model call subflows and MCP tools.

Each call runs as a block inside the prompt's, so it is journalled and shown like any other, and a
resumed run repeats neither a call nor the model's request for it.
"""

import re
from itertools import zip_longest
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, model_validator

from blocks.context import Context, Item
from blocks.errors import BlockError
from blocks.fields import Advanced, BlockData, Control, Model, RefersTo, SeesSecrets, Verbatim
from blocks.language.scope import Scope
from blocks.language.values import to_text
from blocks.services.preload import preload

if TYPE_CHECKING:
    from blocks.services.llm.turns import Conversation, Turn

MAX_RESULT = 100_000


class Tool(Model):
    subflow: Annotated[str | None, Verbatim(), RefersTo("subflow")] = Field(
        None, title="Reusable part"
    )
    description: str | None = Field(None, title="What it does", description="For the model.")
    arguments: Annotated[dict[str, Any], Control("json")] = Field(
        {"type": "object", "properties": {}},
        title="What the subflow takes",
        description="A JSON Schema of the object that is its first _.",
    )
    mcp_url: Annotated[str | None, SeesSecrets()] = Field(None, title="Or an MCP server's address")
    tool: str | None = Field(None, title="That server's tool", description="Empty: all of them.")
    headers: Annotated[dict[str, str], SeesSecrets(), Advanced()] = Field(
        {}, title="Headers for the server"
    )

    @model_validator(mode="before")
    @classmethod
    def _text_is_a_subflow(cls, given: Any) -> Any:
        return {"subflow": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.subflow) == bool(self.mcp_url):
            raise ValueError("A tool is either a subflow or an mcp_url.")
        return self


class Toolbox:
    def __init__(self, ctx: Context, conversation: "Conversation", most_calls: int) -> None:
        self.ctx, self.conversation, self.most_calls = ctx, conversation, most_calls
        self.offered: dict[str, tuple[BlockData, dict[str, Any]]] = {}
        self.opening: list[Any] = []

    async def add(self, tool: Tool, written: Any) -> None:
        """`written` is the tool as it stands in the file, with no secret in it."""
        if tool.subflow:
            if tool.subflow not in self.ctx.run.workflow.subflows:
                raise BlockError(f'There is no subflow "{tool.subflow}".', retryable=False)
            block = {"block_type": "call", "subflow": tool.subflow}
            self._offer(tool.subflow, tool.description or "", tool.arguments, block)
            return
        await preload("blocks.services.llm.mcp")
        from blocks.services.llm import mcp

        reveal = self.ctx.secrets.reveal
        async with mcp.connect(
            self.ctx, reveal(tool.mcp_url or ""), reveal(tool.headers)
        ) as server:
            found = [await server.tool(tool.tool)] if tool.tool else (await server.tools()).values()
        connection = {name: written[name] for name in ("mcp_url", "headers") if name in written}
        for each in found:
            if not re.fullmatch(r"[\w./-]+", each.name):  # Or it could be read as a template.
                continue
            block = {"block_type": "tool_call", "tool": each.name, "arguments": "$ _"}
            description = tool.description or each.description or ""
            self._offer(
                each.name,
                description,
                each.input_schema,
                block | connection | {"fail_on_error": False},
            )

    def _offer(self, name: str, description: str, schema: dict[str, Any], block: BlockData) -> None:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:64]
        if name in self.offered:
            raise BlockError(f'Two of the tools are named "{name}".', retryable=False)
        self.offered[name] = block, schema
        self.conversation.offer(name, description, schema)

    async def converse(self) -> "Turn":
        """Go on until the model answers."""
        from blocks.services.llm.turns import Turn

        self.opening = list(self.conversation.messages)
        await self.ctx.run_in_turn(self._next_call, pass_over=False, chained=True)
        return Turn(*self.ctx.recorded("answer"))

    async def _next_call(self, index: int, scope: Scope) -> Item | None:
        from blocks.services.llm.turns import Turn

        ctx = self.ctx
        recorded = zip_longest(ctx.recorded("turns") or [], ctx.recorded("responses") or [])
        turns = [Turn(completion, response=response) for completion, response in recorded]
        results: list[str] = ctx.recorded("results") or []
        if len(results) < index:
            results = [*results, to_text(scope.last)[:MAX_RESULT] or "Done."]
            ctx.record("results", results)
        calls = [call for turn in turns for call in turn.calls]
        if index == len(calls):
            if ctx.recorded("answer"):
                return None
            turn = await self._ask(turns, results)
            if not turn.calls:
                ctx.record("answer", [turn.completion, turn.value])
                return None
            ctx.record("turns", [each.completion for each in (*turns, turn)])
            ctx.record("responses", [each.response for each in (*turns, turn)])
            calls += turn.calls
        if index >= self.most_calls:
            message = f"The model wanted more than {self.most_calls} tool calls."
            raise BlockError(message, hint="Make the task smaller, or raise max_tool_calls.")
        return self._item(calls[index]["function"])

    async def _ask(self, turns: "list[Turn]", results: list[str]) -> "Turn":
        self.conversation.messages, answers = list(self.opening), iter(results)
        for turn in turns:
            self.conversation.replay(turn)
            for call in turn.calls:
                self.conversation.answer(call, next(answers))
        return await self.conversation.next_turn()

    def _item(self, function: dict[str, Any]) -> Item:
        from blocks.services.llm.schemas import MisfitError, Schema

        name = function["name"]
        try:
            if name not in self.offered:
                raise MisfitError("there is no such tool")
            block, schema = self.offered[name]
            first = Schema(schema).read(function["arguments"] or "{}")
        except MisfitError as error:
            block = {"block_type": "evaluate", "value": "$ _"}
            first = {"error": f"The call was not made: {error}."}
        named = {"label": f"{self.ctx.data['label']}__tool", "title": name[:80]}
        return Item([block | named], first, {}, name[:80])
